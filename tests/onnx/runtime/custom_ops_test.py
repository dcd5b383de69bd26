"""A set's library as custom ops of ONNX Runtime."""

import kit
import numpy as np
import onnxruntime
import pytest
from models import model

import opforge as of

X = np.float32([1, -2])


def session(text, version=2):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.register_custom_ops_library(of.onnx.runtime_library(kit))
    proto = model(text, opset=21, kit=version)
    for output in proto.graph.output:
        output.ClearField("type")
    return onnxruntime.InferenceSession(proto.SerializeToString(), options)


def run(text, **inputs):
    return [output.tolist() for output in session(text).run(None, inputs)]


def test_fields_and_shapes():
    mixed = session("""g (float[n] x) => (float y) {
        y = kit.mix<factor=1.5, repeats=[2], mode="negated", to=7, double=1>(x)
    }""")
    (output,) = mixed.get_outputs()
    assert (output.type, output.shape) == ("tensor(int64)", ["2 * n"])
    assert mixed.run(None, {"x": X})[0].tolist() == [-3, 6, -3, 6]


@pytest.mark.parametrize("dtype", ["float16", "float", "double"])
def test_each_dtype(dtype):
    x = X.astype({"float": "f4"}.get(dtype, dtype))
    assert run(f"g ({dtype}[2] x) => (float y) {{ y = kit.mix<factor=2.0>(x) }}", x=x) == [[2, -4]]


def test_optional_inputs_and_sizes_that_depend_on_the_data():
    text = "g (float[n] x, float[n] z) => (float y, float p) {{ y, p = kit.sum({}) }}"
    z = np.float32([-1, 1])
    assert run(text.format("x"), x=X, z=z) == [[1, -2], [[0, 1]]]
    assert run(text.format("x, z"), x=X, z=z) == [[0, -1], [[1]]]


def test_an_input_of_unknown_rank():
    text = "g (float[] x) => (float s) <float[] y> { y = kit.mix<repeats=[2]>(x) s = Shape(y) }"
    assert run(text, x=X) == [[4]]


def test_an_input_that_is_left_out_before_another(tmp_path):
    x = of.Var("x", of.TensorType(["n"], "float32"))
    of.onnx.save(kit.ops.sum(x, None, x).total, tmp_path / "m.onnx")
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(of.onnx.runtime_library(kit))
    (total,) = onnxruntime.InferenceSession(tmp_path / "m.onnx", options).run(None, {"x": X})
    assert total.tolist() == [2, -4]


def test_lists_strings_and_packed_dtypes():
    words = np.array(["a\0b", "ü"], object)
    text = "g (float[2] x, string[2] s) => (float y) { y = kit.last(x, s) }"
    assert run(text, x=X, s=words) == [["a\0b", "ü"]]
    text = """g (float[3] x) => (float y) <float one = {1}> {
        q = QuantizeLinear<output_dtype=22>(x, one)
        r = kit.last(x, q)
        y = DequantizeLinear(r, one)
    }"""
    assert run(text, x=np.float32([-8, 3, 7])) == [[-8, 3, 7]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("kit.mix<factor=-1.0>(x)", "factor must be at least 0"),
        ('kit.mix<mode="other">(x)', "mode"),
        ('kit.mix<factor="big">(x)', "factor"),
        ("kit.mix<repeats=[1, 1]>(x)", "an axis for each of repeats"),
        ("kit.mix(i)", "x must have a float dtype"),
    ],
)
def test_a_bad_call_has_our_message(call, words):
    with pytest.raises(Exception, match=words):
        run(f"g (float[2] x, int32[1] i) => (float y) {{ y = {call} }}", x=X, i=np.int32([1]))


def test_an_earlier_meaning_is_not_run_as_the_newest():
    text = "g (float[2] x) => (float y) { y = kit.flip(x) }"
    assert run(text, x=X) == [[-1, 2]]
    with pytest.raises(Exception, match="flip"):
        session(text, version=1)
