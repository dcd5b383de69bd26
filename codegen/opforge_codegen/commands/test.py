"""`opforge test`: runs the examples of an op set."""

from __future__ import annotations

import argparse
import importlib
import sys
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from opforge_codegen.checked import CheckedSet, SetPaths
from opforge_codegen.commands import build, options
from opforge_codegen.diagnostics import Diagnostic, Location, UsageError, suggest
from opforge_codegen.model import OpSet
from opforge_codegen.native.installation import opforge_folder, root_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build.add_build_inputs(parser)
    parser.add_argument(
        "--op",
        metavar="PATTERN",
        action="append",
        default=[],
        help="run only the examples of this op or rewrite, or of those that match, as in 'nn.*'",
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
    selected = _selected(op_set, args.op)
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
        return _run_examples(checked, selected, args.verbose)


def _selected(op_set: OpSet, patterns: list[str]) -> set[str]:
    """The names of the ops and rewrites to test."""
    names = {*op_set.ops, *op_set.rewrites}
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise UsageError(f"no op matches '{pattern}'{suggest(pattern, names)}")
    return {name for name in names if any(fnmatchcase(name, p) for p in patterns or ["*"])}


def _import(name: str) -> None:
    importlib.invalidate_caches()  # Its folder may be newer than the last search of the path.
    try:
        importlib.import_module(name)
    except ImportError as error:
        raise UsageError(f"cannot import '{name}': {error}") from None


def _outcomes(
    checked: CheckedSet, selected: set[str]
) -> Iterator[tuple[Location, str, str | None]]:
    """The place of each example, what it belongs to, and what is wrong with it."""
    # Imported here because they load the runtime, which `--help` and a failed build do not need.
    from opforge_codegen.examples import rewrites, runner

    for op in checked.model.forms:
        for example in op.examples if op.name in selected else ():
            yield example.location, op.name, runner.run_example(op, example)
    for rewrite, variants in checked.code.rewrites.items():
        for variant in variants if rewrite.name in selected else ():
            ops = "".join(f"for {op.name}, " for op in list(variant.aliases.values())[:1])
            for instance in variant.instances:
                problem = rewrites.run_example(rewrite, instance)
                yield instance.example.location, rewrite.name, problem and ops + problem


def _run_examples(checked: CheckedSet, selected: set[str], verbose: bool) -> int:
    passed = failed = 0
    for location, name, problem in _outcomes(checked, selected):
        if problem:
            failed += 1
            print(Diagnostic(location, problem).render(), flush=True)
        else:
            passed += 1
            if verbose:
                print(f"{location}: ok: {name}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0
