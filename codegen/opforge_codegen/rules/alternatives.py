"""Expressions whose value is one of several, which must therefore have a common type."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from opforge_codegen.rules import conditions, conversions, tree, types
from opforge_codegen.rules.context import Context, RefusedError
from opforge_codegen.rules.tree import Expr, Statement
from opforge_codegen.rules.types import BOOL, TRUTH, Type


def conditional(context: Context, node: ast.IfExp, hint: Type | None) -> Expr:
    """`a if condition else b`."""
    value, *outcomes = conditions.decided(context, node.test)
    branches = []
    for branch, scope in zip((node.body, node.orelse), outcomes, strict=True):
        if scope:
            try:
                with context.within(scope):
                    branches.append((branch, context.value(branch, hint)))
            except RefusedError:
                # The other branch may yet give a type to a list that this one reads.
                continue
    if not branches:
        raise RefusedError
    if len(branches) == 1:
        return tree.after([tree.Evaluate(value)], branches[0][1])
    type_, (if_true, if_false) = common(context, branches, "the two branches", hint)
    return tree.Conditional(type_, value, if_true, if_false)


def either(context: Context, node: ast.BoolOp, hint: Type | None) -> Expr:
    """`and` or `or` as a value, which is one of its operands."""
    is_and = isinstance(node.op, ast.And)
    context.descend(node)
    first, *others = node.values
    rest = others[0] if len(others) == 1 else ast.copy_location(ast.BoolOp(node.op, others), node)
    setup: list[Statement] = []
    if isinstance(first, ast.BoolOp) or conditions.is_condition(context, first):
        outcome = conditions.test(context, first)
        value = context.value(first) if isinstance(first, ast.BoolOp) else outcome.value
    else:
        value = context.value(first, hint)
        outcome = conditions.truth_of(context, first, value)
    going_on = outcome.if_true if is_and else outcome.if_false
    if not going_on:
        return value
    with context.within(going_on):
        other = context.value(rest, hint or value.type)
    if {value.type, other.type} <= {BOOL, TRUTH}:
        return conditions.logic(is_and, [value, other])
    if other.type in (BOOL, TRUTH) and types.present(value.type) is not BOOL:
        return conditions.logic(is_and, [outcome.value, other])
    if not (outcome.if_false if is_and else outcome.if_true):
        return other
    value = tree.reusable(value, setup)
    holds = conditions.truthy(context, first, value)
    conditions.require_decided(context, first, holds)
    kept = value if is_and else conversions.narrow(value, types.present(value.type))
    what = f"the operands of '{'and' if is_and else 'or'}'"
    type_, branches = common(context, [(first, kept), (rest, other)], what, hint)
    return tree.after(setup, tree.Conditional(type_, holds, *branches[:: -1 if is_and else 1]))


def common(
    context: Context, items: Sequence[tuple[ast.expr, Expr]], what: str, hint: Type | None = None
) -> tuple[Type, list[Expr]]:
    """The type that holds all the values, and the values in it."""
    type_ = types.NOTHING
    for node, value in items:
        wider = types.join(type_, value.type)
        if not wider and hint and all(conversions.convert(other, hint) for _, other in items):
            type_ = hint
            break
        if not wider:
            for other_node, other in items:
                for word in () if other.type.is_enum else other.type.words or ():
                    context.check_word(
                        other_node, word, value.type if other is not value else type_
                    )
            context.refuse(node, f"{what} mix types: {type_} and {value.type}")
        type_ = wider
    return type_, [conversions.widen(value, type_) for _, value in items]
