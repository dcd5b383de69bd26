"""Generated rules can be read and debugged, and their code is checked against versions."""

import re
import textwrap

import pytest

from opforge_codegen import emit
from opforge_codegen.checked import SetPaths, load_checked
from opforge_codegen.diagnostics import SchemaError

FUNCTIONS = """\
name: demo
uses: []
functions: |
  # Above the function.
  def halve(size: Dim) -> Dim:
      "Its docstring."
      return size // 2  # Beside a statement. \\
  def _own(size: Dim) -> Dim:
      return size
"""
OPS = """\
ops:
  {name}:
    doc: D.
    inputs: {{x: {{doc: D.}}}}
    rule: |
      first = halve(x.shape[0])

      # Above a statement, with "#" in it.
      rest = [halve(size) for size in x.shape[1:]]
      assert len(rest) < 3, "# no comment"
      return Tensor([first, *rest], x.dtype)
"""


@pytest.fixture
def shards(tmp_path):
    (tmp_path / "functions.yaml").write_text(FUNCTIONS)
    for name in "ab":
        (tmp_path / f"{name}.yaml").write_text(OPS.format(name=name))
    return emit.render(load_checked(SetPaths([tmp_path])), ["cpp"])


def places(code):
    """Each line of code after the first `#line`, with the place that a compiler gives it."""
    file, number = None, 0
    for line in code.splitlines():
        if directive := re.fullmatch(r'#line (\d+)(?: "(.*)")?', line):
            file, number = directive[2] or file, int(directive[1])
            continue
        yield line, file and f"{file}:{number}"
        number += 1


def test_each_statement_has_its_line_of_the_schema(shards):
    def place_of(text):
        return {place for line, place in places(shards["cpp/demo/a.cc"]) if text in line}

    assert place_of("first = ") == {"a.yaml:6"}
    assert place_of(".Append(") == place_of("for (") == {"a.yaml:9"}
    assert place_of("Fail(") == {"a.yaml:10"}
    assert place_of("MakeTensor(") == {"a.yaml:11"}


def test_comments_are_kept(shards):
    assert '  // Above a statement, with "#" in it.\n' in shards["cpp/demo/a.cc"]
    assert "// no comment" not in shards["cpp/demo/a.cc"]
    assert "// Above the function.\n// Its docstring.\n" in shards["cpp/demo/functions.cc"]
    assert "// Beside a statement. \\ //\n" in shards["cpp/demo/functions.cc"]


def test_a_function_is_defined_once(shards):
    assert [path for path, text in shards.items() if "FloorDiv(" in text] == [
        "cpp/demo/functions.cc"
    ]


BASE = """\
name: base
version: 3
uses: []
functions: |
  def _secret() -> int:
      return 1
attrs:
  PadAttrs: {doc: D., fields: {wrap: {type: bool, default: false, since: 3, doc: D.}}}
ops:
  base.pad: {doc: D., attrs: PadAttrs, inputs: {x: {doc: D.}}, rule: return x}
  base.new: {doc: D., since: 3, inputs: {x: {doc: D.}}, rule: return x}
"""


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ("body: return ops.base.new(x)", "version 2 of base has no op 'base.new'"),
        ("body: 'return ops.base.pad(x, wrap=True)'", "came with version 3 of base"),
        ("body: return ops.base.pad(const(_secret()))", "the one in base is private"),
        ("effects: return x.ndim", "the result of this 'effects' code must be bool, not int"),
        ("elements: return x.dtype", "elements are None, a list[Dim], a list[Real] or a list"),
        ("outputs: {a: {doc: D.}, b: {doc: D.}}", "this leaves out the output 'b'"),
        ("outputs: {a: {doc: D.}}, body: 'return x, x'", "2 results, but the outputs are only a"),
        ("body: return ops.base.pad(x).total", "has no attribute 'total'"),
    ],
)
def test_mistakes_across_sets_and_signatures(tmp_path, keys, error):
    (tmp_path / "base.yaml").write_text(BASE)
    op = f"{{doc: D., inputs: {{x: {{doc: D.}}}}, rule: return x, {keys}}}"
    (tmp_path / "user.yaml").write_text(f"name: user\nuses: {{base: 2}}\nops:\n  f: {op}\n")
    with pytest.raises(SchemaError) as raised:
        load_checked(SetPaths([tmp_path / "user.yaml"]), [SetPaths([tmp_path / "base.yaml"])])
    (found,) = raised.value.diagnostics
    assert error in found.message


def checked_text(tmp_path, text):
    (tmp_path / "s.yaml").write_text("name: demo\nuses: []\n" + textwrap.dedent(text))
    return load_checked(SetPaths([tmp_path / "s.yaml"]))


def test_an_op_may_be_named_like_a_method_of_lists(tmp_path):
    text = """
        ops:
          demo.pop: {doc: D., inputs: {x: {doc: D.}}, rule: return x}
          demo.top:
            doc: D.
            inputs: {x: {doc: D.}}
            rule: return x
            body: |
              y = ops.demo.pop(x)
              return y
    """
    assert [op.name for op in checked_text(tmp_path, text).code.called_ops] == ["demo.pop"]


@pytest.mark.parametrize(
    "condition",
    [
        "not require(x.ndim)",
        "require(x.ndim) is None",
        "checked(x.ndim) is not None",
        "isinstance(checked(x.ndim), int)",
        "not isinstance(checked(x.ndim), list)",
    ],
)
def test_a_call_is_made_although_its_type_settles_the_condition(tmp_path, condition):
    text = f"""
        functions: |
          def require(rank: int):
              assert rank > 0
          def checked(rank: int) -> int:
              assert rank > 0
              return rank
        ops:
          demo.f:
            doc: D.
            inputs: {{x: {{doc: D.}}}}
            rule: |
              assert {condition}
              return x
    """
    shard = emit.render(checked_text(tmp_path, text), ["cpp"])["cpp/demo/s.cc"]
    assert re.search(r"_fn\(context, Rank\(x\)\)", shard)
