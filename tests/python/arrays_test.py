import array
import copy
import ctypes
import gc
import math
import pickle
import weakref

import ml_dtypes
import numpy as np
import pytest
from helpers import new_op, refused, tensor, var

import opforge as of
from opforge import ops

NUMPY_DTYPES = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
NUMPY_DTYPES += ["bool", "float16", "float32", "float64"]
NARROW_DTYPES = ["bfloat16", "float8_e4m3fn", "float8_e5m2"]


class Versioned:
    """An array that offers nothing but DLPack."""

    def __init__(self, source):
        self.source = source

    def __dlpack__(self, **options):
        return self.source.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.source.__dlpack_device__()


class Unversioned(Versioned):
    def __dlpack__(self, stream=None):
        return self.source.__dlpack__()


def layouts(size):
    base = np.arange(4 * size, dtype="float32").reshape(4, size)
    unaligned = np.frombuffer(b"\0" + base.tobytes(), "float32", offset=1).reshape(base.shape)
    records = np.zeros(base.shape, [("tag", "u1"), ("value", "f4")])
    records["value"] = base
    return {
        "dense": base,
        "transposed": base.T,
        "strided": base[::2, 1::3],
        "reversed": base[::-1, ::-1],
        "empty": base[:0],
        "scalar": base[1, 1, ...],
        "broadcast": np.broadcast_to(base[0], base.shape),
        "unaligned": unaligned,
        "field": records["value"],
        "swapped": base.astype(">f4"),
    }


def negate(value, like):
    x = of.Var("x", of.TensorType(like.shape, "float32"))
    return of.evaluate(of.Function([x], ops.subtract(0.0, x)), value)


@pytest.mark.parametrize("size", [5, 1000])
@pytest.mark.parametrize("layout", layouts(5))
def test_any_layout_comes_in(layout, size):
    source = layouts(size)[layout]
    ways = [source]
    if layout not in ("field", "swapped"):
        ways += [Versioned(source), source.__dlpack__(max_version=(1, 0))]
        ways += [Unversioned(source)] * source.flags.writeable
    for way in ways:
        np.testing.assert_array_equal(negate(way, source), -source)


@pytest.mark.parametrize("dtype", NUMPY_DTYPES + NARROW_DTYPES)
def test_every_dtype_goes_in_and_out(dtype):
    source = np.array([[0, 1, 1]], getattr(ml_dtypes, dtype, dtype))
    for given in (source, source[:, ::-1][:, ::-1].T.T, Versioned(of.Tensor(source))):
        data = of.const(given).data
        assert (data.dtype, data.shape, data.tolist()) == (dtype, (1, 3), [[0, 1, 1]])
        assert np.asarray(data).dtype == source.dtype
    assert of.structural_equal(of.const([[0, 1, 1]], dtype), of.const(source))
    assert of.const(source[0, 1]).checked_type == tensor(dtype=dtype)
    if dtype in NUMPY_DTYPES:
        assert np.from_dlpack(data).dtype == np.asarray(memoryview(data)).dtype == source.dtype


def test_other_buffers():
    assert of.const(array.array("q", [1, 2])).checked_type == tensor(2, dtype="int64")
    assert of.const((ctypes.c_double * 2)(1, 2)).data.tolist() == [1, 2]
    assert of.const((ctypes.c_int32 * 1000)()).checked_type == tensor(1000, dtype="int32")


@pytest.mark.parametrize(
    ("value", "dtype", "wanted"),
    [
        (3, None, np.int32(3)),
        (0.1, None, np.float32(0.1)),
        (True, None, np.True_),
        ([[1, 2.5]], None, np.float32([[1, 2.5]])),
        ([np.int8(1), 2], None, np.int8([1, 2])),
        (range(2), "int8", np.int8([0, 1])),
        ([2**64 - 1, 1], "uint64", np.uint64([2**64 - 1, 1])),
        ([-math.inf, math.nan], "float16", np.float16([-math.inf, math.nan])),
        (math.inf, None, np.float32(math.inf)),
        ([2.0], "int64", np.int64([2])),
        (np.float64(0.1), None, np.float64(0.1)),
        (np.array([0.1]), "float32", np.float32([0.1])),
        (np.uint64([3]), "int8", np.int8([3])),
        (1 + 2**-11 + 2**-40, "float16", np.float16(1 + 2**-10)),
        ([np.int8([1, 2]), (3, 4)], None, np.int8([[1, 2], [3, 4]])),
        ([[], []], "int8", np.zeros((2, 0), "int8")),
    ],
)
def test_const(value, dtype, wanted):
    np.testing.assert_array_equal(of.const(value, dtype).data.numpy(), wanted, strict=True)


@pytest.mark.parametrize(
    ("value", "dtype", "builtin", "message"),
    [
        (2**31, None, ValueError, "numbers that int32 can hold, not 2147483648"),
        ([1, 1.5], "int32", ValueError, "1.5"),
        (math.nan, "int32", ValueError, "nan"),
        (2**64, "uint64", ValueError, "uint64"),
        (-(2**63) - 1, "int64", ValueError, "int64"),
        ([[1], 2], None, ValueError, "one length"),
        (-1, "uint8", ValueError, "-1"),
        (2, "bool", ValueError, "2"),
        (1e39, None, ValueError, "float32"),
        (10**400, "float64", ValueError, "float64"),
        (math.inf, "float8_e4m3fn", ValueError, "inf"),
        (np.float64([2.0**63]), "int64", ValueError, "int64"),
        (np.uint64([2**63]), "int64", ValueError, "int64"),
        ([[1], [2, 3]], None, ValueError, "one length"),
        (["1"], None, TypeError, "value[0] must be an array, a number"),
        ("1", None, TypeError, "must be an array"),
        (None, None, TypeError, "must be an array"),
        (np.array([1j]), "float64", TypeError, "complex128"),
        (np.datetime64("2020"), None, ValueError, "datetime64"),
        (np.array([None]), None, ValueError, "object"),
    ],
)
def test_const_refuses_to_lose_information(value, dtype, builtin, message):
    with refused(builtin, "const: value", message):
        of.const(value, dtype)


def test_a_capsule_is_used_once():
    capsule = np.ones(2).__dlpack__()
    assert of.const(capsule).data.tolist() == [1, 1]
    with refused(ValueError, "has not been used"):
        of.const(capsule)


@pytest.mark.parametrize("wrap", [np.asarray, Versioned, Unversioned])
def test_a_large_input_is_borrowed_and_given_back(wrap):
    source, seen = np.ones(10_000, "float32"), []
    op, x = new_op(), var("x", 10_000)
    op.set_attr("FTVMCompute", lambda args, attrs: seen.append(args[0]) or args[0])
    result = of.evaluate(of.Function([x], op(x)), wrap(source))
    assert np.shares_memory(seen[0], source) and not np.shares_memory(result, source)
    alive = weakref.ref(source)
    del source
    assert alive() is not None
    seen.clear()
    assert alive() is None


@pytest.mark.parametrize("size", [2, 10_000])
def test_nothing_can_change_a_constant(size):
    source = np.zeros(size, "float32")
    constant = of.const(source)
    source[:] = 1
    for program in (constant, ops.reshape(constant, [-1]), of.Tuple([constant, constant])[0]):
        result = of.evaluate(program)
        np.from_dlpack(result)[:] = 2
        assert np.asarray(result)[0] == 2
    np.asarray(of.Tensor(constant))[:] = 3
    np.from_dlpack(constant.data, copy=True)[:] = 4
    assert not np.shares_memory(np.from_dlpack(Unversioned(constant.data)), constant.data)
    for view in (np.from_dlpack(constant.data), np.asarray(constant.data), constant.data.numpy()):
        assert not view.flags.writeable and not view.any()
    with refused(BufferError, "read-only"):
        constant.data.__dlpack__(copy=False)

    result = of.evaluate(constant)
    second = of.const(result)
    np.asarray(result)[:] = 5
    assert not second.data.numpy().any()


def test_exported_memory_outlives_the_tensor():
    views = [np.from_dlpack(of.Tensor([1, 2])), memoryview(of.Tensor([1, 2]))]
    gc.collect()
    assert [view.tolist() for view in views] == [[1, 2]] * 2


def test_export_follows_the_protocol():
    data = of.Tensor([1, 2])
    assert data.__dlpack_device__() == (1, 0)
    assert '"dltensor"' in repr(data.__dlpack__(max_version=(0, 8)))
    assert '"dltensor_versioned"' in repr(data.__dlpack__(max_version=(2, 0), dl_device=(1, 0)))
    with refused(BufferError, "CPU"):
        data.__dlpack__(dl_device=(2, 0))
    with refused(ValueError, "stream"):
        data.__dlpack__(stream=1)
    with refused(BufferError, "bfloat16"):
        memoryview(of.Tensor([1], "bfloat16"))


def test_a_tensor_reads_like_an_array():
    data = of.Tensor([[1, 2], [3, 4]])
    assert (data.ndim, data.size, len(data), data[1, 0]) == (2, 4, 2, 3)
    assert data.type == tensor(2, 2, dtype="int32")
    assert (data == [[1, 0], [3, 4]]).tolist() == [[True, False], [True, True]]
    assert np.sum(data) == 10 and float(of.Tensor(1.5)) == 1.5 and not of.Tensor(0)
    assert repr(of.Tensor([1, 2])) == "Tensor([1, 2], 'int32')"
    for again in (pickle.loads(pickle.dumps(data)), copy.copy(data), copy.deepcopy(data)):
        assert again.tolist() == data.tolist() and not np.shares_memory(again, data)


@pytest.mark.parametrize("place", [0, 1_500_000, -1])
def test_one_odd_byte_is_found_among_many_bools(place):
    raw = np.zeros(3_000_001, "uint8")
    raw[place] = 2
    x = of.Var("x", of.TensorType(raw.shape, "bool"))
    got = of.evaluate(of.Function([x], of.ops.cast(x, dtype="uint8")), raw.view(bool))
    assert np.array_equal(got, raw // 2)


@pytest.mark.parametrize("count", [3, 300_000])
def test_any_byte_but_zero_is_true_at_every_size(count):
    odd = np.resize(np.uint8([2, 0, 1]), count).view(bool)
    assert np.array_equal(np.from_dlpack(of.const(odd).data).view("uint8"), odd.view("uint8") != 0)
