"""The compiled code of one schema file: its checks, rules and bodies, and their functions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from opforge_codegen import names
from opforge_codegen.emit.cpp.compiled import blocks
from opforge_codegen.emit.cpp.compiled.function import FunctionWriter, cpp_type, string_constant
from opforge_codegen.model import Enum, Input, InputKind, Op, Struct
from opforge_codegen.rules import types
from opforge_codegen.rules.checker import CheckedRules
from opforge_codegen.rules.tree import Routine

HEADER = "opforge/rule/rule.h"
CPP_RULE_HEADER = "opforge/rule/cpp_rule.h"


@dataclass
class ShardCode:
    """C++ for a namespace inside `opforge::rule`, and the function of each op and struct in it."""

    text: str = ""
    rules: dict[str, str] = field(default_factory=dict)
    bodies: dict[str, str] = field(default_factory=dict)
    checks: dict[str, str] = field(default_factory=dict)


def emit(checked: CheckedRules, structs: Iterable[Struct], ops: Iterable[Op]) -> ShardCode:
    writer, code = _ShardWriter(), ShardCode()
    for struct in structs:
        if struct in checked.checks:
            code.checks[struct.name] = writer.entry(checked.checks[struct], struct.name, "Check")
    for op in ops:
        name = ".".join(names.op_path(op))
        if op.cpp_rule:
            code.rules[op.name] = writer.define(name, "Rule", "Context& context", _cpp_thunk(op))
        else:
            code.rules[op.name] = writer.entry(checked.rules[op], name, "Rule")
        if op in checked.bodies:
            code.bodies[op.name] = writer.entry(checked.bodies[op], name, "Body")
    code.text = writer.finish()
    return code


def cpp_prototype(op: Op) -> str:
    """The declaration of the function that `rule: {cpp: ...}` names."""
    parameters = [
        f"{_cpp_input(input_)[0]} {names.cpp_parameter(input_.name)}" for input_ in op.inputs
    ]
    if op.attrs:
        parameters.append(f"const {names.cpp_struct(op.attrs)}& attrs")
    declaration = f"absl::StatusOr<::opforge::Type> {op.cpp_rule}({', '.join(parameters)});"
    return "\n".join(blocks.wrap(declaration, ""))


def _cpp_input(input_: Input) -> tuple[str, str]:
    """The type in which a C++ rule gets an input, and the function that fetches it."""
    if input_.kind is InputKind.TUPLE:
        return "std::span<const ::opforge::TensorType* const>", "TupleInput"
    if input_.kind is InputKind.ANY:
        return "const ::opforge::Type&", "AnyInput"
    if input_.optional:
        return "const ::opforge::TensorType*", "OptionalInput"
    return "const ::opforge::TensorType&", "TensorInput"


def _cpp_thunk(op: Op) -> list[str]:
    arguments = [f"{_cpp_input(input_)[1]}({i})" for i, input_ in enumerate(op.inputs)]
    if op.attrs:
        arguments.append(f"*context.attrs<{names.cpp_struct(op.attrs)}>()")
    function = f"::{names.cpp_namespace(op.origin.set_name)}::rules::{op.cpp_rule}"
    return list(blocks.wrap(f"context.Return(Typed({function}({', '.join(arguments)})));", "  "))


class _ShardWriter:
    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._entry_names: dict[Routine, str] = {}
        self._entries: dict[tuple[str, ...], tuple[str, str]] = {}
        self._function_names: dict[Routine, str] = {}
        self._unwritten: list[Routine] = []
        self._choices: dict[tuple[str, ...], str] = {}

    def entry(self, routine: Routine, name: str, suffix: str) -> str:
        if routine not in self._entry_names:
            parameter, lines = self._writer().entry(routine)
            self._entry_names[routine] = self.define(name, suffix, parameter, lines)
        return self._entry_names[routine]

    def define(self, name: str, suffix: str, parameter: str, lines: list[str]) -> str:
        """Code that is already in the shard, as that of a family often is, is not repeated."""
        key = tuple(lines)
        if key not in self._entries:
            name = self._new_name(names.camel_case(name), suffix)
            self._entries[key] = (name, _definition(f"void {name}({parameter})", lines))
        return self._entries[key][0]

    def finish(self) -> str:
        functions = []
        for routine in self._unwritten:  # Grows as functions turn out to call others.
            parameters, lines = self._writer().function(routine)
            result = "void" if routine.result is types.NONE else cpp_type(routine.result)
            head = f"{result} {self._function_names[routine]}({parameters})"
            functions.append((routine.effects.call_depth, _definition(head, lines)))
        parts = [_choice_table(name, choices) for choices, name in self._choices.items()]
        parts += [text for _, text in sorted(functions, key=lambda pair: pair[0])]
        return "\n\n".join(parts + [text for _, text in self._entries.values()])

    def _writer(self) -> FunctionWriter:
        return FunctionWriter(self._function_name, self._choices_name)

    def _function_name(self, routine: Routine) -> str:
        if routine not in self._function_names:
            self._function_names[routine] = self._new_name(names.camel_case(routine.name), "Fn")
            self._unwritten.append(routine)
        return self._function_names[routine]

    def _choices_name(self, enum: Enum) -> str:
        if enum.values not in self._choices:
            name = self._new_name("k" + names.camel_case(enum.field_name), "Choices")
            self._choices[enum.values] = name
        return self._choices[enum.values]

    def _new_name(self, stem: str, suffix: str) -> str:
        stem = stem if stem[:1].isalpha() else "Some" + stem
        name, number = stem + suffix, 1
        while name in self._taken:
            number += 1
            name = f"{stem}{suffix}{number}"
        self._taken.add(name)
        return name


def _definition(head: str, lines: list[str]) -> str:
    return "\n".join([*blocks.wrap(head + " {", ""), *lines, "}"])


def _choice_table(name: str, choices: tuple[str, ...]) -> str:
    items = ", ".join(map(string_constant, choices))
    return "\n".join(blocks.wrap(f"constexpr Str {name}[] = {{{items}}};", ""))
