"""The CMake package, through the project in examples/cmake."""

import re
import shutil

from harness import ROOT, Project, configure, run

STACK = """
    uses: [tiles, relay]
    ops:
      stacks.cut:
        doc: Uses the struct of another set.
        attrs: CutAttrs
        inputs: {data: {doc: A tensor.}}
        rule: return Tensor([size] + data.shape, data.dtype)
"""


def make(project):
    """Returns the files that were compiled."""
    log = run("cmake", "--build", "build", "-j2", cwd=project.folder)
    return set(re.findall(r"Building CXX object .*/(\w+\.cc)\.o", log))


def test_a_program_follows_its_schemas(tmp_path):
    project = Project(tmp_path / "my project")
    shutil.copytree(ROOT / "examples/cmake", project.folder, copy_function=shutil.copyfile)
    project.write("more/stacks.yaml", STACK)
    with (project.folder / "CMakeLists.txt").open("a") as file:
        file.write("opforge_add_library(stacks SCHEMAS more/stacks.yaml)\n")
    configure(project)

    make(project)
    expected = "tiles.cut gives int8[3, 4, 8, 8]\nbuilt-in ops: none\n"
    assert run("build/main", cwd=project.folder) == expected
    assert not re.search("libpython|librelay", run("ldd", "build/main", cwd=project.folder))
    assert make(project) == set()

    project.edit("tiles.yaml", "counts + [size, size]", "counts + [size * size]")
    assert make(project) == {"tiles.cc"}
    assert "int8[3, 4, 64]" in run("build/main", cwd=project.folder)

    assert "librelay" in run(
        "ldd", "build/stacks.generated/python/stacks/libstacks_ops.so", cwd=project.folder
    )
    printed = project.python("""
        sys.path += ["build/tiles.generated/python", "build/stacks.generated/python"]
        import opforge as of, stacks
        print(list(stacks.ops.cut(of.Var("x", of.TensorType([2], "int8"))).checked_type.shape))
    """)
    assert printed == "[8, 2]"
