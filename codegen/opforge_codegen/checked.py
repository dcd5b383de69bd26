"""Loads an op set with the sets that it uses, and checks all of it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opforge_codegen import packages, rules
from opforge_codegen.conventions import DEFAULT_SET
from opforge_codegen.diagnostics import Diagnostics, UsageError, suggest
from opforge_codegen.loader import SetReader
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader.files import digest_schemas
from opforge_codegen.loader.uses import check_taken_names
from opforge_codegen.model import OpSet
from opforge_codegen.packages import Package


@dataclass(frozen=True)
class SetPaths:
    """The files and folders of one op set. `name` is needed when none of them gives it.

    A lone path may also be the folder of a built set, or the name of an installed one.
    """

    paths: Sequence[Path]
    name: str | None = None


@dataclass(frozen=True)
class CheckedSet:
    """An op set without mistakes. `is_named` is false when its name was made from its path.

    `digests` has the digest of its schemas and of those of each set that it uses, by name.
    """

    model: OpSet
    code: rules.CheckedRules
    is_named: bool
    paths: Sequence[Path]
    digests: Mapping[str, str]

    def carried_files(self) -> dict[str, str | bytes]:
        return packages.carried_files(self.model, self.paths, self.digests)


def load_checked(
    own: SetPaths, deps: Sequence[SetPaths] = (), builtin: Path | None = None
) -> CheckedSet:
    """Raises SchemaError with every mistake."""
    return Sets(deps, builtin).check(own)


def load_installed(name: str) -> OpSet:
    """The model of a built-in or installed set, with its examples."""
    return Sets().installed(name)


class Sets:
    """Finds the sets that others use, and loads each once.

    A name is looked for among `deps`, in `folders`, among the built-in sets, and on Python's path.
    `deps` are used whether `uses` names them or not, and each sees those before it. `builtin`
    holds schemas that stand in for the default set.
    """

    def __init__(
        self,
        deps: Sequence[SetPaths] = (),
        builtin: Path | None = None,
        folders: Sequence[Path] = (),
    ) -> None:
        self._folders = list(folders)
        self._given: dict[str, Package | SetReader] = {}
        self._loaded: dict[str, OpSet] = {}
        self._loading: list[str] = []
        self._digests: dict[str, str] = {}
        for dep in deps:
            self._add_dep(dep)
        self._deps = list(self._given)
        if builtin and DEFAULT_SET not in self._given:
            self._given[DEFAULT_SET] = SetReader([builtin], DEFAULT_SET, Diagnostics())

    def package(self, given: SetPaths) -> Package | None:
        """The package that `given` names, if it does not name schemas.

        The sets that it uses are built beside it, so its parent joins the folders to look in.
        """
        if len(given.paths) != 1:
            return None
        (path,) = given.paths
        if path.exists() or not re.fullmatch(fmt.SET_NAME.pattern, str(path)):
            if package := Package.at(path):
                self._folders.append(package.folder.parent)
            return package
        return packages.find_package(str(path), self._folders)

    def reader(self, given: SetPaths) -> SetReader:
        """Parses the set's schemas, or those that its package carries."""
        package = self.package(given)
        return _reader_of(package) if package else SetReader(given.paths, given.name, Diagnostics())

    def check(
        self,
        own: SetPaths,
        package: str | None = None,
        adapt: Callable[[OpSet], OpSet] = lambda model: model,
    ) -> CheckedSet:
        """`package` is the name by which Python will import it, if that is not its own.

        `adapt` changes the model before its code is checked.
        """
        reader = self.reader(own)
        digest = digest_schemas(reader.paths)
        model = self.resolve(reader, examples=True)
        model = adapt(replace(model, package=package or model.package))
        if not reader.has_every_function:
            reader.diagnostics.raise_if_any()
        code = rules.check(model, reader.diagnostics)
        reader.diagnostics.raise_if_any()
        digests = self._digests | {model.name: digest}
        return CheckedSet(model, code, reader.declared_name is not None, reader.paths, digests)

    def model(self, own: SetPaths) -> OpSet:
        """A checked model with its examples, which a package gives without being parsed."""
        package = self.package(own)
        return self._from_package(package) if package else self.check(own).model

    def installed(self, name: str) -> OpSet:
        if package := packages.find_package(name, self._folders):
            return self._from_package(package)
        raise UsageError(f"the op set '{name}' is not installed")

    def resolve(self, reader: SetReader, *, examples: bool) -> OpSet:
        """The model, whose rules are not looked at. Its errors are left in the reader."""
        if reader.declared_name is None and reader.name in (DEFAULT_SET, *self.used_names(reader)):
            reader.name = "unnamed"
        if reader.name in self._deps:
            raise UsageError(f"--dep: there is already an op set '{reader.name}'")
        return self._resolve(reader, self._deps, examples=examples)

    def used_names(self, reader: SetReader) -> list[str]:
        """The sets that a set says that it uses."""
        if reader.uses is not None:
            return [use.name for use in reader.uses]
        return [] if reader.declared_name == DEFAULT_SET else [DEFAULT_SET]

    def find(self, name: str) -> OpSet | None:
        """A set to be used. Its rules were checked when it was built, and are skipped here."""
        if name not in self._loaded:
            found = self._given.get(name) or packages.find_package(name, self._folders)
            if found is None:
                return None
            if isinstance(found, Package):
                self._loaded[name] = self._from_package(found)
            else:
                before = self._deps[: self._deps.index(name)] if name in self._deps else []
                self._digests[name] = digest_schemas(found.paths)
                model = self._resolve(found, before, examples=False)
                found.diagnostics.raise_if_any()
                self._loaded[name] = model
        return self._loaded[name]

    def _add_dep(self, dep: SetPaths) -> None:
        found = self.package(dep) or SetReader(dep.paths, dep.name, Diagnostics())
        if isinstance(found, SetReader):
            found.diagnostics.raise_if_any()
        name = found.manifest.name if isinstance(found, Package) else found.declared_name
        if name is None:
            raise UsageError(f"{dep.paths[0]} has no 'name'; write --dep NAME={dep.paths[0]}")
        if name in self._given:
            raise UsageError(f"--dep {dep.paths[0]}: there is already an op set '{name}'")
        self._given[name] = found

    def _from_package(self, package: Package) -> OpSet:
        manifest = package.manifest
        self._loading.append(manifest.name)
        deps = [self._require(name, manifest.name) for name in manifest.uses]
        self._loading.pop()
        used = packages.used_sets(OpSet(manifest.name, (), tuple(deps)))
        self._digests[manifest.name] = manifest.digest
        model = package.load_model(used, {dep.name: self._digests[dep.name] for dep in used})
        if model is None:
            reader = _reader_of(package)
            model = replace(self._resolve(reader, (), examples=True), package=manifest.package)
            reader.diagnostics.raise_if_any()
        return model

    def _require(self, name: str, user: str) -> OpSet:
        if name in self._loading:
            raise UsageError(self._cycle(name))
        if found := self.find(name):
            return found
        raise UsageError(f"'{user}' uses the op set '{name}', which is not installed")

    def _cycle(self, name: str) -> str:
        path = [*self._loading[self._loading.index(name) :], name]
        return f"an op set cannot use itself: {' -> '.join(path)}"

    def _resolve(self, reader: SetReader, more: Iterable[str], *, examples: bool) -> OpSet:
        diagnostics = reader.diagnostics
        self._loading.append(reader.name)
        names = [name for name in (*more, *reader.also_uses) if name not in self._loading]
        names += self.used_names(reader) if reader.uses is None else []
        deps = {name: self._require(name, reader.name) for name in names}
        versions = {}
        for use in reader.uses or ():
            if use.name in self._loading:
                diagnostics.error(use.location, self._cycle(use.name))
            elif (dep := self.find(use.name)) is None:
                hint = suggest(use.name, [*self._given, *packages.builtin_packages()])
                hint = hint or "; install its package, or give its schemas with --dep"
                diagnostics.error(use.location, f"there is no op set '{use.name}'{hint}")
            else:
                deps[use.name] = dep
                versions[use.name] = use.version or dep.version
                if versions[use.name] > dep.version:
                    message = f"the newest version of the op set '{use.name}' is {dep.version}"
                    diagnostics.error(use.location, message)
        self._loading.pop()
        if any(use.name not in deps for use in reader.uses or ()):
            diagnostics.raise_if_any()  # All that it takes from that set would be reported too.

        versions = {name: dep.version for name, dep in deps.items()} | versions
        is_builtin = reader.declared_name in (DEFAULT_SET, *packages.builtin_packages())
        model = reader.resolve(
            tuple(deps.values()),
            examples=examples,
            used_versions=versions,
            package="opforge." * is_builtin + reader.name,
        )
        check_taken_names(model, packages.used_sets(model), reader.uses_at, diagnostics)
        return model


def _reader_of(package: Package) -> SetReader:
    reader = SetReader([package.schemas], package.manifest.name, Diagnostics())
    reader.also_uses = package.manifest.uses
    return reader
