"""The dtypes without arithmetic are moved, the real ones are cast, and all else is refused."""

import ml_dtypes
import numpy as np
import pytest
from op_calls import run

import opforge as of
from opforge import ops

INTEGERS = ["int2", "uint2", "int4", "uint4"]
FLOATS = ["float4_e2m1fn", "float6_e2m3fn", "float6_e3m2fn", "float8_e4m3fnuz", "float8_e5m2fnuz"]
REAL = [*INTEGERS, *FLOATS, "float8_e8m0fnu"]
COMPLEX = ["complex64", "complex128"]


def values_of(dtype, shape):
    """Every value of a real dtype in turn, or distinct complex numbers."""
    count = np.arange(np.prod(shape)).reshape(shape)
    if dtype in COMPLEX:
        return (count + 1j * (count + 0.5)).astype(dtype)
    bits = (ml_dtypes.iinfo if dtype in INTEGERS else ml_dtypes.finfo)(dtype).bits
    return (count % 2**bits).astype("uint8").view(dtype)


def assert_same_bits(got, want):
    assert (got.dtype, got.shape, got.tobytes()) == (want.dtype, want.shape, want.tobytes())


@pytest.mark.parametrize("dtype", [*REAL, *COMPLEX])
def test_elements_are_moved(dtype):
    x, picks = values_of(dtype, [3, 700]), np.array([699, 0, 5])
    assert_same_bits(run(ops.transpose, x), x.T)
    assert_same_bits(run(ops.concatenate, [x, x], axis=1), np.concatenate([x, x], 1))
    assert_same_bits(run(ops.take, x, picks, axis=1), x[:, picks])
    assert_same_bits(run(ops.tile, x, reps=[2, 1]), np.tile(x, [2, 1]))
    padded = run(ops.nn.mirror_pad, x, pad_width=[[1, 1], [2, 0]], mode="REFLECT")
    assert_same_bits(padded, np.pad(x, [[1, 1], [2, 0]], "reflect"))
    chosen = np.arange(700) % 3 == 0
    assert_same_bits(run(ops.where, chosen, x, x[:, :1]), np.where(chosen, x, x[:, :1]))


@pytest.mark.parametrize("dtype", REAL)
def test_real_dtypes_are_cast(dtype):
    x = values_of(dtype, [600])
    wide = run(ops.cast, x, dtype="float64")
    np.testing.assert_array_equal(wide, x.astype("float64"))
    assert_same_bits(run(ops.cast, wide, dtype=dtype), x)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_wrap_around(dtype):
    wide = np.arange(-20, 20) + 2**62
    narrow = run(ops.cast, wide, dtype=dtype)
    assert_same_bits(narrow, wide.astype("int8").astype(dtype))
    assert_same_bits(run(ops.cast, narrow, dtype="uint16"), narrow.astype("int8").astype("uint16"))


@pytest.mark.parametrize("dtype", ["int4", "float8_e5m2fnuz", *COMPLEX])
@pytest.mark.parametrize(
    "name", ["add", "less", "maximum", "sum", "max", "sort", "argmax", "unique"]
)
def test_arithmetic_is_refused(name, dtype):
    x = values_of(dtype, [8])
    with pytest.raises(of.Error, match=dtype):
        run(name, *[x] * (2 if name in ("add", "less", "maximum") else 1))


def test_complex_numbers_are_not_cast():
    with pytest.raises(of.Error, match="complex64 cannot be cast to float32"):
        run(ops.cast, values_of("complex64", [2]), dtype="float32")
