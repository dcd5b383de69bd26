"""`opforge compat`: lists the changes that would break saved files or source code."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from opforge_codegen.checked import SetPaths
from opforge_codegen.commands import options
from opforge_codegen.compat.changes import BOTH, SAVED_FILES, SOURCE_CODE, Break, find_changes
from opforge_codegen.compat.code import code_differs
from opforge_codegen.compat.revisions import export
from opforge_codegen.compat.sides import Side
from opforge_codegen.diagnostics import Location, SchemaError, Snippet
from opforge_codegen.examples.options import SearchOptions
from opforge_codegen.installed import opforge_folder
from opforge_codegen.model import OpSet


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "old", metavar="OLD", help="schemas, a built set, a git revision of NEW, or REVISION:PATH"
    )
    parser.add_argument("new", metavar="NEW", type=Path, help="schemas, or a built set")
    options.add_set_options(parser)
    options.add_search_options(parser)
    parser.add_argument(
        "--no-run", action="store_true", help="compare the schemas, and run no call"
    )


def run(args: argparse.Namespace) -> int:
    search = options.search_options(args)
    with tempfile.TemporaryDirectory(prefix="opforge-") as temporary:
        exported = Path(temporary, "revision")
        old = Path(args.old)
        if not old.exists() and not options.sets(args).package(SetPaths([old])):
            old = export(args.old, args.new, exported)

        def as_revision(text: str) -> str:
            return text.replace(f"{exported}/", f"{args.old.partition(':')[0]}:")

        status = 0
        try:
            for item in _compare(old, args, search, Path(temporary)):
                if isinstance(item, Break):
                    status = 1
                    print(
                        as_revision(f"{item.location}: breaks {item.breaks}: {item.message}"),
                        flush=True,
                    )
                else:
                    print(as_revision(item), file=sys.stderr)
        except SchemaError as error:
            print(as_revision(str(error)), file=sys.stderr)
            return 1
    return status


def _compare(
    old_path: Path, args: argparse.Namespace, search: SearchOptions, scratch: Path
) -> Iterator[Break | str]:
    """The breaks, and notes that are none."""
    old, new = (
        Side(
            SetPaths([path], args.name), options.sets(args), options.dependencies(args), args.search
        )
        for path in (old_path, args.new)
    )
    before, after = old.reader, new.reader
    is_renamed = before.named_at and after.named_at and before.name != after.name
    if is_renamed and after.named_at:
        message = f"the op set was renamed from '{before.name}' to '{after.name}'"
        yield Break(after.named_at, BOTH, message)
    # Names made from paths differ between the two versions, and mean nothing.
    before.name = after.name = after.declared_name or before.declared_name or "unnamed"
    before.declared_name = after.declared_name = after.declared_name or before.declared_name
    yield from _setting_breaks(old.model, new.model, after.named_at or _start_of(args.new))
    changes = find_changes(old.model, new.model)
    yield from changes.breaks
    for item in changes.announced:
        yield f"{item.location}: note: from version {new.model.version}, {item.message}"
    if is_renamed or args.no_run or new.model.version < old.model.version or not changes.kept:
        return
    # Packages may differ in their kernels, which no schema shows.
    are_built = old.package and new.package and old.package.folder != new.package.folder
    if are_built or code_differs(old.model, new.model, [(a, b) for a, _, b in changes.kept]):
        opforge_folder()
        # Imported here because it loads the runtime, which comparing schemas does not need.
        from opforge_codegen.compat.behaviour import compare_runs

        yield from compare_runs(
            old.runnable(scratch / "old"), new.runnable(scratch / "new"), changes.kept, search
        )
    elif in_cpp := sum(bool(op.kernel or op.cpp_rule) for op in old.model.ops.values()):
        ops = f"{in_cpp} op{'s' * (in_cpp != 1)}"
        yield f"note: the C++ of {ops} was not compared; to run it, give two built sets"


def _start_of(path: Path) -> Location:
    return Snippet.of_text("", str(path)).start


def _setting_breaks(old: OpSet, new: OpSet, place: Location) -> Iterator[Break]:
    if new.version < old.version:
        yield Break(
            place, SAVED_FILES, f"the version went back from {old.version} to {new.version}"
        )
    was, now = (s.name if s.onnx_domain is None else s.onnx_domain for s in (old, new))
    if was != now:
        yield Break(place, SAVED_FILES, f"the ONNX domain changed from '{was}' to '{now}'")
    for operator, name in old.operators:
        successor = new.find_op(dict(new.operators).get(operator, ""))
        if successor is None or name not in (successor.name, *successor.former_names):
            yield Break(place, SOURCE_CODE, f"the operator '{operator}' is no longer '{name}'")
