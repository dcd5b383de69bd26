"""Files that TVM itself saved. testdata/README.md says where they come from."""

import json

import numpy as np
import pytest
from support import TESTDATA, assert_round_trips, refusal

import opforge as of
from opforge import attrs

SAVED = sorted(TESTDATA.glob("tvm_*/*.json"))
each_format = pytest.mark.parametrize("suffix", [".json", ".relay"])


def load(name, suffix):
    return of.infer_type(of.load(TESTDATA / "tvm_0.16" / (name + suffix)))


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_json_and_the_text_give_the_same_program(path):
    from_json = of.relay.load_json(path.read_text())
    of.assert_structural_equal(from_json, of.parse(path.with_suffix(".relay").read_text()))
    assert_round_trips(from_json)
    assert_round_trips(of.infer_type(from_json))


@each_format
def test_dims_over_variables(suffix):
    shape = ["n", "2 * n + 1", "n // 2", "max(n, 3)", "s", None, "n % 3", "n - 1", "n"]
    assert load("symbolic", suffix)["main"].params[0].checked_type == of.TensorType(
        shape, "float32"
    )


@each_format
def test_function_attributes(suffix):
    main = load("attributes", suffix)["main"]
    assert main.get_attribute("Compiler") == 'n"p\nu'
    assert main.get_attribute("relay.reshape_only") == 1
    assert main.get_attribute("b") is True
    assert main.get_attribute("f") == 0.5
    assert main.get_attribute("l") == ("a", 2)
    assert dict(main.get_attribute("m")) == {"k": 1, "z": (1, 2)}
    assert main.get_attribute("at") == attrs.ReduceAttrs(axis=[1])
    assert main.get_attribute("nd").data.tolist() == [1, 1]


@each_format
def test_names(suffix):
    names = [param.name for param in load("names", suffix)["main"].params]
    assert names[:4] == ["input.1", "onnx::Conv_1", "in:0", "a/b;c/d"]


@each_format
def test_closures_and_recursion_run(suffix):
    x = np.arange(6, dtype="float32").reshape(2, 3)
    result = np.from_dlpack(of.evaluate(load("closure", suffix), x))
    np.testing.assert_allclose(result, (2 * np.exp(x)) ** 2 + np.exp(x), rtol=1e-5)
    assert of.evaluate(load("loop", suffix)).item() == 10


@each_format
def test_fields_that_are_nodes_are_told_from_numbers(suffix):
    take, stack, cumsum, conv = (call.attrs for call in load("fields", suffix)["main"].body.fields)
    assert take == attrs.TakeAttrs(batch_dims=1, axis=1, mode="wrap")
    assert stack.axis == 2
    assert (cumsum.axis, cumsum.dtype, cumsum.exclusive) == (None, None, False)
    assert (conv.groups, conv.channels, conv.out_dtype, conv.padding) == (2, 4, None, (1, 1, 1, 1))


def test_a_file_loads_as_people_save_it():
    path = TESTDATA / "tvm_0.16" / "attributes.json"
    expected = of.relay.load_json(path)
    compact = json.dumps(json.loads(path.read_text()), sort_keys=True, separators=(",", ":"))
    of.assert_structural_equal(of.relay.load_json("\ufeff" + compact), expected)
    text = path.with_suffix(".relay").read_text().replace("\n", "  \r\n")
    of.assert_structural_equal(of.parse("\ufeff" + text), expected)


def test_every_truncation_is_refused():
    text = (TESTDATA / "tvm_0.16" / "generic.json").read_text().rstrip()
    for end in range(len(text)):
        assert "invalid JSON" in refusal(of.relay.load_json, text[:end])


def test_parameters():
    path = TESTDATA / "tvm_0.16" / "weights.params"
    for source in path, str(path), path.read_bytes(), bytearray(path.read_bytes()):
        params = {name: tensor.tolist() for name, tensor in of.relay.load_params(source).items()}
        assert params == {"w": [[0, 1, 2], [3, 4, 5]], "b/é": [True, False], "s": 7}
