"""Faults of rules and messages that users of Relay have met, ruled out for every built-in op."""

import collections
import re
from dataclasses import replace
from random import Random

import calls
import pytest
from mutations import Mutator

import opforge as of
from opforge_codegen.checked import load_installed
from opforge_codegen.dtypes import DTYPE_CLASSES, DTYPES
from opforge_codegen.examples.calls import Call, map_tensors, tensors_of
from opforge_codegen.model import Kind

OPS = load_installed("relay").ops
# A name such as `sum` or `shape_of` may be an ordinary word of a message, so it must lead one.
LEADING_NAME = re.compile(r"(?:^|[\s:])([\w.]+)(?=: |\()")


def valid_calls(op):
    return [Call(op, e.inputs, dict(e.arguments)) for e in op.examples if not e.error]


def axis_fields(op):
    return [
        field
        for field in op.fields
        if re.search("(^|_)ax[ie]s", field.name)
        and field.type.innermost.kind in (Kind.INT, Kind.INT32)
    ]


def axes_of(call, field):
    return call.arguments.get(field.name, field.default)


def calls_with_axes(op):
    """Valid calls, each with a field whose axes it reads."""
    pairs = ((call, field) for call in valid_calls(op) for field in axis_fields(op))
    return [(call, field) for call, field in pairs if axes_of(call, field) not in (None, ())]


# These ignore their channel axis where there are no channels to tell apart.
MAY_IGNORE_AXIS = {"qnn.add", "qnn.subtract", "qnn.mul", "qnn.dequantize"}
each_op_with_axes = pytest.mark.parametrize(
    "name", [name for name, op in OPS.items() if axis_fields(op) and name not in MAY_IGNORE_AXIS]
)


def with_axes(call, field, change):
    old = axes_of(call, field)
    new = tuple(map(change, old)) if isinstance(old, tuple) else change(old)
    return replace(call, arguments=call.arguments | {field.name: new})


@pytest.mark.parametrize("name", OPS)
def test_an_error_names_its_op_and_no_other(name):
    mutator = Mutator(OPS[name], Random(name), extreme=True)
    for call in (mutator.draw() for _ in range(20)):
        error = calls.outcome(call)
        if isinstance(error, of.TypeCheckError) and "cannot infer" not in str(error):
            assert str(error).startswith(f"{name}: "), call
            named = set(LEADING_NAME.findall(str(error))) & OPS.keys()
            assert named - {"min", "max"} <= {name}, error


@pytest.mark.parametrize("name", [n for n, op in OPS.items() if any(i.dtypes for i in op.inputs)])
def test_a_wrong_dtype_names_the_input(name):
    call = max(valid_calls(OPS[name]), key=lambda call: len(call.inputs))
    for index, (declared, given) in enumerate(zip(call.op.inputs, call.inputs, strict=False)):
        allowed = {dtype for word in declared.dtypes for dtype in DTYPE_CLASSES.get(word, [word])}
        if allowed and any(tensors_of(given)):
            wrong = next(dtype for dtype in DTYPES if dtype not in allowed)
            inputs = list(call.inputs)
            inputs[index] = map_tensors(
                given, lambda t, dtype=wrong: replace(t, dtype=dtype, values=None)
            )
            message = str(calls.outcome(replace(call, inputs=tuple(inputs))))
            assert re.match(rf"{re.escape(name)}: .*\b{declared.name}\b.*{wrong}", message)


@each_op_with_axes
def test_an_axis_out_of_range_is_refused_with_the_range(name):
    for call, field in calls_with_axes(OPS[name]):
        for axis in (100, -100):
            error = calls.outcome(with_axes(call, field, lambda _, axis=axis: axis))
            assert isinstance(error, of.Error), (call, field.name)
            assert re.search(r"allows|at least|at most|from -?\d", str(error)), error


@each_op_with_axes
def test_a_negative_axis_counts_from_the_end(name):
    for call, field in calls_with_axes(OPS[name]):
        refusal = str(calls.outcome(with_axes(call, field, lambda _: 100)))
        if allowed := re.search(r"allows -(\d+) to", refusal):
            count = int(allowed[1])
            flipped = with_axes(call, field, lambda a, n=count: a - n if a >= 0 else a + n)
            sizes = collections.defaultdict(lambda: 12)
            types = [calls.plain(calls.outcome(one), sizes) for one in (flipped, call)]
            assert types[0] == types[1], flipped
