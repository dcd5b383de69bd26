"""A YAML document as a tree of untyped nodes, each with its place."""

from __future__ import annotations

from dataclasses import dataclass, field

from opforge_codegen.diagnostics import Location

_NULLS = frozenset(("", "~", "null", "Null", "NULL"))


@dataclass(slots=True, eq=False)
class Scalar:
    """Text whose meaning depends on the type that is expected of it.

    `style` is YAML's indicator: a quote, `|` or `>`, or nothing for a plain scalar.
    """

    location: Location
    text: str
    style: str = ""
    last_line: int = 0
    binary: bool = False

    @property
    def is_null(self) -> bool:
        return not self.style and self.text in _NULLS


@dataclass(slots=True, eq=False)
class Sequence:
    location: Location
    items: list[Node] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Mapping:
    """A mapping, with merge keys applied.

    The accessors give an empty answer for a value of the wrong shape, which validation reports.
    """

    location: Location
    entries: dict[str, tuple[Scalar, Node]] = field(default_factory=dict)
    in_braces: bool = False

    def get(self, key: str) -> Node | None:
        """The value of `key`, unless it is absent or null."""
        entry = self.entries.get(key)
        return None if entry is None or is_null(entry[1]) else entry[1]

    def scalar(self, key: str) -> Scalar | None:
        node = self.get(key)
        return node if isinstance(node, Scalar) else None

    def text(self, key: str) -> str:
        node = self.scalar(key)
        return node.text.strip() if node else ""

    def mapping(self, key: str) -> Mapping:
        node = self.get(key)
        return node if isinstance(node, Mapping) else Mapping(self.location)

    def is_misshapen(self, key: str) -> bool:
        """Whether `key` holds something other than the mapping that it should."""
        return not isinstance(self.get(key), Mapping | None)

    def items(self, key: str) -> list[Node]:
        """The items of a list. A lone scalar is a list of one."""
        node = self.get(key)
        if isinstance(node, Sequence):
            return node.items
        return [node] if isinstance(node, Scalar) else []

    def scalars(self, key: str) -> list[Scalar]:
        return [item for item in self.items(key) if isinstance(item, Scalar)]


Node = Scalar | Sequence | Mapping


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and node.is_null


def describe(node: Node) -> str:
    """The node as an error message names it."""
    if not isinstance(node, Scalar):
        return "a list" if isinstance(node, Sequence) else "a mapping"
    if node.is_null:
        return "null"
    text = node.text if len(node.text) <= 40 else node.text[:40] + "..."
    return f"the string {text!r}" if node.style else repr(text)
