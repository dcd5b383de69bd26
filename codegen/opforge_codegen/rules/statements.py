"""Checks statements, following the types of names along each path."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Sequence
from typing import Any

from opforge_codegen.rules import (
    arguments,
    comparisons,
    conditions,
    iteration,
    methods,
    op_calls,
    returns,
    targets,
    tree,
    type_annotations,
    types,
)
from opforge_codegen.rules import scope as scopes
from opforge_codegen.rules.context import Context, RefusedError, quote
from opforge_codegen.rules.scope import Binding, Path, Scope, Unusable
from opforge_codegen.rules.tree import Const, Expr, Statement, Variable
from opforge_codegen.rules.types import Tag

_UNSUPPORTED = {
    ast.While: "'while' is not part of the rule language, so that every rule ends; use 'for'",
    ast.Match: "'match' is not part of the rule language; use 'if' and 'elif'",
    ast.Raise: "'raise' is not part of the rule language; use 'assert' or fail()",
    ast.FunctionDef: "a function is defined under the schema's top-level 'functions'",
    ast.Import: "a rule imports nothing; functions such as floor() and prod() are built in",
    ast.ImportFrom: "a rule imports nothing; functions such as floor() and prod() are built in",
}


def block(
    context: Context, nodes: Sequence[ast.stmt], scope: Scope
) -> tuple[list[Statement], Scope | None]:
    """The statements, and the scope at their end unless every path has left before it."""
    out: list[Statement] = []
    with context.within(scope.copy()):
        depth = context.depth
        for node in nodes:
            out.append(_line(node))
            try:
                context.depth = depth
                context.descend(node)
                goes_on = _HANDLERS.get(type(node), _unsupported)(context, node, out)
            except RefusedError:
                targets.spoil(context, node)
                goes_on = not isinstance(node, ast.Return | ast.Raise | ast.While | ast.Match)
                goes_on = goes_on and not (node is nodes[-1] and _is_bare_value(node))
            if not goes_on:
                return out, None
        return out, context.scope


def _line(node: ast.stmt) -> tree.Line:
    head = node.test if isinstance(node, ast.If) else getattr(node, "iter", node)
    return tree.Line(node.lineno, head.end_lineno or node.lineno)


def _is_bare_value(node: ast.stmt) -> bool:
    """Such a statement at the end of a block most likely lacks its `return`."""
    return isinstance(node, ast.Expr) and not isinstance(node.value, ast.Call)


def _unsupported(context: Context, node: ast.stmt, _: list[Statement]) -> bool:
    keyword = type(node).__name__.lower().removesuffix("def")
    context.refuse(
        node, _UNSUPPORTED.get(type(node), f"'{keyword}' is not part of the rule language")
    )


def _assign(context: Context, node: ast.Assign, out: list[Statement]) -> bool:
    assigner = targets.Assigner(context, out)
    match node.value:
        case ast.Call(func=ast.Attribute(value=items, attr="pop")) as call if not _is_op_call(
            context, call
        ):
            value = methods.pop(assigner, call, items)
        case _:
            value = context.value(node.value, targets.hint_for(context, node.targets[0]))
    first = node.targets[0]
    if len(node.targets) > 1:
        value = tree.snapshot(value, out)
    elif isinstance(first, ast.Tuple | ast.List) and _names(first) & _names(node.value):
        value = _evaluated(value, out)
    for target in node.targets:
        assigner.assign(target, value)
    return True


def _evaluated(value: Expr, out: list[Statement]) -> Expr:
    """Computes all the items of a tuple before any is assigned, as a swap needs."""
    if isinstance(value, tree.Display) and value.type.tag is Tag.TUPLE:
        return tree.Display(value.type, [_evaluated(item, out) for item in value.items])
    return tree.snapshot(value, out)


def _annotated(context: Context, node: ast.AnnAssign, out: list[Statement]) -> bool:
    type_ = type_annotations.annotation(context, node.annotation)
    if not isinstance(node.target, ast.Name):
        context.refuse(node.target, "only a name can be annotated")
    if node.value:
        value = context.typed(node.value, type_, f"'{node.target.id}'")
        targets.Assigner(context, out).assign(node.target, value)
    return True


def _augmented(context: Context, node: ast.AugAssign, out: list[Statement]) -> bool:
    assigner = targets.Assigner(context, out)
    current = copy.copy(node.target)
    current.ctx = ast.Load()
    if isinstance(current, ast.Subscript) and isinstance(current.slice, ast.Call):
        # The index is computed once, under a name that no rule can spell.
        index = ast.copy_location(ast.Name("position!", ast.Load()), current.slice)
        value = context.typed(current.slice, types.INT, "an index")
        assigner.assign(index, value)
        current.slice = index
    if isinstance(node.op, ast.Add) and context.value(current).type.tag is Tag.LIST:
        methods.extend(assigner, current, node.value)
    else:
        operation = ast.copy_location(ast.BinOp(current, node.op, node.value), node)
        assigner.assign(current, context.value(operation))
    return True


def _expression(context: Context, node: ast.Expr, out: list[Statement]) -> bool:
    match node.value:
        case ast.Constant(value=constant) if isinstance(constant, str) or constant is Ellipsis:
            pass
        case ast.Call(func=ast.Attribute(value=items, attr=name)) as call if (
            name in methods.CHANGES and not _is_op_call(context, call)
        ):
            methods.CHANGES[name](targets.Assigner(context, out), call, items)
        case ast.Call() as call if conditions.builtin_name(context, call) == "fail":
            message = arguments.bind(context, call, "fail", ("message",))["message"]
            out.append(tree.Fail(_message(context, message)))
            return False
        case ast.Call() as call:
            out.append(tree.Evaluate(context.value(call)))
        case other:
            value = context.value(other)
            keyword = "assert" if value.type in (types.BOOL, types.TRUTH) else "return"
            context.refuse(node, f"this value is not used; did you mean to {keyword} it?")
    return True


def _is_op_call(context: Context, node: ast.Call) -> bool:
    return op_calls.op_name(context, node.func) is not None


def _delete(context: Context, node: ast.Delete, out: list[Statement]) -> bool:
    for target in node.targets:
        methods.delete(context, target, out)
    return True


def _message(context: Context, node: ast.expr) -> Expr:
    """A message with an error of its own still ends its path."""
    try:
        return context.typed(node, types.STR, "a message")
    except RefusedError:
        return Const(types.STR, "")


def _assert(context: Context, node: ast.Assert, out: list[Statement]) -> bool:
    if isinstance(node.test, ast.Tuple):
        context.refuse(node.test, "this tuple is always true; write 'assert condition, message'")
    test = _test_or_guess(context, node.test, conditions.test)
    if test.if_false:
        with context.within(test.if_false):
            message = _message(context, node.msg) if node.msg else None
        failure = tree.Fail(message or Const(types.STR, f"'{quote(node.test)}' does not hold"))
        refuted = comparisons.negate(conditions.assumed(test.value))
        out.append(tree.If(refuted, [failure]))
        if not test.if_true:
            out.append(failure)
    else:
        out.append(tree.Evaluate(test.value))
    context.scope = (test.if_true or context.scope).copy()
    return test.if_true is not None


def _test_or_guess(
    context: Context, node: ast.expr, check: Callable[[Context, ast.expr], conditions.Test]
) -> conditions.Test:
    """After an error in a condition, checking goes on without the names that it might narrow."""
    try:
        return check(context, node)
    except RefusedError:
        scope = context.scope.copy()
        for name in _names(node):
            binding = scope.bindings.get(name)
            if isinstance(binding, Binding) and binding.type.tag in (Tag.OPTIONAL, Tag.INT_OR_LIST):
                scope.bind(name, Unusable())
        return conditions.Test(tree.TRUE, scope, scope)


def _if(context: Context, node: ast.If, out: list[Statement]) -> bool:
    test = _test_or_guess(context, node.test, conditions.decided)
    branches = [
        block(context, nodes, scope)
        for nodes, scope in ((node.body, test.if_true), (node.orelse, test.if_false))
        if scope
    ]
    paths = [(scope, statements) for statements, scope in branches if scope]
    merged = scopes.merge(paths, context.storage)
    if len(branches) == 2:
        out.append(tree.If(test.value, branches[0][0], branches[1][0]))
    else:
        out += [tree.Evaluate(test.value), *branches[0][0]]
    context.scope = merged or context.scope
    return merged is not None


def _for(context: Context, node: ast.For, out: list[Statement]) -> bool:
    if node.orelse:
        context.refuse(node.orelse[0], "a 'for' has no 'else' in the rule language; use a flag")
    may_change = bool(_names(node.iter) & _changed_names(node))
    item = None
    index = Variable("index", types.INT)
    count: Expr = tree.integer(0)
    try:
        over = iteration.Iterables(context, out, may_change).of(node.iter)
        if not over:
            return True
        item, count = over.item(tree.read(index)), over.count
    except RefusedError:
        pass
    # Each name needs one type at the top of the loop, so the body is checked until they settle.
    entry = head = context.scope
    errors, returned, spoilt = len(context.errors), len(context.returns), context.spoilt
    while True:
        body, exits = _loop_body(context, node, head, item)
        wider = _widened(context, head, exits)
        if wider == head:
            break
        head, context.spoilt = wider, spoilt
        del context.errors[errors:], context.returns[returned:]
    if may_change:
        count = tree.snapshot(count, out, "count")
    for name, binding in head.bindings.items():
        if isinstance(binding, Binding):
            for path in (entry, out), *exits:
                scopes.carry(name, path, binding)
    out.append(tree.Loop(index, count, body))
    context.scope = head.copy()
    for scope, _ in exits:
        for name in scope.bindings.keys() - head.bindings.keys():
            context.scope.bind(name, scopes.UNASSIGNED)
    return True


def _loop_body(
    context: Context, node: ast.For, head: Scope, item: Expr | None
) -> tuple[list[Statement], list[Path]]:
    """The body, and the paths that leave it by `break`, `continue` or its end."""
    body: list[Statement] = []
    with context.within(head.copy()):
        try:
            if not item:
                raise RefusedError
            targets.Assigner(context, body, retypes=True).assign(node.target, item)
        except RefusedError:
            targets.spoil(context, node.target)
        context.loop_exits.append([])
        statements, end = block(context, node.body, context.scope)
    body += statements
    return body, context.loop_exits.pop() + ([(end, body)] if end else [])


def _widened(context: Context, head: Scope, exits: Sequence[Path]) -> Scope:
    """The scope at the top of a loop that also covers the ways back to it."""
    wider = Scope(dict(head.bindings), scopes.common_facts([head, *(scope for scope, _ in exits)]))
    for scope, _ in exits:
        for name, binding in wider.bindings.items():
            other = scope.bindings[name]
            if isinstance(binding, Binding) and isinstance(other, Binding):
                wider.bindings[name] = scopes.common_binding(name, binding, other, context.storage)
            elif isinstance(binding, Binding) and other != Unusable():
                wider.bindings[name] = other
    return wider


def _jump(context: Context, node: ast.Break | ast.Continue, out: list[Statement]) -> bool:
    keyword = "break" if isinstance(node, ast.Break) else "continue"
    if not context.loop_exits:
        context.refuse(node, f"'{keyword}' is outside any loop")
    carried: list[Statement] = []
    context.loop_exits[-1].append((context.scope, carried))
    out.append(tree.Evaluate(tree.Block(types.NONE, carried, tree.NONE_VALUE)))
    out.append(tree.Jump(leaves_loop=isinstance(node, ast.Break)))
    return False


def _names(*nodes: ast.AST) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}


def _changed_names(loop: ast.For) -> set[str]:
    """At least those names to which the loop gives another value."""
    return _names(
        *(
            node
            for node in ast.walk(loop)
            if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
            or (isinstance(node, ast.Attribute) and node.attr in methods.CHANGES)
        )
    )


_HANDLERS: dict[type[ast.stmt], Callable[[Context, Any, list[Statement]], bool]] = {
    ast.Assign: _assign,
    ast.AnnAssign: _annotated,
    ast.AugAssign: _augmented,
    ast.Expr: _expression,
    ast.Delete: _delete,
    ast.Assert: _assert,
    ast.If: _if,
    ast.For: _for,
    ast.Break: _jump,
    ast.Continue: _jump,
    ast.Return: returns.check,
    ast.Pass: lambda *_: True,
}
"""Each appends its statements, and says whether any path goes on after them."""
