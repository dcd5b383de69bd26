"""The commands that report on a set: `check`, `show` and `json-schema`."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from opforge_codegen import cli
from opforge_codegen.json_schema import json_schema
from opforge_codegen.packages import builtin_packages

HOOKS = Path(".pre-commit-hooks.yaml").resolve()
BAD = "attrs:\n  A: {doc: D., 100%: 1}"
MESSAGE = "unknown key '100%' in struct 'A'; the keys are doc, include, fields, check, former_names"
GOOD = """
    ops:
      s.flip:
        doc: Reverse each row.
        attrs: AxisAttrs
        former_names: [s.mirror]
        inputs: {x: {doc: A matrix., dtype: integer}}
        rule: return Tensor(x.shape, x.dtype)
        examples:
          - call: s.flip([[1, 2], [30, 4]])
            result: [[2, 1], [4, 30]]
"""


def test_text_format(workspace):
    result = workspace.run("check", workspace.write("s.yaml", BAD))
    assert (result.status, result.out) == (1, "")
    assert result.err.splitlines() == [
        f"s.yaml:2:16: error: {MESSAGE}",
        "    A: {doc: D., 100%: 1}",
        "                 ^",
        "1 error",
    ]


def test_json_format(workspace):
    result = workspace.run("check", workspace.write("s.yaml", BAD), "--format=json")
    error = {"file": "s.yaml", "line": 2, "column": 16, "severity": "error", "message": MESSAGE}
    assert (result.status, json.loads(result.out)) == (1, [error])
    result = workspace.run("check", workspace.write("s.yaml", GOOD), "--format=json")
    assert (result.status, json.loads(result.out)) == (0, [])


def test_github_format(workspace):
    result = workspace.run("check", workspace.write("a,b.yaml", BAD), "--format=github")
    assert result.out == f"::error file=a%2Cb.yaml,line=2,col=16::{MESSAGE.replace('%', '%25')}\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "gone.yaml"], "gone.yaml: no such file or folder"),
        (["check", "empty"], "empty: this folder holds no .yaml or .yml file"),
        (["check", "s.yaml", "--name=my-ops"], "'my-ops' is not a valid name"),
        (["check", "s.yaml", "--name=math"], "an op set cannot be named 'math'"),
        (["generate", "s.yaml", "--name=s"], "give -o DIR"),
        (["generate", "s.yaml", "-o", "out"], "this op set has no name; pass --name"),
        (["generate", "s.yaml", "--name=s", "-o", "s.yaml"], "s.yaml"),
        (["show", "s.flop", "s.yaml"], "there is no op or struct 's.flop'; did you mean 's.flip'?"),
    ],
)
def test_mistakes_on_the_command_line(workspace, arguments, message):
    workspace.write("s.yaml", GOOD)
    Path("empty").mkdir()
    result = workspace.run(*arguments)
    assert result.status == 1
    assert result.err.startswith(f"opforge: error: {message}")


@pytest.mark.parametrize("name", ["s.flip", "flip", "s.mirror"])
def test_show(workspace, name):
    page = workspace.run("show", name, workspace.write("s.yaml", GOOD)).out
    assert page.startswith("s.flip\n    Reverse each row.\n")
    assert "    s.ops.flip(x, axis=0)\n" in page
    assert "    x: A tensor of dtype integer.\n" in page
    assert "    Runs: no: it has no kernel" in page
    assert "    x              result\n     1  2    ->     2  1\n    30  4           4 30\n" in page


def test_options_may_stand_between_arguments(workspace):
    assert workspace.run("show", "flip", "--name=s", workspace.write("x.yaml", GOOD)).status == 0


def test_a_single_output_may_be_printed(workspace):
    result = workspace.run("generate", workspace.write("s.yaml", GOOD), "--name=s", "--emit=json")
    assert json.loads(result.out)["ops"][0]["name"] == "s.flip"


def test_show_finds_built_in_ops_and_structs(workspace):
    assert workspace.run("show", "negative", workspace.write("s.yaml", GOOD)).out.startswith("neg")
    assert "Type key: relay.attrs.AxisAttrs" in workspace.run("show", "AxisAttrs").out


def test_show_takes_a_type_key_and_says_how_to_find_a_users_op(workspace):
    assert workspace.run("show", "relay.attrs.AxisAttrs").out.startswith("AxisAttrs")
    assert "give its schemas after the name" in workspace.run("show", "s.flip").err


def test_show_fills_a_paragraph_that_is_too_wide(workspace):
    doc = f"{'word ' * 19}end\\nof it.\\n- An item."
    path = workspace.write("s.yaml", f'attrs: {{A: {{doc: "{doc}"}}}}')
    assert "\n    word end of it.\n    - An item.\n" in workspace.run("show", "A", path).out


def test_every_built_in_file_fits_the_json_schema(capsys):
    assert cli.main(["json-schema"]) == 0
    schema = json.loads(capsys.readouterr().out)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    paths = [path for each in builtin_packages().values() for path in each.schemas.rglob("*.yaml")]
    assert paths
    for path in paths:
        for document in yaml.load_all(path.read_bytes(), yaml.CSafeLoader):
            validator.validate(document)


@pytest.mark.parametrize(
    "text",
    [
        BAD,
        "attrs: {A: {}}",
        "attrs: {a-b: {doc: D.}}",
        "ops: {f: {support_level: 0}}",
        "ops: {f: {inputs: {x: {doc: D., kinds: tensr}}}}",
        "ops: {f: {rule: {c: Name}}}",
    ],
)
def test_the_json_schema_refuses_what_the_loader_does(workspace, text):
    assert workspace.errors(text)
    assert not jsonschema.Draft7Validator(json_schema()).is_valid(yaml.safe_load(text))


def test_pre_commit_hook(workspace):
    (hook,) = yaml.safe_load(HOOKS.read_text())
    command = [*hook["entry"].split()[1:], *hook["args"]]
    workspace.write("schema/s.yaml", GOOD)
    assert workspace.run(*command).status == 0
    workspace.write("schema/t.yaml", BAD)
    assert workspace.run(*command).status == 1
