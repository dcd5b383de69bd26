"""Writes generated files into a folder that may hold an earlier run's, and the user's own."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from opforge_codegen.diagnostics import UsageError

MANIFEST = ".opforge-outputs"


def write_tree(folder: Path, outputs: Mapping[str, Mapping[str, str | bytes]]) -> None:
    """Writes the files of each named output, and removes those that it had before but has no more.

    A file that is up to date is not touched, so that builds do not redo its work. The others are
    all written aside before any is moved into place, so a full disk leaves the folder as it was.
    Raises UsageError, and writes nothing, if that would replace a file that no earlier run wrote.
    """
    before = _read_manifest(folder)
    manifest = before | {output: sorted(files) for output, files in outputs.items()}
    written = {MANIFEST}.union(*before.values())
    stale = written.difference([MANIFEST], *manifest.values())
    files = {name: content for output in outputs.values() for name, content in output.items()}
    # The manifest goes first, so that an interrupted run leaves no file of ours unlisted.
    contents = {MANIFEST: json.dumps(manifest, indent=0, sort_keys=True) + "\n", **files}

    changed, foreign = {}, []
    for name, content in contents.items():
        path, data = _below(folder, name), content.encode() if isinstance(content, str) else content
        if not path.is_file() or path.read_bytes() != data:
            changed[path] = data
            if name not in written and os.path.lexists(path):
                foreign.append(path)
    if foreign:
        others = f" and {len(foreign) - 1} more" * (len(foreign) > 1)
        raise UsageError(
            f"{foreign[0]}{others} would be overwritten, and opforge did not write "
            f"{'them' if others else 'it'}; move what you want to keep, or choose another folder"
        )
    if changed:
        replace_files(folder, changed)
    for name in stale:
        _remove(folder, name)


def replace_files(folder: Path, files: Mapping[Path, bytes]) -> None:
    """Writes all of these files below `folder` aside, and only then moves them into place."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".opforge-", dir=folder) as staging:
        staged = {path: Path(staging, str(index)) for index, path in enumerate(files)}
        for path, data in files.items():
            staged[path].write_bytes(data)
        for parent in {path.parent for path in files}:
            parent.mkdir(parents=True, exist_ok=True)
        for path in files:
            staged[path].replace(path)


def _below(folder: Path, name: str) -> Path:
    """Names are UTF-8 on disk, whatever the locale."""
    return folder / os.fsdecode(name.encode())


def _read_manifest(folder: Path) -> dict[str, list[str]]:
    """A damaged manifest counts as none, and a path that leaves the folder as not listed."""
    try:
        listed = json.loads((folder / MANIFEST).read_bytes())
        return {owner: list(filter(_stays_inside, paths)) for owner, paths in listed.items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return bool(path.parts) and not path.is_absolute() and ".." not in path.parts


def _remove(folder: Path, name: str) -> None:
    _below(folder, name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # A folder that still holds something stays.
        for parent in PurePosixPath(name).parents[:-1]:
            _below(folder, str(parent)).rmdir()
