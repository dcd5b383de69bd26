# Ops that dequantize their input, compute in float32 and quantize the result.

functions: |
  def real_values(data: Tensor, scale: Tensor, zero_point: Tensor) -> Tensor:
      return ops.qnn.dequantize(
          data, ops.reshape(scale, newshape=[]), ops.reshape(zero_point, newshape=[])
      )

  def quantized_like(data: Tensor, real: Tensor, scale: Tensor, zero_point: Tensor) -> Tensor:
      return ops.qnn.quantize(
          real, ops.reshape(scale, newshape=[]), ops.reshape(zero_point, newshape=[]),
          out_dtype=data.dtype,
      )

families:
  qnn_unary:
    inputs:
      data: {dtype: [int8, uint8, int16, uint16], doc: The quantized values.}
      input_scale: {dtype: [float32], doc: "The scale of `data`, one value."}
      input_zero_point: {dtype: [int32], doc: "The zero point of `data`, one value."}
      output_scale: {dtype: [float32], doc: "The scale of the result, one value."}
      output_zero_point: {dtype: [int32], doc: "The zero point of the result, one value."}
    support_level: 11
    traits: {TOpPattern: elemwise}
    rule: |
      require_per_tensor("input", input_scale, input_zero_point)
      require_per_tensor("output", output_scale, output_zero_point)
      return Tensor(data.shape, data.dtype)

ops:
  qnn.abs:
    family: qnn_unary
    doc: >-
      The magnitude of quantized values, computed in float32 and quantized to the input's dtype as
      `qnn.quantize` does.
    body: |
      real = ops.abs(real_values(data, input_scale, input_zero_point))
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.abs(int8([-128, 0, 14]), 0.5, 4, 0.5, 0)
        result: [127, 4, 10]
      - call: qnn.abs(uint8[n, 16], float32[], int32[], float32[], int32[])
        result: uint8[n, 16]
      - call: qnn.abs(int8[4], float32[4], int32[], float32[], int32[])
        error: input_scale must hold one element

  qnn.sqrt:
    family: qnn_unary
    doc: >-
      The square root of quantized values, computed in float32 and quantized to the input's dtype
      as `qnn.quantize` does.
    body: |
      real = ops.sqrt(real_values(data, input_scale, input_zero_point))
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.sqrt(uint8([0, 8, 200]), 0.5, 0, 0.1, 0)
        result: [0, 20, 100]
      - call: qnn.sqrt(uint8[n, 16], float32[], int32[], float32[], int32[])
        result: uint8[n, 16]
      - call: qnn.sqrt(int8[4], float32[4], int32[], float32[], int32[])
        error: input_scale must hold one element

  qnn.rsqrt:
    family: qnn_unary
    doc: >-
      One over the square root of quantized values, computed in float32 and quantized to the
      input's dtype as `qnn.quantize` does.
    body: |
      real = ops.rsqrt(real_values(data, input_scale, input_zero_point))
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.rsqrt(uint8([0, 1, 16]), 0.25, 0, 0.125, 0)
        result: [255, 16, 4]

  qnn.exp:
    family: qnn_unary
    doc: >-
      The exponential of quantized values, computed in float32 and quantized to the input's dtype
      as `qnn.quantize` does.
    body: |
      real = ops.exp(real_values(data, input_scale, input_zero_point))
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.exp(int8([-10, 0, 10]), 0.1, 0, 0.05, 0)
        result: [7, 20, 54]

  qnn.log:
    family: qnn_unary
    doc: >-
      The natural logarithm of quantized values, computed in float32 and quantized to the input's
      dtype as `qnn.quantize` does.
    body: |
      real = ops.log(real_values(data, input_scale, input_zero_point))
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.log(uint8([0, 10, 100]), 0.1, 0, 0.1, 128)
        result: [0, 128, 151]
      - call: qnn.log(uint8[n, 16], float32[], int32[], float32[], int32[])
        result: uint8[n, 16]
      - call: qnn.log(int8[4], float32[4], int32[], float32[], int32[])
        error: input_scale must hold one element

  qnn.erf:
    family: qnn_unary
    doc: >-
      Gauss's error function of quantized values, computed in float32 and quantized to the input's
      dtype as `qnn.quantize` does.
    body: |
      real = ops.erf(real_values(data, input_scale, input_zero_point))
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.erf(int8([-10, 0, 5]), 0.1, 0, 0.01, 0)
        result: [-84, 0, 52]

  qnn.sigmoid:
    family: qnn_unary
    doc: >-
      The logistic function of quantized values, computed in float32 and quantized to the input's
      dtype as `qnn.quantize` does.
    body: |
      real = ops.sigmoid(real_values(data, input_scale, input_zero_point))
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.sigmoid(int8([-20, 0, 20]), 0.1, 0, 0.01, 0)
        result: [12, 50, 88]

  qnn.tanh:
    family: qnn_unary
    doc: >-
      The hyperbolic tangent of quantized values, computed in float32 and quantized to the input's
      dtype as `qnn.quantize` does.
    body: |
      real = ops.tanh(real_values(data, input_scale, input_zero_point))
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.tanh(int8([-10, 0, 5]), 0.1, 0, 0.01, 0)
        result: [-76, 0, 46]

  qnn.hardswish:
    family: qnn_unary
    doc: >-
      The activation `x * clip(x + 3, 0, 6) / 6` of quantized values, computed in float32 and
      quantized to the input's dtype as `qnn.quantize` does.
    body: |
      x = real_values(data, input_scale, input_zero_point)
      gate = ops.clip(ops.add(x, const(3.0, "float32")), a_min=0, a_max=6)
      real = ops.divide(ops.multiply(x, gate), const(6.0, "float32"))
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.hardswish(int8([-40, -10, 10, 40]), 0.1, 0, 0.1, 0)
        result: [0, -3, 7, 40]

  qnn.leaky_relu:
    family: qnn_unary
    doc: >-
      `nn.leaky_relu` of quantized values, computed in float32 and quantized to the input's dtype
      as `qnn.quantize` does.
    attrs: LeakyReluAttrs
    body: |
      real = ops.nn.leaky_relu(real_values(data, input_scale, input_zero_point), alpha=alpha)
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.leaky_relu(uint8([88, 128, 168]), 0.5, 128, 0.5, 128, alpha=0.25)
        result: [118, 128, 168]

  qnn.softmax:
    family: qnn_unary
    doc: >-
      `nn.softmax` of quantized values, computed in float32 and quantized to the input's dtype as
      `qnn.quantize` does.
    attrs: SoftmaxAttrs
    traits: {TOpPattern: opaque}
    rule: |
      require_per_tensor("input", input_scale, input_zero_point)
      require_per_tensor("output", output_scale, output_zero_point)
      wrap_axis(axis, data.ndim)
      return Tensor(data.shape, data.dtype)
    body: |
      real = ops.nn.softmax(real_values(data, input_scale, input_zero_point), axis=axis)
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: qnn.softmax(int8([[0, 11], [7, 7]]), 0.1, 0, 0.00390625, -128)
        result: [[-64, 64], [0, 0]]
      - call: qnn.softmax(int8[batch, 10], float32[], int32[], float32[], int32[])
        result: int8[batch, 10]
      - call: qnn.softmax(int8[2, 10], 0.1, 0, 0.1, 0, axis=2)
        error: axis

  qnn.avg_pool2d:
    family: qnn_unary
    doc: >-
      `nn.avg_pool2d` of quantized values, computed in float32 and quantized to the input's dtype
      as `qnn.quantize` does. Padding stands for the real number zero.
    attrs: AvgPool2DAttrs
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      require_per_tensor("input", input_scale, input_zero_point)
      require_per_tensor("output", output_scale, output_zero_point)
      shape = pool_shape(
          data.shape, layout, out_layout, pool_size, strides, dilation, padding, ceil_mode
      )
      return Tensor(shape, data.dtype)
    body: |
      real = ops.nn.avg_pool2d(
          real_values(data, input_scale, input_zero_point),
          pool_size=pool_size, strides=strides, dilation=dilation, padding=padding, layout=layout,
          out_layout=out_layout, ceil_mode=ceil_mode, count_include_pad=count_include_pad,
      )
      return quantized_like(data, real, output_scale, output_zero_point)
    examples:
      - call: >-
          qnn.avg_pool2d(uint8([[[[10, 12, 30], [14, 16, 30]]]]), 1.0, 10, 0.5, 0, pool_size=[2, 2])
        result: [[[[6, 24]]]]
      - call: >-
          qnn.avg_pool2d(int8[n, 14, 14, 32], 0.1, 0, 0.1, 0, pool_size=[2, 2], strides=[2, 2],
          layout="NHWC")
        result: int8[n, 7, 7, 32]
      - call: qnn.avg_pool2d(int8[1, 1, 2, 2], 0.1, 0, 0.1, 0, pool_size=[3, 3])
        error: does not fit
