"""Writes the op set `programs`: an op for each rule of programs.txt, and for seeded rules.

Random rules are well typed by construction. Careless ones mostly are not: the checker must refuse
them without a traceback, and those that it passes must compile.

Usage: write_programs.py OUTPUT.yaml [RANDOM_COUNT [CARELESS_COUNT]]
"""

import re
import sys
import textwrap
from pathlib import Path

from careless_rules import Splicer, passes
from random_rules import RuleWriter

from opforge_codegen.checked import SetPaths, load_checked

HEAD = """
name: programs
uses: []
functions: |
  def bump(items: list[int]) -> list[int]:
      items.append(1)
      items[0] += 1
      return items

  def bounds(items: list[int], default: int = 0) -> tuple[int, int]:
      "The least and the greatest."
      if not items:
          return default, default
      return min(items), max(items)

  def scaled(n: int, *, by: int = 2):
      return n * by

  def first_positive(items: list[int]) -> int | None:
      for item in items:
          if item > 0:
              return item

  def twice(parts: int | list[int]) -> list[int]:
      return [parts, parts] if isinstance(parts, int) else parts * 2

  def positive(n: int) -> int:
      assert n > 0, f"{n} is not positive"
      return n

  def shout(text: str) -> str:
      return text + "!"
attrs:
  Tile:
    doc: D.
    fields:
      rows: {type: int32 | None, doc: D.}
      order: {type: enum, choices: [up, down], doc: D.}
  ProgramAttrs:
    doc: D.
    fields:
      a: {type: int, doc: D.}
      b: {type: int32, doc: D.}
      lambda: {type: int, doc: D.}
      f: {type: float, doc: D.}
      flag: {type: bool, doc: D.}
      s: {type: str, doc: D.}
      xs: {type: "list[int]", doc: D.}
      ys: {type: "list[int32]", doc: D.}
      grid: {type: "list[list[int]]", doc: D.}
      opt: {type: int | None, doc: D.}
      maybe: {type: "list[int] | None", doc: D.}
      parts: {type: "int | list[int]", doc: D.}
      mode: {type: enum, choices: [clip, wrap, fast], doc: D.}
      modes: {type: "list[enum]", choices: [clip, wrap], doc: D.}
      dtype: {type: dtype | None, doc: D.}
      tile: {type: Tile | None, doc: D.}
      tiles: {type: "list[Tile]", doc: D.}
ops:
"""
OP = """\
  programs.{name}:
    doc: D.
    attrs: ProgramAttrs
    inputs: {{x: {{doc: D.}}}}
    rule: |
{rule}
"""
EXAMPLES = {
    "division": """\
    examples:
      - call: >-
          programs.division(int8[], a=-7, b=2, lambda_=0, f=0, flag=False, s="", xs=[], ys=[],
          grid=[], opt=None, maybe=None, parts=1, mode="clip", modes=[], dtype=None, tile=None,
          tiles=[])
        error: shown (-4, 1, -3, (-4, 1), -3.5)
""",
}


def schema(rules):
    return HEAD + "".join(
        OP.format(name=name, rule=textwrap.indent(rule, " " * 6)) + EXAMPLES.get(name, "")
        for name, rule in rules.items()
    )


def expanded(rule):
    return re.sub(r"\bshow\((.*)\)", r'fail("shown " + str((\1,)))', rule.strip())


def main(output, random_count=24, careless_count=200):
    text = Path(__file__).with_name("programs.txt").read_text("utf-8")
    _, *parts = re.split(r"(?m)^## (\w+)\n", text)
    rules = dict(zip(parts[::2], map(expanded, parts[1::2]), strict=True))
    Path(output).write_text(schema(rules), "utf-8")

    op_set = load_checked(SetPaths([Path(output)])).model
    splicer = Splicer(list(rules.values()))
    for seed in range(int(careless_count)):
        if passes(op_set, rule := splicer.rule(seed)):
            rules[f"careless{seed}"] = rule
    for seed in range(int(random_count)):
        rules[f"random{seed}"] = expanded(RuleWriter(seed).rule())
    Path(output).write_text(schema(rules), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
