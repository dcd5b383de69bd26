"""Ops on 8-bit integers give what wide ones do, without being widened all at once."""

import subprocess
import sys

import numpy as np
import pytest
from nn_calls import draw
from op_calls import integers, pick, run, seeded

# Each takes an image of [1, channels, height, width].
IMAGE_OPS = {
    "nn.relu": {},
    "nn.max_pool2d": {"pool_size": [3, 2], "strides": [2, 2], "padding": [1, 0, 2, 1]},
    "nn.avg_pool2d": {"pool_size": [3, 2], "strides": [2, 2], "padding": [1, 0, 2, 1]},
    "nn.adaptive_avg_pool2d": {"output_size": [37, 5]},
    "nn.global_avg_pool2d": {},
    "mean": {"axis": [3]},
    "image.resize2d": {"size": [301, 40], "method": "linear"},
}


@pytest.mark.parametrize("name", IMAGE_OPS)
@pytest.mark.parametrize("shape", [[1, 2, 1100, 1000], [1, 70, 200, 100]])
def test_results_do_not_depend_on_the_pieces(name, shape):
    image = draw(np.random.default_rng(0), shape, "int8")
    whole = run(name, image.astype("float64"), **IMAGE_OPS[name])
    want = np.trunc(np.round(whole, 9)).astype("int8")
    np.testing.assert_array_equal(run(name, image, **IMAGE_OPS[name]), want, strict=True)


def test_dilation_does_not_depend_on_the_pieces():
    rng = np.random.default_rng(0)
    image, weight = draw(rng, [1, 2, 1100, 1000], "int8") // 2, draw(rng, [2, 3, 1], "int8") // 2
    fields = {"strides": [2, 9], "padding": [2, 0, 1, 0], "dilations": [2, 1]}
    want = run("image.dilation2d", image.astype("int64"), weight.astype("int64"), **fields)
    np.testing.assert_array_equal(run("image.dilation2d", image, weight, **fields), want)


PEAK_MEMORY = """
import resource, numpy as np, opforge as of, operator
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss << 10
of.set_num_threads(1)
image = np.ones([1, 1, 4096, 2048], "int8")
x = of.Var("x", of.TensorType(image.shape, "int8"))
calls = [operator.attrgetter(name)(of.ops)(x, **fields) for name, fields in {ops}.items()]
calls.append(of.ops.variance(x, np.ones([1, 1, 1, 1], "int8"), axis=[3]))
before = peak()
for call in calls:
    of.evaluate(of.Function([x], call), image)
    assert peak() - before < 6 * image.nbytes, call
"""


def test_memory_stays_below_that_of_one_wide_copy():
    subprocess.run([sys.executable, "-c", PEAK_MEMORY.format(ops=IMAGE_OPS)], check=True)


def extreme_bytes(rng, shape):
    info = np.iinfo(pick(rng, ["int8", "uint8"]))
    return rng.choice([info.min, info.max, info.max, 3], shape).astype(info.dtype)


def test_products_of_bytes_never_saturate():
    for rng in seeded(60):
        m, n, k = integers(rng, 1, 70, 3)
        flips = {"transpose_a": pick(rng, [True, False]), "transpose_b": pick(rng, [True, False])}
        a, b = extreme_bytes(rng, [2, m, k]), extreme_bytes(rng, [pick(rng, [1, 2]), k, n])
        stored = [
            x.swapaxes(1, 2) if flip else x for x, flip in zip([a, b], flips.values(), strict=True)
        ]
        got = run("nn.batch_matmul", *stored, out_dtype="int32", **flips)
        np.testing.assert_array_equal(got, a.astype("int32") @ b.astype("int32"), strict=True)
