"""Runs one PyTorch model with custom ops eagerly, compiled, in opforge and in ONNX Runtime.

opforge build examples/llm/llm.yaml -o out
opforge build examples/pytorch/logits.yaml examples/pytorch/kernels.cc -o out
ORT_DISABLE_TELEMETRY=1 PYTHONPATH=out python examples/pytorch/model.py
"""

import tempfile
from pathlib import Path

import llm
import logits
import numpy as np
import onnxruntime
import torch

import opforge as of

WIDTH = 16

of.torch.register(llm)
of.torch.register(logits)


class Block(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first_gain = torch.nn.Parameter(torch.rand(WIDTH))
        self.second_gain = torch.nn.Parameter(torch.rand(WIDTH))
        self.mix = torch.nn.Linear(WIDTH, WIDTH)
        self.head = torch.nn.Linear(WIDTH, 10)

    def forward(self, x):
        mixed = self.mix(torch.ops.llm.rms_norm(x, self.first_gain, epsilon=1e-5))
        normed, stream = torch.ops.llm.add_rms_norm(mixed, x, self.second_gain)
        return torch.ops.logits.soft_cap(self.head(normed), limit=0.5), stream


def main(path):
    torch.manual_seed(0)
    block = Block().eval()
    compiled = torch.compile(block, fullgraph=True, dynamic=True)

    torch.onnx.export(
        block,
        (torch.randn(2, 5, WIDTH),),
        path,
        dynamic_shapes=[{0: "batch", 1: "seq"}],
        custom_translation_table=of.torch.onnx_translations(llm)
        | of.torch.onnx_translations(logits),
        verbose=False,
    )
    model = of.onnx.load(path)
    print("exported:", model["main"].checked_type)

    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(of.onnx.runtime_library(llm))
    options.register_custom_ops_library(of.onnx.runtime_library(logits))
    session = onnxruntime.InferenceSession(path, options)

    for batch, seq in (2, 5), (3, 7):
        x = torch.randn(batch, seq, WIDTH)
        with torch.no_grad():
            eager = block(x)
            others = {
                "compiled": compiled(x),
                "opforge": of.evaluate(model, x=x),
                "ONNX Runtime": session.run(None, {"x": x.numpy()}),
            }
        for name, results in others.items():
            for result, expected in zip(results, eager, strict=True):
                np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-5)
            print(f"batch {batch}, seq {seq}: {name} agrees with eager")
        # The second size must run on what was compiled for the first.
        torch.compiler.set_stance("fail_on_recompile")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "block.onnx")
