"""Reads the Python syntax in which examples give tensors, types and the values of fields."""

from __future__ import annotations

import ast
import builtins
import math
from collections.abc import Callable, Collection

from opforge_codegen.diagnostics import suggest
from opforge_codegen.dtypes import DTYPES
from opforge_codegen.model import (
    UNKNOWN_DIM,
    Argument,
    CallSpec,
    ContainerSpec,
    Field,
    FieldType,
    FunctionSpec,
    ItemSpec,
    Kind,
    Op,
    Operand,
    ParameterSpec,
    TensorSpec,
    has_values,
)
from opforge_codegen.names import python_name

_NAMED_NUMBERS = {"inf": math.inf, "nan": math.nan, "true": True, "false": False}
_DIM_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)
_DIM_FUNCTIONS = ("min", "max", "ceil_div")
_CONTAINERS = ("Sequence", "Optional")
_FORMS = "write a type such as float32[2, n], values such as [1, 2] or int64([1]), or a tuple"

Number = bool | int | float
Element = Number | complex | str


class BadOperand(Exception):
    def __init__(self, node: ast.expr | ast.keyword, message: str) -> None:
        self.node = node
        self.message = message


class OperandReader:
    """`find_op` gives the op that a dotted name within an example means, if there is one."""

    def __init__(self, find_op: Callable[[str], Op | None], params: Collection[str] = ()) -> None:
        self._find_op = find_op
        self._params = params

    def call(self, op: Op, node: ast.Call) -> CallSpec:
        inputs = list(map(self.input, node.args))
        places = {python_name(item.name): i for i, item in enumerate(op.inputs)}
        given, fields = set(range(len(inputs))), []
        for name, value in keywords_of(node):
            place = places.get(python_name(name))
            if place is None:
                fields.append((name, value))
                continue
            if place in given:
                raise BadOperand(value, f"'{name}' is given twice")
            given.add(place)
            inputs += [None] * (place + 1 - len(inputs))
            inputs[place] = self.input(value)
        for place, item in enumerate(op.inputs[: len(inputs)]):
            if place not in given and not item.optional:
                raise BadOperand(node, f"this call lacks the input '{item.name}'")
        arguments = read_arguments(fields, op.fields, f"op '{op.name}'", also=places)
        return CallSpec(op, tuple(inputs), arguments)

    def input(self, node: ast.expr) -> Operand:
        match node:
            case ast.Tuple():
                return tuple(map(self.input, node.elts))
            case ast.Name(id=name) if name in self._params:
                return ParameterSpec(name)
            case ast.Lambda():
                return self._function(node)
            case ast.Call() if op := self._callee(node.func):
                if len(node.args) > len(op.inputs):
                    message = f"op '{op.name}' has no more inputs; fields go by keyword"
                    raise BadOperand(node.args[len(op.inputs)], message)
                return self.call(op, node)
            case ast.Subscript(slice=ast.Constant(value=int(index))) if self._is_value(node.value):
                return ItemSpec(self.input(node.value), index)
        return read_operand(node)

    def _is_value(self, node: ast.expr) -> bool:
        return node.id in self._params if isinstance(node, ast.Name) else True

    def _callee(self, node: ast.expr) -> Op | None:
        if isinstance(node, ast.Name) and node.id in DTYPES:
            return None
        if isinstance(node, ast.Name) and node.id in _CONTAINERS:
            return None
        op = self._find_op(name := ast.unparse(node))
        if op is None and isinstance(node, ast.Attribute):
            raise BadOperand(node, f"there is no op '{name}' in this version")
        return op

    def _function(self, node: ast.Lambda) -> FunctionSpec:
        args, types = node.args, tuple(map(read_operand, node.args.defaults))
        names = [arg.arg for arg in args.args]
        is_plain = not (args.posonlyargs or args.vararg or args.kwonlyargs or args.kwarg)
        if not is_plain or len(types) != len(names) or any(map(has_values, types)):
            example = "lambda x=float32[n]: x"
            raise BadOperand(node, f"give each parameter of a function its type, as in {example}")
        if len(set(names)) != len(names):
            raise BadOperand(node, "this function has two parameters of one name")
        body = OperandReader(self._find_op, {*self._params, *names}).input(node.body)
        return FunctionSpec(tuple(zip(names, types, strict=True)), body)


def read_operand(node: ast.expr, is_result: bool = False) -> Operand:
    """A type or a value. Bare values in a result have no dtype of their own."""
    match node:
        case ast.Constant(value=None):
            return None
        case ast.Tuple():
            return tuple(read_operand(item, is_result) for item in node.elts)
    return _value(node, is_result)


def _value(node: ast.expr, is_result: bool) -> TensorSpec | ContainerSpec:
    match node:
        case ast.Subscript(value=ast.Name(id=name)) if name in _CONTAINERS:
            element = _item(node.slice, name, is_result)
            if has_values(element):
                raise BadOperand(node, f"write a type in {name}[...], and values in {name}(...)")
            return ContainerSpec(name.lower(), element)
        case ast.Call(func=ast.Subscript(value=ast.Name(id=name)) | ast.Name(id=name)) if (
            name in _CONTAINERS
        ):
            return _container(node, name, is_result)
        case ast.Subscript(value=ast.Name() as dtype, slice=ast.Constant(value=builtins.Ellipsis)):
            return TensorSpec(None, _dtype(dtype))
        case ast.Subscript(value=ast.Name() as dtype):
            dims = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            return TensorSpec(tuple(map(_dim, dims)), _dtype(dtype))
        case ast.Call(func=ast.Name() as dtype, args=[], keywords=[]):
            return TensorSpec((), _dtype(dtype))
        case ast.Call(func=ast.Name() as dtype, args=[array], keywords=[]):
            shape, values = _array(array)
            return TensorSpec(shape, _dtype(dtype), values)
    shape, values = _array(node)
    return TensorSpec(shape, None if is_result else _natural_dtype(values), values)


def _item(node: ast.expr, container: str, is_result: bool) -> TensorSpec | ContainerSpec:
    item = _value(node, is_result)
    if isinstance(item, ContainerSpec) and (container, item.kind) != ("Optional", "sequence"):
        raise BadOperand(node, "a sequence holds tensors, and an optional a tensor or a sequence")
    return item


def _container(node: ast.Call, name: str, is_result: bool) -> ContainerSpec:
    """`Sequence(a, b)`, or with its type, `Sequence[float32[n]]()`."""
    items = tuple(_item(item, name, is_result) for item in node.args)
    if node.keywords or not all(map(has_values, items)) or (name == "Optional" and len(items) > 1):
        wanted = "values" if name == "Sequence" else "one value, or none"
        raise BadOperand(node, f"{name}(...) takes {wanted}")
    if isinstance(node.func, ast.Subscript):
        return ContainerSpec(name.lower(), _item(node.func.slice, name, is_result), items)
    if not items and not is_result:
        raise BadOperand(node, f"an empty one needs its type, as in {name}[float32[n]]()")
    return ContainerSpec(name.lower(), None, items)


def read_arguments(
    keywords: list[tuple[str, ast.expr]],
    fields: tuple[Field, ...],
    owner: str,
    also: Collection[str] = (),
) -> dict[str, Argument]:
    """Keyword arguments by the names of their fields. The runtime checks their values.

    `also` holds other names that a misspelt one may have meant.
    """
    by_name = {python_name(field.name): field for field in fields}
    arguments: dict[str, Argument] = {}
    for name, node in keywords:
        field = by_name.get(python_name(name))
        if field is None:
            raise BadOperand(
                node, f"{owner} has no field '{name}'{suggest(name, [*by_name, *also])}"
            )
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
    check_dim_expression(node)
    return ast.unparse(node)


def check_dim_expression(node: ast.expr) -> None:
    match node:
        case ast.Name() | ast.Constant(value=int()):
            parts = []
        case ast.BinOp() if isinstance(node.op, _DIM_OPERATORS):
            parts = [node.left, node.right]
        case ast.Call(func=ast.Name(id=name), args=[_, _, *_], keywords=[]) if (
            name in _DIM_FUNCTIONS
        ):
            parts = node.args
        case _:
            raise BadOperand(node, "a dim is a size, None, a name, or + - * // % min max of them")
    for part in parts:
        check_dim_expression(part)


def _array(node: ast.expr) -> tuple[tuple[int, ...], tuple[Element, ...]]:
    if not isinstance(node, ast.List):
        return (), (_element(node),)
    rows = [_array(item) for item in node.elts]
    for item, (shape, _) in zip(node.elts, rows, strict=True):
        if shape != rows[0][0]:
            raise BadOperand(item, "this row differs in shape from the first")
    inner = rows[0][0] if rows else ()
    return (len(rows), *inner), tuple(value for _, values in rows for value in values)


def _element(node: ast.expr) -> Element:
    match node:
        case ast.Constant(value=str() | complex() as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=complex() as imaginary)):
            return -imaginary
        case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant(value=complex() as imaginary)):
            sign = 1 if isinstance(node.op, ast.Add) else -1
            return _number(node.left, _FORMS) + sign * imaginary
    return _number(node, _FORMS)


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


def _natural_dtype(values: tuple[Element, ...]) -> str:
    if any(isinstance(value, str | complex) for value in values):
        return "string" if isinstance(values[0], str) else "complex64"
    if not values or any(isinstance(value, float) for value in values):
        return "float32"
    return "bool" if all(isinstance(value, bool) for value in values) else "int32"
