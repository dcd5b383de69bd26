"""The shapes, layouts and comparisons that the tests share."""

import re

import numpy as np
from op_calls import integers

SPATIAL = {1: "W", 2: "HW", 3: "DHW"}


def check(got, want, dtype):
    """Compares with a reference that was computed in a wider dtype."""
    dtype = np.dtype(dtype)
    assert (got.shape, got.dtype) == (np.shape(want), dtype)
    if dtype.kind == "f":
        tolerance = {2: 2e-3, 4: 2e-5, 8: 1e-11}[dtype.itemsize]
        np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)
    else:
        np.testing.assert_array_equal(got, np.asarray(want).astype(dtype))


def draw(rng, shape, dtype="float32"):
    if np.dtype(dtype).kind == "f":
        return rng.standard_normal(shape).astype(dtype)
    return rng.integers(max(-100, np.iinfo(dtype).min), 100, shape).astype(dtype)


def widen(array):
    return array.astype(np.float64 if array.dtype.kind == "f" else np.int64)


def draw_layout(rng, plain, **sizes):
    """`plain` as it is or shuffled, perhaps with blocks of 2 on the axes whose sizes are given."""
    if rng.random() < 0.4:
        return plain
    blocks = [f"2{name.lower()}" for name, size in sizes.items() if size % 2 == 0]
    return "".join([*rng.permutation(list(plain)), *(b for b in blocks if rng.random() < 0.5)])


def to_layout(array, plain, layout):
    blocks = {name.upper(): int(size) for size, name in re.findall(r"(\d+)([a-z])", layout)}
    shape, names = [], []
    for name, extent in zip(plain, array.shape, strict=True):
        shape += [extent // blocks[name], blocks[name]] if name in blocks else [extent]
        names += [name, name.lower()] if name in blocks else [name]
    return array.reshape(shape).transpose([names.index(name) for name in layout if name.isalpha()])


def pad_spatial(image, padding, value=0):
    rank = image.ndim - 2
    pairs = [(0, 0), (0, 0), *zip(padding[:rank], padding[rank:], strict=True)]
    return np.pad(image, pairs, constant_values=value)


def tap_slices(tap, counts, strides, dilation):
    """Selects, from a padded channels-first image, what one tap reads in every window."""
    steps = zip(tap, counts, strides, dilation, strict=True)
    return (..., *(slice(t * d, t * d + (n - 1) * s + 1, s) for t, n, s, d in steps))


def draw_window(rng, rank, most=6):
    """Returns the extents of an image, a window that fits it, the windows' counts and fields."""
    size, strides, dilation = (np.array(integers(rng, 1, 3, rank)) for _ in range(3))
    padding = np.array(integers(rng, 0, 2, 2 * rank))
    spare = padding[:rank] + padding[rank:] - (size - 1) * dilation - 1
    extents = np.maximum(1, -spare) + integers(rng, 0, most, rank)
    fields = {"strides": strides, "dilation": dilation, "padding": padding}
    counts = (extents + spare) // strides + 1
    return (
        extents.tolist(),
        size.tolist(),
        counts.tolist(),
        {k: v.tolist() for k, v in fields.items()},
    )
