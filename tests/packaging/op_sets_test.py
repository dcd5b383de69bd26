"""Built op sets live together in one registry, or are refused whole."""

import shutil
import sys

import pytest
from harness import Project, identity_set, run

from opforge_codegen import __version__

BASE = """
    name: base
    functions: |
      def grown(shape: list[Dim], by: int) -> list[Dim]:
          return [size + by for size in shape]
    attrs:
      GrowAttrs:
        doc: Options of base.grow.
        fields:
          by: {type: int, default: 1, doc: What each dim gains.}
          fill: {type: enum, choices: [zero, edge], default: zero, doc: What the new part holds.}
    ops:
      base.grow:
        doc: Pads a tensor.
        attrs: GrowAttrs
        inputs: {data: {doc: A tensor.}}
        rule: return Tensor(grown(data.shape, by), data.dtype)
"""
UPPER = """
    name: upper
    ops:
      upper.grow_twice:
        doc: Uses a struct and a function of another set.
        attrs: GrowAttrs
        inputs: {data: {doc: A tensor.}}
        rule: return Tensor(grown(data.shape, 2 * by), data.dtype)
      upper.widen:
        doc: Uses a struct and a function of the built-in set.
        attrs: CastAttrs
        inputs: {data: {doc: A matrix.}}
        rule: return Tensor(require_rank("data", data, 2), dtype)
"""
PRELUDE = """
        import opforge as of
        x = of.Var("x", of.TensorType([2, 3], "float32"))
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sets"))
    project.write("base.yaml", BASE)
    project.write("upper.yaml", UPPER)
    project.write("rival.yaml", identity_set("rival", "rival.first", "base.grow", "rival.last"))
    project.build("base.yaml")
    project.build("upper.yaml", "--dep", "base.yaml")
    project.build("rival.yaml")
    return project


@pytest.fixture
def moved(built, project):
    shutil.copytree(built.folder, project.folder, dirs_exist_ok=True)
    return project


def test_sets_mix_with_each_other_and_with_built_in_ops(moved):
    printed = moved.python(f"""{PRELUDE}
        import upper, base
        y = upper.ops.grow_twice(of.ops.nn.relu(base.ops.grow(x)), by=5)
        z = upper.ops.widen(y, dtype="float64")
        assert type(y.attrs) is base.attrs.GrowAttrs and type(z.attrs) is of.attrs.CastAttrs
        assert z.op == of.Op.get("upper.widen")
        f = of.Function([x], z)
        assert of.structural_equal(of.from_json(of.to_json(f)), f)
        print(list(z.checked_type.shape), z.checked_type.dtype)
    """)
    assert printed == "[13, 14] float64"


def test_using_ops_does_not_load_the_generator(built):
    printed = built.python(f"""{PRELUDE}
        import base
        base.ops.grow(of.ops.nn.relu(x))
        print([name for name in ("jinja2", "yaml") if name in sys.modules])
    """)
    assert printed == "[]"


def test_a_name_clash_is_an_import_error_that_registers_nothing(built):
    check = """
for name in ["rival.first", "rival.last"]:
    try:
        sys.exit(f"{of.Op.get(name)} is registered")
    except KeyError:
        pass
print(base.ops.grow(of.Var("x", of.TensorType([1], "int8"))).checked_type.shape[0])
"""
    *message, size = built.import_error("rival", before="import base", after=check).splitlines()
    assert "base.grow" in message[0]
    assert size == "2"


def test_a_package_of_another_version_is_an_import_error(moved):
    moved.edit("out/base/__init__.py", f'"{__version__}"', '"0.0.1"')
    check = "try:\n of.Op.get('base.grow')\nexcept KeyError:\n print('absent')"
    printed = moved.import_error("base", after=check)
    assert "0.0.1" in printed
    assert __version__ in printed
    assert printed.endswith("absent")


def test_a_set_is_refused_until_it_is_rebuilt_for_a_changed_dependency(moved):
    moved.edit(
        "base.yaml",
        "    fields:\n",
        "    fields:\n      first: {type: str, default: a, doc: New.}\n",
    )
    assert "other schemas" in moved.build("upper.yaml", "--dep", "base.yaml", status=1)
    moved.build("base.yaml")
    assert "rebuild_this_op_set_because_base_has_changed" in moved.import_error("upper")
    moved.build("upper.yaml", "--dep", "base.yaml")
    code = f"{PRELUDE}\n        import upper; print(upper.ops.grow_twice(x).attrs.first)"
    assert moved.python(code) == "a"


def test_a_dependency_must_be_built_first(project):
    project.write("base.yaml", BASE)
    project.write("upper.yaml", UPPER)
    assert "'base' is not built" in project.build("upper.yaml", "--dep", "base.yaml", status=1)


def test_uses_names_what_is_seen_linked_and_imported(moved):
    moved.write("top.yaml", UPPER.replace("upper", "top").replace("ops:", "uses: [base]\n    ops:"))
    assert "unknown struct 'CastAttrs'" in moved.build("top.yaml", status=1)
    moved.edit("top.yaml", "[base]", "[base, relay]")
    (moved.folder / "base.yaml").unlink()
    moved.build("top.yaml")
    code = f"{PRELUDE}\n        import top; print(top.ops.grow_twice(x).checked_type)"
    assert moved.python(code) == "float32[4, 5]"

    moved.write("alone.yaml", "uses: []\n" + identity_set("alone", "add"))
    moved.build("alone.yaml")
    code = "import alone as a; print(a.ops.add.op.name, 'relay_' in open('/proc/self/maps').read())"
    assert moved.python(code) == "add False"


def test_mypy_catches_misspelt_fields_and_choices(moved):
    moved.write(
        "out/use.py",
        """
        import base
        import opforge as of

        x = of.Var("x", of.TensorType([2], "float32"))
        of.ops.take(base.ops.grow(x, by=2, fill="edge"), x, mode="clip")
        base.ops.grow(x, bye=2)
        base.attrs.GrowAttrs(fill="egde")
        of.ops.take(x, x, mode="clipp")
        of.attrs.GatherNDAttrs().batch_dim
        """,
    )
    log = run(
        sys.executable, "-m", "mypy", "--strict", "use.py", cwd=moved.folder / "out", status=1
    )
    errors = [line.split(":")[:2] for line in log.splitlines() if ": error:" in line]
    assert errors == [["use.py", line] for line in "6789"], log
