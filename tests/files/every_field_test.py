"""The faults of known_faults_test.py, ruled out for every field of every struct and every op."""

import json
import math
import struct
from random import Random

import pytest
from drawing import draw_attrs, draw_value
from support import FORMATS

import opforge as of

STRUCTS = [cls for cls in of.list_attrs_types() if cls is not of.DictAttrs]
each_struct = pytest.mark.parametrize("cls", STRUCTS, ids=lambda cls: cls.type_key)


def replaced(attrs, field, value):
    """None if the field's bounds or the struct's `check` refuse the value."""
    try:
        return attrs.replace(**{field.name: value})
    except of.InvalidValueError:
        return None


def differing_in(field, cls, random):
    """Two valid attrs that differ in this field alone, as Python sees it."""
    for _ in range(2000):
        first = draw_attrs(random, cls)
        value = draw_value(random, field, field.type, cls.type_key.partition(".")[0])
        second = replaced(first, field, value)
        if second is not None and len({shown(field, attrs) for attrs in (first, second)}) == 2:
            return first, second
    raise AssertionError(f"found no two values of {field.name}")


def shown(field, attrs):
    return repr(of.field_values(attrs)[field.name])


@each_struct
def test_every_field_counts_and_is_saved(cls):
    random = Random(cls.type_key)
    for field in cls.fields():
        first, second = differing_in(field, cls, random)
        assert first != second and hash(first) != hash(second), field.name
        for copy in FORMATS.values():
            assert copy(first) == first and copy(second) == second, field.name


@each_struct
def test_floats_compare_by_their_bits_with_every_nan_alike(cls):
    attrs = draw_attrs(Random(cls.type_key), cls)
    (other_nan,) = struct.unpack("<d", struct.pack("<Q", 0xFFF8000000000123))
    for field in cls.fields():
        if field.type in ("float", "float | None"):
            nan, other, tiny, zero = (
                replaced(attrs, field, value) for value in (math.nan, other_nan, 1e-10, 0)
            )
            assert nan == other and hash(nan) == hash(other), field.name
            assert tiny is None or tiny != zero, field.name


@each_struct
def test_a_file_may_lack_any_field_that_has_a_default(cls):
    random = Random(cls.type_key)
    for field in cls.fields():
        attrs = draw_attrs(random, cls)
        saved = json.loads(of.to_json(attrs))
        del saved["attrs"][saved["root"]["attrs"]][1][field.name]
        expected = None if field.required else replaced(attrs, field, field.default)
        if expected is None:
            with pytest.raises(of.Error, match=cls.__name__):
                of.from_json(json.dumps(saved))
        else:
            assert of.from_json(json.dumps(saved)) == expected, field.name


def test_a_file_may_lack_the_attrs_of_an_op_that_has_gained_some():
    x = of.Var("x")
    function = of.Function([x], of.ops.nn.softmax(x))
    saved = json.loads(of.to_json(function))
    del saved["attrs"]
    saved["nodes"] = [node[:3] if node[0] == "call" else node for node in saved["nodes"]]
    assert of.structural_equal(of.from_json(json.dumps(saved)), function)


def test_the_attrs_of_every_op_are_of_its_own_class():
    random = Random(0)
    for op in of.Op.list():
        if op.attrs_type and op.num_inputs:
            inputs = [of.Var("x") for _ in range(op.num_inputs)]
            attrs = of.Call(op, inputs, draw_attrs(random, op.attrs_type)).attrs
            assert type(attrs) is op.attrs_type is of.get_attrs_type(op.attrs_type_key), op
            stranger = random.choice([cls for cls in STRUCTS if cls is not op.attrs_type])
            with pytest.raises(of.WrongTypeError, match=stranger.__name__):
                of.Call(op, inputs, draw_attrs(random, stranger))
