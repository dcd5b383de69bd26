"""A call keeps its values when it moves to another opset, or gives way to its body."""

import itertools
import warnings

import numpy as np
import pytest
from generated_nodes import draw
from onnx_cases import OLDEST_OPSET, OP_SET, assert_close, evaluate, load

import opforge as of

DRAWS = 12


def each(forms):
    return pytest.mark.parametrize("form", forms, ids=lambda form: f"{form.name}-{form.since}")


def last_opset(form):
    return (form.until or OP_SET.version + 1) - 1


def valid_calls(form):
    """Programs of one call whose small inputs are constants, with their arguments and results."""
    opsets = itertools.cycle([last_opset(form), max(form.since, OLDEST_OPSET)])
    for number, opset in zip(range(DRAWS), opsets, strict=False):
        with warnings.catch_warnings(action="ignore"):
            rng = np.random.default_rng(number)
            node = draw(form.name.removeprefix("onnx."), opset, rng, variations=number // 6)
        constants = node.small_inputs
        feed = {name: value for name, value in node.feed.items() if name not in constants}
        try:
            module = load(node.model(constants=constants))
            results = evaluate(module, feed)
        except of.Error:
            continue
        yield module, feed, results


def ops_of(module):
    return [x.op for x in of.post_order(module) if isinstance(x, of.Call)]


@each([form for form in OP_SET.forms if form.is_earlier and form.body and not form.effects])
def test_upgrade(form):
    calls = list(valid_calls(form))
    # No call is drawn with an optional value as its input.
    assert calls or form.name == "onnx.OptionalHasElement"
    for module, feed, results in calls:
        upgraded = of.upgrade(module)
        assert all(op.until is None for op in ops_of(upgraded))
        assert_close(evaluate(upgraded, feed), results, 1e-6, 1e-6)


@each([form for form in OP_SET.forms if form.downgrade and not form.effects])
def test_downgrade(form):
    opset, moved = last_opset(form), 0
    for module, feed, results in valid_calls(OP_SET.ops[form.name]):
        try:
            older = of.upgrade(module, {"onnx": opset})
        except of.Error:
            continue
        moved += 1
        assert all(op.since <= opset for op in ops_of(older))
        assert_close(evaluate(older, feed), results, 1e-6, 1e-6)
    assert moved > 0


@each([op for op in OP_SET.ops.values() if op.body and not op.kernel and not op.effects])
def test_expanded_bodies(form):
    calls = list(valid_calls(form))
    assert calls
    for module, feed, results in calls:
        expanded = of.expand_bodies(module)
        assert form.name not in [op.name for op in ops_of(expanded)]
        assert_close(evaluate(expanded, feed), results, 1e-6, 1e-6)
