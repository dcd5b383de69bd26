"""Words and literals that several outputs share."""

from __future__ import annotations

import math
import re
import textwrap

from opforge_codegen.model import (
    UNKNOWN_DIM,
    Field,
    FieldType,
    Input,
    InputKind,
    Kind,
    StructValue,
    Value,
)
from opforge_codegen.names import python_name

COLUMNS = 100

# The start of a line that opens no list, table, heading or code block of Markdown.
_GOES_ON = re.compile(r"(?!\d+[.)] )(\w|[(\"]|`[^`])")


def either(words: list[str]) -> str:
    """`a, b or c`."""
    return " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def describe_bounds(field: Field) -> str:
    """Such as `Length 2. Each at least 1.`, or nothing."""
    sentences = [f"Length {either([str(n) for n in field.lengths])}."] if field.lengths else []
    if field.min is not None and field.max is not None:
        bound = f"from {field.min} to {field.max}"
    elif field.min is not None or field.max is not None:
        bound = f"at least {field.min}" if field.max is None else f"at most {field.max}"
    else:
        return "".join(sentences)
    each = "each " * field.type.may_be_list
    return " ".join([*sentences, f"{each}{bound}.".capitalize()])


def describe_input(item: Input) -> str:
    """Such as `An optional tensor of dtype float.`"""
    form = {
        InputKind.TENSOR: "tensor",
        InputKind.TUPLE: "tuple of tensors",
        InputKind.ANY: "tensor or tuple",
    }[item.kind]
    dtypes = f" of dtype {either(list(item.dtypes))}" if item.dtypes else ""
    return f"{'An optional' if item.optional else 'A'} {form}{dtypes}."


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
