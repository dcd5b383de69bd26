"""Checks across entries: names that are distinct in a schema must stay so in what is generated."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from opforge_codegen import names
from opforge_codegen.diagnostics import Diagnostics, Location
from opforge_codegen.model import Field, Input, Op, OpSet, Struct

_UNUSABLE_IN_PATH = re.compile(r"""["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufffd]|\?\?""")


class _Name(NamedTuple):
    spelling: str
    original: str
    location: Location


def check_file_names(op_set: OpSet, places: Sequence[Location], diagnostics: Diagnostics) -> None:
    """Each schema file gives its name to two headers and a source file."""
    stems = [file.origin.stem for file in op_set.files]
    folders = {stem[: stem.rfind("/") + 1] for stem in stems}
    headers = {f"{s.name}/{file.origin.stem}" for s in op_set.visible_sets() for file in s.files}
    writers = {"op_set.cc": "the op set itself"}
    for stem, location in zip(stems, places, strict=True):
        # A compiler looks for a header beside the file that includes it first.
        for seen_as in (stem.removeprefix(f) for f in sorted(folders) if stem.startswith(f)):
            if seen_as in headers or re.match("opforge/(core|eval|ir|rule)/", seen_as):
                message = f'the header of this file would hide "{seen_as}.h"; rename its folder'
                diagnostics.error(location, message)
        if bad := _UNUSABLE_IN_PATH.search(stem):
            message = f"a path with {bad[0]!r} cannot be named in an #include; rename this file"
            diagnostics.error(location, message)
        for output in (f"{stem}.cc", f"{stem}.h", f"{stem}.decl.h"):
            if output in writers:
                message = f"this file and {writers[output]} would both generate {output}; rename it"
                diagnostics.error(location, message)
                break
            writers[output] = location.source.path


def check_names(op_set: OpSet, diagnostics: Diagnostics) -> None:
    checker = _Checker(diagnostics)
    structs, groups, ops = op_set.structs.values(), op_set.groups.values(), op_set.ops.values()
    checker.scope(structs, names.cpp_scope_name)
    checker.former_names(structs)
    checker.distinct(
        "C++", (_Name(names.cpp_scope_name(g.name), g.name, g.location) for g in groups)
    )
    for group in groups:
        checker.enums(group.fields)
        enums = [(f.type.innermost.enum, f) for f in group.fields]
        checker.distinct(
            "C++", (_Name(names.cpp_enum_name(e), f.name, f.location) for e, f in enums if e)
        )
    for struct in structs:
        checker.struct(struct)
    checker.former_names(ops)
    checker.builders(list(ops))
    rewrites = op_set.rewrites.values()
    checker.distinct(
        "Python", (_Name(names.python_name(r.name), r.name, r.location) for r in rewrites)
    )
    for form in op_set.forms:
        checker.op(form)


class _Checker:
    def __init__(self, diagnostics: Diagnostics) -> None:
        self._error = diagnostics.error

    def distinct(self, language: str, spelt: Iterable[_Name]) -> bool:
        first: dict[str, _Name] = {}
        sound = True
        for name in spelt:
            other = first.setdefault(name.spelling, name)
            if other.original != name.original:
                sound = False
                both = f"'{name.original}' and '{other.original}'"
                if other.location != name.location:
                    both += f" (at {other.location})"
                self._error(name.location, f"{both} are both {name.spelling} in {language}")
        return sound

    def scope(self, items: Collection[Struct | Field], cpp: Callable[[str], str]) -> bool:
        """Reports a pair once, though it clashes in both languages."""
        return self.distinct(
            "Python", (_Name(names.python_name(i.name), i.name, i.location) for i in items)
        ) and self.distinct("C++", (_Name(cpp(i.name), i.name, i.location) for i in items))

    def former_names(self, items: Collection[Struct | Field | Op]) -> None:
        owners = {item.name: item for item in items}
        for item in items:
            for name in item.former_names:
                if name in owners:
                    other = owners[name]
                    message = f"the former name '{name}' is taken by '{other.name}'"
                    self._error(item.location, f"{message} at {other.location}")
                owners.setdefault(name, item)

    def struct(self, struct: Struct) -> None:
        if self.scope(struct.fields, names.cpp_name):
            members = names.cpp_members(struct)
            self.distinct("C++", (_Name(name, f.name, f.location) for name, f in members))
            own_name = names.cpp_scope_name(struct.name)
            for name, field in members[len(struct.fields) :]:
                if name == own_name:
                    message = f"the enum of '{field.name}' and its struct are both {name} in C++"
                    self._error(field.location, message)
        self.former_names(struct.fields)
        self.enums(struct.fields)
        for field in struct.fields:
            if field.name in names.PYTHON_ATTRS_MEMBERS:
                message = f"a field cannot be named '{field.name}': every attrs class has that"
                self._error(field.location, f"{message} in Python")

    def enums(self, fields: Iterable[Field]) -> None:
        for field in fields:
            if enum := field.type.innermost.enum:
                self.distinct(
                    "C++", (_Name(names.cpp_enumerator(v), v, field.location) for v in enum.values)
                )

    def op(self, op: Op) -> None:
        variables: list[Field | Input] = [*op.fields, *op.inputs]
        if self.distinct(
            "Python", (_Name(names.python_name(v.name), v.name, v.location) for v in variables)
        ):
            self.distinct(
                "C++", (_Name(names.cpp_parameter(i.name), i.name, i.location) for i in op.inputs)
            )
        self.distinct(
            "Python", (_Name(names.python_name(o.name), o.name, o.location) for o in op.outputs)
        )
        for output in op.outputs:
            if output.name in names.PYTHON_CALL_MEMBERS:
                message = (
                    f"an output cannot be named '{output.name}': every call has that in Python"
                )
                self._error(output.location, message)
        for function in filter(None, (op.kernel, op.cpp_rule)):
            if names.cpp_name(function) != function:
                message = f"a C++ function cannot be named '{function}', which C++ or opforge uses"
                self._error(op.location, message)

    def builders(self, ops: Sequence[Op]) -> None:
        if self.distinct("Python", _paths(ops, names.python_builder, ".")):
            self.distinct("C++", _paths(ops, names.cpp_builder, "::"))


def _paths(ops: Sequence[Op], spell: Callable[[Op], list[str]], separator: str) -> Iterator[_Name]:
    """Each op's builder, and each module or namespace above it."""
    for op in ops:
        spelt, given = ["ops", *spell(op)], names.op_path(op)
        for depth in range(1, len(given)):
            module = ".".join([*given[:depth], "*"])
            yield _Name(separator.join(spelt[: depth + 1]), module, op.location)
        yield _Name(separator.join(spelt), op.name, op.location)
