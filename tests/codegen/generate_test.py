"""`opforge generate`: what it writes, and what it leaves alone."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from opforge_codegen import emit


def schema(name, default=1):
    return f"""
        attrs:
          {name.title()}Attrs:
            doc: Options.
            include: [Rounding]
            fields:
              size: {{type: float, default: {default}, doc: A size.}}
        ops:
          nn.{name}:
            doc: An op.
            attrs: {name.title()}Attrs
            inputs: {{x: {{doc: A tensor., dtype: [float, int8]}}}}
            rule: return Tensor([twice(x.shape[0])], x.dtype)
    """


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def generate(workspace):
    workspace.write("set/a.yaml", schema("first"))
    workspace.write("set/sub/b.yaml", schema("second"))
    return lambda *more: workspace.run("generate", "set", "--name=s", "-o", "out", *more)


def test_outputs(generate):
    assert generate().status == 0
    cpp = [f"{stem}{end}" for stem in ("a", "sub/b") for end in (".cc", ".decl.h", ".h")]
    assert sorted(tree("out/cpp/s")) == sorted([*cpp, "op_set.cc"])
    assert {"attrs.pyi", "ops/nn/__init__.pyi", "py.typed"} <= tree("out/python/s").keys()
    assert {"ops/nn.first.md", "attrs/SecondAttrs.md"} <= tree("out/markdown").keys()


def test_the_same_bytes_from_any_path_order_and_hash_seed(workspace, generate, tmp_path):
    generate()
    Path("set").rename(moved := tmp_path / "other place")
    for seed in ("1", "2"):
        paths = [moved / "sub/b.yaml", moved / "a.yaml", "--builtin", workspace.builtin]
        subprocess.run(
            [sys.executable, "-m", "opforge_codegen", "generate", *paths, "--name=s", "-o", seed],
            env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)},
            check=True,
        )
        assert tree(seed) == tree("out")


def test_an_edit_rewrites_only_its_own_shard(workspace, generate):
    generate()
    for name in tree("out"):
        os.utime(f"out/{name}", (0, 0))
    workspace.write("set/a.yaml", schema("first", default=2).replace("twice(", "3 * twice("))
    generate()
    touched = {name for name in tree("out/cpp/s") if Path("out/cpp/s", name).stat().st_mtime}
    assert touched == {"a.decl.h", "a.cc"}


def test_stale_outputs_go_and_other_files_stay(workspace, generate):
    generate()
    generate("--emit=json")
    workspace.write("out/cpp/s/mine.h", "// Mine.")
    Path("set/sub/b.yaml").unlink()
    generate()
    assert not Path("out/cpp/s/sub").exists()
    assert not Path("out/markdown/ops/nn.second.md").exists()
    assert {"cpp/s/mine.h", "json/s.json"} <= tree("out").keys()


def test_a_manifest_cannot_remove_files_outside_its_folder(workspace, generate):
    outside = workspace.write("precious", "text")
    listed = {"s cpp": ["../precious", str(outside.resolve())]}
    workspace.write("out/.opforge-outputs", json.dumps(listed))
    assert generate().status == 0
    assert outside.exists()


def test_an_error_writes_nothing(workspace, generate):
    workspace.write("set/c.yaml", "opps: {}")
    assert generate().status == 1
    assert not Path("out").exists()


def test_files_whose_structs_use_each_other_share_a_header(workspace):
    def holder(name, held):
        return f"  {name}: {{doc: D., fields: {{x: {{type: {held}, doc: D.}}}}}}\n"

    workspace.write("set/a.yaml", "attrs:\n" + holder("A", "B") + holder("C", "int"))
    workspace.write("set/b.yaml", "attrs:\n" + holder("B", "C"))
    workspace.run("generate", "set", "--name=s", "-o", "out")
    first, second = (Path(f"out/cpp/s/{stem}.decl.h").read_text() for stem in "ab")
    assert re.findall(r"^struct (\w+)", first, re.MULTILINE) == ["C", "B", "A"]
    assert '#include "s/a.decl.h"' in second
    assert "b.decl.h" not in first


def test_html_in_a_description_stays_text_in_markdown(workspace, generate):
    doc = "'<b>Bold</b> if a < b, `<i>` and <https://example.com/a>.'"
    workspace.write("set/a.yaml", schema("first").replace("An op.", doc))
    generate()
    page = Path("out/markdown/ops/nn.first.md").read_text()
    assert "&lt;b>Bold&lt;/b> if a < b, `<i>` and <https://example.com/a>." in page


def test_the_reference_lists_checks_that_are_calls(workspace):
    text = """
        name: s
        functions: |
          def require_even(size: int):
              assert size % 2 == 0
        attrs:
          Options:
            doc: D.
            fields: {size: {type: int, doc: D.}}
            check: require_even(size)
        ops:
          s.f:
            doc: D.
            attrs: Options
            inputs: {x: {doc: D.}}
            rule: |
              if x.ndim == 0:
                  fail("x is a scalar")
              return x
    """
    page = emit.render(workspace.checked(text), ["markdown"])["markdown/ops/s.f.md"]
    assert "| `require_even(size)` |  |  |" in page
    assert "| `False` | `x.ndim == 0` | x is a scalar |" in page


def test_json_model(workspace, generate):
    workspace.write("set/a.yaml", schema("first", default="-.inf"))
    generate("--emit=json")
    model = json.loads(Path("out/json/s.json").read_text(), parse_constant=pytest.fail)
    op = model["ops"][0]
    assert (op["name"], op["attrs"]) == ("nn.first", "s.attrs.FirstAttrs")
    assert (op["python_name"], op["cpp_name"]) == ("ops.nn.first", "::opforge::s::ops::nn::First")
    rounding, size = model["structs"][0]["fields"]
    assert [choice["value"] for choice in rounding["type"]["choices"]] == ["up", "down"]
    assert size["default"] == "-inf"


def test_user_template(workspace, generate):
    workspace.write("ops.rs.j2", "{% for s in structs %}\n{{ s.name | snake_case }}\n{% endfor %}")
    assert generate("--template=ops.rs.j2").status == 0
    assert Path("out/ops.rs").read_text() == "first_attrs\nsecond_attrs\n"
    assert not Path("out/cpp").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{ ops[0].nmae }}", "has no attribute 'nmae'"),
        ("{% fore %}", "unknown tag 'fore'"),
        ("{{ 1 // 0 }}", "ZeroDivisionError"),
        ("{% include 'gone.j2' %}", "there is no template 'gone.j2'"),
    ],
)
def test_mistakes_in_a_template(workspace, generate, line, message):
    workspace.write("t.j2", f"Fine.\n{line}\n")
    result = generate("--template=t.j2", "--emit=cpp")
    assert result.err.startswith("t.j2:2:1: error: ")
    assert message in result.err
    assert not Path("out").exists()


def test_a_template_is_never_overwritten(workspace, generate):
    workspace.write("out/ops.rs", "{{ name }}")
    assert "would overwrite itself" in generate("--template=out/ops.rs").err
