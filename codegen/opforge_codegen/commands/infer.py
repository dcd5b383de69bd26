"""`opforge infer`: checks a saved program, and prints it with its types."""

from __future__ import annotations

import argparse
import importlib
import sys
from pathlib import Path
from typing import Any

from opforge_codegen.diagnostics import UsageError
from opforge_codegen.native.installation import opforge_folder

_FORMATS = {".json": "json", ".dot": "dot", ".gv": "dot"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="text, opforge's JSON or Relay's JSON; - is standard input"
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

    if file != "-":
        return of.load(file) if entry is None else of.relay.load_json(Path(file), entry=entry)
    data = sys.stdin.buffer.read()
    if entry is None:
        return of._native.load_contents(data, "<stdin>")
    return of.relay.load_json(data, entry=entry)


def _write(program: Any, chosen: str | None, output: Path | None) -> None:
    import opforge as of

    match chosen or _FORMATS.get(output.suffix.lower() if output else ""):
        case "json":
            text = of.to_json(program)
        case "dot":
            text = of.to_dot(program)
        case _:
            # Megabytes of base64 are of no use on a terminal, but a pipe must get all of it.
            text = of.to_text(program, metadata=output is not None or not sys.stdout.isatty())
    if output is None:
        sys.stdout.write(text)
    else:
        of._native.write_file(output, text)
