"""Sorting and searching, beside NumPy."""

import numpy as np
import pytest
from math_calls import DTYPES, NUMBERS, assert_same, edge_values, random_shape, threads
from op_calls import pick, run, seeded

import opforge as of
from opforge import ops


def stable_order(values, axis, ascending):
    if ascending:
        return np.argsort(values, axis, kind="stable")
    backward = np.argsort(np.flip(values, axis), axis, kind="stable")
    return values.shape[axis] - 1 - np.flip(backward, axis)


def check_sorts(values, axis, ascending, k, dtype="int32"):
    attrs = {"axis": axis, "is_ascend": ascending}
    order = stable_order(values, axis, ascending)
    ordered = np.take_along_axis(values, order, axis)
    assert_same(run(ops.sort, values, **attrs), ordered, attrs)
    assert_same(run(ops.argsort, values, dtype=dtype, **attrs), order.astype(dtype), attrs)
    kept = np.arange(k or values.shape[axis])
    want = [ordered.take(kept, axis), order.take(kept, axis).astype(dtype)]
    attrs["dtype"] = dtype
    for got in run(ops.topk, values, k=k, **attrs), run(ops.dyn.topk, values, np.int64(k), **attrs):
        assert_same(got[0], want[0], (k, attrs))
        assert_same(got[1], want[1], (k, attrs))
    assert_same(run(ops.topk, values, k=k, ret_type="values", **attrs), want[0])
    assert_same(run(ops.topk, values, k=k, ret_type="indices", **attrs), want[1])


def test_edge_values_in_every_dtype():
    for rng in seeded(300):
        values = rng.choice(edge_values(pick(rng, DTYPES)), random_shape(rng, min_rank=1))
        axis = int(rng.integers(-values.ndim, values.ndim))
        k = int(rng.integers(values.shape[axis] + 1))
        check_sorts(values, axis, rng.random() < 0.5, k, pick(rng, NUMBERS))


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("pattern", ["random", "rising", "falling", "few"])
def test_long_lines_on_threads(pattern, dtype):
    values = np.random.default_rng(0).integers(0, 3 if pattern == "few" else 10**6, 140_001)
    if pattern in ("rising", "falling"):
        values = np.sort(values) * (1 if pattern == "rising" else -1)
    with threads(3):
        check_sorts(values.astype(dtype), 0, False, k=5)
        check_sorts(values.astype(dtype)[:6000].reshape(-1, 3), 0, True, k=300)


def test_searchsorted():
    for rng in seeded(200):
        edges, length = edge_values(pick(rng, DTYPES)), pick(rng, [0, 1, 2, 7, 100])
        values = rng.choice(edges, (3, pick(rng, [0, 1, 150])))
        rows = np.sort(rng.choice(edges, (3, length)))
        right, dtype = rng.random() < 0.5, pick(rng, NUMBERS)
        side = "right" if right else "left"
        each = [np.searchsorted(row, some, side) for row, some in zip(rows, values, strict=True)]
        got = run(ops.searchsorted, rows, values, right=right, dtype=dtype)
        assert_same(got, np.array(each).astype(dtype))
        got = run(ops.searchsorted, rows[0], values, right=right, dtype=dtype)
        assert_same(got, np.searchsorted(rows[0], values, side).astype(dtype))


def test_searchsorted_stays_in_range_on_a_sequence_that_is_not_sorted():
    values = np.random.default_rng(0).normal(size=999)
    positions = run(ops.searchsorted, values[:50], values)
    assert positions.min() >= 0 and positions.max() <= 50


def test_a_dynamic_k_past_the_axis_is_refused():
    with pytest.raises(of.Error, match="k is 4, but the axis has only 3"):
        run(ops.dyn.topk, np.float32([1, 2, 3]), np.int32(4))
