"""Times Relay, and prints the figures as JSON. run.py starts it in Relay's own environment."""

from __future__ import annotations

import importlib
import json
import os
import timeit
from typing import Any


def steps() -> dict[str, Any]:
    """What to time, under the keys that the sections ask for."""
    os.environ["TOPHUB_LOCATION"] = "NONE"  # Or TVM may download tuning logs.
    tvm, relay = importlib.import_module("tvm"), importlib.import_module("tvm.relay")
    resnet = importlib.import_module("tvm.relay.testing.resnet")

    def infer(function: Any) -> Any:
        return relay.transform.InferType()(tvm.IRModule.from_expr(function))

    def chain() -> Any:
        y = x = relay.var("x", shape=(1, 8, 16, 16))
        for _ in range(2500):
            y = relay.transpose(relay.nn.relu(relay.add(y, x)), axes=[0, 1, 3, 2])
            y = relay.reshape(y, newshape=[1, 8, 16, 16])
        return infer(relay.Function([x], y))

    def make() -> Any:
        return tvm.ir.make_node("relay.attrs.TakeAttrs", batch_dims=1, axis=2)

    attrs, module = make(), chain()
    saved, text = tvm.ir.save_json(module), module.astext()
    untyped = resnet.get_net(batch_size=1, num_classes=1000, num_layers=50)
    parse = getattr(relay, "parse", None) or tvm.parser.parse
    return {
        "make": make,
        "read": lambda: attrs.batch_dims,
        "build": chain,
        "resnet": lambda: infer(untyped),
        "save": lambda: tvm.ir.save_json(module),
        "load": lambda: tvm.ir.load_json(saved),
        "print": module.astext,
        "parse": lambda: parse(text),
    }


def main() -> None:
    work = steps()
    figures = {"size": float(len(work["save"]()))}
    for name, step in work.items():
        timer = timeit.Timer(step)
        number, _ = timer.autorange()
        figures[name] = min(timer.repeat(3, number)) / number
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
