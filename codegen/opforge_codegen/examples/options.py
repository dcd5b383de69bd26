"""How many calls are generated, and which."""

from __future__ import annotations

from typing import NamedTuple

from opforge_codegen.model import OpSet


class SearchOptions(NamedTuple):
    """`timeout` is the seconds that one call may take."""

    calls: int | None
    seed: int
    timeout: float

    def count_for(self, op_set: OpSet) -> int:
        """The valid calls to try for each form: by default fewer in a large set, to be quick."""
        if self.calls is not None:
            return self.calls
        return max(15, min(200, 3000 // max(len(op_set.forms), 1)))
