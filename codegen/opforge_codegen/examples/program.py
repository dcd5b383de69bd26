"""Builds a call as a typed function, and runs it."""

from __future__ import annotations

import math
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import opforge as of
from opforge_codegen.examples.calls import Call
from opforge_codegen.examples.operands import CallMaker, make_constant
from opforge_codegen.examples.values import show_arrays, to_arrays
from opforge_codegen.model import Operand, TensorSpec

_LARGEST_RESULT = 100_000
_LOOP_SECONDS = 0.3


@dataclass(frozen=True)
class FedVariable(TensorSpec):
    """A variable of this type, and what it is given in a run."""

    data: TensorSpec = field(kw_only=True)


class _Maker(CallMaker):
    def input(self, operand: Operand, name: str, scope: Mapping[str, of.Var]) -> of.Expr:
        if isinstance(operand, FedVariable):
            return self.variable(operand, name, make_constant(operand.data).data)
        return super().input(operand, name, scope)


class Program:
    """A call as a typed function, with its arguments. Raises `of.Error` if it is not valid."""

    def __init__(self, call: Call) -> None:
        maker = _Maker()
        self.call = maker.call(call)
        self.function = of.infer_type(of.Function(maker.variables, self.call))
        self.type = self.function.body.checked_type
        self.arguments = maker.arguments
        self.may_loop = call.takes_function
        self.can_run = maker.has_all_values and _count(self.type) <= _LARGEST_RESULT

    def run(self, function: Any = None, *, seed: int = 0, prefer_bodies: bool = False) -> Any:
        """Runs the call on its arguments, or `function` if that is given in its place."""
        program = self.function if function is None else function
        executable = of.prepare(program, seed=seed, prefer_bodies=prefer_bodies)
        return run(executable, self.arguments, may_loop=self.may_loop)

    def is_random(self) -> bool:
        if not self.function.body.has_effects:
            return False
        return len({show_arrays(self.run(seed=seed)) for seed in range(12)}) > 1


def run(executable: of.Executable, arguments: Sequence[Any], *, may_loop: bool) -> Any:
    """The result, as arrays.

    An op that is given a function may rightly call it for ever. With `may_loop`, a long run is
    therefore stopped with an error before the worker would report it as a hang.
    """

    def stop(*_: object) -> None:
        raise of.Error("the call does not seem to end")

    if may_loop:
        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, _LOOP_SECONDS)
    try:
        return to_arrays(executable(*arguments))
    finally:
        if may_loop:
            signal.setitimer(signal.ITIMER_PROF, 0)


def _count(type_: of.Type) -> int:
    if isinstance(type_, of.TupleType):
        return sum(map(_count, type_.fields))
    shape = type_.shape if isinstance(type_, of.TensorType) else None
    return math.prod(size for size in shape or () if isinstance(size, int))
