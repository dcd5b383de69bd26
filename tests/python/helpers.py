"""What the tests of the Python package share."""

import itertools
import os
import subprocess
import sys
import textwrap

import pytest

import opforge as of

_serial = itertools.count()


def tensor(*shape, dtype="float32"):
    return of.TensorType(shape, dtype)


def var(name, *shape, dtype="float32"):
    return of.Var(name, tensor(*shape, dtype=dtype))


def refused(builtin, *fragments):
    """Expects an of.Error that is also a `builtin`, with each fragment in its message."""

    def check(error):
        return isinstance(error, of.Error) and all(part in str(error) for part in fragments)

    return pytest.raises(builtin, check=check)


def new_op(num_inputs=1, relation=lambda types, attrs, reporter: types[0]):
    """An op of a name of its own, as the registry forgets nothing."""
    name = f"test.op{next(_serial)}"
    return of.OpRegistry(name).set_num_inputs(num_inputs).add_type_rel(name, relation).op()


def run_python(source):
    """Runs a script in a new interpreter, which must succeed in silence. Returns its output."""
    done = subprocess.run(
        [sys.executable, "-B", "-c", textwrap.dedent(source)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
