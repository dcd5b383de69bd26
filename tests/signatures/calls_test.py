"""Building calls in Python: inputs left out, named results, bare numbers and operators."""

import inspect
import math

import lab
import numpy as np
import pytest

import opforge as of
from opforge import ops


def var(dtype="float32", shape=(2,)):
    return of.Var("x", of.TensorType(shape, dtype))


def test_an_optional_input_is_left_out_anywhere():
    x = var()
    for call in (lab.ops.mix(None, x), lab.ops.mix(main=x), of.Call("lab.mix", [None, x, None])):
        assert (call.args[0].fields, call.args[1:]) == ((), (x,))
    with pytest.raises(TypeError, match="main"):
        lab.ops.mix(x)
    assert list(inspect.signature(lab.ops.mix).parameters)[:3] == ["first", "main", "last"]


def test_results_are_read_by_name():
    x, y = var(), var("int8")
    call = lab.ops.parts(x, y, [y, x])
    assert (call.head.index, call.in_.index) == (0, 1)
    assert [field.index for field in call.tail.fields] == [2, 3]
    assert lab.ops.parts(x, None, [y]).in_ is None
    values = ops.topk(x, ret_type="values")
    assert (values.values, values.indices) == (values, None)
    assert ops.nn.dropout(of.Var("untyped")).mask.index == 1
    with pytest.raises(AttributeError, match="no output 'hed'; it has head, in, tail"):
        _ = call.hed
    assert not hasattr(ops.exp(x), "head")


def test_effects_follow_the_fields_and_pass_upwards():
    x = var()
    assert ops.exp(lab.ops.log(x)).has_effects
    assert not lab.ops.log(x, quiet=True).has_effects


@pytest.mark.parametrize(
    ("make", "dtype", "value"),
    [
        (lambda: ops.add(var("float16"), 0.1).args[1], "float16", float(np.float16(0.1))),
        (lambda: ops.add(2**40, var("int64")).args[0], "int64", 2**40),
        (lambda: ops.add(np.float64([1]), [math.pi]).args[1], "float64", [math.pi]),
        (lambda: ops.full(1700000001.0, [1], "float64").args[0], "float64", 1700000001.0),
        (lambda: ops.full(0.5, [1]).args[0], "float32", 0.5),
        (lambda: ops.where(var("bool"), 0, var("float64")).args[1], "float64", 0),
        (lambda: ops.arange(of.const(0, "int64"), 5, 1).args[2], "int64", 1),
        (lambda: ops.concatenate([[7], var("uint8")]).args[0].fields[0], "uint8", [7]),
        (lambda: of.Call("add", [var("int8"), 3]).args[1], "int8", 3),
        (lambda: lab.ops.strict([1]).args[0], "float32", [1]),
        (lambda: ops.full_like(of.Var("untyped"), math.pi).args[1], "float64", math.pi),
        (lambda: ops.add(of.Var("untyped"), 0.1).args[1], "float32", float(np.float32(0.1))),
    ],
)
def test_a_bare_number_takes_the_dtype_that_its_input_is_like(make, dtype, value):
    data = make().data
    assert (data.dtype, data.tolist()) == (dtype, value)


@pytest.mark.parametrize(
    ("dtype", "number", "message"),
    [
        ("int32", 1.0, "free of floats"),
        ("uint8", -1, "uint8 can hold"),
        ("float16", 1e6, "float16 can hold"),
        ("float32", np.float64(1), "one dtype"),
        ("float32", [np.float64(1)], "one dtype"),
    ],
)
def test_a_number_is_never_changed_silently(dtype, number, message):
    with pytest.raises(of.Error, match=message):
        ops.add(var(dtype), number)


@pytest.mark.parametrize("dtype", ["float64", "uint64", "complex64", "str"])
def test_a_list_of_arrays_keeps_their_dtype(dtype):
    rows = np.array([[2**63, 1], [2, 3]], "uint64").astype(dtype)
    data = of.const(list(rows)).data
    assert (data.dtype, data.tolist()) == (dtype.replace("str", "string"), rows.tolist())


def test_arrays_that_would_lose_something_are_refused():
    masked = np.ma.masked_values(np.float32([1, -9]), -9)
    for value in (masked, [masked], [masked[1]], [np.float32([1]), np.float64([1])]):
        with pytest.raises(TypeError, match=r"masked array|both float32 and float64"):
            of.const(value)
    with pytest.raises(TypeError, match="masked array"):
        lab.ops.scale(var(), factor=np.ma.masked)


def test_a_lone_integer_stands_for_a_list():
    assert ops.sum(var(shape=(2, 3)), axis=1).attrs.axis == (1,)
    assert ops.nn.max_pool2d(var(shape=(1, 1, 4, 4)), 2, strides=2).attrs.strides == (2, 2)
    assert lab.attrs.FillAttrs(shape=np.int64(3)).shape == (3, 3)
    for wrong in (1.5, True, None):
        with pytest.raises(TypeError, match="shape"):
            lab.attrs.FillAttrs(shape=wrong)


def test_operators_compute_what_numpy_does():
    def formula(a):
        return -(np.float64([1, 2]) + a @ a - 1) / (2 * a) + 1 / a

    x, data = var("float64", (2, 2)), np.float64([[1, 2], [3, 4]])
    np.testing.assert_allclose(of.evaluate(of.Function([x], formula(x)), data), formula(data))
    with pytest.raises(TypeError, match="unsupported operand"):
        x + "one"


def test_an_operator_is_that_of_the_set_of_its_operands():
    scaled = lab.ops.scale(var())
    names = [(1 + scaled).op.name, (scaled * 2).op.name, (var() + 1).op.name]
    assert names == ["lab.plus", "multiply", "add"]
