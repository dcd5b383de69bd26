functions: |
  # The dtype in which to give `sizes`, all of which it must be able to hold.
  def size_dtype(sizes: list[Dim], dtype: DType | None) -> DType:
      chosen = dtype_or(dtype, "int32")
      assert chosen.kind != "bool", "dtype must be a number type, not bool"
      if chosen.kind != "float" and chosen.bits < 64:
          limit = 2 ** (chosen.bits - 1 if chosen.kind == "int" else chosen.bits)
          for size in sizes:
              # A named size is taken to fit in 32 bits, so that this is no condition on it.
              if chosen.bits == 32 and not is_known(size):
                  continue
              assert size < limit, f"the size {size} does not fit in {chosen}"
      return chosen

attrs:
  ShapeOfAttrs:
    doc: Options of `shape_of`.
    fields:
      dtype: {type: dtype | None, default: null, doc: Element type of the result. Null is int32.}

  FromDimsAttrs:
    doc: Options of `from_dims`.
    fields:
      dims: {type: "list[dim]", doc: "The elements, in row-major order."}
      shape: {type: "list[int]", min: 0, doc: Shape of the result.}
      dtype: {type: dtype, default: int32, doc: Element type of the result.}

  NdarraySizeAttrs:
    doc: Options of `ndarray_size`.
    fields:
      dtype: {type: dtype | None, default: null, doc: Element type of the result. Null is int32.}

ops:
  shape_of:
    doc: Give the shape of a tensor as a vector.
    attrs: ShapeOfAttrs
    inputs:
      data: {doc: The tensor to measure. Its elements are not read.}
    traits: {TOpPattern: opaque}
    rule: |
      return Tensor([data.ndim], size_dtype(data.shape, dtype))
    elements: return data.shape
    kernel: ShapeOf
    examples:
      - call: shape_of([[1, 2, 3], [4, 5, 6]])
        result: [2, 3]
      - call: shape_of(float32[n, None, 4], dtype="int64")
        result: int64[3]
      - call: shape_of(float32[300], dtype="int8")
        error: does not fit in int8

  from_dims:
    doc: |
      Make a tensor whose elements are named sizes, or are computed from them.

      It is seldom called by name: a dim that is given as an input, as in `arange(0, seq, 1)`,
      becomes a call of it. Relay itself has no such op.
    attrs: FromDimsAttrs
    traits: {TOpPattern: opaque}
    rule: |
      assert len(dims) == prod(shape), f"the shape {shape} does not hold {len(dims)} elements"
      assert dtype.kind != "uint" or all(dim >= 0 for dim in dims), f"{dtype} cannot hold {dims}"
      return Tensor(shape, size_dtype([abs(dim) for dim in _given("dims", dims)], dtype))
    elements: return dims
    kernel: FromDims
    examples:
      - call: from_dims(dims=[2, -3], shape=[2], dtype="int64")
        result: int64([2, -3])
      - call: from_dims(dims=[n + 1], shape=[])
        result: int32[]

  ndarray_size:
    doc: Count the elements of a tensor.
    attrs: NdarraySizeAttrs
    inputs:
      data: {doc: The tensor to measure. Its elements are not read.}
    traits: {TOpPattern: injective}
    rule: |
      return Tensor([], size_dtype([prod(data.shape)], dtype))
    elements: return [prod(data.shape)]
    kernel: NdarraySize
    examples:
      - call: ndarray_size([[1, 2, 3], [4, 5, 6]])
        result: 6
      - call: ndarray_size(float32[n, 4], dtype="int64")
        result: int64[]

  copy:
    doc: Make a copy of a tensor.
    inputs:
      data: {doc: The tensor to copy.}
    support_level: 3
    traits: {TOpPattern: elemwise}
    rule: |
      return data
    elements: return real_elements(data)
    kernel: Copy
    examples:
      - call: copy([1, 2, 3])
        result: [1, 2, 3]
      - call: copy(float16[n, 2])
        result: float16[n, 2]

  reinterpret:
    doc: Read the bits of each element as another dtype of the same width.
    attrs: CastAttrs
    inputs:
      data: {doc: The tensor whose bits to keep.}
    support_level: 3
    traits: {TOpPattern: elemwise}
    rule: |
      assert dtype.bits == data.dtype.bits, (
          f"dtype {dtype} has {dtype.bits} bits, but the {data.dtype} of data has {data.dtype.bits}"
      )
      assert dtype.kind != "bool" or data.dtype.kind == "bool", (
          f"most values of {data.dtype} are not valid as bool; use cast"
      )
      return Tensor(data.shape, dtype)
    kernel: Reinterpret
    examples:
      - call: reinterpret([1.0, -0.0], dtype="uint32")
        result: [1065353216, 2147483648]
      - call: reinterpret(uint16[n], dtype="bfloat16")
        result: bfloat16[n]
      - call: reinterpret(float32[4], dtype="int8")
        error: has 8 bits
