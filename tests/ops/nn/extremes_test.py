"""Indices, coordinates and fields at their limits, and empty tensors: a result or an error."""

import numpy as np
import pytest
from nn_calls import check
from op_calls import run

import opforge as of

HUGE = 2**61
WILD = [np.nan, np.inf, -np.inf, 3e38, -3e38]


def ones(*shape):
    return np.ones(shape, "float32")


@pytest.mark.parametrize(
    ("indices", "indptr", "message"),
    [
        ([0, 2], [0, 1, 2], r"sparse_indices\[1\] is 2"),
        ([-1, 0], [0, 1, 2], r"sparse_indices\[0\] is -1"),
        ([0, 1], [0, 1, 3], r"sparse_indptr\[2\] is 3"),
        ([0, 1], [0, 2, 1], r"sparse_indptr\[2\] is 1"),
        ([0, 1], [-1, 1, 2], "must start at 0"),
    ],
)
def test_broken_sparse_matrices_are_refused(indices, indptr, message):
    for name, *inputs in [
        ("nn.sparse_dense", ones(2, 2), ones(2)),
        ("nn.sparse_add", ones(2, 2), ones(2)),
        ("nn.sparse_transpose", ones(2)),
        ("nn.sparse_conv2d", ones(1, 3, 3, 2), ones(2, 1)),
    ]:
        with pytest.raises(of.Error, match=message):
            run(name, *inputs, indices, indptr)


def test_transposed_indices_must_fit_their_dtype():
    with pytest.raises(of.Error, match="too small for 200 rows"):
        run("nn.sparse_transpose", ones(1), np.int8([0]), [0] * 200 + [1])


@pytest.mark.parametrize("index", [-1, 2, HUGE])
def test_indices_outside_the_data_are_refused(index):
    with pytest.raises(of.Error, match=rf"box_indices\[0\] is {index}"):
        run("image.crop_and_resize", ones(2, 1, 2, 2), ones(1, 4), [index], crop_size=[1, 1])
    with pytest.raises(of.Error, match=f"targets holds {index}"):
        run("nn.nll_loss", ones(1, 2), [index], ones(2))


@pytest.mark.parametrize("value", WILD)
def test_wild_coordinates(value):
    image, wild = ones(1, 1, 3, 3), np.full([1, 2, 3, 3], value, "float32")
    for method in "nearest", "bilinear", "bicubic":
        for mode, outside in ("zeros", 0), ("border", 1), ("reflection", 1):
            got = run("image.grid_sample", image, wild, method=method, padding_mode=mode)
            check(got, image * (outside if np.isfinite(value) else np.nan), "float32")
    check(run("nn.deformable_conv2d", image, wild, ones(1, 1, 1, 1)), 0 * image, "float32")
    box = np.full([1, 4], value, "float32")
    check(run("image.crop_and_resize", image, box, [0], crop_size=[3, 3]), 0 * image, "float32")
    for method in "nearest_neighbor", "linear", "cubic":
        fields = {"method": method, "coordinate_transformation_mode": "tf_crop_and_resize"}
        check(run("dyn.image.resize2d", image, [3, 3], box[0], **fields), 0 * image, "float32")


@pytest.mark.parametrize("scale", [*WILD, 0.0, -1.0])
def test_wild_scales_are_refused(scale):
    with pytest.raises(of.Error):
        run("dyn.nn.upsampling", ones(1, 1, 2, 2), scale, 1.0)


def test_huge_steps_cost_nothing():
    row, steps = np.float32([[[2, 3]]]), {"padding": [HUGE], "strides": [HUGE]}
    check(run("nn.conv1d", row, ones(1, 1, 2), **steps), [[[0, 5, 0]]], "float32")
    check(run("nn.conv1d", row, ones(1, 1, 3), padding=[HUGE], dilation=[HUGE]), row, "float32")
    check(run("nn.avg_pool1d", row, pool_size=[2], **steps), [[[0, 2.5, 0]]], "float32")
    check(run("nn.max_pool1d", row, pool_size=[2 * HUGE + 2], **steps), [[[3]]], "float32")
    got = run("nn.conv1d_transpose", row, ones(1, 1, 1), strides=[HUGE], padding=[HUGE, 0])
    check(got, [[[3]]], "float32")
    check(
        run("nn.pad", row[0, 0], 0, pad_width=[[-(2**63), 2**63 - 1]], pad_mode="edge"),
        [3],
        "float32",
    )
    check(run("nn.lrn", row, size=2**63 - 1, axis=2, bias=1), row, "float32")
    image = row[None]
    patch = {"kernel_size": 2 * HUGE + 1, "padding": [HUGE], "max_displacement": 0}
    check(run("nn.correlation", image, image, **patch), 0 * image, "float32")


def test_a_result_too_large_to_allocate_is_refused():
    with pytest.raises(of.Error):
        run("nn.conv2d", ones(1, 1, 1, 1), ones(1, 1, 1, 1), padding=[2**28])
    with pytest.raises(of.Error):
        run("image.resize2d", ones(1, 1, 1, 1), size=[2**40, 2**40])


@pytest.mark.parametrize(
    ("name", "shapes", "fields", "want"),
    [
        ("nn.conv2d", [(0, 2, 4, 4), (3, 2, 2, 2)], {}, np.zeros([0, 3, 3, 3])),
        ("nn.conv2d", [(1, 0, 4, 4), (3, 0, 2, 2)], {}, np.zeros([1, 3, 3, 3])),
        ("nn.conv1d", [(1, 1, 0), (1, 1, 1)], {"padding": [1]}, np.zeros([1, 1, 2])),
        ("nn.conv1d_transpose", [(1, 0, 2), (0, 1, 2)], {}, np.zeros([1, 1, 3])),
        (
            "nn.conv2d_backward_weight",
            [(0, 1, 1, 1), (0, 1, 1, 1)],
            {"kernel_size": [1, 1]},
            np.zeros([1] * 4),
        ),
        ("nn.avg_pool1d", [(1, 1, 0)], {"pool_size": [1], "padding": [1]}, np.zeros([1, 1, 2])),
        ("nn.global_max_pool2d", [(0, 2, 3, 3)], {}, np.zeros([0, 2, 1, 1])),
        ("nn.softmax", [(3, 0)], {}, np.zeros([3, 0])),
        ("nn.layer_norm", [(3, 0), (0,), (0,)], {}, np.zeros([3, 0])),
        ("nn.instance_norm", [(0, 2, 2), (2,), (2,)], {}, np.zeros([0, 2, 2])),
        ("nn.batch_flatten", [(0, 2, 3)], {}, np.zeros([0, 6])),
        ("nn.pad", [(0, 2), ()], {"pad_width": [[1, 0], [0, 0]]}, np.ones([1, 2])),
        (
            "nn.space_to_batch_nd",
            [(1, 0)],
            {"block_shape": [2], "paddings": [[1, 1]]},
            np.zeros([2, 1]),
        ),
        ("nn.depth_to_space", [(1, 0, 1, 1)], {"block_size": 2}, np.zeros([1, 0, 2, 2])),
        ("nn.upsampling", [(1, 1, 0, 2)], {"scale_w": 2}, np.zeros([1, 1, 0, 4])),
        ("image.resize1d", [(0, 1, 2)], {"size": [3]}, np.zeros([0, 1, 3])),
        ("image.grid_sample", [(1, 1, 2, 2), (1, 2, 0, 3)], {}, np.zeros([1, 1, 0, 3])),
    ],
)
def test_empty_tensors(name, shapes, fields, want):
    check(run(name, *(ones(*shape) for shape in shapes), **fields), want, "float32")


@pytest.mark.parametrize(
    ("name", "shapes", "fields", "message"),
    [
        ("nn.conv1d", [(1, 1, 3), (1, 1, 0)], {}, "must not be empty"),
        ("nn.adaptive_avg_pool1d", [(1, 1, 0)], {"output_size": [2]}, "nothing to pool"),
        ("nn.mirror_pad", [(0,)], {"pad_width": [[1, 0]]}, "no elements to pad with"),
        ("image.resize1d", [(1, 1, 0)], {"size": [2]}, "nothing to sample"),
        ("image.grid_sample", [(1, 1, 0, 2), (1, 2, 1, 1)], {}, "nothing to sample"),
    ],
)
def test_nothing_to_read_is_refused(name, shapes, fields, message):
    with pytest.raises(of.Error, match=message):
        run(name, *(ones(*shape) for shape in shapes), **fields)
