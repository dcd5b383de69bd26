"""`opforge infer` on ONNX files."""

import onnx
import pytest
from models import dims, model

from opforge_codegen.cli import main

MODEL = """g (float[batch, n] x, float[batch, 4] w) => (float[?, ?] y, int64[?, ?] z) {
    y = Concat<axis=1>(x, w)
    ["find"] places = NonZero(y)
    z = Neg(places)
    m = MatMul(w, x)
}"""


@pytest.fixture
def infer(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(model(MODEL), "m.onnx")

    def run(*arguments):
        status = main(["infer", "m.onnx", *arguments])
        return status, "".join(capsys.readouterr())

    return run


def test_the_summary(infer):
    status, text = infer()
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert status == 0
    assert lines[:3] == ["inputs:", "x float32[batch, n]", "w float32[batch, 4]"]
    assert "y float32[4, n + 4]" in lines and "batch == 4" in lines
    assert lines[-2].endswith("from onnx.NonZero 'find', and 1 more after it")
    assert lines[-1] == "2 of 4 calls have exact shapes."


def test_the_whole_program_is_one_option_away(infer):
    assert "onnx.Concat(" in infer("--format", "text")[1]


def test_sizes_can_be_fixed(infer):
    assert infer("--dim", "batch=4", "--dim", "n=2", "-o", "typed.onnx")[0] == 0
    graph = onnx.load("typed.onnx").graph
    assert (dims(graph.input[0]), dims(graph.output[0])) == ([4, 2], [4, 6])
    for wrong, words in ("batch=3", "MatMul"), ("bacth=4", "bacth"):
        status, text = infer("--dim", wrong)
        assert status != 0 and words in text and "--load" not in text
