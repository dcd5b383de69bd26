import numpy as np
import pytest
from helpers import refused, var
from stateful import ops as stateful

import opforge as of
from opforge import ops
from opforge_codegen.cli import main


def differs(*fragments):
    return refused(of.DifferenceError, *fragments)


def test_rounding_is_no_difference_but_a_small_change_is():
    x = var("x", "n", 8)
    thirds = of.Function([x], x / 3.0)
    of.compare(thirds, of.Function([x], x * (1 / 3)))
    with differs("result differs at [0, ", "elements differ", "with n=2"):
        of.compare(thirds, of.Function([x], x * 0.333))
    of.compare(thirds, of.Function([x], x * 0.333), rtol=0.01)


def test_given_inputs_name_the_result_and_the_element():
    x = var("x", 2, 2, dtype="int64")
    first, second = of.Function([x], (x, x)), of.Function([x], (x, ops.abs(x)))
    of.compare(first, second, [[[1, 2], [3, 4]]])
    with differs("result[1] differs at [1, 0]: -4611686018427387905 against 46", "1 of 4"):
        of.compare(first, second, {"x": [[1, 2], [-(2**62) - 1, 4]]})
    with differs("result[1]"):
        of.compare(first, second)


def test_a_mask_does_not_hide_errors():
    x = var("x", 4)
    mask = np.float32([-3e38, -3e38, -3e38, 0])
    with differs("[3]"):
        of.compare(of.Function([x], x + mask), of.Function([x], x * 1.1 + mask))


def test_inputs_that_give_only_nans_are_replaced():
    x = var("x", 64)
    with differs("result"):
        of.compare(*(of.Function([x], ops.sum(ops.log(x)) * scale) for scale in (1.0, 2.0)))


def test_two_sizes_are_tried():
    x = var("x", "n")
    with differs("differs in type", "n=5"):
        of.compare(of.Function([x], x), of.Function([x], ops.strided_slice(x, [0], [3])))


def test_generated_sizes_meet_the_conditions_and_integers_are_indices():
    x, index = var("x", "n", "m"), var("index", "k", dtype="int64")
    halves = ops.split(ops.nn.dense(x, np.ones((2, 1500), "float32")), 7)[0]
    function = of.Function([x, index], ops.gather(ops.sum(halves, axis=[0]), index, axis=0))
    of.compare(function, function)
    of.compare(function, function, sizes={"n": 14})
    with refused(ValueError, "no sizes were found", "n % 7"):
        of.compare(function, function, sizes={"n": 3})
    with refused(KeyError, "no input has the dim"):
        of.compare(function, function, sizes={"batch": 3})


def test_random_calls_are_seeded_alike():
    x = var("x", 8)
    a, b = stateful.noise(x), stateful.noise(x)
    of.compare(of.Function([x], a - b), of.Function([x], stateful.noise(x) + -b))
    with differs("result"):
        of.compare(of.Function([x], a - b), of.Function([x], a - a))


def test_a_failure_is_a_difference_only_in_the_second_program():
    x, two = var("x", "n"), of.Var("two", of.TensorType([9], "float32"))
    with differs("only the second program fails"):
        of.compare(of.Function([x], x), of.Function([x], of.Let(two, x, two)))
    with refused(ValueError, "takes 1 inputs, and the second 2"):
        of.compare(of.Function([x], x), of.Function([x, two], x))


def test_the_first_named_value_that_differs_is_reported():
    def program(factor):
        y = x = var("x", 3)
        for name, scale in (("early", 2.0), ("middle", factor), ("late", 3.0)):
            y = of.Call(of.Op.get("multiply"), [y, scale], span=of.Span("model", results=[name]))
        return of.Function([x], y)

    with differs("middle", "and then result differs"):
        of.compare(program(1.0), program(1.5))


@pytest.mark.parametrize(
    ("body", "status", "text"),
    [("add(%x, %x)", 0, "same results"), ("%x", 1, "with n=7"), ("nothing(%x)", 2, "nothing")],
)
def test_the_command(tmp_path, capsys, body, status, text):
    paths = [tmp_path / "a.relay", tmp_path / "b.relay"]
    for path, each in zip(paths, ["multiply(%x, 2f)", body], strict=True):
        path.write_text(f"def @main(%x: Tensor[(n), float32]) {{ {each} }}")
    assert main(["compare", *map(str, paths), "--dim", "n=7"]) == status
    assert text in "".join(capsys.readouterr())
