"""Reads the Python syntax in which examples give tensors, types and the values of fields."""

from __future__ import annotations

import ast
import math

from opforge_codegen.diagnostics import suggest
from opforge_codegen.dtypes import DTYPES
from opforge_codegen.model import (
    UNKNOWN_DIM,
    Argument,
    Field,
    FieldType,
    Kind,
    Operand,
    TensorSpec,
)
from opforge_codegen.names import python_name

_NAMED_NUMBERS = {"inf": math.inf, "nan": math.nan, "true": True, "false": False}
_DIM_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)
_DIM_FUNCTIONS = ("min", "max", "ceil_div")
_FORMS = "write a type such as float32[2, n], values such as [1, 2] or int64([1]), or a tuple"

Number = bool | int | float


class BadOperand(Exception):
    def __init__(self, node: ast.expr | ast.keyword, message: str) -> None:
        self.node = node
        self.message = message


def read_operand(node: ast.expr, is_result: bool = False) -> Operand:
    """An input or a result. Bare values in a result have no dtype of their own."""
    match node:
        case ast.Constant(value=None) if not is_result:
            return None
        case ast.Tuple():
            return tuple(read_operand(item, is_result) for item in node.elts)
        case ast.Subscript(value=ast.Name() as name):
            dims = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            return TensorSpec(tuple(map(_dim, dims)), _dtype(name))
        case ast.Call(func=ast.Name() as name, args=[], keywords=[]):
            return TensorSpec((), _dtype(name))
        case ast.Call(func=ast.Name() as name, args=[array], keywords=[]):
            shape, values = _array(array)
            return TensorSpec(shape, _dtype(name), values)
    shape, values = _array(node)
    return TensorSpec(shape, None if is_result else _natural_dtype(values), values)


def read_arguments(
    keywords: list[tuple[str, ast.expr]], fields: tuple[Field, ...], owner: str
) -> dict[str, Argument]:
    """Keyword arguments by the names of their fields. The runtime checks their values."""
    by_name = {python_name(field.name): field for field in fields}
    arguments: dict[str, Argument] = {}
    for name, node in keywords:
        field = by_name.get(python_name(name))
        if field is None:
            raise BadOperand(node, f"{owner} has no field '{name}'{suggest(name, by_name)}")
        if field.name in arguments:
            raise BadOperand(node, f"'{name}' is given twice")
        arguments[field.name] = _argument(node, field.type.innermost)
    return arguments


def keywords_of(call: ast.Call) -> list[tuple[str, ast.expr]]:
    return [(keyword.arg or "**", keyword.value) for keyword in call.keywords]


def _argument(node: ast.expr, leaf: FieldType) -> Argument:
    match node:
        case ast.Constant(value=None | str() | bytes() as value):
            return value
        case _ if leaf.kind is Kind.EXPR:
            return read_operand(node)
        case ast.List() | ast.Tuple():
            return tuple(_argument(item, leaf) for item in node.elts)
        case ast.Lambda() if leaf.kind is Kind.INDEX_MAP:
            return ast.unparse(node)
        case ast.Name() if leaf.kind is Kind.DTYPE:
            return _dtype(node)
        case ast.Name() | ast.BinOp() | ast.Call() if leaf.kind is Kind.DIM:
            dim = _dim(node)
            return UNKNOWN_DIM if dim is None else dim
        case ast.Call(args=[]) if leaf.struct:
            return read_arguments(keywords_of(node), leaf.struct.fields, leaf.struct.name)
        case ast.Dict() if leaf.struct:
            keys = [str(key.value) if isinstance(key, ast.Constant) else "**" for key in node.keys]
            keywords = list(zip(keys, node.values, strict=True))
            return read_arguments(keywords, leaf.struct.fields, leaf.struct.name)
    return _number(node, "expected a number, a quoted string, a list or None")


def _dtype(name: ast.Name) -> str:
    if name.id not in DTYPES:
        raise BadOperand(name, f"unknown dtype '{name.id}'{suggest(name.id, DTYPES)}")
    return name.id


def _dim(node: ast.expr) -> int | str | None:
    match node:
        case ast.Constant(value=None) | ast.Name(id="UNKNOWN"):
            return None
        case ast.Constant(value=int(size)) if not isinstance(size, bool):
            return size
    _check_dim_expression(node)
    return ast.unparse(node)


def _check_dim_expression(node: ast.expr) -> None:
    match node:
        case ast.Name() | ast.Constant(value=int()):
            parts = []
        case ast.BinOp() if isinstance(node.op, _DIM_OPERATORS):
            parts = [node.left, node.right]
        case ast.Call(func=ast.Name(id=name), args=[_, _], keywords=[]) if name in _DIM_FUNCTIONS:
            parts = node.args
        case _:
            raise BadOperand(node, "a dim is a size, None, a name, or + - * // % min max of them")
    for part in parts:
        _check_dim_expression(part)


def _array(node: ast.expr) -> tuple[tuple[int, ...], tuple[Number, ...]]:
    if not isinstance(node, ast.List):
        return (), (_number(node, _FORMS),)
    rows = [_array(item) for item in node.elts]
    for item, (shape, _) in zip(node.elts, rows, strict=True):
        if shape != rows[0][0]:
            raise BadOperand(item, "this row differs in shape from the first")
    inner = rows[0][0] if rows else ()
    return (len(rows), *inner), tuple(value for _, values in rows for value in values)


def _number(node: ast.expr, expected: str) -> Number:
    match node:
        case ast.Constant(value=int() | float() as value):
            return value
        case ast.Name(id=name) if name in _NAMED_NUMBERS:
            return _NAMED_NUMBERS[name]
        case ast.UnaryOp(op=ast.USub()):
            return -_number(node.operand, expected)
        case ast.UnaryOp(op=ast.UAdd()):
            return _number(node.operand, expected)
    raise BadOperand(node, expected)


def _natural_dtype(values: tuple[Number, ...]) -> str:
    if not values or any(isinstance(value, float) for value in values):
        return "float32"
    return "bool" if all(isinstance(value, bool) for value in values) else "int32"
