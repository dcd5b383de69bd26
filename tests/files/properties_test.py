"""Random attrs and programs survive every format."""

import pickle
from random import Random

import numpy as np
import pytest
from drawing import ProgramDrawer, draw_attrs, draw_tensor
from support import FORMATS, assert_round_trips

import opforge as of

STRUCTS = [cls for cls in of.list_attrs_types() if cls is not of.DictAttrs]


@pytest.mark.parametrize("cls", STRUCTS, ids=lambda cls: cls.type_key)
def test_attrs(cls):
    random = Random(cls.type_key)
    for _ in range(200 if cls.type_key.startswith("sample.") else 20):
        attrs = draw_attrs(random, cls)
        assert_round_trips(attrs)
        assert pickle.loads(pickle.dumps(attrs)) == attrs


def test_a_call_of_every_op():
    random = Random(0)
    for op in of.Op.list():
        # Untyped inputs put off the rule, which few random attrs would satisfy.
        params = [of.Var("x") for _ in range(op.num_inputs)]
        for _ in range(3 if params else 0):
            attrs = op.attrs_type and draw_attrs(random, op.attrs_type)
            assert_round_trips(of.Function(params, of.Call(op, params, attrs)))


@pytest.mark.parametrize("copy", FORMATS.values(), ids=FORMATS)
def test_constants_keep_their_bits(copy):
    random = Random(0)
    halves = [of.const(half) for half in np.arange(0, 2**16, 7, dtype="uint16").view("float16")]
    constants = halves + [draw_tensor(random) for _ in range(2000)]
    for kept, constant in zip(copy(of.Tuple(constants)).fields, constants, strict=True):
        assert kept.checked_type == constant.checked_type
        assert np.from_dlpack(kept.data).tobytes() == np.from_dlpack(constant.data).tobytes()


@pytest.mark.parametrize("seed", range(150))
def test_programs(seed):
    module = ProgramDrawer(Random(seed)).module(depth=1 + seed % 6)
    assert_round_trips(module)
    assert_round_trips(of.infer_type(module))
    for function in module.values():
        for copy in FORMATS.values():
            assert len(of.post_order(copy(function))) == len(of.post_order(function))
