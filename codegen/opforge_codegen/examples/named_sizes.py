"""Writes a call with names in place of its sizes, and tells what number each name stands for."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from opforge_codegen.examples.calls import (
    Call,
    Change,
    count_of,
    map_tensors,
    sizes_of,
)
from opforge_codegen.examples.program import FedVariable
from opforge_codegen.model import ContainerSpec, FunctionSpec, Operand, TensorSpec


def _with_variables(call: Call, change: Change) -> Call:
    """Changes its tensors. Functions and containers declare their types, so they stay."""

    def visit(operand: Operand) -> Operand:
        if isinstance(operand, tuple):
            return tuple(map(visit, operand))
        if isinstance(operand, FunctionSpec | ContainerSpec):
            return operand
        return map_tensors(operand, change, types=False)

    return replace(call, inputs=tuple(map(visit, call.inputs)))


def _variable(tensor: TensorSpec, shape: tuple[int | str | None, ...] | None) -> TensorSpec:
    if tensor.values is None and count_of(tensor):
        return replace(tensor, shape=shape)
    return FedVariable(shape, tensor.dtype, data=replace(tensor, values=tensor.values or ()))


def _may_be_read(tensor: TensorSpec) -> bool:
    """Whether it looks like the axes or sizes whose values a rule needs."""
    return "int" in str(tensor.dtype) and len(sizes_of(tensor)) <= 1 and count_of(tensor) <= 8


def shared_names(call: Call) -> tuple[Call, dict[str, int]]:
    """Equal sizes share a name. The sizes 0 and 1 get one too."""
    sizes: dict[str, int] = {}
    first = call.tensors(types=False)[:1]

    def change(tensor: TensorSpec) -> TensorSpec:
        if _may_be_read(tensor) and tensor is not first[0]:
            return tensor
        sizes.update((f"n{size}", size) for size in sizes_of(tensor))
        return _variable(tensor, tuple(f"n{size}" for size in sizes_of(tensor)))

    return _with_variables(call, change), sizes


def mixed_names(call: Call) -> tuple[Call, dict[str, int]]:
    """Mixes numbers, unknowns and several names for one size, always alike for the same call."""
    random = Random(repr(call))
    sizes: dict[str, int] = {}

    def dim(size: int) -> int | str | None:
        choice = random.choice([size, size, None, f"n{size}", f"m{size}", f"k{size}"])
        if isinstance(choice, str):
            sizes[choice] = size
        return choice

    def change(tensor: TensorSpec) -> TensorSpec:
        if random.random() < (0.5 if _may_be_read(tensor) else 0.15):
            return tensor
        return _variable(
            tensor, None if random.random() < 0.05 else tuple(map(dim, sizes_of(tensor)))
        )

    return _with_variables(call, change), sizes
