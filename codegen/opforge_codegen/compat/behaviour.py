"""Saves calls with the old op set, loads them with the new one, and compares what the two give.

The two have one name, so each runs in a process of its own.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import opforge as of
from opforge_codegen.compat.changes import SAVED_FILES, Break
from opforge_codegen.compat.sides import MISSING_RULE, Runnable
from opforge_codegen.examples.calls import Call
from opforge_codegen.examples.compare import show_type
from opforge_codegen.examples.named_sizes import shared_names
from opforge_codegen.examples.options import SearchOptions
from opforge_codegen.examples.program import Program, run
from opforge_codegen.examples.search import Verdict, judge, label_of, search
from opforge_codegen.examples.values import find_difference, to_arrays
from opforge_codegen.examples.worker import Died, Worker
from opforge_codegen.model import Op

_NOT_BUILT = "it has no body, and no built kernel"


@dataclass(frozen=True)
class _Saved:
    """A call as a file has it. `arguments` is None if it cannot run."""

    json: str
    arguments: list[Any] | None
    may_loop: bool


@dataclass(frozen=True)
class _Outcome:
    """`error` is that of loading if there is no `type`, and otherwise that of running."""

    type: str = ""
    has_effects: bool = False
    ran: bool = False
    values: Any = None
    error: str = ""
    is_refused: bool = False


def compare_runs(
    old: Runnable, new: Runnable, forms: Sequence[tuple[Op, int, Op]], options: SearchOptions
) -> Iterator[Break | str]:
    """The breaks, and a note on each op that could not be compared in full."""
    with (
        Worker(old.model, options.timeout, old.load) as before,
        Worker(new.model, options.timeout, new.load) as after,
    ):
        for signature, version, successor in forms:
            form = old.model.ops[signature.name].at(version)
            assert form
            test = functools.partial(_compare, before, after, version)
            found = search(form, old.model, test, options)
            # Examples as they are written, since the search gives them numbers and small sizes.
            for example in form.examples if not found.failure else ():
                call = Call(form, example.inputs, example.arguments)
                if not example.error and (verdict := judge(test, call)).problem:
                    found.failure = call, verdict
                    break
            label = label_of(form)
            if found.failure:
                call, verdict = found.failure
                advice = "raise 'version', and keep the old meaning under 'earlier'"
                advice = f"\n  {advice}" if not successor.is_earlier else ""
                message = f"op '{successor.name}' of version {version} changed: {verdict.problem}"
                yield Break(successor.location, SAVED_FILES, f"{message}\n  in {call}{advice}")
            elif not found.valid:
                why = MISSING_RULE if MISSING_RULE in found.reason else "no valid call was found"
                yield f"note: {label} was not compared, because {why}"
            elif not found.ran and signature.runs:
                yield f"note: only the types of {label} were compared, because {found.reason}"
            elif signature.kernel and not (form.kernel and _has_kernel(new, successor)):
                yield f"note: the body of {label} was compared, but its kernel was not built"


def _has_kernel(side: Runnable, op: Op) -> bool:
    form = side.model.ops[op.name].at(op.since)
    return bool(form and form.kernel)


def _compare(before: Worker, after: Worker, version: int, call: Call) -> Verdict:
    try:
        saved = before.run(_save, call, version)
    except Died as death:
        return Verdict(is_valid=False, reason=f"the old op {death}")
    if isinstance(saved, str):
        return Verdict(is_valid=False, reason=saved)
    verdicts = []
    for file, old in saved:
        verdicts.append(_judge(call, old, after.run(_load, file)))
        if verdicts[-1].problem:
            return verdicts[-1]
    return verdicts[0]


def _judge(call: Call, old: _Outcome, new: _Outcome) -> Verdict:
    if MISSING_RULE in new.error and not new.type:
        return Verdict(is_valid=False, reason=MISSING_RULE)
    if not new.type:
        return Verdict(kind="load", problem=f"a saved call no longer loads: {new.error}")
    if old.type != new.type:
        return Verdict(kind="type", problem=f"it gives {new.type}, not {old.type}")
    if old.has_effects != new.has_effects:
        return Verdict(
            kind="effects", problem=f"it {'now' if new.has_effects else 'no longer'} has effects"
        )
    if old.ran and new.is_refused:
        return Verdict(kind="run", problem=f"it no longer runs: {new.error}")
    if not (old.ran and new.ran):
        return Verdict(reason=old.error or new.error)
    difference = find_difference(call, old.values, new.values, strict=True)
    return Verdict(kind="values", problem=difference) if difference else Verdict(ran=True)


def _save(call: Call, version: int) -> list[tuple[_Saved, _Outcome]] | str:
    """The call as it is and with named sizes, or why it is not valid."""
    try:
        files = [_file_of(call, version)]
    except of.Error as error:
        return str(error)
    with contextlib.suppress(of.Error):
        files.append(replace(_file_of(shared_names(call)[0], version), arguments=None))
    loaded = [(file, _load(file)) for file in files]
    return [pair for pair in loaded if pair[1].type] if loaded[0][1].type else loaded[0][1].error


def _file_of(call: Call, version: int) -> _Saved:
    program = Program(call)
    module = of.Module(program.function, versions={call.op.origin.set_name: version})
    arguments = to_arrays(program.arguments) if program.can_run else None
    return _Saved(of.to_json(module), arguments, program.may_loop)


def _load(file: _Saved) -> _Outcome:
    try:
        module = of.infer_type(of.from_json(file.json))
    except of.Error as error:
        return _Outcome(error=str(error))
    body = module["main"].body
    typed = _Outcome(show_type(body.checked_type), body.has_effects)
    if file.arguments is None:
        return replace(typed, error="its calls are too large")
    try:
        values = run(of.prepare(module, seed=0), file.arguments, may_loop=file.may_loop)
    except of.UnsupportedError:
        return replace(typed, error=_NOT_BUILT)
    except of.Error as error:
        return replace(typed, error=str(error), is_refused=MISSING_RULE not in str(error))
    return replace(typed, ran=True, values=values)
