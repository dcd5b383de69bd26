"""The dtypes that have no arithmetic: they are typed, stored and converted as ml_dtypes does."""

import pickle

import ml_dtypes
import numpy as np
import pytest

import opforge as of
from opforge_codegen.dtypes import TABLE

STORED = [row for row in TABLE if not row.arithmetic and row.kind in ("int", "uint", "float")]


def test_the_runtime_has_each_row_of_the_table():
    assert [(of.DType(r.name).kind, of.DType(r.name).bits) for r in TABLE] == [
        (row.kind, row.bits) for row in TABLE
    ]


@pytest.mark.parametrize("row", STORED, ids=lambda row: row.name)
def test_every_bit_pattern_means_what_it_does_in_ml_dtypes(row):
    array = np.arange(2**row.bits, dtype="uint8").view(getattr(ml_dtypes, row.name))
    tensor = of.Tensor(array)
    np.testing.assert_array_equal(tensor.tolist(), array.astype("float64"))
    assert tensor.numpy().dtype == array.dtype
    assert tensor.numpy().tobytes() == array.tobytes()


@pytest.mark.parametrize("row", [r for r in STORED if r.kind == "float"], ids=lambda row: row.name)
def test_floats_round_as_in_ml_dtypes(row):
    dtype = getattr(ml_dtypes, row.name)
    exact = np.arange(2**row.bits, dtype="uint8").view(dtype).astype("float64")
    exact = np.unique(exact[np.isfinite(exact)])[1:]
    numbers = np.concatenate([exact[:-1] + np.diff(exact) * part for part in (0, 0.25, 0.5, 0.75)])
    got = of.Tensor(numbers.tolist(), row.name).tolist()
    assert got == numbers.astype(dtype).astype("float64").tolist()


@pytest.mark.parametrize(
    ("value", "dtype"), [(8, "int4"), (-1, "uint2"), (0.5, "int4"), (7, "float4_e2m1fn")]
)
def test_a_number_that_does_not_fit_is_refused(value, dtype):
    with pytest.raises(of.InvalidValueError, match=f"that {dtype} can hold"):
        of.const(value, dtype)


def test_strings_and_complex_numbers_are_kept():
    words = [["a", "ü"], ["", "x" * 100]]
    for tensor in of.Tensor(np.array(words)), of.Tensor(words, "string"):
        assert (tensor.dtype, tensor.tolist()) == ("string", words)
        assert pickle.loads(pickle.dumps(tensor)).numpy().tolist() == words
    assert of.structural_equal(of.const(words, "string"), of.const(np.array(words, object)))
    assert not of.structural_equal(of.const(["a"], "string"), of.const(["b"], "string"))
    with pytest.raises(of.ExportError):
        memoryview(tensor)
    with pytest.raises(of.WrongTypeError):
        of.const([1], "string")

    numbers = np.complex64([1 + 2j, 3, 4j])[::2]
    assert of.Tensor(numbers).tolist() == of.Tensor([1 + 2j, 4j], "complex128").tolist()
    assert np.from_dlpack(of.Tensor(numbers)).tolist() == [1 + 2j, 4j]
