"""`opforge json-schema`: prints the JSON Schema with which editors complete and explain keys."""

from __future__ import annotations

import argparse
import json

from opforge_codegen.json_schema import json_schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Save it as opforge.schema.json, and start each schema file with the line "
        "'# yaml-language-server: $schema=opforge.schema.json'."
    )


def run(args: argparse.Namespace) -> int:
    print(json.dumps(json_schema(), indent=2))
    return 0
