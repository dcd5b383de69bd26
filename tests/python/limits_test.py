"""Past a limit the refusal is quick: each case runs in a process with little memory and time."""

import pytest
from helpers import run_python

SCRIPT = """
import functools, json, resource
import opforge as of
from opforge import ops

x = of.Var("x", of.TensorType([2], "float32"))
pages = int(open("/proc/self/statm").read().split()[0])
resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + 2**29,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

def repeat(step, start):
    return functools.reduce(lambda value, _: step(value), range(10**6), start)

def saved_constant(shape):
    return json.dumps({"format": "opforge", "version": 1, "root": {"expr": 0},
                       "nodes": [["constant", 0]], "tensors": [["float32", shape, "AAAAAA=="]]})

def endless():
    call = of.Call(of.GlobalVar("main"), [])
    return of.Module({"main": of.Function([], call, ret_type=x.checked_type)})

try:
    CASE
except of.Error as error:
    print(str(error)[:1000])
"""

CASES = {
    "rank": ('of.TensorType([1] * 10**6, "int8")', "at most 64"),
    "rank from a rule": ("ops.expand_dims(x, axis=0, num_newaxis=100)", "limit of 64"),
    "list in a rule": ("ops.expand_dims(x, axis=0, num_newaxis=2**40)", "longer than"),
    "size of a dim": (
        'of.TensorType(["*".join(f"(a{i} + b{i})" for i in range(60))], "int8")',
        "terms and factors",
    ),
    "depth of a dim": ('of.TensorType(["(" * 10**6], "int8")', "nests"),
    "depth of a type": ("repeat(lambda t: of.Tuple([t]), x)", "at most 256"),
    "size of a type": ("repeat(lambda t: of.Tuple([t, t]), x)", "parts"),
    "depth of text": ('of.parse("(" * 10**7)', "1000"),
    "depth of JSON": ('of.from_json("[" * 10**6 + "]" * 10**6)', "deep"),
    "declared tensor": ("of.from_json(saved_constant([2**30]))", "bytes"),
    "result": ('of.evaluate(ops.zeros(shape=[2**50], dtype="int8"))', "too large"),
    "recursion": ("of.evaluate(endless())", "too deep"),
}


@pytest.mark.parametrize(("code", "message"), CASES.values(), ids=CASES)
def test_refused_under_a_cap_on_memory_and_time(code, message):
    assert message in run_python(SCRIPT.replace("CASE", code))
