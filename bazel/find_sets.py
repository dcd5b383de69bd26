"""Prints, as Starlark, the generator's conventions and what each folder of schema/ uses.

Bazel must know the latter before it can run the generator. Mistakes are left for that to report.

Usage, with codegen/ on Python's path: find_sets.py SCHEMA_FOLDER
"""

import json
import re
import sys
from pathlib import Path

import yaml

from opforge_codegen import conventions

_KEY = re.compile(rb"""\buses["']? *:""")


def _uses(folder: Path) -> list[str]:
    for path in sorted(folder.rglob("*.y*ml")):
        try:
            data = path.read_bytes()
            for document in yaml.load_all(data, yaml.CBaseLoader) if _KEY.search(data) else ():
                if isinstance(document, dict) and document.get("uses", "") != "":
                    return [name for name in document["uses"] if isinstance(name, str)]
        except (OSError, yaml.YAMLError):
            continue
    return [conventions.DEFAULT_SET]


def main(root: Path) -> None:
    folders = [path for path in sorted(root.iterdir()) if any(path.rglob("*.y*ml"))]
    direct = {path.name: _uses(path) for path in folders if not path.name.startswith(".")}
    used: dict[str, list[str]] = {}

    def visit(name: str, users: set[str]) -> list[str]:
        if name not in used:
            known = [other for other in direct[name] if other in direct and other not in users]
            used[name] = sorted({*known, *(n for o in known for n in visit(o, users | {o}))})
        return used[name]

    values = {name: value for name, value in vars(conventions).items() if name.isupper()}
    values["BUILTIN_SETS"] = {name: visit(name, {name}) for name in direct}
    for name, value in values.items():
        print(f"{name} = {json.dumps(value)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
