"""Follows which choices of an enum are left, so branches that cover them all need no `else`."""

from __future__ import annotations

import ast

from opforge_codegen.rules import types
from opforge_codegen.rules.scope import Fact, Scope
from opforge_codegen.rules.types import Type


def outcomes(scope: Scope, node: ast.Compare, subject: Type) -> tuple[Scope | None, Scope | None]:
    """The scopes in which a comparison holds and fails. None is an outcome that cannot be.

    `subject` is the type of its left side.
    """
    tested, name = _tested_words(node), _root_name(node.left)
    if tested is None or name is None or not subject.is_enum:
        return scope, scope
    # Kept apart from the name's type, so that a literal is still checked against every choice.
    key = f"choices of {ast.dump(node.left)}"
    left = (scope.facts[key].type if key in scope.facts else subject).words or ()

    def knowing(matches: bool) -> Scope | None:
        words = tuple(word for word in left if (word in tested) == matches)
        narrowed = scope.copy()
        narrowed.facts[key] = Fact(types.literals(words), frozenset([name]))
        return narrowed if words else None

    is_positive = isinstance(node.ops[0], ast.Eq | ast.In)
    return knowing(is_positive), knowing(not is_positive)


def _tested_words(node: ast.Compare) -> set[object] | None:
    match node.ops, node.comparators:
        case [ast.Eq() | ast.NotEq()], [ast.Constant(word)]:
            return {word}
        case [ast.In() | ast.NotIn()], [ast.List(items) | ast.Tuple(items) | ast.Set(items)]:
            words = [item.value for item in items if isinstance(item, ast.Constant)]
            return set(words) if len(words) == len(items) else None
    return None


def _root_name(node: ast.expr) -> str | None:
    """`tile` for `tile` and for `tile.order`."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None
