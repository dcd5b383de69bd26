"""Indexing and slicing, of lists, tuples and strings."""

from __future__ import annotations

import ast

from opforge_codegen.rules import conversions, intrinsics, operators, tree, types
from opforge_codegen.rules.context import Context, quote
from opforge_codegen.rules.tree import Expr, Statement
from opforge_codegen.rules.types import INT, STR, Tag

END = tree.integer(2**63 - 1)
"""The stop of a slice that has none."""


def items_of(value: Expr) -> Expr:
    """The list of what iterating over `value` gives. Anything that has none stays as it is."""
    if value.type.tag is Tag.STR:
        return intrinsics.CHARACTERS(value)
    return operators.sequence(value)


def subscript(context: Context, node: ast.Subscript) -> Expr:
    whole = context.checked(node.value)
    index = None
    if not isinstance(node.slice, ast.Slice):
        index = context.converted(
            node.slice, operators.as_number(context.value(node.slice)), INT, "an index"
        )
        position = operators.integer_constant(index)
        if whole.type.tag is Tag.TUPLE and position is not None:
            return _tuple_item(context, node, whole, position)
    items = items_of(whole)
    if items.type.tag is not Tag.LIST:
        advice = "; did you mean its .shape?" if items.type.tag is Tag.TENSOR else ""
        context.refuse(node, f"{whole.type} cannot be indexed{advice}")
    if isinstance(node.slice, ast.Slice):
        bounds = _bounds(context, node.slice)
        part = (intrinsics.SLICE if len(bounds) == 2 else intrinsics.STEPPED_SLICE)(items, *bounds)
        if whole.type.tag is Tag.STR:
            return intrinsics.JOIN(tree.Const(STR, ""), part)
        return items if items.type is types.EMPTY_LIST else part
    if items.type is types.EMPTY_LIST:
        context.refuse(node, f"'{quote(node.value)}' is always empty here")
    assert index
    return intrinsics.AT(items, index)


def plain_bounds(context: Context, node: ast.Slice) -> list[Expr]:
    """The start and stop of a slice without a step."""
    return [
        context.typed(bound, INT, "the bound of a slice") if bound else default
        for bound, default in ((node.lower, tree.integer(0)), (node.upper, END))
    ]


def _bounds(context: Context, node: ast.Slice) -> list[Expr]:
    def bound(part: ast.expr | None) -> Expr:
        if not part:
            return tree.NONE_VALUE
        value = operators.as_number(context.value(part))
        wanted = INT if types.present(value.type) is value.type else types.optional(INT)
        if value.type is types.NONE:
            return value
        return context.converted(part, value, wanted, "the bound of a slice")

    start, stop, step = bounds = context.each((node.lower, node.upper, node.step), bound)
    if step.type is types.NONE and Tag.OPTIONAL not in (start.type.tag, stop.type.tag):
        return [start if start.type is INT else tree.integer(0), stop if stop.type is INT else END]
    return [conversions.widen(value, types.optional(INT)) for value in bounds]


def _tuple_item(context: Context, node: ast.Subscript, whole: Expr, position: int) -> Expr:
    count = len(whole.type.parts)
    if not -count <= position < count:
        context.refuse(node.slice, f"index {position} is out of range for a tuple of {count}")
    setup: list[Statement] = []
    item = conversions.tuple_items(tree.reusable(whole, setup, "items"), setup)[position]
    return tree.after(setup, item)
