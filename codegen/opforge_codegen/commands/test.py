"""`opforge test`: runs the examples of an op set."""

from __future__ import annotations

import argparse
import importlib
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from opforge_codegen.checked import SetPaths
from opforge_codegen.commands import build, options
from opforge_codegen.diagnostics import Diagnostic, UsageError, suggest
from opforge_codegen.model import Op, OpSet
from opforge_codegen.native.installation import opforge_folder, root_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build.add_build_inputs(parser)
    parser.add_argument(
        "--op",
        metavar="PATTERN",
        action="append",
        default=[],
        help="run only the examples of this op, or of those that match, as in 'nn.*'",
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list the examples that pass")
    package = parser.add_mutually_exclusive_group()
    package.add_argument(
        "-o",
        "--output",
        metavar="DIR",
        type=Path,
        help="build in DIR, as 'opforge build' does, instead of in a temporary folder",
    )
    package.add_argument(
        "--no-build", action="store_true", help="test the package that Python already finds"
    )


def run(args: argparse.Namespace) -> int:
    opforge_folder()
    sources = build.take_sources(args)
    args.search += [args.output] if args.output else []
    checked = options.load(args, needs_name=args.no_build or args.output is not None)
    op_set = checked.model
    ops = _selected(op_set, args.op)
    with tempfile.TemporaryDirectory(prefix="opforge-") as temporary:
        sys.path[:0] = map(str, args.search)
        if built := options.sets(args).package(SetPaths(args.paths)):
            sys.path.insert(0, str(root_of(built).parent))
        elif op_set.package == op_set.name and not args.no_build:
            output = args.output or Path(temporary)
            builder = build.make_builder(args, sources, output)
            if not builder.find_current():
                builder.build(checked)
            sys.path.insert(0, str(output))
        _import(op_set.package)
        return _run_examples([form for op in ops for form in op.forms], args.verbose)


def _selected(op_set: OpSet, patterns: list[str]) -> list[Op]:
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in op_set.ops):
            raise UsageError(f"no op matches '{pattern}'{suggest(pattern, op_set.ops)}")
    return [
        op
        for op in op_set.ops.values()
        if not patterns or any(fnmatchcase(op.name, pattern) for pattern in patterns)
    ]


def _import(name: str) -> None:
    try:
        importlib.import_module(name)
    except ImportError as error:
        raise UsageError(f"cannot import '{name}': {error}") from None


def _run_examples(ops: list[Op], verbose: bool) -> int:
    # Imported here because it loads the runtime, which `--help` and a failed build do not need.
    from opforge_codegen.examples.runner import run_example

    passed = failed = 0
    for op in ops:
        for example in op.examples:
            if problem := run_example(op, example):
                failed += 1
                print(Diagnostic(example.location, problem).render(), flush=True)
            else:
                passed += 1
                if verbose:
                    print(f"{example.location}: ok: {op.name}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0
