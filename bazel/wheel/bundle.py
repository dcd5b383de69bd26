"""Copies the packages that Bazel laid out, cuts their ties to the build environment, and gives
the libraries that come with them names that no other package has.

Usage, inside that environment: bundle.py SITE OUTPUT
"""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_OURS = re.compile(r"libopforge.*|lib.*_ops\.so")
_ROBIN_MAP = "nanobind/ext/robin_map/include/tsl/robin_map.h"
# As mangled. No installed header mentions these.
_PRIVATE = re.compile(r"3hwy|8simdjson|7simdutf|5Eigen|Sleef|^Absl(?!.*lts_)")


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
    for name, path in ("nanobind", "licenses/LICENSE"), ("protobuf", "LICENSE"):
        licence = importlib.metadata.distribution(name).read_text(path)
        assert licence
        (lib / f"LICENSE.{name}").write_text(licence, encoding="utf-8")
    # robin-map has its licence only as the first comment of its headers.
    header = Path(str(importlib.metadata.distribution("nanobind").locate_file(_ROBIN_MAP)))
    (lib / "LICENSE.robin-map").write_text(
        header.read_text(encoding="utf-8").partition("#ifndef")[0], encoding="utf-8"
    )

    binaries = sorted(output.glob("opforge/**/*.so*"))
    bundled = [path for path in lib.glob("*.so*") if not _OURS.fullmatch(path.name)]
    _rename_symbols(binaries, bundled, output / "opforge/include/absl/base/options.h")
    _rename_libraries(binaries, bundled, lib)


def _rename_symbols(binaries: list[Path], bundled: list[Path], abseil_options: Path) -> None:
    """No other copy of a library can then stand in for ours, or ours for it, under RTLD_GLOBAL.

    Users compile against our Abseil, so its inline namespace is renamed, in its headers too.
    """
    (old,) = set(re.findall(r"lts_\d{8}", abseil_options.read_text(encoding="utf-8")))
    new = f"opforge_{old[-4:]}"  # As long as the old one, which mangled names spell out.
    c_functions = {
        name
        for library in bundled
        if "absl" not in library.name
        for name in _symbols(library, "--defined-only")
        if not name.startswith("_")
    }
    for binary in binaries:
        names = {
            name: name.replace(old, new)
            + ".opforge" * bool(name in c_functions or _PRIVATE.search(name))
            for name in _symbols(binary)
        }
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as table:
            table.writelines(f"{name} {to}\n" for name, to in names.items() if name != to)
            table.flush()
            _patchelf(binary, "--rename-dynamic-symbols", table.name)
    # The names of types are compared as text, to catch an exception or to read a Value.
    for path in *binaries, abseil_options:
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def _rename_libraries(binaries: list[Path], bundled: list[Path], lib: Path) -> None:
    """The loader takes two libraries of one name for the same, whatever they hold."""
    names = {path.name: "libopforge_" + path.name.removeprefix("lib") for path in bundled}
    replacements = [word for pair in names.items() for word in ("--replace-needed", *pair)]
    for binary in binaries:
        _patchelf(binary, *replacements)
        # Unlike RUNPATH, RPATH leaves the interpreter's own in force. A conda environment thus
        # keeps its libstdc++, which is newer than the system's, and which PyTorch needs.
        way = os.path.relpath(lib, binary.parent)
        _patchelf(binary, "--force-rpath", "--set-rpath", f"$ORIGIN/{way}".removesuffix("/."))
    for path in bundled:
        _patchelf(path, "--set-soname", names[path.name])
        path.rename(lib / names[path.name])
    script = lib / "dependencies.ld"
    text = re.sub(r"lib[^\s)]+", lambda name: names[name[0]], script.read_text(encoding="utf-8"))
    script.write_text(text, encoding="utf-8")


def _symbols(binary: Path, *options: str) -> list[str]:
    command = ["nm", "--dynamic", "--just-symbols", "--without-symbol-versions", *options]
    return subprocess.check_output([*command, str(binary)], text=True).split()


def _patchelf(binary: Path, *arguments: str) -> None:
    subprocess.run(["patchelf", *arguments, binary], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
