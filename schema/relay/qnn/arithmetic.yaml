functions: |
  def operand_axis(operand: Tensor, axis: int) -> int:
      # Counted from the end, so that it also holds for the broadcast result.
      return -1 if operand.ndim <= 1 else wrap_axis(axis, operand.ndim) - operand.ndim

  def qnn_operands(lhs: Tensor, rhs: Tensor, scale: Tensor, zero_point: Tensor) -> Tensor:
      require_per_tensor("output", scale, zero_point)
      return broadcast_operands(lhs, rhs)

  def steps_of(step: Tensor, data: Tensor, scale: Tensor, zero_point: Tensor, axis: int) -> Tensor:
      # The real values of `data`, as int32 multiples of `step`.
      return ops.qnn.requantize(
          data, scale, zero_point, step, const(0, "int32"),
          axis=operand_axis(data, axis), out_dtype="int32",
      )

  def from_steps(steps: Tensor, scale: Tensor, zero_point: Tensor, dtype: DType) -> Tensor:
      step = ops.reshape(scale, newshape=[])
      return ops.qnn.requantize(steps, step, const(0, "int32"), step, zero_point, out_dtype=dtype)

attrs:
  BroadcastAttrs:
    doc: Options of the arithmetic on two quantized tensors.
    fields:
      lhs_axis:
        type: int
        default: -1
        doc: The axis of `lhs` that a vector of scales or zero points runs along.
      rhs_axis: {type: int, default: -1, doc: The same for `rhs`.}

families:
  qnn_binary:
    attrs: BroadcastAttrs
    inputs:
      lhs:
        dtype: &quantized [int8, uint8, int16, uint16, int32]
        like: rhs
        doc: The left operand.
      rhs:
        dtype: *quantized
        like: lhs
        doc: The right operand, of the same dtype. The two shapes broadcast, as in NumPy.
      lhs_scale: {dtype: [float32], doc: "The scale of `lhs`: one value, or one per channel."}
      lhs_zero_point: {dtype: [int32], doc: "Its zero point: one value, or one per channel."}
      rhs_scale: {dtype: [float32], doc: "The scale of `rhs`: one value, or one per channel."}
      rhs_zero_point: {dtype: [int32], doc: "Its zero point: one value, or one per channel."}
      output_scale: {dtype: [float32], doc: "The scale of the result, one value."}
      output_zero_point: {dtype: [int32], doc: "The zero point of the result, one value."}
    support_level: 11
    traits: {TOpPattern: broadcast}
    rule: |
      require_quantization("lhs", lhs, operand_axis(lhs, lhs_axis), lhs_scale, lhs_zero_point)
      require_quantization("rhs", rhs, operand_axis(rhs, rhs_axis), rhs_scale, rhs_zero_point)
      return qnn_operands(lhs, rhs, output_scale, output_zero_point)

ops:
  qnn.add:
    family: qnn_binary
    doc: >-
      Add two quantized tensors. Each is first rounded to the output's scale, as `qnn.requantize`
      does. The result has their dtype, and is limited to its range.
    body: |
      left = steps_of(output_scale, lhs, lhs_scale, lhs_zero_point, lhs_axis)
      right = steps_of(output_scale, rhs, rhs_scale, rhs_zero_point, rhs_axis)
      total = ops.add(ops.cast(left, dtype="int64"), ops.cast(right, dtype="int64"))
      return from_steps(total, output_scale, output_zero_point, lhs.dtype)
    examples:
      - doc: In real numbers, [1, 120] + [3, 20], where the result ends at 125.
        call: qnn.add(uint8([12, 250]), uint8([3, 20]), 0.5, 10, 1.0, 0, 0.5, 5)
        result: [13, 255]
      - call: qnn.add(int8[n, 4], int8[4], float32[4], 0, 0.5, 0, 0.5, 0)
        result: int8[n, 4]

  qnn.subtract:
    family: qnn_binary
    doc: >-
      Subtract one quantized tensor from another. Each is first rounded to the output's scale, as
      `qnn.requantize` does. The result has their dtype, and is limited to its range.
    body: |
      left = steps_of(output_scale, lhs, lhs_scale, lhs_zero_point, lhs_axis)
      right = steps_of(output_scale, rhs, rhs_scale, rhs_zero_point, rhs_axis)
      total = ops.subtract(ops.cast(left, dtype="int64"), ops.cast(right, dtype="int64"))
      return from_steps(total, output_scale, output_zero_point, lhs.dtype)
    examples:
      - doc: In real numbers, [1, 120] - [3, 20].
        call: qnn.subtract(uint8([12, 250]), uint8([3, 20]), 0.5, 10, 1.0, 0, 0.5, 5)
        result: [1, 205]

  qnn.mul:
    family: qnn_binary
    doc: >-
      Multiply two quantized tensors, element by element, and round the product as
      `qnn.requantize` does. The result has their dtype, and is limited to its range. If both have
      a scale per channel, their channel axes must line up.
    rule: |
      left_axis = operand_axis(lhs, lhs_axis)
      right_axis = operand_axis(rhs, rhs_axis)
      require_quantization("lhs", lhs, left_axis, lhs_scale, lhs_zero_point)
      require_quantization("rhs", rhs, right_axis, rhs_scale, rhs_zero_point)
      if is_per_channel(lhs_scale) and is_per_channel(rhs_scale):
          assert left_axis == right_axis, (
              f"lhs_axis {lhs_axis} and rhs_axis {rhs_axis} do not line up"
          )
      return qnn_operands(lhs, rhs, output_scale, output_zero_point)
    body: |
      one = const(1.0, "float32")
      left = ops.cast(steps_of(one, lhs, one, lhs_zero_point, lhs_axis), dtype="int64")
      right = ops.cast(steps_of(one, rhs, one, rhs_zero_point, rhs_axis), dtype="int64")
      axis = operand_axis(rhs, rhs_axis)
      if is_per_channel(lhs_scale):
          axis = operand_axis(lhs, lhs_axis)
      return ops.qnn.requantize(
          ops.multiply(left, right), ops.multiply(lhs_scale, rhs_scale), const(0, "int32"),
          output_scale, output_zero_point, axis=axis, out_dtype=lhs.dtype,
      )
    examples:
      - doc: In real numbers, [1.5, -2] * [4, 3].
        call: qnn.mul(int8([3, -4]), int8([5, 4]), 0.5, 0, 1.0, 1, 0.25, 0)
        result: [24, -24]
