"""Turns the inputs and arguments of an example into the objects that an op's builder takes."""

from __future__ import annotations

import importlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from types import MappingProxyType
from typing import Any

import opforge as of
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
    StructValue,
    TensorSpec,
)
from opforge_codegen.names import op_path, python_name


def generated_module(set_name: str, module: str) -> Any:
    """The module `attrs` or `ops` of a set."""
    return importlib.import_module(
        f"{'opforge.' * (set_name in of._sets.NAMES)}{set_name}.{module}"
    )


def make_type(spec: Operand) -> of.Type | None:
    """The type that an operand is written with, or that its values have."""
    match spec:
        case tuple():
            fields = [field for field in map(make_type, spec) if field]
            return of.TupleType(fields) if len(fields) == len(spec) else None
        case TensorSpec(dtype=str(dtype)):
            return of.TensorType(spec.shape, dtype)
        case ContainerSpec():
            element: Any = make_type(spec.element or _common(spec.items or ()))
            return (of.SequenceType if spec.kind == "sequence" else of.OptionalType)(element)
    return None


def _common(items: Sequence[TensorSpec | ContainerSpec]) -> Operand:
    """The type of the first item, with unknown dims where the others differ from it."""
    first, shapes = items[0], [item.shape or () for item in items if isinstance(item, TensorSpec)]
    if not isinstance(first, TensorSpec):
        return first
    if len(set(map(len, shapes))) > 1:
        return TensorSpec(None, first.dtype)
    dims = (sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*shapes, strict=True))
    return TensorSpec(tuple(dims), first.dtype)


class CallMaker:
    """Builds calls. Values become constants, and each type becomes one of `variables`.

    No constant can hold a sequence or an optional, so its variable has an entry in `arguments`.
    """

    def __init__(self) -> None:
        self.variables: list[of.Var] = []
        self.arguments: list[Any] = []

    @property
    def has_all_values(self) -> bool:
        return len(self.arguments) == len(self.variables)

    def call(self, spec: CallSpec, scope: Mapping[str, of.Var] = MappingProxyType({})) -> of.Expr:
        op = spec.op
        inputs: list[of.Expr | None] = []
        for i, operand in enumerate(spec.inputs):
            item = op.inputs[i] if i < len(op.inputs) else None
            if item and item.optional and operand is None:
                inputs.append(None)
            else:
                inputs.append(self.input(operand, item.name if item else f"extra_{i}", scope))
        call = _builder(op)(*inputs, **_keywords(spec.arguments, op.fields))
        # A program must bind the names that its attrs use, and no input need have them.
        if names := sorted(_names_in(call.attrs)):
            self.variables.append(of.Var("sizes", of.TensorType(names, "bool")))
        return call

    def input(self, operand: Operand, name: str, scope: Mapping[str, of.Var]) -> of.Expr:
        """`scope` holds the parameters of the functions around it."""
        match operand:
            case tuple():
                items = enumerate(operand)
                return of.Tuple([self.input(item, f"{name}_{i}", scope) for i, item in items])
            case TensorSpec(values=tuple()):
                return make_constant(operand)
            case TensorSpec(shape=tuple(dims)) if _is_empty(dims):
                # Nested lists cannot show a dim after an empty one, so the type stands for a value.
                return self.variable(operand, name, make_constant(replace(operand, values=())).data)
            case ParameterSpec():
                return scope[operand.name]
            case CallSpec():
                return self.call(operand, scope)
            case ItemSpec():
                return self.input(operand.source, name, scope)[operand.index]
            case FunctionSpec():
                params = {key: of.Var(key, make_type(type_)) for key, type_ in operand.params}
                body = self.input(operand.body, name, {**scope, **params})
                return of.Function(list(params.values()), body)
            case ContainerSpec(items=tuple()):
                return self.variable(operand, name, _datum(operand))
        return self.variable(operand, name)

    def variable(self, operand: Operand, name: str, *argument: object) -> of.Var:
        self.arguments += argument
        self.variables.append(of.Var(name, make_type(operand)))
        return self.variables[-1]


def _is_empty(dims: Sequence[object]) -> bool:
    """Whether it has no elements, in a shape that NumPy can hold."""
    sizes = [dim for dim in dims if isinstance(dim, int)]
    return 0 in sizes and len(sizes) == len(dims) and math.prod(filter(None, sizes)) < 2**56


def _builder(op: Op) -> Callable[..., of.Call]:
    ops = generated_module(op.origin.set_name, "ops")
    if op.is_earlier:
        return of.Op.get(op.name, version=op.since)
    builder: Callable[..., of.Call] = reduce(getattr, map(python_name, op_path(op)), ops)
    return builder


def _names_in(value: object) -> set[str]:
    if isinstance(value, of.Attrs):
        value = tuple(of.field_values(value).values())
    if isinstance(value, tuple | list):
        return {name for item in value for name in _names_in(item)}
    return set(value.names) if isinstance(value, of.Dim) else set()


def _datum(spec: TensorSpec | ContainerSpec) -> object:
    if isinstance(spec, TensorSpec):
        return make_constant(spec).data
    items = [_datum(item) for item in spec.items or ()]
    return items if spec.kind == "sequence" else next(iter(items), None)


def _keywords(arguments: Mapping[str, Argument], fields: Sequence[Field]) -> dict[str, object]:
    return {
        python_name(field.name): _argument(arguments[field.name], field.type.innermost)
        for field in fields
        if field.name in arguments
    }


def _argument(argument: Argument, leaf: FieldType) -> object:
    match argument:
        case tuple():
            return [_argument(item, leaf) for item in argument]
        case StructValue():
            return _argument(dict(argument.items), leaf)
        case dict() if leaf.struct:
            attrs = generated_module(leaf.struct.origin.set_name, "attrs")
            struct = getattr(attrs, python_name(leaf.struct.name))
            return struct(**_keywords(argument, leaf.struct.fields))
        case TensorSpec():
            return CallMaker().input(argument, "value", {})
        case str() if leaf.kind is Kind.DIM and argument == UNKNOWN_DIM:
            return of.UNKNOWN
    return argument


def make_constant(spec: TensorSpec) -> of.Constant:
    assert spec.values is not None and spec.shape is not None
    if not spec.values:
        shape: Any = spec.shape
        return of.const(of.Tensor([], spec.dtype).numpy().reshape(shape), spec.dtype)
    return of.const(nest(spec.values, spec.shape), spec.dtype)


def nest(values: Sequence[Any], shape: Sequence[object]) -> Any:
    """Flat values as nested lists."""
    if not shape:
        return values[0]
    rows = shape[0]
    assert isinstance(rows, int)
    size = len(values) // max(rows, 1)
    return [nest(values[i * size : (i + 1) * size], shape[1:]) for i in range(rows)]
