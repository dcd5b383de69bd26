"""`opforge build`: compiles an op set into an importable package."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from opforge_codegen.checked import SetPaths
from opforge_codegen.commands import options
from opforge_codegen.diagnostics import UsageError
from opforge_codegen.native import wheel
from opforge_codegen.native.builder import Builder, Request
from opforge_codegen.packages import Package

_CPP_SUFFIXES = (".cc", ".cpp", ".cxx")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_build_inputs(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="DIR",
        type=Path,
        required=True,
        help="write the package to DIR/NAME",
    )
    parser.add_argument("--wheel", action="store_true", help="also write a wheel of it to DIR")
    parser.add_argument(
        "--wheel-version", metavar="VERSION", help="by default, the 'version' of the op set"
    )


def add_build_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        metavar="PATH",
        type=Path,
        nargs="+",
        help="a schema file, a folder of them, or a C++ source of kernels and C++ rules",
    )
    options.add_set_options(parser)
    parser.epilog = "CXX, CXXFLAGS and LDFLAGS choose the compiler and add to its options."


def run(args: argparse.Namespace) -> int:
    if args.wheel_version is not None:
        wheel.check_version(args.wheel_version)
    args.search.append(args.output)
    builder = make_builder(args, take_sources(args), args.output)
    if folder := builder.find_current():
        _report(f"{folder} is up to date")
    else:
        folder = builder.build(options.load(args, needs_name=True))
        _report(f"built {folder}")
    if args.wheel or args.wheel_version:
        op_set = options.sets(args).model(SetPaths([folder]))
        _report(f"built {wheel.write_wheel(folder, op_set, args.wheel_version)}")
    return 0


def take_sources(args: argparse.Namespace) -> list[Path]:
    """Removes the C++ files from `args.paths`, which leaves the schemas, and returns them."""
    sources = [path for path in args.paths if path.suffix in _CPP_SUFFIXES]
    args.paths = [path for path in args.paths if path not in sources]
    if not args.paths:
        raise UsageError("give a schema file or folder as well as the C++ sources")
    for source in sources:
        if not source.is_file():
            raise UsageError(f"{source}: no such file")
    return sources


def make_builder(args: argparse.Namespace, sources: list[Path], output: Path) -> Builder:
    own, deps = SetPaths(args.paths, args.name), options.dependencies(args)
    built = [dep.paths[0].absolute().parent for dep in deps if Package.at(dep.paths[0])]
    return Builder(Request(own, deps, [*built, *args.search], sources, output), _report)


def _report(message: str) -> None:
    # One write, because several threads report.
    sys.stderr.write(message + "\n")
