"""The ops of a user's set in ONNX files."""

import microsoft
import numpy as np
import pytest
from models import load, model, result_type, runtime_outputs, saved
from onnx.reference import ReferenceEvaluator

import opforge as of

X = np.float32([[1, -2], [0.5, 3]])


def test_a_loaded_set_gives_its_domain_rules_and_bodies(tmp_path):
    proto = model(
        """g (float[n, 2] x) => (float[?, ?] y) <float[2] w = {1, 2}> {
        a = com.microsoft.BiasGelu(x, w)
        b = com.microsoft.QuickGelu<alpha=0.5>(a)
        y = Transpose(b)
    }""",
        opset=20,
        com_microsoft=1,
    )
    module = load(proto)
    assert result_type(module) == "float32[2, n]"
    wanted = runtime_outputs(proto, x=X)
    np.testing.assert_allclose([of.evaluate(module, X)], wanted, atol=1e-5)

    # The bodies are written as local functions, for runtimes that lack the domain.
    again = saved(module, tmp_path)
    assert [node.op_type for node in again.graph.node] == ["BiasGelu", "QuickGelu", "Transpose"]
    np.testing.assert_allclose(ReferenceEvaluator(again).run(None, {"x": X}), wanted, atol=1e-5)
    assert saved(load(again), tmp_path) == again


def test_calls_whose_bodies_differ_get_overloads(tmp_path):
    x = of.Var("x", of.TensorType(["n", 2], "float32"))
    y = x
    for alpha in 1.0, 2.0, 1.0:
        y = microsoft.ops.QuickGelu(y, alpha=alpha)
    proto = saved(y, tmp_path)
    assert len(proto.functions) == 2
    wanted = of.evaluate(of.Function([x], y), X)
    for part in [*proto.graph.node, *proto.functions, *proto.opset_import]:
        part.domain = part.domain.replace("com.microsoft", "unheard.of")
    np.testing.assert_allclose(runtime_outputs(proto, x=X), [wanted], atol=1e-6)


def test_a_newer_version_of_the_domain_is_refused():
    text = "g (float[2] x) => (float[2] y) { y = com.microsoft.QuickGelu(x) }"
    with pytest.raises(of.InvalidValueError, match="version 2 of microsoft"):
        load(model(text, com_microsoft=2))
