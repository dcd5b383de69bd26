"""The op set relay, and the files that Apache TVM wrote for it.

Its builders are in `ops`, and their options in `attrs`. Its text is read by `opforge.parse`.
"""

from __future__ import annotations

from os import PathLike

from opforge import _native
from opforge.relay._set import *  # noqa: F403

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load_json(source: str | bytes | PathLike[str], *, entry: str | None = None) -> Any:
    """Reads what `tvm.ir.save_json` wrote, given as the JSON itself or as a `pathlib.Path`.

    Returns a Module, an expression, a type or attrs. What opforge lacks, such as data types,
    references, `match` or an op, is refused by name. With `entry`, the module has only that
    function and those that it needs, which leaves Relay's prelude behind.
    """
    options = {"entry": entry}
    if isinstance(source, PathLike):
        return _native.load(source, format="relay_json", options=options)
    return _native.load_contents(source, "", format="relay_json", options=options)


def load_params(
    source: bytes | bytearray | memoryview | str | PathLike[str],
) -> dict[str, _native.Tensor]:
    """Reads what `relay.save_param_dict` wrote, given as the bytes themselves or as a path."""
    return _native.load_tensors(source, "relay_params")
