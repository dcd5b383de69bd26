attrs:
  CastAttrs:
    doc: Options of the ops that change a tensor's dtype.
    fields:
      dtype: {type: dtype, doc: Element type of the result.}

ops:
  cast:
    family: unary
    doc: |
      Convert each element to another dtype.

      - To a float, it rounds to the nearest value, with ties to even. What is too large becomes
        infinite, or NaN in a dtype that has no infinity.
      - From a float to an integer, it rounds toward zero. What is out of range becomes the
        nearest end of the range, and NaN becomes 0.
      - Between integers, it keeps the low bits.
      - To bool, everything but zero is true.
    attrs: CastAttrs
    support_level: 3
    rule: return Tensor(data.shape, dtype)
    elements: return real_elements(data)
    kernel: Cast
    examples:
      - call: cast([-1.9, 2.9, 1000.0, nan], dtype="int8")
        result: int8([-1, 2, 127, 0])
      - call: cast([255, 256, -1], dtype="uint8")
        result: uint8([255, 0, 255])
      - call: cast(float32[n, 8], dtype="bfloat16")
        result: bfloat16[n, 8]

  cast_like:
    family: unary
    doc: Convert each element to the dtype of another tensor, as `cast` does.
    inputs:
      data: {doc: The tensor to convert.}
      dtype_like: {doc: Gives the dtype. Its shape and values do not matter.}
    support_level: 3
    rule: return Tensor(data.shape, dtype_like.dtype)
    elements: return real_elements(data)
    kernel: CastLike
    examples:
      - call: cast_like([1.5, -2.5], int64([7]))
        result: int64([1, -2])
