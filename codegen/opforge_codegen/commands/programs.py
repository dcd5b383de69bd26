"""What the commands that read saved programs share."""

from __future__ import annotations

import argparse
import contextlib
import importlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from opforge_codegen.diagnostics import UsageError
from opforge_codegen.installed import opforge_folder


def add_load_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--load",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="an op set made by 'opforge build': its folder, such as out/npu, or its name",
    )


def add_dim_argument(parser: argparse.ArgumentParser, help: str) -> None:
    """`dict(args.dim)` is then the size of each name."""
    parser.add_argument(
        "--dim", metavar="NAME=SIZE", type=_size, action="append", default=[], help=help
    )


def add_tolerance_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rtol", type=_tolerance, help="the relative tolerance; by default by dtype"
    )
    parser.add_argument("--atol", type=_tolerance, help="the absolute tolerance")


def add_opaque_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--opaque",
        metavar="DIM",
        action="append",
        help="a dim of a model's input, such as 'past + 1', that is only a name; may be repeated",
    )


@contextlib.contextmanager
def runtime(args: argparse.Namespace) -> Iterator[None]:
    """Loads the runtime and the sets of `--load`, and reports their errors as the command's."""
    opforge_folder()
    # Imported here because it loads the runtime, which `--help` does not need.
    import opforge as of

    for package in args.load:
        _import_op_set(package)
    try:
        yield
    except of.FileError:
        raise
    except of.Error as error:
        hint = isinstance(error, of.NotFoundError) and not args.load
        raise UsageError(f"{error}" + "\nTo use your own ops, pass --load." * hint) from None


def read(file: str, **given: object) -> Any:
    """What a file holds. `-` is standard input. Its format gets the options that are set."""
    import opforge as of

    options = {name: value for name, value in given.items() if value is not None}
    if file != "-":
        return of.load(file, options=options)
    return of._native.load_contents(sys.stdin.buffer.read(), "<stdin>", options=options)


def _size(text: str) -> tuple[str, int]:
    name, _, size = text.rpartition("=")
    if not (name and size.strip().isdecimal()):
        raise argparse.ArgumentTypeError(f"'{text}' is not a name and a size, such as batch=1")
    return name.strip(), int(size)


def _tolerance(text: str) -> float:
    with contextlib.suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"'{text}' is not a number from 0 up")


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
