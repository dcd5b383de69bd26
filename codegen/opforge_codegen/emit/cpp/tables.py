"""Collects the constants of one source file, so that each is defined once and before its use."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from opforge_codegen.dtypes import DTYPE_CLASSES, expand
from opforge_codegen.emit.cpp import layout, spelling
from opforge_codegen.emit.cpp.spelling import Scope
from opforge_codegen.emit.prose import COLUMNS
from opforge_codegen.model import (
    ALWAYS,
    Choice,
    DTypeVersions,
    Field,
    FieldType,
    Input,
    InputKind,
    Kind,
    Op,
    OpSet,
    TraitValue,
    Versions,
)
from opforge_codegen.names import camel_case

_RUNTIME_TYPES = {
    Kind.INT: "kIntType",
    Kind.INT32: "kInt32Type",
    Kind.FLOAT: "kFloatType",
    Kind.BOOL: "kBoolType",
    Kind.DTYPE: "kDTypeType",
    Kind.STR: "kStrType",
    Kind.BYTES: "kBytesType",
    Kind.DIM: "kDimType",
    Kind.EXPR: "kTensorType",
    Kind.INDEX_MAP: "kIndexMapType",
    Kind.INT_OR_LIST: "kIntOrListType",
}


_RUNTIME_SETS = (
    "kAllDTypes",
    "kNoExtras",
    "kNothingInCommon",
    *(f"k{name.capitalize()}DTypes" for name in DTYPE_CLASSES),
)


class Identifiers:
    """Gives out names, with a number after any that is taken."""

    def __init__(self, taken: Sequence[str] = ()) -> None:
        self._uses = dict.fromkeys(taken, 1)

    def new(self, wanted: str) -> str:
        self._uses[wanted] = self._uses.get(wanted, 0) + 1
        return wanted if self._uses[wanted] == 1 else f"{wanted}_{self._uses[wanted]}"


class Tables:
    """Each method defines what is missing and returns the C++ that refers to it."""

    def __init__(self) -> None:
        self.definitions: list[str] = []
        self._identifiers = Identifiers([*_RUNTIME_TYPES.values(), *_RUNTIME_SETS])
        self._names: dict[Hashable, str] = {}

    def define(self, wanted: str, before: str, after: str) -> str:
        """Defines `before NAME after`, unless the very same is there under another name."""
        if (before, after) not in self._names:
            name = self._names[before, after] = self._identifiers.new(wanted)
            text = f"{before} {name}{after}"
            if len(text) > COLUMNS and "\n" not in text:
                text = text.replace(" = ", " =\n    ", 1)
            self.definitions.append(text)
        return self._names[before, after]

    def array(self, wanted: str, element: str, rows: Sequence[str]) -> str:
        """`rows` are laid out for an indent of 4."""
        one_line = f"[] = {{{', '.join(row.strip() for row in rows)}}};"
        before = f"constexpr {element}"
        if "\n" in one_line or len(f"{before} {wanted}{one_line}") > COLUMNS:
            return self.define(wanted, before, "[] = {\n" + "".join(f"{r},\n" for r in rows) + "};")
        return self.define(wanted, before, one_line)

    def fields(self, owner: str, rows: Sequence[str]) -> str:
        """Left to itself, GCC would pad each of these many arrays to a multiple of 32 bytes."""
        lines = "".join(f"{row},\n" for row in rows)
        return self.define(
            f"k{owner}Fields", "alignas(Field) constexpr Field", f"[] = {{\n{lines}}};"
        )

    def record(self, wanted: str, type_: str, members: dict[str, str]) -> str:
        """A pointer to a struct, or nothing if all of its members are at their defaults."""
        if not (given := designated(members)):
            return ""
        before, after = f"constexpr {type_}", f" = {{{', '.join(given)}}};"
        if "\n" in after or len(f"{before} {wanted}{after}") > COLUMNS:
            after = " = {\n" + "".join(f"    {member},\n" for member in given) + "};"
        return "&" + self.define(wanted, before, after)

    def former_names(self, owner: str, former: Sequence[str]) -> str:
        """Nothing if there are none."""
        rows = [f'    "{name}"' for name in former]
        return self.array(f"k{owner}FormerNames", "const char*", rows) if rows else ""

    def former_field_names(self, owner: str, fields: Sequence[Field]) -> str:
        """Nothing if no field has any."""
        lists = [self.former_names(owner + camel_case(f.name), f.former_names) for f in fields]
        if not any(lists):
            return ""
        rows = [f"    {name or '{}'}" for name in lists]
        return self.array(f"k{owner}FormerFieldNames", "FormerNames", rows)

    def field(self, owner: str, field: Field, scope: Scope, offset: str) -> list[str]:
        """The members of a `Field`."""
        name = owner + camel_case(field.name)
        members = {
            "type": f"&{self._type(field.type, scope, name)}",
            "offset": offset,
            "required": "true" * field.required,
            "bounds": self._bounds(name, field),
        }
        return _described(field.name, field.doc, members)

    def inputs(self, owner: str, op: Op) -> str:
        names = [item.name for item in op.inputs]
        # A field that the op ignores may have the name of an input, which then wins.
        names += [field.name for field in op.attrs.fields] if op.attrs else []
        rows = []
        for item in op.inputs:
            form = f"InputForm::k{item.kind.value.capitalize()}"
            kinds = " | ".join(f"k{kind.capitalize()}Kind" for kind in item.kinds)
            members = {
                "dtypes": _dtype_sets(item.dtypes),
                "form": form * (item.kind is not InputKind.TENSOR),
                "optional": "true" * item.optional,
                "kinds": kinds * (not item.holds_only_tensors),
                "like": str(names.index(item.like)) if item.like else "",
            }
            rows.append(row(_described(item.name, item.doc, members)))
        return self.array(f"k{owner}Inputs", "Input", rows)

    def input_versions(self, owner: str, op: Op) -> str:
        """Nothing if every version of the op has the same inputs, with the same dtypes."""
        if not any(i.dtype_versions or i.versions & op.versions != op.versions for i in op.inputs):
            return ""
        rows = []
        for item in op.inputs:
            dtypes = item.dtype_versions and self._dtypes(owner + camel_case(item.name), item)
            rows.append(
                row(designated({"versions": versions(item.versions), "dtypes": dtypes or ""}))
            )
        return self.array(f"k{owner}InputVersions", "InputVersions", rows)

    def outputs(self, owner: str, op: Op) -> str:
        names, rows = [item.name for item in op.inputs], []
        for output in op.outputs:
            members = {
                "optional": "true" * output.optional,
                "tuple": "true" * output.is_tuple,
                "aliases": str(names.index(output.aliases)) if output.aliases else "",
                "versions": versions(output.versions),
            }
            rows.append(row(_described(output.name, output.doc, members)))
        return self.array(f"k{owner}Outputs", "Output", rows) if rows else ""

    def _dtypes(self, owner: str, holder: Input | Field) -> str:
        """Its dtypes, in groups by the versions that allow them."""
        limited = {dtype for group in holder.dtype_versions for dtype in group.dtypes}
        always = tuple(dtype for dtype in expand(holder.dtypes) if dtype not in limited)
        groups = [DTypeVersions(always, ALWAYS)] * bool(always) + list(holder.dtype_versions)
        members = (
            {"dtypes": _dtype_sets(g.dtypes), "versions": versions(g.versions)} for g in groups
        )
        return self.array(f"k{owner}DTypes", "DTypeVersions", [row(designated(m)) for m in members])

    def traits(self, values: Sequence[TraitValue]) -> str:
        scope, rows, labels = Scope(), [], []
        for item in values:
            trait, name = item.trait, camel_case(item.trait.name)
            members = self.field("", trait, scope, offset="")
            field = self.array(f"k{name}Trait", "Field", [row(members)])
            labels.append(name + _label(item.value)[:40])
            type_, value = scope.type(trait.type), scope.expression(item.value, trait.type)
            body = f"(void* storage) {{ new (storage) {type_}({value}); }}"
            rows.append(row([field, self.define(f"Make{labels[-1]}", "void", body)]))
        return self.array(f"k{''.join(labels)[:60]}Traits", "Trait", rows)

    def _type(self, type_: FieldType, scope: Scope, owner: str) -> str:
        if type_.kind in _RUNTIME_TYPES:
            return _RUNTIME_TYPES[type_.kind]
        if type_.element:
            element = self._type(type_.element, scope, owner)
            copies = f", {type_.from_int}" * bool(type_.from_int)
            container = type_.kind.value.capitalize()
            wanted = f"k{container}{'Of' * (type_.kind is Kind.LIST)}{element[1:].split('_')[0]}"
            value = f"{container}Of<{scope.element(type_)}>({element}{copies})"
        elif type_.enum:
            choices = type_.enum.choices
            if scope.holder and scope.holder.origin.set_name != type_.enum.origin.set_name:
                choices = tuple(Choice(choice.value, choice.doc) for choice in choices)
            rows = [row(_choice(choice)) for choice in choices]
            wanted = f"k{owner}Type"
            value = f"EnumOf({self.array(f'k{owner}Choices', 'Choice', rows)})"
        else:
            assert type_.struct
            wanted = f"k{camel_case(type_.struct.name)}Type"
            value = f"StructOf<{scope.struct(type_.struct)}>()"
        return self.define(wanted, "constexpr ValueType", f" = {value};")

    def _bounds(self, owner: str, field: Field) -> str:
        suffix = "_float" if field.type.innermost.kind is Kind.FLOAT else ""
        limits = {k: v for k, v in (("min", field.min), ("max", field.max)) if v is not None}
        members = [f".{key}{suffix} = {spelling.number(value)}" for key, value in limits.items()]
        label = "".join(key.capitalize() + _label(value) for key, value in limits.items())
        if field.lengths:
            lengths = "Length" + "Or".join(map(str, field.lengths))[:40]
            rows = [f"    {length}" for length in field.lengths]
            members.append(f".lengths = {self.array(f'k{lengths}', 'int64_t', rows)}")
            label += lengths
        if field.dtypes:
            members.append(f".dtypes = {self._dtypes(owner, field)}")
            label += owner
        if field.versions != ALWAYS:
            members.append(f".versions = {versions(field.versions)}")
            label += f"Since{field.versions.since}"
        if field.zero_code is not None:
            members.append(f".zero_code = {field.zero_code}")
            label += "Zero" + _label(field.zero_code)
        if not members:
            return ""
        return "&" + self.define(
            f"k{label}Bounds", "constexpr Bounds", f" = {{{', '.join(members)}}};"
        )


def row(members: Sequence[str]) -> str:
    """One element of an array: on one line if it fits, else a line for each member."""
    line = f"    {{{', '.join(members)}}}"
    if len(line) < COLUMNS and "\n" not in line:
        return line
    return "    {" + ",\n     ".join(members) + "}"


def designated(members: dict[str, str]) -> list[str]:
    """Empty values are left to their defaults."""
    return [f".{name} = {value}" for name, value in members.items() if value]


def set_members(op_set: OpSet) -> list[str]:
    """The members of an `OpSetDescriptor` that the schema's top-level keys give."""
    operators = [f'.{key} = "{name}"' for key, name in op_set.operators]
    domain = op_set.onnx_domain
    return designated(
        {
            "version": str(op_set.version),
            "onnx_domain": "" if domain is None else layout.string_literal(domain),
            "operators": layout.fill("{", operators, "}", indent=17).lstrip() * bool(operators),
        }
    )


def versions(given: Versions) -> str:
    """Nothing for all versions."""
    members = {"since": str(given.since) * (given.since > 1), "until": str(given.until or "")}
    return f"{{{', '.join(designated(members))}}}" * (given != ALWAYS)


def _choice(choice: Choice) -> list[str]:
    members = [layout.string_literal(choice.value), layout.long_string(choice.doc, 5)]
    if choice.versions != ALWAYS:
        return [*members, versions(choice.versions)]
    return members if choice.doc else members[:1]


def _described(name: str, doc: str, members: dict[str, str]) -> list[str]:
    return designated({"name": f'"{name}"', "doc": layout.long_string(doc, 12), **members})


def _dtype_sets(dtypes: Sequence[str]) -> str:
    sets = [_dtype_set(name) for name in dtypes]
    lines = (" | ".join(sets[i : i + 2]) for i in range(0, len(sets), 2))
    return f" |\n{' ' * 15}".join(lines)


def _dtype_set(name: str) -> str:
    if name in DTYPE_CLASSES and name != "bool":
        return f"k{name.capitalize()}DTypes"
    return f"DTypeBit({spelling.dtype_constant(name)})"


def _label(value: object) -> str:
    """A value as part of an identifier."""
    if isinstance(value, int | float):
        return camel_case(str(value).replace("-", " minus ").replace(".", " point "))
    return camel_case(str(value))
