"""`opforge compat`: lists the changes that would break saved files or source code."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from opforge_codegen.checked import SetPaths
from opforge_codegen.commands import options
from opforge_codegen.compat.changes import BOTH, Break, find_breaks
from opforge_codegen.compat.revisions import export
from opforge_codegen.diagnostics import SchemaError
from opforge_codegen.loader import SetReader
from opforge_codegen.model import OpSet


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "old", metavar="OLD", help="schemas, a built set, a git revision of NEW, or REVISION:PATH"
    )
    parser.add_argument("new", metavar="NEW", type=Path, help="schemas, or a built set")
    options.add_set_options(parser)


def run(args: argparse.Namespace) -> int:
    sets = options.sets(args)
    new = sets.reader(SetPaths([args.new], args.name))
    with tempfile.TemporaryDirectory(prefix="opforge-") as scratch:
        old = Path(args.old)
        if not old.exists() and not sets.package(SetPaths([old])):
            old = export(args.old, args.new, Path(scratch))

        def as_revision(text: str) -> str:
            return text.replace(f"{scratch}/", f"{args.old.partition(':')[0]}:")

        try:
            breaks = _compare(sets.reader(SetPaths([old], args.name)), new, args)
        except SchemaError as error:
            print(as_revision(str(error)), file=sys.stderr)
            return 1
        for item in breaks:
            print(as_revision(f"{item.location}: breaks {item.breaks}: {item.message}"))
    return 1 if breaks else 0


def _compare(old: SetReader, new: SetReader, args: argparse.Namespace) -> list[Break]:
    breaks = []
    if old.named_at and new.named_at and old.name != new.name:
        message = f"the op set was renamed from '{old.name}' to '{new.name}'"
        breaks.append(Break(new.named_at, BOTH, message))
    # Names made from paths differ between the two versions, and mean nothing.
    old.name = new.name = new.declared_name or old.declared_name or new.name
    old.declared_name = new.declared_name = new.declared_name or old.declared_name
    sets = options.sets(args)

    def model_of(reader: SetReader) -> OpSet:
        model = sets.resolve(reader, examples=False)
        reader.diagnostics.raise_if_any()
        return model

    return breaks + find_breaks(model_of(old), model_of(new))
