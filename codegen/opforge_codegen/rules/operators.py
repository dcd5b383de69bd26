"""Arithmetic, on numbers, dims and lists."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import NamedTuple

from opforge_codegen.rules import conversions, intrinsics, tree, types
from opforge_codegen.rules.context import Context
from opforge_codegen.rules.tree import Const, Expr, Intrinsic
from opforge_codegen.rules.types import BOOL, DIM, FLOAT, INT, NUMBER, REAL, Tag, Type


class _Arithmetic(NamedTuple):
    """A binary operator: the types it works on, how, and its value on constants."""

    symbol: str
    operand_types: tuple[Type, ...]
    exact: Intrinsic | None = None
    on_floats: Intrinsic | None = None
    fold: Callable[[int, int], int] | None = None


_ALL = (INT, DIM, FLOAT, NUMBER, REAL)
_WHOLE = (INT, DIM, FLOAT, NUMBER)
_ARITHMETIC: dict[type[ast.operator], _Arithmetic] = {
    ast.Add: _Arithmetic("+", _ALL, intrinsics.ADD, intrinsics.PLUS, operator.add),
    ast.Sub: _Arithmetic("-", _ALL, intrinsics.SUB, intrinsics.MINUS, operator.sub),
    ast.Mult: _Arithmetic("*", _ALL, intrinsics.MUL, intrinsics.TIMES, operator.mul),
    ast.Div: _Arithmetic("/", _ALL, intrinsics.DIVIDE, intrinsics.FLOAT_DIVIDE),
    ast.FloorDiv: _Arithmetic("//", _WHOLE, intrinsics.FLOOR_DIV, intrinsics.FLOAT_FLOOR_DIV),
    ast.Mod: _Arithmetic("%", _WHOLE, intrinsics.MOD, intrinsics.FLOAT_MOD),
    ast.Pow: _Arithmetic("**", _WHOLE, intrinsics.POW, intrinsics.FLOAT_POW, operator.pow),
    ast.LShift: _Arithmetic("<<", (INT,), intrinsics.SHIFT_LEFT, fold=operator.lshift),
    ast.RShift: _Arithmetic(">>", (INT,), intrinsics.SHIFT_RIGHT),
    ast.BitAnd: _Arithmetic("&", (INT,), intrinsics.BIT_AND),
    ast.BitOr: _Arithmetic("|", (INT,), intrinsics.BIT_OR),
    ast.BitXor: _Arithmetic("^", (INT,), intrinsics.BIT_XOR),
    ast.MatMult: _Arithmetic("@", ()),
}
_FOLDED_BITS = 128


def as_number(value: Expr) -> Expr:
    """A bool counts as 0 or 1 in arithmetic."""
    return intrinsics.TO_INT(value) if value.type is BOOL else value


def number_type(a: Type, b: Type) -> Type | None:
    """The type in which arithmetic on the two is done."""
    if a not in _ALL or b not in _ALL:
        return None
    return types.join(a, b) or REAL


def sequence(value: Expr) -> Expr:
    """A tuple of like items as a list. Anything else stays as it is."""
    as_list = types.TENSORS if value.type.tag is Tag.ANY else types.as_list(value.type)
    return conversions.widen(value, as_list) if as_list else value


def integer_constant(value: Expr) -> int | None:
    if isinstance(value, Const) and value.type is INT and isinstance(value.value, int):
        return value.value
    return None


def binary(context: Context, node: ast.BinOp, hint: Type | None) -> Expr:
    hint = hint if hint and hint.tag is Tag.LIST else None
    sides = (node.left, node.right)
    left, right = context.each(sides, lambda side: context.unbounded(side, hint))
    arithmetic = _ARITHMETIC[type(node.op)]
    if folded := _fold(arithmetic, left, right):
        return folded
    left, right = context.bounded(node.left, left), context.bounded(node.right, right)
    context.each(zip(sides, (left, right), strict=True), lambda s: context.require_checked(*s))
    result = _on_numbers(arithmetic, left, right) or _on_sequences(context, node, left, right)
    if result:
        return result
    for side, value in zip(sides, (left, right), strict=True):
        if value.type is types.TRUTH:
            context.mismatch(side, value, f"an operand of '{arithmetic.symbol}' must be a number")
    advice = ""
    if Tag.TENSOR in (types.stored(left.type).tag, types.stored(right.type).tag):
        advice = "; a rule reads a tensor's .shape or value(), and a body calls ops on it"
    elif arithmetic.symbol == "%" and left.type.tag is Tag.STR:
        advice = "; use an f-string"
    elif {left.type, right.type} <= {INT, DIM}:
        advice = "; known() gives the number of a Dim"
    context.refuse(
        node, f"'{arithmetic.symbol}' does not work on {left.type} and {right.type}{advice}"
    )


def unary(context: Context, node: ast.UnaryOp) -> Expr:
    value = as_number(context.unbounded(node.operand))
    constant = value.value if isinstance(value, Const) else None
    if isinstance(node.op, ast.USub) and isinstance(constant, int | float):
        return Const(value.type, -constant)
    value = context.bounded(node.operand, value)
    if isinstance(node.op, ast.Invert):
        return intrinsics.INVERT(context.converted(node.operand, value, INT, "the operand"))
    if value.type not in _ALL:
        context.mismatch(node.operand, value, "the operand must be a number")
    if isinstance(node.op, ast.UAdd):
        return value
    return (intrinsics.MINUS_SIGN if value.type in (FLOAT, NUMBER) else intrinsics.NEGATE)(value)


def _fold(arithmetic: _Arithmetic, left: Expr, right: Expr) -> Expr | None:
    a, b = integer_constant(left), integer_constant(right)
    if a is None or b is None or not arithmetic.fold:
        return None
    if max(a.bit_length(), b.bit_length()) > _FOLDED_BITS:
        return None
    if arithmetic.symbol in ("**", "<<") and not 0 <= b <= _FOLDED_BITS:
        return None
    return tree.integer(arithmetic.fold(a, b))


def _on_numbers(arithmetic: _Arithmetic, left: Expr, right: Expr) -> Expr | None:
    symbol = arithmetic.symbol
    if arithmetic.exact and symbol in ("&", "|", "^") and left.type is right.type is BOOL:
        return intrinsics.TO_BOOL(arithmetic.exact(as_number(left), as_number(right)))
    left, right = as_number(left), as_number(right)
    type_ = number_type(left.type, right.type)
    if symbol == "*" and {left.type, right.type} == {DIM, NUMBER}:
        type_ = DIM
    if symbol == "/" and type_:
        type_ = REAL if type_ in (DIM, REAL) else FLOAT
    if symbol == "**" and type_ is DIM:
        exponent = conversions.convert(right, INT)
        return exponent and intrinsics.POW(left, exponent)
    if symbol == "**" and type_ is INT and (integer_constant(right) or 0) < 0:
        type_ = FLOAT
    if type_ is NUMBER and arithmetic.operand_types == (INT,):
        type_ = INT
    if not type_ or type_ not in arithmetic.operand_types:
        return None
    intrinsic = arithmetic.on_floats if type_ in (FLOAT, NUMBER) else arithmetic.exact
    assert intrinsic
    return intrinsic(conversions.widen(left, type_), conversions.widen(right, type_))


def _on_sequences(context: Context, node: ast.BinOp, left: Expr, right: Expr) -> Expr | None:
    left, right = sequence(left), sequence(right)
    tags = (left.type.tag, right.type.tag)
    if isinstance(node.op, ast.Add) and tags == (Tag.STR, Tag.STR):
        return intrinsics.CONCAT(left, right, gives=types.STR)
    if isinstance(node.op, ast.Add) and tags == (Tag.LIST, Tag.LIST):
        return concatenate(left, right)
    if not isinstance(node.op, ast.Mult):
        return None
    for items, count, count_node in (left, right, node.right), (right, left, node.left):
        if items.type.tag in (Tag.LIST, Tag.STR) and as_number(count).type in _ALL:
            times = context.converted(count_node, as_number(count), INT, "the number of repeats")
            if items.type is types.EMPTY_LIST:
                return items
            type_ = types.STR if items.type.tag is Tag.STR else items.type
            return intrinsics.REPEAT(items, times, gives=type_)
    return None


def concatenate(left: Expr, right: Expr) -> Expr | None:
    type_ = types.join(left.type, right.type)
    if not type_ or type_.tag is not Tag.LIST:
        return None
    if types.EMPTY_LIST in (left.type, right.type):
        return right if left.type is types.EMPTY_LIST else left
    return intrinsics.CONCAT(conversions.widen(left, type_), conversions.widen(right, type_))
