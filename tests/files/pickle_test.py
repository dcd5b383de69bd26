"""Pickles: what objects that are pickled together still share, and those of the last release."""

import pickle

import numpy as np
from support import TESTDATA, VECTOR, function_of

import opforge as of
from opforge import ops


def clone(value):
    return pickle.loads(pickle.dumps(value))


def test_nodes_share_their_free_variables():
    x, twin = of.Var("x", VECTOR), of.Var("x", VECTOR)
    y, x, twin, z = clone((ops.negative(x), x, twin, ops.add(twin, x)))
    assert y.args[0] is z.args[1] is x
    assert z.args[0] is twin is not x
    assert not of.free_vars(of.substitute(y, {x: of.const([1.0, 2.0])}))


def test_a_module_shares_its_bound_variables():
    function = function_of(ops.exp)
    module, names = clone((of.Module({"main": function}), {function.params[0]: "input"}))
    assert names[module["main"].params[0]] == "input"


def test_type_variables_are_shared():
    t = of.TypeVar("T")
    x = of.Var("x", t)
    function, pair, t = clone((of.Function([x], x, type_params=[t]), of.TupleType([t, t]), t))
    assert function.type_params[0] == function.params[0].checked_type == pair.fields[1] == t
    assert clone(t) != t
    assert [of.TypeVar(name).name for name in "abc"] == ["a", "b", "c"]


def test_large_tensors_are_not_encoded_as_text():
    constant = of.const(np.arange(2**19, dtype="float32"))
    assert len(pickle.dumps(constant)) < 2**21 + 1000
    of.assert_structural_equal(clone(constant), constant)


def test_a_pickle_of_version_1_opens():
    module, constant, kind, attrs = pickle.loads((TESTDATA / "version_1.pickle").read_bytes())
    assert of.evaluate(module, [1.0, 2.0]).tolist() == [1.5, 3.0]
    assert constant.data.tolist() == [[1, 2]]
    assert (kind, attrs) == (VECTOR, of.attrs.TakeAttrs(axis=1))


def test_a_text_of_version_1_opens_with_its_constants():
    module = of.load(TESTDATA / "version_1_constants.relay")
    assert of.evaluate(module, [1.0, 2.0]).tolist() == [1.5, 3.0]
