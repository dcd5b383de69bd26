"""Relay's random ops."""

import numpy as np
import pytest
from math_calls import threads
from op_calls import run

import opforge as of


def key_of(seed):
    return np.uint64([seed, 0, 0, 0, 0, 0, 0, 0, 1 << 63, 0])


def test_the_generator_is_threefry():
    _, words = run("random.threefry_generate", key_of(0), out_shape=[4])
    # Random123's answer for Threefry-4x64-20 on zeros, which includes a last addition of the key.
    published = [0x09218EBDE6C85537, 0x55941F5266D86105, 0x4BD25E16282434DC, 0xEE29EC846BD2E40B]
    last_key = [0, 0, 0, 5]
    assert [
        (int(word) + added) % 2**64 for word, added in zip(words, last_key, strict=True)
    ] == published


def test_no_number_is_drawn_twice():
    key, drawn = key_of(7), []
    for round_ in range(150):
        key, words = run("random.threefry_generate", key, out_shape=[round_ % 7])
        left, right = run("random.threefry_split", key)
        key, other = (left, right) if round_ % 3 else (right, left)
        drawn += [*words, *run("random.threefry_generate", other, out_shape=[5])[1]]
    assert len(set(drawn)) == len(drawn)


def test_a_counter_that_runs_out_starts_again():
    key = key_of(1)
    key[7] = 2**64 - 3
    after, _ = run("random.threefry_generate", key, out_shape=[8])
    assert after[4:].tolist() == [1 << 63, 0, 0, 8, 1 << 62, 0]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_distributions(dtype):
    two, five = np.array(2, dtype), np.array(5, dtype)
    with threads(3):
        _, even = run("random.uniform", key_of(1), two, five, out_shape=[40_001])
        _, normal = run("random.normal", key_of(2), five, two, out_shape=[40_001])
    np.testing.assert_allclose(np.quantile(even, [0, 0.25, 0.5, 1]), [2, 2.75, 3.5, 5], atol=0.03)
    np.testing.assert_allclose(np.quantile(normal, [0.1587, 0.5, 0.9772]), [3, 5, 9], atol=0.1)
    with threads(1):
        _, again = run("random.normal", key_of(2), five, two, out_shape=[40_001])
    np.testing.assert_array_equal(again, normal)


def test_multinomial():
    _, drawn = run("random.multinomial", key_of(3), [[1.0, 0, 3], [-1, 2, 0]], num_samples=8000)
    shares = [np.bincount(row, minlength=3) / 8000 for row in drawn]
    np.testing.assert_allclose(shares, [[0.25, 0, 0.75], [0, 1, 0]], rtol=0.06)
    with pytest.raises(of.Error, match="no distribution"):
        run("random.multinomial", key_of(3), [0.0, 0.0])
