"""What the generator's outputs say about signatures and versions."""

import json
from pathlib import Path

import pytest

from opforge_codegen import cli

SCHEMA = str(Path(__file__).with_name("lab.yaml"))


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    outputs = [f"--emit={name}" for name in ("markdown", "json", "python")]
    assert cli.main(["generate", SCHEMA, "-o", str(folder), *outputs]) == 0
    return folder


def test_the_json_model(generated):
    model = json.loads((generated / "json/lab.json").read_text())
    ops = {op["name"]: op for op in model["ops"]}
    assert (model["version"], model["onnx_domain"]) == (5, "org.example.lab")
    forms = [*ops["lab.scale"]["earlier"], ops["lab.scale"]]
    assert [(form["since"], form["until"]) for form in forms] == [(1, 2), (2, 4), (4, None)]
    assert [form["inputs"][0]["dtypes"] for form in forms[:2]] == [
        ["float32", "float64"],
        ["float32", "float64", "float16"],
    ]
    assert [len(form["inputs"][0]["dtype_versions"]) for form in forms] == [0, 1, 0]
    assert [(o["python_name"], o["tuple"]) for o in ops["lab.parts"]["outputs"]] == [
        ("head", False),
        ("in_", False),
        ("tail", True),
    ]
    assert ops["lab.apply"]["examples"][0]["inputs"][0]["body"]["op"] == "lab.plus"


def test_the_reference_by_version(generated):
    versions = (generated / "markdown/versions.md").read_text()
    third = versions[versions.index("## Version 3") : versions.index("## Version 2")]
    assert "[`lab.gone`](ops/lab.gone.md) | Removes the op." in third
    assert "(ops/lab.scale.md#in-versions-2-to-3) | Adds float16 for `x`." in third
    assert "Adds the input `last`; removes the field `legacy`; adds float16 for `main`." in third
    page = (generated / "markdown/ops/lab.scale.md").read_text()
    assert "## In versions 2 to 3\n\nMultiply by one more than the factor." in page
    assert 'opforge.Op.get("lab.scale", version=1)(x, percent=200)' in page
    assert "See also [`lab.plus`](../ops/lab.plus.md)." in page


def test_the_reference_lists_results_and_conditions(generated):
    page = (generated / "markdown/ops/lab.mix.md").read_text()
    assert "| `last.ndim <= main.ndim` | `last is not None` | last has too many axes |" in page
    page = (generated / "markdown/ops/lab.parts.md").read_text()
    assert "| `in` | Optional. Since version 5 | The second. |" in page


def test_show_prints_every_form(capsys):
    assert cli.main(["show", "lab.scale", SCHEMA]) == 0
    shown = capsys.readouterr().out
    for text in ("In force: since version 4", "lab.scale in versions 2 to 3", "Downgrade"):
        assert text in shown


def test_stubs_keep_an_early_optional_input_positional(generated):
    stub = " ".join((generated / "python/lab/ops/__init__.pyi").read_text().split())
    assert "first: _like.ExprLike | None, main: _like.ExprLike, last:" in stub
    assert "shape: _like.IntLike | _typing.Sequence[_like.IntLike]" in stub
