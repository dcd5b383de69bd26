"""The definitions of an op set by name, before any is resolved."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from opforge_codegen.diagnostics import Diagnostics, Location, Source, suggest
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader.nodes import Mapping, Scalar
from opforge_codegen.loader.validate import name_problem
from opforge_codegen.model import Origin

# Each one compares a name with every definition, so they cannot go on for ever.
_MOST_SUGGESTIONS = 50

SECTIONS = {
    name: key.shape for name, key in fmt.DOCUMENT.keys.items() if isinstance(key.shape, fmt.MapOf)
}

_WHERE_DEFINED = {
    noun: f"define it under the top-level '{section}', or pass the set that has it as --dep"
    for noun, section in (("struct", "attrs"), ("group", "groups"), ("trait", "traits"))
} | {
    "family": "define it under the top-level 'families' of this set",
    "type": f"the types are {', '.join(fmt.SIMPLE_TYPES)} and the names of structs",
}


@dataclass(frozen=True, eq=False)
class Entry:
    """A named definition in a file."""

    name: str
    location: Location
    node: Mapping
    origin: Origin


def entries_of(mapping: Mapping, shape: fmt.Name, origin: Origin) -> list[Entry] | None:
    """The definitions in a mapping, or None if validation has refused one of them."""
    entries = []
    for name, (key, node) in mapping.entries.items():
        if name_problem(name, shape):
            return None
        body = node if isinstance(node, Mapping) else Mapping(node.location)
        entries.append(Entry(name, key.location, body, origin))
    return entries


class Index:
    """Holds the entries of each section, and reports a name that is defined twice or never."""

    def __init__(self, diagnostics: Diagnostics) -> None:
        self._diagnostics = diagnostics
        self._lost_names: set[str] = set()
        self._unknown_count = 0
        self.lost_functions = False
        self.sections: dict[str, dict[str, Entry]] = {section: {} for section in SECTIONS}

    @staticmethod
    def noun(section: str) -> str:
        return SECTIONS[section].noun

    def add(self, document: Mapping, origin: Origin) -> None:
        for section, shape in SECTIONS.items():
            entries = self.sections[section]
            for name, (key, node) in document.mapping(section).entries.items():
                if name in entries:
                    first = entries[name].location
                    message = f"{shape.noun} '{name}' is defined twice; the first is at {first}"
                    self._diagnostics.error(key.location, message)
                elif isinstance(shape.name, fmt.Name) and not name_problem(name, shape.name):
                    body = node if isinstance(node, Mapping) else Mapping(node.location)
                    if section == "dtypes":
                        body = Mapping(node.location, {"dtype": (key, node)})
                    entries[name] = Entry(name, key.location, body, origin)

    def add_unreadable(self, source: Source) -> None:
        """Notes what a broken file seems to define, so that its users are not blamed."""
        for line in source.lines:
            if match := re.match(r"\s*(\w+):", line):
                self._lost_names.add(match[1])
        self.lost_functions |= "functions" in self._lost_names

    def report_unknown(self, noun: str, reference: Scalar, known: Iterable[str]) -> None:
        name = reference.text
        # Validation has refused a malformed name, except inside a type.
        is_reported = noun != "type" and name_problem(name, fmt.NAME)
        if name not in self._lost_names and not is_reported:
            self._unknown_count += 1
            hint = suggest(name, known) if self._unknown_count <= _MOST_SUGGESTIONS else ""
            hint = hint or f"; {_WHERE_DEFINED[noun]}"
            self._diagnostics.error(reference.location, f"unknown {noun} '{name}'{hint}")
