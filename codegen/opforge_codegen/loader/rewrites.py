"""Reads the `rewrites` of a set. Their code, and what their examples give, is checked later."""

from __future__ import annotations

from opforge_codegen.diagnostics import Diagnostics, Snippet
from opforge_codegen.loader.examples import BadExample, as_text
from opforge_codegen.loader.index import Entry
from opforge_codegen.loader.nodes import Mapping, Node, is_null
from opforge_codegen.loader.scalars import as_code, as_flag, as_snippet
from opforge_codegen.model import Given, Rewrite, RewriteExample


def read_rewrite(entry: Entry, diagnostics: Diagnostics) -> Rewrite | None:
    """None for one whose code cannot be checked."""
    node = entry.node
    match, replace = (as_code(node.scalar(key), diagnostics) for key in ("match", "replace"))
    each = _each(node.mapping("each"), diagnostics)
    if not match or not replace or each is None:
        return None
    examples = []
    for item in node.items("examples"):
        try:
            examples += [_example(item)] if isinstance(item, Mapping) else []
        except BadExample as bad:
            diagnostics.error(bad.location, bad.message)
    return Rewrite(
        entry.name,
        node.text("doc"),
        match,
        replace,
        entry.origin,
        entry.location,
        simplifies=bool(as_flag(node.get("simplifies"))),
        each=each,
        examples=tuple(examples),
    )


def _each(node: Mapping, diagnostics: Diagnostics) -> tuple[dict[str, Snippet], ...] | None:
    lists = {name: list(map(as_snippet, node.scalars(name))) for name in node.entries}
    for name, ops in lists.items():
        first = next(iter(lists))
        if not ops or len(ops) != len(lists[first]):
            problem = f"as many ops as '{first}' does" if ops else "at least one op"
            diagnostics.error(node.entries[name][0].location, f"'{name}' must list {problem}")
            return None
    return tuple(dict(zip(lists, ops, strict=True)) for ops in zip(*lists.values(), strict=True))


def _example(node: Mapping) -> RewriteExample:
    given = []
    for name, (key, value) in node.mapping("given").entries.items():
        if isinstance(value, Mapping):
            # The fields of a `**name`.
            for field, (place, inner) in value.entries.items():
                given.append(Given(f"{name}.{field}", _text(inner), place.location))
        else:
            given.append(Given(name, _text(value), key.location))
    applies = as_flag(node.get("applies")) is not False
    return RewriteExample(tuple(given), node.location, applies, node.text("doc"))


def _text(node: Node) -> Snippet:
    if isinstance(node, Mapping):
        raise BadExample(node.location, "write a struct in quotes, as in \"{'rows': 2}\"")
    return Snippet("None", node.location, verbatim=False) if is_null(node) else as_text(node)
