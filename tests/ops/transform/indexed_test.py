"""Ops that read or write by index, beside NumPy."""

import numpy as np
import pytest
from calls import check, check_named, random_array, random_axis, random_indices, random_shape
from op_calls import pick, run, seeded

import opforge as of
from opforge import ops

COMBINERS = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}


def scattered(data, where, updates, how):
    want = data.copy()
    if how == "update":
        want[where] = updates
    else:
        COMBINERS[how].at(want, where, updates)
    return want


@pytest.mark.parametrize("mode", ["clip", "wrap", "fast"])
def test_take(mode):
    for rng in seeded():
        data = random_array(rng, random_shape(rng, 1, 3, min_size=1))
        axis = pick(rng, [None, random_axis(rng, data.ndim)])
        extent = data.size if axis is None else data.shape[axis]
        indices = random_indices(rng, extent if mode == "fast" else 99, random_shape(rng, 0, 2))
        want = np.take(data, indices, axis, mode="raise" if mode == "fast" else mode)
        check_named(want, ops.take, data, indices, axis=axis, mode=mode)


def test_take_in_batches():
    for rng in seeded():
        data = random_array(rng, random_shape(rng, 2, 4, min_size=1))
        axis = int(rng.integers(1, data.ndim))
        indices = random_indices(rng, data.shape[axis], [len(data), *random_shape(rng, 1, 2)])
        want = np.stack([np.take(x, i, axis - 1) for x, i in zip(data, indices, strict=True)])
        batch_dims = pick(rng, [1, 1 - indices.ndim])
        check_named(want, ops.take, data, indices, axis=axis, batch_dims=batch_dims, mode="fast")


def test_take_with_extreme_indices():
    data = np.arange(7)
    for indices in np.int64([-(2**63), 2**63 - 1]), np.uint64([2**63, 2**64 - 1]):
        check(np.int64([int(i) % 7 for i in indices]), ops.take, data, indices, mode="wrap")
        check(np.int64([0 if i < 0 else 6 for i in indices]), ops.take, data, indices, mode="clip")


def test_gather():
    for rng in seeded():
        data = random_array(rng, random_shape(rng, min_rank=1, min_size=1))
        axis, shape = random_axis(rng, data.ndim), list(data.shape)
        shape[axis] = rng.integers(6)
        indices = random_indices(rng, data.shape[axis], shape)
        check_named(np.take_along_axis(data, indices, axis), ops.gather, data, indices, axis=axis)


def test_gather_nd_and_adv_index():
    for rng in seeded():
        data = random_array(rng, random_shape(rng, 2, 4, min_size=1))
        points = [len(data), *random_shape(rng, 0, 2)]
        extents = data.shape[: rng.integers(2, data.ndim + 1)]
        rows = np.int32([random_indices(rng, extent, points) for extent in extents])
        check(data[tuple(rows)], ops.gather_nd, data, rows)
        want = np.stack([x[tuple(rows[1:, i])] for i, x in enumerate(data)])
        check(want, ops.gather_nd, data, rows[1:], batch_dims=1)

        shapes = [[pick(rng, [1, n]) for n in points[rng.integers(2) :]] for _ in extents]
        indices = [random_indices(rng, n, s) for n, s in zip(extents, shapes, strict=True)]
        check_named(data[tuple(indices)], ops.adv_index, [data, *indices])


def test_gathers_of_many_tiles_on_threads():
    rng = np.random.default_rng(0)
    data = random_array(rng, [300, 1500], "float32")
    indices = rng.integers(0, 300, [300, 1500])
    check(data.take(indices), ops.take, data, indices)
    check(data.take(indices[0], 0), ops.take, data, indices[0], axis=0)
    check(data.take(indices[0, :700], 1), ops.take, data, indices[0, :700], axis=1)
    check(np.take_along_axis(data, indices, 0), ops.gather, data, indices, axis=0)
    indices[40, 7], indices[299, 0] = 555, 777
    with pytest.raises(of.Error, match="index 555 is out of range"):
        run(ops.gather, data, indices, axis=0)


@pytest.mark.parametrize("how", ["update", *COMBINERS])
def test_scatters(how):
    for rng in seeded():
        dtype = pick(rng, ["bool", "int8", "uint16", "int64", "float64"])
        data = random_array(rng, random_shape(rng, 1, 3, min_size=1), dtype)

        axis = random_axis(rng, data.ndim)
        shape = [rng.integers(size + 1) for size in data.shape]
        shape[axis] = rng.integers(7)
        where = list(np.indices(shape))
        where[axis] = indices = random_indices(rng, data.shape[axis], shape)
        updates = random_array(rng, shape, dtype)
        want = scattered(data, tuple(where), updates, how)
        check_named(want, ops.scatter_elements, data, indices, updates, axis=axis, reduction=how)
        if how in ("update", "add"):
            op = ops.scatter if how == "update" else ops.scatter_add
            check(want, op, data, indices, updates, axis=axis)

        extents = data.shape[: rng.integers(1, data.ndim + 1)]
        rows = np.int64([random_indices(rng, extent, [2, 3]) for extent in extents])
        updates = random_array(rng, data[tuple(rows)].shape, dtype)
        want = scattered(data, tuple(rows), updates, how)
        check(want, ops.scatter_nd, data, rows, updates, mode=how)


def test_scatter_arithmetic():
    def combined(how, dtype, start, *updates):
        arrays = np.array([start], dtype), np.zeros(len(updates), int), np.array(updates, dtype)
        return run(ops.scatter_elements, *arrays, reduction=how)[0]

    assert combined("mean", "float32", 8, 0, 2) == 3
    assert combined("mean", "int64", 2**63 - 1, 2**63 - 1) == 2**63 - 1
    assert combined("add", "float16", 2048, 1, 1) == 2050
    assert np.isnan(combined("min", "float32", 1, np.nan, 0))
    assert np.isnan(combined("max", "float32", np.nan, 5))


def test_sparse_to_dense():
    for rng in seeded():
        shape, count = random_shape(rng, 1, 3, min_size=1), rng.integers(6)
        rows = np.int64([random_indices(rng, size, [count]) for size in shape])
        values = random_array(rng, pick(rng, [[count], []]), "float32")
        want = np.full(shape, -1, "float32")
        want[tuple(rows)] = values
        check(want, ops.sparse_to_dense, rows.T, values, np.int32(-1), output_shape=shape)
        check(want, ops.dyn.sparse_to_dense, rows.T, values, np.int32(-1), np.int64(shape))


@pytest.mark.parametrize(
    "bad", [np.int32(4), np.int32(-5), np.int64(-(2**63)), np.uint64(2**64 - 1)]
)
def test_an_index_out_of_range_is_an_error(bad):
    data, indices, one = np.zeros(4, "float32"), np.array([bad]), np.ones(1, "float32")
    calls = [
        lambda: run(ops.take, data, indices, mode="fast"),
        lambda: run(ops.gather, data, indices, axis=0),
        lambda: run(ops.gather_nd, data, indices),
        lambda: run(ops.adv_index, [data, indices]),
        lambda: run(ops.scatter, data, indices, one),
        lambda: run(ops.scatter_add, data, indices, one),
        lambda: run(ops.scatter_nd, data, indices[None], one),
        lambda: run(ops.sparse_to_dense, indices, one, one[0], output_shape=[4]),
    ]
    for call in calls:
        with pytest.raises(of.Error, match=f"index {bad} is out of range for an axis of size 4"):
            call()


def test_no_index_fits_an_empty_axis():
    empty, zeros = np.zeros([3, 0], "float32"), np.zeros([2, 1], "int32")
    with pytest.raises(of.Error, match="out of range for an axis of size 0"):
        run(ops.gather_nd, empty, zeros)
    with pytest.raises(of.Error, match="out of range for an axis of size 0"):
        run(ops.scatter_nd, empty, zeros, np.ones(1, "float32"))
    with pytest.raises(of.Error, match="no elements"):
        run(ops.take, empty, zeros, mode="wrap")
