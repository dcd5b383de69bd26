"""The reference of an op set: a page for each op and struct, and indexes of them."""

from __future__ import annotations

from opforge_codegen.checked import CheckedSet
from opforge_codegen.emit.reference.pages import Reference


def emit(checked: CheckedSet) -> dict[str, str]:
    return Reference(checked.model).pages()
