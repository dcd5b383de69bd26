"""Reads ops, with the keys of their families merged in."""

from __future__ import annotations

from dataclasses import replace

from opforge_codegen import limits
from opforge_codegen.diagnostics import Diagnostics, Snippet, suggest
from opforge_codegen.loader import format as fmt
from opforge_codegen.loader.fields import read_former_names
from opforge_codegen.loader.index import Entry, Index, entries_of
from opforge_codegen.loader.nodes import Mapping, Scalar, is_null
from opforge_codegen.loader.scalars import as_code, as_flag, as_integer
from opforge_codegen.loader.structs import Definitions
from opforge_codegen.loader.validate import is_blank
from opforge_codegen.loader.values import BadValue, read_value
from opforge_codegen.model import Input, InputKind, Op, Struct, TraitValue


class OpReader:
    def __init__(self, index: Index, definitions: Definitions, diagnostics: Diagnostics) -> None:
        self._index = index
        self._definitions = definitions
        self._diagnostics = diagnostics
        self._error = diagnostics.error
        self._snippets: dict[Scalar | None, Snippet | None] = {}

    def check_family(self, entry: Entry) -> None:
        """Checks the names in a family, which no op may use yet."""
        if node := self._with_families(entry):
            self._traits(node)
            if attrs := node.scalar("attrs"):
                self._definitions.find_struct(attrs)

    def read(self, entry: Entry) -> Op | None:
        """The op without its examples, or None if its code cannot be checked."""
        node = self._with_families(entry)
        if node is None:
            return None
        self._check_keys(entry, node)
        attrs_name = node.scalar("attrs")
        attrs = self._definitions.find_struct(attrs_name) if attrs_name else None
        inputs = self._inputs(entry, node)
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
            relation=node.mapping("rule").text("cpp") or self._family_with_rule(entry),
            kernel=node.text("kernel") or None,
            body=self._code(node.scalar("body")),
            family=node.text("family") or None,
            former_names=read_former_names(node),
        )
        if inputs is None or (node.get("attrs") and not attrs):
            return None
        op = replace(op, unused=self._unused(entry, node, attrs))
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

        merged, traits = Mapping(entry.node.location), Mapping(entry.node.location)
        for link in reversed(chain):
            merged.entries.update(link.node.entries)
            traits.entries.update(link.node.mapping("traits").entries)
            # An op's own way of computing replaces its family's, of either kind.
            for given, other in (("kernel", "body"), ("body", "kernel")):
                if link.node.get(given) and other not in link.node.entries:
                    merged.entries.pop(other, None)
        merged.entries["traits"] = (Scalar(entry.location, "traits"), traits)
        return merged

    def _check_keys(self, entry: Entry, node: Mapping) -> None:
        unknown = [key for key in node.entries if key not in fmt.OP.keys]
        for key in ("doc", "rule"):
            if is_blank(node.get(key)) and not any(suggest(other, [key]) for other in unknown):
                self._error(entry.location, f"op '{entry.name}' has no '{key}'")
        if node.get("kernel") and node.get("body"):
            location = node.entries["body"][0].location
            self._error(location, "an op has a 'kernel' or a 'body', not both")

    def _inputs(self, op: Entry, node: Mapping) -> tuple[Input, ...] | None:
        entries = entries_of(node.mapping("inputs"), fmt.NAME, op.origin)
        if entries is None or node.is_misshapen("inputs"):
            return None
        inputs: list[Input] = []
        for entry in entries:
            kind = InputKind.TUPLE if as_flag(entry.node.get("tuple")) else InputKind.TENSOR
            current = Input(
                entry.name,
                entry.node.text("doc"),
                entry.location,
                kind=InputKind.ANY if entry.node.text("tuple") == "any" else kind,
                optional=bool(as_flag(entry.node.get("optional"))),
                dtypes=tuple(
                    d.text for d in entry.node.scalars("dtype") if d.text in fmt.DTYPE_WORDS
                ),
            )
            if (dtype := entry.node.get("dtype")) and not entry.node.items("dtype"):
                self._error(dtype.location, "'dtype' must allow at least one dtype")
            if inputs and inputs[-1].optional and not current.optional:
                self._error(
                    entry.location,
                    f"'{entry.name}' is required but follows the optional '{inputs[-1].name}'; "
                    "only the last inputs may be optional",
                )
            inputs.append(current)
        return tuple(inputs)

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
