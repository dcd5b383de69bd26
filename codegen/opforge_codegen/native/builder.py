"""Generates, compiles, links and publishes one op set, redoing only what has changed.

All work happens in a temporary folder, and the output folder is touched only once it has succeeded.
Object files and the record of the build stay in OUTPUT/.opforge-build/NAME.
"""

from __future__ import annotations

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from opforge_codegen import __version__
from opforge_codegen.checked import CheckedSet, SetPaths
from opforge_codegen.diagnostics import UsageError
from opforge_codegen.installed import opforge_folder
from opforge_codegen.loader.files import digest_schemas
from opforge_codegen.native import package
from opforge_codegen.native.installation import library_name, library_of, root_of
from opforge_codegen.native.record import Digests, Record, digest_files, digest_of, unchanged
from opforge_codegen.native.toolchain import Toolchain
from opforge_codegen.packages import Package, find_package, used_sets

_STATE_FOLDER = ".opforge-build"
_RECORD_FILE = "record.json"


@dataclass(frozen=True)
class Request:
    """What to build. `sources` are the user's C++ files, and `search` where used sets may be."""

    own: SetPaths
    deps: Sequence[SetPaths]
    search: Sequence[Path]
    sources: Sequence[Path]
    output: Path


class Builder:
    def __init__(self, request: Request, report: Callable[[str], None]) -> None:
        self._request = request
        self._report = report
        self._started = time.time_ns()
        self._installation = opforge_folder()
        self._toolchain = Toolchain.from_environment()
        self._sources = sorted({source.absolute() for source in request.sources})
        tools = (self._installation / "lib/libopforge.so", Path(self._toolchain.command[0]))
        self._settings = digest_of(
            __version__, self._toolchain, [(tool, tool.stat().st_mtime_ns) for tool in tools]
        )
        self._request_digest = digest_of(
            [_describe(given) for given in (request.own, *request.deps)], self._sources
        )

    def find_current(self) -> Path | None:
        """The package, if an earlier build of this very request still stands. Parses no schema."""
        output = self._request.output
        for path in (output / _STATE_FOLDER).glob(f"*/{_RECORD_FILE}"):
            record, folder = Record.read(path), output / path.parent.name
            if (record.settings, record.request) == (self._settings, self._request_digest):
                inputs = {
                    file: digest
                    for digests in record.objects.values()
                    for file, digest in digests.items()
                    if os.path.isabs(file)
                }
                found = [find_package(name, self._request.search) for name in record.used]
                used = {each.manifest.name: each.manifest.digest for each in found if each}
                if used == record.used and unchanged(inputs | record.outputs, folder):
                    return folder
        return None

    def build(self, checked: CheckedSet) -> Path:
        """Returns the package's folder."""
        # Imported here because Jinja2 takes longer to load than finding nothing to do.
        from opforge_codegen import emit

        name, output = checked.model.name, self._request.output
        if checked.model.package != name:
            raise UsageError(f"'{name}' is a built-in op set; give yours another name")
        package.check_replaceable(output / name)
        deps = [
            package.find_dependency(dep.name, checked.digests[dep.name], self._request.search)
            for dep in used_sets(checked.model)
        ]
        self._report(f"generating {name}")
        generated = emit.render(checked, ["cpp", "python"])
        generated["cpp/guard.cc"] = package.guard_source(name, checked.digests[name], deps)
        previous = Record.read(output / _STATE_FOLDER / name / _RECORD_FILE)

        with tempfile.TemporaryDirectory(prefix="opforge-") as temporary:
            work = Path(temporary)
            cpp = {path: text for path, text in generated.items() if path.startswith("cpp/")}
            _write(work, cpp)
            sources = [*self._sources, *(Path(path) for path in cpp if path.endswith(".cc"))]
            objects = self._compile(name, sources, deps, previous, work)

            files = checked.carried_files() | package.package_files(name, generated)
            files[package.SCHEMAS_FILE] = checked.digests[name]
            _write(work / "package", files)
            self._link(name, objects, deps, work)

            written = [work / "package" / path for path in (*files, library_name(name))]
            outputs = digest_files(written, work / "package")
            used = {dep.manifest.name: dep.manifest.digest for dep in deps}
            record = Record(self._settings, self._request_digest, used, objects, outputs)
            _write(work / "state", {_RECORD_FILE: record.to_json(), ".gitignore": "*\n"})
            _publish(work, output, name, obsolete=previous.outputs)
        return output / name

    def _compile(
        self,
        name: str,
        sources: Sequence[Path],
        deps: Sequence[Package],
        previous: Record,
        work: Path,
    ) -> dict[str, Digests]:
        """Fills work/state with an object file for each source, and returns what each read."""
        kept = self._request.output / _STATE_FOLDER / name
        (work / "state").mkdir()
        objects: dict[str, Digests] = {}
        pending: dict[str, Path] = {}
        for source in sources:
            file = digest_of(self._settings, source, [dep.folder for dep in deps]) + ".o"
            inputs = previous.objects.get(file)
            if inputs and (kept / file).exists() and unchanged(inputs, work):
                shutil.copyfile(kept / file, work / "state" / file)
                objects[file] = inputs
            else:
                pending[file] = source

        roots = [root for root in map(root_of, deps) if root != self._installation]
        flags = [f"-I{work}/cpp", *(f"-I{root}/include" for root in roots)]
        flags += ["-isystem", f"{self._installation}/include", f"-ffile-prefix-map={work}/cpp/="]
        steps = count(1)

        def compile_one(file: str) -> Digests:
            source = pending[file]
            shown = source.name if source.is_absolute() else source.relative_to("cpp")
            self._report(f"[{next(steps)}/{len(pending)}] compiling {shown}")
            read = self._toolchain.compile(work / source, work / "state" / file, flags)
            digests = digest_files(read, work)
            # A file that was saved during the build may be newer than what the compiler saw.
            edited = (p for p in digests if os.path.isabs(p) and self._is_newer_than_build(p))
            return digests | dict.fromkeys(edited, "edited")

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            objects.update(zip(pending, pool.map(compile_one, pending), strict=True))
        return objects

    def _is_newer_than_build(self, path: str) -> bool:
        return self._started < os.stat(path).st_mtime_ns <= time.time_ns()

    def _link(self, name: str, objects: Iterable[str], deps: Sequence[Package], work: Path) -> None:
        # In Python the package imports its dependencies first, and the loader then knows their
        # libraries by name. The search path is for other programs, such as ONNX Runtime. It is
        # relative, so the package can be moved.
        lib = self._installation / "lib"
        inputs = [work / "state" / file for file in sorted(objects)]
        inputs += [*map(library_of, deps), lib / "libopforge.so", lib / "dependencies.ld"]
        flags = [f"-L{lib}", f"-Wl,-rpath-link,{lib}", "-Wl,--no-as-needed"]
        beside = [
            "opforge/lib",
            *(library_of(dep).parent.name for dep in deps if library_of(dep).parent != lib),
        ]
        flags += [f"-Wl,-rpath,$ORIGIN/../{folder}" for folder in beside]
        self._report(f"linking {library_name(name)}")
        self._toolchain.link(inputs, work / "package" / library_name(name), flags)


def _describe(given: SetPaths) -> tuple[str | None, str]:
    """A set by its schemas. One that is given by its package is among those that a record lists."""
    first = given.paths[0]
    is_package = len(given.paths) == 1 and (not first.exists() or Package.at(first))
    return given.name, str(first) if is_package else digest_schemas(given.paths)


def _write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)


def _publish(work: Path, output: Path, name: str, obsolete: Iterable[str]) -> None:
    """Swaps whole folders, so a running program keeps its library. The user's own files stay."""
    (output / _STATE_FOLDER).mkdir(parents=True, exist_ok=True)
    lock = os.open(output / _STATE_FOLDER, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with tempfile.TemporaryDirectory(dir=output / _STATE_FOLDER) as temporary:
            stage = Path(temporary)
            if (output / name).exists():
                skipped = {output / name / path for path in obsolete}
                _copy_except(output / name, stage / "package", skipped)
            shutil.copytree(work / "package", stage / "package", dirs_exist_ok=True)
            shutil.copytree(work / "state", stage / "state")
            for new, target in ("package", output / name), ("state", output / _STATE_FOLDER / name):
                if target.exists():
                    target.rename(stage / f"old-{new}")
                (stage / new).rename(target)
    finally:
        os.close(lock)


def _copy_except(source: Path, target: Path, skipped: set[Path]) -> None:
    """Copies files alone, because an empty folder would still import, as a namespace package."""
    for file in source.rglob("*"):
        is_file = file.is_symlink() or file.is_file()
        if is_file and file not in skipped and file.parent.name != "__pycache__":
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy, follow_symlinks=False)
