"""Turns a checked op set into files. Emitters decide in Python; their templates only lay out."""

from __future__ import annotations

import importlib
from collections.abc import Iterable

from opforge_codegen.checked import CheckedSet

EMITTERS = {"cpp": "cpp", "python": "python", "markdown": "reference", "json": "json_model"}
"""The folder of each output, and the module whose `emit(checked)` gives its files."""


def render(checked: CheckedSet, outputs: Iterable[str]) -> dict[str, str]:
    """The text of each file, by its path below the output folder."""
    files = {}
    for output in outputs:
        module = importlib.import_module(f"{__name__}.{EMITTERS[output]}")
        files.update({f"{output}/{path}": text for path, text in module.emit(checked).items()})
    return files
