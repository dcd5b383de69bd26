"""The Python package of an op set.

Classes and builders are made at run time from the set's tables, so the modules here only load the
library. Their stubs give editors and type checkers the full picture.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from opforge_codegen import __version__, names
from opforge_codegen.checked import CheckedSet
from opforge_codegen.conventions import LIBRARY_NAME
from opforge_codegen.emit import prose
from opforge_codegen.emit import python_stubs as stubs
from opforge_codegen.emit.python_stubs import Stub
from opforge_codegen.emit.templating import render_template
from opforge_codegen.model import Op, OpSet, Struct


@dataclass
class _Module:
    """A package below `ops`. `prefixes` are how the names of its ops begin."""

    ops: list[Op] = field(default_factory=list)
    children: set[str] = field(default_factory=set)
    prefixes: set[str] = field(default_factory=set)


def emit(checked: CheckedSet) -> dict[str, str]:
    op_set = checked.model
    # The libraries of the built-in sets lie together, beside the runtime's.
    library = "../lib/" * op_set.package.startswith("opforge.") + LIBRARY_NAME.format(op_set.name)
    summary = f"The attrs classes of the op set {op_set.name}."
    files = {
        "__init__.py": render_template(
            "package.py.j2",
            name=op_set.name,
            deps=op_set.deps,
            library=library,
            version=__version__,
        ),
        "py.typed": "",
        "attrs.py": _lazy_module(op_set, summary, "attrs_module"),
        "attrs.pyi": _attrs_stub(op_set),
        **_rewrites(op_set),
    }
    for path, module in _modules(op_set).items():
        folder = "/".join(["ops", *path])
        summary = f"The builders in {'.'.join(['ops', *path])} of the op set {op_set.name}."
        quoted = [f'"{prefix}"' for prefix in sorted(module.prefixes or {""})]
        prefixes = quoted[0] if len(quoted) == 1 else f"({', '.join(quoted)})"
        files[f"{folder}/__init__.py"] = _lazy_module(op_set, summary, "ops_module", prefixes)
        files[f"{folder}/__init__.pyi"] = _ops_stub(op_set, summary, module, len(path) + 1)
    return {f"{op_set.name}/{path}": text for path, text in files.items()}


def _rewrites(op_set: OpSet) -> dict[str, str]:
    summary = f"The rewrites of the op set {op_set.name}, for `opforge.apply_rewrites`."
    members = [
        (names.python_name(name), stubs.docstring(rewrite.doc, 0))
        for name, rewrite in op_set.rewrites.items()
    ]
    stub = render_template("rewrites.pyi.j2", name=op_set.name, summary=summary, rewrites=members)
    return {"rewrites.py": _lazy_module(op_set, summary, "rewrites_module"), "rewrites.pyi": stub}


def _modules(op_set: OpSet) -> dict[tuple[str, ...], _Module]:
    modules: dict[tuple[str, ...], _Module] = {(): _Module()}
    for op in op_set.ops.values():
        path, parts = tuple(names.python_builder(op)[:-1]), op.name.split(".")
        for depth in range(len(path) + 1):
            module = modules.setdefault(path[:depth], _Module())
            module.children.update(path[depth : depth + 1])
            prefix = parts[: len(parts) - 1 - len(path) + depth]
            module.prefixes.add("".join(f"{part}." for part in prefix))
        modules[path].ops.append(op)
    return modules


def _lazy_module(op_set: OpSet, summary: str, installer: str, *extra: str) -> str:
    arguments = ["__name__", f'"{op_set.name}"', *extra]
    return render_template(
        "lazy_module.py.j2",
        name=op_set.name,
        summary=summary,
        installer=installer,
        arguments=arguments,
    )


def _attrs_stub(op_set: OpSet) -> str:
    structs = op_set.structs.values()
    hidden = {name for struct in structs for name in (struct.name, *struct.former_names)}
    hidden |= {field.name for struct in structs for field in struct.fields}
    stub = Stub(op_set, hidden)
    classes = [_class(struct, stub) for struct in structs]
    return render_template("attrs.pyi.j2", name=op_set.name, imports=stub.imports, classes=classes)


def _class(struct: Struct, stub: Stub) -> dict[str, object]:
    parameters = [stub.field(field) for field in struct.fields]
    taken = [parameter.name for parameter in parameters]
    returns_self = f" -> {stub.name('_typing', 'Self')}: ..."
    constructor = ["_cls" if "cls" in taken else "cls", *stubs.parameter_list(parameters)]
    replace = ["_self" if "self" in taken else "self", *["*"] * bool(parameters)]
    replace += [f"{parameter.name}: {parameter.annotation} = ..." for parameter in parameters]
    properties = [
        stubs.signature(f"def {name}", ["self"], f" -> {stub.gives(field.type)}:", 4)
        + f"\n{stubs.docstring(prose.describe_field(field), 8)}"
        for name, field in zip(taken, struct.fields, strict=True)
    ]
    return {
        "name": names.python_name(struct.name),
        "base": stub.name("_of", "Attrs"),
        "docstring": stubs.docstring(struct.doc, 4),
        "match_args": stubs.signature(
            "__match_args__ = ", [f'"{name}"' + "," * (len(taken) == 1) for name in taken], "", 4
        ),
        "constructor": stubs.signature("def __new__", constructor, returns_self, 4),
        "decorator": stub.builtin("property"),
        "properties": properties,
        "replace": stubs.signature("def replace", replace, returns_self, 4),
        "aliases": [names.python_name(name) for name in struct.former_names],
    }


def _ops_stub(op_set: OpSet, summary: str, module: _Module, depth: int) -> str:
    builders = {names.python_builder(op)[-1]: op for op in module.ops}
    stub = Stub(op_set, {*builders, *module.children}, depth)
    functions = []
    for name, op in builders.items():
        items = stubs.parameter_list(stub.builder(op))
        arguments = [(names.python_name(item.name), item.doc) for item in op.inputs]
        arguments += [(names.python_name(f.name), prose.describe_field(f)) for f in op.fields]
        head = stubs.signature(f"def {name}", items, f" -> {stub.name('_of', 'Call')}:")
        functions.append(f"{head}\n{stubs.docstring(op.doc, 4, arguments)}")
    imports = stub.imports + [
        f"from . import {child} as {child}" for child in sorted(module.children)
    ]
    return render_template(
        "ops.pyi.j2", name=op_set.name, summary=summary, imports=imports, functions=functions
    )
