"""The mistakes by which hand-written op sets drift. Each is an error at its own place."""

import pytest

OP = "doc: D., inputs: {x: {doc: D.}}, rule: 'return Tensor(x.shape, x.dtype)'"


def struct(*fields):
    """The first field is on line 5, and starts in column 7."""
    return "attrs:\n  A:\n    doc: D.\n    fields:\n" + "".join(f"      {f}\n" for f in fields)


def with_rule(*lines):
    """The rule starts on line 13, in column 7."""
    fields = struct("axis: {type: int, doc: D.}", "size: {type: int | None, doc: D.}")
    op = "ops:\n  f:\n    doc: D.\n    attrs: A\n    inputs: {x: {doc: D.}}\n    rule: |\n"
    return fields + op + "".join(f"      {line}\n" for line in lines)


def test_op_names_a_missing_struct(workspace):
    assert (
        workspace.error(f"ops:\n  f: {{attrs: AxisAtrs, {OP}}}")
        == "s.yaml:2:14: unknown struct 'AxisAtrs'; did you mean 'AxisAttrs'?"
    )


def test_struct_and_op_defined_in_two_files(workspace):
    text = f"attrs:\n  A: {{doc: D.}}\nops:\n  f: {{{OP}}}"
    assert workspace.errors({"a.yaml": text, "b.yaml": text}) == [
        "set/b.yaml:2:3: struct 'A' is defined twice; the first is at set/a.yaml:2:3",
        "set/b.yaml:4:3: op 'f' is defined twice; the first is at set/a.yaml:4:3",
    ]


def test_field_given_twice(workspace):
    text = struct("a: {type: int, doc: D.}", "a: {type: int, doc: D.}")
    assert workspace.error(text) == "s.yaml:6:7: 'a' is given twice; the first is at s.yaml:5:7"


def test_field_given_by_a_group_too(workspace):
    text = """
        groups:
          G: {a: {type: int, doc: D.}}
        attrs:
          A: {doc: D., include: [G], fields: {a: {type: int, doc: D.}}}
    """
    expected = "s.yaml:4:39: A has the field 'a' twice; the first is at s.yaml:2:7"
    assert workspace.error(text) == expected


def test_yaml_key_given_twice(workspace):
    text = struct("a: {type: int, doc: D., doc: E.}")
    assert workspace.error(text) == "s.yaml:5:31: 'doc' is given twice; the first is at s.yaml:5:22"


@pytest.mark.parametrize(
    ("lines", "place", "word"),
    [
        (["return Tensor([axes], x.dtype)"], "13:22", "did you mean 'axis'"),
        (["return Tensor([axis + x.dtype], x.dtype)"], "13:", "DType"),
        (["return Tensor([size + 1], x.dtype)"], "13:22", "None"),
        (["if axis > 0:", "    return Tensor([], x.dtype)"], "1", "return"),
    ],
    ids=["missing field", "mixed types", "unchecked optional", "no return"],
)
def test_rule_mistakes(workspace, lines, place, word):
    error = workspace.error(with_rule(*lines))
    assert error.startswith(f"s.yaml:{place}")
    assert word in error


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("default: 1.5, type: int", "must be an int, not '1.5'"),
        ("default: '1', type: int", "must be an int, not the string '1'"),
        ("default: 1, type: bool", "must be true or false, not '1'"),
        ("default: 1, type: 'list[int]'", "must be a list, not '1'"),
        ("default: 1e999, type: float", "must be a float, not '1e999'"),
        (
            "default: null, type: str",
            "must be a string, not null; to allow null, make the type 'str | None'",
        ),
        (
            "default: 2147483648, type: int32",
            "must be from -2147483648 to 2147483647, not '2147483648'",
        ),
        ("default: 0, type: int, min: 1", "must be at least 1, not 0"),
        ("default: .nan, type: float, max: 1", "must be at most 1.0, not .nan"),
        ("default: [1], type: 'list[int]', length: [2, 4]", "must have length 2 or 4, not 1"),
        (
            "default: clip, type: enum, choices: [clamp, wrap]",
            "must be one of 'clamp', 'wrap', not 'clip'; did you mean 'clamp'?",
        ),
        ("default: {axes: 1}, type: AxisAttrs", None),
    ],
)
def test_bad_default(workspace, keys, problem):
    expected = f"s.yaml:5:20: the default of 'a' {problem}"
    if problem is None:
        expected = (
            "s.yaml:5:21: the default of 'a' sets 'axes', which AxisAttrs lacks; "
            "did you mean 'axis'?"
        )
    assert workspace.error(struct(f"a: {{{keys}, doc: D.}}")) == expected


def test_bound_applies_to_each_element(workspace):
    text = struct("a: {default: [[1], [2, 0]], type: 'list[list[int]]', min: 1, doc: D.}")
    assert workspace.error(text) == "s.yaml:5:30: the default of 'a' must be at least 1, not 0"


def test_unknown_key(workspace):
    assert (
        workspace.error(struct("a: {type: int, defualt: 1, doc: D.}"))
        == "s.yaml:5:22: unknown key 'defualt' in field 'a'; did you mean 'default'?"
    )


def test_missing_doc_on_everything(workspace):
    text = """
        attrs:
          A:
            fields: {a: {type: int}}
        ops:
          f:
            inputs: {x: {}}
            rule: return Tensor([], x.dtype)
    """
    assert workspace.errors(text) == [
        "s.yaml:2:3: struct 'A' has no 'doc'",
        "s.yaml:3:14: field 'a' has no 'doc'",
        "s.yaml:5:3: op 'f' has no 'doc'",
        "s.yaml:6:14: input 'x' has no 'doc'",
    ]


def test_field_and_input_of_one_name(workspace):
    text = struct("x: {type: int, doc: D.}") + f"ops:\n  f: {{attrs: A, {OP}}}"
    assert workspace.error(text) == (
        "s.yaml:7:35: 'x' is both an input of op 'f' and a field of its attrs; "
        "rename one, or list the field under 'unused'"
    )
    assert workspace.load(text.replace("attrs: A,", "attrs: A, unused: [x],")).ops["f"].fields == ()


@pytest.mark.parametrize(
    ("first", "second", "spelling"),
    [
        ("lambda", "lambda_", "lambda_ in Python"),
        ("new", "new_", "new_ in C++"),
        ("class", "class_", "class_ in Python"),
        ("EOF", "EOF_", "EOF_ in C++"),
    ],
)
def test_fields_that_clash(workspace, first, second, spelling):
    text = struct(f"{first}: {{type: int, doc: D.}}", f"{second}: {{type: int, doc: D.}}")
    expected = f"s.yaml:6:7: '{second}' and '{first}' (at s.yaml:5:7) are both {spelling}"
    assert workspace.error(text) == expected


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("a_b", "aB", "'aB' and 'a_b' (at s.yaml:2:3) are both ops::AB in C++"),
        ("nn", "nn.relu", "'nn.*' and 'nn' (at s.yaml:2:3) are both ops.nn in Python"),
        ("f", "s.f", "'s.f' and 'f' (at s.yaml:2:3) are both ops.f in Python"),
    ],
)
def test_ops_that_clash(workspace, first, second, message):
    text = f"ops:\n  {first}: {{{OP}}}\n  {second}: {{{OP}}}"
    assert workspace.error(text) == f"s.yaml:3:3: {message}"


def test_choices_that_clash(workspace):
    text = struct("a: {type: enum, choices: [a-b, a_b], doc: D.}")
    assert workspace.error(text) == "s.yaml:5:7: 'a_b' and 'a-b' are both kAB in C++"


def test_field_that_hides_a_method(workspace):
    assert workspace.error(struct("replace: {type: bool, doc: D.}")) == (
        "s.yaml:5:7: a field cannot be named 'replace': every attrs class has that in Python"
    )


def test_one_run_reports_every_error(workspace):
    errors = workspace.errors(
        {
            "a.yaml": with_rule("return Tensor([axes], x.dtype)").replace("doc: D.\n", "dok: D.\n"),
            "b.yaml": "ops: [",
            "c.yaml": f"ops:\n  g: {{attrs: Missing, {OP}}}",
        }
    )
    places = ["a.yaml:3:5", "a.yaml:9:5", "a.yaml:13:22", "b.yaml:2:1", "c.yaml:2:14"]
    assert [error.split(": ")[0] for error in errors] == [f"set/{place}" for place in places]


def test_users_of_a_broken_file_are_not_blamed(workspace):
    broken = "functions: |\n  def one() -> int:\n      return 1\nattrs:\n  A: {doc: D."
    user = "ops:\n  f: {doc: D., attrs: A, rule: 'return Tensor([one()], \"int8\")'}"
    assert workspace.error({"a.yaml": broken, "b.yaml": user}).startswith("set/a.yaml:")
