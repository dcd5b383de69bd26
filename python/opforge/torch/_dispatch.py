"""Defines an op in PyTorch's dispatcher, with a kernel for each of its layers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import _C
from torch._library.effects import EffectType
from torch.autograd import forward_ad

from opforge.torch import _fake, _gradients
from opforge.torch._signature import Signature

_Kernel = Callable[..., Any]
# A kernel that takes its arguments packed, which is quicker to call.
_Run = Callable[[tuple[Any, ...], dict[str, Any]], Any]

# Ours is the kernel for any device that has none, so one that a user registers comes first.
_ANY_DEVICE = "CompositeExplicitAutograd"

# Whether a set of dispatch keys, by its bits, has nothing but the CPU below autograd.
_is_plain: dict[int, bool] = {}


def define(library: Any, signature: Signature) -> None:
    has_effects = signature.runner.may_have_effects
    _define(library, signature, in_place=False)
    if has_effects:
        library._register_effectful_op(signature.overload(), EffectType.ORDERED)
        torch.fx.node.has_side_effect(signature.overload())
        _define_twin(library, signature)
    if not signature.aliases:
        return
    # PyTorch can only trace a mutation that has no other effect and returns plain tensors.
    if has_effects or set(signature.results) != {"Tensor"}:
        library.define(signature.names[1] + signature.schema(in_place=True))
        library.impl(signature.names[1], _by_copy(signature), "CompositeImplicitAutograd")
    else:
        _define(library, signature, in_place=True)


def _define(library: Any, signature: Signature, in_place: bool) -> None:
    name = signature.names[in_place]
    library.define(name + signature.schema(in_place), tags=[torch.Tag.pt2_compliant_tag])
    overload = signature.overload(in_place)
    run = _in_place_kernel(signature) if in_place else _kernel(signature)
    library.impl(name, lambda *args, **kwargs: run(args, kwargs), _ANY_DEVICE)
    torch.library.register_fake(overload, _fake.kernel(signature, in_place), lib=library)
    library.impl(name, _autograd_kernel(signature, in_place, run), "Autograd", with_keyset=True)
    if in_place:

        def count_change(keys: Any, /, *args: Any, **kwargs: Any) -> Any:
            _count_change(signature, args)
            return overload.redispatch(keys & _C._after_ADInplaceOrView_keyset, *args, **kwargs)

        library.impl(name, count_change, "ADInplaceOrView", with_keyset=True)


def _define_twin(library: Any, signature: Signature) -> None:
    """The same op without its effects, which the ONNX exporter sees in its place."""
    library.define(signature.exported_name + signature.schema())
    library.impl(signature.exported_name, signature.overload(), _ANY_DEVICE)
    twin = signature.exported_overload()
    torch.library.register_fake(twin, _fake.kernel(signature, in_place=False), lib=library)
    torch.fx.node.has_side_effect(twin)


def _count_change(signature: Signature, args: tuple[Any, ...]) -> None:
    """Tells autograd that what it may have saved of the aliased inputs is out of date."""
    torch.autograd.graph.increment_version([args[i] for i in signature.aliases.values()])


def _kernel(signature: Signature) -> _Run:
    run = signature.runner.run
    is_direct, has_one_result = signature.is_direct, signature.has_one_result

    def kernel(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not is_direct:
            args, given = signature.split(args, kwargs)
            kwargs = signature.to_fields(given)
        result = run(args, kwargs)
        if has_one_result and type(result) is not tuple:
            return result
        return signature.pack(signature.arrange(result))

    return kernel


def _store(signature: Signature, inputs: tuple[Any, ...], outputs: list[Any]) -> Any:
    for position, aliased in signature.aliases.items():
        if outputs[position] is not None and outputs[position] is not inputs[aliased]:
            inputs[aliased].copy_(outputs[position])
    return signature.pack(outputs, in_place=True)


def _by_copy(signature: Signature) -> _Kernel:
    """The in-place form in terms of the other one."""
    functional = signature.overload()

    def kernel(*args: Any, **kwargs: Any) -> Any:
        return _store(signature, args, signature.unpack(functional(*args, **kwargs)))

    return kernel


def _cpu_entry(signature: Signature, in_place: bool) -> str:
    """What `torch.library._impls` holds once a user has registered a kernel for the CPU."""
    return f"{signature.namespace}/{signature.names[in_place]}/CPU"


def _in_place_kernel(signature: Signature) -> _Run:
    by_copy, users_kernel = _by_copy(signature), _cpu_entry(signature, in_place=False)
    target = next(iter(signature.aliases.values()))

    def kernel(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not args[target].is_cpu or users_kernel in torch.library._impls:
            return by_copy(*args, **kwargs)
        inputs, given = signature.split(args, kwargs)
        result = signature.runner.run_in_place(inputs, signature.to_fields(given))
        return _store(signature, inputs, signature.arrange(result))

    return kernel


def _autograd_kernel(signature: Signature, in_place: bool, run: _Run) -> _Kernel:
    overload = signature.overload(in_place)
    by_copy, users_kernel = _by_copy(signature), _cpu_entry(signature, in_place)
    cpu = _C.DispatchKeySet(_C.DispatchKey.CPU).raw_repr()
    requires_grad, is_grad_enabled = _C._any_requires_grad, _C.is_grad_enabled

    def go_on(keys: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with _C._AutoDispatchBelowAutograd():
            if signature.runner.may_have_effects and torch.onnx.is_in_onnx_export():
                return signature.exported_overload()(*args, **kwargs)
            return overload.redispatch(keys & _C._after_autograd_keyset, *args, **kwargs)

    def kernel(keys: Any, /, *args: Any, **kwargs: Any) -> Any:
        if forward_ad._current_level >= 0:
            _gradients.refuse_tangents(overload.name(), args)
        if is_grad_enabled() and requires_grad(*args):
            if in_place:
                return by_copy(*args, **kwargs)
            return _gradients.run_without(overload.name(), partial(go_on, keys, args, kwargs), args)
        bits = keys.raw_repr()
        if bits not in _is_plain:
            _is_plain[bits] = (keys & _C._after_ADInplaceOrView_keyset).raw_repr() == cpu
        # A second trip through the dispatcher would cost more than all the rest of a small call.
        if _is_plain[bits] and users_kernel not in torch.library._impls:
            if in_place:
                _count_change(signature, args)
            return run(args, kwargs)
        if in_place and torch.onnx.is_in_onnx_export():
            return by_copy(*args, **kwargs)
        return go_on(keys, args, kwargs)

    return kernel
