"""What can be assigned to: names, items and slices of lists, and tuples of those."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from opforge_codegen.rules import conversions, intrinsics, operators, subscripts, tree, types
from opforge_codegen.rules.context import Context, quote
from opforge_codegen.rules.scope import Binding, Unusable
from opforge_codegen.rules.tree import Expr, Intrinsic, Statement, Variable
from opforge_codegen.rules.types import INT, Tag, Type


@dataclass
class Assigner:
    """Appends to `out` the statements that assign a value to a target."""

    context: Context
    out: list[Statement]
    retypes: bool = False
    """Whether a name may take an unrelated type, as the variable of a loop may."""
    shadows: bool = False
    """Whether the names are those of a comprehension, which hide the outer ones."""

    def assign(self, target: ast.expr, value: Expr) -> None:
        if isinstance(target, ast.Name):
            self._name(target, value)
        elif isinstance(target, ast.Tuple | ast.List):
            self._unpack(target, value)
        elif isinstance(target, ast.Subscript) and not self.shadows:
            self._subscript(target, value)
        else:
            self.context.refuse(target, "only a name, or an item of a list, can be assigned")

    def list_at(self, target: ast.expr) -> Expr:
        """The list that is about to change."""
        items = operators.sequence(self.context.checked(target))
        if items.type.tag is not Tag.LIST:
            self.context.mismatch(target, items, f"'{quote(target)}' must be a list")
        if not isinstance(target, ast.Name | ast.Subscript):
            self.context.refuse(
                target, f"'{quote(target)}' cannot change; assign it to a name first"
            )
        return items

    def mutate(self, target: ast.expr, method: Intrinsic, *arguments: Expr) -> None:
        """Applies APPEND, EXTEND or SET to a list. The last argument is what goes in."""
        items, (*leading, added) = self.list_at(target), arguments
        wanted = added.type if method is intrinsics.EXTEND else types.list_of(added.type)
        type_ = self.joined(target, items.type, wanted)
        if type_ is types.EMPTY_LIST:
            return
        added = conversions.widen(added, type_ if method is intrinsics.EXTEND else type_.element)
        if isinstance(target, ast.Name):
            variable = self.context.declare(target.id, type_)
        else:
            variable = Variable("changed", type_)
        if not isinstance(items, tree.Read) or items.variable is not variable:
            self.out.append(tree.Assign(variable, conversions.widen(items, type_)))
        variable.mutated = True
        self.out.append(tree.Evaluate(method(tree.read(variable), *leading, added)))
        if not isinstance(target, ast.Name):
            self.assign(target, tree.read(variable))

    def joined(self, target: ast.expr, held: Type, added: Type) -> Type:
        """The type of a list once it holds the items of another too."""
        type_ = types.join(held, added)
        if not type_ or type_.tag is not Tag.LIST:
            what = f"'{quote(target)}' holds {held.element}"
            self.context.refuse(target, f"{what}, so it cannot take {added.element}")
        self.context.require_small(target, type_)
        return type_

    def _name(self, target: ast.Name, value: Expr) -> None:
        before = self.context.scope.bindings.get(target.id)
        if isinstance(before, Binding) and not self.retypes:
            if not types.join(before.declared, value.type):
                self.context.refuse(
                    target, f"'{target.id}' is {before.declared}, so it cannot take {value.type}"
                )
            if types.present(before.declared) is types.DTYPE and types.names_dtype(value.type):
                value = conversions.widen(value, types.DTYPE)
        variable = self.context.declare(target.id, value.type, self.shadows)
        stored = value.type not in types.CONSTANT
        self.out.append(tree.Assign(variable, value) if stored else tree.Evaluate(value))

    def _subscript(self, target: ast.Subscript, value: Expr) -> None:
        context = self.context
        if not isinstance(target.slice, ast.Slice):
            index = context.typed(target.slice, INT, "an index")
            self.mutate(target.value, intrinsics.SET, index, value)
            return
        items, value = self.list_at(target.value), operators.sequence(value)
        if target.slice.step:
            context.refuse(target.slice.step, "a slice that is assigned or deleted has no step")
        if value.type.tag is not Tag.LIST:
            context.mismatch(target, value, "what is assigned to a slice must be a list")
        bounds = subscripts.plain_bounds(context, target.slice)
        self.splice(target.value, items, bounds, value)

    def splice(self, target: ast.expr, items: Expr, bounds: list[Expr], value: Expr) -> None:
        """`target[start:stop] = value`."""
        type_ = self.joined(target, items.type, value.type)
        if type_ is not types.EMPTY_LIST:
            arguments = [conversions.widen(items, type_), *bounds, conversions.widen(value, type_)]
            self.assign(target, intrinsics.SPLICE(*arguments))

    def _unpack(self, target: ast.Tuple | ast.List, value: Expr) -> None:
        context, count = self.context, len(target.elts)
        stars = [i for i, item in enumerate(target.elts) if isinstance(item, ast.Starred)]
        if len(stars) > 1:
            context.refuse(target.elts[stars[1]], "only one target can have a *")
        if value.type.tag is Tag.TUPLE and not stars:
            if len(value.type.parts) != count:
                context.refuse(target, f"{len(value.type.parts)} values cannot fill {count} names")
            items = conversions.tuple_items(value, self.out)
        else:
            items = self._list_items(target, subscripts.items_of(value), stars)
        for item_target, item in zip(target.elts, items, strict=True):
            name = item_target.value if isinstance(item_target, ast.Starred) else item_target
            self.assign(name, item)

    def _list_items(
        self, target: ast.Tuple | ast.List, value: Expr, stars: list[int]
    ) -> list[Expr]:
        if value.type.tag is not Tag.LIST or value.type is types.EMPTY_LIST:
            maybe_none = "; check it first with 'is not None'" * (value.type.tag is Tag.OPTIONAL)
            self.context.refuse(target, f"{value.type} cannot be unpacked{maybe_none}")
        count = len(target.elts)
        require = intrinsics.OF_LENGTH_OR_MORE if stars else intrinsics.OF_LENGTH
        sized = require(value, tree.integer(count - len(stars)))
        whole = tree.snapshot(sized, self.out, "items")
        star = stars[0] if stars else count
        items: list[Expr] = []
        for i in range(count):
            if i == star:
                stop = tree.integer(i + 1 - count) if i + 1 < count else subscripts.END
                items.append(intrinsics.SLICE(whole, tree.integer(i), stop))
            else:
                index = tree.integer(i if i < star else i - count)
                items.append(intrinsics.AT(whole, index))
        return items


def hint_for(context: Context, target: ast.expr) -> Type | None:
    """The type that a name already has, against which to check the literals assigned to it."""
    binding = context.scope.bindings.get(target.id) if isinstance(target, ast.Name) else None
    return binding.declared if isinstance(binding, Binding) else None


def spoil(context: Context, target: ast.AST) -> None:
    """After an error, keeps the names that a statement would have assigned from causing more."""
    context.spoilt = True
    for node in ast.walk(target):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            context.scope.bind(node.id, Unusable())
