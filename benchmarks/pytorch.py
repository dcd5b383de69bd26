"""A small op called from PyTorch, beside `torch.library.custom_op` around the same kernel."""

from __future__ import annotations

import importlib
import sys
import tempfile

from harness import ROOT, Row, opforge, peer, per_call, print_rows

import opforge as of
from opforge import _native


def main() -> None:
    torch = peer("torch")
    if torch is None:
        print("PyTorch is not installed.\n")
        return
    with tempfile.TemporaryDirectory() as out:
        example = ROOT / "examples/pytorch"
        opforge("build", example / "logits.yaml", example / "kernels.cc", "-o", out)
        sys.path.append(out)
        of.torch.register(importlib.import_module("logits"))

    # The peer gets the cheapest way to the kernel that there is, so only the wrapping differs.
    run = _native.Runner(of.Op.get("logits.soft_cap"), torch.Tensor.__dlpack_c_exchange_api__).run
    custom = torch.library.custom_op(
        "peer::soft_cap",
        lambda *args: run(args, {}),
        mutates_args=(),
        schema="(Tensor x, float limit=30.0) -> Tensor",
    )
    ours, x = torch.ops.logits.soft_cap, torch.randn(8)
    assert torch.equal(ours(x, limit=2.0), custom(x, limit=2.0))

    def row(work: str, call: str) -> Row:
        peers = {"custom_op": per_call(call, op=custom, x=x)}
        return Row(work, per_call(call, op=ours, x=x), peers, {"custom_op": 2})

    print_rows(
        [
            row("call an op on 8 numbers from PyTorch", "op(x)"),
            row("the same with a field", "op(x, limit=2.0)"),
        ]
    )
