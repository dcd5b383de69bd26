"""opforge's JSON: its layout, changes of schema, and files that are damaged."""

import codecs
import gzip
import json

import numpy as np
import pytest
import sample
from support import TESTDATA, VECTOR, assert_round_trips, function_of, refusal

import opforge as of
from opforge import ops

FUNCTION = function_of(lambda x: sample.ops.shift(ops.add(x, of.const([1.0, 2.0])), amount=3))
SAVED = """\
{"format":"opforge","version":2,"sets":[["relay",1],["sample",1]],"root":{"expr":6},
"types":[
["tensor","float32",[2]]],
"attrs":[
["sample.attrs.ShiftAttrs",{"amount":3,"wrap":true}]],
"nodes":[
["var","x0",0],
["op","sample.shift"],
["op","add"],
["constant",0],
["call",2,[0,3]],
["call",1,[4],0],
["function",[0],5,null,[]]],
"tensors":[
["float32",[2],"AACAPwAAAEA="]]}
"""


def changed(old, new, text=SAVED):
    assert old in text
    return text.replace(old, new)


def test_the_layout_is_fixed_and_holds_fields_at_their_default():
    assert of.to_json(FUNCTION) == SAVED


def test_a_file_of_version_1_keeps_its_meaning():
    module = of.load(TESTDATA / "version_1.json")
    of.assert_structural_equal(module, of.load(TESTDATA / "version_1.relay"))
    assert module["main"].body.span.source_name == "version_1.relay"
    assert of.infer_type(module)["main"].checked_type.ret_type == of.TensorType(["n", 2], "float32")


def test_former_names_load():
    old = changed("sample.shift", "sample.move")
    old = changed('ShiftAttrs",{"amount"', 'MoveAttrs",{"distance"', old)
    of.assert_structural_equal(of.from_json(old), FUNCTION)
    assert of.parse("sample.move(1, distance=3)").attrs == sample.attrs.ShiftAttrs(amount=3)


def test_spans_are_kept():
    parsed = of.parse("fn (%x: float32) {\n  exp(%x)\n}", "my file.relay")
    assert str(of.from_json(of.to_json(parsed)).body.span) == "my file.relay:2:3"


def test_an_inferred_module_loads_with_its_types():
    module = of.infer_type(of.parse("def @f(%x: int8) { %x } def @main(%y: int8) { @f(%y) }"))
    assert of.from_json(of.to_json(module))["main"].checked_type == module["main"].checked_type
    wrong = json.loads(of.to_json(module))
    next(node for node in wrong["nodes"] if node[0] == "global")[1] = "main2"
    wrong["root"]["module"].append(["main2", len(wrong["nodes"])])
    wrong["nodes"].append(["function", [], 0, None, []])
    assert "the stored type of 'main2' is" in refusal(of.from_json, json.dumps(wrong))


def test_a_module_whose_function_was_replaced_loads():
    module = of.infer_type(of.parse("def @f(%x: int8) { %x } def @main(%y: int8) { @f(%y) }"))
    assert_round_trips(module.with_function("f", of.parse("fn (%x: int8) { (%x,) }")))


def test_the_type_of_an_op_keeps_its_constraint():
    kept = of.from_json(of.to_json(of.Op.get("add").op_type))
    assert kept == of.Op.get("add").op_type
    assert len(kept.type_constraints) == 1
    assert "use JSON" in refusal(of.to_text, kept)


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + SAVED,
        codecs.BOM_UTF8 + SAVED.encode(),
        bytearray(SAVED.encode()),
        SAVED.replace("\n", " \t\r\n") + "\r\n\r\n",
        json.dumps(json.loads(SAVED), indent=4, sort_keys=True),
        SAVED.replace("nodes", "n\\u006fdes").replace("AAA", "A\\u0041A"),
    ],
    ids=["mark", "mark in bytes", "bytearray", "CRLF", "sorted", "escapes"],
)
def test_a_file_loads_as_people_save_it(variant):
    of.assert_structural_equal(of.from_json(variant), FUNCTION)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version":2', '"version":3', "format version 3, newer than version 2"),
        ('"version":2', '"version":"1"', "expected a format version"),
        ('"opforge"', '"onnx"', "not opforge's JSON"),
        ('"types"', '"extra":1,"types"', "unknown key 'extra'"),
        ('"types"', '"nodes":[],"types"', "'nodes' is given twice"),
        ('"wrap"', '"warp"', "warp"),
        ('"wrap":true', '"distance":3', "'distance' is given twice"),
        ('"amount":3', '"amount":-1', "amount must be"),
        ('"amount":3', '"amount":1.5', "amount must be"),
        ('"amount":3', '"amount":9223372036854775808', "does not fit in 64 bits"),
        ('"amount":3', '"amount":' + "9" * 40, "does not fit in 64 bits"),
        ('"amount":3', '"amount":' + "[" * 2000 + "]" * 2000, "nests more than 1000 deep"),
        ('"amount":3', '"amount":{"set":[]}', "unknown kind of value 'set'"),
        ('"amount":3', '"amount":3 4', "invalid JSON at line 5"),
        ('"amount":3', '"amount":NaN', "near 'NaN,"),
        ("true", "tru", "invalid JSON at line 5"),
        ("ShiftAttrs", "LostAttrs", "sample.attrs.LostAttrs"),
        ('["op","add"]', '["op","addd"]', "nodes[2]: "),
        ('["op","add"]', '["match","add"]', "unknown kind of node 'match'"),
        ("[0,3]", "[0,4]", "nodes[4]: index 4 is out of range, or makes a cycle"),
        ("[0,3]", "[0,5]", "nodes[4]: index 5 is out of range"),
        ("[0,3]", "[0,-1]", "index -1 is out of range"),
        ("[0,3]", "[0,2]", "can be called, but is not a value"),
        ("[0,3]]", "[0,3],0]", "attrs"),
        ('{"expr":6}', '{"expr":7}', "root: index 7"),
        ('{"expr":6}', '{"module":[["f",5]]}', "must be a Function, not a Call"),
        ('{"expr":6}', '{"module":[["f",6],["f",6]]}', "'f' is given twice"),
        ('[2],"AACA', '[3],"AACA', "takes 12 bytes, but 8 are stored"),
        ('[2],"AACA', '[1099511627776],"AACA', "takes 4398046511104 bytes, but 8 are stored"),
        ('[2],"AACA', '[4611686018427387904,4],"AACA', "tensors[0]: "),
        ('[2],"AACA', '["n"],"AACA', "tensors[0]: "),
        ('["float32",[2],"AACA', '["bool",[8],"AACA', "a byte other than 0 and 1"),
        ("AACAPw", "AA!APw", "is not base64"),
        ('"float32",[2]]]', '"float32",[3]]]', "add"),
        ('"float32",[2]]]', '"float32",[-2]]]', "types[0]: "),
        ('[2]]],\n"attrs"', '[2]],["tuple",[1]]],"attrs"', "types[1]: index 1 is out of range"),
        ('"tensors"', '"sources":["s"],"spans":[[9,0,1,1,0,0]],"tensors"', "spans[0]: "),
    ],
    ids=lambda text: text[:30],
)
def test_an_inconsistent_file_is_refused(old, new, message):
    assert message in refusal(of.from_json, changed(old, new))


def test_a_stored_type_that_is_wrong_is_refused():
    saved = changed('[2]]],\n"attrs"', '[2]],["tensor","int8",[2]]],"attrs"')
    assert "declared as int8[2]" in refusal(of.from_json, changed("5,null", "5,1", saved))


def test_every_truncation_is_refused():
    for end in range(len(SAVED) - 1):
        assert "invalid JSON" in refusal(of.from_json, SAVED[:end])


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (gzip.compress(SAVED.encode()), "compressed with gzip"),
        (SAVED.encode("utf-16"), "UTF-16"),
        (SAVED.encode().replace(b"x0", b"\xe9"), "UTF-8"),
        (SAVED + SAVED, "invalid JSON"),
        ("5", "must start with '{'"),
        ((TESTDATA / "tvm_0.16" / "generic.json").read_text(), "this is Relay's JSON"),
        (None, "must be a str or bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_other_contents_are_named(contents, message):
    assert message in refusal(of.from_json, contents)


def test_a_name_that_is_not_utf8_survives():
    saved = changed('"x0"', '{"str":"gP8="}')
    assert of.to_json(of.from_json(saved)) == saved
    assert '%"\\x80\\xFF"' in of.to_text(of.parse(of.to_text(of.from_json(saved))))


def test_only_what_can_be_saved_is_taken():
    assert "a Module, an expression, a type or attrs" in refusal(of.to_json, np.zeros(2))
    assert of.from_json(of.to_json(VECTOR)) == VECTOR
