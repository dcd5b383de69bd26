"""What needs NumPy itself. This module is imported on first need."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from opforge._native import Tensor


def to_numpy(tensor: Tensor) -> NDArray[Any]:
    """An array over the tensor's memory."""
    dtype: Any = tensor.dtype
    if dtype == "string":
        return np.array(tensor.tolist(), object).reshape(tensor.shape)
    if not hasattr(np, dtype):
        import ml_dtypes

        dtype = getattr(ml_dtypes, dtype)
    buffer: Any = tensor  # NumPy's stubs know only the built-in buffers before Python 3.12.
    return np.ndarray(tensor.shape, dtype, buffer=buffer)


def in_native_order(value: object) -> NDArray[Any]:
    """`value` as an array whose bytes are not swapped."""
    array = np.asarray(value)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def as_bits(array: NDArray[Any]) -> NDArray[Any]:
    """The same memory as unsigned integers, which any NumPy can export."""
    return array.view(f"u{array.itemsize}")


def as_texts(array: NDArray[Any]) -> list[bytes] | None:
    """The elements in UTF-8, or None unless they are all text or bytes."""
    if array.dtype.kind not in "OSTU":
        return None
    items = array.ravel().tolist()
    if not all(isinstance(item, str | bytes) for item in items):
        return None
    return [i.encode(errors="surrogateescape") if isinstance(i, str) else i for i in items]


def from_literal(value: object, dtype: str) -> NDArray[Any] | None:
    """An array of strings or complex numbers from nested lists, or None from others."""
    array = np.array(value, object)
    if dtype == "string":
        return None if as_texts(array) is None else array
    is_number = all(isinstance(item, int | float | complex) for item in array.flat)
    return array.astype(dtype) if is_number else None
