"""Options of the neural-network ops that neither ONNX's node tests nor their variations reach."""

import numpy as np
import pytest
from generated_calls_test import compare, run_ours
from generated_nodes import Node
from onnx.reference import ReferenceEvaluator

RNG = np.random.default_rng(0)


def normal(*shape):
    return RNG.normal(size=shape).astype("float32")


def bytes_of(dtype, *shape):
    return np.asarray(RNG.integers(0, 256, shape), "uint8").view(dtype)


def node(op, inputs, count=1, opset=22, **attributes):
    return Node(op, opset, inputs, attributes, [f"y{i}" for i in range(count)])


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    ("op", "gates", "options"),
    [
        ("RNN", 1, {}),
        ("RNN", 1, {"clip": 0.5}),
        ("GRU", 3, {"clip": 0.5}),
        ("GRU", 3, {"linear_before_reset": 1}),
        ("LSTM", 4, {}),
        ("LSTM", 4, {"input_forget": 1}),
        ("LSTM", 4, {"clip": 0.5}),
    ],
)
def test_recurrences_over_sequences_of_different_lengths(op, gates, options, direction):
    ways, hidden = 1 + (direction == "bidirectional"), 3
    rows, lengths = gates * hidden, np.array([5, 2, 1, 4], "int32")
    inputs = [normal(5, 4, 2), normal(ways, rows, 2), normal(ways, rows, hidden)]
    inputs += [normal(ways, 2 * rows), lengths, normal(ways, 4, hidden)]
    if op == "LSTM":
        inputs += [normal(ways, 4, hidden), normal(ways, 3 * hidden)]
    options = {"hidden_size": hidden, "direction": direction, **options}
    call = node(op, inputs, 2 + (op == "LSTM"), **options)
    assert compare(call) == "same as the runtime"

    swapped = [x.swapaxes(0, 1).copy() if i in (0, 5, 6) else x for i, x in enumerate(inputs)]
    steps, *states = run_ours(node(op, swapped, len(call.outputs), layout=1, **options))
    batch_first = [steps.transpose(1, 2, 0, 3), *(state.swapaxes(0, 1) for state in states)]
    for got, wanted in zip(batch_first, run_ours(call), strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-6)


@pytest.mark.parametrize("left", ["uint8", "int8"])
@pytest.mark.parametrize("right", ["uint8", "int8"])
@pytest.mark.parametrize("sizes", [(1, 1, 1), (5, 67, 19), (33, 260, 70)])
def test_byte_products_are_exact(left, right, sizes):
    rows, inner, columns = sizes
    a, b = bytes_of(left, 2, rows, inner), bytes_of(right, inner, columns)
    a_zero, b_zero = bytes_of(left, rows), bytes_of(right, columns)
    (got,) = run_ours(node("MatMulInteger", [a, b, a_zero, b_zero]))
    wanted = (a.astype("int32") - a_zero[:, None]) @ (b.astype("int32") - b_zero)
    np.testing.assert_array_equal(got, wanted, strict=True)


@pytest.mark.parametrize("dtype", ["uint8", "int8"])
@pytest.mark.parametrize("group", [1, 2, 6])
def test_byte_convolutions_pad_with_the_zero_point(dtype, group):
    x, w = bytes_of(dtype, 2, 6, 9, 8), bytes_of("int8", 6, 6 // group, 3, 2)
    x_zero, w_zero = bytes_of(dtype), bytes_of("int8", 6)
    options = {"group": group, "pads": [1, 0, 2, 1], "strides": [2, 1], "dilations": [1, 2]}
    (got,) = run_ours(node("ConvInteger", [x, w, x_zero, w_zero], **options))
    centred = [x.astype("float64") - x_zero, w.astype("float64") - w_zero.reshape(6, 1, 1, 1)]
    peer = node("Conv", centred, **options)
    (wanted,) = ReferenceEvaluator(peer.model()).run(None, peer.feed)
    np.testing.assert_array_equal(got, wanted.astype("int32"), strict=True)


PACKED = {
    "q1_0": (128, 18), "q2_0": (64, 18), "q4_0": (32, 18), "q4_1": (32, 20), "q5_0": (32, 22),
    "q5_1": (32, 24), "q8_0": (32, 34), "q8_1": (32, 36), "q2_k": (256, 84), "q3_k": (256, 110),
    "q4_k": (256, 144), "q5_k": (256, 176), "q6_k": (256, 210), "q8_k": (256, 292),
    "iq4_nl": (32, 18), "iq4_xs": (256, 136), "tq1_0": (256, 54), "tq2_0": (256, 66),
    "mxfp4": (32, 17), "nvfp4": (64, 36),
}  # fmt: skip


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", PACKED)
def test_packed_formats_decode_any_bytes(name):
    elements, size = PACKED[name]
    options = {"format": f"gguf:{name}", "shape": [8, 2 * elements]}
    call = node("DequantizePacked", [bytes_of("uint8", 16 * size)], opset=29, **options)
    (wanted,) = ReferenceEvaluator(call.model()).run(None, call.feed)
    finite = np.isfinite(wanted)
    assert finite.mean() > 0.5
    np.testing.assert_allclose(run_ours(call)[0][finite], wanted[finite], rtol=1e-6)


COUNT = 20000
SHARES = np.array([0.1, 0.0, 0.6, 0.3], "float32")


@pytest.mark.parametrize(
    ("op", "inputs", "options", "mean", "deviation"),
    [
        ("RandomNormal", [], {"shape": [COUNT], "mean": 3.0, "scale": 2.0}, 3, 2),
        ("RandomNormalLike", [np.zeros(COUNT, "float16")], {}, 0, 1),
        ("RandomUniform", [], {"shape": [COUNT], "low": -1.0, "high": 5.0}, 2, 3**0.5),
        ("RandomUniformLike", [np.zeros(COUNT)], {}, 0.5, 12**-0.5),
        ("Bernoulli", [np.full(COUNT, 0.2, "float32")], {}, 0.2, 0.4),
        ("Multinomial", [np.log(SHARES + 1e-30)[None]], {"sample_size": COUNT}, 2.1, 0.69**0.5),
        ("Dropout", [np.ones(COUNT), np.array(0.2), np.array(True)], {}, 1, 0.5),
    ],
)
def test_draws_follow_their_distribution_and_seed(op, inputs, options, mean, deviation):
    def draw(**seed):
        return run_ours(node(op, inputs, **options, **seed))[0].astype("float64")

    one, two = (1, 2) if op == "Dropout" else (1.0, 2.0)
    sample = draw(seed=one)
    assert sample.mean() == pytest.approx(mean, abs=0.04 * deviation)
    assert sample.std() == pytest.approx(deviation, rel=0.04)
    assert np.array_equal(sample, draw(seed=one))
    assert not np.array_equal(sample, draw(seed=two))
    assert not np.array_equal(draw(), draw())


@pytest.mark.parametrize("op", ["MaxPool", "AveragePool", "LpPool"])
@pytest.mark.parametrize(
    ("size", "step", "count"), [(3, 1, 0), (3, 2, 1), (4, 2, 0), (4, 3, 1), (5, 2, 0)]
)
@pytest.mark.parametrize("ceil_mode", [0, 1])
def test_a_pool_window_larger_than_the_data(op, size, step, count, ceil_mode):
    call = node(op, [normal(1, 2, 2)], kernel_shape=[size], strides=[step], ceil_mode=ceil_mode)
    assert run_ours(call)[0].shape == (1, 2, count)
    assert compare(call) == "same as the runtime"


def test_a_deformable_convolution_with_many_windows():
    inputs = [normal(2, 4, 10, 12), normal(3, 4, 2, 2), normal(2, 16, 9, 11)]
    call = node("DeformConv", [*inputs, normal(3), normal(2, 8, 9, 11)], offset_group=2)
    assert compare(call) == "same as the runtime"


@pytest.mark.parametrize("windows", [1, 7, 8, 20])
def test_columns_are_folded_into_rows_of_any_width(windows):
    image, block = np.array([4, 2 * windows - 1]), np.array([2, 3])
    inputs = [normal(2, 3 * 6, 3 * windows), image, block]
    call = node("Col2Im", inputs, strides=[1, 2], pads=[0, 1, 0, 1])
    assert compare(call) == "same as the runtime"
