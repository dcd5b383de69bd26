"""Holds all that a schema says about one call to each other. It runs in a worker."""

from __future__ import annotations

import math
import operator
import signal
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

import numpy as np

import opforge as of
from opforge_codegen.examples.calls import Call, count_of, map_tensors, show_operand, sizes_of
from opforge_codegen.examples.compare import show_type
from opforge_codegen.examples.mutations import evaluate_dim
from opforge_codegen.examples.operands import CallMaker, make_constant
from opforge_codegen.examples.search import Verdict
from opforge_codegen.examples.values import dtype_of, find_difference, show_arrays, to_arrays
from opforge_codegen.model import ContainerSpec, FunctionSpec, Operand, TensorSpec

_LARGEST_RESULT = 100_000
_LOOP_SECONDS = 0.3
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    ">": operator.gt,
}


@dataclass(frozen=True)
class _Fed(TensorSpec):
    """A variable of this type, and what it is given in a run."""

    data: TensorSpec = field(kw_only=True)


class _Maker(CallMaker):
    def input(self, operand: Operand, name: str, scope: Mapping[str, of.Var]) -> of.Expr:
        if isinstance(operand, _Fed):
            return self.variable(operand, name, make_constant(operand.data).data)
        return super().input(operand, name, scope)


class Program:
    """A call as a typed function, with its arguments. Raises `of.Error` if it is not valid."""

    def __init__(self, call: Call) -> None:
        maker = _Maker()
        self.call = maker.call(call)
        self.function = of.infer_type(of.Function(maker.variables, self.call))
        self.type = self.function.body.checked_type
        self.arguments = maker.arguments
        self.may_loop = call.takes_function
        self.can_run = maker.has_all_values and _count(self.type) <= _LARGEST_RESULT

    def run(self, function: Any = None, *, seed: int = 0, prefer_bodies: bool = False) -> Any:
        """`function` stands in for its own."""
        program = self.function if function is None else function
        executable = of.prepare(program, seed=seed, prefer_bodies=prefer_bodies)
        return run(executable, self.arguments, may_loop=self.may_loop)

    def is_random(self) -> bool:
        if not self.function.body.has_effects:
            return False
        return len({show_arrays(self.run(seed=seed)) for seed in range(12)}) > 1


def run(executable: of.Executable, arguments: Sequence[Any], *, may_loop: bool) -> Any:
    """An op that is given a function may rightly call it for ever, which is no hang of its own."""

    def stop(*_: object) -> None:
        raise of.Error("the call does not seem to end")

    if may_loop:
        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, _LOOP_SECONDS)
    try:
        return to_arrays(executable(*arguments))
    finally:
        if may_loop:
            signal.setitimer(signal.ITIMER_PROF, 0)


def _count(type_: of.Type) -> int:
    if isinstance(type_, of.TupleType):
        return sum(map(_count, type_.fields))
    shape = type_.shape if isinstance(type_, of.TensorType) else None
    return math.prod(size for size in shape or () if isinstance(size, int))


class _Failure(Exception):
    def __init__(self, kind: str, problem: str, expected: str = "") -> None:
        self.verdict = Verdict(problem=problem, kind=kind, expected=expected)


def expected_type(call: Call) -> str:
    """What the rule gives, as the `result` of an example."""
    return show_type(Program(call).type)


def check(call: Call) -> Verdict:
    try:
        program = Program(call)
    except of.Error as error:
        return Verdict(is_valid=False, reason=str(error))
    if isinstance(program.call, of.Call) and program.call.version is None:
        return Verdict(is_valid=False, reason="no one version has all that the call uses")
    try:
        return _Checks(call, program).run()
    except _Failure as failure:
        return replace(
            failure.verdict, expected=failure.verdict.expected or show_type(program.type)
        )


class _Checks:
    def __init__(self, call: Call, program: Program) -> None:
        self._call = call
        self._op = call.op
        self._program = program
        self._values: Any = None
        self._ran = False

    def run(self) -> Verdict:
        op, program = self._op, self._program
        reason = "" if op.runs else "it has neither a kernel nor a body"
        if op.runs and not program.can_run:
            reason = "its calls are too large"
        expanded = self._expand() if op.body else None
        if not reason:
            reason = self._compute(expanded is not None)
        if self._ran:
            self._check_type(program, {}, "")
            self._check_versions()
        for names in (shared_names, _mixed_names):
            self._check_symbolic(*names(self._call))
        return Verdict(ran=self._ran, reason=reason)

    def _expand(self) -> of.Function | None:
        try:
            return of.expand_bodies(self._program.function)
        except of.Error as error:
            # A body may need values that no constant can give, such as the items of a sequence.
            needs_values = bool(self._program.function.params)
            # An upgrade may refuse what later versions lack. Only an op's error has a second line.
            declines = self._op.until is not None and "\n" not in str(error)
            if (needs_values or declines) and not contradicts_rule(error):
                return None
            raise _Failure("body", f"the rule accepts the call, but {error}") from None

    def _attempt(self, *, prefer_bodies: bool = False) -> Any:
        """The values, or the error with which the op refuses these inputs."""
        try:
            return self._program.run(prefer_bodies=prefer_bodies)
        except of.Error as error:
            if _is_mistake(error):
                raise _Failure("error", f"the rule accepts the call, but {error}") from None
            return error

    def _compute(self, has_body: bool) -> str:
        """Runs the call, and returns why not if it is refused."""
        values = self._attempt()
        specified = self._attempt(prefer_bodies=True) if self._op.kernel and has_body else values
        if isinstance(values, of.Error):
            if isinstance(specified, of.Error):
                return str(values)
            message = f"the body gives a result, but the kernel does not: {values}"
            raise _Failure("refusal", message, show_arrays(specified))
        self._values, self._ran = values, True
        if not isinstance(specified, of.Error):
            self._compare("kernel", "the kernel differs from the body", specified, values)
        return ""

    def _compare(self, kind: str, message: str, expected: Any, actual: Any) -> None:
        difference = expected is not actual and find_difference(self._call, expected, actual)
        if difference and not self._program.is_random():
            raise _Failure(kind, f"{message}: {difference}", show_arrays(expected))

    def _compare_run(self, kind: str, subject: str, program: Program, function: Any = None) -> None:
        """Another way to write the call must give the same values."""
        try:
            values = program.run(function)
        except of.Error as error:
            if _lacks_arithmetic(error):
                return
            raise _Failure(kind, f"{subject} fails: {error}", show_arrays(self._values)) from None
        self._compare(kind, f"{subject} gives other values", self._values, values)

    def _check_versions(self) -> None:
        op, program = self._op, self._program
        targets = [op.until] if op.until and op.body else []
        targets += [form.until - 1 for form in op.earlier if form.downgrade and form.until]
        for version in targets:
            subject = (
                f"its {'upgrade' if version == op.until else 'downgrade'} to version {version}"
            )
            try:
                moved = of.upgrade(program.function, {op.origin.set_name: version})
            except of.Error as error:
                if not contradicts_rule(error):
                    continue  # That version may lack a dtype or an op, and a downgrade may decline.
                raise _Failure("version", f"{subject} fails: {error}") from None
            self._compare_run("version", subject, program, moved)

    def _check_symbolic(self, named: Call, sizes: dict[str, int]) -> None:
        """A rule may refuse names where it needs numbers. What it does say must be true."""
        where = f"with the inputs {show_operand(named.inputs)}"
        where += "".join(f", {name} = {size}" for name, size in sizes.items()) + ", "
        try:
            program = Program(named)
        except of.Error:
            return
        for condition in of.constraints(program.function):
            if not any(_may_hold(*each, sizes) for each in condition.alternatives):
                raise _Failure(
                    "condition",
                    f"{where}the rule requires {condition}, though it accepts these sizes",
                )
        if not self._ran:
            if not _types_agree(program.type, self._program.type, sizes):
                found = f"{show_type(program.type)}, not {show_type(self._program.type)}"
                raise _Failure("type", f"{where}the rule gives {found}")
            return
        self._check_type(program, sizes, where)
        self._compare_run("names", f"{where}the call", program)
        if self._op.body:
            try:
                expanded = of.expand_bodies(program.function)
            except of.Error:
                return
            self._compare_run("named body", f"{where}the body", program, expanded)

    def _check_type(self, program: Program, sizes: dict[str, int], where: str) -> None:
        actual = _type_of(self._values, program.type)
        if not _types_agree(program.type, actual, sizes):
            found = f"{show_type(program.type)}, but a run gives {show_type(actual)}"
            raise _Failure("type", f"{where}the rule gives {found}", show_arrays(self._values))
        for expr, array in _results(program.function.body, self._values):
            for i, known in enumerate(of.known_elements(expr) or ()):
                if _number(known, sizes) not in (None, int(array.flat[i])):
                    found = f"element {i} is said to be {known}, but a run gives {array.flat[i]}"
                    raise _Failure("elements", where + found, show_arrays(self._values))


def contradicts_rule(error: of.Error) -> bool:
    return "but the rule gives" in str(error)


def _lacks_arithmetic(error: of.Error) -> bool:
    return "cannot be computed on elements of dtype" in str(error)


def _is_mistake(error: of.Error) -> bool:
    """A kernel may refuse values, such as an index out of range. It may not throw."""
    is_thrown = any(words in str(error) for words in ("the kernel failed", "the kernel threw"))
    return (is_thrown or contradicts_rule(error)) and not _lacks_arithmetic(error)


def _results(expr: of.Expr, value: Any) -> Iterator[tuple[of.Expr, Any]]:
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from _results(expr[index], item)
    elif isinstance(value, np.ndarray):
        yield expr, value


def _type_of(value: Any, declared: of.Type) -> of.Type:
    """The evaluator itself holds the items of a container to its type."""
    if isinstance(declared, of.TupleType) and isinstance(value, tuple):
        return of.TupleType(map(_type_of, value, declared.fields))
    if isinstance(declared, of.TensorType) and isinstance(value, np.ndarray):
        return of.TensorType(value.shape, dtype_of(value))
    return declared


def _number(dim: int | of.Dim | None, sizes: dict[str, int]) -> int | None:
    """None for a dim that is unknown, or depends on data."""
    if not isinstance(dim, of.Dim):
        return dim
    if dim.op == "unknown" or not sizes.keys() >= set(dim.names):
        return None
    try:
        return evaluate_dim(dim, sizes)
    except ZeroDivisionError:
        return None


def _may_hold(left: int | of.Dim, sign: str, right: int | of.Dim, sizes: dict[str, int]) -> bool:
    a, b = _number(left, sizes), _number(right, sizes)
    return a is None or b is None or _COMPARISONS[sign](a, b)


def _types_agree(named: of.Type, concrete: of.Type, sizes: dict[str, int]) -> bool:
    if isinstance(named, of.TupleType) and isinstance(concrete, of.TupleType):
        pairs = zip(named.fields, concrete.fields, strict=True)
        return len(named.fields) == len(concrete.fields) and all(
            _types_agree(a, b, sizes) for a, b in pairs
        )
    if not isinstance(named, of.TensorType) or not isinstance(concrete, of.TensorType):
        return type(named) is type(concrete)
    if named.shape is None or concrete.shape is None:
        return named.dtype == concrete.dtype
    return (named.dtype, named.ndim) == (concrete.dtype, concrete.ndim) and all(
        _may_hold(a, "==", b, sizes) for a, b in zip(named.shape, concrete.shape, strict=True)
    )


def _with_variables(call: Call, change: Any) -> Call:
    """Functions and containers declare their types, so they stay as they are."""

    def visit(operand: Operand) -> Operand:
        if isinstance(operand, tuple):
            return tuple(map(visit, operand))
        if isinstance(operand, FunctionSpec | ContainerSpec):
            return operand
        return map_tensors(operand, change, types=False)

    return replace(call, inputs=tuple(map(visit, call.inputs)))


def _variable(tensor: TensorSpec, shape: tuple[int | str | None, ...] | None) -> TensorSpec:
    if tensor.values is None and count_of(tensor):
        return replace(tensor, shape=shape)
    return _Fed(shape, tensor.dtype, data=replace(tensor, values=tensor.values or ()))


def _may_be_read(tensor: TensorSpec) -> bool:
    """Whether it looks like the axes or sizes whose values a rule needs."""
    return "int" in str(tensor.dtype) and len(sizes_of(tensor)) <= 1 and count_of(tensor) <= 8


def shared_names(call: Call) -> tuple[Call, dict[str, int]]:
    """Each size has a name, 0 and 1 too."""
    sizes: dict[str, int] = {}
    first = call.tensors(types=False)[:1]

    def change(tensor: TensorSpec) -> TensorSpec:
        if _may_be_read(tensor) and tensor is not first[0]:
            return tensor
        sizes.update((f"n{size}", size) for size in sizes_of(tensor))
        return _variable(tensor, tuple(f"n{size}" for size in sizes_of(tensor)))

    return _with_variables(call, change), sizes


def _mixed_names(call: Call) -> tuple[Call, dict[str, int]]:
    """Numbers, unknowns, and different names for one size. The call decides, so that it repeats."""
    random = Random(repr(call))
    sizes: dict[str, int] = {}

    def dim(size: int) -> int | str | None:
        choice = random.choice([size, size, None, f"n{size}", f"m{size}", f"k{size}"])
        if isinstance(choice, str):
            sizes[choice] = size
        return choice

    def change(tensor: TensorSpec) -> TensorSpec:
        if random.random() < (0.5 if _may_be_read(tensor) else 0.15):
            return tensor
        return _variable(
            tensor, None if random.random() < 0.05 else tuple(map(dim, sizes_of(tensor)))
        )

    return _with_variables(call, change), sizes
