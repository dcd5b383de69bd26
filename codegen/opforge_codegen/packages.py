"""What the Python package of an op set carries, so that others can use it without its sources.

NAME/.opforge/
  set.json       its name, and the digests of its schemas and of those that it was checked against
  links          the names of the sets that it uses, directly or not, one on each line
  model.pickle   its checked model, which loads many times faster than its schemas do
  schema/        its schemas, which are read again if opforge or a set that it uses has changed
"""

from __future__ import annotations

import io
import json
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from opforge_codegen import __version__, diagnostics, model
from opforge_codegen.conventions import MODEL_FOLDER
from opforge_codegen.diagnostics import Location, Source, UsageError
from opforge_codegen.installed import python_package
from opforge_codegen.loader.files import find_files
from opforge_codegen.model import Field, OpSet

_PICKLE_PROTOCOL = 5
_Key = tuple[str, ...]


@dataclass(frozen=True)
class Manifest:
    """`uses` has the sets that it sees, in order, and `digests` those that they use as well."""

    opforge: str
    name: str
    package: str
    digest: str
    uses: list[str]
    digests: dict[str, str]


@dataclass(frozen=True)
class Package:
    folder: Path
    manifest: Manifest

    @classmethod
    def at(cls, folder: Path | None) -> Package | None:
        """None unless the folder is the package of an op set."""
        path = folder and folder / MODEL_FOLDER / "set.json"
        if not folder or not path or not path.is_file():
            return None
        try:
            return cls(folder.absolute(), Manifest(**json.loads(path.read_bytes())))
        except (ValueError, TypeError):
            raise UsageError(f"{path} is damaged; build or install that package again") from None

    @property
    def schemas(self) -> Path:
        return self.folder / MODEL_FOLDER / "schema"

    def load_model(self, used: Iterable[OpSet], digests: Mapping[str, str]) -> OpSet | None:
        """The model, unless it is unreadable or was checked against other sets than `used`."""
        if (self.manifest.opforge, self.manifest.digests) != (__version__, digests):
            return None
        try:
            data = (self.folder / MODEL_FOLDER / "model.pickle").read_bytes()
            loaded = _Unpickler(data, dict(_definitions(used)), self.schemas).load()
        except Exception:  # Damaged data can make pickle raise anything.
            return None
        return loaded if isinstance(loaded, OpSet) else None


def builtin_packages() -> dict[str, Package]:
    """The sets that came with the installed opforge, by name."""
    folder = python_package("opforge")
    found = map(Package.at, sorted(folder.iterdir()) if folder else ())
    return {package.manifest.name: package for package in found if package}


def find_package(name: str, folders: Sequence[Path] = ()) -> Package | None:
    """Looks in `folders`, then among the built-in sets, and then on Python's path."""
    opforge = python_package("opforge")
    for parent in filter(None, (*folders, opforge)):
        if (package := Package.at(parent / name)) and package.manifest.name == name:
            return package
    package = Package.at(python_package(name))
    return package if package and package.manifest.name == name else None


def carried_files(
    op_set: OpSet, paths: Sequence[Path], digests: Mapping[str, str]
) -> dict[str, str | bytes]:
    """The files for the package of a set that was read from `paths`, by their paths in it."""
    used = used_sets(op_set)
    manifest = Manifest(
        __version__,
        op_set.name,
        op_set.package,
        digests[op_set.name],
        [dep.name for dep in op_set.deps],
        {other.name: digests[other.name] for other in used},
    )
    pickled = io.BytesIO()
    _Pickler(pickled, {id(item): key for key, item in _definitions(used)}).dump(op_set)
    files: dict[str, str | bytes] = {
        "set.json": json.dumps(asdict(manifest), indent=1) + "\n",
        "links": "".join(f"{other.name}\n" for other in used),
        "model.pickle": pickled.getvalue(),
    }
    files |= {f"schema/{file.relative}": file.given.read_bytes() for file in find_files(paths)}
    return {f"{MODEL_FOLDER}/{path}": content for path, content in files.items()}


def used_sets(*op_sets: OpSet) -> list[OpSet]:
    """The sets that these use, directly or not, each after those that it uses."""
    found: dict[OpSet, None] = {}

    def visit(op_set: OpSet) -> None:
        for dep in op_set.deps:
            if dep not in found:
                visit(dep)
                found[dep] = None

    for op_set in op_sets:
        visit(op_set)
    return list(found)


def _definitions(op_sets: Iterable[OpSet]) -> Iterator[tuple[_Key, object]]:
    """What another set's model may refer to. These compare by identity, so none may be copied."""

    def fields(owner: _Key, items: Iterable[Field]) -> Iterator[tuple[_Key, object]]:
        for field in items:
            yield (*owner, field.name), field
            if enum := field.type.innermost.enum:
                yield (*owner, field.name, "enum"), enum

    for op_set in op_sets:
        yield (op_set.name,), op_set
        yield from fields((op_set.name, "trait"), op_set.traits.values())
        for kind, table in ("group", op_set.groups), ("struct", op_set.structs):
            for name, item in table.items():
                key = (op_set.name, kind, name)
                yield key, item
                yield (*key, ".source"), item.location.source
                yield from fields(key, item.fields)


class _Pickler(pickle.Pickler):
    """Writes no path of this machine, and refers to the definitions of other sets by name."""

    def __init__(self, file: io.BytesIO, foreign: Mapping[int, _Key]) -> None:
        super().__init__(file, _PICKLE_PROTOCOL)
        self._foreign = foreign

    def persistent_id(self, obj: object) -> _Key | None:
        return self._foreign.get(id(obj))

    def reducer_override(self, obj: object) -> Any:
        if isinstance(obj, Source):
            return Source, (obj.relative, obj.lines)
        if isinstance(obj, Location):
            return Location, (obj.source, obj.line, obj.column)
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    """Makes only the classes of the model, so that reading a package runs none of its code."""

    def __init__(self, data: bytes, foreign: Mapping[_Key, object], schemas: Path) -> None:
        super().__init__(io.BytesIO(data))
        self._foreign = foreign
        self._schemas = schemas

    def persistent_load(self, pid: _Key) -> object:
        return self._foreign[pid]

    def find_class(self, module_name: str, global_name: str) -> Any:
        module = {model.__name__: model, diagnostics.__name__: diagnostics}[module_name]
        found = vars(module)[global_name]
        if not isinstance(found, type) or found.__module__ != module_name:
            raise pickle.UnpicklingError(global_name)
        return self._source if found is Source else found

    def _source(self, relative: str, lines: tuple[str, ...]) -> Source:
        return Source(f"{self._schemas}/{relative}", lines, relative)
