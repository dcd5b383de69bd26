"""`opforge compat` runs two versions of a set, and finds the results that changed."""

import pytest
from harness import Project

OLD = """
name: cmp
attrs:
  Gain:
    doc: Options.
    fields:
      gain: {type: int, default: 2, doc: The factor.}
families:
  same:
    doc: Keeps the type.
    inputs: {x: {dtype: float32, doc: Data.}}
    rule: return x
ops:
  cmp.reworded: {family: same, body: "return ops.add(x, x)"}
  cmp.values: {family: same, body: return ops.abs(x)}
  cmp.types: {family: same, rule: return x}
  cmp.narrower: {family: same}
  cmp.kernel: {family: same, kernel: Kernel}
  cmp.native: {family: same, rule: {cpp: Native}}
  cmp.versioned: {family: same, attrs: Gain, body: "return ops.multiply(x, const(gain, x.dtype))"}
  cmp.misremembered: {family: same, body: return ops.negative(x)}
"""
NEW = (
    OLD[: OLD.index("ops:\n")].replace("name: cmp", "name: cmp\nversion: 2")
    + """ops:
  cmp.reworded: {family: same, body: "return ops.multiply(x, const(2, x.dtype))"}
  cmp.values: {family: same, body: return ops.copy(x)}
  cmp.types: {family: same, rule: 'return Tensor(x.shape, "float64")'}
  cmp.narrower:
    family: same
    rule: |
      assert x.ndim < 3, "too many dims"
      return x
  cmp.kernel: {family: same, kernel: Kernel}
  cmp.native: {family: same, rule: {cpp: Native}}
  cmp.versioned:
    family: same
    attrs: Gain
    body: return ops.multiply(x, const(gain + 1, x.dtype))
    earlier: {1: {until: 2, body: "return ops.cmp.versioned(x, gain=gain - 1)"}}
  cmp.misremembered:
    family: same
    body: return ops.copy(x)
    earlier: {1: {until: 2, body: return ops.abs(x)}}
"""
)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("cmp"))
    project.write("old.yaml", OLD)
    project.write("new.yaml", NEW)
    return project.opforge("compat", "old.yaml", "new.yaml", status=1)


@pytest.mark.parametrize(
    "part",
    [
        "op 'cmp.values' of version 1 changed: element [0] of the result is -",
        "op 'cmp.types' of version 1 changed: it gives float64[",
        "op 'cmp.narrower' of version 1 changed: a saved call no longer loads",
        "in cmp.narrower(float32([[[1.0]]]))",
        "op 'cmp.misremembered' of version 1 changed: element [0] of the result is 1.0, not -1.0",
        "note: only the types of cmp.kernel were compared",
        "note: cmp.native was not compared, because its rule is C++",
    ],
)
def test_it_reports_what_changed_and_what_it_could_not_run(log, part):
    assert part in log


def test_the_same_results_and_a_new_version_pass(log):
    assert log.count(": breaks ") == 4
    assert "reworded" not in log
    assert "versioned" not in log


def test_built_sets_are_compared_with_their_kernels(project):
    head = OLD[: OLD.index("ops:\n")]
    project.write("cmp.yaml", head + "ops: {cmp.fill: {family: same, kernel: Fill}}")
    for folder, value in ("old", 1), ("new", 2):
        project.write(
            "fill.cc",
            f"""
            #include "cmp/cmp.decl.h"
            #include "opforge/eval/kernel.h"
            absl::Status opforge::cmp::kernels::Fill(const Tensor& x, Results& results) {{
              for (int64_t i = 0; i < x.size(); ++i) results[0].mutable_data<float>()[i] = {value};
              return {{}};
            }}
            """,
        )
        project.opforge("build", "cmp.yaml", "fill.cc", "-o", folder)
    assert "is 2.0, not 1.0" in project.opforge("compat", "old/cmp", "new/cmp", status=1)
    project.opforge("compat", "old/cmp", "new/cmp", "--no-run")


def test_a_changed_check_of_a_nested_struct_is_run(project):
    old = """
    name: cmp
    attrs:
      Tile: {doc: D., fields: {rows: {type: int, doc: D.}}, check: assert rows <= 8}
      Tiled: {doc: D., fields: {tile: {type: Tile, default: {rows: 1}, doc: D.}}}
    ops:
      cmp.f:
        doc: D.
        attrs: Tiled
        inputs: {x: {doc: D.}}
        rule: return x
        examples: [{call: "cmp.f(float32[2], tile=Tile(rows=7))", result: "float32[2]"}]
    """
    project.write("old.yaml", old)
    project.write("new.yaml", old.replace("<= 8", "<= 4"))
    assert "no longer loads" in project.opforge("compat", "old.yaml", "new.yaml", status=1)
