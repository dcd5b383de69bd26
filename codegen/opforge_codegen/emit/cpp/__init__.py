"""The C++ of an op set: two headers and a source file for each schema file, and `op_set.cc`.

A file's text depends only on what its schema file uses, so an edit recompiles little.
"""

from __future__ import annotations

from opforge_codegen import names
from opforge_codegen.checked import CheckedSet
from opforge_codegen.conventions import SET_OUTPUT
from opforge_codegen.emit.cpp.builders import Builders, descriptor_symbol
from opforge_codegen.emit.cpp.declarations import Declarations
from opforge_codegen.emit.cpp.placement import header_path, place_types
from opforge_codegen.emit.cpp.rewrites import table_name
from opforge_codegen.emit.cpp.shards import Shard
from opforge_codegen.emit.cpp.tables import Identifiers, set_members
from opforge_codegen.emit.templating import render_template
from opforge_codegen.packages import used_sets


def emit(checked: CheckedSet) -> dict[str, str]:
    op_set = checked.model
    placements = place_types(op_set)
    declarations, builders, identifiers = Declarations(op_set), Builders(op_set), Identifiers()
    files, shards = {}, []
    for file in op_set.files:
        shards.append(identifiers.new(f"k{names.camel_case(file.origin.stem)}Shard"))
        files[header_path(file.origin)] = declarations.render(file, placements[file.origin])
        files[header_path(file.origin, ".h")] = builders.render(file)
        files[header_path(file.origin, ".cc")] = Shard(checked, file).render(shards[-1])

    needed = {struct.origin.set_name for struct in op_set.imported_structs()}
    needed |= {op.origin.set_name for op in checked.code.called_ops}
    indirect = [dep for dep in used_sets(op_set) if dep.name in needed and dep not in op_set.deps]
    deps = {descriptor_symbol(dep.name): dep.name in needed for dep in (*op_set.deps, *indirect)}
    files[f"{op_set.name}/{SET_OUTPUT}"] = render_template(
        "op_set.cc.j2",
        name=op_set.name,
        namespace=names.cpp_scope_name(op_set.name),
        symbol=descriptor_symbol(op_set.name),
        shards=shards,
        rewrites=[
            table_name(s) for s, file in zip(shards, op_set.files, strict=True) if file.rewrites
        ],
        deps=deps,
        members=set_members(op_set),
    )
    return files
