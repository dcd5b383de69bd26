"""Repeats each kind of round trip, and checks that neither heap grows.

Together they make over a million. The allocators' own counts are exact, so one lost block in each
trip would show even in the shortest of the runs.
"""

import ctypes
import gc
import pickle
import sys

import kinds
import numpy as np
import pytest
from helpers import new_op, tensor, var

import opforge as of
from opforge import ops


class MallocInfo(ctypes.Structure):
    _fields_ = [("before", ctypes.c_size_t * 7), ("in_use", ctypes.c_size_t)]
    _fields_ += [("after", ctypes.c_size_t * 2)]


LIBC = ctypes.CDLL(None)
LIBC.mallinfo2.restype = MallocInfo

X = var("x", "n")
SMALL, LARGE = np.ones(4, "float32"), np.ones(1000, "float32")
ONE = of.const(SMALL)
FUNCTION = of.Function([X], ops.add(X, X)).set_attribute("list", [1, "two"])
RUN = of.prepare(FUNCTION)
LIST = [3, 400]


def fail(*args):
    raise LookupError([])


def identity_op(kernel):
    op = new_op()
    op.set_attr("FTVMCompute", kernel)
    return op


ECHO, FAILING_KERNEL = identity_op(lambda args, attrs: args[0]), identity_op(fail)
FAILING_RELATION = new_op(relation=fail)
RUN_ECHO = of.prepare(of.Function([X], ECHO(X)))


def attrs():
    made = kinds.attrs.Everything(pair=LIST, extent="n + 1", tiles=[{"size": 2}], label="x" * 40)
    return hash(made.replace(mode="wrap")), made.pair, made.tiles, made.extent, made.mode


def nodes():
    call = ops.reshape(ops.concatenate([X, X]), [-1, 1])
    return call.attrs, call.args, call.op, call.checked_type.shape, of.Var("v", tensor(2)).name


def arrays():
    return np.from_dlpack(RUN(SMALL)), memoryview(RUN(LARGE)), RUN(LARGE.__dlpack__()).__dlpack__()


def callbacks():
    return RUN_ECHO(LARGE), ECHO(X), of.rewrite(FUNCTION, lambda node: node)


def files():
    return pickle.loads(pickle.dumps(of.Module(FUNCTION)))["main"].attrs["list"]


def errors():
    for attempt in (
        lambda: kinds.attrs.Everything(grid=[LIST, [1.5]]),
        lambda: ops.reshape(ONE, LIST),
        lambda: RUN(LARGE, LARGE),
        lambda: RUN(LARGE.view("int32")),
        lambda: FAILING_RELATION(X),
        lambda: of.evaluate(FAILING_KERNEL(ONE)),
        lambda: of.rewrite(X, fail),
    ):
        try:
            attempt()
        except (of.Error, LookupError):
            continue
        raise AssertionError("it did not fail")


def usage():
    gc.collect()
    references = sum(map(sys.getrefcount, (X, SMALL, LARGE, LIST, None, True, False, of.Call)))
    return np.array([sys.getallocatedblocks(), references, LIBC.mallinfo2().in_use // 16])


@pytest.mark.parametrize(
    ("trip", "count"),
    [
        (attrs, 300_000),
        (nodes, 400_000),
        (arrays, 150_000),
        (callbacks, 150_000),
        (errors, 10_000),
        (files, 10_000),
    ],
)
def test_no_leak(trip, count):
    for _ in range(1000):
        trip()
    before = usage()
    for _ in range(count):
        trip()
    assert max(abs(usage() - before)) < 2000
