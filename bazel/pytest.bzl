"""Python tests."""

load("@rules_python//python:defs.bzl", "py_test")

_MAIN = Label("//bazel:pytest_main.py")

def pytest_test(name, srcs, args = [], **kwargs):
    """Runs pytest from the root of the workspace. `--test_arg=-kWORD` selects tests.

    Args:
      name: The test's name.
      srcs: The test files, named *_test.py or test_*.py, with any helpers and conftest.py.
      args: More arguments for pytest.
      **kwargs: Passed to py_test.
    """
    tests = [src for src in srcs if src.endswith("_test.py") or src.split("/")[-1].startswith("test_")]
    if not tests:
        fail("no file in srcs is named *_test.py or test_*.py")
    py_test(
        name = name,
        srcs = srcs + [_MAIN],
        main = _MAIN,
        args = args + ["$(rootpath {})".format(test) for test in tests],
        **kwargs
    )
