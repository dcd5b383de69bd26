"""Ops that make tensors, or change only their shape, beside NumPy."""

import numpy as np
import pytest
from calls import DTYPES, check, check_named, random_array, random_axis, random_shape
from op_calls import integers, pick, seeded

from opforge import ops


def test_fills():
    for rng in seeded(30):
        shape, dtype = random_shape(rng), pick(rng, DTYPES)
        like, sizes, seven = random_array(rng, shape, dtype), np.int64(shape), np.float32(7)
        check(np.zeros(shape, dtype), ops.zeros, shape=shape, dtype=dtype)
        check(np.ones(shape, dtype), ops.ones, shape=shape, dtype=dtype)
        check(np.full(shape, 7, dtype), ops.full, seven, shape=shape, dtype=dtype)
        check(np.zeros(shape, dtype), ops.dyn.zeros, sizes, dtype=dtype)
        check(np.ones(shape, dtype), ops.dyn.ones, sizes, dtype=dtype)
        check(np.full(shape, seven), ops.dyn.full, seven, sizes)
        check_named(np.zeros_like(like), ops.zeros_like, like)
        check_named(np.ones_like(like), ops.ones_like, like)
        check_named(np.full_like(like, 7), ops.full_like, like, seven)


def test_arange():
    for rng in seeded():
        dtype = np.dtype(pick(rng, ["int8", "int32", "int64", "float16", "float32", "float64"]))
        unit = 0.25 if dtype.kind == "f" else 1
        numbers = [unit * n for n in [*integers(rng, -99, 99, 2), pick(rng, [-7, -1, 1, 2, 50])]]
        check(np.arange(*numbers).astype(dtype), ops.arange, *map(dtype.type, numbers))


def test_arange_keeps_every_bit_of_large_integers():
    start = 2**62 + 1
    check(start + np.arange(0, 7, 3), ops.arange, *np.int64([start, start + 7, 3]))


def test_reshape():
    for rng in seeded():
        data = random_array(rng, random_shape(rng))
        shape = rng.permutation(np.int64([*data.shape, 1])).tolist()
        want = data.reshape(shape)
        check_named(want, ops.reshape_like, data, want)
        if data.size:
            shape[rng.integers(len(shape))] = -1
        check_named(want, ops.reshape, data, newshape=shape, allowzero=True)
        check_named(want, ops.contrib_reverse_reshape, data, newshape=shape, allowzero=True)
        check(want, ops.dyn.reshape, data, np.int32(shape), allowzero=True)


@pytest.mark.parametrize(
    ("shape", "newshape", "want"),
    [
        ([2, 3, 4], [4, 0, 2], [4, 3, 2]),
        ([2, 3, 4], [-1, 0], [8, 3]),
        ([2, 3, 4], [-2, 1, 1], [2, 3, 4, 1, 1]),
        ([2, 3, 4], [0, -3], [2, 12]),
        ([2, 3, 4], [-3, -1], [6, 4]),
        ([2, 3, 4], [-4, 1, 2, -2], [1, 2, 3, 4]),
        ([2, 6, 4], [0, -4, -1, 3, -1], [2, 2, 3, 4]),
        ([6], [2, 3, -2], [2, 3]),
        ([0, 3, 4], [0, -1], [0, 12]),
        ([0, 3], [0, 5], [0, 5]),
        ([], [-1], [1]),
    ],
)
def test_reshape_codes(shape, newshape, want):
    data = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    check_named(data.reshape(want), ops.reshape, data, newshape=newshape)


def test_expand_dims_and_squeeze():
    for rng in seeded():
        data = random_array(rng, random_shape(rng))
        axis = random_axis(rng, data.ndim + 1)
        wider = np.expand_dims(data, axis)
        check_named(wider, ops.expand_dims, data, axis=axis)
        check(wider, ops.dyn.expand_dims, data, np.int64(axis))
        check_named(data, ops.squeeze, wider, axis=[axis])
        check(data, ops.dyn.squeeze, wider, np.int64([axis]))
        check(data.squeeze(), ops.squeeze, wider)


def test_inspection():
    for rng in seeded(20):
        data = random_array(rng, random_shape(rng), "float32")
        check(np.int32(data.shape), ops.shape_of, data)
        check(np.int64(data.size), ops.ndarray_size, data, dtype="int64")
        check_named(data, ops.copy, data)
        check_named(data.view("int32"), ops.reinterpret, data, dtype="int32")


def test_annotations_pass_tuples_on():
    fields = [np.float32([1, 2]), np.int8([[3]])]
    check(fields, ops.annotation.checkpoint, fields)
    check(fields, ops.annotation.compiler_end, fields, compiler="npu")


@pytest.mark.parametrize("dtype", ["int8", "float16", "int32", "float64"])
def test_long_fills(dtype):
    for value in np.array([0, -1, 7], dtype):
        check(np.full(300_007, value), ops.full, value, shape=[300_007], dtype=dtype)
