"""A call of an op as plain data, which can be changed, built, and written as an example."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from opforge_codegen.model import (
    UNKNOWN_DIM,
    Argument,
    CallSpec,
    ContainerSpec,
    FieldType,
    FunctionSpec,
    ItemSpec,
    Kind,
    Op,
    Operand,
    ParameterSpec,
    StructValue,
    TensorSpec,
)
from opforge_codegen.names import python_name

Change = Callable[[TensorSpec], TensorSpec]


@dataclass(frozen=True, eq=False, repr=False)
class Call(CallSpec):
    def __repr__(self) -> str:
        return show_operand(self)

    @property
    def takes_function(self) -> bool:
        return any(isinstance(item, FunctionSpec) for item in self.inputs)

    def with_tensors(self, change: Change, *, types: bool = True) -> Call:
        inputs = tuple(map_tensors(item, change, types=types) for item in self.inputs)
        return replace(self, inputs=inputs)

    def tensors(self, *, types: bool = True) -> list[TensorSpec]:
        return tensors_of(self.inputs, types=types)

    def with_input(self, index: int, operand: Operand) -> Call:
        inputs = [*self.inputs, *[None] * (index + 1 - len(self.inputs))]
        inputs[index] = operand
        while len(inputs) > self.op.least_inputs and inputs[-1] is None:
            inputs.pop()
        return replace(self, inputs=tuple(inputs))

    def with_size(self, old: int, new: int, refill: Change) -> Call:
        """Changes a size wherever it occurs, so that inputs that agreed still do."""

        def change(tensor: TensorSpec) -> TensorSpec:
            if old not in (tensor.shape or ()):
                return tensor
            shape = tuple(new if size == old else size for size in tensor.shape or ())
            return refill(replace(tensor, shape=shape))

        return self.with_tensors(change)


def map_tensors(operand: Operand, change: Change, *, types: bool = True) -> Operand:
    """Without `types`, it leaves the types that parameters and containers are declared with."""

    def visit(item: Operand) -> Operand:
        match item:
            case TensorSpec():
                return change(item)
            case tuple():
                return tuple(map(visit, item))
            case ContainerSpec():
                return container(item)
            case FunctionSpec():
                params = ((name, visit(type_) if types else type_) for name, type_ in item.params)
                return FunctionSpec(tuple(params), visit(item.body))
            case CallSpec():
                return replace(item, inputs=tuple(map(visit, item.inputs)))
            case ItemSpec():
                return replace(item, source=visit(item.source))
        return item

    def part(item: TensorSpec | ContainerSpec) -> TensorSpec | ContainerSpec:
        return change(item) if isinstance(item, TensorSpec) else container(item)

    def container(item: ContainerSpec) -> ContainerSpec:
        element = part(item.element) if types and item.element else item.element
        return ContainerSpec(item.kind, element, item.items and tuple(map(part, item.items)))

    return visit(operand)


def tensors_of(operand: Operand, *, types: bool = True) -> list[TensorSpec]:
    found: list[TensorSpec] = []

    def note(tensor: TensorSpec) -> TensorSpec:
        found.append(tensor)
        return tensor

    map_tensors(operand, note, types=types)
    return found


def sizes_of(tensor: TensorSpec) -> list[int]:
    """Those of its dims that are numbers."""
    return [size for size in tensor.shape or () if isinstance(size, int)]


def count_of(tensor: TensorSpec) -> int:
    return math.prod(sizes_of(tensor))


def show_operand(operand: Operand) -> str:
    """As an example writes it."""
    match operand:
        case tuple():
            return show_tuple(list(map(show_operand, operand)))
        case TensorSpec(values=tuple(values)) if values:
            return f"{operand.dtype}({_show_elements(iter(values), sizes_of(operand))})"
        case TensorSpec():
            dims = "..." if operand.shape is None else ", ".join(map(str, operand.shape))
            return f"{operand.dtype}[{dims}]"
        case ContainerSpec(element=element, items=items):
            declared = f"[{show_operand(element)}]" if element else ""
            given = "" if items is None else f"({', '.join(map(show_operand, items))})"
            return operand.kind.title() + declared + given
        case FunctionSpec():
            params = ",".join(f" {name}={show_operand(type_)}" for name, type_ in operand.params)
            return f"lambda{params}: {show_operand(operand.body)}"
        case ParameterSpec():
            return operand.name
        case ItemSpec():
            return f"{show_operand(operand.source)}[{operand.index}]"
        case CallSpec():
            parts = [*map(show_operand, operand.inputs), *_keywords(operand.arguments, operand.op)]
            return f"{operand.op.name}({', '.join(parts)})"
    return "None"


def show_tuple(items: list[str]) -> str:
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def _show_elements(values: Iterator[object], sizes: list[int]) -> str:
    if not sizes:
        return repr(next(values))
    return f"[{', '.join(_show_elements(values, sizes[1:]) for _ in range(sizes[0]))}]"


def _keywords(arguments: Mapping[str, Argument], owner: Op | FieldType) -> Iterator[str]:
    holder = owner if isinstance(owner, Op) else owner.struct
    for field in holder.fields if holder else ():
        if field.name in arguments:
            value = _show_argument(arguments[field.name], field.type.innermost)
            yield f"{python_name(field.name)}={value}"


def _show_argument(value: Argument, leaf: FieldType) -> str:
    match value:
        case tuple():
            return f"[{', '.join(_show_argument(item, leaf) for item in value)}]"
        case StructValue():
            return _show_argument(dict(value.items), leaf)
        case dict() if leaf.struct:
            return f"{leaf.struct.name}({', '.join(_keywords(value, leaf))})"
        case TensorSpec():
            return show_operand(value)
        case str() if leaf.kind is Kind.DIM and value == UNKNOWN_DIM:
            return "UNKNOWN"
    return repr(value)
