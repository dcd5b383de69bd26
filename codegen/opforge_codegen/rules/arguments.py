"""Matches the arguments of a call with the parameters of what it calls, as Python does."""

from __future__ import annotations

import ast
from collections.abc import Collection, Sequence

from opforge_codegen.diagnostics import suggest
from opforge_codegen.rules.context import Context
from opforge_codegen.rules.tree import Call, Expr, Intrinsic


def bind(
    context: Context,
    node: ast.Call,
    callee: str,
    parameters: Sequence[str],
    optional: Collection[str] = (),
    positional: int | None = None,
) -> dict[str, ast.expr]:
    """The arguments by parameter. Only the first `positional` may be given without a keyword."""
    _refuse_stars(context, node)
    most = len(parameters) if positional is None else positional
    if len(node.args) > most:
        plural = "" if most == 1 else "s"
        takes = (
            f"takes at most {most} positional argument{plural}" if most else "takes no arguments"
        )
        context.refuse(node.args[most], f"{callee}() {takes}")
    given = dict(zip(parameters, node.args, strict=False))

    def add(keyword: ast.keyword) -> None:
        name = keyword.arg or ""
        if name not in parameters:
            context.refuse(
                keyword, f"{callee}() has no parameter '{name}'{suggest(name, parameters)}"
            )
        if name in given:
            context.refuse(keyword, f"{callee}() is given '{name}' twice")
        given[name] = keyword.value

    context.each(node.keywords, add)
    if missing := [name for name in parameters if name not in given and name not in optional]:
        context.refuse(node, f"{callee}() needs {', '.join(map(repr, missing))}")
    return given


def keywords(
    context: Context, node: ast.Call, callee: str, names: Sequence[str]
) -> dict[str, ast.expr]:
    """The keyword arguments of a function that takes any number of positional ones."""
    _refuse_stars(context, node)
    only_keywords = ast.copy_location(ast.Call(node.func, [], node.keywords), node)
    return bind(context, only_keywords, callee, names, optional=names)


def only_argument(context: Context, node: ast.Call, name: str) -> ast.expr:
    return bind(context, node, name, ("x",))["x"]


def by_signature(
    name: str, intrinsic: Intrinsic, context: Context, node: ast.Call, *leading: Expr
) -> Call:
    """Checks a built-in that takes what its intrinsic does, after the `leading` arguments."""
    context.require_effects(node, f"{name}()", intrinsic.effects)
    parameters = dict(list(intrinsic.parameters.items())[len(leading) :])
    given = bind(context, node, name, tuple(parameters))
    values = context.each(
        parameters, lambda p: context.typed(given[p], parameters[p], f"'{p}' of {name}()")
    )
    return intrinsic(*leading, *values)


def _refuse_stars(context: Context, node: ast.Call) -> None:
    for argument in *node.args, *node.keywords:
        if isinstance(argument, ast.Starred) or getattr(argument, "arg", "") is None:
            context.refuse(argument, "arguments cannot be unpacked with * or **")
