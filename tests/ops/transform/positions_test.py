"""Ops that mask by position, or find positions, beside NumPy."""

import numpy as np
import pytest
from calls import check, check_named, random_array, random_axis, random_indices, random_shape
from op_calls import integers, pick, run, seeded

import opforge as of
from opforge import ops
from opforge.onnx import ops as onnx_ops


def test_one_hot():
    for rng in seeded():
        shape = pick(rng, [random_shape(rng, 0, 3)] * 19 + [[211, 173]])
        indices, depth = random_indices(rng, 6, shape), int(rng.integers(1, 6))
        axis, on, off = random_axis(rng, indices.ndim + 1), np.float32(5), np.float32(-1)
        want = np.moveaxis(np.where(indices[..., None] == np.arange(depth), on, off), -1, axis)
        check_named(want, ops.one_hot, indices, on, off, depth=depth, axis=axis)
        inputs = indices, on, off, np.int32(depth)
        check(want.astype("int8"), ops.dyn.one_hot, *inputs, axis=axis, dtype="int8")


def test_sequence_mask():
    for rng in seeded():
        data, axis = random_array(rng, random_shape(rng, min_rank=2)), pick(rng, [0, 1])
        lengths = rng.integers(-1, data.shape[axis] + 2, data.shape[1 - axis])
        want = data.copy()
        for sequence, length in zip(want.swapaxes(0, 1 - axis), lengths.clip(0), strict=True):
            sequence[length:] = 3
        check_named(want, ops.sequence_mask, data, lengths, mask_value=3.0, axis=axis)


def test_trilu():
    for rng in seeded():
        data = random_array(rng, pick(rng, [random_shape(rng, 2, 3)] * 19 + [[7, 151, 149]]))
        k = np.int64(rng.integers(-6, 7))
        check_named(np.triu(data, k), ops.trilu, data, k)
        check_named(np.tril(data, k), ops.trilu, data, k, upper=False)
        check(data, ops.trilu, data, np.int64(-(2**63)))
        check(data, ops.trilu, data, np.uint64(2**64 - 1), upper=False)


def test_matrix_set_diag():
    for rng in seeded():
        data = random_array(rng, random_shape(rng, 2, 3, min_size=1))
        *batch, rows, columns = data.shape
        k1, k2 = sorted(integers(rng, 1 - rows, columns - 1, 2))
        above, below = map(bool, integers(rng, 0, 1, 2))
        places = [np.nonzero(np.eye(rows, columns, k)) for k in range(k2, k1 - 1, -1)]
        band = random_array(rng, [*batch, len(places), max(len(i) for i, _ in places)], data.dtype)
        want = data.copy()
        for row, (i, j) in enumerate(places):
            right = above if k2 - row >= 0 else below
            want[..., i, j] = band[..., row, -len(i) :] if right else band[..., row, : len(i)]
        diagonal = band[..., 0, :] if k1 == k2 else band
        aligns = {"super_diag_right_align": above, "sub_diag_right_align": below}
        check_named(want, ops.matrix_set_diag, data, diagonal, k1=k1, k2=k2, **aligns)


def test_argwhere():
    for rng in seeded():
        shape = pick(rng, [random_shape(rng)] * 9 + [[41, 3, 701]])
        data = np.asarray(random_array(rng, shape) * (rng.random(shape) < rng.random()))
        check(np.argwhere(data).astype("int32"), ops.argwhere, data)
    check(np.int32([[1], [2]]), ops.argwhere, np.float32([-0.0, np.nan, 1e-40]))


@pytest.mark.parametrize("is_sorted", [True, False])
def test_unique(is_sorted):
    vectors = [random_array(rng, [pick(rng, [0, 1, 9, 1500])]) for rng in seeded(30)]
    vectors += [np.float32([np.nan, 0, -np.inf, -np.nan, -0.0]), np.uint64([2**64 - 1, 1, 2**63])]
    for data in vectors:
        values, first, inverse, counts = np.unique(data, True, True, True)
        order = np.arange(len(values)) if is_sorted else np.argsort(first)
        padding = (0, len(data) - len(values))
        want = [
            np.pad(values[order], padding),
            np.pad(np.int32(first[order]), padding, constant_values=len(data)),
            np.int32(np.argsort(order)[inverse]),
            np.int32([len(values)]),
            np.pad(np.int32(counts[order]), padding),
        ]
        check_named(want, ops.unique, data, sorted=is_sorted, return_counts=True)
        check(want[:4], ops.unique, data, sorted=is_sorted)


def test_unique_slices():
    for rng in seeded():
        shape = [pick(rng, [1, 2, 9]) for _ in range(3)]
        data = rng.integers(-1, 1, shape).astype(pick(rng, ["int8", "float16", "float64", "bool"]))
        axis = random_axis(rng, 3)
        values, *lists = np.unique(data, True, True, True, axis=axis)
        check([values, *(each.ravel() for each in lists)], onnx_ops.Unique, data, axis=axis)
    rows = np.float32([[np.nan, 1], [0, 2], [-np.nan, 1], [-0.0, 2], [np.inf, 0]])
    assert run(onnx_ops.Unique, rows, axis=0)[2].tolist() == [2, 0, 2, 0, 1]


def test_unravel_index():
    for rng in seeded():
        shape = random_shape(rng, min_rank=1, min_size=1)
        where = pick(rng, [random_shape(rng, 0, 2, min_size=1), [2500]])
        positions = np.int32(rng.integers(0, np.prod(shape), where))
        want = np.int32(np.unravel_index(positions, shape))
        check_named(want, ops.unravel_index, positions, np.int64(shape))


@pytest.mark.parametrize(
    ("position", "shape"), [(6, [2, 3]), (-1, [2, 3]), (0, [0, 3]), (1, [-1, -3]), (1, [])]
)
def test_unravel_index_refuses_a_position_outside_the_shape(position, shape):
    with pytest.raises(of.Error, match="outside the shape"):
        run(ops.unravel_index, np.int64([position]), np.int64(shape))


def test_invert_permutation():
    for rng in seeded(20):
        order = rng.permutation(pick(rng, [0, 1, 5, 3000])).astype(pick(rng, ["int16", "uint64"]))
        check_named(np.argsort(order).astype(order.dtype), ops.invert_permutation, order)
    for order, message in ([1, 1], "appears twice"), ([0, 2], "out of range"), ([-1], "out of"):
        with pytest.raises(of.Error, match=message):
            run(ops.invert_permutation, np.int32(order))
