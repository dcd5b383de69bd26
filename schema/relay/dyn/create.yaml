# The `dyn` ops take as an input what their namesakes take as an attr. The length of that input
# fixes the rank of the result, and its elements give the sizes as far as they are known.

functions: |
  def sizes_from(name: str, vector: Tensor, values: list[Dim] | None) -> list[Dim]:
      length = vector_length(name, vector)
      if values is None:
          return [UNKNOWN] * length
      assert all(size >= 0 for size in values), f"{name} must not be negative, but is {values}"
      return values

families:
  dyn_constant_fill:
    attrs: InitOpAttrs
    unused: [shape]
    inputs:
      shape: {dtype: integer, doc: "The shape of the result, as a vector."}
    support_level: 3
    traits: {TOpPattern: elemwise}
    rule: |
      return Tensor(sizes_from("shape", shape, elements(shape)), dtype_or(dtype, "float32"))

ops:
  dyn.zeros:
    family: dyn_constant_fill
    doc: Make a tensor of zeros, with a shape that is computed at run time.
    kernel: DynZeros
    examples:
      - call: dyn.zeros([2, 3], dtype="int32")
        result: [[0, 0, 0], [0, 0, 0]]
      - call: dyn.zeros(int64[3])
        result: float32[None, None, None]
      - call: dyn.zeros(int64[n])
        error: the length of shape must be a number

  dyn.ones:
    family: dyn_constant_fill
    doc: Make a tensor of ones, with a shape that is computed at run time.
    kernel: DynOnes
    examples:
      - call: dyn.ones([3], dtype="int32")
        result: [1, 1, 1]
      - call: dyn.ones(int64[2], dtype="float16")
        result: float16[None, None]

  dyn.full:
    doc: Make a tensor whose elements all have one value, with a shape that is computed at run time.
    attrs: InitOpAttrs
    unused: [shape]
    inputs:
      fill_value:
        like: dtype
        doc: A scalar, which is converted to the result's dtype as `cast` does.
      shape: {dtype: integer, doc: "The shape of the result, as a vector."}
    support_level: 3
    traits: {TOpPattern: elemwise}
    rule: |
      require_rank("fill_value", fill_value, 0)
      return Tensor(sizes_from("shape", shape, elements(shape)), dtype_or(dtype, fill_value.dtype))
    kernel: DynFull
    examples:
      - call: dyn.full(7, [2, 2])
        result: [[7, 7], [7, 7]]
      - call: dyn.full(float32[], int64[2])
        result: float32[None, None]
      - call: dyn.full(7, [2, -1])
        error: shape must not be negative

  dyn.one_hot:
    doc: Encode indices as `one_hot` does, with a number of classes that is computed at run time.
    attrs: OneHotAttrs
    unused: [depth]
    inputs:
      indices: {dtype: integer, doc: The class of each item.}
      on_value: {like: dtype, doc: "A scalar, converted to the result's dtype."}
      off_value: {like: dtype, doc: "A scalar, converted to the result's dtype."}
      depth: {dtype: integer, doc: "The number of classes, as a tensor of one element."}
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      require_single("depth", depth)
      given = elements(depth)
      classes = UNKNOWN if given is None else given[0]
      assert classes >= 0, f"depth must not be negative, but is {classes}"
      return encoded(indices, on_value, off_value, classes, axis, dtype_or(dtype, on_value.dtype))
    kernel: DynOneHot
    examples:
      - call: dyn.one_hot([1, 0], 1, 0, 3)
        result: [[0, 1, 0], [1, 0, 0]]
      - call: dyn.one_hot(int32[n], 1.0, 0.0, int32[])
        result: float32[n, None]

  dyn.sparse_to_dense:
    doc: Build a tensor as `sparse_to_dense` does, with a shape that is computed at run time.
    inputs:
      sparse_indices:
        dtype: integer
        doc: One row of coordinates per value. For a result of rank 1, a vector or a scalar will do.
      sparse_values: {like: default_value, doc: "One value per position, or a scalar for them all."}
      default_value:
        like: sparse_values
        doc: A scalar for all other positions, converted to the values' dtype.
      output_shape: {dtype: integer, doc: "The shape of the result, as a vector."}
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      shape = sizes_from("output_shape", output_shape, elements(output_shape))
      return densified(sparse_indices, sparse_values, default_value, shape)
    kernel: DynSparseToDense
    examples:
      - call: dyn.sparse_to_dense([0, 3], [5, 6], -1, [4])
        result: [5, -1, -1, 6]
      - call: dyn.sparse_to_dense(int64[n, 2], float32[n], float32[], int64[2])
        result: float32[None, None]
