"""The syntax of `examples`."""

import math

import pytest

from opforge_codegen.model import TensorSpec

SCHEMA = """\
attrs:
  A:
    doc: D.
    fields:
      lambda: {type: float, default: 0, doc: D.}
      size: {type: dim | None, default: null, doc: D.}
      to: {type: dtype, default: int8, doc: D.}
      inner: {type: "list[AxisAttrs]", default: [], doc: D.}
      table: {type: expr | None, default: null, doc: D.}
      name: {type: str, default: "", doc: D.}
ops:
  for.in:
    doc: D.
    attrs: A
    inputs: {x: {doc: D., tuple: any}}
    rule: return Tensor([], "int8")
    examples:
"""


def schema(call, outcome="result: int8[]"):
    """The call is on line 18, and starts in column 15."""
    return f"{SCHEMA}      - call: {call}\n        {outcome}\n"


def example(workspace, *parts):
    return workspace.load(schema(*parts)).ops["for.in"].examples[0]


@pytest.mark.parametrize(
    ("text", "operand"),
    [
        ("float32[]", TensorSpec((), "float32")),
        ("int8[2, n, None, 2*k]", TensorSpec((2, "n", None, "2 * k"), "int8")),
        ("None", None),
        ("(bool[1], 3)", (TensorSpec((1,), "bool"), TensorSpec((), "int32", (3,)))),
        ("[[1, -inf]]", TensorSpec((1, 2), "float32", (1, -math.inf))),
        ("[True]", TensorSpec((1,), "bool", (True,))),
        ("int64([])", TensorSpec((0,), "int64", ())),
    ],
)
def test_inputs(workspace, text, operand):
    assert example(workspace, f"for.in({text})").inputs == (operand,)


def test_arguments_are_read_by_their_fields(workspace):
    call = "for.in(1, lambda_=-1, size=2*n, to=int16, inner=[dict(axis=1)], table=[2], name='a[]')"
    assert example(workspace, call).arguments == {
        "lambda": -1,
        "size": "2 * n",
        "to": "int16",
        "inner": ({"axis": 1},),
        "table": TensorSpec((1,), "int32", (2,)),
        "name": "a[]",
    }


def test_a_result_may_be_a_yaml_list(workspace):
    found = example(workspace, "for.in(1)", "result: [[1, .inf], [true, -2]]")
    assert found.result == TensorSpec((2, 2), None, (1, math.inf, True, -2))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("other(1)", "15: an example of op 'for.in' must be a call for.in(...)"),
        ("for.in(flaot32[])", "22: unknown dtype 'flaot32'; did you mean 'float32'?"),
        ("for.in([[1], [2, 3]])", "28: this row differs in shape from the first"),
        ("for.in(int8[1.5])", "27: a dim is a size, None, a name, or + - * // % min max of them"),
        ("for.in(1, sise=2)", "30: op 'for.in' has no field 'sise'; did you mean 'size'?"),
        ("for.in(1, 2)", "15: op 'for.in' takes 1 input, not 2; fields go by keyword"),
        (
            "for.in(int8[?])",
            "27: an example is Python syntax: invalid syntax; an unknown dim is written None",
        ),
    ],
)
def test_mistakes(workspace, call, error):
    assert workspace.error(schema(call)) == f"s.yaml:18:{error}"


def test_an_example_has_one_outcome(workspace):
    expected = "s.yaml:18:9: an example has either a 'result' or an 'error'"
    assert workspace.error(schema("for.in(1)", "doc: Neither.")) == expected


def test_an_error_example_may_be_incomplete(workspace):
    assert example(workspace, "for.in()", "error: takes 1").error == "takes 1"
