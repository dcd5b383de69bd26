"""The signatures and docstrings of attrs classes and builders, as a stub file spells them."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from opforge_codegen.emit import prose
from opforge_codegen.model import (
    UNKNOWN_DIM,
    Field,
    FieldType,
    InputKind,
    Kind,
    Op,
    OpSet,
    Struct,
    StructValue,
    Value,
)
from opforge_codegen.names import python_name
from opforge_codegen.packages import used_sets

# What a field takes, from `opforge.typing`, and what it reads back as, from `opforge`.
_TAKES = {
    Kind.INT: "IntLike",
    Kind.INT32: "IntLike",
    Kind.FLOAT: "FloatLike",
    Kind.DTYPE: "DTypeLike",
    Kind.DIM: "DimLike",
    Kind.EXPR: "TensorLike",
    Kind.INDEX_MAP: "IndexMapLike",
}
_GIVES = {Kind.DTYPE: "DType", Kind.EXPR: "Constant", Kind.INDEX_MAP: "IndexMap"}
_INT = FieldType(Kind.INT)
_IMPORTS = {
    "_builtins": "import builtins as _builtins",
    "_typing": "import typing as _typing",
    "_of": "import opforge as _of",
    "_like": "import opforge.typing as _like",
}


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: str
    default: str | None = None


class Stub:
    """Spells types for one stub file, and records what they need imported.

    Everything is imported under a name with a leading underscore, which a schema cannot define.
    `hidden` holds the names that the file defines, and `depth` its packages below the set's own.
    """

    def __init__(self, op_set: OpSet, hidden: Collection[str], depth: int = 0) -> None:
        self._packages = {other.name: other.package for other in used_sets(op_set)}
        self._hidden = hidden
        self._depth = depth
        self._imports: dict[str, str] = {}

    @property
    def imports(self) -> list[str]:
        return sorted(
            self._imports.values(), key=lambda line: (line[0] == "f", "opforge" in line, line)
        )

    def name(self, module: str, name: str) -> str:
        self._imports[module] = _IMPORTS[module]
        return f"{module}.{name}"

    def builtin(self, name: str) -> str:
        return self.name("_builtins", name) if name in self._hidden else name

    def struct(self, struct: Struct) -> str:
        name, owner = python_name(struct.name), struct.origin.set_name
        if owner in self._packages:
            alias, package = f"_{owner}_attrs", self._packages[owner]
        else:
            alias, package = "_attrs", "." * (1 + self._depth)
        self._imports[alias] = f"from {package} import attrs as {alias}"
        return f"{alias}.{name}"

    def takes(self, type_: FieldType) -> str:
        if type_.kind is Kind.INT_OR_LIST:
            return f"{self.takes(_INT)} | {self.takes(FieldType(Kind.LIST, _INT))}"
        if type_.element and type_.kind is Kind.LIST:
            lone = f"{self.takes(_INT)} | " if type_.from_int else ""
            return f"{lone}{self.name('_typing', 'Sequence')}[{self.takes(type_.element)}]"
        if type_.element:
            return f"{self.takes(type_.element)} | None"
        return self.name("_like", _TAKES[type_.kind]) if type_.kind in _TAKES else self.gives(type_)

    def gives(self, type_: FieldType) -> str:
        if type_.kind is Kind.INT_OR_LIST:
            return f"{self.gives(_INT)} | {self.gives(FieldType(Kind.LIST, _INT))}"
        if type_.element and type_.kind is Kind.LIST:
            return f"{self.builtin('tuple')}[{self.gives(type_.element)}, ...]"
        if type_.element:
            return f"{self.gives(type_.element)} | None"
        if type_.enum:
            choices = ", ".join(prose.python_literal(value, type_) for value in type_.enum.values)
            return f"{self.name('_typing', 'Literal')}[{choices}]"
        if type_.struct:
            return self.struct(type_.struct)
        if type_.kind is Kind.DIM:
            return f"{self.builtin('int')} | {self.name('_of', 'Dim')}"
        if type_.kind in _GIVES:
            return self.name("_of", _GIVES[type_.kind])
        return self.builtin("int" if type_.kind is Kind.INT32 else type_.kind.value)

    def field(self, field: Field) -> Parameter:
        default = None
        if not field.required:
            is_literal = _is_literal(field.default, field.type.innermost.kind)
            default = prose.python_literal(field.default, field.type) if is_literal else "..."
        return Parameter(python_name(field.name), self.takes(field.type), default)

    def builder(self, op: Op) -> list[Parameter]:
        inputs = []
        for place, item in enumerate(op.inputs):
            annotation = self.name(
                "_like", "ExprLike" if item.kind is InputKind.TENSOR else "TupleLike"
            )
            if item.kind is InputKind.ANY:
                annotation = f"{self.name('_like', 'ExprLike')} | {annotation}"
            elif item.kind is InputKind.FUNCTION:
                annotation = self.name("_of", "Expr")
            if item.optional:
                annotation += " | None"
            # One that comes before a required input has no default, which keeps both positional.
            default = "None" if place >= op.least_inputs else None
            inputs.append(Parameter(python_name(item.name), annotation, default))
        return inputs + [self.field(field) for field in op.fields]


def parameter_list(parameters: Sequence[Parameter]) -> list[str]:
    """Python has no required positional parameter after an optional one, so `*` goes before it."""
    items: list[str] = []
    seen_default = False
    for parameter in parameters:
        if parameter.default is None and seen_default and "*" not in items:
            items.append("*")
        seen_default |= parameter.default is not None
        item, equals = parameter.name, "="
        if parameter.annotation:
            item, equals = f"{item}: {parameter.annotation}", " = "
        items.append(item if parameter.default is None else f"{item}{equals}{parameter.default}")
    return items


def signature(opening: str, items: Sequence[str], closing: str, indent: int = 0) -> str:
    """On one line if it fits, and otherwise with a line for each item."""
    margin = " " * indent
    line = f"{margin}{opening}({', '.join(items)}){closing}"
    if len(line) <= prose.COLUMNS or not items:
        return line
    lines = "".join(f"{margin}    {item},\n" for item in items)
    return f"{margin}{opening}(\n{lines}{margin}){closing}"


def docstring(doc: str, indent: int, arguments: Sequence[tuple[str, str]] = ()) -> str:
    width = prose.COLUMNS - indent
    lines = prose.wrap_text(doc, width - 3) or [""]
    if arguments:
        lines += ["", "Args:"]
    for name, text in arguments:
        lines += [f"    {line}" for line in prose.wrap_text(f"{name}: {text}", width - 4, "    ")]
    text = "\n".join(lines).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    if len(lines) > 1 or len(text) > width - 6 or text.endswith('"'):
        text += "\n"
    return "\n".join(f"{' ' * indent}{line}".rstrip() for line in f'"""{text}"""'.split("\n"))


def _is_literal(value: Value, kind: Kind) -> bool:
    if isinstance(value, tuple):
        return all(_is_literal(item, kind) for item in value)
    if isinstance(value, float):
        return math.isfinite(value)
    return not isinstance(value, StructValue) and not (kind is Kind.DIM and value == UNKNOWN_DIM)
