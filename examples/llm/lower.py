"""Takes an ONNX model from a file to a program in which regions hold the accelerator's ops.

    opforge build examples/llm -o out
    PYTHONPATH=out python examples/llm/lower.py [MODEL.onnx]

Without a file, it first writes a small model in the way that exporters do.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import llm
import numpy as np

import opforge as of
from opforge.onnx import ops


def lower(model: of.Module) -> of.Module:
    fused = of.apply_rewrites(of.simplify(model), llm.rewrites)
    return of.partition(fused, runs_on_accelerator, "llm")


def runs_on_accelerator(call: of.Call) -> bool:
    return call.op.name.startswith("llm.") or call.op.name == "onnx.MatMul"


def write_model(path: Path, layers: int = 2, width: int = 8) -> None:
    """Feed-forward layers with RMS norms, and a `Tanh` that the accelerator lacks after each."""
    random = np.random.default_rng(0)

    def weights(*shape: int) -> of.Expr:
        return of.const(random.standard_normal(shape).astype("float32") / width**0.5)

    def linear(x: of.Expr, rows: int, columns: int) -> of.Expr:
        return ops.MatMul(x, ops.Transpose(weights(columns, rows)))

    def norm(x: of.Expr) -> of.Expr:
        x = ops.Cast(x, to="float32")
        squares = ops.ReduceMean(ops.Pow(x, 2.0), of.const([-1], "int64"))
        return weights(width) * (x * (1.0 / ops.Sqrt(squares + 1e-6)))

    tokens = of.Var("x", of.TensorType(["batch", "seq", width], "float32"))
    stream: of.Expr = tokens
    for _ in range(layers):
        normed = norm(stream)
        gate, up = linear(normed, width, 2 * width), linear(normed, width, 2 * width)
        update = linear(gate * ops.Sigmoid(gate) * up, 2 * width, width)
        stream = ops.Reshape(ops.Tanh(update), ops.Shape(stream)) + stream
    of.onnx.save(of.Function([tokens], norm(stream)), path)


def count_ops(function: of.Function) -> Counter[str]:
    callees = [node.op for node in of.post_order(function) if isinstance(node, of.Call)]
    return Counter(callee.name for callee in callees if isinstance(callee, of.Op))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(folder, "model.onnx")
        if len(sys.argv) == 1:
            write_model(path)
        model = of.onnx.load(path)
    lowered = lower(model)
    of.compare(model, lowered)
    for name in lowered:
        counts = sorted(count_ops(lowered[name]).items())
        print(f"{name}:", ", ".join(f"{count} {op}" for op, count in counts))


if __name__ == "__main__":
    main()
