import copy
import pickle

import ml_dtypes
import numpy as np
import pytest
from helpers import refused, tensor

import opforge as of

N, K = of.Dim("n"), of.Dim("k")


def test_a_dtype_is_its_name():
    dtype = of.DType(np.float32)
    assert dtype is of.DType("float32") is pickle.loads(pickle.dumps(dtype))
    assert dtype == "float32" and dtype == np.float32 and dtype == np.dtype("float32")
    assert dtype != "int32" and dtype != np.int32 and dtype != 3
    assert {"float32": 1}[dtype] == 1
    assert np.zeros(1, dtype).dtype == np.float32
    assert type(str(dtype)) is str


@pytest.mark.parametrize(
    ("given", "name", "bits", "kind"),
    [
        (bool, "bool", 8, "bool"),
        (np.uint16, "uint16", 16, "uint"),
        ("int64", "int64", 64, "int"),
        (ml_dtypes.bfloat16, "bfloat16", 16, "float"),
        (np.dtype(ml_dtypes.float8_e5m2), "float8_e5m2", 8, "float"),
    ],
)
def test_dtypes(given, name, bits, kind):
    dtype = of.DType(given)
    assert (dtype, dtype.bits, dtype.kind) == (name, bits, kind)


def test_dim_arithmetic_simplifies():
    assert 2 * K // 2 == K
    assert (N + 3) - N == 3 and type(N - N) is int
    assert (4 * N + 1) % 2 == 1
    assert -N + N == 0 and of.Dim("5 - n") == 5 - N
    assert N * np.int64(2) == N + N
    assert of.Dim.max(N, -1) == N and of.Dim.min(2, 3) == 2
    assert of.UNKNOWN + 1 is of.UNKNOWN is of.Dim(None)
    assert (N * K + N).names == ("k", "n")


def test_a_dim_prints_as_python():
    dim = of.Dim.min((N + 1) // 2 * K % 7, N - K)
    assert eval(str(dim), {"n": 9, "k": 4}) == min((9 + 1) // 2 * 4 % 7, 9 - 4)
    assert pickle.loads(pickle.dumps(dim)) == dim == of.Dim(str(dim))
    assert pickle.loads(pickle.dumps(of.UNKNOWN)) is of.UNKNOWN


def test_dims_compare():
    assert len({N, "n", of.Dim("n"), of.Dim(3), 3}) == 2
    assert N >= 0 and N + 1 > N and N <= N and not N < 0
    with refused(ValueError, "cannot tell", "n", "k"):
        max(N, K)


def test_bad_dims():
    with refused(ValueError, "zero"):
        N // 0
    with refused(ValueError, "overflow"):
        N * 2**62 * 4
    with pytest.raises(TypeError):
        N * 1.5


def test_tensor_type():
    made = of.TensorType(["n", np.int64(3), None, "2 * k", of.UNKNOWN], np.int8)
    assert made.shape == (N, 3, None, 2 * K, None)
    assert (made.dtype, made.ndim, made.is_static) == ("int8", 5, False)
    assert str(made) == "int8[n, 3, None, 2 * k, None]"
    assert made == of.TensorType(made.shape, made.dtype)
    assert len({tensor(2), tensor(2), tensor(3), tensor(2, dtype="int32")}) == 3


@pytest.mark.parametrize(
    ("shape", "builtin", "message"),
    [
        ([-1], ValueError, "-1"),
        ([2.0], TypeError, "shape[0]"),
        (3, TypeError, "must be a list"),
        ("n", TypeError, "must be a list"),
        ([1] * 65, ValueError, "64"),
    ],
)
def test_bad_shapes(shape, builtin, message):
    with refused(builtin, "TensorType", message):
        of.TensorType(shape, "float32")


def test_compound_types():
    t, u = of.TypeVar("T"), of.TypeVar("U")
    assert t != of.TypeVar("T")
    identity = of.FuncType([t], t, [t])
    assert identity == of.FuncType([u], u, [u]) and hash(identity) == hash(of.FuncType([u], u, [u]))
    assert (identity.arg_types, identity.ret_type, identity.type_params) == ((t,), t, (t,))
    pair = of.TupleType([tensor("n"), identity])
    assert pickle.loads(pickle.dumps(pair)) == copy.deepcopy(pair) == pair
    match pair:
        case of.TupleType([of.TensorType(["n"], "float32"), of.FuncType([of.TypeVar(name)], _)]):
            pass
    assert name == "T"
    with refused(TypeError, "fields[0]", "must be a type"):
        of.TupleType([None])


def test_index_map():
    blocked = of.IndexMap(lambda i, j: (i // 4, j, i % 4))
    assert blocked == of.IndexMap(repr(blocked)) == pickle.loads(pickle.dumps(blocked))
    assert blocked.indices == ("i", "j") and blocked.outputs[1] == "j"
    assert blocked.map_shape([8, "n"]) == (2, N, 4)
    with refused(ValueError, "n"):
        of.IndexMap(lambda i: (i + N,))


def test_unknown_rank_sequences_and_optionals():
    anything, pair = of.TensorType(None, "int8"), of.TensorType(["n", 2], "int8")
    assert (anything.shape, anything.ndim, anything.dtype) == (None, None, "int8")
    held = of.OptionalType(of.SequenceType(anything))
    assert str(held) == "Optional[Sequence[int8[...]]]"
    assert held.element.element == anything != of.TensorType([], "int8")
    with pytest.raises(of.InvalidValueError, match="a sequence holds tensors"):
        of.SequenceType(held)

    items = of.Var("items", of.SequenceType(pair))
    given = of.Var("given", of.SequenceType(of.TensorType([3, 2], "int8")))
    assert of.Function([items], items)(given).checked_type == given.checked_type
    assert of.If(True, of.Var("a", anything), of.Var("b", pair)).checked_type == anything


def test_a_span_keeps_the_label_of_a_node():
    span = of.Span("net.onnx", name="conv", results=["y"], metadata={"scope": "stem"})
    assert (span.name, span.results, span.metadata["scope"]) == ("conv", ("y",), "stem")
    assert str(span) == 'net.onnx: node "conv"'
    assert span != of.Span("net.onnx")
