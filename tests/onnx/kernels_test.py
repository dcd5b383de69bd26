"""Kernels on inputs that are long enough for their vector loops, beside a body or NumPy."""

import itertools

import numpy as np
import pytest

import opforge as of
from opforge.onnx import ops

RNG = np.random.default_rng(0)


def function_of(op, *arrays, **fields):
    params = [of.Var(f"x{i}", of.TensorType(a.shape, str(a.dtype))) for i, a in enumerate(arrays)]
    return of.Function(params, op(*params, **fields))


def run(op, *arrays, **fields):
    return of.evaluate(function_of(op, *arrays, **fields), *arrays).numpy()


ACTIVATIONS = [
    ("Elu", {"alpha": -0.7}),
    ("Selu", {}),
    ("HardSigmoid", {"alpha": 0.3, "beta": 0.4}),
    ("HardSwish", {}),
    ("Gelu", {}),
    ("Gelu", {"approximate": "tanh"}),
    ("Softsign", {}),
    ("Shrink", {"bias": 1.5, "lambd": 2.0}),
    ("Shrink", {"bias": -1.0, "lambd": -2.0}),
]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("name", "fields"), ACTIVATIONS)
def test_an_activation_gives_the_numbers_of_its_body(name, fields, dtype):
    edges = np.array([0, 1e-40, 2, 3, 100, 800, 3e38, np.inf, np.nan])
    values = np.concatenate([edges, -edges, 3 * RNG.normal(size=70_001)]).astype(dtype)
    function = function_of(getattr(ops, name), values, **fields)
    wanted = of.prepare(function, prefer_bodies=True)(values).numpy()
    np.testing.assert_allclose(of.evaluate(function, values), wanted, rtol=4 * np.finfo(dtype).eps)


@pytest.mark.parametrize(("name", "fields"), ACTIVATIONS)
def test_an_activation_of_float16_is_rounded_once(name, fields):
    values, op = RNG.normal(0, 3, 3001).astype("float16"), getattr(ops, name)
    wanted = run(op, values.astype("float32"), **fields).astype("float16")
    np.testing.assert_array_equal(run(op, values, **fields), wanted, strict=True)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32"])
def test_shrink_of_integers_gives_the_numbers_of_its_body(dtype):
    values = np.arange(-1500, 1500).astype(dtype)
    function = function_of(ops.Shrink, values, bias=-2.5, lambd=3.0)
    wanted = of.prepare(function, prefer_bodies=True)(values).numpy()
    np.testing.assert_array_equal(of.evaluate(function, values).numpy(), wanted, strict=True)


@pytest.mark.parametrize("dtype", ["bool", "int16", "float64"])
def test_eye_like_on_every_diagonal(dtype):
    for rows, columns, k in itertools.product([0, 1, 3, 5], [0, 1, 4], range(-6, 6)):
        got = run(ops.EyeLike, np.ones((rows, columns), "float32"), k=k, dtype=dtype)
        np.testing.assert_array_equal(got, np.eye(rows, columns, k, dtype), strict=True)
    for k in (-(2**63), 2**63 - 1):
        assert not run(ops.EyeLike, np.ones((2, 2), dtype), k=k).any()


@pytest.mark.parametrize("time_axis", [0, 1])
@pytest.mark.parametrize("inner", [(), (3,), (2, 5), (0,)])
def test_reverse_sequence(time_axis, inner):
    lengths, data = np.array([4, 0, 1, 6, 3]), RNG.normal(size=(6, 5, *inner))
    wanted = data.copy()
    for item, length in enumerate(lengths):
        wanted[:length, item] = data[:length, item][::-1]
    axes = {"time_axis": time_axis, "batch_axis": 1 - time_axis}
    got = run(ops.ReverseSequence, data.swapaxes(0, time_axis), lengths, **axes)
    np.testing.assert_array_equal(got, wanted.swapaxes(0, time_axis), strict=True)


def test_reverse_sequence_refuses_a_length_beyond_the_steps():
    with pytest.raises(of.Error, match="index 3 is out of range for an axis of size 3"):
        run(ops.ReverseSequence, np.ones((3, 2)), np.array([4, 1]))


@pytest.mark.parametrize("shape", [(), (2,)])
def test_a_power_is_the_same_for_one_exponent_as_for_many(shape):
    odd = np.full(shape, 2**24 + 1, "int32")
    assert run(ops.Pow, np.float32([-1, 1]), odd).tolist() == [-1, 1]
    assert run(ops.Pow, np.int32([50_000, 3]), np.full(shape, 2.0)).tolist() == [2**31 - 1, 9]
