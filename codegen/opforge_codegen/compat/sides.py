"""The old or the new op set of a comparison, and the package in which it runs."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from opforge_codegen import packages
from opforge_codegen.checked import SetPaths, Sets
from opforge_codegen.diagnostics import Snippet, UsageError
from opforge_codegen.loader.files import digest_schemas
from opforge_codegen.model import Op, OpSet
from opforge_codegen.native.builder import Builder, Request
from opforge_codegen.native.installation import import_package, root_of

MISSING_RULE = "its rule is C++, which was not built"
_WAY_OUT = "to compare the schemas alone, pass --no-run"


@dataclass(frozen=True)
class Runnable:
    """`folders` hold its package and those that it uses."""

    model: OpSet
    folders: Sequence[Path]

    def load(self) -> None:
        sys.path[:0] = map(str, self.folders)
        import_package(self.model.package)


class Side:
    def __init__(
        self, given: SetPaths, sets: Sets, deps: Sequence[SetPaths], search: Sequence[Path]
    ) -> None:
        self._given = given
        self._sets = sets
        self._deps = deps
        self.package = sets.package(given)
        self.reader = sets.reader(given)
        built = [
            dep.paths[0].absolute().parent for dep in deps if packages.Package.at(dep.paths[0])
        ]
        self._folders = [*built, *search]

    @cached_property
    def model(self) -> OpSet:
        """Without examples, which only a run needs."""
        model = self._sets.resolve(self.reader, examples=False)
        self.reader.diagnostics.raise_if_any()
        return model

    def runnable(self, output: Path) -> Runnable:
        """A built set runs as it is. Schemas are built in `output`, without their C++."""
        name = self.model.name
        package = self.package or packages.builtin_packages().get(name)
        if package:
            if not self.package and package.manifest.digest != digest_schemas(self.reader.paths):
                raise UsageError(
                    f"the code of '{name}' changed, "
                    f"but a built-in set runs only as it is installed; {_WAY_OUT}"
                )
            model = self._sets.model(SetPaths([package.folder]))
            return Runnable(model, [root_of(package).parent, *self._folders])
        given = replace(self._given, name=name)
        checked = self._sets.check(given, adapt=_without_cpp)
        try:
            Builder(Request(given, self._deps, self._folders, [], output), lambda _: None).build(
                checked
            )
        except UsageError as error:
            raise UsageError(
                f"code changed, and {given.paths[0]} cannot be built to run it: {error}; {_WAY_OUT}"
            ) from None
        return Runnable(checked.model, [output, *self._folders])


def _without_cpp(op_set: OpSet) -> OpSet:
    def strip(op: Op) -> Op:
        if op.cpp_rule:
            op = replace(
                op, rule=Snippet.of_text(f"fail({MISSING_RULE!r})"), cpp_rule=None, relation=None
            )
        return replace(op, kernel=None, earlier=tuple(map(strip, op.earlier)))

    return replace(
        op_set, files=tuple(replace(f, ops=tuple(map(strip, f.ops))) for f in op_set.files)
    )
