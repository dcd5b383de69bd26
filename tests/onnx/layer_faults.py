"""The calls of neural-network ops on which ONNX Runtime and `onnx.reference` cannot be trusted."""

import numpy as np


def _input(node, index):
    return node.inputs[index] if index < len(node.inputs) else None


def _text(node, name):
    value = node.attributes.get(name, "")
    return value.decode() if isinstance(value, bytes) else value


def _overhangs(node):
    """Whether a window is larger than the padded data."""
    sizes = node.attributes.get("kernel_shape", [])
    gaps = node.attributes.get("dilations") or [1] * len(sizes)
    pads = node.attributes.get("pads") or [0] * 2 * len(sizes)
    axes = zip(node.inputs[0].shape[2:], sizes, gaps, pads, pads[len(sizes) :], strict=False)
    return any((size - 1) * gap >= extent + a + b for extent, size, gap, a, b in axes)


def _pool(node):
    automatic = _text(node, "auto_pad") not in ("", "NOTSET")
    return (
        # Only the runtime decides the size of the result, and it does not run every dtype.
        (_overhangs(node) and node.inputs[0].dtype != np.float32)
        # The runtime ignores pads here, and pads as if there were no dilations.
        or (automatic and any(node.attributes.get("pads", [])))
        or (automatic and any(gap != 1 for gap in node.attributes.get("dilations", [])))
        # It lets only the batch be empty, and takes any power.
        or 0 in node.inputs[0].shape[1:]
        or node.attributes.get("p", 1) < 1
        # Only the reference runs this dtype, and its indices are wrong where there is padding.
        or (len(node.outputs) > 1 and node.inputs[0].dtype.name == "bfloat16")
    )


def _unpool(node):
    """The runtime has limits that ONNX does not state, and the reference has them too."""
    return node.inputs[0].ndim > 5 or (node.inputs[1] < 0).any()


def _transposed_convolution(node):
    """Where the runtime refuses output_padding, the reference leaves it out of the padding."""
    added = node.attributes.get("output_padding", [])
    steps = node.attributes.get("strides") or [1] * len(added)
    return any(extra >= step for extra, step in zip(added, steps, strict=False))


def _suppression(node):
    """The runtime reads the first element of any threshold."""
    return any(x is not None and x.size != 1 for x in node.inputs[2:])


def _resize(node):
    mode, scales = _text(node, "mode"), _input(node, 1)
    coordinates = _text(node, "coordinate_transformation_mode")
    return (
        # The runtime takes the choices of other versions.
        (node.opset < 11 and mode == "cubic")
        or (node.opset >= 13 and coordinates == "tf_half_pixel_for_nn")
        or (node.opset < 19 and coordinates == "half_pixel_symmetric")
        # It does without a region, and takes a scalar for the scales of a vector.
        or (coordinates == "tf_crop_and_resize" and _input(node, 1) is None)
        or (node.opset < 11 and np.ndim(scales) == 0)
        # It does not blend channels, and the reference does not run this version.
        or (node.opset < 11 and mode == "linear" and (np.ravel(scales)[:2] != 1).any())
        # It filters integers less exactly, and may be off by one.
        or (node.inputs[0].dtype.kind in "iu" and bool(node.attributes.get("antialias")))
    )


def _grid_sample(node):
    """The runtime takes volumes before ONNX does, and the reference blends integers to 0."""
    x = node.inputs[0]
    return (node.opset < 20 and x.ndim == 5) or (
        x.dtype.kind in "iu" and _text(node, "mode") != "nearest"
    )


def _group_norm(node):
    """The peers run ONNX's function, which reshapes and broadcasts whatever it is given."""
    x, scale, bias = node.inputs
    return scale.shape != bias.shape or scale.shape not in (x.shape[1:2], _groups(node))


def _groups(node):
    return (node.attributes.get("num_groups"),) if node.opset < 21 else None


def _standardization(node):
    """ONNX's function has float32 constants. The runtime's kernel divides 0 by 0."""
    x, axes = node.inputs[0], node.attributes.get("axes", [0, 2, 3])
    if x.dtype != np.float32 or x.size == 0 or any(not -x.ndim <= a < x.ndim for a in axes):
        return True
    return (x.std(tuple({axis % x.ndim for axis in axes})) == 0).any()


def _linear_quantization(node):
    """The runtime takes several scales before ONNX does. Floats' zero points are ignored."""
    zero = _input(node, 2)
    return (node.opset < 13 and node.inputs[1].size != 1) or (
        zero is not None and "float" in zero.dtype.name and zero.astype("f4").any()
    )


def _attention(node):
    query, mask = node.inputs[0], _input(node, 3)
    return (
        # The runtime does not check the attributes that it does not use.
        min(node.attributes.get(name, 1) for name in ("q_num_heads", "kv_num_heads")) < 1
        or not 0 <= node.attributes.get("qk_matmul_output_mode", 0) <= 3
        # It hides scores with the lowest number, where ONNX has infinity.
        or (len(node.outputs) > 3 and node.attributes.get("qk_matmul_output_mode") == 2)
        # ONNX's function fails on these.
        or 0 in query.shape + node.inputs[1].shape
        or query.dtype != node.inputs[2].dtype
        # The runtime needs a row for each query, and the reference counts the queries by the rows.
        or (mask is not None and (mask.ndim < 2 or mask.shape[-2] == 1))
    )


_FAULTS = {
    "Attention": _attention,
    "ConvTranspose": _transposed_convolution,
    "GridSample": _grid_sample,
    "GroupNormalization": _group_norm,
    "MaxUnpool": _unpool,
    "MeanVarianceNormalization": _standardization,
    "NonMaxSuppression": _suppression,
    "Resize": _resize,
    **dict.fromkeys(["QuantizeLinear", "DequantizeLinear"], _linear_quantization),
    **{
        f"{scope}{kind}Pool": _pool for scope in ("", "Global") for kind in ("Max", "Average", "Lp")
    },
    # The runtime leaves the mask of these versions at zero.
    "Dropout": lambda node: node.opset < 12 and len(node.outputs) > 1,
    # It takes an empty grid of bins.
    "RoiAlign": lambda node: 0 in map(node.attributes.get, ["output_height", "output_width"]),
    # It takes any dtype to compute in.
    "RMSNormalization": lambda node: node.attributes.get("stash_type", 1) not in (1, 10, 11, 16),
    # What 0 / 0 becomes is not defined.
    "QLinearMatMul": lambda node: not node.inputs[6].all(),
    # It needs an attribute that ONNX does not.
    **dict.fromkeys(["RNN", "GRU", "LSTM"], lambda node: "hidden_size" not in node.attributes),
    # It ends the process on these.
    "InstanceNormalization": lambda node: node.inputs[0].size == 0,
    **dict.fromkeys(
        ["RandomNormal", "RandomNormalLike"], lambda node: node.attributes.get("scale", 1) <= 0
    ),
    **dict.fromkeys(
        ["RandomUniform", "RandomUniformLike"],
        lambda node: node.attributes.get("low", 0) > node.attributes.get("high", 1),
    ),
}


def is_layer_fault(node):
    return node.op in _FAULTS and bool(_FAULTS[node.op](node))
