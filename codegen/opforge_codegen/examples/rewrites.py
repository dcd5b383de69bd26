"""Runs one example of a rewrite: builds its pattern, rewrites that, and runs both sides."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import opforge as of
from opforge_codegen.examples.operands import CallMaker, generated_module, nest
from opforge_codegen.model import CallSpec, ItemSpec, Operand, Rewrite, TensorSpec
from opforge_codegen.names import python_name
from opforge_codegen.rules.rewrites import Instance


def run_example(rewrite: Rewrite, instance: Instance) -> str | None:
    """What is wrong, or None if the example holds."""
    try:
        before = build(instance)
    except of.Error as error:
        return f"the pattern cannot be built from this example: {error}"
    try:
        return _run(rewrite, before, instance.example.applies)
    except of.Error as error:
        return str(error)


def build(instance: Instance) -> of.Function:
    """The pattern as a function of the names that the example gives types."""
    maker = _PatternMaker()
    scope: dict[str, Any] = {name: maker.input(v, name, {}) for name, v in instance.given.items()}
    results = [maker.input(result, "", scope) for result in instance.results]
    body = results[0] if len(results) == 1 else of.Tuple(results)
    return of.infer_type(of.Function(maker.variables, body))


def _run(rewrite: Rewrite, before: of.Function, applies: bool) -> str | None:
    compiled = getattr(
        generated_module(rewrite.origin.set_name, "rewrites"), python_name(rewrite.name)
    )
    report: list[tuple[of.Rewrite, of.Expr]] = []
    after = of.apply_rewrites(before, compiled, report=report)
    if not applies:
        return "the rewrite applies, but the example says that it does not" if report else None
    if not report:
        reasons = of.explain_rewrite(before, compiled).values()
        return f"the rewrite does not apply: {[*reasons][-1]}"
    if not (_runs(before) and _runs(after)):
        return None
    try:
        of.compare(before, after)
    except of.DifferenceError as difference:
        return f"the replacement gives other values: {difference}"
    return None


def _runs(function: of.Function) -> bool:
    """Where an op has neither a kernel nor a body, only types can be compared."""
    try:
        of.prepare(function)
    except of.UnsupportedError:
        return False
    return True


class _PatternMaker(CallMaker):
    """Builds a part that the pattern uses twice only once."""

    def __init__(self) -> None:
        super().__init__()
        self._made: dict[CallSpec, of.Expr] = {}

    def input(self, operand: Operand, name: str, scope: Mapping[str, of.Var]) -> Any:
        match operand:
            case CallSpec():
                if operand not in self._made:
                    self._made[operand] = self.call(operand, scope)
                return self._made[operand]
            case ItemSpec(index=0):
                whole = self.input(operand.source, name, scope)
                # A call that gives only its first output gives no tuple.
                return whole[0] if isinstance(whole.checked_type, of.TupleType) else whole
            case TensorSpec(dtype=None, values=tuple(values), shape=tuple(shape)):
                # The builder gives a bare number the dtype that its input needs.
                return nest(values, shape)
        return super().input(operand, name, scope)
