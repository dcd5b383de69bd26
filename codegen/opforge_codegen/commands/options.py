"""The options by which commands name an op set."""

from __future__ import annotations

import argparse
import re
from pathlib import Path

from opforge_codegen.checked import CheckedSet, SetPaths, Sets
from opforge_codegen.conventions import DEFAULT_SET
from opforge_codegen.diagnostics import UsageError
from opforge_codegen.examples.options import SearchOptions
from opforge_codegen.model import OpSet

_LONGEST_TIMEOUT = 86400


def add_schema_arguments(parser: argparse.ArgumentParser, *, optional: bool = False) -> None:
    """With `optional`, giving no path means the built-in sets."""
    parser.add_argument(
        "paths",
        metavar="PATH",
        type=Path,
        nargs="*" if optional else "+",
        help="a schema file, a folder of them, or a built set's folder or name"
        + "; by default, the built-in sets" * optional,
    )
    add_set_options(parser)


def add_set_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="the name of the op set, if its files give none")
    parser.add_argument(
        "--dep",
        metavar="[NAME=]PATH",
        action="append",
        default=[],
        help="one more op set that this one uses; repeat NAME for more of its schema files",
    )
    parser.add_argument(
        "--search",
        metavar="DIR",
        type=Path,
        action="append",
        default=[],
        help="a folder of built sets, in which to look first for those that 'uses' names",
    )
    parser.add_argument(
        "--builtin",
        metavar="DIR",
        type=Path,
        help=f"read the schemas of the set '{DEFAULT_SET}' from here instead of the installed one",
    )


def add_search_options(parser: argparse.ArgumentParser) -> None:
    """For the commands that generate calls."""
    parser.add_argument(
        "--calls",
        metavar="N",
        type=int,
        help="how many valid calls of each op to generate; by default, more in a smaller set",
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="choose other calls")
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=float,
        default=20,
        help="how long one call may take; the default is 20",
    )


def search_options(args: argparse.Namespace) -> SearchOptions:
    if args.calls is not None and args.calls < 0:
        raise UsageError("--calls cannot be negative")
    if not 0 < args.timeout <= _LONGEST_TIMEOUT:
        raise UsageError(f"--timeout must be more than 0 and at most {_LONGEST_TIMEOUT}")
    return SearchOptions(args.calls, args.seed, args.timeout)


def sets(args: argparse.Namespace) -> Sets:
    return Sets(dependencies(args), args.builtin, args.search)


def load(args: argparse.Namespace, *, needs_name: bool = False) -> CheckedSet:
    """The op set that `add_schema_arguments` names. Raises SchemaError or UsageError."""
    checked = sets(args).check(SetPaths(args.paths, args.name), getattr(args, "package", None))
    if needs_name and not checked.is_named:
        raise UsageError("this op set has no name; pass --name, or put 'name:' in one of its files")
    return checked


def load_model(args: argparse.Namespace) -> OpSet:
    """For commands that need no rules. Without a path, it is the default set."""
    if not args.paths:
        return load_installed(args, DEFAULT_SET)
    return sets(args).model(SetPaths(args.paths, args.name))


def load_installed(args: argparse.Namespace, name: str) -> OpSet:
    if name == DEFAULT_SET and args.builtin:
        return Sets().model(SetPaths([args.builtin], name))
    return sets(args).installed(name)


def dependencies(args: argparse.Namespace) -> list[SetPaths]:
    paths: dict[str | Path, list[Path]] = {}
    for dep in args.dep:
        named = re.fullmatch(r"(\w+)=(.+)", dep, re.DOTALL)
        paths.setdefault(named[1] if named else Path(dep), []).append(
            Path(named[2] if named else dep)
        )
    return [SetPaths(files, key if isinstance(key, str) else None) for key, files in paths.items()]
