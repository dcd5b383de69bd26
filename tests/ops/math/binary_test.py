"""The elementwise ops with several operands, beside NumPy."""

import numpy as np
import pytest
from math_calls import (
    DTYPES,
    FLOATS,
    INTEGERS,
    NUMBERS,
    assert_close,
    assert_same,
    edge_values,
    random_shape,
    small_values,
    threads,
)
from op_calls import pick, run, seeded

from opforge import ops


def trunc_divide(a, b):
    return np.trunc(a / b) if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b


def divide(a, b):
    return a / b if a.dtype.kind == "f" else trunc_divide(a, b)


COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
EXACT = [
    *[(name, getattr(np, name), DTYPES) for name in ["add", "multiply", "maximum", "minimum"]],
    *[(name, getattr(np, name), DTYPES) for name in COMPARISONS],
    *[
        (name, getattr(np, name), ["bool", *INTEGERS])
        for name in ["bitwise_and", "bitwise_or", "bitwise_xor"]
    ],
    *[(name, getattr(np, name), ["bool"]) for name in ["logical_and", "logical_or", "logical_xor"]],
    ("subtract", np.subtract, NUMBERS),
    ("divide", divide, NUMBERS),
    ("trunc_divide", trunc_divide, [*INTEGERS, "float32", "float64"]),
    ("floor_divide", np.floor_divide, NUMBERS),
    ("floor_mod", np.mod, NUMBERS),
    ("trunc_mod", np.fmod, NUMBERS),
    ("mod", np.fmod, NUMBERS),
    ("left_shift", np.left_shift, INTEGERS),
    ("right_shift", np.right_shift, INTEGERS),
]


@pytest.mark.parametrize(("name", "reference", "dtypes"), EXACT, ids=[case[0] for case in EXACT])
def test_every_pair_of_edge_values(name, reference, dtypes):
    for dtype in dtypes:
        values = edge_values(dtype)
        a, b = (grid.copy() for grid in np.meshgrid(values, values))
        assert_same(run(getattr(ops, name), a, b), reference(a, b), dtype)


@pytest.mark.parametrize("dtype", [*INTEGERS, "float32", "float64"])
def test_division_of_random_values(dtype):
    rng = np.random.default_rng(0)
    if dtype in INTEGERS:
        info = np.iinfo(dtype)
        a, b = rng.integers(info.min, info.max, (2, 5000), dtype, endpoint=True)
        b >>= rng.integers(0, info.bits, 5000, dtype)
    else:
        a, b = (rng.normal(size=(2, 5000)) * 10 ** rng.uniform(-2, 2, (2, 5000))).astype(dtype)
    assert_same(run(ops.divide, a, b), divide(a, b))
    assert_same(run(ops.floor_divide, a, b), a // b)
    assert_same(run(ops.floor_mod, a, b), a % b)
    assert_same(run(ops.trunc_mod, a, b), np.fmod(a, b))


def test_any_byte_of_a_shared_bool_but_zero_is_true():
    for position in range(-100, 100):
        data = np.zeros(100_003, "uint8")
        data[position] = 2 << position % 7
        assert_same(run(ops.logical_not, data.view(bool)), data == 0)


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_power(dtype):
    rng = np.random.default_rng(0)
    edges = [grid.ravel() for grid in np.meshgrid(edge_values(dtype), edge_values(dtype))]
    positive = rng.uniform(0, 30, 999), rng.uniform(-30, 30, 999)
    negative = rng.uniform(-9, 0, 999), rng.integers(-50, 50, 999)
    for pair in edges, positive, negative:
        a, b = (values.astype(dtype) for values in pair)
        assert_close(run(ops.power, a, b), np.power(a.astype("g"), b.astype("g")), ulps=1)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_power_wraps(dtype):
    values = edge_values(dtype)
    bases, exponents = values[:, None], values[values >= 0]
    assert_same(run(ops.power, bases, exponents), np.power(bases, exponents))


def test_a_square_is_broadcast_to_the_exponent():
    assert_same(run(ops.power, np.float32([3, -4]), np.float32([[2]])), np.float32([[9, 16]]))


def operand_shape(rng, shape):
    return [1 if rng.random() < 0.4 else size for size in shape][pick(rng, [0, 0, 1, 2]) :]


def test_broadcasting():
    for rng in seeded(400):
        shape, dtype = random_shape(rng), pick(rng, NUMBERS)
        a, b = (rng.integers(0, 99, operand_shape(rng, shape)).astype(dtype) for _ in range(2))
        condition = small_values(rng, operand_shape(rng, shape), pick(rng, DTYPES))
        assert_same(run(ops.subtract, a, b), a - b, (a.shape, b.shape))
        assert_same(run(ops.greater, a, b), a > b)
        assert_same(run(ops.where, condition, a, b), np.where(condition, a, b))


@pytest.mark.parametrize("dtype", ["int8", "int16", "float16", "int32", "float64"])
@pytest.mark.parametrize(
    "shape", [(100_003, 3), (7, 301, 129), (3, 50, 2500), (5, 4001, 3, 5), (3, 20, 9001)]
)
def test_broadcasting_on_threads(shape, dtype):
    for rng in seeded(8):
        a = rng.integers(0, 999, shape).astype(dtype)
        b = rng.integers(0, 999, operand_shape(rng, shape)).astype(dtype)
        with threads(3):
            assert_same(run(ops.subtract, b, a), b - a, b.shape)


@pytest.mark.parametrize("shape", [(2100, 2003), (21_001, 200), (1_400_001, 3)])
def test_a_result_that_is_written_past_the_cache(shape):
    a = np.arange(np.prod(shape), dtype="int64").reshape(shape)
    with threads(3):
        assert_same(run(ops.subtract, a, a[-1]), a - a[-1])
        assert_same(run(ops.cast, a, dtype="float64"), a.astype("float64"))
