"""`opforge infer`: checks a saved program, and prints it with its types."""

from __future__ import annotations

import argparse
import importlib
import sys
from pathlib import Path
from typing import Any

from opforge_codegen.diagnostics import UsageError
from opforge_codegen.native.installation import opforge_folder

_DOT_SUFFIXES = (".dot", ".gv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a program in any format that opforge reads; - is standard input",
    )
    parser.add_argument(
        "--load",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="an op set made by 'opforge build': its folder, such as out/npu, or its name",
    )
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
    opforge_folder()
    # Imported here because it loads the runtime, which `--help` does not need.
    import opforge as of

    for package in args.load:
        _import_op_set(package)
    try:
        program = _read(args.file, args.entry)
        if not isinstance(program, of.Type | of.Attrs):
            program = of.infer_type(program)
        _write(program, args.format, args.output)
    except of.FileError:
        raise
    except of.Error as error:
        hint = isinstance(error, of.NotFoundError) and not args.load
        raise UsageError(f"{error}" + "\nTo use your own ops, pass --load." * hint) from None
    return 0


def _import_op_set(package: str) -> None:
    folder = Path(package).resolve()
    name = package
    if (folder / "__init__.py").is_file():
        sys.path.insert(0, str(folder.parent))
        name = folder.name
    elif not all(part.isidentifier() for part in package.split(".")):
        raise UsageError(f"'{package}' is not the folder of a package, such as out/npu")
    try:
        importlib.import_module(name)
    except ImportError as error:
        raise UsageError(f"cannot import '{package}': {error}") from None


def _read(file: str, entry: str | None) -> Any:
    import opforge as of

    options = {} if entry is None else {"entry": entry}
    if file != "-":
        return of.load(file, options=options)
    return of._native.load_contents(sys.stdin.buffer.read(), "<stdin>", options=options)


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
