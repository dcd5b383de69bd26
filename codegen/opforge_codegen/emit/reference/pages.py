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
from opforge_codegen.emit.reference import facts, grids, history, markup, rewrites
from opforge_codegen.emit.reference.conditions import conditions_of
from opforge_codegen.emit.templating import render_template
from opforge_codegen.loader.scalars import parse_python
from opforge_codegen.model import Example, Field, Input, Op, OpSet, Output, Struct

_Key = TypeVar("_Key", int, str)


def text_picture(picture: grids.Picture) -> str:
    return markup.block(grids.as_text(picture), "text")


class Reference:
    """`draw` gives the Markdown of an example's grids. `show_source` adds the schema's code."""

    def __init__(
        self,
        op_set: OpSet,
        draw: Callable[[grids.Picture], str] = text_picture,
        *,
        show_source: bool = True,
    ) -> None:
        self._show_source = show_source
        self._set = op_set
        self._draw = draw
        self._builders = Builders(op_set)
        self._functions = _functions(op_set) if show_source else {}
        self.ops = sorted(op_set.ops.values(), key=lambda op: op.name)
        self._ops_by_name = {".".join(names.op_path(op)): op for op in self.ops} | op_set.ops
        self.structs = sorted(op_set.structs.values(), key=lambda struct: struct.name.lower())
        self.structs += op_set.imported_structs()
        self.families = _grouped(self.ops, facts.family_of)
        self._users: dict[Struct, list[str]] = defaultdict(list)
        for op in self.ops:
            for attrs in dict.fromkeys(form.attrs for form in op.forms if form.attrs):
                self._users[attrs].append(self._op_link(op, "../"))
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
        if self._set.version > 1:
            pages["versions.md"] = self._versions()
        if self._set.rewrites:
            sections = {
                f"`{name}`": rewrites.describe(rewrite, self._show_source)
                for name, rewrite in self._set.rewrites.items()
            }
            pages["rewrites.md"] = _listing("Rewrites", "They are tried in this order.", sections)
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

    def _op_link(self, op: Op, root: str, anchor: str = "") -> str:
        return f"[`{op.name}`]({root}{self.op_path(op)}{anchor})"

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
        if self._set.version > 1:
            summary += f" It is at [version {self._set.version}](versions.md)."
        if self._set.rewrites:
            summary += " It has [rewrites](rewrites.md)."
        sections = {markup.code(name): self._op_table(ops) for name, ops in self.families.items()}
        if traits := list(self._set.traits.values()):
            sections["Traits"] = self._fields(traits, "", None)
        return _listing("Ops by family", summary, sections)

    def _versions(self) -> str:
        rows = defaultdict(list)
        for op in self.ops:
            for version, changes in history.changes_of(op).items():
                form = op.at(version) or op.at(version - 1) or op
                link = self._op_link(op, "", _anchor(form))
                rows[version].append((link, markup.inline(prose.sentence("; ".join(changes)))))
        sections = {
            f"Version {version}": markup.table(("Op", "What this version does"), rows[version])
            for version in sorted(rows, reverse=True)
        }
        introduction = (
            f"The op set `{self._set.name}` is at version {self._set.version}. Each op links to "
            "the form that it had in that version. A version that changed no op is not listed."
        )
        return _listing("Ops by version", introduction, sections)

    def _linker(self, root: str, owner: Op | Struct) -> markup.Linker:
        """Links the names of ops, except those that mean something else on this page."""
        parts: list[Field | Input | Output] = list(owner.fields)
        if isinstance(owner, Op):
            parts += [*owner.inputs, *owner.outputs]
        enums = filter(None, (field.type.innermost.enum for field in owner.fields))
        taken = {part.name for part in parts}.union(*(enum.values for enum in enums))

        def link(name: str) -> str | None:
            op = None if name in taken else self._ops_by_name.get(name)
            return root + self.op_path(op) if op and op.name != owner.name else None

        return link

    def _op_page(self, op: Op) -> str:
        family = facts.family_of(op)
        summary = [
            ("Family", f"[{markup.code(family)}](../index.md#{_slug(family)})"),
            (
                "Support level",
                f"[{op.support_level}](../support-levels.md#level-{op.support_level})",
            ),
            *((label, markup.plain(value)) for label, value in facts.properties_of(op)),
            *((name, markup.code(value)) for name, value in facts.traits_of(op)),
            ("Former names", _codes(op.former_names)),
        ]
        changes = [
            (
                f"[{version}](../versions.md#version-{version})",
                markup.inline(prose.sentence("; ".join(what))),
            )
            for version, what in reversed(history.changes_of(op).items())
        ]
        sections = self._sections(op)
        if changes:
            sections["Versions"] = markup.table(("Version", "What it does"), changes)
        return render_template(
            "op.md.j2",
            name=op.name,
            doc=markup.text(op.doc, self._linker("../", op)),
            summary=[(label, value) for label, value in summary if value],
            python=markup.block(facts.python_signature(op, self._set), "python"),
            cpp=markup.block(f"{_include(op)}\n\n{self._builders.signature(op)}", "cpp"),
            sections=sections,
            earlier=[
                (
                    _title(form),
                    markup.text(form.doc, self._linker("../", form)),
                    markup.block(facts.python_signature(form, self._set), "python"),
                    self._sections(form),
                )
                for form in reversed(op.earlier)
            ],
        )

    def _sections(self, op: Op) -> dict[str, str]:
        """What a page says of one form of an op, by heading."""
        linker = self._linker("../", op)
        inputs = [(item, prose.describe_input(item)[:-1]) for item in op.inputs]
        outputs = [(output, prose.describe_output(output)[:-1]) for output in op.outputs]
        fields = ""
        if op.attrs:
            ignored = f" It ignores {_codes(op.unused)}." * bool(op.unused)
            fields = f"Its attrs are {self._struct_link(op.attrs, '../')}.{ignored}\n\n"
        examples = [part for example in op.examples for part in self._example(op, example, linker)]
        sections = {
            "Inputs": _operands(("Input", "Takes", "Description"), inputs, linker),
            "Results": _operands(("Result", "Notes", "Description"), outputs, linker),
            "Fields": (fields + self._fields(op.fields, "../", linker)).strip(),
            "Conditions": self._conditions(op.attrs.check if op.attrs else None, op.rule),
            "Examples": "\n\n".join(filter(None, examples)),
            "Rule": f"The C++ function `{op.cpp_rule}` gives the result's type." * (not op.rule),
            **{heading: self._code(code) for heading, code in facts.code_of(op).items()},
        }
        return {heading: content for heading, content in sections.items() if content}

    def _example(self, op: Op, example: Example, linker: markup.Linker) -> list[str]:
        picture = grids.draw(op, example)
        transcript = markup.block(facts.transcript(example), "pycon")
        return [
            markup.text(example.doc, linker),
            transcript,
            self._draw(picture) if picture else "",
        ]

    def _conditions(self, *snippets: Snippet | None) -> str:
        """Without the source, only the messages are shown."""
        rows = [
            (
                markup.code(condition.test) * self._show_source,
                ", ".join(map(markup.code, condition.when)) * self._show_source,
                markup.plain(condition.message),
            )
            for snippet in snippets
            for condition in conditions_of(snippet)
        ]
        rows = list(filter(any, rows))
        return markup.table(("Condition", "When", "Error if it fails"), rows) if rows else ""

    def _struct_page(self, struct: Struct) -> str:
        summary = [
            ("Type key", f"`{struct.type_key}`"),
            ("Used by", ", ".join(self._users[struct])),
            ("Former names", _codes(struct.former_names)),
        ]
        linker = self._linker("../", struct)
        cpp = f"{_include(struct)}\n\nstruct {names.cpp_struct(struct)[2:]};"
        return render_template(
            "struct.md.j2",
            name=struct.name,
            doc=markup.text(struct.doc, linker),
            summary=[(label, value) for label, value in summary if value],
            python=markup.block(facts.python_constructor(struct, self._set), "python"),
            cpp=markup.block(cpp, "cpp"),
            fields=self._fields(struct.fields, "../", linker),
            check=self._code(struct.check),
        )

    def _fields(self, fields: Sequence[Field], root: str, linker: markup.Linker | None) -> str:
        """A table, and below it what a cell cannot hold."""
        rows, details = [], []
        for field in fields:
            struct, default = field.type.innermost.struct, facts.default_of(field)
            choices = [(markup.code(value), doc) for value, doc in facts.choices_of(field)]
            described = [
                f"- {value}: {markup.inline(doc, linker)}" for value, doc in choices if doc
            ]
            rows.append(
                (
                    f"`{field.name}`",
                    self._struct_link(struct, root, str(field.type))
                    if struct
                    else f"`{field.type}`",
                    "required" if default is None else markup.code(default),
                    ", ".join(filter(None, [*dict(choices), prose.describe_bounds(field)])),
                    markup.inline(field.doc, linker),
                )
            )
            if markup.has_more(field.doc):
                details.append(f"**`{field.name}`**\n\n{markup.text(field.doc, linker)}")
            if described:
                details.append(f"The choices of `{field.name}`:\n\n" + "\n".join(described))
            if field.former_names:
                details.append(f"`{field.name}` was once called {_codes(field.former_names)}.")
        headings = ("Field", "Type", "Default", "Allowed", "Description")
        return "\n\n".join([markup.table(headings, rows), *details]) if rows else ""

    def _code(self, snippet: Snippet | None) -> str:
        if snippet is None or not self._show_source:
            return ""
        called = sorted(
            set(re.findall(r"(?<![\w.])(\w+)\(", snippet.text)) & self._functions.keys()
        )
        ops = set(re.findall(r"(?<![\w.])ops\.([\w.]+)\(", snippet.text)) & self._set.ops.keys()
        links = ", ".join(
            [f"[`{name}`](../functions.md#{name.lower()})" for name in called]
            + [self._op_link(self._set.ops[name], "../") for name in sorted(ops)]
        )
        return markup.block(snippet.text, "python") + f"\n\nIt calls {links}." * bool(links)


def _listing(title: str, introduction: str, sections: dict[str, str]) -> str:
    return render_template(
        "listing.md.j2", title=title, introduction=introduction, sections=sections
    )


def _operands(
    headings: Sequence[str], described: Sequence[tuple[Input | Output, str]], linker: markup.Linker
) -> str:
    """A table, and below it the descriptions that a cell cannot hold."""
    rows = [
        (f"`{i.name}`", markup.plain(notes), markup.inline(i.doc, linker)) for i, notes in described
    ]
    longer = [item for item, _ in described if markup.has_more(item.doc)]
    details = [f"**`{item.name}`**\n\n{markup.text(item.doc, linker)}" for item in longer]
    return "\n\n".join([markup.table(headings, rows), *details]) if rows else ""


def _title(form: Op) -> str:
    return prose.sentence(prose.describe_versions(form.versions))[:-1]


def _anchor(form: Op) -> str:
    """What leads from the page of an op to one of its forms. The newest is at the top."""
    return f"#{_slug(_title(form))}" if form.is_earlier else ""


def _slug(heading: str) -> str:
    """The anchor that Markdown gives a heading."""
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", heading, flags=re.ASCII).strip().lower())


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
