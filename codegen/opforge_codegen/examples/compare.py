"""Compares what an op gave with the `result` of an example."""

from __future__ import annotations

import math
from typing import Any

import opforge as of
from opforge import _native
from opforge_codegen.examples.calls import show_tuple
from opforge_codegen.examples.operands import make_type, nest
from opforge_codegen.model import ContainerSpec, Operand, TensorSpec

# Examples print four or five digits, and the narrow floats hold fewer.
_ABSOLUTE_TOLERANCE = 1e-4
_RELATIVE_TOLERANCE = 5e-4
_NARROW_TOLERANCES = {
    "float16": 2**-9,
    "bfloat16": 2**-7,
    "float8_e4m3fn": 2**-4,
    "float8_e4m3fnuz": 2**-4,
    "float8_e5m2": 2**-3,
    "float8_e5m2fnuz": 2**-3,
}


def type_matches(call: of.Expr, actual: of.Type, expected: Operand) -> bool:
    """Where values are expected, their shape is left to `values_match`: the data may decide it."""
    if isinstance(expected, tuple):
        return (
            isinstance(actual, of.TupleType)
            and len(actual.fields) == len(expected)
            and all(type_matches(call, *pair) for pair in zip(actual.fields, expected, strict=True))
        )
    if isinstance(expected, ContainerSpec):
        kind = of.SequenceType if expected.kind == "sequence" else of.OptionalType
        parts = [expected.element] if expected.element else expected.items or ()
        return (
            isinstance(actual, of.SequenceType | of.OptionalType)
            and type(actual) is kind
            and all(type_matches(call, actual.element, part) for part in parts)
        )
    if expected is None:
        return actual == of.TupleType([])
    if not isinstance(expected, TensorSpec) or not isinstance(actual, of.TensorType):
        return False
    if expected.values is None:
        return _tensor_matches(call, actual, make_type(expected))
    return expected.dtype in (None, str(actual.dtype))


def values_match(actual: Any, expected: Operand) -> bool:
    """`actual` is what evaluation gave, and its type matches."""
    if isinstance(expected, tuple):
        return all(map(values_match, actual, expected))
    if isinstance(expected, ContainerSpec) and expected.items is not None:
        items = actual if expected.kind == "sequence" else [actual] * (actual is not None)
        return len(items) == len(expected.items) and all(map(values_match, items, expected.items))
    if not isinstance(expected, TensorSpec) or expected.values is None:
        return True
    return _shape_matches(tuple(actual.shape), expected) and _close(
        actual.tolist(), nest(expected.values, expected.shape or ()), str(actual.dtype)
    )


def show_type(type_: of.Type) -> str:
    """The type as an example writes it."""
    if isinstance(type_, of.TupleType):
        return show_tuple(list(map(show_type, type_.fields)))
    if isinstance(type_, of.SequenceType | of.OptionalType):
        return f"{type(type_).__name__.removesuffix('Type')}[{show_type(type_.element)}]"
    if not isinstance(type_, of.TensorType):
        return str(type_)
    return (
        f"{type_.dtype}[{'...' if type_.shape is None else ', '.join(map(_show_dim, type_.shape))}]"
    )


def _tensor_matches(call: of.Expr, actual: of.TensorType, expected: of.Type | None) -> bool:
    """Two dims match if the call's conditions make them equal. None matches a generated name."""
    if not isinstance(expected, of.TensorType) or actual.shape is None or expected.shape is None:
        return actual == expected
    return (actual.dtype, len(actual.shape)) == (expected.dtype, len(expected.shape)) and all(
        _is_open(got) if wanted is None else _native.are_equal_after(call, got, wanted)
        for got, wanted in zip(actual.shape, expected.shape, strict=True)
    )


def _is_open(dim: int | of.Dim | None) -> bool:
    """Whether the dim depends on data."""
    if isinstance(dim, of.Dim):
        return any(of.Dim(name).is_generated for name in dim.names)
    return dim is None


def _shape_matches(shape: tuple[int, ...], expected: TensorSpec) -> bool:
    # `[]` cannot tell the dims after the empty one.
    shown = shape[: shape.index(0) + 1] if 0 in shape else shape
    return shown == expected.shape


def _close(actual: Any, expected: Any, dtype: str) -> bool:
    if isinstance(actual, list):
        return all(_close(a, e, dtype) for a, e in zip(actual, expected, strict=True))
    if isinstance(actual, complex) and not isinstance(expected, str):
        return _close([actual.real, actual.imag], [expected.real, expected.imag], dtype)
    if not isinstance(actual, float) or not isinstance(expected, int | float):
        return bool(actual == expected)
    if math.isnan(actual):
        return math.isnan(expected)
    tolerance = _NARROW_TOLERANCES.get(dtype, _RELATIVE_TOLERANCE)
    return math.isclose(actual, expected, rel_tol=tolerance, abs_tol=_ABSOLUTE_TOLERANCE)


def _show_dim(dim: int | of.Dim | None) -> str:
    return "None" if _is_open(dim) else str(dim)
