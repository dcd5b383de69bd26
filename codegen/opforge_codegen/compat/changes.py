"""Compares two versions of an op set."""

from __future__ import annotations

import ast
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from opforge_codegen.diagnostics import Location, Snippet, suggest
from opforge_codegen.dtypes import DTYPE_CLASSES, DTYPES
from opforge_codegen.emit.prose import describe_bounds, describe_input, python_literal
from opforge_codegen.loader.scalars import parse_python
from opforge_codegen.model import (
    Field,
    FieldType,
    Input,
    InputKind,
    Op,
    OpSet,
    Struct,
    StructValue,
    Value,
)

_Named = TypeVar("_Named", Op, Struct, Field)

SAVED_FILES = "saved files"
SOURCE_CODE = "source code"
BOTH = f"{SAVED_FILES} and {SOURCE_CODE}"


@dataclass(frozen=True)
class Break:
    """`location` is in the old version for what was removed, and otherwise in the new one."""

    location: Location
    breaks: str
    message: str


def find_breaks(old: OpSet, new: OpSet) -> list[Break]:
    comparison = _Comparison()
    for before, after in comparison.pairs("struct {}", old.structs.values(), new.structs.values()):
        comparison.struct(before, after)
    for old_op, new_op in comparison.pairs("op {}", old.ops.values(), new.ops.values()):
        comparison.op(old_op, new_op)
    for name, rewrite in old.rewrites.items():
        if name not in new.rewrites:
            message = f"rewrite '{name}' was removed"
            comparison.breaks.append(Break(rewrite.location, SOURCE_CODE, message))
    return comparison.breaks


class _Comparison:
    def __init__(self) -> None:
        self.breaks: list[Break] = []

    def _report(self, item: Op | Struct | Field | Input, breaks: str, message: str) -> None:
        self.breaks.append(Break(item.location, breaks, message))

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
        if before and after:
            for choice in sorted(set(before.values) - set(after.values)):
                self._report(new, BOTH, f"{what} lost the choice {choice!r}")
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
        if old.attrs is None and not any(field.required for field in new.fields):
            return  # A call without attrs gets the defaults.
        if not _same_struct(old.attrs, new.attrs):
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
        if old_names != new_names:
            # Saved files hold inputs by position, so only a new name or an optional input is safe.
            shared = set(old_names) & set(new_names)
            moved = any(old_names.index(name) != new_names.index(name) for name in shared)
            required = sum(not item.optional for item in new.inputs)
            files_break = moved or len(new_names) < len(old_names) or required > len(old_names)
            change = f"from ({', '.join(old_names)}) to ({', '.join(new_names)})"
            message = f"op '{new.name}' changed its inputs {change}"
            self._report(new, BOTH if files_break else SOURCE_CODE, message)
            if moved:
                return
        for before, after in zip(old.inputs, new.inputs, strict=False):
            if not _accepts_all_of(after, before):
                was, now = describe_input(before)[:-1].lower(), describe_input(after)[:-1].lower()
                message = f"input '{after.name}' of op '{new.name}' changed from {was} to {now}"
                self._report(after, BOTH, message)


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
    def dtypes(item: Input) -> set[str]:
        return {d for name in item.dtypes or DTYPES for d in DTYPE_CLASSES.get(name, (name,))}

    same_form = new.kind in (old.kind, InputKind.ANY)
    return same_form and new.optional >= old.optional and dtypes(new) >= dtypes(old)


def _assertions(check: Snippet | None) -> set[str]:
    """The conditions of a check. Their messages may change freely."""
    try:
        tree = parse_python(check.text if check else "", "exec")
        return {ast.dump(node.test) for node in ast.walk(tree) if isinstance(node, ast.Assert)}
    except (SyntaxError, RecursionError):  # `opforge check` reports these.
        return set()
