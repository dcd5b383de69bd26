"""The options by which commands name an op set."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from opforge_codegen.checked import BUILTIN_SCHEMAS, CheckedSet, SetPaths, load_checked
from opforge_codegen.diagnostics import UsageError


def add_schema_arguments(parser: argparse.ArgumentParser, *, optional: bool = False) -> None:
    """With `optional`, giving no path means the built-in set."""
    parser.add_argument(
        "paths",
        metavar="PATH",
        type=Path,
        nargs="*" if optional else "+",
        help="a schema file, or a folder of them" + "; by default, the built-in set" * optional,
    )
    add_set_options(parser)


def add_set_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="the name of the op set, if its files give none")
    parser.add_argument(
        "--dep",
        metavar="[NAME=]PATH",
        action="append",
        default=[],
        help="the schemas of another op set that this one uses; repeat NAME for more of its files",
    )
    parser.add_argument(
        "--builtin",
        metavar="DIR",
        type=Path,
        default=BUILTIN_SCHEMAS,
        help="read the built-in schemas from here instead of from the installed copy",
    )


def load(args: argparse.Namespace, *, needs_name: bool = False) -> CheckedSet:
    """The op set that `add_schema_arguments` names. Raises SchemaError or UsageError."""
    own = SetPaths(args.paths or [args.builtin], args.name)
    checked = load_checked(own, dependencies(args), args.builtin)
    if needs_name and not checked.is_named:
        raise UsageError("this op set has no name; pass --name, or put 'name:' in one of its files")
    return checked


def dependencies(args: argparse.Namespace) -> list[SetPaths]:
    paths: dict[str | Path, list[Path]] = {}
    for dep in args.dep:
        named = re.fullmatch(r"(\w+)=(.+)", dep, re.DOTALL)
        paths.setdefault(named[1] if named else Path(dep), []).append(
            Path(named[2] if named else dep)
        )
    return [SetPaths(files, key if isinstance(key, str) else None) for key, files in paths.items()]
