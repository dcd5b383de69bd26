"""What only a body can do: call ops, and make constants."""

from __future__ import annotations

import ast

from opforge_codegen.model import Field, Input, InputKind, Kind, Op
from opforge_codegen.names import python_name
from opforge_codegen.rules import arguments, conversions, intrinsics, operators, tree, types
from opforge_codegen.rules.context import Context
from opforge_codegen.rules.tree import Const, Effect, Expr
from opforge_codegen.rules.types import ANY, Tag, Type

_DEFAULT_DTYPES = {
    types.BOOL: "bool",
    types.INT: "int32",
    types.DIM: "int32",
    types.FLOAT: "float32",
    types.NUMBER: "float32",
    types.NOTHING: "float32",
}


def op_name(context: Context, node: ast.expr) -> str | None:
    """`nn.relu` for `ops.nn.relu`."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name) or node.id != "ops" or "ops" in context.scope.bindings:
        return None
    return ".".join(reversed(parts))


def resolve(context: Context, node: ast.Call, name: str) -> tuple[Op, str]:
    """The form that a call means, and what messages call it. `name` follows `ops.`."""
    if isinstance(node.func, ast.Name):
        op = context.op_aliases[name]
        return op, f"ops.{op.name}"
    found = context.library.op(name, context.version)
    if isinstance(found, str):
        context.refuse(node, found)
    return found, f"ops.{name}"


def parameters(op: Op) -> tuple[dict[str, Input], dict[str, Field], list[str]]:
    """The inputs and the fields of an op by their keywords, and those that may be left out."""
    inputs = {python_name(input_.name): input_ for input_ in op.inputs}
    fields = {python_name(field.name): field for field in op.fields}
    optional = [key for key, input_ in inputs.items() if input_.optional]
    return inputs, fields, optional + [key for key, field in fields.items() if not field.required]


def call(context: Context, node: ast.Call, name: str) -> Expr:
    context.require_effects(node, f"ops.{name}()", Effect.BUILDS)
    op, callee = resolve(context, node, name)
    inputs, fields, optional = parameters(op)
    node, passed_on = _without_groups(context, node, callee, fields)
    given = arguments.bind(context, node, callee, [*inputs, *fields], [*optional, *passed_on])

    def check(key: str) -> tuple[str, Expr]:
        what = f"'{key}' of {callee}()"
        if key in given:
            require_version(context, given[key], op, inputs.get(key) or fields[key], what)
        if key in inputs:
            return key, _input(context, given[key], inputs[key], what)
        if key in given:
            value = context.value(given[key], types.of_field(fields[key].type))
            return key, field_value(context, given[key], value, fields[key], what)
        return key, field_value(context, node, passed_on[key], fields[key], what)

    values = dict(context.each({**given, **dict.fromkeys(passed_on)}, check))
    context.effects.ops.add(op)
    return tree.CallOp(
        types.result_of(op),
        op,
        [values.get(key, tree.NONE_VALUE) for key in inputs],
        [(field.name, values[key]) for key, field in fields.items() if key in values],
    )


def require_version(
    context: Context, node: ast.expr, op: Op, parameter: Input | Field, what: str
) -> None:
    """Refuses an input or field that the meant version of the op's set does not have yet."""
    version = context.library.version_of(op, context.version)
    if version < parameter.versions.since:
        where = f"version {parameter.versions.since} of {op.origin.set_name}"
        context.refuse(node, f"{what} came with {where}, but this code means version {version}")


def _without_groups(
    context: Context, node: ast.Call, callee: str, fields: dict[str, Field]
) -> tuple[ast.Call, dict[str, Expr]]:
    """The call without each `**name` that a pattern bound, and the fields that those hold."""
    keywords, passed_on = [], {}
    for keyword in node.keywords:
        match keyword:
            case ast.keyword(arg=None, value=ast.Name(id=name)) if name in context.field_groups:
                if key := min(context.field_groups[name].keys() - fields.keys(), default=None):
                    context.refuse(keyword, f"**{name} holds '{key}', which {callee}() lacks")
                passed_on.update(context.field_groups[name])
            case _:
                keywords.append(keyword)
    return ast.copy_location(ast.Call(node.func, node.args, keywords), node), passed_on


def output_names(type_: Type) -> list[str]:
    """The attributes that the result of a call has for its op's outputs."""
    return [python_name(output.name) for output in type_.op.outputs] if type_.op else []


def output(result: Expr, index: int) -> Expr:
    assert result.type.op
    declared, position = result.type.op.outputs[index], tree.integer(index)
    if declared.is_tuple:
        return intrinsics.OUTPUTS_FROM(result, position)
    return intrinsics.OUTPUT(result, position, Const(types.STR, declared.name))


def const(context: Context, node: ast.Call) -> Expr:
    context.require_effects(node, "const()", intrinsics.MAKE_CONSTANT.effects)
    given = arguments.bind(context, node, "const", ("value", "dtype"), ("dtype",))
    value = operators.sequence(context.checked(given["value"]))
    element = value.type
    while element.tag is Tag.LIST:
        element = element.element
    if element not in _DEFAULT_DTYPES:
        context.mismatch(given["value"], value, "a constant must be a number or a list of them")
    dtype: Expr = Const(types.DTYPE, _DEFAULT_DTYPES[element])
    if "dtype" in given:
        dtype = context.typed(given["dtype"], types.DTYPE, "'dtype' of const()")
    return intrinsics.MAKE_CONSTANT(value, dtype)


def _input(context: Context, node: ast.expr, input_: Input, what: str) -> Expr:
    value = context.value(node)
    found = types.present(value.type)
    if found in (types.INT, types.FLOAT, types.NUMBER, types.DIM, types.BOOL):
        context.refuse(node, f"{what} must be a tensor, not {found}; make one with const()")
    if input_.kind is InputKind.TUPLE and found.tag is Tag.TENSOR:
        context.refuse(node, f"{what} must be a tuple or list of tensors, not one Tensor")
    wanted = types.TENSOR if input_.kind is InputKind.TENSOR else ANY
    if types.present(types.of_input(input_)) is types.FUNCTION:
        wanted = types.FUNCTION
    return context.converted(
        node, value, types.optional(wanted) if input_.optional else wanted, what
    )


def field_value(context: Context, node: ast.expr, value: Expr, field: Field, what: str) -> Expr:
    """Checks what a call gives for a field."""
    wanted = types.of_field(field.type)
    if types.present(wanted) is types.BOOL and operators.integer_constant(value) in (0, 1):
        value = Const(types.BOOL, operators.integer_constant(value) == 1)
    if field.type.innermost.kind is Kind.ENUM and not isinstance(value, Const):
        # Which choice a str holds is checked when the call is built.
        wanted = types.stored(wanted)
    _check_bounds(context, node, field, value, what)
    if field.type.innermost.kind is Kind.INDEX_MAP and conversions.convert(value, types.STR):
        return value
    return context.converted(node, value, wanted, what)


def _check_bounds(context: Context, node: ast.expr, field: Field, value: Expr, what: str) -> None:
    """Checks a literal against the field's bounds. The runtime checks other values."""
    items = value.items if isinstance(value, tree.Display) else [value]
    if isinstance(value, tree.Display) and field.lengths and len(items) not in field.lengths:
        lengths = " or ".join(map(str, field.lengths))
        context.refuse(node, f"{what} must have {lengths} items, not {len(items)}")
    for item in items:
        if isinstance(item, Const) and isinstance(item.value, int | float):
            if field.min is not None and item.value < field.min:
                context.refuse(node, f"{what} must be at least {field.min}, not {item.value}")
            if field.max is not None and item.value > field.max:
                context.refuse(node, f"{what} must be at most {field.max}, not {item.value}")
