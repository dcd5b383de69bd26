"""Runs opforge as a user does: in processes of its own, on files in a temporary folder."""

import os
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def run(*command, cwd, status=0, **variables):
    """Returns all that the command prints."""
    result = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert result.returncode == status, result.stdout
    assert "Traceback" not in result.stdout, result.stdout
    return result.stdout


class Project:
    """A user's folder. Packages that are built into its `out` can be imported."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new), encoding="utf-8")

    def opforge(self, *arguments, **options):
        return run(sys.executable, "-m", "opforge_codegen", *arguments, cwd=self.folder, **options)

    def build(self, *arguments, **options):
        return self.opforge("build", *arguments, "-o", "out", **options)

    def python(self, code):
        code = "import sys; sys.path.insert(0, 'out')\n" + textwrap.dedent(code)
        return run(sys.executable, "-B", "-c", code, cwd=self.folder).strip()

    def import_error(self, name, before="", after=""):
        """The message with which `import name` fails, and then what `after` prints."""
        return self.python(
            f"import opforge as of\n{before}\ntry:\n import {name}\n"
            f"except ImportError as error:\n assert isinstance(error, of.Error)\n print(error)\n"
            f"else:\n sys.exit('it was imported')\n{after}"
        )

    def snapshot(self, name="out"):
        return {p: p.is_file() and p.read_bytes() for p in (self.folder / name).rglob("*")}


def configure(project):
    """Has CMake configure the project in its folder `build`."""
    arguments = []
    if shutil.which("opforge") is None:
        # Not installed by pip, so CMake has to be told where the package and the command are.
        project.write(
            "opforge", f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m opforge_codegen "$@"'
        )
        (project.folder / "opforge").chmod(0o755)
        arguments = [
            f"-DOPFORGE_EXECUTABLE={project.folder}/opforge",
            f"-Dopforge_DIR={project.opforge('path', 'cmake').strip()}",
        ]
    run("cmake", "-S", ".", "-B", "build", *arguments, cwd=project.folder)


def identity_set(name, *op_names):
    """A set of ops that give the type of their input."""
    op = "{doc: Changes nothing., inputs: {data: {doc: A tensor.}}, rule: return data}"
    return f"name: {name}\nops:\n" + "".join(f"  {op_name}: {op}\n" for op_name in op_names)
