# Work that a convolution can do, and the op for a layer that is spelt out.

traits:
  dequantizes:
    type: bool
    doc: The op turns quantized numbers into real ones, so `simplify` does not fold it.

functions: |
  # The normalized result of a convolution, from new weights and one bias. `bias` is its own.
  def _folded_batch_norm(
      weights: Tensor,
      kernel_layout: str,
      bias: Tensor | None,
      parameters: list[Tensor],
      epsilon: float,
  ) -> list[Tensor] | None:
      gamma, beta, mean, variance = parameters
      if (
          weights.dtype != gamma.dtype
          or gamma.dtype.bits < 32
          or kernel_layout not in ("OIHW", "HWIO", "OHWI")
      ):
          return None
      if not all(is_constant(one) for one in parameters + [weights]):
          return None
      # Depthwise weights may spread the channels of the result over both O and I.
      if not certainly(weights.shape[kernel_layout.index("O")] == gamma.shape[0]):
          return None
      factors = ops.divide(gamma, ops.sqrt(ops.add(variance, const(epsilon, gamma.dtype))))
      column = ops.reshape(factors, newshape=[-1] + [1] * (3 - kernel_layout.index("O")))
      shift = mean if bias is None else ops.subtract(mean, bias)
      return [ops.multiply(weights, column), ops.subtract(beta, ops.multiply(shift, factors))]

  def _is_channel_axis(axis: int, data_layout: str, out_layout: str) -> bool:
      layout = data_layout if out_layout == "" else out_layout
      return layout in ("NCHW", "NHWC") and wrap_axis(axis, 4) == layout.index("C")

rewrites:
  fold_batch_norm:
    doc: Fold a batch norm into the weights of the convolution before it, and a bias.
    simplifies: true
    match: |
      conv = ops.nn.conv2d(
          x, weights, data_layout=layout, kernel_layout=kernel, out_layout=out, **rest
      )
      return ops.nn.batch_norm(conv, gamma, beta, mean, variance, axis=axis, epsilon=epsilon).result
    replace: |
      if not _is_channel_axis(axis, layout, out):
          return None
      folded = _folded_batch_norm(weights, kernel, None, [gamma, beta, mean, variance], epsilon)
      if folded is None:
          return None
      scaled = ops.nn.conv2d(
          x, folded[0], data_layout=layout, kernel_layout=kernel, out_layout=out, **rest
      )
      return ops.nn.bias_add(scaled, folded[1], axis=axis)
    examples:
      - given: &normalized
          x: float32[n, 1, 3, 2]
          weights: [[[[1.0, 2.0]]], [[[3.0, -4.0]]]]
          gamma: [2.0, 0.5]
          beta: [0.5, -1.0]
          mean: [1.0, 3.0]
          variance: [4.0, 0.25]
      - {given: {<<: *normalized, x: "float32[2, 1, 3, 2]", axis: 0}, applies: false}

  fold_biased_batch_norm:
    doc: Fold a batch norm into the weights and the bias of the convolution before it.
    simplifies: true
    match: |
      conv = ops.nn.conv2d(
          x, weights, data_layout=layout, kernel_layout=kernel, out_layout=out, **rest
      )
      biased = ops.nn.bias_add(conv, bias, axis=axis)
      return ops.nn.batch_norm(
          biased, gamma, beta, mean, variance, axis=axis, epsilon=epsilon
      ).result
    replace: |
      if not _is_channel_axis(axis, layout, out) or not is_constant(bias):
          return None
      folded = _folded_batch_norm(weights, kernel, bias, [gamma, beta, mean, variance], epsilon)
      if folded is None:
          return None
      scaled = ops.nn.conv2d(
          x, folded[0], data_layout=layout, kernel_layout=kernel, out_layout=out, **rest
      )
      return ops.nn.bias_add(scaled, folded[1], axis=axis)
    examples: [{given: {<<: *normalized, bias: [1.0, 2.0]}}]

  fold_padding:
    doc: Let a convolution add the zeros of the `nn.pad` before it.
    simplifies: true
    match: |
      padded = ops.nn.pad(x, fill, pad_width=widths)
      return ops.nn.conv2d(padded, weights, padding=padding, data_layout=layout, **rest)
    replace: |
      if (
          layout not in ("NCHW", "NHWC")
          or not _is_just(fill, 0, x)
          or len(padding) not in (1, 2, 4)
      ):
          return None
      batch, channels, rows, columns = [widths[layout.index(letter)] for letter in "NCHW"]
      added = [rows[0], columns[0], rows[1], columns[1]]
      if batch + channels != [0] * 4 or min(added) < 0:
          return None
      total = [a + b for a, b in zip(added, padding * 4)]
      return ops.nn.conv2d(x, weights, padding=total, data_layout=layout, **rest)
    examples:
      - given: &padded
          x: float32[n, 2, 4, 5]
          fill: 0.0
          widths: [[0, 0], [0, 0], [1, 0], [0, 2]]
          weights: float32[3, 2, 2, 2]
          padding: [1, 0]
      - {given: {<<: *padded, fill: 1.0}, applies: false}

  fuse_layer_norm:
    doc: Join the ops of a layer norm in a `nn.layer_norm`.
    simplifies: true
    match: |
      mean = ops.mean(x, axis=axes, keepdims=True)
      root = ops.sqrt(ops.add(ops.variance(x, mean, axis=axes, keepdims=True), epsilon))
      return ops.add(ops.multiply(ops.divide(ops.subtract(x, mean), root), gamma), beta)
    replace: |
      if x.ndim == 0 or axes is None or axes not in ([-1], [x.ndim - 1]) or x.dtype.kind != "float":
          return None
      small = value(epsilon) if epsilon.ndim == 0 else None
      if small is None or not 0 <= small[0] < 1:
          return None
      if not certainly(gamma.shape == x.shape[-1:] and beta.shape == gamma.shape):
          return None
      return ops.nn.layer_norm(x, gamma, beta, epsilon=small[0])
    examples:
      - given:
          x: "float32[n, 8]"
          axes: [-1]
          epsilon: 1e-5
          gamma: "float32[8]"
          beta: "float32[8]"
