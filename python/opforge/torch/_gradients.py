"""What stands in for a gradient: an error, which comes only when the backward pass runs.

`torch.compile` traces the backward pass of every model that has parameters. So the error is
raised by an op, which traces like any other.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils import _pytree

from opforge.errors import UnsupportedError


def _refuse(gradient: Any, shape: list[int], dtype: Any, name: str) -> Any:
    raise UnsupportedError(
        f"{name} has no gradient. Detach its inputs, or give it one with"
        f" torch.library.register_autograd({name!r}, ...)"
    )


_library = torch.library.Library("opforge", "FRAGMENT")
_library.define(
    "no_gradient(Tensor gradient, SymInt[] shape, ScalarType dtype, str name) -> Tensor"
)
_library.impl("no_gradient", _refuse, "CompositeExplicitAutograd")
torch.library.register_fake(
    "opforge::no_gradient",
    lambda gradient, shape, dtype, name: gradient.new_empty(shape, dtype=dtype),
    lib=_library,
)


class _NoGradient(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, name: str, run: Callable[[], Any], *tensors: Any) -> Any:
        context.op_name = name
        context.types = [(tensor.shape, tensor.dtype) for tensor in tensors]
        return run()

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Any:
        refuse = torch.ops.opforge.no_gradient
        given = next(gradient for gradient in gradients if gradient is not None)
        return None, None, *(refuse(given, *type_, context.op_name) for type_ in context.types)


def refuse_tangents(name: str, args: tuple[Any, ...]) -> None:
    """Forward-mode differentiation would take a missing tangent for zero."""
    for leaf in _pytree.tree_leaves(args):
        if isinstance(leaf, torch.Tensor) and forward_ad.unpack_dual(leaf).tangent is not None:
            raise UnsupportedError(f"{name} has no gradient in forward mode")


def run_without(name: str, run: Callable[[], Any], args: tuple[Any, ...]) -> Any:
    """The result of `run`, through which a gradient cannot reach `args` unnoticed."""
    if torch._C._are_functorch_transforms_active():
        raise UnsupportedError(f"{name} has no gradient for torch.func")
    layouts = []

    def run_flat() -> tuple[Any, ...]:
        leaves, layout = _pytree.tree_flatten(run())
        layouts.append(layout)
        return tuple(leaves)

    tensors = [x for x in _pytree.tree_leaves(args) if getattr(x, "requires_grad", False)]
    leaves = _NoGradient.apply(name, run_flat, *tensors)
    return _pytree.tree_unflatten(leaves, layouts[0])
