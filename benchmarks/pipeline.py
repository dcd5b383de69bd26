"""The way from an ONNX file to a partitioned program, at a usual size and at ten times it.

The model is a made-up transformer with named sizes, whose shapes are computed as an exporter does.
"""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Callable

import numpy as np
from harness import best, opforge, print_table, seconds

import opforge as of

_LAYERS = (24, 240, 2400)
_WIDTH, _HEADS = 16, 4


def _model(layers: int) -> of.Function:
    ops, random = of.onnx.ops, np.random.default_rng(0)

    def integers(*numbers: int) -> of.Expr:
        return of.const(np.array(numbers, "int64"))

    def linear(x: of.Expr) -> of.Expr:
        return ops.MatMul(x, random.standard_normal((_WIDTH, _WIDTH), "float32") / _WIDTH)

    def reshape(x: of.Expr, *last: int) -> of.Expr:
        sizes = [ops.Gather(ops.Shape(x), integers(axis)) for axis in range(2)]
        return ops.Reshape(x, ops.Concat([*sizes, integers(*last)], axis=0))

    def heads(x: of.Expr, order: list[int]) -> of.Expr:
        return ops.Transpose(reshape(linear(x), _HEADS, _WIDTH // _HEADS), perm=order)

    x = of.Var("x", of.TensorType(["batch", "seq", _WIDTH], "float32"))
    y: of.Expr = x
    for _ in range(layers):
        normed = ops.Div(y, ops.Sqrt(ops.ReduceMean(ops.Pow(y, 2.0), integers(-1)) + 1e-6))
        scores = ops.MatMul(heads(normed, [0, 2, 1, 3]), heads(normed, [0, 2, 3, 1]))
        mixed = ops.MatMul(ops.Softmax(scores), heads(normed, [0, 2, 1, 3]))
        y = ops.Add(y, linear(reshape(ops.Transpose(mixed, perm=[0, 2, 1, 3]), _WIDTH)))
    return of.Function([x], y)


def _steps(layers: int) -> dict[str, Callable[[], object]]:
    of.onnx.save(_model(layers), "in.onnx")
    model = of.onnx.load("in.onnx")
    simple = of.simplify(model)
    return {
        "build": lambda: _model(layers),
        "load and infer": lambda: of.onnx.load("in.onnx"),
        "save": lambda: of.onnx.save(model, "out.onnx"),
        "constraints": lambda: of.constraints(model),
        "simplify": lambda: of.simplify(model),
        "partition": lambda: of.partition(model, lambda call: call.op.name != "onnx.Softmax"),
        "compare": lambda: of.compare(model, simple),
        "opforge infer": lambda: opforge("infer", "in.onnx"),
        "opforge simplify": lambda: opforge("simplify", "in.onnx", "-o", "out.onnx"),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        columns = [
            {name: seconds(best(step, 0.1)) for name, step in _steps(layers).items()}
            for layers in _LAYERS
        ]
    print_table(
        ["work", *(f"{layers:,} layers" for layers in _LAYERS)],
        [[name, *(column[name] for column in columns)] for name in columns[0]],
    )
