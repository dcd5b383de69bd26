functions: |
  def _given(name: str, dims: list[Dim]) -> list[Dim]:
      assert not any(dim is UNKNOWN for dim in dims), f"{name} must not hold an unknown size"
      return dims

  def given_shape(shape: list[Dim] | None) -> list[Dim]:
      assert shape is not None, "shape must be given"
      return _given("shape", shape)

  def dtype_or(dtype: DType | None, fallback: DType) -> DType:
      return fallback if dtype is None else dtype

attrs:
  InitOpAttrs:
    doc: The shape and element type of a tensor that an op builds.
    fields:
      shape:
        type: list[dim] | None
        default: null
        min: 0
        from_int: 1
        doc: Shape of the result.
      dtype:
        type: dtype | None
        default: null
        doc: Element type of the result. Null takes the fill value's, or float32 if there is none.

  ArangeAttrs:
    doc: Options of `arange`. Relay's files repeat the three inputs here; the op reads its inputs.
    fields:
      start: {type: expr | None, default: null, doc: A copy of the `start` input.}
      stop: {type: expr | None, default: null, doc: A copy of the `stop` input.}
      step: {type: expr | None, default: null, doc: A copy of the `step` input.}
      dtype:
        type: dtype | None
        default: null
        doc: Element type of the inputs and the result. Null takes that of `start`.

families:
  constant_fill:
    attrs: InitOpAttrs
    support_level: 3
    traits: {TOpPattern: elemwise}
    rule: |
      return Tensor(given_shape(shape), dtype_or(dtype, "float32"))

  constant_fill_like:
    inputs:
      data: {doc: The tensor whose shape and dtype to take. Its elements are not read.}
    support_level: 4
    traits: {TOpPattern: elemwise}
    rule: |
      return data

ops:
  zeros:
    family: constant_fill
    doc: Make a tensor of zeros.
    kernel: Zeros
    examples:
      - call: zeros(shape=[2, 3], dtype="int32")
        result: [[0, 0, 0], [0, 0, 0]]
      - call: zeros(shape=[4])
        result: float32[4]
      - call: zeros(dtype="int8")
        error: shape must be given

  ones:
    family: constant_fill
    doc: Make a tensor of ones.
    kernel: Ones
    examples:
      - call: ones(shape=[2, 2], dtype="int32")
        result: [[1, 1], [1, 1]]
      - call: ones(shape=[], dtype="float16")
        result: float16[]

  zeros_like:
    family: constant_fill_like
    doc: Make a tensor of zeros with the type of another.
    kernel: ZerosLike
    examples:
      - call: zeros_like([[1, 2], [3, 4]])
        result: [[0, 0], [0, 0]]
      - call: zeros_like(float32[n, 3])
        result: float32[n, 3]

  ones_like:
    family: constant_fill_like
    doc: Make a tensor of ones with the type of another.
    kernel: OnesLike
    examples:
      - call: ones_like([2.5, 0.0, -1.0])
        result: [1.0, 1.0, 1.0]
      - call: ones_like(int8[n, 3])
        result: int8[n, 3]

  full:
    doc: Make a tensor whose elements all have one value.
    attrs: InitOpAttrs
    inputs:
      fill_value:
        like: dtype
        doc: A scalar, which is converted to the result's dtype as `cast` does.
    support_level: 3
    traits: {TOpPattern: elemwise}
    rule: |
      require_rank("fill_value", fill_value, 0)
      return Tensor(given_shape(shape), dtype_or(dtype, fill_value.dtype))
    kernel: Full
    examples:
      - call: full(7, shape=[2, 2])
        result: [[7, 7], [7, 7]]
      - call: full(float32[], shape=[4, 1], dtype="int8")
        result: int8[4, 1]
      - call: full(float32[2], shape=[4])
        error: fill_value must have rank 0

  full_like:
    doc: Make a tensor with the type of another, whose elements all have one value.
    inputs:
      data: {doc: The tensor whose shape and dtype to take. Its elements are not read.}
      fill_value:
        like: data
        doc: A scalar, which is converted to the dtype of `data` as `cast` does.
    support_level: 3
    traits: {TOpPattern: elemwise}
    rule: |
      require_rank("fill_value", fill_value, 0)
      return data
    kernel: FullLike
    examples:
      - call: full_like([1.0, 2.0, 3.0], 9)
        result: [9.0, 9.0, 9.0]
      - call: full_like(int32[n, 2], float32[])
        result: int32[n, 2]

  arange:
    doc: |
      Count from `start` up to, but not including, `stop`.

      The result has `ceil((stop - start) / step)` elements, or none if `step` leads away from
      `stop`. Its length is part of the type when all three are constants or come from shapes.
    attrs: ArangeAttrs
    unused: [start, stop, step]
    inputs:
      start: {dtype: number, like: dtype, doc: "The first value, as a scalar."}
      stop: {dtype: number, like: dtype, doc: "The bound at which counting ends, as a scalar."}
      step:
        dtype: number
        like: dtype
        doc: The distance between values, as a scalar other than zero.
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      scalar = Tensor([], dtype_or(dtype, start.dtype))
      expect(start, scalar)
      expect(stop, scalar)
      expect(step, scalar)
      first, last, by = real_elements(start), real_elements(stop), real_elements(step)
      if first is None or last is None or by is None:
          return Tensor([UNKNOWN], scalar.dtype)
      assert by[0] != 0, "step must not be zero"
      if scalar.dtype.kind == "float":
          return Tensor([max(ceil((last[0] - first[0]) / by[0]), 0)], scalar.dtype)
      count = ceil_div(int(last[0]) - int(first[0]), int(by[0]))
      return Tensor([max(count, 0)], scalar.dtype)
    kernel: Arange
    examples:
      - call: arange(1, 10, 3)
        result: [1, 4, 7]
      - call: arange(1.0, -0.1, -0.5, dtype="float32")
        result: [1.0, 0.5, 0.0]
      - call: arange(0, int32[], 1)
        result: int32[None]
      - call: arange(0, 5, 0)
        error: step must not be zero
