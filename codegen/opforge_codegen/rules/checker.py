"""Checks all the code of an op set."""

from __future__ import annotations

import graphlib
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from opforge_codegen.diagnostics import Diagnostics, Snippet
from opforge_codegen.model import Op, OpSet, Rewrite, Struct
from opforge_codegen.names import python_name
from opforge_codegen.rules import rewrites, routines, types
from opforge_codegen.rules.context import Role
from opforge_codegen.rules.expressions import Checker
from opforge_codegen.rules.library import SetLibrary
from opforge_codegen.rules.rewrites import Variant
from opforge_codegen.rules.tree import Routine


@dataclass
class CheckedRules:
    """The typed trees of an op set. Ops of a family that are alike share one."""

    functions: dict[Snippet, list[Routine]] = field(default_factory=dict)
    """By the block of `functions` that defines them."""
    checks: dict[Struct, Routine] = field(default_factory=dict)
    ops: dict[Op, dict[Role, Routine]] = field(default_factory=dict)
    """For every form."""
    rewrites: dict[Rewrite, list[Variant]] = field(default_factory=dict)

    @property
    def called_ops(self) -> set[Op]:
        """The ops that the set's code builds or matches."""
        variants = [variant for each in self.rewrites.values() for variant in each]
        code = [routine for roles in self.ops.values() for routine in roles.values()]
        code += [variant.replacement for variant in variants]
        matched = {part.op for variant in variants for part in variant.pattern.parts if part.op}
        return matched.union(*(routine.effects.ops for routine in code))


def check(op_set: OpSet, diagnostics: Diagnostics) -> CheckedRules:
    """Reports every error to `diagnostics`. The result is only fit to emit if there is none."""
    entries = _Entries(SetLibrary(op_set, diagnostics))
    checked = CheckedRules(entries.library.check_all())
    for struct in op_set.structs.values():
        if struct.check:
            checked.checks[struct] = entries.check(Role.CHECK, struct.check, struct)
    for op in op_set.ops.values():
        for form in op.forms:
            table = checked.ops[form] = {}
            for role, snippet in _code_of(form):
                table[role] = entries.check(role, snippet, form)
            if form.downgrade and form.until:
                table[Role.DOWNGRADE] = entries.check(
                    Role.DOWNGRADE, form.downgrade, op, form.until - 1
                )
    for rewrite in op_set.rewrites.values():
        checked.rewrites[rewrite] = rewrites.check(rewrite, entries.library)
    _refuse_recursive_bodies(checked, diagnostics)
    return checked


def _code_of(op: Op) -> Iterator[tuple[Role, Snippet]]:
    code = {
        Role.RULE: op.rule,
        Role.BODY: op.body,
        Role.ELEMENTS: op.elements,
        Role.EFFECTS: op.effects,
    }
    return ((role, text) for role, text in code.items() if isinstance(text, Snippet))


@dataclass
class _Entries:
    library: SetLibrary
    _checked: dict[Hashable, Routine] = field(default_factory=dict)

    def check(
        self, role: Role, snippet: Snippet, owner: Op | Struct, version: int | None = None
    ) -> Routine:
        """Checks code whose variables are the inputs and fields of `owner`."""
        op, struct = (owner, owner.attrs) if isinstance(owner, Op) else (None, owner)
        inputs = tuple((item.name, types.of_input(item)) for item in op.inputs) if op else ()
        outputs = tuple((o.name, o.optional, o.is_tuple) for o in op.outputs) if op else ()
        key = (role, snippet, inputs, outputs, struct, owner.fields, version)
        if key in self._checked:
            return self._checked[key]
        routine = self._checked[key] = Routine(owner.name, snippet, self.library.op_set.name)
        nodes = routines.parse(snippet, self.library.diagnostics)
        if nodes is None:
            return routine
        context = Checker(role, self.library, version=version, op=op)
        for name in op.unused if op else ():
            context.absent[python_name(name)] = "is a field that this op lists as unused"
        routines.passes(
            context,
            snippet,
            self.library.diagnostics,
            lambda: routines.check_entry(context, routine, nodes, owner),
        )
        return routine


def _refuse_recursive_bodies(checked: CheckedRules, diagnostics: Diagnostics) -> None:
    bodies = {op: code[Role.BODY] for op, code in checked.ops.items() if Role.BODY in code}
    calls = {
        op: sorted(body.effects.ops & bodies.keys(), key=lambda called: called.name)
        for op, body in bodies.items()
    }
    while True:
        try:
            graphlib.TopologicalSorter(calls).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            names = " -> ".join(op.name for op in cycle)
            diagnostics.error(bodies[cycle[0]].source.start, f"a body cannot be recursive: {names}")
            calls[cycle[0]] = []
