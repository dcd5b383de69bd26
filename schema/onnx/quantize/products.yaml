dtypes:
  product_operands: [byte_integers, {dtype: [float8s], since: 21}]
  product_scales: [float32, {dtype: [float16, bfloat16], since: 21}]

functions: |
  # A parameter of a factor has one element, or one for each line that is not summed over: a row of
  # the left factor or a column of the right.
  def _require_per_line(name: str, parameter: Tensor | None, factor: Tensor, summed_axis: int) -> bool:
      if parameter is not None and not is_single(parameter):
          lines = replace_dim(require_min_rank(f"the factor of {name}", factor, 2), summed_axis, 1)
          require_stretches(name, parameter, [prod(lines[-2:])] if parameter.ndim == 1 else lines)
      return True

  def _require_per_filter(name: str, parameter: Tensor | None, filters: Dim) -> bool:
      if parameter is not None and not is_single(parameter):
          require_shape(name, parameter, [filters])
      return True

  # A parameter as float32, so that it broadcasts. A vector goes along the axis that has `after`
  # axes after it.
  def _aligned(parameter: Tensor, after: int) -> Tensor:
      wide = in_dtype(parameter, "float32")
      if parameter.ndim > 0 and is_single(parameter):
          return ops.onnx.Squeeze(wide)
      return ops.onnx.Reshape(wide, int64s([-1] + [1] * after)) if parameter.ndim == 1 else wide

  def _requantized(sums: Tensor, left: Tensor, right: Tensor, y_scale: Tensor, y_zero_point: Tensor) -> Tensor:
      ratio = ops.onnx.Div(ops.onnx.Mul(left, right), _aligned(y_scale, 0))
      return ops.onnx.QuantizeLinear(ops.onnx.Mul(in_dtype(sums, "float32"), ratio), const(1.0), y_zero_point)

ops:
  onnx.MatMulInteger:
    doc: Subtract zero points from 8-bit integers, and multiply the matrices as `MatMul` does.
    since: 10
    inputs:
      A: {dtype: byte_integers, doc: The left factor.}
      B: {dtype: byte_integers, doc: The right factor.}
      a_zero_point: {dtype: byte_integers, optional: true, doc: One for all of `A` or for each row.}
      b_zero_point: {dtype: byte_integers, optional: true, doc: One for all of `B` or for each column.}
    outputs:
      Y: {doc: "The product, as int32. Sums wrap around."}
    rule: |
      require_dtype("a_zero_point", a_zero_point, A.dtype)
      require_dtype("b_zero_point", b_zero_point, B.dtype)
      _require_per_line("a_zero_point", a_zero_point, A, -1)
      _require_per_line("b_zero_point", b_zero_point, B, -2)
      return Tensor(matmul_shape(A, B), "int32")
    kernel: MatMulInteger
    examples:
      - call: onnx.MatMulInteger(uint8([[255, 130]]), int8([[1, -128], [2, 127]]), uint8(128), int8([0, 1]))
        result: [[131, -16131]]
      - call: onnx.MatMulInteger(uint8[b, s, 9], int8[9, 5], uint8(7))
        result: int32[b, s, 5]

  onnx.QLinearMatMul:
    doc: Multiply quantized matrices as `MatMul` does, and quantize the product.
    since: 10
    inputs:
      a: {dtype: product_operands, doc: The left factor.}
      a_scale: {dtype: product_scales, doc: One for all of `a` or for each row.}
      a_zero_point: {dtype: product_operands, doc: One for all of `a` or for each row.}
      b: {dtype: product_operands, doc: The right factor.}
      b_scale: {dtype: product_scales, doc: One for all of `b` or for each column.}
      b_zero_point: {dtype: product_operands, doc: One for all of `b` or for each column.}
      y_scale: {dtype: product_scales, doc: The scale of the result.}
      y_zero_point: {dtype: product_operands, doc: "The zero point of the result, in its dtype."}
    outputs:
      y: {doc: The quantized product.}
    rule: |
      require_dtype("a_zero_point", a_zero_point, a.dtype)
      require_dtype("b_zero_point", b_zero_point, b.dtype)
      require_dtype("b_scale", b_scale, require_dtype("y_scale", y_scale, a_scale.dtype))
      for left, right in [(a_scale, b_scale), (a_zero_point, b_zero_point)]:
          _require_per_line("a parameter of a", left, a, -1)
          _require_per_line("a parameter of b", right, b, -2)
      assert min(a.ndim, b.ndim) > 1 or (is_single(a_scale) and is_single(b_scale)), (
          "a product with a vector takes one scale for each factor"
      )
      require_single("y_scale", y_scale)
      require_single("y_zero_point", y_zero_point)
      return Tensor(matmul_shape(a, b), y_zero_point.dtype)
    body: |
      if a.dtype.kind == "float" or b.dtype.kind == "float":
          left = ops.onnx.Sub(in_dtype(a, "float32"), _aligned(a_zero_point, 1))
          sums = ops.onnx.MatMul(left, ops.onnx.Sub(in_dtype(b, "float32"), _aligned(b_zero_point, 0)))
      else:
          sums = ops.onnx.MatMulInteger(a, b, a_zero_point, b_zero_point)
      return _requantized(sums, _aligned(a_scale, 1), _aligned(b_scale, 0), y_scale, y_zero_point)
    examples:
      - call: onnx.QLinearMatMul(uint8([[3, 5]]), 0.5, uint8(1), int8([[1], [2]]), 2.0, int8(0), 0.25, uint8(100))
        result: uint8([[140]])
      - call: onnx.QLinearMatMul(uint8[b, s, 6], 0.5, uint8(1), int8[6, 2], [0.25, 0.125], int8([0, 0]), 1.0, uint8(100))
        result: uint8[b, s, 2]

  onnx.ConvInteger:
    doc: Subtract zero points from 8-bit integers, and convolve them as `Conv` does.
    since: 10
    attrs: ConvAttrs
    inputs:
      x: &data {dtype: byte_integers, doc: "`[batch, channels, ...]`."}
      w: &weights {dtype: byte_integers, doc: "`[filters, channels // group, ...]`."}
      x_zero_point: {dtype: byte_integers, optional: true, doc: One for all of `x`. It is also the padding.}
      w_zero_point: {dtype: byte_integers, optional: true, doc: One for all of `w` or for each filter.}
    outputs:
      y: {doc: "`[batch, filters, ...]`, as int32. Sums wrap around."}
    rule: |
      shape = convolved_shape(x, w, group, kernel_shape, strides, dilations, pads, auto_pad)
      require_dtype("x_zero_point", x_zero_point, x.dtype)
      require_dtype("w_zero_point", w_zero_point, w.dtype)
      require_single("x_zero_point", x_zero_point)
      _require_per_filter("w_zero_point", w_zero_point, shape[1])
      return Tensor(shape, "int32")
    kernel: ConvInteger
    examples:
      - call: onnx.ConvInteger(uint8([[[3, 255]]]), uint8([[[255, 2]]]), uint8(1), pads=[1, 0])
        result: [[[4, 1018]]]
      - call: onnx.ConvInteger(uint8[n, 4, h, w], uint8[6, 2, 3, 3], uint8(5), uint8(3), group=2, pads=[1, 1, 1, 1])
        result: int32[n, 6, h, w]

  onnx.QLinearConv:
    doc: Convolve quantized tensors as `Conv` does, and quantize the result.
    since: 10
    attrs: ConvAttrs
    inputs:
      x: *data
      x_scale: {dtype: float32, doc: One for all of `x`.}
      x_zero_point: {dtype: byte_integers, doc: One for all of `x`. It is also the padding.}
      w: *weights
      w_scale: {dtype: float32, doc: One for all of `w` or for each filter.}
      w_zero_point: {dtype: byte_integers, doc: One for all of `w` or for each filter.}
      y_scale: {dtype: float32, doc: The scale of the result.}
      y_zero_point: {dtype: byte_integers, doc: "The zero point of the result, in its dtype."}
      B: {dtype: int32, optional: true, doc: "A bias for each filter, with the scale `x_scale * w_scale`."}
    outputs:
      y: {doc: "`[batch, filters, ...]`."}
    rule: |
      shape = convolved_shape(x, w, group, kernel_shape, strides, dilations, pads, auto_pad)
      require_dtype("x_zero_point", x_zero_point, x.dtype)
      require_dtype("w_zero_point", w_zero_point, w.dtype)
      for parameter in [x_scale, x_zero_point, y_scale, y_zero_point]:
          require_single("each scale and zero point of x and y", parameter)
      _require_per_filter("w_scale", w_scale, shape[1])
      _require_per_filter("w_zero_point", w_zero_point, shape[1])
      require_shape("B", B, [shape[1]])
      return Tensor(shape, y_zero_point.dtype)
    body: |
      sums = ops.onnx.ConvInteger(
          x, w, x_zero_point, w_zero_point, group=group, strides=strides, dilations=dilations, pads=pads, auto_pad=auto_pad
      )
      if B is not None:
          sums = ops.onnx.Add(sums, ops.onnx.Reshape(B, int64s([-1] + [1] * (w.ndim - 2))))
      return _requantized(sums, _aligned(x_scale, 0), _aligned(w_scale, w.ndim - 2), y_scale, y_zero_point)
    examples:
      - call: onnx.QLinearConv(uint8([[[3, 5]]]), 0.5, uint8(1), int8([[[1, 2]]]), 2.0, int8(0), 0.25, uint8(100), [1])
        result: uint8([[[144]]])
      - call: onnx.QLinearConv(uint8[n, 3, h, w], 0.5, uint8(1), int8[2, 3, 3, 3], [0.25, 0.125], int8([0, 0]), 1.0, uint8(100), [7, -7], pads=[1, 1, 1, 1])
        result: uint8[n, 2, h, w]
