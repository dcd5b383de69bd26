"""Strict mypy reads the stubs, finds them sound, and catches a user's mistakes with them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import opforge

SCHEMA = """
    attrs:
      Tile:
        doc: 'Quotes \"\"\" and a backslash \\'
        fields:
          int: {type: int, default: 1, doc: Hides a type.}
          tuple: {type: "list[int]", default: [], doc: Hides another.}
          property: {type: bool, default: false, doc: Hides a decorator.}
          self: {type: str, default: "", doc: Is the usual first parameter.}
          lambda: {type: float, doc: "A keyword, and required after a default."}
      PoolAttrs:
        doc: Options.
        former_names: [OldAttrs]
        fields:
          mode: {type: enum, choices: [max, mean], default: max, doc: How to combine.}
          Tile: {type: Tile | None, default: null, doc: Hides its own type.}
    ops:
      s.for.pool:
        doc: Pool.
        attrs: PoolAttrs
        inputs: {data: {doc: Data.}, mask: {doc: Mask., optional: true}}
        rule: return Tensor([], "int8")
"""
PROGRAM = """
    import opforge as of
    import s

    x = of.Var("x", None)
    tile = s.attrs.Tile(lambda_=1.0, tuple=[1, 2], self="me")
    size: int = tile.int + tile.tuple[0]
    call: of.Call = s.ops.for_.pool(x, mode="mean", Tile=tile.replace(int=2))
    old: s.attrs.PoolAttrs = s.attrs.OldAttrs()
    s.ops.for_.pool(x, mdoe="mean")  # wrong
    s.ops.for_.pool(x, mode="maen")  # wrong
    s.ops.for_.pol(x)  # wrong
    s.attrs.PoolAttrs().mdoe  # wrong
    s.attrs.PoolAttrs().replace(mode="maen")  # wrong
    s.attrs.Tile()  # wrong
    s.attrs.Tile(lambda_=1.0, int=1.5)  # wrong
"""


def test_mypy_catches_exactly_the_mistakes(workspace):
    workspace.run("generate", workspace.write("s.yaml", SCHEMA), "--name=s", "-o", "out")
    program = workspace.write("program.py", PROGRAM)
    search_path = os.pathsep.join([str(Path(opforge.__file__).parent.parent), "out/python"])
    report = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", program],
        env=os.environ | {"MYPYPATH": search_path},
        capture_output=True,
        text=True,
    ).stdout
    lines = enumerate(program.read_text().splitlines(), 1)
    wrong = {f"program.py:{number}" for number, line in lines if line.endswith("# wrong")}
    assert set(re.findall(r"^(\S+): error", report, re.MULTILINE)) == wrong, report
