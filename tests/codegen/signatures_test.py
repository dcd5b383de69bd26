"""Mistakes in inputs, outputs, dtype lists and versions, each with its place."""

import pytest

# The op's own keys start on line 8, and are followed by the top-level ones.
SCHEMA = """name: s
version: 3
ops:
  f:
    doc: D.
    rule: return Tensor([], "int8")
    inputs: {x: {doc: D.}}
"""


def with_keys(op="", top=""):
    """`op` replaces the inputs if it has some."""
    schema = SCHEMA.replace("    inputs: {x: {doc: D.}}", "") if "inputs:" in op else SCHEMA
    return f"{schema}    {op}\n{top}"


def field(keys):
    return f"attrs: {{A: {{doc: D., fields: {{a: {{doc: D., {keys}}}}}}}}}"


@pytest.mark.parametrize(
    ("keys", "at", "message"),
    [
        ("inputs: {x: {doc: D., like: z}}", "z}", "op 'f' has no input or field 'z'"),
        ("inputs: {x: {doc: D., like: x}}", "x}", "'x' cannot be like itself"),
        ("inputs: {x: {doc: D., kinds: [list]}}", "list", "unknown kind 'list'"),
        ("inputs: {x: {doc: D., kinds: []}}", "[]", "at least one kind"),
        ("inputs: {x: {doc: D., function: true, dtype: bool}}", "dtype", "cannot have 'dtype'"),
        ("inputs: {x: {doc: D., since: 2}}", "x:", "'x' is required, but not every version"),
        ("inputs: {x: {doc: D., dtype: [flaot]}}", "flaot", "did you mean 'float'?"),
        ("inputs: {x: {doc: D., dtype: [{dtype: bool, since: 4}]}}", "4", "is at version 3, not 4"),
        ("outputs: {y: {doc: D., aliases: z}}", "z}", "op 'f' has no input 'z'"),
        ("outputs: {y: {doc: D., aliases: x}, z: {doc: D., aliases: x}}", "x}}", "already aliases"),
        ("outputs: {y: {doc: D., tuple: true}, z: {doc: D.}}", "y:", "must be the last output"),
        ("outputs: {args: {doc: D.}}", "args", "an output cannot be named 'args'"),
        ("outputs: {y: {}}", "y:", "output 'y' has no 'doc'"),
        ("commutative: true", "true", "two required inputs of one kind"),
        ("since: 0", "0", "'since' must be an integer from 1"),
        ("until: 1", "1", "'until' must be above 1"),
        ("downgrade: return x", "downgrade", "belongs to an entry of 'earlier'"),
        ("earlier: {old: {until: 2}}", "old", "a key of 'earlier' must be an integer"),
        ("earlier: {1: {doc: D.}}", "1:", "earlier form '1' has no 'until'"),
        ("earlier: {2: {until: 2}}", "2}", "'until' must be above 2"),
        ("earlier: {1: {until: 3}, 2: {until: 3}}", "2:", "so no other can start in 2"),
        ("earlier: {1: {until: 2, rule: null}}", "1:", "op 'f' has no 'rule'"),
        ("examples: [{call: 'f(1, x=2)', result: 1}]", "2)", "'x' is given twice"),
        ("examples: [{call: 'f(lambda v: v)', result: 1}]", "lambda", "each parameter"),
        ("examples: [{call: 'f(s.g(1))', result: 1}]", "s.g", "there is no op 's.g'"),
        ("examples: [{call: 'f(Sequence())', result: 1}]", "Sequence", "needs its type"),
        ("examples: [{call: 'f(Optional(1, 2))', result: 1}]", "Optional", "one value, or none"),
    ],
)
def test_mistakes_in_an_op(workspace, keys, at, message):
    place = f"s.yaml:8:{keys.index(at) + 5}: "
    errors = workspace.errors(with_keys(op=keys))
    assert [error for error in errors if error.startswith(place) and message in error], errors


@pytest.mark.parametrize(
    ("keys", "at", "message"),
    [
        ("dtypes: {a: [b], b: [a]}", "a]", "the dtype list 'a' contains itself"),
        ("dtypes: {float: [float32]}", "float:", "already a dtype or a class"),
        ("operators: {add: g}", "g}", "unknown op 'g'"),
        ("operators: {add: f}", "f}", "'f' cannot be called with just the operands of a + b"),
        ("operators: {dims: g}", "g}", "unknown op 'g'"),
        ("operators: {dims: f}", "f}", "'f' must have no inputs, and just the fields dims: list"),
        ("operators: {dim: f}", "dim:", "did you mean 'dims'?"),
        (field("type: 'list[int]', zero_code: -9"), "zero_code", "'zero_code' is for dims"),
        (field("type: 'list[dim]', zero_code: 0"), "0", "'zero_code' must be an integer from"),
        (field("type: 'list[dim]', zero_code: no"), "no", "'zero_code' must be an integer"),
        ('onnx_domain: "a\\nb"', '"a', "one line of printable text"),
        (field("type: int, from_int: 2"), "from_int", "is for a list of integers or dims"),
        (field("type: 'list[int]', length: 2, from_int: 3"), "3", "a length that 'a' cannot have"),
        (field("type: dtype, dtype: float, default: int8"), "int8", "must be one of 'float16'"),
        (field("type: enum, choices: {b: {since: 9}}"), "9", "is at version 3, not 9"),
    ],
)
def test_mistakes_at_the_top_level(workspace, keys, at, message):
    error = workspace.error(with_keys(top=keys))
    assert error.startswith(f"s.yaml:9:{keys.index(at) + 1}: ")
    assert message in error


def test_files_must_agree_on_the_version(workspace):
    error = workspace.error({"a.yaml": "name: s\nversion: 2", "b.yaml": "version: 3"})
    assert error == "set/b.yaml:1:10: 'version' is '3' here, but '2' at set/a.yaml:2:10"


def test_a_form_inherits_what_it_does_not_give(workspace):
    keys = (
        "kernel: K\n    earlier: {1: {until: 2, body: 'return const(1, \"int8\")'}, 2: {until: 3}}"
    )
    forms = workspace.load(with_keys(op=keys)).ops["f"].forms
    assert [(form.since, form.kernel, bool(form.body), form.doc) for form in forms] == [
        (1, None, True, "D."),
        (2, "K", False, "D."),
        (3, "K", False, "D."),
    ]


def test_generate_replaces_no_file_that_it_did_not_write(workspace):
    workspace.write("s.yaml", SCHEMA)
    mine = workspace.write("out/markdown/index.md", "Mine.")
    result = workspace.run("generate", "s.yaml", "-o", "out")
    assert result.status != 0
    assert "index.md would be overwritten, and opforge did not write it" in result.err
    assert [path for path in mine.parents[1].rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "Mine."
