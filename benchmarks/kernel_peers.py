"""Finds the same work in NumPy, PyTorch and ONNX Runtime.

A peer's function is looked for in `kernel_equivalents.py`, and then under the op's name. It counts
only if it gives opforge's result, so a wrong guess costs a row its peer and never gives it a false
one.
"""

from __future__ import annotations

import contextlib
import functools
import re
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from harness import onnx_runtime_session, peer
from kernel_calls import Case, arrays
from kernel_equivalents import Table, in_numpy, in_torch

import opforge as of

Work = Callable[[], Any]

torch, onnx_runtime = peer("torch"), peer("onnxruntime")

# The names under which the libraries keep one function, in lower case and without underscores.
_SYNONYMS = """
    subtract sub; multiply mul; divide div; power pow; negative neg; equal eq; notequal ne
    less lt; greater gt; lessequal lessorequal le; greaterequal greaterorequal ge
    logicaland and; logicalor or; logicalxor xor; logicalnot not; concatenate concat
    leftshift bitwiseleftshift; rightshift bitwiserightshift; floormod remainder; truncmod mod fmod
    sum reducesum; mean reducemean; prod reduceprod; max reducemax amax; min reducemin amin
    logsumexp reducelogsumexp; maximum max; minimum min; reverse flip; dense linear
    batchmatmul matmul; biasadd add; take gather; gather gatherelements takealongaxis
    fastexp exp; fasttanh tanh; fasterf erf; fastsoftmax softmax; copy identity clone
"""


def _key(name: str) -> str:
    return name.rpartition(".")[2].replace("_", "").lower()


def _names(case: Case) -> list[str]:
    own = _key(case.call.op.name)
    groups = [group.split() for group in re.split("[;\n]", _SYNONYMS)]
    return [own, *(name for group in groups if own in group for name in group if name != own)]


def _axis(case: Case) -> Any:
    if "axis" in case.call.arguments or "axes" in case.call.arguments:
        axis = case.call.arguments.get("axis", case.call.arguments.get("axes"))
    else:
        named = zip(case.call.op.inputs, case.operands, strict=False)
        axis = next((value for item, value in named if item.name in ("axis", "axes")), None)
    return None if axis is None or np.size(axis) != 1 else np.asarray(axis).item()


@functools.cache
def _functions(module: Any) -> dict[str, Any]:
    return {_key(name): value for name, value in vars(module).items() if name.strip("_") == name}


def _guesses(case: Case, modules: list[Any], operands: list[Any], keyword: str) -> Iterator[Work]:
    options = {} if _axis(case) is None else {keyword: _axis(case)}
    for name in _names(case):
        for module in modules:
            if callable(function := _functions(module).get(name)):
                # NumPy would take a further operand for the place of the result.
                count = function.nin if isinstance(function, np.ufunc) else len(operands)
                yield functools.partial(function, *operands[:count], **options)
                if options:
                    yield functools.partial(function, *operands[:1], **options)


def _spelt(case: Case, table: Callable[[Any], Table], operands: list[Any]) -> Iterator[Work]:
    if function := table(case.function.body.attrs).get(case.call.op.name):
        yield functools.partial(function, *operands)


def _numpy(case: Case, threads: int) -> Iterator[Work]:
    """Views are made contiguous, as opforge's results are."""
    operands = list(case.operands)
    for work in (*_spelt(case, in_numpy, operands), *_guesses(case, [np], operands, "axis")):
        yield lambda work=work: np.asarray(work(), order="C")


def _torch(case: Case, threads: int) -> Iterator[Work]:
    def convert(value: Any) -> Any:
        return list(map(convert, value)) if isinstance(value, list) else torch.from_numpy(value)

    if case.call.op.name == "image.grid_sample" and case.operands[0].dtype == np.float16:
        return  # Its offsets then have 16 bits, so it reads outside a large image and may crash.
    torch.set_num_threads(threads)
    operands = [convert(value) for value in case.operands if value is not None]
    spelt = _spelt(case, in_torch, operands)
    for work in (*spelt, *_guesses(case, [torch, torch.nn.functional], operands, "dim")):
        yield lambda work=work: work().contiguous()


@functools.cache
def _onnx_ops() -> dict[str, of.Op]:
    return {_key(op.name): op for op in of.Op.list() if op.op_set == "onnx"}


def _onnx_runtime(case: Case, threads: int) -> Iterator[Work]:
    """Runs a model of one node. Another set's op is tried as its namesake."""
    if case.call.arguments.get("scale") == 0:
        return  # It aborts on a normal distribution that has no width.
    params, body = case.function.params, case.function.body
    bodies = [body] if body.op.op_set == "onnx" else []
    options = {} if _axis(case) is None else {"axis": _axis(case)}
    for name in [] if bodies else _names(case):
        with contextlib.suppress(KeyError, TypeError, of.Error):
            bodies.append(_onnx_ops()[name](*body.args, **options))
    for each in bodies:
        with tempfile.TemporaryDirectory() as folder:
            of.onnx.save(of.Function(params, each), f"{folder}/node.onnx")
            session = onnx_runtime_session(f"{folder}/node.onnx", threads)
        names = [item.name for item in session.get_inputs()]
        yield functools.partial(session.run, None, dict(zip(names, case.arguments, strict=True)))


def _agrees(case: Case, work: Work) -> bool:
    ours, theirs = arrays(case.result)[0], arrays(work())[0]
    if ours.shape != theirs.shape:
        return False
    if case.function.body.op.op_set == "onnx" and re.search(
        "Random|Bernoulli|Multinomial", case.call.op.name
    ):
        return True
    ours, theirs = (each.ravel()[:: ours.size // 1000 + 1] for each in (ours, theirs))
    if ours.dtype.kind != "f":
        return bool(np.array_equal(ours, theirs))
    tolerance = max(1e-4, 20 * float(np.finfo(ours.dtype).eps))
    scale = float(np.abs(ours[np.isfinite(ours)]).max(initial=0))
    return ours.dtype == theirs.dtype and np.allclose(
        ours, theirs, tolerance, tolerance * scale, equal_nan=True
    )


def peers(case: Case, threads: int) -> dict[str, Work]:
    finders = {
        "NumPy": _numpy,
        "PyTorch": torch and _torch,
        "ONNX Runtime": onnx_runtime and _onnx_runtime,
    }
    found = {}
    for name, finder in finders.items():
        # A peer refuses a call with an exception of any kind.
        with contextlib.suppress(Exception):
            for work in finder(case, threads) if finder else ():
                with contextlib.suppress(Exception):
                    if _agrees(case, work):
                        found[name] = work
                        break
    return found
