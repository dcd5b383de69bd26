"""Relay's JSON and parameter files: corners of the formats, and files that are damaged."""

import gzip
import struct

import numpy as np
import pytest
from relay_builder import RelayFile, nd_array, params_file
from support import refusal

import opforge as of
from opforge import attrs

ARRAY = nd_array(np.array([1, 2], "int32"))


def load(build, **options):
    file = RelayFile()
    return of.relay.load_json(file.json(build(file)), **options)


def test_boxed_numbers():
    def build(f):
        boxes = {"runtime.BoxInt": "-4", "runtime.BoxFloat": "0.5", "runtime.BoxBool": "true"}
        items = [f.add(kind, repr_str=text) for kind, text in boxes.items()]
        return f.function(f.constant(ARRAY), k=f.array(*items))

    assert repr(load(build).get_attribute("k")) == "(-4, 0.5, True)"


@pytest.mark.parametrize("dtype", ["", "void"])
def test_no_dtype(dtype):
    def build(f):
        return f.node("relay.attrs.DenseAttrs", units=0, out_dtype=dtype)

    assert load(build) == attrs.DenseAttrs(units=None, out_dtype=None)
    assert of.parse(f'relay.attrs.DenseAttrs(units=None, out_dtype="{dtype}")') == load(build)


def test_a_string_may_be_a_literal_or_a_node():
    literal = load(lambda f: f.node("relay.attrs.CompilerAttrs", compiler="npu"))
    assert load(lambda f: f.node("relay.attrs.CompilerAttrs", compiler=f.text("npu"))) == literal


def test_two_structs_of_one_key_are_told_apart_by_the_op():
    def build(f):
        saved = f.node("relay.attrs.SimulatedQuantizeAttrs", axis=0)
        return f.call("qnn.simulated_quantize", *[f.var(type_annotation=0)] * 4, attrs=saved)

    assert load(build).attrs == attrs.QnnSimulatedQuantizeAttrs(axis=0)


@pytest.mark.parametrize(
    ("version", "layout"), [("0.11.1", "IOW"), ("0.12.dev0", "IOW"), ("0.12.0", "OIW")]
)
def test_an_old_layout_of_a_transposed_convolution_keeps_its_meaning(version, layout):
    f = RelayFile()
    saved = f.json(f.node("relay.attrs.Conv1DTransposeAttrs", kernel_layout="OIW"), version)
    assert of.relay.load_json(saved).kernel_layout == layout


def test_attrs_in_the_metadata_of_a_text():
    f = RelayFile()
    saved = f.array(f.node("relay.attrs.ClipAttrs", a_min="-inf", a_max=6))
    metadata = f.json(f.add("Map", keys=["relay.attrs.ClipAttrs"], data=[saved]))
    text = "clip(1f, meta[relay.attrs.ClipAttrs][{}])\n#[metadata]\n"
    assert of.parse(text.format(0) + metadata).attrs == attrs.ClipAttrs(-np.inf, 6)
    assert "index 1 is out of range" in refusal(of.parse, text.format(1) + metadata)


def test_sizes_of_one_name_stay_apart_and_any_name_will_do():
    def build(f):
        sizes = [f.node("tir.Var", dtype="int32", name=f.text(n)) for n in ("n", "n", "a b", "1")]
        return f.tensor_type(*sizes, sizes[0], f.node("tir.Select", dtype="int32"))

    assert load(build) == of.TensorType(["n", "n_2", "a_b", "size_1", "n", None], "float32")


def test_an_index_map():
    def build(f):
        i = f.node("tir.Var", dtype="int32", name=f.text("i"))
        parts = [
            f.node(f"tir.Floor{op}", dtype="int32", a=i, b=f.integer(4)) for op in ("Div", "Mod")
        ]
        saved = f.node("tir.IndexMap", initial_indices=f.array(i), final_indices=f.array(*parts))
        return f.node("relay.attrs.MetaScheduleLayoutTransformAttrs", index_map=saved)

    assert load(build).index_map == of.IndexMap("lambda i: (i // 4, i % 4)")


def test_spans():
    def build(f):
        name = f.add("SourceName", repr_str="conv1")
        span = f.node("Span", source_name=name, line=3, column=4, end_line=3, end_column=9)
        return f.var(span=f.node("SequentialSpan", spans=f.array(span)))

    assert str(load(build).span) == "conv1:3:4"


def test_the_prelude():
    prelude = ["List", "Option", "Tree", "tensor_float32_t"]

    def with_types(f):
        return f.module(prelude, main=f.function(f.constant(ARRAY)))

    def with_functions(f):
        helper = f.node("GlobalVar", name_hint=f.text("helper"))
        main = f.function(f.node("relay.Call", op=helper, args=0, attrs=0))
        unread = f.function(f.node("relay.Match"))
        return f.module(prelude, main=main, helper=f.function(f.constant(ARRAY)), hd=unread)

    assert list(load(with_types)) == ["main"]
    assert "function 'hd'" in refusal(load, with_functions)
    assert "give 'main' as the entry" in refusal(load, with_functions)
    assert list(load(with_functions, entry="main")) == ["helper", "main"]
    assert "no function 'mian'" in refusal(load, with_functions, entry="mian")
    types = "".join(f"type {name}[A] {{ Make{name}, }} " for name in prelude)
    assert list(of.parse(types + "extern type Storage def @main() { 1 }")) == ["main"]
    assert "'type List'" in refusal(load, lambda f: f.module(["List"]))
    assert "'type List'" in refusal(of.parse, "type List[A] { Nil, } def @main() { 1 }")


def test_a_long_chain():
    def build(f):
        x = f.var(2)
        for _ in range(100_000):
            x = f.call("exp", x)
        return x

    assert len(of.post_order(load(build))) == 100_002


def device(f, kind):
    scope = f.text("")
    return f.node(
        "VirtualDevice", device_type_int=kind, virtual_device_id=-1, target=0, memory_scope=scope
    )


def cyclic(f, make):
    """`make(index)` must add one node, which gets that index."""
    return make(len(f.nodes))


def doubled(f):
    value = f.integer(1)
    for _ in range(50):
        value = f.array(value, value)
    return f.function(f.constant(ARRAY), k=value)


REFUSED = {
    "'relay.Match': opforge has no match": lambda f: f.node("relay.Match"),
    "'relay.RefCreate': opforge has no references": lambda f: f.node("relay.RefCreate"),
    "'relay.Constructor': opforge has no data types": lambda f: f.node("relay.Constructor"),
    "'TypeCall': opforge has no data types": lambda f: f.var(type_annotation=f.node("TypeCall")),
    "'type Pair': opforge has no data types": lambda f: f.module(["Pair"]),
    "'tir.PrimFunc'": lambda f: f.module(main=f.node("tir.PrimFunc")),
    "'Target'": lambda f: f.function(f.constant(ARRAY), target=f.node("Target")),
    "no virtual devices": lambda f: f.var(virtual_device_=device(f, 2)),
    "on_device": lambda f: f.call("on_device", f.var()),
    "layer_name": lambda f: f.node("relay.attrs.SoftmaxAttrs", axis=1, layer_name="a"),
    "groups must be": lambda f: f.node("relay.attrs.Conv2DAttrs", groups=-1),
    "expected an integer, found 'x'": lambda f: f.node("relay.attrs.SoftmaxAttrs", axis="x"),
    "takes SoftmaxAttrs, not BiasAddAttrs": lambda f: f.call(
        "nn.softmax", f.var(2), attrs=f.node("relay.attrs.BiasAddAttrs", axis=0)
    ),
    "the stored type of this exp is float32[3]": lambda f: f.call(
        "exp", f.var(2), _checked_type_=f.tensor_type(f.integer(3))
    ),
    "index 99 is out of range": lambda f: f.call("exp", 99),
    "found null": lambda f: f.call("exp", 0),
    "too large for one of Relay's": lambda f: f.integer("0" * 5000),
    "lacks vid": lambda f: f.node("relay.Var"),
    "it is part of a cycle": lambda f: cyclic(
        f, lambda at: f.node("relay.TupleGetItem", tuple_value=at, index=0)
    ),
    "is part of a cycle, or nests": lambda f: f.tensor_type(
        cyclic(f, lambda at: f.node("tir.Add", dtype="int32", a=at, b=at))
    ),
    "shares values so much": doubled,
    "the file has 0 tensors": lambda f: f.node("relay.Constant", data=0),
    "truncated": lambda f: f.constant(ARRAY[:-1]),
    "1 bytes follow": lambda f: f.constant(ARRAY + b"0"),
    "takes 4398046511104 bytes, but 8 are stored": lambda f: f.constant(
        ARRAY[:32] + struct.pack("<q", 2**40) + ARRAY[40:]
    ),
    "4 lanes": lambda f: f.constant(ARRAY[:30] + b"\x04" + ARRAY[31:]),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_is_refused_by_name(message):
    assert message in refusal(load, REFUSED[message])


def test_a_device_that_says_nothing_is_no_obstacle():
    assert load(lambda f: f.var(virtual_device_=device(f, -1))).name == "x"


def test_other_files_are_named():
    assert "from_json" in refusal(of.relay.load_json, of.to_json(of.const(1)))
    assert "tvm.ir.save_json" in refusal(of.relay.load_json, "{}")
    assert "reads 0.7 to 0.19" in refusal(of.relay.load_json, RelayFile().json(0, "0.6.1"))
    assert "parameter file" in refusal(of.relay.load_json, params_file([]))


def test_parameters_of_every_dtype():
    arrays = {code: np.arange(6).reshape(3, 2).astype(code) for code in "?bhiqBHIQefd"}
    arrays["empty"] = np.zeros((2, 0), "float32")
    params = of.relay.load_params(params_file(arrays.items()))
    assert params.keys() == arrays.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(np.from_dlpack(params[name]), array, strict=True)


def test_damaged_parameters_are_refused():
    whole = params_file([("w", np.ones(2, "int8"))])
    for end in range(len(whole)):
        refusal(of.relay.load_params, whole[:end])
    huge = struct.pack("<Q", 2**62)
    for data, message in [
        (whole + b"\0", "1 bytes follow the last parameter"),
        (whole[:16] + huge + whole[24:], "truncated"),
        (whole[:24] + huge + whole[32:], "truncated"),
        (whole[:33] + huge + whole[41:], "1 names but"),
        (whole[:-18] + huge + whole[-10:], "parameter 'w': "),
        (params_file([("w", np.ones(1))] * 2), "'w' is given twice"),
        (params_file([("w", np.array([2], "uint8").view(bool))]), "parameter 'w': "),
        (gzip.compress(whole), "compressed with gzip"),
        (b"{}", "not a Relay parameter file"),
    ]:
        assert message in refusal(of.relay.load_params, data)
