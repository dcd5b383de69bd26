"""Resolves structs, groups and traits, each when it is first named, so their order is free."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from opforge_codegen import limits
from opforge_codegen.diagnostics import Diagnostics
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader import nodes
from opforge_codegen.loader.fields import read_field, read_former_names
from opforge_codegen.loader.index import Entry, Index, entries_of
from opforge_codegen.loader.nodes import Scalar
from opforge_codegen.loader.scalars import as_code
from opforge_codegen.loader.versions import VersionReader
from opforge_codegen.model import ALWAYS, Field, Group, Kind, OpSet, Struct

_T = TypeVar("_T")
_TRAIT_KINDS = (Kind.INT, Kind.INT32, Kind.FLOAT, Kind.BOOL, Kind.STR, Kind.ENUM, Kind.DTYPE)


def _unversioned(field: Field) -> Field:
    is_versioned = field.versions != ALWAYS or field.dtype_versions
    return replace(field, versions=ALWAYS, dtype_versions=()) if is_versioned else field


class Definitions:
    """The structs, groups and traits that a set sees. None stands for one that has an error."""

    def __init__(
        self,
        index: Index,
        deps: tuple[OpSet, ...],
        versions: VersionReader,
        diagnostics: Diagnostics,
    ) -> None:
        self._versions = versions
        self._index = index
        self._diagnostics = diagnostics
        self._in_progress: list[Entry] = []
        self._extents: dict[Struct, tuple[int, int]] = {}
        self._dep_structs = {n: s for dep in reversed(deps) for n, s in dep.structs.items()}
        self._dep_groups = {n: g for dep in reversed(deps) for n, g in dep.groups.items()}
        self._dep_traits = {n: t for dep in reversed(deps) for n, t in dep.traits.items()}
        # Filled as each is finished, so a struct comes after those that it holds.
        self.structs: dict[str, Struct | None] = {}
        self.groups: dict[str, Group | None] = {}
        for entry in index.sections["attrs"].values():
            self.find_struct(Scalar(entry.location, entry.name))
        for entry in index.sections["groups"].values():
            self._find_group(Scalar(entry.location, entry.name))
        self.traits = {name: self._trait(e) for name, e in index.sections["traits"].items()}

    def find_struct(self, reference: Scalar) -> Struct | None:
        return self._find(reference, "attrs", self.structs, self._dep_structs, self._struct)

    def find_trait(self, reference: Scalar) -> Field | None:
        return self._find(reference, "traits", self.traits, self._dep_traits, self._trait)

    def _find_group(self, reference: Scalar) -> Group | None:
        return self._find(reference, "groups", self.groups, self._dep_groups, self._group)

    def _find_type(self, reference: Scalar) -> Struct | None:
        own = self._index.sections["attrs"]
        if reference.text in own or reference.text in self._dep_structs:
            return self.find_struct(reference)
        self._index.report_unknown(
            "type", reference, chain(fmt.SIMPLE_TYPES, own, self._dep_structs)
        )
        return None

    def _find(
        self,
        reference: Scalar,
        section: str,
        done: dict[str, _T | None],
        from_deps: Mapping[str, _T],
        build: Callable[[Entry], _T | None],
    ) -> _T | None:
        name, own = reference.text, self._index.sections[section]
        if name in done:
            return done[name]
        if name not in own:
            if name not in from_deps:
                self._index.report_unknown(Index.noun(section), reference, chain(own, from_deps))
            return from_deps.get(name)
        if own[name] in self._in_progress:
            cycle = self._in_progress[self._in_progress.index(own[name]) :]
            path = " -> ".join([*(entry.name for entry in cycle), name])
            self._diagnostics.error(reference.location, f"'{name}' contains itself: {path}")
            return None
        # A struct and the group that it includes are two steps of one level.
        if len(self._in_progress) > 2 * limits.TYPE_DEPTH:
            self._report_too_deep(own[name])
            return None
        self._in_progress.append(own[name])
        done[name] = build(own[name])
        self._in_progress.pop()
        return done[name]

    def _fields(self, owner: Entry, node: nodes.Mapping, shared: bool) -> list[Field | None]:
        entries = entries_of(node, fmt.NAME, owner.origin)
        if entries is None:
            return [None]
        return [
            read_field(
                entry, owner.name, shared, self._find_type, self._versions, self._diagnostics
            )
            for entry in entries
        ]

    def _group(self, entry: Entry) -> Group | None:
        fields = self._fields(entry, entry.node, shared=True)
        if None in fields:
            return None
        return Group(entry.name, tuple(filter(None, fields)), entry.origin, entry.location)

    def _struct(self, entry: Entry) -> Struct | None:
        node = entry.node
        if entry.name in (*fmt.SIMPLE_TYPES, "list", "None"):
            self._diagnostics.error(
                entry.location, f"'{entry.name}' is the name of a built-in type"
            )
        groups = [self._find_group(name) for name in node.scalars("include")]
        own = self._fields(entry, node.mapping("fields"), shared=False)
        check = as_code(node.scalar("check"), self._diagnostics)

        fields: dict[str, Field] = {}
        places = [name.location for name in node.scalars("include")]
        placed = [
            # The versions in a group of another set are that set's.
            (f if g.origin.set_name == entry.origin.set_name else _unversioned(f), at)
            for g, at in zip(groups, places, strict=True)
            if g
            for f in g.fields
        ]
        for field, location in placed + [(f, f.location) for f in own if f]:
            if field.name in fields:
                first = fields[field.name].location
                message = (
                    f"{entry.name} has the field '{field.name}' twice; the first is at {first}"
                )
                self._diagnostics.error(location, message)
            fields.setdefault(field.name, field)
        if None in groups or None in own or node.is_misshapen("fields"):
            return None

        struct = Struct(
            entry.name,
            node.text("doc"),
            tuple(fields.values()),
            entry.origin,
            entry.location,
            groups=tuple(filter(None, groups)),
            check=check,
            former_names=read_former_names(node),
        )
        depth, size = self._extent(struct)
        if depth > limits.TYPE_DEPTH:
            self._report_too_deep(entry)
        elif size > limits.STRUCT_FIELDS:
            limit = f"{limits.STRUCT_FIELDS:,} fields at most, counting those of its structs"
            self._diagnostics.error(entry.location, f"a struct may have {limit}")
        else:
            return struct
        return None

    def _extent(self, struct: Struct) -> tuple[int, int]:
        """Its depth, and its number of fields when it is written out in full."""
        if struct not in self._extents:
            inner = [self._extent(nested) for nested in struct.nested]
            depth = 1 + max((depth for depth, _ in inner), default=0)
            self._extents[struct] = depth, len(struct.fields) + sum(size for _, size in inner)
        return self._extents[struct]

    def _report_too_deep(self, entry: Entry) -> None:
        message = f"structs may be nested {limits.TYPE_DEPTH} levels deep at most"
        self._diagnostics.error(entry.location, message)

    def _trait(self, entry: Entry) -> Field | None:
        trait = read_field(
            entry, entry.name, False, self._find_type, self._versions, self._diagnostics
        )
        if trait is None:
            return None
        element = trait.type.element if trait.type.kind is Kind.LIST else trait.type
        if element and element.kind in _TRAIT_KINDS:
            return trait
        kinds = ", ".join(kind.value for kind in _TRAIT_KINDS)
        message = f"a trait cannot have type {trait.type}; use {kinds}, or a list of one of them"
        self._diagnostics.error(entry.node.entries["type"][1].location, message)
        return None
