# An op for each thing that a signature or a rule can ask of PyTorch.

name: probe
version: 3
onnx_domain: org.example.probe
uses: {onnx: 23}

attrs:
  Range:
    doc: Two bounds.
    fields:
      low: {type: float, default: -.inf, doc: The least.}
      high: {type: float, default: 9, doc: The greatest.}
  ClampAttrs:
    doc: A nested struct.
    fields:
      range: {type: Range, default: {high: 2}, doc: The bounds.}
  MixAttrs:
    doc: A field of each kind.
    fields:
      lambda: {type: float, default: 1e-3, doc: A factor.}
      negate: {type: bool, default: false, doc: Changes the sign.}
      mode: {type: enum, choices: [sum, product], default: sum, doc: How the steps combine.}
      steps: {type: "list[int]", from_int: 2, default: [1, -2], doc: What is added.}
      dtype: {type: dtype, default: float32, doc: Of the result.}
      note: {type: "str | None", default: null, doc: Ignored.}
      times: {type: int, min: 1, doc: Another factor.}
  RowsAttrs:
    doc: A size.
    fields:
      rows: {type: dim, doc: How many.}
  ShiftAttrs:
    doc: None differs from the default.
    fields:
      by: {type: "int | None", default: 1, doc: "What is added, if anything."}
  UnspeltAttrs:
    doc: Defaults that PyTorch cannot parse.
    fields:
      tags: {type: "list[str]", default: [], doc: Counted.}
      pads: {type: "list[list[int]]", default: [], doc: Counted.}
      tiny: {type: float, default: 1e-320, doc: Ignored.}
  BytesAttrs:
    doc: What PyTorch has no type for.
    fields:
      key: {type: bytes, doc: Anything.}

ops:
  probe.mix:
    doc: Scale and shift.
    attrs: MixAttrs
    inputs:
      x: &x {dtype: float32, doc: A tensor.}
      bias: {optional: true, doc: Added.}
    rule: return Tensor(x.shape, dtype)
    body: |
      y = ops.onnx.Mul(x, const(lambda_ * times * (-1 if negate else 1), "float32"))
      y = ops.onnx.Add(y, const(sum(steps) if mode == "sum" else prod(steps), "float32"))
      return ops.onnx.Cast(y if bias is None else ops.onnx.Add(y, bias), to=dtype)
  probe.nn.clamp:
    doc: Keep within a range.
    attrs: ClampAttrs
    inputs: {x: *x}
    rule: return x
    kernel: Clamp
  probe.fold:
    doc: Cut a vector into rows.
    attrs: RowsAttrs
    inputs: {x: *x}
    rule: |
      assert x.shape[0] % rows == 0, "the rows do not come out even"
      return Tensor([rows, x.shape[0] // rows], x.dtype)
    kernel: Fold
  probe.plus:
    doc: Add, with broadcasting.
    inputs: {a: *x, b: *x}
    rule: return Tensor(broadcast(a.shape, b.shape), a.dtype)
    body: return ops.onnx.Add(a, b)
  probe.columns:
    doc: Give each column of a matrix. The rule needs their number.
    inputs: {x: *x}
    outputs:
      columns: {tuple: true, doc: The columns.}
    rule: return [Tensor([x.shape[0]], x.dtype) for _ in range(known(x.shape[1]))]
    kernel: Columns
  probe.join:
    doc: Join vectors.
    inputs:
      parts: {dtype: float32, tuple: true, doc: The vectors.}
    rule: return Tensor([sum([part.shape[0] for part in parts])], "float32")
    body: return ops.onnx.Concat(parts, axis=0)
  probe.both:
    doc: Negate one tensor or two.
    inputs:
      a: *x
      b: {optional: true, doc: The second.}
    outputs:
      first: {doc: Of a.}
      second: {optional: true, doc: Of b.}
    rule: |
      if b is None:
          return a
      return a, b
    body: |
      if b is None:
          return ops.onnx.Neg(a)
      return ops.onnx.Neg(a), ops.onnx.Neg(b)
  probe.positives:
    doc: Keep the elements above zero.
    inputs: {x: *x}
    rule: return Tensor([UNKNOWN], x.dtype)
    kernel: Positives
  probe.accumulate:
    doc: Add a vector, reversed, to a running sum.
    inputs: {sum: *x, x: *x}
    outputs:
      total: {aliases: sum, doc: The new sum.}
      addresses: {doc: Where the kernel found the total and x.}
    rule: |
      expect(x, sum)
      return sum, Tensor([2], "int64")
    kernel: Accumulate
  probe.count:
    doc: Count the calls of this op.
    effects: true
    inputs: {x: *x}
    rule: return Tensor([], "int64")
    kernel: Count
  probe.stamp:
    doc: Add the number of calls so far.
    effects: true
    inputs: {x: *x}
    outputs:
      stamped: {aliases: x, doc: The sum.}
    rule: return x
    body: return ops.onnx.Add(x, ops.onnx.CastLike(ops.probe.count(x), x))
  probe.double:
    doc: Multiply by two.
    inputs: {x: *x}
    outputs:
      doubled: {aliases: x, doc: The product.}
    rule: return x
    body: return ops.onnx.Add(x, x)
  probe.shift:
    doc: Add a number.
    attrs: ShiftAttrs
    inputs: {x: *x}
    rule: return x
    body: return x if by is None else ops.onnx.Add(x, const(by, "float32"))
  probe.tally:
    doc: Add the lengths of two lists.
    attrs: UnspeltAttrs
    inputs: {x: *x}
    rule: return x
    body: return ops.onnx.Add(x, const(len(tags) + len(pads), "float32"))
  probe.elsewhere:
    doc: Has no kernel here.
    inputs: {x: *x}
    rule: return x
  probe.keyed:
    doc: Cannot be called from PyTorch.
    attrs: BytesAttrs
    inputs: {x: *x}
    rule: return x
