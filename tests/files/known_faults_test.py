"""Faults of drift, identity, JSON, text and depth that users of Relay have met."""

import json
import math
import struct

import numpy as np
import pytest
import sample
from support import VECTOR, assert_round_trips, each_format, function_of

import opforge as of
from opforge import attrs, ops

IMAGE = of.TensorType([1, 8, 8, 8], "float32")


def bits(number):
    return struct.pack("<d", number)


def from_bits(pattern):
    return struct.unpack("<d", struct.pack("<Q", pattern))[0]


def test_an_annotation_prints_and_parses_back():
    function = function_of(
        lambda x: ops.annotation.compiler_begin(x, compiler="c"), of.TensorType([1], "float32")
    )
    assert 'annotation.compiler_begin(%x0, compiler="c")' in str(function)
    assert_round_trips(function)


@each_format
def test_gather_nd_keeps_its_attrs(copy):
    function = function_of(
        ops.gather_nd, of.TensorType([2, 2], "float32"), of.TensorType([1, 2], "int32")
    )
    assert type(copy(function).body.attrs) is attrs.GatherNDAttrs
    assert of.structural_equal(copy(function), function)


@each_format
def test_the_attrs_of_a_call_are_of_their_own_class(copy):
    function = function_of(
        lambda x: ops.fixed_point_multiply(x, multiplier=3, shift=1), of.TensorType([2], "int32")
    )
    assert isinstance(function.body.attrs, attrs.FixedPointMultiplyAttrs)
    assert copy(function).body.attrs == attrs.FixedPointMultiplyAttrs(multiplier=3, shift=1)


@each_format
def test_out_layout_counts_and_is_saved(copy):
    line = of.TensorType([4, 4, 4], "float32")
    plain = function_of(ops.nn.conv1d, line, line)
    turned = function_of(lambda x, w: ops.nn.conv1d(x, w, out_layout="NWC"), line, line)
    assert not of.structural_equal(plain, turned)
    assert copy(turned).body.attrs.out_layout == "NWC"


@each_format
def test_nans_are_equal_and_yet_keep_their_bits(copy):
    nans = [from_bits(p) for p in (0x7FF8 << 48, 0xFFF8 << 48, 0x7FF8000000000123)]
    clips = [attrs.ClipAttrs(a_min=nan, a_max=1) for nan in nans]
    assert clips[0] == clips[1] == clips[2]
    assert len({hash(clip) for clip in clips}) == 1
    function = function_of(lambda x: of.Tuple([ops.clip(x, nan, 1) for nan in nans]))
    kept = [call.attrs.a_min for call in copy(function).body.fields]
    assert list(map(bits, kept)) == list(map(bits, nans))


@each_format
def test_a_tiny_bound_is_not_zero(copy):
    tiny, zero = (function_of(lambda x, low=low: ops.clip(x, low, 1)) for low in (1e-10, 0))
    assert not of.structural_equal(tiny, zero)
    assert not of.structural_equal(copy(tiny), zero)


@each_format
@pytest.mark.parametrize(
    "number",
    [math.inf, -math.inf, math.nan, -0.0, 1e-8, 0.123456789, 5e-324, 3.4028234663852886e38, 1e300],
)
def test_floats_keep_their_bits(copy, number):
    function = function_of(lambda x: ops.clip(x, a_min=number, a_max=math.inf))
    assert bits(copy(function).body.attrs.a_min) == bits(number)
    for dtype in "float16", "float32", "float64":
        with np.errstate(over="ignore"):
            arrays = np.array(number).astype(dtype), np.array([number, 1]).astype(dtype)
        for array in arrays:
            assert np.from_dlpack(copy(of.const(array)).data).tobytes() == array.tobytes()


def test_a_file_from_before_a_field_was_added_loads():
    saved = json.loads(of.to_json(function_of(lambda x: sample.ops.shift(x, wrap=False))))
    del saved["attrs"][0][1]["wrap"]
    assert of.from_json(json.dumps(saved)).body.attrs.wrap is True


@each_format
def test_bytes_are_kept(copy):
    function = function_of(lambda x: sample.ops.everything(x, blob=b'\x00"\x80\xff'))
    assert copy(function).body.attrs.blob == b'\x00"\x80\xff'


@each_format
def test_both_layouts_are_kept(copy):
    function = function_of(
        lambda x, w: ops.nn.conv2d(x, w, data_layout="NHWC", kernel_layout="HWIO"), IMAGE, IMAGE
    )
    kept = copy(function).body.attrs
    assert (kept.data_layout, kept.kernel_layout) == ("NHWC", "HWIO")


@each_format
def test_names_of_variables_are_kept(copy):
    params = [of.Var(name, VECTOR) for name in ("base/x", "layer.0.weight")]
    kept = copy(of.Function(params, ops.add(*params)))
    assert [param.name for param in kept.params] == ["base/x", "layer.0.weight"]


def test_a_million_adds_print_hash_save_load_and_are_destroyed():
    def chain(x):
        y = x
        for _ in range(1_000_000):
            y = ops.add(y, x)
        return y

    function = function_of(chain)
    expected = of.structural_hash(function)
    assert of.structural_hash(of.parse(str(function))) == expected
    assert of.structural_hash(of.from_json(of.to_json(function))) == expected
