"""The op set onnx, and ONNX's files. Its builders are in `ops`, and their options in `attrs`."""

from __future__ import annotations

from opforge import _native, op_sets
from opforge.onnx._set import *  # noqa: F403

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike
    from types import ModuleType


def load(
    source: str | PathLike[str] | bytes | bytearray | memoryview,
    *,
    mmap: bool = True,
    opaque: Iterable[str] = (),
) -> _native.Module:
    """Reads and checks an ONNX model, given as a path or as the bytes of its file.

    Its graph becomes the function `main`. External data is mapped, or copied with `mmap=False`.
    `opaque` lists dims of the inputs, such as "past + 1", that are only names although they read as
    expressions.
    """
    options = {"opaque": [opaque] if isinstance(opaque, str) else list(opaque)}
    module: _native.Module
    if isinstance(source, bytes | bytearray | memoryview):
        module = _native.load_contents(bytes(source), "", format="onnx", options=options)
    else:
        module = _native.load(source, mmap=mmap, format="onnx", options=options)
    return module


def save(
    program: _native.Module | _native.Expr,
    path: str | PathLike[str],
    *,
    external_data: bool | None = None,
    opset: int | None = None,
) -> None:
    """Writes a program as an ONNX model with every type that is known, atomically.

    Large tensors go in a file beside it if `external_data` says so. By default they do if the model
    was loaded with such a file, or would pass 2 GB without one. `opset` is the least one to write.
    """
    options = {"external_data": external_data, "opset": opset}
    _native.save(program, path, format="onnx", options=options)


def runtime_library(package: ModuleType) -> str:
    """The path of a library of custom ops for ONNX Runtime, with the set's kernels and rules.

    Pass it to `SessionOptions.register_custom_ops_library`. It needs no Python.
    """
    return op_sets.library_of(package)
