name: kit
version: 2
uses: {onnx: 21}

attrs:
  MixAttrs:
    doc: One field of each kind that an attribute can hold.
    fields:
      factor: {type: float, min: 0, default: 1, doc: What to multiply by.}
      repeats: {type: "list[int]", default: [1], doc: How often to repeat each axis.}
      mode: {type: enum, choices: [plain, negated], default: plain, doc: The sign.}
      to: {type: dtype, default: float32, doc: The dtype of the result.}
      double: {type: bool, default: false, doc: Whether to add the result to itself.}

ops:
  kit.mix:
    doc: Use every field.
    attrs: MixAttrs
    inputs:
      x: {dtype: float, doc: Data.}
    rule: |
      assert x.ndim == len(repeats), "x needs an axis for each of repeats"
      return Tensor([size * count for size, count in zip(x.shape, repeats)], to)
    body: |
      y = ops.onnx.Mul(ops.onnx.Tile(x, const(repeats, "int64")), const(factor, x.dtype))
      y = ops.onnx.Neg(y) if mode == "negated" else y
      return ops.onnx.Cast(ops.onnx.Add(y, y) if double else y, to=to)

  kit.sum:
    doc: Add what is given, and also tell where that is not zero.
    inputs:
      a: {dtype: float32, doc: A vector.}
      b: {dtype: float32, optional: true, doc: Another.}
      c: {dtype: float32, optional: true, doc: A third.}
    outputs:
      total: {doc: The sum.}
      places: {doc: The indices.}
    rule: return a, Tensor([1, UNKNOWN], "int64")
    body: |
      total = a if b is None else ops.onnx.Add(a, b)
      total = total if c is None else ops.onnx.Add(total, c)
      return total, ops.onnx.NonZero(total)

  kit.last:
    doc: Give the last of any tensors.
    inputs:
      items: {tuple: true, doc: The tensors.}
    rule: return items[-1]
    body: return items[-1]

  kit.flip:
    doc: Negate.
    inputs:
      x: {dtype: float32, doc: Data.}
    rule: return x
    body: return ops.onnx.Neg(x)
    earlier:
      1:
        until: 2
        doc: It did nothing.
        body: return x
