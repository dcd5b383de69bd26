"""The model as plain data, for `--emit json` and for users' templates. docs/model.md defines it."""

from __future__ import annotations

import base64
import json
import math
from typing import Any

from opforge_codegen import names
from opforge_codegen.checked import CheckedSet
from opforge_codegen.model import (
    Argument,
    CallSpec,
    ContainerSpec,
    Example,
    Field,
    FieldType,
    FunctionSpec,
    Input,
    ItemSpec,
    Op,
    OpSet,
    Output,
    ParameterSpec,
    Rewrite,
    SchemaFile,
    Struct,
    StructValue,
    TensorSpec,
    Versions,
)

FORMAT_VERSION = 1

Data = dict[str, Any]


def emit(checked: CheckedSet) -> dict[str, str]:
    text = json.dumps(as_data(checked.model), indent=1, ensure_ascii=False, allow_nan=False)
    return {f"{checked.model.name}.json": text + "\n"}


def as_data(op_set: OpSet) -> Data:
    files = op_set.files
    traits = op_set.traits | {t.trait.name: t.trait for op in op_set.forms for t in op.traits}
    return {
        "format_version": FORMAT_VERSION,
        "name": op_set.name,
        "version": op_set.version,
        "onnx_domain": op_set.name if op_set.onnx_domain is None else op_set.onnx_domain,
        "operators": dict(op_set.operators),
        "deps": [dep.name for dep in op_set.deps],
        "files": [_file(file) for file in files],
        "traits": [_field(trait) for trait in traits.values()],
        "structs": [_struct(struct) for struct in op_set.structs.values()],
        "imported_structs": [_struct(struct) for struct in op_set.imported_structs()],
        "ops": [_op(op) for op in op_set.ops.values()],
        "rewrites": [_rewrite(rewrite) for rewrite in op_set.rewrites.values()],
    }


def _file(file: SchemaFile) -> Data:
    return {
        "path": file.path,
        "stem": file.origin.stem,
        "functions": "\n".join(snippet.text for snippet in file.functions),
    }


def _struct(struct: Struct) -> Data:
    return {
        "name": struct.name,
        "type_key": struct.type_key,
        "python_name": names.python_name(struct.name),
        "cpp_name": names.cpp_struct(struct),
        "doc": struct.doc,
        "file": struct.origin.stem,
        "groups": [group.name for group in struct.groups],
        "fields": [_field(field) for field in struct.fields],
        "check": struct.check and struct.check.text,
        "former_names": list(struct.former_names),
    }


def _field(field: Field) -> Data:
    return {
        "name": field.name,
        "python_name": names.python_name(field.name),
        "cpp_name": names.cpp_name(field.name),
        "doc": field.doc,
        "type": _type(field.type),
        "required": field.required,
        "default": _value(field.default),
        "zero_code": field.zero_code,
        "min": _value(field.min),
        "max": _value(field.max),
        "lengths": list(field.lengths),
        "former_names": list(field.former_names),
        **_dtypes(field),
        **_versions(field.versions),
    }


def _versions(versions: Versions) -> Data:
    return {"since": versions.since, "until": versions.until}


def _dtypes(holder: Field | Input) -> Data:
    groups = [{"dtypes": list(g.dtypes), **_versions(g.versions)} for g in holder.dtype_versions]
    return {"dtypes": list(holder.dtypes), "dtype_versions": groups}


def _type(type_: FieldType) -> Data:
    choices = type_.enum.choices if type_.enum else ()
    return {
        "kind": type_.kind.name.lower(),
        "text": str(type_),
        "element": type_.element and _type(type_.element),
        "struct": type_.struct and type_.struct.type_key,
        "from_int": type_.from_int or None,
        "choices": [
            {
                "value": c.value,
                "cpp_name": names.cpp_enumerator(c.value),
                "doc": c.doc,
                **_versions(c.versions),
            }
            for c in choices
        ],
    }


def _op(op: Op) -> Data:
    return {
        "name": op.name,
        "python_name": ".".join(["ops", *names.python_builder(op)]),
        "cpp_name": "::".join(
            ["", names.cpp_namespace(op.origin.set_name), "ops", *names.cpp_builder(op)]
        ),
        "doc": op.doc,
        "file": op.origin.stem,
        "family": op.family,
        "support_level": op.support_level,
        "inputs": [_input(item) for item in op.inputs],
        "outputs": [_output(output) for output in op.outputs],
        "attrs": op.attrs and op.attrs.type_key,
        "fields": [_field(field) for field in op.fields],
        "unused": list(op.unused),
        "traits": {item.trait.name: _value(item.value) for item in op.traits},
        "rule": op.rule and op.rule.text,
        "cpp_rule": op.cpp_rule,
        "elements": op.elements and op.elements.text,
        "effects": op.effects if isinstance(op.effects, bool) else op.effects.text,
        "commutative": op.commutative,
        "kernel": op.kernel,
        "body": op.body and op.body.text,
        "examples": [_example(example) for example in op.examples],
        "former_names": list(op.former_names),
        **_versions(op.versions),
        "earlier": [_op(form) for form in op.earlier],
        "downgrade": op.downgrade and op.downgrade.text,
    }


def _rewrite(rewrite: Rewrite) -> Data:
    examples = [
        {"given": {g.name: g.text.text for g in e.given}, "applies": e.applies, "doc": e.doc}
        for e in rewrite.examples
    ]
    return {
        "name": rewrite.name,
        "doc": rewrite.doc,
        "file": rewrite.origin.stem,
        "simplifies": rewrite.simplifies,
        "each": [{name: op.text for name, op in row.items()} for row in rewrite.each],
        "match": rewrite.match.text,
        "replace": rewrite.replace.text,
        "examples": examples,
    }


def _input(item: Input) -> Data:
    return {
        "name": item.name,
        "python_name": names.python_name(item.name),
        "doc": item.doc,
        "kind": item.kind.value,
        "kinds": list(item.kinds),
        "optional": item.optional,
        "like": item.like,
        **_dtypes(item),
        **_versions(item.versions),
    }


def _output(output: Output) -> Data:
    return {
        "name": output.name,
        "python_name": names.python_name(output.name),
        "doc": output.doc,
        "optional": output.optional,
        "tuple": output.is_tuple,
        "aliases": output.aliases,
        **_versions(output.versions),
    }


def _example(example: Example) -> Data:
    return {
        "call": example.call_text,
        "inputs": _value(example.inputs),
        "arguments": _value(example.arguments),
        "result_text": example.result_text,
        "result": _value(example.result),
        "error": example.error,
        "doc": example.doc,
    }


def _value(value: Argument | complex | tuple[Argument | complex, ...]) -> object:
    match value:
        case tuple():
            return [_value(item) for item in value]
        case dict():
            return {name: _value(item) for name, item in value.items()}
        case StructValue():
            return {name: _value(item) for name, item in value.items}
        case TensorSpec():
            return {
                "shape": None if value.shape is None else list(value.shape),
                "dtype": value.dtype,
                "values": _value(value.values),
            }
        case ContainerSpec():
            return {value.kind: _value(value.element), "items": _value(value.items)}
        case FunctionSpec():
            return {"params": _value(dict(value.params)), "body": _value(value.body)}
        case ParameterSpec():
            return {"param": value.name}
        case CallSpec():
            parts = {"inputs": _value(value.inputs), "arguments": _value(value.arguments)}
            return {"op": value.op.name, **parts}
        case ItemSpec():
            return {"tuple": _value(value.source), "index": value.index}
        case complex():
            return {"real": _value(value.real), "imag": _value(value.imag)}
        case bytes():
            return base64.b64encode(value).decode()
        case float() if not math.isfinite(value):
            return str(value)
    return value
