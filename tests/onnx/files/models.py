"""Small models in ONNX's own text syntax, and what the tests do with them."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime

import opforge as of


def model(text, opset=18, ir=10, **domains):
    imports = "".join(f', "{name.replace("_", ".")}": {v}' for name, v in domains.items())
    header = f'<ir_version: {ir}, opset_import: ["": {opset}{imports}]>'
    proto = onnx.parser.parse_model(header + text)
    for node in proto.graph.node:
        if not node.domain:
            node.ClearField("domain")  # The parser sets it to "", which exporters do not.
    return proto


def load(proto, **options):
    return of.onnx.load(proto.SerializeToString(), **options)


def saved(program, folder, **options):
    """The file that is written for the program, once ONNX's checker has accepted it."""
    path = folder / "saved.onnx"
    of.onnx.save(program, path, **options)
    onnx.checker.check_model(path)
    return onnx.load(path)


def runtime_outputs(proto, **inputs):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(proto.SerializeToString(), options)
    return [np.asarray(output).tolist() for output in session.run(None, inputs)]


def result_type(module):
    return str(module["main"].checked_type.ret_type)


def nodes(graph):
    """What must survive of each node, whatever their order."""
    return sorted(
        (node.op_type, node.domain, node.name, *node.input, "->", *node.output, node.doc_string)
        for node in graph.node
    )


def dims(value):
    return [d.dim_param or d.dim_value for d in value.type.tensor_type.shape.dim]
