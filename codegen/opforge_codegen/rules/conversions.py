"""Turns a value of one type into another: wider by itself, or narrower once a test allows it."""

from __future__ import annotations

import copy
from collections.abc import Callable

from opforge_codegen.rules import intrinsics, tree, types
from opforge_codegen.rules.tree import Conditional, Const, Display, Expr, Statement, Variable
from opforge_codegen.rules.types import Tag, Type

_WIDENING = {
    (types.BOOL, types.TRUTH): intrinsics.TO_TRUTH,
    (types.INT, types.DIM): intrinsics.TO_DIM,
    (types.INT, types.FLOAT): intrinsics.TO_FLOAT,
    (types.INT, types.NUMBER): intrinsics.TO_FLOAT,
    (types.NUMBER, types.INT): intrinsics.WHOLE_NUMBER,
    (types.FLOAT, types.REAL): intrinsics.TO_REAL,
    (types.NUMBER, types.REAL): intrinsics.TO_REAL,
    (types.DIM, types.REAL): intrinsics.TO_REAL,
    (types.INT, types.INT_OR_LIST): intrinsics.TO_INT_OR_LIST,
    (types.INTS, types.INT_OR_LIST): intrinsics.TO_INT_OR_LIST,
    (types.INTS, types.SHAPE): intrinsics.TO_DIMS,
    (types.ANY, types.TENSORS): intrinsics.FIELDS,
}
_NARROWING = {
    (types.DIM, types.INT): intrinsics.KNOWN,
    (types.SHAPE, types.INTS): intrinsics.KNOWN_SHAPE,
    (types.REAL, types.FLOAT): intrinsics.KNOWN_REAL,
    (types.INT_OR_LIST, types.INT): intrinsics.AS_INT,
    (types.INT_OR_LIST, types.INTS): intrinsics.AS_LIST,
}
_SMALL_DIM = 2**31


def retyped(value: Expr, type_: Type) -> Expr:
    """The same value under a type that is stored in the same way."""
    if value.type is not type_:
        value = copy.copy(value)
        value.type = type_
    return value


def convert(value: Expr, to: Type) -> Expr | None:
    """`value` as a `to`, or None if that is not implied."""
    source = value.type
    if source is to:
        return value
    if isinstance(value, Const) and (constant := _convert_constant(value, to)):
        return constant
    if isinstance(value, Display) and to.tag is Tag.LIST:
        return _display(to, [convert(item, to.element) for item in value.items])
    if isinstance(value, Conditional) and to is types.DTYPE:
        if_true, if_false = convert(value.if_true, to), convert(value.if_false, to)
        return if_true and if_false and Conditional(to, value.test, if_true, if_false)
    if widening := _WIDENING.get((types.unnamed(source), to)):
        return widening(value, gives=to)
    if to is types.OUTPUTS:
        return _to_outputs(value)
    if to.tag is Tag.OPTIONAL:
        return _to_optional(value, to, convert)
    if to.tag is Tag.LIST and source.tag in (Tag.LIST, Tag.TUPLE):
        return _to_list(value, to)
    if to.tag is source.tag is Tag.TUPLE and len(to.parts) == len(source.parts):
        setup: list[Statement] = []
        pairs = zip(tuple_items(value, setup), to.parts, strict=True)
        result = _display(to, [convert(item, part) for item, part in pairs])
        return result and tree.after(setup, result)
    return _convert_simple(value, to)


def widen(value: Expr, to: Type) -> Expr:
    """`value` as a type that `join` gave for it."""
    result = convert(value, to)
    assert result, f"{value.type} does not widen to {to}"
    return result


def narrow(value: Expr, to: Type) -> Expr:
    """`value` as a type that it is known to have here."""
    source = value.type
    if to in types.CONSTANT:
        return Const(to, None)
    if types.stored(source) is types.stored(to):
        return retyped(value, to)
    if narrowing := _NARROWING.get((source, to)):
        return narrowing(value)
    if source.tag is Tag.OPTIONAL and to.tag is Tag.OPTIONAL:
        result = _to_optional(value, to, narrow)
        assert result
        return result
    if source.tag is Tag.OPTIONAL:
        return narrow(intrinsics.UNWRAP(value), to)
    if types.stored(source) is types.TENSOR and to.tag is Tag.LIST:
        return intrinsics.FIELDS(value, gives=to)
    return widen(value, to)


def tuple_items(value: Expr, setup: list[Statement]) -> list[Expr]:
    """The items of a tuple. Each must be used once, after `setup`."""
    if isinstance(value, Display):
        return list(value.items)
    whole = tree.reusable(value, setup, "items")
    return [tree.Item(part, whole, i) for i, part in enumerate(value.type.parts)]


def _display(type_: Type, items: list[Expr | None]) -> Expr | None:
    converted = [item for item in items if item]
    return Display(type_, converted) if len(converted) == len(items) else None


def _convert_constant(value: Const, to: Type) -> Expr | None:
    if value.type is types.NONE and to.tag is Tag.OPTIONAL:
        return Const(to, None)
    if value.type is types.INT and isinstance(value.value, int):
        if to is types.DIM and abs(value.value) < _SMALL_DIM:
            return Const(to, value.value)
        if to in (types.FLOAT, types.NUMBER):
            return Const(to, float(value.value))
    if to is types.DTYPE and types.names_dtype(value.type):
        return Const(to, value.value)
    return None


def _convert_simple(value: Expr, to: Type) -> Expr | None:
    source = value.type
    if source.tag is to.tag is Tag.STR:
        fits = to.words is None or (source.words is not None and {*source.words} <= {*to.words})
        return retyped(value, to) if fits else None
    if to is types.DTYPE and types.names_dtype(source):
        return intrinsics.TO_DTYPE(value)
    if source is types.INT and to is types.REAL:
        return convert(widen(value, types.DIM), to)
    if source is types.NUMBER and to is types.FLOAT:
        return retyped(value, to)
    if source is types.NUMBER and to in (types.DIM, types.INT_OR_LIST):
        return convert(widen(value, types.INT), to)
    if to is types.INT_OR_LIST and source.tag in (Tag.LIST, Tag.TUPLE):
        ints = convert(value, types.INTS)
        return ints and convert(ints, to)
    if types.stored(source) is types.stored(to) is types.TENSOR:
        return retyped(value, to)
    if to is types.ANY and types.holds_tensors(source):
        if tree.is_call(value, intrinsics.FIELDS):
            # The tuple itself, which `expect` can assign to and which may have no type yet.
            return retyped(value.arguments[0], to)
        return intrinsics.PACK(widen(value, types.list_of(types.ANY)))
    return None


def _to_outputs(value: Expr) -> Expr | None:
    """The result of an op, of whose outputs some may be None."""
    maybe = types.optional(types.ANY)
    if whole := convert(value, types.ANY):
        return retyped(whole, types.OUTPUTS)
    if value.type.tag not in (Tag.LIST, Tag.TUPLE):
        return None
    setup: list[Statement] = []
    items = convert(value, types.list_of(maybe))
    present = items and _mapped(items, types.list_of(types.ANY), intrinsics.OR_OMITTED, setup)
    return present and tree.after(setup, intrinsics.PACK(present, gives=types.OUTPUTS))


def _to_optional(value: Expr, to: Type, change: Callable[[Expr, Type], Expr | None]) -> Expr | None:
    if value.type is types.NONE:
        return tree.after([tree.Evaluate(value)], Const(to, None))
    if value.type.tag is not Tag.OPTIONAL:
        inner = change(value, to.element)
        return inner and intrinsics.SOME(inner, gives=to)
    setup: list[Statement] = []
    whole = tree.reusable(value, setup)
    some = _to_optional(intrinsics.UNWRAP(whole), to, change)
    if some and types.stored(value.type) is types.stored(to):
        return retyped(value, to)
    test = intrinsics.IS_NONE(whole)
    return some and tree.after(setup, Conditional(to, test, Const(to, None), some))


def _to_list(value: Expr, to: Type) -> Expr | None:
    setup: list[Statement] = []
    if value.type is types.EMPTY_LIST:
        return Const(to, None)
    if value.type.tag is Tag.TUPLE:
        result = _display(to, [convert(item, to.element) for item in tuple_items(value, setup)])
        return result and tree.after(setup, result)
    result = _mapped(value, to, lambda item: convert(item, to.element), setup)
    if result and types.stored(value.type) is types.stored(to):
        return retyped(value, to)
    return result and tree.after(setup, result)


def _mapped(
    items: Expr, to: Type, change: Callable[[Expr], Expr | None], setup: list[Statement]
) -> Expr | None:
    """The list of what `change` makes of each item, once `setup` has run."""
    if isinstance(items, Display):
        return _display(to, [change(item) for item in items.items])
    source = tree.reusable(items, setup, "items")
    index = Variable("index", types.INT)
    item = change(intrinsics.AT(source, tree.read(index)))
    if not item:
        return None
    converted = Variable("converted", to, mutated=True)
    setup.append(tree.Assign(converted, Const(to, None)))
    setup.append(tree.Loop(index, intrinsics.LEN(source), [append(converted, item)]))
    return tree.read(converted)


def append(items: Variable, item: Expr) -> Statement:
    return tree.Evaluate(intrinsics.APPEND(tree.read(items), item))
