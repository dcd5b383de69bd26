"""Puts descriptions and code into Markdown, where neither can turn into HTML or break a page."""

from __future__ import annotations

import re
from collections.abc import Sequence

_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_CODE_OR_MARKUP = re.compile(
    r"""
    \\[\\`] | (?<!`)(`{1,8})(?!`).{1,1000}?(?<!`)\1(?!`) | <https?://[^\s<>"]+>  # These stay.
    | \\?<(?=[A-Za-z/!?]) | \\$  # The start of a tag, and a last backslash.
    """,
    re.VERBOSE,
)
_LINE = re.compile(r"\r\n|[\n\r]")


def text(description: str) -> str:
    """A description, with HTML tags made harmless outside code, and any open fence closed."""
    lines, fence = [], ""
    for line in _LINE.split(description):
        line = "".join(c if c.isprintable() or c == "\t" else " " for c in line)
        opening = _FENCE.match(line)
        if fence:
            fence = (
                "" if line.strip().startswith(fence) and not line.strip(" " + fence[0]) else fence
            )
        elif opening:
            fence = opening[1]
        else:
            line = _CODE_OR_MARKUP.sub(_escape, line)
        lines.append(line)
    return "\n".join(lines + [fence] * bool(fence))


def first_paragraph(description: str) -> str:
    """On one line, for a table or a list."""
    paragraph = re.split(r"\n\s*\n|\n(?=\s*(?:[-*+] |\d+\. |```|~~~))", description, maxsplit=1)[0]
    return " ".join(paragraph.split())


def has_more(description: str) -> bool:
    return first_paragraph(description) != " ".join(description.split())


def inline(description: str) -> str:
    return _CODE_OR_MARKUP.sub(_escape, first_paragraph(description))


def code(content: str) -> str:
    ticks = "`" * (_longest_ticks(content) + 1)
    padding = " " * ("`" in content)
    return f"{ticks}{padding}{' '.join(content.splitlines())}{padding}{ticks}"


def block(content: str, language: str) -> str:
    fence = "`" * max(3, _longest_ticks(content) + 1)
    return f"{fence}{language}\n{content.strip(chr(10)).rstrip()}\n{fence}"


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Columns that are empty in every row are left out."""
    shown = [i for i in range(len(headings)) if any(row[i] for row in rows)]
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        "| " + " | ".join(row[i].replace("|", "\\|") for i in shown) + " |" for row in lines
    )


def _escape(match: re.Match[str]) -> str:
    return {"<": "&lt;", "\\<": "&lt;", "\\": "\\\\"}.get(match[0], match[0])


def _longest_ticks(content: str) -> int:
    return max(map(len, re.findall("`+", content)), default=0)
