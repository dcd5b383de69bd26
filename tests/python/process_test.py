"""What shows only in an interpreter of its own: importing, loading op sets and exiting."""

import kinds
from helpers import refused, run_python

import opforge as of


def test_using_ops_imports_nothing_heavy():
    imported = run_python("""
        import sys
        before = set(sys.modules)
        import kinds
        import opforge as of

        x = of.Var("x", of.TensorType([2], "float32"))
        y = kinds.ops.everything(of.ops.reshape(x, [2]), dtype="int8")
        of.to_json(of.infer_type(of.Function([x], y)))
        assert of.evaluate(of.ops.add([1.0], 2.0)).tolist() == [3]
        print(*set(sys.modules) - before)
    """)
    heavy = {"numpy", "jinja2", "yaml", "typing", "inspect", "re", "subprocess"}
    assert "opforge" in imported.split() and not heavy & set(imported.split())


def test_a_name_clash_leaves_the_registry_whole():
    before = of.Op.list(), of.list_attrs_types()
    for _ in range(2):
        with refused(ImportError, "clash", "kinds.twice"):
            import clash  # noqa: F401
    assert (of.Op.list(), of.list_attrs_types()) == before
    assert of.Op.get("kinds.twice").description == "Is defined by a body."


def test_a_package_for_another_version_is_refused():
    with refused(ImportError, "'other'", "0.0.1", of.__version__, "build it again"):
        of.op_sets.load("libother_ops.so", "other", "0.0.1")


def test_a_library_that_is_missing_or_is_no_op_set(tmp_path):
    (tmp_path / "text.so").write_text("no library")
    for name in ("missing.so", "text.so"):
        with refused(ImportError, name):
            of.op_sets.load(tmp_path / name, "other", of.__version__)


def test_modules_list_their_members():
    assert dir(kinds.attrs) == sorted(kinds.attrs.__all__) == ["Everything", "Range", "Tile"]
    assert dir(kinds.ops) == ["everything", "optional", "project", "twice", "with_"]
    assert not hasattr(of.ops, "kinds")


def test_importing_it_again_keeps_objects_usable():
    run_python("""
        import sys
        import opforge as first

        call = first.ops.reshape([1, 2], newshape=[2, 1])
        for name in [name for name in sys.modules if name.startswith("opforge")]:
            del sys.modules[name]
        import opforge as second

        assert second is not first and isinstance(call.attrs, second.attrs.ReshapeAttrs)
        assert second.evaluate(call).tolist() == [[1], [2]]
    """)


def test_threads_work_while_an_op_set_loads():
    run_python("""
        import threading
        import opforge as of

        done = threading.Event()

        def work():
            while not done.is_set():
                x = of.Var("x", of.TensorType(["n"], "float32"))
                assert of.evaluate(of.Function([x], of.ops.add(x, x)), [1]).tolist() == [2]

        threads = [threading.Thread(target=work) for _ in range(3)]
        for thread in threads:
            thread.start()
        import kinds
        assert of.evaluate(kinds.ops.twice(2)).item() == 4
        done.set()
    """)


def test_exits_silently_with_callbacks_and_daemon_threads():
    run_python("""
        import threading
        import numpy as np
        import opforge as of

        x = of.Var("x", of.TensorType(["n"], "float32"))
        module = of.Module(of.Function([x], of.ops.exp(x)))
        entry = of.OpRegistry("test.kept").add_type_rel("Kept", lambda types, *_: types[0])
        op = entry.set_attr("Keeps", lambda: module).op()
        op.set_attr("FTVMCompute", lambda args, attrs: [sum(range(10_000)), args[0]][1])
        capsule = of.Tensor([1]).__dlpack__()
        running = threading.Semaphore(0)

        def work(run):
            run(np.ones(10_000, "float32"))
            running.release()
            while True:
                run(np.ones(10_000, "float32"))

        for program in (module, of.Function([x], op(x))):
            threading.Thread(target=work, args=[of.prepare(program)], daemon=True).start()
            running.acquire()
    """)
