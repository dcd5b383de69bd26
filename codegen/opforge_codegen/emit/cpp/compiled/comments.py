"""Finds the comments that belong to each statement of a snippet."""

from __future__ import annotations

import io
import tokenize
from functools import cache

from opforge_codegen.diagnostics import Snippet


def of_statement(snippet: Snippet, first: int, last: int) -> list[str]:
    """The comments on the lines from `first` to `last`, and those that stand alone above them."""
    comments, code_lines = _read(snippet)
    while comments and first > 1 and first - 1 not in code_lines:
        first -= 1
    return [comments[line] for line in range(first, last + 1) if comments.get(line)]


@cache
def _read(snippet: Snippet) -> tuple[dict[int, str], set[int]]:
    """The comment of each line that has one, and the lines that hold code."""
    comments: dict[int, str] = {}
    code_lines: set[int] = set()
    if "#" in snippet.text:
        for token in tokenize.generate_tokens(io.StringIO(snippet.text).readline):
            if token.type == tokenize.COMMENT:
                comments[token.start[0]] = token.string.lstrip("#").strip()
            elif token.string.strip():
                code_lines.update(range(token.start[0], token.end[0] + 1))
    return comments, code_lines
