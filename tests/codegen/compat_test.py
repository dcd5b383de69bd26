"""`opforge compat`."""

import subprocess

import pytest

OLD = """\
name: s
attrs:
  A:
    doc: Options.
    fields:
      size: {type: "list[int]", min: 1, length: [1, 2], default: [1], doc: A size.}
      mode: {type: enum, choices: [fast, exact], default: fast, doc: A mode.}
      eps: {type: float, default: .nan, former_names: [e], doc: A margin.}
    check: |
      assert len(size) > 0, "no size"
ops:
  f:
    doc: An op.
    attrs: A
    inputs:
      x: {doc: First., dtype: number}
      y: {doc: Second., optional: true}
    rule: return Tensor([], "int8")
"""
BOTH = "saved files and source code"
LAST_FIELD = "    check:"
RULE = "    rule:"


def compat(workspace, *edits):
    new = OLD
    for before, after in zip(edits[::2], edits[1::2], strict=True):
        assert before in new
        new = new.replace(before, after)
    return workspace.run(
        "compat", workspace.write("old.yaml", OLD), workspace.write("new.yaml", new)
    )


@pytest.mark.parametrize(
    "edits",
    [
        ("An op.", "A fine op.", "no size", "size is empty"),
        ("min: 1", "min: 0", "[1, 2]", "[1, 2, 3]", "[fast, exact]", "[slow, exact, fast]"),
        ("ops:\n", "ops:\n  g: {doc: New., rule: {cpp: G}}\n"),
        (LAST_FIELD, "      more: {type: int, default: 0, doc: New.}\n" + LAST_FIELD),
        ("  f:", "  g:\n    former_names: [f]"),
        ("  A:", "  B:\n    former_names: [A]", "attrs: A", "attrs: B"),
        ("mode: {", "kind: {former_names: [mode], "),
        (", dtype: number", ", optional: true"),
        ("name: s\n", ""),
    ],
)
def test_changes_that_pass_silently(workspace, edits):
    result = compat(workspace, *edits)
    assert (result.status, result.out, result.err) == (0, "", "")


@pytest.mark.parametrize(
    ("edits", "place", "breaks", "message"),
    [
        (("  f:", "  g:"), "old.yaml:12:3", BOTH, "op 'f' was removed"),
        (
            ("mode:", "modes:"),
            "old.yaml:7:7",
            BOTH,
            "field 'mode' of A was removed; if it was renamed, add 'former_names'",
        ),
        (
            ("fast, exact", "fast"),
            "new.yaml:7:7",
            BOTH,
            "field 'mode' of A lost the choice 'exact'",
        ),
        (("[e]", "[]"), "new.yaml:8:7", BOTH, "field 'eps' of A lost its former name 'e'"),
        (
            ("list[int]", "list[int32]"),
            "new.yaml:6:7",
            BOTH,
            "field 'size' of A changed its type from list[int] to list[int32]",
        ),
        (
            ("default: [1]", "default: [2]"),
            "new.yaml:6:7",
            BOTH,
            "field 'size' of A changed its default from [1] to [2]",
        ),
        (("default: [1], ", ""), "new.yaml:6:7", BOTH, "field 'size' of A lost its default, [1]"),
        (
            ("[1, 2]", "1"),
            "new.yaml:6:7",
            BOTH,
            "field 'size' of A has tighter bounds: length 1, each at least 1 "
            "(before: length 1 or 2, each at least 1)",
        ),
        (
            (LAST_FIELD, "      more: {type: int, doc: New.}\n" + LAST_FIELD),
            "new.yaml:9:7",
            BOTH,
            "field 'more' of A is new and required",
        ),
        (
            ("      mode:", "      more: {type: int, default: 0, doc: New.}\n      mode:"),
            "new.yaml:7:7",
            "source code",
            "the order of the fields of A changed at 'more'; add new fields at the end",
        ),
        (
            ("ops:", '      assert eps > 0, "no margin"\nops:'),
            "new.yaml:3:3",
            BOTH,
            "the check of A asserts more",
        ),
        (
            ("attrs: A", "attrs: AxisAttrs"),
            "new.yaml:12:3",
            BOTH,
            "op 'f' changed its attrs from A to AxisAttrs",
        ),
        ((RULE, "    unused: [eps]\n" + RULE), "new.yaml:12:3", BOTH, "op 'f' now ignores 'eps'"),
        (
            (" x:", " data:"),
            "new.yaml:12:3",
            "source code",
            "op 'f' changed its inputs from (x, y) to (data, y)",
        ),
        (
            ("      y: {doc: Second., optional: true}\n", ""),
            "new.yaml:12:3",
            BOTH,
            "op 'f' changed its inputs from (x, y) to (x)",
        ),
        (
            ("dtype: number", "dtype: float"),
            "new.yaml:16:7",
            BOTH,
            "input 'x' of op 'f' changed from a tensor of dtype number to a tensor of dtype float",
        ),
        (("name: s", "name: t"), "new.yaml:1:7", BOTH, "the op set was renamed from 's' to 't'"),
    ],
)
def test_changes_that_break(workspace, edits, place, breaks, message):
    result = compat(workspace, *edits)
    assert (result.status, result.out) == (1, f"{place}: breaks {breaks}: {message}\n")


@pytest.mark.parametrize(("new", "status"), [(OLD, 0), (OLD.replace("default: fast, ", ""), 1)])
def test_an_op_may_gain_attrs_whose_fields_have_defaults(workspace, new, status):
    old = workspace.write("old.yaml", new.replace("    attrs: A\n", ""))
    assert workspace.run("compat", old, workspace.write("new.yaml", new)).status == status


def test_a_removed_struct_is_listed_with_its_op(workspace):
    lines = compat(workspace, "  A:", "  B:", "attrs: A", "attrs: B").out.splitlines()
    assert [line.split(": ")[2] for line in lines] == [
        "struct 'A' was removed",
        "op 'f' changed its attrs from A to B",
    ]


def test_git_revision(workspace):
    workspace.write("my ops/s.yaml", OLD)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
        subprocess.run(["git", *command], check=True)
    assert workspace.run("compat", "HEAD", "my ops").status == 0

    workspace.write("my ops/s.yaml", OLD.replace("  f:", "  g:"))
    removed = f"HEAD:my ops/s.yaml:12:3: breaks {BOTH}: op 'f' was removed\n"
    assert workspace.run("compat", "HEAD", "my ops").out == removed
    assert workspace.run("compat", "HEAD", "my ops/s.yaml").out == removed

    workspace.write("moved.yaml", OLD)
    assert "has no schema file at moved.yaml" in workspace.run("compat", "HEAD", "moved.yaml").err
    assert workspace.run("compat", "HEAD:my ops", "moved.yaml").status == 0
    assert "neither a file, a folder nor a git" in workspace.run("compat", "v9", "my ops").err


def test_a_removed_rewrite_breaks_source_code(workspace):
    rewrite = "rewrites:\n  r: {doc: D., match: return ops.f(x), replace: return None}\n"
    old, new = workspace.write("old.yaml", OLD + rewrite), workspace.write("new.yaml", OLD)
    result = workspace.run("compat", old, new)
    assert result.status == 1
    assert "rewrite 'r' was removed" in result.out + result.err


SIGNATURES = """\
name: s
version: 2
operators: {add: g}
functions: |
  def half(size: Dim) -> Dim:
      return size // 2
  def _own(size: Dim) -> Dim:
      return size
ops:
  g:
    doc: An op.
    inputs:
      x: {doc: First., dtype: [int8, {dtype: int4, since: 2}], kinds: [tensor, sequence]}
      y: {doc: Second., like: x}
    outputs:
      a: {doc: First.}
      b: {doc: Second., aliases: y}
    rule: return y, y
"""
NEXT = ("version: 2", "version: 3")
OUTPUTS = "    outputs:"


def compare_signatures(workspace, *edits):
    new = SIGNATURES
    for before, after in zip(edits[::2], edits[1::2], strict=True):
        assert before in new
        new = new.replace(before, after)
    paths = workspace.write("old.yaml", SIGNATURES), workspace.write("new.yaml", new)
    return workspace.run("compat", *paths, "--no-run")


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (("      a:", "      c:"), "source code: op 'g' changed its outputs from (a, b) to (c, b)"),
        ((RULE, "      c: {doc: New.}\n" + RULE), f"{BOTH}: op 'g' changed its outputs"),
        ((", aliases: y", ""), "output 'b' of op 'g' aliases no input now"),
        ((RULE, "    effects: true\n" + RULE), "op 'g' now has effects"),
        ((", sequence]", "]"), "input 'x' of op 'g' changed from"),
        (("like: x", "function: true", ", aliases: y", ""), "input 'y' of op 'g' changed from"),
        ((", like: x", ""), "input 'y' of op 'g' is no longer like 'x'"),
        ((*NEXT, "since: 2", "since: 3"), "no longer takes int4 in version 2"),
        ((RULE, "    since: 2\n" + RULE), "op 'g' is no longer in version 1"),
        (("version: 2", "version: 1", "since: 2", "since: 1"), "went back from 2 to 1"),
        (("name: s", "name: s\nonnx_domain: org.s"), "ONNX domain changed from 's' to 'org.s'"),
        (("operators: {add: g}\n", ""), "the operator 'add' is no longer 'g'"),
        (("def half", "def halve"), "function 'half' was removed"),
        (("half(size: Dim)", "half(size: int)"), "function 'half' changed from (size: Dim)"),
    ],
)
def test_changes_of_signatures_that_break(workspace, edits, message):
    result = compare_signatures(workspace, *edits)
    assert result.status == 1
    assert message in result.out


@pytest.mark.parametrize(
    "edits",
    [
        ("_own", "_mine"),
        ("[tensor, sequence]", "[tensor, sequence, optional]"),
        (*NEXT, OUTPUTS, "      z: {doc: New., optional: true, since: 3}\n" + OUTPUTS),
        (*NEXT, RULE, "      c: {doc: New., optional: true, since: 3}\n" + RULE),
        (*NEXT, "since: 2", "since: 2, until: 3"),
        (*NEXT, RULE, "    effects: true\n    earlier: {1: {until: 3, effects: false}}\n" + RULE),
    ],
)
def test_changes_of_signatures_that_pass(workspace, edits):
    result = compare_signatures(workspace, *edits)
    assert (result.status, result.out) == (0, ""), result.err


def test_a_changed_zero_code_is_reported(workspace):
    field = '      to: {type: "list[dim]", zero_code: -9, default: [], doc: Sizes.}\n'
    old = OLD.replace(LAST_FIELD, field + LAST_FIELD)
    files = workspace.write("old.yaml", old), workspace.write("new.yaml", old.replace("-9", "-8"))
    assert "no longer reads -9 as a size of zero" in workspace.run("compat", *files).out
