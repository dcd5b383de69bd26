"""`opforge infer`: checks a saved program, and prints it with its types."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from opforge_codegen.commands import programs

_DOT_SUFFIXES = (".dot", ".gv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a program in any format that opforge reads; - is standard input",
    )
    programs.add_load_argument(parser)
    parser.add_argument(
        "--entry",
        metavar="NAME",
        help="of Relay's JSON, read only this function and those that it needs",
    )
    parser.add_argument(
        "--format",
        choices=("text", "json", "dot"),
        help="what to write; by default what the name of the output says, or else text",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="write here instead of printing"
    )


def run(args: argparse.Namespace) -> int:
    with programs.runtime(args):
        import opforge as of

        program = programs.read(args.file, args.entry)
        if not isinstance(program, of.Type | of.Attrs):
            program = of.infer_type(program)
        _write(program, args.format, args.output)
    return 0


def _write(program: Any, chosen: str | None, output: Path | None) -> None:
    import opforge as of

    if chosen is None and output is not None and output.suffix.lower() in _DOT_SUFFIXES:
        chosen = "dot"
    if output is not None and chosen == "dot":
        of._native.write_file(output, of.to_dot(program))
    elif output is not None:
        of.save(program, output, format=chosen)
    elif chosen == "dot":
        sys.stdout.write(of.to_dot(program))
    elif chosen == "json":
        sys.stdout.write(of.to_json(program))
    else:
        # Megabytes of base64 are of no use on a terminal, but a pipe must get all of it.
        sys.stdout.write(of.to_text(program, metadata=not sys.stdout.isatty()))
