"""Each mistake in a rewrite is a schema error at its place, and the outputs show rewrites."""

import json
import textwrap
from pathlib import Path

import pytest

from opforge_codegen import emit
from opforge_codegen.checked import SetPaths, load_checked
from opforge_codegen.diagnostics import SchemaError

TOY = Path(__file__).parent / "toy"
OPS = (TOY / "ops.yaml").read_text()


@pytest.fixture
def errors(tmp_path):
    def check(match="return ops.toy.neg(x)", replace="return None", more=""):
        code = {"match": match, "replace": replace}
        text = "rewrites:\n  r:\n    doc: D.\n" + "".join(
            f"    {key}: |\n{textwrap.indent(value, ' ' * 6)}\n" for key, value in code.items()
        )
        (tmp_path / "toy.yaml").write_text(text + textwrap.indent(more, " " * 4) + "\n" + OPS)
        try:
            load_checked(SetPaths([tmp_path / "toy.yaml"]))
        except SchemaError as error:
            return [
                f"{d.location.line}:{d.location.column}: {d.message}" for d in error.diagnostics
            ]
        return []

    return check


@pytest.mark.parametrize(
    ("match", "error"),
    [
        ("return ops.toy.ngg(x)", "5:14: there is no op 'toy.ngg'; did you mean 'toy.neg'?"),
        ("return ops.toy.scale(x, factr=f)", "5:31: ops.toy.scale() has no parameter 'factr'"),
        ("return ops.toy.scale(x, mode='fats')", "5:36: 'fats' is not one of 'exact', 'fast'"),
        ("return ops.toy.scale(x, factor=f + 1)", "is a literal or a name"),
        ("return ops.toy.scale(x, factor=x)", "'x' already stands for something else"),
        ("return ops.toy.scale(x, factor=f, mode=f)", "'f' is float before, and str here"),
        ("return ops.toy.add(x)", "ops.toy.add() needs 'b'"),
        ("return ops.toy.add(x, 1)", "5:29: in a pattern a value is a name"),
        ("return ops.toy.add(x, const(y))", "a pattern's constant is a number or a list of them"),
        ("return ops.toy.add(x, optional(y))", "can only stand for an optional input"),
        ("return ops.toy.affine(x, x, optional(x))", "must be optional() everywhere or nowhere"),
        ("return x", "'x' is not assigned"),
        ("return const(1)", "each result of a pattern is a call, or an output of one"),
        ("return ops.toy.sincos(x).sin", "has no output 'sin'; did you mean 'sine'?"),
        ("return ops.toy.sincos(x)[2]", "toy.sincos has no output 2"),
        ("return ops.toy.sin(x), ops.toy.cos(y)", "the results of a pattern must share a value"),
        ("a = ops.toy.sin(x)\nreturn ops.toy.cos(x)", "5:11: no result depends on 'a'"),
        ("x = ops.toy.sin(x)\nreturn x", "5:7: 'x' already stands for something else"),
        ("assert x.ndim\nreturn ops.toy.sin(x)", "conditions belong in 'replace'"),
        ("a = ops.toy.sin(x)", "a pattern ends with 'return'"),
        ("return " + "ops.toy.add(x, " * 17 + "x" + ")" * 17, "16 commutative calls at most"),
        ("return ops.toy.max([" + "const(1), " * 300 + "])", "256 parts at most"),
    ],
)
def test_pattern(errors, match, error):
    (found,) = errors(match)
    assert error in found


@pytest.mark.parametrize(
    ("match", "replace", "error"),
    [
        ("return ops.toy.neg(x)", "return y", "7:14: 'y' is not a name of the pattern"),
        ("return ops.toy.neg(x)", "return x.ndim", "the result of this replacement must be"),
        ("return ops.toy.affine(x, optional(g))", "return ops.toy.neg(g)", "'g' may be None"),
        ("return ops.toy.sin(x), ops.toy.cos(x)", "return x", "the pattern has 2 results, not 1"),
        ("return ops.toy.scale(x, **f)", "return ops.toy.neg(x, **f)", "**f holds 'factor'"),
        ("return ops.toy.scale(x, **f)", "return f", "can only be passed on as **f"),
    ],
)
def test_replacement(errors, match, replace, error):
    (found,) = errors(match, replace)
    assert error in found


@pytest.mark.parametrize(
    ("more", "error"),
    [
        ("examples: [{given: {x: 1.0, y: 2.0}}]", "8:33: the pattern does not bind 'y'"),
        ("examples: [{given: {x: null}}]", "8:16: this example lacks 'x'"),
        ("examples: [{given: {x: 'flaot32[2]'}}]", "8:29: unknown dtype 'flaot32'"),
        ("each: {op: [toy.neg, toy.ngg]}", "8:26: there is no op 'toy.ngg'"),
        ("each: {a: [toy.neg], b: [toy.neg, toy.abs]}", "'b' must list as many ops as 'a' does"),
        ("each: {op: [toy.neg]}\nexamples: [{given: {x: 1, op: toy.abs}}]", "does not list"),
        ("when: x", "decline with 'return None' in 'replace'"),
    ],
)
def test_other_keys(errors, more, error):
    (found,) = errors(more=more)
    assert error in found


def test_two_rewrites_cannot_have_one_python_name(tmp_path):
    rewrite = "{doc: D., match: return ops.toy.neg(x), replace: return x}"
    (tmp_path / "toy.yaml").write_text(f"rewrites: {{not: {rewrite}, not_: {rewrite}}}\n{OPS}")
    with pytest.raises(SchemaError, match="are both not_ in Python"):
        load_checked(SetPaths([tmp_path / "toy.yaml"]))


def test_the_reference_the_stub_and_the_model_show_rewrites():
    files = emit.render(load_checked(SetPaths([TOY])), ["markdown", "python", "json"])
    before, after = "return ops.toy.mul(x, x)", "return ops.toy.square(x)"
    shown = f"**Before**\n\n```python\n{before}\n```\n\n**After**\n\n```python\n{after}\n```"
    assert shown in files["markdown/rewrites.md"]
    assert "| `toy.cos` | `toy.abs` |" in files["markdown/rewrites.md"]
    stub = 'square: _of.Rewrite\n"""A name that is used twice."""'
    assert stub in files["python/toy/rewrites.pyi"]
    first = json.loads(files["json/toy.json"])["rewrites"][0]
    assert (first["simplifies"], first["each"]) == (True, [{"op": "toy.neg"}, {"op": "toy.flip"}])
