"""Fixed point and the qnn ops, beside exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from math_calls import assert_same, edge_values, random_shape
from op_calls import pick, run, seeded

import opforge as of
from opforge import ops

QUANTIZED = ["int8", "uint8", "int16", "uint16", "int32"]
ONE, ZERO = np.float32(1), np.int32(0)


def saturate(values, dtype):
    info = np.iinfo(dtype)
    return np.asarray(np.clip(np.asarray(values, object), info.min, info.max)).astype(dtype)


def exactly(function):
    return np.frompyfunc(function, function.__code__.co_argcount, 1)


@exactly
def scaled(value, multiplier, shift):
    return math.floor(value * multiplier * Fraction(2) ** (shift - 31) + Fraction(1, 2))


@exactly
def rescaled(value, ratio, away):
    fraction, shift = math.frexp(ratio)
    exact = value * math.floor(fraction * 2**31 + 0.5) * Fraction(2) ** (shift - 31)
    if away and exact < 0:
        return -math.floor(Fraction(1, 2) - exact)
    return math.floor(exact + Fraction(1, 2))


def random_integers(rng, shape, dtype):
    info = np.iinfo(dtype)
    return rng.integers(max(info.min, -9999), min(info.max, 9999), shape, dtype, endpoint=True)


def random_parameters(rng, shape, axis):
    """A scale and a zero point, then each again in a shape that broadcasts."""
    sizes = [pick(rng, [(), (1,), (shape[axis],)]) for _ in range(2)]
    scale = np.float32(rng.choice([0.25, 0.5, 0.07, 1.3], sizes[0]))
    zero_point = np.int32(rng.integers(-9, 9, sizes[1]))
    column = [-1] + [1] * (len(shape) - 1 - axis % len(shape))
    return scale, zero_point, scale.reshape(column), zero_point.reshape(column)


def small_shape(rng):
    return [min(size, 6) for size in random_shape(rng, min_rank=1)]


@pytest.mark.parametrize("dtype", [*QUANTIZED, "uint32", "int64"])
def test_fixed_point_multiply_is_exact_at_the_extremes(dtype):
    values = edge_values(dtype)
    for multiplier in 0, 2**30, 1395864320, 2**31 - 1, -(2**31):
        for shift in -62, -31, -3, 0, 1, 30, 31, 62:
            got = run(ops.fixed_point_multiply, values, multiplier=multiplier, shift=shift)
            assert_same(
                got, saturate(scaled(values, multiplier, shift), dtype), (multiplier, shift)
            )


def test_fixed_point_multiply_per_axis():
    rng = np.random.default_rng(0)
    values = random_integers(rng, (3, 4, 5), "int32")
    multipliers = rng.integers(2**30, 2**31, (5, 3), "int32")
    left, right = rng.integers(0, 6, (2, 5, 3), "int32")
    op = ops.fixed_point_multiply_per_axis
    for required in False, True:
        got = run(op, values, multipliers, left, right, axes=[-1, 0], is_lshift_required=required)
        want = scaled(values, multipliers.T[:, None], (left * required - right).T[:, None])
        assert_same(got, saturate(want, "int32"))
    with pytest.raises(of.Error, match=r"right_shift holds -\d+, but a shift must be from 0 to 62"):
        run(op, values, multipliers, left, right - 9, axes=[-1, 0])


def test_quantize_and_dequantize():
    for rng in seeded(100):
        shape, dtype = small_shape(rng), pick(rng, QUANTIZED)
        axis = int(rng.integers(-len(shape), len(shape)))
        scale, zero_point, scales, zero_points = random_parameters(rng, shape, axis)
        real = np.float32(rng.integers(-999, 999, shape) / 8)
        steps = np.float64(real / scales)
        want = saturate(np.trunc(steps + np.copysign(0.5, steps)) + zero_points, dtype)
        assert_same(
            run(ops.qnn.quantize, real, scale, zero_point, out_dtype=dtype, axis=axis), want
        )
        got = run(ops.qnn.dequantize, want, scale, zero_point, axis=axis)
        assert_same(got, np.float32(want - zero_points) * scales)


def test_quantize_saturates_and_sends_nan_to_the_zero_point():
    got = run(
        ops.qnn.quantize, np.float32([np.nan, np.inf, -1e30]), ONE, np.int32(7), out_dtype="int32"
    )
    assert_same(got, np.int32([7, 2**31 - 1, -(2**31)]))


def test_requantize():
    for rng in seeded(200):
        shape, dtype, away = small_shape(rng), pick(rng, QUANTIZED), rng.random() < 0.5
        axis = int(rng.integers(-len(shape), len(shape)))
        scale, zero_point, scales, zero_points = random_parameters(rng, shape, axis)
        data = random_integers(rng, shape, pick(rng, [*QUANTIZED, "int64"]))
        inputs = data, scale, zero_point, np.float32(pick(rng, [1, 0.3, 40])), np.int32(3)
        attrs = {"axis": axis, "rounding": "TONEAREST" if away else "UPWARD", "out_dtype": dtype}
        centred, ratios = np.int64(data) - zero_points, np.float64(scales) / inputs[3]
        want = saturate(rescaled(centred, ratios, away) + 3, dtype)
        assert_same(run(ops.qnn.requantize, *inputs, **attrs), want, attrs)
        real = centred * ratios + 3
        rounded = np.trunc(real + np.copysign(0.5, real)) if away else np.floor(real + 0.5)
        got = run(ops.qnn.requantize, *inputs, compute_dtype="float64", **attrs)
        assert_same(got, saturate(rounded, dtype), attrs)


@pytest.mark.parametrize("scale", [0, np.inf, np.nan])
def test_a_useless_output_scale_is_refused(scale):
    with pytest.raises(of.Error, match=r"output_scale holds .* must be finite and not 0"):
        run(ops.qnn.requantize, np.int8([1]), ONE, ZERO, np.float32(scale), ZERO)


def test_arithmetic_with_a_scale_per_channel():
    for rng in seeded(60):
        dtype = pick(rng, QUANTIZED)
        lhs, rhs = random_integers(rng, (2, 3, 4), dtype), random_integers(rng, (3, 1), dtype)
        left, right = random_parameters(rng, lhs.shape, 1), random_parameters(rng, rhs.shape, 0)
        inputs = lhs, rhs, *left[:2], *right[:2], np.float32(0.5), np.int32(5)
        a, b = np.int64(lhs) - left[3], np.int64(rhs) - right[3]
        steps = rescaled(a, left[2] * 2, False), rescaled(b, right[2] * 2, False)
        for op, want in [
            (ops.qnn.add, steps[0] + steps[1]),
            (ops.qnn.subtract, steps[0] - steps[1]),
            (ops.qnn.mul, rescaled(a * b, left[2] * right[2] * 2, False)),
        ]:
            assert_same(run(op, *inputs, lhs_axis=1, rhs_axis=0), saturate(want + 5, dtype), op)


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("dtype", ["int16", "int32", "int64"])
def test_products_take_off_the_zero_points(dtype, per_channel):
    rng = np.random.default_rng(0)
    data = random_integers(rng, (2, 5, 6, 3), "uint8")
    weight = random_integers(rng, (2, 2, 3, 4), "int8")
    zero_points = np.int32([1, -2, 3, 0] if per_channel else -4)
    parameters = np.int32(120), zero_points, ONE, ONE
    centred, filters = np.int64(data) - 120, np.int64(weight) - zero_points

    padded = np.pad(centred, [(0, 0), (1, 1), (1, 1), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2, 2), (1, 2))
    attrs = {"data_layout": "NHWC", "kernel_layout": "HWIO", "out_dtype": dtype}
    got = run(ops.qnn.conv2d, data, weight, *parameters, padding=[1, 1], **attrs)
    assert_same(got, np.einsum("nhwiyx,yxio->nhwo", windows, filters).astype(dtype))

    got = run(ops.qnn.conv2d_transpose, data, weight, *parameters, strides=[2, 2], **attrs)
    spread = np.einsum("nhwi,yxio->nhywxo", centred, filters).reshape(2, 10, 12, 4)
    assert_same(got, spread.astype(dtype))

    got = run(ops.qnn.dense, data, weight[0, 0].T, *parameters, out_dtype=dtype)
    assert_same(got, (centred @ filters[0, 0]).astype(dtype))


def test_a_depthwise_convolution_takes_a_zero_point_per_input_channel():
    rng = np.random.default_rng(0)
    data = random_integers(rng, (2, 4, 3, 3), "uint8")
    weight = random_integers(rng, (4, 2, 1, 1), "uint8")
    zero_points = np.int32([5, 0, 200, 9])
    got = run(ops.qnn.conv2d, data, weight, ZERO, zero_points, ONE, ONE, groups=4, channels=8)
    want = data[:, :, None] * (weight - zero_points.reshape(4, 1, 1, 1))
    assert_same(got, want.reshape(2, 8, 3, 3))
