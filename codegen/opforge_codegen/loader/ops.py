"""Reads ops, with the keys of their families merged in."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from opforge_codegen import limits
from opforge_codegen.diagnostics import Diagnostics, Snippet, suggest
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader.fields import read_former_names
from opforge_codegen.loader.index import Entry, Index
from opforge_codegen.loader.nodes import Mapping, Scalar, is_null
from opforge_codegen.loader.scalars import as_code, as_flag, as_integer
from opforge_codegen.loader.signatures import SignatureReader
from opforge_codegen.loader.structs import Definitions
from opforge_codegen.loader.validate import is_blank
from opforge_codegen.loader.values import BadValue, read_value
from opforge_codegen.loader.versions import VersionReader
from opforge_codegen.model import Op, Struct, TraitValue, Versions


class OpReader:
    def __init__(
        self,
        index: Index,
        definitions: Definitions,
        versions: VersionReader,
        diagnostics: Diagnostics,
    ) -> None:
        self._index = index
        self._definitions = definitions
        self._versions = versions
        self._signatures = SignatureReader(versions, diagnostics)
        self._diagnostics = diagnostics
        self._error = diagnostics.error
        self._snippets: dict[Scalar | None, Snippet | None] = {}
        self.nodes: dict[Op, Mapping] = {}
        """What the schema says of each form itself, which is where its examples are."""

    def check_family(self, entry: Entry) -> None:
        """Checks the names in a family, which no op may use yet."""
        if node := self._with_families(entry):
            self._traits(node)
            self._signatures.inputs(node, entry.origin, self._versions.versions(node))
            if attrs := node.scalar("attrs"):
                self._definitions.find_struct(attrs)

    def read(self, entry: Entry) -> Op | None:
        """The op without its examples, or None if its code cannot be checked."""
        node = self._with_families(entry)
        if node is None:
            return None
        self._check_keys(entry, node)
        entries = self._earlier_entries(entry, node)
        versions = self._newest_versions(node, [versions for _, versions in entries])
        op = self._form(entry, node, versions, self._family_with_rule(entry))
        if op is None:
            return None
        earlier = [self._earlier_form(op, node, *pair) for pair in entries]
        if None in earlier:
            return None
        op = replace(op, earlier=tuple(filter(None, earlier)), former_names=read_former_names(node))
        self.nodes[op] = entry.node
        return op

    def _earlier_entries(self, op: Entry, node: Mapping) -> list[tuple[Entry, Versions]]:
        """Oldest first."""
        entries = []
        for key, value in node.mapping("earlier").entries.values():
            form = value if isinstance(value, Mapping) else Mapping(value.location)
            since, until = self._versions.version(key), self._versions.version(form.get("until"))
            if since and until and until <= since:
                message = f"'until' must be above {since}, the version that this form starts from"
                self._error(form.entries["until"][1].location, message)
            elif since and until:
                entries.append(
                    (Entry(op.name, key.location, form, op.origin), Versions(since, until))
                )
        entries.sort(key=lambda pair: pair[1].since)
        for (_, before), (entry, after) in pairwise(entries):
            if after.since in before:
                message = f"the form from version {before.since} lasts until {before.until}"
                self._error(entry.location, f"{message}, so no other can start in {after.since}")
        return entries

    def _newest_versions(self, node: Mapping, earlier: list[Versions]) -> Versions:
        """`since` may tell when the op came, or when its newest form did."""
        given = self._versions.versions(node)
        if not earlier:
            return given
        first, end = earlier[0].since, earlier[-1].until or 1
        if node.get("since") and given.since != first and given.since < end:
            message = f"the earlier forms run from version {first} until {end}, so 'since' cannot"
            self._error(node.entries["since"][1].location, f"{message} be {given.since}")
        versions = given & Versions(end)
        if versions.is_empty:
            message = f"'until' must be above {end}, where the earlier forms end"
            self._error(node.entries["until"][1].location, message)
            return Versions(end)
        return versions

    def _earlier_form(self, op: Op, node: Mapping, entry: Entry, versions: Versions) -> Op | None:
        own = self._with_families(entry)
        if own is None:
            return None
        merged = _merged(entry, [node, own])
        self._check_keys(entry, merged)
        relation = self._family_with_rule(entry) if "rule" in own.entries else op.relation
        form = self._form(entry, merged, versions, relation)
        if form is None:
            return None
        form = replace(form, is_earlier=True, downgrade=self._code(entry.node.scalar("downgrade")))
        self.nodes[form] = entry.node
        return form

    def _form(
        self, entry: Entry, node: Mapping, versions: Versions, relation: str | None
    ) -> Op | None:
        attrs_name = node.scalar("attrs")
        attrs = self._definitions.find_struct(attrs_name) if attrs_name else None
        inputs = self._signatures.inputs(node, entry.origin, versions)
        outputs = self._signatures.outputs(node, entry.origin)
        effects = as_flag(node.get("effects"))
        op = Op(
            entry.name,
            node.text("doc"),
            inputs or (),
            entry.origin,
            entry.location,
            attrs=attrs,
            support_level=as_integer(node.get("support_level")) or 10,
            traits=self._traits(node),
            rule=self._code(node.scalar("rule")),
            cpp_rule=node.mapping("rule").text("cpp") or None,
            relation=node.mapping("rule").text("cpp") or relation,
            kernel=node.text("kernel") or None,
            body=self._code(node.scalar("body")),
            family=node.text("family") or None,
            outputs=outputs or (),
            effects=(self._code(node.scalar("effects")) or False) if effects is None else effects,
            commutative=bool(as_flag(node.get("commutative"))),
            elements=self._code(node.scalar("elements")),
            versions=versions,
        )
        if inputs is None or outputs is None or (node.get("attrs") and not attrs):
            return None
        op = replace(op, unused=self._unused(entry, node, attrs))
        self._signatures.check(op, node)
        return op if self._names_are_distinct(op) and (op.rule or op.cpp_rule) else None

    def _code(self, node: Scalar | None) -> Snippet | None:
        if node not in self._snippets:
            self._snippets[node] = as_code(node, self._diagnostics)
        return self._snippets[node]

    def _family_with_rule(self, op: Entry) -> str | None:
        entry = op
        while "rule" not in entry.node.entries and (family := entry.node.scalar("family")):
            entry = self._index.sections["families"][family.text]
        return None if entry is op else entry.name

    def _with_families(self, entry: Entry) -> Mapping | None:
        families = self._index.sections["families"]
        chain = [entry]
        while reference := chain[-1].node.scalar("family"):
            family = families.get(reference.text)
            if family is None:
                self._index.report_unknown("family", reference, families)
            elif family in chain:
                self._error(reference.location, f"the family '{family.name}' extends itself")
            elif len(chain) > limits.TYPE_DEPTH:
                limit = limits.TYPE_DEPTH
                self._error(entry.location, f"families may extend {limit} levels deep at most")
            else:
                chain.append(family)
                continue
            return None

        return _merged(entry, [link.node for link in reversed(chain)])

    def _check_keys(self, entry: Entry, node: Mapping) -> None:
        unknown = [key for key in node.entries if key not in fmt.OP.keys | fmt.FORM.keys]
        for key in ("doc", "rule"):
            if is_blank(node.get(key)) and not any(suggest(other, [key]) for other in unknown):
                self._error(entry.location, f"op '{entry.name}' has no '{key}'")

    def _unused(self, op: Entry, node: Mapping, attrs: Struct | None) -> tuple[str, ...]:
        fields = [field.name for field in attrs.fields] if attrs else []
        given = node.scalars("unused")
        for name in given:
            if attrs is None:
                self._error(name.location, f"op '{op.name}' has no 'attrs', so no field is unused")
            elif name.text not in fields:
                hint = suggest(name.text, fields)
                self._error(name.location, f"{attrs.name} has no field '{name.text}'{hint}")
        names = {name.text for name in given}
        return tuple(field for field in fields if field in names)

    def _names_are_distinct(self, op: Op) -> bool:
        fields = {field.name for field in op.fields}
        repeated = [item for item in op.inputs if item.name in fields]
        for item in repeated:
            self._error(
                item.location,
                f"'{item.name}' is both an input of op '{op.name}' and a field of its attrs; "
                "rename one, or list the field under 'unused'",
            )
        return not repeated

    def _traits(self, node: Mapping) -> tuple[TraitValue, ...]:
        given = node.mapping("traits").entries
        values = {
            name: TraitValue(trait, trait.default)
            for name, trait in self._definitions.traits.items()
            if trait and not trait.required and name not in given
        }
        for name, (key, value) in given.items():
            trait = self._definitions.find_trait(key)
            if trait is None or is_null(value):
                continue
            try:
                values[name] = TraitValue(trait, read_value(value, trait))
            except BadValue as bad:
                self._error(bad.location, f"the trait '{name}' {bad.problem}")
        return tuple(values[name] for name in sorted(values))


def _merged(entry: Entry, nodes: list[Mapping]) -> Mapping:
    """The keys of all `nodes`, of which a later one wins. Traits are merged one by one."""
    merged, traits = Mapping(entry.node.location), Mapping(entry.node.location)
    for node in nodes:
        # A way of computing replaces the inherited ones, of either kind.
        if node.get("kernel") or node.get("body"):
            merged.entries.pop("kernel", None)
            merged.entries.pop("body", None)
        merged.entries.update(node.entries)
        traits.entries.update(node.mapping("traits").entries)
    merged.entries["traits"] = (Scalar(entry.location, "traits"), traits)
    return merged
