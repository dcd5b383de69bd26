"""The built-in functions on dims, shapes and tensors."""

from __future__ import annotations

import ast
from functools import partial

from opforge_codegen.rules import arguments, conditions, conversions, intrinsics, operators, types
from opforge_codegen.rules.arguments import by_signature, only_argument
from opforge_codegen.rules.context import Context
from opforge_codegen.rules.python_builtins import Builtin, by_signatures
from opforge_codegen.rules.tree import Expr, Intrinsic
from opforge_codegen.rules.types import DIM, DTYPE, INT, INTS, SHAPE, STR, TENSOR, Tag


def _require_types(context: Context, node: ast.Call) -> None:
    if context.role.builds:
        what = f"a {context.role.value} gives values, not types"
        context.refuse(node, f"{what}: make them with ops.* and const()")


def _tensor(context: Context, node: ast.Call) -> Expr:
    _require_types(context, node)
    given = arguments.bind(context, node, "Tensor", ("shape", "dtype"))

    def check(name: str) -> Expr:
        place = given[name]
        if name == "dtype":
            return context.typed(place, DTYPE, "'dtype' of Tensor()")
        # An unknown rank is spelt out, so that a field which may be None is not taken for one.
        wanted = types.optional(SHAPE) if _may_say_none(place) else SHAPE
        return context.typed(place, wanted, "'shape' of Tensor()")

    shape, dtype = context.each(("shape", "dtype"), check)
    is_optional = shape.type.tag is Tag.OPTIONAL
    return (intrinsics.MAYBE_UNRANKED if is_optional else intrinsics.MAKE_TENSOR)(shape, dtype)


def _may_say_none(node: ast.expr) -> bool:
    if isinstance(node, ast.IfExp):
        return _may_say_none(node.body) or _may_say_none(node.orelse)
    return isinstance(node, ast.Constant) and node.value is None


def _container(name: str, intrinsic: Intrinsic, context: Context, node: ast.Call) -> Expr:
    _require_types(context, node)
    return conversions.retyped(by_signature(name, intrinsic, context, node), types.ANY_KIND)


def _dtype(context: Context, node: ast.Call) -> Expr:
    if len(node.args) == 1 and isinstance(node.args[0], ast.Constant) and not node.keywords:
        return context.typed(node.args[0], DTYPE, "the argument of DType()")
    return by_signature("DType", intrinsics.TO_DTYPE, context, node)


def _ceil_div(context: Context, node: ast.Call) -> Expr:
    given = arguments.bind(context, node, "ceil_div", ("a", "b"))
    nodes = [given["a"], given["b"]]
    values = context.values(nodes)
    type_ = DIM if any(value.type is DIM for value in values) else INT
    operands = context.each(
        zip(nodes, values, strict=True),
        lambda pair: context.converted(*pair, type_, "an argument of ceil_div()"),
    )
    return intrinsics.CEIL_DIV(*operands)


def _known(context: Context, node: ast.Call) -> Expr:
    argument = only_argument(context, node, "known")
    value = operators.sequence(context.value(argument))
    if value.type in (INT, INTS, types.FLOAT):
        return value
    wide, narrow = conditions.knowable(value.type)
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
        what = context.typed(given["what"], STR, "'what' of unify()")
        return intrinsics.UNIFY_BLAMING(*operands, what)
    return intrinsics.UNIFY(*operands)


def _value(context: Context, node: ast.Call) -> Expr:
    argument = only_argument(context, node, "value")
    tensor = context.value(argument)
    element = tensor.type.elements or types.NUMBER
    tensor = context.converted(argument, tensor, TENSOR, "the argument of value()")
    read = intrinsics.INT_VALUE if element is INT else intrinsics.FLOAT_VALUE
    return read(tensor, gives=types.optional(types.list_of(element)))


def _certainly(context: Context, node: ast.Call) -> Expr:
    test = conditions.test(context, only_argument(context, node, "certainly"))
    return conditions.outcome(test.value, certain=True)


def _fail(context: Context, node: ast.Call) -> Expr:
    context.refuse(node, "fail() gives no value, so it must be a statement of its own")


BUILTINS: dict[str, Builtin] = {
    "Tensor": _tensor,
    "DType": _dtype,
    "ceil_div": _ceil_div,
    "known": _known,
    "unify": _unify,
    "value": _value,
    "certainly": _certainly,
    "fail": _fail,
    "Sequence": partial(_container, "Sequence", intrinsics.MAKE_SEQUENCE),
    "Optional": partial(_container, "Optional", intrinsics.MAKE_OPTIONAL),
    **by_signatures(
        expect=intrinsics.EXPECT,
        has_type=intrinsics.HAS_TYPE,
        has_rank=intrinsics.HAS_RANK,
        is_sequence=intrinsics.IS_SEQUENCE,
        is_optional=intrinsics.IS_OPTIONAL,
        join=intrinsics.EITHER,
        is_constant=intrinsics.IS_CONSTANT,
        int_value=intrinsics.INT_VALUE,
        elements=intrinsics.ELEMENTS,
        real_elements=intrinsics.REAL_ELEMENTS,
        wrap_axis=intrinsics.WRAP_AXIS,
        broadcast=intrinsics.BROADCAST,
        same_shape=intrinsics.SAME_SHAPE,
        relayout=intrinsics.RELAYOUT,
        map_shape=intrinsics.MAP_SHAPE,
        slice_start=intrinsics.SLICE_START,
        slice_count=intrinsics.SLICE_COUNT,
        padding_at=intrinsics.PADDING_AT,
    ),
}
