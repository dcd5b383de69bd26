"""The functions of an op set, each checked once, when it is first needed."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from opforge_codegen.diagnostics import Diagnostics, Snippet, suggest
from opforge_codegen.model import Op, OpSet, Struct
from opforge_codegen.names import op_path, python_name
from opforge_codegen.rules import routines, tree
from opforge_codegen.rules.context import Function, Library, RefusedError, Role
from opforge_codegen.rules.expressions import Checker

MAX_CALL_DEPTH = 64

_DEFINED_NAME = re.compile(r"\bdef +(\w+)")


def is_private(name: str) -> bool:
    """Whether only its own op set can call a function of this name."""
    return name.startswith("_")


@dataclass(eq=False)
class _Definition:
    node: ast.FunctionDef
    snippet: Snippet
    owner: SetLibrary
    done: bool = False
    function: Function | None = None
    """None, once `done`, for a function with errors."""

    def error(self, node: ast.stmt | ast.expr, message: str) -> None:
        self.owner.diagnostics.error(self.snippet.locate(node.lineno, node.col_offset), message)

    def callees(self) -> Iterator[tuple[ast.Call, _Definition]]:
        for node in ast.walk(self.node):
            match node:
                case ast.Call(func=ast.Name(id=name)) if callee := self.owner.find(name):
                    yield node, callee


class SetLibrary(Library):
    """What the routines of one op set can name. A function is checked within its own set."""

    def __init__(
        self, op_set: OpSet, diagnostics: Diagnostics, others: dict[OpSet, SetLibrary] | None = None
    ) -> None:
        self.op_set = op_set
        self.diagnostics = diagnostics
        self._libraries = {} if others is None else others
        self._libraries[op_set] = self
        self._unreadable: set[str] = set()
        """The functions in blocks with a syntax error, whose calls are no further error."""

    def check_all(self) -> dict[Snippet, list[tree.Routine]]:
        """The set's own functions, by the block that defines them."""
        blocks: dict[Snippet, list[tree.Routine]] = {}
        for definition in self._definitions.values():
            _check_with_callees(definition)
            if definition.function:
                blocks.setdefault(definition.snippet, []).append(definition.function.routine)
        return blocks

    def find(self, name: str) -> _Definition | None:
        for library in self._visible[: 1 if is_private(name) else None]:
            if name in library._definitions:
                return library._definitions[name]
        return None

    def function(self, name: str) -> Function | None:
        definition = self.find(name)
        if not definition:
            if name in self._unreadable:
                raise RefusedError
            return None
        _check_with_callees(definition)
        if not definition.function:
            raise RefusedError
        return definition.function

    def function_names(self) -> Iterable[str]:
        names = {name for library in self._visible for name in library._definitions}
        return filter(self.find, names)

    def private_owner(self, name: str) -> str | None:
        owners = (other.op_set.name for other in self._visible if name in other._definitions)
        return next(owners, None)

    def op_names(self) -> Iterable[str]:
        return self._ops

    def op(self, name: str, version: int | None) -> Op | str:
        if name not in self._ops:
            return f"there is no op '{name}'{suggest(name, self._ops)}"
        op = self._ops[name]
        if op.origin.set_name == self.op_set.name and version is None:
            return op
        meant = self.version_of(op, version)
        return op.at(meant) or f"version {meant} of {op.origin.set_name} has no op '{name}'"

    def version_of(self, op: Op, version: int | None) -> int:
        is_own = op.origin.set_name == self.op_set.name
        return version if is_own and version else self.op_set.version_of(op.origin.set_name)

    def structs(self) -> dict[str, Struct]:
        sets = reversed(list(self.op_set.visible_sets()))
        return {name: struct for op_set in sets for name, struct in op_set.structs.items()}

    @cached_property
    def _visible(self) -> list[SetLibrary]:
        return [
            self._libraries.get(op_set) or SetLibrary(op_set, self.diagnostics, self._libraries)
            for op_set in self.op_set.visible_sets()
        ]

    @cached_property
    def _ops(self) -> dict[str, Op]:
        """Every op by its full name, and by its short one where no full name is the same."""
        ops = [op for op_set in self.op_set.visible_sets() for op in op_set.ops.values()][::-1]
        paths = [(op_path(op), op) for op in ops] + [(op.name.split("."), op) for op in ops]
        return {".".join(map(python_name, path)): op for path, op in paths}

    @cached_property
    def _definitions(self) -> dict[str, _Definition]:
        definitions: dict[str, _Definition] = {}
        for snippet in (snippet for file in self.op_set.files for snippet in file.functions):
            nodes = routines.parse(snippet, self.diagnostics)
            if nodes is None:
                self._unreadable.update(_DEFINED_NAME.findall(snippet.text))
            for node in nodes or ():
                self._add(definitions, node, snippet)
        return definitions

    def _add(self, definitions: dict[str, _Definition], node: ast.stmt, snippet: Snippet) -> None:
        place = snippet.locate(node.lineno, node.col_offset)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return
        if not isinstance(node, ast.FunctionDef):
            self.diagnostics.error(place, "'functions' holds only 'def' statements")
        elif first := definitions.get(node.name):
            where = first.snippet.locate(first.node.lineno, first.node.col_offset)
            self.diagnostics.error(place, f"the function '{node.name}' is also defined at {where}")
        else:
            definitions[node.name] = _Definition(node, snippet, self)


def _check_with_callees(root: _Definition) -> None:
    """Checks callees first, without recursing, so that a long chain of calls needs no stack."""
    if root.done:
        return
    path = {root: root.callees()}
    while path:
        caller = next(reversed(path))
        for call, callee in path[caller]:
            if callee in path:
                names = [definition.node.name for definition in path]
                cycle = " -> ".join([*names[list(path).index(callee) :], callee.node.name])
                caller.error(
                    call, f"a function cannot be recursive, so that every rule ends: {cycle}"
                )
                caller.done = True
            elif not callee.done:
                path[callee] = callee.callees()
                break
        else:
            del path[caller]
            if not caller.done:
                _check(caller)


def _check(definition: _Definition) -> None:
    definition.done = True
    node, owner = definition.node, definition.owner
    context = Checker(Role.FUNCTION, owner)
    doc = ast.get_docstring(node) or ""
    routine = tree.Routine(node.name, definition.snippet, owner.op_set.name, node.lineno, doc)
    function = Function(routine, {}, {}, 0)
    if not routines.passes(
        context,
        definition.snippet,
        owner.diagnostics,
        lambda: routines.check_function(context, function, node),
    ):
        return
    if context.effects.call_depth >= MAX_CALL_DEPTH:
        definition.error(node, f"functions call each other more than {MAX_CALL_DEPTH} deep")
    else:
        definition.function = function
