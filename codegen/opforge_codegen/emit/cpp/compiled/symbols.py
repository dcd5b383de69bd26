"""The names that the code of one shard shares: its types, tables of choices and functions."""

from __future__ import annotations

from collections.abc import Sequence

from opforge_codegen import names
from opforge_codegen.emit.cpp.compiled import syntax
from opforge_codegen.emit.cpp.compiled.syntax import Code
from opforge_codegen.emit.cpp.layout import string_literal
from opforge_codegen.model import Enum, Origin, Struct
from opforge_codegen.rules import types
from opforge_codegen.rules.tree import Routine
from opforge_codegen.rules.types import Tag, Type

_CPP_TYPES = {
    Tag.BOOL: "bool",
    Tag.TRUTH: "Truth",
    Tag.INT: "Int",
    Tag.FLOAT: "double",
    Tag.NUMBER: "double",
    Tag.DIM: "Dim",
    Tag.REAL: "Scaled",
    Tag.STR: "Str",
    Tag.BYTES: "Str",
    Tag.DTYPE: "DType",
    Tag.TENSOR: "Tensor",
    Tag.ANY: "Tensor",
    Tag.FUNCTION: "Tensor",
    Tag.INDEX_MAP: "const IndexMap*",
    Tag.INT_OR_LIST: "IntOrList",
    Tag.NONE: "None",
    Tag.NOTHING: "None",
    Tag.LIST: "List",
    Tag.TUPLE: "Tuple",
    Tag.OPTIONAL: "Optional",
}


class Symbols:
    """Spells each, and notes what the shard must therefore include, define and declare."""

    def __init__(self) -> None:
        self.origins: set[Origin] = set()
        """Of the structs that are named."""
        self.called: dict[Routine, None] = {}
        self._choices: dict[tuple[str, ...], str] = {}
        self._taken: set[str] = set()

    def struct(self, struct: Struct) -> str:
        self.origins.add(struct.origin)
        return names.cpp_struct(struct)

    def type(self, type_: Type) -> str:
        if type_.struct:
            return f"const {self.struct(type_.struct)}*"
        arguments = f"<{', '.join(map(self.type, type_.parts))}>" if type_.parts else ""
        return _CPP_TYPES[type_.tag] + arguments

    def function(self, routine: Routine) -> str:
        self.called[routine] = None
        return f"{function_namespace(routine.set_name)}::{_function_name(routine)}"

    def function_head(self, routine: Routine, parameters: Sequence[str] = ()) -> Code:
        """Without `parameters`, the head of a declaration."""
        result = "void" if routine.result is types.NONE else self.type(routine.result)
        parameters = parameters or ["Context&", *(self.type(p.type) for p in routine.parameters)]
        return syntax.call(f"{result} {_function_name(routine)}", *parameters)

    def choices(self, enum: Enum) -> str:
        if enum.values not in self._choices:
            name = self.new_name("k" + names.camel_case(enum.field_name), "Choices")
            self._choices[enum.values] = name
        return self._choices[enum.values]

    def choice_tables(self) -> list[Code]:
        return [
            (f"constexpr Str {name}[] = ", syntax.braced([string_constant(c) for c in choices]))
            for choices, name in self._choices.items()
        ]

    def new_name(self, stem: str, suffix: str) -> str:
        stem = stem if stem[:1].isalpha() else "Some" + stem
        name, number = stem + suffix, 1
        while name in self._taken:
            number += 1
            name = f"{stem}{suffix}{number}"
        self._taken.add(name)
        return name


def function_namespace(set_name: str) -> str:
    """Where the functions of a set are, inside `opforge::rule`."""
    return f"functions::{names.cpp_scope_name(set_name)}"


def _function_name(routine: Routine) -> str:
    """Other shards and sets link to it, so it depends on nothing but the function's own name."""
    return routine.name + "_fn"


def string_constant(text: str | bytes) -> str:
    return string_literal(text) + "_s"
