"""`opforge docs`: builds the reference of an op set as a static site."""

from __future__ import annotations

import argparse
import importlib.util
from pathlib import Path

from opforge_codegen import packages
from opforge_codegen.commands import options
from opforge_codegen.diagnostics import UsageError
from opforge_codegen.output import write_tree

_BUILTIN_MANUAL = Path(__file__).parent.parent / "manual"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_schema_arguments(parser, optional=True)
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True)
    parser.add_argument(
        "--manual",
        metavar="DIR",
        type=Path,
        help="Markdown pages to publish with the reference; README.md or index.md is the home page",
    )
    parser.add_argument(
        "--no-source",
        action="store_true",
        help="leave out the code of rules, bodies, checks and functions",
    )


def run(args: argparse.Namespace) -> int:
    if importlib.util.find_spec("material") is None:
        raise UsageError("building a site needs MkDocs Material: pip install 'opforge[docs]'")
    if args.manual and not args.manual.is_dir():
        raise UsageError(f"{args.manual}: no such folder")
    if args.manual and args.output.resolve().is_relative_to(args.manual.resolve()):
        raise UsageError("the site cannot go inside the folder of its manual")
    from opforge_codegen.site import build_site

    op_sets = [options.load_model(args)]
    if not args.paths:
        others = sorted(packages.builtin_packages().keys() - {op_sets[0].name})
        op_sets += [options.load_installed(args, name) for name in others]
    manual = args.manual or (_BUILTIN_MANUAL if not args.paths else None)
    write_tree(args.output, {"site": build_site(op_sets, manual, show_source=not args.no_source)})
    print(f"wrote {args.output / 'index.html'}")
    return 0
