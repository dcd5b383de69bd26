"""What needs NumPy itself. This module is imported on first need."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from opforge._native import Tensor


def to_numpy(tensor: Tensor) -> NDArray[Any]:
    """An array over the tensor's memory."""
    dtype: Any = tensor.dtype
    if dtype.startswith(("bfloat", "float8")):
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
