"""What a rule or a check demands of a call, read from its code."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opforge_codegen.diagnostics import Snippet
from opforge_codegen.loader.scalars import parse_python


@dataclass(frozen=True)
class Condition:
    """`test` and each of `when` are code. `message` is what a call that fails it is told."""

    test: str
    when: tuple[str, ...]
    message: str


def conditions_of(code: Snippet | None) -> list[Condition]:
    """Each `assert` and `fail`, and each call whose result is dropped, which must be a check."""
    tree = parse_python(code.text, "exec") if code else None
    return list(_within(tree.body, ())) if isinstance(tree, ast.Module) else []


def _within(block: Sequence[ast.stmt], when: tuple[str, ...]) -> Iterator[Condition]:
    for statement in block:
        match statement:
            case ast.Assert():
                yield Condition(ast.unparse(statement.test), when, _message(statement.msg))
            case ast.Expr(value=ast.Call(func=ast.Name(id="fail"), args=[message])):
                if when:
                    yield Condition("False", when, _message(message))
            case ast.Expr(value=ast.Call(func=ast.Name())):
                yield Condition(ast.unparse(statement), when, "")
            case ast.For():
                loop = f"for {ast.unparse(statement.target)} in {ast.unparse(statement.iter)}"
                yield from _within(statement.body, (*when, loop))
            case ast.If():
                holds = (*when, ast.unparse(statement.test))
                fails = (*when, ast.unparse(ast.UnaryOp(ast.Not(), statement.test)))
                yield from _within(statement.body, holds)
                yield from _within(statement.orelse, fails)
                if _leaves(statement.body) != _leaves(statement.orelse):
                    when = fails if _leaves(statement.body) else holds


def _leaves(block: Sequence[ast.stmt]) -> bool:
    return bool(block) and isinstance(block[-1], ast.Return | ast.Continue | ast.Break)


def _message(node: ast.expr | None) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr():
            return "".join(map(_message, node.values))
    return "…" * (node is not None)
