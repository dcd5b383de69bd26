"""`opforge path`: tells build systems where the installed files are."""

from __future__ import annotations

import argparse

from opforge_codegen.installed import opforge_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", choices=["include", "lib", "cmake", "bazel"])


def run(args: argparse.Namespace) -> int:
    print(opforge_folder() / args.folder)
    return 0
