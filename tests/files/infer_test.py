"""The command `opforge infer`."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
import sample
from support import TESTDATA

import opforge as of
from opforge_codegen.cli import main
from opforge_codegen.summary import summarize

UNTYPED = "def @main(%x: Tensor[(1, 4), float32], %w) { nn.dense(%x, %w, units=3) }"


@pytest.fixture(autouse=True)
def in_a_folder_with_a_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(os.path.abspath, sys.path)))
    monkeypatch.chdir(tmp_path)
    Path("net.relay").write_text(UNTYPED)


def test_it_prints_the_typed_program(capsys):
    assert main(["infer", "net.relay"]) == 0
    printed = capsys.readouterr().out
    assert "%w: Tensor[(3, 4), float32]" in printed
    assert "/* ty=Tensor[(1, 3), float32] */" in printed


def test_it_writes_each_format(capsys):
    for name in "out.json", "out.relay", "out.dot":
        assert main(["infer", "net.relay", "-o", name]) == 0
    assert capsys.readouterr().out == ""
    of.assert_structural_equal(of.from_json(Path("out.json").read_text()), of.load("out.relay"))
    assert main(["infer", "out.json", "--format", "dot"]) == 0
    assert capsys.readouterr().out == Path("out.dot").read_text()
    assert Path("out.dot").read_text().startswith("digraph")


def test_it_reads_relays_json_from_standard_input(capsys, monkeypatch):
    saved = (TESTDATA / "tvm_0.16" / "generic.json").read_bytes()
    for arguments, functions in ([], ["dup", "main"]), (["--entry", "dup"], ["dup"]):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved)))
        assert main(["infer", "-", *arguments]) == 0
        assert list(of.parse(capsys.readouterr().out)) == functions


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bad.relay"], "bad.relay:1:14: "),
        (["none.relay"], "none.relay: No such file or directory"),
        (["net.relay", "--load", "no_such_set"], "cannot import 'no_such_set'"),
        (["net.relay", "--load", "out/none"], "is not the folder of a package"),
    ],
)
def test_an_error_is_a_message_and_writes_nothing(capsys, arguments, message):
    Path("bad.relay").write_text("def @main() {add(1f, 1)}")
    assert main(["infer", *arguments, "-o", "out.json"]) == 1
    assert message in capsys.readouterr().err
    assert not Path("out.json").exists()


def test_load_brings_in_an_op_set():
    def infer(*arguments):
        command = [sys.executable, "-m", "opforge_codegen", "infer", "own.relay", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    Path("own.relay").write_text("sample.move(1i16, distance=2)")
    assert "pass --load" in infer().stderr
    for package in "sample", sample.__path__[0]:
        assert "sample.shift(1i16, amount=2) /* ty=int16 */" in infer("--load", package).stdout


def test_simplify_loads_a_built_in_set_for_its_rewrites():
    Path("one.relay").write_text("negative(1f)")
    arguments = ["simplify", "one.relay", "-o", "out.json", "--rewrites", "relay"]
    subprocess.run([sys.executable, "-m", "opforge_codegen", *arguments], check=True)


def test_a_summary_simplifies_each_output_by_the_conditions_of_the_others():
    x = of.Var("x", of.TensorType(["n"], "float32"))
    table = of.Var("table", of.TensorType([512], "float32"))
    start = of.ops.strided_slice(x, [0], [1000])
    placed = x + of.ops.strided_slice(table, [0], [of.Dim("n")])
    assert str(start.checked_type) == "float32[min(n, 1000)]"
    text = summarize(of.Function([x, table], of.Tuple([start, placed])))
    assert "outputs:\n  -  float32[n]\n  -  float32[n]\n" in text


def test_a_summary_says_more_than_a_declared_result_type():
    x = of.Var("x", of.TensorType(["n"], "float32"))
    text = summarize(of.Function([x], x, of.TensorType([None], "float32")))
    assert "outputs:\n  x  float32[n]\n" in text
