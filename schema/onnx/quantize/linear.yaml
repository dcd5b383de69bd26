# A real number is `(quantized - zero point) * scale`.

dtypes:
  quantized:
    - byte_integers
    - {dtype: [float8s], since: 19}
    - {dtype: [int16, uint16, int4, uint4], since: 21}
    - {dtype: [float4_e2m1fn], since: 23}
    - {dtype: [int2, uint2], since: 25}
    - {dtype: [float6_e2m3fn, float6_e3m2fn], since: 28}
  scale_floats: [float32, {dtype: [float16, bfloat16], since: 19}, {dtype: [float8_e8m0fnu], since: 24}]

groups:
  Granularity:
    axis: {type: int, default: 1, doc: "The axis along which the scales vary, if there are several."}
    block_size:
      type: int
      default: 0
      min: 0
      since: 21
      doc: If positive, how many neighbours along `axis` share a scale.

functions: |
  def is_single(tensor: Tensor) -> bool:
      return all(certainly(size == 1) for size in tensor.shape)

  def _require_granularity(x: Tensor, scale: Tensor, zero_point: Tensor | None, axis: int, block_size: int) -> bool:
      if is_single(scale):
          require_single("the zero point", zero_point)
      elif zero_point is not None and is_single(zero_point):
          require_single("the scale", scale)
      else:
          require_shape("the zero point", zero_point, scale.shape)
      if block_size > 0:
          blocks = ceil_div(x.shape[wrap_axis(axis, x.ndim)], block_size)
          # Named sizes may all be 1, and a single scale fits any x.
          if any(certainly(size != 1) for size in scale.shape):
              require_shape("the scale", scale, replace_dim(x.shape, axis, blocks))
      elif not is_single(scale):
          require_rank("the scale", scale, 1)
          require_stretches("the scale", scale, [x.shape[wrap_axis(axis, x.ndim)]])
      return True

  def _per_tensor_type(x: Tensor, scale: Tensor, zero_point: Tensor | None, dtype: DType) -> Tensor:
      require_single("the scale", scale)
      require_single("the zero point", zero_point)
      return Tensor(x.shape, dtype)

attrs:
  QuantizeLinearAttrs:
    doc: Options of onnx.QuantizeLinear.
    include: [Granularity]
    fields:
      saturate:
        type: bool
        default: true
        since: 19
        doc: Whether what is too large for a float8 becomes its largest number, or else infinity or NaN.
      output_dtype:
        type: dtype | None
        dtype: quantized
        default: null
        since: 21
        doc: The dtype of the result. The default is that of the zero point, or else uint8.
      precision:
        type: dtype | None
        dtype: all_floats
        default: null
        since: 23
        doc: The dtype in which to divide. The default is that of the scale.

  DequantizeLinearAttrs:
    doc: Options of onnx.DequantizeLinear.
    include: [Granularity]
    fields:
      output_dtype:
        type: dtype | None
        dtype: short_floats
        default: null
        since: 23
        doc: The dtype of the result. The default is that of the scale.

ops:
  onnx.QuantizeLinear:
    doc: |
      Divide by a scale, round, and add a zero point. A half is rounded to the even number, and the
      result is clamped to the range of its dtype.
    since: 10
    attrs: QuantizeLinearAttrs
    inputs:
      x: {dtype: [float32, int32, {dtype: [float16, bfloat16], since: 19}], doc: The real numbers.}
      y_scale:
        dtype: [scale_floats, {dtype: [int32], since: 19}]
        doc: &scale_doc One number, or one for each index along `axis`, or one for each block.
      y_zero_point: {dtype: quantized, optional: true, doc: "What stands for zero, in the shape of the scale."}
    outputs:
      y: {doc: The quantized numbers.}
    rule: |
      _require_granularity(x, y_scale, y_zero_point, axis, block_size)
      if output_dtype is not None:
          return Tensor(x.shape, require_dtype("y_zero_point", y_zero_point, output_dtype))
      return Tensor(x.shape, "uint8" if y_zero_point is None else y_zero_point.dtype)
    kernel: QuantizeLinear
    earlier:
      10:
        until: 13
        doc: Quantize with one scale and one zero point for the whole tensor.
        attrs: null
        rule: return _per_tensor_type(x, y_scale, y_zero_point, "uint8" if y_zero_point is None else y_zero_point.dtype)
        body: return ops.onnx.QuantizeLinear(x, y_scale, y_zero_point)
        downgrade: |
          if not is_single(y_scale) or output_dtype is not None or precision is not None:
              return None
          return ops.onnx.QuantizeLinear(x, y_scale, y_zero_point)
        examples:
          - call: onnx.QuantizeLinear([-9.0, 1.0, 3.0], 2.0, uint8(3))
            result: uint8([0, 3, 5])
    examples:
      - call: onnx.QuantizeLinear([-900.0, 1.0, 3.0], 2.0, int8(3))
        result: int8([-128, 3, 5])
      - call: onnx.QuantizeLinear([[1.0, 2.0, 3.0]], [[0.5, 1.5]], block_size=2, output_dtype="int4")
        result: int4([[2, 4, 2]])
      - call: onnx.QuantizeLinear(float32[n, 2, t], [0.25, 0.5], uint8([9, 128]))
        result: uint8[n, 2, t]
      - call: onnx.QuantizeLinear(float32[2, 3], [0.25, 0.5])
        error: does not broadcast

  onnx.DequantizeLinear:
    doc: Subtract a zero point, and multiply by a scale.
    since: 10
    attrs: DequantizeLinearAttrs
    traits: {dequantizes: true}
    inputs:
      x: {dtype: [quantized, int32], doc: The quantized numbers.}
      x_scale: {dtype: scale_floats, doc: *scale_doc}
      x_zero_point: {dtype: [quantized, int32], optional: true, doc: "What stands for zero, in the shape of the scale."}
    outputs:
      y: {doc: The real numbers.}
    rule: |
      _require_granularity(x, x_scale, x_zero_point, axis, block_size)
      require_dtype("x_zero_point", x_zero_point, x.dtype)
      if output_dtype is not None:
          return Tensor(x.shape, output_dtype)
      assert x_scale.dtype != "float8_e8m0fnu", "a scale of float8_e8m0fnu needs output_dtype"
      return Tensor(x.shape, x_scale.dtype)
    kernel: DequantizeLinear
    earlier:
      10:
        until: 13
        doc: Dequantize with one scale and one zero point for the whole tensor.
        attrs: null
        rule: |
          require_dtype("x_zero_point", x_zero_point, x.dtype)
          return _per_tensor_type(x, x_scale, x_zero_point, "float32")
        body: return ops.onnx.DequantizeLinear(x, x_scale, x_zero_point)
        downgrade: |
          if not is_single(x_scale) or output_dtype is not None:
              return None
          return ops.onnx.DequantizeLinear(x, x_scale, x_zero_point)
        examples:
          - call: onnx.DequantizeLinear(uint8([0, 3, 5]), 2.0, uint8(3))
            result: [-6.0, 0.0, 4.0]
    examples:
      - call: onnx.DequantizeLinear(int8([[0, 3], [5, -1]]), [2.0, 0.5], int8([3, 1]), axis=0)
        result: [[-6.0, 0.0], [2.0, -1.0]]
      - call: onnx.DequantizeLinear(int4([[1, 2, 3, -8]]), [[0.5, 2.0]], block_size=2)
        result: [[0.5, 1.0, 6.0, -16.0]]
      - call: onnx.DequantizeLinear(uint8[n, t], 0.25, uint8(128))
        result: float32[n, t]

  onnx.DynamicQuantizeLinear:
    doc: Quantize to uint8, with the scale and zero point that just cover the elements and zero.
    since: 11
    inputs:
      x: {dtype: float32, doc: The real numbers.}
    outputs:
      y: {doc: The quantized numbers.}
      y_scale: {doc: "Their scale, which is 1 if all are zero."}
      y_zero_point: {doc: Their zero point.}
    rule: return Tensor(x.shape, "uint8"), Tensor([], "float32"), Tensor([], "uint8")
    body: |
      zero = const(0.0)
      low = ops.onnx.Min([ops.onnx.ReduceMin(x, keepdims=False), zero])
      high = ops.onnx.Max([ops.onnx.ReduceMax(x, keepdims=False), zero])
      step = ops.onnx.Div(ops.onnx.Sub(high, low), const(255.0))
      scale = ops.onnx.Where(ops.onnx.Equal(high, low), const(1.0), step)
      zero_point = ops.onnx.QuantizeLinear(ops.onnx.Neg(low), scale)
      return ops.onnx.QuantizeLinear(x, scale, zero_point), scale, zero_point
    examples:
      - call: onnx.DynamicQuantizeLinear([-10.0, 0.0, 500.0])
        result: (uint8([0, 5, 255]), 2.0, uint8(5))
      - call: onnx.DynamicQuantizeLinear(float32[n, 4])
        result: (uint8[n, 4], float32[], uint8[])
