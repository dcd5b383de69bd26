functions: |
  def channel_vector(data: Tensor, axis: int) -> Tensor:
      return Tensor([data.shape[wrap_axis(axis, data.ndim)]], data.dtype)

attrs:
  LeakyReluAttrs:
    doc: Options of a leaky rectifier.
    fields:
      alpha: {type: float, default: 0.25, doc: The slope below zero.}

  PReluAttrs:
    doc: Options of nn.prelu.
    include: [NormChannels]

  BiasAddAttrs:
    doc: Options of nn.bias_add.
    include: [NormChannels]

  SoftmaxAttrs:
    doc: Options of the softmax ops.
    include: [NormFeatures]

  DropoutAttrs:
    doc: Options of nn.dropout.
    fields:
      rate: {type: float, min: 0, max: 1, default: 0.5, doc: Share of elements that training drops.}

families:
  softmax:
    attrs: SoftmaxAttrs
    inputs:
      data: {dtype: float, doc: The scores.}
    support_level: 1
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      wrap_axis(axis, data.ndim)
      return data

ops:
  nn.relu:
    doc: Replace each negative element with zero.
    inputs:
      data: {dtype: number, doc: The tensor to rectify.}
    support_level: 1
    traits: {TOpPattern: elemwise}
    rule: return data
    kernel: Relu
    examples:
      - call: nn.relu(float16[n, 64])
        result: float16[n, 64]
      - call: nn.relu([-1.5, 0.0, 2.0])
        result: [0, 0, 2]

  nn.leaky_relu:
    doc: Multiply each negative element by `alpha`.
    attrs: LeakyReluAttrs
    inputs:
      data: {dtype: float, doc: The tensor to rectify.}
    support_level: 3
    traits: {TOpPattern: elemwise}
    rule: return data
    kernel: LeakyRelu
    examples:
      - call: nn.leaky_relu(float32[n, 64], alpha=0.01)
        result: float32[n, 64]
      - call: nn.leaky_relu([-2.0, 0.0, 2.0], alpha=0.1)
        result: [-0.2, 0, 2]

  nn.prelu:
    doc: Multiply each negative element by the slope of its channel.
    attrs: PReluAttrs
    inputs:
      data: {dtype: float, doc: The tensor to rectify.}
      alpha: {like: data, doc: One slope per position along `axis`.}
    support_level: 3
    traits: {TOpPattern: broadcast}
    rule: |
      expect(alpha, channel_vector(data, axis))
      return data
    kernel: Prelu
    examples:
      - call: nn.prelu(float32[n, 16, h, w], None)
        result: float32[n, 16, h, w]
      - call: nn.prelu([[-2.0, -2.0], [3.0, 3.0]], [0.1, 0.5])
        result: [[-0.2, -1], [3, 3]]

  nn.bias_add:
    doc: Add a vector along one axis. Unlike `add`, it gives an untyped bias its type.
    attrs: BiasAddAttrs
    inputs:
      data: {dtype: number, doc: The tensor to add to.}
      bias: {like: data, doc: One offset per position along `axis`.}
    support_level: 1
    traits: {TOpPattern: broadcast}
    rule: |
      expect(bias, channel_vector(data, axis))
      return data
    body: |
      trailing = data.ndim - 1 - wrap_axis(axis, data.ndim)
      return ops.add(data, ops.expand_dims(bias, axis=1, num_newaxis=trailing))
    examples:
      - call: nn.bias_add(float32[n, 16, h, w], None)
        result: float32[n, 16, h, w]
      - call: nn.bias_add(float32[2, 3], float32[3], axis=2)
        error: axis
      - call: nn.bias_add([[1, 2], [3, 4]], [10, 20], axis=0)
        result: [[11, 12], [23, 24]]

  nn.softmax:
    family: softmax
    doc: |
      Turn scores into probabilities along an axis, as `exp(data) / sum(exp(data))`.

      The largest score is subtracted first, so large scores do not overflow.
    kernel: Softmax
    examples:
      - call: nn.softmax(float32[n, 1000])
        result: float32[n, 1000]
      - call: nn.softmax([[1.0, 2.0], [1000.0, -inf]])
        result: [[0.26894, 0.73106], [1, 0]]

  nn.fast_softmax:
    family: softmax
    doc: A softmax for which a back end may approximate `exp`. Evaluation gives the exact one.
    kernel: Softmax
    examples:
      - call: nn.fast_softmax(float16[batch, heads, seq, seq])
        result: float16[batch, heads, seq, seq]
      - call: nn.fast_softmax(float32[2, 3], axis=2)
        error: axis
      - call: nn.fast_softmax([[0.0, 1.0], [0.0, 2.0]], axis=0)
        result: [[0.5, 0.26894], [0.5, 0.73106]]

  nn.log_softmax:
    family: softmax
    doc: Compute the logarithm of `nn.softmax`, which stays finite where a probability underflows.
    kernel: LogSoftmax
    examples:
      - call: nn.log_softmax(float32[n, 10, w], axis=1)
        result: float32[n, 10, w]
      - call: nn.log_softmax([[0.0, 0.0], [0.0, 200.0]])
        result: [[-0.69315, -0.69315], [-200, 0]]

  nn.dropout:
    doc: |
      Mark where training drops elements at random. It gives the result and the mask that made it.

      Evaluation is inference: the result is the data, and the mask is all ones.
    attrs: DropoutAttrs
    inputs:
      data: {dtype: float, doc: The tensor to thin out.}
    outputs:
      result: {doc: The data that is kept.}
      mask: {doc: One for each element that is kept.}
    support_level: 1
    traits: {TOpPattern: opaque}
    effects: true
    rule: return data, data
    body: return data, ops.ones_like(data)
    examples:
      - call: nn.dropout(float32[n, 4096], rate=0.1)
        result: (float32[n, 4096], float32[n, 4096])
      - call: nn.dropout([2.0, 3.0])
        result: ([2, 3], [1, 1])
