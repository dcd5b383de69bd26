"""What only a body can do: call ops, and make constants."""

from __future__ import annotations

import ast

from opforge_codegen.diagnostics import suggest
from opforge_codegen.model import Field, Input, InputKind, Kind
from opforge_codegen.names import python_name
from opforge_codegen.rules import arguments, conversions, operators, tree, types
from opforge_codegen.rules.context import Context, Role
from opforge_codegen.rules.tree import Call, Const, Expr
from opforge_codegen.rules.types import ANY, Tag

CONST = "const()"
"""Stands in a routine's `effects.ops` for making a constant."""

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


def require_body(context: Context, node: ast.Call, what: str) -> None:
    if context.role not in (Role.BODY, Role.FUNCTION):
        context.refuse(node, f"{what} belongs in a body, not in a {context.role.value}")


def call(context: Context, node: ast.Call, name: str) -> Expr:
    require_body(context, node, f"ops.{name}()")
    ops = context.library.ops()
    if name not in ops:
        context.refuse(node, f"there is no op '{name}'{suggest(name, ops)}")
    op, callee = ops[name], f"ops.{name}"
    inputs = {python_name(input_.name): input_ for input_ in op.inputs}
    fields = {python_name(field.name): field for field in op.fields}
    optional = [key for key, input_ in inputs.items() if input_.optional]
    optional += [key for key, field in fields.items() if not field.required]
    given = arguments.bind(context, node, callee, [*inputs, *fields], optional)

    def check(key: str) -> tuple[str, Expr]:
        what = f"'{key}' of {callee}()"
        if key in inputs:
            return key, _input(context, given[key], inputs[key], what)
        return key, _field(context, given[key], fields[key], what)

    values = dict(context.each(given, check))
    context.effects.ops.add(op.name)
    return tree.CallOp(
        ANY,
        op.name,
        [values.get(key, tree.NONE_VALUE) for key in inputs],
        [(field.name, values[key]) for key, field in fields.items() if key in values],
    )


def const(context: Context, node: ast.Call) -> Expr:
    require_body(context, node, CONST)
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
    context.effects.ops.add(CONST)
    return Call(types.TENSOR, "MakeConstant", [value, dtype])


def _input(context: Context, node: ast.expr, input_: Input, what: str) -> Expr:
    value = context.value(node)
    found = types.present(value.type)
    if found in (types.INT, types.FLOAT, types.NUMBER, types.DIM, types.BOOL):
        context.refuse(node, f"{what} must be a tensor, not {found}; make one with const()")
    if input_.kind is InputKind.TUPLE and found.tag is Tag.TENSOR:
        context.refuse(node, f"{what} must be a tuple or list of tensors, not one Tensor")
    wanted = types.TENSOR if input_.kind is InputKind.TENSOR else ANY
    return context.converted(
        node, value, types.optional(wanted) if input_.optional else wanted, what
    )


def _field(context: Context, node: ast.expr, field: Field, what: str) -> Expr:
    wanted = types.of_field(field.type)
    value = context.value(node, wanted)
    if field.type.innermost.kind is Kind.ENUM and not isinstance(value, Const):
        # Which choice a str holds is checked when the call is built.
        wanted = types.stored(wanted)
    _check_bounds(context, node, field, value, what)
    if field.type.innermost.kind is Kind.INDEX_MAP and conversions.convert(value, types.STR):
        return value
    return context.converted(node, value, wanted, what)


def _check_bounds(context: Context, node: ast.expr, field: Field, value: Expr, what: str) -> None:
    """Holds a literal to the field's bounds. Other values are held to them as the call is built."""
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
