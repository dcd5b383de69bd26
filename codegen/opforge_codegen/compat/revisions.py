"""Reads the schema files of an earlier git revision."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from opforge_codegen.diagnostics import UsageError
from opforge_codegen.loader.files import EXTENSIONS


def export(revision: str, path: Path, into: Path) -> Path:
    """Copies what `path` held at `revision` to below `into`, and returns its place there.

    `REVISION:PATH` names another path, from the root of the repository, as it does for git.
    """
    path = path.resolve()
    folder, name = (path, "") if path.is_dir() else (path.parent, path.name)
    commit, _, other = revision.partition(":")
    unknown = f"{revision} is neither a file, a folder nor a git revision"
    tree = _git(folder, unknown, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}")
    prefix = os.fsdecode(_git(folder, unknown, "rev-parse", "--show-prefix").removesuffix(b"\n"))
    wanted = other or prefix + name or "."

    listing = ("ls-tree", "-r", "-z", "--full-tree", tree.decode().strip(), "--", wanted)
    found = False
    for entry in _git(folder, unknown, *listing).split(b"\0")[:-1]:
        details, _, file = entry.partition(b"\t")
        mode, _, blob = details.decode().split()
        target = into / os.fsdecode(file)
        is_schema = target.suffix.lower() in EXTENSIONS or target == into / wanted
        if is_schema and mode.startswith("100") and target.resolve().is_relative_to(into.resolve()):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(_git(folder, unknown, "cat-file", "blob", blob))
            found = True
    if not found:
        raise UsageError(f"revision {commit} has no schema file at {wanted}")
    return into / wanted


def _git(folder: Path, failure: str, *arguments: str) -> bytes:
    command = ["git", "--literal-pathspecs", *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if result.returncode != 0:
        raise UsageError(f"{failure} ({result.stderr.decode(errors='replace').strip()})")
    return result.stdout
