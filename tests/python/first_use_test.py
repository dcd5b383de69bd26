"""Built-in sets are loaded when they are first used, in whatever way."""

import subprocess
import sys

import pytest
from helpers import refused

import opforge as of

_LOADED = """
import re
print(*sorted(set(re.findall(r"lib(\\w+)_ops\\.so", open("/proc/self/maps").read()))))
"""


def loaded_by(code):
    script = f"import opforge as of\n{code}\n{_LOADED}"
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


def test_importing_opforge_loads_no_set():
    assert loaded_by("of.Function([x := of.Var('x', of.TensorType([2], 'int8'))], x)") == []


_X = of.Var("x", of.TensorType([2], "float32"))


@pytest.mark.parametrize(
    "code",
    [
        "assert of.ops is of.relay.ops and of.attrs is of.relay.attrs",
        "import opforge.relay",
        "from opforge import *; ops.add",
        "from opforge.ops.nn import relu; assert relu is of.relay.ops.nn.relu",
        "from opforge.attrs import TakeAttrs; assert TakeAttrs is of.relay.attrs.TakeAttrs",
        "of.Op.get('nn.relu')",
        "assert len(of.Op.list()) > 200",
        "assert len(of.list_attrs_types()) > 100",
        "of.get_attrs_type('relay.attrs.TakeAttrs')",
        "assert of.OpRegistry('add').op().num_inputs == 2",
        "of.parse('fn (%x: float32) { exp(%x) }')",
        f"of.parse({of.to_text(of.attrs.TakeAttrs(axis=1))!r})",
        f"of.from_json({of.to_json(of.Function([_X], of.ops.exp(_X)))!r})",
    ],
    ids=lambda code: code[:40],
)
def test_any_use_loads_that_set_alone(code):
    assert loaded_by(code) == ["relay"]


def test_an_op_of_an_absent_set_says_what_to_import():
    with refused(KeyError, "import the package absent"):
        of.parse("fn (%x: float32) { absent.f(%x) }")
    with pytest.raises(KeyError) as raised:
        of.Op.get("nn.rellu")
    assert "import" not in str(raised.value)


@pytest.mark.parametrize("code", ["of.onnx.ops.Relu", "of.Op.get('onnx.Squeeze', version=11)"])
def test_onnx_loads_without_relay_or_the_onnx_package(code):
    assert loaded_by(f"import sys; {code}; assert 'onnx' not in sys.modules") == ["onnx"]
