"""The graph of 10,000 calls beside ONNX: building, files, importing and memory."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from harness import Row, best, peer, print_rows, relay, run, size

import opforge as of
from opforge import ops

CALLS = 10_000
SHAPE = (1, 8, 16, 16)


def chain(calls: int, shape: Sequence[int | str] = SHAPE) -> of.Function:
    """add, relu, transpose and reshape in turn. A named dim is kept by reshape's code 0."""
    x = of.Var("x", of.TensorType(shape, "float32"))
    newshape = [dim if isinstance(dim, int) else 0 for dim in shape]
    y: of.Expr = x
    for _ in range(calls // 4):
        y = ops.add(y, x)
        y = ops.nn.relu(y)
        y = ops.transpose(y, axes=[0, 1, 3, 2])
        y = ops.reshape(y, newshape=newshape)
    return of.Function([x], y)


def _onnx_chain(onnx: Any) -> Any:
    helper, nodes, last = onnx.helper, [], "x"
    for i in range(0, CALLS, 4):
        a, b, c, d = f"v{i}", f"v{i + 1}", f"v{i + 2}", f"v{i + 3}"
        nodes.append(helper.make_node("Add", [last, "x"], [a]))
        nodes.append(helper.make_node("Relu", [a], [b]))
        nodes.append(helper.make_node("Transpose", [b], [c], perm=[0, 1, 3, 2]))
        nodes.append(helper.make_node("Reshape", [c, "shape"], [d]))
        last = d
    ends = [[helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, SHAPE)] for n in ("x", last)]
    shape = helper.make_tensor("shape", onnx.TensorProto.INT64, [len(SHAPE)], SHAPE)
    return helper.make_model(helper.make_graph(nodes, "chain", *ends, initializer=[shape]))


def _onnx_times() -> dict[str, float]:
    onnx = peer("onnx")
    if onnx is None:
        return {}

    def infer(model: Any) -> Any:
        return onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)

    model = _onnx_chain(onnx)
    text = onnx.printer.to_text(model)
    work: dict[str, Callable[[], object]] = {
        "build": lambda: infer(_onnx_chain(onnx)),
        "print": lambda: onnx.printer.to_text(model),
        "parse": lambda: infer(onnx.parser.parse_model(text)),
    }
    return {name: best(step) for name, step in work.items()}


def _import_time(module: str) -> float:
    script = (
        f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    )
    return min(float(run(sys.executable, "-c", script)) for _ in range(6))


def _bytes_per_call() -> float:
    """In a new process, where no freed memory is there to be used again."""
    calls = 400_000
    script = f"""
import os, sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
from graphs import chain
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
chain(4)
before = resident()
function = chain({calls})
print(resident() - before)
"""
    return int(run(sys.executable, "-c", script)) / calls


def main() -> None:
    onnx = _onnx_times()

    def beside_onnx(work: str, step: Callable[[], object], key: str, target: float) -> Row:
        peers = ({"ONNX": onnx[key]} if onnx else {}) | relay(key)
        return Row(work, best(step), peers, {"ONNX": target})

    module = of.infer_type(of.Module(chain(CALLS)))
    json, text = of.to_json(module), of.to_text(module)
    packages = {"ONNX": "onnx", "TVM FFI": "tvm_ffi"}
    imports = {name: _import_time(package) for name, package in packages.items() if peer(package)}
    print_rows(
        [
            beside_onnx("build and infer", lambda: of.infer_type(chain(CALLS)), "build", 10),
            Row("save as JSON", best(lambda: of.to_json(module)), relay("save"), {"Relay": 30}),
            Row("load from JSON", best(lambda: of.from_json(json)), relay("load"), {"Relay": 30}),
            Row("size of the JSON", len(json), relay("size"), {"Relay": 5}, unit=size),
            beside_onnx("print as text", lambda: of.to_text(module), "print", 2),
            beside_onnx("parse and check", lambda: of.infer_type(of.parse(text)), "parse", 4),
            Row("import the package with all ops", _import_time("opforge"), imports, {"ONNX": 5}),
            Row("memory per call, with type and attrs", _bytes_per_call(), limit=200, unit=size),
        ]
    )
