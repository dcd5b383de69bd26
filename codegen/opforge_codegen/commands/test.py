"""`opforge test`: runs the examples of an op set, and calls that it generates."""

from __future__ import annotations

import argparse
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from opforge_codegen.checked import SetPaths
from opforge_codegen.commands import build, options
from opforge_codegen.diagnostics import UsageError, suggest
from opforge_codegen.installed import opforge_folder
from opforge_codegen.model import OpSet
from opforge_codegen.native.installation import import_package, root_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    build.add_build_inputs(parser)
    parser.add_argument(
        "--op",
        metavar="PATTERN",
        action="append",
        default=[],
        help="test only this op or rewrite, or those that match, as in 'nn.*'",
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list what passes too")
    options.add_search_options(parser)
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
        import_package(op_set.package)
        # Imported here because it loads the runtime, which `--help` and a failed build do not need.
        from opforge_codegen.examples.suite import Suite

        return Suite(checked, options.search_options(args), args.verbose).run(selected)


def _selected(op_set: OpSet, patterns: list[str]) -> set[str]:
    """The names of the ops and rewrites to test."""
    names = {*op_set.ops, *op_set.rewrites}
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise UsageError(f"no op matches '{pattern}'{suggest(pattern, names)}")
    return {name for name in names if any(fnmatchcase(name, p) for p in patterns or ["*"])}
