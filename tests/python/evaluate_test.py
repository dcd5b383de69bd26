import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from helpers import new_op, refused, run_python, tensor, var

import opforge as of
from opforge import ops


def difference():
    x, y = var("x", "n"), var("y", "n")
    return of.Function([x, y], ops.subtract(x, y))


def test_a_prepared_program_binds_dims_on_each_call():
    run = of.prepare(of.Module(difference()))
    assert run.function.checked_type.ret_type == tensor("n")
    assert run([3], [1]).tolist() == [2]
    assert run(y=[1, 1], x=np.float32([3, 4])).tolist() == [2, 3]
    assert run(run([3], [1]), of.const([1.0])).tolist() == [1]


def test_evaluate_uses_a_kernel_that_was_registered_since_its_last_call():
    op, x = new_op(), var("x")
    function = of.Function([x], op(x))
    for level in (1, 2):
        op.set_attr("FTVMCompute", lambda args, attrs, level=level: np.float32(level), level)
        assert [of.evaluate(function, 0).item() for _ in range(2)] == [level, level]


def test_arguments_are_checked():
    run = of.prepare(difference())
    with refused(TypeError, "y is required"):
        run([1])
    with refused(TypeError, "takes 2 arguments, not 3"):
        run([1], [1], [1])
    with refused(TypeError, "x is given twice"):
        run([1], x=[1])
    with refused(TypeError, "no parameter 'z'"):
        run([1], z=[1])
    with refused(TypeError, "y must be an array"):
        run([1], "1")
    with refused(of.Error, "y", "float64"):
        run([1], np.ones(1))
    with refused(of.Error, "y", "float32[2]"):
        run([1], [1, 2])
    with refused(KeyError, "other"):
        of.prepare(of.Module(difference()), "other")


def test_small_static_arguments_of_any_layout():
    """These take a path of their own, which reuses memory from call to call."""
    x = var("x", 2, 2)
    run, data = of.prepare(of.Function([x], x)), np.float32([[1, 2], [3, 4]])
    given = [data, data + 1, data.T, data.astype(">f4"), data[::-1], data.view(np.matrix)]
    assert [run(array).tolist() for array in given] == [array.tolist() for array in given]
    for wrong in (data.view("int32"), data.ravel(), data.reshape(1, 4)):
        with refused(of.Error, "float32[2, 2]"):
            run(wrong)


def test_a_kernel_may_keep_its_input_and_run_its_own_program():
    kept = []

    def kernel(args, attrs):
        kept.append(args[0])
        if args[0].item() == 1:
            run(np.float32([5]), np.float32([6]))
        return args[0]

    op, x, y = new_op(), var("x", 1), var("y", 1)
    op.set_attr("FTVMCompute", kernel)
    run = of.prepare(of.Function([x, y], ops.add(op(x), y)))
    assert [run(np.float32([i]), np.float32([10])).item() for i in (1, 2)] == [11, 12]
    assert [tensor.item() for tensor in kept] == [1, 5, 2]


def test_tuples_go_in_and_out():
    pair = of.Var("pair", of.TupleType([tensor(2), of.TupleType([tensor(dtype="int8")])]))
    function = of.Function([pair], (pair[1], pair[0]))
    (number,), vector = of.evaluate(function, ([1, 2], [3]))
    assert (number.dtype, number.item(), vector.tolist()) == ("int8", 3, [1, 2])
    with refused(TypeError, "pair must be a tuple"):
        of.evaluate(function, np.ones(2))
    with refused(of.Error, "pair"):
        of.evaluate(function, ([1, 2],))


def test_a_function_cannot_be_a_result():
    with refused(of.Error, "function"):
        of.evaluate(of.Tuple([difference()]))


def test_a_result_that_is_too_large():
    with refused(MemoryError, "too large"):
        of.evaluate(ops.broadcast_to(1.0, shape=[2**25, 2**25]))


def test_the_number_of_threads():
    before = of.get_num_threads()
    of.set_num_threads(3)
    assert of.get_num_threads() == 3
    data = np.arange(2_000_000, dtype="float32")
    assert not of.evaluate(difference(), data, data).numpy().any()
    of.set_num_threads(before)
    with refused(ValueError, "0"):
        of.set_num_threads(0)


def test_evaluation_lets_other_threads_run():
    """With switching turned off, the main thread gets to run only if the GIL is released."""
    run_python("""
        import sys, threading
        import numpy as np
        import opforge as of

        x = of.Var("x", of.TensorType([1 << 20], "float32"))
        run, data = of.prepare(of.Function([x], of.ops.exp(x))), np.ones(1 << 20, "float32")
        sys.setswitchinterval(1000)
        stop = False

        def work():
            for _ in range(20_000):
                run(data)
                if stop:
                    return
            raise AssertionError("the main thread never ran")

        thread = threading.Thread(target=work)
        thread.start()
        stop = True
        thread.join()
    """)


def test_threads_build_register_infer_and_evaluate_at_once():
    shared = new_op()
    shared.set_attr("FTVMCompute", lambda args, attrs: np.add(args[0], np.float32(1)))
    start = threading.Barrier(6)

    def work(seed):
        start.wait()
        for step in range(100):
            own = new_op()
            own.set_attr("FExpandBody", lambda args, attrs: shared(args[0]))
            x, v = var("x", "n"), of.Var("v")
            function = of.Function([x], of.Let(v, own(x), ops.add(v, shared(of.const(0.0)))))
            result = of.evaluate(of.fold_constants(function), np.full(1000 + step, seed, "float32"))
            assert result.shape == (1000 + step,) and (result == seed + 2).all()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
