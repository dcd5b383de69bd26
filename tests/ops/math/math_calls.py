"""Random arrays, and comparisons of results."""

import contextlib

import ml_dtypes
import numpy as np
from op_calls import pick

import opforge as of

SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
NARROW_FLOATS = ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
FLOATS = ["float16", "float32", "float64"]
NUMBERS = INTEGERS + FLOATS
DTYPES = ["bool", *NUMBERS]


def random_shape(rng, min_rank=0, empty=True):
    sizes = [0, 1, 1, 2, 3, 3, 5, 17, 70] if empty else [1, 1, 2, 3, 3, 5, 17, 70]
    shape = [pick(rng, sizes) for _ in range(rng.integers(min_rank, 5))]
    return shape if np.prod(shape) < 100_000 else shape[:2]


def small_values(rng, shape, dtype):
    """Few distinct values, so that ties are common and sums are exact."""
    low, high = {"b": (0, 2), "u": (0, 7)}.get(np.dtype(dtype).kind, (-3, 4))
    return np.asarray(rng.integers(low, high, shape)).astype(dtype)


def edge_values(dtype):
    """The values at which arithmetic in `dtype` goes wrong, and a few ordinary ones."""
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        info = np.iinfo(dtype)
        values = [
            0,
            1,
            2,
            3,
            7,
            100,
            info.bits - 1,
            info.bits,
            info.max // 3,
            info.max - 1,
            info.max,
        ]
        signed = [-1, -2, -7, info.min + 1, info.min] if info.min else []
        return np.array(values + signed, dtype)
    info = ml_dtypes.finfo(dtype)
    limits = [float(x) for x in (info.smallest_subnormal, info.smallest_normal, info.max)]
    values = np.array([0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 7, 100, *limits, np.inf, np.nan])
    return np.concatenate([values, -values]).astype(dtype)


def assert_same(got, want, note=""):
    """Equal dtypes, shapes and values, with NaN equal to NaN."""
    assert got.dtype == want.dtype, note
    if str(want.dtype) in NARROW_FLOATS:
        got, want = got.astype("float32"), want.astype("float32")
    np.testing.assert_array_equal(got, want, strict=True, err_msg=str(note))


def assert_close(got, want, ulps, note=""):
    """`want` may be more precise than `got`."""
    info = ml_dtypes.finfo(got.dtype)
    assert got.shape == want.shape, note
    np.testing.assert_allclose(
        got.astype("float64"),
        want.astype(got.dtype).astype("float64"),
        rtol=ulps * float(info.eps),
        atol=ulps * float(info.smallest_subnormal),
        err_msg=str(note),
    )


@contextlib.contextmanager
def threads(count):
    before = of.get_num_threads()
    of.set_num_threads(count)
    try:
        yield
    finally:
        of.set_num_threads(before)
