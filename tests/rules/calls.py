"""Builds calls for real, and hands them to the oracle."""

import collections
import math
import re
from dataclasses import replace
from types import SimpleNamespace

import oracle

import opforge as of
from opforge_codegen.examples.operands import CallMaker
from opforge_codegen.examples.program import Program
from opforge_codegen.model import Kind
from opforge_codegen.names import python_name

# What may be refused for its size, where Python has no such limit or takes another way.
_PAST_A_LIMIT = re.compile("overflows|that are allowed")


def outcome(call):
    """The type of the result, or the error."""
    try:
        return Program(call).type
    except of.Error as error:
        return error


def plain(type_, sizes=None):
    """A type as nested tuples, with `sizes` put in for the names in it."""
    if isinstance(type_, of.TupleType | list | tuple):
        return tuple(plain(field, sizes) for field in getattr(type_, "fields", type_))

    def number(dim):
        if isinstance(dim, of.Dim):
            if re.search(r"\b_d\d", str(dim)):  # A generated name.
                return None
            return eval(
                str(dim),
                {},
                collections.ChainMap({"min": min, "max": max}, {} if sizes is None else sizes),
            )
        return dim if isinstance(dim, int) else None

    return [str(type_.dtype), *map(number, type_.shape)]


def compare_with_python(python, call):
    """Checks the compiled rule against Python. Returns whether both reached a result."""
    compiled = outcome(call)
    try:
        expected = python.run(call.op.rule, _variables(call))
    except oracle.UndecidedError:
        return False
    except oracle.REFUSALS as refusal:
        assert isinstance(compiled, of.Error), f"{call} gives {compiled}; Python: {refusal!r}"
        message = str(refusal) if isinstance(refusal, oracle.FailError) else ""
        if not _PAST_A_LIMIT.search(str(compiled)):
            assert message in str(compiled), call
        return message.startswith("shown") and message in str(compiled)
    if isinstance(compiled, of.Error):
        assert _PAST_A_LIMIT.search(str(compiled)), f"{call}: {compiled}; Python: {expected}"
        return False
    assert plain(compiled) == plain(expected), call
    return True


def compare_with_names(call, random):
    """Checks that naming dims, and putting the numbers back in, changes nothing.

    Returns whether both calls had a result.
    """
    concrete = outcome(call)
    if isinstance(concrete, of.Error):
        return False
    sizes = {}

    def named(size):
        if random.random() < 0.4:
            return size
        name = f"size{size}{random.choice('ab')}"
        sizes[name] = size
        return random.choice([name, name, name, None])

    named_call = call.with_tensors(
        lambda t: t if t.values is not None else replace(t, shape=tuple(map(named, t.shape)))
    )
    symbolic = outcome(named_call)
    if isinstance(symbolic, of.Error):
        # The rank of a result cannot depend on a name, and an expression has limits of its own.
        is_excused = re.search(
            "must be a number|it is not known|overflows|terms and factors", str(symbolic)
        )
        # The axis of a single scale is ignored, and a named size may be more than one.
        is_excused = is_excused or re.match(r"qnn\.\w+: \w*axis \S+ is out of range", str(symbolic))
        assert is_excused, f"{named_call} is refused, though {call} is not: {symbolic}"
        return False
    assert agree(plain(symbolic, sizes), plain(concrete)), f"{named_call}: {symbolic}, {concrete}"
    for condition in of.constraints(Program(named_call).function):
        if not re.search(r"\b_d\d", condition):
            assert eval(condition, {"min": min, "max": max}, sizes), f"{named_call}: {condition}"
    return True


def agree(symbolic, concrete):
    if isinstance(symbolic, tuple | list) and type(symbolic) is type(concrete):
        return len(symbolic) == len(concrete) and all(map(agree, symbolic, concrete))
    return symbolic is None or symbolic == concrete


def _variables(call):
    """The inputs and fields as Python values."""
    op = call.op
    inputs = [*map(_operand, call.inputs), *[None] * (len(op.inputs) - len(call.inputs))]
    variables = {python_name(i.name): value for i, value in zip(op.inputs, inputs, strict=True)}
    return variables | _fields(op.fields, call.arguments)


def _fields(fields, given):
    return {
        python_name(f.name): _field(given.get(f.name, f.default), f.type.innermost) for f in fields
    }


def _field(value, leaf):
    if isinstance(value, tuple):
        return [_field(item, leaf) for item in value]
    if value is None:
        return None
    if leaf.struct:
        given = value if isinstance(value, dict) else dict(value.items)
        return SimpleNamespace(**_fields(leaf.struct.fields, given))
    if leaf.kind is Kind.DIM and isinstance(value, str):
        return oracle.UNKNOWN
    convert = {Kind.FLOAT: float, Kind.DTYPE: oracle.DType, Kind.EXPR: _operand}.get(leaf.kind)
    return convert(value) if convert else value


def _operand(operand, in_tuple=False):
    if isinstance(operand, tuple):
        return [_operand(item, in_tuple=True) for item in operand]
    if operand is None:
        return oracle.Untyped()
    tensor = oracle.Tensor(operand.shape, operand.dtype)
    if operand.values is not None and not in_tuple:
        # Read back, so that they are rounded to the dtype.
        stored = CallMaker().input(replace(operand, shape=(math.prod(operand.shape),)), "", {})
        is_float = "float" in operand.dtype
        tensor.elements = stored.data.numpy().astype(float if is_float else object).tolist()
    return tensor
