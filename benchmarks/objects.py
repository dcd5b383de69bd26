"""Attrs and single calls from Python, beside TVM FFI and msgspec."""

from __future__ import annotations

import itertools

import numpy as np
from harness import Row, peer, per_call, print_rows, relay

import opforge as of
from opforge import attrs, ops


def _peer_classes() -> dict[str, type]:
    classes = {}
    fields = {"batch_dims": int, "index_rank": int}
    if ffi := peer("tvm_ffi"):
        declare = peer("tvm_ffi.dataclasses").py_class(
            "benchmark.Attrs", frozen=True, eq=True, unsafe_hash=True
        )
        namespace = {"__annotations__": fields, "__module__": __name__}
        classes["TVM FFI"] = declare(type(ffi.Object)("Attrs", (ffi.Object,), namespace))
    if msgspec := peer("msgspec"):
        classes["msgspec"] = msgspec.defstruct("Attrs", list(fields.items()), frozen=True)
    return classes


def _attrs_rows() -> list[Row]:
    classes = _peer_classes()

    def row(work: str, statement: str, targets: dict[str, float], key: str = "") -> Row:
        def measure(cls: type) -> float:
            a, b = (cls(batch_dims=1, index_rank=2) for _ in range(2))
            return per_call(statement, cls=cls, a=a, b=b, hash=hash)

        peers = {name: measure(cls) for name, cls in classes.items()}
        peers |= relay(key) if key else {}
        return Row(work, measure(attrs.GatherNDAttrs), peers, targets)

    make = "cls(batch_dims=1, index_rank=2)"
    return [
        row("make a 2-field attrs by keyword", make, {"TVM FFI": 10, "msgspec": 0.5}, "make"),
        row("read a field", "a.batch_dims", {"TVM FFI": 2}, "read"),
        row("hash it again (opforge keeps the hash)", "hash(a)", {"TVM FFI": 5}),
        row("make one and hash it", f"hash({make})", {"TVM FFI": 5}),
        row("compare two equal ones", "a == b", {"TVM FFI": 5}),
    ]


def _call_rows() -> list[Row]:
    lists = "strides=[2, 2], padding=[1, 1, 1, 1], dilation=[1, 1], kernel_size=[3, 3]"
    conv = attrs.Conv2DAttrs(strides=[2, 2], padding=[1, 1, 1, 1], kernel_size=[3, 3])
    x = of.Var("x", of.TensorType([1, 8, 16, 16], "float32"))
    names = {
        "of": of,
        "ops": ops,
        "attrs": attrs,
        "conv": conv,
        "count": itertools.count(),
        "x": x,
        "s": of.Var("s", of.TensorType(["n", 8, "h", "w"], "float32")),
        "w": of.Var("w", of.TensorType([4, 8, 3, 3], "float32")),
        "call": ops.add(x, x),
        "op": of.Op.get("add"),
    }
    statements = {
        "make attrs with four lists": f"attrs.Conv2DAttrs({lists})",
        "read a list field": "conv.padding",
        "replace a field": "conv.replace(groups=2)",
        "make a tensor type": "of.TensorType([1, 8, 16, 16], 'float32')",
        "build a checked add": "ops.add(x, x)",
        "build a checked reshape": "ops.reshape(x, newshape=[0, -1])",
        "build a checked conv2d": f"ops.nn.conv2d(x, w, {lists})",
        "build it on symbolic dims": f"ops.nn.conv2d(s, w, {lists})",
        "build a conv2d unlike any before": "ops.nn.conv2d(x, w, padding=[next(count), 1])",
        "build that on symbolic dims": "ops.nn.conv2d(s, w, padding=[next(count), 1])",
        "read the shape of a call": "call.checked_type.shape",
        "read an op attribute": "op.get_attr('TOpPattern')",
    }
    rows = [Row(work, per_call(statement, **names)) for work, statement in statements.items()]

    data = np.ones(100, "float32")
    v = of.Var("v", of.TensorType([100], "float32"))
    function = of.Function([v], ops.negative(v))
    numpy = {"NumPy": per_call("run(data)", run=np.negative, data=data)}
    prepared = per_call("run(data)", run=of.prepare(function), data=data)
    unprepared = per_call("run(function, data)", run=of.evaluate, function=function, data=data)
    # So many that `evaluate` has forgotten each by the time that it comes round again.
    others = itertools.cycle([of.Function([v], ops.negative(v)) for _ in range(1000)])
    first = per_call("run(next(others), data)", run=of.evaluate, others=others, data=data)
    return [
        *rows,
        Row("run a prepared op on 100 elements", prepared, numpy, {"NumPy": 1}),
        Row("evaluate it without preparing", unprepared, numpy, {"NumPy": 0.5}),
        Row("evaluate it for the first time", first, numpy, {"NumPy": 0.5}),
    ]


def main() -> None:
    print_rows(_attrs_rows() + _call_rows())
