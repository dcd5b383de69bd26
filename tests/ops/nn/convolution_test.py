"""Convolutions against sums over their taps in NumPy."""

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

DTYPES = ("float32", "float32", "float32", "float64", "float16", "int8", "uint16", "int32", "int64")


def convolve(image, weight, counts, groups, strides, dilation, padding):
    padded = pad_spatial(widen(image), padding)
    result = 0
    for tap in np.ndindex(weight.shape[2:]):
        seen = padded[tap_slices(tap, counts, strides, dilation)].reshape(
            len(image), groups, -1, *counts
        )
        filters = widen(weight)[(..., *tap)].reshape(groups, -1, weight.shape[1])
        result = result + np.einsum("ngi...,goi->ngo...", seen, filters)
    return result.reshape(len(image), -1, *counts)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_convolution_in_any_layout(rank):
    rng = np.random.default_rng(rank)
    plain, plain_weight = "NC" + SPATIAL[rank], "OI" + SPATIAL[rank]
    for _ in range(120):
        extents, size, counts, window = draw_window(rng, rank, most=[200, 20, 7][rank - 1])
        batch, groups, inputs = integers(rng, 1, 3, 3)
        outputs, dtype = groups * int(rng.integers(1, 14)), pick(rng, DTYPES)
        image = draw(rng, [batch, groups * inputs, *extents], dtype)
        weight = draw(rng, [outputs, inputs, *size], dtype)
        layouts = {
            "data_layout": draw_layout(rng, plain, N=batch, C=groups * inputs, W=extents[-1]),
            "kernel_layout": draw_layout(rng, plain_weight, O=outputs, I=inputs),
            "out_layout": draw_layout(rng, plain, C=outputs),
        }
        got = run(
            f"nn.conv{rank}d",
            to_layout(image, plain, layouts["data_layout"]),
            to_layout(weight, plain_weight, layouts["kernel_layout"]),
            groups=groups,
            **window,
            **layouts,
        )
        want = convolve(image, weight, counts, groups, **window)
        check(got, to_layout(want, plain, layouts["out_layout"]), dtype)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_depthwise_convolution_with_the_channels_last(rank):
    rng = np.random.default_rng(rank)
    plain, last, plain_weight = "NC" + SPATIAL[rank], f"N{SPATIAL[rank]}C", "OI" + SPATIAL[rank]
    for _ in range(40):
        extents, size, counts, window = draw_window(rng, rank, most=[200, 60, 7][rank - 1])
        channels, dtype = int(rng.integers(8, 50)), pick(rng, DTYPES)
        image = draw(rng, [2, channels, *extents], dtype)
        weight = draw(rng, [channels, 1, *size], dtype)
        kernel_layout = draw_layout(rng, plain_weight, O=channels)
        got = run(
            f"nn.conv{rank}d",
            to_layout(image, plain, last),
            to_layout(weight, plain_weight, kernel_layout),
            groups=channels,
            data_layout=last,
            kernel_layout=kernel_layout,
            **window,
        )
        want = convolve(image, weight, counts, channels, **window)
        check(got, to_layout(want, plain, last), dtype)


def test_large_convolution_is_shared_among_threads():
    rng = np.random.default_rng(0)
    image, weight = draw(rng, [1, 32, 56, 56]), draw(rng, [40, 32, 3, 3]) / 16
    window = {"strides": [1, 1], "dilation": [1, 1], "padding": [1, 1, 1, 1]}
    want = convolve(image, weight, [56, 56], 1, **window)
    check(run("nn.conv2d", image, weight, **window), want, "float32")


def test_other_forms_of_a_grouped_weight():
    rng = np.random.default_rng(0)
    image, weight = draw(rng, [2, 3, 5, 5]), draw(rng, [6, 1, 2, 2])
    want = run("nn.conv2d", image, weight, groups=3)
    depthwise = run("nn.conv2d", image, weight.reshape(3, 2, 2, 2), groups=3, channels=6)
    grouped = run(
        "nn.conv2d", image, weight.reshape(3, 2, 1, 2, 2), groups=3, kernel_layout="GOIHW"
    )
    np.testing.assert_array_equal(depthwise, want)
    np.testing.assert_array_equal(grouped, want)


def test_narrow_inputs_are_summed_in_out_dtype():
    image, weight = np.full([1, 2, 1], 255, "uint8"), np.full([1, 2, 1], -128, "int8")
    check(run("nn.conv1d", image, weight, out_dtype="int32"), [[[-2 * 255 * 128]]], "int32")


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_transposed_convolution(rank):
    rng = np.random.default_rng(rank)
    plain, plain_weight = "NC" + SPATIAL[rank], "IO" + SPATIAL[rank]
    for _ in range(60):
        extents, size, counts, window = draw_window(rng, rank)
        batch, groups, inputs, outputs = integers(rng, 1, 3, 4)
        dtype = pick(rng, DTYPES)
        image = draw(rng, [batch, groups * inputs, *counts], dtype)
        weight = draw(rng, [groups * inputs, outputs, *size], dtype)

        full = pad_spatial(
            widen(np.zeros([batch, groups * outputs, *extents], dtype)), window["padding"]
        )
        for tap in np.ndindex(*size):
            filters = widen(weight)[(..., *tap)].reshape(groups, inputs, outputs)
            parts = widen(image).reshape(batch, groups, inputs, *counts)
            terms = np.einsum("ngi...,gio->ngo...", parts, filters).reshape(batch, -1, *counts)
            full[tap_slices(tap, counts, window["strides"], window["dilation"])] += terms
        want = full[tap_slices(window["padding"][:rank], extents, [1] * rank, [1] * rank)]
        spans = (np.array(size) - 1) * window["dilation"] + 1
        layout, kernel_layout = draw_layout(rng, plain), draw_layout(rng, plain_weight, O=outputs)
        got = run(
            f"nn.conv{rank}d_transpose",
            to_layout(image, plain, layout),
            to_layout(weight, plain_weight, kernel_layout),
            groups=groups,
            output_padding=((full.shape[2:] - spans) % window["strides"]).tolist(),
            data_layout=layout,
            kernel_layout=kernel_layout,
            **window,
        )
        check(got, to_layout(want, plain, layout), dtype)


def test_weight_gradient_is_the_adjoint():
    rng = np.random.default_rng(0)
    for _ in range(40):
        extents, size, counts, window = draw_window(rng, 2)
        batch, groups, inputs, outputs = integers(rng, 1, 3, 4)
        image = draw(rng, [batch, groups * inputs, *extents], "int64")
        weight = draw(rng, [groups * outputs, inputs, *size], "int64")
        grad = draw(rng, [batch, groups * outputs, *counts], "int64")
        fields = {"groups": groups, "kernel_size": size, **window}
        slopes = run("nn.conv2d_backward_weight", grad, image, **fields)
        assert (slopes * weight).sum() == (
            grad * convolve(image, weight, counts, groups, **window)
        ).sum()

        layouts = {"data_layout": "NHWC", "kernel_layout": "CNHW", "out_layout": "HWIO"}
        moved = to_layout(grad, "NCHW", "NHWC"), to_layout(image, "NCHW", "CNHW")
        got = run("nn.conv2d_backward_weight", *moved, **fields, **layouts)
        check(got, to_layout(slopes, "OIHW", "HWIO"), "int64")
        got = run("nn.conv2d_backward_weight", moved[0], image, out_layout="NHWC", **fields)
        check(got, slopes, "int64")


def bilinear(planes, y, x):
    rows, columns = (
        np.maximum(0, 1 - abs(np.arange(n) - at))
        for n, at in zip(planes.shape[1:], (y, x), strict=True)
    )
    return rows @ planes @ columns * (y >= 0 and x >= 0)


@pytest.mark.parametrize("channels", [4, 24])
def test_deformable_convolution(channels):
    rng = np.random.default_rng(0)
    for _ in range(12):
        extents, size, counts, window = draw_window(rng, 2, most=3)
        groups, parts = integers(rng, 1, 2, 2)
        image, weight = (
            draw(rng, [2, channels, *extents]),
            draw(rng, [2, channels // groups, *size]),
        )
        offset = draw(rng, [2, parts, *size, 2, *counts])
        seen = np.zeros([2, parts, channels // parts, *size, *counts])
        for n, part, ky, kx, y, x in np.ndindex(2, parts, *size, *counts):
            at = np.multiply([y, x], window["strides"]) + np.multiply([ky, kx], window["dilation"])
            at = at - window["padding"][:2] + offset[n, part, ky, kx, :, y, x]
            seen[n, part, :, ky, kx, y, x] = bilinear(np.split(image[n], parts)[part], *at)
        seen = seen.reshape(2, groups, -1, *counts)
        want = np.einsum("ngkyx,gok->ngoyx", seen, weight.reshape(groups, 2 // groups, -1))
        fields = {"groups": groups, "deformable_groups": parts, **window}
        got = run("nn.deformable_conv2d", image, offset.reshape(2, -1, *counts), weight, **fields)
        check(got, want.reshape(2, 2, *counts), "float32")


@pytest.mark.parametrize("multiply", [True, False])
def test_correlation(multiply):
    rng = np.random.default_rng(0)
    for _ in range(30):
        size, reach, (stride, step) = (
            pick(rng, [1, 3]),
            pick(rng, [0, 1, 2]),
            integers(rng, 1, 2, 2),
        )
        padding = integers(rng, 0, 4, 4)
        first, second = draw(rng, [2, 2, 3, 7, 8])
        a, b = pad_spatial(first, padding), pad_spatial(second, padding)
        counts = [(extent - 2 * reach - size) // stride + 1 for extent in a.shape[2:]]
        shifts = np.arange(-(reach // step), reach // step + 1) * step
        planes = []
        for shift in ((down, right) for down in shifts for right in shifts):
            terms = []
            for tap in np.ndindex(size, size):
                u = a[tap_slices(np.add(tap, reach), counts, [stride] * 2, [1, 1])]
                v = b[tap_slices(np.add(tap, reach) + shift, counts, [stride] * 2, [1, 1])]
                terms.append(u * v if multiply else abs(u - v))
            planes.append(np.mean(terms, axis=(0, 2)))
        fields = {"kernel_size": size, "max_displacement": reach, "padding": padding}
        got = run(
            "nn.correlation",
            first,
            second,
            stride1=stride,
            stride2=step,
            is_multiply=multiply,
            **fields,
        )
        check(got, np.stack(planes, axis=1), "float32")


def test_dilation():
    rng = np.random.default_rng(0)
    for _ in range(40):
        extents, size, counts, window = draw_window(rng, 2)
        dtype, layout = pick(rng, ["float32", "int32"]), draw_layout(rng, "NCHW", C=2)
        image, weight = draw(rng, [2, 2, *extents], dtype), draw(rng, [2, *size], dtype)
        padded, dilation = pad_spatial(image, window["padding"]), window.pop("dilation")
        sums = [
            padded[tap_slices(tap, counts, window["strides"], dilation)]
            + weight[(..., *tap, None, None)]
            for tap in np.ndindex(*size)
        ]
        inputs = to_layout(image, "NCHW", layout), to_layout(weight, "IHW", "HWI")
        got = run(
            "image.dilation2d",
            *inputs,
            dilations=dilation,
            data_layout=layout,
            kernel_layout="HWI",
            **window,
        )
        check(got, to_layout(np.max(sums, axis=0), "NCHW", layout), dtype)


def test_blocks_must_divide_the_result():
    with pytest.raises(of.Error, match="NCHW4c"):
        call("nn.conv2d", variable([1, 2, 5, 5]), variable([6, 2, 1, 1]), out_layout="NCHW4c")
