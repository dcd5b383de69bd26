"""Loads an op set with the sets that it sees, and checks all of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from opforge_codegen import rules
from opforge_codegen.diagnostics import Diagnostics, UsageError
from opforge_codegen.loader import SetReader
from opforge_codegen.model import BUILTIN_SET, OpSet

BUILTIN_SCHEMAS = Path(__file__).parent / "schema"


@dataclass(frozen=True)
class SetPaths:
    """The files and folders of one op set. `name` is needed when none of them gives it."""

    paths: Sequence[Path]
    name: str | None = None


@dataclass(frozen=True)
class CheckedSet:
    """An op set without mistakes. `is_named` is false when its name was made from its path."""

    model: OpSet
    code: rules.CheckedRules
    is_named: bool


def load_checked(
    own: SetPaths, deps: Sequence[SetPaths] = (), builtin: Path = BUILTIN_SCHEMAS
) -> CheckedSet:
    """Raises SchemaError with every mistake. Each dep sees the deps before it."""
    diagnostics = Diagnostics()
    reader = SetReader(own.paths, own.name, diagnostics)
    model = reader.resolve(load_deps(reader.name, deps, builtin), examples=True)
    if not reader.has_every_function:
        diagnostics.raise_if_any()
    code = rules.check(model, diagnostics)
    diagnostics.raise_if_any()
    return CheckedSet(model, code, is_named=reader.declared_name is not None)


def load_model(reader: SetReader, deps: Sequence[SetPaths], builtin: Path) -> OpSet:
    """A set whose examples and rules are not looked at. Raises SchemaError."""
    model = reader.resolve(load_deps(reader.name, deps, builtin), examples=False)
    reader.diagnostics.raise_if_any()
    return model


def load_deps(user: str, deps: Sequence[SetPaths], builtin: Path) -> tuple[OpSet, ...]:
    """The sets that the set named `user` sees, in lookup order.

    Their examples and rules were checked when they were built, and are skipped here.
    """
    diagnostics = Diagnostics()
    last: tuple[OpSet, ...] = ()
    if user != BUILTIN_SET:
        last = (SetReader([builtin], BUILTIN_SET, diagnostics).resolve((), examples=False),)
    loaded: tuple[OpSet, ...] = ()
    for dep in deps:
        reader = SetReader(dep.paths, dep.name, diagnostics)
        diagnostics.raise_if_any()
        if reader.declared_name is None:
            raise UsageError(f"{dep.paths[0]} has no 'name'; write --dep NAME={dep.paths[0]}")
        if reader.name in (user, BUILTIN_SET, *(other.name for other in loaded)):
            raise UsageError(f"--dep {dep.paths[0]}: there is already an op set '{reader.name}'")
        loaded += (reader.resolve(loaded + last, examples=False),)
    diagnostics.raise_if_any()
    return loaded + last
