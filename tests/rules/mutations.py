"""Draws calls as `opforge test` does, with odd layouts too and, if asked, with extreme numbers."""

import math

from opforge_codegen.dtypes import DTYPES
from opforge_codegen.examples import mutations
from opforge_codegen.model import TensorSpec

EXTREME_INTEGERS = (2**63 - 1, -(2**63), 2**62, -(2**62) - 1, 2**32, 2**31 - 1, -(2**31), 2**40)
EXTREME_FLOATS = (math.inf, -math.inf, math.nan, 1e300, 1e-300, 1e18, -1e18)
LAYOUTS = ("", "NCHW", "NHWC", "NCW", "NCDHW", "NCHW2c", "OIHW", "HWIO", "NC", "N0c", "é")


class Mutator(mutations.Mutator):
    """`extreme` adds huge numbers, non-finite floats and inputs of the wrong form."""

    def __init__(self, op, random, extreme=False):
        super().__init__(op, random)
        self._extreme = extreme

    def _strays(self, chance):
        return self._extreme and self.random.random() < chance

    def integer(self, near=0):
        return self.random.choice(EXTREME_INTEGERS) if self._strays(0.4) else super().integer(near)

    def real(self):
        return self.random.choice(EXTREME_FLOATS) if self._strays(0.4) else super().real()

    def dtype(self, allowed):
        return super().dtype(allowed or (DTYPES if self._extreme else ()))

    def text(self, near):
        return super().text(near) if self.random.random() < 0.6 else self.random.choice(LAYOUTS)

    def changed_operand(self, operand, allowed):
        if self._strays(0.03):
            return self.random.choice([None, (), (operand,), TensorSpec((2,), "float32")])
        return super().changed_operand(operand, () if self._strays(0.5) else allowed)
