"""Checks that an op's rule, body, kernel and versions agree on one call. It runs in a worker."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import opforge as of
from opforge_codegen.examples import errors
from opforge_codegen.examples.calls import Call, show_operand
from opforge_codegen.examples.compare import show_type
from opforge_codegen.examples.mutations import evaluate_dim
from opforge_codegen.examples.named_sizes import mixed_names, shared_names
from opforge_codegen.examples.program import Program
from opforge_codegen.examples.search import Verdict
from opforge_codegen.examples.values import dtype_of, find_difference, show_arrays

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    ">": operator.gt,
}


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
        for names in (shared_names, mixed_names):
            self._check_symbolic(*names(self._call))
        return Verdict(ran=self._ran, reason=reason)

    def _expand(self) -> of.Function | None:
        try:
            return of.expand_bodies(self._program.function)
        except of.Error as error:
            # A body may need values that no constant can give, such as the items of a sequence.
            needs_values = bool(self._program.function.params)
            # An upgrade may refuse what later versions lack.
            declines = self._op.until is not None and not errors.is_from_inner_call(error)
            if (needs_values or declines) and not errors.contradicts_rule(error):
                return None
            raise _Failure("body", f"the rule accepts the call, but {error}") from None

    def _attempt(self, *, prefer_bodies: bool = False) -> Any:
        """The values, or the error with which the op refuses these inputs."""
        try:
            return self._program.run(prefer_bodies=prefer_bodies)
        except of.Error as error:
            if errors.is_mistake(error):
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
            if errors.lacks_arithmetic(error):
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
                if not errors.contradicts_rule(error):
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


def _results(expr: of.Expr, value: Any) -> Iterator[tuple[of.Expr, Any]]:
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from _results(expr[index], item)
    elif isinstance(value, np.ndarray):
        yield expr, value


def _type_of(value: Any, declared: of.Type) -> of.Type:
    """The type of what a run gave. The evaluator has already checked the items of a container."""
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
