"""Turns YAML text into nodes.

The tree is built from PyYAML's events, because its composer recurses without a limit, lets an
alias contain itself and cannot bound what aliases expand to.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

import yaml

from opforge_codegen import limits
from opforge_codegen.diagnostics import Diagnostics, Location, Source
from opforge_codegen.loader.nodes import Mapping, Node, Scalar, Sequence, describe

_TOO_DEEP = f"YAML may be nested {limits.YAML_DEPTH} levels deep at most"
_STANDARD_TAG = re.compile(r"!|tag:yaml.org,2002:(str|int|float|bool|null|binary|seq|map|merge)")
_UNQUOTED_BRACKETS = re.compile(r"[{,]\s*\w+:\s*[^\s\"'\[{,][^\[{,]*\[")
_ODD_SPACE = re.compile(r" *(- )?([\w.]+:|-)?[\xa0\u2000-\u200a\u202f\u3000]")
_PROSE_LIKE_YAML = re.compile(r""" *(- )?(doc|error): +([\[{*&]|(["']).*\4 *[^\s#"'])""")
_CODE_WITHOUT_BAR = re.compile(r" *(rule|body|check|functions): *$")


class _Refusal(Exception):
    """Ends the reading of a file."""

    def __init__(self, location: Location, message: str) -> None:
        self.location = location
        self.message = message


@dataclass(slots=True)
class _Measured:
    """A node with its weight and depth once every alias in it is expanded."""

    node: Node
    weight: int
    depth: int


@dataclass(slots=True)
class _Open:
    """A collection whose end has not been read."""

    measured: _Measured
    anchor: str | None
    children: list[Node]


def read_documents(source: Source, text: str, diagnostics: Diagnostics) -> list[Node] | None:
    """The documents of a file, or None once the reason has been reported."""
    try:
        return _Composer(source, diagnostics).compose(text)
    except _Refusal as refusal:
        diagnostics.error(refusal.location, refusal.message)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        location = Location(source, mark.line + 1, mark.column + 1) if mark else Location(source)
        if "nesting depth" in str(error.problem):  # A newer libyaml looks ahead, and stops first.
            diagnostics.error(location, _TOO_DEEP)
        elif space := _find_odd_space(location):
            diagnostics.error(
                space, "YAML needs an ordinary space here, not a no-break or wide one"
            )
        elif cause := _find_unmarked_text(error, location):
            diagnostics.error(*cause)
        else:
            diagnostics.error(location, _explain(error, location))
    return None


class _Composer:
    def __init__(self, source: Source, diagnostics: Diagnostics) -> None:
        self._source = source
        self._diagnostics = diagnostics
        self._anchors: dict[str, _Measured] = {}
        self._open: list[_Open] = []
        self._documents: list[Node] = []
        self._expansion = 0

    def compose(self, text: str) -> list[Node]:
        for event in yaml.parse(text, Loader=yaml.CSafeLoader):
            if isinstance(event, yaml.ScalarEvent):
                self._scalar(event)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._start(event)
            elif isinstance(event, yaml.CollectionEndEvent):
                self._end()
            elif isinstance(event, yaml.AliasEvent):
                self._alias(event)
        return self._documents

    def _locate(self, event: yaml.Event) -> Location:
        mark = event.start_mark
        assert mark is not None
        return Location(self._source, mark.line + 1, mark.column + 1)

    def _scalar(self, event: yaml.ScalarEvent) -> None:
        assert event.end_mark is not None
        node = Scalar(self._locate(event), event.value, event.style or "", event.end_mark.line + 1)
        if event.tag:
            self._check_tag(event.tag, node)
            node.binary = event.tag.endswith(":binary")
            if event.tag.endswith(":str"):
                node.style = node.style or "'"
            elif event.tag.endswith((":int", ":float", ":bool", ":null")):
                node.style = ""
        self._add(_Measured(node, limits.NODE_WEIGHT + len(node.text), 0), event.anchor)

    def _start(self, event: yaml.CollectionStartEvent) -> None:
        location = self._locate(event)
        self._check_depth(1, location)
        node: Node = Sequence(location)
        if isinstance(event, yaml.MappingStartEvent):
            node = Mapping(location, in_braces=bool(event.flow_style))
        if event.tag:
            self._check_tag(event.tag, node)
        self._open.append(_Open(_Measured(node, limits.NODE_WEIGHT, 1), event.anchor, []))

    def _end(self) -> None:
        done = self._open.pop()
        node = done.measured.node
        if isinstance(node, Sequence):
            node.items = done.children
        elif isinstance(node, Mapping):
            self._fill(node, done.children)
        self._add(done.measured, done.anchor)

    def _alias(self, event: yaml.AliasEvent) -> None:
        location = self._locate(event)
        if any(parent.anchor == event.anchor for parent in self._open):
            raise _Refusal(location, f"the alias *{event.anchor} is inside its own anchor")
        target = self._anchors.get(event.anchor or "")
        if target is None:
            raise _Refusal(
                location,
                f"no anchor &{event.anchor} comes before this alias; "
                "text that starts with '*' needs quotes",
            )
        self._check_depth(target.depth, location)
        self._expansion += target.weight
        if self._expansion > limits.ALIAS_EXPANSION:
            limit = f"{limits.ALIAS_EXPANSION:,}"
            raise _Refusal(location, f"aliases expand this file by more than {limit} characters")
        self._add(target, None)

    def _add(self, child: _Measured, anchor: str | None) -> None:
        if anchor:
            self._anchors[anchor] = child
        if not self._open:
            self._documents.append(child.node)
            return
        parent = self._open[-1]
        parent.children.append(child.node)
        parent.measured.weight += child.weight
        if child.depth >= parent.measured.depth:
            parent.measured.depth = child.depth + 1

    def _fill(self, mapping: Mapping, children: list[Node]) -> None:
        """A mapping's own keys win over merged ones, and an earlier merge over a later one."""
        own: dict[str, Scalar] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Scalar):
                hint = "; text that starts with '{' or '[' needs quotes"
                self._diagnostics.error(key.location, f"a key cannot be {describe(key)}{hint}")
            elif key.text in own:
                message = f"'{key.text}' is given twice; the first is at {own[key.text].location}"
                self._diagnostics.error(key.location, message)
            elif key.text == "<<" and not key.style:
                own[key.text] = key
                self._merge(mapping, key, value)
            else:
                own[key.text] = key
                mapping.entries[key.text] = (key, value)

    def _merge(self, mapping: Mapping, key: Scalar, value: Node) -> None:
        for merged in value.items if isinstance(value, Sequence) else [value]:
            if not isinstance(merged, Mapping):
                message = f"'<<' merges mappings, not {describe(merged)}"
                self._diagnostics.error(key.location, message)
                continue
            for name, entry in merged.entries.items():
                mapping.entries.setdefault(name, entry)

    def _check_depth(self, added: int, location: Location) -> None:
        if len(self._open) + added > limits.YAML_DEPTH:
            raise _Refusal(location, _TOO_DEEP)

    def _check_tag(self, tag: str, node: Node) -> None:
        if not _STANDARD_TAG.fullmatch(tag):
            message = f"the tag '{tag}' has no meaning here; text that starts with '!' needs quotes"
            self._diagnostics.error(node.location, message)


def _find_odd_space(error: Location) -> Location | None:
    """Text that is copied from a web page has these, and libyaml stumbles a line later."""
    for number in (error.line - 1, error.line):
        if match := _ODD_SPACE.match(error.source.line(number)):
            return Location(error.source, number, match.end())
    return None


def _find_unmarked_text(
    error: yaml.MarkedYAMLError, location: Location
) -> tuple[Location, str] | None:
    """Prose or code that was read as YAML, which libyaml notices only further on."""
    source = location.source
    started = error.context_mark.line + 1 if error.context_mark else location.line
    for number in (started, location.line):
        if match := _PROSE_LIKE_YAML.match(source.line(number)):
            message = f"text that starts with {match[3][0]!r} needs quotes around all of it, or '|'"
            return Location(source, number, match.start(3) + 1), message
    # Each line that is indented less than those after it holds the place of the error.
    indent = math.inf
    for number in range(started if "simple key" in (error.context or "") else location.line, 0, -1):
        line = source.line(number)
        if line.strip() and (depth := len(line) - len(line.lstrip())) < indent:
            indent = depth
            if _CODE_WITHOUT_BAR.match(line) and _starts_code(source.line(number + 1)):
                return Location(source, number, len(line.rstrip()) + 1), "start this code with '|'"
    return None


def _starts_code(line: str) -> bool:
    """A field may be called `body` too, and a rule may be `cpp: Name`."""
    return not re.match(r"\s*(\w+:|[{#]|$)", line)


def _explain(error: yaml.MarkedYAMLError, location: Location) -> str:
    """Names the cause of the mistakes that people often make, where libyaml names the symptom."""
    line = location.source.line(location.line)
    problem = error.problem or "cannot read this"
    character = line[location.column - 1 : location.column]
    indentation = line[: len(line) - len(line.lstrip())]
    if "\t" in indentation or character == "\t":
        return "a tab cannot indent YAML; use spaces"
    if line.startswith("```"):
        return "this line is the fence of a Markdown code block, not YAML; remove it"
    if error.context == "while parsing a flow mapping" and _UNQUOTED_BRACKETS.search(line):
        return 'inside braces, a value with brackets needs quotes, as in {type: "list[int]"}'
    if problem.startswith("mapping values are not allowed"):
        return (
            "a value that holds ': ' needs quotes or a '|' block; or this key is indented wrongly"
        )
    if problem.startswith("found character that cannot start"):
        return f"a value that starts with '{character}' needs quotes"
    if error.context and error.context_mark:
        return f"invalid YAML: {problem}, {error.context} from line {error.context_mark.line + 1}"
    return f"invalid YAML: {problem}"
