"""Puts descriptions and code into Markdown, where neither can turn into HTML or break a page."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_CODE_OR_MARKUP = re.compile(
    r"""
    \\[\\`] | (?<!`)(`{1,8})(?!`).{1,1000}?(?<!`)\1(?!`) | <https?://[^\s<>"]+>  # These stay.
    | \\?<(?=[A-Za-z/!?]) | \\$  # The start of a tag, and a last backslash.
    """,
    re.VERBOSE,
)
_LINE = re.compile(r"\r\n|[\n\r]")


# As in Pandoc, so that the dollars of "$5 or $6" stay text.
FORMULA = r"(?<![\\$])(\$\$?)(?![\s$])((?:[^$\\`]|\\[^`]){1,2000}?)(?<!\s)\1(?![\d$])"
_NAME_IN_CODE = re.compile(r"(?<![`\[\\])`([\w.]+)(?:\(\))?`(?![`\]])")

Linker = Callable[[str], str | None]
"""Gives the page that a name in code should link to, if any."""


def text(description: str, linker: Linker | None = None) -> str:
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
            line = _prose(line, None if line.startswith("    ") else linker)
        lines.append(line)
    return "\n".join(lines + [fence] * bool(fence))


def first_paragraph(description: str) -> str:
    """On one line, for a table or a list."""
    paragraph = re.split(r"\n\s*\n|\n(?=\s*(?:[-*+] |\d+\. |```|~~~))", description, maxsplit=1)[0]
    return " ".join(paragraph.split())


def has_more(description: str) -> bool:
    return first_paragraph(description) != " ".join(description.split())


def inline(description: str, linker: Linker | None = None) -> str:
    """For a cell of a table, in which a formula must spell out its bars."""

    def without_bars(formula: re.Match[str]) -> str:
        return formula[0].replace("\\|", "\\Vert{}").replace("|", "\\vert{}")

    return _prose(re.sub(FORMULA, without_bars, first_paragraph(description)), linker)


def plain(words: str) -> str:
    """Text in which nothing is Markdown."""
    escaped = re.sub(r"[\\`*_\[\]]", r"\\\g<0>", " ".join(words.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace("$", "&#36;")


def _prose(line: str, linker: Linker | None) -> str:
    def replace(match: re.Match[str]) -> str:
        name = _NAME_IN_CODE.match(line, match.start()) if linker else None
        target = linker(name[1]) if linker and name and name.end() == match.end() else None
        return f"[{match[0]}]({target})" if target else _escape(match)

    return _CODE_OR_MARKUP.sub(replace, line)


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
