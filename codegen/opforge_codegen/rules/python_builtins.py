"""The built-in functions that rules share with Python and its `math` module."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from opforge_codegen.rules import (
    alternatives,
    arguments,
    conditions,
    conversions,
    intrinsics,
    iteration,
    messages,
    operators,
    tree,
    types,
)
from opforge_codegen.rules.arguments import by_signature, only_argument
from opforge_codegen.rules.context import Context
from opforge_codegen.rules.tree import Const, Expr, Intrinsic, Statement
from opforge_codegen.rules.types import BOOL, DIM, FLOAT, INT, NUMBER, REAL, Tag, Type

Builtin = Callable[[Context, ast.Call], Expr]

_PLAIN_NUMBERS = (INT, FLOAT, NUMBER)
_NUMBERS = (*_PLAIN_NUMBERS, DIM, REAL)
_EXTREMES = {
    "min": (intrinsics.MIN, intrinsics.FLOAT_MIN, intrinsics.LEAST),
    "max": (intrinsics.MAX, intrinsics.FLOAT_MAX, intrinsics.GREATEST),
}
"""Of two ints, dims or reals, of two floats, and of a list."""
_ROUNDINGS = {
    "int": (intrinsics.TRUNC, intrinsics.REAL_TRUNC),
    "floor": (intrinsics.FLOOR, intrinsics.REAL_FLOOR),
    "ceil": (intrinsics.CEIL, intrinsics.REAL_CEIL),
    "round": (intrinsics.ROUND, intrinsics.REAL_ROUND),
}


def _number(context: Context, node: ast.expr, name: str) -> Expr:
    value = operators.as_number(context.value(node))
    if value.type not in _NUMBERS:
        context.mismatch(node, value, f"the argument of {name}() must be a number")
    return value


def _numbers(context: Context, node: ast.expr, name: str, allowed: tuple[Type, ...]) -> Expr:
    """A list of numbers. A list of bools, or one that is always empty, counts as one of ints."""
    items = _distinct(context, node) or iteration.items(context, node)
    if items.type.element is BOOL:
        return intrinsics.TO_INTS(items)
    if items.type is types.EMPTY_LIST:
        return conversions.widen(items, types.INTS)
    if items.type.element not in allowed:
        context.mismatch(node, items, f"{name}() takes a list of numbers", types.INTS)
    return items


def _distinct(context: Context, node: ast.expr) -> Expr | None:
    """`set(items)` as the argument of a function to which the order does not matter."""
    if not isinstance(node, ast.Call) or conditions.builtin_name(context, node) != "set":
        return None
    argument = only_argument(context, node, "set")
    items = iteration.items(context, argument)
    if items.type is types.EMPTY_LIST:
        return items
    if items.type.element.tag not in (Tag.INT, Tag.NUMBER, Tag.FLOAT, Tag.STR, Tag.DTYPE):
        context.mismatch(argument, items, "set() takes numbers, strings or dtypes", types.INTS)
    return intrinsics.DISTINCT(items)


def _set(context: Context, node: ast.Call) -> Expr:
    context.refuse(node, "set() can only be the argument of len() or sorted()")


def _len(context: Context, node: ast.Call) -> Expr:
    argument = only_argument(context, node, "len")
    value = _distinct(context, argument) or context.checked(argument)
    if value.type.tag is Tag.TUPLE:
        return tree.after([tree.Evaluate(value)], tree.integer(len(value.type.parts)))
    value = operators.sequence(value)
    if value.type is types.BYTES:
        return intrinsics.BYTE_COUNT(value)
    if value.type.tag not in (Tag.LIST, Tag.STR):
        advice = "; did you mean its .ndim?" if value.type.tag is Tag.TENSOR else ""
        context.refuse(argument, f"{value.type} has no len(){advice}")
    return (intrinsics.LEN if value.type.tag is Tag.LIST else intrinsics.TEXT_LEN)(value)


def _list(name: str, context: Context, node: ast.Call) -> Expr:
    given = arguments.bind(context, node, name, ("iterable",), ("iterable",))
    return iteration.items(context, given["iterable"]) if given else Const(types.EMPTY_LIST, None)


def _extreme(name: str, context: Context, node: ast.Call) -> Expr:
    (exact, of_floats, of_list), single = _EXTREMES[name], len(node.args) == 1
    options = arguments.keywords(context, node, name, ("default",) if single else ())
    if not node.args:
        context.refuse(node, f"{name}() needs a list, or several numbers")
    if not single:
        values = context.each(node.args, lambda n: (n, _number(context, n, name)))
        if {DIM, FLOAT} <= {value.type for _, value in values}:
            values = [(place, conversions.widen(value, REAL)) for place, value in values]
        type_, operands = alternatives.common(context, values, f"the arguments of {name}()")
        if len(operands) == 2:
            return (of_floats if type_ in (FLOAT, NUMBER) else exact)(*operands)
        return of_list(tree.Display(types.list_of(type_), operands))
    setup: list[Statement] = []
    items = _numbers(context, node.args[0], name, _NUMBERS)
    if not options:
        return of_list(items)
    items = tree.reusable(items, setup, "items")
    found = (node, of_list(items))
    default = (options["default"], context.value(options["default"]))
    type_, branches = alternatives.common(context, [found, default], "the items and the default")
    has_items = conditions.truthy(context, node, items)
    return tree.after(setup, tree.Conditional(type_, has_items, *branches))


def _total(name: str, context: Context, node: ast.Call) -> Expr:
    given = arguments.bind(context, node, name, ("iterable", "start"), ("start",))
    items = _numbers(context, given["iterable"], name, _NUMBERS)
    if "start" in given:
        start = _number(context, given["start"], name)
        whole = operators.concatenate(tree.Display(types.list_of(start.type), [start]), items)
        if not whole or whole.type.element not in _NUMBERS:
            context.refuse(node, f"{name}() cannot mix a Dim with a float")
        items = whole
    return (intrinsics.SUM if name == "sum" else intrinsics.PROD)(items)


def _quantified(name: str, context: Context, node: ast.Call) -> Expr:
    argument = only_argument(context, node, name)
    if not isinstance(argument, iteration.Comprehension):
        # `all(xs)` is `all(item for item in xs)`.
        item = ast.copy_location(ast.Name("item", ast.Load()), argument)
        argument = ast.GeneratorExp(item, [ast.comprehension(item, argument, [], 0)])
    return iteration.quantified(context, argument, name == "all")


def _sorted(context: Context, node: ast.Call) -> Expr:
    given = arguments.bind(context, node, "sorted", ("iterable", "reverse"), ("reverse",), 1)
    return sort(context, given["iterable"], given.get("reverse"))


def sort(context: Context, node: ast.expr, reverse: ast.expr | None) -> Expr:
    items = _numbers(context, node, "sorted", _PLAIN_NUMBERS)
    descending = context.typed(reverse, BOOL, "reverse") if reverse else tree.FALSE
    return intrinsics.SORTED(items, descending)


def _abs(context: Context, node: ast.Call) -> Expr:
    value = _number(context, only_argument(context, node, "abs"), "abs")
    return (intrinsics.FLOAT_ABS if value.type in (FLOAT, NUMBER) else intrinsics.ABS)(value)


def _rounded(name: str, context: Context, node: ast.Call) -> Expr:
    value = _number(context, only_argument(context, node, name), name)
    if value.type in (INT, DIM):
        return value
    of_float, of_real = _ROUNDINGS[name]
    return (of_real if value.type is REAL else of_float)(value)


def _float(context: Context, node: ast.Call) -> Expr:
    argument = only_argument(context, node, "float")
    if isinstance(argument, ast.Constant) and argument.value in ("inf", "+inf", "-inf", "nan"):
        return Const(FLOAT, float(argument.value))
    value = _number(context, argument, "float")
    return conversions.widen(value, FLOAT if value.type in _PLAIN_NUMBERS else REAL)


def _bool(context: Context, node: ast.Call) -> Expr:
    return conditions.test(context, only_argument(context, node, "bool")).value


def _str(context: Context, node: ast.Call) -> Expr:
    return tree.Format(types.STR, [messages.shown(context, only_argument(context, node, "str"))])


def _divmod(context: Context, node: ast.Call) -> Expr:
    given = arguments.bind(context, node, "divmod", ("x", "y"))
    a, b = given["x"], given["y"]
    parts = [ast.copy_location(ast.BinOp(a, op, b), node) for op in (ast.FloorDiv(), ast.Mod())]
    return context.value(ast.copy_location(ast.Tuple(list(parts), ast.Load()), node))


def by_signatures(**table: Intrinsic) -> dict[str, Builtin]:
    return {name: partial(by_signature, name, intrinsic) for name, intrinsic in table.items()}


BUILTINS: dict[str, Builtin] = {
    **dict.fromkeys(iteration.LAZY, iteration.as_list),
    **{name: partial(_list, name) for name in ("list", "tuple")},
    **{name: partial(_extreme, name) for name in _EXTREMES},
    **{name: partial(_total, name) for name in ("sum", "prod")},
    **{name: partial(_quantified, name) for name in ("all", "any")},
    **{name: partial(_rounded, name) for name in _ROUNDINGS},
    "len": _len,
    "set": _set,
    "sorted": _sorted,
    "abs": _abs,
    "float": _float,
    "bool": _bool,
    "str": _str,
    "divmod": _divmod,
    **by_signatures(
        gcd=intrinsics.GCD,
        sqrt=intrinsics.SQRT,
        isfinite=intrinsics.IS_FINITE,
        isnan=intrinsics.IS_NAN,
    ),
}
