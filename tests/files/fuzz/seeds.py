"""Writes the fuzzers' first inputs, into one folder per target under the folder that is given."""

import sys
from pathlib import Path
from random import Random

import aged  # noqa: F401  version_2.json needs it.
import numpy as np
import onnx
from drawing import ProgramDrawer, draw_attrs
from relay_builder import RelayFile, nd_array, params_file
from support import TESTDATA

import opforge as of


def draw_values(random):
    yield of.load(TESTDATA / "version_1.json")
    yield of.load(TESTDATA / "version_2.json")
    yield of.Op.get("add").op_type.ret_type
    for seed in range(40):
        module = ProgramDrawer(random).module(depth=1 + seed % 3)
        yield of.infer_type(module) if seed % 2 else module
    # With untyped inputs any attrs will do. Mutation gives them types, and so reaches the rules.
    for op in of.Op.list():
        attrs = op.attrs_type and draw_attrs(random, op.attrs_type)
        for type in None, of.TensorType([1, 2, "n", 4], "float32"):
            params = [of.Var(f"x{i}", type) for i in range(max(op.num_inputs, 1))]
            try:
                yield of.Function(params, of.Call(op, params, attrs))
            except of.Error:
                continue


def make_relay_json():
    """What the saved files lack: boxed numbers, spans, an index map and the prelude."""
    f = RelayFile()
    source = f.add("SourceName", repr_b64="AQAAAAAAAAAK")
    span = f.node("SequentialSpan", spans=f.array(f.node("Span", source_name=source, line=1)))
    index = f.node("tir.Var", dtype="int32", name=f.text("i"))
    indices = f.node("tir.IndexMap", initial_indices=f.array(index), final_indices=f.array(index))
    boxes = [f.add(f"runtime.Box{kind}", repr_str="1") for kind in ("Int", "Float", "Bool")]
    body = f.call("exp", f.constant(nd_array(np.ones(1))), span=span)
    return f.json(
        f.module(["List", "Option", "Tree"], main=f.function(body, k=f.array(indices, *boxes)))
    ).encode()


def make_onnx():
    """Each layout of the file: subgraphs, functions, other domains, and the kinds of tensor."""
    bodies = [
        "y = Relu(x)",
        "s = Shape(x) t = Concat<axis=0>(s, k) y = Reshape(x, t)",
        "a, b = Split<axis=1, num_outputs=2>(x) y = Slice(a, k, k)",
        "y = Conv<pads=[1, 1], strides=[2]>(v, v)",
        "c = Constant<value=bool {1}>() y = If(c) <"
        "then_branch = t () => (float[?] a) { a = Neg(x) },"
        " else_branch = e () => (float[?] b) { b = Abs(x) }>",
        'y = Loop(k, "", x) <body = b (int64 i, bool c, float[?] p) => (bool c, float[?] q) {'
        " q = Concat<axis=0>(p, p) }>",
        "y = Scan<num_scan_inputs=1, body = b (float[?] p) => (float[?] q) { q = Exp(p) }>(x)",
        "s = SplitToSequence(x) o = Optional(s) t = OptionalGetElement(o) y = SequenceAt(t, k)",
        "y = local.f<by=2.0>(x)",
        "y = other.Op<g = b () => (float[?] q) { q = Neg(x) }>(x)",
        'y = Constant<value_strings=["a", "b"]>()',
        "w = Constant<value=int4[3] {1, 2}>() y = Cast<to=1>(w)",
    ]
    function = """<domain: "local", opset_import: ["": 21]> f<by> (a) => (b) {
        b = LeakyRelu<alpha: float = @by>(a) }"""
    return [
        onnx.parser.parse_model(
            '<ir_version: 10, opset_import: ["": 21, "local": 1, "other": 1]>'
            'g (float[n, 4] x, float[1, 1, "n + 2"] v) => (float[?, ?] y) <int64[1] k = {1}>'
            f"{{ {body} }} {function * ('local' in body)}"
        ).SerializeToString()
        for body in bodies
    ]


def make_seeds():
    """For each target, the contents of its seeds."""
    values = list(draw_values(Random(0)))
    arrays = [(code, np.ones((2,) * (i % 3), code)) for i, code in enumerate("?bHiqefd")]
    return {
        "text": [of.to_text(value, types=False).encode() for value in values]
        + [path.read_bytes() for path in TESTDATA.glob("**/*.relay")],
        "json": [of.to_json(value).encode() for value in values],
        "relay_json": [make_relay_json(), *map(Path.read_bytes, TESTDATA.glob("tvm_*/*.json"))],
        "onnx": make_onnx(),
        "params": [params_file(arrays[start : start + 2]) for start in range(len(arrays) + 1)],
    }


if __name__ == "__main__":
    for target, seeds in make_seeds().items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / f"seed-{number}").write_bytes(seed)
