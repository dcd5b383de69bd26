"""ONNX models from file to file, beside ONNX's own tools, and a model with 2 GB of weights."""

from __future__ import annotations

import contextlib
import functools
import io
import logging
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import harness
import numpy as np
from harness import Row, best, peer, print_rows

import opforge as of

Step = Callable[[str, str], object]

# Run in a process of its own, which prints its seconds and its peak of resident memory.
_LARGE = """
import re, time
{imports}
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
print(1024 * int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]))
"""


def _inferrers() -> dict[str, Step]:
    steps: dict[str, Step] = {"opforge": lambda a, b: of.onnx.save(of.onnx.load(a), b)}
    onnx, ir = peer("onnx"), peer("onnx_ir")
    if onnx:
        steps["ONNX, not symbolic"] = functools.partial(
            onnx.shape_inference.infer_shapes_path, data_prop=True
        )
    if runtime := peer("onnxruntime.tools.symbolic_shape_infer"):
        infer = runtime.SymbolicShapeInference.infer_shapes
        steps["ONNX Runtime"] = lambda a, b: onnx.save(infer(onnx.load(a), auto_merge=True), b)
    if symbolic := peer("onnx_shape_inference"):
        steps["onnx-shape-inference"] = lambda a, b: ir.save(
            symbolic.infer_symbolic_shapes(ir.load(a)), b
        )
    return steps


def _simplifiers() -> dict[str, Step]:
    steps: dict[str, Step] = {"opforge": lambda a, b: of.onnx.save(of.simplify(of.onnx.load(a)), b)}
    if onnxsim := peer("onnxsim"):
        onnx = peer("onnx")
        steps["onnxsim"] = lambda a, b: onnx.save(onnxsim.simplify(onnx.load(a))[0], b)
    return steps


def _compare(work: str, steps: dict[str, Step], models: list[Path], target: float) -> list[Row]:
    """One row for each peer, over the models that it does not refuse."""
    times: dict[str, dict[Path, float]] = {name: {} for name in steps}
    for model in models:
        for name, step in steps.items():
            refusals = () if name == "opforge" else (Exception,)
            with contextlib.suppress(*refusals), contextlib.redirect_stdout(io.StringIO()):
                times[name][model] = best(functools.partial(step, str(model), "out.onnx"), 0.05)
    ours = times.pop("opforge")
    mean = statistics.geometric_mean
    return [
        Row(
            f"{work}, geometric mean of {len(theirs)} models",
            mean(ours[model] for model in theirs),
            {name: mean(theirs.values())},
            {} if "not symbolic" in name else {name: target},
        )
        for name, theirs in times.items()
    ] or [Row(work, mean(ours.values()))]


def _large_model() -> list[Row]:
    y = of.Var("x", of.TensorType(["n", 4096], "float32"))
    for _ in range(32):
        y = of.onnx.ops.Relu(of.onnx.ops.MatMul(y, np.ones((4096, 4096), "float32")))
    of.onnx.save(y, "large.onnx", external_data=True)
    del y
    scripts = {"opforge": ("import opforge.onnx as o", "o.save(o.load('large.onnx'), 'a.onnx')")}
    if peer("onnx"):
        # Its inference cannot take more than 2 GB, so the weights are loaded after it.
        scripts["ONNX"] = (
            "import onnx",
            "m = onnx.load('large.onnx', load_external_data=False)"
            "; m = onnx.shape_inference.infer_shapes(m)"
            "; onnx.load_external_data_for_model(m, '.')"
            "; onnx.save(m, 'b.onnx', save_as_external_data=True, location='b.data')",
        )
    times, memory = {}, {}
    for name, (imports, work) in scripts.items():
        printed = harness.run(sys.executable, "-c", _LARGE.format(imports=imports, work=work))
        times[name], memory[name] = map(float, printed.split())
    return [
        Row("load, infer and save 2 GB of weights", times.pop("opforge"), times, {"ONNX": 2}),
        Row("its peak memory", memory.pop("opforge"), memory, {"ONNX": 10}, unit=harness.size),
    ]


def main() -> None:
    logging.disable(logging.WARNING)
    folder = harness.settings.onnx_models
    models = sorted(folder.resolve().glob("*.onnx")) if folder else []
    rows = []
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        if models:
            rows += _compare("infer shapes", _inferrers(), models, 10)
            rows += _compare("simplify", _simplifiers(), models, 5)
        rows += _large_model()
    print_rows(rows)
