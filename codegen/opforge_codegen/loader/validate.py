"""Reports where a document departs from the format: its keys, and the shapes of their values."""

from __future__ import annotations

import re
from collections.abc import Iterable

from opforge_codegen import limits
from opforge_codegen.diagnostics import Diagnostics, Location, suggest
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader.nodes import Mapping, Node, Scalar, Sequence, describe, is_null
from opforge_codegen.loader.scalars import as_flag, as_integer


def validate_document(document: Node, diagnostics: Diagnostics) -> None:
    _Validator(diagnostics).visit(document, fmt.DOCUMENT, "a schema file", document.location)


def name_problem(name: str, shape: fmt.Name) -> str | None:
    """Why `name` cannot be a name of this shape, if it cannot."""
    if len(name) > limits.NAME_LENGTH:
        return f"a name may have {limits.NAME_LENGTH} characters at most"
    if not re.fullmatch(shape.pattern, name):
        return f"{name!r} is not a valid name: a name {shape.rule}"
    return None


def unknown_word(node: Scalar, shape: fmt.Word) -> str:
    hint = _hint(node.text, shape.choices, shape.advice) or f"; use {', '.join(shape.choices)}"
    return f"unknown {shape.noun} {describe(node)}{hint}"


def _node_type(shape: fmt.Shape) -> type[Node]:
    if isinstance(shape, fmt.ListOf):
        return Sequence
    return Mapping if isinstance(shape, fmt.MapOf | fmt.Record) else Scalar


def _expected(shape: fmt.Shape) -> str:
    match shape:
        case fmt.OneOf():
            return " or ".join(map(_expected, shape.options))
        case fmt.ListOf():
            return "a list"
        case fmt.MapOf(name=fmt.Integer()):
            return f"a mapping from the first version of each {shape.noun} to its keys"
        case fmt.MapOf():
            return f"a mapping from each {shape.noun}'s name to its definition"
        case fmt.Record():
            return f"a mapping with keys such as '{next(iter(shape.keys))}'"
        case fmt.Integer():
            return f"an integer from {shape.minimum} to {shape.maximum}"
        case fmt.Flag():
            return " or ".join(("true", "false", *shape.others))
        case fmt.Name() | fmt.Word():
            return "a name"
    return "text"


class _Validator:
    def __init__(self, diagnostics: Diagnostics) -> None:
        self._error = diagnostics.error

    def visit(self, node: Node, shape: fmt.Shape, what: str, named_at: Location) -> None:
        """`what` is the node's name in messages, and `named_at` is the key that holds it."""
        match shape, node:
            case (fmt.Text(), Scalar()) | (fmt.Typed(), _):
                pass
            case fmt.Record(), Mapping():
                self._record(node, shape, what, named_at)
            case fmt.Record(), Scalar(is_null=True):
                self._record(Mapping(named_at), shape, what, named_at)
            case fmt.MapOf(), Mapping():
                for name, (key, value) in node.entries.items():
                    self.visit(key, shape.name, f"a key of {what}", key.location)
                    self.visit(value, shape.value, f"{shape.noun} '{name}'", key.location)
            case fmt.MapOf(), Scalar(is_null=True):
                pass
            case fmt.ListOf(), Sequence():
                for item in node.items:
                    self.visit(item, shape.item, f"an item of {what}", item.location)
            case fmt.Name(), Scalar():
                if problem := name_problem(node.text, shape):
                    self._error(node.location, problem)
            case fmt.Word(), Scalar():
                if node.text not in shape.choices:
                    self._error(node.location, unknown_word(node, shape))
            case fmt.Flag(), Scalar() if as_flag(node) is not None or node.text in shape.others:
                pass
            case fmt.Integer(), Scalar() if _in_range(as_integer(node), shape):
                pass
            case fmt.OneOf(), _ if fits := [
                s for s in shape.options if _node_type(s) is type(node)
            ]:
                self.visit(node, fits[0], what, named_at)
            case _:
                hint = "; text with brackets or ': ' needs quotes" * isinstance(shape, fmt.Text)
                message = f"{what} must be {_expected(shape)}, not {describe(node)}{hint}"
                self._error(node.location, message)

    def _record(self, node: Mapping, shape: fmt.Record, what: str, named_at: Location) -> None:
        misspelt = ""
        for name, (key, value) in node.entries.items():
            if name in shape.keys:
                if not is_null(value):
                    self.visit(value, shape.keys[name].shape, f"'{name}'", key.location)
                continue
            hint = _hint("doc" if name == "description" else name, shape.keys, shape.advice)
            misspelt += hint
            if node.in_braces and isinstance(value, Scalar) and not value.text and not value.style:
                hint = "; inside braces a comma ends a value, so text with one needs quotes"
                if ":" in name:
                    hint = "; a space must follow the colon"
            hint = hint or f"; the keys are {', '.join(shape.keys)}"
            self._error(key.location, f"unknown key {name!r} in {what}{hint}")
        for name, spec in shape.keys.items():
            if spec.required and is_blank(node.get(name)) and f"'{name}'" not in misspelt:
                self._error(named_at, f"{what} has no '{name}'")


def _hint(word: str, known: Iterable[str], advice: dict[str, str]) -> str:
    return f"; {advice[word]}" if word in advice else suggest(word, known)


def is_blank(node: Node | None) -> bool:
    return node is None or (isinstance(node, Scalar) and not node.text.strip())


def _in_range(number: int | None, shape: fmt.Integer) -> bool:
    return number is not None and shape.minimum <= number <= shape.maximum
