"""Checks an expression: literals, names and attributes here, and each other kind in its module."""

from __future__ import annotations

import ast

from opforge_codegen.diagnostics import suggest
from opforge_codegen.dtypes import DTYPES
from opforge_codegen.names import python_name
from opforge_codegen.rules import (
    alternatives,
    calls,
    conditions,
    conversions,
    intrinsics,
    iteration,
    messages,
    op_calls,
    operators,
    subscripts,
    tree,
    types,
)
from opforge_codegen.rules.context import Context, RefusedError
from opforge_codegen.rules.scope import Binding
from opforge_codegen.rules.tree import Const, Expr
from opforge_codegen.rules.types import Tag, Type

_LITERAL_TYPES = {
    bool: types.BOOL,
    int: types.INT,
    float: types.FLOAT,
    bytes: types.BYTES,
    type(None): types.NONE,
}
_TENSOR_ATTRIBUTES: dict[str, tuple[tree.Intrinsic, Type | None]] = {
    "shape": (intrinsics.SHAPE, None),
    "ndim": (intrinsics.RANK, None),
    "dtype": (intrinsics.DTYPE_OF, None),
    "element": (intrinsics.ELEMENT_OF, types.ANY_KIND),
}
_ATTRIBUTES: dict[Tag, dict[str, tuple[tree.Intrinsic, Type | None]]] = {
    Tag.TENSOR: _TENSOR_ATTRIBUTES,
    Tag.ANY: _TENSOR_ATTRIBUTES,
    Tag.DTYPE: {"bits": (intrinsics.BITS, None), "kind": (intrinsics.KIND, types.DTYPE_KIND)},
    Tag.FUNCTION: {"params": (intrinsics.PARAMS, types.list_of(types.ANY_KIND))},
}
_UNSUPPORTED = {
    ast.Dict: "a dict",
    ast.DictComp: "a dict",
    ast.SetComp: "a set",
    ast.Lambda: "'lambda'",
    ast.NamedExpr: "':='",
    ast.Await: "'await'",
    ast.Yield: "'yield'",
    ast.YieldFrom: "'yield'",
    ast.Starred: "a * outside a list",
    ast.Slice: "a slice of several axes",
}
_MODULES = ("math", "np", "numpy")
_LONGEST_TUPLE = 32
"""A longer one is a list, whose type stays small."""


class Checker(Context):
    def unbounded(self, node: ast.expr, hint: Type | None = None) -> Expr:
        depth = self.depth
        try:
            self.descend(node)
            if isinstance(node, ast.Name):
                return _name(self, node)
            value = _check(self, node, hint and types.present(hint))
            self.require_small(node, value.type)
            return self.scope.refine(node, value)
        finally:
            self.depth = depth


def _check(context: Context, node: ast.expr, hint: Type | None) -> Expr:
    if isinstance(node, ast.Constant):
        return _literal(context, node, hint)
    if isinstance(node, ast.Attribute):
        return _attribute(context, node)
    if conditions.is_condition(context, node):
        return conditions.test(context, node).value
    match node:
        case ast.Call():
            return calls.call(context, node)
        case ast.Subscript():
            return subscripts.subscript(context, node)
        case ast.BinOp():
            return operators.binary(context, node, hint)
        case ast.UnaryOp():
            return operators.unary(context, node)
        case ast.List() | ast.Tuple():
            return _display(context, node, hint)
        case ast.JoinedStr():
            return messages.f_string(context, node)
        case ast.ListComp() | ast.GeneratorExp():
            return iteration.comprehension(context, node, hint)
        case ast.IfExp():
            return alternatives.conditional(context, node, hint)
        case ast.BoolOp():
            return alternatives.either(context, node, hint)
        case ast.Set():
            context.refuse(node, "a set can only stand after 'in'; use a list")
    context.refuse(node, f"{_UNSUPPORTED.get(type(node), 'this')} is not part of the rule language")


def _literal(context: Context, node: ast.Constant, hint: Type | None) -> Expr:
    value = node.value
    if isinstance(value, str):
        if hint:
            context.check_word(node, value, hint)
        return Const(types.literals((value,)), messages.text(context, node, value))
    if value is not None and not isinstance(value, int | float | bytes):
        context.refuse(node, f"{value!r} is not part of the rule language")
    return Const(_LITERAL_TYPES[type(value)], value)


def _name(context: Context, node: ast.Name) -> Expr:
    name = node.id
    binding = context.scope.bindings.get(name)
    if isinstance(binding, Binding):
        return binding.read()
    if binding is not None:
        if not binding.reason:
            raise RefusedError
        context.refuse(node, f"'{name}' {binding.reason}")
    if name == "UNKNOWN":
        return Const(types.DIM, None)
    if name in context.field_groups:
        context.refuse(node, f"'{name}' holds fields, and can only be passed on as **{name}")
    if name in context.absent:
        context.refuse(node, f"'{name}' {context.absent[name]}")
    advice = suggest(name, [*context.scope.bindings, "UNKNOWN", "True", "False", "None"])
    if name in DTYPES and name not in calls.BUILTIN_NAMES:
        advice = f'; a dtype is written as a string: "{name}"'
    elif name in ("attrs", "self"):
        advice = f"; each field is a variable, so leave out '{name}.'"
    elif name in _MODULES:
        advice = "; functions such as floor() and prod() are built in"
    elif name in calls.BUILTIN_NAMES or name in context.library.function_names():
        advice = f"; {name}() is a function, and can only be called"
    context.refuse(node, f"'{name}' is not {context.role.names}{advice}")


def _attribute(context: Context, node: ast.Attribute) -> Expr:
    subject, name = context.checked(node.value), node.attr
    if types.names_dtype(subject.type):
        subject = conversions.widen(subject, types.DTYPE)
    if struct := subject.type.struct:
        fields = {python_name(field.name): field for field in struct.fields}
        if name not in fields:
            context.refuse(node, f"{struct.name} has no field '{name}'{suggest(name, fields)}")
        return tree.Member(types.of_field(fields[name].type), subject, fields[name])
    attributes = _ATTRIBUTES.get(subject.type.tag, {})
    outputs = op_calls.output_names(subject.type)
    if name in outputs and name not in attributes:
        return op_calls.output(subject, outputs.index(name))
    if name not in attributes:
        known = [*outputs, *(key for key in attributes if key != "element")]
        advice = suggest(name, known)
        if known and not advice:
            advice = f"; it has {', '.join('.' + key for key in known)}"
        context.refuse(node, f"{subject.type} has no attribute '{name}'{advice}")
    intrinsic, type_ = attributes[name]
    return intrinsic(subject, gives=type_)


def _display(context: Context, node: ast.List | ast.Tuple, hint: Type | None) -> Expr:
    element = hint.element if hint and hint.tag is Tag.LIST else None
    if any(isinstance(item, ast.Starred) for item in node.elts):
        return _starred_display(context, node, element)
    values = context.values(node.elts, element)
    if not values:
        return Const(types.EMPTY_LIST, None)
    if isinstance(node, ast.Tuple) and len(values) <= _LONGEST_TUPLE:
        return tree.Display(types.tuple_of(*(value.type for value in values)), values)
    items = list(zip(node.elts, values, strict=True))
    type_, values = alternatives.common(context, items, "the items of this list", element)
    return tree.Display(types.list_of(type_), values)


def _starred_display(context: Context, node: ast.List | ast.Tuple, element: Type | None) -> Expr:
    """`[a, *b]` is `[a] + b`."""

    def part(item: ast.expr) -> tuple[ast.expr, Expr]:
        if isinstance(item, ast.Starred):
            return item, iteration.items(context, item.value)
        value = context.value(item, element)
        return item, tree.Display(types.list_of(value.type), [value])

    parts = context.each(node.elts, part)
    type_, lists = alternatives.common(context, parts, "the items of this list")
    if type_.tag is not Tag.LIST:
        context.refuse(node, "the items of this list mix types")
    if len(lists) <= 2:
        return intrinsics.CONCAT(*lists) if len(lists) == 2 else lists[0]
    return intrinsics.FLATTEN(tree.Display(types.list_of(type_), lists))
