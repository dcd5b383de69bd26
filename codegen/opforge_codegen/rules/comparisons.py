"""`==`, `<`, `in` and their kin. A comparison that involves a dim may be undecided."""

from __future__ import annotations

import ast

from opforge_codegen.rules import conversions, intrinsics, operators, tree, types
from opforge_codegen.rules.context import Context
from opforge_codegen.rules.tree import Call, Const, Expr, Intrinsic
from opforge_codegen.rules.types import BOOL, TRUTH, Tag, Type

_ORDERS: dict[type[ast.cmpop], tuple[str, Intrinsic, Intrinsic]] = {
    ast.Lt: ("<", intrinsics.BELOW, intrinsics.LESS),
    ast.LtE: ("<=", intrinsics.AT_MOST, intrinsics.LESS_EQUAL),
    ast.Gt: (">", intrinsics.ABOVE, intrinsics.GREATER),
    ast.GtE: (">=", intrinsics.AT_LEAST, intrinsics.GREATER_EQUAL),
}
"""Each symbol, with its comparison of numbers and its comparison of dims."""
_NATIVE_EQUALITY = (Tag.BOOL, Tag.INT, Tag.FLOAT, Tag.NUMBER, Tag.STR, Tag.BYTES, Tag.DTYPE)
_OPPOSITES = {
    a: b
    for pair in (
        (intrinsics.SAME, intrinsics.DIFFERENT),
        (intrinsics.BELOW, intrinsics.AT_LEAST),
        (intrinsics.ABOVE, intrinsics.AT_MOST),
    )
    for a, b in (pair, pair[::-1])
}


def negate(value: Expr) -> Expr:
    if isinstance(value, Const):
        return Const(BOOL, not value.value)
    if tree.is_call(value, intrinsics.NOT):
        return value.arguments[0]
    if isinstance(value, Call) and value.intrinsic in _OPPOSITES:
        # Only ints have opposite orders: NaN is neither below a number nor at or above it.
        is_order = value.intrinsic not in (intrinsics.SAME, intrinsics.DIFFERENT)
        if not is_order or value.arguments[0].type is types.INT:
            return _OPPOSITES[value.intrinsic](*value.arguments)
    return intrinsics.NOT(value)


def compare(
    context: Context, op: ast.cmpop, nodes: tuple[ast.expr, ast.expr], left: Expr, right: Expr
) -> Expr:
    """One link of a comparison, other than `is`."""
    if isinstance(op, ast.In | ast.NotIn):
        found = _contains(context, nodes, left, right)
        return found if isinstance(op, ast.In) else negate(found)
    for node, value, other in (nodes[0], left, right), (nodes[1], right, left):
        if isinstance(value, Const) and value.type is types.DIM and value.value is None:
            context.refuse(node, "a comparison with UNKNOWN is never decided; use is_known()")
        _check_words(context, node, other.type)
    if isinstance(op, ast.Eq | ast.NotEq):
        same = _equal(context, nodes[0], left, right)
        return same if isinstance(op, ast.Eq) else negate(same)
    context.require_checked(nodes[0], left)
    context.require_checked(nodes[1], right)
    symbol, of_numbers, of_dims = _ORDERS[type(op)]
    left, right = operators.as_number(left), operators.as_number(right)
    type_ = operators.number_type(left.type, right.type)
    if left.type.tag is right.type.tag is Tag.STR:
        return of_numbers(intrinsics.ORDER(left, right), tree.integer(0))
    if not type_:
        context.refuse(nodes[0], f"'{symbol}' does not work on {left.type} and {right.type}")
    operands = [conversions.widen(left, type_), conversions.widen(right, type_)]
    return (of_dims if type_ in (types.DIM, types.REAL) else of_numbers)(*operands)


def search(context: Context, node: ast.expr, items: Expr, item: Expr) -> tuple[list[Expr], Type]:
    """A list and an item to look for in it, in one type, and the type of their comparison."""
    _check_words(context, node, items.type.element)
    element = _comparable(context, node, item.type, items.type.element)
    arguments = [conversions.widen(items, types.list_of(element)), conversions.widen(item, element)]
    return arguments, TRUTH if _may_be_undecided(element) else BOOL


def _check_words(context: Context, node: ast.expr, other: Type) -> None:
    """Checks the string literals of `node` against what they are compared with."""
    other = types.present(other)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        context.check_word(node, node.value, other)
    elif isinstance(node, ast.List | ast.Tuple) and other.tag is Tag.LIST:
        context.each(node.elts, lambda item: _check_words(context, item, other.element))


def _equal(context: Context, node: ast.expr, left: Expr, right: Expr) -> Expr:
    if BOOL in (left.type, right.type) and types.INT in (left.type, right.type):
        left, right = operators.as_number(left), operators.as_number(right)
    type_ = _comparable(context, node, left.type, right.type)
    if type_ in types.CONSTANT:
        return tree.TRUE
    operands = [conversions.widen(left, type_), conversions.widen(right, type_)]
    if type_.tag in _NATIVE_EQUALITY:
        return intrinsics.SAME(*operands)
    same = intrinsics.EQUAL(*operands)
    return same if _may_be_undecided(type_) else intrinsics.CERTAINLY(same)


def _contains(context: Context, nodes: tuple[ast.expr, ast.expr], item: Expr, items: Expr) -> Expr:
    context.require_checked(nodes[1], items)
    items = operators.sequence(items)
    if items.type.tag is Tag.STR:
        part = context.converted(nodes[0], item, types.STR, "what is looked for in a str")
        return intrinsics.HAS_SUBSTRING(items, part)
    if items.type.tag is not Tag.LIST:
        context.mismatch(nodes[1], items, "the right side of 'in' must be a list or a str")
    if items.type is types.EMPTY_LIST:
        return tree.after([tree.Evaluate(item)], tree.FALSE)
    _check_words(context, nodes[1], types.list_of(item.type))
    arguments, result = search(context, nodes[0], items, item)
    found = intrinsics.CONTAINS(*arguments)
    return found if result is TRUTH else intrinsics.CERTAINLY(found)


def _comparable(context: Context, node: ast.expr, a: Type, b: Type) -> Type:
    type_ = types.join(a, b) or operators.number_type(a, b)
    if not type_ or types.holds(type_, (Tag.STRUCT, Tag.INDEX_MAP, Tag.FUNCTION)):
        advice = "; compare their fields" if a.struct and a is b else ""
        context.refuse(node, f"{a} and {b} cannot be compared{advice}")
    return type_


def _may_be_undecided(type_: Type) -> bool:
    return types.holds(type_, (Tag.DIM, Tag.REAL, Tag.TRUTH, Tag.TENSOR, Tag.ANY))
