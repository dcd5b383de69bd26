"""`rule: {cpp: Name}`: the declaration of the function, and the code that calls it."""

from __future__ import annotations

from opforge_codegen import names
from opforge_codegen.emit.cpp.compiled import syntax
from opforge_codegen.emit.cpp.compiled.symbols import Symbols
from opforge_codegen.emit.cpp.compiled.syntax import Code, call
from opforge_codegen.model import Input, InputKind, Op

HEADER = "opforge/rule/cpp_rule.h"


def prototype(op: Op) -> str:
    parameters = [f"{_passed(item)[0]} {names.cpp_parameter(item.name)}" for item in op.inputs]
    if op.attrs:
        parameters.append(f"const {names.cpp_struct(op.attrs)}& attrs")
    head = call(f"absl::StatusOr<::opforge::Type> {op.cpp_rule}", *parameters)
    return "\n".join(syntax.lines((head, ";")))


def statement(op: Op, symbols: Symbols) -> Code:
    arguments = [f"{_passed(item)[1]}({i})" for i, item in enumerate(op.inputs)]
    if op.attrs:
        arguments.append(f"*context.attrs<{symbols.struct(op.attrs)}>()")
    function = f"::{names.cpp_namespace(op.origin.set_name)}::rules::{op.cpp_rule}"
    return call("context.Return", call("Typed", call(function, *arguments))), ";"


def _passed(item: Input) -> tuple[str, str]:
    """The type in which a C++ rule gets an input, and the function that fetches it."""
    if item.kind is InputKind.TUPLE and item.holds_only_tensors:
        return "std::span<const ::opforge::TensorType* const>", "TupleInput"
    if item.kind is InputKind.TUPLE:
        return "std::span<const ::opforge::Type>", "AnyTupleInput"
    if item.kind is InputKind.ANY or not item.holds_only_tensors:
        return "const ::opforge::Type&", "AnyInput"
    is_function = item.kind is InputKind.FUNCTION
    type_, fetch = ("FuncType", "FunctionInput") if is_function else ("TensorType", "TensorInput")
    if item.optional:
        return f"const ::opforge::{type_}*", fetch
    return f"const ::opforge::{type_}&", "*" + fetch
