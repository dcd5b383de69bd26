"""Places in schema files, and the errors that point at them."""

from __future__ import annotations

import difflib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

_SHOWN_COLUMNS = 160
_SUGGESTION_LENGTH = 100


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one file. `path` is spelt as the user gave it.

    `relative` is its path below the root folder of its set, which is the same in every checkout.
    """

    path: str
    lines: tuple[str, ...] = field(default=(), repr=False)
    relative: str = ""

    def line(self, number: int) -> str:
        """The line with this 1-based number, or nothing past the end of the file."""
        return self.lines[number - 1] if 1 <= number <= len(self.lines) else ""


@dataclass(frozen=True, slots=True)
class Location:
    """A character of a file. Lines and columns count from 1, and columns count characters."""

    source: Source
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}:{self.column}"


@dataclass(frozen=True, eq=False)
class Snippet:
    """Code held in a YAML scalar, which knows where in the file each of its characters is.

    `start` is the first character of `text`. In a literal block (`|`) every line has that
    indentation. Text that YAML folded or unescaped is not `verbatim`, and all of it is at `start`.
    """

    text: str
    start: Location
    verbatim: bool = True

    @classmethod
    def of_text(cls, text: str, path: str = "<code>") -> Snippet:
        """A snippet that is a file of its own."""
        return cls(text, Location(Source(path, tuple(text.split("\n")))))

    def locate(self, line: int, byte_offset: int = 0) -> Location:
        """The place of an `ast` node, given its `lineno` and `col_offset`."""
        lines = self.text.split("\n", line)
        text = lines[line - 1] if 1 <= line <= len(lines) else ""
        return self.locate_character(line, len(text.encode()[:byte_offset].decode(errors="ignore")))

    def locate_character(self, line: int, offset: int) -> Location:
        """The place of the character with this 0-based offset in a 1-based line of `text`."""
        if not self.verbatim:
            return self.start
        return Location(self.start.source, self.start.line + line - 1, self.start.column + offset)


@dataclass(frozen=True)
class Diagnostic:
    """One mistake in a schema."""

    location: Location
    message: str

    def render(self) -> str:
        """`file:line:column: error: message`, then the line with a caret under the column."""
        heading = f"{self.location}: error: {self.message}"
        line = self.location.source.line(self.location.line)
        if not line.strip():
            return _printable(heading)
        column = min(self.location.column - 1, len(line))
        first = max(0, column - _SHOWN_COLUMNS // 2) if column >= _SHOWN_COLUMNS else 0
        shown = _printable(line[first : first + _SHOWN_COLUMNS])
        indent = sum(map(_width, shown[: column - first]))
        return f"{_printable(heading)}\n  {shown}\n  {' ' * indent}^"


class SchemaError(Exception):
    """Everything that is wrong with an op set, in file order."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("\n".join(diagnostic.render() for diagnostic in self.diagnostics))


class UsageError(Exception):
    """A mistake that has no place in a schema, such as a path that does not exist."""


class Diagnostics:
    """Collects errors, so that one run reports them all.

    The same message at the same place is kept once: a family's rule is checked for each of its ops.
    """

    def __init__(self) -> None:
        self._errors: dict[Diagnostic, None] = {}
        self.count = 0
        """How many errors were reported, repeats included. Compare it before and after a step."""

    def error(self, location: Location, message: str) -> None:
        self._errors[Diagnostic(location, message)] = None
        self.count += 1

    @property
    def errors(self) -> list[Diagnostic]:
        return sorted(
            self._errors, key=lambda d: (d.location.source.path, d.location.line, d.location.column)
        )

    def raise_if_any(self) -> None:
        if self._errors:
            raise SchemaError(self.errors)


def suggest(name: str, candidates: Iterable[str]) -> str:
    """`; did you mean 'x'?` for the nearest candidate, or nothing. Append it to a message."""
    if len(name) > _SUGGESTION_LENGTH:
        return ""
    by_lower_case = {candidate.lower(): candidate for candidate in sorted(candidates)}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return f"; did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""


def _printable(text: str) -> str:
    """Keeps a file's control characters away from the terminal, one column for each."""
    return "".join(c if c.isprintable() else " " for c in text)


def _width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
