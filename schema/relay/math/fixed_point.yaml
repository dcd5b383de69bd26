attrs:
  FixedPointMultiplyAttrs:
    doc: Options of fixed_point_multiply.
    fields:
      multiplier:
        type: int32
        doc: The factor's fraction, with 31 bits after the point, so `2**30` stands for a half.
      shift:
        type: int32
        min: -62
        max: 62
        doc: The factor's power of two. A negative one makes it smaller.

  FixedPointMultiplyPerAxisAttrs:
    doc: Options of fixed_point_multiply_per_axis.
    fields:
      is_lshift_required:
        type: bool
        default: false
        doc: Apply `left_shift`. Otherwise it counts as zero.
      is_rshift_required:
        type: bool
        default: false
        doc: Tells a back end that some right shift is not zero. It never changes the result.
      axes:
        type: list[int]
        doc: The axes of the data that the factors run along. Negative ones count from the end.

ops:
  fixed_point_multiply:
    family: unary
    doc: >-
      Multiply integers by the fraction `multiplier * 2**(shift - 31)`, with no floating point, as
      quantized networks do. The exact product is rounded to the nearest integer, halves upward,
      and limited to the dtype's range.
    attrs: FixedPointMultiplyAttrs
    inputs:
      data: &integers
        dtype: [signed, uint8, uint16, uint32]
        doc: The integers to scale.
    support_level: 10
    kernel: FixedPointMultiply
    examples:
      - doc: Multiply by 1/4.
        call: fixed_point_multiply([100, 6, -6], multiplier=1073741824, shift=-1)
        result: [25, 2, -1]

  fixed_point_multiply_per_axis:
    doc: >-
      `fixed_point_multiply` with a factor for each channel:
      `fp_multiplier * 2**(left_shift - right_shift - 31)`. A shift outside 0 to 62 is an error.
    attrs: FixedPointMultiplyPerAxisAttrs
    inputs:
      data: *integers
      fp_multiplier:
        dtype: [int32]
        doc: Each factor's fraction. Its shape is the sizes of `data` along `axes`, in that order.
      left_shift: {dtype: [int32], doc: "Each factor's left shift, in the same shape."}
      right_shift: {dtype: [int32], doc: "Each factor's right shift, in the same shape."}
    support_level: 10
    traits: {TOpPattern: broadcast}
    rule: |
      channels = [data.shape[axis] for axis in wrap_axes(axes, data.ndim)]
      expect(fp_multiplier, Tensor(channels, "int32"))
      expect(left_shift, Tensor(channels, "int32"))
      expect(right_shift, Tensor(channels, "int32"))
      return Tensor(data.shape, data.dtype)
    kernel: FixedPointMultiplyPerAxis
    examples:
      - doc: Multiply the first column by 2 and the second by 3/8.
        call: >-
          fixed_point_multiply_per_axis([[10, 80], [-3, 4]], [1073741824, 1610612736], [2, 0],
          [0, 1], axes=[1], is_lshift_required=True, is_rshift_required=True)
        result: [[20, 30], [-6, 2]]
      - call: fixed_point_multiply_per_axis(int32[n, 8, 5], int32[8], int32[8], int32[8], axes=[1])
        result: int32[n, 8, 5]
      - call: fixed_point_multiply_per_axis(int32[2, 8], int32[8], int32[2], int32[8], axes=[1])
        error: left_shift
