"""Writes the fuzzers' first inputs, into one folder per target under the folder that is given."""

import sys
from pathlib import Path
from random import Random

import aged  # noqa: F401  version_2.json needs it.
import numpy as np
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


def make_seeds():
    """For each target, the contents of its seeds."""
    values = list(draw_values(Random(0)))
    arrays = [(code, np.ones((2,) * (i % 3), code)) for i, code in enumerate("?bHiqefd")]
    return {
        "text": [of.to_text(value, types=False).encode() for value in values]
        + [path.read_bytes() for path in TESTDATA.glob("**/*.relay")],
        "json": [of.to_json(value).encode() for value in values],
        "relay_json": [make_relay_json(), *map(Path.read_bytes, TESTDATA.glob("tvm_*/*.json"))],
        "params": [params_file(arrays[start : start + 2]) for start in range(len(arrays) + 1)],
    }


if __name__ == "__main__":
    for target, seeds in make_seeds().items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / f"seed-{number}").write_bytes(seed)
