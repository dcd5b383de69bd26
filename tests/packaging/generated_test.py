"""`opforge test` finds, on calls that it generates, the mistakes that the examples miss."""

import re
import textwrap

import pytest
from harness import Project

SCHEMA = """
name: gen
version: 2
attrs:
  Amount:
    doc: Options.
    fields:
      amount: {type: int, min: 1, max: 3, default: 1, doc: How much.}
families:
  same:
    doc: Keeps the type.
    inputs: {x: {dtype: float32, doc: Data.}}
    rule: return x
ops:
  gen.right: {family: same, kernel: Twice, body: "return ops.add(x, x)"}
  gen.typed: {family: same}
  gen.picky:
    family: same
    rule: |
      assert x.ndim == 17, "x must have 17 dims"
      return x
  gen.shape: {family: same, body: return ops.sum(x)}
  gen.third:
    family: same
    attrs: Amount
    kernel: WrongThird
    body: return ops.add(x, x)
    examples:
      - {call: "gen.third([1.0, 2.0], amount=3)", result: [2.0, 4.0]}
  gen.wide: {family: same, inputs: {x: {dtype: [float32, float64], doc: Data.}}, kernel: Twice}
  gen.crash: {family: same, kernel: CrashOnMatrix}
  gen.hang: {family: same, kernel: Hang, examples: [{call: "gen.hang([1.0])", result: [1.0]}]}
  gen.named:
    family: same
    rule: return x if is_known(x.shape) else Tensor([size + 1 for size in x.shape], x.dtype)
  gen.count:
    family: same
    rule: return Tensor([], "int64")
    body: return const(x.ndim, "int64")
    elements: return [1]
  gen.old:
    family: same
    body: return ops.negative(x)
    earlier:
      1: {until: 2, kernel: Twice, body: "return ops.add(x, x)", downgrade: return ops.gen.old(x)}
rewrites:
  untried:
    doc: Has no example.
    match: return ops.negative(ops.negative(x))
    replace: return x
"""
KERNELS = """
#include <unistd.h>

#include "gen/gen.decl.h"
#include "opforge/eval/kernel.h"

namespace opforge::gen::kernels {
absl::Status Twice(const Tensor& x, Results& results) {
  float* out = results[0].mutable_data<float>();
  for (int64_t i = 0; i < x.size(); ++i) out[i] = 2 * x.data<float>()[i];
  return {};
}
absl::Status WrongThird(const Tensor& x, const Amount&, Results& results) {
  const absl::Status status = Twice(x, results);
  if (x.size() > 2) results[0].mutable_data<float>()[2] = 100;
  return status;
}
absl::Status CrashOnMatrix(const Tensor& x, Results& results) {
  if (x.rank() > 1 && x.size() > 0) __builtin_trap();
  return Twice(x, results);
}
absl::Status Hang(const Tensor&, Results&) {
  for (;;) pause();
}
}
"""
COMMAND = ("test", "gen.yaml", "kernels.cc", "-o", "out", "--timeout=4")


@pytest.fixture(scope="module")
def gen(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("gen"))
    project.write("gen.yaml", SCHEMA)
    project.write("kernels.cc", KERNELS)
    return project


@pytest.fixture(scope="module")
def log(gen):
    return gen.opforge(*COMMAND, status=1)


def report(log, op):
    return re.search(rf"error: gen\.{op}: .*\n(  .*\n)*", log)[0]


@pytest.mark.parametrize(
    ("op", "parts"),
    [
        ("shape", ["it gives float32[], but the rule gives float32[1]"]),
        ("third", ["kernel differs from the body: element [2] of the result is 100.0, not 2.0"]),
        ("third", ['call: "gen.third(float32([1.0, 1.0, 1.0]))"', '"float32([2.0, 2.0, 2.0])"']),
        ("wide", ["float64 was read as float"]),
        ("crash", ["the call crashed", "gen.crash(float32([[1.0]]))"]),
        ("named", ["n1 = 1, the rule gives float32[n1 + 1], not float32[1]"]),
        ("count", ["element 0 is said to be 1"]),
        ("old", ["its downgrade to version 1 gives other values"]),
    ],
)
def test_a_mistake_is_reported_with_a_small_call(log, op, parts):
    for part in parts:
        assert part in report(log, op)


def test_a_hang_is_reported_and_the_run_goes_on(log):
    assert "this example of gen.hang did not finish in 4 seconds" in log
    assert log.endswith("1 passed, 8 failed\n")


def test_it_says_what_it_could_not_exercise(log):
    assert "not exercised: gen.picky" in log
    assert "not exercised: the rewrite untried" in log
    assert "not run: gen.typed" in log
    assert "gen.right" not in log


def test_options_choose_the_calls(gen, log):
    assert "7 calls, of which 7 ran" in gen.opforge(*COMMAND, "--op=gen.right", "--calls=7", "-v")
    assert gen.opforge(*COMMAND, "--op=gen.third", "--calls=0").endswith("1 passed, 0 failed\n")
    assert report(log, "wide") in gen.opforge(*COMMAND, "--op=gen.wide", status=1)
    assert "with seed 5" in gen.opforge(*COMMAND, "--op=gen.right", "--seed=5")


def test_the_reported_call_fails_as_an_example(gen, log):
    example = textwrap.indent(report(log, "third").partition("\n")[2], "    ")
    gen.write("pasted/gen.yaml", SCHEMA.replace("  gen.wide:", example + "  gen.wide:"))
    command = ("test", "pasted", "--no-build", "--search=out", "--op=gen.third", "--calls=0")
    assert "but got float32([2.0, 2.0, 100.0])" in gen.opforge(*command, status=1)
