"""Makes calls to time from an op's examples, with no knowledge of the op.

An example is raised to rank 3, given each axis or layout and each class of dtype, and then grown.
The op's own rule tells which of these changes it allows.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from harness import once

import opforge as of
from opforge_codegen.examples.operands import CallMaker
from opforge_codegen.model import CallSpec, Op, Operand, TensorSpec

DTYPES = ("float32", "float64", "float16", "int32", "int8", "bool")

_SIDE = 4
_MOST_TRIES = 2000
# The inputs and fields whose numbers are the extents of a tensor, and grow with it.
_EXTENTS = re.compile(r"(new|out_|output_|image_|dense_)?(shape|sizes?)|limit|stop", re.IGNORECASE)
# The ranges to draw from, in turn, until a call gives neither an error nor a NaN.
_FLOAT_RANGES = ((-3, 3), (0.1, 0.9), (1.1, 3))

# The index of a tensor or the name of a field, and a place in its shape or its numbers.
Slot = tuple[int | str, int]


@dataclass(frozen=True)
class Case:
    """A call that is known to run. `operands` has the value of each input of the op."""

    call: CallSpec
    function: of.Function
    run: Callable[..., Any]
    arguments: Sequence[Any]
    operands: Sequence[Any]
    result: Any


def _leaves(operand: Any) -> list[Any]:
    if isinstance(operand, tuple | list):
        return [leaf for item in operand for leaf in _leaves(item)]
    return [operand]


def tensors(call: CallSpec) -> list[Any]:
    return [leaf for leaf in _leaves(call.inputs) if isinstance(leaf, TensorSpec)]


def _with_tensors(call: CallSpec, specs: Iterable[TensorSpec]) -> CallSpec:
    supply = iter(specs)

    def swap(operand: Operand) -> Any:
        if isinstance(operand, tuple):
            return tuple(map(swap, operand))
        return next(supply) if isinstance(operand, TensorSpec) else operand

    return replace(call, inputs=swap(call.inputs))


def _volume(type_: Any) -> int:
    if isinstance(type_, of.TupleType):
        return max(map(_volume, type_.fields), default=0)
    shape = type_.shape if isinstance(type_, of.TensorType) else None
    return math.prod(dim for dim in shape or () if isinstance(dim, int))


def _volumes(call: CallSpec) -> list[int]:
    """The elements of each input and then of the result. Empty if the op refuses the call."""
    try:
        result = CallMaker().call(call).checked_type
    except (of.Error, TypeError, ValueError, OverflowError):
        return []
    return [*(math.prod(spec.shape) for spec in tensors(call)), _volume(result)]


def elements(call: CallSpec) -> int:
    return max(_volumes(call), default=0)


def _draw(type_: Any, bound: int, attempt: int, seed: int) -> Any:
    """Integers lie below `bound`, so that they can be indices, or else are all one or zero."""
    random = np.random.default_rng(seed)
    if "float" in str(type_.dtype):
        low, high = _FLOAT_RANGES[attempt]
        values = random.random(type_.shape, np.float32) * (high - low) + low
    elif type_.dtype == "bool":
        values = random.integers(0, 2, type_.shape, np.int8)
    else:
        low, high = ((1, max(bound, 2)), (1, 2), (0, 1))[attempt]
        values = random.integers(low, high, type_.shape, np.int32)
    return np.asarray(values).astype(str if type_.dtype == "string" else str(type_.dtype))


def arrays(result: Any) -> list[Any]:
    return [np.asarray(leaf) for leaf in _leaves(result)]


def make_case(call: CallSpec) -> Case | None:
    """None if the call does not run."""
    if not _volumes(call):
        return None
    maker = CallMaker()
    body: Any = maker.call(call)
    function = of.Function(maker.variables, body)
    bound = min((*tensors(call)[0].shape, 100)) if tensors(call) else 2
    case = None

    def value(arg: of.Expr) -> Any:
        if isinstance(arg, of.Tuple):
            return list(map(value, arg.fields)) or None
        return np.array(arg.data) if isinstance(arg, of.Constant) else values.get(arg)

    for attempt in range(len(_FLOAT_RANGES)):
        with contextlib.suppress(of.Error, TypeError, StopIteration, MemoryError):
            containers, values = iter(maker.arguments), {}
            for i, var in enumerate(maker.variables):
                is_tensor = isinstance(type_ := var.checked_type, of.TensorType)
                limit = bound if i or not _is_static(call) else 100
                values[var] = _draw(type_, limit, attempt, i) if is_tensor else next(containers)
            run, arguments = of.prepare(function), list(values.values())
            result = run(*arguments)
            case = Case(call, function, run, arguments, list(map(value, body.args)), result)
            if not any(a.dtype.kind == "f" and np.isnan(a).any() for a in arrays(result)):
                break
    return case


def _is_static(call: CallSpec) -> bool:
    type_: Any = CallMaker().call(call).checked_type
    parts = type_.fields if isinstance(type_, of.TupleType) else [type_]
    shapes = [getattr(part, "shape", None) for part in parts]
    return all(s is not None and all(isinstance(dim, int) for dim in s) for s in shapes)


def _first_that_runs(calls: Iterable[CallSpec], model: CallSpec) -> CallSpec | None:
    """If the result of `model` has a known size, random values may not come to decide it."""
    is_static = _volumes(model) and _is_static(model)
    for call in itertools.islice(calls, _MOST_TRIES):
        if _volumes(call) and (not is_static or _is_static(call)) and make_case(call):
            return call
    return None


def seeds(op: Op) -> Iterator[CallSpec]:
    """The examples that run, with numbers for their named dims."""
    for example in op.examples:
        call = CallSpec(op, example.inputs, example.arguments)
        if example.error is not None or any(spec.shape is None for spec in tensors(call)):
            continue
        specs = [
            replace(spec, shape=tuple(d if isinstance(d, int) else _SIDE for d in spec.shape))
            for spec in tensors(call)
        ]
        drawn = [replace(spec, values=None) for spec in specs[:1]] + specs[1:]
        given = _with_tensors(call, specs)
        if found := _first_that_runs([_with_tensors(call, drawn), given], given):
            yield found


def _cubes(call: CallSpec) -> Iterator[CallSpec]:
    """The call on a cube, with each other input as a cube, as it was, or as a square or a line."""
    specs = tensors(call)
    if not specs or specs[0].values is not None or len(specs[0].shape) > 3:
        return

    def choices(spec: TensorSpec) -> list[TensorSpec]:
        cube, *rest = (TensorSpec((_SIDE,) * rank, spec.dtype) for rank in (3, 1, 2))
        is_alike = spec.shape == specs[0].shape or spec.dtype == specs[0].dtype
        return [cube, *rest, spec] if spec.shape and is_alike else [spec, cube, *rest]

    for rest in itertools.product(*map(choices, specs[1:])):
        yield _with_tensors(call, [TensorSpec((_SIDE,) * 3, specs[0].dtype), *rest])


def _along(call: CallSpec, axis: int) -> CallSpec | None:
    for field in call.op.fields:
        if field.name in ("axis", "axes"):
            value = (axis,) if field.type.may_be_list else axis
            return replace(call, arguments={**call.arguments, field.name: value})
    for i, item in enumerate(call.op.inputs):
        if item.name in ("axis", "axes"):
            inputs = [*call.inputs, *[None] * (i + 1 - len(call.inputs))]
            inputs[i] = TensorSpec((1,) if item.name == "axes" else (), "int64", (axis,))
            return replace(call, inputs=tuple(inputs))
    return None


def layouts(call: CallSpec) -> dict[str, CallSpec]:
    """The call as it is and, if its channels come first, with them last."""
    for field in call.op.fields:
        first = call.arguments.get(field.name, field.default)
        if field.name in ("layout", "data_layout") and re.fullmatch("NC[DHW]+", str(first)):
            last, (data, *rest) = f"N{str(first)[2:]}C", tensors(call)
            moved = TensorSpec((data.shape[0], *data.shape[2:], data.shape[1]), data.dtype)
            other = replace(call, arguments={**call.arguments, field.name: last})
            return {str(first): call, last: _with_tensors(other, [moved, *rest])}
    return {"": call}


def variants(seed: CallSpec) -> dict[str, CallSpec]:
    """The call on the first, a middle and the last axis, or in each layout."""
    found = {}
    rank = max(3, len(tensors(seed)[0].shape)) if tensors(seed) else 0
    for name, axis in (("first axis", 0), ("middle axis", 1), ("last axis", rank - 1)):
        turned = _along(seed, axis)
        if turned and (call := _first_that_runs(itertools.chain(_cubes(turned), [turned]), seed)):
            found[name] = call
    calls = found or layouts(_first_that_runs(_cubes(seed), seed) or seed)
    return {name: call for name, call in calls.items() if make_case(call)}


def as_dtype(call: CallSpec, dtype: str) -> Case | None:
    """With `dtype` for all inputs that are like the first, or else for the first alone."""
    specs = tensors(call)

    def cast(spec: TensorSpec) -> TensorSpec:
        if spec.dtype != specs[0].dtype or spec.dtype == dtype:
            return spec
        values = spec.values and tuple(np.array(spec.values).astype(dtype).tolist())
        return TensorSpec(spec.shape, dtype, values)

    for count in sorted({len(specs), 1}, reverse=True):
        with contextlib.suppress(ValueError), np.errstate(invalid="ignore"):
            if case := make_case(_with_tensors(call, [*map(cast, specs[:count]), *specs[count:]])):
                return case
    return None


def _extent_inputs(call: CallSpec) -> list[int]:
    named = zip(call.op.inputs, call.inputs, strict=False)
    extents = [operand for item, operand in named if _EXTENTS.fullmatch(item.name)]
    return [i for i, spec in enumerate(tensors(call)) if spec.values and spec in extents]


def _doubled(call: CallSpec, slots: Iterable[Slot]) -> CallSpec:
    def double(numbers: Any, place: int) -> Any:
        return (*numbers[:place], 2 * numbers[place], *numbers[place + 1 :])

    specs, arguments, extents = tensors(call), dict(call.arguments), _extent_inputs(call)
    for owner, place in slots:
        if isinstance(owner, str):
            arguments[owner] = double(arguments[owner], place)
        elif owner in extents:
            specs[owner] = replace(specs[owner], values=double(specs[owner].values, place))
        else:
            specs[owner] = TensorSpec(double(specs[owner].shape, place), specs[owner].dtype)
    return replace(_with_tensors(call, specs), arguments=arguments)


def _ties(call: CallSpec) -> list[tuple[Slot, ...]]:
    """The smallest sets of slots that can double together to enlarge the data or the result."""
    extents, before = _extent_inputs(call), _volumes(call)
    owners: dict[int | str, Any] = {
        i: spec.values if i in extents else spec.shape for i, spec in enumerate(tensors(call))
    }
    for name, value in call.arguments.items():
        if _EXTENTS.fullmatch(name) and isinstance(value, tuple):
            owners[name] = value
    free = [(owner, place) for owner in owners for place in reversed(range(len(owners[owner])))]
    ties = []
    for count in range(1, len(owners) + 2):
        for slots in itertools.islice(itertools.combinations(free, count), _MOST_TRIES):
            if all(slot in free for slot in slots):
                after = _volumes(larger := _doubled(call, slots))
                if after and (after[0] > before[0] or after[-1] > before[-1]) and make_case(larger):
                    ties.append(slots)
                    free = [slot for slot in free if slot not in slots]
    return ties


def grown(call: CallSpec, targets: Sequence[int], patience: float) -> list[CallSpec]:
    """The call at each number of elements. It stops short where a run takes `patience` seconds."""
    ties, calls, checked = _ties(call), [], call
    for target in targets:
        # A tie may enlarge only a small operand, so the number of steps needs a bound of its own.
        for _ in range(100):
            if not ties or (size := elements(call)) >= target:
                break
            tie = ties.pop(0)
            if not _volumes(larger := _doubled(call, tie)):
                continue
            call = larger
            ties.append(tie)
            if size >= 4 * elements(checked):
                case = make_case(call)
                checked = call = call if case else checked
                if not case or once(lambda case=case: case.run(*case.arguments)) > patience:
                    ties = []
        calls.append(call)
    return calls
