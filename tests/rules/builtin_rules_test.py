"""Every built-in op on random calls: against Python, with named dims, and with extreme numbers.

Draws are seeded by the op's name. Set DRAWS in the environment for a longer search.
"""

import math
import os
import resource
from pathlib import Path
from random import Random

import calls
import numpy as np
import pytest
from mutations import Mutator
from oracle import Oracle

import opforge as of
from opforge_codegen.checked import load_installed
from opforge_codegen.dtypes import DTYPE_CLASSES
from opforge_codegen.examples.calls import tensors_of
from opforge_codegen.examples.program import Program
from opforge_codegen.model import InputKind

RELAY = load_installed("relay")
PYTHON = Oracle(RELAY)
DRAWS = int(os.environ.get("DRAWS", "60"))

# A result between these sizes would only make the test slow. A larger one must be refused.
QUICK_ELEMENTS = 100_000
IMPOSSIBLE_ELEMENTS = 2**48


@pytest.fixture(autouse=True, scope="module")
def capped_memory():
    """A small call with a huge window may need gigabytes on the way, which it must not get."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    # Each thread of the kernels also reserves a stack and a heap of its own.
    room = 2**30 + 2**27 * os.cpu_count()
    resource.setrlimit(resource.RLIMIT_AS, (min(in_use + room, before[0] % 2**63), before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


def draws(name, extreme=False):
    random = Random(name)
    mutator = Mutator(RELAY.ops[name], random, extreme)
    return random, mutator, (mutator.draw() for _ in range(DRAWS))


def reaches_its_rule(call):
    """Whether the attrs are valid and the inputs are as declared, which no rule checks itself."""
    for declared, given in zip(call.op.inputs, call.inputs, strict=False):
        is_tuple = isinstance(given, tuple)
        if declared.kind is not InputKind.ANY and is_tuple != (declared.kind is InputKind.TUPLE):
            return False
        allowed = {d for name in declared.dtypes for d in DTYPE_CLASSES.get(name, [name])}
        if allowed and any(t and t.dtype not in allowed for t in tensors_of(given)):
            return False
    error = calls.outcome(call)
    return not isinstance(error, of.Error) or isinstance(error, of.TypeCheckError)


@pytest.mark.parametrize("name", [name for name, op in RELAY.ops.items() if op.rule])
def test_rule_agrees_with_python(name):
    _, _, drawn = draws(name)
    compared = [calls.compare_with_python(PYTHON, call) for call in drawn if reaches_its_rule(call)]
    assert any(compared) or "map_shape" in RELAY.ops[name].rule.text


@pytest.mark.parametrize("name", RELAY.ops)
def test_named_dims_stand_for_any_numbers(name):
    random, _, drawn = draws(name)
    compared = [calls.compare_with_names(call, random) for call in drawn]
    assert any(compared)


def sizes_of(plain_type):
    if isinstance(plain_type, tuple):
        return [size for field in plain_type for size in sizes_of(field)]
    return [math.prod(1 if size is None else size for size in plain_type[1:])]


def type_of_value(value):
    if isinstance(value, tuple):
        return tuple(map(type_of_value, value))
    return [str(value.dtype), *value.shape]


@pytest.mark.parametrize("extreme", [False, True])
@pytest.mark.parametrize("name", RELAY.ops)
def test_some_calls_run_and_the_others_are_refused(name, extreme):
    _, mutator, drawn = draws(name, extreme)
    typed = [call for call in drawn if not isinstance(calls.outcome(call), of.Error)]
    ran = [evaluate(mutator.with_values(call, shrink=False)) for call in typed]
    assert typed
    assert any(ran) == bool(RELAY.ops[name].kernel or RELAY.ops[name].body)


def evaluate(call):
    """Runs the call if that is quick. Returns whether it gave values, which must have its type."""
    try:
        function = Program(call).function
        result = calls.plain(function.body.checked_type)
        types = [calls.plain(parameter.checked_type) for parameter in function.params]
        if any(size > QUICK_ELEMENTS for size in sizes_of(tuple(types))):
            return False
        if any(QUICK_ELEMENTS < size < IMPOSSIBLE_ELEMENTS for size in sizes_of(result)):
            return False
        values = of.evaluate(function, *map(ones, types))
    except (of.Error, NoArrayError):
        return False
    assert calls.agree(result, type_of_value(values)), call
    return True


class NoArrayError(Exception):
    """NumPy cannot hold a tensor of this type."""


def ones(plain_type):
    try:
        return np.ones(plain_type[1:], plain_type[0])
    except (TypeError, ValueError) as error:
        raise NoArrayError from error
