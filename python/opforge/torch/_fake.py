"""Fake kernels: an op's rule, run on a name for each of PyTorch's symbolic sizes."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch.fx.experimental import symbolic_shapes as shapes

from opforge import _native
from opforge._conditions import Condition, constraints
from opforge._native import Dim
from opforge.errors import Error, UnsupportedError
from opforge.torch._signature import Signature, from_dtype, map_items, to_dtype


def _min(a: Any, b: Any) -> Any:
    if shapes.statically_known_true(a <= b):
        return a
    return b if shapes.statically_known_true(b <= a) else torch.sym_min(a, b)


def _max(a: Any, b: Any) -> Any:
    if shapes.statically_known_true(a >= b):
        return a
    return b if shapes.statically_known_true(b >= a) else torch.sym_max(a, b)


_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "min": _min,
    "max": _max,
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    ">": operator.gt,
}


class _Sizes:
    """Names SymInts, and works dims over those names out as SymInts again."""

    def __init__(self, fixed: Mapping[str, int]) -> None:
        self._fixed = fixed
        self._names: dict[str, Dim] = {}
        # By our name, and by PyTorch's text.
        self._values: dict[str, Any] = {}
        self.symbols: dict[str, Any] = {}

    def to_dim(self, size: Any) -> int | Dim:
        if shapes.is_concrete_int(size):
            return int(size)
        # A name is never negative, but a field may be.
        if not shapes.guard_or_true(size >= 0):
            return -self.to_dim(-size)
        text = str(size)
        self.symbols[text] = size
        if text in self._fixed:
            return self._fixed[text]
        if text not in self._names:
            name = text if text.isidentifier() else f"size{len(self._names)}"
            self._names[text], self._values[name] = Dim(name), size
        return self._names[text]

    def from_dim(self, dim: int | Dim) -> Any:
        if isinstance(dim, int):
            return dim
        if dim.op == "unknown":
            return torch.library.get_ctx().new_dynamic_size()
        if dim.op != "name":
            return functools.reduce(_OPERATORS[dim.op], map(self.from_dim, dim.operands))
        if str(dim) not in self._values:
            self._values[str(dim)] = torch.library.get_ctx().new_dynamic_size()
        return self._values[str(dim)]

    def check_conditions(self, call: _native.Call) -> None:
        # These bind the names, some of which may be in the call's fields alone.
        binders = [
            _native.Var("size", _native.TensorType([name], "bool")) for name in self._names.values()
        ]
        for condition in constraints(_native.Function(binders + _native.free_vars(call), call)):
            self._check(condition, call.op.name)

    def _check(self, condition: Condition, op_name: str) -> None:
        alternatives = [
            _OPERATORS[relation](self.from_dim(left), self.from_dim(right))
            for left, relation, right in condition.alternatives
        ]
        torch._check(shapes.sym_or(*alternatives), lambda: f"{op_name} requires {condition}")


def build_call(
    signature: Signature,
    inputs: tuple[Any, ...],
    fields: dict[str, Any],
    type_of: Callable[[Any], _native.Type],
) -> _native.Call:
    """A call of the op on a variable for each tensor among `inputs`."""
    operands = map_items(lambda tensor: _native.Var("x", type_of(tensor)), inputs)
    operands = [_native.Tuple(each) if isinstance(each, list) else each for each in operands]
    return signature.op(*operands, **fields)


def _apply_rule(
    signature: Signature, inputs: tuple[Any, ...], given: dict[str, Any]
) -> tuple[_native.Call, _Sizes]:
    def attempt(sizes: _Sizes) -> tuple[_native.Call, _Sizes]:
        def type_of(tensor: Any) -> _native.Type:
            return _native.TensorType(map(sizes.to_dim, tensor.shape), to_dtype(tensor.dtype))

        fields = signature.to_fields(given, sizes.to_dim)
        return build_call(signature, inputs, fields, type_of), sizes

    first = _Sizes({})
    try:
        return attempt(first)
    except Error:
        hints = {text: size.node.hint for text, size in first.symbols.items()}
        fixed = {text: int(hint) for text, hint in hints.items() if hint is not None}
        if not fixed:
            raise
    # Either the call is wrong at the sizes being traced, or the rule needs some size as a number.
    # Only those that it cannot do without are fixed.
    result = attempt(_Sizes(fixed))
    for text in list(fixed):
        fewer = {other: size for other, size in fixed.items() if other != text}
        try:
            result, fixed = attempt(_Sizes(fewer)), fewer
        except Error:
            torch._check(first.symbols[text] == fixed[text])
    return result


def kernel(signature: Signature, in_place: bool) -> Callable[..., Any]:
    name = signature.op.name

    def fake(*args: Any, **kwargs: Any) -> Any:
        inputs, given = signature.split(args, kwargs)
        call, sizes = _apply_rule(signature, inputs, given)
        sizes.check_conditions(call)
        devices: list[Any] = []
        map_items(lambda tensor: devices.append(tensor.device), inputs)
        device = next((each for each in devices if each.type != "cpu"), "cpu")

        def allocate(type_: Any) -> Any:
            if type_ == _native.TupleType([]):
                return None
            if not isinstance(type_, _native.TensorType) or type_.shape is None:
                raise UnsupportedError(f"{name}: PyTorch cannot trace a result of type {type_}")
            shape = [sizes.from_dim(dim) for dim in type_.shape]
            return torch.empty(shape, dtype=from_dtype(type_.dtype), device=device)

        result = call.checked_type
        is_tuple = isinstance(result, _native.TupleType)
        flat = tuple(map(allocate, result.fields)) if is_tuple else allocate(result)
        return signature.pack(signature.arrange(flat), in_place)

    return fake
