"""Each mistake in a rule, with its exact place and message."""

import textwrap

import pytest

from opforge_codegen.checked import SetPaths, load_checked
from opforge_codegen.diagnostics import SchemaError

SCHEMA = """
attrs:
  Tile:
    doc: D.
    fields: {rows: {type: int | None, doc: D.}}
  Options:
    doc: D.
    fields:
      axis: {type: int, min: -4, doc: D.}
      axes: {type: "list[int]", length: 2, default: [0, 1], doc: D.}
      size: {type: int | None, default: null, doc: D.}
      parts: {type: "int | list[int]", default: 1, doc: D.}
      mode: {type: enum, choices: [clip, wrap], default: clip, doc: D.}
      name: {type: str, default: "", doc: D.}
      tile: {type: Tile | None, default: null, doc: D.}
      sum: {type: int, default: 0, doc: D.}
      spare: {type: int, default: 0, doc: D.}
    check: |
{check}
ops:
  pair:
    doc: D.
    attrs: Options
    inputs: {first: {doc: D.}, rest: {doc: D., tuple: true}}
    rule: return first
  f:
    doc: D.
    attrs: Options
    unused: [spare]
    inputs: {x: {doc: D.}, mask: {doc: D., optional: true}}
    rule: |
{rule}
    body: |
{body}
functions: |
{functions}
"""
DEFAULTS = {"check": "pass", "rule": "return x", "body": "return x", "functions": "'None yet.'"}


@pytest.fixture
def errors(tmp_path):
    """Checks a schema with these pieces of code. A place counts from the start of its piece."""

    def check(**pieces):
        text, starts = SCHEMA, []
        for key, code in (DEFAULTS | pieces).items():
            starts.append(text[: text.index(f"{{{key}}}")].count("\n"))
            text = text.replace(f"{{{key}}}", textwrap.indent(code, " " * 6))
        (tmp_path / "s.yaml").write_text(text)
        try:
            load_checked(SetPaths([tmp_path / "s.yaml"], "relay"))
        except SchemaError as error:
            places = [(d.location.line, d.location.column, d.message) for d in error.diagnostics]
            return [
                f"{line - max(s for s in starts if s < line)}:{column - 6}: {message}"
                for line, column, message in places
            ]
        return []

    return check


KNOWN = "known() gives the number of a Dim, and is_known() asks whether it has one"
BRANCH = (
    "may be undecided for a named or unknown dim, so a rule cannot branch on it; "
    "test the dim with is_known() first, or use certainly()"
)
NOT_A_NAME = "is not an input, a field or a variable of this rule"
NOT_ON_EVERY_PATH = "is not assigned on every path to this line"
STATEMENT_ERRORS = {
    # Names.
    "n = axsi": f"1:5: 'axsi' {NOT_A_NAME}; did you mean 'axis'?",
    "n = spare": "1:5: 'spare' is a field that this op lists as unused",
    "t = float32": f"""1:5: 'float32' {NOT_A_NAME}; a dtype is written as a string: "float32\"""",
    "n = math.floor(1.5)": f"1:5: 'math' {NOT_A_NAME}; functions such as floor() and prod() are "
    "built in",
    "n = sum(axes)": "1:5: 'sum' cannot be called: it is a variable here, which hides the "
    "built-in sum()",
    "n = wrap_axs(1, 2)": "1:5: there is no function 'wrap_axs'; did you mean 'wrap_axis'?",
    "n = attrs.axis": f"1:5: 'attrs' {NOT_A_NAME}; each field is a variable, so leave out 'attrs.'",
    "print(axis)": "1:1: there is no function 'print'; to see a value, put it in the message of "
    "fail()",
    "n = x.shap": "1:5: Tensor has no attribute 'shap'; did you mean 'shape'?",
    "n = tile and tile.row": "1:14: Tile has no field 'row'; did you mean 'rows'?",
    "axes.apend(1)": "1:1: a list has no method 'apend'; did you mean 'append'?",
    "if axis:\n  n = 1\nm = n": f"3:5: 'n' {NOT_ON_EVERY_PATH}",
    "for i in axes:\n  pass\nm = i": f"3:5: 'i' {NOT_ON_EVERY_PATH}",
    "m = [i for i in axes]\nn = i": f"2:5: 'i' {NOT_A_NAME}",
    # Mixed types.
    "n = axis + name": "1:5: '+' does not work on int and str",
    "n = x.shape + 1": "1:5: '+' does not work on list[Dim] and int",
    "n = x * 2": "1:5: '*' does not work on Tensor and int; a rule reads a tensor's .shape or "
    "value(), and a body calls ops on it",
    "n = 1\nn = [1]": "2:1: 'n' is int, so it cannot take list[int]",
    "n = [1, name]": "1:9: the items of this list mix types: int and str",
    "n = 1 if axis else name": "1:20: the two branches mix types: int and str",
    "axes.append(name)": "1:1: 'axes' holds int, so it cannot take str",
    "if axis:\n  n = 1\nelse:\n  n = name\nm = n": "5:5: 'n' is int on one path to this line and "
    "str on another",
    "assert axis == name, ''": "1:8: int and str cannot be compared",
    "assert axes < axes, ''": "1:8: '<' does not work on list[int] and list[int]",
    "t = Tensor([axis / 2], x.dtype)": "1:12: 'shape' of Tensor() must be list[Dim], not "
    "list[float]; use floor(), ceil(), round() or int(), or divide with //",
    "t = Tensor([], name)": "1:16: 'dtype' of Tensor() must be DType, not str; DType() reads the "
    "name of a dtype",
    "assert axis, 3": "1:14: a message must be str, not int",
    "for i in axis:\n  pass": "1:10: int cannot be iterated over; did you mean range()?",
    "a, b = 1, 2, 3": "1:1: 3 values cannot fill 2 names",
    "n = (1, name)[2]": "1:15: index 2 is out of range for a tuple of 2",
    "n = [][0]": "1:5: '[]' is always empty here",
    # Optional values and unions.
    "n = size + 1": "1:5: 'size' may be None; check it first with 'size is not None'",
    "n = mask.ndim": "1:5: 'mask' may be None; check it first with 'mask is not None'",
    "n = value(x)[0]": "1:5: 'value(x)' may be None; check it first with 'value(x) is not None'",
    "t = Tensor([size], x.dtype)": "1:13: 'size' may be None; check it first with "
    "'size is not None'",
    "assert tile, ''\nn = -tile.rows": "2:6: 'tile.rows' may be None; check it first with "
    "'tile.rows is not None'",
    "if size is None:\n  n = size + 1": "2:7: 'size' is None here",
    "assert size, ''\nfor i in axes:\n  n = -size\n  size = None": "3:8: 'size' may be None; "
    "check it first with 'size is not None'",
    "n = len(parts)": "1:9: 'parts' may be an int or a list; check it first with "
    "'isinstance(parts, int)'",
    # Literals.
    "b = mode == 'clpi'": "1:13: 'clpi' is not one of 'clip', 'wrap'; did you mean 'clip'?",
    "b = mode in ('clip', 'fast')": "1:22: 'fast' is not one of 'clip', 'wrap'",
    "b = x.dtype.kind == 'integer'": "1:21: 'integer' is not one of 'bool', 'int', 'uint', 'float',"
    " 'complex', 'string'; did you mean 'int'?",
    "t = Tensor([], 'flaot32')": "1:16: 'flaot32' is not a dtype; did you mean 'float32'?",
    "t = x.dtype if axis else 'int33'": "1:26: 'int33' is not a dtype; did you mean 'int32'?",
    "n = 9223372036854775808": "1:5: this integer does not fit in 64 bits",
    "s = f'{axis:>4}'": "1:8: the only format is a number's decimals, as in {x:.2f}",
    "s = 'a%d' % axis": "1:5: '%' does not work on str and int; use an f-string",
    "s = '{}'.format(axis)": "1:5: format() is not part of the rule language; use an f-string",
    # Dims.
    "if x.shape[0] == 1:\n  pass": f"1:4: 'x.shape[0] == 1' {BRANCH}",
    "n = [d for d in x.shape if d > 1]": f"1:28: 'd > 1' {BRANCH}",
    "same = x.shape == axes\nn = 1 if axis and not same else 2": "2:10: "
    f"'axis and (not same)' {BRANCH}",
    "i = 0\nassert is_known(x.shape[i]), ''\ni = 1\nif x.shape[i]:\n  pass": "4:4: "
    f"'x.shape[i]' {BRANCH}",
    "n = 0\nfor d in x.shape:\n  if n:\n    pass\n  n += d": f"3:6: 'n' {BRANCH}",
    "n = x.shape.index(1)": "1:5: 'x.shape.index(1)' compares dims, which may be undecided; use "
    "is_known() first",
    "b = x.shape[0] == UNKNOWN": "1:19: a comparison with UNKNOWN is never decided; use is_known()",
    "n = axes[x.shape[0]]": f"1:10: an index must be int, not Dim; {KNOWN}",
    "n = range(x.shape[0])": f"1:11: an argument of range() must be int, not Dim; {KNOWN}",
    # Calls.
    "t = Tensor([])": "1:5: Tensor() needs 'dtype'",
    "n = wrap_axis(1, 2, 3)": "1:21: wrap_axis() takes at most 2 positional arguments",
    "n = wrap_axis(1, axis=2)": "1:18: wrap_axis() is given 'axis' twice",
    "n = sorted(axes, key=abs)": "1:18: sorted() has no parameter 'key'",
    "n = max(*axes)": "1:9: arguments cannot be unpacked with * or **",
    "n = [axes.pop()]": "1:6: pop() changes its list, so it must be a statement of its own, or "
    "all that is assigned",
    "y = ops.pair(x, [x])": "1:5: ops.pair() belongs in a body, not in a rule",
    # What the language lacks.
    "n = (": "1:5: this is not valid Python: '(' was never closed",
    "n = {1: 2}": "1:5: a dict is not part of the rule language",
    "n = lambda: 1": "1:5: 'lambda' is not part of the rule language",
    "try:\n  pass\nfinally:\n  pass": "1:1: 'try' is not part of the rule language",
    "while axis:\n  pass": "1:1: 'while' is not part of the rule language, so that every rule "
    "ends; use 'for'",
    "break": "1:1: 'break' is outside any loop",
    "x.shape[0] = 1": "1:1: 'x.shape' cannot change; assign it to a name first",
    "assert (axis, 'never')": "1:8: this tuple is always true; write 'assert condition, message'",
    "axis == 1": "1:1: this value is not used; did you mean to assert it?",
}


@pytest.mark.parametrize(("code", "error"), STATEMENT_ERRORS.items())
def test_statement(errors, code, error):
    assert errors(rule=code + "\nreturn x") == [error]


@pytest.mark.parametrize(
    ("rule", "error"),
    [
        ("if axis:\n  return x", "1:1: this rule does not return on every path"),
        ("for i in axes:\n  return x", "1:1: this rule does not return on every path"),
        ("x", "1:1: this value is not used; did you mean to return it?"),
        ("n = 1", "1:1: this rule does not return a value"),
        (
            "match mode:\n  case _:\n    return x",
            "1:1: 'match' is not part of the rule language; use 'if' and 'elif'",
        ),
        ("return", "1:1: this rule must return a value"),
        ("return mask", "1:8: 'mask' may be None; check it first with 'mask is not None'"),
        (
            "return x.shape",
            "1:8: the result of this rule must be a Tensor, or a tuple or list of them, "
            "not list[Dim]",
        ),
    ],
)
def test_return(errors, rule, error):
    assert errors(rule=rule) == [error]


@pytest.mark.parametrize(
    ("between", "last", "covered"),
    [
        ("pass", "mode == 'wrap'", True),
        ("pass", "mode in ('wrap',)", True),
        ("pass", "mode != 'clip'", True),
        ("pass", "mode == 'clip'", False),
        ("pass", "mode == 'wrap' and axis", False),
        ("pass", "mode in [name]", False),
        ("mode = other", "mode == 'wrap'", False),
        ("for i in axes:\n  mode = other", "mode == 'wrap'", False),
    ],
)
def test_branches_that_cover_an_enum_need_no_else(errors, between, last, covered):
    rule = f"other = mode\nif mode == 'clip':\n  return x\n{between}\nif {last}:\n  return x"
    messages = [error.split(": ")[1] for error in errors(rule=rule)]
    assert messages == ([] if covered else ["this rule does not return on every path"])


def test_every_error_is_reported_and_none_causes_another(errors):
    rule = "a = 'é' + one\nb = a + two\nif three:\n  c = [four, five]\nreturn Tensor(b, x.dtype)"
    assert [error.split(" is not")[0] for error in errors(rule=rule)] == [
        "1:11: 'one'",
        "2:9: 'two'",
        "3:4: 'three'",
        "4:8: 'four'",
        "4:14: 'five'",
    ]


FUNCTION_ERRORS = {
    "def g(n):\n  return n": "1:7: the parameter 'n' needs a type, as in 'n: int'",
    "def g(n: Dimm):\n  return n": "1:10: there is no type 'Dimm'; did you mean 'Dim'?",
    "def g(n: list):\n  return n": "1:10: say what the list holds, as in list[int]",
    "def g(n: int = 'a'):\n  return n": "1:16: the default of 'n' must be int, not str",
    "def g(*n: int):\n  pass": "1:8: a function has no decorators, *args or **kwargs",
    "def g(n: Dim) -> int:\n  return n": "2:10: the result of this function must be int, not Dim; "
    + KNOWN,
    "def g(n: int) -> int:\n  if n:\n    return n": "2:3: this function does not return on "
    "every path",
    "def g(n: int):\n  if n:\n    return n\n  return ''": "4:10: this function returns int before, "
    "and str here",
    "def g(n: int) -> int:\n  return axis": "2:10: 'axis' is not a parameter or a variable of "
    "this function",
    "def g(n: int) -> int:\n  return h(n)\ndef h(n: int) -> int:\n  return g(n)": "4:10: a "
    "function cannot be recursive, so that every rule ends: g -> h -> g",
    "def g(n: int):\n  return (": "2:10: this is not valid Python: '(' was never closed",
    "def g(n: int):\n  pass\nSIZE = 4": "3:1: 'functions' holds only 'def' statements",
}


@pytest.mark.parametrize(("functions", "error"), FUNCTION_ERRORS.items())
def test_function(errors, functions, error):
    assert errors(functions=functions, rule="g(1)\nreturn x") == [error]


def test_function_defined_twice(errors):
    (error,) = errors(functions="def g():\n  pass\ndef g():\n  pass")
    assert error.startswith("3:1: the function 'g' is also defined at ")


def test_function_that_compares_dims_is_undecided_for_its_callers(errors):
    functions = "def single(d: Dim) -> bool:\n  return d == 1"
    rule = "assert single(x.shape[0]), ''\nif single(x.shape[0]):\n  pass\nreturn x"
    assert errors(functions=functions, rule=rule) == [f"2:4: 'single(x.shape[0])' {BRANCH}"]


def test_check(errors):
    assert errors(check="assert x.ndim, ''\nreturn axis > 0") == [
        "1:8: 'x' is not a field or a variable of this check",
        "2:8: a check gives no value; write 'assert condition, message'",
    ]


BODY_ERRORS = {
    "ops.piar(x)": "1:8: there is no op 'piar'; did you mean 'pair'?",
    "pair(x, [x])": "1:8: there is no function 'pair'; did you mean 'ops.pair'?",
    "ops.pair(x, [x])": "1:8: ops.pair() needs 'axis'",
    "ops.pair(x, [x], 0, mod=1)": "1:28: ops.pair() has no parameter 'mod'; did you mean 'mode'?",
    "ops.pair(x, [x], 0, mode='c')": "1:33: 'c' is not one of 'clip', 'wrap'",
    "ops.pair(x, [x], -5)": "1:25: 'axis' of ops.pair() must be at least -4, not -5",
    "ops.pair(x, [x], 0, [1])": "1:28: 'axes' of ops.pair() must have 2 items, not 1",
    "ops.pair(x, x, 0)": "1:20: 'rest' of ops.pair() must be a tuple or list of tensors, not one "
    "Tensor",
    "ops.pair(1, [x], 0)": "1:17: 'first' of ops.pair() must be a tensor, not int; make one with "
    "const()",
    "const(name)": "1:14: a constant must be a number or a list of them, not str",
    "Tensor([], 'bool')": "1:8: a body gives values, not types: make them with ops.* and const()",
    "ops.f(x, axis=0)": "1:1: a body cannot be recursive: f -> f",
}


@pytest.mark.parametrize(("result", "error"), BODY_ERRORS.items())
def test_body(errors, result, error):
    assert errors(body=f"return {result}") == [error]


def test_functions_keep_their_callers_to_their_role(errors):
    functions = "def one():\n  return const(1)\ndef same(a: Tensor):\n  expect(a, a)"
    assert errors(functions=functions, rule="return one()", body="same(x)\nreturn x") == [
        "1:8: one() builds calls, so it belongs in a body, not in a rule",
        "1:1: same() calls expect(), so it belongs in a rule, not in a body",
    ]


def nested_loops(depth):
    lines = [
        f"{' ' * i}a{i} = []\n{' ' * i}for i in axes:\n{' ' * i} a{i}.append(i)"
        for i in range(depth)
    ]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("n = " + " + ".join(["axis"] * 300), "this is nested more than 100 levels deep"),
        ("n = " + "abs(" * 150 + "1" + ")" * 150, "this is nested more than 100 levels deep"),
        ("n = " + "-" * 100_000 + "1", "this is not valid Python: this is nested too deeply"),
        (
            "a0 = 1\n" + "\n".join(f"a{i + 1} = a{i}, a{i}" for i in range(60)),
            "the type of this has more than 128 parts",
        ),
        (nested_loops(40), "this rule is too large to be checked"),
    ],
    ids=["sum", "calls", "signs", "type", "loops"],
)
def test_limits(errors, code, message):
    assert {error.split(": ", 1)[1] for error in errors(rule=code + "\nreturn x")} == {message}


def test_code_within_the_limits_passes(errors):
    chain = "if axis == 0:\n  n = 0\n" + "".join(
        f"elif axis == {i}:\n  n = {i}\n" for i in range(90)
    )
    assert errors(rule=chain + "n = " + "abs(" * 90 + "1" + ")" * 90 + "\nreturn x") == []


def test_long_chain_of_functions(errors):
    chain = "".join(f"def g{i}():\n  g{i + 1}()\n" for i in range(2000)) + "def g2000():\n  pass"
    assert errors(functions=chain) == ["3873:1: functions call each other more than 64 deep"]
