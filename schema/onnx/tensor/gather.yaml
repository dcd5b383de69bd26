# Ops that read at positions which tensors give. A negative index counts from the end of its axis,
# and one out of range is an error.

functions: |
  def require_indices_fit(data: Tensor, indices: Tensor, axis: int) -> list[Dim]:
      at = wrap_axis(axis, data.ndim)
      for i, size in enumerate(require_rank("indices", indices, data.ndim)):
          assert i == at or size <= data.shape[i], (
              f"indices of shape {indices.shape} reach beyond data of shape {data.shape}"
          )
      return indices.shape

  def wrap_index(index: int, extent: int) -> int:
      assert -extent <= index and index < extent, f"index {index} is out of range for size {extent}"
      return index + extent if index < 0 else index

dtypes:
  tuple_indices: [int64, {dtype: [int32], since: 29}]

attrs:
  GatherAttrs:
    doc: Options of onnx.Gather and onnx.GatherElements.
    fields:
      axis: {type: int, default: 0, doc: The axis to index. A negative one counts from the end.}

  GatherNDAttrs:
    doc: Options of onnx.GatherND.
    fields:
      batch_dims:
        type: int
        min: 0
        default: 0
        since: 12
        doc: How many leading axes `data` and `indices` share. The tuples index the axes after them.

  CompressAttrs:
    doc: Options of onnx.Compress.
    fields:
      axis:
        type: int | None
        default: null
        doc: The axis to filter. Without one the input is flattened.

  UniqueAttrs:
    doc: Options of onnx.Unique.
    fields:
      axis:
        type: int | None
        default: null
        doc: Compare whole slices along this axis. Without one the input is flattened.
      sorted: {type: bool, default: true, doc: Order them by value instead of by first occurrence.}
      num_results: {type: int, min: 1, max: 4, default: 4, doc: How many of the results to give.}

ops:
  onnx.Gather:
    doc: Take a slice along one axis for each index. A negative index counts from the end.
    attrs: GatherAttrs
    inputs:
      data: {dtype: basic_13, doc: The tensor to read.}
      indices: {dtype: index_integers, doc: "Positions along `axis`, in any shape."}
    outputs:
      output: {doc: "`data`, with `axis` replaced by the axes of `indices`."}
    rule: |
      at = wrap_axis(axis, data.ndim)
      if indices.ndim == 0:
          index, extent = dim_in("indices", indices), data.shape[at]
          assert -extent <= index and index < extent, (
              f"index {index} is out of range for size {extent}"
          )
      return Tensor(data.shape[:at] + indices.shape + data.shape[at + 1 :], data.dtype)
    elements: |
      picks = value(indices)
      if picks is None:
          return None
      found = real_elements(data)
      if found is None:
          return None
      sizes = known(data.shape)
      at = wrap_axis(axis, data.ndim)
      inner = prod(sizes[at + 1 :])
      starts = [
          (row * sizes[at] + wrap_index(pick, sizes[at])) * inner
          for row in range(prod(sizes[:at]))
          for pick in picks
      ]
      return [found[start + i] for start in starts for i in range(inner)]
    kernel: Gather
    examples:
      - call: onnx.Gather([[1, 2], [3, 4], [5, 6]], [-1, 0])
        result: [[5, 6], [1, 2]]
      - call: onnx.Gather(float32[n, 5, 8], [[0, 1], [1, 0]], axis=1)
        result: float32[n, 2, 2, 8]
      - call: onnx.Gather(float32[3], 3)
        error: out of range

  onnx.GatherElements:
    doc: For each index, take the element at its own position but with that index along one axis.
    since: 11
    attrs: GatherAttrs
    inputs:
      data: {dtype: basic_13, doc: The tensor to read.}
      indices: {dtype: index_integers, doc: "Of the same rank, and no larger on the other axes."}
    outputs:
      output: {doc: "The elements, in the shape of `indices`."}
    rule: return Tensor(require_indices_fit(data, indices, axis), data.dtype)
    kernel: GatherElements
    examples:
      - call: onnx.GatherElements([[1, 2], [3, 4]], [[1, 1], [0, -1]], axis=1)
        result: [[2, 2], [3, 4]]

  onnx.GatherND:
    doc: Take the element or slice that each tuple of indices leads to.
    since: 11
    attrs: GatherNDAttrs
    inputs:
      data: {dtype: basic_13, doc: The tensor to read.}
      indices: {dtype: tuple_indices, doc: "The tuples, along the last axis."}
    outputs:
      output: {doc: "The other axes of `indices`, and then those of `data` that are not indexed."}
    rule: |
      *points, length = require_min_rank("indices", indices, batch_dims + 1)
      require_min_rank("data", data, batch_dims + 1)
      for axis in range(batch_dims):
          points[axis] = unify(points[axis], data.shape[axis], "the batch sizes")
      assert 1 <= length and length <= data.ndim - batch_dims, (
          f"tuples of {length} cannot index data of rank {data.ndim}"
      )
      if not is_known(length):
          return Tensor(None, data.dtype)
      return Tensor(points + data.shape[batch_dims + known(length) :], data.dtype)
    kernel: GatherNd
    examples:
      - call: onnx.GatherND([[1, 2], [3, 4]], int64([[1, 0], [0, 1]]))
        result: [3, 2]
      - call: onnx.GatherND([[1, 2], [3, 4]], int64([[1], [0]]), batch_dims=1)
        result: [2, 3]

  onnx.Compress:
    doc: Keep the slices along an axis for which a condition holds.
    since: 9
    attrs: CompressAttrs
    inputs:
      input: {dtype: basic_28, doc: The tensor to filter.}
      condition: {dtype: bool, doc: Whether to keep each slice. Those beyond its end are dropped.}
    outputs:
      output: {doc: The slices that are kept.}
    rule: |
      shape = require_min_rank("input", input, 1) if axis is not None else [prod(input.shape)]
      at = 0 if axis is None else wrap_axis(axis, input.ndim)
      flags = elements(condition)
      extent = shape[at]
      shape[at] = UNKNOWN if flags is None or not is_known(extent) else sum(flags[: known(extent)])
      return Tensor(shape, input.dtype)
    body: |
      source = input if axis is not None else ops.onnx.Reshape(input, const([-1], "int64"))
      at, zero = 0 if axis is None else axis, const([0], "int64")
      flags = ops.onnx.Reshape(condition, const([-1], "int64"))
      flags = ops.onnx.Slice(
          flags, zero, ops.onnx.Gather(ops.onnx.Shape(source), const([at], "int64"))
      )
      return ops.onnx.Gather(source, ops.onnx.Squeeze(ops.onnx.NonZero(flags), zero), axis=at)
    examples:
      - call: onnx.Compress([[1, 2], [3, 4], [5, 6]], [False, True, True], axis=0)
        result: [[3, 4], [5, 6]]
      - call: onnx.Compress(float32[n, 4], bool[n], axis=0)
        result: float32[None, 4]

  onnx.NonZero:
    doc: Find the elements that are not zero, in row-major order.
    since: 9
    inputs:
      X: {dtype: basic_13, doc: The tensor to search.}
    outputs:
      Y:
        doc: "Their coordinates as int64, with a row for each axis and a column for each element."
    rule: |
      found = elements(X)
      count = (
          UNKNOWN if found is None or not is_known(found) else len(found) - known(found).count(0)
      )
      return Tensor([X.ndim if has_rank(X) else UNKNOWN, count], "int64")
    kernel: NonZero
    examples:
      - call: onnx.NonZero([[0.0, 5.0], [7.0, 0.0]])
        result: [[0, 1], [1, 0]]
      - call: onnx.NonZero(bool[n, 4])
        result: int64[2, None]

  onnx.Unique:
    doc: Find the distinct elements, or the distinct slices along an axis.
    since: 11
    attrs: UniqueAttrs
    inputs:
      X: {dtype: basic_28, doc: The tensor to search.}
    outputs:
      Y: {doc: The distinct elements or slices.}
      indices: {optional: true, doc: Where each first occurs in `X`.}
      inverse_indices: {optional: true, doc: Where each of those of `X` is in `Y`.}
      counts: {optional: true, doc: How often each occurs.}
    rule: |
      shape = X.shape if axis is not None else [prod(X.shape)]
      at = 0 if axis is None else wrap_axis(axis, X.ndim)
      distinct = Tensor(replace_dim(shape, at, UNKNOWN), X.dtype)
      each = Tensor([UNKNOWN], "int64")
      return [distinct, each, Tensor([shape[at]], "int64"), each][:num_results]
    kernel: Unique
    examples:
      - call: onnx.Unique([7, 2, 7, 5])
        result: ([2, 5, 7], [1, 3, 0], [2, 0, 2, 1], [1, 1, 2])
      - call: onnx.Unique([[3.0, 1.0], [0.0, 2.0], [3.0, 1.0]], axis=0, sorted=False, num_results=1)
        result: [[3.0, 1.0], [0.0, 2.0]]
