"""Resizing and sampling against interpolation matrices in NumPy."""

import math
from fractions import Fraction

import numpy as np
import pytest
from nn_calls import SPATIAL, check, draw, draw_layout, to_layout
from op_calls import integers, pick, run

HALF = Fraction(1, 2)
POSITIONS = {
    "half_pixel": lambda i, n, m: (i + HALF) * n / m - HALF,
    "align_corners": lambda i, n, m: Fraction(i * (n - 1), max(m - 1, 1)),
    "asymmetric": lambda i, n, m: Fraction(i * n, m),
    "pytorch_half_pixel": lambda i, n, m: (i + HALF) * n / m - HALF if m > 1 else 0,
    "tf_half_pixel_for_nn": lambda i, n, m: (i + HALF) * n / m,
}
ROUNDINGS = {
    "round": lambda x: math.floor(x + HALF),
    "round_prefer_ceil": lambda x: math.floor(x + HALF),
    "round_prefer_floor": lambda x: math.ceil(x - HALF),
    "floor": math.floor,
    "ceil": math.ceil,
}


def cubic(d, a):
    return (a + 2) * d**3 - (a + 3) * d**2 + 1 if d < 1 else a * (d**3 - 5 * d**2 + 8 * d - 4)


def weights_at(x, n, method, place, rounding=round, alpha=-0.5):
    """The weight of each of `n` elements at `x`. `place` maps an index to the one that is read."""
    if method.startswith("nearest"):
        taps = [(rounding(x), 1)]
    elif method.endswith("linear"):
        taps = [(j, 1 - abs(x - j)) for j in (math.floor(x), math.floor(x) + 1)]
    else:
        taps = [(j, cubic(abs(x - j), alpha)) for j in range(math.floor(x) - 1, math.floor(x) + 3)]
    weights = np.zeros(n)
    for j, weight in taps:
        if 0 <= place(j, n) < n:
            weights[int(place(j, n))] += weight
    return weights


def clamp(x, n):
    return min(max(x, 0), n - 1)


def stay(x, n):
    return x


def apply_matrices(image, matrices):
    for matrix in matrices:
        image = np.tensordot(image, np.array(matrix), ([2], [1]))
    return image


@pytest.mark.parametrize("rank", [1, 2, 3])
@pytest.mark.parametrize("method", ["nearest_neighbor", "linear", "cubic"])
def test_resize(rank, method):
    rng = np.random.default_rng(rank)
    plain = "NC" + SPATIAL[rank]
    for _ in range(40):
        extents, size = integers(rng, 1, 6, rank), integers(rng, 1, 9, rank)
        mode, rounding = pick(rng, list(POSITIONS)), pick(rng, list(ROUNDINGS))
        exclude, layout = pick(rng, [0, 1]), draw_layout(rng, plain, C=2)
        image = draw(rng, [2, 2, *extents], pick(rng, ["float32", "float64", "float16"]))
        place = stay if exclude and method == "cubic" else clamp
        matrices = []
        for n, m in zip(extents, size, strict=True):
            positions = [POSITIONS[mode](i, n, m) for i in range(m)]
            rows = [weights_at(x, n, method, place, ROUNDINGS[rounding], -0.75) for x in positions]
            matrices.append([row / row.sum() for row in rows])
        got = run(
            f"image.resize{rank}d",
            to_layout(image, plain, layout),
            size=size,
            layout=layout,
            method=method,
            coordinate_transformation_mode=mode,
            rounding_method=rounding,
            cubic_alpha=-0.75,
            cubic_exclude=exclude,
        )
        check(got, to_layout(apply_matrices(image, matrices), plain, layout), image.dtype)


@pytest.mark.parametrize("method", ["linear", "cubic"])
def test_an_even_image_of_integers_stays_even(method):
    image = np.full([1, 1, 7, 11], 255, "uint8")
    assert (run("image.resize2d", image, size=[23, 31], method=method) == 255).all()


def test_nearest_keeps_every_bit():
    image = np.array([[[2**63 - 1, 2**53 + 1]]])
    check(
        run("image.resize1d", image, size=[4], method="nearest_neighbor"),
        image.repeat(2, 2),
        "int64",
    )


@pytest.mark.parametrize(
    ("method", "resize_method"),
    [("nearest_neighbor", "nearest_neighbor"), ("bilinear", "linear"), ("bicubic", "cubic")],
)
@pytest.mark.parametrize(("align", "mode"), [(False, "asymmetric"), (True, "align_corners")])
def test_upsampling_is_a_resize(method, resize_method, align, mode):
    image = draw(np.random.default_rng(0), [1, 2, 3, 5])
    resize = {"method": resize_method, "coordinate_transformation_mode": mode}
    want = run("image.resize2d", image, size=[6, 8], rounding_method="", **resize)
    fields = {"method": method, "align_corners": align}
    check(run("nn.upsampling", image, scale_h=2, scale_w=1.5, **fields), want, "float32")
    check(run("dyn.nn.upsampling", image, 2, 1.5, **fields), want, "float32")
    resize["method"] = method.replace("bi", "tri", 1)
    check(
        run("dyn.nn.upsampling3d", image[:, :, None], 1, 2, 1.5, **resize),
        want[:, :, None],
        "float32",
    )


@pytest.mark.parametrize("method", ["bilinear", "nearest_neighbor"])
def test_cropping(method):
    rng = np.random.default_rng(0)
    for _ in range(20):
        image, size = draw(rng, [3, 2, 5, 6]), integers(rng, 1, 5, 2)
        boxes, sources = rng.uniform(-0.3, 1.3, [4, 4]), rng.integers(0, 3, 4)
        crops = []
        for box, source in zip(boxes, sources, strict=True):
            matrices, inside = [], []
            for start, end, n, m in zip(box[:2], box[2:], image.shape[2:], size, strict=True):
                units = np.linspace(start, end, m) if m > 1 else np.array([(start + end) / 2])
                matrices.append([weights_at(x, n, method, clamp) for x in units * (n - 1)])
                inside.append((units >= 0) & (units <= 1))
            crop = np.where(np.outer(*inside), apply_matrices(image[source, None], matrices), 9)
            crops.append(crop[0])
            fields = {
                "coordinate_transformation_mode": "tf_crop_and_resize",
                "extrapolation_value": 9,
            }
            got = run(
                "dyn.image.resize2d",
                image[source, None],
                size,
                box,
                method=method.removeprefix("bi"),
                **fields,
            )
            check(got, crop, "float32")
        fields = {"crop_size": size, "method": method, "extrapolation_value": 9, "layout": "NHWC"}
        got = run(
            "image.crop_and_resize", to_layout(image, "NCHW", "NHWC"), boxes, sources, **fields
        )
        check(got, to_layout(np.array(crops), "NCHW", "NHWC"), "float32")


@pytest.mark.parametrize("method", ["bilinear", "nearest", "bicubic"])
@pytest.mark.parametrize("padding_mode", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("align", [True, False])
def test_grid_sample(method, padding_mode, align):
    def reflect(x, n):
        low, high = (0, n - 1) if align else (-0.5, n - 0.5)
        while low < high and not low <= x <= high:
            x = 2 * (low if x < low else high) - x
        return clamp(x, n)

    place = {"zeros": stay, "border": clamp, "reflection": reflect}[padding_mode]
    rng = np.random.default_rng(0)
    for rank in 2, 2, 2, 3, 3:
        plain, extents, counts = (
            "NC" + SPATIAL[rank],
            integers(rng, 1, 5, rank),
            integers(rng, 2, 3, rank) if rank > 2 else integers(rng, 5, 9, rank),
        )
        image, grid = draw(rng, [2, 12, *extents]), 2 * draw(rng, [2, rank, *counts], "float64")
        want = np.zeros([2, 12, *counts])
        for n, *at in np.ndindex(2, *counts):
            matrices = []
            for unit, extent in zip(
                (grid[(n, slice(None, None, -1), *at)] + 1) / 2, extents, strict=True
            ):
                x = unit * (extent - 1) if align else unit * extent - 0.5
                x = x if method == "bicubic" else place(x, extent)
                matrices.append([weights_at(x, extent, method, place, alpha=-0.75)])
            want[(n, slice(None), *at)] = apply_matrices(image[n, None], matrices).ravel()
        fields = {"method": method, "padding_mode": padding_mode, "align_corners": align}
        for layout in draw_layout(rng, plain, C=2), f"N{SPATIAL[rank]}C":
            stored = to_layout(image, plain, layout)
            got = run("image.grid_sample", stored, grid, layout=layout, **fields)
            check(got, to_layout(want, plain, layout), "float32")


def test_affine_grid():
    matrices = draw(np.random.default_rng(0), [3, 2, 3])
    x, y = np.meshgrid(np.linspace(-1, 1, 5), np.linspace(-1, 1, 4))
    want = np.tensordot(matrices, [x, y, np.ones_like(x)], 1)
    check(run("image.affine_grid", matrices, target_shape=[4, 5]), want, "float32")
