"""How NumPy and PyTorch spell the ops whose names or arguments differ from theirs.

Each entry takes the operands of a call whose attrs are `a`. It need only be right for common
attrs, since a peer whose result differs is left out.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from harness import peer

Table = dict[str, Callable[..., Any]]

torch = peer("torch")

_RANKS = (1, 2, 3)


def _slices(begin: Any, end: Any, strides: Any) -> tuple[slice, ...]:
    return tuple(map(slice, begin, end, strides))


def _along(values: Any, data: Any, axis: int) -> Any:
    """One value for each place on an axis of `data`, in a shape that broadcasts."""
    return values.reshape(-1, *[1] * (data.ndim - 1 - axis % data.ndim))


def in_numpy(a: Any) -> Table:
    """Where NumPy would repeat elements by a view, they are copied."""
    windows = np.lib.stride_tricks.sliding_window_view
    return {
        "adv_index": lambda xs: xs[0][tuple(xs[1:])],
        "broadcast_to": lambda x: np.broadcast_to(x, a.shape).copy(),
        "dyn.full": lambda x, shape: np.full(shape, x),
        "dyn.nn.pad": lambda x, width, fill: np.pad(x, width, constant_values=fill),
        "dyn.strided_slice": lambda x, *bounds: x[_slices(*bounds)].copy(),
        "einsum": lambda xs: np.einsum(a.equation, *xs, optimize=True),
        "full": lambda x: np.full(a.shape, x),
        "gather_nd": lambda x, indices: x[tuple(indices)],
        "mean": lambda x: x.mean(a.axis, keepdims=a.keepdims),
        "meshgrid": lambda xs: np.meshgrid(*xs, indexing=a.indexing)[0],
        "nn.bias_add": lambda x, bias: x + _along(bias, x, a.axis),
        "nn.mirror_pad": lambda x: np.pad(x, a.pad_width, a.mode.lower()),
        "ones": lambda: np.ones(a.shape, str(a.dtype)),
        "repeat": lambda x: x.repeat(a.repeats, a.axis),
        "reshape": lambda x: x.reshape(a.newshape),
        "sliding_window": lambda x: windows(x, a.window_shape, a.axis)[:: a.strides[0]],
        "strided_slice": lambda x: x[_slices(a.begin, a.end, a.strides)].copy(),
        "tile": lambda x: np.tile(x, a.reps),
        "trilu": lambda x, k: (np.triu if a.upper else np.tril)(x, k),
        "zeros": lambda: np.zeros(a.shape, str(a.dtype)),
    }


def _on_images(a: Any) -> Table:
    """PyTorch's layers whose first operand has its channels first."""
    f, aten = torch.nn.functional, torch.ops.aten

    def padding(x: Any) -> Any:
        return a.padding[: x.ndim - 2]

    def convolve(layer: Any, x: Any, w: Any) -> Any:
        return layer(x, w, None, a.strides, padding(x), 1, a.groups)

    def spread(layer: Any, x: Any, w: Any) -> Any:
        return layer(x, w, None, a.strides, padding(x), groups=a.groups)

    def pool(layer: Any, x: Any) -> Any:
        return layer(x, a.pool_size, a.strides, padding(x))

    def average(layer: Any, x: Any) -> Any:
        return layer(x, a.pool_size, a.strides, padding(x), a.ceil_mode, a.count_include_pad)

    def adapt(layer: Any, x: Any) -> Any:
        return layer(x, a.output_size if len(a.output_size) > 1 else a.output_size[0])

    def resize(x: Any, size: Any = None, scales: Any = None) -> Any:
        if "nearest" in a.method:
            return f.interpolate(x, size, scales)
        return f.interpolate(x, size, scales, ("linear", "bilinear", "trilinear")[x.ndim - 3])

    by_rank = {
        "nn.conv{}d": (convolve, "conv{}d"),
        "nn.conv{}d_transpose": (spread, "conv_transpose{}d"),
        "nn.max_pool{}d": (pool, "max_pool{}d"),
        "nn.avg_pool{}d": (average, "avg_pool{}d"),
        "nn.adaptive_max_pool{}d": (adapt, "adaptive_max_pool{}d"),
        "nn.adaptive_avg_pool{}d": (adapt, "adaptive_avg_pool{}d"),
    }
    return {
        **{
            ours.format(n): functools.partial(call, getattr(f, theirs.format(n)))
            for ours, (call, theirs) in by_rank.items()
            for n in _RANKS
        },
        **{f"image.resize{n}d": lambda x: resize(x, a.size) for n in _RANKS},
        "dyn.image.resize2d": lambda x, size, _: resize(x, size.tolist()),
        "image.grid_sample": lambda x, at: f.grid_sample(x, at.movedim(1, -1), align_corners=True),
        "nn.avg_pool2d_grad": lambda slopes, x: aten.avg_pool2d_backward(
            slopes, _channels_first(a, x), a.pool_size, a.strides, padding(x), False, False, None
        ),
        "nn.conv2d_backward_weight": lambda slopes, x: torch.nn.grad.conv2d_weight(
            x, (slopes.shape[1], x.shape[1], *a.kernel_size), slopes, a.strides, padding(x)
        ),
        "nn.depth_to_space": lambda x: (
            x.unflatten(1, (a.block_size, a.block_size, -1))
            .permute(0, 3, 4, 1, 5, 2)
            .flatten(4)
            .flatten(2, 3)
        ),
        "nn.global_avg_pool2d": lambda x: x.mean((2, 3), keepdim=True),
        "nn.global_max_pool2d": lambda x: x.amax((2, 3), keepdim=True),
        "nn.max_pool2d_grad": lambda slopes, x: aten.max_pool2d_with_indices_backward(
            slopes,
            image := _channels_first(a, x),
            *(window := (a.pool_size, a.strides, padding(x), a.dilation, a.ceil_mode)),
            aten.max_pool2d_with_indices(image, *window)[1],
        ),
        "nn.upsampling": lambda x: resize(x, scales=(a.scale_h, a.scale_w)),
        "nn.upsampling3d": lambda x: resize(x, scales=(a.scale_d, a.scale_h, a.scale_w)),
    }


def _has_channels_last(a: Any) -> bool:
    return str(getattr(a, "layout", getattr(a, "data_layout", ""))).endswith("C")


def _channels_first(a: Any, x: Any) -> Any:
    return x.movedim(-1, 1) if _has_channels_last(a) else x


def _in_layout(a: Any, layer: Callable[..., Any], x: Any, *rest: Any) -> Any:
    result = layer(_channels_first(a, x), *rest)
    return result.movedim(1, -1) if _has_channels_last(a) else result


def _space_to_depth(x: Any, block: int) -> Any:
    return x.unflatten(2, (-1, block)).unflatten(1, (-1, block)).transpose(2, 3).flatten(3)


def in_torch(a: Any) -> Table:
    f = torch.nn.functional

    def top(x: Any, k: int) -> Any:
        return x.topk(k, a.axis, not a.is_ascend)[0]

    def one_hot(x: Any, depth: int) -> Any:
        return f.one_hot(x.long(), depth).movedim(-1, a.axis)

    return {
        **{name: functools.partial(_in_layout, a, layer) for name, layer in _on_images(a).items()},
        "cast": lambda x: x.to(getattr(torch, str(a.dtype))),
        "clip": lambda x: x.clip(a.a_min, a.a_max),
        "collapse_sum_to": lambda x, shape: x.sum_to_size(shape.tolist()),
        "dft": lambda real, imaginary: torch.fft.fft(torch.complex(real, imaginary)).real,
        "dyn.one_hot": lambda x, on, off, depth: one_hot(x, depth.item()),
        "dyn.topk": lambda x, k: top(x, k.item()),
        "einsum": lambda xs: torch.einsum(a.equation, *xs),
        "image.affine_grid": lambda x: f.affine_grid(x, [len(x), 1, *a.target_shape], True).movedim(
            -1, 1
        ),
        "mean": lambda x: x.mean(a.axis, a.keepdims),
        "nn.batch_matmul": lambda x, y: x @ y.mT,
        "nn.batch_norm": lambda x, g, b, m, v: f.batch_norm(x, m, v, g, b, eps=a.epsilon),
        "nn.bias_add": lambda x, bias: x + _along(bias, x, a.axis),
        "nn.cross_entropy": lambda x, y: -(x.log() * y).sum() / len(x),
        "nn.cross_entropy_with_logits": lambda x, y: -(x * y).sum() / len(x),
        "nn.dense": lambda x, w: torch._int_mm(x, w.T),
        "nn.group_norm": lambda x, g, b: f.group_norm(x, a.num_groups, g, b, a.epsilon),
        "nn.instance_norm": lambda x, g, b: f.instance_norm(x, None, None, g, b, eps=a.epsilon),
        "nn.l2_normalize": lambda x: f.normalize(x, dim=a.axis),
        "nn.layer_norm": lambda x, g, b: f.layer_norm(x, g.shape, g, b, a.epsilon),
        "nn.lrn": lambda x: f.local_response_norm(
            x.movedim(a.axis, 1), a.size, a.alpha, a.beta, a.bias
        ).movedim(1, a.axis),
        "nn.matmul": lambda x, y: (x.mT if a.transpose_a else x) @ (y.mT if a.transpose_b else y),
        "nn.mirror_pad": lambda x: f.pad(x, sum(a.pad_width[:0:-1], ()), a.mode.lower()),
        "nn.nll_loss": lambda x, labels, weights: f.nll_loss(x, labels.long(), weights),
        "nn.pad": lambda x, fill: f.pad(x, sum(a.pad_width[::-1], ()), value=fill.item()),
        "nn.prelu": lambda x, slopes: f.prelu(x.movedim(a.axis, 1), slopes).movedim(1, a.axis),
        "nn.space_to_depth": lambda x: _space_to_depth(x, a.block_size),
        "one_hot": lambda x, on, off: one_hot(x, a.depth),
        "repeat": lambda x: x.repeat_interleave(a.repeats, a.axis),
        "scatter_add": lambda x, indices, updates: x.scatter_add(a.axis, indices.long(), updates),
        "searchsorted": lambda x, values: torch.searchsorted(x, values, out_int32=True),
        "stft": lambda x, window: torch.view_as_real(
            torch.stft(x, a.n_fft, a.hop_length, window=window, center=False, return_complex=True)
        ),
        "tile": lambda x: x.tile(a.reps),
        "topk": lambda x: top(x, a.k),
        "trilu": lambda x, k: (torch.triu if a.upper else torch.tril)(x, k.item()),
        "trunc_divide": lambda x, y: x.div(y, rounding_mode="trunc"),
        "variance": lambda x, mean: (x - mean).square().mean(a.axis, a.keepdims),
        "onnx.Gemm": lambda x, y, c: a.alpha * (x @ y) + a.beta * c,
        "onnx.GeGLU": lambda x, y: f.gelu(x) * y,
        "onnx.SwiGLU": lambda x, y: f.silu(x) * y,
    }
