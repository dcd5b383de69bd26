"""The JSON Schema of a schema file, made from the description that drives the loader."""

from __future__ import annotations

from typing import Any

from opforge_codegen import limits
from opforge_codegen.loader import format as fmt

Schema = dict[str, Any]

# The loader reads a scalar by the type that it expects, so `doc: 5` and `choices: [on]` are text.
_ANY_SCALAR = ["string", "number", "boolean", "null"]


def json_schema() -> Schema:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "opforge schema file",
        **_convert(fmt.DOCUMENT),
    }


def _convert(shape: fmt.Shape) -> Schema:
    match shape:
        case fmt.Text(suggestions=()):
            return {"type": _ANY_SCALAR}
        case fmt.Text():
            return {"type": "string", "examples": list(shape.suggestions)}
        case fmt.Name():
            return {"type": ["string", "boolean"], **_name(shape)}
        case fmt.Word():
            return {"enum": list(shape.choices)}
        case fmt.Flag():
            return {"enum": [True, False, *shape.others, "yes", "no", "on", "off"]}
        case fmt.Integer():
            return {"type": "integer", "minimum": shape.minimum, "maximum": shape.maximum}
        case fmt.Typed():
            return {}
        case fmt.ListOf():
            return {"type": "array", "items": _convert(shape.item)}
        case fmt.OneOf():
            return {"anyOf": [_convert(option) for option in shape.options]}
        case fmt.MapOf():
            names = {"propertyNames": _name(shape.name)} if isinstance(shape.name, fmt.Name) else {}
            if isinstance(shape.name, fmt.Integer):
                names = {"propertyNames": {"pattern": "^[1-9][0-9]*$"}}
            return {
                "type": ["object", "null"],
                **names,
                "additionalProperties": _convert(shape.value),
            }
        case fmt.Record():
            required = [name for name, key in shape.keys.items() if key.required]
            return {
                "type": "object" if required else ["object", "null"],
                "properties": {name: _key(key) for name, key in shape.keys.items()},
                "required": required,
                "additionalProperties": False,
            }


def _name(shape: fmt.Name) -> Schema:
    return {
        "pattern": f"^{shape.pattern}$",
        "maxLength": limits.NAME_LENGTH,
        "patternErrorMessage": f"A name {shape.rule}.",
    }


def _key(key: fmt.Key) -> Schema:
    schema = _convert(key.shape)
    if schema and not key.required and "null" not in schema.get("type", ()):
        schema = {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]}
    return {"description": key.doc, "markdownDescription": key.doc, **schema}
