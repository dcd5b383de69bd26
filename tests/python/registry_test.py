import kinds
import numpy as np
import pytest
from helpers import new_op, refused, tensor, var

import opforge as of
from opforge import ops


def test_an_op_describes_itself():
    op = of.Op.get("kinds.optional")
    assert (op.name, str(op), op.num_inputs, op.support_level) == (op.name, "kinds.optional", 3, 10)
    assert [(a.name, a.optional) for a in op.arguments[:2]] == [("data", False), ("first", True)]
    assert op.attrs_type is kinds.attrs.Range and op.attrs_type_key == "kinds.attrs.Range"
    assert op.attrs_type_index == of.Op.get("kinds.with.from").attrs_type_index >= 0
    assert op.is_primitive_op() and op in of.Op.list()
    (constraint,) = op.op_type.type_constraints
    assert len(constraint.args) == len(op.op_type.type_params) == 4
    assert of.Op.get("add").attrs_type is None
    assert of.Op.get("kinds.old_everything").name == "kinds.everything"
    with refused(KeyError, "did you mean 'reshape'"):
        of.Op.get("reshap")


def test_the_highest_plevel_wins():
    op = new_op()
    assert op.get_attr("Cost") is None and op.get_attr("Cost", 0) == 0
    op.set_attr("Cost", 1)
    op.set_attr("Cost", 2, plevel=20)
    op.set_attr("Cost", 3, plevel=15)
    assert op.get_attr("Cost") == 2 and op.attr_names == ("Cost",)
    for level in (10, 20, 0):
        with refused(ValueError, op.name, "Cost"):
            op.set_attr("Cost", 4, plevel=level)


def test_attributes_hold_any_object():
    op, marker = new_op(), object()
    op.set_attr("Callable", print)
    op.set_attr("Nested", {"list": [marker, np.int8(1)], "table": {1: 2}})
    assert op.get_attr("Callable") is print
    assert op.get_attr("Nested") == {"list": (marker, 1), "table": {1: 2}}


def test_a_declared_trait_is_checked():
    assert of.Op.get("add").get_attr("TOpPattern") == "broadcast"
    with refused(ValueError, "TOpPattern", "elemwise"):
        new_op().set_attr("TOpPattern", "elementwise")


def test_op_map():
    costs, op = of.Op.get_attr_map("MappedCost"), new_op()
    assert costs.count(op) == 0
    op.set_attr("MappedCost", 7)
    assert (costs[op], costs.count(op), op in costs) == (7, 1, True)
    assert costs.get(var("x"), "none") == "none"
    with refused(KeyError, "add", "MappedCost"):
        costs[of.Op.get("add")]


def test_defining_an_op_by_hand():
    def relation(types, attrs, reporter):
        if types[0] is None:
            return None
        reporter.assign(1, types[0])
        return of.TensorType([attrs.high - attrs.low], types[0].dtype)

    op = (
        of.OpRegistry("test.window")
        .describe("Takes a window of a sum.")
        .add_argument("a", "Tensor", "One term.")
        .add_argument("b")
        .set_num_inputs(2)
        .set_support_level(3)
        .set_attrs_type(kinds.attrs.Range)
        .add_type_rel("TestWindow", relation)
        .set_attr("FTVMCompute", lambda args, attrs: np.add(*args)[attrs.low : attrs.high])
        .op()
    )
    assert op is of.Op.get("test.window") is of.OpRegistry("test.window").op()
    assert (op.description, op.support_level, op.builder) == ("Takes a window of a sum.", 3, None)
    x, w = var("x", 4), of.Var("w")
    function = of.infer_type(of.Function([x, w], op(x, w, low=1, high=3)))
    assert function.checked_type == of.FuncType([tensor(4), tensor(4)], tensor(2))
    assert of.evaluate(function, [1, 2, 3, 4], [1, 1, 1, 1]).tolist() == [3, 4]

    twin = of.OpRegistry("test.twin").set_attrs_type_key(op.attrs_type_key)
    assert twin.add_type_rel("TestWindow").op()(x, x, low=8).checked_type == tensor(2)


def test_bad_registrations():
    with refused(ValueError, "not a name"):
        of.OpRegistry("not a name")
    with refused(of.Error, "add"):
        of.OpRegistry("add").set_num_inputs(3)
    entry = of.OpRegistry("test.bad")
    with refused(TypeError, "attrs class"):
        entry.set_attrs_type(kinds.attrs.Range(1))
    with refused(TypeError, "must be a function"):
        entry.add_type_rel("Bad", 3)
    with refused(TypeError, "must be a function"):
        entry.set_attr("FTVMCompute", 3)
    assert entry.set_num_inputs(2).op().num_inputs == 2


def test_a_relation_reads_constants_and_its_reporter_expires():
    kept = []

    def relation(types, attrs, reporter):
        kept.append(reporter)
        shape = reporter.value(0)
        with refused(IndexError, "1"):
            reporter.value(1)
        return tensor(None, None) if shape is None else tensor(*shape.tolist())

    op = new_op(relation=relation)
    assert op(of.const([2, 3])).checked_type == tensor(2, 3)
    open_shape = op(var("shape", 2, dtype="int32")).checked_type.shape
    assert [dim.is_generated for dim in open_shape] == [True, True]
    with refused(ValueError, "only while"):
        kept[0].assign(0, tensor())


class Mine(Exception):
    pass


def fail(*args):
    raise Mine("mine")


def test_an_exception_in_a_relation_comes_back_intact():
    op = new_op(relation=fail)
    with pytest.raises(Mine) as caught:
        op(var("x", 2))
    assert caught.value.args == ("mine",) and caught.traceback[-1].name == "fail"
    assert f"{op.name}(float32[2])" in caught.value.__notes__[0]
    with refused(TypeError, "must be a type, such as"):
        new_op(relation=lambda *args: True)(var("x", 2))


@pytest.mark.parametrize("attribute", ["FTVMCompute", "FExpandBody"])
@pytest.mark.parametrize("run", [of.evaluate, of.fold_constants])
def test_an_exception_in_a_kernel_or_body_comes_back_intact(attribute, run):
    op = new_op()
    op.set_attr(attribute, fail)
    with pytest.raises(Mine) as caught:
        run(op(of.const(1)))
    assert caught.traceback[-1].name == "fail"


def test_a_kernel_replaces_and_calls_the_one_before():
    op = of.Op.get("negative")
    built_in = op.get_attr("FTVMCompute")
    before = of.prepare(ops.negative([1, 2]))
    calls = []

    def logged(args, attrs):
        calls.append(args[0].tolist())
        return built_in(args, attrs)

    op.set_attr("FTVMCompute", logged, plevel=11)
    assert op.get_attr("FTVMCompute") is logged
    assert before().tolist() == [-1, -2] and calls == []
    assert of.evaluate(ops.negative([3])).tolist() == [-3] and calls == [[3]]
    with refused(of.TypeCheckError, "negative"):
        built_in([1, 2])


def test_kernels_take_and_return_tuples():
    op = new_op()
    op.set_attr("FTVMCompute", lambda args, attrs: args[0][::-1])
    first, second = of.evaluate(op(of.Tuple([1, 2])))
    assert (first.item(), second.item()) == (2, 1)


def test_a_kernel_sizes_what_its_relation_leaves_unknown():
    op = new_op(relation=lambda *args: tensor(None, dtype="int32"))
    op.set_attr("FTVMCompute", lambda args, attrs: list(range(args[0].item())))
    assert of.evaluate(op(of.const(3))).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (np.zeros(3, "float32"), "float32[3]"),
        (np.zeros(2), "float64"),
        ((np.zeros(2, "float32"),) * 2, "not 2"),
        (None, "must be an array"),
    ],
)
def test_what_a_kernel_returns_is_checked(result, message):
    op = new_op()
    op.set_attr("FTVMCompute", lambda args, attrs: result)
    with refused(of.Error, op.name, message):
        of.evaluate(op(of.const([1.0, 2.0])))


def test_a_kernel_cannot_write_to_its_input_or_to_an_earlier_result():
    scratch = np.zeros(1000, "float32")

    def kernel(args, attrs):
        assert not np.asarray(args[0]).flags.writeable
        return np.add(args[0], 1, out=scratch)

    op = new_op()
    op.set_attr("FTVMCompute", kernel)
    once = op(of.const(scratch))
    assert [result[0] for result in of.evaluate(of.Tuple([once, op(once)]))] == [1, 2]


def test_bodies():
    op, x = new_op(), var("x", 2)
    op.set_attr("FExpandBody", lambda args, attrs: ops.multiply(args[0], args[0]))
    assert of.evaluate(of.Function([x], op(x)), [2, 3]).tolist() == [4, 9]
    body = of.Op.get("kinds.twice").get_attr("FExpandBody")
    of.assert_structural_equal(body([x]), ops.add(x, x))
    with refused(NotImplementedError, "kinds.project"):
        of.evaluate(kinds.ops.project([[1]], [[1]]))
