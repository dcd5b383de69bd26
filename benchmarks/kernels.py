"""Times every op that runs beside the fastest of NumPy, PyTorch and ONNX Runtime that has it.

Each op is timed in each class of dtype that it takes, small and large, and on the first, a middle
and the last axis or in each layout. opforge's side is one call of a prepared function. A ratio is
the peer's time over opforge's. The ops that could not be timed are listed last.
"""

from __future__ import annotations

import argparse
import fnmatch
import functools
import resource
import statistics
import sys
import time
import timeit
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import harness
import kernel_calls as calls
from harness import print_table, seconds
from kernel_peers import peers

import opforge as of
from opforge_codegen.checked import load_installed
from opforge_codegen.examples.operands import generated_module
from opforge_codegen.model import CallSpec, Op, TensorSpec

_SMALL = 64
# The seconds for which PyTorch's idle threads may spin, and so take a CPU from another side.
_SPINNING = 0.008
# The seconds from which one timing of a side is enough.
_SLOW = 0.2
_SAME = {"padding": (1, 1)}
_IMAGE = (1, 64, 56, 56)

# Layers as networks have them. An example grows into one with a window of two or with few channels.
_LAYERS: list[tuple[str, str, list[tuple[int, ...]], dict[str, Any]]] = [
    ("nn.conv2d", "3x3", [_IMAGE, (64, 64, 3, 3)], _SAME),
    ("nn.conv2d", "3x3 of 7x7", [(1, 512, 7, 7), (512, 512, 3, 3)], _SAME),
    ("nn.conv2d", "1x1", [_IMAGE, (256, 64, 1, 1)], {}),
    ("nn.conv2d", "depthwise", [(4, 128, 56, 56), (128, 1, 3, 3)], {**_SAME, "groups": 128}),
    ("onnx.Conv", "3x3", [_IMAGE, (64, 64, 3, 3)], {"pads": (1,) * 4}),
    ("onnx.Conv", "depthwise", [_IMAGE, (64, 1, 3, 3)], {"pads": (1,) * 4, "group": 64}),
    ("nn.max_pool2d", "3x3", [(1, 64, 112, 112)], {"pool_size": (3, 3), "strides": (2, 2)}),
    ("nn.conv2d_transpose", "4x4", [_IMAGE, (64, 64, 4, 4)], {**_SAME, "strides": (2, 2)}),
    ("image.grid_sample", "warp", [(1, 32, 128, 128), (1, 2, 128, 128)], {}),
    ("stft", "speech", [(16, 16_000), (400,)], {"n_fft": 400, "hop_length": 160}),
    ("nn.dense", "layer", [(256, 1024), (1024, 1024)], {}),
    ("nn.dense", "to int32", [(256, 1024), (1024, 1024)], {"out_dtype": "int32"}),
    ("nn.dense", "one row", [(1, 1024), (1024, 1024)], {}),
    ("onnx.MatMul", "layer", [(1, 128, 384), (384, 1536)], {}),
    ("onnx.MatMul", "heads", [(12, 128, 32), (12, 32, 128)], {}),
    ("nn.layer_norm", "layer", [(2048, 768), (768,), (768,)], {}),
    ("nn.group_norm", "layer", [(8, 64, 56, 56), (64,), (64,)], {"num_groups": 8}),
]


@dataclass(frozen=True)
class Row:
    op: str
    variant: str
    dtype: str
    size: str
    elements: int
    threads: int
    ours: float
    peers: dict[str, float]

    def ratio(self, peer: str | None = None) -> float:
        """Beside that peer, or the fastest."""
        return (self.peers[peer] if peer else min(self.peers.values())) / self.ours

    def cells(self) -> list[str]:
        times = "; ".join(f"{name} {seconds(each)}" for name, each in self.peers.items())
        work = [self.op, self.variant, self.dtype, f"{self.elements:,}", str(self.threads)]
        return [*work, seconds(self.ours), times, f"{self.ratio():.2f}" if self.peers else ""]


def _warmed(work: Callable[[], object]) -> Callable[[], object]:
    """Lets the threads of the side before go to sleep, and then wakes those of this one."""
    time.sleep(_SPINNING)
    end = time.perf_counter() + _SPINNING / 2
    while time.perf_counter() < end:
        work()
    return work


def _best_times(works: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """The sides take turns, so that a busy moment on the machine does not fall on only one."""
    timers = [timeit.Timer(work, timer=harness.clock) for work in works]
    best = [timer.timeit(1) for timer in timers]
    counts = [int(2e-4 / (first + 1e-9)) + 1 for first in best]
    for _ in range(rounds):
        for i, (timer, count) in enumerate(zip(timers, counts, strict=True)):
            if best[i] < _SLOW:
                best[i] = min(best[i], timer.timeit(count) / count)
    return best


def _times(works: Sequence[Callable[[], object]], rounds: int, threads: int) -> list[float]:
    if threads == 1:
        return _best_times(works, rounds)
    return [_best_times([_warmed(work)], rounds)[0] for work in works]


def _calls(op: Op, large: int) -> Iterator[tuple[str, str, CallSpec]]:
    """Each variant and size, from the first example that grows to be large, or else the largest."""
    best: dict[str, list[CallSpec]] = {}
    reached, patience = -1, max(0.003, large * 2e-8)
    for seed in calls.seeds(op):
        found = calls.variants(seed)
        sized = {name: calls.grown(found[name], [_SMALL, large], patience) for name in found}
        if (size := max((calls.elements(c) for _, c in sized.values()), default=-1)) > reached:
            best, reached = sized, size
        if reached >= large // 64:
            break
    for variant, (small, big) in best.items():
        yield variant, "small", small
        if calls.elements(big) >= large // 64:
            yield variant, "large", big
    for name, variant, shapes, arguments in _LAYERS:
        if name == op.name and large > 100_000:
            call = CallSpec(op, tuple(TensorSpec(shape, "float32") for shape in shapes), arguments)
            for layout, each in calls.layouts(call).items():
                yield f"{variant} {layout}".strip(), "large", each


def _measure(op: Op, args: argparse.Namespace) -> Iterator[Row]:
    for variant, size, call in _calls(op, args.elements):
        if size not in args.size:
            continue
        own = [spec.dtype for spec in calls.tensors(call)[:1]]
        for dtype in (args.dtype or dict.fromkeys([*own, *calls.DTYPES])) if own else [""]:
            if not (case := calls.as_dtype(call, dtype)):
                continue
            for threads in args.threads if size == "large" else [1]:
                of.set_num_threads(threads)
                theirs = peers(case, threads)
                run = functools.partial(case.run, *case.arguments)
                rounds = 2 if args.quick else 5
                ours, *times = _times([run, *theirs.values()], rounds, threads)
                timed = dict(zip(theirs, times, strict=True))
                yield Row(op.name, variant, dtype, size, calls.elements(call), threads, ours, timed)


def _summary(rows: Sequence[Row]) -> Iterator[list[str]]:
    for size, threads in sorted({(row.size, row.threads) for row in rows}):
        group = [row for row in rows if (row.size, row.threads) == (size, threads) and row.peers]
        for peer in (None, *sorted({name for row in group for name in row.peers})):
            if ratios := [row.ratio(peer) for row in group if not peer or peer in row.peers]:
                mean, behind = statistics.geometric_mean(ratios), sum(r < 0.7 for r in ratios)
                figures = [str(len(ratios)), f"{mean:.2f}", str(behind), f"{min(ratios):.2f}"]
                yield [size, str(threads), peer or "the fastest", *figures]


def _report(ops: Sequence[Op], rows: Sequence[Row], args: argparse.Namespace) -> None:
    ranked = sorted((row for row in rows if row.peers), key=Row.ratio)
    print_table(
        ["op", "variant", "dtype", "elements", "threads", "opforge", "peers", "ratio"],
        [row.cells() for row in (rows if args.worst is None else ranked[: args.worst])],
    )
    head = ["size", "threads", "peer", "rows", "geometric mean", "below 0.7", "lowest"]
    print_table(head, list(_summary(rows)))
    timed = {row.op for row in rows}
    gaps = {
        "Without a peer": timed - {row.op for row in ranked},
        "Timed only small": timed - {row.op for row in rows if row.size == "large"},
        "Without a kernel or a body": {op.name for op in ops if not op.runs},
        "Not timed": {op.name for op in ops if op.runs} - timed,
    }
    print(f"Timed {len(timed)} of {len(ops)} ops in {len(rows):,} rows.")
    for title, names in gaps.items():
        if names:
            print(f"{title} ({len(names)}): {', '.join(sorted(names))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("ops", nargs="*", default=["*"], help="time only the ops that match, as in 'nn.*'")
    add("--dtype", nargs="+", help=f"default: {', '.join(calls.DTYPES)} and the example's")
    add("--size", nargs="+", choices=["small", "large"], default=["small", "large"])
    add("--elements", type=int, help="of a large call, at least; default: 4 million")
    add("--threads", type=int, nargs="+", help="for large calls; default: one, and all")
    add("--worst", type=int, metavar="N", help="print only the N rows with the lowest ratios")
    add("--quick", action="store_true", help="130,000 elements, one thread and fewer rounds")
    add("--cpu-time", action="store_true", help="for a busy machine: CPU time, on one thread")
    args = parser.parse_args()
    harness.settings.cpu_time = args.cpu_time
    args.elements = args.elements or (130_000 if args.quick else 4_000_000)
    args.threads = args.threads or ([1] if args.quick else harness.thread_counts())
    # A call on random values may take them for a shape, and ask for any amount of memory.
    memory = (2 << 30) + 200 * args.elements
    resource.setrlimit(resource.RLIMIT_DATA, (memory, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    warnings.simplefilter("ignore")  # The peers', about overflow and the like.

    sets = {name: load_installed(name) for name in ("relay", "onnx")}
    for name in sets:
        generated_module(name, "ops")  # A set joins the registry on first use.
    ops = [
        sets[op.op_set].ops[op.name]
        for op in of.Op.list()
        if op.op_set in sets and any(fnmatch.fnmatchcase(op.name, each) for each in args.ops)
    ]
    if not ops:
        parser.error(f"no op matches {' or '.join(args.ops)}")
    rows: list[Row] = []
    for op in ops:
        if sys.stderr.isatty():
            print(f"{op.name}\033[K", end="\r", file=sys.stderr)
        rows += _measure(op, args) if op.runs else []
    _report(ops, rows, args)


if __name__ == "__main__":
    main()
