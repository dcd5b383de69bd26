"""The ops of a set as PyTorch's own. Importing this module imports `torch`.

of.torch.register(llm)
normed = torch.ops.llm.rms_norm(x, gain, epsilon=1e-5)
torch.onnx.export(net, args, custom_translation_table=of.torch.onnx_translations(llm))
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch

from opforge import _native
from opforge.errors import UnsupportedError, WrongTypeError, _describe
from opforge.torch import _dispatch
from opforge.torch._signature import Signature

__all__ = ["onnx_translations", "register"]

# For each set, its ops and their library. PyTorch forgets the ops if the library is freed.
_registered: dict[str, tuple[list[Signature], Any]] = {}


def register(package: ModuleType) -> None:
    """Defines each op of a set's package as `torch.ops.SET.op`. A second call does nothing.

    An op with an output that `aliases` an input also gets the in-place form `op_`. A warning names
    the ops that PyTorch has no signature for, which are left out.
    """
    _register(*_find_set(package)[:2])


def onnx_translations(package: ModuleType) -> dict[Any, Callable[..., Any]]:
    """The `custom_translation_table` with which `torch.onnx.export` writes a set's ops.

    They get the set's domain and version. The set is registered first, if it has not been.
    """
    from opforge.torch import _export

    name, version, domain = _find_set(package)
    return {
        signature.exported_overload(): _export.translation(signature, domain, version)
        for signature in _register(name, version)
    }


def _find_set(package: object) -> tuple[str, int, str]:
    name = package.__name__.rpartition(".")[2] if isinstance(package, ModuleType) else ""
    found = _native.describe_set(name) if hasattr(package, "ops") else None
    if found is None:
        raise WrongTypeError(f"expected the package of an op set, not {_describe(package)}")
    return name, *found


def _register(set_name: str, version: int) -> list[Signature]:
    if set_name in _registered:
        return _registered[set_name][0]
    signatures, refusals = [], []
    taken: dict[str, str] = {}
    for name in dict.fromkeys(_native.op_names(set_name).values()):
        op = _native.Op.get(name)
        if op.until is not None and op.until <= version:
            continue
        try:
            signature = Signature(op, set_name)
            for form in signature.names:
                if taken.setdefault(form, name) != name:
                    raise UnsupportedError(f"{taken[form]} has taken the name {form}")
            signatures.append(signature)
        except UnsupportedError as error:
            refusals.append(f"\n  {name}: {error}")
    library = torch.library.Library(set_name, "FRAGMENT")
    for signature in signatures:
        _dispatch.define(library, signature)
    _registered[set_name] = signatures, library
    if refusals:
        warnings.warn(f"these ops are left out of PyTorch:{''.join(refusals)}", stacklevel=3)
    return signatures
