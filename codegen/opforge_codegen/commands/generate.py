"""`opforge generate`: writes the outputs of an op set."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from opforge_codegen import emit
from opforge_codegen.checked import SetPaths
from opforge_codegen.commands import options
from opforge_codegen.diagnostics import UsageError
from opforge_codegen.emit.user_template import output_name, render_user_template
from opforge_codegen.native.plan import plan
from opforge_codegen.output import write_tree

_DEFAULT_OUTPUTS = ("cpp", "python", "markdown")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_schema_arguments(parser)
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, help="without it, a single file is printed"
    )
    parser.add_argument(
        "--emit",
        action="append",
        default=[],
        choices=list(emit.EMITTERS),
        help="write only this output, into the folder of that name; may be repeated",
    )
    parser.add_argument(
        "--template",
        metavar="FILE",
        action="append",
        default=[],
        type=Path,
        help="render this Jinja2 template over the model, to DIR/FILE less its .j2",
    )
    parser.add_argument(
        "--package", metavar="NAME", help="how Python will import it, if not by the set's name"
    )
    parser.add_argument(
        "--plan",
        action="store_true",
        help="write nothing, and print as JSON what a build system must compile and link",
    )


def run(args: argparse.Namespace) -> int:
    if args.plan:
        print(json.dumps(plan(SetPaths(args.paths, args.name), args.search), indent=1))
        return 0
    checked = options.load(args, needs_name=True)
    outputs = args.emit or (() if args.template else _DEFAULT_OUTPUTS)
    # Each output has its own list of files, so a run for one leaves the others alone.
    set_name = checked.model.name
    owned: dict[str, dict[str, str | bytes]] = {
        f"{set_name} {name}": dict(emit.render(checked, [name])) for name in outputs
    }
    if "python" in outputs:
        for path, content in checked.carried_files().items():
            owned[f"{set_name} python"][f"python/{set_name}/{path}"] = content
    for template in args.template:
        name = output_name(template)
        if args.output and (args.output / name).resolve() == template.resolve():
            raise UsageError(f"{template} would overwrite itself; end its name with .j2")
        if f"template {name}" in owned:
            raise UsageError(f"two templates would both write {name}")
        owned[f"template {name}"] = {name: render_user_template(template, checked.model)}
    texts = [text for files in owned.values() for text in files.values()]
    if args.output:
        write_tree(args.output, owned)
    elif len(texts) == 1:
        print(texts[0], end="")
    else:
        raise UsageError("give -o DIR; only --emit json or one --template can be printed")
    return 0
