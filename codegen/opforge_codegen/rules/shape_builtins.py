"""The built-in functions on dims, shapes and tensors."""

from __future__ import annotations

import ast

from opforge_codegen.rules import arguments, conversions, operators, types
from opforge_codegen.rules.context import Context, Role
from opforge_codegen.rules.python_builtins import Builtin, only_argument, signature
from opforge_codegen.rules.tree import Call, Expr
from opforge_codegen.rules.types import ANY, BOOL, DIM, DTYPE, INT, INTS, SHAPE, STR, TENSOR, Tag

_tensor_of = signature("Tensor", "MakeTensor", TENSOR, shape=SHAPE, dtype=DTYPE)
_dtype_named = signature("DType", "ToDType", DTYPE, name=STR)
_expect_type = signature("expect", "Expect", types.NONE, input=ANY, type=ANY)


def _tensor(context: Context, node: ast.Call) -> Expr:
    if context.role is Role.BODY:
        context.refuse(node, "a body gives values, not types: make them with ops.* and const()")
    return _tensor_of(context, node)


def _dtype(context: Context, node: ast.Call) -> Expr:
    if len(node.args) == 1 and isinstance(node.args[0], ast.Constant) and not node.keywords:
        return context.typed(node.args[0], DTYPE, "the argument of DType()")
    return _dtype_named(context, node)


def _ceil_div(context: Context, node: ast.Call) -> Expr:
    given = arguments.bind(context, node, "ceil_div", ("a", "b"))
    nodes = [given["a"], given["b"]]
    values = context.values(nodes)
    type_ = DIM if any(value.type is DIM for value in values) else INT
    operands = context.each(
        zip(nodes, values, strict=True),
        lambda pair: context.converted(*pair, type_, "an argument of ceil_div()"),
    )
    return Call(type_, "CeilDiv", operands)


def _known(context: Context, node: ast.Call) -> Expr:
    argument = only_argument(context, node, "known")
    value = operators.sequence(context.value(argument))
    if value.type in (INT, INTS):
        return value
    wide, narrow = (SHAPE, INTS) if value.type.tag is Tag.LIST else (DIM, INT)
    return conversions.narrow(
        context.converted(argument, value, wide, "what known() takes"), narrow
    )


def _unify(context: Context, node: ast.Call) -> Expr:
    given = arguments.bind(context, node, "unify", ("a", "b", "what"), ("what",))
    nodes = [given["a"], given["b"]]
    values = [operators.sequence(value) for value in context.values(nodes)]
    type_ = SHAPE if values[0].type.tag is Tag.LIST else DIM
    operands = context.each(
        zip(nodes, values, strict=True),
        lambda pair: context.converted(*pair, type_, "an argument of unify()"),
    )
    if "what" in given:
        operands.append(context.typed(given["what"], STR, "'what' of unify()"))
    return Call(type_, "Unify", operands)


def _value(context: Context, node: ast.Call) -> Expr:
    argument = only_argument(context, node, "value")
    tensor = context.value(argument)
    element = tensor.type.elements or types.NUMBER
    tensor = context.converted(argument, tensor, TENSOR, "the argument of value()")
    helper = "IntValue" if element is INT else "FloatValue"
    return Call(types.optional(types.list_of(element)), helper, [tensor])


def _expect(context: Context, node: ast.Call) -> Expr:
    require_rule(context, node, "expect()")
    return _expect_type(context, node)


def require_rule(context: Context, node: ast.Call, what: str) -> None:
    """Notes that the routine assigns the type of an input."""
    if context.role not in (Role.RULE, Role.FUNCTION):
        context.refuse(node, f"{what} belongs in a rule, not in a {context.role.value}")
    context.effects.expects = True


def _fail(context: Context, node: ast.Call) -> Expr:
    context.refuse(node, "fail() gives no value, so it must be a statement of its own")


BUILTINS: dict[str, Builtin] = {
    "Tensor": _tensor,
    "DType": _dtype,
    "ceil_div": _ceil_div,
    "known": _known,
    "unify": _unify,
    "value": _value,
    "expect": _expect,
    "fail": _fail,
    "has_type": signature("has_type", "HasType", BOOL, input=ANY),
    "int_value": signature("int_value", "IntValue", types.optional(INTS), x=TENSOR),
    "wrap_axis": signature("wrap_axis", "WrapAxis", INT, axis=INT, ndim=INT),
    "broadcast": signature("broadcast", "Broadcast", SHAPE, a=SHAPE, b=SHAPE),
    "same_shape": signature("same_shape", "Unify", SHAPE, a=SHAPE, b=SHAPE),
    "relayout": signature("relayout", "Relayout", SHAPE, shape=SHAPE, src=STR, dst=STR),
    "map_shape": signature("map_shape", "MapShape", SHAPE, index_map=types.INDEX_MAP, shape=SHAPE),
}
