"""What a run gave, as NumPy arrays, and the first place where two such results differ."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import ml_dtypes
import numpy as np

import opforge as of
from opforge_codegen.dtypes import ROWS
from opforge_codegen.examples.calls import Call, show_operand, show_tuple
from opforge_codegen.model import TensorSpec


def to_arrays(value: Any) -> Any:
    """Tuples stay tuples, sequences lists, and an empty optional None."""
    if isinstance(value, tuple | list):
        return type(value)(map(to_arrays, value))
    return value.numpy() if isinstance(value, of.Tensor) else value


def _arrays_in(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple | list):
        for item in value:
            yield from _arrays_in(item)
    elif isinstance(value, np.ndarray):
        yield value


def dtype_of(array: Any) -> str:
    return "string" if array.dtype == object else str(array.dtype.name)


def show_arrays(value: Any) -> str:
    """As the `result` of an example."""
    if isinstance(value, tuple):
        return show_tuple(list(map(show_arrays, value))) if value else "None"
    if isinstance(value, list):
        return f"Sequence({', '.join(map(show_arrays, value))})"
    if not isinstance(value, np.ndarray):
        return "Optional()"
    elements = value.ravel().tolist()
    rounded = tuple(float(f"{x:.7g}") if isinstance(x, float) else x for x in elements)
    return show_operand(TensorSpec(value.shape, dtype_of(value), rounded))


def find_difference(call: Call, expected: Any, actual: Any, *, strict: bool = False) -> str | None:
    """Such as "element [0, 3] of the result is 2.0, not 2.5".

    Two ways of computing a result round at different steps, so floats need to share only 60% of
    the digits of the narrowest float of the call. With `strict` they may be 16 steps apart at most.
    """
    inputs = [t for t in call.tensors() if ROWS[str(t.dtype)].kind in ("float", "complex")]
    dtypes = {*(str(t.dtype) for t in inputs), *map(dtype_of, _arrays_in(expected))}
    dtypes |= {
        value for value in call.arguments.values() if isinstance(value, str) and value in ROWS
    }
    inexact = [name for name in dtypes if ROWS[name].kind in ("float", "complex")]
    limits: Any = ml_dtypes.finfo
    step = max((float(limits(name).eps) for name in inexact), default=0.0)
    tolerance = min(step**0.6, 16 * step) if strict else step**0.6
    # A sum that cancels keeps the rounding errors of its terms, so the inputs set the scale. Huge
    # ones are left out, as they are masks or bounds rather than terms.
    sizes = (abs(x) for t in inputs for x in t.values or () if not isinstance(x, str))
    scale = max([1.0, *(size for size in sizes if size < 1e4)])
    return _difference(expected, actual, "the result", tolerance, tolerance * scale)


def _difference(expected: Any, actual: Any, name: str, rtol: float, atol: float) -> str | None:
    if _outline(expected) != _outline(actual):
        return f"{name} is {_outline(actual)}, not {_outline(expected)}"
    if isinstance(expected, tuple | list):
        pairs = enumerate(zip(expected, actual, strict=True))
        found = (_difference(a, b, f"item {i} of {name}", rtol, atol) for i, (a, b) in pairs)
        return next(filter(None, found), None)
    if not isinstance(expected, np.ndarray) or expected.tobytes() == actual.tobytes():
        return None
    with np.errstate(all="ignore"):
        if wide := {"float": "float64", "complex": "complex128"}.get(ROWS[dtype_of(expected)].kind):
            alike = np.isclose(
                actual.astype(wide), expected.astype(wide), rtol, atol, equal_nan=True
            )
        else:
            alike = np.asarray(actual == expected)
    if alike.all():
        return None
    index = tuple(map(int, np.argwhere(~alike)[0]))
    place = f"element {list(index)} of {name}" if index else name
    return f"{place} is {actual[index]}, not {expected[index]}"


def _outline(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"a {'tuple' if isinstance(value, tuple) else 'sequence'} of {len(value)}"
    return f"{dtype_of(value)}{list(value.shape)}" if isinstance(value, np.ndarray) else "empty"
