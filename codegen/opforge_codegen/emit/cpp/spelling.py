"""The C++ for the model's types and values, as it is written in a given scope."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

from opforge_codegen import names
from opforge_codegen.dtypes import ROWS
from opforge_codegen.emit.cpp.layout import string_literal
from opforge_codegen.model import UNKNOWN_DIM, Enum, FieldType, Kind, Struct, StructValue, Value

_SIMPLE_TYPES = {
    Kind.INT: "int64_t",
    Kind.INT32: "int32_t",
    Kind.FLOAT: "double",
    Kind.BOOL: "bool",
    Kind.STR: "std::string",
    Kind.BYTES: "std::string",
    Kind.DTYPE: "DType",
    Kind.DIM: "Dim",
    Kind.EXPR: "Tensor",
    Kind.INDEX_MAP: "IndexMap",
    Kind.INT_OR_LIST: "IntOrList",
}


@dataclass(frozen=True)
class Scope:
    """Where code stands. Names are as short as they can be there.

    `set_name` is the set whose namespace is open, or None in `opforge` itself. `hidden` holds the
    names that mean something else here. `holder` is the struct whose fields are being spelt, and
    is None for a trait. `inside` is the struct whose body is open.
    """

    set_name: str | None = None
    hidden: Collection[str] = ()
    holder: Struct | None = None
    inside: Struct | None = None

    def struct(self, struct: Struct) -> str:
        name = names.cpp_scope_name(struct.name)
        if struct.origin.set_name == self.set_name and name not in self.hidden:
            return name
        return f"{self.namespace(struct.origin.set_name)}::{name}"

    def namespace(self, set_name: str) -> str:
        name = names.cpp_scope_name(set_name)
        return names.cpp_namespace(set_name) if name in self.hidden else name

    def type(self, type_: FieldType) -> str:
        if type_.element:
            container = "std::vector" if type_.kind is Kind.LIST else "std::optional"
            return f"{container}<{self.element(type_)}>"
        if type_.struct:
            return self.struct(type_.struct)
        return self._enum(type_.enum) if type_.enum else _SIMPLE_TYPES[type_.kind]

    def element(self, container: FieldType) -> str:
        assert container.element
        is_bool_list = container.kind is Kind.LIST and container.element.kind is Kind.BOOL
        return "Bool" if is_bool_list else self.type(container.element)

    def value(self, value: Value, type_: FieldType) -> str:
        """An initialiser for a variable of this type."""
        if value is None:
            return "std::nullopt"
        if type_.kind is Kind.OPTIONAL and type_.element:
            return self.expression(value, type_.element)
        if type_.kind is Kind.INT_OR_LIST:
            if isinstance(value, tuple):
                return self.expression(value, FieldType(Kind.LIST, FieldType(Kind.INT)))
            return f"int64_t{{{self.value(value, FieldType(Kind.INT))}}}"
        if isinstance(value, tuple):
            assert type_.element
            return f"{{{', '.join(self.value(item, type_.element) for item in value)}}}"
        if isinstance(value, StructValue):
            assert type_.struct
            return self._struct_value(value, type_.struct)
        if isinstance(value, str) and type_.enum:
            if self.holder is None:
                return str(type_.enum.values.index(value))
            return f"{self._enum(type_.enum)}::{names.cpp_enumerator(value)}"
        return _scalar(value, type_.kind)

    def expression(self, value: Value, type_: FieldType) -> str:
        """As `value`, but a list says its type."""
        return self.type(type_) * (type_.kind is Kind.LIST) + self.value(value, type_)

    def blanks(self, struct: Struct) -> list[str]:
        """Designated initialisers that give each required field an empty value."""
        members = []
        for field in struct.fields:
            if field.required:
                inner = field.type.struct
                value = (
                    f"{self.struct(inner)}{{{', '.join(self.blanks(inner))}}}" if inner else "{}"
                )
                members.append(f".{names.cpp_name(field.name)} = {value}")
        return members

    def _enum(self, enum: Enum) -> str:
        if self.holder is None:
            return "int32_t"
        name = names.cpp_enum_name(enum, self.holder)
        return name if self.holder is self.inside else f"{self.struct(self.holder)}::{name}"

    def _struct_value(self, value: StructValue, struct: Struct) -> str:
        inner = replace(self, holder=struct)
        types = {field.name: field.type for field in struct.fields}
        items = (f".{names.cpp_name(k)} = {inner.value(v, types[k])}" for k, v in value.items)
        return f"{self.struct(struct)}{{{', '.join(items)}}}"


def dtype_constant(dtype: str) -> str:
    return f"DType::{ROWS[dtype].enumerator}"


def number(value: float) -> str:
    if isinstance(value, int):
        # The literal 9223372036854775808 has no signed type to be negated in.
        return "INT64_MIN" if value == -(2**63) else str(value)
    if math.isnan(value):
        return "std::numeric_limits<double>::quiet_NaN()"
    if math.isinf(value):
        return "-" * (value < 0) + "std::numeric_limits<double>::infinity()"
    return repr(value)


def _scalar(value: float | str | bytes, kind: Kind) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str | bytes):
        return number(value)
    if kind is Kind.DIM and value == UNKNOWN_DIM:
        return "Dim::Unknown()"
    if isinstance(value, str) and kind is Kind.DTYPE:
        return dtype_constant(value)
    data = value.encode() if isinstance(value, str) else value
    literal = string_literal(value)
    return f"std::string({literal}, {len(data)})" if 0 in data else literal
