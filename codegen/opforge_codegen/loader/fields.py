"""Reads one field: its type, choices, bounds and default."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from opforge_codegen.diagnostics import Diagnostics
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader.index import Entry
from opforge_codegen.loader.nodes import Mapping, Scalar
from opforge_codegen.loader.scalars import as_integer
from opforge_codegen.loader.types import BadType, parse_type
from opforge_codegen.loader.values import BadValue, is_numeric, read_number, read_value
from opforge_codegen.loader.versions import VersionReader
from opforge_codegen.model import Choice, Enum, Field, FieldType, Kind, Struct

FindStruct = Callable[[Scalar], Struct | None]


class _Unresolved(Exception):
    """The type names something whose own error has been reported."""


def read_field(
    entry: Entry,
    owner: str,
    shared: bool,
    find_struct: FindStruct,
    reader: VersionReader,
    diagnostics: Diagnostics,
) -> Field | None:
    """The field, or None if its type is unusable. A bad default or bound is left out."""
    node = entry.node
    type_node = node.scalar("type")
    if type_node is None or not type_node.text.strip():
        return None

    def resolve(name: str) -> FieldType:
        if name == "enum":
            choices = _read_choices(entry, reader, diagnostics)
            return FieldType(Kind.ENUM, enum=Enum(owner, entry.name, choices, entry.origin, shared))
        if name in fmt.SIMPLE_TYPES:
            return FieldType(fmt.SIMPLE_TYPES[name])
        struct = find_struct(Scalar(type_node.location, name))
        if struct is None:
            raise _Unresolved
        return FieldType(Kind.STRUCT, struct=struct)

    try:
        type_ = parse_type(type_node.text, resolve)
    except BadType as bad:
        diagnostics.error(type_node.location, str(bad))
        return None
    except _Unresolved:
        return None

    _check_keys_apply(entry, type_, diagnostics)
    lengths = (as_integer(item) for item in node.items("length"))
    dtypes, dtype_versions = reader.dtypes(node)
    field = Field(
        entry.name,
        _with_from_int(type_, as_integer(node.get("from_int")) or 0),
        node.text("doc"),
        entry.location,
        min=_read_bound(entry, "min", type_, diagnostics),
        max=_read_bound(entry, "max", type_, diagnostics),
        lengths=tuple(sorted({length for length in lengths if length is not None})),
        former_names=read_former_names(node),
        versions=reader.versions(node),
        dtypes=dtypes,
        dtype_versions=dtype_versions,
        zero_code=as_integer(node.get("zero_code")),
    )
    copies = as_integer(node.get("from_int"))
    if copies and field.lengths and copies not in field.lengths:
        message = f"'from_int' gives a list of {copies}, a length that '{field.name}' cannot have"
        diagnostics.error(node.entries["from_int"][1].location, message)
    if field.min is not None and field.max is not None and field.min > field.max:
        message = f"the min of '{field.name}', {field.min}, is above its max, {field.max}"
        diagnostics.error(node.entries["min"][1].location, message)
    elif "default" in node.entries:
        field = replace(field, required=False)
        try:
            return replace(field, default=read_value(node.entries["default"][1], field))
        except BadValue as bad:
            diagnostics.error(bad.location, f"the default of '{field.name}' {bad.problem}")
    return field


def read_former_names(node: Mapping) -> tuple[str, ...]:
    return tuple(name.text for name in node.scalars("former_names"))


def _with_from_int(type_: FieldType, copies: int) -> FieldType:
    if type_.kind is Kind.OPTIONAL and type_.element:
        return replace(type_, element=_with_from_int(type_.element, copies))
    return replace(type_, from_int=copies) if _is_list_of_integers(type_) else type_


def _is_list_of_integers(type_: FieldType) -> bool:
    if type_.element is None:
        return False
    if type_.kind is Kind.OPTIONAL:
        return _is_list_of_integers(type_.element)
    return type_.element.kind in (Kind.INT, Kind.INT32, Kind.DIM)


def _read_choices(
    entry: Entry, reader: VersionReader, diagnostics: Diagnostics
) -> tuple[Choice, ...]:
    described = entry.node.mapping("choices")
    keys = [key for key, _ in described.entries.values()] or entry.node.scalars("choices")
    choices: dict[str, Choice] = {}
    for key in keys:
        if key.text in choices:
            diagnostics.error(key.location, f"the choice '{key.text}' is given twice")
        if "\0" in key.text:
            diagnostics.error(key.location, "a choice cannot hold the character U+0000")
        details = described.mapping(key.text)
        doc = described.text(key.text) or details.text("doc")
        choices[key.text] = Choice(key.text, doc, reader.versions(details))
    if not choices:
        diagnostics.error(entry.location, f"the enum '{entry.name}' has no 'choices'")
        raise _Unresolved
    return tuple(choices.values())


def _check_keys_apply(entry: Entry, type_: FieldType, diagnostics: Diagnostics) -> None:
    numeric = is_numeric(type_.innermost.kind)
    for key, applies, needs in (
        ("choices", type_.innermost.kind is Kind.ENUM, "an enum"),
        ("min", numeric, "numbers"),
        ("max", numeric, "numbers"),
        ("length", type_.may_be_list, "a list"),
        ("dtype", type_.innermost.kind is Kind.DTYPE, "the type dtype"),
        ("from_int", _is_list_of_integers(type_), "a list of integers or dims"),
        ("zero_code", type_.innermost.kind is Kind.DIM, "dims"),
    ):
        if not applies and entry.node.get(key):
            message = f"'{key}' is for {needs}, but '{entry.name}' has type {type_}"
            diagnostics.error(entry.node.entries[key][0].location, message)
    if (length := entry.node.get("length")) and not entry.node.items("length"):
        diagnostics.error(length.location, "'length' must allow at least one length")


def _read_bound(
    entry: Entry, key: str, type_: FieldType, diagnostics: Diagnostics
) -> int | float | None:
    node, kind = entry.node.get(key), type_.innermost.kind
    if node is None or not is_numeric(kind):
        return None
    try:
        bound = read_number(node, kind)
        if math.isnan(bound):
            raise BadValue(node.location, "cannot be NaN")
    except BadValue as bad:
        diagnostics.error(bad.location, f"the {key} of '{entry.name}' {bad.problem}")
        return None
    return bound
