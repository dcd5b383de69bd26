"""Decides which light header defines each type, and what each one includes.

A type is defined in the header of its own schema file. Headers cannot include each other, though
schema files may use each other: the first file of such a cycle then defines the types of all.
"""

from __future__ import annotations

import graphlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from opforge_codegen.model import Group, OpSet, Origin, SchemaFile, Struct


@dataclass(frozen=True)
class Placement:
    """What one `.decl.h` holds. A struct comes after those that it needs."""

    groups: list[Group]
    structs: list[Struct]
    includes: list[str]


def header_path(origin: Origin, suffix: str = ".decl.h") -> str:
    return f"{origin.set_name}/{origin.stem}{suffix}"


def place_types(op_set: OpSet) -> dict[Origin, Placement]:
    needs = {file.origin: set(_needs(file)) - {file.origin} for file in op_set.files}
    home = _merge_cycles(needs)
    hosted: dict[Origin, list[SchemaFile]] = defaultdict(list)
    for file in op_set.files:
        hosted[home[file.origin]].append(file)

    placements = {}
    for file in op_set.files:
        guests = hosted[file.origin]
        needed = {origin for guest in guests for origin in needs[guest.origin]}
        includes = (
            {o for o in needed if home.get(o) != file.origin} if guests else {home[file.origin]}
        )
        placements[file.origin] = Placement(
            [group for guest in guests for group in guest.groups],
            _in_order_of_need([struct for guest in guests for struct in guest.structs]),
            sorted(map(header_path, includes)),
        )
    return placements


def _needs(file: SchemaFile) -> Iterator[Origin]:
    for struct in file.structs:
        for leaf in (field.type.innermost for field in struct.fields):
            if definition := leaf.struct or leaf.enum:
                yield definition.origin
    for op in file.forms:
        if op.attrs and (op.kernel or op.cpp_rule):
            yield op.attrs.origin


def _merge_cycles(needs: dict[Origin, set[Origin]]) -> dict[Origin, Origin]:
    """Maps each file to the first of the files that it needs and that need it."""
    home = {origin: origin for origin in needs}
    while True:
        graph: dict[Origin, set[Origin]] = defaultdict(set)
        for origin, others in needs.items():
            graph[home[origin]] |= {home[o] for o in others if o in home} - {home[origin]}
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            cycle = set(error.args[1])
            first = min(cycle, key=lambda origin: origin.stem)
            home = {origin: first if at in cycle else at for origin, at in home.items()}
        else:
            return home


def _in_order_of_need(structs: list[Struct]) -> list[Struct]:
    pending = set(structs)

    def visit(candidates: Iterable[Struct]) -> Iterator[Struct]:
        for struct in candidates:
            if struct in pending:
                pending.remove(struct)
                yield from visit(struct.nested)
                yield struct

    return list(visit(structs))
