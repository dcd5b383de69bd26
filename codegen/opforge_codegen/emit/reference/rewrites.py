"""The section of the reference for one rewrite: what it finds, and what it leaves."""

from __future__ import annotations

from opforge_codegen.emit.reference import markup
from opforge_codegen.model import Rewrite, RewriteExample


def describe(rewrite: Rewrite, show_source: bool) -> str:
    parts = [markup.text(rewrite.doc), "`simplify` applies it." * rewrite.simplifies]
    if show_source:
        parts += ["**Before**", markup.block(rewrite.match.text, "python")]
        parts += ["**After**", markup.block(rewrite.replace.text, "python")]
    if rewrite.each:
        rows = [[markup.code(op.text) for op in row.values()] for row in rewrite.each]
        headings = [markup.code(name) for name in rewrite.each[0]]
        parts += ["It holds for each of these ops.", markup.table(headings, rows)]
    if rewrite.examples and show_source:
        headings = ["Given", "Applies", "Description"]
        parts.append(markup.table(headings, list(map(_example, rewrite.examples))))
    return "\n\n".join(filter(None, parts))


def _example(example: RewriteExample) -> list[str]:
    given = ", ".join(markup.code(f"{g.name} = {g.text.text.strip()}") for g in example.given)
    return [given, "yes" if example.applies else "no", markup.inline(example.doc)]
