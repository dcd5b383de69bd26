"""Checks one whole routine: a rule, a body, a struct's check or a function."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from opforge_codegen.diagnostics import Diagnostics, Snippet
from opforge_codegen.loader.scalars import parse_python
from opforge_codegen.model import Input, InputKind, Op, Struct
from opforge_codegen.names import python_name
from opforge_codegen.rules import (
    conversions,
    intrinsics,
    returns,
    statements,
    tree,
    type_annotations,
    types,
)
from opforge_codegen.rules.context import Context, Function, RefusedError, Role, TooLargeError
from opforge_codegen.rules.scope import Binding
from opforge_codegen.rules.tree import Expr, Routine, Statement, Variable


def parse(snippet: Snippet, diagnostics: Diagnostics) -> list[ast.stmt] | None:
    try:
        module = parse_python(snippet.text, "exec")
        assert isinstance(module, ast.Module)
        return module.body
    except SyntaxError as error:
        place = snippet.locate_character(error.lineno or 1, max((error.offset or 1) - 1, 0))
        diagnostics.error(place, f"this is not valid Python: {error.msg}")
    return None


def passes(
    context: Context, snippet: Snippet, diagnostics: Diagnostics, check: Callable[[], None]
) -> bool:
    """Runs `check`, reports its errors, and says whether it found none."""
    try:
        check()
    except RefusedError:
        context.spoilt = True
    except (TooLargeError, RecursionError):
        diagnostics.error(snippet.start, f"this {context.role.value} is too large to be checked")
        return False
    for node, message in context.errors:
        place = snippet.locate(getattr(node, "lineno", 1), getattr(node, "col_offset", 0))
        diagnostics.error(place, message)
    return not context.errors and not context.spoilt


def check_entry(
    context: Context, routine: Routine, nodes: Sequence[ast.stmt], owner: Op | Struct
) -> None:
    """Checks code whose variables are an op's inputs and fields, or a struct's fields."""
    op, struct = (owner, owner.attrs) if isinstance(owner, Op) else (None, owner)
    if op and context.role is Role.ELEMENTS:
        give(context, routine, "result", intrinsics.RESULT(gives=types.result_of(op)))
    for index, input_ in enumerate(op.inputs if op else ()):
        give_input(context, routine, python_name(input_.name), input_, index)
    if struct:
        attrs = Variable("attrs", types.struct_type(struct))
        routine.given.append(tree.Assign(attrs, tree.Attrs(attrs.type)))
        for field in owner.fields:
            value = tree.Member(types.of_field(field.type), tree.read(attrs), field)
            give(context, routine, python_name(field.name), value)
    context.result = returns.required(context.role, op)
    check_block(context, routine, nodes)


def give(context: Context, routine: Routine, name: str, value: Expr) -> None:
    """Gives a name its value before the routine starts."""
    routine.given.append(tree.Assign(context.declare(name, value.type), value))


def give_input(context: Context, routine: Routine, name: str, input_: Input, index: int) -> None:
    type_ = held = types.of_input(input_)
    # A tuple is held whole, as it may have no type yet, and is only opened where it is read.
    if input_.kind is InputKind.TUPLE:
        held = types.optional(types.ANY) if input_.optional else types.ANY
    variable = context.storage(name, held)
    context.scope.bind(name, Binding(variable, type_, held))
    routine.given.append(tree.Assign(variable, tree.Input(held, index)))


def check_function(context: Context, function: Function, node: ast.FunctionDef) -> None:
    signature = node.args
    for extra in (*node.decorator_list, signature.vararg, signature.kwarg):
        if extra:
            context.refuse(extra, "a function has no decorators, *args or **kwargs")
    positional = [*signature.posonlyargs, *signature.args]
    padding: list[ast.expr | None] = [None] * (len(positional) - len(signature.defaults))
    defaults = [*padding, *signature.defaults, *signature.kw_defaults]
    function.positional = len(positional)

    def read_parameter(pair: tuple[ast.arg, ast.expr | None]) -> None:
        parameter, default = pair
        name = parameter.arg
        if name in function.parameter_types:
            context.refuse(parameter, f"the parameter '{name}' is given twice")
        if not parameter.annotation:
            context.refuse(parameter, f"the parameter '{name}' needs a type, as in '{name}: int'")
        type_ = type_annotations.annotation(context, parameter.annotation)
        function.parameter_types[name] = type_
        if default:
            function.defaults[name] = context.typed(default, type_, f"the default of '{name}'")

    context.each(zip([*positional, *signature.kwonlyargs], defaults, strict=True), read_parameter)
    routine = function.routine
    routine.parameters = [context.declare(*item) for item in function.parameter_types.items()]
    if node.returns:
        context.result = type_annotations.annotation(context, node.returns)
    check_block(context, routine, node.body)


def check_block(context: Context, routine: Routine, nodes: Sequence[ast.stmt]) -> None:
    routine.effects = context.effects
    body, end = statements.block(context, nodes, context.scope)
    routine.statements = body
    result = context.result or types.NOTHING
    for node, statement in context.returns:
        found = statement.value.type
        wider = (
            result if conversions.convert(statement.value, result) else types.join(result, found)
        )
        if not wider:
            context.refuse(node, f"this function returns {result} before, and {found} here")
        result = wider
    routine.result = types.NONE if result is types.NOTHING else result
    for _, statement in context.returns:
        statement.value = conversions.widen(statement.value, routine.result)
    if end and routine.result is not types.NONE:
        _end_without_return(context, routine, nodes, body)


def _end_without_return(
    context: Context, routine: Routine, nodes: Sequence[ast.stmt], body: list[Statement]
) -> None:
    if routine.result.tag is not types.Tag.OPTIONAL:
        where = "on every path" if context.returns else "a value"
        place = nodes[-1] if nodes else ast.Pass()
        context.refuse(place, f"this {context.role.value} does not return {where}")
    body.append(tree.Return(tree.Const(routine.result, None)))
