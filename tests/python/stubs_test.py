"""Holds the stubs to the native module, and checks what mypy makes of them."""

import ast
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import kinds
import pytest

import opforge as of
from opforge import _native

SITES = [str(Path(package.__file__).parent.parent) for package in (of, kinds)]

STUB = ast.parse(Path(_native.__file__).with_name("_native.pyi").read_text())
SCOPES = [(_native, STUB)]
SCOPES += [(getattr(_native, n.name), n) for n in STUB.body if isinstance(n, ast.ClassDef)]

# Only the subclasses of Attrs have the first two. The others are slots that go by no such name.
ONLY_IN_STUB = {"Attrs.type_key", "Attrs.__new__", "Call.__getattr__", "Tensor.__buffer__"}


def declarations(scope):
    for node in scope.body:
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
                yield name, node
            case ast.Assign([ast.Name(name)]):
                yield name, node


def parameters(function):
    """The names but for `self` and `cls`, each with whether it has a default."""
    args = function.args
    positional = args.posonlyargs + args.args
    optional = [False] * (len(positional) - len(args.defaults)) + [True] * len(args.defaults)
    pairs = [*zip(positional, optional, strict=True)]
    pairs += zip(args.kwonlyargs, map(bool, args.kw_defaults), strict=True)
    return [(arg.arg, has_default) for arg, has_default in pairs if arg.arg not in ("self", "cls")]


def signature_text(owner, name):
    if name == "__new__":
        return owner.__text_signature__ and f"def _{owner.__text_signature__}"
    overloads = getattr(vars(owner).get(name), "__nb_signature__", None)
    # nanobind writes a default as a backslash and its index.
    return overloads and re.sub(r"\\=?\d+", "None", overloads[0][0])


@pytest.mark.parametrize(("owner", "scope"), SCOPES, ids=[owner.__name__ for owner, _ in SCOPES])
def test_the_stub_matches_the_module(owner, scope):
    """mypy's stubtest does not take nanobind's functions for functions."""
    declared = dict(declarations(scope))
    public = {name for name in vars(owner) if not name.startswith("_")}
    assert public <= set(declared)
    for name, node in declared.items():
        is_alias = name.startswith("_") and not name.endswith("__")
        if is_alias or f"{owner.__name__}.{name}" in ONLY_IN_STUB:
            continue
        assert name in vars(owner)
        if name == "__match_args__":
            assert ast.literal_eval(node.value) == owner.__match_args__
        if not isinstance(node, ast.FunctionDef):
            continue
        is_property = "property" in map(ast.unparse, node.decorator_list)
        assert is_property == inspect.isdatadescriptor(vars(owner)[name]), name
        if text := signature_text(owner, name):
            real = ast.parse(f"{text}: ...").body[0]
            if not (real.args.vararg or real.args.kwarg or node.args.posonlyargs):
                assert parameters(real) == parameters(node), text


def test_the_package_exports_every_class():
    classes = {node.name for node in STUB.body if isinstance(node, ast.ClassDef)}
    classes.remove("Runner")  # Only opforge.torch uses it.
    errors = {name for name in vars(of.errors) if name.endswith("Error")}
    assert classes | errors <= set(of.__all__) <= set(dir(of))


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
    command = [sys.executable, "-m", "mypy", "--strict", "use.py", example]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(SITES)}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    output = done.stdout + done.stderr
    errors = {line.partition(": error:")[0] for line in output.splitlines() if ": error:" in line}
    assert errors == {f"use.py:{line}" for line in range(10, 16)}, output
