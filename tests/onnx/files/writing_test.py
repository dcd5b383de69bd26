"""Nothing of a model is lost, and programs that came from elsewhere become valid models."""

import numpy as np
import onnx
import pytest
from models import dims, load, model, nodes, result_type, runtime_outputs, saved
from onnx import helper, numpy_helper

import opforge as of
from opforge.onnx import ops

X = np.float32([1, -2])

FUNCTIONS = """g (float[n] x) => (float[n] y) {
    a = local.scale<by=2.0>(x)
    y = local.twice(a)
}
<domain: "local", opset_import: ["": 18]> scale<by: float = 3.0> (v) => (w) {
    k = Constant<value_float: float = @by>()
    w = Mul(v, k)
}
<domain: "local", opset_import: ["": 18, "local": 1]> twice (v) => (w) {
    u = local.scale(v)
    w = local.scale(u)
}
<domain: "local", opset_import: ["": 18]> idle (v) => (w) { w = Neg(v) }"""


@pytest.fixture(params=["directly", "through JSON"])
def copy(request, tmp_path):
    def run(proto):
        module = load(proto)
        if request.param != "directly":
            module = of.from_json(of.to_json(module))
        return saved(module, tmp_path)

    return run


def test_names_metadata_and_unused_parts_survive(copy):
    proto = model("""g (float[2] x, bool c) => (float[2] y) <float[1] idle = {7}, float hi = {0}> {
        ["first"] a = Clip(x, "", hi)
        ["unused"] u, "" = Dropout(a, "", "")
        ["k"] k = Constant<value_floats=[1.0, 2.0]>()
        only_inside = Neg(a)
        y = If(c) <then_branch = t () => (float[2] p) { dead = Abs(x) p = Add(only_inside, k) },
                   else_branch = e () => (float[2] p) { p = Identity(x) }>
    }""")
    graph = proto.graph
    graph.value_info.append(helper.make_tensor_value_info("a", 1, [2]))
    marked = [
        proto,
        graph,
        graph.node[0],
        graph.input[0],
        graph.initializer[0],
        graph.value_info[0],
    ]
    for part in marked:
        part.doc_string = "Words."
        helper.set_metadata_props(part, {"z": "1", "a": "2"})
    proto.producer_name, proto.model_version = "tool", 5

    again = copy(proto)
    assert nodes(again.graph) == nodes(graph)
    named = {node.name or node.op_type: node for node in again.graph.node}
    assert (named["first"], named["k"]) == (graph.node[0], graph.node[2])
    assert [nodes(a.g) for a in named["If"].attribute] == [
        nodes(a.g) for a in graph.node[4].attribute
    ]
    assert (again.graph.input, again.graph.output) == (graph.input, graph.output)
    assert graph.value_info[0] in again.graph.value_info
    (idle,) = (tensor for tensor in again.graph.initializer if tensor.name == "idle")
    assert idle.metadata_props == graph.initializer[0].metadata_props
    assert (again.graph.doc_string, again.graph.metadata_props) == ("Words.", graph.metadata_props)
    assert runtime_outputs(again, x=X, c=np.array(True)) == [[1, 4]]
    again.ClearField("graph")
    proto.ClearField("graph")
    assert again == proto


def test_sparse_initializers_stay_sparse(copy):
    proto = model("g (float[2, 2] x) => (float[2, 2] y) { y = Add(x, w) }")
    values, places = (
        numpy_helper.from_array(X, "w"),
        numpy_helper.from_array(np.int64([[0, 1], [1, 0]])),
    )
    proto.graph.sparse_initializer.append(helper.make_sparse_tensor(values, places, [2, 2]))
    assert of.evaluate(load(proto), np.zeros((2, 2), "f4")).tolist() == [[0, 1], [-2, 0]]
    (sparse,) = copy(proto).graph.sparse_initializer
    assert numpy_helper.to_array(sparse.values).tolist() == [1, -2]
    assert numpy_helper.to_array(sparse.indices).tolist() == [1, 2]


def test_local_functions_come_back_as_they_were(copy):
    proto = model(FUNCTIONS, local=1)
    assert result_type(load(proto)) == "float32[n]"
    assert of.evaluate(load(proto), X).tolist() == [18, -36]
    again = copy(proto)
    assert list(again.graph.node) == list(proto.graph.node)
    assert sorted(map(str, again.functions)) == sorted(map(str, proto.functions))


def test_a_local_function_that_a_pass_changed_is_written_anew(tmp_path):
    def add_instead(node):
        match node:
            case of.Call(of.Op("onnx.Mul"), args):
                return ops.Add(*args)

    again = saved(of.rewrite(load(model(FUNCTIONS, local=1)), add_instead), tmp_path)
    assert runtime_outputs(again, x=X) == [[9, 6]]


def test_a_node_of_an_unknown_domain_is_carried(copy):
    proto = model(
        """g (float[n] x) => (float[?] y) <float[n, 4] a, float[?] c> {
        ["mine"] a = my.Spread<copies=4, body = b () => (float[?] q) { q = Neg(x) }>(x)
        t = Transpose(a)
        b = my.Silent(t)
        c = Relu(b)
        y = Concat<axis=0>(c, x)
    }""",
        my=3,
    )
    again = copy(proto)
    assert list(again.graph.node) == list(proto.graph.node)
    assert again.opset_import == proto.opset_import
    assert {v.name: dims(v) for v in again.graph.value_info}["t"] == [4, "n"]


def test_running_such_a_node_names_its_domain():
    proto = model("g (float[2] x) => (float[2] y) { y = my.Op(x) }", my=1)
    with pytest.raises(of.UnsupportedError, match=r"my\.Op cannot run"):
        of.evaluate(load(proto), X)


def test_random_ops_keep_their_order(copy):
    proto = model("""g () => (float[1] y) {
        a = RandomNormal<shape=[1]>()
        b = RandomUniform<shape=[1]>()
        c = RandomNormal<shape=[1]>()
        y = Sub(c, a)
    }""")
    assert [node.output[0] for node in copy(proto).graph.node] == list("abcy")


def test_a_program_that_was_built_here(tmp_path):
    x = of.Var("x", of.TensorType(["n"], "float32"))
    c = of.Var("c", of.TensorType([], "bool"))
    v = of.Var("v", x.checked_type)
    negated = of.Function([v], ops.Neg(v))(x)
    both = ops.Concat([x, of.If(c, negated, ops.Add(x, 1.0))], axis=0)
    proto = saved(of.Function([x, c], of.Tuple([both, both, x])), tmp_path)
    assert dims(proto.graph.output[0]) == ["2 * n"]
    assert runtime_outputs(proto, x=X, c=np.array(True)) == [[1, -2, -1, 2]] * 2 + [[1, -2]]


def test_a_partitioned_loop(tmp_path):
    proto = model("""g (float[n] x) => (float[?] y) <int64 rounds = {2}> {
        step = Abs(x)
        y = Loop(rounds, "", x) <body = b (int64 i, bool c, float[?] s) => (bool d, float[?] t) {
            d = Identity(c)
            t = Add(s, step)
        }>
    }""")
    again = saved(of.partition(load(proto), lambda call: True), tmp_path)
    assert [node.op_type for node in again.graph.node if not node.domain] == ["Loop"]
    assert runtime_outputs(again, x=X) == [[3, 2]]


def test_an_integer_constant_in_a_function_needs_opset_9(tmp_path):
    proto = model(
        "g (float[n] x) => (float[?, ?] y) <int64[2] s = {-1, 1}> { y = Reshape(x, s) }", opset=7
    )
    again = saved(of.partition(load(proto), lambda call: True), tmp_path)
    assert again.opset_import[0].version == 9
    assert runtime_outputs(again, x=X) == [[[1], [-2]]]


def test_saving_upgrades_the_whole_program(tmp_path):
    proto = model("g (float[2] x) => (float[1] y) { y = ReduceMean<axes=[0]>(x) }", opset=11, ir=6)
    module = load(proto)
    assert saved(module, tmp_path).opset_import[0].version == 11
    main = module["main"]
    again = saved(
        module.with_function("main", of.Function(main.params, ops.Gelu(main.body))), tmp_path
    )
    assert (again.opset_import[0].version, again.ir_version) == (20, 9)
    assert runtime_outputs(again, x=np.float32([20, 40])) == [[30]]


def test_an_upgrade_leaves_nothing_in_the_old_opset(tmp_path):
    proto = model(
        """g (float[2] x) => (float[2] y) <bool c = {0}> {
            y = If(c) <then_branch = t () => (float[2] a) { a = Squeeze<axes=[0]>(x) },
                       else_branch = e () => (float[2] b) { b = Neg(x) }>
        }
        <domain: "local", opset_import: ["": 11]> idle (v) => (w) { w = Unsqueeze<axes=[0]>(v) }""",
        opset=11,
        local=1,
    )
    assert runtime_outputs(saved(load(proto), tmp_path, opset=18), x=X) == [[-1, 2]]


def test_the_subgraphs_of_an_unknown_node_do_not_change_their_meaning(tmp_path):
    proto = model(
        """g (float[2, 2, 2] x) => (float[2, 2, 2] y) {
            y = my.Op<body = b () => (float[2, 2, 2] q) { q = Softmax(x) }>(x)
        }""",
        opset=11,
        my=1,
    )
    with pytest.raises(of.InvalidValueError, match="subgraphs cannot be upgraded"):
        saved(load(proto), tmp_path, opset=13)


def test_a_branch_that_was_not_read_cannot_move_into_a_region(tmp_path):
    proto = model("""g (float[2] x) => (float[2] y) <bool c = {0}, int64[1] axes = {0}> {
        y = If(c) <then_branch = t () => (float[2] a) { a = Squeeze(x, axes) },
                   else_branch = e () => (float[2] b) { b = Neg(x) }>
    }""")
    with pytest.raises(of.InvalidValueError, match="must stay in its If"):
        saved(of.partition(load(proto), lambda call: call.op.name != "onnx.If"), tmp_path)


def weighty():
    proto = model("g (float[20000] x) => (float[20000] y) { y = Add(x, w) }")
    proto.graph.initializer.append(numpy_helper.from_array(np.arange(20000, dtype="f4"), "w"))
    return proto


def last_result(path, **options):
    return of.evaluate(of.onnx.load(path, **options), np.ones(20000, "f4")).tolist()[-1]


def test_inline_weights_outlive_the_file(tmp_path):
    onnx.save(weighty(), tmp_path / "m.onnx")
    module = of.onnx.load(tmp_path / "m.onnx")
    with (tmp_path / "m.onnx").open("r+b") as file:
        file.write(bytes(80000))
    assert saved(module, tmp_path).graph.initializer == weighty().graph.initializer


def test_external_data_stays_external_and_is_replaced_with_its_model(tmp_path):
    path = tmp_path / "m.onnx"
    of.onnx.save(load(weighty()), path, external_data=True)
    for _ in range(2):
        of.save(of.load(path), path)
    assert path.stat().st_size < 1000 and len(list(tmp_path.iterdir())) == 2
    assert last_result(path) == last_result(path, mmap=False) == 20000
    assert numpy_helper.to_array(onnx.load(path).graph.initializer[0])[-1] == 19999
    with pytest.raises(of.InvalidValueError, match="given as a path"):
        of.onnx.load(path.read_bytes())


def test_external_data_is_read_only_from_the_models_folder(tmp_path):
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots/main"
    blobs.mkdir()
    snapshot.mkdir(parents=True)
    onnx.save(weighty(), blobs / "1", save_as_external_data=True, location="w.bin")
    (blobs / "w.bin").rename(blobs / "2")
    (snapshot / "m.onnx").symlink_to("../../blobs/1")
    (snapshot / "w.bin").symlink_to("../../blobs/2")
    assert last_result(snapshot / "m.onnx") == 20000

    proto = onnx.load(blobs / "1", load_external_data=False)
    for location in "w.bin", "../../blobs/2", str(blobs / "2"):
        proto.graph.initializer[0].external_data[0].value = location
        (snapshot / "plain.onnx").write_bytes(proto.SerializeToString())
        with pytest.raises(of.InvalidValueError, match="not within the model's folder"):
            of.onnx.load(snapshot / "plain.onnx")

    (blobs / "2").write_bytes(bytes(100))
    with pytest.raises(of.Error, match='"w"'):
        of.onnx.load(snapshot / "m.onnx")


def test_operators_on_bare_variables_are_saved_as_the_ops_of_onnx(tmp_path):
    x, y = (of.Var(name, of.TensorType([2], "float32")) for name in "xy")
    proto = saved(of.Function([x, y], ops.Relu(-(x + y) * (x - y) / 2)), tmp_path)
    assert {node.domain for node in proto.graph.node} == {""}
    assert runtime_outputs(proto, x=X, y=np.float32([3, 1])) == [[4, 0]]
