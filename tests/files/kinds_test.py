"""Every dtype, every kind of type, and labels, in both formats."""

import json

import numpy as np
import pytest
from support import assert_round_trips, each_format, refusal

import opforge as of

STORED = ["int2", "uint2", "int4", "uint4", "float4_e2m1fn", "float6_e2m3fn", "float6_e3m2fn"]
STORED += ["float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu", "complex64", "complex128"]


@pytest.mark.parametrize("dtype", STORED)
def test_a_dtype_without_arithmetic(tmp_path, dtype):
    for values in 1, [[1, 1, 1]]:
        assert_round_trips(of.const(values, dtype))
    large = of.const(np.resize(of.const([1], dtype).data.numpy(), 2**20))
    of.save(large, tmp_path / "a.json")
    assert len(list(tmp_path.iterdir())) == 2
    of.assert_structural_equal(of.load(tmp_path / "a.json"), large)


@each_format
@pytest.mark.parametrize(
    "values", ["one", [], [["", 'a"\n\0'], ["é漢", "#[metadata]"]], ["x"] * 70000]
)
def test_strings(copy, values):
    assert copy(of.const(values, "string")).data.tolist() == values


def test_strings_must_fill_their_shape():
    saved = json.loads(of.to_json(of.const(["a", "b"], "string")))
    for elements in ["a"], ["a", "b", "c"], ["a", 1], "A" * 43 + "=":
        saved["tensors"][0][2] = elements
        assert "tensors[0]: " in refusal(of.from_json, json.dumps(saved))


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (of.TensorType(None, "string"), "Tensor[..., string]"),
        (of.SequenceType(of.TensorType(["n"], "int4")), "Sequence[Tensor[(n), int4]]"),
        (of.OptionalType(of.SequenceType(of.TensorType([], "bool"))), "Optional[Sequence[bool]]"),
    ],
)
def test_kinds_of_type(kind, text):
    assert of.to_text(kind).endswith(f"type = {text}\n")
    assert_round_trips(kind)
    x = of.Var("x", kind)
    assert_round_trips(of.Function([x], x))


LABELLED = """#[version = "0.0.5"]
def @main(%x: float32 #{name="x"}, %c: bool) {
  %0 = 2f #{results=["two"]};
  let #{name="let"} %y: float32 = add(%x, %0) #{metadata={a=[1, b"\\xFF"]}, name="a\\n", results=["", "y"]};
  if (%c) {
    %1 = (%y, %0) #{name="tuple"};
    %1.0 #{name="item"}
  } else {
    %y
  } #{}
} #{name="graph"}
"""  # noqa: E501


@each_format
def test_labels(copy):
    assert of.to_text(copy(of.parse(LABELLED)), types=False) == LABELLED


@each_format
def test_two_constants_with_one_tensor_keep_their_labels(copy):
    start, _, metadata = str(of.const([1, 2])).partition(
        "meta[Constant][0] /* ty=Tensor[(2), int32] */"
    )
    pair = '(meta[Constant][0] #{name="a"}, meta[Constant][0] #{name="b"})'
    a, b = copy(of.parse(start + pair + metadata)).fields
    assert (a.span.name, b.span.name) == ("a", "b")
    assert a.data.tolist() == b.data.tolist() == [1, 2]
