"""The state of checking one routine, shared by the modules that check each kind of node."""

from __future__ import annotations

import abc
import ast
import enum
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NoReturn, TypeVar

from opforge_codegen.diagnostics import suggest
from opforge_codegen.dtypes import DTYPES
from opforge_codegen.model import Op, Struct
from opforge_codegen.rules import conversions, intrinsics, tree, types
from opforge_codegen.rules.scope import Binding, Path, Scope
from opforge_codegen.rules.tree import Effect, Expr, Routine, Variable
from opforge_codegen.rules.types import Tag, Type

MAX_NESTING = 100
MAX_TYPE_SIZE = 128
MAX_WORK = 200_000
"""Nodes checked in one routine. A loop is checked again until its types settle."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class RefusedError(Exception):
    """Leaves an expression or statement whose error has been recorded."""


class TooLargeError(Exception):
    """Leaves a routine that takes too long to check."""


class Role(enum.Enum):
    RULE = "rule"
    CHECK = "check"
    BODY = "body"
    DOWNGRADE = "downgrade"
    REPLACEMENT = "replacement"
    PATTERN = "pattern"
    ELEMENTS = "'elements' code"
    EFFECTS = "'effects' code"
    FUNCTION = "function"

    @property
    def builds(self) -> bool:
        """Whether such a routine gives expressions, rather than types."""
        return self in (Role.BODY, Role.DOWNGRADE, Role.REPLACEMENT)

    @property
    def names(self) -> str:
        """What a name may be in such a routine."""
        given = {
            Role.CHECK: "a field",
            Role.FUNCTION: "a parameter",
            Role.REPLACEMENT: "a name of the pattern",
        }
        return f"{given.get(self, 'an input, a field')} or a variable of this {self.value}"


@dataclass
class Function:
    """A checked `def`, as its callers see it."""

    routine: Routine
    parameter_types: dict[str, Type]
    defaults: dict[str, Expr]
    positional: int


class Library(abc.ABC):
    """The functions and ops that the routines of one op set can name."""

    @abc.abstractmethod
    def function(self, name: str) -> Function | None:
        """Raises RefusedError for a function that has errors of its own."""

    @abc.abstractmethod
    def function_names(self) -> Iterable[str]: ...

    @abc.abstractmethod
    def private_owner(self, name: str) -> str | None:
        """For a name that is no function here: the set that has a private one of that name."""

    @abc.abstractmethod
    def op_names(self) -> Iterable[str]:
        """What may follow `ops.` in a body."""

    @abc.abstractmethod
    def op(self, name: str, version: int | None) -> Op | str:
        """The form that a body means, or why there is none. `version` is as in `Context`."""

    @abc.abstractmethod
    def version_of(self, op: Op, version: int | None) -> int:
        """The version of that op's set that a body means."""

    @abc.abstractmethod
    def structs(self) -> dict[str, Struct]: ...


@dataclass
class Context(abc.ABC):
    role: Role
    library: Library
    scope: Scope = field(default_factory=lambda: Scope({}, {}))
    errors: list[tuple[ast.AST, str]] = field(default_factory=list)
    spoilt: bool = False
    """Whether a statement was given up, perhaps for an error reported elsewhere."""
    effects: tree.Effects = field(default_factory=tree.Effects)
    absent: dict[str, str] = field(default_factory=dict)
    """Names that a reader might expect, each with the reason why it is missing."""
    version: int | None = None
    """The version of its own set that `ops` means, unless that is the newest."""
    op_aliases: dict[str, Op] = field(default_factory=dict)
    """Names that stand for ops, in a rewrite that is written once for several."""
    field_groups: dict[str, dict[str, Expr]] = field(default_factory=dict)
    """The fields that a pattern has bound with `**name`."""
    op: Op | None = None
    """The op whose result the routine gives."""
    num_results: int = 1
    """Of the pattern that the routine replaces."""
    result: Type | None = None
    """What `return` must give, or None if the returns decide it."""
    returns: list[tuple[ast.AST, tree.Return]] = field(default_factory=list)
    loop_exits: list[list[Path]] = field(default_factory=list)
    depth: int = 0
    work: int = 0
    _variables: dict[tuple[str, Type], Variable] = field(default_factory=dict)

    @abc.abstractmethod
    def unbounded(self, node: ast.expr, hint: Type | None = None) -> Expr:
        """Like `value`, but an integer constant may exceed 64 bits, as in `2**63 - 1`."""

    def value(self, node: ast.expr, hint: Type | None = None) -> Expr:
        """Checks an expression. String literals in it are checked against `hint`."""
        return self.bounded(node, self.unbounded(node, hint))

    def bounded(self, node: ast.expr, value: Expr) -> Expr:
        number = value.value if isinstance(value, tree.Const) else None
        if isinstance(number, int) and not -(2**63) <= number < 2**63:
            if isinstance(node, ast.Constant | ast.UnaryOp):
                self.refuse(node, "this integer does not fit in 64 bits")
            return intrinsics.OVERFLOW()
        return value

    def values(self, nodes: Iterable[ast.expr], hint: Type | None = None) -> list[Expr]:
        return self.each(nodes, lambda node: self.value(node, hint))

    def typed(self, node: ast.expr, type_: Type, what: str) -> Expr:
        """Checks an expression that must be a `type_`. `what` names its place in a message."""
        return self.converted(node, self.value(node, type_), type_, what)

    def converted(self, node: ast.expr, value: Expr, type_: Type, what: str) -> Expr:
        result = conversions.convert(value, type_)
        if not result:
            self.mismatch(node, value, f"{what} must be {describe(type_)}", type_)
        return result

    def checked(self, node: ast.expr, hint: Type | None = None) -> Expr:
        """Checks an expression that is about to be used, so that it must not be None."""
        value = self.value(node, hint)
        self.require_checked(node, value)
        return value

    def require_checked(self, node: ast.expr, value: Expr) -> None:
        text = quote(node) if value.type.tag in _UNCHECKED else ""
        if value.type.tag is Tag.OPTIONAL:
            self.refuse(node, f"'{text}' may be None; check it first with '{text} is not None'")
        if value.type is types.NONE:
            self.refuse(node, f"'{text}' is None here")
        if value.type is types.INT_OR_LIST:
            advice = f"check it first with 'isinstance({text}, int)'"
            self.refuse(node, f"'{text}' may be an int or a list; {advice}")

    def require_small(self, node: ast.expr, type_: Type) -> None:
        if type_.size > MAX_TYPE_SIZE:
            self.refuse(node, f"the type of this has more than {MAX_TYPE_SIZE} parts")

    def mismatch(
        self, node: ast.expr, value: Expr, demand: str, wanted: Type | None = None
    ) -> NoReturn:
        """Refuses a value of the wrong type, with the way out if there is a usual one."""
        found = value.type
        if found.tag is Tag.OPTIONAL and (wanted is None or wanted.tag is not Tag.OPTIONAL):
            self.require_checked(node, value)
        if found is types.INT_OR_LIST:
            self.require_checked(node, value)
        if isinstance(node, ast.List | ast.Tuple) and types.holds(found, (Tag.OPTIONAL,)):
            items = [item for item in node.elts if not isinstance(item, ast.Starred)]
            self.each(items, self.checked)
        if found.words and wanted and not found.is_enum:
            for word in found.words:
                self.check_word(node, word, wanted)
        self.refuse(node, f"{demand}, not {found}{_advice(found, wanted)}")

    def check_word(self, node: ast.expr, word: str, wanted: Type) -> None:
        """Refuses a string that is not the dtype or choice that `wanted` asks for."""
        wanted = types.present(wanted)
        if wanted is types.DTYPE and word not in DTYPES:
            self.refuse(node, f"{word!r} is not a dtype{suggest(word, DTYPES)}")
        if wanted.is_enum and wanted.words and word not in wanted.words:
            choices = ", ".join(map(repr, wanted.words))
            self.refuse(node, f"{word!r} is not one of {choices}{suggest(word, wanted.words)}")

    def require_effects(self, node: ast.AST, what: str, effects: Effect) -> None:
        """Records these effects of `what`, or refuses it if the role forbids them."""
        if self.role is not Role.FUNCTION:
            where = f"not in {'a ' * self.role.value.isalpha()}{self.role.value}"
            if Effect.EXPECTS in effects and self.role is not Role.RULE:
                self.refuse(node, f"{what} belongs in a rule, {where}")
            if Effect.BUILDS in effects and not self.role.builds:
                self.refuse(node, f"{what} belongs in a body, {where}")
        self.effects.flags |= effects

    def refuse(self, node: ast.AST, message: str) -> NoReturn:
        self.errors.append((node, message))
        raise RefusedError

    def each(self, items: Iterable[_Item], check: Callable[[_Item], _Result]) -> list[_Result]:
        """Checks all the items even if some are refused, so that one run reports every error."""
        results, refused = [], False
        for item in items:
            try:
                results.append(check(item))
            except RefusedError:
                refused = True
        if refused:
            raise RefusedError
        return results

    def descend(self, node: ast.AST) -> None:
        """Counts one level of nesting. The caller restores `depth`."""
        self.depth += 1
        self.work += 1
        if self.work > MAX_WORK:
            raise TooLargeError
        if self.depth > MAX_NESTING:
            self.refuse(node, f"this is nested more than {MAX_NESTING} levels deep")

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, depth, self.scope = self.scope, self.depth, scope
        try:
            yield
        finally:
            self.scope, self.depth = outer, depth

    def storage(self, name: str, type_: Type) -> Variable:
        """The variable that holds a name while it has this type."""
        key = (name, types.stored(type_))
        if key not in self._variables:
            self._variables[key] = Variable(*key)
        return self._variables[key]

    def declare(self, name: str, type_: Type, shadows: bool = False) -> Variable:
        """Gives a name a new value. One that `shadows` leaves the old value for the outer scope."""
        variable = Variable(name, types.stored(type_)) if shadows else self.storage(name, type_)
        self.scope.bind(name, Binding(variable, type_, type_))
        return variable


_UNCHECKED = (Tag.OPTIONAL, Tag.NONE, Tag.INT_OR_LIST)
_QUOTE_LENGTH = 60


def quote(node: ast.AST) -> str:
    """The text of a node that has been checked, cut to fit in a message."""
    text = ast.unparse(node)
    return text if len(text) <= _QUOTE_LENGTH else text[: _QUOTE_LENGTH - 3] + "..."


def describe(type_: Type) -> str:
    if type_.is_enum and type_.words:
        return "one of " + ", ".join(map(repr, type_.words))
    if types.present(type_).tag is Tag.ANY:
        return "a Tensor, or a tuple or list of them"
    return str(type_)


def _advice(found: Type, wanted: Type | None) -> str:
    while found.parts and wanted and wanted.parts:
        found, wanted = found.element, wanted.element
    if found is types.DIM and wanted in (types.INT, types.FLOAT, None):
        return "; known() gives the number of a Dim, and is_known() asks whether it has one"
    if found in (types.REAL, types.FLOAT) and wanted in (types.INT, types.DIM):
        return "; use floor(), ceil(), round() or int(), or divide with //"
    if found is types.TRUTH:
        return "; test the dims with is_known() first, or use certainly()"
    if found is types.STR and wanted is types.DTYPE:
        return "; DType() reads the name of a dtype"
    return ""
