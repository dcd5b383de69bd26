ops:
  qnn.concatenate:
    doc: >-
      Join quantized tensors along an axis, after bringing each to the output's scale and zero
      point as `qnn.requantize` does.
    attrs: ConcatenateAttrs
    inputs:
      data:
        tuple: true
        dtype: [int8, uint8, int16, uint16, int32]
        doc: The tensors to join. They have one dtype, and shapes that differ only along the axis.
      input_scales: {tuple: true, dtype: [float32], doc: One scale for each tensor.}
      input_zero_points: {tuple: true, dtype: [int32], doc: One zero point for each tensor.}
      output_scale: {dtype: [float32], doc: "The scale of the result, one value."}
      output_zero_point: {dtype: [int32], doc: "The zero point of the result, one value."}
    support_level: 11
    traits: {TOpPattern: injective}
    rule: |
      assert len(input_scales) == len(data) and len(input_zero_points) == len(data), (
          f"{len(data)} tensors need as many scales and zero points, "
          f"not {len(input_scales)} and {len(input_zero_points)}"
      )
      for scale, zero_point in zip(input_scales, input_zero_points):
          require_per_channel("each of input_scales", scale, 1)
          require_per_channel("each of input_zero_points", zero_point, 1)
      require_per_tensor("output", output_scale, output_zero_point)
      return concatenated(data, axis)
    body: |
      parts = [
          ops.qnn.requantize(part, scale, zero_point, output_scale, output_zero_point)
          for part, scale, zero_point in zip(data, input_scales, input_zero_points)
      ]
      return ops.concatenate(parts, axis=axis)
    examples:
      - call: qnn.concatenate((int8([1, 2]), int8([9])), (1.0, 0.5), (0, 1), 0.5, 0)
        result: [2, 4, 8]
      - call: qnn.concatenate((uint8[n, 3], uint8[n, 5]), (0.1, 0.2), (0, 0), 0.2, 0, axis=1)
        result: uint8[n, 8]
