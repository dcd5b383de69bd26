"""What apply_rewrites matches, what it leaves alone, and what it keeps."""

from random import Random

import numpy as np
import pytest
import toy
from toy import ops, rewrites

import opforge as of

VECTOR = of.TensorType([3], "float32")
x, y, z = (of.Var(name, VECTOR) for name in "xyz")


def rewritten(expr, *chosen, **options):
    return of.apply_rewrites(expr, chosen, **options)


def check(before, rewrite, after):
    of.assert_structural_equal(of.apply_rewrites(before, rewrite), after)


def stays(expr, rewrite, reason):
    assert of.apply_rewrites(expr, rewrite) is expr
    assert reason in " ".join(of.explain_rewrite(expr, rewrite).values())


def calls(expr):
    return [node.op.name for node in of.post_order(expr) if isinstance(node, of.Call)]


def placed(call, span):
    return of.Call(call.op, call.args, call.attrs, span=span)


def at_version(version, body):
    return of.Module({"main": of.Function([x], body)}, versions={"toy": version})


def test_the_module_lists_rewrites_in_the_order_of_the_schema():
    assert rewrites.__all__[:3] == ["cancel", "swap_abs", "square"]
    assert rewrites.cancel == of.Rewrite.get("toy.cancel")
    assert (rewrites.cancel.simplifies, rewrites.square.simplifies) == (True, False)
    assert rewrites.square.doc == "A name that is used twice."
    check(ops.neg(ops.neg(x)), toy.rewrites, x)
    with pytest.raises(AttributeError, match="did you mean 'square'"):
        _ = rewrites.sqare
    with pytest.raises(TypeError, match=r"rewrites\[1\] must be a Rewrite"):
        of.apply_rewrites(x, [rewrites.square, "cancel"])


def test_it_runs_to_a_fixed_point():
    before = ops.mul(ops.neg(ops.mul(ops.neg(x), 1)), x)
    report = []
    after = rewritten(before, rewrites.square, rewrites.cancel, rewrites.times_one, report=report)
    of.assert_structural_equal(after, ops.square(x))
    assert [(rewrite.name, node.op.name) for rewrite, node in report] == [
        ("toy.times_one", "toy.mul"),
        ("toy.cancel", "toy.neg"),
        ("toy.square", "toy.mul"),
    ]


def test_the_first_in_the_list_wins():
    before = ops.abs(ops.sub(x, y))
    assert calls(rewritten(before, rewrites.fuse_gap, rewrites.lower_abs)) == ["toy.gap"]
    assert calls(rewritten(before, rewrites.lower_abs, rewrites.fuse_gap)) == ["toy.sub", "abs"]


def test_it_works_inside_functions_and_branches():
    flag, f = of.Var("flag", of.TensorType([], "bool")), of.Var("f")

    def program(op):
        inner = of.Function([y], of.If(flag, op(y), op(x)))
        return of.infer_type(
            of.Module({"main": of.Function([x, flag], of.Let(f, inner, f(op(x))))})
        )

    check(program(lambda v: ops.mul(v, v)), rewrites.square, program(ops.square))


def test_a_name_that_is_used_twice_is_one_value():
    stays(ops.mul(x, y), rewrites.square, "x stands for two different values")
    two = [of.const(2.0), of.const(2.0)]
    check(ops.mul(*two), rewrites.square, ops.square(two[0]))


def test_a_constant_must_have_the_shape_and_the_value():
    check(ops.mul(of.const(1.0), x), rewrites.times_one, x)
    stays(ops.mul(x, 2), rewrites.times_one, "expected const(1)")
    stays(ops.mul(x, of.const([[1.0]])), rewrites.times_one, "expected const(1)")


def test_commutative_ops_match_in_either_order():
    for before in ops.add(ops.neg(x), y), ops.add(y, ops.neg(x)):
        check(before, rewrites.add_negated, ops.sub(y, x))
    check(ops.max([x, ops.neg(x)]), rewrites.max_of_negated, ops.abs(x))
    # The first order matches and is declined, so the other is tried.
    check(ops.add(x, 1), rewrites.constant_last, ops.add(x, 1))
    check(ops.add(of.const(1.0), x), rewrites.constant_last, ops.add(x, 1))


def test_fields():
    def twice(inner, outer):
        return ops.scale(ops.scale(x, factor=2, mode=inner), factor=3, mode=outer)

    check(twice("exact", "exact"), rewrites.merge_scales, ops.scale(x, factor=6))
    stays(twice("exact", "fast"), rewrites.merge_scales, 'has mode="fast", not "exact"')
    check(twice("fast", "fast"), rewrites.merge_like_scales, ops.scale(x, factor=6, mode="fast"))
    stays(twice("exact", "fast"), rewrites.merge_like_scales, 'mode must be "exact" again')
    stays(ops.scale(x, factor=3, mode="fast"), rewrites.fast_double, "has factor=3.0, not 2.0")


def test_optional_inputs():
    check(ops.add(ops.affine(x), z), rewrites.add_bias, ops.affine(x, None, z))
    check(ops.add(ops.affine(x, y), z), rewrites.add_bias, ops.affine(x, y, z))
    stays(ops.add(ops.affine(x, None, y), z), rewrites.add_bias, "expected no such input")


def test_outputs_and_tuples():
    both = ops.sincos(x)
    check(both.sine, rewrites.sine_only, ops.sin(x))
    stays(both.cosine, rewrites.sine_only, "expected output 0")
    stays(ops.add(both.sine, both.cosine), rewrites.sine_only, "toy.sincos is also used")
    check(ops.add(both.sine, both.cosine), rewrites.split_sincos, ops.add(ops.sin(x), ops.cos(x)))


def test_several_results():
    both = ops.sincos(x)
    before = ops.sub(ops.neg(ops.cos(x)), ops.add(ops.sin(x), ops.sin(y)))
    check(before, rewrites.join_sincos, ops.sub(ops.neg(both[1]), ops.add(both[0], ops.sin(y))))

    total, fused = ops.add(x, y), ops.add_abs(x, y, z)
    before = of.Tuple([ops.neg(total), ops.mul(ops.abs(total), z)])
    check(before, rewrites.fuse_add_abs, of.Tuple([ops.neg(fused.total), fused.size]))


def test_results_that_cannot_be_computed_together():
    total = ops.add(x, y)
    stays(ops.mul(ops.abs(total), ops.neg(total)), rewrites.fuse_add_abs, "depends on what it")
    flag = of.Var("flag", of.TensorType([], "bool"))
    stays(of.If(flag, ops.sin(x), ops.cos(x)), rewrites.join_sincos, "different scopes")


def test_a_shared_value_is_never_computed_twice():
    difference = ops.sub(x, y)
    stays(of.Tuple([ops.abs(difference), difference]), rewrites.fuse_gap, "toy.sub is also used")
    # One scale for another is no more work, and neither is none for a negation.
    inner = ops.scale(x, factor=2)
    before = of.Tuple([ops.scale(inner, factor=3), inner])
    check(before, rewrites.merge_scales, of.Tuple([ops.scale(x, factor=6), inner]))
    inner = ops.neg(x)
    check(of.Tuple([ops.neg(inner), inner]), rewrites.cancel, of.Tuple([x, inner]))


def test_a_value_that_stops_being_shared_is_tried_again():
    difference = ops.sub(x, y)
    before = of.Tuple([ops.neg(ops.abs(difference)), ops.add(ops.mul(difference, 0), z)])
    after = of.Tuple([ops.neg(ops.gap(x, y)), z])
    check(before, [rewrites.fuse_gap, rewrites.times_zero], after)


def test_a_pattern_sees_through_a_body():
    check(ops.distance(x, y), rewrites.fuse_gap, ops.gap(x, y))
    assert calls(rewritten(ops.difference([ops.sin(x), y]), rewrites.sine_less)) == [
        "sin",
        "subtract",
    ]
    stays(ops.distance(x, y), rewrites.lower_abs, "only a part of an op's body")
    # An op that one of the rewrites builds is not opened.
    both = [rewrites.fuse_distance, rewrites.fuse_gap]
    check(ops.abs(ops.sub(x, y)), both, ops.distance(x, y))


def test_an_earlier_form_matches_through_its_upgrade():
    old_sum, old_flip = (of.Op.get(name, version=1) for name in ("toy.sum", "toy.flip"))
    before = old_sum(ops.neg(x), axes=[0], keepdims=True)
    check(before, rewrites.negate_sum, ops.neg(ops.sum(x, [0], keepdims=True)))
    stays(old_flip(old_flip(x)), rewrites.cancel, "expected toy.flip, but found toy.abs")


def test_replacements_are_written_in_the_versions_of_the_module():
    old_sum = of.Op.get("toy.sum", version=1)
    before = at_version(1, old_sum(ops.neg(x), axes=[0], keepdims=True))
    check(before, rewrites.negate_sum, at_version(1, ops.neg(old_sum(x, axes=[0], keepdims=True))))

    before = at_version(2, ops.mul(x, x))
    assert calls(rewritten(before, rewrites.square)) == ["toy.square"]
    kept = rewritten(before, rewrites.square, keep_versions=True)
    assert (calls(kept), dict(kept.versions)) == (["toy.mul"], {"toy": 2})


def test_effects_are_neither_dropped_nor_moved():
    first, second = ops.send(x), ops.post(y)
    check(first, rewrites.send_to_post, ops.post(x))
    stays(first, rewrites.drop_send, "effects")
    dropped = rewritten(ops.add(ops.mul(first, 0), y), rewrites.times_zero)
    assert (dropped.value, dropped.body) == (first, y)
    swapped = rewritten(ops.add(ops.neg(first), second), rewrites.add_negated)
    assert calls(swapped) == ["toy.send", "toy.post", "toy.sub"]
    # Where one effect depends on the other, nothing is needed to keep them in order.
    later = ops.post(first)
    check(ops.add(ops.neg(first), later), rewrites.add_negated, ops.sub(later, first))


def test_labels_carry_over():
    def span(name):
        return of.Span("model", name=name, results=[name + "_out"], metadata={"layer": name})

    def label(node):
        return node.span.name, node.span.results, dict(node.span.metadata)

    before = placed(ops.sum(ops.neg(x), [0], keepdims=True), span("sum"))
    after = rewritten(before, rewrites.negate_sum)
    assert label(after) == ("sum", ("sum_out",), {"layer": "sum"})
    assert after.args[0].span.source_name == "model"

    before = of.Tuple([placed(ops.cos(x), span("cos")), placed(ops.sin(x), span("sin"))])
    fused = rewritten(before, rewrites.join_sincos).fields[0].tuple
    assert label(fused)[:2] == ("sin", ("sin_out", "cos_out"))


def test_rewrites_that_never_stop_are_named():
    with pytest.raises(ValueError, match=r"the rewrites toy\.ping and toy\.pong never stop"):
        rewritten(ops.ping(ops.neg(ops.neg(x))), rewrites.cancel, rewrites.ping, rewrites.pong)
    with pytest.raises(ValueError, match=r"the rewrite toy\.grow never stops"):
        rewritten(ops.ping(x), rewrites.grow)


def test_a_replacement_that_is_wrong_is_an_error():
    with pytest.raises(of.TypeCheckError, match=r"toy\.retype: the replacement is int8\[3\]"):
        rewritten(ops.cos(x), rewrites.retype)
    named = of.Var("named", of.TensorType(["n"], "float32"))
    with pytest.raises(of.Error, match=r"toy\.by_rank: .* is n \(line 1 of the replacement"):
        rewritten(ops.sin(named), rewrites.by_rank)
    unranked = ops.sin(of.Var("unranked", of.TensorType(None, "float32")))
    stays(unranked, rewrites.by_rank, "declines")
    with pytest.raises(of.TypeCheckError, match=r"the replacement is int32\[\], but"):
        of.rewrite(ops.sin(x), lambda node: of.const(1) if isinstance(node, of.Call) else None)


def test_explaining_one_node():
    inner = ops.sub(x, y)
    program = ops.abs(inner)
    assert of.explain_rewrite(program, rewrites.fuse_gap) == {}
    assert of.explain_rewrite(program, rewrites.fuse_gap, inner) == {
        inner: "expected toy.abs, but found toy.sub (line 1 of the pattern)"
    }
    with pytest.raises(ValueError, match="not in the program"):
        of.explain_rewrite(program, rewrites.fuse_gap, ops.sub(x, y))


def test_long_chains_and_wide_fans():
    chain = x
    for _ in range(30_000):
        chain = ops.scale(chain, factor=-1)
    check(chain, rewrites.merge_scales, ops.scale(x))
    fan = rewritten(of.Tuple([ops.mul(x, 1) for _ in range(30_000)]), rewrites.times_one)
    assert set(fan.fields) == {x}


SOUND = [
    getattr(rewrites, name)
    for name in (
        *("cancel", "swap_abs", "square", "times_one", "times_zero", "add_negated", "add_bias"),
        *("merge_scales", "max_of_negated", "max_of_one", "join_sincos", "fuse_add_abs"),
        "fuse_gap",
    )
]


def random_program(random, with_effects):
    unary = [ops.neg, ops.neg, ops.abs, ops.abs, ops.sin, ops.cos, ops.affine]
    unary += [lambda v: ops.mul(v, random.choice([0, 1])), lambda v: ops.scale(v, factor=-0.5)]
    unary += [lambda v: ops.max([v]), *[ops.send] * with_effects]
    binary = [ops.add, ops.add, ops.mul, ops.sub, ops.distance, lambda *both: ops.max(both)]
    values = [x, y]
    for _ in range(40):
        a, b = (random.choice(values[-4:] if random.random() < 0.8 else values) for _ in "ab")
        is_unary = random.random() < 0.6
        values.append(random.choice(unary)(a) if is_unary else random.choice(binary)(a, b))
    return of.Function([x, y], of.Tuple(random.sample(values[20:], 3)))


def test_random_programs_keep_their_values_and_end_at_a_fixed_point():
    random, report = Random(0), []
    inputs = np.float32([[0.5, -0.25, 0.75], [-0.5, 0.125, 1]])
    for _ in range(150):
        before = random_program(random, with_effects=False)
        after = of.apply_rewrites(before, SOUND, report=report)
        np.testing.assert_allclose(
            of.evaluate(after, *inputs), of.evaluate(before, *inputs), 1e-4, 1e-5
        )
        assert len(calls(after)) <= len(calls(before))
        assert of.apply_rewrites(after, SOUND) is after
    assert {rewrite for rewrite, _ in report} == set(SOUND)


def test_random_programs_keep_the_order_of_their_effects():
    def sends(program):
        nodes = of.post_order(program)
        return [n.span.line for n in nodes if isinstance(n, of.Call) and n.op.name == "toy.send"]

    random, lines, changed = Random(1), iter(range(1, 10**6)), 0

    def numbered(node):
        is_send = isinstance(node, of.Call) and node.op.name == "toy.send"
        return placed(node, of.Span("", next(lines))) if is_send else None

    for _ in range(300):
        before = of.rewrite(random_program(random, with_effects=True), numbered)
        after = of.apply_rewrites(before, SOUND)
        assert sends(after) == sends(before)
        changed += after is not before and len(sends(before)) > 1
    assert changed > 50
