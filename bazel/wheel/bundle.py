"""Copies the packages that Bazel laid out, and cuts their ties to the build environment.

Usage, inside that environment: bundle.py SITE OUTPUT
"""

import importlib.metadata
import shutil
import subprocess
import sys
from pathlib import Path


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

    for binaries, rpath in (
        (lib.glob("*.so*"), "$ORIGIN"),
        (lib.parent.glob("*.so"), "$ORIGIN/lib"),
    ):
        subprocess.run(["patchelf", "--set-rpath", rpath, *binaries], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
