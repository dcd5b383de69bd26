"""Calls that older releases of TVM wrote differently, and what its importers write."""

import json

import numpy as np
import pytest
from relay_builder import RelayFile
from support import assert_round_trips, refusal

import opforge as of
from opforge import ops

A = np.float32([[[1, 0], [0, 1]]])
B = np.float32([[[1, 2], [3, 4]]])


def old_json(op, shapes, key=None, version="0.7.0", **fields):
    """The call of `op` on variables of these shapes, as read from Relay's JSON."""
    file = RelayFile()

    def saved(value):
        if not isinstance(value, list):
            return value
        return file.array(*(saved(x) if isinstance(x, list) else file.integer(x) for x in value))

    args = [
        file.var(*shape[1:], dtype=shape[0]) if str in map(type, shape) else file.var(*shape)
        for shape in shapes
    ]
    attrs = key and file.node(f"relay.attrs.{key}", **{k: saved(v) for k, v in fields.items()})
    return of.relay.load_json(file.json(file.call(op, *args, attrs=attrs or 0), version))


def metadata(version, **attrs):
    file = RelayFile()
    keys = [f"relay.attrs.{key}" for key in attrs]
    lists = [
        file.array(file.node(key, **attrs[name])) for key, name in zip(keys, attrs, strict=True)
    ]
    return "\n#[metadata]\n" + file.json(file.add("Map", keys=keys, data=lists), version)


def run(call, *arrays):
    return of.evaluate(of.Function(of.free_vars(call), call), *arrays).tolist()


@pytest.mark.parametrize(
    ("version", "key", "fields", "transposes"),
    [
        ("0.7.0", None, {}, True),
        ("0.8.dev0", "BatchMatmulAttrs", {}, True),
        ("0.8.dev0", "BatchMatmulAttrs", {"out_dtype": ""}, True),
        ("0.8.dev0", "BatchMatmulAttrs", {"transpose_a": 0, "transpose_b": 0}, False),
        ("0.19.0", "BatchMatmulAttrs", {"transpose_a": 0, "transpose_b": 1}, True),
    ],
)
def test_batch_matmul_without_the_field_transposed(version, key, fields, transposes):
    from_text = of.parse(
        "free_var %a: Tensor[(1, 2, 2), float32]; free_var %b: Tensor[(1, 2, 2), float32];"
        f"nn.batch_matmul(%a, %b, {f'meta[relay.attrs.{key}][0]' if key else ''})"
        + metadata(version, **({key: fields} if key else {}))
    )
    for call in old_json("nn.batch_matmul", [[1, 2, 2]] * 2, key, version, **fields), from_text:
        assert run(call, A, B) == (B.transpose(0, 2, 1) if transposes else B).tolist()
        assert_round_trips(of.Function(of.free_vars(call), call))


PRODUCTS = """#[version = "0.0.5"]
fn (%a: Tensor[(1, 2, 2), float32], %b: Tensor[(1, {}), float32]) {{
  %0 = nn.batch_matmul(%a, %a) /* ty=Tensor[(1, 2, 2), float32] */;
  nn.batch_matmul(%0, %b) {}
}}"""


def test_a_type_comment_tells_that_a_whole_text_is_old():
    comment = "/* ty=Tensor[(1, 2, 3), float32] */"
    for shape, is_old in ("3, 2", True), ("2, 3", False):
        second = of.parse(PRODUCTS.format(shape, comment)).body
        assert second.attrs.transpose_b is second.args[0].attrs.transpose_b is is_old
    assert "nn.batch_matmul" in refusal(of.parse, PRODUCTS.format("3, 2", ""))
    assert not of.parse(PRODUCTS.format("2, 3", "") + metadata("0.9.0")).body.attrs.transpose_b


def test_a_pad_value_that_was_a_field():
    call = old_json(
        "nn.pad", [[1]], "PadAttrs", pad_value=2.5, pad_width=[[1, 0]], pad_mode="constant"
    )
    assert run(call, [7]) == [2.5, 7]
    for field, value in ("", 0), ("pad_value=-1f, ", -1), ("pad_value=0.1f, ", 0.1):
        text = f"fn (%x: Tensor[(1), float64]) {{ nn.pad(%x, {field}pad_width=[[0, 1]]) }}"
        assert of.evaluate(of.parse(text), np.float64([7])).tolist() == [7, value]


def test_thresholds_that_were_fields():
    counts = old_json(
        "vision.get_valid_counts", [[1, 5, 6]], "GetValidCountsAttrs", score_threshold=0.25
    )
    assert counts.args[1].data.item() == 0.25
    shapes = [[1, 5, 6], ["int32", 1], ["int32", 1, 5], ["int32"]]
    old = ("vision.non_max_suppression", shapes, "NonMaximumSuppressionAttrs")
    assert old_json(*old, max_output_size=0, iou_threshold=0.75).args[4].data.item() == 0.75
    shapes.append([])
    assert isinstance(old_json(*old, "0.8.dev0", iou_threshold=0).args[4], of.Var)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"method": "bilinear"}, [1 / 3, 2, 11 / 3]),
        ({"method": "nearest_neighbor"}, [0, 1, 3]),
        ({"method": "nearest_neighbor", "rounding_method": "round"}, [0, 2, 4]),
        (
            {"method": "nearest_neighbor", "coordinate_transformation_mode": "align_corners"},
            [0, 2, 4],
        ),
    ],
)
def test_the_old_resize(fields, expected):
    row = np.arange(5, dtype="float32")
    spelt = ", ".join(f"{name}={json.dumps(value)}" for name, value in fields.items())
    start = "free_var %x: Tensor[(1, 1, 1, 5), float32];"
    for call in [
        old_json("image.resize", [[1, 1, 1, 5]], "ResizeAttrs", size=[1, 3], **fields),
        of.parse(f"{start} image.resize(%x, size=[1, 3], {spelt})"),
        of.parse(f"{start} dyn.image.resize(%x, stack((1, 3)), size=[], {spelt})"),
    ]:
        np.testing.assert_allclose(run(call, row.reshape(1, 1, 1, 5)), [[[expected]]], rtol=1e-6)


def test_the_old_names_of_methods():
    fields = {"method": "bicubic", "bicubic_alpha": -0.75, "bicubic_exclude": 1}
    attrs = old_json("image.resize", [[1, 1, 4, 4]], "ResizeAttrs", size=[2, 2], **fields).attrs
    assert (attrs.method, attrs.cubic_alpha, attrs.cubic_exclude) == ("cubic", -0.75, 1)
    volume = ("image.resize3d", [[1] * 5], "Resize3dAttrs")
    assert old_json(*volume, size=[2, 2, 2], method="trilinear").attrs.method == "linear"
    text = 'free_var %x; nn.upsampling(%x, scale_h=2f, scale_w=2f, method="NEAREST_NEIGHBOR")'
    assert of.parse(text).attrs.method == "nearest_neighbor"


@pytest.mark.parametrize(
    ("op", "reverse", "shape"),
    [
        ("reshape", 0, (12, 5, 1)),
        ("reshape", 1, (3, 4, 5)),
        ("contrib_reverse_reshape", 1, (3, 4, 5)),
    ],
)
def test_reshape_had_a_field_for_the_direction(op, reverse, shape):
    newshape = [-1, 0, 0] if reverse else [-1, 5, 1]
    call = old_json(op, [[3, 4, 5]], "ReshapeAttrs", newshape=newshape, reverse=reverse)
    assert call.op.name == ("contrib_reverse_reshape" if reverse else "reshape")
    assert call.checked_type.shape == shape


def test_scatter_nd_added_to_zeros():
    call = old_json(
        "scatter_nd", [[3], ["int64", 1, 3]], "ScatterNDAttrs", "0.8.dev0", out_shape=[4]
    )
    assert run(call, np.int64([[2, 0, 2]]), [1, 2, 4]) == [2, 0, 5, 0]


def test_cumsum_had_its_own_struct():
    call = old_json("cumsum", [[3]], "CumsumAttrs", "0.8.dev0", axis=0, dtype="", exclusive=0)
    assert run(call, [1, 2, 3]) == [1, 3, 6]


def test_quantized_leaky_relu_kept_its_scale():
    call = of.parse("free_var %x: Tensor[(2), uint8]; qnn.leaky_relu(%x, 0.5f, 128, alpha=0.5f)")
    assert run(call, np.uint8([88, 168])) == [108, 168]


@pytest.mark.parametrize(
    ("rank", "version", "given", "meant"),
    [
        (2, "0.7.0", "", "IOHW"),
        (2, "0.7.0", "HWOI", "HWIO"),
        (2, "0.9.0", "", "OIHW"),
        (2, "0.9.0", "HWOI", "HWOI"),
        (2, "0.12.0", "", "IOHW"),
        (1, "0.11.1", "", "IOW"),
        (1, "0.11.1", "WIO", "WOI"),
        (3, "0.10.0", "", "IODHW"),
    ],
)
def test_the_kernel_layout_of_a_transposed_convolution_in_text(rank, version, given, meant):
    field = f'kernel_layout="{given}"' if given else ""
    text = f"free_var %x; nn.conv{rank}d_transpose(%x, %x, {field})" + metadata(version)
    assert of.parse(text).attrs.kernel_layout == meant


@pytest.mark.parametrize("padding", [(0, 0, 0, -1), (-1, -2, 0, 1), (2, -3, -2, -1)])
@pytest.mark.parametrize("groups", [1, 2])
def test_negative_padding_lengthens_a_transposed_convolution(padding, groups):
    random = np.random.default_rng(0)
    data, weight = (of.const(random.random(s), "float32") for s in [(1, 4, 3, 5), (4, 2, 3, 2)])

    def convolve(padding):
        call = ops.nn.conv2d_transpose(data, weight, strides=[2, 3], padding=padding, groups=groups)
        return np.from_dlpack(of.evaluate(call))

    top, left, bottom, right = (3 + cut for cut in padding)
    wide = np.pad(convolve([0]), [(0, 0), (0, 0), (3, 3), (3, 3)])
    expected = wide[..., top : wide.shape[2] - bottom, left : wide.shape[3] - right]
    np.testing.assert_allclose(convolve(padding), expected, rtol=1e-6)


@pytest.mark.parametrize(("width", "scale"), [(5, 0.5), (4, 0.5), (7, 0.4), (3, 1.5), (5, 0.6)])
def test_a_fractional_size_resizes_by_its_scale(width, scale):
    size = np.float32([1, width * np.float32(scale)])
    call = ops.dyn.image.resize2d(
        np.arange(width, dtype="float32").reshape(1, 1, 1, -1),
        size,
        np.zeros(4, "float32"),
        method="nearest_neighbor",
        coordinate_transformation_mode="asymmetric",
        rounding_method="floor",
    )
    expected = [int(i / scale + 1e-9) for i in range(int(size[1]))]
    assert of.evaluate(call).tolist() == [[[expected]]]
