"""One rewrite serves every opset of an ONNX file, and the standard op for its pattern."""

import norms
import numpy as np
import onnx.parser
import pytest

import opforge as of

NORM = """
    two = Constant<value = float {2}>()
    floor = Constant<value = float {0.25}>()
    squares = Pow(x, two)
    mean = %s
    padded = Add(mean, floor)
    root = Sqrt(padded)
    inverse = Reciprocal(root)
    unit = Mul(x, inverse)
    y = Mul(unit, w)
"""


def load(opset, nodes):
    text = f"""<ir_version: 10, opset_import: ["": {opset}]>
        g (float[n, 2, 4] x, float[4] w) => (float[n, 2, 4] y) {{ {nodes} }}"""
    return of.onnx.load(onnx.parser.parse_model(text).SerializeToString())


def calls(module):
    return [node.op.name for node in of.post_order(module) if isinstance(node, of.Call)]


@pytest.mark.parametrize(
    ("opset", "nodes"),
    [
        (11, NORM % "ReduceMean<axes = [-1]>(squares)"),
        (17, NORM % "ReduceMean<axes = [2]>(squares)"),
        (18, "axes = Constant<value = int64[1] {-1}>()" + NORM % "ReduceMean(squares, axes)"),
        (25, "axes = Constant<value = int64[1] {-1}>()" + NORM % "ReduceMean(squares, axes)"),
        (23, "y = RMSNormalization<epsilon = 0.25>(x, w)"),
    ],
)
def test_a_norm_is_found(opset, nodes):
    before = load(opset, nodes)
    after = of.apply_rewrites(before, norms.rewrites)
    assert calls(after) == ["norms.Unit"]
    assert after["main"].body.span.results == ("y",)
    x, w = np.arange(24, dtype=np.float32).reshape(3, 2, 4), np.float32([1, 2, 3, 4])
    expected = x / np.sqrt((x * x).mean(-1, keepdims=True) + 0.25) * w
    np.testing.assert_allclose(of.evaluate(after, x, w), expected, rtol=1e-5)


def test_an_op_that_meant_something_else_is_left_alone():
    new, old = load(13, "y = Softmax(x)"), load(11, "y = Softmax<axis = 1>(x)")
    assert calls(of.apply_rewrites(new, norms.rewrites)) == ["norms.Shares"]
    assert calls(of.apply_rewrites(old, norms.rewrites)) == ["onnx.Softmax"]


def test_subgraphs_are_rewritten():
    branches = """
        flag = Constant<value = bool {1}>()
        y = If(flag) <then_branch = a () => (float[n, 2, 4] p) { p = Softmax(x) },
                      else_branch = b () => (float[n, 2, 4] q) { q = Neg(x) }>"""
    after = of.apply_rewrites(load(21, branches), norms.rewrites)
    assert sorted(calls(after)) == ["norms.Shares", "onnx.If", "onnx.Neg"]
