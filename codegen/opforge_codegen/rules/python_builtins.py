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
    iteration,
    messages,
    operators,
    tree,
    types,
)
from opforge_codegen.rules.context import Context
from opforge_codegen.rules.tree import Call, Const, Expr, Statement
from opforge_codegen.rules.types import BOOL, DIM, FLOAT, INT, NUMBER, SCALED, Tag, Type

Builtin = Callable[[Context, ast.Call], Expr]

_REALS = (INT, FLOAT, NUMBER)
_NUMBERS = (*_REALS, DIM)


def only_argument(context: Context, node: ast.Call, name: str) -> ast.expr:
    return arguments.bind(context, node, name, ("x",))["x"]


def _number(context: Context, node: ast.expr, name: str, allowed: tuple[Type, ...]) -> Expr:
    value = operators.as_number(context.value(node))
    if value.type not in allowed:
        context.mismatch(node, value, f"the argument of {name}() must be a number")
    return value


def _numbers(context: Context, node: ast.expr, name: str, allowed: tuple[Type, ...]) -> Expr:
    """A list of numbers. Bools count as ints, and so does nothing at all."""
    items = _distinct(context, node) or iteration.items(context, node)
    if items.type.element is BOOL:
        return Call(types.INTS, "ToInts", [items])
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
    return Call(items.type, "Distinct", [items])


def _set(context: Context, node: ast.Call) -> Expr:
    context.refuse(node, "set() can only be the argument of len() or sorted()")


def _len(context: Context, node: ast.Call) -> Expr:
    argument = only_argument(context, node, "len")
    value = _distinct(context, argument) or context.checked(argument)
    if value.type.tag is Tag.TUPLE:
        return tree.after([tree.Evaluate(value)], tree.integer(len(value.type.parts)))
    value = operators.sequence(value)
    if value.type is types.BYTES:
        return Call(INT, "ByteCount", [value])
    if value.type.tag not in (Tag.LIST, Tag.STR):
        advice = "; did you mean its .ndim?" if value.type.tag is Tag.TENSOR else ""
        context.refuse(argument, f"{value.type} has no len(){advice}")
    return Call(INT, "Len", [value])


def _list(name: str, context: Context, node: ast.Call) -> Expr:
    given = arguments.bind(context, node, name, ("iterable",), ("iterable",))
    return iteration.items(context, given["iterable"]) if given else Const(types.EMPTY_LIST, None)


def _extreme(name: str, context: Context, node: ast.Call) -> Expr:
    helper, single = name.capitalize(), len(node.args) == 1
    options = arguments.keywords(context, node, name, ("default",) if single else ())
    if not node.args:
        context.refuse(node, f"{name}() needs a list, or several numbers")
    if not single:
        values = context.each(node.args, lambda n: (n, _number(context, n, name, _NUMBERS)))
        type_, operands = alternatives.common(context, values, f"the arguments of {name}()")
        if type_ not in _NUMBERS:
            context.refuse(node, f"{name}() cannot compare a Dim with a float")
        if len(operands) == 2:
            return Call(type_, helper if type_ in (INT, DIM) else "Float" + helper, operands)
        return Call(type_, helper, [tree.Display(types.list_of(type_), operands)])
    setup: list[Statement] = []
    items = _numbers(context, node.args[0], name, _NUMBERS)
    if not options:
        return Call(items.type.element, helper, [items])
    items = tree.reusable(items, setup, "items")
    found = (node, Call(items.type.element, helper, [items]))
    default = (options["default"], context.value(options["default"]))
    type_, branches = alternatives.common(context, [found, default], "the items and the default")
    has_items = conditions.truthy(context, node, items)
    return tree.after(setup, tree.Conditional(type_, has_items, *branches))


def _total(name: str, context: Context, node: ast.Call) -> Expr:
    given = arguments.bind(context, node, name, ("iterable", "start"), ("start",))
    items = _numbers(context, given["iterable"], name, _NUMBERS)
    if "start" in given:
        start = _number(context, given["start"], name, _NUMBERS)
        whole = operators.concatenate(tree.Display(types.list_of(start.type), [start]), items)
        if not whole or whole.type.element not in _NUMBERS:
            context.refuse(node, f"{name}() cannot mix a Dim with a float")
        items = whole
    return Call(items.type.element, name.capitalize(), [items])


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
    items = _numbers(context, node, "sorted", _REALS)
    descending = context.typed(reverse, BOOL, "reverse") if reverse else tree.FALSE
    return Call(items.type, "Sorted", [items, descending])


def _abs(context: Context, node: ast.Call) -> Expr:
    value = _number(context, only_argument(context, node, "abs"), "abs", _NUMBERS)
    return Call(value.type, "Abs" if value.type in (INT, DIM) else "FloatAbs", [value])


def _rounded(name: str, context: Context, node: ast.Call) -> Expr:
    value = _number(context, only_argument(context, node, name), name, (*_NUMBERS, SCALED))
    if value.type in (INT, DIM):
        return value
    helper = "Trunc" if name == "int" else name.capitalize()
    return Call(DIM if value.type is SCALED else INT, helper, [value])


def _float(context: Context, node: ast.Call) -> Expr:
    argument = only_argument(context, node, "float")
    if isinstance(argument, ast.Constant) and argument.value in ("inf", "+inf", "-inf", "nan"):
        return Const(FLOAT, float(argument.value))
    value = _number(context, argument, "float", (*_NUMBERS, SCALED))
    return conversions.widen(value, FLOAT if value.type in _REALS else SCALED)


def _bool(context: Context, node: ast.Call) -> Expr:
    return conditions.test(context, only_argument(context, node, "bool")).value


def _str(context: Context, node: ast.Call) -> Expr:
    return tree.Format(types.STR, [messages.shown(context, only_argument(context, node, "str"))])


def _divmod(context: Context, node: ast.Call) -> Expr:
    a, b = arguments.bind(context, node, "divmod", ("x", "y")).values()
    parts = [ast.copy_location(ast.BinOp(a, op, b), node) for op in (ast.FloorDiv(), ast.Mod())]
    return context.value(ast.copy_location(ast.Tuple(list(parts), ast.Load()), node))


def signature(name: str, helper: str, result: Type, /, **parameters: Type) -> Builtin:
    """A built-in whose parameters each have one type."""

    def check(context: Context, node: ast.Call) -> Expr:
        given = arguments.bind(context, node, name, tuple(parameters))
        values = context.each(
            parameters, lambda p: context.typed(given[p], parameters[p], f"'{p}' of {name}()")
        )
        return Call(result, helper, values)

    return check


BUILTINS: dict[str, Builtin] = {
    **{name: iteration.as_list for name in iteration.LAZY if name},
    **{name: partial(_list, name) for name in ("list", "tuple")},
    **{name: partial(_extreme, name) for name in ("min", "max")},
    **{name: partial(_total, name) for name in ("sum", "prod")},
    **{name: partial(_quantified, name) for name in ("all", "any")},
    **{name: partial(_rounded, name) for name in ("int", "floor", "ceil", "round")},
    "len": _len,
    "set": _set,
    "sorted": _sorted,
    "abs": _abs,
    "float": _float,
    "bool": _bool,
    "str": _str,
    "divmod": _divmod,
    "gcd": signature("gcd", "Gcd", INT, a=INT, b=INT),
    "sqrt": signature("sqrt", "Sqrt", FLOAT, x=FLOAT),
    "isfinite": signature("isfinite", "IsFinite", BOOL, x=FLOAT),
    "isnan": signature("isnan", "IsNan", BOOL, x=FLOAT),
}
