"""What each pass makes of a program. random_passes_test.py checks that they keep its meaning."""

import random

import numpy as np
import pytest
from helpers import new_op, refused, tensor, var
from stateful import ops as stateful

import opforge as of
from opforge import ops


def calls(program):
    nodes = of.post_order(program)
    return [n.op.name for n in nodes if isinstance(n, of.Call) and isinstance(n.op, of.Op)]


def constant_bytes(program):
    return sum(n.data.numpy().nbytes for n in of.post_order(program) if isinstance(n, of.Constant))


def same(a, text):
    of.assert_structural_equal(a, of.infer_type(of.parse(text)))


def test_folding_follows_lets_that_name_each_other():
    function = of.parse("fn (%x: float32) { let %a = 2f; let %b = %a; add(%x, add(%b, %a)) }")
    same(of.fold_constants(function), "fn (%x: float32) { add(%x, 4f) }")


def test_folding_knows_static_shapes():
    x, like = var("x", 6), var("like", 2, 3)
    folded = of.fold_constants(ops.dyn.reshape(x, ops.shape_of(like, dtype="int64")))
    assert calls(folded) == ["dyn.reshape"] and folded.args[1].data.tolist() == [2, 3]
    assert calls(of.fold_constants(ops.shape_of(var("y", "n")))) == ["shape_of"]
    assert "stateful.noise" in calls(of.fold_constants(ops.shape_of(stateful.noise(x))))


def test_folding_leaves_effects_and_what_it_is_told_to_keep():
    assert calls(of.fold_constants(ops.nn.dropout(1.0)[0])) == ["nn.dropout"]
    assert calls(of.expand_bodies(ops.nn.dropout(1.0))) == ["nn.dropout"]
    kept = of.fold_constants(ops.exp(ops.negative(1.0)), keep=lambda call: call.op.name == "exp")
    assert calls(kept) == ["exp"]
    with pytest.raises(ZeroDivisionError):
        of.fold_constants(ops.exp(1.0), keep=lambda call: 1 / 0)


def test_folding_computes_nothing_in_a_dead_branch():
    op = new_op()
    op.set_attr("FTVMCompute", lambda args, attrs: pytest.fail("it ran"))
    dead = ops.negative(op(of.const(1.0)))
    assert of.fold_constants(of.If(ops.less(2.0, 1.0), dead, 5.0)).data.item() == 5


def test_folding_keeps_a_branch_valid_whose_size_it_learns():
    two = of.Var("two", tensor(None))
    unknown = of.Let(two, np.ones(2, "float32"), two)
    cond = var("cond", dtype="bool")
    folded = of.fold_constants(of.Function([cond], of.If(cond, unknown, np.ones(3, "float32"))))
    assert [of.evaluate(folded, choice).size for choice in (True, False)] == [2, 3]


def test_folding_does_not_make_a_program_much_larger():
    fill = ops.ones([1024, 1024], "float32")
    assert of.fold_constants(fill) is fill
    assert isinstance(of.fold_constants(fill, max_growth=4 << 20), of.Constant)
    many = of.Tuple([ops.full(float(i), [200, 200], "float32") for i in range(300)])
    assert 8 << 20 < constant_bytes(of.fold_constants(many)) < 17 << 20
    doubled = of.const([1.0])
    for _ in range(30):
        doubled = ops.concatenate([doubled, doubled])
    assert constant_bytes(of.fold_constants(doubled)) <= 1 << 20


def test_folding_transforms_large_weights_but_does_not_duplicate_them():
    weight, x = of.const(np.ones((1024, 512), "float32")), var("x", 1, 512)
    halves = [ops.strided_slice(weight, [i], [i + 512]) for i in (0, 512)]
    assert calls(of.fold_constants(of.Tuple([ops.transpose(-half) for half in halves]))) == []
    tied = of.Tuple([ops.nn.dense(x, weight), ops.transpose(weight)])
    assert of.fold_constants(tied) is tied
    variants = of.Tuple([weight + float(i) for i in range(20)])
    assert constant_bytes(of.fold_constants(variants)) < 5 << 20


def test_expansion_keeps_what_it_is_told_to_and_the_places_of_calls():
    x = var("x", 2)
    call = of.Call(of.Op.get("stateful.both"), [x], span=of.Span("model", 3, 1))
    assert of.expand_bodies(call, keep=lambda call: True) is call
    expanded = of.expand_bodies(call)
    assert calls(expanded) == ["add"] and expanded.span.line == 3


def test_equal_work_is_merged():
    x, y = var("x", 2), var("y", 2)
    twice = of.Tuple([ops.exp(x + 1.0), ops.exp(x + 1.0), x + 2.0, x - y, y - x])
    merged = of.eliminate_common_subexpressions(twice)
    assert calls(merged) == ["add", "exp", "add", "subtract", "subtract"]
    mirrored = of.Tuple([ops.equal(x, y), ops.equal(y, x)])
    assert calls(of.eliminate_common_subexpressions(mirrored)) == ["equal"]
    zeros = of.eliminate_common_subexpressions(of.Tuple([0.0, -0.0, 0, 0.0])).fields
    assert len(set(zeros)) == 3 and zeros[0] is zeros[3]


def test_merging_sees_through_lets():
    text = "fn (%x: float32) { let %a = exp(%x); let %b = exp(%x); (negative(%a), negative(%b)) }"
    assert calls(of.eliminate_common_subexpressions(of.parse(text))) == ["exp", "negative"]


def test_merging_leaves_effects_and_hoists_nothing_out_of_branches():
    x, cond = var("x", 2), var("cond", dtype="bool")
    noise = stateful.noise(x)
    merged = of.eliminate_common_subexpressions(of.Tuple([-noise, -noise, stateful.noise(x)]))
    assert calls(merged) == ["stateful.noise", "negative", "stateful.noise"]
    branches = of.Tuple([of.Function([], ops.exp(x)), of.If(cond, ops.exp(x), x)])
    assert calls(of.eliminate_common_subexpressions(branches)) == ["exp", "exp"]


def test_dead_code_goes_but_effects_stay():
    module = of.parse("""
        def @unused(%x: float32) { %x }
        def @pure(%x: float32) { exp(%x) }
        def @noisy(%x: float32) { stateful.noise(%x) }
        def @main(%x: float32) {
          let %a = @pure(%x); let %b = negative(%a); let %c = @noisy(%x); %x
        }""")
    pruned = of.eliminate_dead_code(module)
    assert list(pruned) == ["main", "noisy"]
    assert (pruned["main"].body.var.name, pruned["main"].body.body.name) == ("c", "x")


def test_a_let_that_only_another_let_names_is_not_dead():
    function = of.infer_type(of.parse("fn (%x: float32) { let %a = exp(%x); let %b = %a; %b }"))
    assert of.eliminate_dead_code(function) is function


def test_inlining_binds_dims_and_leaves_recursion():
    v, x = var("v", "k"), var("x", "2 * n")
    fill = of.Function([v], ops.add(v, ops.ones(["k"], "float32")))
    spin = of.Function([v], of.GlobalVar("spin")(v), tensor("k"))
    main = of.Function([x], of.GlobalVar("spin")(of.GlobalVar("fill")(x)))
    module = of.Module({"fill": fill, "spin": spin, "main": main})
    inlined = of.inline_functions(module)
    assert list(inlined) == ["main", "spin"] and calls(inlined["main"]) == ["ones", "add"]
    assert inlined["main"].body.checked_type == x.checked_type
    assert list(of.inline_functions(module, keep=lambda call: True)) == list(module)


def test_inlining_reaches_functions_that_are_passed_on():
    function = of.parse("""fn (%x: float32) {
        let %twice = fn (%f: fn (float32) -> float32, %v: float32) { %f(%f(%v)) };
        %twice(fn (%y: float32) { add(%y, %x) }, %x)
    }""")
    same(of.inline_functions(function), "fn (%x: float32) { add(add(%x, %x), %x) }")


def test_inlining_does_not_copy_what_a_closure_captures():
    y = x = var("x")
    for _ in range(40):
        name, param = var("name"), var("param")
        captured = of.Let(name, y, -name)
        closure = of.Function([param], param + captured)
        y = closure(closure(captured))
    assert len(calls(of.inline_functions(of.Function([x], y)))) == 40 * 3


def test_each_inlined_call_has_its_own_effects():
    draw = of.Function([], stateful.noise(0.0))
    main = of.Function([], of.GlobalVar("draw")() - of.GlobalVar("draw")())
    inlined = of.inline_functions(of.Module({"draw": draw, "main": main}))
    assert calls(inlined) == ["stateful.noise", "stateful.noise", "subtract"]


def test_users():
    x = var("x")
    square = x * x
    total = square + x
    function = of.Function([x], total)
    users = of.users(of.Module(function))
    assert (users[x], users[square], users[function]) == ((square, total), (total,), ())
    assert users[of.Op.get("add")] == (total,)


def not_exp(call):
    return call.op.name != "exp"


def test_a_region_takes_its_inputs_and_returns_what_is_used_outside():
    x = var("x", "n")
    left = x + 1.0
    right = ops.concatenate([left, -left])
    function = of.Function([x], (ops.exp(left) * left, right)).set_attribute("kept", 1)
    module = of.Module(function).set_attribute("kept", 2)
    split = of.partition(module, not_exp, "npu")
    assert list(split) == ["main", "npu_0", "npu_1"] and calls(split["main"]) == ["exp"]
    assert calls(split["npu_0"]) == ["add", "negative", "concatenate"]
    assert [param.name for param in split["npu_0"].params] == ["x"]
    assert split["npu_1"].get_attribute("Region") == "npu"
    assert (split["main"].get_attribute("kept"), split.get_attribute("kept")) == (1, 2)
    assert split["main"].checked_type == function.checked_type
    of.compare(module, split)
    assert len(of.partition(split, lambda call: True, "cpu")) == 4


def test_effects_that_follow_from_each_other_share_a_region():
    x = var("x", 2)
    module = of.Module(of.Function([x], -stateful.noise(-stateful.noise(x))))
    assert len(of.partition(module, not_exp)) == 2


@pytest.mark.parametrize("seed", range(30))
def test_no_two_regions_could_be_one(seed):
    rng, nodes = random.Random(seed), [var("x")]
    for _ in range(40):
        op = rng.choice([ops.add, ops.add, ops.maximum])
        nodes.append(op(rng.choice(nodes[-6:]), rng.choice(nodes)))
    module = of.Module(of.Function(nodes[:1], of.Tuple(nodes[-5:])))
    split = of.partition(module, lambda call: call.op.name == "add")
    assert sorted(calls(split)) == sorted(calls(module)) and "add" not in calls(split["main"])
    of.compare(module, split)
    sources, above = {}, {}
    for call in (node for node in of.post_order(split["main"]) if isinstance(node, of.Call)):
        args = [arg.tuple if isinstance(arg, of.TupleGetItem) else arg for arg in call.args]
        sources[call] = {arg for arg in args if isinstance(arg, of.Call)}
        further = {far for near in sources[call] for far in above[near]}
        above[call] = sources[call] | further
        if isinstance(call.op, of.GlobalVar):
            assert all(isinstance(near.op, of.Op) for near in sources[call] - further)


def test_long_programs_need_no_deep_stack():
    y = x = var("x")
    module = of.Module({"f0": of.Function([x], x)})
    for i in range(3000):
        name = of.Var("v", tensor())
        y = of.Let(name, ops.exp(y) + x, name) if i % 2 else -y
        module = module.with_function(f"f{i + 1}", of.Function([x], -of.GlobalVar(f"f{i}")(x)))
    function = of.Function([x], y)
    for run in (of.fold_constants, of.eliminate_common_subexpressions, of.eliminate_dead_code):
        assert len(calls(run(function))) == 4500
    assert len(of.partition(of.Module(function), not_exp)) == 1 + 1501
    assert len(calls(of.inline_functions(module))) == 3000


def test_with_function_leaves_the_old_module_as_it_was():
    first, second = of.Function([], 1.0), of.Function([], 2.0)
    old = of.Module({"b": first}).with_function("c", first)
    new = old.with_function("a", second).with_function("b", second)
    assert dict(old.items()) == {"b": first, "c": first}
    assert (list(new), len(new), new["b"], "a" in old) == (["a", "b", "c"], 3, second, False)
    with refused(TypeError, "is_supported must be a function"):
        of.partition(old, None)
