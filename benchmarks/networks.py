"""Real networks: inference, files, the command line, and evaluation beside ONNX Runtime."""

from __future__ import annotations

import gzip
import math
import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from harness import (
    ROOT,
    Row,
    best,
    onnx_runtime_session,
    opforge,
    peer,
    print_rows,
    print_table,
    relay,
    seconds,
    settings,
    thread_counts,
)

import opforge as of

_resnet: Callable[[int], of.Function] = runpy.run_path(str(ROOT / "examples/networks/resnet.py"))[
    "resnet"
]

_RUNTIME = "ONNX Runtime"

# The ONNX node that does the work of each op of the ResNet, and its attributes.
_ONNX_NODES: dict[str, tuple[str, Callable[[Any], dict[str, object]]]] = {
    "add": ("Add", lambda a: {}),
    "nn.batch_flatten": ("Flatten", lambda a: {}),
    "nn.batch_norm": ("BatchNormalization", lambda a: {"epsilon": a.epsilon}),
    "nn.bias_add": ("Add", lambda a: {}),
    "nn.conv2d": ("Conv", lambda a: {"strides": a.strides, "pads": a.padding * 2}),
    "nn.dense": ("Gemm", lambda a: {"transB": 1}),
    "nn.global_avg_pool2d": ("GlobalAveragePool", lambda a: {}),
    "nn.max_pool2d": (
        "MaxPool",
        lambda a: {"kernel_shape": a.pool_size, "strides": a.strides, "pads": a.padding * 2},
    ),
    "nn.relu": ("Relu", lambda a: {}),
    "nn.softmax": ("Softmax", lambda a: {}),
}


def _random_value(param: of.Var, random: np.random.Generator) -> Any:
    shape = param.checked_type.shape
    if param.name.endswith(("var", "gamma")):
        return random.uniform(0.5, 1.5, shape).astype("float32")
    fan_in = math.prod(shape[1:]) if param.name.endswith("weight") else 25
    return (random.standard_normal(shape) / math.sqrt(fan_in)).astype("float32")


def _to_onnx(onnx: Any, function: of.Function) -> bytes:
    helper, nodes, constants = onnx.helper, [], []
    names: dict[of.Expr, str] = {}
    for node in of.post_order(function.body):
        name = names[node] = f"v{len(names)}"
        match node:
            case of.Constant(data):
                constants.append(onnx.numpy_helper.from_array(data.numpy(), name))
            case of.TupleGetItem(source):
                names[node] = names[source]
            case of.Call(of.Op(op), args, attrs):
                kind, attributes = _ONNX_NODES[op]
                inputs = [names[arg] for arg in args]
                nodes.append(helper.make_node(kind, inputs, [name], **attributes(attrs)))
    ends = [
        [helper.make_tensor_value_info(names[end], onnx.TensorProto.FLOAT, end.checked_type.shape)]
        for end in (function.params[0], function.body)
    ]
    graph = helper.make_graph(nodes, "resnet", *ends, initializer=constants)
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)])
    return bytes(model.SerializeToString())


def _evaluation_rows() -> list[Row]:
    function = of.infer_type(_resnet(18))
    random = np.random.default_rng(0)
    image, *weights = (_random_value(param, random) for param in function.params)
    bound = of.substitute(function, dict(zip(function.params[1:], weights, strict=True)))
    run = of.prepare(bound)
    onnx, runtime = peer("onnx"), peer("onnxruntime")

    def onnx_runtime_time(threads: int) -> float:
        session = onnx_runtime_session(_to_onnx(onnx, bound), threads)
        feed = {session.get_inputs()[0].name: image}
        np.testing.assert_allclose(run(image), session.run(None, feed)[0], rtol=1e-2, atol=1e-6)
        return best(lambda: session.run(None, feed), 1)

    rows = []
    for threads in thread_counts():
        of.set_num_threads(threads)
        ours = best(lambda: run(image), 1)
        peers = {_RUNTIME: onnx_runtime_time(threads)} if onnx and runtime else {}
        rows.append(Row(f"evaluate ResNet-18, threads: {threads}", ours, peers, {_RUNTIME: 1}))
    return rows


def _model_rows(path: Path, threads: int) -> list[Row]:
    """A named dim is 1 on the first axis and 128 on any other. Integer inputs are all 1."""
    random, feed = np.random.default_rng(0), {}
    main = of.onnx.load(path)["main"]
    for param in main.params:
        type_ = param.checked_type
        shape = [d if isinstance(d, int) else 128 if i else 1 for i, d in enumerate(type_.shape)]
        values = random.random(shape) if "float" in str(type_.dtype) else np.ones(shape)
        feed[param.name] = values.astype(str(type_.dtype))
    of.set_num_threads(threads)
    run = of.prepare(of.onnx.load(path))
    first = best(lambda: of.evaluate(of.onnx.load(path), *feed.values()), 1)
    again = best(lambda: run(*feed.values()), 1)
    their_first, their_again = {}, {}
    if peer("onnxruntime"):
        session = onnx_runtime_session(path, threads)
        result = run(*feed.values())
        ours = result[0] if isinstance(result, tuple) else result
        np.testing.assert_allclose(ours, session.run(None, feed)[0], rtol=1e-2, atol=1e-3)
        their_first[_RUNTIME] = best(lambda: onnx_runtime_session(path, threads).run(None, feed), 1)
        their_again[_RUNTIME] = best(lambda: session.run(None, feed), 1)
    work = f"{path.stem}, threads: {threads}"
    return [
        Row(f"load and get the first result of {work}", first, their_first, {_RUNTIME: 3}),
        Row(f"run it again: {work}", again, their_again, {_RUNTIME: 0.8}),
    ]


def _saved_network(path: Path) -> dict[str, Callable[[], object]]:
    """`path` is Relay's text, and its JSON lies beside it."""
    text = path.read_text()
    relay_json = gzip.decompress(path.with_suffix(".json.gz").read_bytes()).decode()
    raw = of.parse(text)
    typed = of.infer_type(raw)
    json = of.to_json(typed)
    return {
        "parse": lambda: of.parse(text),
        "load Relay's JSON": lambda: of.relay.load_json(relay_json),
        "infer": lambda: of.infer_type(raw),
        "print": lambda: of.to_text(typed),
        "save": lambda: of.to_json(typed),
        "load": lambda: of.from_json(json),
        "hash": lambda: of.structural_hash(typed),
        "opforge infer": lambda: opforge("infer", path),
    }


def main() -> None:
    untyped = _resnet(50)
    models = settings.run_models
    print_rows(
        [
            Row("build ResNet-50 with untyped weights", best(lambda: _resnet(50))),
            Row("infer it", best(lambda: of.infer_type(untyped)), relay("resnet"), {"Relay": 50}),
            *_evaluation_rows(),
            *(row for path in models for n in thread_counts() for row in _model_rows(path, n)),
        ]
    )
    paths = sorted(settings.networks.glob("*.relay")) if settings.networks else []
    if paths:
        steps = {path.stem: _saved_network(path) for path in paths}
        print_table(
            ["network", *steps[paths[0].stem]],
            [
                [name, *(seconds(best(step, 0.05)) for step in work.values())]
                for name, work in steps.items()
            ],
        )
