"""`simplify` makes ONNX models smaller, and keeps their results at every size."""

import itertools
import random
from collections import Counter

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper, parser

import opforge as of
from opforge.onnx import ops
from opforge_codegen.cli import main


def parse(text, opset=18, **initializers):
    model = parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}, "my": 1]>\n{text}')
    for name, array in initializers.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
    return model


def floats(*shape):
    return np.random.default_rng(len(shape)).uniform(0.5, 2, shape).astype("float32")


def run(model, feed):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feed)


@pytest.fixture
def simplified(tmp_path):
    """Simplifies a model, holds it to ONNX Runtime on `feeds`, and gives it with its op counts."""

    def simplify(model, *feeds):
        of.onnx.save(of.simplify(of.onnx.load(model.SerializeToString())), tmp_path / "out.onnx")
        simple = onnx.load(tmp_path / "out.onnx")
        onnx.checker.check_model(simple)
        assert list(simple.graph.input) == list(model.graph.input)
        assert [o.name for o in simple.graph.output] == [o.name for o in model.graph.output]
        assert simple.opset_import[0] == model.opset_import[0]
        for feed in feeds:
            for got, wanted in zip(run(simple, feed), run(model, feed), strict=True):
                np.testing.assert_allclose(got, wanted, 1e-4, 1e-5, strict=True)
        return simple, Counter(n.op_type for n in simple.graph.node if n.op_type != "Constant")

    return simplify


def at_sizes(*fixed):
    """An input `x` of shape [b, s, *fixed], with 0 and 1 among the sizes."""
    return [{"x": floats(b, s, *fixed)} for b, s in itertools.product((0, 1, 3), (0, 1, 2))]


SIZES = """
    shape = Shape(x)
    zero = Constant<value = int64 {0}>()
    one = Constant<value = int64 {1}>()
    front = Constant<value = int64[1] {0}>()
    b = Gather(shape, zero)
    s = Gather(shape, one)
"""


def test_a_computed_target_becomes_a_constant(simplified):
    model = parse(
        f"""g (float[b, s, 6] x) => (float[?, ?, ?, ?] y) {{ {SIZES}
            b1 = Unsqueeze(b, front)
            s1 = Unsqueeze(s, front)
            target = Concat<axis = 0>(b1, s1, rest)
            y = Reshape<allowzero = 1>(x, target)
        }}""",
        rest=[2, 3],
    )
    assert simplified(model, *at_sizes(6))[1] == {"Reshape": 1}


def test_no_minus_one_is_put_beside_a_size_that_may_be_zero(simplified):
    model = parse(
        f"""g (float[b, s, 6] x) => (float[?, ?] y) {{ {SIZES}
            width = Mul(s, six)
            b1 = Unsqueeze(b, front)
            width1 = Unsqueeze(width, front)
            target = Concat<axis = 0>(b1, width1)
            y = Reshape<allowzero = 1>(x, target)
        }}""",
        six=6,
    )
    assert simplified(model, *at_sizes(6))[1]["Concat"] == 1


def test_equal_sizes_are_read_once_from_the_input(simplified):
    model = parse(
        """g (float[b, s, 6] x) => (float[?, ?, ?] y, int64[2] z) {
            y = Tanh(x)
            late = Shape<end = 2>(y)
            early = Shape<end = 2>(x)
            z = Mul(late, early)
        }"""
    )
    simple, counts = simplified(model, *at_sizes(6))
    assert counts == {"Tanh": 1, "Shape": 1, "Mul": 1}
    assert [node.input[0] for node in simple.graph.node if node.op_type == "Shape"] == ["x"]


LAYER_NORM = """g (float[b, s, 4] x) => (float[?, ?, ?] y) {
    mean = ReduceMean<axes = [-1]>(x)
    centred = Sub(x, mean)
    squares = Pow(centred, two)
    variance = ReduceMean<axes = [-1]>(squares)
    safe = Add(variance, epsilon)
    deviation = Sqrt(safe)
    unit = Div(centred, deviation)
    scaled = Mul(unit, gain)
    y = Add(scaled, bias)
}"""


@pytest.mark.parametrize(("opset", "count"), [(11, 9), (16, 9), (17, 1)])
def test_a_standard_op_needs_its_opset(simplified, opset, count):
    constants = {"two": np.float32(2), "epsilon": np.float32(1e-5)}
    model = parse(LAYER_NORM, opset, gain=floats(4), bias=-floats(4), **constants)
    assert simplified(model, *at_sizes(4))[1].total() == count


@pytest.mark.parametrize("opset", [7, 9, 10])
def test_padding_and_batch_norm_go_into_the_convolution(simplified, opset):
    model = parse(
        """g (float[n, 2, h, w] x) => (float[?, ?, ?, ?] y) {
            padded = Pad<pads = [0, 0, 1, 0, 0, 0, 2, 1]>(x)
            filtered = Conv<pads = [0, 1, 0, 0]>(padded, weights)
            y = BatchNormalization(filtered, gain, gain, gain, gain)
        }""",
        opset,
        weights=floats(3, 2, 2, 2),
        gain=floats(3),
    )
    assert simplified(model, {"x": floats(2, 2, 1, 1)}, {"x": floats(1, 2, 4, 3)})[1] == {"Conv": 1}


@pytest.mark.parametrize("widen", ["DequantizeLinear(stored, scale)", "Cast<to = 1>(stored)"])
def test_quantized_weights_stay(simplified, widen):
    model = parse(
        f"g (float[n, 2] x) => (float[?, ?] y) {{ weights = {widen} y = MatMul(x, weights) }}",
        stored=np.int8([[1, 2], [3, 4]]),
        scale=np.float32(0.5),
    )
    assert simplified(model, {"x": floats(3, 2)})[1].total() == 2


@pytest.mark.parametrize(("other", "count"), [("Relu(x)", 0), ("MatMul(x, weights)", 1)])
def test_shared_weights_are_not_stored_twice(simplified, other, count):
    model = parse(
        f"""g (float[n, 200] x) => (float[?, ?] y) {{
            hidden = {other}
            flipped = Transpose(weights)
            y = MatMul(hidden, flipped)
        }}""",
        weights=floats(200, 200),
    )
    assert simplified(model, {"x": floats(1, 200)})[1]["Transpose"] == count


def test_a_shape_is_sliced_along_an_axis_that_is_an_input(simplified):
    model = parse(
        """g (float[a, b, c] x, int64[1] axes) => (int64[?] y) {
            shape = Shape(x)
            y = Slice(shape, starts, ends, axes)
        }""",
        starts=[0],
        ends=[2],
    )
    assert simplified(model, {"x": floats(1, 2, 3), "axes": np.array([0])})[1] == {"Shape": 1}


@pytest.mark.parametrize("opset", [13, 14])
def test_merged_sequences_are_copied_by_ops_that_the_opset_has(simplified, opset):
    model = parse(
        """g (float[a, b] x) => (seq(float[?, ?]) y, seq(float[?, ?]) z) {
            y = SplitToSequence(x)
            z = SplitToSequence(x)
        }""",
        opset,
    )
    assert simplified(model, {"x": floats(2, 3)})[1]["SplitToSequence"] == 1


def test_an_output_that_is_listed_twice_keeps_its_name(simplified):
    model = parse("g (float[n] x) => (float[n] y, float[n] y) { y = Identity(x) }")
    assert simplified(model, {"x": floats(2)})[1] == {"Identity": 1}


def test_a_default_is_not_folded(simplified):
    model = parse("g (float[2] x, float[1] k) => (float[2] y) { y = Mul(x, k) }", k=np.float32([1]))
    assert simplified(model, {"x": floats(2), "k": floats(1)})[1] == {"Mul": 1}


def test_a_known_branch_is_taken_though_the_other_is_wrong(simplified):
    model = parse(
        """g (float[n, 3] x) => (float[?, ?] y) {
            width = Shape<start = 1>(x)
            is_one = Equal(width, one)
            chosen = If(is_one) <
                then_branch = t () => (float[?] a) { a = Squeeze(x, one) },
                else_branch = e () => (float[?, ?] b) { b = Neg(x) }
            >
            y = Neg(chosen)
        }""",
        one=[1],
    )
    assert simplified(model)[1] == {"Identity": 1}


def test_branches_are_simplified_and_keep_their_own_work(simplified):
    model = parse(
        """g (float[n] x, bool flag) => (float[?] y) {
            y = If(flag) <
                then_branch = t () => (float[?] a) { i = Identity(x) a = Reshape(i, three) },
                else_branch = e () => (float[?] b) { j = Neg(x) k = Neg(j) b = Relu(k) }
            >
        }""",
        three=[3],
    )
    feeds = [{"x": floats(n), "flag": np.array(n == 3)} for n in (0, 2, 3)]
    [choice] = simplified(model, *feeds)[0].graph.node
    assert [len(branch.g.node) for branch in choice.attribute] == [1, 1]


def test_local_functions_are_inlined_and_unused_nodes_dropped(simplified):
    model = parse(
        """g (float[n] x) => (float[?] y) {
            unused = Exp(x)
            once = my.flip(x)
            twice = my.flip(once)
            y = Abs(twice)
        }
        <domain: "my", opset_import: ["": 18]>
        flip (a) => (b) { b = Neg(a) }"""
    )
    simple, counts = simplified(model, {"x": floats(2)})
    assert counts == {"Abs": 1}
    assert not simple.functions


def test_draws_and_foreign_nodes_stay(simplified):
    model = parse(
        """g (float[n] x) => (float[?] y, int64[1] z) <float[n] c, float[n] d> {
            a = RandomNormalLike(x)
            b = RandomNormalLike(x)
            c = my.Unknown(x)
            d = my.Unknown(x)
            y = Sum(a, b, c, d)
            only_its_shape = RandomUniformLike(x)
            z = Shape(only_its_shape)
        }"""
    )
    counts = simplified(model)[1]
    assert (counts["RandomNormalLike"], counts["Unknown"], counts["RandomUniformLike"]) == (2, 2, 1)


def ints(*values):
    return of.const(list(values), "int64")


def random_step(choose, x, earlier):
    """One call of the kinds that exporters wrap around their real work."""
    rank = len(x.checked_type.shape)
    axis, axes = choose.randrange(rank), choose.sample(range(rank), rank)
    shape = ops.Shape(x)
    sizes = [ops.Unsqueeze(ops.Gather(shape, of.const(i, "int64")), ints(0)) for i in range(rank)]
    merged = [*sizes[: max(axis - 1, 0)], ops.Mul(sizes[axis - 1], sizes[axis]), *sizes[axis + 1 :]]
    allowzero = choose.random() < 0.7

    def reshape(parts):
        return ops.Reshape(x, ops.Concat(parts, axis=0), allowzero=allowzero)

    def cut(start, end):
        return ops.Slice(x, ints(start), ints(end), ints(axis))

    steps = [
        lambda: ops.Transpose(x, perm=axes),
        lambda: ops.Unsqueeze(x, ints(axis)),
        lambda: ops.Squeeze(x, ints(axis)),
        lambda: ops.Flatten(x, axis=axis),
        lambda: reshape([sizes[i] for i in axes]),
        lambda: reshape(merged),
        lambda: reshape([*sizes[:axis], ints(1), *sizes[axis:]]),
        lambda: ops.Reshape(x, ints(-1, *choose.choice([[], [1], [2]]))),
        lambda: ops.Reshape(x, ops.Shape(choose.choice(earlier)), allowzero=allowzero),
        lambda: ops.Expand(x, ops.Shape(choose.choice(earlier))),
        lambda: ops.Add(x, choose.choice(earlier)),
        lambda: cut(choose.choice([0, 0, 1, -1]), choose.choice([1, -1, 2**63 - 1])),
        lambda: ops.Concat([cut(1, 99), cut(0, 1)], axis=axis),
    ]
    return choose.choice(steps)()


def test_random_chains_keep_their_results_at_every_size():
    compared = saved = 0
    for seed in range(150):
        choose = random.Random(seed)
        values = [of.Var("x", of.TensorType(["b", "s", 4], "float32"))]
        while len(values) < 6:
            try:
                step = random_step(choose, values[-1], values)
            except of.TypeCheckError:
                continue
            if 0 < len(step.checked_type.shape) <= 5:
                values.append(step)
        before = of.Function(values[:1], values[-1])
        after = of.simplify(before)
        saved += len(of.post_order(before)) - len(of.post_order(after))
        original, simple = of.prepare(before), of.prepare(after)
        for feed in at_sizes(4):
            try:
                wanted = original(**feed)
            except of.TypeCheckError:
                continue
            where = f"{seed}, {feed['x'].shape}"
            np.testing.assert_array_equal(simple(**feed), wanted, where, strict=True)
            compared += 1
    assert compared > 600
    assert saved > 1000


@pytest.fixture
def command(tmp_path, capsys):
    def simplify(model, *options):
        onnx.save(model, tmp_path / "in.onnx")
        status = main(["simplify", f"{tmp_path}/in.onnx", "-o", f"{tmp_path}/out.onnx", *options])
        printed = capsys.readouterr()
        return status, " ".join((printed.out + printed.err).split()), tmp_path / "out.onnx"

    return simplify


def test_the_command_reports_counts_and_dropped_conditions(command):
    model = parse("g (float[n] x) => (float[?] y) { r = Reshape(x, three) y = Exp(r) }", three=[3])
    status, printed, output = command(model)
    assert status == 0
    assert "onnx.Exp 1 1 onnx.Reshape 1 0 all calls 2 1 bytes of constants 8 0" in printed
    assert "no longer checked: n == 3 Both programs give the same results" in printed
    assert len(onnx.load(output).graph.node) == 1


def test_the_command_writes_nothing_if_the_results_differ(command, monkeypatch):
    wrong = parse("g (float[n] x) => (float[?] y) { y = Sin(x) }")
    monkeypatch.setattr(of, "simplify", lambda _: of.onnx.load(wrong.SerializeToString()))
    model = parse("g (float[n] x) => (float[?] y) { y = Cos(x) }")
    status, printed, output = command(model)
    assert (status, output.exists()) == (1, False)
    assert "the results differ, so nothing was written" in printed
    assert command(model, "--no-check")[0] == 0


def test_the_command_says_if_it_cannot_run_the_model(command):
    status, printed, output = command(parse("g (float[n] x) => (float[n] y) { y = my.Odd(x) }"))
    assert (status, output.exists()) == (0, True)
    assert "NOT checked" in printed


def test_a_mistake_in_an_option_does_not_turn_the_check_off(command):
    model = parse("g (float[n] x) => (float[?] y) { y = Cos(x) }")
    status, printed, output = command(model, "--dim", "m=1")
    assert (status, output.exists()) == (1, False)
    assert '--dim: no input has the dim "m"' in printed
    with pytest.raises(SystemExit):
        command(model, "--rtol=-1")


def test_the_command_assumes_nothing_of_an_opaque_dim(command):
    model = parse("""g (float[a] p, float[b] q, float["a + b"] x) => (float[?] y) {
        both = Concat<axis=0>(p, q) size = Shape(both) y = Expand(x, size)
    }""")
    assert "onnx.Expand 1 0" in command(model)[1]
    _, printed, written = command(model, "--opaque", "a + b")
    assert "onnx.Expand 1 1" in printed
    assert main(["compare", str(written), str(written), "--opaque", "a + b"]) == 0


def test_the_command_refuses_an_unknown_set(command):
    model = parse("g (float[n] x) => (float[?] y) { y = Cos(x) }")
    status, printed, output = command(model, "--rewrites", "nothing")
    assert (status, output.exists()) == (1, False)
    assert "op set 'nothing' is not loaded" in printed
