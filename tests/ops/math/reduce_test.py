"""Reductions and scans, beside NumPy."""

import numpy as np
import pytest
from math_calls import (
    DTYPES,
    FLOATS,
    INTEGERS,
    NUMBERS,
    assert_close,
    assert_same,
    random_shape,
    small_values,
    threads,
)
from op_calls import pick, run, seeded

import opforge as of
from opforge import ops

LARGE_SHAPES = [
    (400_001,),
    (150_001, 3),
    (3, 150_001),
    (600, 4100),
    (40, 3, 900, 5),
    (2, 99_999, 2),
]


def random_axes(rng, rank):
    """The attrs of a reduction, and the axes that they stand for."""
    listed = [axis - rank * int(rng.integers(2)) for axis in range(rank) if rng.random() < 0.5]
    attrs = {"axis": listed or None, "exclude": rng.random() < 0.3, "keepdims": rng.random() < 0.5}
    wrapped = [axis % rank for axis in listed]
    axes = [i for i in range(rank) if not listed or (i in wrapped) != attrs["exclude"]]
    return attrs, tuple(axes)


def with_nans(rng, values):
    if values.dtype.kind == "f" and values.size and rng.random() < 0.5:
        values.flat[rng.integers(values.size, size=3)] = np.nan
    return values


def reference_position(reference, values, axes, last):
    kept = [axis for axis in range(values.ndim) if axis not in axes]
    rows = values.transpose([*kept, *axes]).reshape(*(values.shape[i] for i in kept), -1)
    if last:
        return rows.shape[-1] - 1 - reference(rows[..., ::-1], -1)
    return reference(rows, -1)


def check_extremes(rng, values):
    attrs, axes = random_axes(rng, values.ndim)
    for name in "max", "min":
        want = np.asarray(getattr(np, name)(values, axes, keepdims=attrs["keepdims"]))
        assert_same(run(getattr(ops, name), values, **attrs), want, attrs)
        for last in False, True:
            got = run(getattr(ops, "arg" + name), values, select_last_index=last, **attrs)
            positions = reference_position(getattr(np, "arg" + name), values, axes, last)
            assert_same(got, np.int32(positions).reshape(want.shape), (values.shape, attrs, last))


@pytest.mark.parametrize("shape", [(2, 3, 4097), (3, 300, 437), (1, 600, 130)])
def test_float16_is_reduced_across_wide_rows(shape):
    values = small_values(np.random.default_rng(0), shape, "float16")
    assert_same(run(ops.sum, values, axis=[1]), values.sum(1, "float64").astype("float16"))
    assert_same(run(ops.max, values, axis=[1]), values.max(1))


def test_sums_and_products():
    for rng in seeded(400):
        dtype = pick(rng, DTYPES)
        values = small_values(rng, random_shape(rng), dtype)
        attrs, axes = random_axes(rng, values.ndim)
        wide = "float64" if dtype in FLOATS else dtype
        options = {"axis": axes, "keepdims": attrs["keepdims"], "dtype": wide}
        assert_same(run(ops.sum, values, **attrs), values.sum(**options).astype(dtype), attrs)
        factors = np.asarray(values // 4 * 2 + 1 if dtype in FLOATS else values | True, dtype)
        assert_same(run(ops.prod, factors, **attrs), factors.prod(**options).astype(dtype), attrs)


def test_all_and_any():
    for rng in seeded(100):
        values = np.asarray(rng.random(random_shape(rng)) < pick(rng, [0.02, 0.98]))
        attrs, axes = random_axes(rng, values.ndim)
        assert_same(run(ops.all, values, **attrs), values.all(axes, keepdims=attrs["keepdims"]))
        assert_same(run(ops.any, values, **attrs), values.any(axes, keepdims=attrs["keepdims"]))


def test_extremes():
    for rng in seeded(300):
        values = small_values(rng, random_shape(rng, empty=False), pick(rng, DTYPES))
        check_extremes(rng, with_nans(rng, values))


@pytest.mark.parametrize("shape", LARGE_SHAPES)
def test_large_reductions_on_threads(shape):
    for rng in seeded(4):
        values = rng.integers(-30_000, 30_000, shape).astype(pick(rng, ["int32", "float64"]))
        attrs, axes = random_axes(rng, values.ndim)
        want = values.sum(axes, values.dtype, keepdims=attrs["keepdims"])
        with threads(3):
            assert_same(run(ops.sum, values, **attrs), want, attrs)
            check_extremes(rng, with_nans(rng, values))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_mean_and_variance():
    for rng in seeded(200):
        values = small_values(rng, random_shape(rng), pick(rng, FLOATS))
        attrs, axes = random_axes(rng, values.ndim)
        options = {"axis": axes, "keepdims": attrs["keepdims"], "dtype": "float64"}
        assert_close(run(ops.mean, values, **attrs), values.mean(**options), ulps=1)
        centre = values.mean(axes, "float64", keepdims=True).astype(values.dtype)
        unbiased = bool(rng.integers(2))
        want = values.astype("float64").var(ddof=unbiased, mean=np.float64(centre), **options)
        got = run(ops.variance, values, np.asarray(centre), unbiased=unbiased, **attrs)
        assert_close(got, want, ulps=50 if values.dtype == "float64" else 4, note=attrs)


@pytest.mark.parametrize("dtype", INTEGERS[:3] + INTEGERS[4:7])
def test_the_mean_of_integers_does_not_overflow(dtype):
    info = np.iinfo(dtype)
    values = np.array([[info.max, info.max - 1], [info.min, info.min + 1]], dtype)
    want = np.array([info.max - 1, info.min + (info.min < 0)], dtype)
    assert_same(run(ops.mean, values, axis=[1]), want)
    assert_same(run(ops.mean, values[:, :0], axis=[1]), np.zeros(2, dtype))


def test_long_float32_sums_are_accurate_on_any_number_of_threads():
    values = np.random.default_rng(0).random(10_000_000, "float32")
    with threads(1):
        total = run(ops.sum, values)
    with threads(3):
        assert_same(run(ops.sum, values), total)
    assert_close(total, values.sum(dtype="float64"), ulps=1)
    pairs = values.reshape(-1, 2)
    assert_close(run(ops.mean, pairs, axis=[0]), pairs.mean(0, "float64"), ulps=1)
    assert_close(run(ops.cumsum, values)[::9999], values.cumsum(dtype="float64")[::9999], ulps=1)


def test_an_extreme_of_nothing_is_refused_when_it_runs():
    x = of.Var("x", of.TensorType(["n"], "float32"))
    for op in ops.max, ops.min, ops.argmax, ops.argmin:
        with pytest.raises(of.Error, match="axis 0 is empty"):
            of.evaluate(of.Function([x], op(x)), np.float32([]))


def test_collapse_sum():
    for rng in seeded(100):
        values = small_values(rng, random_shape(rng), pick(rng, ["int32", "float32"]))
        added = int(rng.integers(values.ndim + 1))
        axes = tuple(i for i in range(values.ndim) if i < added or rng.random() < 0.4)
        want = values.sum(axes, values.dtype, keepdims=True)
        want = np.asarray(want).reshape(want.shape[added:])
        assert_same(run(ops.collapse_sum_like, values, want), want)
        assert_same(run(ops.collapse_sum_to, values, np.int64(want.shape)), want)


def reference_scan(reference, identity, values, axis, dtype, exclusive):
    values = values.astype(dtype).ravel() if axis is None else values.astype(dtype)
    scanned = reference(values, axis or 0, "float64" if dtype in FLOATS else dtype).astype(dtype)
    if exclusive:
        scanned = np.roll(scanned, 1, axis or 0)
        np.moveaxis(scanned, axis or 0, 0)[:1] = identity
    return scanned


def test_scans():
    for seed, rng in enumerate(seeded(300)):
        shape = LARGE_SHAPES[seed] if seed < len(LARGE_SHAPES) else random_shape(rng)
        values = np.asarray(rng.random(shape) < 0.9).astype(pick(rng, NUMBERS))
        axis = pick(rng, [None, *range(-values.ndim, values.ndim)])
        attrs = {"axis": axis, "dtype": pick(rng, DTYPES), "exclusive": rng.random() < 0.5}
        for op, reference, identity in (ops.cumsum, np.cumsum, 0), (ops.cumprod, np.cumprod, 1):
            want = reference_scan(reference, identity, values, **attrs)
            assert_same(run(op, values, **attrs), want, (shape, attrs))
