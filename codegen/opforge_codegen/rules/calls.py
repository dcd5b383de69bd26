"""Finds what a call calls: an op, a method, a function of the op set, or a built-in."""

from __future__ import annotations

import ast

from opforge_codegen.diagnostics import suggest
from opforge_codegen.rules import (
    arguments,
    intrinsics,
    methods,
    op_calls,
    operators,
    python_builtins,
    shape_builtins,
    tree,
    types,
)
from opforge_codegen.rules.context import Context, Function
from opforge_codegen.rules.scope import Binding
from opforge_codegen.rules.tree import Effect, Expr

BUILTINS: dict[str, python_builtins.Builtin] = {
    **python_builtins.BUILTINS,
    **shape_builtins.BUILTINS,
    "const": op_calls.const,
}
BUILTIN_NAMES = frozenset((*BUILTINS, "isinstance", "is_known"))


def call(context: Context, node: ast.Call) -> Expr:
    callee = node.func
    if isinstance(callee, ast.Attribute):
        op_name = op_calls.op_name(context, callee)
        return (
            op_calls.call(context, node, op_name)
            if op_name
            else methods.call(context, node, callee)
        )
    if not isinstance(callee, ast.Name):
        context.refuse(callee, "only a function, a method or an op can be called")
    name = callee.id
    if name in context.op_aliases:
        return op_calls.call(context, node, name)
    if name in context.scope.bindings:
        binding = context.scope.bindings[name]
        if not isinstance(binding, Binding) or types.present(binding.type) is types.FUNCTION:
            return _invoke(context, node, context.checked(callee))
        hides = f", which hides the built-in {name}()" if name in BUILTIN_NAMES else ""
        context.refuse(callee, f"'{name}' cannot be called: it is a variable here{hides}")
    if function := context.library.function(name):
        return _call_function(context, node, function)
    if name not in BUILTINS:
        context.refuse(callee, f"there is no function '{name}'{_advice(context, name)}")
    return BUILTINS[name](context, node)


def _invoke(context: Context, node: ast.Call, function: Expr) -> Expr:
    """A call of a function input."""
    if node.keywords:
        context.refuse(node.keywords[0], "a function input takes no keywords")
    wanted = types.list_of(types.ANY)

    def part(item: ast.expr) -> Expr:
        if isinstance(item, ast.Starred):
            items = operators.sequence(context.checked(item.value))
            return context.converted(item.value, items, wanted, "what * unpacks")
        return tree.Display(wanted, [context.typed(item, types.ANY, "an argument")])

    parts = tree.Display(types.list_of(wanted), context.each(node.args, part))
    return intrinsics.INVOKE(function, intrinsics.FLATTEN(parts))


def _advice(context: Context, name: str) -> str:
    ops = [op for op in context.library.op_names() if op.rpartition(".")[2] == name]
    if ops and context.role.builds:
        return f"; did you mean 'ops.{ops[0]}'?"
    if owner := context.library.private_owner(name):
        return f"; the one in {owner} is private, as its name starts with an underscore"
    if name == "print":
        return "; to see a value, put it in the message of fail()"
    return suggest(name, [*BUILTIN_NAMES, *context.library.function_names()])


def _call_function(context: Context, node: ast.Call, function: Function) -> Expr:
    routine, parameters = function.routine, function.parameter_types
    name = routine.name
    given = arguments.bind(
        context, node, name, tuple(parameters), function.defaults, function.positional
    )
    for effect, does in (Effect.EXPECTS, "calls expect()"), (Effect.BUILDS, "builds calls"):
        context.require_effects(node, f"{name}() {does}, so it", routine.effects.flags & effect)
    context.effects.ops |= routine.effects.ops
    context.effects.call_depth = max(context.effects.call_depth, routine.effects.call_depth + 1)
    context.effects.calls += routine.effects.calls + 1

    def argument(key: str) -> Expr:
        if key not in given:
            return function.defaults[key]
        return context.typed(given[key], parameters[key], f"'{key}' of {name}()")

    return tree.CallFunction(routine.result, routine, context.each(parameters, argument))
