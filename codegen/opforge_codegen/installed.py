"""Where installed packages are. It imports little, as commands that read no schema need it too."""

from __future__ import annotations

import importlib.util
from pathlib import Path

from opforge_codegen.diagnostics import UsageError


def python_package(name: str) -> Path | None:
    """The folder that `import name` would give. Importing it would load its libraries."""
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None or not spec.submodule_search_locations:
        return None
    return Path(spec.origin).parent.absolute()


def opforge_folder() -> Path:
    """The `opforge` package, which holds include/, lib/ and cmake/."""
    folder = python_package("opforge")
    if folder is None or not (folder / "lib").is_dir():
        raise UsageError(
            "this command needs the compiled 'opforge' package, which is not installed"
        )
    return folder
