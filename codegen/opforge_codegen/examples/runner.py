"""Runs one example through the generated Python, as a user would call the op."""

from __future__ import annotations

from functools import reduce

import opforge as of
from opforge_codegen.examples import compare
from opforge_codegen.examples.operands import (
    generated_module,
    make_input,
    make_keywords,
    tensors_of,
)
from opforge_codegen.model import Example, Op, Operand
from opforge_codegen.names import op_path, python_name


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
    function = of.infer_type(_make_function(op, example))
    result_type = function.body.checked_type
    if example.error is not None:
        # Some mistakes, such as an index out of range, show only in a run.
        if (op.kernel or op.body) and not function.params:
            return compare.show_values(of.evaluate(function))
        return compare.show_type(result_type)
    if not compare.type_matches(result_type, example.result):
        return compare.show_type(result_type)
    if not _has_values(example.result):
        return None
    if function.params:
        return f"{compare.show_type(result_type)}, because an input has no values"
    values = of.evaluate(function)
    return None if compare.values_match(values, example.result) else compare.show_values(values)


def _make_function(op: Op, example: Example) -> of.Function:
    names = [item.name for item in op.inputs]
    variables: list[of.Var] = []
    inputs = [
        make_input(operand, names[i] if i < len(names) else f"extra_{i}", variables)
        for i, operand in enumerate(example.inputs)
    ]
    ops = generated_module(op.origin.set_name, "ops")
    builder = reduce(getattr, map(python_name, op_path(op)), ops)
    return of.Function(variables, builder(*inputs, **make_keywords(example.arguments, op.fields)))


def _has_values(operand: Operand) -> bool:
    return any(tensor and tensor.values is not None for tensor in tensors_of(operand))
