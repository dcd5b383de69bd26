"""The networks in examples/networks."""

import math
import sys

import numpy as np
import pytest
import resnet
import transformer
from nn_calls import check

import opforge as of


def random_weights(function):
    rng = np.random.default_rng(0)
    weights = {}
    for param in function.params[1:]:
        shape = param.checked_type.shape
        values = rng.standard_normal(shape, "float32") / math.sqrt(math.prod(shape[1:]))
        weights[param.name] = 1 + abs(values) if param.name.endswith("var") else values
    return weights


@pytest.mark.parametrize(("depth", "count"), [(18, 11_689_512), (34, 21_797_672), (50, 25_557_032)])
def test_resnet_has_the_usual_number_of_weights(depth, count):
    network = of.infer_type(resnet.resnet(depth))
    trained = [param for param in network.params[1:] if not param.name.endswith(("mean", "var"))]
    assert sum(math.prod(param.checked_type.shape) for param in trained) == count


def test_resnet_prints_its_types(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["resnet.py"])
    resnet.main()
    lines = capsys.readouterr().out.splitlines()
    assert f"stem.weight: {of.TensorType([64, 3, 7, 7], 'float32')}" in lines
    assert lines[-1] == f"result: {of.TensorType(['n', 1000], 'float32')}"


def test_transformer_prints_exact_types(capsys):
    transformer.main()
    printed = capsys.readouterr().out
    assert "8 * batch, seq, seq" in printed
    assert "?" not in printed


@pytest.mark.parametrize(("batch", "seq"), [(1, 1), (3, 5)])
def test_transformer_runs_at_any_size(batch, seq):
    function = of.infer_type(transformer.EncoderBlock(width=16, heads=4).function)
    weights = random_weights(function)
    tokens = np.random.default_rng(1).standard_normal([batch, seq, 16], "float32")

    def linear(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.gamma"] + weights[f"{name}.beta"]

    x = tokens.astype("float64")
    q, k, v = (
        linear(name, norm("norm1", x)).reshape(batch, seq, 4, 4)
        for name in ("query", "key", "value")
    )
    attention = np.exp(np.einsum("bihd,bjhd->bhij", q, k) / 2)
    attention /= attention.sum(-1, keepdims=True)
    x += linear("output", np.einsum("bhij,bjhd->bihd", attention, v).reshape(x.shape))
    x += linear("contract", np.maximum(linear("expand", norm("norm2", x)), 0))
    check(np.from_dlpack(of.evaluate(function, tokens, *weights.values())), x, "float32")
