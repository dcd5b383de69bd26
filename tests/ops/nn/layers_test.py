"""Matrix products, norms, activations and losses against their formulas in NumPy."""

import numpy as np
import pytest
from nn_calls import check, draw, widen
from op_calls import call, integers, pick, run, variable

import opforge as of

FLOATS = ("float32", "float64", "float16")
NUMBERS = (*FLOATS, "int8", "uint8", "int32", "int64")


def draws(count, least_rank=1, dtypes=FLOATS):
    """Yields a generator, a tensor, one of its axes, and the shape of a vector along it."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        shape = integers(rng, 1, 6, rng.integers(least_rank, 5))
        axis = int(rng.integers(-len(shape), len(shape)))
        along = [size if i == axis % len(shape) else 1 for i, size in enumerate(shape)]
        yield rng, draw(rng, shape, pick(rng, dtypes)), axis, along


def flipped(matrices, transpose):
    return matrices.swapaxes(-1, -2) if transpose else matrices


def test_matrix_products():
    rng = np.random.default_rng(0)
    for _ in range(150):
        batch, m, n, k = integers(rng, 0, 5, 4)
        dtype = pick(rng, NUMBERS)
        flips = {"transpose_a": pick(rng, [True, False]), "transpose_b": pick(rng, [True, False])}
        a = draw(rng, [pick(rng, [batch, 1]), m, k], dtype)
        b = draw(rng, [pick(rng, [batch, 1]), k, n], dtype)
        left, right = flipped(a, flips["transpose_a"]), flipped(b, flips["transpose_b"])
        check(run("nn.batch_matmul", left, right, **flips), widen(a) @ widen(b), dtype)
        if len(b) > 0:
            check(run("nn.matmul", left, right[0], **flips), widen(a) @ widen(b[0]), dtype)
            check(run("nn.dense", a, b[0].T), widen(a) @ widen(b[0]), dtype)
            row = draw(rng, [k], dtype)
            check(run("nn.dense", row, b[0].T), widen(row) @ widen(b[0]), dtype)


def test_softmax():
    for _, data, axis, _ in draws(60):
        logs = widen(data) - np.log(np.exp(widen(data)).sum(axis, keepdims=True))
        check(run("nn.log_softmax", data, axis=axis), logs, data.dtype)
        check(run("nn.softmax", data, axis=axis), np.exp(logs), data.dtype)


def test_softmax_of_nan_is_nan():
    data = np.zeros([20, 20], "float32")
    np.fill_diagonal(data, np.nan)
    assert np.isnan(run("nn.softmax", data)).all()


def test_rectifiers():
    for rng, data, axis, along in draws(60):
        x, slopes = widen(data), draw(rng, along, data.dtype)
        check(run("nn.leaky_relu", data, alpha=0.3), np.where(x < 0, 0.3 * x, x), data.dtype)
        got = run("nn.prelu", data, slopes.ravel(), axis=axis)
        check(got, np.where(x < 0, slopes * x, x), data.dtype)
    check(run("nn.relu", np.float32([np.nan, -np.inf])), [np.nan, 0], "float32")


def test_relu_and_bias_add():
    for rng, data, axis, along in draws(60, dtypes=NUMBERS):
        bias = draw(rng, along, data.dtype)
        check(run("nn.relu", data), np.maximum(data, 0), data.dtype)
        check(run("nn.bias_add", data, bias.ravel(), axis=axis), data + bias, data.dtype)


@pytest.mark.parametrize("axis", [0, 1, -1, -3])
def test_bias_add_on_a_scalar_says_which_axes_exist(axis):
    with pytest.raises(of.Error, match=rf"(?s)nn\.bias_add.*axis {axis} .*(rank 0|no axes|scalar)"):
        call("nn.bias_add", variable([]), variable([]), axis=axis)


def standardize(x, axes):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 1e-3)


def test_norms():
    for rng, data, axis, along in draws(80, least_rank=3):
        x, at = widen(data), axis % data.ndim
        gamma, beta, mean, variance = abs(draw(rng, [4, *along], data.dtype))
        fields = {
            "axis": axis,
            "epsilon": 1e-3,
            "scale": pick(rng, [True, False]),
            "center": pick(rng, [True, False]),
        }
        groups = pick(rng, [g for g in range(1, 7) if x.shape[at] % g == 0])
        inputs = data, gamma.ravel(), beta.ravel()
        moving = mean.ravel(), variance.ravel()
        normalized, *kept = run("nn.batch_norm", *inputs, *moving, **fields)
        np.testing.assert_array_equal(kept, moving)
        for got, want in [
            (normalized, (x - mean) / np.sqrt(widen(variance) + 1e-3)),
            (run("nn.layer_norm", *inputs, **fields), standardize(x, at)),
            (
                run("nn.instance_norm", *inputs, **fields),
                standardize(x, tuple({*range(1, x.ndim)} - {at})),
            ),
            (
                run("nn.group_norm", *inputs, num_groups=groups, **fields),
                standardize(x.reshape(*x.shape[:at], groups, -1), -1).reshape(x.shape),
            ),
        ]:
            check(
                got, want * (gamma if fields["scale"] else 1) + beta * fields["center"], data.dtype
            )


def test_lrn_and_l2_normalize():
    for rng, data, axis, _ in draws(40, dtypes=("float32", "float64")):
        x, size = widen(data), int(rng.integers(1, 7))
        places = np.arange(x.shape[axis])
        distance = places[:, None] - places + size // 2
        squares = np.moveaxis(
            np.moveaxis(x * x, axis, -1) @ ((distance >= 0) & (distance < size)), -1, axis
        )
        got = run("nn.lrn", data, size=size, axis=axis, alpha=0.5)
        check(got, x / (2 + 0.5 * squares / size) ** 0.75, data.dtype)
        for axes in None, (axis,):
            want = x / np.sqrt(np.maximum((x * x).sum(axes, keepdims=True), 0.5))
            check(run("nn.l2_normalize", data, eps=0.5, axis=axes), want, data.dtype)


def test_l2_normalize_in_float16_does_not_overflow():
    got = run("nn.l2_normalize", np.float16([[300, 400], [0, 0]]), eps=1e-12, axis=[1])
    check(got, [[0.6, 0.8], [0, 0]], "float16")


def test_cross_entropy():
    p, q = np.random.default_rng(0).uniform(0.1, 1, [2, 4, 5])
    check(run("nn.cross_entropy", p, q), -(np.log(p) * q).sum() / 4, "float64")
    check(run("nn.cross_entropy_with_logits", p, q), -(p * q).sum() / 4, "float64")


@pytest.mark.parametrize("rest", [(), (3,), (2, 3)])
def test_nll_loss(rest):
    rng = np.random.default_rng(0)
    scores, weights = draw(rng, [6, 4, *rest]), abs(draw(rng, [4]))
    targets = rng.integers(0, 4, [6, *rest])
    factors = weights[targets] * (targets != 2)
    losses = -np.take_along_axis(scores, targets[:, None], 1)[:, 0] * factors
    wanted = {"none": losses, "sum": losses.sum(), "mean": losses.sum() / factors.sum()}
    for reduction, want in wanted.items():
        got = run("nn.nll_loss", scores, targets, weights, reduction=reduction, ignore_index=2)
        check(got, want, "float32")
