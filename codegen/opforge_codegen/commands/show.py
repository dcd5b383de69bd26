"""`opforge show`: prints the reference page of an op or a struct."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from opforge_codegen import names, packages
from opforge_codegen.commands import options
from opforge_codegen.conventions import DEFAULT_SET
from opforge_codegen.diagnostics import UsageError, suggest
from opforge_codegen.emit.reference import terminal
from opforge_codegen.model import Op, OpSet, Struct


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("item", metavar="OP", help="an op or a struct, such as nn.conv2d")
    options.add_schema_arguments(parser, optional=True)


def run(args: argparse.Namespace) -> int:
    known: dict[str, Op | Struct] = {}
    for op_set in _candidates(args):
        known = _items(op_set) | known
        if isinstance(item := known.get(args.item), Op):
            print(terminal.op_page(item, op_set), end="")
            return 0
        if item:
            print(terminal.struct_page(item, op_set), end="")
            return 0
    # People often leave out the `nn.` of `nn.conv2d`.
    hint = suggest(args.item, [n for n in known if n.endswith(f".{args.item}")] or known)
    prefix = args.item.rpartition(".")[0]
    is_of_another_set = prefix and not any(name.startswith(f"{prefix}.") for name in known)
    if (is_of_another_set or not hint) and not args.paths:
        hint = "; for one of your own, give its schemas after the name"
    raise UsageError(f"there is no op or struct '{args.item}'{hint}")


def _candidates(args: argparse.Namespace) -> Iterator[OpSet]:
    """The sets to look in, in order. One that the item's name begins with may be any installed."""
    if args.paths:
        yield from options.load_model(args).visible_sets()
    prefix, dot, _ = args.item.partition(".")
    named = [prefix] if dot and prefix.isidentifier() and packages.find_package(prefix) else []
    builtin = [] if args.paths else [DEFAULT_SET, *packages.builtin_packages()]
    for name in dict.fromkeys([*named, *builtin]):
        yield options.load_installed(args, name)


def _items(op_set: OpSet) -> dict[str, Op | Struct]:
    items: list[Op | Struct] = [*op_set.structs.values(), *op_set.ops.values()]
    short: dict[str, Op | Struct] = {".".join(names.op_path(op)): op for op in op_set.ops.values()}
    former = {name: item for item in items for name in item.former_names}
    keys = {struct.type_key: struct for struct in op_set.structs.values()}
    return short | former | keys | {item.name: item for item in items}
