"""The typed tree that the checker builds and the emitter reads.

It is smaller than the language. Conversions are explicit, a variable has one type, and
comprehensions, unpacking and most methods of lists are already loops and assignments.
"""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeGuard

from opforge_codegen.diagnostics import Snippet
from opforge_codegen.model import Field, Op
from opforge_codegen.rules import types
from opforge_codegen.rules.types import BOOL, INT, NONE, Type


class Effect(enum.Flag):
    """What an operation does, apart from giving a value."""

    NONE = 0
    FAULTS = enum.auto()
    """It may end the run with an error that names the line."""
    JUDGES = enum.auto()
    """It is there to refuse bad calls, so two such operations must run in Python's order."""
    BORROWS = enum.auto()
    """It keeps no hold on the list that is its first argument."""
    EXPECTS = enum.auto()
    """It assigns the type of an input, which only a rule may."""
    BUILDS = enum.auto()
    """It makes expressions, which only a body may."""


class Notation(enum.Enum):
    FUNCTION = enum.auto()
    TEMPLATE = enum.auto()  # A function that is told the element type of its result.
    METHOD = enum.auto()
    OPERATOR = enum.auto()


@dataclass(frozen=True, eq=False)
class Intrinsic:
    """A row of the table in `intrinsics`."""

    spelling: str
    parameters: Mapping[str, Type]
    result: Type
    effects: Effect
    notation: Notation

    def __call__(self, *arguments: Expr, gives: Type | None = None) -> Call:
        """A call. `gives` says more about the result than the signature can."""
        bound = None
        for pattern, argument in zip(self.parameters.values(), arguments, strict=True):
            bound = types.bind(pattern, argument.type, bound)
        result = types.substitute(self.result, bound) if bound else self.result
        assert not gives or types.stored(gives) is types.stored(result)
        return Call(gives or result, self, arguments)


@dataclass(eq=False, slots=True)
class Variable:
    """Storage for a name while it has one type. `name` need not be unique."""

    name: str
    type: Type
    mutated: bool = False
    """Whether it is a list that is appended to, or has an item assigned."""


@dataclass(eq=False, slots=True)
class Expr:
    type: Type


@dataclass(eq=False, slots=True)
class Const(Expr):
    """A literal. None is `None`, `[]` or `UNKNOWN`, as the type says."""

    value: bool | int | float | str | bytes | None


@dataclass(eq=False, slots=True)
class Read(Expr):
    variable: Variable


@dataclass(eq=False, slots=True)
class Call(Expr):
    intrinsic: Intrinsic
    arguments: Sequence[Expr]


@dataclass(eq=False, slots=True)
class CallFunction(Expr):
    function: Routine
    arguments: Sequence[Expr]


@dataclass(eq=False, slots=True)
class Input(Expr):
    """An input of the call, or a value that a pattern has bound. It may be optional."""

    index: int


@dataclass(eq=False, slots=True)
class Attrs(Expr):
    """The attrs of the call, or of the call with this `index` in a pattern."""

    index: int | None = None


@dataclass(eq=False, slots=True)
class Item(Expr):
    """An item of a tuple."""

    items: Expr
    index: int


@dataclass(eq=False, slots=True)
class Logic(Expr):
    """`and` or `or` of bools, or of truths, which stops at the first operand that decides it."""

    is_and: bool
    operands: Sequence[Expr]


@dataclass(eq=False, slots=True)
class Conditional(Expr):
    test: Expr
    if_true: Expr
    if_false: Expr


@dataclass(eq=False, slots=True)
class Display(Expr):
    """A list or a tuple, given by its items."""

    items: Sequence[Expr]


@dataclass(eq=False, slots=True)
class Member(Expr):
    """A field of a struct."""

    struct: Expr
    field: Field


@dataclass(eq=False, slots=True)
class Format(Expr):
    """An f-string."""

    pieces: Sequence[str | Expr]


@dataclass(eq=False, slots=True)
class CallOp(Expr):
    """`ops.name(...)` in a body."""

    op: Op
    inputs: Sequence[Expr]
    fields: Sequence[tuple[str, Expr]]


@dataclass(eq=False, slots=True)
class Block(Expr):
    """Statements that prepare a value."""

    statements: Sequence[Statement]
    result: Expr


@dataclass(eq=False, slots=True)
class Assign:
    variable: Variable
    value: Expr


@dataclass(eq=False, slots=True)
class Evaluate:
    value: Expr


@dataclass(eq=False, slots=True)
class If:
    test: Expr
    if_true: Sequence[Statement]
    if_false: Sequence[Statement] = ()


@dataclass(eq=False, slots=True)
class Loop:
    """Runs `body` with `index` counting from 0 to below `count`."""

    index: Variable
    count: Expr
    body: Sequence[Statement]


@dataclass(eq=False, slots=True)
class Jump:
    """`break`, or else `continue`."""

    leaves_loop: bool


@dataclass(eq=False, slots=True)
class Return:
    value: Expr


@dataclass(eq=False, slots=True)
class Fail:
    message: Expr


@dataclass(eq=False, slots=True)
class Line:
    """What follows comes from a statement of the snippet, whose head spans these lines."""

    first: int
    last: int


Statement: TypeAlias = Assign | Evaluate | If | Loop | Jump | Return | Fail | Line


@dataclass
class Effects:
    """What a routine does that not every routine may do, itself or through its functions."""

    flags: Effect = Effect.NONE
    ops: set[Op] = field(default_factory=set)
    call_depth: int = 0
    calls: int = 0
    """How many calls of functions it holds, counting those that the functions hold."""


@dataclass(eq=False)
class Routine:
    """A checked function, or one of the kinds of code that a struct, an op or a rewrite has."""

    name: str
    source: Snippet
    set_name: str
    line: int = 1
    """Where it starts in `source`."""
    doc: str = ""
    parameters: Sequence[Variable] = ()
    given: list[Assign] = field(default_factory=list)
    """How to load each input and field. Only those that are used are loaded."""
    statements: Sequence[Statement] = ()
    result: Type = NONE
    effects: Effects = field(default_factory=Effects)


NONE_VALUE = Const(NONE, None)
TRUE = Const(BOOL, True)
FALSE = Const(BOOL, False)


def integer(value: int) -> Const:
    return Const(INT, value)


def read(variable: Variable) -> Read:
    return Read(variable.type, variable)


def is_call(value: Expr, *intrinsics: Intrinsic) -> TypeGuard[Call]:
    return isinstance(value, Call) and value.intrinsic in intrinsics


def after(statements: Sequence[Statement], result: Expr) -> Expr:
    return Block(result.type, statements, result) if statements else result


def reusable(value: Expr, setup: list[Statement], name: str = "value") -> Expr:
    """An expression for `value` that may be used many times, once `setup` has run."""
    if isinstance(value, Const | Read):
        return value
    return snapshot(value, setup, name)


def snapshot(value: Expr, setup: list[Statement], name: str = "value") -> Expr:
    """Like `reusable`, but later assignments do not change it."""
    if isinstance(value, Const):
        return value
    variable = Variable(name, value.type)
    setup.append(Assign(variable, value))
    return read(variable)
