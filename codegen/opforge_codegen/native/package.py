"""The folder of a built op set.

NAME/
  __init__.py, attrs.py, ops/    the generated Python
  libNAME_ops.so
  include/NAME/                  the generated headers, for C++ and for sets that depend on it
  .opforge-schemas               the digest of the schemas that it was built from
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opforge_codegen.diagnostics import UsageError
from opforge_codegen.loader.files import find_files
from opforge_codegen.native.installation import find_package
from opforge_codegen.native.record import digest_file, digest_of

SCHEMAS_FILE = ".opforge-schemas"


@dataclass(frozen=True)
class Dependency:
    """Another op set, already built."""

    name: str
    folder: Path
    schemas: str


def digest_schemas(paths: Sequence[Path]) -> str:
    return digest_of([(file.relative, digest_file(file.given)) for file in find_files(paths)])


def find_dependency(name: str, schemas: str, output: Path) -> Dependency:
    """Looks in `output` and then on Python's path for the set, built from these very schemas."""
    folder = output / name if (output / name / SCHEMAS_FILE).exists() else find_package(name)
    advice = f"run 'opforge build' on it first, into {output} or a folder on PYTHONPATH"
    if folder is None or not (folder / SCHEMAS_FILE).exists():
        raise UsageError(f"the op set '{name}' is not built; {advice}")
    if (folder / SCHEMAS_FILE).read_text(errors="replace") != schemas:
        raise UsageError(f"{folder} was built from other schemas than --dep gives; {advice}")
    return Dependency(name, folder.absolute(), schemas)


def check_replaceable(folder: Path) -> None:
    if folder.exists() and not (folder / SCHEMAS_FILE).exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} holds files that 'opforge build' did not write; use another -o")


def package_files(name: str, generated: Mapping[str, str]) -> dict[str, str]:
    """The generated files that belong in the package, by their paths in it."""
    files = {}
    for path, text in generated.items():
        if path.startswith(f"python/{name}/"):
            files[path.removeprefix(f"python/{name}/")] = text
        elif path.endswith(".h"):
            files["include/" + path.removeprefix("cpp/")] = text
    return files


def guard_source(name: str, schemas: str, deps: Sequence[Dependency]) -> str:
    """C++ that stops the library from loading once a dependency is rebuilt from other schemas.

    The two would disagree about the layout of their structs. The loader's error quotes the symbol
    that it misses, so the symbol's name says what to do.
    """

    def symbol(set_name: str, digest: str) -> str:
        return f"rebuild_this_op_set_because_{set_name}_has_changed_{digest}"

    lines = [f'extern "C" const char {symbol(name, schemas)} = 0;']
    for dep in deps:
        needed = symbol(dep.name, dep.schemas)
        lines.append(f'extern "C" const char {needed};')
        lines.append(f"[[gnu::used]] static const char* const needs_{dep.name} = &{needed};")
    return "\n".join(lines) + "\n"
