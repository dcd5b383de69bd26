"""The methods of lists and strings."""

from __future__ import annotations

import ast
from collections.abc import Callable

from opforge_codegen.diagnostics import suggest
from opforge_codegen.rules import (
    arguments,
    comparisons,
    conversions,
    intrinsics,
    iteration,
    operators,
    python_builtins,
    targets,
    tree,
    types,
)
from opforge_codegen.rules.context import Context, quote
from opforge_codegen.rules.tree import Const, Expr, Statement
from opforge_codegen.rules.types import INT, Tag

_STR_METHODS = {
    "index": intrinsics.TEXT_INDEX,
    "find": intrinsics.FIND,
    "count": intrinsics.TEXT_COUNT,
    "startswith": intrinsics.STARTS_WITH,
    "endswith": intrinsics.ENDS_WITH,
    "replace": intrinsics.REPLACE,
    "join": intrinsics.JOIN,
    "upper": intrinsics.UPPER,
    "lower": intrinsics.LOWER,
    "isupper": intrinsics.IS_UPPER,
    "islower": intrinsics.IS_LOWER,
    "isdigit": intrinsics.IS_DIGIT,
}


def call(context: Context, node: ast.Call, method: ast.Attribute) -> Expr:
    """A method that gives a value and changes nothing."""
    name = method.attr
    subject = operators.sequence(context.checked(method.value))
    if subject.type.tag is Tag.STR and name in _STR_METHODS:
        return arguments.by_signature(name, _STR_METHODS[name], context, node, subject)
    if subject.type.tag is Tag.STR and name == "format":
        context.refuse(method, "format() is not part of the rule language; use an f-string")
    if subject.type.tag is not Tag.LIST:
        known = _STR_METHODS if subject.type.tag is Tag.STR else ()
        context.refuse(method, f"{subject.type} has no method '{name}'{suggest(name, known)}")
    if name == "copy":
        arguments.bind(context, node, name, ())
        return subject
    if name in ("index", "count"):
        search = intrinsics.INDEX_OF if name == "index" else intrinsics.COUNT
        return search(*_search(context, node, subject))
    if name in CHANGES:
        alone = ", or all that is assigned" if name == "pop" else ""
        context.refuse(
            node, f"{name}() changes its list, so it must be a statement of its own{alone}"
        )
    known_names = ("copy", "index", "count", *CHANGES)
    context.refuse(method, f"a list has no method '{name}'{suggest(name, known_names)}")


def _search(context: Context, node: ast.Call, items: Expr) -> list[Expr]:
    assert isinstance(node.func, ast.Attribute)
    argument = arguments.only_argument(context, node, node.func.attr)
    item = context.value(argument, items.type.element)
    operands, result = comparisons.search(context, argument, items, item)
    if result is types.TRUTH:
        context.refuse(
            node,
            f"'{quote(node)}' compares dims, which may be undecided; use is_known() first",
        )
    return operands


def _append(assigner: targets.Assigner, node: ast.Call, target: ast.expr) -> None:
    argument = arguments.only_argument(assigner.context, node, "append")
    hint = assigner.list_at(target).type.element
    assigner.mutate(target, intrinsics.APPEND, assigner.context.value(argument, hint))


def _extend(assigner: targets.Assigner, node: ast.Call, target: ast.expr) -> None:
    extend(assigner, target, arguments.only_argument(assigner.context, node, "extend"))


def extend(assigner: targets.Assigner, target: ast.expr, added: ast.expr) -> None:
    hint = assigner.list_at(target).type
    assigner.mutate(target, intrinsics.EXTEND, iteration.items(assigner.context, added, hint))


def _insert(assigner: targets.Assigner, node: ast.Call, target: ast.expr) -> None:
    context, items = assigner.context, assigner.list_at(target)
    given = arguments.bind(context, node, "insert", ("index", "item"))
    index = tree.reusable(context.typed(given["index"], INT, "an index"), assigner.out, "index")
    item = context.value(given["item"], items.type.element)
    assigner.splice(target, items, [index, index], tree.Display(types.list_of(item.type), [item]))


def pop(assigner: targets.Assigner, node: ast.Call, target: ast.expr) -> Expr:
    given = arguments.bind(assigner.context, node, "pop", ("index",), ("index",))
    index = assigner.context.typed(given["index"], INT, "an index") if given else tree.integer(-1)
    return _remove_at(assigner, target, index)


def _remove_at(assigner: targets.Assigner, target: ast.expr, index: Expr) -> Expr:
    """Takes an item out of a list, and gives it."""
    items = assigner.list_at(target)
    if items.type is types.EMPTY_LIST:
        assigner.context.refuse(target, f"'{quote(target)}' is always empty here")
    index = tree.reusable(index, assigner.out, "index")
    item = tree.snapshot(intrinsics.AT(items, index), assigner.out, "item")
    assigner.assign(target, intrinsics.WITHOUT(items, index))
    return item


def _remove(assigner: targets.Assigner, node: ast.Call, target: ast.expr) -> None:
    operands = _search(assigner.context, node, assigner.list_at(target))
    _remove_at(assigner, target, intrinsics.INDEX_OF(*operands))


def _reverse(assigner: targets.Assigner, node: ast.Call, target: ast.expr) -> None:
    arguments.bind(assigner.context, node, "reverse", ())
    items = assigner.list_at(target)
    steps = (tree.NONE_VALUE, tree.NONE_VALUE, tree.integer(-1))
    bounds = [conversions.widen(step, types.optional(INT)) for step in steps]
    assigner.assign(target, intrinsics.STEPPED_SLICE(items, *bounds))


def _sort(assigner: targets.Assigner, node: ast.Call, target: ast.expr) -> None:
    given = arguments.bind(assigner.context, node, "sort", ("reverse",), ("reverse",), 0)
    assigner.list_at(target)
    assigner.assign(target, python_builtins.sort(assigner.context, target, given.get("reverse")))


def delete(context: Context, target: ast.expr, out: list[Statement]) -> None:
    """`del items[i]` or `del items[a:b]`."""
    if not isinstance(target, ast.Subscript):
        context.refuse(target, "only an item or a slice of a list can be deleted")
    assigner = targets.Assigner(context, out)
    if isinstance(target.slice, ast.Slice):
        assigner.assign(target, Const(types.EMPTY_LIST, None))
    else:
        _remove_at(assigner, target.value, context.typed(target.slice, INT, "an index"))


CHANGES: dict[str, Callable[[targets.Assigner, ast.Call, ast.expr], object]] = {
    "append": _append,
    "extend": _extend,
    "insert": _insert,
    "pop": pop,
    "remove": _remove,
    "reverse": _reverse,
    "sort": _sort,
}
"""The methods that change a list, each of which is a statement."""
