"""Pooling against reductions over windows in NumPy."""

import numpy as np
import pytest
from nn_calls import (
    SPATIAL,
    check,
    draw,
    draw_layout,
    draw_window,
    pad_spatial,
    tap_slices,
    to_layout,
    widen,
)
from op_calls import call, integers, pick, run, variable

import opforge as of

DTYPES = ("float32", "float32", "float64", "float16", "int8", "uint8", "int64")


def taps_of(padded, size, counts, window):
    steps = counts, window["strides"], window["dilation"]
    return np.array([padded[tap_slices(tap, *steps)] for tap in np.ndindex(*size)])


def in_dtype(mean, dtype):
    return mean if np.dtype(dtype).kind == "f" else np.trunc(mean)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_pooling_in_any_layout(rank):
    rng = np.random.default_rng(rank)
    plain = "NC" + SPATIAL[rank]
    for _ in range(80):
        extents, size, counts, window = draw_window(rng, rank)
        dtype, layout = pick(rng, DTYPES), draw_layout(rng, plain, N=2, C=4)
        image, padding, ceil_mode = (
            draw(rng, [2, 4, *extents], dtype),
            window["padding"],
            pick(rng, [True, False]),
        )
        beyond = [0] * rank + [stride - 1 if ceil_mode else 0 for stride in window["strides"]]
        values = pad_spatial(image.astype("float64"), np.add(padding, beyond), np.nan)
        spans = (np.array(size) - 1) * window["dilation"] + 1
        counts = (values.shape[2:] - spans) // window["strides"] + 1
        taps = taps_of(values, size, counts, window)
        padded = pad_spatial(pad_spatial(np.ones(image.shape), padding, 1), beyond)

        fields = {"pool_size": size, "layout": layout, "ceil_mode": ceil_mode, **window}
        data = to_layout(image, plain, layout)
        lowest = (np.finfo if image.dtype.kind == "f" else np.iinfo)(dtype).min
        want = np.nan_to_num(taps, nan=lowest).max(axis=0)
        check(run(f"nn.max_pool{rank}d", data, **fields), to_layout(want, plain, layout), dtype)
        for include, counted in (
            (False, ~np.isnan(taps)),
            (True, taps_of(padded, size, counts, window)),
        ):
            want = in_dtype(np.nansum(taps, axis=0) / np.maximum(counted.sum(axis=0), 1), dtype)
            got = run(f"nn.avg_pool{rank}d", data, count_include_pad=include, **fields)
            check(got, to_layout(want, plain, layout), dtype)


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize(("kind", "reduce"), [("max", np.max), ("avg", np.mean)])
def test_adaptive_pooling(rank, kind, reduce):
    rng = np.random.default_rng(rank)
    plain = "NC" + SPATIAL[rank]
    for _ in range(25):
        extents, counts = integers(rng, 1, 8, rank), integers(rng, 1, 5, rank)
        dtype, layout = pick(rng, DTYPES), draw_layout(rng, plain, C=2)
        image = draw(rng, [2, 2, *extents], dtype)
        want = np.zeros([2, 2, *counts])
        for at in np.ndindex(*counts):
            cuts = [
                slice(i * n // m, -(-(i + 1) * n // m))
                for i, n, m in zip(at, extents, counts, strict=True)
            ]
            want[(..., *at)] = reduce(widen(image)[(..., *cuts)].reshape(2, 2, -1), axis=2)
        got = run(
            f"nn.adaptive_{kind}_pool{rank}d",
            to_layout(image, plain, layout),
            output_size=counts,
            layout=layout,
        )
        check(got, to_layout(in_dtype(want, dtype), plain, layout), dtype)


def test_long_axes():
    values = np.full([1, 1, 3_000_000], 0.1, "float32")
    check(run("nn.adaptive_avg_pool1d", values, output_size=[1]), [[[0.1]]], "float32")
    ramp = np.arange(5000, dtype="int32").reshape(1, 1, -1)
    check(run("nn.max_pool1d", ramp, pool_size=[2]), ramp[..., 1:], "int32")


def test_max_keeps_nan_and_minus_infinity():
    values = np.array([[[np.nan, 1, 1, np.nan, -np.inf, -np.inf]]], "float32")
    got = run("nn.max_pool1d", values, pool_size=[2], strides=[2])
    check(got, [[[np.nan, np.nan, -np.inf]]], "float32")


@pytest.mark.parametrize(
    ("name", "fields"),
    [("nn.max_pool2d", {}), ("nn.avg_pool2d", {}), ("nn.avg_pool2d", {"count_include_pad": True})],
)
def test_gradient_predicts_a_small_change(name, fields):
    rng = np.random.default_rng(0)
    for _ in range(30):
        extents, size, _, window = draw_window(rng, 2)
        channels = pick(rng, [3, 16, 35])
        layout = pick(rng, ["NHWC", draw_layout(rng, "NCHW", C=channels)])
        window |= {
            "pool_size": size,
            "layout": layout,
            "ceil_mode": pick(rng, [True, False]),
            **fields,
        }
        drawn = draw(rng, [2, pick(rng, [1, 2]), channels, *extents], "float64")
        image, change = (to_layout(each, "NCHW", layout) for each in drawn)
        before, after = run(name, image, **window), run(name, image + 1e-7 * change, **window)
        out_grad = draw(rng, before.shape, "float64")
        grad = run(name + "_grad", out_grad, image, **window)
        assert (grad * change).sum() == pytest.approx(
            ((after - before) * out_grad).sum() / 1e-7, abs=1e-5
        )


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize(
    ("window", "winner"),
    [([1, 5, 5, 2], 1), ([-np.inf] * 4, 0), ([np.inf, 1, np.nan, np.nan], 2), ([-0.0, 0, 0, 0], 0)],
)
def test_the_first_maximum_takes_the_whole_gradient(window, winner, layout):
    image = np.tile(np.float32(window).reshape(2, 2), [1, 17, 1, 1])
    slopes = np.full([1, 17, 1, 1], np.inf, "float32")
    stored = (to_layout(each, "NCHW", layout) for each in (slopes, image))
    want = np.zeros_like(image)
    want[..., winner // 2, winner % 2] = np.inf
    got = run("nn.max_pool2d_grad", *stored, pool_size=[2, 2], layout=layout)
    np.testing.assert_array_equal(got, to_layout(want, "NCHW", layout))


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("kind", ["max", "avg"])
@pytest.mark.parametrize("stride", [1, 2, 10])
def test_window_larger_than_the_data_is_refused(rank, kind, stride):
    fields = {"pool_size": [7] * rank, "strides": [stride] * rank}
    with pytest.raises(of.Error, match="spans 7 does not fit in 1"):
        call(f"nn.{kind}_pool{rank}d", variable([1] * (rank + 2)), **fields)


@pytest.mark.parametrize(
    ("shape", "fields", "message"),
    [
        ([1, 1, 4, 2, 2], {"layout": "NCHW2w"}, "must not split a spatial axis"),
        ([1, 1, 4, 4], {"out_layout": "NHWC"}, "out_layout must be empty or NCHW"),
        ([1, 1, 4, 4], {"layout": "NCDW"}, "NCDW"),
    ],
)
def test_layouts_that_cannot_run_are_refused(shape, fields, message):
    with pytest.raises(of.Error, match=message):
        call("nn.max_pool2d", variable(shape), pool_size=[1, 1], **fields)
