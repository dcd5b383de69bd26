"""Conditions, and what each outcome shows about the types of the values tested."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import NamedTuple

from opforge_codegen.rules import choices, comparisons, conversions, intrinsics, tree, types
from opforge_codegen.rules import scope as scopes
from opforge_codegen.rules.context import Context, quote
from opforge_codegen.rules.scope import Scope
from opforge_codegen.rules.tree import Const, Expr, Intrinsic, Statement
from opforge_codegen.rules.types import BOOL, TRUTH, Tag, Type

_ALWAYS_TRUE = (Tag.DTYPE, Tag.TENSOR, Tag.ANY, Tag.FUNCTION, Tag.STRUCT, Tag.INDEX_MAP)


class Test(NamedTuple):
    """A bool or a truth, and the scope after each outcome. None is an outcome that cannot be."""

    value: Expr
    if_true: Scope | None
    if_false: Scope | None

    def negated(self) -> Test:
        return Test(comparisons.negate(self.value), self.if_false, self.if_true)


def is_condition(context: Context, node: ast.expr) -> bool:
    """Whether this node is a bool wherever it stands, and so is checked by `test`."""
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    return isinstance(node, ast.Compare) or builtin_name(context, node) in (
        "isinstance",
        "is_known",
    )


def test(context: Context, node: ast.expr) -> Test:
    """Checks a condition, which may be undecided."""
    with context.within(context.scope):
        context.descend(node)
        if isinstance(node, ast.BoolOp):
            return _chain(context, isinstance(node.op, ast.And), node.values)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return test(context, node.operand).negated()
        if isinstance(node, ast.Compare):
            return _compare(context, node)
        if isinstance(node, ast.Call) and is_condition(context, node):
            is_known = builtin_name(context, node) == "is_known"
            return (_is_known if is_known else _isinstance)(context, node)
        return truth_of(context, node, context.value(node))


def decided(context: Context, node: ast.expr) -> Test:
    """Checks a condition on which the rule branches."""
    result = test(context, node)
    require_decided(context, node, result.value)
    return result


def require_decided(context: Context, node: ast.expr, value: Expr) -> None:
    if value.type is TRUTH:
        context.refuse(
            node,
            f"'{quote(node)}' may be undecided for a named or unknown dim, so a rule cannot "
            "branch on it; test the dim with is_known() first, or use certainly()",
        )


def truth_of(context: Context, node: ast.expr, value: Expr) -> Test:
    """Python's truth of any value."""
    scope = context.scope
    if value.type in types.CONSTANT:
        return _settled(scope, value, False)
    if isinstance(value, Const) and value.type is BOOL:
        return _settled(scope, value, bool(value.value))
    if value.type.tag is not Tag.OPTIONAL:
        shape = _all_known(context, node)
        if_true = scope.narrowed(shape, types.INTS) if shape else scope
        return Test(truthy(context, node, value), if_true, scope)
    return Test(truthy(context, node, value), scope.narrowed(node, value.type.element), scope)


def truthy(context: Context, node: ast.expr, value: Expr) -> Expr:
    type_ = value.type
    if type_ in (BOOL, TRUTH):
        return value
    if type_ in types.CONSTANT:
        return tree.FALSE
    if type_.tag is Tag.OPTIONAL:
        setup: list[Statement] = []
        whole = tree.reusable(value, setup)
        tests = [comparisons.negate(intrinsics.IS_NONE(whole))]
        if type_.element.tag not in _ALWAYS_TRUE:
            tests.append(truthy(context, node, conversions.narrow(whole, type_.element)))
        return tree.after(setup, logic(True, tests))
    if type_ is types.DIM:
        return comparisons.negate(intrinsics.EQUAL(value, Const(types.DIM, 0)))
    if type_.tag is Tag.TUPLE:
        return tree.after([tree.Evaluate(value)], Const(BOOL, bool(type_.parts)))
    if type_.tag in (Tag.LIST, Tag.STR, Tag.BYTES):
        value = (intrinsics.LEN if type_.tag is Tag.LIST else intrinsics.BYTE_COUNT)(value)
    elif type_ not in (types.INT, types.FLOAT, types.NUMBER):
        context.mismatch(node, value, "a condition must be bool")
    return intrinsics.DIFFERENT(value, conversions.widen(tree.integer(0), value.type))


def logic(is_and: bool, operands: Sequence[Expr]) -> Expr:
    type_ = TRUTH if any(operand.type is TRUTH for operand in operands) else BOOL
    return operands[0] if len(operands) == 1 else tree.Logic(type_, is_and, operands)


def outcome(value: Expr, certain: bool) -> Expr:
    """Whether a truth certainly holds, or else whether it possibly does, as a bool."""
    if value.type is BOOL:
        return value
    if isinstance(value, tree.Logic):
        return logic(value.is_and, [outcome(operand, certain) for operand in value.operands])
    if tree.is_call(value, intrinsics.NOT):
        return comparisons.negate(outcome(value.arguments[0], not certain))
    if isinstance(value, tree.Block):
        return tree.after(value.statements, outcome(value.result, certain))
    return (intrinsics.CERTAINLY if certain else intrinsics.POSSIBLY)(value)


def assumed(value: Expr) -> Expr:
    """Whether an `assert` passes, as a bool. What is undecided becomes a condition of the call."""
    if value.type is BOOL:
        return value
    if isinstance(value, tree.Logic) and value.is_and:
        return logic(True, [assumed(operand) for operand in value.operands])
    if isinstance(value, tree.Logic) and all(first.type is BOOL for first in value.operands[:-1]):
        return logic(False, [*value.operands[:-1], assumed(value.operands[-1])])
    if isinstance(value, tree.Block):
        return tree.after(value.statements, assumed(value.result))
    return intrinsics.ASSUME(value)


def _settled(scope: Scope, tested: Expr, holds: bool) -> Test:
    """A test whose outcome is known here. What it tests is still computed, as that may fail."""
    setup = [] if isinstance(tested, Const | tree.Read) else [tree.Evaluate(tested)]
    value = tree.after(setup, tree.TRUE if holds else tree.FALSE)
    return Test(value, scope, None) if holds else Test(value, None, scope)


def builtin_name(context: Context, node: ast.expr) -> str | None:
    """The name that a call calls, unless the rule or its op set gives it a meaning."""
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
        return None
    name = node.func.id
    return None if name in context.scope.bindings or context.library.function(name) else name


def _chain(context: Context, is_and: bool, nodes: Sequence[ast.expr]) -> Test:
    """`and` or `or`. Each operand is checked knowing that those before it did not decide."""
    going_on: Scope | None = context.scope
    stopped: list[scopes.Path] = []
    operands = []
    for node in nodes:
        if not going_on:
            break
        with context.within(going_on):
            value, if_true, if_false = test(context, node)
        operands.append(value)
        going_on, stop = (if_true, if_false) if is_and else (if_false, if_true)
        if stop:
            stopped.append((stop, []))
    stop = scopes.merge(stopped, context.storage)
    return Test(logic(is_and, operands), *((going_on, stop) if is_and else (stop, going_on)))


def _compare(context: Context, node: ast.Compare) -> Test:
    nodes = [node.left, *node.comparators]
    if isinstance(node.ops[-1], ast.In | ast.NotIn) and isinstance(nodes[-1], ast.Set):
        nodes[-1] = ast.copy_location(ast.List(nodes[-1].elts, ast.Load()), nodes[-1])
    values = context.values(nodes)
    if len(node.ops) == 1 and (identity := _identity(context, node, values)):
        return identity
    links = []
    first: list[Statement] = []
    left = values[0] if len(node.ops) == 1 else tree.reusable(values[0], first)
    for i, op in enumerate(node.ops):
        if isinstance(op, ast.Is | ast.IsNot):
            context.refuse(node, "'is' only compares one value with None or UNKNOWN; use '=='")
        setup: list[Statement] = []
        right = values[i + 1]
        if i + 1 < len(node.ops):
            # The next link reads it too, so its variable has to outlive this one.
            right = tree.reusable(right, setup, "middle")
        link = comparisons.compare(context, op, (nodes[i], nodes[i + 1]), left, right)
        links.append(tree.after(setup, link))
        left = right
    outcomes = choices.outcomes(context.scope, node, values[0].type)
    result = Test(tree.after(first, logic(True, links)), *outcomes)
    return _knowing_equality(node, values, result) if len(node.ops) == 1 else result


def _knowing_equality(node: ast.Compare, values: list[Expr], result: Test) -> Test:
    """What equals a value that cannot be None is not None either."""
    subject, other = (value.type for value in values)
    if subject.tag is not Tag.OPTIONAL or other.tag in (Tag.OPTIONAL, Tag.NONE):
        return result
    if isinstance(node.ops[0], ast.Eq) and result.if_true:
        return result._replace(if_true=result.if_true.narrowed(node.left, subject.element))
    if isinstance(node.ops[0], ast.NotEq) and result.if_false:
        return result._replace(if_false=result.if_false.narrowed(node.left, subject.element))
    return result


def _identity(context: Context, node: ast.Compare, values: list[Expr]) -> Test | None:
    """`x is None`, `x == None`, `d is UNKNOWN`, `b is True` and their opposites."""
    op, subject, (value, other) = node.ops[0], node.left, values
    if isinstance(subject, ast.Constant) and other.type is not types.NONE:
        subject, value, other = node.comparators[0], other, value
    scope, is_identity = context.scope, isinstance(op, ast.Is | ast.IsNot)
    if other.type is types.NONE and (is_identity or isinstance(op, ast.Eq | ast.NotEq)):
        result = _settled(scope, value, value.type is types.NONE)
        if value.type.tag is Tag.OPTIONAL:
            outcomes = (scope.narrowed(subject, t) for t in (types.NONE, value.type.element))
            result = Test(intrinsics.IS_NONE(value), *outcomes)
    elif not is_identity or not isinstance(other, Const):
        return None
    elif other.type is types.DIM and other.value is None:
        dim = context.converted(subject, value, types.DIM, "what is compared with UNKNOWN")
        result = Test(intrinsics.IS_UNKNOWN(dim), scope, scope)
    elif other.type is types.present(value.type) is BOOL:
        same = comparisons.compare(context, ast.Eq(), (subject, subject), value, other)
        result = Test(same, scope, scope)
    else:
        return None
    return result.negated() if isinstance(op, ast.IsNot | ast.NotEq) else result


def _is_known(context: Context, node: ast.Call) -> Test:
    if len(node.args) != 1 or node.keywords:
        context.refuse(node, "is_known() takes 1 argument")
    subject, scope = node.args[0], context.scope
    value = context.value(subject)
    if value.type in (types.INT, types.INTS, types.FLOAT):
        return Test(tree.after([tree.Evaluate(value)], tree.TRUE), scope, scope)
    wide, narrow = knowable(value.type)
    argument = context.converted(subject, value, wide, "the argument of is_known()")
    if_true = scope.narrowed(subject, narrow) if value.type is wide else scope
    return Test(intrinsics.IS_KNOWN(argument), if_true, scope)


def knowable(type_: Type) -> tuple[Type, Type]:
    """The type as which `is_known` and `known` take a value, and its type once it is known."""
    if type_ is types.REAL:
        return types.REAL, types.FLOAT
    return (types.SHAPE, types.INTS) if type_.parts else (types.DIM, types.INT)


def _all_known(context: Context, node: ast.expr) -> ast.expr | None:
    """The shape of `all(is_known(d) for d in shape)`."""
    match node:
        case ast.Call(args=[ast.GeneratorExp() | ast.ListComp() as loop]):
            pass
        case _:
            return None
    match loop.elt, loop.generators:
        case (
            ast.Call(args=[ast.Name(tested)]),
            [ast.comprehension(target=ast.Name(item), iter=shape, ifs=[])],
        ) if tested == item:
            called = (builtin_name(context, node), builtin_name(context, loop.elt))
            if called == ("all", "is_known") and not isinstance(shape, ast.Call):
                return shape if context.value(shape).type is types.SHAPE else None
    return None


_CLASSES = {
    "int": (Tag.INT,),
    "float": (Tag.FLOAT,),
    "str": (Tag.STR,),
    "list": (Tag.LIST, Tag.TUPLE),
    "tuple": (Tag.LIST, Tag.TUPLE),
    "Tensor": (Tag.TENSOR,),
}
_UNIONS: dict[Type, tuple[Intrinsic | None, Type, Type]] = {
    types.INT_OR_LIST: (intrinsics.IS_INT, types.INT, types.INTS),
    types.ANY: (intrinsics.IS_TENSOR, types.TENSOR, types.TENSORS),
    types.DIM: (intrinsics.IS_KNOWN, types.INT, types.DIM),
}
"""The test that tells the two forms of a value apart, and the type after each answer."""


def _isinstance(context: Context, node: ast.Call) -> Test:
    if len(node.args) != 2 or node.keywords:
        context.refuse(node, "isinstance() takes 2 arguments")
    subject, classes = node.args
    tags: list[Tag] = []
    for name in classes.elts if isinstance(classes, ast.Tuple) else [classes]:
        if not isinstance(name, ast.Name) or name.id not in _CLASSES:
            context.refuse(name, f"isinstance() tests for one of {', '.join(_CLASSES)}")
        tags += _CLASSES[name.id]
    value, scope = context.value(subject), context.scope
    type_ = types.present(value.type)
    if type_ in (BOOL, TRUTH, types.NUMBER, types.REAL):
        context.refuse(subject, f"isinstance() does not work on {type_}")
    if type_ is types.ANY_KIND:
        context.refuse(subject, "isinstance() cannot tell this; use is_sequence() or is_optional()")
    setup: list[Statement] = []
    whole = tree.reusable(value, setup)
    inner = conversions.narrow(whole, type_)
    tests = [] if type_ is value.type else [comparisons.negate(intrinsics.IS_NONE(whole))]
    tells, first, second = _UNIONS.get(types.unnamed(type_), (None, type_, type_))
    if first.tag not in tags and second.tag not in tags:
        return _settled(scope, value, False)
    matched, rest = type_, None
    if tells and (first.tag in tags) != (second.tag in tags):
        is_first = tells(inner)
        tests.append(is_first if first.tag in tags else comparisons.negate(is_first))
        matched, rest = (first, second) if first.tag in tags else (second, first)
    if type_ is not value.type:
        rest = types.optional(rest or types.NONE)
    if not rest:
        return _settled(scope, value, True)
    outcomes = (scope.narrowed(subject, matched), scope.narrowed(subject, rest))
    return Test(tree.after(setup, logic(True, tests)), *outcomes)
