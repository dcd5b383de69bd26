"""`opforge build` redoes what an edit changes, no less and no more, and loses nothing."""

import re

import pytest
from harness import identity_set

SCALE = """
    name: demo
    attrs:
      ScaleAttrs:
        doc: Options of demo.scale.
        fields:
          factor: {type: float, default: 2, doc: What to multiply by.}
    ops:
      demo.scale:
        doc: Multiplies, and adds a bias.
        attrs: ScaleAttrs
        inputs: {data: {dtype: float32, doc: A tensor.}}
        rule: return data
        kernel: Scale
"""
KERNEL = """
    #include "bias.h"
    #include "demo/scale.decl.h"
    #include "opforge/eval/kernel.h"

    absl::Status opforge::demo::kernels::Scale(const Tensor& data, const ScaleAttrs& attrs,
                                               Results& results) {
      for (int64_t i = 0; i < data.size(); ++i) {
        results[0].mutable_data<float>()[i] = data.data<float>()[i] * attrs.factor + kBias;
      }
      return absl::OkStatus();
    }
"""
SCALE_TEN = """
    import demo, opforge as of
    print(of.evaluate(of.Function([], demo.ops.scale(of.const(10, "float32")))).tolist())
"""


def compiled(log):
    return set(re.findall(r"\[\d+/\d+\] compiling (\S+)", log)) - {"guard.cc"}


def test_each_edit_recompiles_what_it_changes(project):
    project.write("schema/scale.yaml", SCALE)
    project.write("schema/same.yaml", identity_set("demo", "demo.same"))
    project.write("kernel.cc", KERNEL)
    project.write("bias.h", "constexpr float kBias = 1;")

    def build():
        return project.build("schema", "kernel.cc")

    assert compiled(build()) == {"demo/scale.cc", "demo/same.cc", "demo/op_set.cc", "kernel.cc"}
    assert project.python(SCALE_TEN) == "21.0"
    assert build() == "out/demo is up to date\n"

    project.edit("bias.h", "1", "5")
    assert compiled(build()) == {"kernel.cc"}
    assert project.python(SCALE_TEN) == "25.0"

    project.edit("schema/same.yaml", "demo.same", "demo.inner.same")
    assert compiled(build()) == {"demo/same.cc"}

    project.edit("schema/scale.yaml", "default: 2", "default: 3")
    assert compiled(build()) == {"demo/scale.cc", "kernel.cc"}
    assert project.python(SCALE_TEN) == "35.0"

    (project.folder / "out/demo/libdemo_ops.so").unlink()
    assert compiled(build()) == set()
    assert project.python(SCALE_TEN) == "35.0"

    project.write("out/demo/mine.txt", "kept")
    (project.folder / "schema/same.yaml").unlink()
    assert compiled(build()) == {"demo/op_set.cc"}
    assert project.python("import demo; print(hasattr(demo.ops, 'inner'))") == "False"
    assert (project.folder / "out/demo/mine.txt").read_text() == "kept"


def test_other_compiler_options_rebuild(project):
    project.write("demo.yaml", identity_set("demo", "demo.same"))
    project.build("demo.yaml")
    assert "demo/demo.cc" in compiled(project.build("demo.yaml", CXXFLAGS="-O0"))


def test_a_failed_build_leaves_the_output_as_it_was(project):
    project.write("demo.yaml", identity_set("demo", "demo.same"))
    project.build("demo.yaml")
    before = project.snapshot()

    project.write("broken.cc", "this is not C++")
    assert "broken.cc did not compile" in project.build("demo.yaml", "broken.cc", status=1)

    project.edit("demo.yaml", "rule:", "kernel: Missing, rule:")
    log = project.build("demo.yaml", status=1)
    assert "opforge::demo::kernels::Missing" in log
    assert "did not link" in log

    project.edit("demo.yaml", "return data", "return dta")
    assert "demo.yaml:3:" in project.build("demo.yaml", status=1)
    assert project.snapshot() == before


def test_a_folder_of_the_users_is_not_replaced(project):
    project.write("demo.yaml", identity_set("demo", "demo.same"))
    project.write("out/demo/__init__.py", "mine = True")
    before = project.snapshot()
    assert "did not write" in project.build("demo.yaml", status=1)
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        (["demo.yaml"], {"CXX": "no-such-compiler"}, "CXX names 'no-such-compiler'"),
        (["demo.yaml"], {"PATH": "", "CXX": ""}, "no C++ compiler was found"),
        (["demo.yaml"], {"CXXFLAGS": "'"}, "cannot split CXXFLAGS"),
        (["demo.yaml", "absent.cc"], {}, "absent.cc: no such file"),
        (["absent.yaml"], {}, "absent.yaml: no such file"),
        (["absent.cc"], {}, "give a schema file"),
        (["unnamed.yaml"], {}, "pass --name"),
        (["unnamed.yaml", "--name", "relay"], {}, "is a built-in op set"),
    ],
)
def test_mistakes_in_the_command(project, arguments, variables, message):
    project.write("demo.yaml", identity_set("demo", "demo.same"))
    project.write("unnamed.yaml", "ops: {}")
    assert message in project.build(*arguments, status=1, **variables)
    assert not (project.folder / "out").exists()
