"""Turns the inputs and arguments of an example into the objects that an op's builder takes."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Sequence
from typing import Any

import opforge as of
from opforge_codegen.model import (
    BUILTIN_SET,
    UNKNOWN_DIM,
    Argument,
    Field,
    FieldType,
    Kind,
    Operand,
    TensorSpec,
)
from opforge_codegen.names import python_name


def generated_module(set_name: str, module: str) -> Any:
    """The module `attrs` or `ops` of a set."""
    return importlib.import_module(f"{'opforge' if set_name == BUILTIN_SET else set_name}.{module}")


def tensors_of(operand: Operand) -> list[TensorSpec | None]:
    if isinstance(operand, tuple):
        return [tensor for item in operand for tensor in tensors_of(item)]
    return [operand]


def make_type(spec: TensorSpec) -> of.TensorType:
    assert spec.dtype
    return of.TensorType(spec.shape, spec.dtype)


def make_input(operand: Operand, name: str, variables: list[of.Var]) -> of.Expr:
    """Values become a constant. A type, or none, becomes a variable that joins `variables`."""
    if isinstance(operand, tuple):
        items = enumerate(operand)
        return of.Tuple([make_input(item, f"{name}_{i}", variables) for i, item in items])
    if operand and operand.values is not None:
        return _constant(operand)
    variables.append(of.Var(name, make_type(operand) if operand else None))
    return variables[-1]


def make_keywords(arguments: Mapping[str, Argument], fields: Sequence[Field]) -> dict[str, object]:
    return {
        python_name(field.name): _argument(arguments[field.name], field.type.innermost)
        for field in fields
        if field.name in arguments
    }


def _argument(argument: Argument, leaf: FieldType) -> object:
    match argument:
        case tuple():
            return [_argument(item, leaf) for item in argument]
        case dict() if leaf.struct:
            attrs = generated_module(leaf.struct.origin.set_name, "attrs")
            struct = getattr(attrs, python_name(leaf.struct.name))
            return struct(**make_keywords(argument, leaf.struct.fields))
        case TensorSpec():
            return make_input(argument, "value", [])
        case str() if leaf.kind is Kind.DIM and argument == UNKNOWN_DIM:
            return of.UNKNOWN
    return argument


def _constant(spec: TensorSpec) -> of.Constant:
    assert spec.values is not None
    return of.const(nest(spec.values, spec.shape), spec.dtype)


def nest(values: Sequence[Any], shape: Sequence[object]) -> Any:
    """Flat values as nested lists."""
    if not shape:
        return values[0]
    rows = shape[0]
    assert isinstance(rows, int)
    size = len(values) // max(rows, 1)
    return [nest(values[i * size : (i + 1) * size], shape[1:]) for i in range(rows)]
