"""What the page of an op or a struct says, in plain text, for Markdown and for the terminal."""

from __future__ import annotations

from opforge_codegen import names
from opforge_codegen.conventions import DEFAULT_SET
from opforge_codegen.emit import prose
from opforge_codegen.emit.python_stubs import Parameter, parameter_list, signature
from opforge_codegen.model import Example, Field, Op, Struct


def family_of(op: Op) -> str:
    """Families are the top folders of a set; a file outside any is one by itself."""
    return op.origin.stem.split("/")[0]


def python_signature(op: Op) -> str:
    inputs = [
        Parameter(names.python_name(item.name), "", "None" if item.optional else None)
        for item in op.inputs
    ]
    path = ".".join([*_package(op.origin.set_name), "ops", *names.python_builder(op)])
    return signature(path, parameter_list(inputs + [_parameter(f) for f in op.fields]), "")


def python_constructor(struct: Struct) -> str:
    path = ".".join([*_package(struct.origin.set_name), "attrs", names.python_name(struct.name)])
    return signature(path, parameter_list([_parameter(field) for field in struct.fields]), "")


def default_of(field: Field) -> str | None:
    return None if field.required else prose.python_literal(field.default, field.type)


def choices_of(field: Field) -> list[tuple[str, str]]:
    """Each choice as a literal, with its description."""
    enum = field.type.innermost.enum
    return (
        [(prose.python_literal(c.value, field.type), c.doc) for c in enum.choices] if enum else []
    )


def traits_of(op: Op) -> list[tuple[str, str]]:
    return [(t.trait.name, prose.python_literal(t.value, t.trait.type)) for t in op.traits]


def how_it_runs(op: Op) -> str:
    if op.kernel:
        return "yes, by a C++ kernel"
    return "yes, by its body" if op.body else "no: it has no kernel, so it cannot be evaluated"


def transcript(example: Example) -> str:
    """The call and its outcome, as at a Python prompt."""
    outcome = example.result_text or f"Error: ... {example.error} ..."
    return ">>> " + "\n... ".join(example.call_text.splitlines()) + f"\n{outcome}"


def _parameter(field: Field) -> Parameter:
    return Parameter(names.python_name(field.name), "", default_of(field))


def _package(set_name: str) -> list[str]:
    return [] if set_name == DEFAULT_SET else [set_name]
