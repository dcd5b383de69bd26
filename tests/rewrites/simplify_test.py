"""`simplify` on Relay's ops, on lets, branches and functions, and on a set of a user's."""

import numpy as np
import pytest
import toy

import opforge as of
from opforge import ops

x = of.Var("x", of.TensorType(["n", 4], "float32"))


def calls(program):
    return [node.op.name for node in of.post_order(program) if isinstance(node, of.Call)]


def simplified(body, params=(x,)):
    before = of.Function(list(params), body)
    after = of.simplify(before)
    for n in (0, 1, 3):
        of.compare(before, after, sizes={"n": n})
    return calls(after)


def test_folding_merging_and_rewrites_feed_each_other():
    one = ops.subtract(of.const(3.0), of.const(2.0))
    same = ops.transpose(ops.transpose(ops.multiply(one, x)))
    assert simplified(ops.add(ops.tanh(same), ops.tanh(ops.copy(x)))) == ["tanh", "add"]


def test_commutative_calls_merge_in_either_order():
    y = ops.tanh(x)
    assert simplified(ops.subtract(ops.add(x, y), ops.add(y, x))) == ["tanh", "add", "subtract"]


def test_equal_shapes_merge():
    both = ops.add(ops.shape_of(ops.tanh(x)), ops.shape_of(x))
    assert simplified(both) == ["shape_of", "add"]


def test_lets_branches_and_functions_are_opened():
    a, unused = of.Var("a", x.checked_type), of.Var("unused", x.checked_type)
    flip = of.Function([a], ops.negative(a))
    twice = of.Call(flip, [of.Call(flip, [x])])
    known = ops.less(of.const(1.0), of.const(2.0))
    body = of.Let(unused, ops.exp(x), of.If(known, ops.tanh(twice), ops.sin(x)))
    assert simplified(body) == ["tanh"]


def test_regions_stay_functions():
    module = of.Module({"main": of.Function([x], ops.sin(ops.tanh(ops.copy(x))))})
    simple = of.simplify(of.partition(module, lambda call: call.op.name != "sin", "npu"))
    assert calls(simple["npu_0"]) == ["tanh"]


def test_a_branch_that_turns_out_wrong_is_no_error():
    flag, shape = of.Var("flag", of.TensorType([], "bool")), of.Var("shape")
    table = of.const(np.float32([1, 2, 3, 4]))
    wrong = of.Let(shape, of.const([3], "int64"), ops.sum(ops.dyn.reshape(table, shape)))
    after = of.simplify(of.Function([flag], of.If(flag, wrong, ops.sum(table))))
    assert of.evaluate(after, flag=False).item() == 10


def test_work_stays_in_its_branch():
    flag = of.Var("flag", of.TensorType([], "bool"))
    body = of.If(flag, ops.tanh(ops.exp(x)), ops.sin(ops.exp(x)))
    assert simplified(body, (x, flag)).count("exp") == 2


def test_a_batch_norm_goes_into_the_convolution():
    image = of.Var("image", of.TensorType(["n", 2, 4, 4], "float32"))
    random = np.random.default_rng(0)
    weights, *terms = (
        of.const(random.uniform(0.5, 2, shape).astype("float32"))
        for shape in [(3, 2, 2, 2), 3, 3, 3, 3]
    )
    padded = ops.nn.pad(image, of.const(0.0), pad_width=[[0, 0], [0, 0], [1, 1], [0, 1]])
    normalized = ops.nn.batch_norm(ops.nn.conv2d(padded, weights), *terms)[0]
    assert simplified(normalized, (image,)) == ["nn.conv2d", "nn.bias_add"]


def test_a_batch_norm_stays_after_depthwise_weights_with_a_multiplier():
    image = of.Var("image", of.TensorType(["n", 2, 4, 4], "float32"))
    weights, term = (of.const(np.ones(shape, "float32")) for shape in [(2, 3, 1, 1), 6])
    filtered = ops.nn.conv2d(image, weights, groups=2, channels=6, kernel_size=[1, 1])
    normalized = ops.nn.batch_norm(filtered, term, term, term, term)[0]
    assert simplified(normalized, (image,)) == ["nn.conv2d", "nn.batch_norm"]


def test_quantized_constants_stay():
    stored = of.const(np.int32([1, 2, 3, 4]))
    weights = ops.qnn.dequantize(stored, of.const(0.5), of.const(0))
    assert simplified(ops.add(x, weights)) == ["qnn.dequantize", "add"]


def test_a_large_value_is_not_folded():
    large = ops.full(of.const(2.0), shape=[1 << 20], dtype="float32")
    assert calls(of.simplify(large)) == ["full"]


def test_only_the_simplifying_rewrites_of_a_set_apply():
    own = toy.ops
    report = []
    after = of.simplify(own.mul(own.neg(own.neg(x)), x), report=report)
    assert calls(after) == ["toy.mul"]
    assert [rewrite.name for rewrite, _ in report] == ["toy.cancel"]


def test_effects_are_neither_merged_nor_dropped():
    send = toy.ops.send
    body = of.Tuple([ops.shape_of(send(x)), send(x), send(x)])
    assert calls(of.simplify(of.Function([x], body))).count("toy.send") == 3


def test_what_is_simple_keeps_its_identity():
    function = of.infer_type(of.Function([x], ops.tanh(x)))
    assert of.simplify(function) is function


def test_a_long_chain_takes_no_stack():
    body = x
    for _ in range(20_000):
        body = ops.negative(ops.copy(body))
    assert calls(of.simplify(of.Function([x], body))) == []


def test_it_refuses_what_is_no_program():
    with pytest.raises(TypeError, match="an expression or a Module"):
        of.simplify("model.onnx")
