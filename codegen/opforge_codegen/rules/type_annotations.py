"""Reads a type written as a Python annotation."""

from __future__ import annotations

import ast

from opforge_codegen.diagnostics import suggest
from opforge_codegen.rules import types
from opforge_codegen.rules.context import Context
from opforge_codegen.rules.types import ANNOTATED, Type

_FORMS = f"{', '.join(ANNOTATED)}, a struct, list[T], tuple[A, B] or T | None"


def annotation(context: Context, node: ast.expr) -> Type:
    with context.within(context.scope):
        context.descend(node)
        type_ = _read(context, node)
    context.require_small(node, type_)
    return type_


def _read(context: Context, node: ast.expr) -> Type:
    match node:
        case ast.Constant(value=None):
            return types.NONE
        case ast.Name(id=name) if name in ANNOTATED:
            return ANNOTATED[name]
        case ast.Name(id="list" | "tuple" as name):
            context.refuse(node, f"say what the {name} holds, as in {name}[int]")
        case ast.Name(id=name):
            structs = context.library.structs()
            if name not in structs:
                context.refuse(
                    node, f"there is no type '{name}'{suggest(name, [*ANNOTATED, *structs])}"
                )
            return types.struct_type(structs[name])
        case ast.Subscript(value=ast.Name(id="list"), slice=item):
            return types.list_of(annotation(context, item))
        case ast.Subscript(value=ast.Name(id="Optional"), slice=item):
            return types.optional(annotation(context, item))
        case ast.Subscript(value=ast.Name(id="tuple"), slice=inside):
            items = inside.elts if isinstance(inside, ast.Tuple) else [inside]
            if len(items) == 2 and getattr(items[1], "value", None) is Ellipsis:
                return types.list_of(annotation(context, items[0]))
            if items:
                return types.tuple_of(*context.each(items, lambda n: annotation(context, n)))
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            sides = context.each((left, right), lambda side: annotation(context, side))
            if {types.present(side) for side in sides} == {types.INT, types.INTS}:
                sides[0] = types.join(sides[0], types.INT_OR_LIST) or sides[0]
            if union := types.join(*sides):
                return union
    context.refuse(node, f"a type is {_FORMS}")
