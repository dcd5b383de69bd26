"""Where the package of a compiled set keeps its headers and its library."""

from __future__ import annotations

import importlib
from pathlib import Path

from opforge_codegen.conventions import LIBRARY_NAME
from opforge_codegen.diagnostics import UsageError
from opforge_codegen.packages import Package


def library_name(set_name: str) -> str:
    return LIBRARY_NAME.format(set_name)


def is_builtin(package: Package) -> bool:
    return package.manifest.package != package.manifest.name


def root_of(package: Package) -> Path:
    """The folder that holds a set's `include`. The built-in sets share opforge's."""
    return package.folder.parent if is_builtin(package) else package.folder


def library_of(package: Package) -> Path:
    folder = root_of(package) / "lib" if is_builtin(package) else package.folder
    return folder / library_name(package.manifest.name)


def import_package(name: str) -> None:
    importlib.invalidate_caches()  # Its folder may be newer than the last search of the path.
    try:
        importlib.import_module(name)
    except ImportError as error:
        raise UsageError(f"cannot import '{name}': {error}") from None
