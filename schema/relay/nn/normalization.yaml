groups:
  NormChannels:
    axis: {type: int, default: 1, doc: The channel axis. A negative one counts from the end.}

  NormScaling:
    epsilon:
      type: float
      min: 0
      default: 1e-5
      doc: Added to the variance, so that constant data is not divided by zero.
    center: {type: bool, default: true, doc: Whether to add `beta`. If not it is ignored.}
    scale: {type: bool, default: true, doc: Whether to multiply by `gamma`. If not it is ignored.}

  NormGroups:
    num_groups: {type: int, min: 1, doc: Number of equal parts into which the channels are split.}

  NormFeatures:
    axis: {type: int, default: -1, doc: The axis to normalize. A negative one counts from the end.}

attrs:
  BatchNormAttrs:
    doc: Options of nn.batch_norm.
    include: [NormChannels, NormScaling]

  InstanceNormAttrs:
    doc: Options of nn.instance_norm.
    include: [NormChannels, NormScaling]

  LayerNormAttrs:
    doc: Options of nn.layer_norm.
    include: [NormFeatures, NormScaling]

  GroupNormAttrs:
    doc: Options of nn.group_norm.
    include: [NormGroups, NormChannels, NormScaling]

  L2NormalizeAttrs:
    doc: Options of nn.l2_normalize.
    fields:
      eps: {type: float, min: 0, doc: The least sum of squares to divide by the root of.}
      axis:
        type: list[int] | None
        default: null
        from_int: 1
        doc: The axes over which the squares are summed. Null means all of them.

  LRNAttrs:
    doc: Options of nn.lrn.
    fields:
      size: {type: int, min: 1, default: 5, doc: Number of channels in a neighbourhood.}
      axis: {type: int, default: 1, doc: The channel axis. A negative one counts from the end.}
      bias: {type: float, default: 2.0, doc: Added to the scaled mean of squares.}
      alpha: {type: float, default: 0.0001, doc: Factor of the mean of squares.}
      beta: {type: float, default: 0.75, doc: Exponent of the divisor.}

families:
  normalization:
    inputs:
      data: &data {dtype: float, doc: The tensor to normalize.}
      gamma: &gamma {like: data, doc: One factor per position along `axis`.}
      beta: &beta {like: data, doc: One offset per position along `axis`.}
    support_level: 1

ops:
  nn.batch_norm:
    doc: |
      Normalize each channel with statistics that were gathered in training.

      The first result is `(data - moving_mean) / sqrt(moving_var + epsilon) * gamma + beta`. The
      other two are the moving mean and variance, which inference leaves as they are.
    attrs: BatchNormAttrs
    inputs:
      data: *data
      gamma: *gamma
      beta: *beta
      moving_mean: {like: data, doc: The mean of each channel.}
      moving_var: {like: data, doc: The variance of each channel.}
    outputs:
      result: {doc: The normalized data.}
      mean: {doc: The moving mean.}
      variance: {doc: The moving variance.}
    support_level: 1
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      vector = channel_vector(data, axis)
      expect(gamma, vector)
      expect(beta, vector)
      expect(moving_mean, vector)
      expect(moving_var, vector)
      return data, vector, vector
    kernel: BatchNorm
    examples:
      - call: nn.batch_norm(float32[n, 64, h, w], None, None, None, None)
        result: (float32[n, 64, h, w], float32[64], float32[64])
      - call: nn.batch_norm([[3.0], [7.0]], [10.0], [1.0], [5.0], [4.0], epsilon=0)
        result: ([[-9], [11]], [5], [4])

  nn.layer_norm:
    family: normalization
    doc: Give each vector along `axis` mean 0 and variance 1, then apply `gamma` and `beta`.
    attrs: LayerNormAttrs
    rule: |
      expect(gamma, channel_vector(data, axis))
      expect(beta, channel_vector(data, axis))
      return data
    kernel: LayerNorm
    examples:
      - call: nn.layer_norm(float32[batch, seq, 768], None, None)
        result: float32[batch, seq, 768]
      - call: nn.layer_norm([[1.0, 3.0], [20.0, 10.0]], [1.0, 2.0], [0.0, 0.5], epsilon=0)
        result: [[-1, 2.5], [1, -1.5]]

  nn.instance_norm:
    family: normalization
    doc: |
      Give each channel of each sample mean 0 and variance 1, then apply `gamma` and `beta`.

      The statistics run over every axis but the first and `axis`.
    attrs: InstanceNormAttrs
    rule: |
      assert data.ndim >= 3, f"data must have rank 3 or more, not {data.ndim}"
      expect(gamma, channel_vector(data, axis))
      expect(beta, channel_vector(data, axis))
      return data
    kernel: InstanceNorm
    examples:
      - call: nn.instance_norm(float32[n, h, w, 32], None, None, axis=-1)
        result: float32[n, h, w, 32]
      - call: nn.instance_norm([[[1.0, 3.0], [20.0, 10.0]]], [1.0, 2.0], [0.0, 0.5], epsilon=0)
        result: [[[-1, 1], [2.5, -1.5]]]

  nn.group_norm:
    family: normalization
    doc: |
      Give each group of channels mean 0 and variance 1, then apply `gamma` and `beta`.

      The statistics run over the group's channels and every axis after `axis`.
    attrs: GroupNormAttrs
    rule: |
      vector = channel_vector(data, axis)
      assert vector.shape[0] % num_groups == 0, (
          f"{num_groups} groups do not divide {vector.shape[0]} channels"
      )
      expect(gamma, vector)
      expect(beta, vector)
      return data
    kernel: GroupNorm
    examples:
      - call: nn.group_norm(float32[n, 64, h, w], None, None, num_groups=8)
        result: float32[n, 64, h, w]
      - call: nn.group_norm(float32[1, 4, 2], None, None, num_groups=3)
        error: 3 groups do not divide 4 channels
      - call: >-
          nn.group_norm([[1.0, 3.0, 20.0, 10.0]], [1.0, 1.0, 2.0, 2.0], [0.0, 0.0, 0.0, 0.0],
          num_groups=2, epsilon=0)
        result: [[-1, 1, 2, -2]]

  nn.l2_normalize:
    doc: Scale vectors to length 1, as `data / sqrt(max(sum(data * data), eps))`.
    attrs: L2NormalizeAttrs
    inputs:
      data: *data
    support_level: 2
    rule: |
      if axis is not None:
          wrap_axes(axis, data.ndim)
      return data
    body: |
      # Narrow floats hold neither the squares nor a usual eps.
      wide = ops.cast(data, dtype="float32") if data.dtype.bits < 32 else data
      squares = ops.sum(ops.multiply(wide, wide), axis=axis, keepdims=True)
      length = ops.sqrt(ops.maximum(squares, const(eps, wide.dtype)))
      return ops.cast(ops.divide(wide, length), dtype=data.dtype)
    examples:
      - call: nn.l2_normalize(float32[n, 128], eps=1e-12, axis=[-1])
        result: float32[n, 128]
      - call: nn.l2_normalize([[3.0, 4.0], [0.0, 0.0]], eps=1e-12, axis=[1])
        result: [[0.6, 0.8], [0, 0]]

  nn.lrn:
    doc: |
      Damp each element by the activity of the channels around it (local response normalization).

      The result is `data / (bias + alpha * squares / size) ** beta`, where `squares` sums `size`
      channels, starting `size // 2` before the element's own.
    attrs: LRNAttrs
    inputs:
      data: *data
    support_level: 2
    traits: {TOpPattern: opaque}
    rule: |
      wrap_axis(axis, data.ndim)
      return data
    kernel: Lrn
    examples:
      - call: nn.lrn(float32[n, 96, 55, 55])
        result: float32[n, 96, 55, 55]
      - call: nn.lrn([[3.0, 4.0, 0.0]], size=3, bias=0, alpha=3, beta=0.5)
        result: [[0.6, 0.8, 0]]
