"""A set's ops in PyTorch: called, traced, compiled and exported."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend

import opforge as of

HERE = Path(__file__).parent
EXAMPLES = HERE.parent.parent / "examples"
ops = torch.ops.probe


def build(out, *sources):
    command = [sys.executable, "-m", "opforge_codegen", "build", *sources, "-o", out]
    subprocess.run(command, check=True)


@pytest.fixture(scope="module", autouse=True)
def probe(tmp_path_factory):
    out = tmp_path_factory.mktemp("probe")
    build(out, HERE / "probe/probe.yaml", HERE / "probe/kernels.cc")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(out)
        package = importlib.import_module("probe")
    with pytest.warns(UserWarning, match="probe.keyed: its field key is of type bytes"):
        of.torch.register(package)
    return package


def compiled(function):
    """The function, and what counts how often it is compiled."""
    counter = CompileCounterWithBackend("aot_eager")
    return torch.compile(function, fullgraph=True, dynamic=True, backend=counter), counter


class Net(torch.nn.Module):
    def __init__(self, forward):
        super().__init__()
        self.forward = forward
        self.eval()


def vector(*items):
    return torch.tensor(items, dtype=torch.float32)


def test_the_example(tmp_path):
    build(tmp_path, EXAMPLES / "llm/llm.yaml")
    build(tmp_path, EXAMPLES / "pytorch/logits.yaml", EXAMPLES / "pytorch/kernels.cc")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    printed = subprocess.check_output(
        [sys.executable, EXAMPLES / "pytorch/model.py"],
        env=os.environ | {"PYTHONPATH": path, "ORT_DISABLE_TELEMETRY": "1"},
        text=True,
    )
    assert "float32[batch, seq, 10]" in printed
    assert printed.count("agrees with eager") == 6


def test_only_a_set_can_be_registered_and_twice_is_once(probe):
    of.torch.register(probe)
    for other in ("probe", os, probe.ops):
        with pytest.raises(of.WrongTypeError, match="the package of an op set"):
            of.torch.register(other)


def test_fields_are_typed_arguments():
    assert str(ops.mix.default._schema) == (
        "probe::mix(Tensor x, Tensor? bias=None, float lambda_=0.001, bool negate=False,"
        ' str mode="sum", int[2] steps=[1, -2], ScalarType dtype=6, str? note=None, *, int times)'
        " -> Tensor"
    )
    x = vector(1000, 2000)
    assert ops.mix(x, times=2).tolist() == [1, 3]
    result = ops.mix(x, x, 1.0, True, "product", 3, torch.int32, times=2)
    assert (result.tolist(), result.dtype) == ([-991, -1991], torch.int32)


def test_none_stands_for_a_default_that_pytorch_cannot_parse():
    assert ops.tally(vector(0)).tolist() == [0]
    assert ops.tally(vector(0), ["a", "b"], [[1, 2]]).tolist() == [3]


def test_a_struct_is_flattened():
    x = vector(-50, 1, 50)
    assert ops.nn_clamp(x).tolist() == [-50, 1, 2]
    assert ops.nn_clamp(x, range_low=0).tolist() == [0, 1, 2]


def test_bad_calls_get_our_messages():
    with pytest.raises(ValueError, match=r"probe\.mix.*times"):
        ops.mix(vector(1), times=0)
    with pytest.raises(of.TypeCheckError, match="float32"):
        ops.positives(torch.ones(2, dtype=torch.int8))
    with pytest.raises(of.TypeCheckError, match="do not come out even"):
        ops.fold(torch.ones(5), 2)


def test_tuples_and_optionals():
    a, b = vector(1, 2), vector(3)
    assert ops.join([a, b]).tolist() == [1, 2, 3]
    assert [column.tolist() for column in ops.columns(torch.eye(2) * a)] == [[1, 0], [0, 2]]
    assert [column.tolist() for column in ops.columns(a[:, None])] == [[1, 2]]
    assert ops.both(a)[1] is None
    assert ops.both(a, b)[1].tolist() == [-3]


def test_views_are_read_as_their_values():
    x = torch.arange(6.0).reshape(2, 3)
    for view in (x.T, x[1], x[:, 1], x[:1].expand(4, 3), x[:0], torch._neg_view(x)):
        assert torch.equal(ops.plus(view, view), view + view)


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_in_place_copies_nothing(mode):
    total, x = vector(1, 2), vector(10, 20)
    with mode():
        assert ops.accumulate(total, x)[0].tolist() == [21, 12]
        assert (total.tolist(), total._version) == ([1, 2], 0)
        assert ops.accumulate_(total, x).tolist() == [total.data_ptr(), x.data_ptr()]
    assert (total.tolist(), total._version) == ([21, 12], 1)


def test_in_place_on_strided_or_shared_memory():
    whole = vector(1, 2, 3, 4)
    ops.accumulate_(whole[::2], vector(10, 20))
    assert whole.tolist() == [21, 2, 13, 4]
    ops.accumulate_(whole, whole)
    assert whole.tolist() == [25, 15, 15, 25]


@pytest.mark.parametrize(
    ("name", "args", "kwargs"),
    [
        ("mix", (torch.ones(2, 3),), {"times": 2, "dtype": torch.float64}),
        ("nn_clamp", (torch.ones(3),), {"range_high": 0.5}),
        ("fold", (torch.ones(6), 3), {}),
        ("plus", (torch.ones(2, 1), torch.ones(3)), {}),
        ("columns", (torch.ones(4, 2),), {}),
        ("join", ([torch.ones(2), torch.ones(3)],), {}),
        ("both", (torch.ones(2),), {}),
        ("positives", (vector(1, -1, 2),), {}),
        ("double", (torch.ones(2),), {}),
        ("double_", (torch.ones(2),), {}),
    ],
)
def test_opcheck(name, args, kwargs):
    report = torch.library.opcheck(getattr(ops, name).default, args, kwargs)
    assert set(report.values()) == {"SUCCESS"}


def test_sizes_stay_dynamic():
    def function(a, b):
        return ops.plus(ops.fold(ops.join([a, b, a, b]), a.shape[0] + b.shape[0]), a[:1])

    fast, counter = compiled(function)
    for sizes in (3, 4), (5, 9), (8, 2):
        a, b = map(torch.randn, sizes)
        assert torch.equal(fast(a, b), function(a, b))
    assert counter.frame_count == 1


def test_only_a_size_that_the_rule_needs_is_fixed():
    fast, counter = compiled(lambda x: ops.columns(x)[-1])
    for shape, compilations in ((4, 3), 1), ((7, 3), 1), ((7, 2), 2):
        x = torch.randn(shape)
        assert torch.equal(fast(x), x[:, -1])
        assert counter.frame_count == compilations


def test_export_keeps_the_conditions():
    net, dynamic = Net(lambda x: ops.fold(x, 3)), [{0: torch.export.Dim.DYNAMIC}]
    module = torch.export.export(net, (torch.ones(12),), dynamic_shapes=dynamic).module()
    assert module(torch.ones(21)).shape == (3, 7)
    with pytest.raises((AssertionError, RuntimeError), match=r"% 3|Mod\("):
        module(torch.ones(20))


def test_a_size_may_depend_on_the_data():
    fast, counter = compiled(lambda x: ops.fold(ops.positives(x), 2) * 2)
    assert fast(vector(1, -1, 2)).tolist() == [[2], [4]]
    assert fast(vector(1, 2, 3, 4, 0)).tolist() == [[2, 4], [6, 8]]
    assert counter.frame_count == 1


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_effects_and_changes_survive_compiling(mode):
    def function(total, x):
        ops.count(x)
        ops.stamp_(x.clone())
        ops.accumulate_(total, x)
        return x + 1

    total, x = vector(1, 2), vector(10, 20)
    before = ops.count(x)
    with mode():
        compiled(function)[0](total, x)
    assert (ops.count(x) - before, total.tolist()) == (3, [21, 12])


@pytest.mark.parametrize("wrap", [lambda f: f, lambda f: compiled(f)[0]], ids=["eager", "compiled"])
def test_a_gradient_is_an_error_only_when_asked_for(wrap):
    def in_place(x):
        total = torch.zeros(2)
        ops.accumulate_(total, x)
        return total

    for name, function in ("join", lambda x: ops.join([x]) + x), ("accumulate", in_place):
        result = wrap(function)(vector(1, 2).requires_grad_()).sum()
        assert result.item() == (6 if name == "join" else 3)
        with pytest.raises(NotImplementedError, match=f"probe::{name} has no gradient"):
            result.backward()


def test_other_ways_to_a_gradient_are_errors_too():
    x = vector(1, 2)
    with pytest.raises(of.UnsupportedError, match="probe::double has no gradient"):
        torch.func.jvp(ops.double, (x,), (x,))
    with pytest.raises(of.UnsupportedError, match="probe::double has no gradient"):
        torch.func.grad(lambda x: ops.double(x).sum())(x)


@pytest.mark.filterwarnings("ignore:these ops are left out")
def test_the_built_in_sets():
    of.torch.register(of.relay)
    of.torch.register(of.onnx)
    image, weight = torch.randn(1, 2, 6, 6), torch.randn(3, 2, 2, 2)
    expected = torch.nn.functional.conv2d(image, weight, stride=2)
    torch.testing.assert_close(torch.ops.relay.nn_conv2d(image, weight, strides=2), expected)
    torch.testing.assert_close(torch.ops.onnx.Conv(image, weight, strides=[2, 2]), expected)
    fast, _ = compiled(lambda x: torch.ops.relay.ones([x.shape[-1], 2], torch.bfloat16))
    torch.testing.assert_close(fast(image), torch.ones(6, 2, dtype=torch.bfloat16))


@pytest.mark.filterwarnings("ignore:Warning only once for all operators")
def test_a_user_adds_kernels_and_gradients():
    with pytest.raises(of.UnsupportedError, match="no kernel and no body"):
        ops.elsewhere(vector(1))
    torch.library.register_kernel("probe::elsewhere", "cpu", lambda x: x * 2)
    assert ops.elsewhere(vector(1)).tolist() == [2]
    torch.library.register_autograd("probe::elsewhere", lambda _, gradient: gradient * 2)
    x = vector(1).requires_grad_()
    ops.elsewhere(x).backward()
    assert x.grad.tolist() == [2]
    assert ops.fold(torch.empty(6, device="meta"), 2).shape == (2, 3)


def test_onnx_export(probe, tmp_path):
    def function(x):
        left, right = ops.columns(x)
        total = ops.both(left)[0]
        ops.accumulate_(total, right)
        joined = ops.nn_clamp(ops.join([total, left]))
        return ops.mix(joined, None, 0.5, True, "product", [2, 3], torch.float64, "é", times=2)

    program = torch.onnx.export(
        Net(function),
        (torch.randn(4, 2),),
        tmp_path / "net.onnx",
        dynamic_shapes=[{0: "n"}],
        custom_translation_table=of.torch.onnx_translations(probe),
    )
    assert program.model.opset_imports["org.example.probe"] == 3
    nodes = {node.op_type: node for node in program.model.graph if node.domain}
    assert list(nodes) == ["columns", "both", "accumulate", "join", "nn.clamp", "mix"]
    assert all(out.dtype and out.shape for node in nodes.values() for out in node.outputs)
    assert nodes["mix"].attributes["dtype"].value == 11

    model, x = of.onnx.load(tmp_path / "net.onnx"), torch.randn(7, 2)
    assert str(model["main"].checked_type.ret_type) == "float64[2 * n]"
    assert of.evaluate(model, x).tolist() == function(x).tolist()


@pytest.mark.parametrize("optimize", [False, True])
def test_onnx_export_of_effects_and_sizes_from_data(probe, tmp_path, optimize):
    def function(x):
        ops.count(x)
        return ops.positives(x), ops.count(x) - ops.count(x)

    path, x = tmp_path / "net.onnx", vector(1, -1, 2)
    table = of.torch.onnx_translations(probe)
    torch.onnx.export(Net(function), (x,), path, custom_translation_table=table, optimize=optimize)
    before = ops.count(x).item()
    kept, difference = of.evaluate(of.onnx.load(path), -x)
    assert (kept.tolist(), difference.item()) == ([1], -1)
    assert ops.count(x).item() == before + 4


def test_onnx_export_does_not_turn_none_into_the_default(probe):
    net, table = Net(lambda x: ops.shift(x, None)), of.torch.onnx_translations(probe)
    with pytest.raises(torch.onnx.OnnxExporterError, match="by is an attribute in ONNX"):
        torch.onnx.export(net, (vector(1),), custom_translation_table=table)


def test_a_nested_struct_is_not_taken_for_its_namesake_in_another_set(tmp_path, monkeypatch):
    # The set `onnx`, which is loaded, has a DropoutAttrs too.
    (tmp_path / "nest.yaml").write_text("""
      name: nest
      attrs:
        A: {doc: D., fields: {drop: {type: DropoutAttrs, default: {}, doc: D.}}}
        B: {doc: D., fields: {drop: {type: DropoutAttrs, doc: D.}}}
      ops:
        nest.a: {doc: D., attrs: A, inputs: {x: {doc: D.}}, rule: return x}
        nest.b: {doc: D., attrs: B, inputs: {x: {doc: D.}}, rule: return x}
    """)
    build(tmp_path, tmp_path / "nest.yaml")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.warns(UserWarning, match="nest.b: a required field holds one of"):
        of.torch.register(importlib.import_module("nest"))
    assert "float drop_rate=0.5" in str(torch.ops.nest.a.default._schema)
