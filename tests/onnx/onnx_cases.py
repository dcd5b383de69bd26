"""What the tests of the ONNX set share: ONNX's definitions and node tests, and comparing values."""

import functools
import os
import warnings

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests

import opforge as of
from opforge_codegen import checked

OLDEST_OPSET = 7
OP_SET = checked.load_installed("onnx")
OP_NAMES = sorted({s.name for s in onnx.defs.get_all_schemas_with_history() if not s.domain})


@functools.cache
def onnxruntime():
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime as ort

    ort.set_default_logger_severity(4)
    return ort


def definition(name, opset):
    """ONNX's schema of an op at that opset, or None if it has none or has withdrawn it."""
    schema = onnx.defs.get_schema(name, opset) if onnx.defs.has(name, opset) else None
    # One that only a later version replaced is still in files.
    return (
        None if schema and schema.deprecated and onnx.defs.get_schema(name).deprecated else schema
    )


def dtype_name(code):
    if code == onnx.TensorProto.STRING:
        return "string"
    return onnx.helper.tensor_dtype_to_np_dtype(code).name


def dtypes_in(type_strings):
    """The codes of the elements of types such as `seq(tensor(float))`."""
    names = {text.rstrip(")").rpartition("(")[2] for text in type_strings}
    return sorted(onnx.TensorProto.DataType.Value(name.upper()) for name in names)


@functools.cache
def node_tests():
    with warnings.catch_warnings(action="ignore"):
        cases = load_model_tests(kind="node")
    return [
        case
        for case in cases
        if all(not s.domain and s.version >= OLDEST_OPSET for s in case.model.opset_import)
    ]


def as_arrays(value):
    """A tensor of any library as an array, and a sequence as a list of them."""
    if isinstance(value, list | tuple):
        return [as_arrays(item) for item in value]
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value)
    if isinstance(value, of.Tensor):
        return value.numpy()
    return None if value is None else np.asarray(value)


def load(model):
    return of.onnx.load(model.SerializeToString())


def evaluate(module, feed):
    """The outputs of a loaded model, as a list."""
    result = of.prepare(module)(**feed)
    return as_arrays(result if isinstance(result, tuple) else [result])


def output_types(module):
    result = module["main"].body.checked_type
    return list(result.fields) if isinstance(result, of.TupleType) else [result]


def assert_close(got, wanted, rtol, atol):
    if wanted is None:
        assert got is None
    elif isinstance(wanted, list):
        assert len(got) == len(wanted)
        for pair in zip(got, wanted, strict=True):
            assert_close(*pair, rtol, atol)
    else:
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), (
            f"{got.dtype}{got.shape} is not {wanted.dtype}{wanted.shape}"
        )
        if "float" in wanted.dtype.name:
            rtol = max(rtol, {"bfloat16": 2**-6, "float16": 2**-9}.get(wanted.dtype.name, 0))
            np.testing.assert_allclose(got.astype("f8"), wanted.astype("f8"), rtol, atol)
        else:
            assert got.tolist() == wanted.tolist(), f"{got} is not {wanted}"
