import os

import kinds
import numpy as np
import pytest
from helpers import refused, tensor, var

import opforge as of
from opforge import ops


def called(program):
    return [node.op.name for node in of.post_order(program) if isinstance(node, of.Call)]


def square_then(op, name="x"):
    x = var(name, 2)
    return of.Function([x], op(ops.multiply(x, x)))


def test_equality_ignores_the_names_of_bound_variables():
    a, b = square_then(ops.exp, "a"), square_then(ops.exp, "b")
    assert of.structural_equal(a, b) and of.structural_hash(a) == of.structural_hash(b)
    assert not of.structural_equal(a.body, b.body)
    assert not of.structural_equal(a, square_then(ops.log))
    assert not of.structural_equal(a, of.Module(a))
    x, y = var("x", 2), var("y", 2)
    assert not of.structural_equal(of.Function([x, y], x), of.Function([x, y], y))
    assert of.structural_equal(tensor(2), tensor(2)) and not of.structural_equal(tensor(2), x)


def test_the_first_difference_has_a_path():
    def module(axis):
        x = var("x", 2, 2)
        return of.Module(of.Function([x], ops.exp(ops.concatenate([x], axis=axis))))

    of.assert_structural_equal(module(0), module(0))
    with refused(ValueError, "main.body.args[0].attrs.axis"):
        of.assert_structural_equal(module(0), module(1))
    with refused(ValueError, "float32[2]", "float32[3]"):
        of.assert_structural_equal(tensor(2), tensor(3))


def test_post_order_visits_shared_nodes_once():
    function = square_then(ops.exp)
    nodes = [node for node in of.post_order(function) if not isinstance(node, of.Op)]
    assert nodes == [function.params[0], function.body.args[0], function.body, function]
    assert of.post_order(of.Module({"a": function, "b": function})) == of.post_order(function)


def test_rewrite_keeps_sharing_and_identity():
    x = var("x", 2)
    untouched, shared = ops.log(x), ops.exp(x)
    program = of.Module(of.Function([x], (ops.add(shared, shared), untouched)))

    def exp_to_sqrt(node):
        return ops.sqrt(*node.args) if node is shared else None

    total, kept = of.rewrite(program, exp_to_sqrt)["main"].body.fields
    assert total.args[0] is total.args[1] and total.args[0].op.name == "sqrt"
    assert kept is untouched
    assert of.rewrite(total, lambda node: node) is total


def test_rewrite_checks_what_it_rebuilds():
    x, y = var("x", 2), var("y", 2)
    with refused(of.TypeCheckError, "is float32[3], but what it replaces is float32[2]"):
        of.rewrite(ops.add(x, y), lambda node: var("z", 3) if node is x else None)
    # A replacement may be more exact than the original, and then fail where it is used.
    any_size = var("any_size", None)
    with refused(of.TypeCheckError, "add(float32[3], float32[2])"):
        of.rewrite(ops.add(any_size, y), lambda node: var("z", 3) if node is any_size else None)
    with refused(TypeError, "must be an expression, not 3"):
        of.rewrite(x, lambda node: 3)


def test_an_exception_leaves_the_rewriter_intact():
    error = KeyboardInterrupt()

    def interrupt(node):
        raise error

    with pytest.raises(KeyboardInterrupt) as caught:
        of.rewrite(var("x"), interrupt)
    assert caught.value is error and caught.traceback[-1].name == "interrupt"


def test_free_vars():
    x, y, z = var("x", 2), var("y", 2), var("z", 2)
    assert of.free_vars(of.Let(x, z, ops.add(x, y))) == [z, y]
    assert of.free_vars(of.Tuple([of.Function([x], x), x])) == [x]


def test_substitute_does_not_capture():
    x, y, z = var("x", 2), var("y", 2), var("z", 2)
    replaced = of.substitute(of.Let(x, z, ops.subtract(x, y)), {y: x})
    assert of.free_vars(replaced) == [z, x]
    assert of.substitute(ops.subtract(x, y), {x: y, y: x}).args == (y, x)


def test_substitute_binds_parameters():
    x, w = var("x", 2), var("w", 2)
    bound = of.substitute(of.Function([x, w], ops.add(x, w)), {w: np.float32([1, 2])})
    assert of.evaluate(bound, [10, 20]).tolist() == [11, 22]


def test_bind_dims():
    x = var("x", "n", "2 * k")
    module = of.Module(of.Function([x], ops.reshape(x, [-1])))
    assert of.bind_dims(module, {"n": 3})["main"].checked_type.ret_type == tensor("6 * k")
    assert of.bind_dims(module["main"], {"n": 3, of.Dim("k"): 2}).body.checked_type == tensor(12)
    with refused(of.Error, "batch"):
        of.bind_dims(module, {"batch": 1})


def test_expand_bodies():
    x = var("x", 2)
    function = of.Function([x], kinds.ops.twice(kinds.ops.twice(x)))
    assert called(of.expand_bodies(function)) == ["add", "add"]
    assert of.evaluate(function, [1, 2]).tolist() == [4, 8]


def test_fold_constants():
    x = var("x", 2)
    folded = of.fold_constants(of.Function([x], ops.add(x, ops.multiply([1.0, 2.0], 3.0))))
    assert called(folded) == ["add"] and folded.body.args[1].data.tolist() == [3, 6]


def test_to_dot_shows_as_a_picture_if_graphviz_is_there(tmp_path, monkeypatch):
    dot = of.to_dot(square_then(ops.exp, 'a"b'))
    assert dot.startswith("digraph") and "multiply" in dot and 'a\\"b' in dot

    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    assert "install Graphviz" in dot._repr_mimebundle_()["text/plain"]
    stand_in = tmp_path / "dot"
    stand_in.write_text('#!/bin/sh\nread -r word rest\necho "<svg>$1 $word</svg>"\n')
    stand_in.chmod(0o755)
    assert dot._repr_mimebundle_()["image/svg+xml"] == "<svg>-Tsvg digraph</svg>\n"
