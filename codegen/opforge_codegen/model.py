"""The checked model of an op set, which every emitter reads. It knows no C++ and no YAML.

Names are resolved: a field holds its struct, an op holds its attrs, and groups and families are
already merged into what uses them. Definitions compare and hash by identity.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from opforge_codegen.diagnostics import Location, Snippet

BUILTIN_SET = "relay"
UNKNOWN_DIM = "?"


class Kind(enum.Enum):
    """What a field holds. The values of the simple kinds are their spellings in a schema."""

    INT = "int"
    INT32 = "int32"
    FLOAT = "float"
    BOOL = "bool"
    STR = "str"
    BYTES = "bytes"
    ENUM = "enum"
    DTYPE = "dtype"
    DIM = "dim"
    EXPR = "expr"
    INDEX_MAP = "index_map"
    INT_OR_LIST = "int | list[int]"
    STRUCT = "struct"
    LIST = "list"
    OPTIONAL = "optional"


@dataclass(frozen=True)
class Origin:
    """The set and the schema file of a definition.

    `stem` is the file's path below the set's root folder, without its extension: `nn/conv`.
    """

    set_name: str
    stem: str


@dataclass(frozen=True)
class Choice:
    value: str
    doc: str = ""


@dataclass(frozen=True, eq=False)
class Enum:
    """The choices of the field `field_name` of `owner`, which is a struct, a group or a trait."""

    owner: str
    field_name: str
    choices: tuple[Choice, ...]
    origin: Origin
    shared: bool = False
    """Whether `owner` is a group, so that every struct that includes it has this one type."""

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(choice.value for choice in self.choices)


@dataclass(frozen=True)
class FieldType:
    """A type. `element` is set for LIST and OPTIONAL, `enum` for ENUM and `struct` for STRUCT."""

    kind: Kind
    element: FieldType | None = None
    enum: Enum | None = None
    struct: Struct | None = None

    @property
    def innermost(self) -> FieldType:
        """What is left without any list or optional."""
        return self.element.innermost if self.element else self

    @property
    def may_be_list(self) -> bool:
        if self.kind is Kind.OPTIONAL and self.element:
            return self.element.may_be_list
        return self.kind in (Kind.LIST, Kind.INT_OR_LIST)

    def __str__(self) -> str:
        if self.kind is Kind.LIST:
            return f"list[{self.element}]"
        if self.kind is Kind.OPTIONAL:
            return f"{self.element} | None"
        return self.struct.name if self.struct else self.kind.value


@dataclass(frozen=True)
class StructValue:
    """The value of a nested struct: the fields that were given, in the struct's order."""

    items: tuple[tuple[str, Value], ...]


Value: TypeAlias = "bool | int | float | str | bytes | StructValue | tuple[Value, ...] | None"
"""Enums, dtypes and index maps are strings. A dim is a number, an expression or UNKNOWN_DIM."""


@dataclass(frozen=True, eq=False)
class Field:
    """A field of a struct or a group, or the declaration of a trait."""

    name: str
    type: FieldType
    doc: str
    location: Location
    required: bool = True
    default: Value = None
    min: int | float | None = None
    max: int | float | None = None
    lengths: tuple[int, ...] = ()
    former_names: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    fields: tuple[Field, ...]
    origin: Origin
    location: Location


@dataclass(frozen=True, eq=False)
class Struct:
    """An attrs struct. `fields` starts with those of its `groups`."""

    name: str
    doc: str
    fields: tuple[Field, ...]
    origin: Origin
    location: Location
    groups: tuple[Group, ...] = ()
    check: Snippet | None = None
    former_names: tuple[str, ...] = ()

    @property
    def type_key(self) -> str:
        return f"{self.origin.set_name}.attrs.{self.name}"

    @property
    def nested(self) -> tuple[Struct, ...]:
        """The structs that its fields hold."""
        return tuple(filter(None, (field.type.innermost.struct for field in self.fields)))


class InputKind(enum.Enum):
    TENSOR = "tensor"
    TUPLE = "tuple"  # `tuple: true`: a tuple of tensors.
    ANY = "any"  # `tuple: any`: a tensor or a tuple.


@dataclass(frozen=True, eq=False)
class Input:
    """An input of an op. `dtypes` holds classes (`float`) and dtypes; empty allows any."""

    name: str
    doc: str
    location: Location
    kind: InputKind = InputKind.TENSOR
    optional: bool = False
    dtypes: tuple[str, ...] = ()


@dataclass(frozen=True)
class TraitValue:
    trait: Field
    value: Value


@dataclass(frozen=True)
class TensorSpec:
    """A tensor in an example.

    A dim is a number, None when unknown, or an expression such as `2 * k`. `values` is flat, and
    None when only the type is given. `dtype` is None for a result written as bare values.
    """

    shape: tuple[int | str | None, ...]
    dtype: str | None
    values: tuple[bool | int | float, ...] | None = None


Operand: TypeAlias = "TensorSpec | tuple[Operand, ...] | None"
"""An input or result in an example: a tensor, a tuple, or None for a variable with no type."""

Argument: TypeAlias = "Value | TensorSpec | tuple[Argument, ...] | dict[str, Argument]"
"""A keyword argument in an example. An `expr` is a TensorSpec and a nested struct is a dict."""


@dataclass(frozen=True, eq=False)
class Example:
    """A call with its `result`, or with part of its `error` message."""

    call_text: str
    inputs: tuple[Operand, ...]
    arguments: dict[str, Argument]
    location: Location
    result_text: str | None = None
    result: Operand = None
    error: str | None = None
    doc: str = ""


@dataclass(frozen=True, eq=False)
class Op:
    """An op. It has a `rule` or a `cpp_rule`, and at most one of `kernel` and `body`.

    The ops of a family share its snippets. `relation` names a rule that ops share: it is the
    family that has the rule, or the C++ function.
    """

    name: str
    doc: str
    inputs: tuple[Input, ...]
    origin: Origin
    location: Location
    attrs: Struct | None = None
    unused: tuple[str, ...] = ()
    support_level: int = 10
    traits: tuple[TraitValue, ...] = ()
    rule: Snippet | None = None
    cpp_rule: str | None = None
    relation: str | None = None
    kernel: str | None = None
    body: Snippet | None = None
    examples: tuple[Example, ...] = ()
    family: str | None = None
    former_names: tuple[str, ...] = ()

    @property
    def runs(self) -> bool:
        return bool(self.kernel or self.body)

    @property
    def fields(self) -> tuple[Field, ...]:
        """The fields that the op's builder takes and its rule sees."""
        fields = self.attrs.fields if self.attrs else ()
        return tuple(field for field in fields if field.name not in self.unused)


@dataclass(frozen=True, eq=False)
class SchemaFile:
    """What one file defines. `path` is `origin.stem` with the file's extension.

    A struct comes after those of this file that it holds. There is one snippet of `functions` for
    each YAML document that has some.
    """

    path: str
    origin: Origin
    functions: tuple[Snippet, ...] = ()
    traits: tuple[Field, ...] = ()
    groups: tuple[Group, ...] = ()
    structs: tuple[Struct, ...] = ()
    ops: tuple[Op, ...] = ()


@dataclass(frozen=True, eq=False)
class OpSet:
    """An op set. `deps` are the other sets that it sees, in lookup order, the built-in one last."""

    name: str
    files: tuple[SchemaFile, ...]
    deps: tuple[OpSet, ...] = ()

    @cached_property
    def structs(self) -> dict[str, Struct]:
        return {struct.name: struct for file in self.files for struct in file.structs}

    @cached_property
    def groups(self) -> dict[str, Group]:
        return {group.name: group for file in self.files for group in file.groups}

    @cached_property
    def traits(self) -> dict[str, Field]:
        return {trait.name: trait for file in self.files for trait in file.traits}

    @cached_property
    def ops(self) -> dict[str, Op]:
        return {op.name: op for file in self.files for op in file.ops}

    def visible_sets(self) -> Iterator[OpSet]:
        """The sets in which a name is looked up. The first that has it wins."""
        yield self
        yield from self.deps

    def imported_structs(self) -> list[Struct]:
        """The structs of other sets that it uses, directly or not."""
        pending = [*self.structs.values(), *(op.attrs for op in self.ops.values() if op.attrs)]
        seen: set[Struct] = set()
        while pending:
            if (struct := pending.pop()) not in seen:
                seen.add(struct)
                pending += struct.nested
        imported = (struct for struct in seen if struct.origin.set_name != self.name)
        return sorted(imported, key=lambda struct: struct.type_key)

    def find_op(self, name: str) -> Op | None:
        return next((s.ops[name] for s in self.visible_sets() if name in s.ops), None)
