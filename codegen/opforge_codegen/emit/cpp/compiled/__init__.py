"""The compiled code of one schema file: its functions, checks, rules, bodies and the like.

A function is defined once, in the shard of the file that has it, and other shards link to it. The
definitions stand last in their shard, as their `#line` directives hold for all that follows.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from opforge_codegen import names
from opforge_codegen.diagnostics import Snippet
from opforge_codegen.emit.cpp import layout
from opforge_codegen.emit.cpp.compiled import blocks, comments, cpp_rules, syntax
from opforge_codegen.emit.cpp.compiled.function import FunctionWriter
from opforge_codegen.emit.cpp.compiled.symbols import Symbols, function_namespace
from opforge_codegen.emit.cpp.compiled.syntax import Code
from opforge_codegen.model import Op, Origin, SchemaFile
from opforge_codegen.rules.checker import CheckedRules
from opforge_codegen.rules.context import Role
from opforge_codegen.rules.patterns import Part
from opforge_codegen.rules.tree import Line, Return, Routine

HEADER = "opforge/rule/rule.h"


@dataclass
class ShardCode:
    """C++ for `opforge::rule`, and the name that each piece of code has in `rule::compiled`."""

    declarations: str = ""
    definitions: str = ""
    origins: set[Origin] = field(default_factory=set)
    """Of the structs that it names."""
    checks: dict[str, str] = field(default_factory=dict)
    rules: dict[Op, str] = field(default_factory=dict)
    bodies: dict[Op, str] = field(default_factory=dict)
    elements: dict[Op, str] = field(default_factory=dict)
    effects: dict[Op, str] = field(default_factory=dict)
    downgrades: dict[Op, str] = field(default_factory=dict)
    replacements: dict[Routine, str] = field(default_factory=dict)
    constants: dict[Part, str] = field(default_factory=dict)


def emit(checked: CheckedRules, file: SchemaFile) -> ShardCode:
    writer, code = _ShardWriter(), ShardCode()
    tables = {
        Role.RULE: code.rules,
        Role.BODY: code.bodies,
        Role.ELEMENTS: code.elements,
        Role.EFFECTS: code.effects,
        Role.DOWNGRADE: code.downgrades,
    }
    for struct in file.structs:
        if struct in checked.checks:
            code.checks[struct.name] = writer.entry(checked.checks[struct], Role.CHECK, struct.name)
    for op in file.forms:
        name = ".".join(names.op_path(op)) + f" of version {op.since}" * op.is_earlier
        if op.cpp_rule:
            code.rules[op] = writer.cpp_rule(op, name)
        for role, routine in checked.ops[op].items():
            tables[role][op] = writer.entry(routine, role, name)
    for rewrite in file.rewrites:
        for variant in checked.rewrites[rewrite]:
            name = " for ".join([rewrite.name, *(op.name for op in variant.aliases.values())])
            routine = variant.replacement
            code.replacements[routine] = writer.entry(routine, Role.REPLACEMENT, name)
            for part in variant.pattern.parts:
                if part.builds:
                    routine = Routine(name, rewrite.match, routine.set_name, part.line)
                    routine.statements = [Line(part.line, part.line), Return(part.builds)]
                    code.constants[part] = writer.entry(routine, Role.PATTERN, name)
    functions = [
        routine for block in file.functions for routine in checked.functions.get(block, ())
    ]
    code.definitions = writer.definitions(functions, file.origin.set_name)
    code.declarations = writer.declarations()
    code.origins = writer.symbols.origins
    return code


def code_member(function: str | None, snippet: Snippet | None) -> str:
    """The initialiser of a `Code` in a table, or nothing if there is no function."""
    if function is None:
        return ""
    members = [f"rule::compiled::{function}"]
    if snippet:
        members += [layout.string_literal(snippet.start.source.relative), str(snippet.start.line)]
    return f"{{{', '.join(members)}}}"


@dataclass
class _Entry:
    """Code that the runtime starts, with all that it serves."""

    name: str
    role: Role
    text: str
    owners: list[str]


class _ShardWriter:
    def __init__(self) -> None:
        self.symbols = Symbols()
        self._entries: dict[Hashable, _Entry] = {}
        self._written: dict[Routine, _Entry] = {}
        self._cpp_rules: dict[str, tuple[str, str]] = {}

    def entry(self, routine: Routine, role: Role, owner: str) -> str:
        """Code that is already in the shard, as that of a family often is, is not repeated."""
        if routine not in self._written:
            name = self.symbols.new_name(names.camel_case(owner), role.name.capitalize())
            lines = FunctionWriter(routine, self.symbols).entry(name)
            entry = _Entry(name, role, blocks.located(lines, _file_of(routine)), [])
            key = (routine.source, role, *lines[1:])
            self._written[routine] = self._entries.setdefault(key, entry)
        self._written[routine].owners.append(owner)
        return self._written[routine].name

    def cpp_rule(self, op: Op, owner: str) -> str:
        text = "\n".join(syntax.lines(cpp_rules.statement(op, self.symbols), "  "))
        if text not in self._cpp_rules:
            name = self.symbols.new_name(names.camel_case(owner), "Rule")
            self._cpp_rules[text] = (name, f"void {name}(Context& context) {{\n{text}\n}}")
        return self._cpp_rules[text][0]

    def definitions(self, functions: Sequence[Routine], set_name: str) -> str:
        entries = [
            layout.comment(f"{_heading(entry.role)} of {', '.join(entry.owners)}.")
            + f"\n{entry.text}"
            for entry in self._entries.values()
        ]
        own = _namespace(function_namespace(set_name), map(self._function, functions))
        return _paragraphs([own, _hidden(entries)])

    def declarations(self) -> str:
        """What the definitions and the shard's tables refer to."""
        by_set: dict[str, list[Code]] = defaultdict(list)
        for routine in self.symbols.called:
            by_set[routine.set_name].append(self.symbols.function_head(routine))
        entries = _statements(
            f"OPFORGE_UNPADDED void {e.name}(Context& context)" for e in self._entries.values()
        )
        return _paragraphs(
            [
                *(_namespace(function_namespace(s), [_statements(h)]) for s, h in by_set.items()),
                _statements(self.symbols.choice_tables()),
                _hidden([entries, *(text for _, text in self._cpp_rules.values())]),
            ]
        )

    def _function(self, routine: Routine) -> str:
        remarks = [*comments.of_statement(routine.source, routine.line, routine.line), routine.doc]
        lines = [line for text in remarks for line in blocks.comment_lines(text)]
        lines += FunctionWriter(routine, self.symbols).function()
        return blocks.located(lines, _file_of(routine))


def _heading(role: Role) -> str:
    return "A constant in the pattern" if role is Role.PATTERN else f"The {role.value}"


def _file_of(routine: Routine) -> str:
    source = routine.source.start.source
    return source.relative or source.path


def _statements(codes: Iterable[Code]) -> str:
    return "\n".join(line for code in codes for line in syntax.lines((code, ";")))


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _namespace(name: str, texts: Iterable[str]) -> str:
    inside = _paragraphs(texts)
    return inside and f"namespace {name} {{\n\n{inside}\n\n}}  // namespace {name}"


def _hidden(texts: Iterable[str]) -> str:
    inside = _namespace("compiled", texts)
    return inside and f"namespace {{\n{inside}\n}}  // namespace"
