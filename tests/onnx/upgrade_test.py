"""Moving the examples of ONNX's ops to other opsets keeps their results."""

import pytest

import opforge as of
from opforge_codegen.checked import load_installed
from opforge_codegen.examples import compare
from opforge_codegen.examples.operands import CallMaker
from opforge_codegen.model import CallSpec, has_values

OPS = [op for op in load_installed("onnx").ops.values() if op.earlier or op.until]


def programs(form):
    for example in form.examples:
        if has_values(example.result):
            maker = CallMaker()
            call = maker.call(CallSpec(form, example.inputs, example.arguments))
            yield of.Function(maker.variables, call), maker.arguments, example


@pytest.mark.parametrize("op", OPS, ids=lambda op: op.name)
def test_upgrades_keep_results(op):
    for form in (form for form in op.forms if form.until and form.body):
        for program, arguments, example in programs(form):
            upgraded = of.upgrade(program)
            calls = [node for node in of.post_order(upgraded) if isinstance(node, of.Call)]
            assert [call for call in calls if getattr(call.op, "until", None)] == []
            assert compare.values_match(of.evaluate(upgraded, *arguments), example.result)


def test_downgrades_keep_results():
    converted, refusals = 0, []
    for op in OPS:
        for form in (form for form in op.earlier if form.downgrade):
            for program, arguments, example in programs(op):
                try:
                    older = of.upgrade(program, {"onnx": form.until - 1})
                except of.Error as error:
                    refusals.append(str(error))
                    continue
                values = of.evaluate(older, *arguments)
                assert compare.values_match(values, example.result), example.call_text
                converted += 1
    assert converted >= 25
    assert [message for message in refusals if "cannot be expressed" not in message] == []
