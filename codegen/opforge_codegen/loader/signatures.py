"""Reads the inputs and outputs of an op, and checks them against the rest of it."""

from __future__ import annotations

from opforge_codegen.diagnostics import Diagnostics, Location, suggest
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader.index import Entry, entries_of
from opforge_codegen.loader.nodes import Mapping
from opforge_codegen.loader.scalars import as_flag
from opforge_codegen.loader.versions import VersionReader
from opforge_codegen.model import (
    VALUE_KINDS,
    Field,
    Input,
    InputKind,
    Kind,
    Op,
    Origin,
    Output,
    Versions,
)


class SignatureReader:
    """Each `node` is an op's mapping. None stands for a part whose shape validation has refused."""

    def __init__(self, versions: VersionReader, diagnostics: Diagnostics) -> None:
        self._versions = versions
        self._error = diagnostics.error

    def inputs(self, node: Mapping, origin: Origin, within: Versions) -> tuple[Input, ...] | None:
        entries = entries_of(node.mapping("inputs"), fmt.NAME, origin)
        if entries is None or node.is_misshapen("inputs"):
            return None
        return tuple(self._input(entry, within) for entry in entries)

    def outputs(self, node: Mapping, origin: Origin) -> tuple[Output, ...] | None:
        entries = entries_of(node.mapping("outputs"), fmt.NAME, origin)
        if entries is None or node.is_misshapen("outputs"):
            return None
        outputs = tuple(
            Output(
                entry.name,
                entry.node.text("doc"),
                entry.location,
                optional=bool(as_flag(entry.node.get("optional"))),
                is_tuple=bool(as_flag(entry.node.get("tuple"))),
                aliases=entry.node.text("aliases") or None,
                versions=self._versions.versions(entry.node),
            )
            for entry in entries
        )
        for output in outputs:
            if output.is_tuple and output is not outputs[-1]:
                message = f"'{output.name}' is a tuple of any length, so it must be the last output"
                self._error(output.location, message)
        return outputs

    def check(self, op: Op, node: Mapping) -> None:
        for item in op.inputs:
            if item.like:
                self._check_like(
                    op, item, _place(node.mapping("inputs").mapping(item.name), "like")
                )
        for output in op.outputs:
            if output.aliases:
                place = _place(node.mapping("outputs").mapping(output.name), "aliases")
                self._check_alias(op, output, place)
        if op.commutative and not _may_commute(op.inputs):
            message = "to commute, an op needs two required inputs of one kind first, or one tuple"
            self._error(_place(node, "commutative"), message)
        parts: list[Input | Output | Field] = [i for i in op.inputs if not i.optional]
        parts += [output for output in op.outputs if not output.optional and not output.is_tuple]
        if op.attrs and op.attrs.origin.set_name == op.origin.set_name:
            parts += [field for field in op.fields if field.required]
        for part in parts:
            if part.versions & op.versions != op.versions:
                remedy = "give it a 'default'" if isinstance(part, Field) else "make it optional"
                self._error(
                    part.location,
                    f"'{part.name}' is required, but not every version of op '{op.name}' has it; "
                    f"{remedy}, or describe the op without it under 'earlier'",
                )

    def _input(self, entry: Entry, within: Versions) -> Input:
        node = entry.node
        kind = InputKind.TUPLE if as_flag(node.get("tuple")) else InputKind.TENSOR
        if node.text("tuple") == "any":
            kind = InputKind.ANY
            if node.get("kinds"):
                self._error(_place(node, "kinds"), "an input with 'tuple: any' cannot have 'kinds'")
        if as_flag(node.get("function")):
            kind = InputKind.FUNCTION
            for key in filter(node.get, ("dtype", "tuple", "kinds", "like")):
                self._error(node.entries[key][0].location, f"a function input cannot have '{key}'")
        if node.get("kinds") and not node.items("kinds"):
            self._error(_place(node, "kinds"), "'kinds' must allow at least one kind")
        kinds = {word.text for word in node.scalars("kinds")}
        dtypes, dtype_versions = self._versions.dtypes(node, within)
        return Input(
            entry.name,
            node.text("doc"),
            entry.location,
            kind=kind,
            optional=bool(as_flag(node.get("optional"))),
            dtypes=dtypes,
            dtype_versions=dtype_versions,
            kinds=tuple(word for word in VALUE_KINDS if word in kinds) or ("tensor",),
            like=node.text("like") or None,
            versions=self._versions.versions(node),
        )

    def _check_like(self, op: Op, item: Input, place: Location) -> None:
        inputs, fields = {i.name: i for i in op.inputs}, {f.name: f for f in op.fields}
        name = item.like or ""
        if name == item.name and item.kind is InputKind.TENSOR:
            self._error(place, f"'{name}' cannot be like itself; only the fields of a tuple can")
        elif name in inputs and inputs[name].kind is InputKind.FUNCTION:
            self._error(place, f"'{name}' is a function, which has no dtype")
        elif name in fields:
            type_ = fields[name].type
            if type_.innermost.kind is not Kind.DTYPE or type_.may_be_list:
                self._error(place, f"the field '{name}' has type {type_}, and not dtype")
        elif name not in inputs:
            hint = suggest(name, [*inputs, *fields])
            self._error(place, f"op '{op.name}' has no input or field '{name}'{hint}")

    def _check_alias(self, op: Op, output: Output, place: Location) -> None:
        inputs, name = {item.name: item for item in op.inputs}, output.aliases or ""
        item = inputs.get(name)
        first = next(other for other in op.outputs if other.aliases == name)
        if item is None:
            self._error(place, f"op '{op.name}' has no input '{name}'{suggest(name, inputs)}")
        elif item.kind is not InputKind.TENSOR or item.optional or not item.holds_only_tensors:
            self._error(place, f"'{name}' must be a required tensor for an output to alias it")
        elif output.is_tuple:
            self._error(place, "a tuple of outputs cannot alias an input")
        elif first is not output:
            self._error(place, f"the output '{first.name}' already aliases '{name}'")


def _place(node: Mapping, key: str) -> Location:
    return node.entries[key][1].location


def _may_commute(inputs: tuple[Input, ...]) -> bool:
    if len(inputs) < 2:
        return any(item.kind is InputKind.TUPLE for item in inputs)
    first, second = inputs[:2]
    return first.kind is second.kind and not first.optional and not second.optional
