"""Whatever the checker passes compiles, and agrees with Python."""

import os
from pathlib import Path
from random import Random

import calls
import pytest
from oracle import Oracle

import opforge as of
from opforge_codegen.checked import SetPaths, load_checked
from opforge_codegen.examples.calls import Call
from opforge_codegen.model import TensorSpec

PROGRAMS = load_checked(SetPaths([Path(os.environ["PROGRAMS"])])).model
PYTHON = Oracle(PROGRAMS)
CARELESS = [name for name in PROGRAMS.ops if "careless" in name]
CAREFUL = [name for name in PROGRAMS.ops if name not in CARELESS]
DRAWS = 300


def draw(op, random):
    def number():
        return random.randint(-4, 4)

    def several(item, most=4):
        return tuple(item() for _ in range(random.randint(0, most)))

    def tile():
        return {"rows": random.choice([None, 0, 3]), "order": random.choice(["up", "down"])}

    arguments = {
        "a": number(),
        "b": number(),
        "lambda": number(),
        "f": random.choice([0.0, 0.1, 0.5, -1.5, 2.0, 2.5, 1 / 3, 0.75, random.uniform(-9, 9)]),
        "flag": random.random() < 0.5,
        "s": random.choice(
            ["", "NC", "CN", "NCHW", "NHWC", "NCH2c", "NCHW4c", "NN", "Nc", "7", "→'"]
        ),
        "xs": several(number),
        "ys": several(number),
        "grid": several(lambda: several(number), 3),
        "opt": random.choice([None, number()]),
        "maybe": random.choice([None, several(number)]),
        "parts": random.choice([number(), several(number)]),
        "mode": random.choice(["clip", "wrap", "fast"]),
        "modes": several(lambda: random.choice(["clip", "wrap"])),
        "dtype": random.choice([None, "int8", "bfloat16", "uint64"]),
        "tile": random.choice([None, tile()]),
        "tiles": several(tile),
    }
    shape = several(lambda: random.choice([0, 1, 1, 2, 3, 4, 5, 6, 7, 10]))
    return Call(op, (TensorSpec(shape, random.choice(["float32", "int8"])),), arguments)


@pytest.mark.parametrize("name", CAREFUL)
def test_rule_agrees_with_python(name):
    random, op = Random(name), PROGRAMS.ops[name]
    assert sum(calls.compare_with_python(PYTHON, draw(op, random)) for _ in range(DRAWS)) > 0


@pytest.mark.parametrize(
    "name", [name for name in CAREFUL if "return Tensor" in PROGRAMS.ops[name].rule.text]
)
def test_named_dims_stand_for_any_numbers(name):
    random, op = Random(name), PROGRAMS.ops[name]
    assert sum(calls.compare_with_names(draw(op, random), random) for _ in range(DRAWS // 3)) > 0


def test_careless_rules_give_a_type_or_an_error():
    random = Random(0)
    drawn = (draw(PROGRAMS.ops[name], random) for name in CARELESS for _ in range(DRAWS // 3))
    outcomes = [calls.outcome(call) for call in drawn]
    assert {type(outcome) for outcome in outcomes} <= {
        of.TensorType,
        of.TupleType,
        of.TypeCheckError,
    }
    assert sum("shown" in str(outcome) for outcome in outcomes) > len(outcomes) // 4
