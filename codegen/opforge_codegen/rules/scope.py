"""What is known at one point of a rule: the type of each name, and what tests have shown.

A name has the type of what was last assigned to it. Where paths meet it takes the common type, and
a path on which it is stored otherwise gets an assignment that converts it.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opforge_codegen.rules import conversions, tree, types
from opforge_codegen.rules.tree import Expr, Statement, Variable
from opforge_codegen.rules.types import Tag, Type


class Binding(NamedTuple):
    """A name's storage, and its type here, which a test may have narrowed from `declared`."""

    variable: Variable
    type: Type
    declared: Type

    def read(self) -> Expr:
        if types.stored(self.type) is self.variable.type and self.type not in types.CONSTANT:
            return tree.Read(self.type, self.variable)
        return conversions.narrow(tree.read(self.variable), self.type)


class Unusable(NamedTuple):
    """A name that cannot be read. Without a `reason`, the error behind it is already reported."""

    reason: str = ""


class Fact(NamedTuple):
    """The narrowed type of an expression, until one of its `names` is assigned."""

    type: Type
    names: frozenset[str]


@dataclass(slots=True)
class Scope:
    bindings: dict[str, Binding | Unusable]
    facts: dict[str, Fact]

    def copy(self) -> Scope:
        return Scope(dict(self.bindings), dict(self.facts))

    def bind(self, name: str, binding: Binding | Unusable) -> None:
        self.bindings[name] = binding
        self.forget(name)

    def forget(self, name: str) -> None:
        """Drops what was known about expressions that hold this name."""
        if self.facts:
            self.facts = {key: fact for key, fact in self.facts.items() if name not in fact.names}

    def narrowed(self, node: ast.expr, type_: Type) -> Scope:
        """This scope, knowing that `node` has this type."""
        scope = self.copy()
        if not isinstance(node, ast.Name):
            names = frozenset(n.id for n in ast.walk(node) if isinstance(n, ast.Name))
            scope.facts[ast.dump(node)] = Fact(type_, names)
        elif isinstance(binding := self.bindings.get(node.id), Binding):
            scope.bindings[node.id] = binding._replace(type=type_)
        return scope

    def refine(self, node: ast.expr, value: Expr) -> Expr:
        """`value`, as narrow as the facts about `node` allow."""
        if self.facts and value.type.tag in _NARROWABLE:
            fact = self.facts.get(ast.dump(node))
            # Narrowing a name inside `node` may have made it as narrow as the fact already.
            if fact and _is_part(fact.type, value.type):
                return conversions.narrow(value, fact.type)
        return value


_NARROWABLE = frozenset((Tag.OPTIONAL, Tag.DIM, Tag.REAL, Tag.LIST, Tag.INT_OR_LIST, Tag.ANY))
_PARTS = {
    types.DIM: (types.INT,),
    types.SHAPE: (types.INTS,),
    types.REAL: (types.FLOAT,),
    types.INT_OR_LIST: (types.INT, types.INTS),
    types.ANY: (types.TENSOR, types.TENSORS),
}


def _is_part(part: Type, whole: Type) -> bool:
    """Whether a test can narrow `whole` to `part`."""
    if whole.tag is Tag.OPTIONAL:
        return part is types.NONE or _is_part(types.present(part), whole.element)
    return types.stored(part) in (types.stored(whole), *_PARTS.get(types.unnamed(whole), ()))


Path = tuple[Scope, list[Statement]]
"""A scope, and the statements at whose end it holds."""

Storage = Callable[[str, Type], Variable]


def common_binding(name: str, a: Binding, b: Binding, storage: Storage) -> Binding | Unusable:
    if a == b:
        return a
    type_ = types.join(a.type, b.type)
    declared = types.join(a.declared, b.declared)
    if a.variable is b.variable and declared:
        narrowed = type_ if type_ and _is_part(type_, declared) else declared
        return Binding(a.variable, narrowed, declared)
    if not type_ and types.present(declared or types.NONE) is types.INT_OR_LIST:
        type_ = types.join(types.join(a.type, types.INT_OR_LIST) or a.type, b.type)
    if not type_:
        return Unusable(f"is {a.type} on one path to this line and {b.type} on another")
    return Binding(storage(name, type_), type_, type_)


def carry(name: str, path: Path, target: Binding) -> None:
    """Ends the path by putting the name's value where `target` has it."""
    scope, statements = path
    source = scope.bindings[name]
    if isinstance(source, Binding) and source.variable is not target.variable:
        value = conversions.widen(source.read(), target.type)
        statements.append(tree.Assign(target.variable, conversions.widen(value, target.declared)))


def merge(paths: Sequence[Path], storage: Storage) -> Scope | None:
    """The scope where the paths meet, or None if there is no path."""
    if len(paths) <= 1:
        return paths[0][0] if paths else None
    scopes = [scope for scope, _ in paths]
    merged = Scope({}, common_facts(scopes))
    for name in dict.fromkeys(name for scope in scopes for name in scope.bindings):
        binding = merged.bindings[name] = _merge_name(name, scopes, storage)
        if isinstance(binding, Binding):
            for path in paths:
                carry(name, path, binding)
    return merged


def common_facts(scopes: Sequence[Scope]) -> dict[str, Fact]:
    first, *others = scopes
    return {
        key: fact
        for key, fact in first.facts.items()
        if all(scope.facts.get(key) == fact for scope in others)
    }


def _merge_name(name: str, scopes: Sequence[Scope], storage: Storage) -> Binding | Unusable:
    merged: Binding | Unusable | None = None
    for scope in scopes:
        binding = scope.bindings.get(name, UNASSIGNED)
        if isinstance(binding, Unusable):
            return binding
        if isinstance(merged, Unusable):
            break
        merged = common_binding(name, merged, binding, storage) if merged else binding
    assert merged is not None
    return merged


UNASSIGNED = Unusable("is not assigned on every path to this line")
