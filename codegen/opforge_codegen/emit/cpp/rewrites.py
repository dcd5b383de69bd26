"""The tables that describe the rewrites of one schema file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from opforge_codegen import names
from opforge_codegen.emit.cpp import layout
from opforge_codegen.emit.cpp.compiled import ShardCode, code_member
from opforge_codegen.emit.cpp.spelling import Scope
from opforge_codegen.emit.cpp.tables import Tables, designated, row
from opforge_codegen.model import Field, Rewrite, Value
from opforge_codegen.rules.patterns import FieldName, Part
from opforge_codegen.rules.rewrites import Variant

HEADER = "opforge/core/rewrite_table.h"


def table_name(shard_name: str) -> str:
    return shard_name + "Rewrites"


class RewriteTables:
    def __init__(self, tables: Tables, code: ShardCode) -> None:
        self._tables = tables
        self._code = code

    def array(self, rewrites: Mapping[Rewrite, Sequence[Variant]]) -> str:
        rows = [row(self._rewrite(rewrite, variants)) for rewrite, variants in rewrites.items()]
        return self._tables.array("kRewrites", "RewriteDescriptor", rows)

    def _rewrite(self, rewrite: Rewrite, variants: Sequence[Variant]) -> list[str]:
        owner = names.camel_case(rewrite.name)
        patterns = [row(self._pattern(owner, variant)) for variant in variants]
        return designated(
            {
                "name": f'"{rewrite.origin.set_name}.{rewrite.name}"',
                "doc": layout.long_string(rewrite.doc, 12),
                "patterns": self._tables.array(f"k{owner}Patterns", "Pattern", patterns),
                "simplifies": "true" * rewrite.simplifies,
            }
        )

    def _pattern(self, owner: str, variant: Variant) -> list[str]:
        pattern, routine = variant.pattern, variant.replacement
        variables = list(pattern.fields.values())
        nodes = [row(self._part(owner, part, variables)) for part in pattern.parts]
        built = [f'    "{name}"' for name in sorted({op.name for op in routine.effects.ops})]
        return designated(
            {
                "nodes": self._tables.array(f"k{owner}Nodes", "PatternNode", nodes),
                "results": self._indices(pattern.results),
                "replace": code_member(self._code.replacements[routine], routine.source),
                "builds": self._tables.array(f"k{owner}Builds", "const char*", built)
                if built
                else "",
            }
        )

    def _part(self, owner: str, part: Part, variables: Sequence[FieldName]) -> list[str]:
        fields = [row(self._field(*given, variables)) for given in part.fields.items()]
        constant = self._code.constants.get(part)
        return designated(
            {
                "kind": f"PatternNode::Kind::k{names.camel_case(part.form.name.lower())}",
                "name": layout.string_literal(part.name),
                "line": str(part.line),
                "children": self._indices(part.children),
                "op": f'"{part.op.name}"' if part.op else "",
                "version": str(part.version) if part.op else "",
                "fields": self._tables.array(f"k{owner}Fields", "PatternField", fields)
                if fields
                else "",
                "index": str(part.output or ""),
                "commutes": "true" * part.commutes,
                "constant": f"rule::compiled::{constant}" if constant else "",
            }
        )

    def _field(
        self, field: Field, value: FieldName | Value, variables: Sequence[FieldName]
    ) -> list[str]:
        if isinstance(value, FieldName):
            return designated({"name": f'"{field.name}"', "variable": str(variables.index(value))})
        type_, given = Scope().type(field.type), Scope().expression(value, field.type)
        body = f"(void* field) {{ *static_cast<{type_}*>(field) = {given}; }}"
        store = self._tables.define(f"Set{names.camel_case(field.name)}", "void", body)
        return designated({"name": f'"{field.name}"', "literal": store})

    def _indices(self, parts: Sequence[Part]) -> str:
        indices = [str(part.index) for part in parts]
        rows = [f"    {index}" for index in indices]
        return (
            self._tables.array(f"kNodes{'And'.join(indices[:8])}", "uint16_t", rows) if rows else ""
        )
