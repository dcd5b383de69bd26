"""Finds the files of an op set and decodes them."""

from __future__ import annotations

import codecs
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from opforge_codegen import limits
from opforge_codegen.diagnostics import Diagnostics, Location, Source, UsageError

EXTENSIONS = (".yaml", ".yml")

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_YAML_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
_NOT_YAML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")


@dataclass(frozen=True)
class SchemaPath:
    """A file as the user named it, and its path below the root folder of its set."""

    given: Path
    relative: str

    @property
    def stem(self) -> str:
        return os.path.splitext(self.relative)[0]


def find_files(paths: Sequence[Path]) -> list[SchemaPath]:
    """The files that `paths` name, each once, in an order that does not depend on the caller's."""
    found: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path}: no such file or folder")
        files = list(_walk(path, frozenset())) if path.is_dir() else [path]
        if not files:
            raise UsageError(f"{path}: this folder holds no .yaml or .yml file")
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    root = os.path.commonpath([os.path.abspath(p if p.is_dir() else p.parent) for p in paths])
    named = (SchemaPath(file, _as_text(os.path.relpath(file, root))) for file in found.values())
    return sorted(named, key=lambda file: file.relative)


def digest_schemas(paths: Sequence[Path]) -> str:
    """It is the same wherever the files are."""
    digest = hashlib.sha256()
    for file in find_files(paths):
        with file.given.open("rb") as stream:
            content = stream.read(limits.FILE_BYTES + 1)
        digest.update(f"{file.relative}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()[:32]


def read_text(path: SchemaPath, diagnostics: Diagnostics) -> tuple[Source, str | None]:
    """The file and its text with Unix line ends, or None once the reason has been reported."""
    name = _as_text(str(path.given))
    with path.given.open("rb") as file:
        data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        source = Source(name)
        diagnostics.error(
            Location(source), f"a file may hold {limits.FILE_BYTES >> 20} MiB at most"
        )
        return source, None

    encoding = next((e for mark, e in _BYTE_ORDER_MARKS if data.startswith(mark)), "utf-8")
    text = _normalize(data.decode(encoding, errors="replace"))
    source = Source(name, tuple(_YAML_LINE_BREAK.split(text)), path.relative)
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        before = _normalize(data[: error.start].decode(encoding, errors="replace"))
        problem = f"byte 0x{data[error.start]:02X} is not valid {encoding.upper()}"
    else:
        control = _NOT_YAML.search(text)
        if not control:
            return source, text
        before = text[: control.start()]
        problem = f"YAML does not allow the control character U+{ord(control[0]):04X}"
    lines = _YAML_LINE_BREAK.split(before)
    location = Location(source, len(lines), len(lines[-1]) + 1)
    diagnostics.error(location, f"{problem}; save the file as UTF-8 text")
    return source, None


def _normalize(text: str) -> str:
    # Files that were joined with `cat` have a byte-order mark at the start of a later line too.
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def _as_text(path: str) -> str:
    """The path read as UTF-8, whatever the locale."""
    return os.fsencode(path).decode(errors="replace")


def _walk(folder: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:
        return
    for entry in sorted(folder.iterdir()):
        # Hidden entries belong to editors and tools: .git, .github, lock and swap files.
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _walk(entry, ancestors | {real})
        elif entry.suffix.lower() in EXTENSIONS:
            yield entry
