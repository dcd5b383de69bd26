"""Compares generated calls of every version of every op with ONNX Runtime.

Where that has no kernel, `onnx.reference` stands in. Set OPFORGE_ONNX_DRAWS for a longer search.
"""

import contextlib
import functools
import itertools
import os
import warnings
import zlib
from collections import Counter

import numpy as np
import onnx
import pytest
from differences import ACCEPTED, REFUSED, WITHOUT_PEER, is_listed, is_skipped
from generated_nodes import draw
from layer_faults import is_layer_fault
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

import opforge as of

DRAWS = int(os.environ.get("OPFORGE_ONNX_DRAWS", "12"))
NO_KERNEL = ("NOT_IMPLEMENTED", "official support for domain", "Unsupported type", "_inlfunc_")
# The runtime's Python interface has no arrays of these.
UNREADABLE = ("bfloat16", "float8", "float6", "float4", "int4", "int2")
TOLERANCES = {"bfloat16": 5e-2, "float16": 1e-2}


class Refusal(str):
    """The message with which an implementation turned a call down."""


def versions(name):
    schemas = [definition(name, n) for n in range(OLDEST_OPSET, OP_SET.version + 1)]
    return sorted({max(schema.since_version, OLDEST_OPSET) for schema in schemas if schema})


def mentions(text, words):
    return any(word in str(text) for word in words)


def run_runtime(node):
    """None if ONNX Runtime has no kernel for the call."""
    if mentions([x.dtype.name for x in node.tensors], UNREADABLE):
        return None
    ort = onnxruntime()
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    try:
        session = ort.InferenceSession(node.model().SerializeToString(), options)
        if mentions([x.type for x in session.get_outputs()], UNREADABLE):
            return None
        return as_arrays(session.run(None, node.feed))
    except Exception as error:
        return None if mentions(error, NO_KERNEL) else Refusal(error)


def run_reference(node):
    context = onnx.checker.C.CheckerContext()
    context.ir_version, context.opset_imports = onnx.IR_VERSION, {"": node.opset}
    try:
        model = onnx.shape_inference.infer_shapes(node.model(), check_type=True, strict_mode=True)
        onnx.checker.check_node(model.graph.node[0], context)
        results = as_arrays(ReferenceEvaluator(model).run(None, node.feed))
    except Exception as error:
        return Refusal(error)
    # It lets NumPy widen some results.
    for i, output in enumerate(model.graph.output):
        if (code := output.type.tensor_type.elem_type) not in (0, onnx.TensorProto.STRING):
            results[i] = results[i].astype(onnx.helper.tensor_dtype_to_np_dtype(code))
    return results


def has_values(node):
    gives_text = node.attributes.get("to") == onnx.TensorProto.STRING
    return node.form.runs and not gives_text and all(x.dtype.kind != "O" for x in node.tensors)


def run_ours(node):
    try:
        module = load(node.model())
        return evaluate(module, node.feed) if has_values(node) else output_types(module)
    except of.Error as error:
        return Refusal(error)


def assert_types_fit(types, wanted, sizes):
    for type_, value in zip(types, wanted, strict=True):
        if isinstance(type_, of.TensorType) and type_.shape is not None:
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

    module = load(node.model(named, node.small_inputs))
    with contextlib.suppress(NameError):
        failed = [str(x) for x in of.constraints(module) if not eval(str(x), {}, dict(sizes))]
        if failed:
            # Only at a size of 0 may a type rest on more than the call needs.
            assert 0 in sizes.values(), f"{failed} at {sizes}"
            return
    assert_types_fit(output_types(module), wanted, sizes)


def assert_same_results(node, ours, theirs):
    if not has_values(node):
        assert_types_fit(ours, theirs, {})
    elif node.form.effects is True or (node.form.effects and len(node.tensors) > 1):
        assert [(x.dtype, x.shape) for x in ours] == [(x.dtype, x.shape) for x in theirs]
    else:
        arrays = [x for x in [*node.tensors, *theirs] if isinstance(x, np.ndarray)]
        tolerance = max((TOLERANCES.get(x.dtype.name, 5e-4) for x in arrays), default=0)
        for got, wanted in zip(ours, theirs, strict=True):
            floats = isinstance(wanted, np.ndarray) and "float" in wanted.dtype.name
            finite = np.nan_to_num(wanted.astype("f8"), posinf=0, neginf=0) if floats else 0
            assert_close(got, wanted, tolerance, tolerance * np.abs(finite).max(initial=0.01))


def compare(node):
    """Asserts that we treat the call as a peer does, and says how that was."""
    if is_skipped(node) or is_layer_fault(node):
        return "skipped"
    ours, theirs, peer = run_ours(node), run_runtime(node), "runtime"
    if isinstance(ours, Refusal):
        if theirs is None:
            # The reference checks little, and computes whatever NumPy lets it.
            return "refused" if isinstance(run_reference(node), Refusal) else "stricter"
        assert isinstance(theirs, Refusal) or is_listed(REFUSED, node, ours), f"refused: {ours}"
        return "refused" if isinstance(theirs, Refusal) else "stricter"
    if theirs is None or isinstance(theirs, Refusal):
        # The runtime's kernels have limits of their own, so the reference gets a say.
        reason, theirs, peer = theirs, run_reference(node), "reference"
        if isinstance(theirs, Refusal):
            assert reason is None or is_listed(ACCEPTED, node, reason), f"accepted: {reason}"
            return "no peer runs it"
    assert_same_results(node, ours, theirs)
    assert_symbolic_types_fit(node, theirs)
    return f"same as the {peer}"


@functools.cache
def outcomes_of(name):
    """How many of the op's calls ended in each way, and what went wrong with the rest."""
    outcomes, faults = Counter(), []
    for opset, number in itertools.product(versions(name), range(DRAWS)):
        rng = np.random.default_rng([zlib.crc32(name.encode()), opset, number])
        with warnings.catch_warnings(action="ignore"):
            node = draw(name, opset, rng, variations=number % 4)
            try:
                outcomes[compare(node)] += 1
            except AssertionError as error:
                faults.append(f"{node}: {' '.join(str(error).split())[:300]}")
    return outcomes, faults


@pytest.mark.parametrize("name", OP_NAMES)
def test_calls_agree(name):
    outcomes, faults = outcomes_of(name)
    assert not faults, "\n".join(faults)
    agreed = outcomes["same as the runtime"] + outcomes["same as the reference"]
    assert agreed >= len(versions(name)) or name in WITHOUT_PEER, outcomes


def test_most_calls_are_compared_and_some_are_invalid():
    total = sum((outcomes_of(name)[0] for name in OP_NAMES), Counter())
    print(total)
    assert total["same as the runtime"] > total.total() / 3
    assert total["refused"] > total.total() / 20
    assert total["skipped"] + total["stricter"] + total["no peer runs it"] < total.total() / 8
