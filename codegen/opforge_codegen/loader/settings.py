"""Reads the keys that describe a whole op set, which any one of its files may give."""

from __future__ import annotations

from collections.abc import Sequence

from opforge_codegen import limits
from opforge_codegen.diagnostics import Diagnostics, suggest
from opforge_codegen.loader.nodes import Mapping, Scalar
from opforge_codegen.loader.scalars import as_integer
from opforge_codegen.model import OPERATORS, OpSet

_FIELDS_FOR_DIMS = {"dims": "list[dim]", "shape": "list[int]", "dtype": "dtype"}


class Settings:
    def __init__(self, documents: Sequence[Mapping], diagnostics: Diagnostics) -> None:
        self._error = diagnostics.error
        version = self._once(documents, "version")
        number = as_integer(version) if version else 1
        # After a bad version, no `since` is blamed for being too new.
        self.version = number if number and 1 <= number <= limits.VERSION else limits.VERSION
        domain = self._once(documents, "onnx_domain")
        self.onnx_domain = domain.text if domain else None
        if domain and not domain.text.isprintable():
            self._error(domain.location, "'onnx_domain' must be one line of printable text")
        tables = [document.mapping("operators") for document in documents]
        self._operators = {key: node for key in OPERATORS if (node := self._once(tables, key))}
        self.operators = tuple((key, node.text) for key, node in self._operators.items())

    def check_operators(self, op_set: OpSet, unreadable: set[str]) -> None:
        """`unreadable` names the ops that have errors of their own."""
        for key, node in self._operators.items():
            op, count = op_set.find_op(node.text), 1 if key == "negate" else 2
            if op is None and node.text not in unreadable:
                known = (name for visible in op_set.visible_sets() for name in visible.ops)
                self._error(node.location, f"unknown op '{node.text}'{suggest(node.text, known)}")
            elif op and key == "dims":
                fields = {field.name: str(field.type) for field in op.fields}
                if op.inputs or fields != _FIELDS_FOR_DIMS:
                    wanted = ", ".join(f"{name}: {kind}" for name, kind in _FIELDS_FOR_DIMS.items())
                    message = f"'{op.name}' must have no inputs, and just the fields {wanted}"
                    self._error(node.location, message)
            elif op and (
                len(op.inputs) < count
                or not all(item.optional for item in op.inputs[count:])
                or any(field.required for field in op.fields)
            ):
                message = f"'{op.name}' cannot be called with just the operands of {OPERATORS[key]}"
                self._error(node.location, message)

    def _once(self, mappings: Sequence[Mapping], key: str) -> Scalar | None:
        nodes = [node for mapping in mappings if (node := mapping.scalar(key))]
        for node in nodes[1:]:
            if node.text != nodes[0].text:
                message = f"'{key}' is {node.text!r} here, but {nodes[0].text!r} at"
                self._error(node.location, f"{message} {nodes[0].location}")
        return nodes[0] if nodes else None
