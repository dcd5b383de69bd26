"""The conversions of arrays that NumPy does for us. This module is imported on first need."""

from __future__ import annotations

import numbers
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from opforge._native import DType, Tensor
from opforge.errors import InvalidValueError, WrongTypeError, _describe

Array = NDArray[Any]


def _numpy_dtype(dtype: str) -> np.dtype[Any]:
    if dtype.startswith(("bfloat", "float8")):
        import ml_dtypes

        return np.dtype(getattr(ml_dtypes, dtype))
    return np.dtype(dtype)


def to_numpy(tensor: Tensor) -> Array:
    """An array over the tensor's memory."""
    return np.frombuffer(tensor, _numpy_dtype(tensor.dtype)).reshape(tensor.shape)


def describe(tensor: Tensor) -> str:
    """The repr of a tensor."""
    values = np.array2string(to_numpy(tensor), separator=", ", prefix="Tensor(")
    return f"Tensor({values}, {tensor.dtype!r})"


def in_native_order(value: Any) -> Array:
    """`value` as an array whose bytes are not swapped."""
    array = np.asarray(value)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def as_bits(array: Array) -> Array:
    """The same memory as unsigned integers, which any NumPy can export."""
    return array.view(f"u{array.itemsize}")


def _read_literal(value: Any, place: str) -> tuple[Array, str]:
    """Numbers or nested lists as an array of exact Python objects, with their default dtype."""
    try:
        leaves = np.array(value, dtype=object)
        kinds = set(map(type, leaves.ravel()))
    except ValueError:
        kinds = {list}
    if any(issubclass(kind, list | tuple | np.ndarray) for kind in kinds):
        raise InvalidValueError(f"{place} must have rows of one length, not {_describe(value)}")
    if any(issubclass(kind, np.generic) for kind in kinds):
        plain = [leaf.item() if isinstance(leaf, np.generic) else leaf for leaf in leaves.ravel()]
        leaves = np.array(plain, dtype=object).reshape(leaves.shape)
        kinds = set(map(type, plain))
    if not all(issubclass(kind, int | float) for kind in kinds):
        raise WrongTypeError(f"{place} must hold only numbers, not {_describe(value)}")
    if kinds and all(issubclass(kind, numbers.Integral) for kind in kinds):
        return leaves, "bool" if kinds == {bool} else "int32"
    return leaves, "float32"


def _refuse(source: Array, wrong: Array, dtype: str, place: str) -> NoReturn:
    first = source[np.asarray(wrong, bool)].tolist()[0]
    raise InvalidValueError(f"{place} holds {_describe(first)}, which {dtype} cannot hold")


def convert(value: Any, dtype: str | None, place: str) -> Array:
    """A Tensor, a number or a nested list in `dtype`. Only rounding to a float may lose digits."""
    if isinstance(value, Tensor):
        source, default = to_numpy(value), str(value.dtype)
    else:
        source, default = _read_literal(value, place)
    name = DType(dtype or default)
    target = _numpy_dtype(name)

    with np.errstate(all="ignore"):
        if name.kind == "float":
            largest = np.finfo(np.float64).max.item()
            if source.dtype == object and np.any(huge := (abs(source) > largest)):
                huge = huge & (abs(source) != np.inf)
                if np.any(huge):
                    _refuse(source, huge, name, place)
            wide = source.astype(np.float64)
            result = wide.astype(target)
            lost = (np.isfinite(wide) != np.isfinite(result)) | (np.isnan(wide) != np.isnan(result))
        else:
            info = None if name.kind == "bool" else np.iinfo(target)
            low, high = (info.min, info.max) if info else (0, 1)
            if source.dtype.kind not in "Oiu":
                source = source.astype(np.float64)
            outside = np.logical_not((source >= low) & (source < high + 1))
            if np.any(outside):
                _refuse(source, outside, name, place)
            result = source.astype(target)
            lost = result != source
    if np.any(lost):
        _refuse(source, lost, name, place)
    return result
