attrs:
  AllocStorageAttrs:
    doc: Options of `memory.alloc_storage`.
    fields:
      dtype: {type: dtype, default: float32, doc: "What the block will hold, as a hint."}
      virtual_device:
        type: str | None
        default: null
        doc: The device that owns the block. Null leaves the choice to the compiler.

  AllocTensorAttrs:
    doc: Options of `memory.alloc_tensor`.
    fields:
      dtype: {type: dtype, default: float32, doc: Element type of the tensor.}
      const_shape:
        type: expr | None
        default: null
        doc: The shape as a vector of integers, if it is known before the program runs.
      assert_shape:
        type: list[dim] | None
        default: null
        doc: The shape that the tensor is promised to have. It may hold named and unknown dims.

  ShapeFuncAttrs:
    doc: Describes a function that computes the shapes of an op's results. No op takes it.
    fields:
      is_input:
        type: list[bool]
        doc: For each argument, whether the function needs its elements and not just its shape.

  TupleGetItemAttrs:
    doc: Describes the choice of a tuple's field, for passes that see it as a call. No op takes it.
    fields:
      index: {type: int, min: 0, doc: Position of the field.}

ops:
  memory.alloc_storage:
    doc: |
      Reserve a block of memory, in a program whose allocations have been made explicit.

      The block has the type of a vector of bytes.
    attrs: AllocStorageAttrs
    inputs:
      size: {doc: "The number of bytes, as an int64 scalar."}
      shape: {dtype: integer, doc: "The shape to be stored, for devices whose memory is not flat."}
      alignment: {doc: "What the address must be a multiple of, as an int64 scalar."}
    traits: {TOpPattern: opaque}
    rule: |
      expect(size, Tensor([], "int64"))
      expect(alignment, Tensor([], "int64"))
      assert shape.ndim <= 1, f"shape must have rank 0 or 1, not {shape.ndim}"
      multiple = int_value(alignment)
      assert multiple is None or multiple[0] > 0, "alignment must be positive"
      count = int_value(size)
      if count is None:
          return Tensor([UNKNOWN], "uint8")
      assert count[0] >= 0, f"size must not be negative, but is {count[0]}"
      return Tensor(count, "uint8")
    examples:
      - call: memory.alloc_storage(int64(96), int64([2, 12]), int64(64))
        result: uint8[96]
      - call: memory.alloc_storage(int64[], int64[2], int64(64), dtype="float16")
        result: uint8[None]
      - call: memory.alloc_storage(96, int64[2], int64(64))
        error: size

  memory.alloc_tensor:
    doc: |
      Place a tensor in a block from `memory.alloc_storage`.

      Its shape is whatever `const_shape`, `assert_shape` and a constant `shape` say, and they must
      agree.
    attrs: AllocTensorAttrs
    inputs:
      storage: {dtype: [uint8], doc: The block of memory.}
      offset: {dtype: integer, doc: "Where in the block the tensor starts, in bytes, as a scalar."}
      shape: {dtype: integer, doc: "The shape as a vector, or any scalar for a rank of 0."}
    traits: {TOpPattern: opaque}
    rule: |
      capacity = require_rank("storage", storage, 1)[0]
      require_rank("offset", offset, 0)
      sizes = [] if shape.ndim == 0 else sizes_from("shape", shape, value(shape))
      if assert_shape is not None:
          sizes = same_shape(sizes, assert_shape)
      if const_shape is not None and shape.ndim > 0:
          sizes = same_shape(sizes, sizes_from("const_shape", const_shape, int_value(const_shape)))
      start = value(offset)
      first = 0 if start is None else start[0]
      assert first >= 0, f"offset must not be negative, but is {first}"
      needed = first + prod(sizes) * ceil_div(dtype.bits, 8)
      assert needed <= capacity, f"the tensor ends at byte {needed}, but storage has {capacity}"
      return Tensor(sizes, dtype)
    examples:
      - call: memory.alloc_tensor(uint8[96], int64(0), int64([2, 12]))
        result: float32[2, 12]
      - call: memory.alloc_tensor(uint8[None], int64[], int64[2], dtype="int8", assert_shape=[3, 4])
        result: int8[3, 4]
      - call: memory.alloc_tensor(uint8[None], int64[], int64[3])
        result: float32[None, None, None]
      - call: memory.alloc_tensor(uint8[96], int64(8), int64([2, 12]))
        error: ends at byte 104
