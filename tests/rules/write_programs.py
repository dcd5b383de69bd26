"""Writes the op set `programs`: an op for each rule of programs.txt, and for some random rules.

Usage: write_programs.py OUTPUT.yaml [FIRST_SEED COUNT]
"""

import re
import sys
import textwrap
from pathlib import Path

from random_rules import RuleWriter

HEAD = """
name: programs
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


def main(output, first_seed=0, count=24):
    _, *parts = re.split(
        r"(?m)^## (\w+)\n", Path(__file__).with_name("programs.txt").read_text("utf-8")
    )
    rules = dict(zip(parts[::2], parts[1::2], strict=True))
    for seed in range(int(first_seed), int(first_seed) + int(count)):
        rules[f"random{seed}"] = RuleWriter(seed).rule()
    text = HEAD
    for name, rule in rules.items():
        shown = re.sub(r"\bshow\((.*)\)", r'fail("shown " + str((\1,)))', rule.strip())
        text += OP.format(name=name, rule=textwrap.indent(shown, " " * 6))
    Path(output).write_text(text, "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
