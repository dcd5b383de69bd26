"""`opforge test` passes the examples that hold, and says what the others gave."""

import pytest
from harness import Project

SCHEMA = """
name: demo
ops:
  demo.third:
    doc: Divides by three.
    inputs: {data: {dtype: number, doc: A tensor.}}
    rule: |
      assert data.ndim <= 2, "too many dims"
      return data
    body: |
      return ops.divide(data, const(3, data.dtype))
    examples:
THIRD
  demo.pair:
    doc: Gives its input twice.
    inputs: {data: {doc: A tensor.}}
    rule: return data, data
    body: return ops.copy(data), ops.copy(data)
    examples:
PAIR
"""
RIGHT = [
    ("third(float32[n, None])", "result: float32[n, None]"),
    ("third(float32[2 * n])", "result: float32[n + n]"),
    ("third([1.0, inf, nan])", "result: [0.3333, inf, nan]"),
    ("third(float16([1]))", "result: [0.3333]"),
    ("third(int64([[6], [9]]))", "result: int64([[2], [3]])"),
    ("third([])", "result: []"),
    ("third(float32[1, 1, 1])", "error: too many dims"),
    ("pair([1])", "result: ([1], int32[1])"),
]
WRONG = [
    ("third(float32[2])", "result: float32[3]", "float32[2]"),
    ("third(float32[n])", "result: float32[None]", "float32[n]"),
    ("third(float32[2])", "result: float64[2]", "float32[2]"),
    ("third([1.0])", "result: [0.34]", "float32([0.3333333])"),
    ("third([1.0])", "result: [nan]", "float32([0.3333333])"),
    ("third([nan])", "result: [0.0]", "float32([nan])"),
    ("third([3.0])", "result: [[1.0]]", "float32([1.0])"),
    ("third([3.0])", "result: int32([1])", "float32[1]"),
    ("third([300000])", "result: [100001]", "int32([100000])"),
    ("third(float32[1])", "result: [1.0]", "float32[1], because an input has no values"),
    ("third(float32[1, 1, 1])", "result: float32[1, 1, 1]", "the error: "),
    ("third(float32[1, 1, 1])", "error: something else", "the error: "),
    ("third(float32[1])", "error: too many dims", "float32[1]"),
    ("pair([1])", "result: ([1], [2])", "(int32([1]), int32([1]))"),
    ("pair([1])", "result: ([1],)", "(int32[1], int32[1])"),
]


def schema(cases):
    text = SCHEMA
    for op in "third", "pair":
        lines = [f"      - call: demo.{c[0]}\n        {c[1]}" for c in cases if c[0].startswith(op)]
        text = text.replace(op.upper(), "\n".join(lines))
    return text


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    project.write("right/demo.yaml", schema(RIGHT))
    project.write("wrong/demo.yaml", schema(WRONG))
    return project


def test_examples_that_hold_pass(demo):
    assert demo.opforge("test", "right").endswith(f"{len(RIGHT)} passed, 0 failed\n")
    assert sorted(path.name for path in demo.folder.glob("right/*")) == ["demo.yaml"]


def test_each_wrong_example_is_reported_at_its_line(demo):
    log = demo.opforge("test", "wrong", "-o", "out", status=1)
    assert log.endswith(f"0 passed, {len(WRONG)} failed\n")
    lines = (demo.folder / "wrong/demo.yaml").read_text().splitlines()
    reports = [line for line in log.splitlines() if line.startswith("wrong/demo.yaml:")]
    for report, (call, _, got) in zip(reports, WRONG, strict=True):
        assert call in lines[int(report.split(":")[1]) - 1]
        assert f", but got {got}" in report


def test_ops_can_be_chosen(demo):
    log = demo.opforge("test", "wrong", "-o", "out", "--op", "demo.p*", status=1)
    assert log.endswith("0 passed, 2 failed\n")
    assert "did you mean 'demo.pair'" in demo.opforge("test", "wrong", "--op=demo.pari", status=1)


def test_a_rule_in_cpp_comes_from_a_source_file(project):
    project.write(
        "outer.yaml",
        """
        ops:
          outer.product:
            doc: Multiplies each pair of elements.
            inputs: {a: {doc: A vector.}, b: {doc: A vector.}}
            rule: {cpp: Product}
            examples:
              - call: outer.product(int8[n], int8[3])
                result: int8[n, 3]
              - call: outer.product(int8[], int8[3])
                error: must be vectors
        """,
    )
    project.write(
        "rules.cpp",
        """
        #include "opforge/core/errors.h"
        #include "outer/outer.decl.h"

        namespace opforge::outer::rules {
        absl::StatusOr<Type> Product(const TensorType& a, const TensorType& b) {
          if (a.rank() != 1 || b.rank() != 1) return ValueError("a and b must be vectors");
          return TensorType::Make({a.shape()[0], b.shape()[0]}, a.dtype());
        }
        }
        """,
    )
    assert project.opforge("test", "outer.yaml", "rules.cpp").endswith("2 passed, 0 failed\n")
