"""The source file of a schema file: its compiled code, and the tables that describe it."""

from __future__ import annotations

from opforge_codegen import names
from opforge_codegen.checked import CheckedSet
from opforge_codegen.diagnostics import Snippet
from opforge_codegen.emit.cpp import compiled, layout, rewrites
from opforge_codegen.emit.cpp.declarations import kernel_input
from opforge_codegen.emit.cpp.placement import header_path
from opforge_codegen.emit.cpp.spelling import Scope
from opforge_codegen.emit.cpp.tables import Tables, designated, row, versions
from opforge_codegen.emit.templating import render_template
from opforge_codegen.model import Op, SchemaFile, Struct


class Shard:
    """The tables stand in `opforge`, where no struct of the set can hide a type of the runtime."""

    def __init__(self, checked: CheckedSet, file: SchemaFile) -> None:
        self._set = checked.model
        self._file = file
        self._rewrites = {rewrite: checked.code.rewrites[rewrite] for rewrite in file.rewrites}
        self._tables = Tables()
        self._code = compiled.emit(checked.code, file)
        # The initialiser of a static member sees the names of the member's namespace.
        own = names.cpp_scope_name(self._set.name)
        self._scope = Scope(hidden={own} if self._set.name in self._set.structs else ())
        self._own = self._scope.namespace(self._set.name)

    def render(self, shard_name: str) -> str:
        file, tables = self._file, self._tables
        structs = [(self._scope.struct(s), self._attrs_type(s)) for s in file.structs]
        ops = [row(self._op(op)) for op in file.ops]
        types = [f"    &{name}::kAttrsType" for name, _ in structs]
        members = {
            "attrs_types": types and tables.array("kAttrsTypes", "const AttrsType*", types),
            "ops": ops and tables.array("kOps", "OpDescriptor", ops),
        }
        shard = [f".{key} = tables::{value}" for key, value in members.items() if value]
        code = self._code
        rewritten = self._rewrites and rewrites.RewriteTables(tables, code).array(self._rewrites)
        origins = ({op.attrs.origin for op in file.forms if op.attrs} | code.origins) - {
            file.origin
        }
        includes = [
            *map(header_path, origins),
            *[rewrites.HEADER] * bool(rewritten),
            *[compiled.HEADER] * bool(code.declarations or code.definitions),
        ]
        return render_template(
            "shard.cc.j2",
            source=file.path,
            own_header=header_path(file.origin),
            includes=sorted(["opforge/core/descriptor.h", *includes]),
            namespace=names.cpp_scope_name(self._set.name),
            declarations=code.declarations,
            definitions=code.definitions,
            tables=_spaced(tables.definitions),
            structs=structs,
            shard_name=shard_name,
            rewrites=rewritten and (rewrites.table_name(shard_name), rewritten),
            shard=shard + [".runner = &opforge::rule::kCodeRunner"] * bool(ops),
        )

    def _attrs_type(self, struct: Struct) -> list[str]:
        tables, owner = self._tables, names.camel_case(struct.name)
        name = self._scope.struct(struct)
        scope = Scope(hidden=self._scope.hidden, holder=struct)
        rows = [
            row(
                tables.field(owner, field, scope, f"offsetof({name}, {names.cpp_name(field.name)})")
            )
            for field in struct.fields
        ]
        fields = f"tables::{tables.fields(owner, rows)}" if rows else "{}"
        check = compiled.code_member(self._code.checks.get(struct.name), struct.check)
        extras = {
            "check": check,
            "run_check": check and "rule::RunCheck",
            "former_names": tables.former_names(owner, struct.former_names),
            "former_field_names": tables.former_field_names(owner, struct.fields),
        }
        more = tables.record(f"k{owner}Extras", "AttrsExtras", extras)
        return designated(
            {
                "type_key": f'"{struct.type_key}"',
                "doc": layout.long_string(struct.doc, 11),
                "fields": fields,
                "size": f"sizeof({name})",
                "trivial": f"std::is_trivially_copyable_v<{name}>",
                "construct": self._construct(struct, owner),
                "more": more.replace("&", "&tables::"),
            }
        )

    def _op(self, op: Op) -> list[str]:
        tables, code = self._tables, self._code
        owner = names.camel_case(".".join(names.op_path(op))) + str(op.since) * op.is_earlier
        return designated(
            {
                "name": f'"{op.name}"',
                "doc": layout.long_string(op.doc, 12),
                "attrs_type": f"&{self._scope.struct(op.attrs)}::kAttrsType" if op.attrs else "",
                "inputs": tables.inputs(owner, op) if op.inputs else "",
                "rule": compiled.code_member(code.rules[op], op.rule),
                "body": self._code_table(f"k{owner}Body", code.bodies.get(op), op.body),
                "kernel": self._kernel(op) if op.kernel else "",
                "shared": tables.record(f"k{owner}Common", "OpCommon", self._common(op)),
                "more": tables.record(f"k{owner}Extras", "OpExtras", self._extras(op, owner)),
            }
        )

    def _common(self, op: Op) -> dict[str, str]:
        return {
            "traits": self._tables.traits(op.traits) if op.traits else "",
            "relation": f'"{op.relation}"' if op.relation else "",
            "support_level": str(op.support_level),
            "versions": versions(op.versions),
        }

    def _extras(self, op: Op, owner: str) -> dict[str, str]:
        tables, code = self._tables, self._code
        fields = op.attrs.fields if op.attrs else ()
        unused = [f"    {i}" for i, field in enumerate(fields) if field.name in op.unused]
        earlier = [row(self._op(form)) for form in op.earlier]
        effects = op.effects if isinstance(op.effects, Snippet) else None
        return {
            "outputs": tables.outputs(owner, op),
            "unused": tables.array(f"k{owner}Unused", "uint32_t", unused) if unused else "",
            "input_versions": tables.input_versions(owner, op),
            "earlier": tables.array(f"k{owner}Earlier", "OpDescriptor", earlier) if earlier else "",
            "elements": self._code_table(f"k{owner}Elements", code.elements.get(op), op.elements),
            "effects": self._code_table(f"k{owner}Effects", code.effects.get(op), effects),
            "downgrade": self._code_table(
                f"k{owner}Downgrade", code.downgrades.get(op), op.downgrade
            ),
            "former_names": tables.former_names(owner, op.former_names),
            "has_effects": "true" * (op.effects is True),
            "commutative": "true" * op.commutative,
        }

    def _code_table(self, name: str, function: str | None, snippet: Snippet | None) -> str:
        code = compiled.code_member(function, snippet)
        return code and "&" + self._tables.define(name, "constexpr Code", f" = {code};")

    def _construct(self, struct: Struct, owner: str) -> str:
        name = self._scope.struct(struct)
        if not any(field.required for field in struct.fields):
            return f"opforge::Construct<{name}>"
        body = layout.fill(f"new (storage) {name}{{", self._scope.blanks(struct), "};", indent=2)
        function = self._tables.define(
            f"Construct{owner}", "OPFORGE_UNPADDED void", f"(void* storage) {{\n{body}\n}}"
        )
        return f"tables::{function}"

    def _kernel(self, op: Op) -> str:
        """A function that unpacks a call into the typed parameters of the kernel."""
        arguments = [f"call.{kernel_input(item)[1]}({i})" for i, item in enumerate(op.inputs)]
        if op.attrs:
            arguments.append(f"call.fields<{self._scope.struct(op.attrs)}>()")
        opening = f"return {self._own}::kernels::{op.kernel}("
        call = layout.fill(opening, [*arguments, "call.results()"], ");", indent=2)
        name = f"Run{names.camel_case(op.kernel or '')}"
        return self._tables.define(name, "absl::Status", f"(KernelCall& call) {{\n{call}\n}}")


def _spaced(definitions: list[str]) -> str:
    """Blank lines go around the definitions that take several lines."""
    text = "".join(f"\n{item}\n\n" if "\n" in item else f"{item}\n" for item in definitions)
    return text.replace("\n\n\n", "\n\n").strip()
