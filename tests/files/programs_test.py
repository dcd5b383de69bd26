"""Programs whose shape is awkward survive both formats."""

import copy as copying
import pickle

import numpy as np
import pytest
import sample
from support import VECTOR, assert_round_trips, each_format, function_of

import opforge as of
from opforge import attrs, ops

FLAG = of.TensorType([], "bool")
NAMES = [
    *("", "0", "x", "x", "x.0", "x#2", '"x"#2', "again", "let", "a b", "a\nb", "a\\", "*/", "/*"),
    *("x-malformed-ir", "\x00", "é漢😀", "#[metadata]", "\n#[metadata]\n", "n" * 5000, "float32"),
]


@each_format
def test_any_name_is_kept_and_equal_names_stay_apart(copy):
    params = [of.Var(name, of.TupleType([VECTOR])) for name in NAMES]
    function = of.Function(params, of.Tuple([of.TupleGetItem(param, 0) for param in params]))
    kept = copy(function)
    assert [param.name for param in kept.params] == NAMES
    assert [item.tuple for item in kept.body.fields] == list(kept.params)


@pytest.mark.parametrize("name", NAMES, ids=range(len(NAMES)))
def test_any_name_serves_for_a_function_a_type_or_a_key(name):
    t, u = of.TypeVar(name), of.TypeVar(name)
    a, b = of.Var("a", t), of.Var("b", u)
    pair = of.Function([a, b], of.Tuple([b, a]), type_params=[t, u], attrs={name: {name: name}})
    main = function_of(lambda x: of.Call(of.GlobalVar(name), [x, x]))
    module = of.Module({name: pair, "main": main})
    assert_round_trips(module)
    assert_round_trips(of.infer_type(module))


@pytest.mark.parametrize("name", ["let", "meta", "inff", "type", "relay.attrs.ClipAttrs"])
def test_any_name_serves_for_an_op(name):
    op = of.OpRegistry(name).set_num_inputs(1).op()
    assert_round_trips(of.Function([x := of.Var("x")], of.Call(op, [x])))


def test_symbolic_dims():
    dims = ["n", None, 0, "2 * n + 1", "n // 2", "7 // n", "(n + 1) % 3", "max(n, meta)", "inf"]
    type = of.TensorType(dims, "bfloat16")
    assert_round_trips(type)
    assert_round_trips(function_of(lambda x: sample.ops.everything(x, extent="n // 2"), type))


def test_attributes_of_every_kind():
    values = {
        "numbers": [1, 1.0, -0.0, True, None, -(2**63), float("inf")],
        "texts": ["float32", of.DType("float32"), b"float32", of.Dim("n + 1"), of.UNKNOWN],
        "map": {"": {}, "a.b": [[]], "index": of.IndexMap("lambda i: (i // 2, i % 2)")},
        "tensor": of.const(np.eye(2)),
        "attrs": [attrs.ClipAttrs(0, 1), of.DictAttrs(inner=sample.attrs.TileAttrs(rows=2))],
        "virtual_device": 3,
    }
    function = of.Function([], of.Tuple([]), attrs=values)
    assert_round_trips(of.Module({"main": function}, attrs=values))
    assert_round_trips(of.DictAttrs(values))


def test_modules_that_are_empty():
    assert_round_trips(of.Module({}))
    assert_round_trips(of.Module({}, attrs={"target": "npu"}))


@each_format
def test_a_node_shared_between_scopes_stays_one_node(copy):
    def build(x, flag):
        shared = ops.add(ops.exp(x), one := of.const(1.0))
        closure = of.Function([], shared)
        return of.If(flag, of.Call(closure, []), of.Let(of.Var("v"), shared, ops.add(shared, one)))

    function = function_of(build, VECTOR, FLAG)
    assert len(of.post_order(copy(function))) == len(of.post_order(function))
    assert_round_trips(function)


@each_format
def test_functions_of_a_module_share_nodes_and_parameters(copy):
    x = of.Var("x", VECTOR)
    first = of.Function([x], shared := ops.exp(x))
    functions = {"a": first, "b": function_of(ops.log), "c": of.Function([x], ops.log(shared))}
    module = of.Module({**functions, "d": first, "e": of.Function([], first)})
    kept = copy(module)
    assert kept["a"].body is kept["c"].body.args[0]
    assert kept["a"] is kept["d"] is kept["e"].body
    assert_round_trips(module)


def test_heavy_sharing_takes_linear_space():
    def build(x, flag):
        for _ in range(200):
            x = of.If(flag, ops.add(x, x), ops.subtract(x, x))
        return x

    function = function_of(build, VECTOR, FLAG)
    assert len(of.to_json(function)) < 200 * 100
    assert len(of.to_text(function)) < 200 * 600
    assert_round_trips(function)


@each_format
def test_a_tensor_is_stored_once(copy):
    weight = of.const(np.arange(3000, dtype="float32"))
    function = of.Function([], of.Tuple([weight, weight]), attrs={"again": weight})
    assert len(of.to_json(function)) < len(of.to_text(function)) < 20_000
    assert of.structural_equal(copy(function), function)


@each_format
def test_free_variables_stay_free_and_apart(copy):
    t = of.TypeVar("T")
    x, other = of.Var("x", t), of.Var("x", t)
    kept = copy(of.Tuple([of.Function([x], x), x, other, of.Let(other, x, other)]))
    assert of.free_vars(kept) == [kept.fields[1], kept.fields[2]]
    assert kept.fields[1].checked_type == kept.fields[2].checked_type


def test_recursion_through_a_let_whose_function_is_shared():
    loop = of.Var("loop", of.FuncType([VECTOR], VECTOR))
    step = function_of(lambda x: of.Call(loop, [x]))
    assert_round_trips(of.Function([], of.Let(loop, step, loop)))
    assert_round_trips(of.Function([], of.Let(loop, step, of.Tuple([loop, step]))))


def test_an_item_of_a_global():
    assert_round_trips(of.Function([], of.TupleGetItem(of.GlobalVar("f"), 0)))


NESTINGS = {
    "let body": lambda inner, x, flag: of.Let(of.Var("v", VECTOR), x, inner),
    "let value": lambda inner, x, flag: of.Let(v := of.Var("v", VECTOR), inner, v),
    "branch": lambda inner, x, flag: of.If(flag, x, inner),
    "closure": lambda inner, x, flag: of.Call(function_of(lambda y: ops.add(y, inner)), [x]),
}


@pytest.mark.parametrize("wrap", NESTINGS.values(), ids=NESTINGS)
def test_nesting_a_hundred_thousand_deep(wrap):
    def build(x, flag):
        inner = x
        for _ in range(100_000):
            inner = wrap(inner, x, flag)
        return inner

    function = function_of(build, VECTOR, FLAG)
    text = of.to_text(function, types=False)
    assert len(text) < 100_000 * 1000
    assert of.structural_equal(of.parse(text), function)
    assert of.structural_equal(of.from_json(of.to_json(function)), function)


def test_the_deepest_type_and_value_within_the_deepest_block():
    type, value = VECTOR, 1
    for _ in range(240):
        type = of.TupleType([type])
    for _ in range(60):
        value = {"k": value}
    inner = of.Let(of.Var("f"), of.Function([v := of.Var("v", type)], v, attrs=value), of.const(1))
    for _ in range(50):
        inner = of.If(of.const(True), inner, of.const(2))
    assert_round_trips(inner)


@pytest.mark.parametrize(
    "clone", [copying.copy, copying.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]
)
def test_pickle_and_copy(clone):
    function = function_of(lambda x: ops.clip(ops.add(x, of.const([1.0, 2.0])), 0, 6))
    assert of.structural_equal(clone(function), function)
    assert of.structural_equal(clone(of.Module({"f": function})), of.Module({"f": function}))
    assert clone(function.body.attrs) == function.body.attrs
    assert clone(function.checked_type) == function.checked_type
    assert clone(function.body).checked_type == VECTOR
