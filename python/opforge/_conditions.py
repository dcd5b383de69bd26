"""The conditions that a program puts on its named sizes."""

from __future__ import annotations

from opforge import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from opforge._native import Dim, Expr, Module


class Condition(str):
    """Something that named sizes must satisfy, as Python text such as `seq <= 512`.

    It holds where any of its `alternatives` does. Each is a dim, one of `==`, `!=`, `<=`, `>=` and
    `>`, and another dim.
    """

    alternatives: tuple[tuple[int | Dim, str, int | Dim], ...]


def constraints(program: Expr | Module) -> list[Condition]:
    """The conditions on the program's named sizes, simplified, each once.

    Those inside a branch or the body of a loop stay there. For a module they are those of `main`.
    """
    conditions = []
    for text, alternatives in _native.list_conditions(program):
        conditions.append(Condition(text))
        conditions[-1].alternatives = alternatives
    return conditions
