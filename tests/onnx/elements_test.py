"""Known elements and the shapes made from them, against evaluation at many sizes."""

import itertools

import numpy as np
import pytest

import opforge as of
from opforge.onnx import ops

SIZES = [{"a": a, "b": b} for a, b in itertools.product([0, 1, 2, 5], [0, 1, 3, 8])]


def ints(values):
    return of.const(values, "int64")


def real(x):
    return ops.Cast(x, to="float32")


def whole(x):
    return ops.Cast(x, to="int64")


def vector(*scalars):
    return ops.Concat([ops.Unsqueeze(x, ints([0])) for x in scalars], axis=0)


class Program:
    """A parameter `x` of type float32[a, b, 4], its shape `s`, and the scalars `a` and `b`."""

    def __init__(self, build):
        self.x = of.Var("x", of.TensorType(["a", "b", 4], "float32"))
        self.s = ops.Shape(self.x)
        self.a, self.b = (ops.Gather(self.s, ints(axis)) for axis in (0, 1))
        self.grid = ops.Mul(ops.Unsqueeze(self.s, ints([0])), ints([[1], [2]]))
        self.result = build(self)

    def runs(self):
        """Each choice of sizes that meets the program's conditions, with its result."""
        function = of.Function([self.x], self.result)
        run, conditions = of.prepare(function), of.constraints(function)
        met = [sizes for sizes in SIZES if all(at(sizes, conditions))]
        assert len(met) >= 3
        return [(sizes, run(np.zeros([*sizes.values(), 4], "f4")).numpy()) for sizes in met]


def at(sizes, expressions):
    return [eval(str(item), {}, dict(sizes)) for item in expressions]


def each(cases):
    return pytest.mark.parametrize("build", cases.values(), ids=cases)


ELEMENTS = {
    "size": lambda p: ops.Size(p.x),
    "part of a shape": lambda p: ops.Shape(p.x, start=-2, end=9),
    "arithmetic": lambda p: (p.s + 3) * p.b - p.a,
    "quotient of either sign": lambda p: (p.a - p.b) / ints([2, -3]),
    "quotient by a size": lambda p: p.a / (p.b + 1),
    "floored remainder": lambda p: ops.Mod(p.a - p.b, ints([3, -3])),
    "truncated remainder": lambda p: ops.Mod(p.a - p.b, ints([3, -3]), fmod=True),
    "magnitude": lambda p: ops.Abs(-p.a + p.b),
    "extremes": lambda p: ops.Max([ops.Min([p.s, ints(3)]), p.b, ints(1)]),
    "power": lambda p: ops.Pow(p.s, ints(2)),
    "clip": lambda p: ops.Clip(p.s, ints(1), p.b + 2),
    "equal": lambda p: ops.Equal(p.s, p.b),
    "ordered": lambda p: ops.And(ops.Less(p.s, p.b), ops.GreaterOrEqual(p.a, ints(1))),
    "logic": lambda p: ops.Or(ops.Not(ops.Greater(p.s, p.b)), ops.LessOrEqual(p.b, ints(0))),
    "xor": lambda p: ops.Xor(ops.Cast(p.a, to="bool"), ops.Cast(p.b, to="bool")),
    "where": lambda p: ops.Where(ops.Less(p.s, ints(2)), p.b, p.s),
    "floor": lambda p: whole(ops.Floor(real(p.s) * 1.5)),
    "ceil": lambda p: whole(ops.Ceil(real(p.s) / 3.0)),
    "cast like": lambda p: ops.CastLike(real(p.a - p.b) * 0.5, p.s),
    "roots": lambda p: whole(ops.Pow(ops.Reciprocal(ops.Sqrt(of.const(0.0625))), of.const(1.5))),
    "gather": lambda p: ops.Gather(p.grid, ints([[-1, 0]]), axis=1),
    "slice": lambda p: ops.Slice(p.grid, ints([-1]), ints([-9]), ints([1]), ints([-2])),
    "concat": lambda p: ops.Concat([p.grid, ints([[7], [8]])], axis=-1),
    "split": lambda p: ops.Split(p.grid, ints([1, 2]), axis=1)[1],
    "transpose": lambda p: ops.Flatten(ops.Transpose(ops.Identity(p.grid)), axis=0),
    "reshape": lambda p: ops.Squeeze(ops.Reshape(p.grid, ints([1, -1, 2]))),
    "expand": lambda p: ops.Expand(p.s, ints([2, 1])),
    "tile": lambda p: ops.Tile(p.grid, ints([2, 2])),
    "range": lambda p: ops.Range(p.a, p.a + 6, ints(2)),
    "fill": lambda p: ops.ConstantOfShape(ops.Shape(p.s), value=ints([2])) * p.s,
    "pad": lambda p: ops.Pad(p.s, ints([2, -1]), p.b),
    "scatter": lambda p: ops.ScatterND(p.grid, ints([[-1, 0]]), vector(p.b)),
    "product": lambda p: ops.ReduceProd(p.grid, ints([1])),
    "sum": lambda p: ops.ReduceSum(p.grid, ints([0]), keepdims=False),
    "largest": lambda p: ops.ReduceMax(p.s) - ops.ReduceMin(p.s),
}


@each(ELEMENTS)
def test_elements_are_known_and_right(build):
    program = Program(build)
    elements = of.known_elements(program.result)
    for sizes, result in program.runs():
        assert at(sizes, elements) == result.ravel().tolist(), sizes


def cut(p, start, end, step=1):
    return ops.Slice(p.x, vector(start), vector(end), ints([1]), ints([step]))


SHAPES = {
    "reshape by sizes": lambda p: ops.Reshape(p.x, vector(p.a * p.b, ints(2), ints(2))),
    "reshape with swapped sizes": lambda p: ops.Reshape(p.x, vector(p.b, p.a, ints(-1))),
    "reshape with a rest": lambda p: ops.Reshape(p.x, vector(p.a * p.b, ints(-1))),
    "reshape with codes": lambda p: ops.Reshape(p.x, ints([0, -1, 2])),
    "reshape that allows zero": lambda p: ops.Reshape(p.x, vector(p.b, p.a * 4), allowzero=True),
    "slice to a size": lambda p: cut(p, ints(1), p.a),
    "slice from the end": lambda p: cut(p, -p.a, ints(2**63 - 1)),
    "slice of either sign": lambda p: cut(p, p.a - 2, p.b - 1, 2),
    "slice backward": lambda p: cut(p, p.a, ints(-(2**63)), -2),
    "slice backward from before the start": lambda p: cut(p, ints(-4), p.a - 7, -1),
    "expand": lambda p: ops.Expand(p.x, vector(p.b, ints(1), p.a, ints(1))),
    "tile": lambda p: ops.Tile(p.x, p.s),
    "range": lambda p: ops.Range(p.a, p.b, ints(-2)),
    "range of floats": lambda p: ops.Range(of.const(0.0), real(p.b), of.const(0.5)),
    "pad": lambda p: ops.Pad(p.x, vector(p.a, ops.Mod(-p.b, ints(3))), None, ints([1])),
    "fill": lambda p: ops.ConstantOfShape(p.s + 1),
    "top": lambda p: ops.TopK(p.x, vector(ops.Min([p.b, ints(2)])), axis=1)[0],
    "one hot": lambda p: ops.OneHot(p.s, p.b, of.const([0.0, 1.0])),
    "split": lambda p: ops.Split(p.x, axis=1, num_outputs=3)[2],
}


@each(SHAPES)
def test_shapes_are_exact(build):
    program = Program(build)
    for sizes, result in program.runs():
        assert at(sizes, program.result.checked_type.shape) == list(result.shape), sizes


TARGETS = {
    "same axes": lambda p: vector(p.a, p.b, ints(2), ints(2)),
    "same axes and a rest": lambda p: vector(p.a, p.b, ints(-1), ints(2)),
    "moved": lambda p: vector(p.a, ints(4), p.b),
    "swapped": lambda p: vector(p.b, p.a, ints(4)),
    "joined": lambda p: vector(p.a * p.b, ints(4)),
    "moved and a rest": lambda p: vector(p.b, ints(-1)),
}


@pytest.mark.parametrize("name", TARGETS)
def test_reshape_runs_just_where_its_conditions_hold_and_as_its_type_says(name):
    program = Program(lambda p: ops.Reshape(p.x, TARGETS[name](p)))
    function = of.Function([program.x], program.result)
    for sizes in SIZES:
        x = np.zeros((sizes["a"], sizes["b"], 4), "float32")
        if all(at(sizes, of.constraints(function))):
            shape = at(sizes, program.result.checked_type.shape)
            assert list(of.evaluate(function, x).shape) == shape, sizes
        elif 0 not in x.shape or "rest" not in name:  # ONNX gives no meaning to a -1 beside a 0.
            with pytest.raises(of.TypeCheckError):
                of.evaluate(function, x)


def test_a_computed_zero_copies_a_size_in_the_type_and_in_the_simplified_program():
    program = Program(lambda p: ops.Reshape(p.x, TARGETS["moved"](p)))
    function = of.Function([program.x], ops.Shape(program.result))
    empty = np.zeros((0, 0, 4), "float32")
    assert at({"a": 0, "b": 0}, program.result.checked_type.shape) == [0, 4, 4]
    for form in (function, of.simplify(function)):
        assert of.evaluate(form, empty).tolist() == [0, 4, 4]


def test_a_size_that_may_be_one_leaves_the_rank_of_a_squeeze_unknown():
    assert Program(lambda p: ops.Squeeze(p.x)).result.checked_type.shape is None
