"""C++ expressions as trees, which know their variables and where a long line may break."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from opforge_codegen.emit.prose import COLUMNS

_AFTER_OPENING = 1000
"""Added to the depth of a break right after a bracket, which makes it the last resort."""


@dataclass(eq=False, slots=True)
class Local:
    """A variable. One that is `declared` is a parameter, or belongs to the head of a loop."""

    name: str
    type: str
    declared: bool = False
    may_be_const: bool = True


@dataclass(frozen=True, slots=True)
class Joined:
    """Items with a separator, after which a line may break."""

    items: Sequence[Code]
    separator: str = ", "
    opening: str = ""
    closing: str = ""


Code: TypeAlias = "str | Local | Joined | tuple[Code, ...]"
"""A tuple stands for its parts, one after the other."""


def call(function: Code, *arguments: Code) -> Code:
    return function, Joined(arguments, opening="(", closing=")")


def braced(items: Sequence[Code]) -> Code:
    return Joined(items, opening="{", closing="}")


def bracketed(code: Code) -> Code:
    return Joined([code], opening="(", closing=")")


def locals_in(code: Code) -> Iterator[Local]:
    if isinstance(code, Local):
        yield code
    elif not isinstance(code, str):
        for part in code.items if isinstance(code, Joined) else code:
            yield from locals_in(part)


def lines(code: Code, indent: str = "") -> list[str]:
    """Prints a statement, broken as far outside any brackets as will fit."""
    runs = [_Run("", 0)]
    _collect(code, 0, runs)
    out: list[str] = []
    first = 0
    while first < len(runs):
        margin = indent + "    " * bool(out)
        last, width = first, len(margin) + len(runs[first].text)
        while last + 1 < len(runs) and width + len(runs[last + 1].text.rstrip()) <= COLUMNS:
            last += 1
            width += len(runs[last].text)
        if last + 1 < len(runs):
            last = min(range(last, first - 1, -1), key=lambda i: runs[i].depth)
        out.append(margin + "".join(run.text for run in runs[first : last + 1]).rstrip())
        first = last + 1
    return out


@dataclass(slots=True)
class _Run:
    """Text that stays on one line, and how many brackets are open at its end."""

    text: str
    depth: int


def _collect(code: Code, depth: int, runs: list[_Run]) -> None:
    if isinstance(code, str):
        runs[-1].text += code
    elif isinstance(code, Local):
        runs[-1].text += code.name
    elif isinstance(code, tuple):
        for part in code:
            _collect(part, depth, runs)
    else:
        depth += bool(code.opening)
        runs[-1].text += code.opening
        if code.opening and code.items:
            runs[-1].depth = depth + _AFTER_OPENING
            runs.append(_Run("", 0))
        for index, item in enumerate(code.items):
            if index:
                runs[-1].text += code.separator
                runs[-1].depth = depth
                runs.append(_Run("", 0))
            _collect(item, depth, runs)
        runs[-1].text += code.closing
