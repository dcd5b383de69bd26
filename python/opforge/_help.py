"""The names, signatures and docstrings of builders and attrs classes, made when asked for."""

from __future__ import annotations

import keyword

from opforge import _sets

TYPE_CHECKING = False
if TYPE_CHECKING:
    import inspect
    from collections.abc import Iterable

    from opforge._native import Attrs, Field, Op

ATTRS_MODULES = {name: f"opforge.{name}.attrs" for name in _sets.NAMES}
"""The module that holds the classes of each op set, for those that have one."""
ATTRS_MODULES[_sets.DEFAULT] = "opforge.attrs"

_INPUT_TYPES = {
    "Tensor": "Expr",
    "Tuple": "Expr | list[Expr]",
    "Any": "Expr | list[Expr]",
    "Function": "Expr",
}


def python_name(name: str) -> str:
    """A keyword takes a trailing underscore."""
    return name + "_" if keyword.iskeyword(name) else name


def class_name(type_key: str) -> str:
    """The module and name of a struct's class."""
    module, _, name = type_key.rpartition(".")
    return f"{ATTRS_MODULES.get(module.removesuffix('.attrs'), module)}.{python_name(name)}"


class _Text(str):
    """An annotation that prints without quotes."""

    def __repr__(self) -> str:
        return str(self)


def _field_type(field: Field) -> str:
    choices = " | ".join(map(repr, field.choices))
    return field.type.replace("enum", choices) if choices else field.type


def _signature(op: Op | None, fields: Iterable[Field]) -> inspect.Signature:
    from inspect import Parameter, Signature

    entries: list[tuple[str, str, object]] = []
    arguments = op.arguments if op else ()
    for place, argument in enumerate(arguments):
        annotation = _INPUT_TYPES[argument.type_info] + " | None" * argument.optional
        is_last = all(later.optional for later in arguments[place:])
        entries.append((argument.name, annotation, None if is_last else Parameter.empty))
    for field in fields:
        default = Parameter.empty if field.required else field.default
        entries.append((field.name, _field_type(field), default))

    # Python's syntax has no required positional parameter after an optional one.
    parameters, seen_default, by_keyword = [], False, False
    for name, annotation, default in entries:
        by_keyword = by_keyword or (seen_default and default is Parameter.empty)
        seen_default = seen_default or default is not Parameter.empty
        kind = Parameter.KEYWORD_ONLY if by_keyword else Parameter.POSITIONAL_OR_KEYWORD
        parameters.append(
            Parameter(python_name(name), kind, default=default, annotation=_Text(annotation))
        )
    return Signature(parameters, return_annotation=_Text("Call") if op else Signature.empty)


class ClassSignature:
    """The `__signature__` of an attrs class, which spares importing `inspect` until it is read."""

    def __get__(self, instance: object, owner: type[Attrs]) -> inspect.Signature:
        return _signature(None, owner.fields())


def _used_fields(op: Op) -> list[Field]:
    fields = op.attrs_type.fields() if op.attrs_type else ()
    return [field for field in fields if field.name not in op.unused_fields]


def builder_name(op: Op) -> str:
    return python_name(op.name.rpartition(".")[2])


def builder_signature(op: Op) -> inspect.Signature:
    return _signature(op, _used_fields(op))


def _limits(field: Field) -> str:
    limits = [f"at least {field.min}"] * (field.min is not None)
    limits += [f"at most {field.max}"] * (field.max is not None)
    limits += ["length " + " or ".join(map(str, field.lengths))] * bool(field.lengths)
    return f" ({', '.join(limits)})" if limits else ""


def builder_doc(op: Op) -> str:
    entries = [(python_name(argument.name), argument.description) for argument in op.arguments]
    entries += [(python_name(field.name) + _limits(field), field.doc) for field in _used_fields(op)]
    lines = [op.description.strip(), "", "Args:"] if entries else [op.description.strip()]
    for head, text in entries:
        text = text.strip().replace("\n", "\n        ")
        lines.append(f"    {head}: {text}")
    return "\n".join(lines)
