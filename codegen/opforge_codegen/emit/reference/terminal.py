"""The page of an op or a struct, as plain text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from opforge_codegen import names
from opforge_codegen.diagnostics import Snippet
from opforge_codegen.emit import prose
from opforge_codegen.emit.cpp.builders import Builders
from opforge_codegen.emit.reference import facts, grids, history
from opforge_codegen.emit.templating import render_template
from opforge_codegen.model import Field, Op, OpSet, Struct

_WIDTH = 92


def op_page(op: Op, op_set: OpSet) -> str:
    """The newest form, and then each earlier one."""
    return "\n".join(_form_page(form, op_set) for form in reversed(op.forms))


def _form_page(op: Op, op_set: OpSet) -> str:
    summary = [
        ("Family", facts.family_of(op)),
        ("Support level", str(op.support_level)),
        *facts.properties_of(op),
        *facts.traits_of(op),
        ("Former names", ", ".join(op.former_names)),
    ]
    inputs = [_entry(f"{i.name}: {prose.describe_input(i)}", [i.doc]) for i in op.inputs]
    outputs = [
        _entry(f"{o.name}: {prose.describe_output(o)}".rstrip(": "), [o.doc]) for o in op.outputs
    ]
    changes = {} if op.is_earlier else history.changes_of(op)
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
        "Python": facts.python_signature(op, op_set),
        "C++": "" if op.is_earlier else Builders(op_set).signature(op),
        "Inputs": "\n".join(inputs),
        "Results": "\n".join(outputs),
        f"Fields of {op.attrs.name if op.attrs else ''}": _fields(op.fields),
        "Examples": "\n\n".join(examples),
        "Rule": f"The C++ function {op.cpp_rule}.",
        **{heading: _code(code) for heading, code in facts.code_of(op).items()},
        "Versions": "\n".join(
            _wrapped(f"{version} {'; '.join(what)}.", "  ") for version, what in changes.items()
        ),
    }
    title = op.name + f" {prose.describe_versions(op.versions)}" * op.is_earlier
    return _page(title, op.doc, summary, sections)


def struct_page(struct: Struct, op_set: OpSet) -> str:
    summary = [
        ("Type key", struct.type_key),
        (
            "Used by",
            ", ".join(
                op.name for op in op_set.ops.values() if struct in [form.attrs for form in op.forms]
            ),
        ),
        ("Former names", ", ".join(struct.former_names)),
    ]
    sections = {
        "Python": facts.python_constructor(struct, op_set),
        "C++": names.cpp_struct(struct)[2:],
        "Fields": _fields(struct.fields),
        "Check": _code(struct.check),
    }
    return _page(struct.name, struct.doc, summary, sections)


def _page(name: str, doc: str, summary: Sequence[tuple[str, str]], sections: dict[str, str]) -> str:
    lines = [_wrapped(f"{label}: {value}", "  ") for label, value in summary if value]
    heading = (name, f"{_wrapped(doc)}\n\n" + "\n".join(lines))
    shown = [heading, *((title, text) for title, text in sections.items() if text)]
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
        doc = prose.describe_field(field)
        entries.append(_entry(heading, [doc, *(f"- {choice}" for choice in choices)]))
    return "\n".join(entries)


def _entry(heading: str, paragraphs: Sequence[str]) -> str:
    lines = (line for text in paragraphs for line in prose.wrap_text(text, _WIDTH - 4))
    return "\n".join([heading, *(f"    {line}".rstrip() for line in lines)])


def _wrapped(text: str, indent: str = "") -> str:
    return "\n".join(prose.wrap_text(text, _WIDTH, indent))


def _code(snippet: Snippet | None) -> str:
    return snippet.text.rstrip() if snippet else ""
