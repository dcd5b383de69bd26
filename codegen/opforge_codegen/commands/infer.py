"""`opforge infer`: checks a saved program, and prints it with its types or sums it up."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from opforge_codegen.commands import programs
from opforge_codegen.diagnostics import UsageError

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
    programs.add_dim_argument(parser, "fix a named size, such as batch=1; may be repeated")
    programs.add_opaque_argument(parser)
    parser.add_argument(
        "--format",
        choices=("text", "json", "dot", "summary"),
        help="what to write; by default what the name of the output says, or else a summary of an "
        "exported model and the text of any other program",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="write here instead of printing"
    )


def run(args: argparse.Namespace) -> int:
    with programs.runtime(args):
        import opforge as of
        from opforge_codegen import summary

        program = programs.read(args.file, entry=args.entry, opaque=args.opaque)
        # A model is checked as it is read, and may have nodes whose types nothing can tell.
        is_model = summary.is_model(program)
        if not (is_model or isinstance(program, of.Type | of.Attrs)):
            program = of.infer_type(program)
        if args.dim:
            try:
                program = of.bind_dims(program, dict(args.dim))
            except of.NotFoundError as error:
                raise UsageError(f"--dim: {error}") from None
        if args.format == "summary" or (is_model and not args.format and not args.output):
            _write_text(summary.summarize(program), args.output)
        else:
            _write(program, args.format, args.output)
    return 0


def _write_text(text: str, output: Path | None) -> None:
    import opforge as of

    if output is None:
        sys.stdout.write(text)
    else:
        of._native.write_file(output, text)


def _write(program: Any, chosen: str | None, output: Path | None) -> None:
    import opforge as of

    if chosen is None and output is not None and output.suffix.lower() in _DOT_SUFFIXES:
        chosen = "dot"
    if chosen == "dot":
        _write_text(of.to_dot(program), output)
    elif output is not None:
        of.save(program, output, format=chosen)
    elif chosen == "json":
        sys.stdout.write(of.to_json(program))
    else:
        # Megabytes of base64 are of no use on a terminal, but a pipe must get all of it.
        sys.stdout.write(of.to_text(program, metadata=not sys.stdout.isatty()))
