# A quantized integer q stands for the real number (q - zero_point) * scale.

functions: |
  def is_per_channel(parameter: Tensor) -> bool:
      return parameter.ndim == 1 and not (is_known(parameter.shape[0]) and parameter.shape[0] == 1)

  def require_per_channel(name: str, parameter: Tensor, channels: Dim) -> None:
      assert parameter.ndim <= 1, f"{name} must be a scalar or a vector, not {parameter.shape}"
      assert all(size == 1 or size == channels for size in parameter.shape), (
          f"{name} must hold one element, or {channels} for as many channels, not {parameter.shape}"
      )

  def require_quantization(
      side: str, data: Tensor, axis: int, scale: Tensor, zero_point: Tensor
  ) -> None:
      channels = 1 if data.ndim == 0 else data.shape[wrap_axis(axis, data.ndim)]
      require_per_channel(f"{side}_scale", scale, channels)
      require_per_channel(f"{side}_zero_point", zero_point, channels)

  def require_per_tensor(side: str, scale: Tensor, zero_point: Tensor) -> None:
      require_single(f"{side}_scale", scale)
      require_single(f"{side}_zero_point", zero_point)

  def require_quantized(dtype: DType) -> None:
      assert dtype in ["int8", "uint8", "int16", "uint16", "int32"], (
          f"out_dtype must be int8, uint8, int16, uint16 or int32, not {dtype}"
      )

attrs:
  QuantizeAttrs:
    doc: Options of qnn.quantize.
    fields:
      out_dtype:
        type: dtype
        doc: "Element type of the result: int8, uint8, int16, uint16 or int32."
      axis: &axis
        type: int
        default: -1
        doc: The channel axis, which a vector of scales or zero points runs along.
    check: require_quantized(out_dtype)

  DequantizeAttrs:
    doc: Options of the ops that turn quantized values into real ones.
    fields:
      out_dtype:
        type: dtype | None
        default: null
        doc: Element type of the result, float16 or float32. Null means float32.
      axis: *axis
    check: |
      assert out_dtype is None or out_dtype in ["float16", "float32"], (
          f"out_dtype must be float16 or float32, not {out_dtype}"
      )

  RequantizeAttrs:
    doc: Options of qnn.requantize.
    fields:
      axis: *axis
      rounding:
        type: enum
        choices:
          None: The same as `UPWARD`.
          UPWARD: To the nearest integer, with halves going up, so -1.5 becomes -1.
          TONEAREST: To the nearest integer, with halves going away from zero, so -1.5 becomes -2.
        default: None
        doc: How to round.
      compute_dtype:
        type: enum
        choices:
          None: The same as `int64`.
          int64: In fixed point, with 31 bits for the ratio of the scales.
          float32: In float32, rounding after the output's zero point is added.
          float64: In float64, rounding after the output's zero point is added.
        default: None
        doc: The arithmetic to rescale in.
      out_dtype:
        type: dtype | None
        default: null
        doc: >-
          Element type of the result: int8, uint8, int16, uint16 or int32. Null keeps the input's.

  QnnSimulatedQuantizeAttrs:
    doc: Options of qnn.simulated_quantize.
    fields:
      axis: *axis

families:
  qnn_conversion:
    support_level: 11
    traits: {TOpPattern: elemwise}

ops:
  qnn.quantize:
    family: qnn_conversion
    doc: >-
      Turn real numbers into quantized ones: `round(data / output_scale) + output_zero_point`,
      computed in float32 and limited to the range of `out_dtype`. Halves round away from zero, and
      NaN becomes the zero point. A scale that is zero or not finite is an error.
    attrs: QuantizeAttrs
    inputs:
      data: {dtype: float, doc: The real numbers.}
      output_scale: &scales
        dtype: [float32]
        doc: "The real size of one step: one value, or one per channel."
      output_zero_point: &zero_points
        dtype: [int32]
        doc: "The integer that stands for zero: one value, or one per channel."
    rule: |
      require_quantization("output", data, axis, output_scale, output_zero_point)
      return Tensor(data.shape, out_dtype)
    kernel: Quantize
    examples:
      - call: qnn.quantize([-1.0, 0.25, 2.0, 500.0], 0.5, 10, out_dtype="uint8")
        result: uint8([8, 11, 14, 255])
      - call: qnn.quantize([[1.0, 2.0], [1.0, 2.0]], [0.5, 0.1], 0, out_dtype="int8", axis=0)
        result: int8([[2, 4], [10, 20]])
      - call: qnn.quantize(float32[n, 3], float32[4], int32[], out_dtype="int8")
        error: output_scale must hold one element, or 3

  qnn.dequantize:
    family: qnn_conversion
    doc: >-
      Turn quantized values into real ones: `(data - input_zero_point) * input_scale`, computed in
      float32. A float16 result is limited to that dtype's finite range.
    attrs: DequantizeAttrs
    traits: {dequantizes: true}
    inputs:
      data: {dtype: [int8, uint8, int16, uint16, int32], doc: The quantized values.}
      input_scale: *scales
      input_zero_point: *zero_points
    rule: |
      # With no vector to run along it, the axis is free to be anything.
      per_channel = is_per_channel(input_scale) or is_per_channel(input_zero_point)
      require_quantization("input", data, axis if per_channel else 0, input_scale, input_zero_point)
      return Tensor(data.shape, dtype_or(out_dtype, "float32"))
    kernel: Dequantize
    examples:
      - call: qnn.dequantize(uint8([8, 10, 255]), 0.5, 10)
        result: [-1.0, 0.0, 122.5]
      - call: qnn.dequantize(int8[n, 16], float32[16], int32[16], out_dtype="float16")
        result: float16[n, 16]

  qnn.requantize:
    family: qnn_conversion
    doc: >-
      Express quantized values in another scale and zero point:
      `(data - input_zero_point) * input_scale / output_scale + output_zero_point`, rounded and
      limited to the range of `out_dtype`. A scale that is not finite, or an output scale of zero,
      is an error.
    attrs: RequantizeAttrs
    inputs:
      data: {dtype: [signed, uint8, uint16], doc: The quantized values.}
      input_scale: *scales
      input_zero_point: *zero_points
      output_scale: {dtype: [float32], doc: "The scale of the result, one value."}
      output_zero_point: {dtype: [int32], doc: "The zero point of the result, one value."}
    rule: |
      require_quantization("input", data, axis, input_scale, input_zero_point)
      require_per_tensor("output", output_scale, output_zero_point)
      dtype = dtype_or(out_dtype, data.dtype)
      require_quantized(dtype)
      return Tensor(data.shape, dtype)
    kernel: Requantize
    examples:
      - call: qnn.requantize([-6, 6, 4000], 0.25, 0, 1.0, 0, out_dtype="int8")
        result: int8([-1, 2, 127])
      - call: qnn.requantize([-6, 6], 0.25, 0, 1.0, 100, rounding="TONEAREST", out_dtype="uint8")
        result: uint8([98, 102])

  qnn.simulated_quantize:
    family: qnn_conversion
    doc: >-
      `qnn.quantize` with the dtype chosen when the program runs, and the result kept as float32.
      It lets a tuner try several dtypes on one compiled program.
    attrs: QnnSimulatedQuantizeAttrs
    inputs:
      data: {dtype: [float32], doc: The real numbers.}
      out_dtype: &code
        dtype: [int32]
        doc: >-
          One code for the quantized dtype: 1 for int8, 2 for uint8 and 3 for int32. With any other,
          such as 0, the data passes through unchanged.
      output_scale: *scales
      output_zero_point: *zero_points
    rule: |
      require_single("out_dtype", out_dtype)
      require_quantization("output", data, axis, output_scale, output_zero_point)
      return Tensor(data.shape, data.dtype)
    body: |
      code = ops.reshape(out_dtype, newshape=[])
      dtypes: list[DType] = ["int8", "uint8", "int32"]
      result = data
      for i, dtype in enumerate(dtypes):
          steps = ops.qnn.quantize(
              data, output_scale, output_zero_point, out_dtype=dtype, axis=axis
          )
          chosen = ops.equal(code, const(i + 1, "int32"))
          result = ops.where(chosen, ops.cast_like(steps, data), result)
      return result
    examples:
      - call: qnn.simulated_quantize([-3.0, 1.2, 90.0], 1, 0.5, 0)
        result: [-6.0, 2.0, 127.0]
      - call: qnn.simulated_quantize([-3.0, 1.2, 90.0], 2, 0.5, 0)
        result: [0.0, 2.0, 180.0]
      - call: qnn.simulated_quantize([-3.0, 1.2, 90.0], 0, 0.5, 0)
        result: [-3.0, 1.2, 90.0]
      - call: qnn.simulated_quantize(float32[n, 4], int32[2], float32[4], int32[4])
        error: out_dtype must hold one element

  qnn.simulated_dequantize:
    family: qnn_conversion
    doc: >-
      Undo `qnn.simulated_quantize`: compute `(data - input_zero_point) * input_scale` on quantized
      values that are held as float32.
    attrs: DequantizeAttrs
    unused: [out_dtype]
    inputs:
      data: {dtype: [float32], doc: The quantized values.}
      in_dtype: *code
      input_scale: *scales
      input_zero_point: *zero_points
    rule: |
      require_single("in_dtype", in_dtype)
      require_quantization("input", data, axis, input_scale, input_zero_point)
      return Tensor(data.shape, data.dtype)
    body: |
      shape = [-1 if i == wrap_axis(axis, data.ndim) else 1 for i in range(data.ndim)]
      zero_points = ops.reshape(ops.cast_like(input_zero_point, data), newshape=shape)
      real = ops.multiply(ops.subtract(data, zero_points), ops.reshape(input_scale, newshape=shape))
      code = ops.reshape(in_dtype, newshape=[])
      return ops.where(ops.equal(code, ops.clip(code, a_min=1, a_max=3)), real, data)
    examples:
      - call: qnn.simulated_dequantize([[4.0, 6.0], [4.0, 6.0]], 2, [0.5, 2.0], 4, axis=0)
        result: [[0.0, 1.0], [0.0, 4.0]]
      - call: qnn.simulated_dequantize([4.0, 6.0], 0, 0.5, 4)
        result: [4.0, 6.0]
      - call: qnn.simulated_dequantize(float32[n, 8], int32[], float32[8], int32[1])
        result: float32[n, 8]
