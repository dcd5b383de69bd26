"""Reads defaults, bounds and the values of traits by the type of their field."""

from __future__ import annotations

import base64
import binascii

from opforge_codegen.diagnostics import Location, suggest
from opforge_codegen.dtypes import DTYPES, expand
from opforge_codegen.loader.nodes import Mapping, Node, Scalar, Sequence, describe
from opforge_codegen.loader.scalars import as_flag, as_float, as_integer
from opforge_codegen.model import UNKNOWN_DIM, Field, FieldType, Kind, Struct, StructValue, Value

_INT64 = range(-(2**63), 2**63)
_RANGES = {
    Kind.INT: _INT64,
    Kind.INT_OR_LIST: _INT64,
    Kind.INT32: range(-(2**31), 2**31),
    Kind.DIM: range(-(2**62), 2**62),
}
_EXPECTED = {
    Kind.INT: "an int",
    Kind.INT32: "an int32",
    Kind.INT_OR_LIST: "an int or a list of ints",
    Kind.DIM: "a size or UNKNOWN",
    Kind.FLOAT: "a float",
    Kind.BOOL: "true or false",
    Kind.STR: "a string",
    Kind.BYTES: "a string or !!binary",
    Kind.DTYPE: "a dtype",
    Kind.ENUM: "one of its choices",
    Kind.LIST: "a list",
    Kind.STRUCT: "a mapping of its fields",
    Kind.EXPR: "null, as a schema cannot hold a tensor",
    Kind.INDEX_MAP: "null, as a schema cannot hold an index map",
}


class BadValue(Exception):
    """`problem` completes a sentence that starts with the value's name."""

    def __init__(self, location: Location, problem: str) -> None:
        self.location = location
        self.problem = problem


def read_value(node: Node, field: Field) -> Value:
    """A value of the field's type, within its bounds. Raises BadValue."""
    value = _read(node, field.type, field)
    if field.lengths and isinstance(value, tuple) and len(value) not in field.lengths:
        allowed = " or ".join(map(str, field.lengths))
        raise BadValue(node.location, f"must have length {allowed}, not {len(value)}")
    return value


def read_number(node: Node, kind: Kind) -> int | float:
    """A number of a numeric kind. Raises BadValue."""
    number = as_float(node) if kind is Kind.FLOAT else as_integer(node)
    if number is None:
        raise _mismatch(node, kind)
    if kind in _RANGES and number not in _RANGES[kind]:
        span = f"{_RANGES[kind][0]} to {_RANGES[kind][-1]}"
        raise BadValue(node.location, f"must be from {span}, not {describe(node)}")
    return number


def is_numeric(kind: Kind) -> bool:
    return kind in _RANGES or kind is Kind.FLOAT


def _read(node: Node, type_: FieldType, field: Field) -> Value:
    kind = type_.kind
    if kind is Kind.OPTIONAL and type_.element:
        return None if _means_none(node, type_.element) else _read(node, type_.element, field)
    if isinstance(node, Sequence) and kind in (Kind.LIST, Kind.INT_OR_LIST):
        element = type_.element or FieldType(Kind.INT)
        return tuple(_read(item, element, field) for item in node.items)
    if type_.from_int and type_.element and as_integer(node) is not None:
        return (_read(node, type_.element, field),) * type_.from_int
    if isinstance(node, Mapping) and type_.struct:
        return _read_struct(node, type_.struct)
    if not isinstance(node, Scalar):
        raise _mismatch(node, kind)
    if type_.enum and node.text in type_.enum.values and (node.text or node.style):
        return node.text
    if node.is_null:
        hint = f"; to allow null, make the type '{type_} | None'"
        raise BadValue(node.location, f"must be {_EXPECTED[kind]}, not null{hint}")
    if kind is Kind.DIM and node.text in ("UNKNOWN", UNKNOWN_DIM):
        return UNKNOWN_DIM
    if kind is Kind.DIM and field.min is None and read_number(node, kind) < 0:
        raise BadValue(node.location, f"must be {_EXPECTED[kind]}, not {node.text}")
    if is_numeric(kind):
        return _within_bounds(read_number(node, kind), node, field)
    if type_.enum or kind is Kind.DTYPE:
        return _read_word(node, type_.enum.values if type_.enum else expand(field.dtypes) or DTYPES)
    if kind is Kind.BYTES:
        return _read_bytes(node)
    value = as_flag(node) if kind is Kind.BOOL else node.text if kind is Kind.STR else None
    if value is None:
        raise _mismatch(node, kind)
    return value


def _means_none(node: Node, element: FieldType) -> bool:
    """The type is written `T | None`, so people write `None` for null, unless it is a choice."""
    if not isinstance(node, Scalar) or node.style:
        return False
    is_choice = element.enum is not None and node.text in element.enum.values
    return node.is_null or (node.text == "None" and not is_choice)


def _within_bounds(number: int | float, node: Scalar, field: Field) -> int | float:
    # Negated, so that NaN is outside every bound.
    if field.min is not None and not number >= field.min:
        raise BadValue(node.location, f"must be at least {field.min}, not {node.text}")
    if field.max is not None and not number <= field.max:
        raise BadValue(node.location, f"must be at most {field.max}, not {node.text}")
    return number


def _read_word(node: Scalar, words: tuple[str, ...]) -> str:
    if node.text not in words:
        allowed = ", ".join(map(repr, words))
        hint = suggest(node.text, words)
        raise BadValue(node.location, f"must be one of {allowed}, not {node.text!r}{hint}")
    return node.text


def _read_bytes(node: Scalar) -> bytes:
    if not node.binary:
        return node.text.encode()
    try:
        return base64.b64decode("".join(node.text.split()).encode(), validate=True)
    except binascii.Error:
        raise BadValue(node.location, "is marked !!binary, but is not base64") from None


def _read_struct(node: Mapping, struct: Struct) -> StructValue:
    names = [field.name for field in struct.fields]
    for name, (key, _) in node.entries.items():
        if name not in names:
            problem = f"sets '{name}', which {struct.name} lacks{suggest(name, names)}"
            raise BadValue(key.location, problem)
    items = []
    for field in struct.fields:
        if field.name in node.entries:
            try:
                items.append((field.name, read_value(node.entries[field.name][1], field)))
            except BadValue as bad:
                raise BadValue(bad.location, f"sets '{field.name}', which {bad.problem}") from None
        elif field.required:
            raise BadValue(node.location, f"must set '{field.name}', which has no default")
    return StructValue(tuple(items))


def _mismatch(node: Node, kind: Kind) -> BadValue:
    return BadValue(node.location, f"must be {_EXPECTED[kind]}, not {describe(node)}")
