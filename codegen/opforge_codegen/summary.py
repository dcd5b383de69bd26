"""What `opforge infer` says about a model: its inputs, its outputs, and what it leaves open."""

from __future__ import annotations

import enum
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import opforge as of


class _Gap(enum.Enum):
    """Why the inputs' sizes do not determine a shape. The value heads its part of the summary."""

    UNKNOWN = "unknown"
    DATA = "sizes that depend on the data"


def is_model(program: object) -> bool:
    """Whether it came from a file that names its values, as those of exporters do."""
    if not isinstance(program, of.Module) or "main" not in program:
        return False
    return any(node.span and node.span.results for node in of.post_order(program["main"]))


def summarize(program: of.Module | of.Expr) -> str:
    main = program["main"] if isinstance(program, of.Module) else program
    if not isinstance(main, of.Function):
        raise of.WrongTypeError("only a module or a function has a summary")
    defaults = main.get_attribute("defaults") or {}
    lines = _table(
        "inputs",
        [(p.name, _type_text(p) + " (has a default)" * (p.name in defaults)) for p in main.params],
    )
    lines += _table("outputs", _outputs(main))
    # A node that nothing is known about leaves part of a model without types, and so conditions.
    if all(node.checked_type or isinstance(node, of.Op) for node in of.post_order(program)):
        lines += _table("conditions", [(condition,) for condition in of.constraints(program)])

    calls, causes, affected = _find_causes(main)
    for gap in _Gap:
        rows = [
            (_name(call), _type_text(call), _blame(call, affected[call] - 1))
            for call, found in causes.items()
            if found is gap
        ]
        lines += _table(gap.value, rows)
    lines.append(f"{calls - affected.total():,} of {calls:,} calls have exact shapes.")
    return "".join(f"{line}\n" for line in lines)


def _table(title: str, rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return [f"{title}:", *(f"  {row}" for row in padded)] if rows else []


def _outputs(function: of.Function) -> list[tuple[str, str]]:
    """The name and the type of each result."""
    body = function.body
    while isinstance(body, of.Let):
        body = body.body
    results = body.fields if isinstance(body, of.Tuple) else [body]
    # An inferred result type is simplified by the conditions of all the results, so it is the
    # shorter one. A declared one may say less than the results' own types do.
    if function.checked_type is None or function.ret_type is not None:
        return [(_name(result), _type_text(result)) for result in results]
    inferred = function.checked_type.ret_type
    types = inferred.fields if isinstance(body, of.Tuple) else [inferred]
    return [(_name(result), str(type_)) for result, type_ in zip(results, types, strict=True)]


def _type_text(expr: of.Expr) -> str:
    return str(expr.checked_type or "no type")


def _name(expr: of.Expr) -> str:
    """A file's names may hold anything, so those that a terminal would act on are quoted."""
    names: Sequence[str] = expr.span.results if expr.span else ()
    if isinstance(expr, of.Var):
        names = [expr.name]
    elif isinstance(expr, of.TupleGetItem) and expr.tuple.span:
        names = expr.tuple.span.results[expr.index : expr.index + 1]
    text = ", ".join(filter(None, names)) or "-"
    return text if text.isprintable() else repr(text)


def _blame(call: of.Call, later: int) -> str:
    op = getattr(call.op, "name", "a function")
    node = f" {call.span.name!r}" if call.span and call.span.name else ""
    return f"from {op}{node}" + f", and {later:,} more after it" * (later > 0)


def _dims(type_: Any) -> Iterator[Any]:
    """The dims of a type, with None for each rank or type that is unknown."""
    if isinstance(type_, of.TupleType):
        for field in type_.fields:
            yield from _dims(field)
    elif isinstance(type_, of.SequenceType | of.OptionalType):
        yield from _dims(type_.element)
    elif isinstance(type_, of.TensorType) and type_.shape is not None:
        yield from type_.shape
    elif not isinstance(type_, of.FuncType):
        yield None


def _generated_names(dims: Sequence[Any]) -> list[str]:
    names = (name for dim in dims if isinstance(dim, of.Dim) for name in dim.names)
    return [name for name in names if of.Dim(name).is_generated]


def _find_causes(main: of.Function) -> tuple[int, dict[of.Call, _Gap], Counter[of.Call]]:
    """The number of calls, those that open a gap, and how many each of these leaves inexact."""
    nodes = of.post_order(main)
    bound: dict[of.Expr, of.Expr] = {
        node.var: node.value for node in nodes if isinstance(node, of.Let)
    }
    # The call to blame, for each node with something unknown and for each generated name.
    blamed: dict[of.Expr | str, of.Call] = {}
    causes: dict[of.Call, _Gap] = {}
    affected: Counter[of.Call] = Counter()
    for node in nodes:
        dims = list(_dims(node.checked_type))
        if any(dim is None for dim in dims):
            sources = (bound.get(child, child) for child in node.children)
            if earlier := [blamed[source] for source in sources if source in blamed]:
                blamed[node] = earlier[0]
            elif isinstance(node, of.Call):
                blamed[node], causes[node] = node, _Gap.UNKNOWN
            if isinstance(node, of.Call):
                affected[blamed[node]] += 1
        elif isinstance(node, of.Call) and (names := _generated_names(dims)):
            origins = [blamed.setdefault(name, node) for name in names]
            if any(origin is node for origin in origins):
                causes[node] = _Gap.DATA
            affected[node if node in causes else origins[0]] += 1
    return sum(isinstance(node, of.Call) for node in nodes), causes, affected
