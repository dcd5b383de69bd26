"""Runs one example through the generated Python, as a user would call the op."""

from __future__ import annotations

import opforge as of
from opforge_codegen.examples import compare
from opforge_codegen.examples.errors import contradicts_rule
from opforge_codegen.examples.operands import CallMaker
from opforge_codegen.examples.values import show_arrays, to_arrays
from opforge_codegen.model import CallSpec, Example, Op, has_values


def run_example(op: Op, example: Example) -> str | None:
    """What is wrong, or None if the example holds."""
    try:
        problem = _run(op, example)
    except of.Error as error:
        if example.error is None:
            return f"expected {example.result_text}, but got the error: {error}"
        problem = None if example.error in str(error) else f"the error: {error}"
    if problem is None:
        return None
    expected = example.result_text or f"an error with '{example.error}'"
    return f"expected {' '.join(expected.split())}, but got {problem}"


def _run(op: Op, example: Example) -> str | None:
    """What the call gave, unless that is the example's `result`."""
    maker = CallMaker()
    call = maker.call(CallSpec(op, example.inputs, example.arguments))
    function = of.infer_type(of.Function(maker.variables, call))
    result_type = function.body.checked_type
    if example.error is not None:
        # Some mistakes, such as an index out of range, show only in a run.
        if op.runs and maker.has_all_values:
            return show_arrays(to_arrays(of.evaluate(function, *maker.arguments)))
        return compare.show_type(result_type)
    if not compare.type_matches(function.body, result_type, example.result):
        return compare.show_type(result_type)
    if op.body:
        _check_body(function)
    if not has_values(example.result):
        return None
    if not maker.has_all_values:
        return f"{compare.show_type(result_type)}, because an input has no values"
    values = of.evaluate(function, *maker.arguments)
    return None if compare.values_match(values, example.result) else show_arrays(to_arrays(values))


def _check_body(function: of.Function) -> None:
    try:
        of.expand_bodies(function)
    except of.Error as error:
        # A body may need sizes or values that only a run gives it.
        if contradicts_rule(error):
            raise
