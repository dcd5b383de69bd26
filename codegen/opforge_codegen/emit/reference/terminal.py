"""The page of an op or a struct, as plain text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from opforge_codegen import names
from opforge_codegen.diagnostics import Snippet
from opforge_codegen.emit import prose
from opforge_codegen.emit.cpp.builders import Builders
from opforge_codegen.emit.reference import facts, grids
from opforge_codegen.emit.templating import render_template
from opforge_codegen.model import Field, Op, OpSet, Struct

_WIDTH = 92


def op_page(op: Op, op_set: OpSet) -> str:
    summary = [
        ("Family", facts.family_of(op)),
        ("Support level", str(op.support_level)),
        ("Runs", facts.how_it_runs(op)),
        *facts.traits_of(op),
        ("Former names", ", ".join(op.former_names)),
    ]
    inputs = [_entry(f"{i.name}: {prose.describe_input(i)}", [i.doc]) for i in op.inputs]
    examples = []
    for example in op.examples:
        picture = grids.draw(op, example)
        parts = (
            _wrapped(example.doc),
            facts.transcript(example),
            f"\n{grids.as_text(picture)}" if picture else "",
        )
        examples.append("\n".join(filter(None, parts)))
    sections = {
        "Python": facts.python_signature(op),
        "C++": Builders(op_set).signature(op),
        "Inputs": "\n".join(inputs),
        f"Fields of {op.attrs.name if op.attrs else ''}": _fields(op.fields),
        "Examples": "\n\n".join(examples),
        "Rule": _code(op.rule) or f"The C++ function {op.cpp_rule}.",
        "Body": _code(op.body),
    }
    return _page(op.name, op.doc, summary, sections)


def struct_page(struct: Struct, op_set: OpSet) -> str:
    summary = [
        ("Type key", struct.type_key),
        ("Used by", ", ".join(op.name for op in op_set.ops.values() if op.attrs is struct)),
        ("Former names", ", ".join(struct.former_names)),
    ]
    sections = {
        "Python": facts.python_constructor(struct),
        "C++": names.cpp_struct(struct)[2:],
        "Fields": _fields(struct.fields),
        "Check": _code(struct.check),
    }
    return _page(struct.name, struct.doc, summary, sections)


def _page(name: str, doc: str, summary: Sequence[tuple[str, str]], sections: dict[str, str]) -> str:
    lines = [_wrapped(f"{label}: {value}", "  ") for label, value in summary if value]
    blocks = {name: f"{_wrapped(doc)}\n\n" + "\n".join(lines)}
    shown = [(title, text) for title, text in [*blocks.items(), *sections.items()] if text]
    page = render_template("page.txt.j2", sections=shown)
    return "".join(c if c.isprintable() or c == "\n" else " " for c in page)


def _fields(fields: Iterable[Field]) -> str:
    entries = []
    for field in fields:
        default = facts.default_of(field)
        heading = f"{field.name}: {field.type}" + (
            " (required)" if default is None else f" = {default}"
        )
        choices = [f"{value}: {doc}" if doc else value for value, doc in facts.choices_of(field)]
        doc = prose.join_sentences(field.doc, prose.describe_bounds(field))
        entries.append(_entry(heading, [doc, *(f"- {choice}" for choice in choices)]))
    return "\n".join(entries)


def _entry(heading: str, paragraphs: Sequence[str]) -> str:
    lines = (line for text in paragraphs for line in prose.wrap_text(text, _WIDTH - 4))
    return "\n".join([heading, *(f"    {line}".rstrip() for line in lines)])


def _wrapped(text: str, indent: str = "") -> str:
    return "\n".join(prose.wrap_text(text, _WIDTH, indent))


def _code(snippet: Snippet | None) -> str:
    return snippet.text.rstrip() if snippet else ""
