"""Files as exporters write them, and files that are wrong."""

import numpy as np
import onnx
import pytest
from models import dims, load, model, result_type, runtime_outputs, saved
from onnx import TensorProto, helper, numpy_helper

import opforge as of


def test_shapes_are_exact_through_shape_arithmetic(tmp_path):
    proto = model("""g (float[batch, seq, 32] x) => (float[?, ?, ?, ?] y) {
        s = Shape<end=2>(x)
        tail = Constant<value_ints=[4, -1]>()
        target = Concat<axis=0>(s, tail)
        y = Reshape(x, target)
    }""")
    onnx.save(proto, tmp_path / "m.bin")
    module = of.load(tmp_path / "m.bin")
    assert result_type(module) == "float32[batch, seq, 4, 8]"
    assert module.versions == {"onnx": 18}
    assert dims(saved(module, tmp_path).graph.output[0]) == ["batch", "seq", 4, 8]
    assert of.evaluate(module, x=np.ones((2, 3, 32), "f4")).shape == (2, 3, 4, 8)


def test_unsorted_nodes_and_stale_types():
    proto = model("""g (float[2] x, bool c) => (float[7, 7] z) <int64[9] y> {
        z = If(c) <then_branch = t () => (float[2] a) { a = Neg(y) },
                   else_branch = e () => (float[2] b) { b = Identity(x) }>
        y = Abs(x)
    }""")
    module = load(proto)
    assert result_type(module) == "float32[2]"
    assert of.evaluate(module, [1.0, -2.0], True).tolist() == [-1, -2]


def test_dims_of_any_text_survive(tmp_path):
    proto = model("g (float[a, b, c, d] x) => (float[?, ?, ?, ?] y) { y = Relu(x) }")
    axes = proto.graph.input[0].type.tensor_type.shape.dim
    axes[0].dim_value, axes[1].dim_param, axes[2].dim_param = -1, "batch size", "max"
    axes[3].Clear()
    module = load(proto)
    assert result_type(module) == "float32[x_dim0, batch_size, size_max, x_dim3]"
    assert of.evaluate(module, np.ones((1, 2, 3, 4), "f4")).shape == (1, 2, 3, 4)
    copy = saved(module, tmp_path)
    assert copy.graph.input == proto.graph.input
    assert dims(copy.graph.output[0])[1:3] == ["batch size", "max"]


def test_an_expression_over_other_inputs_is_checked_unless_opaque():
    proto = model("""g (float[past] a, float[n] b, float["past + n"] mask) => (float[?] y) {
        y = Neg(mask)
    }""")
    arrays = [np.ones(size, "f4") for size in (2, 3, 4)]
    module = load(proto)
    assert any("n + past" in str(c) or "past + n" in str(c) for c in of.constraints(module))
    assert of.evaluate(module, *arrays[:2], np.ones(5, "f4")).shape == (5,)
    with pytest.raises(of.Error, match="cannot be 4"):
        of.evaluate(module, *arrays)
    assert of.evaluate(load(proto, opaque=["past + n"]), *arrays).shape == (4,)


def test_declared_types_fill_in_only_what_is_unknown():
    proto = model("""g (float[6] x, int64[2] s, int64[k] axes) => (float[?, ?] y, float[6] z)
        <float[2, 3] r> {
        r = Reshape(x, s)
        y = Neg(r)
        z = Squeeze(x, axes)
    }""")
    assert result_type(load(proto)) == "(float32[2, 3], float32[6])"


def test_an_output_that_was_traced_at_one_size_runs_at_others():
    proto = model("g (float[n] x) => (int64[1, 3] y) { y = NonZero(x) }")
    assert of.evaluate(load(proto), [0.0, 1.0]).tolist() == [[1]]


@pytest.mark.parametrize(("ir", "params"), [(3, ["x"]), (4, ["x", "w"])])
def test_an_initializer_that_is_an_input(ir, params, tmp_path):
    text = "g (float[1] x, float[1] w) => (float[1] y) <float[1] w = {2}> { y = Mul(x, w) }"
    proto = model(text, opset=8, ir=ir)
    module = of.fold_constants(load(proto))
    assert [param.name for param in module["main"].params] == params
    assert of.evaluate(module, x=[3.0]).tolist() == [6]
    if ir == 4:
        assert of.evaluate(module, x=[3.0], w=[5.0]).tolist() == [15]
    copy = saved(module, tmp_path)
    assert (copy.ir_version, copy.graph.input) == (ir, proto.graph.input)
    assert runtime_outputs(copy, x=np.float32([3])) == [[6]]


def test_a_branch_that_is_never_taken_may_be_wrong(tmp_path):
    proto = model("""g (float[n, 3] x) => (float[?, ?] y) <int64[1] one = {1}> {
        s = Shape<start=1>(x)
        c = Equal(s, one)
        y = If(c) <then_branch = t () => (float[?] a) { a = Squeeze(x, one) },
                   else_branch = e () => (float[?, ?] b) { b = Identity(x) }>
    }""")
    module = load(proto)
    assert result_type(module) == "float32[n, 3]"
    assert of.evaluate(module, [[1.0, 2.0, 3.0]]).tolist() == [[1, 2, 3]]
    branches = {a.name: a.g for a in saved(module, tmp_path).graph.node[-1].attribute}
    assert branches["then_branch"] == proto.graph.node[-1].attribute[0].g

    proto.graph.node[-1].attribute[1].g.output[0].name = ""
    with pytest.raises(of.Error, match="an output of a graph has no name"):
        load(proto)


def test_a_loop_keeps_the_dims_that_do_not_change():
    proto = model("""g (int64 count, float[n, 2] x) => (float[?, ?] y) {
        y = Loop(count, "", x)
            <body = b (int64 i, bool c, float[1, 1] v) => (bool d, float[1, 1] w) {
            d = Identity(c)
            w = Concat<axis=1>(v, x)
        }>
    }""")
    module = load(proto)
    assert module["main"].checked_type.ret_type.shape[0] == of.Dim("n")
    for count in (0, 2):
        inputs = {"count": np.array(count), "x": np.float32([[1, 2]])}
        assert of.evaluate(module, **inputs).tolist() == [[1, 2] * (count + 1)]


@pytest.mark.parametrize("code", [c for c in TensorProto.DataType.values() if c])
@pytest.mark.parametrize("raw", [False, True])
def test_every_dtype_in_both_encodings(code, raw, tmp_path):
    dtype = helper.tensor_dtype_to_np_dtype(code)
    array = (
        np.array(list("abcde"), object) if dtype.kind == "O" else np.array([1, 0, 1, 1, 1], dtype)
    )
    if code == TensorProto.FLOAT8E8M0:
        array = np.array([1, 2, 4, 1, 1], dtype)
    tensor = (
        numpy_helper.from_array(array, "w") if raw else helper.make_tensor("w", code, [5], array)
    )
    output = helper.make_tensor_value_info("w", code, [5])
    proto = helper.make_model(helper.make_graph([], "g", [], [output], [tensor]))
    module = load(proto)
    assert of.evaluate(module).tolist() == array.tolist()
    assert (
        numpy_helper.to_array(saved(module, tmp_path).graph.initializer[0]).tolist()
        == array.tolist()
    )


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('["sum"] y = Add(x, z)', ['node "sum"', "onnx.Add(float32[2], float32[3])", "broadcast"]),
        ("y = Reluu(x)", ['gives "y"', "Reluu", "'Relu'"]),
        ("y = Relu<alpha=1>(x)", ["no attribute alpha"]),
        ("y = Softmax<axis=0.5>(x)", ["axis", "0.5"]),
        ("y = Relu(x, z)", ["at most 1 inputs"]),
        ('y = Add("", z)', ["needs its input A"]),
        ("y = Relu(q)", ['nothing gives the value "q"']),
        ("y = Relu(q) q = Relu(y)", ["depends on itself"]),
        ("y = Relu(x) y = Relu(z)", ["defined twice"]),
        ("y, w = Relu(x)", ["no output 1"]),
        ("y = Gelu(x)", ["Gelu", "20"]),
        ("i = Cast<to=6>(x) y = Relu(i)", ["from version 14"]),
    ],
)
def test_a_wrong_model_names_the_node_and_the_reason(body, words):
    with pytest.raises(of.InvalidValueError) as caught:
        load(model(f"g (float[2] x, float[3] z) => (float[2] y) {{ {body} }}", opset=13))
    assert [word for word in words if word not in str(caught.value)] == []


@pytest.mark.parametrize("opset", [6, 30])
def test_an_opset_that_is_not_known(opset):
    with pytest.raises(of.InvalidValueError, match=f"version {opset} of onnx"):
        load(model("g (float[2] x) => (float[2] y) { y = Relu(x) }", opset=opset))


def test_every_truncation_is_refused():
    whole = model("g (float[2] x) => (float[2] y) { y = Relu(x) }").SerializeToString()
    assert of.onnx.load(whole)
    for size in range(len(whole)):
        with pytest.raises(of.InvalidValueError, match="not a whole ONNX model"):
            of.onnx.load(whole[:size])


def test_sizes_are_checked_before_memory_is_taken(tmp_path):
    proto = model("g () => (float[1] w) <float[1] w = {1}> {}")
    proto.graph.initializer[0].dims[:] = [2**40]
    with pytest.raises(of.InvalidValueError, match='"w"'):
        load(proto)
    with (tmp_path / "huge.onnx").open("wb") as file:
        file.write(b"\x08\x0a")
        file.truncate(2**31 + 5)
    with pytest.raises(of.InvalidValueError, match="at most 2147483647 bytes"):
        of.onnx.load(tmp_path / "huge.onnx")


def test_functions_that_call_themselves_are_refused():
    text = """g (float[2] x) => (float[2] y) { y = local.f(x) }
        <domain: "local", opset_import: ["": 18, "local": 1]> f (a) => (b) { b = local.f(a) }"""
    with pytest.raises(of.InvalidValueError, match="calls itself"):
        load(model(text, local=1))
