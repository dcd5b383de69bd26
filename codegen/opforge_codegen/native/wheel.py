"""Packs a built op set as a wheel."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import platform
import re
import zipfile
from pathlib import Path

from opforge_codegen import __version__
from opforge_codegen.diagnostics import UsageError
from opforge_codegen.model import OpSet
from opforge_codegen.output import replace_files

# The normal form of PEP 440, which is the one that a wheel's name must have.
_NUMBER = "(0|[1-9][0-9]*)"
_VERSION = re.compile(
    rf"{_NUMBER}(\.{_NUMBER})*((a|b|rc){_NUMBER})?(\.post{_NUMBER})?(\.dev{_NUMBER})?"
    r"(\+[a-z0-9]+(\.[a-z0-9]+)*)?"
)


def check_version(version: str) -> None:
    if not _VERSION.fullmatch(version):
        raise UsageError(
            f"'{version}' cannot be a wheel's version; write one such as 1.2 or 2.0rc1"
        )


def write_wheel(folder: Path, op_set: OpSet, version: str | None) -> Path:
    """Writes it beside the package's folder, with any files that the user has added there."""
    # The library calls opforge's runtime and not Python, so any Python will do.
    tag = f"py3-none-linux_{platform.machine()}"
    name = re.sub("_+", "_", op_set.name).strip("_")
    version = version or str(op_set.version)
    needs = [f"opforge=={__version__}"]
    needs += [dep.name.strip("_") for dep in op_set.deps if dep.package == dep.name]
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Summary: The op set {op_set.name}", *(f"Requires-Dist: {n}" for n in needs)]
    settings = ["Wheel-Version: 1.0", "Generator: opforge", "Root-Is-Purelib: false", f"Tag: {tag}"]

    files = {
        str(path.relative_to(folder.parent)): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.parent.name != "__pycache__"
    }
    info = f"{name}-{version}.dist-info"
    files[f"{info}/METADATA"] = "\n".join([*metadata, ""]).encode()
    files[f"{info}/WHEEL"] = "\n".join([*settings, ""]).encode()
    files[f"{info}/RECORD"] = _record(files, f"{info}/RECORD")

    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)  # It has no date, so equal packages give equal wheels.
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    wheel = folder.parent / f"{name}-{version}-{tag}.whl"
    replace_files(folder.parent, {wheel: data.getvalue()})
    return wheel


def _record(files: dict[str, bytes], own_path: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        rows.writerow([path, f"sha256={digest}", len(content)])
    rows.writerow([own_path, "", ""])
    return text.getvalue().encode()
