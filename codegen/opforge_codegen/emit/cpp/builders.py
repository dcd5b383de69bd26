"""The header that users include: a typed builder function for each op of a schema file."""

from __future__ import annotations

from itertools import groupby

from opforge_codegen import names
from opforge_codegen.emit import prose
from opforge_codegen.emit.cpp import layout
from opforge_codegen.emit.cpp.placement import header_path
from opforge_codegen.emit.cpp.spelling import Scope
from opforge_codegen.emit.templating import render_template
from opforge_codegen.model import Op, OpSet, SchemaFile


def descriptor_symbol(set_name: str) -> str:
    return f"opforge_op_set_{set_name}"


class Builders:
    def __init__(self, op_set: OpSet) -> None:
        self._set = op_set
        self._hidden = {part for op in op_set.ops.values() for part in names.cpp_builder(op)}
        self._hidden |= {
            names.cpp_scope_name(other.name)
            for other in op_set.visible_sets()
            if other.name in op_set.structs
        }

    def render(self, file: SchemaFile) -> str:
        origins = {file.origin, *(op.attrs.origin for op in file.ops if op.attrs)}
        blocks = [
            (namespace, [(_comment(op), self._overloads(op)) for op in ops])
            for namespace, ops in groupby(file.ops, self._namespace)
        ]
        return render_template(
            "builders.h.j2",
            source=file.path,
            includes=sorted(["opforge/ir/builder.h", *map(header_path, origins)]),
            symbol=descriptor_symbol(self._set.name),
            blocks=blocks,
        )

    def signature(self, op: Op) -> str:
        """The builder with all of its inputs, as the reference shows it."""
        path = "::".join([names.cpp_scope_name(self._set.name), "ops", *names.cpp_builder(op)])
        return layout.fill(
            f"absl::StatusOr<Expr> {path}(", self._parameters(op, len(op.inputs)), ");"
        )

    def _namespace(self, op: Op) -> str:
        return "::".join([names.cpp_namespace(self._set.name), "ops", *names.cpp_builder(op)[:-1]])

    def _overloads(self, op: Op) -> list[str]:
        """One function for each number of inputs that the op takes."""
        return [self._function(op, count) for count in range(op.least_inputs, len(op.inputs) + 1)]

    def _function(self, op: Op, count: int) -> str:
        inputs = [names.cpp_parameter(item.name) for item in op.inputs[:count]]
        symbol = f"::{descriptor_symbol(self._set.name)}"
        arguments = [symbol, f'"{op.name}"', layout.fill("{", inputs, "}", indent=6).lstrip()]
        if op.fields:
            arguments.append("std::move(attrs)")
        head = f"inline absl::StatusOr<Expr> {names.cpp_builder(op)[-1]}("
        lines = (
            layout.fill(head, self._parameters(op, count), ") {"),
            layout.fill("return opforge::BuildCall(", arguments, ");", indent=2),
            "}",
        )
        return "\n".join(lines)

    def _parameters(self, op: Op, count: int) -> list[str]:
        parameters = [f"const Expr& {names.cpp_parameter(i.name)}" for i in op.inputs[:count]]
        if op.fields and op.attrs:
            # Only fields that the op ignores can be among the blanks of a default.
            blanks = ", ".join(Scope(self._set.name, self._hidden).blanks(op.attrs))
            default = "" if any(field.required for field in op.fields) else f" = {{{blanks}}}"
            parameters.append(f"{self._attrs(op)} attrs{default}")
        return parameters

    def _attrs(self, op: Op) -> str:
        assert op.attrs
        name = names.cpp_scope_name(op.attrs.name)
        if any(names.cpp_parameter(item.name) == name for item in op.inputs):
            return names.cpp_struct(op.attrs)
        return Scope(self._set.name, self._hidden).struct(op.attrs)


def _comment(op: Op) -> str:
    lines = [layout.comment(op.doc)]
    notes = []
    for item in op.inputs:
        described = prose.describe_input(item)
        text = prose.join_sentences(item.doc, "" if described == "A tensor." else described)
        notes.append(f"{names.cpp_parameter(item.name)}: {text}")
    if any(item.optional for item in op.inputs[:-1]):
        notes.append("Pass nullptr to leave out an optional input.")
    notes += [f"Result {output.name}: {output.doc}" for output in op.outputs]
    if op.unused and op.fields:
        notes.append(f"attrs: This op ignores {', '.join(op.unused)}.")
    if notes:
        lines += ["//", *(layout.comment(note, hanging="  ") for note in notes)]
    return "\n".join(lines)
