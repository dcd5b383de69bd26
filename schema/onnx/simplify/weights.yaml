# Work that the weights of a convolution or a matrix product can do. Quantized weights are no
# constants here, since they come from a DequantizeLinear, and so they are left as they are.

functions: |
  # `weights` times a factor for each position on one axis. One far from 1 might take a weight out
  # of its dtype's range, though the result is within it.
  def _scaled_along(weights: Tensor, factors: list[float], axis: int) -> Tensor | None:
      if not is_constant(weights) or weights.dtype == "bfloat16":
          return None
      least, most = (0.001, 64.0) if weights.dtype == "float16" else (1e-20, 1e12)
      if not all(factor == 0 or (least <= abs(factor) and abs(factor) <= most) for factor in factors):
          return None
      sizes = [-1] + [1] * (weights.ndim - axis - 1)
      return ops.onnx.Mul(weights, ops.onnx.Reshape(const(factors, weights.dtype), int64s(sizes)))

  def _vector_or_zeros(vector: Tensor | None, count: int) -> list[float] | None:
      return [0.0] * count if vector is None else _along_axis(vector, vector, 0)

  # What a batch norm multiplies each channel by, and what it then adds to `bias` times that.
  def _batch_norm_terms(
      parameters: list[Tensor], epsilon: float, bias: Tensor | None
  ) -> list[list[float]] | None:
      lists: list[list[float]] = []
      for parameter in parameters:
          found = _along_axis(parameter, parameter, 0)
          if found is None:
              return None
          lists.append(found)
      scale, offset, mean, variance = lists
      before = _vector_or_zeros(bias, len(scale))
      if before is None or not all(one + epsilon > 1e-30 for one in variance):
          return None
      factors = [gain / sqrt(one + epsilon) for gain, one in zip(scale, variance)]
      return [factors, [(before[i] - mean[i]) * factors[i] + offset[i] for i in range(len(scale))]]

  # The amounts by which a Pad adds zeros to the spatial axes, before each and then after each.
  def _spatial_padding(x: Tensor, pads: Tensor, fill: Tensor | None) -> list[Dim] | None:
      amounts = elements(pads)
      if amounts is None or (fill is not None and _sole_value(fill) != 0):
          return None
      before, after = amounts[: x.ndim], amounts[x.ndim :]
      if not all(certainly(amount == 0) for amount in before[:2] + after[:2]):
          return None
      return before[2:] + after[2:]

rewrites:
  fold_batch_norm:
    doc: Fold a batch norm into the weights and the bias of the convolution before it.
    simplifies: true
    match: |
      conv = ops.onnx.Conv(x, weights, optional(bias), **rest)
      return ops.onnx.BatchNormalization(
          conv, scale, offset, mean, variance, epsilon=epsilon, momentum=momentum
      )
    replace: |
      terms = _batch_norm_terms([scale, offset, mean, variance], epsilon, bias)
      if terms is None:
          return None
      scaled = _scaled_along(weights, terms[0], 0)
      return None if scaled is None else ops.onnx.Conv(x, scaled, const(terms[1], x.dtype), **rest)
    examples:
      - given: &normalized
          x: float32[n, 1, 5]
          weights: [[[1.0, 2.0]], [[3.0, -4.0]]]
          bias: [1.0, 2.0]
          scale: [2.0, 0.5]
          offset: [0.5, -1.0]
          mean: [1.0, 3.0]
          variance: [4.0, 0.25]
      - {given: {<<: *normalized, mean: "float32[2]"}, applies: false}
      - {given: {<<: *normalized, scale: [2.0, 3.0e+38]}, applies: false}

  fold_transposed_batch_norm:
    doc: Fold a batch norm into the transposed convolution before it.
    simplifies: true
    match: |
      conv = ops.onnx.ConvTranspose(x, weights, optional(bias), group=1, **rest)
      return ops.onnx.BatchNormalization(
          conv, scale, offset, mean, variance, epsilon=epsilon, momentum=momentum
      )
    replace: |
      terms = _batch_norm_terms([scale, offset, mean, variance], epsilon, bias)
      if terms is None:
          return None
      scaled = _scaled_along(weights, terms[0], 1)
      if scaled is None:
          return None
      return ops.onnx.ConvTranspose(x, scaled, const(terms[1], x.dtype), group=1, **rest)
    examples: [{given: {<<: *normalized, weights: [[[1.0, 2.0], [3.0, -4.0]]]}}]

  fold_gemm_batch_norm:
    doc: Fold a batch norm into the `Gemm` before it.
    simplifies: true
    match: |
      product = ops.onnx.Gemm(x, weights, optional(bias), transA=flip_x, transB=flip)
      return ops.onnx.BatchNormalization(
          product, scale, offset, mean, variance, epsilon=epsilon, momentum=momentum
      )
    replace: |
      if x.ndim != 2 or (bias is not None and not _has_shape_of(bias, scale)):
          return None
      terms = _batch_norm_terms([scale, offset, mean, variance], epsilon, bias)
      if terms is None:
          return None
      scaled = _scaled_along(weights, terms[0], 0 if flip else 1)
      if scaled is None:
          return None
      return ops.onnx.Gemm(x, scaled, const(terms[1], x.dtype), transA=flip_x, transB=flip)
    examples:
      - given: {<<: *normalized, x: "float32[n, 2]", weights: [[1.0, 2.0], [3.0, 4.0]], flip: true}

  fold_conv_factor:
    doc: Fold a factor for each channel into the convolution before it.
    simplifies: true
    match: |
      conv = ops.onnx.Conv(x, weights, optional(bias), **rest)
      return ops.onnx.Mul(conv, factor)
    replace: |
      factors = _along_axis(factor, conv, 1)
      if factors is None or (bias is not None and not is_constant(bias)):
          return None
      scaled = _scaled_along(weights, factors, 0)
      if scaled is None:
          return None
      return ops.onnx.Conv(
          x, scaled, None if bias is None else _scaled_along(bias, factors, 0), **rest
      )
    examples:
      - given: &conv
          x: "float32[n, 1, 3]"
          weights: [[[1.0, 2.0]], [[3.0, -4.0]]]
          bias: [1.0, 2.0]
          factor: [[2.0], [3.0]]
      - {given: {<<: *conv, factor: [2.0, 3.0]}, applies: false}

  fold_conv_offset:
    doc: Fold an offset for each channel into the bias of the convolution before it.
    simplifies: true
    each: {op: [onnx.Conv, onnx.ConvTranspose]}
    match: |
      conv = op(x, weights, optional(bias), **rest)
      return ops.onnx.Add(conv, offset)
    replace: |
      offsets = _along_axis(offset, conv, 1)
      if offsets is None or not is_constant(weights):
          return None
      before = _vector_or_zeros(bias, len(offsets))
      if before is None:
          return None
      return op(x, weights, const([a + b for a, b in zip(before, offsets)], x.dtype), **rest)
    examples:
      - given:
          x: "float32[n, 2, 3]"
          weights: [[[1.0], [2.0]], [[3.0], [4.0]]]
          offset: [[2.0], [3.0]]

  fold_padding:
    doc: Let a convolution add the zeros of the `Pad` before it.
    simplifies: true
    match: |
      padded = ops.onnx.Pad(x, amounts, optional(fill))
      return ops.onnx.Conv(padded, weights, optional(bias), pads=pads, auto_pad=auto_pad, **rest)
    replace: |
      added = _spatial_padding(x, amounts, fill)
      if (
          added is None
          or not is_known(added)
          or min(added) < 0
          or auto_pad not in ("NOTSET", "VALID")
      ):
          return None
      total = added if pads is None or len(pads) == 0 else [a + b for a, b in zip(added, pads)]
      return ops.onnx.Conv(x, weights, bias, pads=total, auto_pad="NOTSET", **rest)
    examples:
      - given: &padded
          x: "float32[n, 2, 5]"
          amounts: "int64([0, 0, 1, 0, 0, 2])"
          weights: "float32[3, 2, 2]"
          pads: [1, 0]
      - {given: {<<: *padded, fill: 1.0}, applies: false}
      - {given: {<<: *padded, amounts: "int64([1, 0, 1, 0, 0, 2])"}, applies: false}

  fold_pool_padding:
    doc: Let an average pool add the zeros of the `Pad` before it.
    simplifies: true
    match: |
      padded = ops.onnx.Pad(x, amounts, optional(fill))
      return ops.onnx.AveragePool(
          padded, kernel_shape=window, strides=strides, pads=pads, count_include_pad=counts
      )
    replace: |
      added = _spatial_padding(x, amounts, fill)
      if (
          added is None
          or not is_known(added)
          or (pads is not None and any(pad != 0 for pad in pads))
      ):
          return None
      if not all(0 <= amount < size for amount, size in zip(added, window * 2)):
          return None
      # Runtimes do not pool an empty axis, however it is padded.
      if not all(certainly(size > 0) for size in x.shape[2:]):
          return None
      return ops.onnx.AveragePool(
          x, kernel_shape=window, strides=strides, pads=added, count_include_pad=True
      )
    examples:
      - given: {x: "float32[n, 2, 5]", amounts: "int64([0, 0, 1, 0, 0, 1])", window: [3]}
      - given: {x: "float32[n, 2, w]", amounts: "int64([0, 0, 2, 0, 0, 2])", window: [3]}
        applies: false

  fold_linear_factor:
    doc: Fold a factor for each column into the weights and the bias before it.
    simplifies: true
    match: |
      total = ops.onnx.Add(ops.onnx.MatMul(x, weights), bias)
      return ops.onnx.Mul(total, factor)
    replace: |
      if (
          weights.ndim != 2
          or not is_constant(bias)
          or not certainly(bias.shape == weights.shape[1:])
      ):
          return None
      factors = (
          _along_axis(factor, total, -1) if certainly(total.shape[-1] == bias.shape[0]) else None
      )
      if factors is None:
          return None
      scaled, offsets = _scaled_along(weights, factors, 1), _scaled_along(bias, factors, 0)
      if scaled is None or offsets is None:
          return None
      return ops.onnx.Add(ops.onnx.MatMul(x, scaled), offsets)
    examples:
      - given:
          x: "float32[b, s, 2]"
          weights: [[1.0, 2.0], [3.0, 4.0]]
          bias: [1.0, 2.0]
          factor: 0.5

  join_projections:
    doc: >-
      Compute three linear layers of one input, such as an attention's, as one that is then split.
    simplifies: true
    match: |
      first = ops.onnx.Add(ops.onnx.MatMul(x, weights1), bias1)
      second = ops.onnx.Add(ops.onnx.MatMul(x, weights2), bias2)
      third = ops.onnx.Add(ops.onnx.MatMul(x, weights3), bias3)
      return first, second, third
    replace: |
      matrices, biases = [weights1, weights2, weights3], [bias1, bias2, bias3]
      if x.dtype not in ("float16", "float32") or not all(
          is_constant(c) for c in matrices + biases
      ):
          return None
      for weights, bias in zip(matrices, biases):
          if weights.ndim != 2 or not certainly(bias.shape == weights.shape[1:]):
              return None
      product = ops.onnx.MatMul(x, ops.onnx.Concat(matrices, axis=1))
      total = ops.onnx.Add(product, ops.onnx.Concat(biases, axis=0))
      widths = int64s([known(bias.shape[0]) for bias in biases])
      return ops.onnx.Split(total, widths, axis=total.ndim - 1, num_results=3)
    examples:
      - given: &projections
          x: float32[b, s, 2]
          weights1: [[1.0], [2.0]]
          weights2: [[3.0, 4.0], [5.0, 6.0]]
          weights3: [[7.0], [8.0]]
          bias1: [0.5]
          bias2: [1.5, 2.5]
          bias3: [3.5]
      - {given: {<<: *projections, weights2: "float32[2, 2]"}, applies: false}

  fuse_gemm:
    doc: Join a product of two matrices and its bias in a `Gemm`.
    simplifies: true
    match: |
      product = ops.onnx.MatMul(a, b)
      return ops.onnx.Add(product, bias)
    replace: |
      if a.ndim != 2 or b.ndim != 2 or a.dtype not in ("float16", "float32", "float64"):
          return None
      # ONNX Runtime leaves out the bias of a Gemm over no terms.
      if not is_constant(bias) or not certainly(bias.shape == b.shape[1:] and b.shape[0] > 0):
          return None
      return ops.onnx.Gemm(a, b, bias)
    examples:
      - given: {a: "float32[n, 3]", b: "float32[3, 2]", bias: [1.0, 2.0]}
      - {given: {a: "float32[b, n, 3]", b: "float32[3, 2]", bias: [1.0, 2.0]}, applies: false}

  transpose_in_gemm:
    doc: Let a `Gemm` transpose its second matrix itself.
    simplifies: true
    match: |
      return ops.onnx.Gemm(a, ops.onnx.Transpose(b, perm=[1, 0]), optional(c), transB=flip, **rest)
    replace: return ops.onnx.Gemm(a, b, c, transB=not flip, **rest)
    examples: [{given: {a: "float32[n, 3]", b: "float32[2, 3]"}}]

  unflatten_gemm:
    doc: Use a `MatMul` for a `Gemm` whose rows are flattened before it and restored after it.
    simplifies: true
    match: |
      rows = ops.onnx.Reshape(x, flat, **first)
      result = ops.onnx.Reshape(ops.onnx.Gemm(rows, weights, bias), target, **second)
      return result
    replace: |
      if x.ndim < 2 or not is_constant(weights) or not certainly(bias.shape == weights.shape[1:]):
          return None
      if not certainly(
          x.shape[-1] == weights.shape[0] and result.shape == x.shape[:-1] + bias.shape
      ):
          return None
      return ops.onnx.Add(ops.onnx.MatMul(x, weights), bias)
    examples:
      - given:
          x: float32[3, 5, 2]
          flat: int64([-1, 2])
          weights: [[1.0], [2.0]]
          bias: [3.0]
          target: int64([3, 5, 1])
