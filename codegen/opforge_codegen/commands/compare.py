"""`opforge compare`: runs two saved programs, and names the first value that differs."""

from __future__ import annotations

import argparse
import sys

from opforge_codegen.commands import programs
from opforge_codegen.diagnostics import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "first", metavar="A", help="the reference, in any format that opforge reads"
    )
    parser.add_argument("second", metavar="B", help="the program to hold to it")
    programs.add_load_argument(parser)
    programs.add_dim_argument(parser, "the size of a named dim; others are chosen")
    programs.add_opaque_argument(parser)
    parser.add_argument("--seed", type=int, default=0, help="for the inputs and for random ops")
    programs.add_tolerance_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """As `diff` does, it gives 1 for a difference and 2 if the two could not be compared."""
    try:
        with programs.runtime(args):
            return _compare(args)
    except (UsageError, OSError) as error:
        print(f"opforge: error: {error}", file=sys.stderr)
        return 2


def _compare(args: argparse.Namespace) -> int:
    import opforge as of

    first, second = (programs.read(file, opaque=args.opaque) for file in (args.first, args.second))
    try:
        of.compare(
            first, second, sizes=dict(args.dim), seed=args.seed, rtol=args.rtol, atol=args.atol
        )
    except of.DifferenceError as difference:
        print(difference)
        return 1
    except of.Error as error:
        raise UsageError(f"cannot compare them: {error}") from None
    print("The two programs give the same results.")
    return 0
