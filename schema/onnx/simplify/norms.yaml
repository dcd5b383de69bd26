# The standard op for a normalization that is spelt out. Each applies only from the opset that has
# the op, and to the dtypes for which runtimes have it.

functions: |
  # The first of the axes, counted from the end, if they are the last ones of `x`.
  def _first_of_last_axes(x: Tensor, axes: Tensor) -> int | None:
      listed = int_value(axes)
      if listed is None or not 0 < len(listed) <= x.ndim:
          return None
      wrapped = sorted([wrap_axis(axis, x.ndim) for axis in listed])
      return -len(listed) if wrapped == list(range(x.ndim - len(listed), x.ndim)) else None

  # Whether a norm of `x` from `axis` on can take `gain`, and the constants are those of a norm.
  def _fits_norm(x: Tensor, axis: int, gain: Tensor, power: Tensor, epsilon: Tensor) -> bool:
      if x.dtype not in ("float16", "float32") or not _is_neutral(power, 2, x):
          return False
      small = _sole_value(epsilon)
      if small is None or not 0 <= small < 1 or epsilon.ndim > x.ndim:
          return False
      return certainly(gain.shape == x.shape[axis:] and prod(gain.shape) > 0)

  def _rms_norm(
      x: Tensor, axes: Tensor, gain: Tensor, power: Tensor, epsilon: Tensor
  ) -> Tensor | None:
      axis, small = _first_of_last_axes(x, axes), _sole_value(epsilon)
      if axis is None or small is None or not _fits_norm(x, axis, gain, power, epsilon):
          return None
      return ops.onnx.RMSNormalization(x, gain, axis=axis, epsilon=small)

rewrites:
  fuse_layer_norm:
    doc: Join the ops of a layer norm in a `LayerNormalization`.
    simplifies: true
    match: |
      centred = ops.onnx.Sub(x, ops.onnx.ReduceMean(x, axes))
      variance = ops.onnx.ReduceMean(ops.onnx.Pow(centred, power), axes)
      return ops.onnx.Mul(
          ops.onnx.Div(centred, ops.onnx.Sqrt(ops.onnx.Add(variance, epsilon))), gain
      )
    replace: |
      axis, small = _first_of_last_axes(x, axes), _sole_value(epsilon)
      if axis is None or small is None or not _fits_norm(x, axis, gain, power, epsilon):
          return None
      return ops.onnx.LayerNormalization(x, gain, axis=axis, epsilon=small)
    examples:
      - given: &norm
          x: "float32[b, s, 8]"
          axes: "int64([-1])"
          power: 2.0
          epsilon: 1e-5
          gain: "float32[8]"
      - {given: {<<: *norm, axes: "int64([1])"}, applies: false}
      - {given: {<<: *norm, power: 4.0}, applies: false}

  fuse_layer_norm_bias:
    doc: Let a `LayerNormalization` add the bias that follows it.
    simplifies: true
    match: |
      return ops.onnx.Add(ops.onnx.LayerNormalization(x, gain, axis=axis, epsilon=epsilon), bias)
    replace: |
      if not _has_shape_of(bias, gain):
          return None
      return ops.onnx.LayerNormalization(x, gain, bias, axis=axis, epsilon=epsilon)
    examples:
      - given: {x: "float32[n, 8]", gain: "float32[8]", bias: "float32[8]"}
      - {given: {x: "float32[n, 8]", gain: "float32[8]", bias: "float32[n, 8]"}, applies: false}

  fuse_rms_norm:
    doc: Join the ops of an RMS norm that multiplies by a reciprocal in an `RMSNormalization`.
    simplifies: true
    match: |
      root = ops.onnx.Sqrt(ops.onnx.Add(ops.onnx.ReduceMean(ops.onnx.Pow(x, power), axes), epsilon))
      return ops.onnx.Mul(ops.onnx.Mul(x, ops.onnx.Reciprocal(root)), gain)
    replace: return _rms_norm(x, axes, gain, power, epsilon)
    examples:
      - given: *norm
      - {given: {<<: *norm, gain: "float32[1]"}, applies: false}

  fuse_dividing_rms_norm:
    doc: Join the ops of an RMS norm that divides in an `RMSNormalization`.
    simplifies: true
    match: |
      root = ops.onnx.Sqrt(ops.onnx.Add(ops.onnx.ReduceMean(ops.onnx.Pow(x, power), axes), epsilon))
      return ops.onnx.Mul(ops.onnx.Div(x, root), gain)
    replace: return _rms_norm(x, axes, gain, power, epsilon)
    examples: [{given: *norm}]

  fuse_group_norm:
    doc: >-
      Join an instance norm of regrouped channels, with its gain and bias, in a
      `GroupNormalization`.
    simplifies: true
    match: |
      groups = ops.onnx.Reshape(x, grouping, **first)
      normalized = ops.onnx.InstanceNormalization(groups, ones, zeros, epsilon=epsilon)
      restored = ops.onnx.Reshape(normalized, target, **second)
      return ops.onnx.Add(ops.onnx.Mul(restored, gain), bias)
    replace: |
      if x.ndim < 3 or x.dtype != "float32" or not _has_shape_of(x, restored):
          return None
      gains, offsets = _along_axis(gain, x, 1), _along_axis(bias, x, 1)
      units, nothing = _along_axis(ones, ones, 0), _along_axis(zeros, zeros, 0)
      if gains is None or offsets is None or units is None or nothing is None or len(units) == 0:
          return None
      if any(one != 1 for one in units) or any(one != 0 for one in nothing):
          return None
      if len(gains) % len(units) != 0 or not certainly(groups.shape[0] == x.shape[0]):
          return None
      return ops.onnx.GroupNormalization(
          x, const(gains, x.dtype), const(offsets, x.dtype), num_groups=len(units), epsilon=epsilon
      )
    examples:
      - given:
          x: float32[n, 4, 3]
          grouping: int64([0, 2, -1])
          ones: [1.0, 1.0]
          zeros: [0.0, 0.0]
          target: int64([0, 4, 3])
          gain: [[1.0], [2.0], [3.0], [4.0]]
          bias: [[0.5], [0.0], [1.0], [2.0]]

  fold_instance_norm_terms:
    doc: Fold a gain and a bias for each channel into the instance norm before them.
    simplifies: true
    match: |
      normalized = ops.onnx.InstanceNormalization(x, scale, offset, epsilon=epsilon)
      return ops.onnx.Add(ops.onnx.Mul(normalized, gain), bias)
    replace: |
      gains, shifts = _along_axis(gain, normalized, 1), _along_axis(bias, normalized, 1)
      scales, offsets = _along_axis(scale, scale, 0), _along_axis(offset, offset, 0)
      if gains is None or shifts is None or scales is None or offsets is None or x.dtype.bits < 32:
          return None
      factors = [a * b for a, b in zip(scales, gains)]
      terms = [a * b + c for a, b, c in zip(offsets, gains, shifts)]
      return ops.onnx.InstanceNormalization(
          x, const(factors, x.dtype), const(terms, x.dtype), epsilon=epsilon
      )
    examples:
      - given:
          x: "float32[n, 2, 5]"
          scale: [1.0, 2.0]
          offset: [0.5, 1.0]
          gain: [[3.0], [4.0]]
          bias: 1.0
