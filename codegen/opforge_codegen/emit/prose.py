"""Words and literals that several outputs share."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Collection

from opforge_codegen.dtypes import expand
from opforge_codegen.model import (
    UNKNOWN_DIM,
    Field,
    FieldType,
    Input,
    InputKind,
    Kind,
    Output,
    StructValue,
    Value,
    Versions,
)
from opforge_codegen.names import python_name

COLUMNS = 100

# The start of a line that opens no list, table, heading or code block of Markdown.
_GOES_ON = re.compile(r"(?!\d+[.)] )(\w|[(\"]|`[^`])")


def either(words: list[str], last: str = "or") -> str:
    """`a, b or c`."""
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def describe_versions(versions: Versions) -> str:
    """`since version 2`, `before version 5`, `in versions 2 to 4`, or nothing."""
    if versions.until is None:
        return f"since version {versions.since}" * (versions.since > 1)
    if versions.since == versions.until - 1:
        return f"in version {versions.since}"
    if versions.since == 1:
        return f"before version {versions.until}"
    return f"in versions {versions.since} to {versions.until - 1}"


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}." if words else ""


def describe_dtypes(holder: Input | Field) -> str:
    """Such as `float16 or float32; bfloat16 since version 2`, or nothing."""
    limited = {d: group.versions for group in holder.dtype_versions for d in group.dtypes}
    words = [name for word in holder.dtypes for name in _unless_limited(word, limited)]
    plain = [word for word in dict.fromkeys(words) if word not in limited]
    later = [
        f"{either(list(group.dtypes))} {describe_versions(group.versions)}"
        for group in holder.dtype_versions
    ]
    return "; ".join([either(plain), *later] if plain else later)


def _unless_limited(word: str, limited: Collection[str]) -> tuple[str, ...]:
    """A class is spelt out when some of its members are not in every version."""
    members = expand([word])
    return members if any(member in limited for member in members) else (word,)


def describe_bounds(field: Field) -> str:
    """Such as `Length 2. Each at least 1.`, or nothing."""
    parts = [f"length {either([str(n) for n in field.lengths])}"] if field.lengths else []
    each = "each " * field.type.may_be_list
    if field.min is not None and field.max is not None:
        parts.append(f"{each}from {field.min} to {field.max}")
    elif field.min is not None or field.max is not None:
        parts.append(
            each + (f"at least {field.min}" if field.max is None else f"at most {field.max}")
        )
    if field.dtypes:
        parts.append(f"{each}one of {describe_dtypes(field)}")
    if field.zero_code is not None:
        parts.append(f"a named size that is bound to 0 becomes {field.zero_code}")
    if copies := field.type.from_int or (field.type.element and field.type.element.from_int):
        parts.append(f"a lone integer stands for a list of {copies}")
    return " ".join(map(sentence, filter(None, [*parts, describe_versions(field.versions)])))


def describe_field(field: Field) -> str:
    """Its description, and then its bounds."""
    return join_sentences(field.doc, describe_bounds(field))


def describe_input(item: Input) -> str:
    """Such as `An optional tensor of dtype float.`"""
    kinds = ["optional value" if kind == "optional" else kind for kind in item.kinds]
    form = {
        InputKind.TENSOR: either(kinds),
        InputKind.TUPLE: f"tuple of {either([kind + 's' for kind in kinds])}",
        InputKind.ANY: "tensor or tuple",
        InputKind.FUNCTION: "function",
    }[item.kind]
    form = (
        "optional " * item.optional
        + form
        + f" of dtype {describe_dtypes(item)}" * bool(item.dtypes)
    )
    parts = [f"{'an' if form.startswith('o') else 'a'} {form}", describe_versions(item.versions)]
    return " ".join(map(sentence, filter(None, parts)))


def describe_output(output: Output) -> str:
    """Such as `Optional. Since version 2.`, or nothing."""
    parts = [
        "optional" * output.optional,
        "any number of results" * output.is_tuple,
        f"may reuse the memory of {output.aliases}" * bool(output.aliases),
        describe_versions(output.versions),
    ]
    return " ".join(map(sentence, filter(None, parts)))


def join_sentences(doc: str, extra: str) -> str:
    """`extra` after `doc`; in a paragraph of its own when `doc` may end in a list or in code."""
    return ("\n\n" if "\n" in doc else " ").join(filter(None, (doc, extra)))


def python_literal(value: Value, type_: FieldType) -> str:
    """The value as a Python programmer would pass it."""
    leaf = type_.innermost
    if isinstance(value, tuple):
        return f"[{', '.join(python_literal(item, leaf) for item in value)}]"
    if isinstance(value, StructValue) and leaf.struct:
        types = {field.name: field.type for field in leaf.struct.fields}
        items = (f"{python_name(k)}={python_literal(v, types[k])}" for k, v in value.items)
        return f"{leaf.struct.name}({', '.join(items)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if leaf.kind is Kind.DIM and value == UNKNOWN_DIM:
        return "UNKNOWN"
    text = repr(value)
    return text.replace("'", '"') if '"' not in text else text


def wrap_text(text: str, width: int, indent: str = "") -> list[str]:
    """Printable lines, of which `indent` hangs all but the first.

    Lines that fit stay as they are. What overflows one joins the next line of its paragraph.
    """
    lines: list[str] = []
    overflowed = in_code = False
    for raw in text.expandtabs(4).splitlines():
        line = raw if raw.isprintable() else "".join(c if c.isprintable() else " " for c in raw)
        in_code ^= line.startswith("```")
        if overflowed and not in_code and _GOES_ON.match(line):
            line = f"{lines.pop()} {line}".rstrip()
        else:
            line = ((indent if lines else "") + line).rstrip()
        overflowed = len(line) > width
        if not overflowed:
            lines.append(line)
            continue
        margin = line[: len(line) - len(line.lstrip())][: width // 2]
        lines += textwrap.wrap(
            line,
            width,
            subsequent_indent=margin or indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
    return lines
