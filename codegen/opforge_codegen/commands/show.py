"""`opforge show`: prints the reference page of an op or a struct."""

from __future__ import annotations

import argparse

from opforge_codegen import names
from opforge_codegen.checked import SetPaths, load_checked
from opforge_codegen.commands import options
from opforge_codegen.diagnostics import UsageError, suggest
from opforge_codegen.emit.reference import terminal
from opforge_codegen.model import BUILTIN_SET, Op, OpSet, Struct


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("item", metavar="OP", help="an op or a struct, such as nn.conv2d")
    options.add_schema_arguments(parser, optional=True)


def run(args: argparse.Namespace) -> int:
    own = options.load(args).model
    for op_set in own.visible_sets():
        if args.item not in _items(op_set):
            continue
        if op_set is not own and op_set.name == BUILTIN_SET:
            # As a dependency it was loaded without its examples.
            op_set = load_checked(SetPaths([args.builtin])).model
        item = _items(op_set)[args.item]
        if isinstance(item, Op):
            print(terminal.op_page(item, op_set), end="")
        else:
            print(terminal.struct_page(item, op_set), end="")
        return 0
    known = {name: item for op_set in own.visible_sets() for name, item in _items(op_set).items()}
    # People often leave out the `nn.` of `nn.conv2d`.
    hint = suggest(args.item, [n for n in known if n.endswith(f".{args.item}")] or known)
    if not hint and not args.paths:
        hint = "; for one of your own, give its schemas after the name"
    raise UsageError(f"there is no op or struct '{args.item}'{hint}")


def _items(op_set: OpSet) -> dict[str, Op | Struct]:
    items: list[Op | Struct] = [*op_set.structs.values(), *op_set.ops.values()]
    short: dict[str, Op | Struct] = {".".join(names.op_path(op)): op for op in op_set.ops.values()}
    former = {name: item for item in items for name in item.former_names}
    keys = {struct.type_key: struct for struct in op_set.structs.values()}
    return short | former | keys | {item.name: item for item in items}
