"""The calls on which opforge and its peers are known to differ, each with its reason."""

import re

import numpy as np
from onnx_cases import dtype_name


def _is_empty(node):
    return any(x.size == 0 for x in node.tensors)


def _of_integers(node):
    return node.inputs[0].dtype.kind in "iu"


def _casts_out_of_range(node):
    to = (
        dtype_name(node.attributes.get("to", 1)) if node.op == "Cast" else node.inputs[1].dtype.name
    )
    if "int" not in to or "float" not in node.inputs[0].dtype.name:
        return False
    values = node.inputs[0].astype("f8")
    return not np.all((values >= 0) & (values <= (1 if to[-1] in "24" and len(to) < 6 else 127)))


def _miscounts_its_outputs(node):
    return node.attributes.get("num_outputs", len(node.outputs)) != len(node.outputs)


# Calls that are not compared: ops, the test for such a call, and why.
SKIPPED = [
    ("Cast|CastLike", _casts_out_of_range, "ONNX leaves the result undefined"),
    ("ReduceMean", _is_empty, "ONNX leaves the result undefined"),
    ("TopK", lambda n: n.attributes.get("sorted") == 0, "ONNX leaves the order undefined"),
    ("Erf|ReduceLogSum.*", _of_integers, "ONNX withdrew integers, and never said how they round"),
    ("Einsum", _is_empty, "ONNX Runtime divides by zero"),
    ("GatherND", lambda n: n.attributes.get("batch_dims", 0) < 0, "ONNX Runtime crashes"),
    (
        "STFT",
        lambda n: any(x.ndim == 0 for x in n.tensors if x.dtype.kind == "f"),
        "ONNX Runtime crashes",
    ),
    ("Split", _miscounts_its_outputs, "ONNX Runtime crashes"),
    ("Optional", lambda n: n.opset > 27, "the reference gives a list in place of an optional"),
    (
        "Hardmax|Softmax|LogSoftmax",
        lambda n: n.opset < 13 and n.inputs[0].dtype != np.float32,
        "the reference has only the newest meaning",
    ),
    ("OneHot", lambda n: np.any(n.inputs[1].astype("f8") % 1), "the reference rounds a depth up"),
    ("MelWeightMatrix", lambda n: np.any(n.inputs[2] <= 0), "the sample rate has no meaning"),
]


# Calls that both peers refuse and opforge runs: ops, and part of the runtime's message.
ACCEPTED = [
    # It takes these too, whenever it does not know the rank on loading.
    ("ConstantOfShape|Expand", "must be 1D tensor"),
    # What a later opset allowed, with no change to the calls that were valid before.
    ("Flatten", r"Invalid value\(-\d\) for attribute 'axis'"),
    ("Identity|OptionalGetElement", "Type Error"),
    # The types that a subgraph declares may be stale.
    ("Scan", "inferred and declared dimensions"),
    # Limits of the peers, on calls that ONNX defines.
    ("CenterCropPad", r"Optype \(Max\) bound to different types"),
    ("Einsum", "Ellipsis for input"),
    ("MelWeightMatrix", "filter bank that is out of range"),
    ("Pad", "Pad reflect|with zero effective input extent"),
    ("OneHot", "Indices tensor must have rank >= 1"),
    ("ReduceMax|ReduceMin", "not defined for empty set with bool"),
    ("RegexFullMatch", "No attribute with name:'pattern'"),
    ("SoftmaxCrossEntropyLoss", "Invalid Target shape product of 0"),
    ("StringNormalizer", "construct locale"),
]

# Invalid calls for which ONNX Runtime has no check: ops, and part of our message.
REFUSED = [
    (".*", "this call is valid from version"),
    ("CenterCropPad", "which is negative|shape must"),
    (".*Window", "output_datatype must be one of"),
    ("DFT", "cannot transform 0 samples"),
    ("MelWeightMatrix", "which is negative"),
    ("Pad", "repeat one"),
    ("Scatter.*", "there is no mean of bool"),
    ("Split", "at least one part"),
    ("Constant", "has one attribute"),
    ("GatherND", "the batch sizes must be equal|tuples of 0"),
    ("ReverseSequence", "must be from 0 to 1"),
    ("Sequence.*", "position must have one element"),
    ("SoftmaxCrossEntropyLoss|NegativeLogLikelihoodLoss", "must be equal"),
]

# The runtime has no kernel for these, and the reference none that runs on what is installed.
WITHOUT_PEER = {"ImageDecoder"}


def is_skipped(node):
    return any(re.fullmatch(ops, node.op) and applies(node) for ops, applies, _ in SKIPPED)


def is_listed(table, node, message):
    return any(re.fullmatch(ops, node.op) and re.search(part, message) for ops, part in table)
