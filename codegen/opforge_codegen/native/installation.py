"""Finds installed packages without importing them, which would load their libraries."""

from __future__ import annotations

import importlib.util
from pathlib import Path

from opforge_codegen.diagnostics import UsageError


def find_package(name: str) -> Path | None:
    """The folder of the package that `import name` would give."""
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None or not spec.submodule_search_locations:
        return None
    return Path(spec.origin).parent.absolute()


def opforge_folder() -> Path:
    """The `opforge` package, which holds include/, lib/ and cmake/."""
    folder = find_package("opforge")
    if folder is None or not (folder / "lib").is_dir():
        raise UsageError(
            "this command needs the compiled 'opforge' package, which is not installed"
        )
    return folder


def library_name(set_name: str) -> str:
    return f"lib{set_name}_ops.so"
