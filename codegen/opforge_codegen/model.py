"""The checked model of an op set, which every emitter reads. It knows no C++ and no YAML.

Names are resolved: a field holds its struct, an op holds its attrs, and groups and families are
already merged into what uses them. Definitions compare and hash by identity.
"""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from opforge_codegen.diagnostics import Location, Snippet

UNKNOWN_DIM = "?"
OPERATORS = {
    "add": "a + b",
    "subtract": "a - b",
    "multiply": "a * b",
    "divide": "a / b",
    "matmul": "a @ b",
    "negate": "-a",
    "dims": "a + dim",
}
"""The keys of a set's `operators`, each with its use in Python."""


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
class Versions:
    """The versions of a set from `since` up to, but not including, `until`."""

    since: int = 1
    until: int | None = None

    def __contains__(self, version: int) -> bool:
        return self.since <= version and (self.until is None or version < self.until)

    def __and__(self, other: Versions) -> Versions:
        ends = [end for end in (self.until, other.until) if end is not None]
        return Versions(max(self.since, other.since), min(ends, default=None))

    @property
    def is_empty(self) -> bool:
        return self.since not in self


ALWAYS = Versions()


@dataclass(frozen=True)
class DTypeVersions:
    """Dtypes that are allowed only in some versions."""

    dtypes: tuple[str, ...]
    versions: Versions


@dataclass(frozen=True)
class Choice:
    value: str
    doc: str = ""
    versions: Versions = ALWAYS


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
    from_int: int = 0
    """For a LIST: how many copies a lone integer stands for. With 0 it is refused."""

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
    versions: Versions = ALWAYS
    """Outside these it must be at its default."""
    dtypes: tuple[str, ...] = ()
    """The values that a field of dtypes may have, given as for an Input."""
    dtype_versions: tuple[DTypeVersions, ...] = ()
    zero_code: int | None = None
    """What a named dim becomes when it is bound to 0, in a field where 0 is itself a code."""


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
    FUNCTION = "function"  # `function: true`.


VALUE_KINDS = ("tensor", "sequence", "optional")


@dataclass(frozen=True, eq=False)
class Input:
    """An input of an op. `dtypes` holds classes (`float`) and dtypes; empty allows any."""

    name: str
    doc: str
    location: Location
    kind: InputKind = InputKind.TENSOR
    optional: bool = False
    dtypes: tuple[str, ...] = ()
    dtype_versions: tuple[DTypeVersions, ...] = ()
    """Those of `dtypes` that some versions of the op lack."""
    kinds: tuple[str, ...] = ("tensor",)
    """Which of VALUE_KINDS it may be or, for a tuple, each of its fields may be."""
    like: str | None = None
    """The input or field whose dtype a bare number takes."""
    versions: Versions = ALWAYS

    @property
    def holds_only_tensors(self) -> bool:
        return self.kinds == ("tensor",)


@dataclass(frozen=True, eq=False)
class Output:
    """A named result. Several make a flat tuple, into which the last is spliced if `is_tuple`."""

    name: str
    doc: str
    location: Location
    optional: bool = False
    is_tuple: bool = False
    aliases: str | None = None
    versions: Versions = ALWAYS


@dataclass(frozen=True)
class TraitValue:
    trait: Field
    value: Value


@dataclass(frozen=True)
class TensorSpec:
    """A tensor in an example.

    A dim is a number, None when unknown, or an expression such as `2 * k`. `shape` is None for an
    unknown rank. `values` is flat, and None when only the type is given. `dtype` is None for a
    result written as bare values.
    """

    shape: tuple[int | str | None, ...] | None
    dtype: str | None
    values: tuple[bool | int | float | complex | str, ...] | None = None


@dataclass(frozen=True)
class ContainerSpec:
    """A sequence or an optional in an example. `kind` is its name in VALUE_KINDS.

    `items` is None when only the type is given. `element` is None when the items tell the type.
    """

    kind: str
    element: TensorSpec | ContainerSpec | None
    items: tuple[TensorSpec | ContainerSpec, ...] | None = None


@dataclass(frozen=True, eq=False)
class FunctionSpec:
    """A function input in an example. Each parameter has a name and a type."""

    params: tuple[tuple[str, Operand], ...]
    body: Operand


@dataclass(frozen=True)
class ParameterSpec:
    """A parameter of a FunctionSpec around it."""

    name: str


@dataclass(frozen=True, eq=False)
class CallSpec:
    """A call within an example. `op` is the form that the example's version means."""

    op: Op
    inputs: tuple[Operand, ...]
    arguments: dict[str, Argument]


@dataclass(frozen=True, eq=False)
class ItemSpec:
    """A field of the tuple that a call or a parameter gives."""

    source: Operand
    index: int


Operand: TypeAlias = (
    "TensorSpec | ContainerSpec | FunctionSpec | ParameterSpec | CallSpec | ItemSpec"
    " | tuple[Operand, ...] | None"
)
"""An input or result in an example. None is an optional input or output that is left out, and
anywhere else a variable with no type."""

Argument: TypeAlias = "Value | Operand | tuple[Argument, ...] | dict[str, Argument]"
"""A keyword argument in an example. An `expr` is a TensorSpec and a nested struct is a dict."""


def has_values(operand: Operand) -> bool:
    """Whether a type or value that an example writes is, or holds, a value."""
    if isinstance(operand, tuple):
        return any(map(has_values, operand))
    if isinstance(operand, ContainerSpec):
        return operand.items is not None
    return isinstance(operand, TensorSpec) and operand.values is not None


@dataclass(frozen=True, eq=False)
class Example:
    """A call with its `result`, or with part of its `error` message.

    An input that was given by name is at its place in `inputs`.
    """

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
    """An op. It has a `rule` or a `cpp_rule`. With both `kernel` and `body`, the kernel runs.

    Each entry of `earlier` is an Op of the same name, a form, for the `versions` that it had.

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
    outputs: tuple[Output, ...] = ()
    effects: Snippet | bool = False
    commutative: bool = False
    elements: Snippet | None = None
    versions: Versions = ALWAYS
    earlier: tuple[Op, ...] = ()
    """Oldest first. Only the newest form has any."""
    is_earlier: bool = False
    downgrade: Snippet | None = None
    """On an earlier form: a body over the newest form's inputs and fields, in the ops of version
    `until - 1`."""

    @property
    def since(self) -> int:
        return self.versions.since

    @property
    def until(self) -> int | None:
        return self.versions.until

    @property
    def forms(self) -> tuple[Op, ...]:
        """Oldest first."""
        return (*self.earlier, self)

    def at(self, version: int) -> Op | None:
        """The form that is in force at that version of its set."""
        return next((form for form in self.forms if version in form.versions), None)

    @property
    def least_inputs(self) -> int:
        """How many inputs a call has at least: those up to the last that is required."""
        return max((i + 1 for i, item in enumerate(self.inputs) if not item.optional), default=0)

    @property
    def runs(self) -> bool:
        return bool(self.kernel or self.body)

    @property
    def fields(self) -> tuple[Field, ...]:
        """The fields that the op's builder takes and its rule sees."""
        fields = self.attrs.fields if self.attrs else ()
        return tuple(field for field in fields if field.name not in self.unused)


@dataclass(frozen=True)
class Given:
    """What an example gives for a name of a pattern. A field of a `**rest` is `rest.axis`."""

    name: str
    text: Snippet
    location: Location


@dataclass(frozen=True, eq=False)
class RewriteExample:
    given: tuple[Given, ...]
    location: Location
    applies: bool = True
    doc: str = ""


@dataclass(frozen=True, eq=False)
class Rewrite:
    """`each` has a row for each time that it is written out, in which names stand for ops."""

    name: str
    doc: str
    match: Snippet
    replace: Snippet
    origin: Origin
    location: Location
    simplifies: bool = False
    each: tuple[dict[str, Snippet], ...] = ()
    examples: tuple[RewriteExample, ...] = ()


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
    rewrites: tuple[Rewrite, ...] = ()

    @property
    def forms(self) -> tuple[Op, ...]:
        """Every form of each op."""
        return tuple(form for op in self.ops for form in op.forms)


@dataclass(frozen=True, eq=False)
class OpSet:
    """An op set. `deps` are the other sets that it sees, in lookup order."""

    name: str
    files: tuple[SchemaFile, ...]
    deps: tuple[OpSet, ...] = ()
    version: int = 1
    onnx_domain: str | None = None
    """None stands for its name."""
    operators: tuple[tuple[str, str], ...] = ()
    """Each operator that it defines, such as `add`, with the name of its op."""
    used_versions: dict[str, int] = dataclasses.field(default_factory=dict)
    """The versions that `uses` asks for, by the name of the set."""
    package: str = ""
    """The Python package that holds it."""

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

    @cached_property
    def rewrites(self) -> dict[str, Rewrite]:
        """In the order in which they are tried."""
        return {rewrite.name: rewrite for file in self.files for rewrite in file.rewrites}

    @property
    def forms(self) -> tuple[Op, ...]:
        return tuple(form for file in self.files for form in file.forms)

    def version_of(self, set_name: str) -> int:
        """The version of a visible set that this one's code means."""
        newest = next(s.version for s in self.visible_sets() if s.name == set_name)
        return self.used_versions.get(set_name, newest)

    def visible_sets(self) -> Iterator[OpSet]:
        """The sets in which a name is looked up. The first that has it wins."""
        yield self
        yield from self.deps

    def imported_structs(self) -> list[Struct]:
        """The structs of other sets that it uses, directly or not."""
        pending = [*self.structs.values(), *(op.attrs for op in self.forms if op.attrs)]
        seen: set[Struct] = set()
        while pending:
            if (struct := pending.pop()) not in seen:
                seen.add(struct)
                pending += struct.nested
        imported = (struct for struct in seen if struct.origin.set_name != self.name)
        return sorted(imported, key=lambda struct: struct.type_key)

    def find_op(self, name: str) -> Op | None:
        """The newest form. `op.at(self.version_of(op.origin.set_name))` is the one code means."""
        return next((s.ops[name] for s in self.visible_sets() if name in s.ops), None)
