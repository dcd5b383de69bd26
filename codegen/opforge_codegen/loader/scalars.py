"""Reads a scalar as the type that is expected of it. Each reader gives None for anything else."""

from __future__ import annotations

import ast
import math
import re
import warnings

from opforge_codegen.diagnostics import Diagnostics, Location, Snippet
from opforge_codegen.loader.nodes import Node, Scalar

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_DECIMAL = re.compile(r"[-+]?[0-9][0-9_]{0,400}")
_PREFIXED = re.compile(r"[-+]?0(x[0-9a-f_]{1,200}|o[0-7_]{1,200}|b[01_]{1,200})")
_FLOAT = re.compile(r"[-+]?([0-9][0-9_]*(\.[0-9_]*)?|\.[0-9][0-9_]*)(e[-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.?(inf|nan)")
_BLOCK_HEADER = re.compile(r"\|[-+0-9]*\s*(#.*)?$")


def _plain(node: Node | None) -> str:
    return node.text.lower() if isinstance(node, Scalar) and not node.style else ""


def as_flag(node: Node | None) -> bool | None:
    return _FLAGS.get(_plain(node))


def as_integer(node: Node | None) -> int | None:
    """As in YAML 1.2, a leading zero does not make a number octal."""
    text = _plain(node)
    if _DECIMAL.fullmatch(text):
        return int(text.replace("_", ""))
    digits = text.replace("_", "")
    return int(digits, 0) if _PREFIXED.fullmatch(digits) else None


def as_float(node: Node | None) -> float | None:
    text = _plain(node)
    if _NOT_FINITE.fullmatch(text):
        return math.nan if "nan" in text else float(text.replace(".", ""))
    if _FLOAT.fullmatch(text):
        number = float(text.replace("_", ""))
        return number if math.isfinite(number) else None
    integer = as_integer(node)
    return None if integer is None else float(integer)


def as_snippet(node: Scalar) -> Snippet:
    """The scalar's text, with the place of its first character."""
    source, line = node.location.source, node.location.line
    if node.style == "|":
        while line < node.last_line and not _BLOCK_HEADER.search(source.line(line)):
            line += 1
        for offset, text in enumerate(node.text.split("\n"), 1):
            if text.strip():
                indent = len(source.line(line + offset)) - len(text)
                return Snippet(node.text, Location(source, line + 1, max(indent, 0) + 1))
    # Searching skips an anchor, a tag or a quote, and fails when YAML has changed the text.
    start = node.location.column - 1
    column = source.line(line).find(node.text, start, start + len(node.text) + 100)
    if column < 0:
        return Snippet(node.text, node.location, verbatim=False)
    return Snippet(node.text, Location(source, line, column + 1))


def as_code(node: Scalar | None, diagnostics: Diagnostics) -> Snippet | None:
    """Code in the rule language, unless YAML has joined its lines."""
    if node is None:
        return None
    spans_lines = node.last_line > node.location.line
    if node.style == ">":
        problem = "'>' folds the lines of this code into one; write '|' to keep them"
    elif node.style != "|" and spans_lines and "\n" not in node.text and not _parses(node.text):
        problem = "YAML folds the lines of this code into one; start it with '|' to keep them"
    else:
        return as_snippet(node)
    diagnostics.error(node.location, problem)
    return None


def parse_python(text: str, mode: str) -> ast.AST:
    """`ast.parse`, with a SyntaxError as its only complaint."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text, mode=mode)
        except (RecursionError, MemoryError):
            raise SyntaxError("this is nested too deeply") from None
        except ValueError as error:
            raise SyntaxError(str(error)) from None


def _parses(text: str) -> bool:
    try:
        parse_python(text, "exec")
    except SyntaxError:
        return False
    return True
