"""What a build read and wrote, so that the next one can tell what is left to do."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

Digests = dict[str, str]
"""The digest of each of some files, by path."""


@dataclass
class Record:
    """`objects` maps the name of each object file to what the compiler read to make it.

    There, a relative path is that of a generated file. `settings` covers what can change any
    object, and `request` the schemas and the list of sources. `used` has the digest of the schemas
    of each set that it was linked with.
    """

    settings: str = ""
    request: str = ""
    used: Digests = field(default_factory=dict)
    objects: dict[str, Digests] = field(default_factory=dict)
    outputs: Digests = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Record:
        """A record that is missing or damaged reads as empty, which rebuilds everything."""
        try:
            return cls(**json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1)


def digest_of(*values: object) -> str:
    return hashlib.sha256(repr(values).encode(errors="backslashreplace")).hexdigest()[:32]


def digest_file(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return "unreadable"


def digest_files(paths: Iterable[Path], root: Path) -> Digests:
    """Files below `root` are named relative to it."""
    return {
        str(path.relative_to(root) if path.is_relative_to(root) else path): digest_file(path)
        for path in paths
    }


def unchanged(digests: Mapping[str, str], root: Path) -> bool:
    return all(digest_file(root / path) == digest for path, digest in digests.items())
