"""Graphs far deeper than any stack, and sharing that would take for ever if it were unfolded."""

import pickle

from helpers import tensor, var
from kinds.ops import project

import opforge as of
from opforge import ops

ADD, SUBTRACT = of.Op.get("add"), of.Op.get("subtract")


def chain(length):
    """Has no types until the last step gives the weight one."""
    x, w = var("x", 1, 1), of.Var("w")
    node, add = w, ops.add
    for _ in range(length):
        node = add(node, w)
    return of.Function([x, w], (node, project(x, w)))


def lets(depth):
    x = var("x", 1, 1)
    names = [x, *(of.Var("v") for _ in range(depth))]
    body = names[-1]
    for i in range(depth, 0, -1):
        body = of.Let(names[i], ops.add(names[i - 1], x), body)
    return of.Function([x], body)


def add_to_subtract(node):
    return SUBTRACT if node is ADD else None


def exercise(build, size):
    typed, again = of.infer_type(build(size)), of.infer_type(build(size))
    assert of.structural_equal(typed, again)
    assert of.structural_hash(typed) == of.structural_hash(again)
    assert of.free_vars(typed) == []
    rewritten = of.rewrite(typed, add_to_subtract)
    assert not of.structural_equal(rewritten, typed)
    return rewritten


def test_a_chain_of_a_million_calls():
    function = exercise(chain, 1_000_000)
    assert function.checked_type.ret_type.fields == (tensor(1, 1), tensor(1, 1))


def test_a_hundred_thousand_nested_lets():
    function = exercise(lets, 100_000)
    assert function.checked_type.ret_type == tensor(1, 1)
    assert of.evaluate(pickle.loads(pickle.dumps(function)), [[1]]).item() == 1 - 100_000


def test_heavy_sharing():
    def doubling(depth):
        node = x = of.Var("x", tensor())
        for _ in range(depth):
            node = ops.add(node, node)
        return of.Function([x], node)

    assert len(of.post_order(exercise(doubling, 500))) == 503


def test_a_hundred_thousand_untyped_weights():
    node = x = var("x", 2, 4)
    weights = [of.Var("w") for _ in range(100_000)]
    for weight in weights:
        node = project(node, weight)
    typed = of.infer_type(of.Function([x, *weights], node))
    assert set(typed.checked_type.arg_types[1:]) == {tensor(4, 4)}
