"""Checks `return`. What it must give depends on the role of its routine."""

from __future__ import annotations

import ast

from opforge_codegen.model import Op
from opforge_codegen.rules import conversions, intrinsics, tree, types
from opforge_codegen.rules.context import Context, Role
from opforge_codegen.rules.tree import Expr, Statement
from opforge_codegen.rules.types import Tag, Type


def required(role: Role, op: Op | None) -> Type:
    """What a routine that is not a function must give."""
    if role in (Role.CHECK, Role.ELEMENTS):
        return types.NONE
    if role is Role.EFFECTS:
        return types.BOOL
    may_omit = not op or any(output.optional for output in op.outputs)
    result = types.OUTPUTS if may_omit else types.ANY
    return types.optional(result) if role in (Role.DOWNGRADE, Role.REPLACEMENT) else result


def check(context: Context, node: ast.Return, out: list[Statement]) -> bool:
    role, result, place = context.role, context.result, node.value or node
    value = context.value(node.value, result) if node.value else tree.NONE_VALUE
    if role is Role.CHECK and value.type is not types.NONE:
        context.refuse(place, "a check gives no value; write 'assert condition, message'")
    gives_results = result is not None and types.present(result).tag is Tag.ANY
    if context.op and context.op.outputs and node.value and gives_results:
        _check_outputs(context, node.value, value, context.op)
    if context.num_results > 1 and value.type.tag in (Tag.TUPLE, Tag.TENSOR):
        count = len(value.type.parts) if value.type.tag is Tag.TUPLE else 1
        if count != context.num_results:
            context.refuse(place, f"the pattern has {context.num_results} results, not {count}")
    if role is Role.ELEMENTS:
        value = _elements(context, node.value, value) if node.value else value
    elif role is Role.FUNCTION and result is types.BOOL and value.type is types.TRUTH:
        pass  # The function turns out to give a truth.
    elif result and node.value:
        value = context.converted(node.value, value, result, f"the result of this {role.value}")
    elif result and not conversions.convert(value, result):
        context.refuse(node, f"this {role.value} must return a value")
    out.append(statement := tree.Return(value))
    context.returns.append((place, statement))
    return False


def _check_outputs(context: Context, node: ast.expr, value: Expr, op: Op) -> None:
    """Checks what the text shows against the op's `outputs`. The runtime checks the rest."""
    outputs = op.outputs
    if value.type.tag is Tag.TUPLE:
        parts = value.type.parts
    elif isinstance(value, tree.Display):
        parts = tuple(item.type for item in value.items)
    elif value.type.tag is Tag.TENSOR:
        parts = (value.type,)
    else:
        return
    names = ", ".join(output.name for output in outputs)
    if len(parts) > len(outputs) and not outputs[-1].is_tuple:
        context.refuse(node, f"this gives {len(parts)} results, but the outputs are only {names}")
    for index, output in enumerate(outputs):
        part = parts[index] if index < len(parts) else types.NONE
        if output.is_tuple or part is types.EMPTY_LIST:
            continue
        if part is types.NONE and not output.optional:
            context.refuse(node, f"this leaves out the output '{output.name}', which is required")
        if part.tag in (Tag.LIST, Tag.TUPLE):
            advice = "give it 'tuple: true'"
            context.refuse(node, f"the output '{output.name}' cannot be {part}; {advice}")


def _elements(context: Context, node: ast.expr, value: Expr) -> Expr:
    if value.type is types.NONE:
        return value
    is_real = types.holds(value.type, (Tag.FLOAT, Tag.NUMBER, Tag.REAL))
    flat = types.list_of(types.REAL if is_real else types.DIM)
    for several in flat, types.list_of(flat), types.list_of(types.optional(flat)):
        for wanted in several, types.optional(several):
            if converted := conversions.convert(value, wanted):
                return intrinsics.RETURN_ELEMENTS(converted)
    context.refuse(
        node, f"elements are None, a list[Dim], a list[Real] or a list of those, not {value.type}"
    )
