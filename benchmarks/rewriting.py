"""100 rewrites on 100,000 calls, beside onnxscript's rewriter.

Each rewrite joins one pair of ten ONNX ops in a call of a custom op. Only the rewriting is timed.
"""

from __future__ import annotations

import importlib
import itertools
import json
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import Any

from harness import Row, best, once, opforge, peer, print_rows

import opforge as of

CALLS = 100_000
UNARY = ("Abs", "Neg", "Exp", "Sqrt", "Relu", "Sigmoid", "Tanh", "Sin", "Cos", "Erf")
PAIRS = list(itertools.product(UNARY, repeat=2))
SHAPE = (4, 8)
OPSET = 23


def _chain() -> list[str]:
    """The ops in order. Each takes the result of the one before, and Add the input too."""
    random = Random(0)
    return [random.choice(UNARY) if random.random() < 0.5 else "Add" for _ in range(CALLS)]


def _schema() -> dict[str, object]:
    kind = {"type": "int", "doc": "Which pair of ops."}
    return {
        "name": "pairs",
        "uses": {"onnx": OPSET},
        "attrs": {"PairAttrs": {"doc": "Options.", "fields": {"kind": kind}}},
        "ops": {
            "pairs.Pair": {
                "doc": "Two ops in one.",
                "attrs": "PairAttrs",
                "inputs": {"x": {"doc": "The input."}},
                "rule": "return x",
            }
        },
        "rewrites": {
            f"join_{outer}_{inner}": {
                "doc": "Join two ops.",
                "match": f"return ops.onnx.{outer}(ops.onnx.{inner}(x))",
                "replace": f"return ops.pairs.Pair(x, kind={index})",
            }
            for index, (outer, inner) in enumerate(PAIRS)
        },
    }


def _ours(folder: Path) -> tuple[float, int]:
    """The time, and how many rewrites fired."""
    (folder / "pairs.yaml").write_text(json.dumps(_schema()))
    opforge("build", folder / "pairs.yaml", "-o", folder)
    sys.path.insert(0, str(folder))
    rewrites = importlib.import_module("pairs").rewrites
    x = of.Var("x", of.TensorType(SHAPE, "float32"))
    y: of.Expr = x
    for index, name in enumerate(_chain()):
        # As a loaded model has them, and as the peer's nodes do.
        span = of.Span("chain", name=f"node{index}", results=[f"v{index}"])
        y = of.Call(
            of.Op.get(f"onnx.{name}", version=OPSET), [y, x][: 1 + (name == "Add")], span=span
        )
    module = of.Module({"main": of.Function([x], y)}, versions={"onnx": OPSET})
    report: list[tuple[of.Rewrite, of.Expr]] = []
    of.apply_rewrites(module, rewrites, report=report)
    return best(lambda: of.apply_rewrites(module, rewrites)), len(report)


def _onnx_model(onnx: Any) -> Any:
    helper, nodes, last = onnx.helper, [], "x"
    for index, name in enumerate(_chain()):
        inputs, last = [last, "x"][: 1 + (name == "Add")], f"v{index}"
        nodes.append(helper.make_node(name, inputs, [last], f"node{index}"))
    ends = [[helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, SHAPE)] for n in ("x", last)]
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid("pairs", 1)]
    return helper.make_model(helper.make_graph(nodes, "chain", *ends), opset_imports=opsets)


def _onnxscript(fired: int) -> dict[str, float]:
    if peer("onnxscript") is None:
        return {}
    pattern = peer("onnxscript.rewriter.pattern")

    def rule(index: int, outer: str, inner: str) -> Any:
        return pattern.RewriteRule(
            lambda op, x: getattr(op, outer)(getattr(op, inner)(x)),
            lambda op, x: op.Pair(x, kind=index, _domain="pairs"),
        )

    rules = pattern.RewriteRuleSet([rule(index, *pair) for index, pair in enumerate(PAIRS)])
    model = peer("onnxscript").ir.from_proto(_onnx_model(peer("onnx")))
    counts: list[int] = []
    time = once(lambda: counts.append(rules.apply_to_model(model)))
    if counts != [fired]:
        sys.exit(f"onnxscript applied {counts[0]} rewrites, but opforge {fired}")
    return {"onnxscript": time}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        time, fired = _ours(Path(folder))
    work = f"{len(PAIRS)} rewrites on {CALLS:,} calls, applied {fired:,} times"
    print_rows([Row(work, time, _onnxscript(fired), {"onnxscript": 50})])
