"""The typed tree that the checker builds and the emitter reads.

It is smaller than the language. Conversions are explicit, a variable has one type, and
comprehensions, unpacking and most methods of lists are already loops and assignments.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from opforge_codegen.model import Field
from opforge_codegen.rules.types import BOOL, INT, NONE, Type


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
    """A call of a helper in runtime/rule. If `typed`, the helper takes `type` as an argument."""

    helper: str
    arguments: Sequence[Expr]
    typed: bool = False


@dataclass(eq=False, slots=True)
class CallFunction(Expr):
    function: Routine
    arguments: Sequence[Expr]


@dataclass(eq=False, slots=True)
class Operator(Expr):
    """A unary or binary operator that cannot fail and means the same in C++."""

    symbol: str
    operands: Sequence[Expr]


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

    name: str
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
class Mutate:
    """`Append` or `Set` on a list variable."""

    variable: Variable
    method: str
    arguments: Sequence[Expr]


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
    keyword: str


@dataclass(eq=False, slots=True)
class Return:
    value: Expr


@dataclass(eq=False, slots=True)
class Fail:
    message: Expr


@dataclass(eq=False, slots=True)
class Line:
    """What follows comes from this line of the snippet."""

    number: int


Statement: TypeAlias = Assign | Mutate | Evaluate | If | Loop | Jump | Return | Fail | Line


@dataclass(eq=False)
class Routine:
    """A checked function, check, rule or body."""

    name: str
    parameters: Sequence[Variable]
    given: list[Assign] = field(default_factory=list)
    """How to load each input and field. Only those that are used are loaded."""
    statements: Sequence[Statement] = ()
    result: Type = NONE
    effects: Effects = field(default_factory=lambda: Effects())


@dataclass
class Effects:
    """What a routine does that not every routine may do, itself or through its functions."""

    expects: bool = False
    ops: set[str] = field(default_factory=set)
    call_depth: int = 0
    calls: int = 0
    """The calls of functions in it, with theirs written out."""


NONE_VALUE = Const(NONE, None)
TRUE = Const(BOOL, True)
FALSE = Const(BOOL, False)


def integer(value: int) -> Const:
    return Const(INT, value)


def read(variable: Variable) -> Read:
    return Read(variable.type, variable)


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
