"""Builds a transformer block for any batch size and sequence length, and prints its types.

The two sizes are the names `batch` and `seq`. Every type that follows is exact in terms of them.
"""

import opforge as of
from opforge import ops


class EncoderBlock:
    """Self-attention and a feed-forward layer, each behind a layer norm and around a shortcut."""

    def __init__(self, width: int = 512, heads: int = 8) -> None:
        self.width = width
        self.heads = heads
        self.weights: list[of.Var] = []

        tokens = of.Var("tokens", of.TensorType(["batch", "seq", width], "float32"))
        x = ops.add(tokens, self._attend(self._norm("norm1", tokens)))
        hidden = ops.nn.relu(self._linear("expand", self._norm("norm2", x), 4 * width))
        x = ops.add(x, self._linear("contract", hidden, width))
        self.function = of.Function([tokens, *self.weights], x)

    def _weight(self, name: str) -> of.Var:
        self.weights.append(of.Var(name))
        return self.weights[-1]

    def _linear(self, name: str, x: of.Expr, units: int) -> of.Expr:
        x = ops.nn.dense(x, self._weight(f"{name}.weight"), units=units)
        return ops.nn.bias_add(x, self._weight(f"{name}.bias"), axis=-1)

    def _norm(self, name: str, x: of.Expr) -> of.Expr:
        return ops.nn.layer_norm(x, self._weight(f"{name}.gamma"), self._weight(f"{name}.beta"))

    # In a reshape, 0 keeps an axis and -2 all the rest, -3 merges two, and -4 splits one.
    def _split_heads(self, x: of.Expr) -> of.Expr:
        """From [batch, seq, width] to [batch * heads, seq, width // heads]."""
        x = ops.reshape(x, newshape=[0, 0, self.heads, self.width // self.heads])
        return ops.reshape(ops.transpose(x, axes=[0, 2, 1, 3]), newshape=[-3, -2])

    def _join_heads(self, x: of.Expr) -> of.Expr:
        x = ops.reshape(x, newshape=[-4, -1, self.heads, -2])
        return ops.reshape(ops.transpose(x, axes=[0, 2, 1, 3]), newshape=[0, 0, -3])

    def _attend(self, x: of.Expr) -> of.Expr:
        query, key, value = (
            self._split_heads(self._linear(name, x, self.width))
            for name in ("query", "key", "value")
        )
        scores = ops.nn.batch_matmul(query, key, transpose_b=True)
        scale = of.const((self.width // self.heads) ** -0.5, "float32")
        attention = ops.nn.softmax(ops.multiply(scores, scale))
        mixed = self._join_heads(ops.nn.batch_matmul(attention, value))
        return self._linear("output", mixed, self.width)


def main() -> None:
    print(of.infer_type(EncoderBlock().function))


if __name__ == "__main__":
    main()
