"""Copies the packages that Bazel laid out, and cuts their ties to the build environment.

Usage, inside that environment: bundle.py SITE OUTPUT
"""

import importlib.metadata
import shutil
import subprocess
import sys
from pathlib import Path

# Every system has these, and a process must hold one copy of each.
_SYSTEM_LIBRARIES = ("libstdc++.so.6", "libgcc_s.so.1")


def _patchelf(*arguments: str | Path) -> str:
    return subprocess.check_output(["patchelf", *arguments], text=True)


def main(site: Path, output: Path) -> None:
    shutil.copytree(
        site,
        output,
        ignore=shutil.ignore_patterns("__pycache__"),
        copy_function=shutil.copyfile,
        dirs_exist_ok=True,
    )
    for folder in output, *filter(Path.is_dir, output.rglob("*")):
        folder.chmod(0o755)  # Bazel's outputs are read-only.

    lib = output / "opforge/lib"
    licence = importlib.metadata.distribution("nanobind").read_text("licenses/LICENSE")
    assert licence
    (lib / "LICENSE.nanobind").write_text(licence, encoding="utf-8")

    pending = [*output.glob("opforge/*.so"), *lib.glob("*.so*")]
    while pending:
        binary = pending.pop()
        _patchelf("--set-rpath", "$ORIGIN" if binary.parent == lib else "$ORIGIN/lib", binary)
        for name in _patchelf("--print-needed", binary).split():
            source = Path(sys.prefix, "lib", name)
            if source.exists() and name not in _SYSTEM_LIBRARIES and not (lib / name).exists():
                pending.append(shutil.copyfile(source, lib / name))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
