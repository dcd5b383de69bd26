"""Holds the schema to the installed `onnx.defs`, at every opset."""

import numpy as np
import onnx
import pytest
from onnx_cases import OLDEST_OPSET, OP_NAMES, OP_SET, definition, dtype_name, dtypes_in

from opforge_codegen import dtypes
from opforge_codegen.model import InputKind, Kind

OPSETS = range(OLDEST_OPSET, onnx.defs.onnx_opset_version() + 1)
Option = onnx.defs.OpSchema.FormalParameterOption
ATTRIBUTE_TYPES = {
    Kind.INT: ["INT"],
    Kind.BOOL: ["INT"],
    Kind.DTYPE: ["INT"],
    Kind.FLOAT: ["FLOAT"],
    Kind.STR: ["STRING"],
    Kind.ENUM: ["STRING"],
    Kind.STRUCT: ["TYPE_PROTO"],
    Kind.EXPR: ["TENSOR", "SPARSE_TENSOR"],
}


def forms(name):
    """Each opset that has the op, with ONNX's definition and ours."""
    op = OP_SET.ops[f"onnx.{name}"]
    return [(n, schema, op.at(n)) for n in OPSETS if (schema := definition(name, n))]


def present(items, opset):
    return [item for item in items if opset in item.versions]


def allowed_dtypes(item, opset):
    absent = [entry for entry in item.dtype_versions if opset not in entry.versions]
    names = dtypes.expand(item.dtypes) or dtypes.DTYPES
    return set(names) - {name for entry in absent for name in dtypes.expand(entry.dtypes)}


def test_the_set_has_every_op_and_no_other():
    assert sorted(OP_SET.ops) == [f"onnx.{name}" for name in OP_NAMES]
    assert OP_SET.version == OPSETS[-1]


def test_nearly_every_rule_is_in_the_schema():
    in_cpp = {form.name for form in OP_SET.forms if form.cpp_rule}
    assert len(in_cpp) <= 0.03 * len(OP_NAMES)


def test_every_form_has_an_example_and_every_earlier_one_an_upgrade():
    assert [(form.name, form.since) for form in OP_SET.forms if not form.examples] == []
    stuck = [(form.name, form.since) for form in OP_SET.forms if form.is_earlier and not form.body]
    # This one scans a batch of padded sequences, which no later op does. It has a kernel instead.
    assert stuck == [("onnx.Scan", 8)]


@pytest.mark.parametrize("name", OP_NAMES)
def test_an_op_exists_in_the_same_opsets(name):
    op = OP_SET.ops[f"onnx.{name}"]
    assert [n for n in OPSETS if op.at(n)] == [n for n in OPSETS if definition(name, n)]


@pytest.mark.parametrize("name", OP_NAMES)
def test_inputs(name):
    for opset, schema, form in forms(name):
        ours = [item for item in present(form.inputs, opset) if item.kind is not InputKind.FUNCTION]
        assert [item.name for item in ours] == [item.name for item in schema.inputs], opset
        for item, theirs in zip(ours, schema.inputs, strict=True):
            where = f"{item.name} at opset {opset}"
            assert (item.kind is InputKind.TUPLE) == (theirs.option == Option.Variadic), where
            if theirs.option != Option.Variadic:
                assert item.optional == (theirs.option == Option.Optional), where
            wanted = set(map(dtype_name, dtypes_in(theirs.types)))
            assert allowed_dtypes(item, opset) == wanted, where
            kinds = {text.partition("(")[0].replace("seq", "sequence") for text in theirs.types}
            assert kinds <= set(item.kinds), where


@pytest.mark.parametrize("name", OP_NAMES)
def test_outputs(name):
    for opset, schema, form in forms(name):
        ours = present(form.outputs, opset)
        assert [item.name for item in ours] == [item.name for item in schema.outputs], opset
        for item, theirs in zip(ours, schema.outputs, strict=True):
            assert item.is_tuple == (theirs.option == Option.Variadic), (item.name, opset)
            assert not item.optional or theirs.option == Option.Optional, (item.name, opset)


def spelled_as_ours(attribute, kind):
    value = onnx.helper.get_attribute_value(attribute)
    if kind is Kind.DTYPE and value == onnx.TensorProto.UNDEFINED:
        return None
    convert = {Kind.DTYPE: dtype_name, Kind.STR: bytes.decode, Kind.ENUM: bytes.decode}.get(kind)
    if convert is None:
        return tuple(value) if isinstance(value, list) else value
    return tuple(map(convert, value)) if isinstance(value, list) else convert(value)


@pytest.mark.parametrize("name", OP_NAMES)
def test_attributes(name):
    for opset, schema, form in forms(name):
        fields = {field.name: field for field in present(form.fields, opset)}
        fields.pop("num_results", None)
        graphs = {item.name for item in form.inputs if item.kind is InputKind.FUNCTION}
        assert fields.keys() | graphs == schema.attributes.keys(), opset
        for field in fields.values():
            theirs, kind = schema.attributes[field.name], field.type.innermost.kind
            where = f"{field.name} at opset {opset}"
            plural = "S" if field.type.may_be_list else ""
            assert theirs.type.name in [word + plural for word in ATTRIBUTE_TYPES[kind]], where
            assert field.required == theirs.required, where
            if theirs.default_value.type:
                wanted = spelled_as_ours(theirs.default_value, kind)
                ours = float(np.float32(field.default)) if kind is Kind.FLOAT else field.default
                assert ours == wanted, where
