"""Every pass on graphs of other sizes and shapes. Figures are per call, so linear cost is level."""

from __future__ import annotations

import pickle
from collections.abc import Callable

import numpy as np
from graphs import chain
from harness import Row, best, once, print_rows, print_table, seconds

import opforge as of
from opforge import ops

_SMALL = (1, 1, 2, 2)


def _wide(calls: int) -> of.Function:
    """One call on each of many parameters, and one that takes them all."""
    params = [of.Var(f"x{i}", of.TensorType(_SMALL, "float32")) for i in range(calls)]
    return of.Function(params, ops.concatenate([ops.exp(param) for param in params]))


def _lets(calls: int) -> of.Function:
    """The variables have no types, so all is left to the solver."""
    names = [of.Var("x", of.TensorType(_SMALL, "float32")), *(of.Var("v") for _ in range(calls))]
    body: of.Expr = names[-1]
    for i in range(calls, 0, -1):
        body = of.Let(names[i], ops.nn.relu(names[i - 1]), body)
    return of.Function(names[:1], body)


def _convolutions(calls: int) -> of.Function:
    """Structs with many list fields, no two alike, and weights without types."""
    x = of.Var("x", of.TensorType([1, 1, 1, 1], "float32"))
    weights = [of.Var(f"w{i}") for i in range(calls)]
    y: of.Expr = x
    for i, weight in enumerate(weights):
        y = ops.nn.conv2d(
            y, weight, [i + 1, 1], [0, 0, 0, 0], dilation=[1, 1], channels=1, kernel_size=[1, 1]
        )
    return of.Function([x, *weights], y)


_GRAPHS: list[tuple[str, int, Callable[[int], of.Function]]] = [
    ("chain", 12, lambda calls: chain(calls, _SMALL)),
    ("chain", 10_000, lambda calls: chain(calls, _SMALL)),
    ("chain", 1_000_000, lambda calls: chain(calls, _SMALL)),
    ("symbolic", 10_000, lambda calls: chain(calls, ("n", "2 * k", 2, 2))),
    ("wide", 1_000, _wide),
    ("wide", 100_000, _wide),
    ("lets", 1_000, _lets),
    ("lets", 100_000, _lets),
    ("convolutions", 10_000, _convolutions),
]


def _passes(build: Callable[[], of.Function]) -> dict[str, Callable[[], object]]:
    raw = build()
    typed, twin = of.infer_type(raw), of.infer_type(build())
    json, text, run = of.to_json(typed), of.to_text(typed), of.prepare(typed)
    arrays = [
        np.zeros([dim if isinstance(dim, int) else 2 for dim in type_.shape], "float32")
        for type_ in typed.checked_type.arg_types
    ]
    first = typed.params[0]
    return {
        "build": build,
        "infer_type": lambda: of.infer_type(raw),
        "structural_hash": lambda: of.structural_hash(typed),
        "structural_equal": lambda: of.structural_equal(typed, twin),
        "post_order": lambda: of.post_order(typed),
        "rewrite": lambda: of.rewrite(typed, lambda node: None),
        "free_vars": lambda: of.free_vars(typed),
        "substitute": lambda: of.substitute(typed, {first: of.Var("y", first.checked_type)}),
        "expand_bodies": lambda: of.expand_bodies(typed),
        "fold_constants": lambda: of.fold_constants(typed),
        "to_json": lambda: of.to_json(typed),
        "from_json": lambda: of.from_json(json),
        "to_text": lambda: of.to_text(typed),
        "parse": lambda: of.parse(text),
        "to_dot": lambda: of.to_dot(typed),
        "prepare": lambda: of.prepare(typed),
        "run": lambda: run(*arrays),
    }


def _time_per_call(calls: int, build: Callable[[int], of.Function]) -> dict[str, str]:
    return {
        name: seconds((once(work) if calls >= 100_000 else best(work, 0.03)) / calls)
        for name, work in _passes(lambda: build(calls)).items()
    }


def _constants() -> list[Row]:
    arrays = np.random.default_rng(0).standard_normal((25, 1_000_000), "float32")

    def build() -> of.Function:
        return of.Function([], [of.const(array) for array in arrays])

    function, twin = build(), build()
    json, text = of.to_json(function), of.to_text(function)
    work: dict[str, Callable[[], object]] = {
        "make": build,
        "hash": lambda: of.structural_hash(function),
        "compare": lambda: of.structural_equal(function, twin),
        "save as JSON": lambda: of.to_json(function),
        "load from JSON": lambda: of.from_json(json),
        "print": lambda: of.to_text(function),
        "parse": lambda: of.parse(text),
        "pickle and unpickle": lambda: pickle.loads(pickle.dumps(function)),
    }
    return [Row(f"100 MB of constants: {name}", best(step)) for name, step in work.items()]


def main() -> None:
    columns = [_time_per_call(calls, build) for _, calls, build in _GRAPHS]
    print_table(
        ["per call", *(f"{name} {calls:,}" for name, calls, _ in _GRAPHS)],
        [[name, *(column[name] for column in columns)] for name in columns[0]],
    )
    print("Calls on typed arguments are checked in `build`, and leave infer_type nothing to do.\n")
    print_rows(_constants())
