"""The lines of one C++ function, and where its variables are declared.

In the text of a line each variable's name follows MARK. That is how a block knows which variables
it uses, so that each is declared in the innermost block that holds all its uses.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

MARK = "\0"

_COLUMNS = 100
_USE = re.compile(MARK + r"(\w+)")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[({]|[)}]|, | (?:&&|\|\||[?:=]) ')


@dataclass(eq=False)
class Text:
    """One statement. Without text, it is nothing."""

    text: str
    target: str | None = None
    """The variable that `text` is assigned to."""


@dataclass(eq=False)
class Nest:
    """`head {body} else {otherwise}`."""

    head: str
    body: list[Item]
    otherwise: list[Item] = field(default_factory=list)


Item: TypeAlias = Text | Nest


def uses(text: str) -> list[str]:
    return _USE.findall(text)


class Layout:
    """Lays out a function's body. `types` has the C++ type of each variable to be declared."""

    def __init__(self, body: Sequence[Item], types: dict[str, str]) -> None:
        self._types = types
        self._names: dict[Item, dict[str, None]] = {}
        self._assignments: Counter[str] = Counter()
        self.read: set[str] = set()
        """The variables whose value is used."""
        self.used = set(self._survey(body))
        self.lines = list(self._block(body, self.used & types.keys(), "  "))

    def _survey(self, items: Sequence[Item]) -> dict[str, None]:
        found: dict[str, None] = {}
        for item in items:
            names = dict.fromkeys(uses(item.text if isinstance(item, Text) else item.head))
            self.read.update(names)
            if isinstance(item, Nest):
                names |= self._survey(item.body) | self._survey(item.otherwise)
            elif item.target:
                self._assignments[item.target] += 1
                names[item.target] = None
            self._names[item] = names
            found |= names
        return found

    def _block(self, items: Sequence[Item], undeclared: set[str], indent: str) -> Iterator[str]:
        counts = Counter(name for item in items for name in self._names[item])
        pending = set(undeclared)
        for item in items:
            new = [name for name in self._names[item] if name in pending]
            pending.difference_update(new)
            if isinstance(item, Nest):
                inner = self._local_to(item) & {name for name in new if counts[name] == 1}
                yield from (self._declare(name, indent) for name in new if name not in inner)
                yield from self._nest(item, inner, indent, "")
                continue
            defines = item.target in new and item.target not in uses(item.text)
            yield from (self._declare(n, indent) for n in new if not (defines and n == item.target))
            if item.target:
                start = self._declarator(item.target, True) if defines else item.target
                yield from wrap(f"{start} = {item.text};", indent)
            elif item.text:
                yield from wrap(f"{item.text};", indent)

    def _local_to(self, nest: Nest) -> set[str]:
        """The names that only one arm uses."""
        body, otherwise = (
            {name for item in arm for name in self._names[item]}
            for arm in (nest.body, nest.otherwise)
        )
        return (body ^ otherwise).difference(uses(nest.head))

    def _nest(self, nest: Nest, undeclared: set[str], indent: str, opening: str) -> Iterator[str]:
        body = list(self._block(nest.body, undeclared, indent + "  "))
        head = opening + nest.head.replace(MARK, "")
        if len(body) == 1 and not nest.otherwise and head.startswith("if") and not undeclared:
            line = f"{indent}{head} {body[0].lstrip()}"
            if len(line) <= _COLUMNS and isinstance(nest.body[-1], Text):
                yield line
                return
        yield from wrap(head + " {", indent)
        yield from body
        match [item for item in nest.otherwise if isinstance(item, Nest) or item.text]:
            case []:
                yield indent + "}"
            case [Nest() as inner] if inner.head.startswith("if") and (
                undeclared.intersection(self._names[inner]) <= self._local_to(inner)
            ):
                yield from self._nest(inner, undeclared, indent, "} else ")
            case _:
                yield indent + "} else {"
                yield from self._block(nest.otherwise, undeclared, indent + "  ")
                yield indent + "}"

    def _declare(self, name: str, indent: str) -> str:
        return f"{indent}{self._declarator(name, False)} = {{}};"

    def _declarator(self, name: str, initialised: bool) -> str:
        type_ = self._types[name]
        changes = self._assignments[name] > 1 or type_.startswith(("Vector", "const"))
        unused = "" if name in self.read else "[[maybe_unused]] "
        return f"{unused}{'const ' * (initialised and not changes)}{type_} {name}"


def wrap(text: str, indent: str) -> Iterator[str]:
    """Breaks a long statement, as far outside any brackets as will fit."""
    text = text.replace(MARK, "")
    if len(indent) + len(text) <= _COLUMNS:
        yield indent + text
        return
    breaks, depth = [], 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "({") - (token[0] in ")}")
        if token[0].endswith(" "):
            breaks.append((token.end(), depth))
    start, first, margin = 0, 0, indent
    while len(margin) + len(text) - start > _COLUMNS and first < len(breaks):
        room, last = start + _COLUMNS - len(margin) + 1, first
        while last + 1 < len(breaks) and breaks[last + 1][0] <= room:
            last += 1
        chosen = min(range(last, first - 1, -1), key=lambda i: breaks[i][1])
        yield margin + text[start : breaks[chosen][0]].rstrip()
        start, first, margin = breaks[chosen][0], chosen + 1, indent + "    "
    yield margin + text[start:]
