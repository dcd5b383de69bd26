# The standard op for an activation that is spelt out. Each applies only from the opset that has the
# op, and to the dtypes for which runtimes have it.

functions: |
  # Whether `result` is an activation of `x` whose constants are these numbers.
  def _is_activation(
      x: Tensor, result: Tensor, constants: list[Tensor], numbers: list[float]
  ) -> bool:
      if x.dtype not in ("float16", "float32") or result.ndim != x.ndim:
          return False
      return all(_holds(constant, number) for constant, number in zip(constants, numbers))

rewrites:
  fuse_gelu:
    doc: Join the ops of a GELU that takes the half last in a `Gelu`.
    simplifies: true
    match: |
      gate = ops.onnx.Add(ops.onnx.Erf(ops.onnx.Div(x, root)), one)
      result = ops.onnx.Mul(ops.onnx.Mul(x, gate), half)
      return result
    replace: |
      if not _is_activation(x, result, [root, one, half], [sqrt(2.0), 1.0, 0.5]):
          return None
      return ops.onnx.Gelu(x)
    examples:
      - given: &erf {x: "float32[n, 4]", root: 1.4142135, one: 1.0, half: 0.5}
      - {given: {<<: *erf, root: 1.4}, applies: false}

  fuse_gelu_of_half:
    doc: Join the ops of a GELU that takes the half of its input in a `Gelu`.
    simplifies: true
    match: |
      gate = ops.onnx.Add(ops.onnx.Erf(ops.onnx.Div(x, root)), one)
      result = ops.onnx.Mul(ops.onnx.Mul(x, half), gate)
      return result
    replace: |
      if not _is_activation(x, result, [root, one, half], [sqrt(2.0), 1.0, 0.5]):
          return None
      return ops.onnx.Gelu(x)
    examples:
      - given: *erf

  fuse_gelu_of_half_gate:
    doc: Join the ops of a GELU that takes the half of its gate in a `Gelu`.
    simplifies: true
    match: |
      gate = ops.onnx.Add(ops.onnx.Erf(ops.onnx.Div(x, root)), one)
      result = ops.onnx.Mul(x, ops.onnx.Mul(gate, half))
      return result
    replace: |
      if not _is_activation(x, result, [root, one, half], [sqrt(2.0), 1.0, 0.5]):
          return None
      return ops.onnx.Gelu(x)
    examples:
      - given: *erf

  fuse_tanh_gelu:
    doc: Join the ops of an approximate GELU that cubes by products in a `Gelu`.
    simplifies: true
    match: |
      inner = ops.onnx.Add(x, ops.onnx.Mul(ops.onnx.Mul(x, ops.onnx.Mul(x, x)), small))
      gate = ops.onnx.Add(ops.onnx.Tanh(ops.onnx.Mul(inner, slope)), one)
      result = ops.onnx.Mul(ops.onnx.Mul(x, gate), half)
      return result
    replace: |
      if not _is_activation(
          x, result, [small, slope, one, half], [0.044715, 0.7978845608, 1.0, 0.5]
      ):
          return None
      return ops.onnx.Gelu(x, approximate="tanh")
    examples:
      - given: &tanh {x: "float32[n, 4]", small: 0.044715, slope: 0.79788456, one: 1.0, half: 0.5}

  fuse_tanh_gelu_of_half:
    doc: Join the ops of an approximate GELU that takes the half of its input in a `Gelu`.
    simplifies: true
    match: |
      inner = ops.onnx.Add(x, ops.onnx.Mul(ops.onnx.Pow(x, three), small))
      gate = ops.onnx.Add(ops.onnx.Tanh(ops.onnx.Mul(inner, slope)), one)
      result = ops.onnx.Mul(ops.onnx.Mul(x, half), gate)
      return result
    replace: |
      if not _is_activation(
          x, result, [three, small, slope, one, half], [3.0, 0.044715, 0.7978845608, 1.0, 0.5]
      ):
          return None
      return ops.onnx.Gelu(x, approximate="tanh")
    examples:
      - given: {<<: *tanh, three: 3.0}

  fuse_tanh_gelu_of_half_gate:
    doc: Join the ops of an approximate GELU that takes the half of its gate in a `Gelu`.
    simplifies: true
    match: |
      inner = ops.onnx.Add(x, ops.onnx.Mul(ops.onnx.Pow(x, three), small))
      gate = ops.onnx.Add(ops.onnx.Tanh(ops.onnx.Mul(inner, slope)), one)
      result = ops.onnx.Mul(x, ops.onnx.Mul(gate, half))
      return result
    replace: |
      if not _is_activation(
          x, result, [three, small, slope, one, half], [3.0, 0.044715, 0.7978845608, 1.0, 0.5]
      ):
          return None
      return ops.onnx.Gelu(x, approximate="tanh")
    examples:
      - given: {<<: *tanh, three: 3.0}

  fuse_hard_sigmoid:
    doc: Join a shifted and scaled `Clip` in a `HardSigmoid`.
    simplifies: true
    match: |
      ramp = ops.onnx.Clip(ops.onnx.Add(x, three), zero, top)
      result = ops.onnx.Div(ramp, six)
      return result
    replace: |
      if not _is_activation(x, result, [three, zero, top, six], [3.0, 0.0, 6.0, 6.0]):
          return None
      return ops.onnx.HardSigmoid(x, alpha=1 / 6)
    examples:
      - given: &ramp {x: "float32[n, 4]", three: 3.0, zero: 0.0, top: 6.0, six: 6.0}

  fuse_clipped_hard_swish:
    doc: Join the product of a tensor and its shifted `Clip` in a `HardSwish`.
    simplifies: true
    match: |
      ramp = ops.onnx.Clip(ops.onnx.Add(x, three), zero, top)
      result = ops.onnx.Div(ops.onnx.Mul(x, ramp), six)
      return result
    replace: |
      if not _is_activation(x, result, [three, zero, top, six], [3.0, 0.0, 6.0, 6.0]):
          return None
      return ops.onnx.HardSwish(x)
    examples:
      - given: *ramp

  fuse_hard_swish:
    doc: Join the product of a tensor and its `HardSigmoid` in a `HardSwish`.
    simplifies: true
    match: return ops.onnx.Mul(x, ops.onnx.HardSigmoid(x, alpha=alpha))
    replace: |
      return ops.onnx.HardSwish(x) if x.dtype == "float32" and abs(6 * alpha - 1) < 1e-6 else None
    examples:
      - given: {x: "float32[n]", alpha: 0.16666667}
      - {given: {x: "float32[n]"}, applies: false}

  fuse_swish:
    doc: Join the product of a tensor and its `Sigmoid` in a `Swish`.
    simplifies: true
    match: return ops.onnx.Mul(x, ops.onnx.Sigmoid(x))
    replace: return ops.onnx.Swish(x) if x.dtype == "float32" else None
    examples: [{given: {x: "float32[n]"}}]

  fuse_mish:
    doc: Join the three ops of a `Mish`.
    simplifies: true
    match: return ops.onnx.Mul(x, ops.onnx.Tanh(ops.onnx.Softplus(x)))
    replace: return ops.onnx.Mish(x) if x.dtype == "float32" else None
    examples: [{given: {x: "float32[n]"}}]
