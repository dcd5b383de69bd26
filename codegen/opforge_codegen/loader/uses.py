"""The key `uses`: the other sets that a set sees and links."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from opforge_codegen.diagnostics import Diagnostics, Location
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader.nodes import Mapping
from opforge_codegen.loader.scalars import as_integer
from opforge_codegen.loader.validate import name_problem
from opforge_codegen.model import Op, OpSet


@dataclass(frozen=True)
class Use:
    """Without a `version`, the set's newest is meant."""

    name: str
    version: int | None
    location: Location


def read_uses(documents: Iterable[Mapping], diagnostics: Diagnostics) -> list[Use] | None:
    """None if no file has the key. Several may have it, if they agree."""
    first: tuple[Location, list[Use]] | None = None
    for document in documents:
        node = document.get("uses")
        if node is None:
            continue
        if isinstance(node, Mapping):
            entries = [(key, as_integer(value)) for key, value in node.entries.values()]
        else:
            entries = [(item, None) for item in document.scalars("uses")]
        uses = [
            Use(key.text, version, key.location)
            for key, version in entries
            if not name_problem(key.text, fmt.SET_NAME)
        ]
        if first is None:
            first = node.location, uses
        elif [(u.name, u.version) for u in uses] != [(u.name, u.version) for u in first[1]]:
            diagnostics.error(
                node.location, f"'uses' differs from the one at {first[0]}; keep one for the set"
            )
    return first[1] if first else None


def check_taken_names(
    op_set: OpSet, used: Sequence[OpSet], where: Location, diagnostics: Diagnostics
) -> None:
    """A process has one registry of ops, so a set could not be loaded beside one with its names."""
    owners: dict[str, Op] = {}
    for other in (*used, op_set):
        for op in other.ops.values():
            for name in (op.name, *op.former_names):
                owner = owners.setdefault(name, op).origin.set_name
                if owner == other.name:
                    continue
                if other is not op_set:
                    message = f"the op sets '{owner}' and '{other.name}' both have an op '{name}'"
                    diagnostics.error(where, f"{message}, so no set can use both")
                    continue
                what = "the op name" if name == op.name else "the former name"
                diagnostics.error(
                    op.location,
                    f"{what} '{name}' is taken by the op set '{owner}', which this one uses;"
                    f" write '{op_set.name}.{name}', or leave that set out of 'uses'",
                )
