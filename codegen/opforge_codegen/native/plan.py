"""What a build system must know of an op set before the generator has run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from opforge_codegen import conventions
from opforge_codegen.checked import SetPaths, Sets
from opforge_codegen.diagnostics import Diagnostics, UsageError
from opforge_codegen.loader import SetReader
from opforge_codegen.native.installation import library_name, library_of, root_of
from opforge_codegen.packages import find_package


def plan(own: SetPaths, search: Sequence[Path]) -> dict[str, object]:
    """Mistakes are left for the generator to report. A file may be missing, to be made later.

    `uses` has the sets that the schemas name, and `installed` those that are already built, with
    the sets that they use in turn.
    """
    if own.name is None or any(path.is_dir() for path in own.paths):
        raise UsageError("--plan needs --name, and each schema file by its own path")
    present = [path for path in own.paths if path.exists()]
    uses = [conventions.DEFAULT_SET]
    if present:
        uses = Sets().used_names(SetReader(present, own.name, Diagnostics()))
    direct = [package for name in uses if (package := find_package(name, search))]
    indirect = [find_package(name, search) for each in direct for name in each.manifest.digests]

    root = os.path.commonpath([os.path.abspath(path.parent) for path in own.paths])
    stems = [os.path.splitext(os.path.relpath(path, root))[0] for path in own.paths]
    outputs = [stem + suffix for stem in stems for suffix in conventions.FILE_OUTPUTS]
    return {
        "outputs": [f"cpp/{own.name}/{path}" for path in (*outputs, conventions.SET_OUTPUT)],
        "library": library_name(own.name),
        "link_flags": conventions.LINK_FLAGS,
        "uses": uses,
        "installed": {
            package.manifest.name: {
                "library": str(library_of(package)),
                "include": str(root_of(package) / "include"),
                "search": str(package.folder.parent),
            }
            for package in (*direct, *indirect)
            if package
        },
    }
