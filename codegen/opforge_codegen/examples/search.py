"""Looks for a call of an op that fails a test, and makes it as small as it can."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random

from opforge_codegen.dtypes import ROWS
from opforge_codegen.examples.calls import Call, count_of, sizes_of
from opforge_codegen.examples.mutations import Mutator, fitted
from opforge_codegen.examples.options import SearchOptions
from opforge_codegen.examples.worker import Died
from opforge_codegen.model import Op, OpSet, TensorSpec

_DRAWS_FOR_EACH_CALL = 8
# An op that has no valid call yet gets more, since its rule may ask for much.
_DRAWS_FOR_THE_FIRST_CALL = 600
_SHRINKING_ATTEMPTS = 300


@dataclass(frozen=True)
class Verdict:
    """What a test made of one call.

    `reason` tells why it is not valid, or did not run. Two failures of one `kind` are taken to be
    the same one. `expected` is the `result` that the call should have, where that is known.
    """

    is_valid: bool = True
    ran: bool = False
    reason: str = ""
    problem: str = ""
    kind: str = ""
    expected: str = ""


@dataclass
class Search:
    """How many calls were valid and how many ran, and the smallest that fails.

    `reason` tells why the first valid call did not run or, if there is none, why one was refused.
    """

    valid: int = 0
    ran: int = 0
    reason: str = ""
    failure: tuple[Call, Verdict] | None = None


Test = Callable[[Call], Verdict]


def label_of(form: Op) -> str:
    return f"{form.name} of version {form.since}" if form.is_earlier else form.name


def search(form: Op, op_set: OpSet, test: Test, options: SearchOptions) -> Search:
    """Tests the form's examples, with values, and then other valid calls."""
    count = options.count_for(op_set)
    others = [other for other in op_set.ops[form.name].forms if other is not form]
    mutator = Mutator(form, Random(f"{options.seed} {form.name} {form.since}"), others)
    examples = [mutator.from_example(example) for example in form.examples if not example.error]
    found, seen = Search(), set()
    for attempt in range(
        len(examples) + max(count * _DRAWS_FOR_EACH_CALL, _DRAWS_FOR_THE_FIRST_CALL)
    ):
        drawn = attempt - len(examples)
        is_done = found.valid >= count + len(examples) or drawn >= count * _DRAWS_FOR_EACH_CALL
        if drawn >= 0 and found.valid and is_done:
            break
        call = mutator.with_values(examples[attempt] if drawn < 0 else mutator.draw())
        if (text := repr(call)) in seen:
            continue
        seen.add(text)
        verdict = judge(test, call)
        if verdict.problem:
            found.valid += 1
            found.failure = _smallest(call, verdict, test)
            break
        if not found.reason or (verdict.is_valid and not found.valid):
            found.reason = verdict.reason
        found.valid += verdict.is_valid
        found.ran += verdict.ran
        if verdict.ran or (verdict.is_valid and not found.ran):
            mutator.keep(call)
    return found


def as_example(call: Call, verdict: Verdict) -> str:
    """Lines of YAML for the op's `examples`."""
    lines = [f"- call: {json.dumps(repr(call))}"]
    lines += [f"  result: {json.dumps(verdict.expected)}"] if verdict.expected else []
    return "\n".join(f"  {line}" for line in lines)


def judge(test: Test, call: Call) -> Verdict:
    try:
        return test(call)
    except Died as death:
        return Verdict(problem=f"the call {death}", kind="hang" if death.hung else "crash")


def _smallest(call: Call, verdict: Verdict, test: Test) -> tuple[Call, Verdict]:
    # Each attempt that hangs costs the whole timeout.
    attempts, seen = 0 if verdict.kind == "hang" else _SHRINKING_ATTEMPTS, {repr(call)}
    candidates = _simpler(call)
    with contextlib.suppress(StopIteration):
        while len(seen) <= attempts:
            if (text := repr(candidate := next(candidates))) not in seen:
                seen.add(text)
                outcome = judge(test, candidate)
                if outcome.kind == verdict.kind:
                    call, verdict, candidates = candidate, outcome, _simpler(candidate)
                elif outcome.kind == "hang":
                    break
    return call, verdict


def _simpler(call: Call) -> Iterator[Call]:
    """Calls that are a step simpler, the greatest steps first. None is made empty."""
    for index, (item, given) in enumerate(zip(call.op.inputs, call.inputs, strict=False)):
        if item.optional and given is not None and not call.takes_function:
            yield call.with_input(index, None)
        if isinstance(given, tuple) and len(given) > 1:
            yield from (call.with_input(index, part) for part in (given[1:], given[:-1]))
    for field in call.op.fields:
        if not field.required and field.name in call.arguments:
            rest = {name: value for name, value in call.arguments.items() if name != field.name}
            yield replace(call, arguments=rest)
    tensors = call.tensors()
    for dtype in dict.fromkeys(str(t.dtype) for t in tensors):
        yield _with_usual_dtype(call, dtype)
    for old in sorted({size for tensor in tensors for size in sizes_of(tensor)}, reverse=True):
        for new in (1, old // 2, old - 1) if old > 1 else ():
            yield call.with_size(old, new, _refill)
            yield call.with_size(
                old,
                new,
                lambda t: _refill(replace(t, values=t.values and t.values[-count_of(t) :])),
            )
    rank = max((len(sizes_of(tensor)) for tensor in tensors), default=0)
    if rank > 1:
        yield call.with_tensors(lambda t: _without_first_dim(t) if len(sizes_of(t)) == rank else t)
    for tensor in tensors:
        yield from (_with_tensor(call, tensor, other) for other in _simpler_tensors(tensor))
    for name, value in call.arguments.items():
        if type(value) is int and abs(value) > 1:
            yield replace(call, arguments=call.arguments | {name: int(value / 2)})


def _with_usual_dtype(call: Call, old: str) -> Call:
    new = {"float": "float32", "int": "int32"}.get(ROWS[old].kind, old)
    return call.with_tensors(lambda t: _refill(replace(t, dtype=new)) if t.dtype == old else t)


def _with_tensor(call: Call, old: TensorSpec, new: TensorSpec) -> Call:
    return call.with_tensors(lambda t: new if t is old else t)


def _simpler_tensors(tensor: TensorSpec) -> Iterator[TensorSpec]:
    sizes = sizes_of(tensor)
    if len(sizes) > 1:
        yield _without_first_dim(tensor)
    for axis, size in enumerate(sizes):
        if size > 1:
            yield _refill(replace(tensor, shape=(*sizes[:axis], size // 2, *sizes[axis + 1 :])))
    if tensor.values:
        yield _refill(replace(tensor, values=(1,) * len(tensor.values)))


def _without_first_dim(tensor: TensorSpec) -> TensorSpec:
    return _refill(replace(tensor, shape=tuple(sizes_of(tensor)[1:])))


def _refill(tensor: TensorSpec) -> TensorSpec:
    if tensor.values is None:
        return tensor
    values = (*tensor.values, *[1] * count_of(tensor))[: count_of(tensor)]
    return replace(tensor, values=tuple(fitted(value, str(tensor.dtype)) for value in values))
