"""Draws calls of an op by changing earlier ones a little, so that most go far into its rule.

The first calls come from its examples and from its signature. Nothing here knows which are valid.
"""

from __future__ import annotations

import ast
import functools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any, TypeVar

from opforge_codegen.dtypes import DTYPES, ROWS, expand
from opforge_codegen.examples.calls import Call, count_of, map_tensors, sizes_of, tensors_of
from opforge_codegen.loader.operands import BadOperand, check_dim_expression
from opforge_codegen.model import (
    Argument,
    ContainerSpec,
    Example,
    Field,
    FieldType,
    FunctionSpec,
    Input,
    InputKind,
    Kind,
    Op,
    Operand,
    StructValue,
    TensorSpec,
)

MOST_VALUES = 4096
"""A larger tensor is given no values, so a call that has one is not run."""

_T = TypeVar("_T")
_DIM_FUNCTIONS = {"min": min, "max": max, "ceil_div": lambda a, b: -(-a // b)}


def evaluate_dim(dim: object, sizes: dict[str, int]) -> int:
    """A dim of an example or of the runtime. Both are checked arithmetic, in Python's syntax."""
    return int(eval(str(dim), {"__builtins__": {}, **_DIM_FUNCTIONS}, sizes))


def fitted(value: Any, dtype: str) -> Any:
    """The value, or one like it that the dtype can hold."""
    row = ROWS[dtype]
    if row.kind == "string":
        return str(value)
    if isinstance(value, str):
        value = len(value)
    if row.kind == "complex":
        return complex(value)
    value = value.real
    if row.kind in ("float", "bool"):
        return float(value) if row.kind == "float" else bool(value)
    low = 0 if row.kind == "uint" else -(2 ** (row.bits - 1))
    return int(max(low, min(low + 2**row.bits - 1, 0 if math.isnan(value) else value)))


class Mutator:
    """`others` are the other forms of the op, whose examples may fit this one too."""

    def __init__(self, op: Op, random: Random, others: Sequence[Op] = ()) -> None:
        self.op = op
        self.random = random
        self._borrowed = [(form, x) for form in others for x in form.examples if not x.error]
        self._kept: list[Call] = []

    def keep(self, call: Call) -> None:
        """Lets later calls start from this one, which proved valid."""
        self._kept.append(call)

    def draw(self) -> Call:
        """A call whose dims are all numbers. Some tensors have no values."""
        call = self._start()
        changes = [self._change_input, self._change_size, self._change_size, self._change_dtype]
        changes += [self._change_values, self._change_rank]
        changes += [self._change_presence] * any(item.optional for item in self.op.inputs)
        changes += [self._change_field] * min(len(self.op.fields), 4)
        for _ in range(self.random.choice([0, 1, 1, 1, 2, 2, 3])):
            call = self.random.choice(changes)(call)
        return call

    def from_example(self, example: Example) -> Call:
        return self._without_names(Call(self.op, example.inputs, example.arguments))

    def with_values(self, call: Call, *, shrink: bool = True) -> Call:
        """Gives values to all inputs, and with `shrink` smaller sizes if they are many."""
        for _ in range(8 * shrink):
            largest = max(call.tensors(), key=count_of, default=None)
            if largest is None or count_of(largest) <= MOST_VALUES:
                break
            old = max(sizes_of(largest))
            call = call.with_size(
                old, self.random.choice([math.isqrt(old), old // 8]), self._filled
            )
        call = replace(call, inputs=tuple(map(self._with_items, call.inputs)))
        return call.with_tensors(
            lambda t: self._filled(replace(t, values=t.values or ())), types=False
        )

    # Where a call starts

    def _start(self) -> Call:
        random, own = self.random, self.op.examples
        if self._kept and random.random() < 0.6:
            return random.choice(self._kept)
        if own and random.random() < 0.85:
            valid = [example for example in own if not example.error]
            return self.from_example(
                random.choice(valid if valid and random.random() < 0.8 else own)
            )
        if self._borrowed and random.random() < 0.7:
            return self._from_form(*random.choice(self._borrowed))
        return self._from_signature()

    def _from_signature(self) -> Call:
        call = Call(
            self.op, (), {f.name: self._field(f, None) for f in self.op.fields if f.required}
        )
        for index, item in enumerate(self.op.inputs):
            if not item.optional:
                call = call.with_input(index, self._new_input(item, call))
        return call

    def _from_form(self, form: Op, example: Example) -> Call:
        """Inputs and fields go by name, or else inputs by position."""
        call = self._from_signature()
        given = dict(zip((item.name for item in form.inputs), example.inputs, strict=False))
        for index, item in enumerate(self.op.inputs):
            if item.name in given:
                call = call.with_input(index, given[item.name])
            elif index < len(example.inputs) and not item.optional:
                call = call.with_input(index, example.inputs[index])
        names = {field.name for field in self.op.fields}
        shared = {name: value for name, value in example.arguments.items() if name in names}
        return self._without_names(replace(call, arguments=call.arguments | shared))

    def _new_input(self, item: Input, call: Call) -> Operand:
        """Most ops want inputs with the dtype, and some of the sizes, of their others."""
        random, allowed = self.random, expand(item.dtypes)
        fresh = tuple(random.randint(1, 4) for _ in range(random.choice([1, 1, 2, 2, 3, 4])))
        other = random.choice(call.tensors() or [TensorSpec(fresh, "float32")])
        sizes = tuple(sizes_of(other))
        shapes = [sizes, sizes, sizes, sizes[-1:], sizes[:1], sizes[1:2], sizes[::-1], (), fresh]
        dtype = other.dtype
        if (allowed and dtype not in allowed) or random.random() < 0.1:
            dtype = self.dtype(allowed)
        tensor = TensorSpec(random.choice(shapes), dtype)
        kind = random.choice(item.kinds)
        value = tensor if kind == "tensor" else ContainerSpec(kind, tensor)
        return (value,) * random.randint(1, 3) if item.kind is InputKind.TUPLE else value

    def _without_names(self, call: Call) -> Call:
        sizes: dict[str, int] = defaultdict(lambda: self.random.randint(1, 6), _DIM_FUNCTIONS)  # type: ignore[arg-type]

        def number(dim: object) -> int:
            try:
                return max(evaluate_dim("_" if dim is None else dim, sizes), 0)
            except ZeroDivisionError:
                return 1

        def argument(value: Argument) -> Argument:
            if isinstance(value, tuple):
                return tuple(map(argument, value))
            return number(value) if isinstance(value, str) and _is_dim(value) else value

        functions = [item for item in call.inputs if isinstance(item, FunctionSpec)]
        parameters = {id(t) for f in functions for _, type_ in f.params for t in tensors_of(type_)}

        def tensor(spec: TensorSpec) -> TensorSpec:
            if id(spec) in parameters and (spec.shape is None or None in spec.shape):
                return spec  # The function may be called on several sizes.
            dims = ("_", "__") if spec.shape is None else spec.shape
            return replace(spec, shape=tuple(d if isinstance(d, int) else number(d) for d in dims))

        dims = {field.name for field in self.op.fields if field.type.innermost.kind is Kind.DIM}
        arguments = {k: argument(v) if k in dims else v for k, v in call.arguments.items()}
        return replace(call, arguments=arguments).with_tensors(tensor)

    def _with_items(self, operand: Any) -> Any:
        if isinstance(operand, tuple):
            return tuple(map(self._with_items, operand))
        if not isinstance(operand, ContainerSpec) or operand.items is not None:
            return operand
        count = self.random.randint(0, 3 if operand.kind == "sequence" else 1)
        return replace(operand, items=(self._with_items(operand.element),) * count)

    # Numbers and words

    def integer(self, near: int = 0) -> int:
        return self.random.choice(
            [near + 1, near - 1, 2 * near, -near, 0, 1, self.random.randint(-4, 6)]
        )

    def real(self) -> float:
        return self.random.choice((0.0, 0.5, 1.0, 1.5, 2.0, -1.0, 0.25))

    def dtype(self, allowed: Sequence[str]) -> str:
        """One without arithmetic is drawn only if it is listed, since few ops run on those."""
        usual = [name for name in allowed or DTYPES if ROWS[name].arithmetic]
        is_rare = allowed and (not usual or self.random.random() < 0.1)
        return self.random.choice(allowed if is_rare else usual)

    def text(self, near: str) -> str:
        return "".join(self._changed_list(near, lambda _: self.random.choice(near or "a")))

    def _element(self, dtype: str, near: object = None) -> object:
        """Floats are quarters, which narrow types hold exactly. Integers are often indices."""
        if ROWS[dtype].kind in ("float", "complex"):
            return self.random.randint(-8, 8) / 4 if near is None else self.real()
        return self.integer(near) if isinstance(near, int) else self.random.randint(0, 2)

    def _filled(self, tensor: TensorSpec) -> TensorSpec:
        """Gives a constant as many values as its shape holds, each fit for its dtype."""
        count, dtype = count_of(tensor), tensor.dtype
        if (
            tensor.values is None
            or dtype is None
            or math.prod(filter(None, sizes_of(tensor))) > MOST_VALUES
        ):
            return replace(tensor, values=None)
        more = [self._element(dtype) for _ in range(count - len(tensor.values))]
        return replace(
            tensor, values=tuple(fitted(v, dtype) for v in (*tensor.values, *more)[:count])
        )

    def _size(self, near: object) -> int:
        return min(abs(self.integer(near if isinstance(near, int) else 0)), 2**63 - 1)

    def _changed_list(self, old: Sequence[_T], change: Callable[[Any], _T]) -> tuple[_T, ...]:
        items, random = list(old), self.random
        at = random.randrange(len(items) + 1)
        if at == len(items):
            items.insert(random.randint(0, at), change(items[-1] if items else None))
        elif random.random() < 0.15:
            del items[at]
        else:
            items[at] = change(items[at])
        return tuple(items)

    # Changes of inputs

    def changed_operand(self, operand: Operand, allowed: Sequence[str]) -> Operand:
        if isinstance(operand, tuple):
            new = TensorSpec((2,), self.dtype(allowed))
            return self._changed_list(operand, lambda t: self.changed_operand(t or new, allowed))
        chosen = self.random.choice(tensors_of(operand) or [TensorSpec((), None)])
        return map_tensors(
            operand, lambda t: self._changed_tensor(t, allowed) if t is chosen else t
        )

    def _changed_tensor(self, tensor: TensorSpec, allowed: Sequence[str]) -> TensorSpec:
        choice = self.random.random()
        if tensor.values and tensor.dtype and choice < 0.55:
            values: list[Any] = list(tensor.values)
            at = self.random.randrange(len(values))
            values[at] = self._element(tensor.dtype, values[at])
            return self._filled(replace(tensor, values=tuple(values)))
        if tensor.values and choice < 0.65:
            return replace(tensor, values=None)
        if self.random.random() < 0.25:
            return self._filled(replace(tensor, dtype=self.dtype(allowed)))
        return self._filled(replace(tensor, shape=self._changed_list(sizes_of(tensor), self._size)))

    def _pick_input(self, call: Call) -> tuple[int, Sequence[str]]:
        """One of its inputs, with the dtypes that the op allows there."""
        at = self.random.randrange(len(call.inputs))
        return at, expand(self.op.inputs[at].dtypes) if at < len(self.op.inputs) else ()

    def _change_input(self, call: Call) -> Call:
        if not call.inputs:
            return call
        at, allowed = self._pick_input(call)
        return call.with_input(at, self.changed_operand(call.inputs[at], allowed))

    def _change_presence(self, call: Call) -> Call:
        at, item = self.random.choice(
            [pair for pair in enumerate(self.op.inputs) if pair[1].optional]
        )
        is_given = at < len(call.inputs) and call.inputs[at] is not None
        if is_given and call.takes_function:
            return call  # It may be what ends a loop.
        return call.with_input(at, None if is_given else self._new_input(item, call))

    def _change_size(self, call: Call) -> Call:
        old = self.random.choice([size for t in call.tensors() for size in sizes_of(t)] or [1])
        return call.with_size(old, self._size(old), self._filled)

    def _change_rank(self, call: Call) -> Call:
        """Adds or drops the first dim of all the inputs of the greatest rank."""
        rank = max((len(sizes_of(tensor)) for tensor in call.tensors()), default=0)
        front, dropped = self.random.choice([((1,), 0), ((2,), 0), ((), 1)])

        def change(tensor: TensorSpec) -> TensorSpec:
            shape = (*front, *sizes_of(tensor)[dropped:])
            return (
                self._filled(replace(tensor, shape=shape))
                if len(sizes_of(tensor)) == rank
                else tensor
            )

        return call.with_tensors(change)

    def _change_dtype(self, call: Call) -> Call:
        if not call.inputs:
            return call
        at, allowed = self._pick_input(call)
        old, new = {t.dtype for t in tensors_of(call.inputs[at])[:1]}, self.dtype(allowed)
        return call.with_tensors(
            lambda t: self._filled(replace(t, dtype=new)) if t.dtype in old else t
        )

    def _change_values(self, call: Call) -> Call:
        """Draws the floats anew. Small ones show the margins that ops add."""
        scale = self.random.choice([1, 1, 1, 4, 2**-8])

        def change(tensor: TensorSpec) -> TensorSpec:
            if tensor.values is None or "float" not in str(tensor.dtype):
                return tensor
            values = (self.random.randint(-8, 8) / 4 * scale for _ in tensor.values)
            return replace(tensor, values=tuple(values))

        return call.with_tensors(change)

    # Changes of fields

    def _change_field(self, call: Call) -> Call:
        return replace(call, arguments=self._with_changed_field(call.arguments, self.op.fields))

    def _with_changed_field(
        self, given: dict[str, Argument], fields: Sequence[Field]
    ) -> dict[str, Argument]:
        field = self.random.choice(fields)
        return given | {field.name: self._field(field, given.get(field.name, field.default))}

    def _field(self, field: Field, near: Argument) -> Argument:
        value = self._value(field, field.type, near)
        if field.lengths and isinstance(value, tuple) and value and len(value) not in field.lengths:
            length = self.random.choice(field.lengths)
            return (value * length)[:length]
        return value

    def _value(self, field: Field, type_: FieldType, near: Any) -> Argument:
        random, kind = self.random, type_.kind
        if type_.element:
            element = functools.partial(self._value, field, type_.element)
            if kind is Kind.LIST:
                return self._changed_list((near,) if isinstance(near, int) else near or (), element)
            return None if near is not None and random.random() < 0.2 else element(near)
        if kind is Kind.INT_OR_LIST and isinstance(near, tuple):
            return self._changed_list(near, lambda item: self.integer(item or 0))
        if kind in (Kind.INT, Kind.INT32, Kind.DIM, Kind.INT_OR_LIST):
            return int(_within(field, self.integer(near if isinstance(near, int) else 1)))
        if kind is Kind.FLOAT:
            return float(_within(field, self.real()))
        if type_.struct:
            fields = type_.struct.fields
            given = dict(near.items) if isinstance(near, StructValue) else near or {}
            given = {f.name: self._field(f, None) for f in fields if f.required} | given
            return self._with_changed_field(given, fields) if fields else given
        if type_.enum:
            return random.choice(type_.enum.values)
        if kind is Kind.EXPR:
            scalar = TensorSpec((), self.dtype(()))
            return self._filled(
                replace(near if isinstance(near, TensorSpec) else scalar, values=())
            )
        simple: dict[Kind, Callable[[], Argument]] = {
            Kind.BOOL: lambda: random.random() < 0.5,
            Kind.DTYPE: lambda: self.dtype(expand(field.dtypes)),
            Kind.STR: lambda: self.text(near if isinstance(near, str) else ""),
            Kind.BYTES: lambda: near or b"a",
            Kind.INDEX_MAP: lambda: near or "lambda i: (i,)",
        }
        return simple[kind]()


def _within(field: Field, number: float) -> float:
    """A number past a bound becomes the bound, where mistakes are likeliest."""
    if field.min is not None and number < field.min:
        return field.min
    return field.max if field.max is not None and number > field.max else number


def _is_dim(text: str) -> bool:
    """A dim field may be given as any quoted text, which only the runtime would refuse."""
    try:
        check_dim_expression(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, BadOperand):
        return False
    return True
