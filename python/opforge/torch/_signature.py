"""An op's signature in PyTorch's terms, and the way from its arguments back to ours."""

from __future__ import annotations

import functools
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import torch

from opforge import _native
from opforge._help import python_name
from opforge.errors import UnsupportedError

_SCALARS = {
    "int": "int",
    "int32": "int",
    "float": "float",
    "bool": "bool",
    "str": "str",
    "enum": "str",
    "dtype": "ScalarType",
    "dim": "SymInt",
}
_REQUIRED: Any = object()


def to_dtype(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def from_dtype(dtype: str) -> Any:
    if not hasattr(torch, dtype):
        raise UnsupportedError(f"PyTorch has no dtype {dtype}")
    return getattr(torch, dtype)


def map_items(convert: Callable[[Any], Any], value: Any) -> Any:
    """Converts a value or, at any depth, the items of a list. None stays."""
    if isinstance(value, list | tuple):
        return [map_items(convert, item) for item in value]
    return None if value is None else convert(value)


@dataclass(frozen=True)
class Parameter:
    """An input or a field. Each field of a nested struct has its own, such as `tile_rows`."""

    name: str
    type: str
    default: str | None
    # The names that lead to a field, and the type of its items in the schema.
    path: tuple[str, ...] = ()
    kind: str = ""


def _spell_type(type_: str) -> str | None:
    if type_.endswith(" | None"):
        inner, suffix = _spell_type(type_.removesuffix(" | None")), "?"
    elif type_.startswith("list["):
        inner, suffix = _spell_type(type_[len("list[") : -1]), "[]"
    else:
        return _SCALARS.get(type_)
    return inner and inner + suffix


def _spell_default(value: Any, type_: str) -> str | None:
    """None for a value that PyTorch's schemas cannot hold. `type_` is in their spelling."""
    if isinstance(value, tuple):
        if type_ not in ("int[]", "SymInt[]", "float[]", "bool[]"):
            return None
        items = [_spell_default(item, type_.removesuffix("[]")) or "" for item in value]
        return f"[{', '.join(items)}]" if all(items) else None
    if isinstance(value, str):
        if type_.startswith("ScalarType"):
            return value if hasattr(torch, value) else None
        return json.dumps(value) if value.isascii() and value.isprintable() else None
    if isinstance(value, float):
        is_normal = sys.float_info.min <= abs(value) <= sys.float_info.max
        return repr(value) if is_normal or value == 0 else None
    return repr(value) if value is None or isinstance(value, int) else None


def _find_struct(
    name: str, holder: type[_native.Attrs], default: Any
) -> type[_native.Attrs] | None:
    """A field's type gives only the name of its struct, which several sets may have."""
    if name in _SCALARS or not name.isidentifier():
        return None
    if isinstance(default, _native.Attrs):
        return type(default)
    found = {c.type_key: c for c in _native.list_attrs_types() if c.type_key.endswith(f".{name}")}
    own = found.get(f"{holder.type_key.rpartition('.')[0]}.{name}")
    if own is None and len(found) > 1:
        raise UnsupportedError(
            f"a required field holds one of {', '.join(found)}; give it a default"
        )
    return own or next(iter(found.values()), None)


class Signature:
    """How PyTorch calls one op. Making one raises UnsupportedError if PyTorch cannot call it."""

    def __init__(self, op: _native.Op, set_name: str) -> None:
        self.op = op
        self.namespace = set_name
        self.short_name = op.name.removeprefix(set_name + ".")
        self.name = python_name(self.short_name.replace(".", "_"))
        self.runner = _native.Runner(op, torch.Tensor.__dlpack_c_exchange_api__)
        # For each nested struct, innermost first: its class, and its value unless that is required.
        self._structs: dict[tuple[str, ...], tuple[type[_native.Attrs], Any]] = {}
        # The fields for which None stands for a default that PyTorch cannot spell.
        self._unspelt: set[str] = set()
        self.inputs = list(self._list_inputs())
        self.fields = list(self._list_fields(op.attrs_type, (), _REQUIRED)) if op.attrs_type else []
        self._field_names = [parameter.name for parameter in self.fields]
        names = [parameter.name for parameter in self.inputs] + self._field_names
        if len(set(names)) < len(names):
            raise UnsupportedError(f"two of its arguments {', '.join(names)} have one name")
        declared = op.attrs_type.fields() if op.attrs_type else ()
        # Whether the runner takes PyTorch's arguments as they are.
        self.is_direct = (
            self._field_names == [f.name for f in declared if f.name not in op.unused_fields]
            and not self._unspelt
            and all(field.kind != "dtype" for field in self.fields)
        )

        outputs = self.runner.outputs or ((False, False, -1),)
        self.results = [
            "Tensor[]" if is_tuple else "Tensor?" if optional else "Tensor"
            for is_tuple, optional, _ in outputs
        ]
        self.has_one_result = self.results == ["Tensor"]
        # From the position of an output to that of the input which it aliases.
        self.aliases = {
            i: aliased
            for i, (_, _, aliased) in enumerate(outputs)
            if aliased >= 0 and self.inputs[aliased].type == "Tensor"
        }
        self.names = [self.name, self.name + "_"] if self.aliases else [self.name]
        # The exporter cannot translate an op with effects, so such an op has a twin with none.
        self.exported_name = f"_{self.name}_for_onnx" if self.runner.may_have_effects else self.name

    def _list_inputs(self) -> Iterator[Parameter]:
        inputs = self.runner.inputs
        for i, (name, form, optional) in enumerate(inputs):
            if form == "other":
                raise UnsupportedError(f"its input {name} is no tensor")
            type_ = "Tensor" + "[]" * (form == "tuple") + "?" * optional
            may_be_left_out = all(later for _, _, later in inputs[i:])
            yield Parameter(python_name(name), type_, "None" if may_be_left_out else None)

    def _list_fields(
        self, struct: type[_native.Attrs], above: tuple[str, ...], defaults: Any
    ) -> Iterator[Parameter]:
        for field in struct.fields():
            if not above and field.name in self.op.unused_fields:
                continue
            path = (*above, field.name)
            if defaults is not _REQUIRED:
                default = getattr(defaults, python_name(field.name))
            else:
                default = _REQUIRED if field.required else field.default
            if nested := _find_struct(field.type, struct, default):
                yield from self._list_fields(nested, path, default)
                self._structs[path] = nested, default
            elif parameter := self._describe_field(field, path, default):
                yield parameter
            elif default is _REQUIRED:
                raise UnsupportedError(f"its field {'.'.join(path)} is of type {field.type}")

    def _describe_field(
        self, field: _native.Field, path: tuple[str, ...], default: Any
    ) -> Parameter | None:
        type_ = _spell_type(field.type)
        if type_ is None:
            return None
        name = python_name("_".join(path))
        kind = field.type.replace("list[", "").replace(" | None", "").rstrip("]")
        # PyTorch cannot parse a list as the default of an optional.
        if isinstance(default, tuple):
            type_ = type_.removesuffix("?")
        spelt = None if default is _REQUIRED else _spell_default(default, type_)
        if spelt is None and default is not _REQUIRED:
            if type_.endswith("?"):
                return None
            self._unspelt.add(name)
            type_, spelt = type_ + "?", "None"
        if len(path) == 1 and (count := self.runner.from_int.get(field.name)):
            type_ = type_.replace("[]", f"[{count}]")
        return Parameter(name, type_, spelt, path, kind)

    def overload(self, in_place: bool = False) -> Any:
        return getattr(getattr(torch.ops, self.namespace), self.names[in_place]).default

    def exported_overload(self) -> Any:
        """What `torch.onnx.export` sees of a call."""
        return getattr(getattr(torch.ops, self.namespace), self.exported_name).default

    def schema(self, in_place: bool = False) -> str:
        """What follows the name. In place, it changes the aliased inputs and returns the rest."""
        changed = set(self.aliases.values()) if in_place else set()
        parts: list[str] = []
        after_default = False
        for i, parameter in enumerate(self.inputs + self.fields):
            if after_default and parameter.default is None and "*" not in parts:
                parts.append("*")
            type_ = f"Tensor(a{i}!)" if i in changed else parameter.type
            default = "" if parameter.default is None else f"={parameter.default}"
            after_default = after_default or bool(default)
            parts.append(f"{type_} {parameter.name}{default}")
        results = [r for i, r in enumerate(self.results) if not (in_place and i in self.aliases)]
        returns = results[0] if len(results) == 1 else f"({', '.join(results)})"
        return f"({', '.join(parts)}) -> {returns}"

    def split(
        self, args: tuple[Any, ...], kwargs: Mapping[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The inputs of a call, and the fields that it gives, by the names of their parameters."""
        count = len(self.inputs)
        given = dict(zip(self._field_names, args[count:], strict=False), **kwargs)
        for name in self._unspelt:
            if given.get(name) is None:
                given.pop(name, None)
        return args[:count], given

    def to_fields(
        self, given: dict[str, Any], to_dim: Callable[[Any], Any] | None = None
    ) -> dict[str, Any]:
        """What `split` found, as the op's builder takes it."""
        if self.is_direct and to_dim is None:
            return given
        groups: dict[tuple[str, ...], dict[str, Any]] = {path: {} for path in ((), *self._structs)}
        for field in self.fields:
            if field.name in given:
                convert = {"dtype": to_dtype, "dim": to_dim}.get(field.kind)
                value = given[field.name]
                groups[field.path[:-1]][field.path[-1]] = (
                    map_items(convert, value) if convert else value
                )
        for path, (struct, default) in self._structs.items():
            make = struct if default is _REQUIRED else functools.partial(struct.replace, default)
            groups[path[:-1]][path[-1]] = make(**groups[path])
        return groups[()]

    def arrange(self, flat: Any) -> list[Any]:
        """One item for each output, from a result that is one tensor or a flat tuple."""
        items = list(flat) if isinstance(flat, tuple) else [flat]
        last = len(self.results) - 1
        if self.results[last] == "Tensor[]":
            items = [*items[:last], *[None] * (last - len(items)), items[last:]]
        if len(items) > len(self.results) or (isinstance(flat, tuple) and not self.op.outputs):
            raise UnsupportedError(f"{self.op.name} gives a tuple, so it must declare `outputs`")
        return items + [None] * (len(self.results) - len(items))

    def pack(self, outputs: list[Any], in_place: bool = False) -> Any:
        """The outputs as a kernel returns them."""
        if in_place:
            outputs = [output for i, output in enumerate(outputs) if i not in self.aliases]
        return outputs[0] if len(outputs) == 1 else tuple(outputs) or None

    def unpack(self, returned: Any) -> list[Any]:
        """The reverse of `pack`, for the form that is not in place."""
        return [returned] if len(self.results) == 1 else list(returned)
