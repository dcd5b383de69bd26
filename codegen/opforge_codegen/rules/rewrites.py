"""Checks a rewrite: its pattern, its replacement over the pattern's names, and its examples."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from opforge_codegen.diagnostics import Snippet, suggest
from opforge_codegen.loader.examples import BadExample, locate, parse_example
from opforge_codegen.loader.operands import BadOperand, OperandReader, read_arguments
from opforge_codegen.model import (
    Argument,
    CallSpec,
    Field,
    ItemSpec,
    Kind,
    Op,
    Operand,
    ParameterSpec,
    Rewrite,
    RewriteExample,
)
from opforge_codegen.rules import returns, routines, tree, types
from opforge_codegen.rules.context import Context, Role
from opforge_codegen.rules.expressions import Checker
from opforge_codegen.rules.library import SetLibrary
from opforge_codegen.rules.patterns import FieldName, Form, Part, Pattern, PatternChecker
from opforge_codegen.rules.tree import Routine


@dataclass(frozen=True)
class Instance:
    """A pattern filled in by an example. Within `results`, each free name is a ParameterSpec."""

    example: RewriteExample
    given: Mapping[str, Operand]
    results: tuple[Operand, ...]


@dataclass(frozen=True)
class Variant:
    """A rewrite for one row of its `each`, whose ops are `aliases`."""

    aliases: dict[str, Op]
    pattern: Pattern
    replacement: Routine
    instances: list[Instance]


def check(rewrite: Rewrite, library: SetLibrary) -> list[Variant]:
    """Those of its variants that have no errors."""
    diagnostics, variants = library.diagnostics, []
    match, replace = (
        routines.parse(code, diagnostics) for code in (rewrite.match, rewrite.replace)
    )
    if match is None or replace is None:
        return []
    for row in rewrite.each or [{}]:
        aliases = _aliases(row, library)
        if aliases is not None and (variant := _variant(rewrite, aliases, match, replace, library)):
            variants.append(variant)
    for example in rewrite.examples if len(variants) == len(rewrite.each or [{}]) else ():
        if not any(_is_for(example, v.aliases) for v in variants):
            diagnostics.error(example.location, "this example names ops that 'each' does not list")
    return variants


def _aliases(row: dict[str, Snippet], library: SetLibrary) -> dict[str, Op] | None:
    aliases = {}
    for alias, name in row.items():
        found = library.op(name.text, None)
        if isinstance(found, str):
            library.diagnostics.error(name.start, found)
            return None
        aliases[alias] = found
    return aliases


def _variant(
    rewrite: Rewrite,
    aliases: dict[str, Op],
    match: Sequence[ast.stmt],
    replace: Sequence[ast.stmt],
    library: SetLibrary,
) -> Variant | None:
    diagnostics = library.diagnostics
    context = Checker(Role.PATTERN, library, op_aliases=aliases)
    checker = PatternChecker(context)
    if not routines.passes(context, rewrite.match, diagnostics, lambda: checker.check(match)):
        return None
    pattern = checker.pattern
    routine = Routine(rewrite.name, rewrite.replace, library.op_set.name)
    inner = Checker(Role.REPLACEMENT, library, op_aliases=aliases)

    def check_replacement() -> None:
        _give_names(inner, routine, pattern)
        inner.result = returns.required(inner.role, None)
        inner.num_results = len(pattern.results)
        routines.check_block(inner, routine, replace)

    routines.passes(inner, rewrite.replace, diagnostics, check_replacement)
    instances = []
    for example in rewrite.examples:
        try:
            if _is_for(example, aliases):
                instances.append(_instance(example, pattern, aliases, library))
        except BadExample as bad:
            diagnostics.error(bad.location, bad.message)
    return Variant(aliases, pattern, routine, instances)


def _give_names(context: Context, routine: Routine, pattern: Pattern) -> None:
    for name, part in pattern.values.items():
        if part.input:
            input_ = dataclasses.replace(part.input, optional=part.form is Form.OPTIONAL_NAME)
            routines.give_input(context, routine, name, input_, part.index)
        else:
            type_ = types.result_of(part.op) if part.op else types.TENSOR
            routines.give(context, routine, name, tree.Input(type_, part.index))
    context.field_groups = {group: {} for group in pattern.groups}
    for name, bound in pattern.fields.items():
        assert bound.part.op and bound.part.op.attrs
        attrs = tree.Attrs(types.struct_type(bound.part.op.attrs), bound.part.index)
        value = tree.Member(types.of_field(bound.field.type), attrs, bound.field)
        group, _, member = name.rpartition(".")
        if group:
            context.field_groups[group][member] = value
        else:
            routines.give(context, routine, name, value)


def _is_for(example: RewriteExample, aliases: dict[str, Op]) -> bool:
    """An example that gives a name of `each` is only for that op."""
    chosen = [(aliases[g.name], g.text.text) for g in example.given if g.name in aliases]
    return all(name in (op.name, op.name.partition(".")[2]) for op, name in chosen)


def _instance(
    example: RewriteExample, pattern: Pattern, aliases: dict[str, Op], library: SetLibrary
) -> Instance:
    def find_op(name: str) -> Op | None:
        found = library.op(name, None) if name in library.op_names() else ""
        return None if isinstance(found, str) else found

    free = {name: part for name, part in pattern.values.items() if part.input}
    values: dict[str, Operand] = {}
    fields: dict[str, Argument] = {}
    for given in example.given:
        name, text = given.name, given.text
        try:
            if name in free:
                values[name] = OperandReader(find_op).input(parse_example(text))
            elif name in pattern.fields:
                fields[name] = _field_value(text, pattern.fields[name].field)
            elif name not in aliases and not (aliases and name.partition(".")[0] in pattern.groups):
                hint = suggest(name, [*free, *pattern.fields])
                raise BadExample(given.location, f"the pattern does not bind '{name}'{hint}")
        except BadOperand as bad:
            raise BadExample(locate(text, bad), bad.message) from None
    lacking = [n for n, part in free.items() if part.form is Form.NAME and values.get(n) is None]
    lacking += [n for n, f in pattern.fields.items() if f.field.required and n not in fields]
    if lacking:
        raise BadExample(example.location, f"this example lacks {', '.join(map(repr, lacking))}")
    operands: dict[Part, Operand] = {}
    for part in pattern.parts:
        operands[part] = _operand(part, [operands[c] for c in part.children], values, fields)
    present = {name: value for name, value in values.items() if value is not None}
    return Instance(example, present, tuple(operands[result] for result in pattern.results))


def _field_value(text: Snippet, field: Field) -> Argument:
    is_word = field.type.innermost.kind in (Kind.ENUM, Kind.STR) and text.text[:1] not in "\"'["
    if is_word and text.text != "None":
        return text.text
    return read_arguments([(field.name, parse_example(text))], (field,), "")[field.name]


def _operand(
    part: Part, children: list[Operand], values: dict[str, Operand], fields: dict[str, Argument]
) -> Operand:
    if part.op:
        arguments: dict[str, Argument] = {}
        for field, value in part.fields.items():
            if not isinstance(value, FieldName):
                arguments[field.name] = value
            elif value.name in fields:
                arguments[field.name] = fields[value.name]
        return CallSpec(part.op, tuple(children), arguments)
    if part.form is Form.OUTPUT:
        return ItemSpec(children[0], part.output)
    if part.form is Form.TUPLE:
        return tuple(children)
    is_given = part.input and values.get(part.name) is not None
    return ParameterSpec(part.name) if is_given else part.constant
