"""Runs ONNX's own node tests, from the installed package."""

import re

import numpy as np
import onnx
import pytest
from onnx_cases import OP_SET, as_arrays, assert_close, evaluate, load, node_tests, output_types

RANDOM = re.compile(r"bernoulli|random|multinomial|training_dropout(?!_zero_ratio)")
MISSES = {
    r"averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True": (
        "it counts what ceil_mode adds as padding, which ONNX Runtime does not"
    ),
    r"logsoftmax_small_log_probability_float16.*expanded(_ver18)?$": (
        "the expansion rounds a sum to float16, and ONNX's reference misses these too"
    ),
}


def runs(case):
    """Whether its values are fixed, and need no op that has only types."""
    graph = case.model.graph
    dtypes = {value.type.tensor_type.elem_type for value in [*graph.input, *graph.output]}
    ops = [OP_SET.ops.get(f"onnx.{node.op_type}") for node in graph.node]
    typed_only = onnx.TensorProto.STRING in dtypes or any(op and not op.runs for op in ops)
    return not (typed_only or RANDOM.search(case.name))


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name.removeprefix("test_"))


def without_output_types(model):
    bare = onnx.ModelProto()
    bare.CopyFrom(model)
    del bare.graph.value_info[:]
    for output in bare.graph.output:
        output.ClearField("type")
    return bare


def is_exact(inferred, declared):
    """Asserts that the types agree, and tells whether every declared size was found."""
    wanted = declared.tensor_type
    if not wanted.HasField("shape"):
        return True
    if inferred.shape is None:
        return False
    sizes = [
        (got, dim.dim_value)
        for got, dim in zip(inferred.shape, wanted.shape.dim, strict=True)
        if dim.HasField("dim_value")
    ]
    assert all(got == size for got, size in sizes if isinstance(got, int))
    return all(isinstance(got, int) for got, _ in sizes)


def test_inferred_types_agree_and_most_are_exact():
    exact = 0
    for case in node_tests():
        try:
            module = load(without_output_types(case.model))
            pairs = zip(output_types(module), case.model.graph.output, strict=True)
            verdicts = [is_exact(got, wanted.type) for got, wanted in pairs]
        except (AssertionError, ValueError) as error:
            error.add_note(case.name)
            raise
        exact += all(verdicts)
    assert exact >= 1690


def defined_outputs(case):
    """What a float becomes beyond a 2- or 4-bit integer is undefined, and varies with ml_dtypes."""
    inputs, outputs = map(as_arrays, case.data_sets[0])
    if re.search(r"cast(like)?_FLOAT(16)?_to_U?INT[24]\b", case.name.removesuffix("_expanded")):
        outputs[0] = np.where(
            outputs[0].astype("f4") == inputs[0], outputs[0], np.zeros_like(outputs[0])
        )
    return outputs


@each(list(filter(runs, node_tests())))
def test_values(case, request):
    for pattern, reason in MISSES.items():
        if re.search(pattern, case.name):
            request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    inputs = case.data_sets[0][0]
    feed = {
        value.name: as_arrays(x) for value, x in zip(case.model.graph.input, inputs, strict=False)
    }
    got = evaluate(load(case.model), feed)
    assert_close(got, defined_outputs(case), case.rtol, max(case.atol, 1e-6))
