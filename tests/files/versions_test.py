"""The versions of op sets that files record."""

import json
import pickle

import aged
import pytest
from support import TESTDATA, assert_round_trips, each_format, refusal

import opforge as of

OLD = """{"format":"opforge",%s,"root":{"module":[["main",3]]},
"types":[["tensor","int32",[]]],"attrs":[["aged.attrs.ScaleAttrs",{"doublings":3}]],
"nodes":[["var","x",0],["op","aged.scale"],["call",1,[0],0],["function",[0],2,null,[]]]}"""
MAIN = "def @main(%%x: int32) { %s }"
HEADER = '#[version = "0.0.5"]\n'
each_name = pytest.mark.parametrize("name", ["net.json", "net.relay"])


def parse(body, start=""):
    return of.parse(start + MAIN % body)


@each_name
@pytest.mark.parametrize(
    "load",
    [
        lambda: of.from_json(OLD % '"version":1'),
        lambda: of.from_json(OLD % '"version":2,"sets":[["aged",1]]'),
        lambda: parse("aged.scale(%x, doublings=3)", HEADER),
        lambda: parse("aged.scale(%x, doublings=3)", HEADER + "#[sets = {aged=1}]"),
    ],
)
def test_an_old_file_keeps_its_meaning_and_its_version(tmp_path, name, load):
    of.save(load(), tmp_path / name)
    for module in load(), of.load(tmp_path / name), of.parse(str(load())):
        assert of.evaluate(module, 5).item() == 40
        assert dict(module.versions) == {"aged": 1}


def test_a_default_is_that_of_the_version():
    assert of.evaluate(parse("aged.scale(%x)", HEADER), 5).item() == 10
    assert of.evaluate(parse("aged.scale(%x)", HEADER + "#[sets = {aged=2}]"), 5).item() == 5
    assert of.evaluate(parse("aged.scale(%x)"), 5).item() == 5


def test_the_version_is_written():
    call = aged.ops.scale(of.const(1))
    assert json.loads(of.to_json(call))["sets"] == [["aged", 2]]
    assert str(call).startswith(HEADER + "#[sets = {aged=2}]\naged.scale(1)")
    assert "#[sets = {relay=1}]" in of.to_text(of.ops.exp(1.0), defaults=True)


@each_name
def test_saving_upgrades_a_program_that_mixes_versions(tmp_path, name):
    mixed = parse("aged.fresh(aged.scale@1(%x, doublings=3))")
    of.save(mixed, tmp_path / name)
    of.assert_structural_equal(
        of.load(tmp_path / name), parse("aged.fresh(aged.scale(%x, factor=8))")
    )
    for copy in of.parse(str(mixed)), pickle.loads(pickle.dumps(mixed)):
        of.assert_structural_equal(copy, mixed)

    stuck = parse("aged.fresh(aged.gone@1(%x))")
    assert "aged.gone" in refusal(of.save, stuck, tmp_path / name)
    assert of.evaluate(of.load(tmp_path / name), 5).item() == -40


@pytest.mark.parametrize(
    ("sets", "op", "message"),
    [
        ({"aged": 3}, "aged.fresh", "version 3 of the op set aged, which is newer"),
        ({"aged": 3}, "aged.future", "version 3 of the op set aged, which is newer"),
        ({"aged": 1}, "aged.fresh", "has no aged.fresh; it came in version 2"),
        ({"aged": 2}, "aged.gone", "has no aged.gone; it ended in version 2"),
        ({"aged": 0}, "aged.fresh", "no version 0"),
        ({"npu": 1}, "quantize_rows", "import the package npu"),
        ({"npu": 1}, "negative", "import the package npu"),
    ],
)
def test_a_file_that_cannot_keep_its_meaning_is_refused(sets, op, message):
    saved = json.loads(of.to_json(aged.ops.fresh(of.const(1))))
    saved["sets"], saved["nodes"][0][1] = list(sets.items()), op
    assert message in refusal(of.from_json, json.dumps(saved))
    [(name, version)] = sets.items()
    assert message in refusal(parse, f"{op}(%x)", f"#[sets = {{{name}={version}}}]")


@each_format
def test_a_module_keeps_the_version_of_a_set_that_it_no_longer_uses(copy):
    module = copy(parse("negative(%x)", "#[sets = {npu=7, relay=1}]"))
    assert dict(module.versions) == {"npu": 7, "relay": 1}


def test_effects_keep_their_order_and_inputs_stay_left_out():
    module = parse("let %a = aged.log((), 1); %0 = aged.log(2, %x); (%0, aged.log((), 3), %0)")
    assert_round_trips(module)
    copy = of.parse(str(module))["main"].body
    assert copy.value.args[1].data.item() == 1
    assert copy.body.fields[0] is copy.body.fields[2]


@pytest.mark.parametrize("suffix", [".json", ".relay"])
def test_a_file_of_version_2_keeps_its_meaning(suffix):
    module = of.load(TESTDATA / f"version_2{suffix}")
    of.assert_structural_equal(module, of.load(TESTDATA / "version_2.relay"))
    assert dict(module.versions) == {"aged": 1}
    main = module["main"]
    assert [str(param.checked_type) for param in main.params] == [
        "int32[...]",
        "Optional[Sequence[int4[n]]]",
    ]
    call, words = main.body.fields
    assert (call.op.until, call.attrs.doublings) == (2, 3)
    assert words.data.tolist() == ["é", ""]
    assert '#{metadata={doc="Eight times."}, name="/scale", results=["y"]}' in str(module)
