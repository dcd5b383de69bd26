"""Random inputs, and checks of what one op makes of them."""

import numpy as np
from op_calls import function_of, pick, run

# One of each element size, and the kinds that need more than moving bytes.
DTYPES = ["bool", "int8", "float16", "float32", "int64"]
INDEX_DTYPES = ["int8", "int16", "int32", "int64"]


def random_shape(rng, min_rank=0, max_rank=4, min_size=0):
    rank = rng.integers(min_rank, max_rank + 1)
    return [max(pick(rng, [0, 1, 1, 2, 2, 3, 3, 4, 5, 9, 17]), min_size) for _ in range(rank)]


def random_array(rng, shape, dtype=None):
    dtype = dtype or pick(rng, DTYPES)
    low, high = (0, 2) if dtype == "bool" else (-99, 100)
    return np.asarray(rng.integers(low, high, shape)).astype(dtype)


def random_axis(rng, rank):
    return int(rng.integers(-rank, rank))


def random_indices(rng, extent, shape):
    return np.asarray(rng.integers(-extent, extent, shape)).astype(pick(rng, INDEX_DTYPES))


def check(want, op, *inputs, **attrs):
    """Compares shapes, dtypes and elements. `want` is a list if the result is a tuple."""
    got = run(op, *inputs, **attrs)
    pairs = zip(got, want, strict=True) if isinstance(want, list) else [(got, want)]
    for field, wanted in pairs:
        np.testing.assert_array_equal(field, wanted, strict=True, err_msg=str(attrs))


def check_named(want, op, *inputs, **attrs):
    """Like check. Also, with `size7` in place of each 7, the result's type must be exact."""
    check(want, op, *inputs, **attrs)
    function, arrays = function_of(
        op, inputs, attrs, lambda array: [f"size{n}" if n > 1 else n for n in array.shape]
    )
    result = function.body.checked_type
    pairs = zip(result.fields, want, strict=True) if isinstance(want, list) else [(result, want)]
    sizes = {f"size{n}": n for array in arrays for n in array.shape}
    for field, wanted in pairs:
        assert tuple(eval(str(dim), sizes) for dim in field.shape) == wanted.shape, (field, attrs)
