functions: |
  # How the smallest floats round depends on the fields.
  def cast_elements(tensor: Tensor, target: DType) -> list[Real] | None:
      return None if target.kind == "float" and target.bits <= 8 else real_elements(tensor)

dtypes:
  castable:
    - floats_13
    - integer
    - bool
    - {dtype: [string], since: 9}
    - {dtype: [float8s], since: 19}
    - compact
  cast_28: [castable, {dtype: [float6_e2m3fn, float6_e3m2fn], since: 28}]
  plain_bits: [all_floats, integer, bool, complex64, complex128, float8s, compact]

groups:
  Rounding:
    saturate:
      type: bool
      default: true
      since: 19
      doc: >-
        For an 8-bit float, turn what is out of range into the nearest finite value, instead of
        infinity or NaN.
    round_mode:
      type: enum
      choices:
        up: Away from zero.
        down: Toward zero.
        nearest: "To the nearest, and up at a tie."
      default: up
      since: 24
      doc: How to reach a power of two, for `float8_e8m0fnu`.

attrs:
  CastAttrs:
    doc: Options of onnx.Cast.
    fields:
      to: {type: dtype, dtype: cast_28, doc: The dtype of the result.}
    include: [Rounding]

  CastLikeAttrs:
    doc: Options of onnx.CastLike.
    include: [Rounding]

  BitCastAttrs:
    doc: Options of onnx.BitCast.
    fields:
      to: {type: dtype, dtype: plain_bits, doc: "The dtype of the result, which has as many bits."}

ops:
  onnx.Cast:
    doc: |
      Convert each element to another dtype. Floats round to the nearest float, or toward zero to
      an integer. An integer keeps the low bits of another, and anything but zero is true.

      ONNX leaves open what becomes of a float that an integer cannot hold. Here it becomes the
      nearest that can be held, but 0 if it is NaN or the integer has 2 or 4 bits.
    attrs: CastAttrs
    inputs:
      input: {dtype: cast_28, doc: The tensor to convert.}
    outputs:
      output: {doc: "The result, of the same shape."}
    rule: return Tensor(input.shape, to)
    elements: return cast_elements(input, to)
    kernel: Cast
    examples:
      - call: onnx.Cast([1.9, -1.9], to="int64")
        result: int64([1, -1])
      - call: onnx.Cast([1000.0, 0.3], to="float8_e4m3fn")
        result: float8_e4m3fn([448.0, 0.3125])

  onnx.CastLike:
    doc: Convert each element to the dtype of another tensor, as onnx.Cast does.
    since: 15
    attrs: CastLikeAttrs
    inputs:
      input: {dtype: castable, doc: The tensor to convert.}
      target_type: {dtype: castable, doc: A tensor of which only the dtype matters.}
    outputs:
      output: {doc: "The result, in the shape of `input`."}
    rule: return Tensor(input.shape, target_type.dtype)
    elements: return cast_elements(input, target_type.dtype)
    body: |
      return ops.onnx.Cast(input, to=target_type.dtype, saturate=saturate, round_mode=round_mode)
    examples:
      - call: onnx.CastLike([1, 2], [0.5])
        result: float32([1.0, 2.0])

  onnx.BitCast:
    doc: Read the bits of each element as another dtype of the same width.
    since: 26
    attrs: BitCastAttrs
    inputs:
      input: {dtype: plain_bits, doc: The tensor to read.}
    outputs:
      output: {doc: "The result, of the same shape."}
    rule: |
      assert to.bits == input.dtype.bits, f"{input.dtype} and {to} differ in width"
      return Tensor(input.shape, to)
    kernel: BitCast
    examples:
      - call: onnx.BitCast([1.0, -2.0], to="int32")
        result: [1065353216, -1073741824]
      - call: onnx.BitCast(float32[2], to="int64")
        error: differ in width
