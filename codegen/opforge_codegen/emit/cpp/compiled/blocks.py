"""The statements of one C++ function, laid out as lines that a debugger maps to the schema.

Each variable is declared in the innermost block that holds all its uses.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from opforge_codegen.emit.cpp import layout
from opforge_codegen.emit.cpp.compiled import syntax
from opforge_codegen.emit.cpp.compiled.syntax import Code, Joined, Local
from opforge_codegen.emit.prose import COLUMNS


@dataclass(eq=False)
class Simple:
    """One statement from this `line` of the schema file. Without code, it is nothing."""

    line: int
    code: Code = ""
    target: Local | None = None
    """The variable that `code` is assigned to."""


@dataclass(eq=False)
class Nest:
    """`keyword (code) {body} else {otherwise}`."""

    line: int
    keyword: str
    code: Code
    body: list[Item]
    otherwise: list[Item] = field(default_factory=list)


@dataclass(eq=False)
class Remark:
    text: str


Item: TypeAlias = Simple | Nest | Remark


class Line(NamedTuple):
    """`source` is its line of the schema file, or None if it holds nothing that runs."""

    text: str
    source: int | None = None


class Uses:
    """Which variables each statement names."""

    def __init__(self, body: Sequence[Item]) -> None:
        self.of: dict[Item, dict[Local, None]] = {}
        self.assignments: Counter[Local] = Counter()
        self.read: set[Local] = set()
        self.all = set(self._survey(body))

    def _survey(self, items: Sequence[Item]) -> dict[Local, None]:
        found: dict[Local, None] = {}
        for item in items:
            names = {} if isinstance(item, Remark) else dict.fromkeys(syntax.locals_in(item.code))
            self.read.update(names)
            if isinstance(item, Nest):
                names |= self._survey(item.body) | self._survey(item.otherwise)
            elif isinstance(item, Simple) and item.target:
                self.assignments[item.target] += 1
                names[item.target] = None
            self.of[item] = names
            found |= names
        return found


class Layout:
    def __init__(self, body: Sequence[Item]) -> None:
        self.uses = Uses(body)
        undeclared = {local for local in self.uses.all if not local.declared}
        self.lines = list(self._block(body, undeclared, "  "))

    def _block(self, items: Sequence[Item], undeclared: set[Local], indent: str) -> Iterator[Line]:
        counts = Counter(local for item in items for local in self.uses.of[item])
        pending = set(undeclared)
        for item in items:
            if isinstance(item, Remark):
                yield from comment_lines(item.text, len(indent))
                continue
            new = [local for local in self.uses.of[item] if local in pending]
            pending.difference_update(new)
            if isinstance(item, Nest):
                inner = self._local_to(item) & {local for local in new if counts[local] == 1}
                yield from self._declare((x for x in new if x not in inner), item.line, indent)
                yield from self._nest(item, inner, indent, "")
                continue
            code, target = item.code, item.target
            defined = target if target in new and target not in syntax.locals_in(code) else None
            yield from self._declare((x for x in new if x is not defined), item.line, indent)
            if target:
                code = Joined([self._declarator(target, True) if defined else target, code], " = ")
            if code:
                yield from code_lines((code, ";"), item.line, indent)

    def _local_to(self, nest: Nest) -> set[Local]:
        """The variables that only one arm uses."""
        body, otherwise = (
            {local for item in arm for local in self.uses.of[item]}
            for arm in (nest.body, nest.otherwise)
        )
        return (body ^ otherwise).difference(syntax.locals_in(nest.code))

    def _nest(self, nest: Nest, undeclared: set[Local], indent: str, start: str) -> Iterator[Line]:
        body = list(self._block(nest.body, undeclared, indent + "  "))
        head = (start, nest.keyword, " ", syntax.bracketed(nest.code))
        is_plain_if = nest.keyword == "if" and not (start or nest.otherwise or undeclared)
        if is_plain_if and len(body) == 1 and body[0].source == nest.line:
            (line, *more) = code_lines((head, " ", body[0].text.lstrip()), nest.line, indent)
            if not more and len(line.text) <= COLUMNS and isinstance(nest.body[-1], Simple):
                yield line
                return
        yield from code_lines((head, " {"), nest.line, indent)
        yield from body
        match [item for item in nest.otherwise if isinstance(item, Remark) or item.code]:
            case []:
                yield Line(indent + "}")
            case [Nest(keyword="if") as inner] if undeclared.intersection(
                self.uses.of[inner]
            ) <= self._local_to(inner):
                yield from self._nest(inner, undeclared, indent, "} else ")
            case _:
                yield Line(indent + "} else {")
                yield from self._block(nest.otherwise, undeclared, indent + "  ")
                yield Line(indent + "}")

    def _declare(self, variables: Iterable[Local], line: int, indent: str) -> Iterator[Line]:
        for local in variables:
            yield Line(f"{indent}{self._declarator(local, False)} = {{}};", line)

    def _declarator(self, local: Local, initialised: bool) -> str:
        is_const = initialised and local.may_be_const and self.uses.assignments[local] == 1
        return f"{self.unused(local)}{'const ' * is_const}{local.type} {local.name}"

    def unused(self, local: Local) -> str:
        """What keeps the compiler from warning of a variable that is never read."""
        return "" if local in self.uses.read else "[[maybe_unused]] "


def code_lines(code: Code, source: int, indent: str = "") -> list[Line]:
    return [Line(text, source) for text in syntax.lines(code, indent)]


def comment_lines(text: str, indent: int = 0) -> list[Line]:
    return [Line(line) for line in layout.comment(text, indent).splitlines()]


def located(lines: Iterable[Line], file: str) -> str:
    """The text, with a `#line` wherever the compiler would count its way to another line."""
    out, counted = [], None
    for text, source in lines:
        if source is not None and source != counted:
            named = f" {layout.string_literal(file)}" if counted is None else ""
            out.append(f"#line {source}{named}")
            counted = source
        out.append(text)
        counted = counted and counted + 1
    return "\n".join(out)
