"""What each version of an op set changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from opforge_codegen.emit.prose import either
from opforge_codegen.model import Field, Input, Op, Versions


def changes_of(op: Op) -> dict[int, list[str]]:
    """For each version that changed the op, oldest first, what it did, in Markdown."""
    changes: dict[int, list[str]] = defaultdict(list)
    for form in op.forms:
        if form.since > 1:
            is_first = op.at(form.since - 1) is None
            changes[form.since].append("adds the op" if is_first else "gives it a new form")
        for what, versions in _parts(form):
            if versions.since > form.since and versions.since in form.versions:
                changes[versions.since].append(f"adds {what}")
            if versions.until and versions.until > form.since and versions.until in form.versions:
                changes[versions.until].append(f"removes {what}")
        if form.until and op.at(form.until) is None:
            changes[form.until].append("removes the op")
    return dict(sorted(changes.items()))


def _parts(op: Op) -> Iterator[tuple[str, Versions]]:
    yield from ((f"the input `{item.name}`", item.versions) for item in op.inputs)
    yield from ((f"the result `{output.name}`", output.versions) for output in op.outputs)
    # The struct of another set counts that set's versions.
    fields = op.fields if op.attrs and op.attrs.origin.set_name == op.origin.set_name else ()
    for field in fields:
        yield f"the field `{field.name}`", field.versions
        enum = field.type.innermost.enum
        for choice in enum.choices if enum else ():
            yield f"the choice `{choice.value}` of `{field.name}`", choice.versions
    holders: list[Input | Field] = [*op.inputs, *fields]
    users = defaultdict(list)
    for holder in holders:
        for group in holder.dtype_versions:
            users[group].append(f"`{holder.name}`")
    for group, names in users.items():
        yield f"{either(list(group.dtypes), 'and')} for {either(names, 'and')}", group.versions
