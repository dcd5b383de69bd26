"""The folder of a built op set.

NAME/
  __init__.py, attrs.py, ops/    the generated Python
  libNAME_ops.so
  include/NAME/                  the generated headers, for C++ and for sets that depend on it
  .opforge/                      its model, which `packages` describes
  .opforge-schemas               marks the folder as one that `opforge build` made
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from opforge_codegen.diagnostics import UsageError
from opforge_codegen.native.installation import is_builtin
from opforge_codegen.packages import Package, find_package

SCHEMAS_FILE = ".opforge-schemas"


def find_dependency(name: str, digest: str, folders: Sequence[Path]) -> Package:
    """The package of a used set, which must have been built from the schemas that were read."""
    found = find_package(name, folders)
    if found and is_builtin(found):
        return found
    advice = "run 'opforge build' on it first, into the same folder or one on PYTHONPATH"
    if found is None or not (found.folder / SCHEMAS_FILE).exists():
        raise UsageError(f"the op set '{name}' is not built; {advice}")
    if found.manifest.digest != digest:
        raise UsageError(f"{found.folder} was built from other schemas than --dep gives; {advice}")
    return found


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


def guard_source(name: str, schemas: str, deps: Sequence[Package]) -> str:
    """C++ that stops the library from loading once a dependency is rebuilt from other schemas.

    The two would disagree about the layout of their structs. The loader's error quotes the symbol
    that it misses, so the symbol's name says what to do.
    """

    def symbol(set_name: str, digest: str) -> str:
        return f"rebuild_this_op_set_because_{set_name}_has_changed_{digest}"

    lines = [f'extern "C" const char {symbol(name, schemas)} = 0;']
    for dep in (package.manifest for package in deps if not is_builtin(package)):
        needed = symbol(dep.name, dep.digest)
        lines.append(f'extern "C" const char {needed};')
        lines.append(f"[[gnu::used]] static const char* const needs_{dep.name} = &{needed};")
    return "\n".join(lines) + "\n"
