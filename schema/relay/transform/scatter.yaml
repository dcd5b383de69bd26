functions: |
  def scattered(data: Tensor, indices: Tensor, updates: Tensor, axis: int) -> Tensor:
      written = wrap_axis(axis, data.ndim)
      require_dtype("updates", updates, data.dtype)
      require_rank("indices", indices, data.ndim)
      require_rank("updates", updates, data.ndim)
      for i, size in enumerate(indices.shape):
          assert size == updates.shape[i], (
              f"updates has shape {updates.shape}, but indices has {indices.shape}"
          )
          assert i == written or size <= data.shape[i], (
              f"indices has size {size} on axis {i}, but data has only {data.shape[i]}"
          )
      return data

  def densified(indices: Tensor, values: Tensor, default: Tensor, shape: list[Dim]) -> Tensor:
      assert indices.ndim <= 2, f"sparse_indices must have rank 0, 1 or 2, not {indices.ndim}"
      assert values.ndim <= 1, f"sparse_values must have rank 0 or 1, not {values.ndim}"
      require_rank("default_value", default, 0)
      count, length = prod(indices.shape[:1]), prod(indices.shape[1:])
      assert length == len(shape), (
          f"sparse_indices addresses {length} axes, but output_shape has {len(shape)}"
      )
      assert values.ndim == 0 or prod(values.shape) == count, (
          f"there are {count} sparse_indices, but {prod(values.shape)} sparse_values"
      )
      return Tensor(shape, values.dtype)

attrs:
  ScatterAttrs:
    doc: Options of `scatter`.
    fields:
      axis: {type: int, default: 0, doc: The axis that `indices` addresses.}

  ScatterAddAttrs:
    doc: Options of `scatter_add`.
    fields:
      axis: {type: int, default: 0, doc: The axis that `indices` addresses.}

  ScatterElementsAttrs:
    doc: Options of `scatter_elements`.
    fields:
      axis: {type: int, default: 0, doc: The axis that `indices` addresses.}
      reduction:
        type: enum
        choices:
          update: The update replaces it.
          add: Their sum.
          mul: Their product.
          mean: Half their sum. With several updates, the later ones therefore weigh more.
          min: The smaller of the two.
          max: The larger of the two.
        default: update
        doc: How an update is combined with the element that is already there.

  ScatterNDAttrs:
    doc: Options of `scatter_nd`.
    fields:
      mode:
        type: enum
        choices:
          update: The update replaces it.
          add: Their sum.
          mul: Their product.
          min: The smaller of the two.
          max: The larger of the two.
        default: update
        doc: How an update is combined with the element that is already there.

  SparseToDenseAttrs:
    doc: Options of `sparse_to_dense`.
    fields:
      output_shape: {type: "list[int]", min: 0, from_int: 1, doc: Shape of the result.}

families:
  scatter_along_axis:
    inputs:
      data: {doc: The tensor to start from.}
      indices:
        dtype: integer
        doc: |
          For each update, its position along `axis`. It has the rank of `data`, and is no larger on
          the other axes.
      updates:
        like: data
        doc: The values to write, with the shape of `indices` and the dtype of `data`.
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      return scattered(data, indices, updates, axis)

ops:
  scatter_elements:
    family: scatter_along_axis
    doc: |
      Write single elements into a copy of a tensor: the inverse of `gather`.

      For `axis=1`, `updates[i, j, k]` goes to `[i, indices[i, j, k], k]`. Updates to one place are
      applied in row-major order. A negative index counts from the end, and one out of range is an
      error.
    attrs: ScatterElementsAttrs
    kernel: ScatterElements
    examples:
      - call: scatter_elements([[1, 1, 1], [2, 2, 2]], [[2], [0]], [[8], [9]], axis=1)
        result: [[1, 1, 8], [9, 2, 2]]
      - call: scatter_elements([2, 3], [0, 0, 1], [5, 10, 4], reduction="mul")
        result: [100, 12]
      - call: scatter_elements(float32[n, 10], int64[n, 3], float32[n, 3], axis=1)
        result: float32[n, 10]

  scatter:
    family: scatter_along_axis
    doc: Replace single elements along an axis. It is `scatter_elements` with no reduction.
    attrs: ScatterAttrs
    body: |
      return ops.scatter_elements(data, indices, updates, axis=axis)
    examples:
      - call: scatter([0, 0, 0, 0], [3, 1], [7, 8])
        result: [0, 8, 0, 7]
      - call: scatter(float32[4], int64[3], float32[2])
        error: updates has shape [2]

  scatter_add:
    family: scatter_along_axis
    doc: Add to single elements along an axis. It is `scatter_elements` with the reduction `add`.
    attrs: ScatterAddAttrs
    body: |
      return ops.scatter_elements(data, indices, updates, axis=axis, reduction="add")
    examples:
      - call: scatter_add([0, 0, 0], [2, 0, 2], [1, 1, 1])
        result: [1, 0, 2]
      - call: scatter_add(float32[segments, 8], int32[n, 8], float32[n, 8])
        result: float32[segments, 8]

  scatter_nd:
    doc: |
      Write elements or slices into a copy of a tensor by tuples of indices: the inverse of
      `gather_nd`.

      The first axis of `indices` runs along a tuple: with two rows, `updates[i]` goes to
      `[indices[0, i], indices[1, i]]`. Updates to one place are applied in row-major order. A
      negative index counts from the end, and one out of range is an error.
    attrs: ScatterNDAttrs
    inputs:
      data: {doc: The tensor to start from.}
      indices: {dtype: integer, doc: One row of positions for each axis of `data` addressed.}
      updates:
        like: data
        doc: The values to write, of the type that `gather_nd(data, indices)` has.
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      assert indices.ndim >= 1, "indices must not be a scalar"
      kept = tuple_length(indices.shape[0], data, 0)
      expect(updates, Tensor(indices.shape[1:] + data.shape[kept:], data.dtype))
      return data
    kernel: ScatterND
    examples:
      - call: scatter_nd([[0, 0], [0, 0]], [[1, 0], [0, 1]], [3, 2])
        result: [[0, 2], [3, 0]]
      - call: scatter_nd([[1, 1], [1, 1]], [[1, 1]], [[1, 2], [3, 4]], mode="add")
        result: [[1, 1], [5, 7]]
      - call: scatter_nd(float32[100, d], int64[1, n], float32[n, d])
        result: float32[100, d]

  sparse_to_dense:
    doc: |
      Build a tensor from a list of positions and values.

      The last value given for a position wins. A negative index counts from the end, and one out of
      range is an error.
    attrs: SparseToDenseAttrs
    inputs:
      sparse_indices:
        dtype: integer
        doc: One row of coordinates per value. For a result of rank 1, a vector or a scalar will do.
      sparse_values: {like: default_value, doc: "One value per position, or a scalar for them all."}
      default_value:
        like: sparse_values
        doc: A scalar for all other positions, converted to the values' dtype.
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      return densified(sparse_indices, sparse_values, default_value, output_shape)
    kernel: SparseToDense
    examples:
      - call: sparse_to_dense([[0, 0], [1, 2]], [5, 6], 0, output_shape=[2, 3])
        result: [[5, 0, 0], [0, 0, 6]]
      - call: sparse_to_dense(int64[n], float32[n], float32[], output_shape=[10])
        result: float32[10]
