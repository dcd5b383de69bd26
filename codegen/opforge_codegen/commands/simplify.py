"""`opforge simplify`: makes a saved program smaller, and checks that it gives the same results."""

from __future__ import annotations

import argparse
import contextlib
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from opforge_codegen.commands import programs
from opforge_codegen.diagnostics import UsageError

if TYPE_CHECKING:
    import opforge as of

    Program = of.Module | of.Expr

_SECONDS_BETWEEN_REPORTS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="IN", help="a program in any format that opforge reads")
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        required=True,
        help="where to write the result, in the format that the name says",
    )
    programs.add_load_argument(parser)
    parser.add_argument(
        "--rewrites",
        metavar="SET",
        action="append",
        default=[],
        help="then apply all the rewrites of this op set",
    )
    programs.add_dim_argument(parser, "the size of a named dim in the check; others are chosen")
    programs.add_opaque_argument(parser)
    programs.add_tolerance_arguments(parser)
    parser.add_argument("--no-check", action="store_true", help="do not run the two programs")


def run(args: argparse.Namespace) -> int:
    with programs.runtime(args):
        return _simplify(args)


def _simplify(args: argparse.Namespace) -> int:
    import opforge as of

    names = [name for op_set in args.rewrites for name in _rewrite_names(op_set)]
    rewrites = [of.Rewrite.get(name) for name in names]
    with _progress("reading"):
        before = programs.read(args.file, opaque=args.opaque)
        if not isinstance(before, of.Module | of.Expr):
            raise UsageError(f"{args.file} holds no program")
        before = of.infer_type(before)
    fired: list[tuple[of.Rewrite, of.Expr]] = []
    with _progress("simplifying"):
        after = of.simplify(before)
        if rewrites:
            after = of.simplify(of.apply_rewrites(after, rewrites, report=fired))

    _print_counts(before, after)
    counts = Counter(rewrite for rewrite, _ in fired)
    for rewrite in rewrites:
        if counts[rewrite] or not rewrite.simplifies:
            print(f"{rewrite.name} applied {counts[rewrite]} time{'s' * (counts[rewrite] != 1)}.")
    _print_dropped_conditions(before, after)
    if not args.no_check and not _check(before, after, args):
        return 1
    with _progress("writing"):
        of.save(after, args.output)
    print(f"Wrote {args.output}.")
    return 0


def _rewrite_names(op_set: str) -> list[str]:
    import opforge as of
    from opforge._sets import NAMES

    if op_set in NAMES:
        getattr(of, op_set)  # A built-in set is loaded on first use.
    try:
        return of._native.rewrite_names(op_set)
    except of.Error as error:
        raise UsageError(f"--rewrites: {error}. To use your own ops, pass --load.") from None


def _measure(program: Program) -> tuple[Counter[str], int]:
    """The calls of each op, and the bytes of the constants."""
    import opforge as of

    nodes = of.post_order(program)
    callees = [node.op for node in nodes if isinstance(node, of.Call)]
    calls = Counter(callee.name for callee in callees if isinstance(callee, of.Op))
    constants = [node.data for node in nodes if isinstance(node, of.Constant)]
    return calls, sum(data.size * data.dtype.bits for data in constants) // 8


def _print_counts(before: Program, after: Program) -> None:
    (old, old_bytes), (new, new_bytes) = _measure(before), _measure(after)
    rows = [(name, old[name], new[name]) for name in sorted(old | new)]
    rows += [("all calls", old.total(), new.total()), ("bytes of constants", old_bytes, new_bytes)]
    width = max(len(name) for name, _, _ in rows)
    print(f"{'':{width}} {'before':>14} {'after':>14}")
    for name, first, second in rows:
        print(f"{name:{width}} {first:14,} {second:14,}")


def _print_dropped_conditions(before: Program, after: Program) -> None:
    import opforge as of

    if isinstance(before, of.Module) and "main" not in before:
        return
    kept = {_without_generated_names(condition) for condition in of.constraints(after)}
    if dropped := [c for c in of.constraints(before) if _without_generated_names(c) not in kept]:
        print("These conditions on sizes are no longer checked:")
        print(*(f"  {condition}" for condition in dropped), sep="\n")


def _without_generated_names(condition: of.Condition) -> str:
    """A size that depends on the data gets a new name each time its call is rebuilt."""
    return re.sub(r"\b_d\d+\b", "_", str(condition))


def _check(before: Program, after: Program, args: argparse.Namespace) -> bool:
    """Whether the result may be written."""
    import opforge as of

    try:
        with _progress("comparing"):
            of.compare(before, after, sizes=dict(args.dim), rtol=args.rtol, atol=args.atol)
    except of.DifferenceError as difference:
        sys.stdout.flush()
        print(
            f"opforge: error: the results differ, so nothing was written: {difference}\n"
            "If that is only rounding, pass a larger --rtol or --atol.",
            file=sys.stderr,
        )
        return False
    except of.Error as error:
        if args.dim and isinstance(error, of.NotFoundError):
            raise UsageError(f"--dim: {error}") from None
        print(f"The result is NOT checked, because the programs could not be run: {error}")
    else:
        print("Both programs give the same results on generated inputs.")
    return True


@contextlib.contextmanager
def _progress(step: str) -> Iterator[None]:
    """Says on standard error that a step is still going on, if it takes long."""
    done, start = threading.Event(), time.monotonic()

    def report() -> None:
        while not done.wait(_SECONDS_BETWEEN_REPORTS):
            print(f"{step}: {time.monotonic() - start:.0f} s", file=sys.stderr, flush=True)

    reporter = threading.Thread(target=report)
    reporter.start()
    try:
        yield
    finally:
        done.set()
        reporter.join()
