import itertools

import numpy as np
from helpers import refused, tensor, var
from kinds.ops import project

import opforge as of
from opforge import ops

INT = tensor(dtype="int32")


def param_types(function):
    return of.infer_type(function).checked_type.arg_types


def test_a_weight_gets_its_type_from_its_use():
    x, w = var("x", "n", 4), of.Var("w")
    function = of.Function([x, w], ops.exp(project(x, w)))
    assert function.body.checked_type is None
    typed = of.infer_type(function)
    assert [(p.name, p.checked_type) for p in typed.params][1] == ("w", tensor(4, 4))
    assert typed.params[0] is x and w.checked_type is None
    assert all(node.checked_type for node in of.post_order(typed))
    assert of.infer_type(typed) is typed


def test_an_earlier_use_waits_for_a_later_one():
    x, w = var("x", 2, 4), of.Var("w")
    typed = of.infer_type(of.Function([x, w], (ops.exp(w), project(x, w))))
    assert typed.checked_type.ret_type.fields == (tensor(4, 4), tensor(2, 4))


def test_types_flow_back_through_tuples_lets_and_calls():
    x, w, v, p, q = var("x", 2, 4), *map(of.Var, "wvpq")
    for body in (
        project(x, of.Tuple([x, w])[1]),
        of.Let(v, w, project(x, v)),
        of.Let(v, of.Tuple([w]), project(x, v[0])),
        of.Function([p], project(x, p))(w),
        project(x, of.Let(v, w, v)),
        of.Let(v, of.Function([p, q], project(p, q)), v(x, w)),
    ):
        assert param_types(of.Function([x, w], body))[1] == tensor(4, 4)


def test_types_flow_back_through_the_result_of_a_call():
    x, w, p = var("x", 2, 4), of.Var("w"), of.Var("p")
    body = project(x, of.Function([p], p)(w))
    assert param_types(of.Function([x, w], body))[1] == tensor(4, 4)


def test_what_stays_unsolved_names_the_variable():
    x, w = var("x", 2), of.Var("layer.0/weight")
    with refused(of.TypeCheckError, "layer.0/weight"):
        of.infer_type(of.Function([x, w], ops.add(x, w)))


def test_uses_that_disagree_show_the_call():
    x, y, w = var("x", 2, 4), var("y", 2, 5), of.Var("w")
    with refused(of.TypeCheckError, "kinds.project(float32[2, "):
        of.infer_type(of.Function([x, y, w], (project(x, w), project(y, w))))


def test_declared_results_and_branches_are_checked():
    x, flag = var("x", 2), var("flag", dtype="bool")
    with refused(of.TypeCheckError, "float32[3]"):
        of.infer_type(of.Function([x], x, tensor(3)))
    with refused(of.TypeCheckError, "bool"):
        of.infer_type(of.If(x, x, x))
    with refused(of.TypeCheckError, "int32"):
        of.infer_type(of.If(flag, x, of.const([1, 2])))
    rows, columns = of.If(flag, var("a", "n", 2), var("b", "m", 2)).checked_type.shape
    assert (rows.is_generated, columns) == (True, 2)


def test_a_call_substitutes_named_dims():
    a = var("a", "n")
    double = of.Function([a], ops.concatenate([a, a]))
    assert double(var("x", 3)).checked_type == tensor(6)
    assert double(double(var("x", "n"))).checked_type == tensor("4 * n")
    with refused(of.TypeCheckError):
        double(var("x", 3, 3))
    with refused(of.TypeCheckError):
        double()


def test_type_parameters():
    t, u = of.TypeVar("T"), of.TypeVar("U")
    a, b, x = of.Var("a", t), of.Var("b", u), var("x", 2)
    swap = of.Function([a, b], (b, a), type_params=[t, u])
    main = of.infer_type(of.Function([x], swap(x, swap(of.const(1), x))))
    assert main.checked_type.ret_type.fields == (of.TupleType([tensor(2), INT]), tensor(2))
    (first, one), second = of.evaluate(main, [1, 2])
    assert (first.tolist(), one.item(), second.tolist()) == ([1, 2], 1, [1, 2])


def test_closures():
    x, y, z, add = var("x", 2), var("y", 2), var("z", 2), of.Var("add")
    adder = of.Function([y], of.Function([z], ops.add(y, z)))
    main = of.Function([x], of.Let(add, adder(ops.multiply(x, x)), add(add(x))))
    assert of.evaluate(main, [2, 3]).tolist() == [10, 21]


def factorial(callee, ret_type):
    n = of.Var("n", INT)
    step = ops.multiply(n, callee(ops.subtract(n, 1)))
    return of.Function([n], of.If(ops.less_equal(n, 1), 1, step), ret_type)


def test_recursion_through_a_module():
    module = of.infer_type(of.Module({"main": factorial(of.GlobalVar("main"), INT)}))
    assert module["main"].checked_type == of.FuncType([INT], INT)
    assert of.evaluate(module, 10).item() == 3628800


def test_recursion_through_a_let():
    f = of.Var("f")
    assert of.evaluate(of.Let(f, factorial(f, INT), f(5))).item() == 120


def test_mutual_recursion():
    def parity(base, other):
        n = of.Var("n", INT)
        body = of.If(ops.equal(n, 0), base, of.GlobalVar(other)(ops.subtract(n, 1)))
        return of.Function([n], body, tensor(dtype="bool"))

    module = of.Module({"even": parity(True, "odd"), "odd": parity(False, "even")})
    is_even = of.prepare(module, entry="even")
    assert [bool(is_even(np.int32(n))) for n in (0, 7, 50_000)] == [True, False, True]


def test_a_weight_of_main_is_typed_by_another_function():
    a, b, x, w = var("a", "n", 4), of.Var("b"), var("x", 2, 4), of.Var("w")
    module = of.Module(
        {
            "layer": of.Function([a, b], project(a, b)),
            "main": of.Function([x, w], of.GlobalVar("layer")(x, w)),
        }
    )
    wanted = of.FuncType([tensor(2, 4), tensor(4, 4)], tensor(2, 4))
    assert of.infer_type(module)["main"].checked_type == wanted


def test_a_module_must_be_closed():
    x = var("x", 2)
    with refused(of.Error, "missing"):
        of.infer_type(of.Module(of.Function([x], of.GlobalVar("missing")(x))))
    with refused(of.Error, "stray"):
        of.infer_type(of.Module(of.Function([x], var("stray", 2))))


def test_a_function_applied_to_itself_is_an_error():
    f = of.Var("f")
    with refused(of.Error):
        of.infer_type(of.Let(f, of.Function([g := of.Var("g")], g(g)), f(f)))


def test_calls_that_are_nearly_alike_keep_their_own_types():
    for _ in range(3):
        for size, dtype, axis in itertools.product((2, 3), ("int8", "float32"), (0, 1, 2)):
            x = of.Var("x", of.TensorType([size, 4], dtype))
            shape = [size, 4]
            shape.insert(axis, 1)
            for _ in range(2):
                call = ops.expand_dims(x, axis=axis)
                assert (call.checked_type, call.attrs.axis) == (of.TensorType(shape, dtype), axis)
            # Here the types are the same, and only the elements differ.
            assert of.known_elements(ops.add(of.const([size]), of.const([1]))) == (size + 1,)
            assert ops.dyn.reshape(x, [size * 2, 2]).checked_type.shape == (size * 2, 2)
            assert ops.dyn.reshape(x, [2, size * 2]).checked_type.shape == (2, size * 2)
