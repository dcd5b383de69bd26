import random
import runpy

import numpy as np
from helpers import var

import opforge as of
from opforge import ops

EXAMPLE = runpy.run_path("examples/merge_transposes.py")


def test_merging_transposes_keeps_the_values():
    rng = random.Random(0)
    data = np.arange(24, dtype="float32").reshape(2, 3, 4)
    for _ in range(50):
        node = x = var("x", "n", 3, 4)
        wanted = data
        for _ in range(rng.randrange(1, 5)):
            axes = rng.choice(
                [None, [axis - rng.choice([0, 3]) for axis in rng.sample(range(3), 3)]]
            )
            node, wanted = ops.transpose(node, axes=axes), wanted.transpose(axes)
        merged = EXAMPLE["merge_transposes"](of.Function([x], node))
        assert merged.body is x if wanted.shape == data.shape else merged.body.args == (x,)
        np.testing.assert_array_equal(of.evaluate(merged, data), wanted)


def test_the_example_prints_both_programs(capsys):
    EXAMPLE["main"]()
    assert capsys.readouterr().out.count("transpose(") == 3
