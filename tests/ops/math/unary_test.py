"""The elementwise ops with one operand, beside NumPy."""

import math

import numpy as np
import pytest
from math_calls import (
    DTYPES,
    INTEGERS,
    NARROW_FLOATS,
    NUMBERS,
    assert_close,
    assert_same,
    edge_values,
)
from op_calls import run

import opforge as of
from opforge import ops

ALL_FLOATS = [*NARROW_FLOATS, "float32", "float64"]


def round_half_away(x):
    whole = np.trunc(x)
    return whole + np.where(np.abs(x - whole) >= 0.5, np.sign(x), 0).astype(x.dtype)


EXACT = {
    "abs": (np.abs, NUMBERS),
    "negative": (np.negative, NUMBERS),
    "sign": (np.sign, NUMBERS),
    "floor": (np.floor, NUMBERS),
    "ceil": (np.ceil, NUMBERS),
    "trunc": (np.trunc, NUMBERS),
    "round": (round_half_away, NUMBERS),
    "isnan": (np.isnan, DTYPES),
    "isinf": (np.isinf, DTYPES),
    "isfinite": (np.isfinite, DTYPES),
    "bitwise_not": (np.invert, ["bool", *INTEGERS]),
    "logical_not": (np.logical_not, ["bool"]),
}


@pytest.mark.parametrize("name", EXACT)
def test_edge_values(name):
    reference, dtypes = EXACT[name]
    for dtype in dtypes:
        values = np.tile(edge_values(dtype), 9)
        assert_same(
            run(getattr(ops, name), values),
            reference(values).astype("bool" if name.startswith("is") else dtype),
            dtype,
        )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_round_just_below_a_half_and_at_the_last_odd_number(dtype):
    odd = 2.0 ** np.finfo(dtype).nmant + 1
    values = np.array([np.nextafter(np.array(0.5, dtype), 0), odd, -odd, odd / 2 - 1], dtype)
    assert_same(run(ops.round, values), np.array([0, odd, -odd, odd / 2 - 0.5], dtype))


FUNCTIONS = {
    **{name: getattr(np, name) for name in ["exp", "log", "log2", "log10", "sqrt"]},
    **{name: getattr(np, name) for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh"]},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ["sin", "cos", "tan"]},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ["sinh", "cosh", "tanh"]},
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": np.vectorize(math.erf, otypes=["float64"]),
}


@pytest.mark.parametrize("dtype", ALL_FLOATS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_over_their_whole_range(name, dtype):
    rng = np.random.default_rng(0)
    magnitudes = np.concatenate(
        [
            rng.uniform(0, 1.1, 2000),
            rng.uniform(0, 6, 2000),
            rng.uniform(80, 110, 300),
            rng.uniform(690, 760, 300),
            1 + rng.normal(size=300) * 10 ** rng.uniform(-16, -1, 300),
            np.pi / 2 * rng.integers(1, 30_000, 1000),
            10 ** rng.uniform(-46, 39, 2000),
            10 ** rng.uniform(-323, 308, 1001),
        ]
    )
    values = np.concatenate(
        [edge_values(dtype), *(x.astype(dtype) for x in (magnitudes, -magnitudes))]
    )
    want = FUNCTIONS[name](values.astype("float64").astype("longdouble")).astype("float64")
    assert_close(run(getattr(ops, name), values), want, ulps=1 if dtype in NARROW_FLOATS else 6)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", ["sin", "tan", "sinh", "tanh", "asin", "atan", "asinh", "atanh"])
def test_odd_functions_keep_the_sign_of_zero(name, dtype):
    zeros = np.array([0.0, -0.0], dtype)
    assert run(getattr(ops, name), zeros).tobytes() == zeros.tobytes()


@pytest.mark.parametrize("dtype", NUMBERS)
def test_clip(dtype):
    values = edge_values(dtype)
    assert_same(run(ops.clip, values, a_min=1, a_max=7), np.clip(values, 1, 7))
    assert_same(run(ops.clip, values, a_min=-np.inf, a_max=np.inf), values)
    assert_same(run(ops.clip, values, a_min=np.nan, a_max=np.nan), values)


def test_clip_refuses_crossed_bounds():
    with pytest.raises(of.Error, match="must not be above a_max"):
        run(ops.clip, np.float32([1]), a_min=2, a_max=1)


def reference_cast(values, dtype):
    if dtype not in INTEGERS or str(values.dtype) not in ALL_FLOATS:
        wide = values.astype("float32") if str(values.dtype) in NARROW_FLOATS else values
        return wide.astype(dtype)
    info = np.iinfo(dtype)
    numbers = values.astype("float64").tolist()
    return np.array([0 if x != x else int(min(max(x, info.min), info.max)) for x in numbers], dtype)


@pytest.mark.parametrize("source", ["bool", *INTEGERS, *ALL_FLOATS])
def test_cast_between_every_pair_of_dtypes(source):
    values = np.tile(edge_values(source), 40)
    for target in ["bool", *INTEGERS, *ALL_FLOATS]:
        assert_same(run(ops.cast, values, dtype=target), reference_cast(values, target), target)


@pytest.mark.parametrize("dtype", NARROW_FLOATS)
def test_every_narrow_float_and_every_midpoint(dtype):
    size = np.dtype(dtype).itemsize
    every = np.arange(256**size).astype(f"u{size}").view(dtype)
    wide = every.astype("float32")
    assert_same(run(ops.cast, every, dtype="float32"), wide)
    ordered = np.unique(wide[np.isfinite(wide)]).astype("float64")
    middles = (ordered[:-1] + ordered[1:]) / 2
    singles = np.concatenate([wide, middles.astype("float32"), wide * np.float32(1.03)])
    assert_same(run(ops.cast, singles, dtype=dtype), singles.astype(dtype))
    # These would be ties if they were rounded to float32 on the way.
    for direction, want in (np.inf, ordered[1:]), (-np.inf, ordered[:-1]):
        assert_same(
            run(ops.cast, np.nextafter(middles, direction), dtype=dtype), want.astype(dtype)
        )
