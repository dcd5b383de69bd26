"""Checks all the code of an op set."""

from __future__ import annotations

import graphlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from opforge_codegen.diagnostics import Diagnostics, Snippet
from opforge_codegen.model import Field, Input, Op, OpSet, Struct
from opforge_codegen.names import python_name
from opforge_codegen.rules import routines, types
from opforge_codegen.rules.context import Role
from opforge_codegen.rules.expressions import Checker
from opforge_codegen.rules.library import SetLibrary
from opforge_codegen.rules.tree import Routine


@dataclass
class CheckedRules:
    """The typed trees of an op set. Ops of a family that are alike share one."""

    rules: dict[Op, Routine] = field(default_factory=dict)
    bodies: dict[Op, Routine] = field(default_factory=dict)
    checks: dict[Struct, Routine] = field(default_factory=dict)
    called_ops: list[Op] = field(default_factory=list)
    """The ops that bodies call, in order of their names."""


def check(op_set: OpSet, diagnostics: Diagnostics) -> CheckedRules:
    """Reports every error to `diagnostics`. The result is only fit to emit if there is none."""
    entries = _Entries(SetLibrary(op_set, diagnostics))
    entries.library.check_all()
    checked = CheckedRules()
    for struct in op_set.structs.values():
        if struct.check:
            checked.checks[struct] = entries.check(
                Role.CHECK, struct.name, struct.check, (), struct, struct.fields
            )
    for op in op_set.ops.values():
        for role, snippet, table in (
            (Role.RULE, op.rule, checked.rules),
            (Role.BODY, op.body, checked.bodies),
        ):
            if snippet:
                table[op] = entries.check(role, op.name, snippet, op.inputs, op.attrs, op.fields)
    _refuse_recursive_bodies(checked, diagnostics)
    called = {name for body in checked.bodies.values() for name in body.effects.ops}
    checked.called_ops = list(filter(None, map(op_set.find_op, sorted(called))))
    return checked


@dataclass
class _Entries:
    library: SetLibrary
    _checked: dict[Hashable, Routine] = field(default_factory=dict)

    def check(
        self,
        role: Role,
        name: str,
        snippet: Snippet,
        inputs: Sequence[Input],
        struct: Struct | None,
        fields: Sequence[Field],
    ) -> Routine:
        input_types = tuple((input_.name, types.of_input(input_)) for input_ in inputs)
        key = (role, snippet, input_types, struct, tuple(fields))
        if key in self._checked:
            return self._checked[key]
        routine = self._checked[key] = Routine(name, [])
        nodes = routines.parse(snippet, self.library.diagnostics)
        if nodes is not None:
            context = Checker(role, self.library)
            for absent in struct.fields if struct and len(fields) < len(struct.fields) else ():
                context.absent[python_name(absent.name)] = "is a field that this op lists as unused"
            attrs = types.struct_type(struct) if struct else None
            routines.passes(
                context,
                snippet,
                self.library.diagnostics,
                lambda: routines.check_entry(context, routine, nodes, inputs, attrs, fields),
            )
        return routine


def _refuse_recursive_bodies(checked: CheckedRules, diagnostics: Diagnostics) -> None:
    ops = {op.name: op for op in checked.bodies}
    calls = {op.name: sorted(body.effects.ops & ops.keys()) for op, body in checked.bodies.items()}
    while True:
        try:
            graphlib.TopologicalSorter(calls).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            body = ops[cycle[0]].body
            assert body
            diagnostics.error(body.start, f"a body cannot be recursive: {' -> '.join(cycle)}")
            calls[cycle[0]] = []
