# The fused ops of an imagined accelerator for language models, and the rewrites that find them in a
# simplified ONNX model. lower.py applies them.

name: llm
uses: {onnx: 23}

functions: |
  def _require_gain(x: Tensor, gain: Tensor) -> Tensor:
      expect(gain, Tensor([x.shape[-1]], x.dtype))
      return x

attrs:
  NormAttrs:
    doc: Options of the norms.
    fields:
      epsilon: {type: float, min: 0, default: 1e-6, doc: Added to the mean square of each row.}

ops:
  llm.rms_norm:
    doc: Divide each row by its root mean square, and multiply each column by its gain.
    attrs: NormAttrs
    inputs:
      x: &rows {dtype: float32, doc: "Rows, along the last axis."}
      gain: &gain {doc: One number for each column.}
    rule: return _require_gain(x, gain)
    body: |
      squares = ops.onnx.ReduceMean(ops.onnx.Mul(x, x), const([-1], "int64"))
      size = ops.onnx.Sqrt(ops.onnx.Add(squares, const(epsilon)))
      return ops.onnx.Mul(ops.onnx.Div(x, size), gain)
    examples:
      - call: llm.rms_norm([[3.0, -3.0]], [2.0, 0.5])
        result: [[2.0, -0.5]]
      - call: llm.rms_norm(float32[batch, seq, 8], float32[8])
        result: float32[batch, seq, 8]

  llm.add_rms_norm:
    doc: Add a layer's result to the residual stream, and normalize the sum for the next layer.
    attrs: NormAttrs
    inputs:
      x: *rows
      residual: {doc: "The stream so far, of the same type."}
      gain: *gain
    outputs:
      normed: {doc: What the next layer reads.}
      total: {aliases: residual, doc: The stream from here on.}
    rule: |
      expect(residual, x)
      return _require_gain(x, gain), x
    body: |
      total = ops.onnx.Add(x, residual)
      return ops.llm.rms_norm(total, gain, epsilon=epsilon), total
    examples:
      - call: llm.add_rms_norm([[1.0, -2.0]], [[2.0, -1.0]], [2.0, 0.5])
        result: ([[2.0, -0.5]], [[3.0, -3.0]])

  llm.swiglu:
    doc: Compute `gate * sigmoid(gate) * up`.
    inputs:
      gate: {dtype: float32, doc: What decides how much passes.}
      up: {doc: "What passes, of the same type."}
    rule: |
      expect(up, gate)
      return gate
    body: return ops.onnx.Mul(ops.onnx.Mul(gate, ops.onnx.Sigmoid(gate)), up)
    examples:
      - call: llm.swiglu([0.0, 20.0], [5.0, 0.5])
        result: [0.0, 10.0]

rewrites:
  fuse_rms_norm:
    doc: |
      Find an RMS norm, as `simplify` leaves it before opset 23. From that opset on it is an
      `RMSNormalization`, which this matches through its body.
    match: |
      squares = ops.onnx.ReduceMean(ops.onnx.Pow(x, const(2)), axes)
      factor = ops.onnx.Reciprocal(ops.onnx.Sqrt(ops.onnx.Add(squares, epsilon)))
      return ops.onnx.Mul(ops.onnx.Mul(x, factor), gain)
    replace: |
      number = value(epsilon) if epsilon.ndim == 0 else None
      if number is None or number[0] < 0 or x.dtype != "float32" or x.ndim == 0:
          return None
      if value(axes) not in ([-1], [x.ndim - 1]) or not certainly(gain.shape == x.shape[-1:]):
          return None
      return ops.llm.rms_norm(x, gain, epsilon=number[0])
    examples:
      - given: &norm {x: "float32[n, 4]", axes: "int64([-1])", epsilon: 1e-5, gain: "float32[4]"}
      - {given: {<<: *norm, axes: "int64([0])"}, applies: false}

  fuse_residual:
    doc: Join a norm and the sum before it, which the next sum goes on to use.
    match: |
      total = ops.onnx.Add(x, residual)
      return ops.llm.rms_norm(total, gain, epsilon=epsilon), total
    replace: |
      if not certainly(x.shape == residual.shape):
          return None
      return ops.llm.add_rms_norm(x, residual, gain, epsilon=epsilon)
    examples:
      - given: {x: "float32[n, 4]", residual: "float32[n, 4]", gain: "float32[4]"}
      - {given: {x: "float32[n, 4]", residual: "float32[4]", gain: "float32[4]"}, applies: false}

  fuse_swiglu:
    doc: Find the gated activation of a feed-forward layer.
    match: return ops.onnx.Mul(ops.onnx.Mul(gate, ops.onnx.Sigmoid(gate)), up)
    replace: |
      if gate.dtype != "float32" or not certainly(gate.shape == up.shape):
          return None
      return ops.llm.swiglu(gate, up)
    examples: [{given: {gate: "float32[n, 4]", up: "float32[n, 4]"}}]
