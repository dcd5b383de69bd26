# Sums of products of quantized values. The result has the zero point 0, and the product of the two
# scales as its scale. So the scales are only checked here, and `qnn.requantize` applies them.

functions: |
  def accumulator_dtype(out_dtype: DType | None) -> DType:
      dtype = dtype_or(out_dtype, "int32")
      assert dtype in ["int16", "int32", "int64"], (
          f"out_dtype must be int16, int32 or int64, not {dtype}"
      )
      return dtype

  def require_weight_quantization(
      channels: Dim, groups: int, scale: Tensor, zero_point: Tensor
  ) -> None:
      require_per_channel("weight_scale", scale, channels)
      if zero_point.ndim == 1 and not certainly(zero_point.shape[0] != groups):
          assert zero_point.shape[0] in [1, groups, channels], (
              f"weight_zero_point must hold 1, {groups} or {channels} elements"
          )
          return
      require_per_channel("weight_zero_point", zero_point, channels)

  def centred(data: Tensor, zero_point: Tensor, dtype: DType) -> Tensor:
      # A vector of zero points runs along the first axis.
      shape = [-1] + [1] * (data.ndim - 1)
      offset = ops.cast(ops.reshape(zero_point, newshape=shape), dtype=dtype)
      return ops.subtract(ops.cast(data, dtype=dtype), offset)

  def filter_terms(weight: Tensor, zero_point: Tensor, dtype: DType) -> list[Tensor]:
      # An output channel's weights lie differently in each layout. Convolving with ones as well
      # lets zero points per channel be taken from the result, where they are easy to place.
      if not is_per_channel(zero_point):
          return [centred(weight, zero_point, dtype)]
      wide = ops.cast(weight, dtype=dtype)
      return [wide, ops.ones_like(wide)]

  def combined_terms(sums: list[Tensor], zero_point: Tensor, layout: str) -> Tensor:
      if len(sums) == 1:
          return sums[0]
      channels = known(channels_first(sums[0].shape, layout, 2)[1])
      given = known(zero_point.shape[0])
      each = zero_point
      if given < channels:
          each = ops.repeat(zero_point, repeats=channels // given, axis=0)
      shape = known(from_channels_first([1, channels, 1, 1], layout))
      offsets = ops.cast_like(ops.reshape(each, newshape=shape), sums[1])
      return ops.subtract(sums[0], ops.multiply(sums[1], offsets))

families:
  qnn_product:
    inputs:
      data: {dtype: &narrow [int8, uint8, int16, uint16], doc: The quantized input.}
      weight: {dtype: *narrow, doc: The quantized weights.}
      input_zero_point: {dtype: [int32], doc: "The zero point of `data`, one value."}
      weight_zero_point:
        dtype: [int32]
        doc: >-
          The zero point of `weight`: one value, one per output channel, or one per group of a
          grouped convolution.
      input_scale: {dtype: [float32], doc: "The scale of `data`, one value."}
      weight_scale:
        dtype: [float32]
        doc: "The scale of `weight`: one value, or one per output channel."
    support_level: 11
    traits: {TOpPattern: out_elemwise_fusable}

ops:
  qnn.dense:
    family: qnn_product
    doc: >-
      `nn.dense` of quantized tensors, with their zero points taken off. The result has the scale
      `input_scale * weight_scale` and the zero point 0. Its dtype is int16, int32 (the default) or
      int64, and wraps around on overflow.
    attrs: DenseAttrs
    rule: |
      shape = dense_shape(data, weight, units)
      require_per_tensor("input", input_scale, input_zero_point)
      require_weight_quantization(shape[-1], 1, weight_scale, weight_zero_point)
      return Tensor(shape, accumulator_dtype(out_dtype))
    body: |
      dtype = accumulator_dtype(out_dtype)
      return ops.nn.dense(
          centred(data, input_zero_point, dtype), centred(weight, weight_zero_point, dtype)
      )
    examples:
      - call: qnn.dense(uint8([[11, 12]]), int8([[1, 2], [3, 4]]), 10, 0, 0.5, 0.1)
        result: int32([[5, 11]])
      - call: qnn.dense(int8[n, 64], int8[10, 64], 0, 0, 0.5, float32[10], units=10)
        result: int32[n, 10]

  qnn.batch_matmul:
    family: qnn_product
    doc: >-
      `nn.batch_matmul` of quantized tensors, with their zero points taken off. The result has the
      scale `x_scale * y_scale` and the zero point 0. Its dtype is int16, int32 (the default) or
      int64, and wraps around on overflow.
    attrs: BatchMatmulAttrs
    inputs:
      x: {dtype: *narrow, doc: "The left factors, `[batch, m, k]` unless transposed."}
      y: {dtype: *narrow, doc: "The right factors, `[batch, k, n]` unless transposed."}
      x_zero_point: {dtype: [int32], doc: "The zero point of `x`, one value."}
      y_zero_point: {dtype: [int32], doc: "The zero point of `y`, one value."}
      x_scale: {dtype: [float32], doc: "The scale of `x`, one value."}
      y_scale: {dtype: [float32], doc: "The scale of `y`, one value."}
    rule: |
      require_per_tensor("x", x_scale, x_zero_point)
      require_per_tensor("y", y_scale, y_zero_point)
      shape = batch_matmul_shape(x, y, transpose_a, transpose_b)
      return Tensor(shape, accumulator_dtype(out_dtype))
    body: |
      dtype = accumulator_dtype(out_dtype)
      return ops.nn.batch_matmul(
          centred(x, x_zero_point, dtype), centred(y, y_zero_point, dtype),
          transpose_a=transpose_a, transpose_b=transpose_b,
      )
    examples:
      - call: qnn.batch_matmul(int8([[[2, 3]]]), int8([[[4], [5]]]), 1, -1, 0.5, 0.5)
        result: int32([[[17]]])
      - call: qnn.batch_matmul(int8[b, s, 64], int8[b, s, 64], 0, 0, 0.1, 0.1, transpose_b=True)
        result: int32[b, s, s]

  qnn.conv2d:
    family: qnn_product
    doc: >-
      `nn.conv2d` of quantized tensors, with their zero points taken off, so that padding stands
      for the real number zero. The result has the scale `input_scale * weight_scale` and the zero
      point 0. Its dtype is int16, int32 (the default) or int64, and wraps around on overflow.
    attrs: Conv2DAttrs
    rule: |
      shape = conv_shape(
          channels_first(data.shape, data_layout, 2), weight.shape, kernel_layout, groups, channels,
          kernel_size, strides, dilation, padding,
      )
      require_per_tensor("input", input_scale, input_zero_point)
      require_weight_quantization(shape[1], groups, weight_scale, weight_zero_point)
      layout = data_layout if out_layout == "" else out_layout
      return Tensor(from_channels_first(shape, layout), accumulator_dtype(out_dtype))
    body: |
      dtype = accumulator_dtype(out_dtype)
      image = centred(data, input_zero_point, dtype)
      sums = [
          ops.nn.conv2d(
              image, filters, strides=strides, padding=padding, dilation=dilation, groups=groups,
              channels=channels, kernel_size=kernel_size, data_layout=data_layout,
              kernel_layout=kernel_layout, out_layout=out_layout,
          )
          for filters in filter_terms(weight, weight_zero_point, dtype)
      ]
      layout = data_layout if out_layout == "" else out_layout
      return combined_terms(sums, weight_zero_point, layout)
    examples:
      - call: >-
          qnn.conv2d(uint8([[[[11, 12, 13]]]]), int8([[[[1, 2]]]]), 10, 0, 0.5, 0.1, padding=[0, 1])
        result: int32([[[[2, 5, 8, 3]]]])
      - call: >-
          qnn.conv2d(int8[n, 12, 12, 3], int8[3, 3, 3, 8], -3, 0, 0.02, float32[8],
          data_layout="NHWC", kernel_layout="HWIO")
        result: int32[n, 10, 10, 8]

  qnn.conv2d_transpose:
    family: qnn_product
    doc: >-
      `nn.conv2d_transpose` of quantized tensors, with their zero points taken off. The result has
      the scale `input_scale * weight_scale` and the zero point 0. Its dtype is int16, int32 (the
      default) or int64, and wraps around on overflow.
    attrs: Conv2DTransposeAttrs
    rule: |
      shape = conv_transpose_shape(
          channels_first(data.shape, data_layout, 2), weight.shape, kernel_layout, groups, channels,
          kernel_size, strides, dilation, padding, output_padding,
      )
      require_per_tensor("input", input_scale, input_zero_point)
      require_weight_quantization(shape[1], groups, weight_scale, weight_zero_point)
      layout = data_layout if out_layout == "" else out_layout
      return Tensor(from_channels_first(shape, layout), accumulator_dtype(out_dtype))
    body: |
      dtype = accumulator_dtype(out_dtype)
      image = centred(data, input_zero_point, dtype)
      sums = [
          ops.nn.conv2d_transpose(
              image, filters, strides=strides, padding=padding, output_padding=output_padding,
              dilation=dilation, groups=groups, channels=channels, kernel_size=kernel_size,
              data_layout=data_layout, kernel_layout=kernel_layout, out_layout=out_layout,
          )
          for filters in filter_terms(weight, weight_zero_point, dtype)
      ]
      layout = data_layout if out_layout == "" else out_layout
      return combined_terms(sums, weight_zero_point, layout)
    examples:
      - call: qnn.conv2d_transpose(uint8([[[[11, 12]]]]), int8([[[[1, 3]]]]), 10, 0, 0.5, 0.1)
        result: int32([[[[1, 5, 6]]]])
      - call: >-
          qnn.conv2d_transpose(int8[n, 4, 8, 8], int8[4, 3, 2, 2], 0, 0, 0.1, 0.1, strides=[2, 2])
        result: int32[n, 3, 16, 16]
