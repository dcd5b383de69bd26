"""Mixes the accel ops with built-in ones, and runs the graph.

opforge build examples/accel examples/accel/kernels.cc -o out
PYTHONPATH=out python examples/accel/use.py
"""

import accel
import numpy as np

import opforge as of
from opforge import ops

tokens = of.Var("tokens", of.TensorType(["length", 8], "float32"))
weight = of.Var("weight", of.TensorType([8, 8], "float32"))

tiling = accel.attrs.Tiling(inner=accel.attrs.Tile(rows=4, columns=4, depth=4))
projected = accel.ops.tiled_matmul(tokens, weight, tiling=tiling)
heads = ops.transpose(ops.reshape(projected, newshape=[1, -1, 2, 4]), axes=[0, 2, 1, 3])
block = of.Function([tokens, weight], accel.ops.attention(heads, heads, heads, causal=True))

print(of.infer_type(block))
print("accel.tiled_matmul runs on the", projected.op.get_attr("AccelEngine"), "engine")

x = np.random.default_rng(0).normal(size=(5, 8)).astype(np.float32)
result = np.from_dlpack(of.evaluate(block, x, np.eye(8, dtype=np.float32)))

h = x.reshape(1, 5, 2, 4).transpose(0, 2, 1, 3)
scores = np.exp(h @ h.swapaxes(2, 3) / 2) * np.tri(5)
np.testing.assert_allclose(result, scores / scores.sum(-1, keepdims=True) @ h, atol=1e-5)
print("the result agrees with NumPy:", result.shape)
