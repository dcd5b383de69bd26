"""Finds what a call calls: an op, a method, a function of the op set, or a built-in."""

from __future__ import annotations

import ast

from opforge_codegen.diagnostics import suggest
from opforge_codegen.rules import (
    arguments,
    methods,
    op_calls,
    python_builtins,
    shape_builtins,
    tree,
)
from opforge_codegen.rules.context import Context, Function, Role
from opforge_codegen.rules.tree import Expr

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
    if name in context.scope.bindings:
        hides = f", which hides the built-in {name}()" if name in BUILTIN_NAMES else ""
        context.refuse(callee, f"'{name}' cannot be called: it is a variable here{hides}")
    if function := context.library.function(name):
        return _call_function(context, node, function)
    if name not in BUILTINS:
        context.refuse(callee, f"there is no function '{name}'{_advice(context, name)}")
    return BUILTINS[name](context, node)


def _advice(context: Context, name: str) -> str:
    ops = [op for op in context.library.ops() if op.rpartition(".")[2] == name]
    if ops and context.role is Role.BODY:
        return f"; did you mean 'ops.{ops[0]}'?"
    if name == "print":
        return "; to see a value, put it in the message of fail()"
    return suggest(name, [*BUILTIN_NAMES, *context.library.function_names()])


def _call_function(context: Context, node: ast.Call, function: Function) -> Expr:
    routine, parameters = function.routine, function.parameter_types
    name = routine.name
    given = arguments.bind(
        context, node, name, tuple(parameters), function.defaults, function.positional
    )
    if routine.effects.expects:
        shape_builtins.require_rule(context, node, f"{name}() calls expect(), so it")
    if routine.effects.ops:
        op_calls.require_body(context, node, f"{name}() builds calls, so it")
        context.effects.ops |= routine.effects.ops
    context.effects.call_depth = max(context.effects.call_depth, routine.effects.call_depth + 1)
    context.effects.calls += routine.effects.calls + 1

    def argument(key: str) -> Expr:
        if key not in given:
            return function.defaults[key]
        return context.typed(given[key], parameters[key], f"'{key}' of {name}()")

    return tree.CallFunction(routine.result, routine, context.each(parameters, argument))
