"""The `opforge` command.

Each subcommand is a module of `commands` with `add_arguments(parser)` and `run(args) -> int`. Only
the one that is asked for is imported, so none pays for the libraries of another.
"""

from __future__ import annotations

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from opforge_codegen import __version__
from opforge_codegen.diagnostics import SchemaError, UsageError

COMMANDS = {
    "check": "report every mistake in an op set",
    "generate": "write an op set's C++, Python and reference pages",
    "build": "compile an op set into an importable package",
    "test": "test an op set on its examples and on generated calls",
    "show": "print the reference page of an op or a struct",
    "docs": "build the reference as a static site",
    "compat": "list the changes that would break saved files or source code",
    "infer": "check a saved program and print it with its types",
    "simplify": "make a saved program smaller, and check that its results stay",
    "compare": "run two saved programs and name the first value that differs",
    "json-schema": "print the JSON Schema of schema files, for editors",
    "path": "print where the installed headers, libraries, CMake files or Bazel module are",
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    args = _parse(arguments)
    try:
        status: int = args.run(args)
        sys.stdout.flush()
        return status
    except SchemaError as error:
        count = len(error.diagnostics)
        print(f"{error}\n{count} error{'s' * (count != 1)}", file=sys.stderr)
    except UsageError as error:
        print(f"opforge: error: {error}", file=sys.stderr)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"opforge: error: {place}{error.strerror or error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 1


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="opforge", description="Define tensor ops once, in YAML, and generate the rest."
    )
    parser.add_argument("--version", action="version", version=f"opforge {__version__}")
    subparsers = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", required=True
    )
    commands = {
        name: subparsers.add_parser(name, help=summary, description=summary)
        for name, summary in COMMANDS.items()
    }
    name = parser.parse_args(arguments[:1]).command
    module = importlib.import_module(f"opforge_codegen.commands.{name.replace('-', '_')}")
    module.add_arguments(commands[name])
    commands[name].set_defaults(run=module.run)
    # So that paths may follow an option as well as come before it.
    return commands[name].parse_intermixed_args(arguments[1:])
