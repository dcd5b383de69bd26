"""Times transform and math ops through Python beside NumPy, and prints the ratios.

Both sides get the same arrays and return a new, contiguous result: NumPy's views are copied.
opforge's side is one call of a prepared function. Each result is compared before it is timed.
"""

from __future__ import annotations

import argparse
import statistics
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import opforge as of
from opforge import ops

# The sides of square matrices: 100 and about 10 million elements.
SMALL, LARGE = 10, 3162

Array = NDArray[Any]
Clock = Callable[[], float]


@dataclass(frozen=True)
class Case:
    name: str
    inputs: Sequence[Array]
    build: Callable[..., of.Expr]
    numpy: Callable[..., Any]


@dataclass(frozen=True)
class Row:
    name: str
    elements: int
    threads: int
    seconds: float
    numpy_seconds: float

    @property
    def ratio(self) -> float:
        """How many times faster than NumPy."""
        return self.numpy_seconds / self.seconds


def _math_cases(a: Array, b: Array, integers: Array) -> Iterator[Case]:
    positive, mask = np.abs(a) + np.float32(0.1), a > b
    yield Case("add", [a, b], ops.add, np.add)
    yield Case("add a row", [a, b[0]], ops.add, np.add)
    yield Case("multiply by a scalar", [a, np.array(3, "float32")], ops.multiply, np.multiply)
    yield Case("divide", [a, positive], ops.divide, np.divide)
    yield Case(
        "floor_divide int32", [integers, integers.T.copy()], ops.floor_divide, np.floor_divide
    )
    yield Case("power", [positive, b], ops.power, np.power)
    yield Case("maximum", [a, b], ops.maximum, np.maximum)
    yield Case("less", [a, b], ops.less, np.less)
    yield Case("abs", [a], ops.abs, np.abs)
    yield Case("sqrt", [positive], ops.sqrt, np.sqrt)
    yield Case("exp", [a], ops.exp, np.exp)
    yield Case("log", [positive], ops.log, np.log)
    yield Case("sin", [a], ops.sin, np.sin)
    yield Case("tanh", [a], ops.tanh, np.tanh)
    yield Case("clip", [a], lambda x: ops.clip(x, a_min=0, a_max=1), lambda x: x.clip(0, 1))
    yield Case("where", [mask, a, b], ops.where, np.where)
    yield Case(
        "cast to int32", [a], lambda x: ops.cast(x, dtype="int32"), lambda x: x.astype("int32")
    )
    yield Case("sum", [positive], ops.sum, np.ndarray.sum)
    yield Case("sum of columns", [positive], lambda x: ops.sum(x, axis=[0]), lambda x: x.sum(0))
    yield Case("mean of rows", [positive], lambda x: ops.mean(x, axis=[1]), lambda x: x.mean(1))
    yield Case("max of rows", [a], lambda x: ops.max(x, axis=[1]), lambda x: x.max(1))
    yield Case("argmax", [a], ops.argmax, np.ndarray.argmax)
    yield Case("cumsum", [positive], lambda x: ops.cumsum(x, axis=1), lambda x: x.cumsum(1))
    yield Case("sort", [a], ops.sort, np.sort)
    # Without ties, NumPy's faster, unstable sort gives the same answer.
    distinct = np.argsort(a).astype("float32")
    yield Case("argsort", [distinct], lambda x: ops.argsort(x, dtype="int64"), np.ndarray.argsort)
    yield Case(
        "searchsorted",
        [np.sort(b[0]), a],
        lambda x, y: ops.searchsorted(x, y, dtype="int64"),
        np.ndarray.searchsorted,
    )


def _transform_cases(a: Array, b: Array, integers: Array) -> Iterator[Case]:
    side = len(a)
    indices = integers - 1
    yield Case("transpose", [a], ops.transpose, lambda x: x.T.copy())
    yield Case("reverse", [a], lambda x: ops.reverse(x, axis=1), lambda x: x[:, ::-1].copy())
    yield Case(
        "strided_slice",
        [a],
        lambda x: ops.strided_slice(x, begin=[1, 0], end=[side, side], strides=[1, 2]),
        lambda x: x[1:, ::2].copy(),
    )
    yield Case(
        "concatenate",
        [a[: side // 2], b[: side // 2]],
        lambda x, y: ops.concatenate(of.Tuple([x, y]), axis=1),
        lambda x, y: np.concatenate((x, y), 1),
    )
    yield Case(
        "broadcast_to",
        [a[0]],
        lambda x: ops.broadcast_to(x, shape=[side, side]),
        lambda x: np.broadcast_to(x, (side, side)).copy(),
    )
    quarter = a[: side // 2, : side // 2].copy()
    yield Case("tile", [quarter], lambda x: ops.tile(x, reps=[2, 2]), lambda x: np.tile(x, (2, 2)))
    yield Case(
        "repeat",
        [a[: side // 2]],
        lambda x: ops.repeat(x, repeats=2, axis=1),
        lambda x: x.repeat(2, 1),
    )
    yield Case(
        "take rows", [a, indices[0]], lambda x, i: ops.take(x, i, axis=0), lambda x, i: x.take(i, 0)
    )
    yield Case(
        "gather",
        [a, indices],
        lambda x, i: ops.gather(x, i, axis=1),
        lambda x, i: np.take_along_axis(x, i, 1),
    )
    yield Case("trilu", [a], lambda x: ops.trilu(x, of.const(0), upper=True), np.triu)


def cases(side: int) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    a, b = rng.standard_normal((2, side, side), "float32")
    integers = rng.integers(1, side + 1, (side, side), "int32")
    yield from _math_cases(a, b, integers)
    yield from _transform_cases(a, b, integers)


def _best_times(functions: Sequence[Callable[..., Any]], case: Case, clock: Clock) -> list[float]:
    """The sides take turns, so that a busy moment on the machine does not fall on only one."""
    calls = 2000 if max(array.size for array in case.inputs) < 1000 else 1
    timers = [
        timeit.Timer(
            "f(*inputs)", timer=clock, globals={"f": function, "inputs": tuple(case.inputs)}
        )
        for function in functions
    ]
    rounds = [[timer.timeit(calls) / calls for timer in timers] for _ in range(5)]
    return [min(times) for times in zip(*rounds, strict=True)]


def measure(
    side: int, threads: int, clock: Clock = time.perf_counter, only: Sequence[str] = ()
) -> list[Row]:
    """A row for each case, or for those whose names start with a word of `only`."""
    rows = []
    before = of.get_num_threads()
    of.set_num_threads(threads)
    try:
        for case in cases(side):
            if only and not case.name.startswith(tuple(only)):
                continue
            params = [
                of.Var(f"x{i}", of.TensorType(array.shape, array.dtype))
                for i, array in enumerate(case.inputs)
            ]
            prepared = of.prepare(of.Function(params, case.build(*params)))
            np.testing.assert_allclose(
                prepared(*case.inputs).numpy(),
                case.numpy(*case.inputs),
                rtol=1e-4,
                atol=1e-6,
                err_msg=case.name,
            )
            ours, theirs = _best_times([prepared, case.numpy], case, clock)
            rows.append(Row(case.name, side * side, threads, ours, theirs))
    finally:
        of.set_num_threads(before)
    return rows


def _print_table(rows: Sequence[Row]) -> None:
    unit, per_second = ("ns", 1e9) if rows[0].elements < 1000 else ("ms", 1e3)
    print(f"\n{rows[0].elements:,} elements, threads: {rows[0].threads}")
    print(f"{'':24}{'opforge ' + unit:>12}{'NumPy ' + unit:>12}{'ratio':>8}")
    for row in rows:
        ours, theirs = row.seconds * per_second, row.numpy_seconds * per_second
        print(f"{row.name:24}{ours:12.2f}{theirs:12.2f}{row.ratio:8.2f}")
    worst = min(rows, key=lambda row: row.ratio)
    mean = statistics.geometric_mean(row.ratio for row in rows)
    print(f"geometric mean {mean:.2f}; lowest {worst.ratio:.2f} ({worst.name})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="time only the cases whose names start so")
    parser.add_argument(
        "--cpu-time", action="store_true", help="for a busy machine: CPU time, on one thread only"
    )
    args = parser.parse_args()
    clock = time.process_time if args.cpu_time else time.perf_counter
    runs = [(SMALL, 1), (LARGE, 1)]
    if not args.cpu_time and of.get_num_threads() > 1:
        runs.append((LARGE, of.get_num_threads()))
    for side, threads in runs:
        rows = measure(side, threads, clock, args.only)
        if not rows:
            parser.error(f"no case starts with {' or '.join(args.only)}")
        _print_table(rows)


if __name__ == "__main__":
    main()
