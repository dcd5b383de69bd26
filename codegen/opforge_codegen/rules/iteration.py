"""What a loop runs over, and comprehensions.

`range`, `zip`, `enumerate` and `reversed` build no list in a loop: each is a count and a way to get
the item at a position.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from opforge_codegen.rules import (
    arguments,
    comparisons,
    conditions,
    conversions,
    intrinsics,
    operators,
    subscripts,
    targets,
    tree,
    types,
)
from opforge_codegen.rules.context import Context
from opforge_codegen.rules.tree import Const, Expr, Statement, Variable
from opforge_codegen.rules.types import BOOL, INT, Tag, Type

Comprehension = ast.ListComp | ast.GeneratorExp


@dataclass(frozen=True)
class Iteration:
    count: Expr
    item: Callable[[Expr], Expr]


class Iterables:
    """Checks what a loop runs over, and appends to `setup` what must run before it."""

    def __init__(self, context: Context, setup: list[Statement], may_change: bool = False) -> None:
        """`may_change` says that the loop may assign to the variables that its header reads."""
        self._context = context
        self._setup = setup
        self._hold = tree.snapshot if may_change else tree.reusable

    def of(self, node: ast.expr) -> Iteration | None:
        """None stands for a list that is always empty, whose items have no type."""
        name = conditions.builtin_name(self._context, node)
        if isinstance(node, ast.Call) and name and name in LAZY:
            with self._context.within(self._context.scope):
                self._context.descend(node)
                return LAZY[name](self, node)
        value = items(self._context, node)
        if value.type is types.EMPTY_LIST:
            return None
        whole = self._hold(value, self._setup, "items")
        return Iteration(intrinsics.LEN(whole), lambda i: intrinsics.AT(whole, i))

    def _integer(self, node: ast.expr, what: str, name: str) -> Expr:
        value = operators.as_number(self._context.value(node))
        return self._hold(self._context.converted(node, value, INT, what), self._setup, name)

    def _range(self, node: ast.Call) -> Iteration:
        arguments.keywords(self._context, node, "range", ())
        if not 1 <= len(node.args) <= 3:
            self._context.refuse(node, "range() takes 1 to 3 arguments")
        names = ("start", "stop", "step") if len(node.args) > 1 else ("stop",)
        bounds = self._context.each(
            zip(node.args, names, strict=False),
            lambda pair: self._integer(pair[0], "an argument of range()", pair[1]),
        )
        if len(bounds) == 1:
            return Iteration(bounds[0], lambda i: i)
        start, stop, step, *_ = [*bounds, tree.integer(1)]
        count = intrinsics.RANGE_LENGTH(start, stop, step)
        if len(bounds) == 2:
            return Iteration(count, lambda i: intrinsics.PLUS(start, i))
        return Iteration(count, lambda i: intrinsics.RANGE_ITEM(start, step, i))

    def _zip(self, node: ast.Call) -> Iteration | None:
        context = self._context
        options = arguments.keywords(context, node, "zip", ("strict",))
        strict = context.typed(options["strict"], BOOL, "strict") if options else tree.FALSE
        parts = [part for part in context.each(node.args, self.of) if part]
        if not parts or len(parts) < len(node.args):
            return None
        count = parts[0].count
        strict = tree.reusable(strict, self._setup, "strict")
        for part in parts[1:]:
            if isinstance(strict, Const) and not strict.value:
                count = intrinsics.MIN(count, part.count)
            else:
                count = intrinsics.ZIP_LENGTH(count, part.count, strict)
            if len(parts) > 2:
                count = tree.reusable(count, self._setup, "count")
        return Iteration(count, lambda i: _tuple([part.item(i) for part in parts]))

    def _enumerate(self, node: ast.Call) -> Iteration | None:
        given = arguments.bind(self._context, node, "enumerate", ("iterable", "start"), ("start",))
        inner = self.of(given["iterable"])
        start = self._integer(given["start"], "start", "start") if "start" in given else None
        if not inner:
            return None
        return Iteration(
            inner.count,
            lambda i: _tuple([intrinsics.ADD(start, i) if start else i, inner.item(i)]),
        )

    def _reversed(self, node: ast.Call) -> Iteration | None:
        inner = self.of(arguments.bind(self._context, node, "reversed", ("sequence",))["sequence"])
        if not inner:
            return None
        count = self._hold(inner.count, self._setup, "count")
        last = intrinsics.MINUS(count, tree.integer(1))
        return Iteration(count, lambda i: inner.item(intrinsics.MINUS(last, i)))


LAZY: dict[str, Callable[[Iterables, ast.Call], Iteration | None]] = {
    "range": Iterables._range,
    "zip": Iterables._zip,
    "enumerate": Iterables._enumerate,
    "reversed": Iterables._reversed,
}


def items(context: Context, node: ast.expr, hint: Type | None = None) -> Expr:
    """Checks something that can be iterated over, and gives it as a list."""
    value = subscripts.items_of(context.checked(node, hint))
    if value.type.tag is not Tag.LIST:
        advice = "; did you mean range()?" if value.type is INT else ""
        context.refuse(node, f"{value.type} cannot be iterated over{advice}")
    return value


def as_list(context: Context, node: ast.Call) -> Expr:
    """A `range`, `zip`, `enumerate` or `reversed` outside the header of a loop."""
    setup: list[Statement] = []
    iteration = Iterables(context, setup).of(node)
    if not iteration:
        return Const(types.EMPTY_LIST, None)
    index = Variable("index", INT)
    item = iteration.item(tree.read(index))
    result = Variable("items", types.list_of(item.type), mutated=True)
    setup.append(tree.Assign(result, Const(result.type, None)))
    setup.append(tree.Loop(index, iteration.count, [conversions.append(result, item)]))
    return tree.after(setup, tree.read(result))


def comprehension(context: Context, node: Comprehension, hint: Type | None) -> Expr:
    result = Variable("items", types.EMPTY_LIST, mutated=True)
    element = hint.element if hint and hint.tag is Tag.LIST else None

    def append() -> list[Statement]:
        item = context.value(node.elt, element)
        if element in (types.DIM, types.REAL):
            item = conversions.convert(item, element) or item
        result.type = types.list_of(item.type)
        return [conversions.append(result, item)]

    loops = _loops(context, node.generators, append)
    if result.type is types.EMPTY_LIST:
        return Const(types.EMPTY_LIST, None)
    return tree.after([tree.Assign(result, Const(result.type, None)), *loops], tree.read(result))


def quantified(context: Context, node: Comprehension, is_all: bool) -> Expr:
    """`all` or `any` over a generator, which stops at the first item that decides it."""
    result = Variable("holds", BOOL)

    def settled() -> Expr:
        so_far = conditions.outcome(tree.read(result), certain=not is_all)
        return comparisons.negate(so_far) if is_all else so_far

    def accumulate() -> list[Statement]:
        value = conditions.test(context, node.elt).value
        result.type = value.type
        if value.type is types.TRUTH:
            value = (intrinsics.AND if is_all else intrinsics.OR)(tree.read(result), value)
        return [tree.Assign(result, value)]

    loops = _loops(context, node.generators, accumulate, settled)
    start = conversions.widen(Const(BOOL, is_all), result.type)
    return tree.after([tree.Assign(result, start), *loops], tree.read(result))


def _loops(
    context: Context,
    generators: Sequence[ast.comprehension],
    innermost: Callable[[], list[Statement]],
    stop: Callable[[], Expr] | None = None,
) -> list[Statement]:
    if not generators:
        return innermost()
    generator = generators[0]
    if generator.is_async:
        context.refuse(generator.target, "'async' is not part of the rule language")
    setup: list[Statement] = []
    iteration = Iterables(context, setup).of(generator.iter)
    if not iteration:
        return []
    index = Variable("index", INT)
    body: list[Statement] = []
    with context.within(context.scope.copy()):
        context.descend(generator.target)
        assigner = targets.Assigner(context, body, retypes=True, shadows=True)
        assigner.assign(generator.target, iteration.item(tree.read(index)))
        for condition in generator.ifs:
            test = conditions.decided(context, condition)
            if not test.if_true:
                return []
            body.append(tree.If(comparisons.negate(test.value), [tree.Jump(leaves_loop=False)]))
            context.scope = test.if_true
        body += _loops(context, generators[1:], innermost, stop)
    if stop:
        body.append(tree.If(stop(), [tree.Jump(leaves_loop=True)]))
    return [*setup, tree.Loop(index, iteration.count, body)]


def _tuple(parts: list[Expr]) -> Expr:
    return tree.Display(types.tuple_of(*(part.type for part in parts)), parts)
