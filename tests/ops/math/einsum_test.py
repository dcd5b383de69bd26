"""einsum, and through it the matrix product, beside NumPy."""

import numpy as np
import pytest
from math_calls import DTYPES, FLOATS, assert_same, small_values, threads
from op_calls import pick, run, seeded

from opforge import ops


def test_random_einsums():
    for rng in seeded(500):
        sizes = {letter: pick(rng, [1, 2, 3, 4, 5, 9, 2, 3, 4, 5, 9, 0]) for letter in "abcde"}
        terms = [
            "".join(rng.choice(list(sizes), rng.integers(4))) for _ in range(rng.integers(1, 5))
        ]
        used = sorted(set("".join(terms)))
        output = "".join(letter for letter in rng.permutation(used) if rng.random() < 0.5)
        equation, dtype = ",".join(terms) + "->" + output, pick(rng, DTYPES)
        operands = [small_values(rng, [sizes[letter] for letter in term], dtype) for term in terms]
        wide = [np.float64(operand) if dtype in FLOATS else operand for operand in operands]
        want = np.asarray(np.einsum(equation, *wide)).astype(dtype)
        assert_same(run(ops.einsum, operands, equation=equation), want, equation)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("ij,jk", [(301, 70), (70, 199)]),
        ("ji,kj", [(70, 199), (301, 70)]),
        ("ij,j", [(2001, 1200), (1200,)]),
        ("...ij,...kj->...ik", [(5, 1, 40, 50), (7, 60, 50)]),
        ("ij,ij->i", [(3, 1), (1, 4)]),
    ],
)
def test_large_and_broadcast_einsums(equation, shapes, dtype):
    rng = np.random.default_rng(0)
    operands = [small_values(rng, shape, dtype) for shape in shapes]
    if "int" in dtype:
        operands[0] *= np.iinfo(dtype).max // 3
    with threads(3):
        assert_same(run(ops.einsum, operands, equation=equation), np.einsum(equation, *operands))
