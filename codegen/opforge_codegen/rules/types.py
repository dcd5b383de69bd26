"""The types of the rule language, and the common type of two of them.

Types are interned, so they compare with `is`.
"""

from __future__ import annotations

import enum
from dataclasses import dataclass
from functools import cache

from opforge_codegen.dtypes import DTYPES, ROWS, expand
from opforge_codegen.model import FieldType, Input, InputKind, Kind, Op, Struct


class Tag(enum.Enum):
    """What a type is made as. The value of a simple tag is its name in messages."""

    BOOL = "bool"
    TRUTH = "bool that may be undecided"
    INT = "int"
    FLOAT = "float"
    NUMBER = "int | float"  # An element of a tensor whose dtype is not declared.
    DIM = "Dim"
    REAL = "Real"  # A float that may be computed from named dims.
    STR = "str"
    BYTES = "bytes"
    DTYPE = "DType"
    TENSOR = "Tensor"
    ANY = "Tensor | tuple"
    FUNCTION = "Function"
    INDEX_MAP = "index_map"
    INT_OR_LIST = "int | list[int]"
    NONE = "None"
    NOTHING = "nothing"  # The element of `[]`.
    STRUCT = "struct"
    LIST = "list"
    TUPLE = "tuple"
    OPTIONAL = "optional"
    VARIABLE = "T"  # Only in the signature of an intrinsic.


@dataclass(frozen=True, eq=False)
class Type:
    """A type. Make one with the functions below.

    `words` are the only values that a str can have: an enum's choices if `is_enum`, or else the
    literals that flowed into it. `elements` is what `value()` gives for a tensor. `op` is the op
    whose call gave the value, and whose outputs are therefore its attributes.
    """

    tag: Tag
    parts: tuple[Type, ...] = ()
    struct: Struct | None = None
    words: tuple[str, ...] | None = None
    is_enum: bool = False
    elements: Type | None = None
    op: Op | None = None
    size: int = 1

    @property
    def element(self) -> Type:
        """Of a list or an optional."""
        return self.parts[0]

    def __str__(self) -> str:
        if self is EMPTY_LIST:
            return "list"
        if self.tag in (Tag.LIST, Tag.TUPLE):
            return f"{self.tag.value}[{', '.join(map(str, self.parts))}]"
        if self.tag is Tag.OPTIONAL:
            return f"{self.element} | None"
        return self.struct.name if self.struct else self.tag.value


BOOL = Type(Tag.BOOL)
TRUTH = Type(Tag.TRUTH)
INT = Type(Tag.INT)
FLOAT = Type(Tag.FLOAT)
NUMBER = Type(Tag.NUMBER)
DIM = Type(Tag.DIM)
REAL = Type(Tag.REAL)
STR = Type(Tag.STR)
BYTES = Type(Tag.BYTES)
DTYPE = Type(Tag.DTYPE)
TENSOR = Type(Tag.TENSOR)
INT_TENSOR = Type(Tag.TENSOR, elements=INT)
FLOAT_TENSOR = Type(Tag.TENSOR, elements=FLOAT)
ANY_KIND = Type(Tag.TENSOR)
"""A tensor, a sequence or an optional. Which one is found out when it is read."""
ANY = Type(Tag.ANY)
OUTPUTS = Type(Tag.ANY)
"""What an op with optional outputs gives: as ANY, but None stands for one that is left out."""
FUNCTION = Type(Tag.FUNCTION)
INDEX_MAP = Type(Tag.INDEX_MAP)
INT_OR_LIST = Type(Tag.INT_OR_LIST)
NONE = Type(Tag.NONE)
NOTHING = Type(Tag.NOTHING)
VARIABLE = Type(Tag.VARIABLE)

ANNOTATED = {
    "int": INT,
    "float": FLOAT,
    "bool": BOOL,
    "str": STR,
    "bytes": BYTES,
    "Dim": DIM,
    "Real": REAL,
    "DType": DTYPE,
    "Tensor": TENSOR,
    "Function": FUNCTION,
    "IndexMap": INDEX_MAP,
}
"""The types that an annotation can name."""


@cache
def _compound(tag: Tag, parts: tuple[Type, ...]) -> Type:
    return Type(tag, parts, size=1 + sum(part.size for part in parts))


def list_of(element: Type) -> Type:
    return _compound(Tag.LIST, (element,))


def tuple_of(*parts: Type) -> Type:
    return _compound(Tag.TUPLE, parts)


def optional(type_: Type) -> Type:
    return type_ if type_.tag in (Tag.OPTIONAL, Tag.NONE) else _compound(Tag.OPTIONAL, (type_,))


def present(type_: Type) -> Type:
    """What is left of a type without None."""
    return type_.element if type_.tag is Tag.OPTIONAL else type_


@cache
def struct_type(struct: Struct) -> Type:
    return Type(Tag.STRUCT, struct=struct)


@cache
def result_of(op: Op) -> Type:
    return Type(Tag.ANY, op=op)


def unnamed(type_: Type) -> Type:
    """The type without the names of an op's outputs."""
    return ANY if type_.tag is Tag.ANY else type_


@cache
def enum_of(choices: tuple[str, ...]) -> Type:
    return Type(Tag.STR, words=choices, is_enum=True)


@cache
def literals(words: tuple[str, ...]) -> Type:
    return Type(Tag.STR, words=words)


EMPTY_LIST = list_of(NOTHING)
INTS = list_of(INT)
SHAPE = list_of(DIM)
TENSORS = list_of(TENSOR)
CONSTANT = (NONE, EMPTY_LIST)
"""The types with one value, which need no storage."""
DTYPE_KIND = enum_of(tuple(dict.fromkeys(row.kind for row in ROWS.values())))

_FIELD_TYPES = {
    Kind.INT: INT,
    Kind.INT32: INT,
    Kind.FLOAT: FLOAT,
    Kind.BOOL: BOOL,
    Kind.STR: STR,
    Kind.BYTES: BYTES,
    Kind.DTYPE: DTYPE,
    Kind.DIM: DIM,
    Kind.EXPR: TENSOR,
    Kind.INDEX_MAP: INDEX_MAP,
    Kind.INT_OR_LIST: INT_OR_LIST,
}


def of_field(type_: FieldType) -> Type:
    if type_.element:
        return (list_of if type_.kind is Kind.LIST else optional)(of_field(type_.element))
    if type_.struct:
        return struct_type(type_.struct)
    return enum_of(type_.enum.values) if type_.enum else _FIELD_TYPES[type_.kind]


def of_input(input_: Input) -> Type:
    kinds = {ROWS[dtype].kind for dtype in expand(input_.dtypes)}
    tensor = TENSOR
    if not input_.holds_only_tensors:
        tensor = ANY_KIND
    elif kinds == {"float"}:
        tensor = FLOAT_TENSOR
    elif kinds and kinds <= {"bool", "int", "uint"}:
        tensor = INT_TENSOR
    type_ = {
        InputKind.TENSOR: tensor,
        InputKind.TUPLE: list_of(tensor),
        InputKind.ANY: ANY,
        InputKind.FUNCTION: FUNCTION,
    }[input_.kind]
    return optional(type_) if input_.optional else type_


@cache
def stored(type_: Type) -> Type:
    """The type without what only the checker knows. Types that agree here share their C++ type."""
    if type_.parts:
        return _compound(type_.tag, tuple(map(stored, type_.parts)))
    plain = {Tag.STR: STR, Tag.TENSOR: TENSOR, Tag.ANY: TENSOR, Tag.NUMBER: FLOAT}
    return plain.get(type_.tag, type_)


def bind(pattern: Type, type_: Type, bound: Type | None) -> Type | None:
    """What VARIABLE in `pattern` stands for, given that it describes `type_`."""
    if pattern is VARIABLE:
        assert not bound or stored(bound) is stored(type_), f"{type_} is not {bound}"
        return bound or type_
    if pattern.parts and pattern.tag is type_.tag:
        return bind(pattern.element, type_.element, bound)
    assert stored(pattern) is stored(type_), f"{type_} is not {pattern}"
    return bound


def substitute(pattern: Type, bound: Type) -> Type:
    if pattern.parts:
        return _compound(pattern.tag, (substitute(pattern.element, bound),))
    return bound if pattern is VARIABLE else pattern


def names_dtype(type_: Type) -> bool:
    """Whether this is a str that can only be the name of a dtype."""
    return type_.words is not None and all(word in DTYPES for word in type_.words)


def holds(type_: Type, tags: tuple[Tag, ...]) -> bool:
    """Whether a value of this type is, or has in it, one with any of these tags."""
    return type_.tag in tags or any(holds(part, tags) for part in type_.parts)


def holds_tensors(type_: Type) -> bool:
    """Whether this is a tensor or a nest of tuples and lists of them: what an op can give."""
    if type_.tag in (Tag.LIST, Tag.TUPLE):
        return type_ is EMPTY_LIST or all(map(holds_tensors, type_.parts))
    return type_.tag in (Tag.TENSOR, Tag.ANY)


def as_list(type_: Type) -> Type | None:
    """The list that a list or tuple can stand for."""
    if type_.tag is not Tag.TUPLE:
        return type_ if type_.tag is Tag.LIST else None
    element: Type | None = NOTHING
    for part in type_.parts:
        element = element and join(element, part)
    return element and list_of(element)


_WIDER = {
    frozenset(pair): wider
    for *pair, wider in (
        (BOOL, TRUTH, TRUTH),
        (INT, DIM, DIM),
        (INT, FLOAT, FLOAT),
        (INT, NUMBER, NUMBER),
        (NUMBER, FLOAT, FLOAT),
        (NUMBER, DIM, DIM),
        (INT, REAL, REAL),
        (FLOAT, REAL, REAL),
        (NUMBER, REAL, REAL),
        (DIM, REAL, REAL),
        (INT, INT_OR_LIST, INT_OR_LIST),
        (INTS, INT_OR_LIST, INT_OR_LIST),
        (EMPTY_LIST, INT_OR_LIST, INT_OR_LIST),
    )
}


@cache
def join(a: Type, b: Type) -> Type | None:
    """The type that holds the values of both, if there is one."""
    if a is b or b is NOTHING:
        return a
    if a is NOTHING:
        return b
    if a is NONE or b is NONE:
        return optional(b if a is NONE else a)
    if Tag.OPTIONAL in (a.tag, b.tag):
        inner = join(present(a), present(b))
        return inner and optional(inner)
    if a.tag is b.tag is Tag.STR:
        return _join_strings(a, b)
    if a.tag is b.tag is Tag.TENSOR:
        return ANY_KIND if ANY_KIND in (a, b) else TENSOR
    if DTYPE in (a, b):
        return DTYPE if names_dtype(a) or names_dtype(b) else None
    if a.tag is b.tag is Tag.TUPLE and len(a.parts) == len(b.parts):
        parts = [part for x, y in zip(a.parts, b.parts, strict=True) if (part := join(x, y))]
        return tuple_of(*parts) if len(parts) == len(a.parts) else None
    list_a, list_b = as_list(a), as_list(b)
    if list_a and list_b:
        element = join(list_a.element, list_b.element)
        return element and list_of(element)
    wider = _WIDER.get(frozenset((list_a or a, list_b or b)))
    return wider or (ANY if holds_tensors(a) and holds_tensors(b) else None)


def _join_strings(a: Type, b: Type) -> Type:
    if a.words is None or b.words is None:
        return STR
    words = {*a.words, *b.words}
    for side in a, b:
        if side.is_enum and words == set(side.words or ()):
            return side
    return literals(tuple(sorted(words)))
