"""Lays out C++ as clang-format would, and keeps users' text from being read as code."""

from __future__ import annotations

import re
from collections.abc import Sequence

from opforge_codegen.emit.prose import COLUMNS, wrap_text

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]|(?<=\?)\?")
_WORD = re.compile(r"[^ \n]{1,60}[ \n]?|[ \n]")


def comment(text: str, indent: int = 0, hanging: str = "") -> str:
    """`text` as `//` lines."""
    lines = []
    for line in wrap_text(text, COLUMNS - indent - 3, hanging):
        # A backslash at the end, or its trigraph, would make the next line part of the comment.
        safe = line + " //" if line.endswith(("\\", "??/")) else line
        lines.append(f"{' ' * indent}// {safe}".rstrip())
    return "\n".join(lines)


def string_literal(text: str | bytes) -> str:
    if isinstance(text, bytes):
        return '"' + _NEEDS_ESCAPE.sub(_escape_byte, text.decode("latin-1")) + '"'
    return '"' + _NEEDS_ESCAPE.sub(_escape_character, text) + '"'


def long_string(text: str, column: int) -> str:
    """A literal that starts in `column`, continued on further lines if it is long."""
    whole, room = string_literal(text), COLUMNS - column - 2
    if len(whole) <= room:
        return whole
    pieces = [""]
    for word in _WORD.findall(text):
        if pieces[-1] and len(string_literal(pieces[-1] + word)) > room:
            pieces.append("")
        pieces[-1] += word
    return f"\n{' ' * column}".join(map(string_literal, pieces))


def fill(opening: str, items: Sequence[str], closing: str, indent: int = 0) -> str:
    """`opening`, the items with commas, and `closing`, with as many items on a line as fit."""
    margin = " " * indent
    line = f"{margin}{opening}{', '.join(items)}{closing}"
    if not items or (len(line) <= COLUMNS and "\n" not in line):
        return line
    words = [f"{item}," for item in items[:-1]] + [items[-1] + closing]
    column = indent + len(opening)
    lines = [margin + opening]
    if column + max(len(word.split("\n")[0]) for word in words) > COLUMNS:
        column = indent + 4
        lines = [lines[0].rstrip(), " " * column]
    lines[-1] += words[0]
    for word in words[1:]:
        if "\n" in word or "\n" in lines[-1] or len(lines[-1]) + 1 + len(word) > COLUMNS:
            lines.append(" " * column + word)
        else:
            lines[-1] += " " + word
    return "\n".join(lines)


def assignment(target: str, value: str, indent: int = 0) -> str:
    line = f"{' ' * indent}{target} = {value};"
    return line if len(line) <= COLUMNS else line.replace(" = ", f" =\n{' ' * (indent + 4)}", 1)


def _escape_character(match: re.Match[str]) -> str:
    character = match[0]
    if character.isprintable() and not character.isascii():
        return character
    return _ESCAPES.get(character) or "".join(f"\\{byte:03o}" for byte in character.encode())


def _escape_byte(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or f"\\{ord(match[0]):03o}"
