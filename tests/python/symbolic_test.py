"""Named sizes through programs: exact shapes, known elements, conditions and new names."""

import itertools
import math
from random import Random

import numpy as np
import pytest

import opforge as of
from opforge import ops

END = 2**63 - 1
B, S, N = of.Dim("b"), of.Dim("s"), of.Dim("n")


def var(name, *shape, dtype="float32"):
    return of.Var(name, of.TensorType(shape, dtype))


def shape(expr):
    return expr.checked_type.shape


def at(text, sizes):
    return eval(str(text), {"min": min, "max": max}, dict(sizes))


def run(params, body, sizes):
    arrays = [np.ones([at(d, sizes) for d in shape(p)], str(p.checked_type.dtype)) for p in params]
    return of.evaluate(of.Function(params, body), *arrays)


def cut(x, begin, end, step=1):
    return ops.strided_slice(x, [begin], [end], [step], axes=[0])


def size(x, axis):
    return ops.take(ops.shape_of(x), axis)


def test_a_dim_is_a_tree():
    def value(dim, sizes):
        if isinstance(dim, int):
            return dim
        if dim.op == "name":
            return sizes[str(dim)]
        parts = [value(operand, sizes) for operand in dim.operands]
        functions = {"+": sum, "*": math.prod, "min": min, "max": max}
        return (
            functions[dim.op](parts) if dim.op in functions else eval(dim.op.join(map(repr, parts)))
        )

    dim = of.Dim("3 * b * min(s, n, 8) - (s + 1) // 2 + n % 5 + 7")
    for numbers in itertools.product([0, 1, 9], repeat=3):
        sizes = dict(zip("bsn", numbers, strict=True))
        assert value(dim, sizes) == at(dim, sizes)
    assert (of.Dim(3).op, of.UNKNOWN.op, S.operands) == ("number", "unknown", ())


def test_different_dims_broadcast_exactly_and_stay_small():
    x, y, z = var("x", B), var("y", S), var("z", N)
    first = total = x + y + z
    for _ in range(20):
        total = y + total * x + z
    assert shape(total) == shape(first)
    conditions = of.constraints(total)
    assert len(conditions) == 3
    for numbers in itertools.product([0, 1, 2, 3], repeat=3):
        sizes = dict(zip("bsn", numbers, strict=True))
        fits = len(set(numbers) - {1}) <= 1
        assert all(at(condition, sizes) for condition in conditions) == fits
        if fits:
            assert run([x, y, z], total, sizes).shape == (at(shape(total)[0], sizes),)


LAYERS = {
    "class token": lambda x, k: ops.concatenate([cut(x, 0, 1), cut(x, 1, END)]),
    "roll": lambda x, k: ops.concatenate([cut(x, -3, END), cut(x, 0, -3)]),
    "interleave": lambda x, k: ops.concatenate([cut(x, i, END, 3) for i in range(3)]),
    "sliding cache": lambda x, k: cut(ops.concatenate([x, k]), -4096, END),
    "crop": lambda x, k: cut(cut(x, 0, 5000), 1, -1),
    "pool": lambda x, k: cut(x, 0, END, 2),
    "pool and join": lambda x, k: ops.concatenate([cut(x, 0, END, 2), k]),
}


@pytest.mark.parametrize("name", LAYERS)
def test_a_thousand_layers_keep_a_short_exact_dim(name):
    x, k = var("x", S), var("k", N)
    numbered, numbered_k = var("x", 4500), var("k", 3)
    for _ in range(1000):
        x, numbered = LAYERS[name](x, k), LAYERS[name](numbered, numbered_k)
        assert len(str(shape(x)[0])) < 100
    assert (at(shape(x)[0], {"s": 4500, "n": 3}),) == shape(numbered)


def test_a_dim_with_no_short_form_gets_a_name():
    x = var("x", S)
    for _ in range(100):
        x = ops.concatenate([cut(x, 0, END, 3), cut(x, 0, END, 2)])
    assert len(str(shape(x)[0])) < 2000
    assert any(of.Dim(name).is_generated for name in shape(x)[0].names)


@pytest.mark.parametrize("seed", range(20))
def test_random_chains_agree_with_numbers(seed):
    random = Random(seed)
    bounds = [0, 1, 2, 5, -1, -3, END, -END, N, N - 2, -N, S // 2]

    def layer():
        begin, end, step = *random.choices(bounds, k=2), random.choice([1, 1, 2, 3, -1, -2])
        other = random.choice([0, 1, 2])

        def apply(x, k, bind):
            part = cut(x, bind(begin), bind(end), step)
            return part if other == 0 else ops.concatenate([part, k if other == 1 else x])

        return apply

    layers = [layer() for _ in range(3)]

    def build(s, n, bind):
        x, k = var("x", s), var("k", n)
        for apply in layers:
            x = apply(x, k, bind)
        return shape(x)[0]

    dim = build(S, N, lambda bound: bound)
    if any(of.Dim(name).is_generated for name in of.Dim(dim).names):
        dim = None
    for s, n in itertools.product([0, 1, 2, 7, 12], [0, 1, 4]):
        sizes = {"s": s, "n": n}
        wanted = build(s, n, lambda bound, sizes=sizes: at(bound, sizes))
        assert dim is None or at(dim, sizes) == wanted, (dim, sizes)


def test_elements_flow_from_shapes_to_rules():
    x, y = var("x", B, S, 32), var("y", S, B * 32)
    assert shape(ops.dyn.reshape(x, ops.shape_of(y))) == shape(y)
    heads = ops.concatenate([cut(ops.shape_of(x), 0, 2), [4, 8]])
    assert of.known_elements(heads) == (B, S, 4, 8)
    assert shape(ops.dyn.reshape(x, heads)) == (B, S, 4, 8)
    item = of.TupleGetItem(of.Tuple([x, ops.split(heads, 2)[0]]), 1)
    assert of.known_elements(item) == (B, S)
    assert shape(ops.arange(0, size(x, 1) * 2 + 1, 2)) == (S + 1,)
    partly = ops.concatenate([ops.shape_of(y), var("more", 1, dtype="int32")])
    assert of.known_elements(partly) == (S, 32 * B, of.UNKNOWN)
    assert of.known_elements(x) is None


def test_elements_are_what_the_dtype_holds():
    def through(expr, dtype):
        return ops.cast(ops.cast(expr, dtype), "int64")

    x = var("x", S, 2049)
    assert of.known_elements(through(ops.shape_of(x), "float16")) == (of.UNKNOWN, 2048)
    assert of.known_elements(through(ops.shape_of(x), "int8")) is None
    assert of.known_elements(through(of.const(2**24 + 1), "float32")) == (2**24,)
    assert of.known_elements(of.const(2**31 - 1) + 1) is None
    assert of.known_elements(of.const(2**60, "int64") + 1) == (2**60 + 1,)
    real = ops.cast(size(x, 0), "float32")
    assert of.known_elements(ops.cast(real * 0.1, "int32")) is None
    third = ops.cast(ops.ceil(real / 3.0), "int32")
    assert of.known_elements(third) == ((S + 2) // 3,)
    # float32 holds a size only so far, which matters once it is used as a size again.
    assert (of.constraints(real), of.constraints(third)) == ([], ["s <= 4194304"])


def test_conditions_are_simplified_and_simplify_types():
    x, table = var("x", B, S, 8), var("table", 512, 8)
    y = x + cut(table, 0, S)
    y = y + cut(table, 0, S)
    assert shape(y) == (B, S, 8)
    (condition,) = of.constraints(of.Function([x, table], y))
    assert (condition, condition.alternatives) == ("s <= 512", ((S, "<=", 512),))
    assert shape(ops.strided_slice(y, [0], [600], axes=[1])) == (B, S, 8)
    # A call that does not depend on the sum cannot rely on its condition.
    assert shape(ops.strided_slice(x, [0], [600], axes=[1])) == (B, "min(s, 600)", 8)

    parts = ops.split(var("h", N), 4)
    assert of.constraints(parts) == ["n % 4 == 0"]
    assert shape(ops.concatenate([parts[i] for i in range(4)])) == (N,)
    assert of.constraints(ops.nn.dense(var("a", 2, B), var("w", 3, S))) in (["b == s"], ["s == b"])


def test_conditions_stay_in_a_branch_and_pass_through_a_call():
    x, flag, p = var("x", N), var("flag", dtype="bool"), var("p", S)
    assert of.constraints(of.If(flag, ops.split(x, 2)[0], x)) == []
    halve = of.Function([p], ops.split(p, 2)[0])
    assert of.constraints(of.Tuple([halve, x])) == []
    assert of.constraints(halve(x)) == ["n % 2 == 0"]
    module = of.Module({"halve": halve, "main": of.Function([x], of.GlobalVar("halve")(x))})
    assert of.constraints(module) == ["n % 2 == 0"]
    assert of.constraints(of.Function([x], of.Function([var("q", 3)], flag)(x))) == ["n == 3"]
    mask = var("mask", N + S)
    assert of.constraints(of.Function([x, p, mask], mask)) == ["mask.shape[0] == n + s"]


def test_the_built_in_ops_take_dims():
    x, table = var("x", B, S, 32), var("table", 512, 32)
    heads = ops.reshape(x + cut(table, 0, S), [B, S, 4, 8])
    heads = ops.reshape(ops.transpose(heads, [0, 2, 1, 3]), [4 * B, S, 8])
    steps = ops.arange(0, S, 1)
    mask = ops.cast(ops.less_equal(steps, ops.reshape(steps, [S, 1])), "float32")
    scores = ops.nn.batch_matmul(heads, heads, transpose_b=True) / S
    result = scores * ops.broadcast_to(mask, [4 * B, S, S]) + ops.zeros([S, S])
    assert shape(result) == (4 * B, S, S)
    function = of.Function([x, table], result)
    assert of.constraints(function) == ["s <= 512"]
    assert of.structural_equal(of.parse(of.to_text(function)), function)
    for b, s in itertools.product([0, 1, 3], repeat=2):
        got = np.from_dlpack(run([x, table], result, {"b": b, "s": s}))
        np.testing.assert_allclose(
            got, np.broadcast_to(np.tri(s) * 32 / max(s, 1), (4 * b, s, s)), 1e-6
        )
        bound = of.from_json(of.to_json(of.bind_dims(function, {"b": b, "s": s})))
        assert shape(bound.body) == got.shape
    with pytest.raises(of.Error, match="the size s - 1 cannot be -1"):
        run([x], ops.reshape(x, [B, S - 1, -1]), {"b": 1, "s": 0})


def test_a_body_expands_on_named_and_generated_sizes():
    data, buffer = var("data", S), var("buffer", N)
    for pushed in (data, ops.cast(ops.reshape(ops.argwhere(data), [-1]), "float32")):
        function = of.Function([data, buffer], ops.nn.fifo_buffer(pushed, buffer, axis=0))
        expanded = of.expand_bodies(function)
        assert shape(expanded.body) == (N,)
        args = np.array([5, 0, 7], "f4"), np.arange(4, dtype="f4")
        assert of.evaluate(expanded, *args).tolist() == of.evaluate(function, *args).tolist()


def test_a_size_that_depends_on_data_gets_a_name_for_each_execution():
    x, y, p, flag = var("x", N), var("y", N), var("p", S), var("flag", dtype="bool")
    found = ops.argwhere(x)
    count = shape(found)[0]
    assert count.is_generated
    assert shape(ops.concatenate([found, found + 1])) == (2 * count, 1)
    assert shape(ops.argwhere(var("vague", None))) == (None, 1)

    inner = ops.argwhere(p)
    both = of.Function([p], of.Tuple([inner, -inner]))
    first, second = both(x), both(y)
    assert shape(first[0]) == shape(first[1]) != shape(second[0])
    either = of.If(flag, found, ops.argwhere(y))
    counts = [count, shape(inner)[0], shape(first[0])[0], shape(either)[0]]
    assert len(set(counts)) == 4
    assert all(dim.is_generated for dim in counts)
    assert shape(of.substitute(found, {x: y})) != shape(found)


def counting(x):
    """Ones, as many as `x` has elements that are not zero. The ones come first in post-order."""
    found = ops.argwhere(x)
    return ops.ones([shape(found)[0], 1], "int32") + found


def test_attrs_may_use_a_generated_name():
    x, y = var("x", N), var("y", S)
    function = of.Function([x], counting(x))
    args = np.array([0, 3, 0, 4], "f4"), np.array([1, 1, 1], "f4")
    copies = [
        function,
        of.from_json(of.to_json(function)),
        of.parse(of.to_text(function)),
        of.Function([x], counting(x)),
    ]
    for copy in copies:
        assert of.structural_equal(copy, function)
        assert of.structural_hash(copy) == of.structural_hash(function)
        assert of.to_text(copy) == of.to_text(function)
        assert of.evaluate(copy, args[0]).tolist() == [[2], [4]]
    assert of.evaluate(of.bind_dims(function, {"n": 4}), args[0]).tolist() == [[2], [4]]

    body = of.infer_type(function).body
    joined = ops.concatenate([body, of.substitute(body, {x: y})])
    assert len(shape(joined)[0].names) == 2
    for program in (
        of.Function([x, y], joined),
        of.Function([x, y], ops.concatenate([function(x), function(y)])),
    ):
        for changed in (program, of.inline_functions(program), of.fold_constants(program)):
            assert of.evaluate(changed, *args).tolist() == [[2], [4], [1], [2], [3]]


def test_a_declared_type_binds_a_name_that_is_first_seen_there():
    x, y, p, found = var("x", N), var("y", S), var("p", "m"), var("found", "k", 1, dtype="int32")
    functions = [
        of.Function([p], ops.argwhere(p), ret_type=found.checked_type),
        of.Function([p], of.Let(found, ops.argwhere(p), ops.ones(["k", 1], "int32"))),
    ]
    for function in functions:
        assert shape(function(x)) != shape(function(y))
        named = of.Var("f", function.checked_type)
        program = of.Function(
            [x, y], of.Let(named, function, ops.concatenate([named(x), named(y)]))
        )
        for copy in (program, of.from_json(of.to_json(program)), of.inline_functions(program)):
            assert len(copy.checked_type.ret_type.shape[0].names) == 2
            assert of.evaluate(copy, np.ones(2, "f4"), np.eye(3, dtype="f4")[0]).shape == (3, 1)


def test_attrs_may_not_use_a_name_that_nothing_binds():
    x, q = var("x", N), var("q", S)
    with pytest.raises(of.TypeCheckError, match="zeros: its attrs use the size s"):
        of.infer_type(of.Function([x], of.Tuple([of.Function([q], q), ops.zeros([S])])))
    with pytest.raises(of.TypeCheckError, match="not part of this program"):
        of.infer_type(of.Function([x], ops.zeros(shape(ops.argwhere(x)))))
    closure = of.Function([x], of.Function([], ops.zeros([N]))())
    assert shape(of.infer_type(closure).body) == (N,)


def test_names_are_not_captured():
    x, y, z, q = var("x", N), var("y", "m"), var("z", "k"), var("q", "m")
    inner = of.Function([q], ops.concatenate([q, x, ops.zeros([N]), ops.ones(["m"])]))
    function = of.Function([x, z], inner(z))
    for changed in (of.bind_dims(function, {"n": "m"}), of.substitute(function, {x: y})):
        assert shape(changed.body) == (of.Dim("2 * k + 2 * m"),)
        got = of.evaluate(changed, np.full(1, 5, "f4"), np.full(2, 7, "f4"))
        assert got.tolist() == [7, 7, 5, 0, 1, 1]
    assert shape(of.substitute(function, {x: of.const([1.0] * 3)}).body) == ("2 * k + 6",)
    vague = of.substitute(function, {x: var("vague", None)})
    assert of.evaluate(vague, np.ones(1, "f4"), np.ones(2, "f4")).shape == (6,)

    makes_closure = of.Function([x], inner)
    assert shape(makes_closure(y)(z)) == (of.Dim("2 * k + 2 * m"),)


def test_a_closure_may_take_an_expression_of_the_sizes_around_it():
    x, half = var("x", N), var("half", (N + 1) // 2)
    function = of.Function([x], of.Function([half], -half)(cut(x, 0, END, 2)))
    assert shape(function.body) == shape(half)
    assert shape(of.bind_dims(function, {"n": 5}).body) == (3,)


GENERIC = """
def @same[T](%x: T) -> T { %x }
def @minus(%x: int32) -> int32 { negative(%x) }
def @twice(%x: Tensor[(n), int32]) { concatenate((%x, %x)) }
def @both[P, Q](%p: P, %q: Q) -> (P, Q) { (%p, %q) }
def @chain[A, B, C](%f: fn(B) -> C, %g: fn(A) -> B) -> fn(A) -> C { fn(%x: A) -> C { %f(%g(%x)) } }
def @swap[A, B, C](%f: fn(A, B) -> C) -> fn(B, A) -> C { fn(%b: B, %a: A) -> C { %f(%a, %b) } }
def @always[A, B](%a: A) -> fn(B) -> A { fn(%b: B) -> A { %a } }
"""


@pytest.mark.parametrize(
    ("call", "type_", "value"),
    [
        ("@chain(@same, @minus)(1)", "int32[]", -1),
        ("@chain(@minus, @same)(1)", "int32[]", -1),
        ("@chain(@same, @same)(2f)", "float32[]", 2),
        ("@chain(@twice, @twice)(arange(0, 1, 1))", "int32[4]", [0] * 4),
        ("@swap(@both)(1, 2f).0", "float32[]", 2),
        ("@swap(@swap(@both))(1, 2f).0", "int32[]", 1),
        ("@always(1)(2f)", "int32[]", 1),
        ("@same(@same)(3)", "int32[]", 3),
        ("let %f = @always(1); add(%f(2f), %f(True))", "int32[]", 2),
        ("let %f = if (False) { @same } else { @minus }; %f(4)", "int32[]", -4),
    ],
)
def test_a_generic_function_is_instantiated_wherever_it_is_used(call, type_, value):
    module = of.infer_type(of.parse(f"{GENERIC} def @main() {{ {call} }}"))
    assert str(module["main"].checked_type.ret_type) == type_
    assert of.evaluate(module).tolist() == value


def test_equality_pairs_calls_with_effects():
    draw = (
        of.OpRegistry("symbolic_test.draw")
        .add_argument("data", "Tensor", "Gives the type.")
        .set_num_inputs(1)
        .add_type_rel("Same", lambda types, attrs, reporter: types[0])
        .set_attr("TOpIsStateful", True)
        .op()
    )
    x, p = var("x"), var("p")

    def programs(make):
        once = make(x)
        return of.Function([x], once - once), of.Function([x], make(x) - make(x))

    for make in (draw, of.Function([p], draw(p))):
        (shared, apart), again = programs(make), programs(make)
        assert not of.structural_equal(shared, apart)
        assert not of.structural_equal(apart, shared)
        assert all(map(of.structural_equal, (shared, apart), again))
    assert of.structural_equal(*programs(ops.exp))


@pytest.mark.parametrize(
    ("given", "wanted"),
    [((B, S, 4), (B * S, 4)), ((B * S, 4), (B, S, 4)), ((B, S, 4), (S, 4 * B)), ((B, 4), (4, B))],
)
def test_a_computed_zero_is_a_code_in_the_type_as_it_is_in_the_result(given, wanted):
    x, y = var("x", *given), var("y", *wanted)
    reshaped = ops.dyn.reshape(x, ops.shape_of(y))
    ran = 0
    for b, s in itertools.product(range(3), repeat=2):
        sizes = {"b": b, "s": s}
        data, model = ([at(dim, sizes) for dim in dims] for dims in (given, wanted))
        holds = all(at(condition, sizes) for condition in of.constraints(reshaped))
        try:
            result = of.evaluate(ops.dyn.reshape(of.const(np.zeros(data)), model))
        except of.TypeCheckError:
            assert not holds, sizes
            continue
        ran += 1
        assert holds, sizes
        assert list(result.shape) == [at(dim, sizes) for dim in shape(reshaped)], sizes
    assert ran >= 5


def test_results_are_simplified_by_the_conditions_of_each_other():
    x = var("x", S)
    first = cut(x, 0, 1000)
    function = of.Function([x], of.Tuple([first, x + cut(var("table", 512), 0, S)]))
    assert shape(first) == ("min(s, 1000)",)
    assert str(function.checked_type.ret_type) == "(float32[s], float32[s])"
