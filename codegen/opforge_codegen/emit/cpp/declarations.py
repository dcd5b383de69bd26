"""The light header of a schema file: its structs, and prototypes of what is written by hand."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from opforge_codegen import names
from opforge_codegen.emit import prose
from opforge_codegen.emit.cpp import layout
from opforge_codegen.emit.cpp.compiled import cpp_rules
from opforge_codegen.emit.cpp.placement import Placement
from opforge_codegen.emit.cpp.spelling import Scope
from opforge_codegen.emit.templating import render_template
from opforge_codegen.model import Enum, Field, Input, InputKind, Kind, Op, OpSet, SchemaFile, Struct

# Each header, with the text that shows it to be needed.
_STANDARD_HEADERS = {
    "cstdint": "int",
    "limits": "std::numeric_limits",
    "optional": "std::optional",
    "span": "std::span",
    "string": "std::string",
    "vector": "std::vector",
}
_RUNTIME_HEADERS = {Kind.EXPR: "opforge/core/tensor.h", Kind.INDEX_MAP: "opforge/core/index_map.h"}


@dataclass(frozen=True)
class _Enum:
    name: str
    enumerators: list[tuple[str, str]]
    alias_of: str = ""


@dataclass(frozen=True)
class _Struct:
    name: str
    comment: str
    enums: list[_Enum]
    members: list[tuple[str, str]]


class Declarations:
    def __init__(self, op_set: OpSet) -> None:
        self._set = op_set
        self._kernel_names = {op.kernel for op in op_set.forms if op.kernel}

    def render(self, file: SchemaFile, placement: Placement) -> str:
        structs = [self._struct(struct) for struct in placement.structs]
        groups = [
            (names.cpp_scope_name(group.name), [_enum(e, None) for e in enums])
            for group in placement.groups
            if (enums := _enums_of(group.fields))
        ]
        kernels = _prototypes((self._kernel(op), op) for op in file.forms if op.kernel)
        rules = _prototypes((cpp_rules.prototype(op), op) for op in file.forms if op.cpp_rule)

        code = " ".join([m for s in structs for _, m in s.members] + [k for _, k in kernels])
        kinds = {f.type.innermost.kind for s in placement.structs for f in s.fields}
        includes = [
            "opforge/core/descriptor.h",
            *(header for kind, header in _RUNTIME_HEADERS.items() if kind in kinds),
            *["opforge/eval/kernel.h"] * bool(kernels),
            *[cpp_rules.HEADER] * bool(rules),
            *placement.includes,
        ]
        return render_template(
            "decl.h.j2",
            source=file.path,
            standard_includes=[header for header, use in _STANDARD_HEADERS.items() if use in code],
            includes=sorted(includes),
            namespace=names.cpp_namespace(self._set.name),
            groups=groups,
            structs=structs,
            prototypes=[(n, p) for n, p in (("kernels", kernels), ("rules", rules)) if p],
        )

    def _scope(self, hidden: set[str], struct: Struct | None = None) -> Scope:
        """A struct of this set hides the namespace of a set of the same name."""
        sets = {other.name for other in self._set.visible_sets()}
        hidden = hidden | {names.cpp_scope_name(name) for name in sets if name in self._set.structs}
        return Scope(self._set.name, hidden, holder=struct, inside=struct)

    def _struct(self, struct: Struct) -> _Struct:
        scope = self._scope({name for name, _ in names.cpp_members(struct)}, struct)
        members = []
        for field in struct.fields:
            notes = " ".join(
                filter(None, ("Required." * field.required, prose.describe_bounds(field)))
            )
            type_ = scope.type(field.type)
            value = (
                f"opforge::Required<{type_}>()"
                if field.required
                else scope.value(field.default, field.type)
            )
            target = f"{type_} {names.cpp_name(field.name)}"
            text = prose.join_sentences(field.doc, notes)
            members.append((layout.comment(text, 2), layout.assignment(target, value, 2)))
        enums = [self._member_enum(enum, struct, scope) for enum in _enums_of(struct.fields)]
        return _Struct(
            names.cpp_scope_name(struct.name), layout.comment(struct.doc), enums, members
        )

    def _member_enum(self, enum: Enum, struct: Struct, scope: Scope) -> _Enum:
        if not enum.shared:
            return _enum(enum, struct)
        path = ["groups", names.cpp_scope_name(enum.owner), names.cpp_enum_name(enum)]
        if enum.origin.set_name != self._set.name:
            path.insert(0, scope.namespace(enum.origin.set_name))
        return _Enum(names.cpp_enum_name(enum, struct), [], alias_of="::".join(path))

    def _kernel(self, op: Op) -> str:
        inputs = [names.cpp_parameter(item.name) for item in op.inputs]
        parameters = [
            f"{kernel_input(i)[0]} {name}" for i, name in zip(op.inputs, inputs, strict=True)
        ]
        if op.attrs:
            name = names.cpp_scope_name(op.attrs.name)
            scope = self._scope({name} if name in self._kernel_names or name in inputs else set())
            parameters.append(f"const {scope.struct(op.attrs)}& attrs")
        return layout.fill(f"absl::Status {op.kernel}(", [*parameters, "Results& results"], ");")


def kernel_input(item: Input) -> tuple[str, str]:
    """The type in which a kernel gets an input, and the method of KernelCall that fetches it."""
    if item.kind is InputKind.FUNCTION:
        type_, infix = "Callable", "function_"
    else:
        type_, infix = ("Tensor", "") if item.holds_only_tensors else ("Datum", "datum_")
    if item.kind in (InputKind.TUPLE, InputKind.ANY):
        return f"std::span<const {type_}>", f"{infix}tuple_input"
    if item.optional:
        return f"const {type_}*", f"optional_{infix}input"
    return f"const {type_}&", f"{infix}input"


def _enums_of(fields: Iterable[Field]) -> list[Enum]:
    return [enum for field in fields if (enum := field.type.innermost.enum)]


def _enum(enum: Enum, struct: Struct | None) -> _Enum:
    indent = 4 if struct else 2
    enumerators = [
        (layout.comment(c.doc, indent), names.cpp_enumerator(c.value)) for c in enum.choices
    ]
    return _Enum(names.cpp_enum_name(enum, struct), enumerators)


def _prototypes(declared: Iterable[tuple[str, Op]]) -> list[tuple[str, str]]:
    """Each prototype once, under a comment that names its ops."""
    users: dict[str, list[str]] = {}
    for prototype, op in declared:
        users.setdefault(prototype, []).append(
            op.name + f" before version {op.until}" * op.is_earlier
        )
    return [(layout.comment(f"For {', '.join(ops)}."), code) for code, ops in users.items()]
