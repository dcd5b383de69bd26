"""Reads schema files into the model, and reports every mistake that is not in a rule."""

from __future__ import annotations

import keyword
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from opforge_codegen.diagnostics import Diagnostics, Location, Snippet, Source, UsageError
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader.clashes import check_file_names, check_names
from opforge_codegen.loader.examples import with_examples
from opforge_codegen.loader.files import SchemaPath, find_files, read_text
from opforge_codegen.loader.index import Index
from opforge_codegen.loader.nodes import Mapping
from opforge_codegen.loader.ops import OpReader
from opforge_codegen.loader.rewrites import read_rewrite
from opforge_codegen.loader.scalars import as_code
from opforge_codegen.loader.settings import Settings
from opforge_codegen.loader.structs import Definitions
from opforge_codegen.loader.uses import read_uses
from opforge_codegen.loader.validate import name_problem, validate_document
from opforge_codegen.loader.versions import VersionReader
from opforge_codegen.loader.yaml_reader import read_documents
from opforge_codegen.model import Group, Op, OpSet, Origin, Rewrite, SchemaFile, Struct

_Defined = TypeVar("_Defined", Struct, Group, Op, Rewrite)


@dataclass(frozen=True)
class _File:
    """`documents` is None when the file is not YAML."""

    path: SchemaPath
    source: Source
    documents: list[Mapping] | None


class SetReader:
    """Parses the files of one op set, which tells its name; `resolve` then gives the model."""

    def __init__(self, paths: Sequence[Path], name: str | None, diagnostics: Diagnostics) -> None:
        self.diagnostics = diagnostics
        self.paths = paths
        self._files = [self._read_file(path) for path in find_files(paths)]
        self._index = Index(diagnostics)
        self.named_at: Location | None = None
        self.declared_name = self._declared_name(name)
        self.name = self.declared_name or _name_from_path(paths[0])
        documents = [document for file in self._files for document in file.documents or ()]
        self.uses = read_uses(documents, diagnostics)
        self.uses_at = self.uses[0].location if self.uses else Location(self._files[0].source)
        self.also_uses: Sequence[str] = ()
        """The sets that --dep added when its package was built."""

    @property
    def has_every_function(self) -> bool:
        """False when a broken file may define functions, so that checking rules would mislead."""
        return not self._index.lost_functions

    def resolve(
        self,
        deps: tuple[OpSet, ...],
        *,
        examples: bool,
        used_versions: dict[str, int],
        package: str,
    ) -> OpSet:
        """The model. Definitions that have errors may be missing from it."""
        index, diagnostics = self._index, self.diagnostics
        for file in self._files:
            if file.documents is None:
                index.add_unreadable(file.source)
            for document in file.documents or ():
                index.add(document, Origin(self.name, file.path.stem))

        settings = Settings([d for file in self._files for d in file.documents or ()], diagnostics)
        versions = VersionReader(index, settings.version, diagnostics)
        definitions = Definitions(index, deps, versions, diagnostics)
        reader = OpReader(index, definitions, versions, diagnostics)
        for family in index.sections["families"].values():
            reader.check_family(family)
        ops = [reader.read(entry) for entry in index.sections["ops"].values()]

        tables = (definitions.structs, definitions.groups, definitions.traits)
        is_whole = None not in ops and all(None not in table.values() for table in tables)
        assert is_whole or diagnostics.count, "a definition was left out without an error"

        structs_of = _by_file(definitions.structs.values())
        groups_of, ops_of = _by_file(definitions.groups.values()), _by_file(ops)
        rewrites_of = _by_file(
            read_rewrite(entry, diagnostics) for entry in index.sections["rewrites"].values()
        )
        traits = index.sections["traits"]
        files = tuple(
            SchemaFile(
                file.path.relative,
                Origin(self.name, stem := file.path.stem),
                functions=self._functions(file),
                traits=tuple(
                    trait
                    for name, trait in definitions.traits.items()
                    if trait and traits[name].origin.stem == stem
                ),
                groups=tuple(groups_of.pop(stem, ())),
                structs=tuple(structs_of.pop(stem, ())),
                ops=tuple(ops_of.pop(stem, ())),
                rewrites=tuple(rewrites_of.pop(stem, ())),
            )
            for file in self._files
        )
        op_set = OpSet(
            self.name,
            files,
            deps,
            settings.version,
            settings.onnx_domain,
            settings.operators,
            used_versions,
            package,
        )
        settings.check_operators(op_set, set(index.sections["ops"]))
        check_file_names(op_set, [Location(file.source) for file in self._files], diagnostics)
        check_names(op_set, diagnostics)
        return with_examples(op_set, reader.nodes, diagnostics) if examples else op_set

    def _read_file(self, path: SchemaPath) -> _File:
        source, text = read_text(path, self.diagnostics)
        documents = None if text is None else read_documents(source, text, self.diagnostics)
        if documents is None:
            return _File(path, source, None)
        for document in documents:
            validate_document(document, self.diagnostics)
        return _File(path, source, [d for d in documents if isinstance(d, Mapping)])

    def _functions(self, file: _File) -> tuple[Snippet, ...]:
        nodes = [node for d in file.documents or () if (node := d.scalar("functions"))]
        snippets = [as_code(node, self.diagnostics) for node in nodes]
        self._index.lost_functions |= None in snippets
        return tuple(filter(None, snippets))

    def _declared_name(self, given: str | None) -> str | None:
        if given is not None and (problem := _set_name_problem(given)):
            raise UsageError(problem)
        name = given
        for file in self._files:
            for node in filter(
                None, (document.scalar("name") for document in file.documents or ())
            ):
                if problem := _set_name_problem(node.text):
                    self.diagnostics.error(node.location, problem)
                elif name is None:
                    name, self.named_at = node.text, node.location
                elif node.text != name:
                    named_by = f"at {self.named_at}" if self.named_at else "on the command line"
                    message = f"this op set is named '{node.text}' here, but '{name}' {named_by}"
                    self.diagnostics.error(node.location, message)
        return name


def _set_name_problem(name: str) -> str | None:
    if keyword.iskeyword(name) or name in ("opforge", "opforge_codegen"):
        return f"an op set cannot be named '{name}', because Python could not import it"
    if name in sys.stdlib_module_names:
        return f"an op set cannot be named '{name}', which is a module of Python's own"
    return name_problem(name, fmt.SET_NAME)


def _name_from_path(path: Path) -> str:
    """A name for the commands that need none, such as `check`."""
    name = re.sub("[^a-z0-9]+", "_", path.resolve().stem.lower()).strip("_")
    return "unnamed" if _set_name_problem(name) else name


def _by_file(definitions: Iterable[_Defined | None]) -> dict[str, list[_Defined]]:
    by_stem = defaultdict(list)
    for definition in filter(None, definitions):
        by_stem[definition.origin.stem].append(definition)
    return by_stem
