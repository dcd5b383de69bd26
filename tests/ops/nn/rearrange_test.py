"""Padding, the space ops and sparse matrices against NumPy."""

import numpy as np
import pytest
from nn_calls import check, draw, draw_layout, to_layout, widen
from op_calls import integers, pick, run

DTYPES = ("uint8", "float16", "float32", "int64")


def test_padding():
    rng = np.random.default_rng(0)
    for _ in range(80):
        rank = int(rng.integers(1, 5))
        data = draw(rng, integers(rng, 1, 4, rank), pick(rng, DTYPES))
        widths = rng.integers(0, 7, [rank, 2]) * rng.integers(0, 2, [rank, 1])
        for mode in "constant", "edge", "reflect":
            want = np.pad(
                data, widths, mode, **({"constant_values": 7} if mode == "constant" else {})
            )
            check(
                run("nn.pad", data, 7, pad_width=widths.tolist(), pad_mode=mode), want, data.dtype
            )
            check(run("dyn.nn.pad", data, widths, 7, pad_mode=mode), want, data.dtype)
        for mode in "REFLECT", "SYMMETRIC":
            got = run("nn.mirror_pad", data, pad_width=widths.tolist(), mode=mode)
            check(got, np.pad(data, widths, mode.lower()), data.dtype)


def test_negative_padding_crops():
    data = np.arange(20).reshape(4, 5)
    want = np.pad(data, [[0, 2], [1, 0]], "reflect")[1:, :-3]
    check(run("nn.pad", data, 0, pad_width=[[-1, 2], [1, -3]], pad_mode="reflect"), want, "int64")


def test_dilate():
    rng = np.random.default_rng(0)
    for _ in range(30):
        shape, strides = integers(rng, 1, 4, 3), integers(rng, 1, 3, 3)
        data = draw(rng, shape, pick(rng, DTYPES))
        want = np.full((np.array(shape) - 1) * strides + 1, 5, data.dtype)
        want[tuple(slice(None, None, step) for step in strides)] = data
        check(run("nn.dilate", data, strides=strides, dilation_value=5), want, data.dtype)


@pytest.mark.parametrize("plain", ["NCHW", "NHWC"])
def test_depth_and_space(plain):
    rng = np.random.default_rng(0)
    for _ in range(30):
        n, c, h, w, b = integers(rng, 1, 3, 5)
        data, layout = (
            draw(rng, [n, c * b * b, h, w], pick(rng, DTYPES)),
            draw_layout(rng, plain, C=c),
        )
        stored, fields = to_layout(data, "NCHW", layout), {"block_size": b, "layout": layout}
        for mode, blocks in [
            ("CRD", data.reshape(n, c, b, b, h, w).transpose(0, 1, 4, 2, 5, 3)),
            ("DCR", data.reshape(n, b, b, c, h, w).transpose(0, 3, 4, 1, 5, 2)),
        ]:
            want = to_layout(blocks.reshape(n, c, h * b, w * b), "NCHW", layout)
            check(run("nn.depth_to_space", stored, mode=mode, **fields), want, data.dtype)
        check(run("nn.space_to_depth", want, **fields), stored, data.dtype)


def test_space_and_batch():
    rng = np.random.default_rng(0)
    for _ in range(40):
        rank = int(rng.integers(1, 4))
        rest = integers(rng, 1, 3, rng.integers(3))
        blocks, extents, before = (integers(rng, low, 3, rank) for low in (1, 1, 0))
        pairs = [[b, -(b + n) % block] for b, n, block in zip(before, extents, blocks, strict=True)]
        data = draw(rng, [2, *extents, *rest], pick(rng, DTYPES))
        padded = np.pad(data, [[0, 0], *pairs, *[[0, 0]] * len(rest)], constant_values=9)
        want = np.concatenate(
            [
                padded[(slice(None), *map(slice, place, [None] * rank, blocks))]
                for place in np.ndindex(*blocks)
            ]
        )
        got = run("nn.space_to_batch_nd", data, block_shape=blocks, paddings=pairs, pad_value=9)
        check(got, want, data.dtype)
        check(run("nn.batch_to_space_nd", want, block_shape=blocks, crops=pairs), data, data.dtype)


@pytest.mark.parametrize("pushed", [0, 1, 4])
def test_fifo_buffer(pushed):
    rng = np.random.default_rng(0)
    data, buffer = draw(rng, [2, pushed, 3]), draw(rng, [2, 4, 3])
    want = np.concatenate([buffer, data], axis=1)[:, pushed:]
    check(run("nn.fifo_buffer", data, buffer, axis=-2), want, "float32")


def compress(matrix, block=None):
    """The three tensors of a CSR matrix, or of a BSR one with the given block."""
    rows, columns = block or (1, 1)
    blocks = matrix.reshape(len(matrix) // rows, rows, -1, columns).swapaxes(1, 2)
    stored = blocks.any(axis=(2, 3))
    indptr = np.cumsum([0, *stored.sum(axis=1)], dtype="int32")
    values = blocks[stored] if block else blocks[stored].ravel()
    return values, stored.nonzero()[1].astype("int32"), indptr


def draw_sparse(rng, shape, dtype):
    return draw(rng, shape, dtype) * (rng.random(shape) < rng.random() / 2)


def test_sparse_matrices():
    rng = np.random.default_rng(0)
    for _ in range(40):
        dtype, block = pick(rng, ["float32", "float64", "int16"]), pick(rng, [None, (2, 3), (3, 1)])
        sparse, dense = draw_sparse(rng, [6, 6], dtype), draw(rng, [6, 6], dtype)
        product = widen(dense[:4]) @ widen(sparse).T
        parts = compress(sparse, block)
        check(run("nn.sparse_dense", dense[:4], *parts), product, dtype)
        check(run("nn.sparse_dense", dense[:4], *parts, sparse_lhs=True), product.T, dtype)
        check(run("nn.sparse_add", dense, *compress(sparse)), dense + sparse, dtype)
        transposed = run("nn.sparse_transpose", *compress(sparse))
        for got, want in zip(transposed, compress(sparse.T), strict=True):
            check(got, want, want.dtype)


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(("layout", "kernel_layout"), [("NCHW", "OIHW"), ("NHWC", "OHWI")])
def test_sparse_convolution(size, layout, kernel_layout):
    rng = np.random.default_rng(1)
    image, weight = draw(rng, [2, 4, 5, 6]), draw_sparse(rng, [6, 4, size, size], "float32")
    want = run("nn.conv2d", image, weight, padding=[size // 2])
    parts = compress(to_layout(weight, "OIHW", kernel_layout).reshape(6, -1), (3, 2))
    got = run(
        "nn.sparse_conv2d",
        to_layout(image, "NCHW", layout),
        *parts,
        layout=layout,
        kernel_size=[size] * 2,
    )
    check(got, to_layout(want, "NCHW", layout), "float32")
