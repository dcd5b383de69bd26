"""Reads `since` and `until`, and lists of dtypes, whose entries may have them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from opforge_codegen import limits
from opforge_codegen.diagnostics import Diagnostics
from opforge_codegen.dtypes import DTYPE_CLASSES, DTYPES, expand
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader.index import Index
from opforge_codegen.loader.nodes import Mapping, Node, Scalar
from opforge_codegen.loader.scalars import as_integer
from opforge_codegen.loader.validate import unknown_word
from opforge_codegen.model import ALWAYS, DTypeVersions, Versions

# Dtypes and classes, each with the versions that allow it.
_Words = dict[str, Versions]


class VersionReader:
    """Knows the version of the set, and the dtype lists that it names."""

    def __init__(self, index: Index, newest: int, diagnostics: Diagnostics) -> None:
        self.newest = newest
        self._error = diagnostics.error
        self._entries = index.sections["dtypes"]
        self._lists: dict[str, _Words] = {}
        self._in_progress: list[str] = []
        for name, entry in self._entries.items():
            if name in fmt.DTYPE_WORDS:
                self._error(entry.location, f"'{name}' is already a dtype or a class of them")
            self._named(Scalar(entry.location, name))

    def version(self, node: Node | None) -> int | None:
        """A version that the set has had. Validation reports what is no version at all."""
        number = as_integer(node)
        if node is None or number is None or not 1 <= number <= limits.VERSION:
            return None
        if number > self.newest:
            hint = "raise the top-level 'version'"
            self._error(
                node.location, f"the op set is at version {self.newest}, not {number}; {hint}"
            )
            return None
        return number

    def versions(self, node: Mapping) -> Versions:
        versions = Versions(self.version(node.get("since")) or 1, self.version(node.get("until")))
        if versions.is_empty:
            message = f"'until' must be above {versions.since}, the version that it starts from"
            self._error(node.entries["until"][1].location, message)
            return ALWAYS
        return versions

    def dtypes(
        self, node: Mapping, within: Versions = ALWAYS
    ) -> tuple[tuple[str, ...], tuple[DTypeVersions, ...]]:
        """What `node`'s `dtype` allows in some version `within`, and what it does not in all.

        A dtype that is listed more than once is allowed only where every entry allows it.
        """
        words = self._words(node)
        members = _intersected((d, when) for word, when in words.items() for d in expand([word]))
        absent = {dtype for dtype, versions in members.items() if (versions & within).is_empty}
        if absent and len(absent) == len(members):
            message = f"none of these dtypes is allowed in version {within.since} of the op"
            self._error(node.entries["dtype"][1].location, message)
        allowed = [
            name
            for word in words
            for name in ([word] if absent.isdisjoint(expand([word])) else expand([word]))
            if name not in absent
        ]
        partly = defaultdict(list)
        for dtype, versions in members.items():
            if dtype not in absent and versions & within != within:
                partly[versions].append(dtype)
        limited = (DTypeVersions(tuple(dtypes), versions) for versions, dtypes in partly.items())
        return tuple(dict.fromkeys(allowed)), tuple(limited)

    def _words(self, node: Mapping) -> _Words:
        if (
            (given := node.get("dtype"))
            and not isinstance(given, Mapping)
            and not node.items("dtype")
        ):
            self._error(given.location, "'dtype' must allow at least one dtype")
        return _intersected(pair for item in node.items("dtype") for pair in self._item(item))

    def _item(self, item: Node) -> Iterator[tuple[str, Versions]]:
        if isinstance(item, Mapping):
            versions = self.versions(item)
            yield from ((word, when & versions) for word, when in self._words(item).items())
        elif isinstance(item, Scalar) and (item.text in DTYPES or item.text in DTYPE_CLASSES):
            yield item.text, ALWAYS
        elif isinstance(item, Scalar):
            yield from self._named(item).items()

    def _named(self, reference: Scalar) -> _Words:
        name = reference.text
        if name not in self._entries:
            known = fmt.Word("dtype", (*fmt.DTYPE_WORDS, *self._entries), fmt.DTYPE_ADVICE)
            self._error(reference.location, unknown_word(reference, known))
        elif name in self._in_progress:
            self._error(reference.location, f"the dtype list '{name}' contains itself")
        elif name not in self._lists and len(self._in_progress) > limits.TYPE_DEPTH:
            message = f"dtype lists may be nested {limits.TYPE_DEPTH} levels deep at most"
            self._error(reference.location, message)
        elif name not in self._lists:
            self._in_progress.append(name)
            self._lists[name] = self._words(self._entries[name].node)
            self._in_progress.pop()
        return self._lists.get(name, {})


def _intersected(pairs: Iterable[tuple[str, Versions]]) -> _Words:
    words: _Words = {}
    for word, versions in pairs:
        words[word] = words.get(word, ALWAYS) & versions
    return words
