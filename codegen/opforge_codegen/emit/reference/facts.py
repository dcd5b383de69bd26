"""What the page of an op or a struct says, in plain text, for Markdown and for the terminal."""

from __future__ import annotations

from opforge_codegen import names
from opforge_codegen.conventions import DEFAULT_SET
from opforge_codegen.diagnostics import Snippet
from opforge_codegen.emit import prose
from opforge_codegen.emit.python_stubs import Parameter, parameter_list, signature
from opforge_codegen.model import Example, Field, Op, OpSet, Struct
from opforge_codegen.packages import used_sets


def family_of(op: Op) -> str:
    """Families are the top folders of a set; a file outside any is one by itself."""
    return op.origin.stem.split("/")[0]


def python_signature(op: Op, op_set: OpSet) -> str:
    inputs = [
        Parameter(names.python_name(item.name), "", "None" if place >= op.least_inputs else None)
        for place, item in enumerate(op.inputs)
    ]
    path = ".".join([*_package(op.origin.set_name, op_set), "ops", *names.python_builder(op)])
    if op.is_earlier:
        path = f'opforge.Op.get("{op.name}", version={op.since})'
    return signature(path, parameter_list(inputs + [_parameter(f) for f in op.fields]), "")


def python_constructor(struct: Struct, op_set: OpSet) -> str:
    path = ".".join(
        [*_package(struct.origin.set_name, op_set), "attrs", names.python_name(struct.name)]
    )
    return signature(path, parameter_list([_parameter(field) for field in struct.fields]), "")


def default_of(field: Field) -> str | None:
    return None if field.required else prose.python_literal(field.default, field.type)


def choices_of(field: Field) -> list[tuple[str, str]]:
    """Each choice as a literal, with its description."""
    enum = field.type.innermost.enum
    return [
        (
            prose.python_literal(choice.value, field.type),
            prose.join_sentences(
                choice.doc, prose.sentence(prose.describe_versions(choice.versions))
            ),
        )
        for choice in (enum.choices if enum else ())
    ]


def traits_of(op: Op) -> list[tuple[str, str]]:
    return [(t.trait.name, prose.python_literal(t.value, t.trait.type)) for t in op.traits]


def how_it_runs(op: Op) -> str:
    if op.kernel:
        return "yes, by a C++ kernel" + ", which its body specifies" * bool(op.body)
    return "yes, by its body" if op.body else "no: it has no kernel, so it cannot be evaluated"


def properties_of(op: Op) -> list[tuple[str, str]]:
    """What the summary says beside the family, the support level and the traits."""
    likes = [f"{item.name} like {item.like}" for item in op.inputs if item.like]
    return [
        ("In force", prose.describe_versions(op.versions)),
        ("Runs", how_it_runs(op)),
        ("Effects", "in every call" if op.effects is True else "in some calls" * bool(op.effects)),
        ("Commutative", "yes" * op.commutative),
        ("Bare numbers", ", ".join(likes)),
    ]


def code_of(op: Op) -> dict[str, Snippet]:
    """Its code, by heading."""
    code = {
        "Rule": op.rule,
        "Known elements": op.elements,
        "Effects": op.effects,
        "Upgrade" if op.is_earlier else "Body": op.body,
        "Downgrade": op.downgrade,
    }
    return {heading: part for heading, part in code.items() if isinstance(part, Snippet)}


def transcript(example: Example) -> str:
    """The call and its outcome, as at a Python prompt."""
    outcome = example.result_text or f"Error: ... {example.error} ..."
    return ">>> " + "\n... ".join(example.call_text.splitlines()) + f"\n{outcome}"


def _parameter(field: Field) -> Parameter:
    return Parameter(names.python_name(field.name), "", default_of(field))


def _package(set_name: str, op_set: OpSet) -> list[str]:
    packages = {other.name: other.package for other in (op_set, *used_sets(op_set))}
    return [] if set_name == DEFAULT_SET else [packages[set_name] or set_name]
