"""`opforge check`: reports every mistake in an op set, for people, editors or CI."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence

from opforge_codegen.commands import options
from opforge_codegen.diagnostics import Diagnostic, SchemaError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_schema_arguments(parser)
    parser.add_argument(
        "--format",
        choices=("text", "json", "github"),
        default="text",
        help="json is a list of objects; github is the annotations of GitHub Actions",
    )


def run(args: argparse.Namespace) -> int:
    errors: Sequence[Diagnostic] = ()
    try:
        options.load(args)
    except SchemaError as error:
        if args.format == "text":
            raise
        errors = error.diagnostics
    if args.format == "json":
        print(json.dumps([_as_json(error) for error in errors], indent=2))
    else:
        for diagnostic in errors:
            print(_as_annotation(diagnostic))
    return 1 if errors else 0


def _as_json(error: Diagnostic) -> dict[str, str | int]:
    return {
        "file": error.location.source.path,
        "line": error.location.line,
        "column": error.location.column,
        "severity": "error",
        "message": error.message,
    }


def _as_annotation(error: Diagnostic) -> str:
    def escape(text: str) -> str:
        return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")

    at = error.location
    file = escape(at.source.path).replace(":", "%3A").replace(",", "%2C")
    return f"::error file={file},line={at.line},col={at.column}::{escape(error.message)}"
