# A few of the ops that ONNX Runtime's optimizer writes. Without this set, a model that has them
# loads with only the types that its file declares, and cannot run.
#
#   opforge build examples/microsoft/microsoft.yaml -o out
#   opforge infer optimized.onnx --load out/microsoft
name: microsoft
onnx_domain: com.microsoft
uses: {onnx: 20}

dtypes:
  real: [float16, bfloat16, float32, float64]

attrs:
  QuickGeluAttrs:
    doc: Options of microsoft.QuickGelu.
    fields:
      alpha: {type: float, default: 1.702, doc: The slope inside the sigmoid.}
  SkipNormAttrs:
    doc: Options of microsoft.SkipLayerNormalization.
    fields:
      epsilon: {type: float, min: 0, default: 1e-12, doc: Added to the variance.}

ops:
  microsoft.QuickGelu:
    doc: Multiply each element `x` by `sigmoid(alpha * x)`.
    attrs: QuickGeluAttrs
    inputs:
      X: {dtype: real, doc: The elements.}
    rule: return X
    body: return ops.onnx.Mul(X, ops.onnx.Sigmoid(ops.onnx.Mul(X, const(alpha, X.dtype))))
    examples:
      - call: microsoft.QuickGelu([0.0, 100.0])
        result: [0.0, 100.0]

  microsoft.BiasGelu:
    doc: Add a bias along the last axis, and apply GELU.
    inputs:
      A: {dtype: real, doc: The elements.}
      B: {dtype: real, doc: One number for each column.}
    rule: |
      expect(B, Tensor([A.shape[-1]], A.dtype))
      return A
    body: return ops.onnx.Gelu(ops.onnx.Add(A, B))
    examples:
      - call: microsoft.BiasGelu([[1.0, 9.0]], [-1.0, 1.0])
        result: [[0.0, 10.0]]

  microsoft.SkipLayerNormalization:
    doc: Add a residual and a bias, and normalize each row of the sum.
    attrs: SkipNormAttrs
    inputs:
      input: {dtype: real, doc: The rows.}
      skip: {dtype: real, doc: The residual.}
      gamma: {dtype: real, doc: A factor for each column.}
      beta: {dtype: real, optional: true, doc: Added to each normalized row.}
      bias: {dtype: real, optional: true, doc: Added to each row first.}
    rule: |
      expect(skip, input)
      for row in [gamma, beta, bias]:
          if row is not None:
              expect(row, Tensor([input.shape[-1]], input.dtype))
      return input
    body: |
      total = ops.onnx.Add(input, skip)
      if bias is not None:
          total = ops.onnx.Add(total, bias)
      return ops.onnx.LayerNormalization(total, gamma, beta, epsilon=epsilon)
    examples:
      - call: microsoft.SkipLayerNormalization([[1.0, 0.0]], [[2.0, 1.0]], [1.0, 2.0])
        result: [[1.0, -2.0]]
