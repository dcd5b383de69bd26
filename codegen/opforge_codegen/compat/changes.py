"""Compares two versions of an op set."""

from __future__ import annotations

import ast
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from opforge_codegen.compat.code import function_changes, parse
from opforge_codegen.diagnostics import Location, Snippet, suggest
from opforge_codegen.dtypes import DTYPES, expand
from opforge_codegen.emit.prose import describe_bounds, describe_input, python_literal
from opforge_codegen.model import (
    ALWAYS,
    Field,
    FieldType,
    Input,
    InputKind,
    Op,
    OpSet,
    Output,
    Struct,
    StructValue,
    Value,
    Versions,
)

_Named = TypeVar("_Named", Op, Struct, Field)

SAVED_FILES = "saved files"
SOURCE_CODE = "source code"
BOTH = f"{SAVED_FILES} and {SOURCE_CODE}"


class _Located(Protocol):
    @property
    def location(self) -> Location: ...


@dataclass(frozen=True)
class Break:
    """`location` is in the old version for what was removed, and otherwise in the new one."""

    location: Location
    breaks: str
    message: str


@dataclass(frozen=True)
class Changes:
    """`announced` are changes to source code that came with a new version, and are no fault.

    `kept` has each old form whose signature still holds, with a version and its new form there.
    """

    breaks: list[Break]
    announced: list[Break]
    kept: list[tuple[Op, int, Op]]


def find_changes(old: OpSet, new: OpSet) -> Changes:
    saved, newest = _Comparison(old.version), _Comparison(old.version)
    structs = list(saved.pairs("struct {}", old.structs.values(), new.structs.values()))
    ops = list(saved.pairs("op {}", old.ops.values(), new.ops.values()))
    forms = [match for pair in ops for match in saved.forms(*pair)]
    # A struct may change with its ops, once their old calls have been given another.
    handed_over = {
        a.attrs for a, _, b in forms if b.is_earlier and not _same_struct(a.attrs, b.attrs)
    }
    handed_over -= {a.attrs for a, _, b in forms if _same_struct(a.attrs, b.attrs)}
    broken: set[Struct] = set()
    for before, after in structs:
        count = len(saved.breaks)
        (newest if before in handed_over else saved).struct(before, after)
        broken |= {before} if saved.breaks_files(count) else set()
    kept = []
    for form, version, successor in forms:
        count = len(saved.breaks)
        saved.op(form, successor)
        if not saved.breaks_files(count) and form.attrs not in broken:
            kept.append((form, version, successor))
    for old_op, new_op in ops:
        if new_op.since > old.version:
            newest.op(old_op, new_op)
    saved.settings(old, new)
    announced = [replace(item, breaks=SOURCE_CODE) for item in newest.breaks]
    return Changes(list(dict.fromkeys(saved.breaks)), announced, kept)


class _Comparison:
    """Only the versions up to `version`, which is that of the old set, are held to be the same."""

    def __init__(self, version: int) -> None:
        self.breaks: list[Break] = []
        self._released = Versions(1, version + 1)

    def _report(self, item: _Located, breaks: str, message: str) -> None:
        self.breaks.append(Break(item.location, breaks, message))

    def breaks_files(self, first: int) -> bool:
        return any(item.breaks != SOURCE_CODE for item in self.breaks[first:])

    def settings(self, old: OpSet, new: OpSet) -> None:
        for name in sorted(old.rewrites.keys() - new.rewrites.keys()):
            self._report(old.rewrites[name], SOURCE_CODE, f"rewrite '{name}' was removed")
        for name, trait in old.traits.items():
            if name not in new.traits:
                self._report(trait, SOURCE_CODE, f"trait '{name}' was removed")
            elif not _same_type(trait.type, new.traits[name].type):
                self._report(new.traits[name], SOURCE_CODE, f"trait '{name}' changed its type")
        for name in sorted(old.groups.keys() - new.groups.keys()):
            self._report(old.groups[name], SOURCE_CODE, f"group '{name}' was removed")
        for location, message in function_changes(old, new):
            self.breaks.append(Break(location, SOURCE_CODE, message))

    def forms(self, old: Op, new: Op) -> Iterator[tuple[Op, int, Op]]:
        """Each old form with each new one that has some of its versions, and the last of those."""
        for form in old.forms:
            released = form.versions & self._released
            if lost := self._lost(released, *(other.versions for other in new.forms)):
                self._report(new, BOTH, f"op '{new.name}' is no longer in version {lost}")
            for other in new.forms:
                if not (shared := released & other.versions).is_empty and shared.until:
                    yield form, shared.until - 1, other

    def _lost(self, old: Versions, *new: Versions) -> int | None:
        """The first released version that is among `old`, and among none of `new`."""
        old &= self._released
        starts = sorted({old.since, *(each.until for each in new if each.until)})
        return next((v for v in starts if v in old and not any(v in each for each in new)), None)

    def _versions(self, item: _Located, what: str, old: Versions, new: Versions) -> None:
        if lost := self._lost(old, new):
            self._report(item, BOTH, f"{what} is no longer in version {lost}")

    def _dtypes(self, what: str, old: Input | Field, new: Input | Field, within: Versions) -> None:
        before, after = _dtype_versions(old), _dtype_versions(new)
        for dtype in before:
            if lost := self._lost(before[dtype] & within, after.get(dtype, Versions(1, 1))):
                self._report(new, BOTH, f"{what} no longer takes {dtype} in version {lost}")
                return

    def pairs(
        self, label: str, old: Collection[_Named], new: Collection[_Named]
    ) -> Iterator[tuple[_Named, _Named]]:
        """Each old item with what it has become. Reports the names that lead nowhere."""
        successors = _by_any_name(new)
        added = {item.name for item in new} - {item.name for item in old}
        for item in old:
            what = label.format(f"'{item.name}'")
            successor = successors.get(item.name)
            if successor is None:
                renamed = "; if it was renamed, add 'former_names'" * bool(
                    suggest(item.name, added)
                )
                self._report(item, BOTH, f"{what} was removed{renamed}")
                continue
            for name in item.former_names:
                if successors.get(name) is not successor:
                    self._report(successor, BOTH, f"{what} lost its former name '{name}'")
            yield item, successor

    def struct(self, old: Struct, new: Struct) -> None:
        pairs = list(self.pairs(f"field {{}} of {old.name}", old.fields, new.fields))
        for before, after in pairs:
            self._field(f"field '{after.name}' of {new.name}", before, after)
        kept = [after for _, after in pairs]
        for field in new.fields:
            if field.required and field not in kept:
                self._report(field, BOTH, f"field '{field.name}' of {new.name} is new and required")
        # A field that stands where one was removed is most likely its new name.
        ordered = [f for f in new.fields if f in kept or len(kept) == len(old.fields)]
        if moved := _first_moved(kept, ordered):
            message = f"the order of the fields of {new.name} changed at '{moved.name}'"
            self._report(moved, SOURCE_CODE, f"{message}; add new fields at the end")
        if _assertions(old.check) < _assertions(new.check):
            self._report(new, BOTH, f"the check of {new.name} asserts more")

    def _field(self, what: str, old: Field, new: Field) -> None:
        if not _same_type(old.type, new.type):
            self._report(new, BOTH, f"{what} changed its type from {old.type} to {new.type}")
            return
        before, after = old.type.innermost.enum, new.type.innermost.enum
        self._versions(new, what, old.versions, new.versions)
        self._dtypes(what, old, new, old.versions)
        if before and after:
            choices = {choice.value: choice.versions for choice in after.choices}
            for choice in before.choices:
                if choice.value not in choices:
                    self._report(new, BOTH, f"{what} lost the choice {choice.value!r}")
                else:
                    label = f"the choice {choice.value!r} of {what}"
                    self._versions(
                        new, label, choice.versions & old.versions, choices[choice.value]
                    )
        if _from_int(old.type) not in (0, _from_int(new.type)):
            self._report(new, SOURCE_CODE, f"{what} no longer takes a lone integer as it did")
        if old.zero_code is not None and new.zero_code != old.zero_code:
            self._report(new, BOTH, f"{what} no longer reads {old.zero_code} as a size of zero")
        if _is_tighter(old, new):
            loose, tight = (describe_bounds(f)[:-1].lower().replace(". ", ", ") for f in (old, new))
            self._report(
                new, BOTH, f"{what} has tighter bounds: {tight} (before: {loose or 'none'})"
            )
        if old.required:
            return
        was = python_literal(old.default, old.type)
        if new.required:
            self._report(new, BOTH, f"{what} lost its default, {was}")
        elif not _same_value(old.default, old.type, new.default, new.type):
            now = python_literal(new.default, new.type)
            self._report(new, BOTH, f"{what} changed its default from {was} to {now}")

    def op(self, old: Op, new: Op) -> None:
        self._inputs(old, new)
        self._outputs(old, new)
        if (
            isinstance(old.effects, bool)
            and isinstance(new.effects, bool)
            and old.effects != new.effects
        ):
            change = "now has" if new.effects else "no longer has"
            self._report(new, BOTH, f"op '{new.name}' {change} effects")
        if old.commutative and not new.commutative and not new.is_earlier:
            self._report(new, SOURCE_CODE, f"op '{new.name}' is no longer commutative")
        if old.runs and not new.runs:
            self._report(new, BOTH, f"op '{new.name}' no longer has a kernel or a body")
        if old.attrs is None and not any(field.required for field in new.fields):
            return  # A call without attrs gets the defaults.
        if new.is_earlier and old.attrs and new.attrs and not _same_struct(old.attrs, new.attrs):
            self.struct(old.attrs, new.attrs)
        elif not _same_struct(old.attrs, new.attrs):
            was, now = (op.attrs.name if op.attrs else "none" for op in (old, new))
            self._report(new, BOTH, f"op '{new.name}' changed its attrs from {was} to {now}")
        elif new.attrs:
            successors = _by_any_name(new.attrs.fields)
            for field in filter(None, (successors.get(f.name) for f in old.fields)):
                if field.name in new.unused:
                    self._report(new, BOTH, f"op '{new.name}' now ignores '{field.name}'")
            for field in filter(None, map(successors.get, old.unused)):
                if field.name not in new.unused and (field.required or field is not new.fields[-1]):
                    breaks = BOTH if field.required else SOURCE_CODE
                    self._report(new, breaks, f"op '{new.name}' now takes '{field.name}'")

    def _inputs(self, old: Op, new: Op) -> None:
        old_names, new_names = ([item.name for item in op.inputs] for op in (old, new))
        if old_names != new_names[: len(old_names)] or self._any_released(
            new.inputs[len(old_names) :]
        ):
            # Saved files hold inputs by position, so only a new name or an optional input is safe.
            shared = set(old_names) & set(new_names)
            moved = any(old_names.index(name) != new_names.index(name) for name in shared)
            files_break = moved or not new.least_inputs <= len(old_names) <= len(new_names)
            change = f"from ({', '.join(old_names)}) to ({', '.join(new_names)})"
            message = f"op '{new.name}' changed its inputs {change}"
            self._report(new, BOTH if files_break else SOURCE_CODE, message)
            if moved:
                return
        for before, after in zip(old.inputs, new.inputs, strict=False):
            what, versions = f"input '{after.name}' of op '{new.name}'", old.versions & new.versions
            if not _accepts_all_of(after, before):
                was, now = describe_input(before)[:-1].lower(), describe_input(after)[:-1].lower()
                self._report(after, BOTH, f"{what} changed from {was} to {now}")
            else:
                self._dtypes(what, before, after, before.versions & versions)
            self._versions(after, what, before.versions & versions, after.versions)
            if before.like and _like(old, before) != _like(new, after):
                self._report(after, SOURCE_CODE, f"{what} is no longer like '{before.like}'")

    def _any_released(self, items: Sequence[Input | Output]) -> bool:
        return any(item.versions.since in self._released for item in items)

    def _outputs(self, old: Op, new: Op) -> None:
        if not old.outputs:
            return  # Naming results changes nothing, and a run shows whether they are the same.
        old_names, new_names = ([item.name for item in op.outputs] for op in (old, new))
        added = new.outputs[len(old_names) :]
        moved = any(
            name in new_names and new_names.index(name) != i for i, name in enumerate(old_names)
        )
        lost = 0 < len(new_names) < len(old_names)
        files_break = moved or lost or any(not item.optional for item in added)
        if files_break or old_names != new_names[: len(old_names)]:
            change = f"from ({', '.join(old_names)}) to ({', '.join(new_names)})"
            message = f"op '{new.name}' changed its outputs {change}"
            self._report(new, BOTH if files_break else SOURCE_CODE, message)
            return
        for before, after in zip(old.outputs, new.outputs, strict=False):
            what = f"output '{after.name}' of op '{new.name}'"
            self._versions(
                after, what, before.versions & old.versions & new.versions, after.versions
            )
            if before.is_tuple != after.is_tuple:
                self._report(
                    after, BOTH, f"{what} is {'now' if after.is_tuple else 'no longer'} a tuple"
                )
            if _place(old, before.aliases) != _place(new, after.aliases) and not new.is_earlier:
                now = f"now aliases '{after.aliases}'" if after.aliases else "aliases no input now"
                self._report(after, SOURCE_CODE, f"{what} {now}")


def _place(op: Op, name: str | None) -> int | None:
    return next((i for i, item in enumerate(op.inputs) if item.name == name), None)


def _like(op: Op, item: Input) -> int | str | None:
    place = _place(op, item.like)
    return item.like if place is None else place


def _from_int(type_: FieldType) -> int:
    return type_.from_int or (_from_int(type_.element) if type_.element else 0)


def _dtype_versions(item: Input | Field) -> dict[str, Versions]:
    found = dict.fromkeys(expand(item.dtypes or DTYPES), ALWAYS)
    for entry in item.dtype_versions:
        found |= {name: found[name] & entry.versions for name in expand(entry.dtypes)}
    return found


def _by_any_name(items: Collection[_Named]) -> dict[str, _Named]:
    former = {name: item for item in items for name in item.former_names}
    return former | {item.name: item for item in items}


def _first_moved(kept: Sequence[Field], fields: Sequence[Field]) -> Field | None:
    """Python takes fields by position, and C++ needs designated initialisers in order."""
    return next((now for was, now in zip(kept, fields, strict=False) if was is not now), None)


def _same_struct(old: Struct | None, new: Struct | None) -> bool:
    if old is None or new is None:
        return old is new
    same_set = old.origin.set_name == new.origin.set_name
    return same_set and old.name in (new.name, *new.former_names)


def _same_type(old: FieldType, new: FieldType) -> bool:
    if old.kind is new.kind and old.element and new.element:
        return _same_type(old.element, new.element)
    return old.kind is new.kind and _same_struct(old.struct, new.struct)


def _same_value(old: Value, old_type: FieldType, new: Value, new_type: FieldType) -> bool:
    if isinstance(old, tuple) and isinstance(new, tuple) and len(old) == len(new):
        return all(_same_value(a, old_type, b, new_type) for a, b in zip(old, new, strict=True))
    before, after = old_type.innermost.struct, new_type.innermost.struct
    if isinstance(old, StructValue) and isinstance(new, StructValue) and before and after:
        successors, was, now = _by_any_name(after.fields), dict(old.items), dict(new.items)
        # A field that neither gives follows its own default, which is compared with its struct.
        return all(
            _same_value(was.get(a.name, a.default), a.type, now.get(b.name, b.default), b.type)
            for a in before.fields
            if (b := successors.get(a.name)) and (a.name in was or b.name in now)
        )
    return repr(old) == repr(new)  # NaN equals NaN, and -0.0 differs from 0.0.


def _is_tighter(old: Field, new: Field) -> bool:
    (old_min, old_max), (new_min, new_max) = _range(old), _range(new)
    fewer_lengths = new.lengths and not (old.lengths and set(old.lengths) <= set(new.lengths))
    return new_min > old_min or new_max < old_max or bool(fewer_lengths)


def _range(field: Field) -> tuple[float, float]:
    return (
        -math.inf if field.min is None else field.min,
        math.inf if field.max is None else field.max,
    )


def _accepts_all_of(new: Input, old: Input) -> bool:
    same_form = new.kind is old.kind or (
        new.kind is InputKind.ANY and old.kind is not InputKind.FUNCTION
    )
    takes_all = (
        set(new.kinds) >= set(old.kinds)
        and _dtype_versions(new).keys() >= _dtype_versions(old).keys()
    )
    return same_form and takes_all and new.optional >= old.optional


def _assertions(check: Snippet | None) -> set[str]:
    """The conditions of a check. Their messages may change freely."""
    return {ast.dump(node.test) for node in ast.walk(parse(check)) if isinstance(node, ast.Assert)}
