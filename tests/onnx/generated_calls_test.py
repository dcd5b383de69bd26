"""Compares generated calls of every version of every op with ONNX Runtime.

Where that has no kernel, `onnx.reference` stands in. Set OPFORGE_ONNX_DRAWS for a longer search.
"""

import contextlib
import os
import warnings
import zlib
from collections import Counter

import numpy as np
import onnx
import pytest
from generated_nodes import draw
from onnx.reference import ReferenceEvaluator
from onnx_cases import (
    OLDEST_OPSET,
    OP_NAMES,
    OP_SET,
    as_arrays,
    assert_close,
    definition,
    evaluate,
    load,
    onnxruntime,
    output_types,
)
from peer_faults import is_peer_fault

import opforge as of

DRAWS = int(os.environ.get("OPFORGE_ONNX_DRAWS", "8"))
NO_KERNEL = ("NOT_IMPLEMENTED", "official support for domain", "Unsupported type", "not supported")


class Refusal(str):
    """The message with which an implementation turned a call down."""


def versions(name):
    schemas = [definition(name, n) for n in range(OLDEST_OPSET, OP_SET.version + 1)]
    return sorted({max(schema.since_version, OLDEST_OPSET) for schema in schemas if schema})


def run_runtime(node):
    """None if ONNX Runtime has no kernel for the call, or Python cannot pass it the tensors."""
    if any(
        x.dtype.kind == "V" or x.dtype.name == "float8_e5m2"
        for x in node.inputs
        if isinstance(x, np.ndarray)
    ):
        return None
    ort = onnxruntime()
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    try:
        session = ort.InferenceSession(node.model().SerializeToString(), options)
        if any(word in x.type for x in session.get_outputs() for word in UNREADABLE):
            return None
        return as_arrays(session.run(None, node.feed))
    except Exception as error:
        return None if any(word in str(error) for word in NO_KERNEL) else Refusal(error)


UNREADABLE = ("bfloat16", "float8", "float6", "float4", "int4", "int2")


def run_reference(node):
    try:
        model = onnx.shape_inference.infer_shapes(node.model(), check_type=True, strict_mode=True)
        onnx.checker.check_node(model.graph.node[0], context_for(node.opset))
        return as_arrays(ReferenceEvaluator(model).run(None, node.feed))
    except Exception as error:
        return Refusal(error)


def context_for(opset):
    context = onnx.checker.C.CheckerContext()
    context.ir_version, context.opset_imports = onnx.IR_VERSION, {"": opset}
    return context


def has_values(node):
    arrays = [x for x in node.inputs if isinstance(x, np.ndarray)]
    text = node.attributes.get("to") == onnx.TensorProto.STRING or any(
        x.dtype.kind in "OU" for x in arrays
    )
    return node.form.runs and not text


def run_ours(node):
    try:
        module = load(node.model())
        return evaluate(module, node.feed) if has_values(node) else output_types(module)
    except of.Error as error:
        return Refusal(error)


def assert_types_fit(types, wanted, sizes):
    for type_, value in zip(types, wanted, strict=True):
        if isinstance(value, np.ndarray) and type_.shape is not None:
            for dim, size in zip(type_.shape, value.shape, strict=True):
                # A size that depends on the data has a name of its own.
                with contextlib.suppress(NameError):
                    assert eval(str(dim), {}, dict(sizes)) in (None, size), f"{type_} at {sizes}"


def assert_symbolic_types_fit(node, wanted):
    """With every size named, and small inputs constant, the types still give the real shapes."""
    sizes = {}

    def named(value):
        sizes.update({f"n{size}": size for size in value.shape})
        return [f"n{size}" for size in value.shape]

    small = [
        name
        for name, x in node.feed.items()
        if isinstance(x, np.ndarray) and x.ndim < 2 and name != "x0"
    ]
    module = load(node.model(named, small))
    assert all(
        eval(str(condition), {}, dict(sizes))
        for condition in of.constraints(module)
        if "_d" not in str(condition)
    )
    assert_types_fit(output_types(module), wanted, sizes)


def assert_same_results(node, ours, theirs):
    if not has_values(node):
        assert_types_fit(ours, theirs, {})
    elif node.form.effects is True or (node.form.effects and len(node.inputs) > 2):
        assert [(x.dtype, x.shape) for x in ours] == [(x.dtype, x.shape) for x in theirs]
    else:
        arrays = [x for x in [*node.inputs, *theirs] if isinstance(x, np.ndarray)]
        tolerance = max(
            [{"bfloat16": 5e-2, "float16": 1e-2}.get(x.dtype.name, 5e-4) for x in arrays], default=0
        )
        for got, wanted in zip(ours, theirs, strict=True):
            floats = isinstance(wanted, np.ndarray) and "float" in wanted.dtype.name
            finite = np.nan_to_num(wanted.astype("f8"), posinf=0, neginf=0) if floats else 0
            assert_close(
                got, wanted, tolerance, tolerance * max(np.abs(finite).max(initial=0), 0.01)
            )


def compare(node):
    """Asserts that we treat the call as the peer does, and says how that was."""
    ours, theirs, peer = run_ours(node), run_runtime(node), "runtime"
    if theirs is None:
        theirs, peer = run_reference(node), "reference"
    if isinstance(ours, Refusal):
        # The reference checks little, and computes whatever NumPy lets it.
        assert isinstance(theirs, Refusal) or peer == "reference", f"refused: {ours}"
        return "refused" if isinstance(theirs, Refusal) else "stricter than the reference"
    if isinstance(theirs, Refusal) and peer == "runtime":
        # Its kernels have limits of their own, so the reference gets a say.
        reason, theirs, peer = theirs, run_reference(node), "reference"
        assert not isinstance(theirs, Refusal), f"accepted: {reason}"
    if isinstance(theirs, Refusal):
        return "no peer runs it"
    assert_same_results(node, ours, theirs)
    assert_symbolic_types_fit(node, theirs)
    return f"same as the {peer}"


@pytest.mark.parametrize("name", OP_NAMES)
def test_calls_agree(name, record_property):
    outcomes, faults = Counter(), []
    for opset in versions(name):
        for number in range(DRAWS):
            rng = np.random.default_rng([zlib.crc32(name.encode()), opset, number])
            with warnings.catch_warnings(action="ignore"):
                node = draw(name, opset, rng, variations=number % 4)
                try:
                    outcomes["peer is at fault" if is_peer_fault(node) else compare(node)] += 1
                except (AssertionError, ValueError) as error:
                    faults.append(f"{node}: {' '.join(str(error).split())[:300]}")
    record_property("outcomes", dict(outcomes))
    assert not faults, "\n".join(faults)
    assert outcomes["same as the runtime"] + outcomes["same as the reference"] >= len(
        versions(name)
    ), outcomes
