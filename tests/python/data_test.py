"""Evaluation beyond plain tensors: sequences, functions, defaults, donation and what is cached."""

import numpy as np
import pytest
from helpers import new_op, refused, tensor, var
from stateful import ops as stateful

import opforge as of
from opforge import ops

ROWS = (64, 128)


def identity(type):
    x = of.Var("x", type)
    return of.prepare(of.Function([x], x))


def lists(tensors):
    return [each.tolist() for each in tensors]


def address(array):
    return np.asarray(array).ctypes.data


def test_a_sequence_is_a_list_and_an_empty_optional_is_none():
    ragged = identity(of.SequenceType(tensor("n")))
    assert isinstance(ragged([]), list) and ragged([]) == []
    assert lists(ragged([[1], np.float32([2, 3])])) == [[1], [2, 3]]
    maybe = identity(of.OptionalType(of.SequenceType(tensor(1))))
    assert maybe(None) is None and lists(maybe([[4]])) == [[4]]
    with refused(of.Error, "item 1", "float32[2]"):
        maybe([[4], [5, 6]])
    with refused(TypeError, "a list for Sequence"):
        ragged(np.ones((2, 2), "float32"))


def test_a_parameter_of_unknown_rank_takes_any():
    x = of.Var("x", of.TensorType(None, "float32"))
    run = of.prepare(of.Function([x], ops.sum(ops.negative(x))))
    assert [run(value).item() for value in (2, [1, 2], np.ones((2, 3), "float32"))] == [-2, -3, -6]


def test_a_function_input_captures_values_and_inputs_may_be_left_out():
    x, v, count = var("x", "n"), var("v", "n"), var("count", dtype="int32")
    step = of.Function([v], ops.add(v, ops.negative(x)))
    first = stateful.unfold(step, x, count)
    run = of.prepare(of.Function([x, count], stateful.unfold(step, x, before=first)))
    assert lists(run([1, 2], 2)) == [[0, 0], [-1, -2], [0, 0]]
    assert lists(run([3], 0)) == [[0]]


def test_recursion_through_a_kernel_is_bounded():
    x, v = var("x"), var("v")
    again = of.Let(of.Var("unused"), of.GlobalVar("main")(v), v)
    result = of.SequenceType(of.TensorType(None, "float32"))
    module = of.Module(of.Function([x], stateful.unfold(of.Function([v], again), x), result))
    with refused(ValueError, "nest more than 128"):
        of.evaluate(module, 1)


def test_a_python_kernel_calls_its_function_input_only_while_it_runs():
    kept = []

    def twice(args, attrs):
        kept.append(args[0])
        return args[0](args[0](args[1]))

    op, x = new_op(2, lambda types, attrs, reporter: types[1]), var("x")
    op.set_attr("FTVMCompute", twice)
    assert of.evaluate(op(of.Function([x], ops.multiply(x, x)), of.const(3.0))).item() == 81
    with refused(ValueError, "only while its kernel runs"):
        kept[0](1)


def test_defaults_and_names_that_are_no_identifiers():
    a, b = var("input.1", 1), var("program", 1)
    function = of.Function([a, b], ops.subtract(a, b))
    function = function.set_attribute("defaults", {"input.1": np.float32([10])})
    assert of.evaluate(function, program=[1]).item() == 9
    assert of.evaluate(function, **{"input.1": [3], "program": [1]}).item() == 2
    assert of.evaluate(of.fold_constants(function), [3], [1]).item() == 2
    with refused(TypeError, "program is required"):
        of.evaluate(function, [3])


def test_the_kernel_runs_unless_bodies_are_preferred():
    for x in (var("x", 1), var("x", "n")):
        function = of.Function([x], stateful.both(x))
        assert of.evaluate(function, [3]).item() == 3
        assert of.prepare(function, prefer_bodies=True)([3]).item() == 6


def test_a_rule_and_a_body_run_once_for_each_shape():
    seen = []

    def relation(types, attrs, reporter):
        seen.append("rule")
        return types[0]

    def body(args, attrs):
        seen.append("body")
        return ops.negative(args[0])

    op, x = new_op(1, relation), var("x", "n")
    op.set_attr("FExpandBody", body)
    run = of.prepare(of.Function([x], op(x)))
    seen.clear()
    for value in range(6):
        assert run([value] * (1 + value % 2)).tolist()[0] == -value
    assert seen == ["rule", "body"] * 2


def test_a_body_is_built_again_when_a_value_that_it_read_changes():
    built = []

    def body(args, attrs):
        built.append(factor := args[1].data.item())
        return ops.multiply(args[0], factor)

    op, x, factor = new_op(2), var("x", "n"), var("factor")
    op.set_attr("FExpandBody", body)
    run = of.prepare(of.Function([x, factor], op(x, factor)))
    assert [run([1], 2).item(), run([1], 3).item()] == [2, 3]
    built.clear()
    assert [run([5], 2).item(), run([7], 3).item()] == [10, 21] and not built


def test_a_rule_runs_again_only_for_the_values_that_it_read():
    runs = []

    def relation(types, attrs, reporter):
        size = reporter.value(1)
        runs.append(size)
        return tensor(None if size is None else size.item())

    op, x, size = new_op(2, relation), var("x"), var("size", dtype="int32")
    op.set_attr("FTVMCompute", lambda args, attrs: np.full(args[1].item(), args[0].item(), "f4"))
    run = of.prepare(of.Function([x, size], op(x, size)))
    runs.clear()
    assert lists([run(1, 2), run(2, 2), run(3, 1)]) == [[1, 1], [2, 2], [3]] and len(runs) == 2


def test_random_ops_differ_from_call_to_call_unless_they_are_seeded():
    zero = of.const(0.0)
    draws = of.Tuple([stateful.noise(zero), stateful.noise(zero)])
    seeded = of.prepare(draws, seed=7)
    first, second = lists(seeded())
    assert first != second and lists(seeded()) == [first, second]
    assert lists(of.prepare(draws, seed=8)()) != [first, second]
    assert lists(of.evaluate(draws)) != lists(of.evaluate(draws))


@pytest.fixture(params=[ROWS, ("n", 128)], ids=["static", "named"])
def append(request):
    """Writes two rows, and returns the cache and the first row's sum."""
    cache, row = var("cache", *request.param), var("row", 128)
    first = stateful.append(cache, row, 0)
    second = stateful.append(first.updated, row, 1)
    return of.prepare(of.Function([cache, row], (second.updated, first.total)))


def test_an_argument_is_overwritten_only_if_it_is_donated(append):
    cache, row = np.zeros(ROWS, "float32"), np.ones(128, "float32")
    result, total = append(cache, row)
    assert (result.numpy().sum(), total.item(), cache.sum()) == (256, 128, 0)
    result, _ = append(of.donate(cache), row)
    assert address(result) == address(cache) and cache.sum() == 256


def test_a_result_can_be_donated_again_without_end(append):
    cache = np.zeros(ROWS, "float32")
    start, row = address(cache), np.ones(128, "float32")
    for step in range(20_000):
        cache = append(of.donate(cache.numpy() if step % 2 else cache), row)[0]
    assert address(cache) == start


def test_memory_that_something_else_needs_is_never_overwritten(append):
    row = np.ones(128, "float32")
    constant = of.const(np.zeros(ROWS, "float32"))
    frozen = np.zeros(ROWS, "float32")
    frozen.flags.writeable = False
    for array in (constant.data, frozen):
        assert append(of.donate(array), row)[0].numpy().sum() == 256 and not np.any(array)
    assert of.evaluate(stateful.append(constant, row, 0).updated).numpy().sum() == 128
    assert not np.any(constant.data)

    a, b = var("a", *ROWS), var("b", *ROWS)
    updated = stateful.append(a, row, 0).updated
    cache = np.zeros(ROWS, "float32")
    for other in (a, b):
        function = of.Function([a, b], ops.sum(ops.subtract(updated, other)))
        assert of.evaluate(function, of.donate(cache), cache).item() == 128


def test_a_loop_updates_its_cache_in_place():
    cache, k = var("cache", *ROWS), var("k", dtype="int32")
    updated = stateful.append(cache, np.ones(128, "float32"), k).updated
    again = of.GlobalVar("main")(updated, ops.add(k, 1))
    loop = of.Function([cache, k], of.If(ops.less(k, 64), again, cache), tensor(*ROWS))
    array = np.zeros(ROWS, "float32")
    assert address(of.evaluate(of.Module(loop), of.donate(array), 0)) == address(array)
    assert array.all()
