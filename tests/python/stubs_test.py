"""Holds the stubs to the native module, and checks what mypy makes of them."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import kinds

import opforge as of
from opforge import _native

SITES = [str(Path(package.__file__).parent.parent) for package in (of, kinds)]

# Where the stub knowingly says more than stubtest can see.
ALLOWED = [
    # Only the subclasses have these.
    r"opforge\._native\.Attrs\.(type_key|__new__|replace)",
    # Python 3.11 has the protocol, but no name for it.
    r"opforge\._native\.Tensor\.__(release_)?buffer__",
]


def run_module(folder, *arguments):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(SITES)}
    command = [sys.executable, "-B", "-m", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_stubtest(tmp_path):
    (tmp_path / "allowed").write_text("\n".join(ALLOWED))
    options = ["--allowlist=allowed", "--ignore-unused-allowlist", "--concise"]
    done = run_module(tmp_path, "mypy.stubtest", *options, "opforge._native")
    assert done.returncode == 0, done.stdout + done.stderr


def parameters(function):
    """The names, and which of them have defaults. `/` is left out, as nanobind rarely has it."""
    args = function.args
    positional = [arg.arg for arg in args.posonlyargs + args.args]
    keywords = [
        (arg.arg, bool(d)) for arg, d in zip(args.kwonlyargs, args.kw_defaults, strict=True)
    ]
    return positional, len(args.defaults), keywords


def test_nanobind_functions_have_the_parameters_of_their_stubs():
    """stubtest cannot read their signatures."""
    stub = ast.parse(Path(_native.__file__).with_name("_native.pyi").read_text())
    scopes = [(_native, stub)]
    scopes += [(getattr(_native, n.name), n) for n in stub.body if isinstance(n, ast.ClassDef)]
    compared = 0
    for owner, scope in scopes:
        for declared in (node for node in scope.body if isinstance(node, ast.FunctionDef)):
            actual = vars(owner).get(declared.name)
            for text, _, _ in getattr(actual, "__nb_signature__", ()):
                real = ast.parse(text.replace("\\", "").replace("= =", "= ") + ": ...").body[0]
                if not real.args.vararg and not real.args.kwarg and not real.args.posonlyargs:
                    assert parameters(real) == parameters(declared), text
                    compared += 1
    assert compared > 50


def test_mypy_catches_mistakes_and_nothing_else(tmp_path):
    (tmp_path / "use.py").write_text("""\
import numpy as np
import kinds
import opforge as of
from opforge import attrs, ops
x = of.Var("x", of.TensorType(["n", np.int64(3), None], np.float32))
y = ops.take(ops.add(x, np.ones(1, "float32")), [0], axis=0, mode="wrap")
module: of.Module = of.infer_type(of.Module({"main": of.Function([x], kinds.ops.twice(y))}))
axis: int | None = attrs.TakeAttrs(axis=1).replace(batch_dims=0).axis
np.from_dlpack(of.const([1, 2], "int8").data)
ops.take(x, x, axs=0)  # wrong
ops.take(x, x, mode="warp")  # wrong
attrs.TakeAttrs().axs  # wrong
attrs.TakeAttrs().replace(axs=0)  # wrong
kinds.attrs.Everything(count=1.5)  # wrong
of.Function([y], y)  # wrong
""")
    example = Path("examples/merge_transposes.py").resolve()
    output = run_module(tmp_path, "mypy", "--strict", "use.py", example).stdout
    errors = {line.partition(": error:")[0] for line in output.splitlines() if ": error:" in line}
    assert errors == {f"use.py:{line}" for line in range(10, 16)}, output
