"""Timing, optional peers, and the table that every section prints."""

from __future__ import annotations

import functools
import gc
import importlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

# ONNX Runtime reports to its maker unless it is told not to, and TVM FFI may start a compiler.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["TVM_FFI_DISABLE_TORCH_C_DLPACK"] = "1"

_bytecode = tempfile.TemporaryDirectory()


@dataclass
class Settings:
    """What the command line chose."""

    cpu_time: bool = False
    networks: Path | None = None
    onnx_models: Path | None = None
    relay_python: Path | None = None
    run_models: Sequence[Path] = ()


settings = Settings()


def peer(module: str) -> Any:
    """The module, or None if it is not installed."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        return None


def onnx_runtime_session(model: str | Path | bytes, threads: int) -> Any:
    """With all of its optimizations. Its idle threads sleep, to leave the CPUs to the next side."""
    runtime = peer("onnxruntime")
    runtime.set_default_logger_severity(4)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return runtime.InferenceSession(model, options, ["CPUExecutionProvider"])


def clock() -> float:
    if not settings.cpu_time:
        return time.perf_counter()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def thread_counts() -> list[int]:
    """One and all, unless the clock counts CPU time, which hides what threads gain."""
    return [1] if settings.cpu_time else sorted({1, len(os.sched_getaffinity(0))})


def once(work: Callable[[], object]) -> float:
    """The seconds that one call takes. Its result is destroyed after the clock has stopped."""
    start = clock()
    result = work()
    elapsed = clock() - start
    del result
    return elapsed


def best(work: Callable[[], object], budget: float = 0.3) -> float:
    """The least of as many calls as fit in `budget` seconds, and of two at least."""
    gc.collect()
    times = [once(work), once(work)]
    while sum(times) < budget and len(times) < 1000:
        times.append(once(work))
    return min(times)


def per_call(statement: str, **names: object) -> float:
    """The seconds that a tiny statement takes, with no loop or function call around it."""
    unrolled = 20
    # As locals, which are the quickest names to read.
    setup = "\n".join(f"{name} = _names[{name!r}]" for name in names)
    timer = timeit.Timer("\n".join([statement] * unrolled), setup, clock, {"_names": names})
    number = max(1, int(0.005 / (timer.timeit(50) / 50 + 1e-9)))
    return min(timer.repeat(15, number)) / number / unrolled


def run(*command: str | Path) -> str:
    """Runs a program, and returns what it printed. Python keeps its bytecode, as once installed."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": _bytecode.name}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def opforge(*arguments: str | Path) -> str:
    """Runs the `opforge` command."""
    return run(sys.executable, "-m", "opforge_codegen", *arguments)


@functools.cache
def _relay_figures(python: Path) -> dict[str, float]:
    # Relay recurses on the depth of a graph.
    start = 'ulimit -s "$(ulimit -Hs)" && PYTHONPATH= exec "$@"'
    printed = run("sh", "-c", start, "sh", python, ROOT / "benchmarks/relay_peer.py")
    return dict(json.loads(printed.splitlines()[-1]))


def relay(key: str) -> dict[str, float]:
    """Relay's entry among the peers of a row. Empty unless its interpreter was given."""
    return {"Relay": _relay_figures(settings.relay_python)[key]} if settings.relay_python else {}


def seconds(value: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if value >= size:
            return (
                f"{value / size:.3g} {unit}" if value < 999 * size else f"{value / size:.0f} {unit}"
            )
    return f"{value * 1e9:.3g} ns"


def size(value: float) -> str:
    if value >= 1e6:
        return f"{value / 1e6:.3g} MB"
    return f"{value / 1e3:.3g} kB" if value >= 1e3 else f"{value:.0f} bytes"


@dataclass
class Row:
    """One measurement. A ratio is the peer's figure over opforge's, so more is better."""

    work: str
    ours: float
    peers: dict[str, float] = field(default_factory=dict)
    ratio_targets: dict[str, float] = field(default_factory=dict)
    limit: float | None = None
    unit: Callable[[float], str] = seconds

    def cells(self) -> list[str]:
        peers = [
            f"{name} {self.unit(value)} ({value / self.ours:.3g}x)"
            for name, value in self.peers.items()
        ]
        targets = [
            (f"{ratio:g}x {name}", self.peers[name] / self.ours >= ratio)
            for name, ratio in self.ratio_targets.items()
            if name in self.peers
        ]
        if self.limit is not None:
            targets.append((f"under {self.unit(self.limit)}", self.ours < self.limit))
        verdicts = [f"{text}: {'met' if met else 'MISSED'}" for text, met in targets]
        return [self.work, self.unit(self.ours), "; ".join(peers), "; ".join(verdicts)]


def print_table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """As Markdown, with the columns lined up."""
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    for cells in (head, ["-" * width for width in widths], *rows):
        padded = (cell.ljust(width) for cell, width in zip(cells, widths, strict=True))
        print(f"| {' | '.join(padded)} |")
    print(flush=True)


def print_rows(rows: Sequence[Row]) -> None:
    print_table(["work", "opforge", "peers (ratio)", "target"], [row.cells() for row in rows])
