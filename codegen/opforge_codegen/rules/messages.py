"""Checks the text that code makes: string literals, f-strings and `str()`."""

from __future__ import annotations

import ast
import re

from opforge_codegen.rules import conversions, intrinsics, tree, types
from opforge_codegen.rules.context import Context
from opforge_codegen.rules.tree import Expr
from opforge_codegen.rules.types import Tag

_DECIMALS = re.compile(r"\.([0-9]{1,2})f")


def f_string(context: Context, node: ast.JoinedStr) -> Expr:
    return tree.Format(types.STR, context.each(node.values, lambda part: _piece(context, part)))


def shown(context: Context, node: ast.expr) -> Expr:
    """Checks a value that is turned into text."""
    value = context.value(node)
    if types.holds(value.type, (Tag.BYTES,)):
        context.refuse(node, "bytes cannot be turned into text")
    return value


def text(context: Context, node: ast.expr, value: str) -> str:
    """Checks a string literal."""
    if re.search("[\ud800-\udfff]", value):
        context.refuse(node, "this string is not valid Unicode")
    return value


def _piece(context: Context, node: ast.expr) -> str | Expr:
    if isinstance(node, ast.Constant):
        return text(context, node, str(node.value))
    assert isinstance(node, ast.FormattedValue)
    value = shown(context, node.value)
    if node.conversion in (ord("r"), ord("a")) and types.present(value.type).tag is Tag.STR:
        value = intrinsics.REPR(value)
    parts = node.format_spec.values if isinstance(node.format_spec, ast.JoinedStr) else []
    spec = "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)
    if spec in ("", "d", "s"):
        return value
    decimals, number = _DECIMALS.fullmatch(spec), conversions.convert(value, types.FLOAT)
    if not decimals or not number:
        context.refuse(node.value, "the only format is a number's decimals, as in {x:.2f}")
    return intrinsics.FIXED(number, tree.integer(int(decimals[1])))
