"""Compares the code of two versions of an op set, without running it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from opforge_codegen.diagnostics import Location, Snippet
from opforge_codegen.loader.scalars import parse_python
from opforge_codegen.model import Op, OpSet, Struct
from opforge_codegen.rules.library import is_private


def parse(snippet: Snippet | None) -> ast.AST:
    try:
        return parse_python(snippet.text if snippet else "", "exec")
    except (SyntaxError, RecursionError):  # `opforge check` reports these.
        return ast.Constant(snippet.text if snippet else "")


def code_differs(old: OpSet, new: OpSet, forms: Iterable[tuple[Op, Op]]) -> bool:
    """Whether any call of these forms might give something else."""
    before, after = _functions(old), _functions(new)
    # A new function changes nothing, unless it hides one of a set that is used.
    hidden = {name for dep in new.deps for name in _functions(dep)} & (after.keys() - before.keys())
    return (
        bool(hidden)
        or any(
            name not in after or _dump(after[name][0]) != _dump(f)
            for name, (f, _) in before.items()
        )
        or any(
            new.used_versions.get(name) != version for name, version in old.used_versions.items()
        )
        or any(_code(a) != _code(b) for a, b in forms)
    )


def function_changes(old: OpSet, new: OpSet) -> Iterator[tuple[Location, str]]:
    """What the sets that use this one can no longer call."""
    after = _functions(new)
    for name, (before, location) in _functions(old).items():
        if is_private(name):
            continue
        if name not in after:
            yield location, f"function '{name}' was removed"
        elif not _takes_same_calls(before, after[name][0]):
            was, now = _signature(before), _signature(after[name][0])
            yield after[name][1], f"function '{name}' changed from {was} to {now}"


def _functions(op_set: OpSet) -> dict[str, tuple[ast.FunctionDef, Location]]:
    return {
        node.name: (node, snippet.locate(node.lineno, node.col_offset))
        for file in op_set.files
        for snippet in file.functions
        for node in ast.iter_child_nodes(parse(snippet))
        if isinstance(node, ast.FunctionDef)
    }


def _signature(function: ast.FunctionDef) -> str:
    return (
        f"({ast.unparse(function.args)}) -> {ast.unparse(function.returns or ast.Constant(None))}"
    )


def _parameters(function: ast.FunctionDef) -> list[tuple[str, str | None]]:
    args = function.args
    defaults = [None] * (len(args.args) - len(args.defaults)) + list(
        map(ast.unparse, args.defaults)
    )
    return list(zip(map(ast.unparse, args.args), defaults, strict=True))


def _takes_same_calls(old: ast.FunctionDef, new: ast.FunctionDef) -> bool:
    before, after = _parameters(old), _parameters(new)
    kept = (a == b or (a[0], a[1]) == (b[0], None) for a, b in zip(before, after, strict=False))
    same_result = _signature(old).rpartition("->")[2] == _signature(new).rpartition("->")[2]
    only_defaults_added = all(default for _, default in after[len(before) :])
    return same_result and len(after) >= len(before) and all(kept) and only_defaults_added


def _dump(tree: ast.AST) -> str:
    """Comments, layout and the messages of asserts may change freely."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert):
            node.msg = None
    return ast.dump(tree)


def _code(op: Op) -> list[object]:
    effects = op.effects if isinstance(op.effects, Snippet) else None
    snippets = (op.rule, op.body, op.elements, effects, *_checks(op.attrs))
    # The same text means something else in an earlier form, or with other names for its inputs.
    names = [item.name for item in op.inputs] if op.runs else []
    settings = [op.kernel, op.cpp_rule, bool(op.effects), op.is_earlier, names]
    return [*settings, *(_dump(parse(snippet)) for snippet in snippets)]


def _checks(struct: Struct | None) -> Iterator[Snippet]:
    """Its own check, and those of the structs that it holds."""
    if struct:
        yield from filter(None, [struct.check])
        for inner in dict.fromkeys(struct.nested):
            yield from _checks(inner)
