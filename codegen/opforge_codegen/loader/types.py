"""Parses the `type` of a field."""

from __future__ import annotations

import re
from collections.abc import Callable

from opforge_codegen import limits
from opforge_codegen.model import FieldType, Kind

_TOKEN = re.compile(r"\w+|\S")
_FORMS = "write T, list[T], T | None or int | list[int]"
_INT_OR_LIST = {FieldType(Kind.INT), FieldType(Kind.LIST, FieldType(Kind.INT))}


class BadType(Exception):
    pass


def parse_type(text: str, resolve: Callable[[str], FieldType]) -> FieldType:
    """The type that `text` spells. `resolve` gives the type of a name. Raises BadType."""
    tokens = ["", *reversed(_TOKEN.findall(text))]
    result = _union(tokens, resolve, 0)
    if tokens[-1]:
        raise BadType(f"unexpected '{tokens[-1]}' in this type; {_FORMS}")
    return result


def _union(tokens: list[str], resolve: Callable[[str], FieldType], depth: int) -> FieldType:
    if depth > limits.TYPE_DEPTH:
        raise BadType(f"a type may be nested {limits.TYPE_DEPTH} levels deep at most")
    terms = [_term(tokens, resolve, depth)]
    while _take(tokens, "|"):
        terms.append(_term(tokens, resolve, depth))
    types = [term for term in terms if term]
    if len(types) == 2 and set(types) == _INT_OR_LIST:
        result = FieldType(Kind.INT_OR_LIST)
    elif len(types) == 1:
        result = types[0]
    else:
        raise BadType("the only unions are T | None and int | list[int]")
    return FieldType(Kind.OPTIONAL, result) if None in terms else result


def _term(tokens: list[str], resolve: Callable[[str], FieldType], depth: int) -> FieldType | None:
    if not tokens[-1].isidentifier():
        raise BadType(f"this type is incomplete; {_FORMS}")
    name = tokens.pop()
    if not _take(tokens, "["):
        if name == "list":
            raise BadType("a list needs the type of its elements, as in list[int]")
        return None if name == "None" else resolve(name)
    if name != "list":
        raise BadType(f"there is no type {name}[...]; {_FORMS}")
    element = _union(tokens, resolve, depth + 1)
    if not _take(tokens, "]"):
        raise BadType(f"this type lacks a ']'; {_FORMS}")
    return FieldType(Kind.LIST, element)


def _take(tokens: list[str], token: str) -> bool:
    found = tokens[-1] == token
    if found:
        tokens.pop()
    return found
