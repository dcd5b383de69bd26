groups:
  Epsilon:
    epsilon: {type: float, default: 1e-5, doc: "Added to the variance, so that nothing is divided by zero."}

  NormalizedAxes:
    axis: {type: int, default: -1, doc: The first of the last axes that are normalized together.}

functions: |
  # The dtype in which the statistics of a body are taken.
  def _stashed_dtype(X: Tensor, stash_type: DType) -> DType:
      return X.dtype if X.dtype == "float64" else stash_type

  def _axes_from(X: Tensor, axis: int) -> Tensor:
      return int64s(list(range(wrap_axis(axis, X.ndim) - X.ndim, 0)))

  # The mean along `axes`, the distances from it, and their mean square.
  def _moments(x: Tensor, axes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
      mean = ops.onnx.ReduceMean(x, axes)
      distances = ops.onnx.Sub(x, mean)
      return mean, distances, ops.onnx.ReduceMean(ops.onnx.Pow(distances, const(2, x.dtype)), axes)

  def _grouped_type(X: Tensor, scale: Tensor, bias: Tensor, num_groups: int, per_group: bool) -> Tensor:
      channels = require_min_rank("X", X, 2)[1]
      assert channels % num_groups == 0, f"{channels} channels cannot be divided into {num_groups} groups"
      require_type("scale", scale, [num_groups if per_group else channels], X.dtype)
      require_type("bias", bias, [num_groups if per_group else channels], X.dtype)
      return X

attrs:
  InstanceNormalizationAttrs:
    doc: Options of onnx.InstanceNormalization.
    include: [Epsilon]

  LayerNormalizationAttrs:
    doc: Options of onnx.LayerNormalization.
    include: [NormalizedAxes, Epsilon]
    fields:
      stash_type:
        type: dtype
        dtype: [float32, bfloat16]
        default: float32
        doc: The dtype of `Mean` and `InvStdDev`, and the least precision of the statistics.
      num_results: {type: int, min: 1, max: 3, default: 1, doc: How many of the results to give.}

  RMSNormalizationAttrs:
    doc: Options of onnx.RMSNormalization.
    include: [NormalizedAxes, Epsilon]
    fields:
      stash_type: &stash_type
        type: dtype
        dtype: all_floats
        default: float32
        doc: The least precision of the statistics.

  GroupNormalizationAttrs:
    doc: Options of onnx.GroupNormalization.
    include: [Epsilon]
    fields:
      num_groups: &num_groups {type: int, min: 1, doc: Into how many groups the channels are divided.}
      stash_type: *stash_type

  GroupNormalization18Attrs:
    doc: Options of onnx.GroupNormalization before opset 21.
    include: [Epsilon]
    fields:
      num_groups: *num_groups

  LpNormalizationAttrs:
    doc: Options of onnx.LpNormalization.
    fields:
      axis: {type: int, default: -1, doc: The axis along which the vectors lie.}
      p: {type: int, default: 2, min: 1, max: 2, doc: The order of the norm.}

  MeanVarianceNormalizationAttrs:
    doc: Options of onnx.MeanVarianceNormalization.
    fields:
      axes: {type: "list[int]", default: [0, 2, 3], doc: "The axes to take statistics over, or all if there are none."}
      epsilon: {type: float, default: 1e-9, since: 29, doc: Added to the standard deviation.}

  LRNAttrs:
    doc: Options of onnx.LRN.
    fields:
      size: {type: int, min: 1, doc: "How many channels are neighbours. Of an even number, more come after."}
      alpha: {type: float, default: 1e-4, doc: The factor of the mean square.}
      beta: {type: float, default: 0.75, doc: The exponent.}
      bias: {type: float, default: 1.0, doc: Added to the scaled mean square.}

ops:
  onnx.InstanceNormalization:
    doc: Give each channel of each sample mean 0 and variance 1, then scale and shift it.
    attrs: InstanceNormalizationAttrs
    inputs:
      input: {dtype: floats_22, doc: "`[batch, channels, ...]`."}
      scale: {dtype: floats_22, doc: A factor for each channel.}
      B: {dtype: floats_22, doc: An offset for each channel.}
    outputs:
      output: {doc: The normalized `input`.}
    rule: |
      channels = require_min_rank("input", input, 3)[1]
      require_type("scale", scale, [channels], input.dtype)
      require_type("B", B, [channels], input.dtype)
      return input
    kernel: InstanceNormalization
    examples:
      - call: onnx.InstanceNormalization([[[1.0, 3.0], [0.0, 8.0]]], [1.0, 2.0], [0.0, 10.0], epsilon=0.0)
        result: [[[-1.0, 1.0], [8.0, 12.0]]]
      - call: onnx.InstanceNormalization(float32[n, 3, h, w], float32[3], float32[3])
        result: float32[n, 3, h, w]

  onnx.LayerNormalization:
    doc: Give the last axes mean 0 and variance 1, then scale and shift each element.
    since: 17
    attrs: LayerNormalizationAttrs
    inputs:
      X: {dtype: all_floats, doc: The tensor to normalize.}
      Scale: {dtype: all_floats, doc: Factors that broadcast to `X`.}
      B: {dtype: all_floats, optional: true, doc: Offsets that broadcast to `X`.}
    outputs:
      Y: {doc: The normalized `X`.}
      Mean: {optional: true, doc: "The means, with a size of 1 on each normalized axis."}
      InvStdDev: {optional: true, doc: "`1 / sqrt(variance + epsilon)`, in the same shape."}
    rule: |
      first = wrap_axis(axis, X.ndim)
      require_dtype("Scale", Scale, require_dtype("B", B, X.dtype))
      require_stretches("Scale", Scale, X.shape)
      if B is not None:
          require_stretches("B", B, X.shape)
      statistic = Tensor(X.shape[:first] + [1] * (X.ndim - first), stash_type)
      return [X, statistic, statistic][:num_results]
    kernel: LayerNormalization
    body: |
      wide = _stashed_dtype(X, stash_type)
      mean, distances, variance = _moments(in_dtype(X, wide), _axes_from(X, axis))
      deviation = ops.onnx.Sqrt(ops.onnx.Add(variance, const(epsilon, wide)))
      result = ops.onnx.Mul(in_dtype(ops.onnx.Div(distances, deviation), X.dtype), Scale)
      if B is not None:
          result = ops.onnx.Add(result, B)
      return [result, in_dtype(mean, stash_type), in_dtype(ops.onnx.Reciprocal(deviation), stash_type)][:num_results]
    examples:
      - call: onnx.LayerNormalization([[1.0, 5.0]], [1.0, 3.0], [0.5, 0.5], epsilon=0.0, num_results=3)
        result: ([[-0.5, 3.5]], [[3.0]], [[0.5]])
      - call: onnx.LayerNormalization(float32[b, s, 8], float32[8], float32[8])
        result: float32[b, s, 8]
      - call: onnx.LayerNormalization(float32[b, 3, 4], float32[4], axis=1, num_results=2)
        result: (float32[b, 3, 4], float32[b, 1, 1])

  onnx.RMSNormalization:
    doc: Divide the last axes by their root mean square, then scale each element.
    since: 23
    attrs: RMSNormalizationAttrs
    inputs:
      X: {dtype: all_floats, doc: The tensor to normalize.}
      scale: {dtype: all_floats, doc: Factors that broadcast to `X`.}
    outputs:
      Y: {doc: "The normalized `X`, in the dtype of `scale`."}
    rule: |
      wrap_axis(axis, X.ndim)
      return Tensor(require_stretches("scale", scale, X.shape), scale.dtype)
    kernel: RmsNormalization
    body: |
      x = in_dtype(X, _stashed_dtype(X, stash_type))
      mean = ops.onnx.ReduceMean(ops.onnx.Pow(x, const(2, x.dtype)), _axes_from(X, axis), keepdims=True)
      factor = ops.onnx.Reciprocal(ops.onnx.Sqrt(ops.onnx.Add(mean, const(epsilon, x.dtype))))
      return ops.onnx.Mul(in_dtype(ops.onnx.Mul(x, factor), scale.dtype), scale)
    examples:
      - call: onnx.RMSNormalization([[2.0, -2.0]], [1.0, 3.0], epsilon=0.0)
        result: [[1.0, -3.0]]
      - call: onnx.RMSNormalization(float32[b, s, 8], float32[8])
        result: float32[b, s, 8]

  onnx.GroupNormalization:
    doc: Give each group of channels of each sample mean 0 and variance 1, then scale and shift it.
    since: 18
    attrs: GroupNormalizationAttrs
    inputs:
      X: &grouped {dtype: all_floats, doc: "`[batch, channels, ...]`."}
      scale: {dtype: all_floats, doc: A factor for each channel.}
      bias: {dtype: all_floats, doc: An offset for each channel.}
    outputs:
      Y: {doc: The normalized `X`.}
    rule: return _grouped_type(X, scale, bias, num_groups, False)
    kernel: GroupNormalization
    earlier:
      18:
        until: 21
        attrs: GroupNormalization18Attrs
        inputs:
          X: *grouped
          scale: {dtype: all_floats, doc: A factor for each group.}
          bias: {dtype: all_floats, doc: An offset for each group.}
        rule: return _grouped_type(X, scale, bias, num_groups, True)
        body: |
          groups = ops.onnx.Reshape(X, int64s([0, num_groups, -1]))
          return reshape_like(ops.onnx.GroupNormalization(groups, scale, bias, num_groups=num_groups, epsilon=epsilon), X)
        examples:
          - call: onnx.GroupNormalization([[[1.0], [3.0]]], [2.0], [10.0], num_groups=1, epsilon=0.0)
            result: [[[8.0], [12.0]]]
    examples:
      - call: onnx.GroupNormalization([[[1.0], [3.0]]], [1.0, 2.0], [0.0, 10.0], num_groups=1, epsilon=0.0)
        result: [[[-1.0], [12.0]]]
      - call: onnx.GroupNormalization(float32[n, 6, h, w], float32[6], float32[6], num_groups=2)
        result: float32[n, 6, h, w]

  onnx.LpNormalization:
    doc: Divide each vector along an axis by its norm. A vector of zeros stays as it is.
    attrs: LpNormalizationAttrs
    inputs:
      input: {dtype: floats_22, doc: The vectors.}
    outputs:
      output: {doc: The vectors of length 1.}
    rule: |
      wrap_axis(axis, input.ndim)
      return input
    body: |
      wide, along = working_dtype(input.dtype), int64s([axis])
      x, zero, one = in_dtype(input, wide), const(0, wide), const(1, wide)
      # Scaling by the largest element first keeps the sum from overflowing.
      largest = ops.onnx.ReduceMax(ops.onnx.Abs(x), along)
      empty = ops.onnx.Equal(largest, zero)
      x = ops.onnx.Div(x, ops.onnx.Where(empty, one, largest))
      norm = ops.onnx.ReduceL1(x, along) if p == 1 else ops.onnx.ReduceL2(x, along)
      return in_dtype(ops.onnx.Div(x, ops.onnx.Where(empty, one, norm)), input.dtype)
    examples:
      - call: onnx.LpNormalization([[3.0, -4.0], [0.0, 0.0]])
        result: [[0.6, -0.8], [0.0, 0.0]]
      - call: onnx.LpNormalization([[1.0], [3.0]], axis=0, p=1)
        result: [[0.25], [0.75]]

  onnx.MeanVarianceNormalization:
    doc: Subtract the mean along some axes, and divide by the standard deviation.
    since: 9
    attrs: MeanVarianceNormalizationAttrs
    inputs:
      X: {dtype: floats_13, doc: The tensor to normalize.}
    outputs:
      Y: {doc: The normalized `X`.}
    rule: |
      wrap_axes(axes, X.ndim)
      return X
    body: |
      wide = working_dtype(X.dtype)
      mean, distances, variance = _moments(in_dtype(X, wide), int64s(axes))
      return in_dtype(ops.onnx.Div(distances, ops.onnx.Add(ops.onnx.Sqrt(variance), const(epsilon, wide))), X.dtype)
    examples:
      - call: onnx.MeanVarianceNormalization([[1.0, 5.0]], axes=[1])
        result: [[-1.0, 1.0]]
      - call: onnx.MeanVarianceNormalization(float32[n, c, h, w])
        result: float32[n, c, h, w]

  onnx.LRN:
    doc: |
      Damp each element by its neighbours in other channels, as AlexNet does. It is divided by
      `(bias + alpha * sum of their squares / size) ** beta`.
    attrs: LRNAttrs
    inputs:
      X: {dtype: floats_13, doc: "`[batch, channels, ...]`."}
    outputs:
      Y: {doc: The damped `X`.}
    rule: |
      require_min_rank("X", X, 2)
      return X
    kernel: Lrn
    examples:
      - call: onnx.LRN([[[[3.0]], [[4.0]]]], size=3, alpha=3.0, beta=0.5, bias=11.0)
        result: [[[[0.5]], [[0.6666667]]]]
      - call: onnx.LRN(float32[n, 5, h, w], size=3)
        result: float32[n, 5, h, w]
