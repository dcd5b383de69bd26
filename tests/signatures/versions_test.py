"""Forms of ops, the versions of calls, and programs that move between versions."""

import pickle

import lab
import numpy as np
import pytest

import opforge as of

X = of.Var("x", of.TensorType([2], "float32"))
HALF = of.Var("half", of.TensorType([2], "float16"))


def at(version, name):
    return of.Op.get(f"lab.{name}", version=version)


def run(program):
    function = program if isinstance(program, of.Module) else of.Function([X], program)
    return of.evaluate(function, np.float32([1, 2])).tolist()


def test_a_version_names_a_form():
    forms = [at(version, "scale") for version in range(1, 6)]
    assert [(op.since, op.until) for op in forms] == [(1, 2), (2, 4), (2, 4), (4, None), (4, None)]
    assert forms[-1] is of.Op.get("lab.scale") is lab.ops.scale.op
    assert [op for op in of.Op.list() if op.name == "lab.scale"] == [forms[-1]]
    assert [pickle.loads(pickle.dumps(op)) for op in forms] == forms
    assert not of.structural_equal(forms[1](X), forms[-1](X))


@pytest.mark.parametrize(
    ("version", "name", "message"),
    [
        (6, "scale", "newer than the op set lab, which is at version 5"),
        (1, "fill", "version 1 of the op set lab has no lab.fill; it came in version 2"),
        (3, "gone", "it ended in version 3"),
        (0, "scale", "there is no version 0"),
    ],
)
def test_a_version_without_the_op(version, name, message):
    with pytest.raises(of.Error, match=message):
        at(version, name)


def test_a_call_needs_the_version_of_all_that_it_uses():
    mix, parts = lab.ops.mix, lab.ops.parts
    calls = [
        (mix(None, X, negate=False), 1),
        (mix(None, X, mode="product"), 2),
        (mix(None, HALF), 3),
        (mix(None, X, X), 3),
        (mix(None, X, negate=True), 4),
        (lab.ops.fill(1, 2), 2),
        (lab.ops.fill(1, 2, "float16"), 3),
        (parts(X, None, [X]), 1),
        (parts(X, X), 5),
    ]
    assert [call.version for call, _ in calls] == [version for _, version in calls]


def test_an_upgrade_keeps_values():
    old = at(1, "gone")(at(1, "strict")(at(1, "scale")(X, percent=300)))
    new = of.upgrade(old)
    wanted = lab.ops.scale(lab.ops.strict(lab.ops.scale(X, 3)), -1)
    of.assert_structural_equal(new, wanted)
    assert run(old) == run(new) == [-3, -6]
    assert of.upgrade(new) is new


@pytest.mark.parametrize("source", range(1, 6))
@pytest.mark.parametrize("target", range(1, 6))
def test_any_version_converts_to_any_other(source, target):
    call = at(source, "scale")(X)
    converted = of.upgrade(call, {"lab": target})
    assert converted.op is at(target, "scale")
    assert run(converted) == run(call)


@pytest.mark.parametrize(
    ("make", "target", "message"),
    [
        (lambda: at(1, "lost")(X), 5, "lab.lost cannot .* valid only before version 3"),
        (lambda: lab.ops.mix(None, X, legacy=True), 5, "lab.mix cannot .* before version 3"),
        (lambda: lab.ops.mix(None, X, legacy=True, negate=True), 5, "no one version has all"),
        (lambda: at(1, "strict")(of.const([[1.0]])), 5, "x must be a vector"),
        (lambda: lab.ops.scale(X, 1 / 3), 1, "lab.scale cannot .* needs version 4"),
        (lambda: lab.ops.scale(HALF), 2, "lab.scale cannot be expressed in version 2"),
        (lambda: lab.ops.fill(1, 2), 1, "lab.fill cannot .* needs version 2"),
        (lambda: X, 6, "from 1 to 5"),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name(make, target, message):
    with pytest.raises(of.Error, match=message):
        of.upgrade(make(), {"lab": target})


def test_an_upgrade_keeps_the_names_of_nodes_and_results():
    span = of.Span("model", name="node", results=["y"])
    new = of.upgrade(of.Call(at(2, "scale"), [X], span=span))
    assert (new.op.since, new.span.name, new.span.results) == (4, "node", ("y",))


def test_a_module_keeps_its_version_until_a_call_needs_a_later_one():
    module = of.Module(of.Function([X], at(2, "scale")(X)), versions={"lab": 3})
    for kept in (of.infer_type(module), of.fold_constants(module), module.set_attribute("a", 1)):
        assert kept.versions == {"lab": 3}
    assert of.upgrade(module).versions == {"lab": 4}
    assert of.upgrade(module, {"lab": 1}).versions == {"lab": 1}


@pytest.mark.parametrize("name", ["program.json", "program.relay"])
def test_a_saved_program_of_mixed_versions_keeps_its_meaning(tmp_path, name):
    body = lab.ops.mix(None, at(1, "scale")(X, percent=300), at(2, "scale")(X))
    module = of.Module(of.Function([X], body))
    of.save(module, tmp_path / name)
    loaded = of.load(tmp_path / name)
    assert run(loaded) == run(module) == [6, 12]


def test_a_long_chain_is_upgraded():
    chain = X
    for _ in range(20_000):
        chain = at(1, "scale")(chain, percent=100)
    ops = {node.op for node in of.post_order(of.upgrade(chain)) if isinstance(node, of.Call)}
    assert ops == {lab.ops.scale.op}


def test_an_upgrade_keeps_the_effects_of_arguments_in_their_order():
    a, b, c = (lab.ops.log(of.const(np.float32([k, k]))) for k in (1, 2, 3))
    order = of.post_order(of.upgrade(at(1, "reversed")(a, b, c)))
    assert [node for node in order if any(node is log for log in (a, b, c))] == [a, b, c]
    assert of.structural_equal(of.upgrade(at(1, "reversed")(X, X, X)), of.ops.subtract(X, X))


def test_an_upgrade_keeps_an_ignored_call_of_a_function_with_effects():
    noisy = of.Function([], lab.ops.log(of.const(np.float32([1, 2]))))
    f = of.Var("f", noisy.checked_type)
    ignored = f()
    upgraded = of.upgrade(of.Let(f, noisy, at(1, "reversed")(X, X, ignored)))
    assert upgraded.body.value is ignored
    assert upgraded.body.body.op.name == "subtract"
