"""The installed wheel shares a process with packages that bring the same libraries."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import opforge as of

LIB = Path(of.__file__).parent / "lib"

# It goes through each library that the wheel bundles.
OPFORGE = """
import opforge as of
x = of.Var("é", of.TensorType([64], "float32"))
ones = of.const([1.0] * 64)
f = of.from_json(of.to_json(of.Function([x], of.ops.sort(of.ops.add(of.ops.exp(x), ones)))))
assert of.evaluate(f, [0.0] * 64).tolist() == [2.0] * 64
"""
NEIGHBOURS = {
    "torch": "import torch; assert torch.zeros(64).exp().sum() == 64",
    "onnx": """
import onnx
model = onnx.parser.parse_model(
    '<ir_version: 9, opset_import: ["" : 20]> g (float[2] x) => (float[2] y) { y = Exp(x) }'
)
onnx.checker.check_model(model, full_check=True)
""",
    "pyarrow": """
import io, pyarrow.json
assert pyarrow.json.read_json(io.BytesIO(b'{"a": 1}')).to_pydict() == {"a": [1]}
""",
}
NEIGHBOURS["onnxruntime"] = f"""
import numpy, onnxruntime
{NEIGHBOURS["onnx"]}
session = onnxruntime.InferenceSession(model.SerializeToString())
assert session.run(None, {{"x": numpy.zeros(2, "float32")}})[0].tolist() == [1, 1]
"""
GLOBAL = "import os, sys; sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)"


def run(*steps):
    result = subprocess.run(
        [sys.executable, "-c", "\n".join(steps)], capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("scope", ["", GLOBAL], ids=["local", "global"])
@pytest.mark.parametrize("first", [True, False], ids=["before", "after"])
@pytest.mark.parametrize("name", NEIGHBOURS)
def test_either_may_come_first(name, first, scope):
    run(scope, *[OPFORGE] * first, NEIGHBOURS[name], OPFORGE)


def test_debians_highway_may_come_first():
    highway = "/usr/lib/x86_64-linux-gnu/libhwy.so.1"
    run(f"import ctypes; ctypes.CDLL('{highway}', ctypes.RTLD_GLOBAL)", OPFORGE)


def test_opforge_imports_none_of_them():
    run(OPFORGE, f"import sys; assert not {set(NEIGHBOURS)} & set(sys.modules)")


def test_no_library_or_symbol_has_the_name_of_another_project():
    libraries = list(LIB.glob("*.so*"))
    assert all(re.fullmatch(r"libopforge.*|lib\w+_ops\.so", path.name) for path in libraries)
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", *libraries], text=True).split()
    theirs = [
        name for name in symbols if re.search("4absl|^absl|hwy|simd|sleef|upb|utf8_", name, re.I)
    ]
    assert len(theirs) > 1000
    assert {name for name in theirs if "opforge" not in name} <= {
        "HWY_0"
    }  # A version, not a symbol.
