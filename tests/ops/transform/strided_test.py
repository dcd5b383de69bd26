"""Ops that are strided copies, beside NumPy."""

import numpy as np
import pytest
from calls import DTYPES, check, check_named, random_array, random_axis, random_shape
from op_calls import integers, pick, seeded

from opforge import ops

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1


def test_transpose_and_reverse():
    for rng in seeded(150):
        data = random_array(rng, random_shape(rng, min_rank=1))
        axes, axis = rng.permutation(data.ndim).tolist(), random_axis(rng, data.ndim)
        check_named(data.transpose(axes), ops.transpose, data, axes=axes)
        check_named(data.T, ops.transpose, data)
        check_named(np.flip(data, axis), ops.reverse, data, axis=axis)
        check(np.flip(data), ops.reverse, data)


@pytest.mark.parametrize("dtype", DTYPES)
def test_copies_of_many_tiles_on_threads(dtype):
    data = random_array(np.random.default_rng(0), [67, 131, 97], dtype)
    for axes in [2, 1, 0], [0, 2, 1], [1, 0, 2], [2, 0, 1]:
        check(data.transpose(axes), ops.transpose, data, axes=axes)
    check(np.flip(data), ops.reverse, data)
    check(data[:, :, ::2], ops.strided_slice, data, strides=[1, 1, 2])
    check(data.repeat(3, 2), ops.repeat, data, repeats=3, axis=2)
    check(np.stack([data, data[::-1]], 3), ops.stack, [data, data[::-1]], axis=3)
    check(np.split(data, [5, 60], 1), ops.split, data, indices_or_sections=[5, 60], axis=1)
    check(np.full_like(data, 1), ops.ones_like, data)


def test_reverse_sequence():
    for rng in seeded():
        data = random_array(rng, random_shape(rng, min_rank=2))
        batch_axis, seq_axis = rng.permutation(data.ndim)[:2].tolist()
        lengths = rng.integers(-1, data.shape[seq_axis] + 2, data.shape[batch_axis])
        want = data.copy()
        sequences = np.moveaxis(want, [batch_axis, seq_axis], [0, 1])
        for sequence, length in zip(sequences, lengths.clip(0), strict=True):
            sequence[:length] = sequence[:length][::-1]
        check_named(
            want, ops.reverse_sequence, data, lengths, seq_axis=seq_axis, batch_axis=batch_axis
        )


def test_join_and_split():
    for rng in seeded():
        data = random_array(rng, random_shape(rng, min_rank=1))
        axis = random_axis(rng, data.ndim)
        cuts = sorted(integers(rng, 0, data.shape[axis], rng.integers(4)))
        parts = np.split(data, cuts, axis)
        check_named(parts, ops.split, data, indices_or_sections=cuts, axis=axis)
        check_named(data, ops.concatenate, parts, axis=axis)

        layers = [random_array(rng, data.shape, data.dtype) for _ in range(3)]
        joined = np.concatenate(layers, axis)
        check_named(layers, ops.split, joined, indices_or_sections=3, axis=axis)
        axis = random_axis(rng, data.ndim + 1)
        check_named(np.stack(layers, axis), ops.stack, layers, axis=axis)


def test_broadcast():
    for rng in seeded():
        shape = random_shape(rng)
        kept = shape[rng.integers(len(shape) + 1) :]
        data = random_array(rng, [pick(rng, [1, size]) for size in kept])
        want = np.broadcast_to(data, shape)
        check_named(want, ops.broadcast_to, data, shape=shape)
        check_named(want, ops.broadcast_to_like, data, want)
        check(want, ops.dyn.broadcast_to, data, np.int64(shape))


def test_tile_and_repeat():
    for rng in seeded():
        data = random_array(rng, random_shape(rng, 1, 3))
        reps = integers(rng, 1, 3, rng.integers(1, 5))
        check_named(np.tile(data, reps), ops.tile, data, reps=reps)
        check(np.tile(data, np.int32(reps) - 1), ops.dyn.tile, data, np.int32(reps) - 1)
        axis, repeats = pick(rng, [None, random_axis(rng, data.ndim)]), pick(rng, [1, 2, 9])
        check_named(data.repeat(repeats, axis), ops.repeat, data, repeats=repeats, axis=axis)


@pytest.mark.parametrize("indexing", ["ij", "xy"])
def test_meshgrid(indexing):
    for rng in seeded(20):
        vectors = [random_array(rng, [size], "int16") for size in random_shape(rng, 1, 3)]
        want = list(np.meshgrid(*vectors, indexing=indexing))
        check_named(want, ops.meshgrid, vectors, indexing=indexing)


def random_bounds(rng, count):
    edges = [*range(-6, 7), -30, 30, INT64_MIN, INT64_MAX]
    steps = [1, 1, 1, 2, 3, -1, -1, -2, INT64_MIN, INT64_MAX]
    return [[pick(rng, options) for _ in range(count)] for options in (edges, edges, steps)]


def test_slices():
    for rng in seeded(300):
        data = random_array(rng, random_shape(rng, 1, 3))
        begin, end, strides = bounds = random_bounds(rng, rng.integers(1, data.ndim + 1))
        where = tuple(map(slice, begin, end, strides))
        check_named(data[where], ops.strided_slice, data, begin=begin, end=end, strides=strides)
        check(data[where], ops.dyn.strided_slice, data, *np.int64(bounds))

        want = data.copy()
        want[where] = new = random_array(rng, data[where].shape, data.dtype)
        check(want, ops.strided_set, data, new, *np.int64(bounds))


def test_slices_by_axis_and_size():
    for rng in seeded():
        data = random_array(rng, random_shape(rng, min_rank=1))
        axis = random_axis(rng, data.ndim)
        begin, size, stride = random_bounds(rng, 1)
        positions = np.arange(data.shape[axis])

        taken = positions[begin[0] :][: size[0] if size[0] >= 0 else None]
        attrs = {"begin": begin, "end": size, "axes": [axis], "slice_mode": "size"}
        check_named(data.take(taken, axis), ops.strided_slice, data, strides=stride, **attrs)

        taken = positions[:: stride[0]]
        check_named(data.take(taken, axis), ops.strided_slice, data, strides=stride, axes=[axis])


def test_slice_like():
    for rng in seeded():
        data = random_array(rng, random_shape(rng))
        like = np.zeros([rng.integers(size + 1) for size in data.shape[: rng.integers(5)]])
        check_named(data[(*map(slice, like.shape), ...)], ops.slice_like, data, like)


def test_sliding_window():
    for rng in seeded():
        data = random_array(rng, random_shape(rng, 1, 3, min_size=1))
        axis = random_axis(rng, data.ndim)
        window = [int(rng.integers(1, size + 1)) for size in data.shape[axis:]]
        strides = [pick(rng, [1, 2, 3, INT64_MAX]) for _ in window]
        covered = tuple(range(-len(window), 0))
        want = np.lib.stride_tricks.sliding_window_view(data, window, covered)
        want = want[tuple(slice(None, None, n) for n in [1] * (axis % data.ndim) + strides)]
        check_named(want, ops.sliding_window, data, axis=axis, window_shape=window, strides=strides)


def test_layout_transform():
    plain = random_array(np.random.default_rng(0), [4, 24, 3, 5], "int16")
    forms = {
        "NCHW": plain,
        "HWCN": plain.transpose(2, 3, 1, 0),
        "NCHW4c": plain.reshape(4, 6, 4, 3, 5).transpose(0, 1, 3, 4, 2),
        "NCHW6c": plain.reshape(4, 4, 6, 3, 5).transpose(0, 1, 3, 4, 2),
        "N12cHWC": plain.reshape(4, 2, 12, 3, 5).transpose(0, 2, 3, 4, 1),
        "NCHW8c2n": plain.reshape(2, 2, 3, 8, 3, 5).transpose(0, 2, 4, 5, 3, 1),
    }
    for src, data in forms.items():
        for dst, want in forms.items():
            check(want, ops.layout_transform, data, src_layout=src, dst_layout=dst)


def test_layout_transform_pads_a_last_block():
    padded = np.int32([[1, 2, 3, 4], [5, 6, 0, 0]])
    check(
        padded, ops.layout_transform, np.int32([1, 2, 3, 4, 5, 6]), src_layout="C", dst_layout="C4c"
    )
    check(
        padded,
        ops.layout_transform,
        np.int32([[1, 2, 3], [4, 5, 6]]),
        src_layout="C3c",
        dst_layout="C4c",
    )


def test_scheduler_layouts():
    data = random_array(np.random.default_rng(0), [12, 10], "float32")
    want = data.reshape(3, 4, 5, 2).transpose(2, 0, 3, 1)
    by_sizes, by_map = ops.auto_scheduler_layout_transform, ops.meta_schedule_layout_transform
    check(want, by_sizes, data, src_layout="12row10col", dst_layout="5col3row2col4row")
    check(data.reshape(2, 6, 10), by_sizes, want, src_layout="5j3i2j4i", dst_layout="2i6i10j")
    check(want, by_map, data, index_map="lambda i, j: (j // 2, i // 4, j % 2, i % 4)")
