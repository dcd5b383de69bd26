name: norms
uses: {onnx: 23}

attrs:
  UnitAttrs:
    doc: D.
    fields: {floor: {type: float, doc: D.}}

ops:
  norms.Unit:
    doc: D.
    attrs: UnitAttrs
    inputs: {rows: {dtype: float32, doc: D.}, weights: {dtype: float32, doc: D.}}
    rule: return rows
    body: return ops.onnx.RMSNormalization(rows, weights, epsilon=floor)
  norms.Shares:
    doc: D.
    inputs: {rows: {doc: D.}}
    rule: return rows
    body: return ops.onnx.Softmax(rows)

rewrites:
  unit:
    doc: An RMS norm that is spelt out.
    match: |
      power = ops.onnx.ReduceMean(ops.onnx.Pow(rows, const(2)), axes, keepdims=1)
      inverse = ops.onnx.Reciprocal(ops.onnx.Sqrt(ops.onnx.Add(floor, power)))
      return ops.onnx.Mul(weights, ops.onnx.Mul(inverse, rows))
    replace: |
      least = value(floor)
      if least is None or floor.ndim != 0 or value(axes) not in ([-1], [rows.ndim - 1]):
          return None
      if rows.dtype != "float32" or not certainly(weights.shape == rows.shape[-1:]):
          return None
      return ops.norms.Unit(rows, weights, floor=least[0])
    examples:
      - given: {rows: "float32[n, 4]", weights: "float32[4]", floor: 0.25, axes: "int64([1])"}
      - given: {rows: "float32[n, 4]", weights: "float32[4]", floor: 0.25, axes: "int64([0])"}
        applies: false
  shares:
    doc: Softmax over the last axis.
    match: return ops.onnx.Softmax(rows, axis=axis)
    replace: return ops.norms.Shares(rows) if wrap_axis(axis, rows.ndim) == rows.ndim - 1 else None
    examples: [{given: {rows: "float32[2, 3]", axis: 1}}]
