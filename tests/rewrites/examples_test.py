"""`opforge test` fails a rewrite whose example does not hold."""

from pathlib import Path

import pytest

from opforge_codegen import cli

TOY = Path(__file__).parent / "toy"
HOLDS = '- given: {x: "int32[n]", y: "int32[n]"}'


@pytest.mark.parametrize(
    ("example", "problem"),
    [
        ("- given: {x: [inf], y: [1.0]}", "the replacement gives other values"),
        ("- given: {x: [[1]], y: [1]}", "does not apply: the replacement declines (at its line 1)"),
        ("- {given: {x: [1], y: [1]}, applies: false}", "the example says that it does not"),
        ("- given: {x: [1, 2], y: [1, 2, 3]}", "the pattern cannot be built from this example"),
    ],
)
def test_a_failing_example_is_reported(tmp_path, capsys, example, problem):
    for path in TOY.iterdir():
        (tmp_path / path.name).write_text(path.read_text().replace(HOLDS, example))
    assert cli.main(["test", str(tmp_path), "--no-build", "--op", "times_zero"]) == 1
    printed = capsys.readouterr().out
    assert problem in printed
    assert "1 passed, 1 failed" in printed
