"""Compares what an op gave with the `result` of an example."""

from __future__ import annotations

import math
from typing import Any

import opforge as of
from opforge_codegen.examples.operands import make_type, nest
from opforge_codegen.model import Operand, TensorSpec

# Examples print four or five digits, and the narrow floats hold fewer.
_ABSOLUTE_TOLERANCE = 1e-4
_RELATIVE_TOLERANCE = 5e-4
_NARROW_TOLERANCES = {
    "float16": 2**-9,
    "bfloat16": 2**-7,
    "float8_e4m3fn": 2**-4,
    "float8_e5m2": 2**-3,
}


def type_matches(actual: of.Type, expected: Operand) -> bool:
    """Where values are expected, their shape is left to `values_match`: the data may decide it."""
    if isinstance(expected, tuple):
        return (
            isinstance(actual, of.TupleType)
            and len(actual.fields) == len(expected)
            and all(map(type_matches, actual.fields, expected))
        )
    if expected is None or not isinstance(actual, of.TensorType):
        return False
    if expected.values is None:
        return actual == make_type(expected)
    return expected.dtype in (None, str(actual.dtype))


def values_match(actual: Any, expected: Operand) -> bool:
    """`actual` is what evaluation gave, and its type matches."""
    if isinstance(expected, tuple):
        return all(map(values_match, actual, expected))
    if expected is None or expected.values is None:
        return True
    return _shape_matches(tuple(actual.shape), expected) and _close(
        actual.tolist(), nest(expected.values, expected.shape), str(actual.dtype)
    )


def show_type(type_: of.Type) -> str:
    """The type as an example writes it."""
    if isinstance(type_, of.TupleType):
        return _show_tuple(list(map(show_type, type_.fields)))
    assert isinstance(type_, of.TensorType)
    return f"{type_.dtype}[{', '.join(map(str, type_.shape))}]"


def show_values(value: Any) -> str:
    """What evaluation gave, as an example writes it."""
    if isinstance(value, tuple):
        return _show_tuple(list(map(show_values, value)))
    return f"{value.dtype}({_show_numbers(value.tolist())})"


def _shape_matches(shape: tuple[int, ...], expected: TensorSpec) -> bool:
    # `[]` cannot tell the dims after the empty one.
    shown = shape[: shape.index(0) + 1] if 0 in shape else shape
    return shown == expected.shape


def _close(actual: Any, expected: Any, dtype: str) -> bool:
    if isinstance(actual, list):
        return all(_close(a, e, dtype) for a, e in zip(actual, expected, strict=True))
    if not isinstance(actual, float):
        return bool(actual == expected)
    if math.isnan(actual):
        return math.isnan(expected)
    tolerance = _NARROW_TOLERANCES.get(dtype, _RELATIVE_TOLERANCE)
    return math.isclose(actual, expected, rel_tol=tolerance, abs_tol=_ABSOLUTE_TOLERANCE)


def _show_tuple(items: list[str]) -> str:
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def _show_numbers(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_show_numbers, value))}]"
    return f"{value:.5g}" if isinstance(value, float) else str(value)
