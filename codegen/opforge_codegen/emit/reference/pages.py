"""The Markdown pages of an op set."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from opforge_codegen import names
from opforge_codegen.diagnostics import Snippet
from opforge_codegen.emit import prose
from opforge_codegen.emit.cpp.builders import Builders
from opforge_codegen.emit.cpp.placement import header_path
from opforge_codegen.emit.reference import facts, grids, markup
from opforge_codegen.emit.templating import render_template
from opforge_codegen.loader.scalars import parse_python
from opforge_codegen.model import Field, Op, OpSet, Struct

_Key = TypeVar("_Key", int, str)


def text_picture(picture: grids.Picture) -> str:
    return markup.block(grids.as_text(picture), "text")


class Reference:
    """`draw` gives the Markdown of an example's grids."""

    def __init__(self, op_set: OpSet, draw: Callable[[grids.Picture], str] = text_picture) -> None:
        self._set = op_set
        self._draw = draw
        self._builders = Builders(op_set)
        self._functions = _functions(op_set)
        self.ops = sorted(op_set.ops.values(), key=lambda op: op.name)
        self.structs = sorted(op_set.structs.values(), key=lambda struct: struct.name.lower())
        self.structs += op_set.imported_structs()
        self.families = _grouped(self.ops, facts.family_of)
        self._users: dict[Struct, list[str]] = defaultdict(list)
        for op in self.ops:
            if op.attrs:
                self._users[op.attrs].append(self._op_link(op, "../"))
        for struct in self.structs:
            for nested in dict.fromkeys(struct.nested):
                self._users[nested].append(self._struct_link(struct, "../"))

    def pages(self) -> dict[str, str]:
        levels = _grouped(self.ops, lambda op: op.support_level)
        structs = [(self._struct_link(s, ""), markup.inline(s.doc)) for s in self.structs]
        pages = {
            "index.md": self._index(),
            "support-levels.md": _listing(
                "Ops by support level",
                "Lower levels are more basic, and a back end usually supports them first.",
                {f"Level {level}": self._op_table(ops) for level, ops in levels.items()},
            ),
            "structs.md": _listing(
                "Attrs structs",
                markup.table(("Struct", "Description"), structs) if structs else "There are none.",
                {},
            ),
        }
        if self._functions:
            sources = {
                f"`{n}`": markup.block(s, "python") for n, s in sorted(self._functions.items())
            }
            pages["functions.md"] = _listing("Functions", "Rules and bodies call these.", sources)
        pages |= {self.op_path(op): self._op_page(op) for op in self.ops}
        return pages | {
            self.struct_path(struct): self._struct_page(struct) for struct in self.structs
        }

    @staticmethod
    def op_path(op: Op) -> str:
        return f"ops/{op.name}.md"

    def struct_path(self, struct: Struct) -> str:
        owner = struct.origin.set_name
        return f"attrs/{f'{owner}.' * (owner != self._set.name)}{struct.name}.md"

    def _op_link(self, op: Op, root: str) -> str:
        return f"[`{op.name}`]({root}{self.op_path(op)})"

    def _struct_link(self, struct: Struct, root: str, label: str = "") -> str:
        return f"[`{label or struct.name}`]({root}{self.struct_path(struct)})"

    def _op_table(self, ops: Sequence[Op]) -> str:
        rows = [(self._op_link(op, ""), markup.inline(_first_sentence(op.doc))) for op in ops]
        return markup.table(("Op", "Description"), rows)

    def _index(self) -> str:
        running = sum(op.runs for op in self.ops)
        summary = (
            f"The op set `{self._set.name}`, by family. Ops: {len(self.ops)}, of which {running} "
            "can be evaluated. See also the ops [by support level](support-levels.md), and the "
            "[attrs structs](structs.md)."
        )
        sections = {markup.code(name): self._op_table(ops) for name, ops in self.families.items()}
        if traits := list(self._set.traits.values()):
            sections["Traits"] = self._fields(traits, "")
        return _listing("Ops by family", summary, sections)

    def _op_page(self, op: Op) -> str:
        summary = [
            ("Family", markup.code(facts.family_of(op))),
            (
                "Support level",
                f"[{op.support_level}](../support-levels.md#level-{op.support_level})",
            ),
            ("Runs", facts.how_it_runs(op)),
            *((name, markup.code(value)) for name, value in facts.traits_of(op)),
            ("Former names", _codes(op.former_names)),
        ]
        inputs = [
            (f"`{item.name}`", prose.describe_input(item)[:-1], markup.inline(item.doc))
            for item in op.inputs
        ]
        return render_template(
            "op.md.j2",
            name=op.name,
            doc=markup.text(op.doc),
            summary=[(label, value) for label, value in summary if value],
            python=markup.block(facts.python_signature(op), "python"),
            cpp=markup.block(f"{_include(op)}\n\n{self._builders.signature(op)}", "cpp"),
            inputs=inputs and markup.table(("Input", "Takes", "Description"), inputs),
            input_details=[
                (i.name, markup.text(i.doc)) for i in op.inputs if markup.has_more(i.doc)
            ],
            attrs=op.attrs and self._struct_link(op.attrs, "../"),
            unused=_codes(op.unused),
            fields=self._fields(op.fields, "../"),
            examples=[
                (
                    markup.text(example.doc),
                    markup.block(facts.transcript(example), "pycon"),
                    self._draw(picture) if (picture := grids.draw(op, example)) else "",
                )
                for example in op.examples
            ],
            rule=self._code(op.rule)
            or f"The C++ function `{op.cpp_rule}` gives the result's type.",
            body=self._code(op.body),
        )

    def _struct_page(self, struct: Struct) -> str:
        summary = [
            ("Type key", f"`{struct.type_key}`"),
            ("Used by", ", ".join(self._users[struct])),
            ("Former names", _codes(struct.former_names)),
        ]
        cpp = f"{_include(struct)}\n\nstruct {names.cpp_struct(struct)[2:]};"
        return render_template(
            "struct.md.j2",
            name=struct.name,
            doc=markup.text(struct.doc),
            summary=[(label, value) for label, value in summary if value],
            python=markup.block(facts.python_constructor(struct), "python"),
            cpp=markup.block(cpp, "cpp"),
            fields=self._fields(struct.fields, "../"),
            check=self._code(struct.check),
        )

    def _fields(self, fields: Sequence[Field], root: str) -> str:
        """A table, and below it what a cell cannot hold."""
        rows, details = [], []
        for field in fields:
            struct, default = field.type.innermost.struct, facts.default_of(field)
            choices = [(markup.code(value), doc) for value, doc in facts.choices_of(field)]
            described = [f"- {value}: {markup.inline(doc)}" for value, doc in choices if doc]
            rows.append(
                (
                    f"`{field.name}`",
                    self._struct_link(struct, root, str(field.type))
                    if struct
                    else f"`{field.type}`",
                    "required" if default is None else markup.code(default),
                    ", ".join(filter(None, [*dict(choices), prose.describe_bounds(field)])),
                    markup.inline(field.doc),
                )
            )
            if markup.has_more(field.doc):
                details.append(f"**`{field.name}`**\n\n{markup.text(field.doc)}")
            if described:
                details.append(f"The choices of `{field.name}`:\n\n" + "\n".join(described))
            if field.former_names:
                details.append(f"`{field.name}` was once called {_codes(field.former_names)}.")
        headings = ("Field", "Type", "Default", "Allowed", "Description")
        return "\n\n".join([markup.table(headings, rows), *details]) if rows else ""

    def _code(self, snippet: Snippet | None) -> str:
        if snippet is None:
            return ""
        called = sorted(
            set(re.findall(r"(?<![\w.])(\w+)\(", snippet.text)) & self._functions.keys()
        )
        links = ", ".join(f"[`{name}`](../functions.md#{name.lower()})" for name in called)
        return markup.block(snippet.text, "python") + f"\n\nIt calls {links}." * bool(links)


def _listing(title: str, introduction: str, sections: dict[str, str]) -> str:
    return render_template(
        "listing.md.j2", title=title, introduction=introduction, sections=sections
    )


def _include(item: Op | Struct) -> str:
    return f'#include "{header_path(item.origin, ".h")}"'


def _codes(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _first_sentence(doc: str) -> str:
    return re.split(r"(?<=\.) (?=[A-Z])", markup.first_paragraph(doc), maxsplit=1)[0]


def _grouped(ops: Iterable[Op], key: Callable[[Op], _Key]) -> dict[_Key, list[Op]]:
    groups = defaultdict(list)
    for op in ops:
        groups[key(op)].append(op)
    return dict(sorted(groups.items()))


def _functions(op_set: OpSet) -> dict[str, str]:
    """The source of each function of the set."""
    sources = {}
    for snippet in (snippet for file in op_set.files for snippet in file.functions):
        lines = snippet.text.split("\n")
        for node in ast.iter_child_nodes(parse_python(snippet.text, "exec")):
            if isinstance(node, ast.FunctionDef) and node.name.isascii():
                first = node.lineno - 1
                while first > 0 and lines[first - 1].startswith("#"):
                    first -= 1
                sources[node.name] = "\n".join(lines[first : node.end_lineno])
    return sources
