functions: |
  # The size of an axis on which `indices` and `data` must agree.
  def shared_size(size: Dim, data: Tensor, axis: int) -> Dim:
      assert size == data.shape[axis], (
          f"indices has size {size} where data has {data.shape[axis]}, on axis {axis} of data"
      )
      return unify(data.shape[axis], size)

  # How many axes of `data` an index tuple addresses, after `skipped` others.
  def tuple_length(length: Dim, data: Tensor, skipped: int) -> int:
      assert is_known(length), f"the first size of indices must be a number, not {length}"
      assert known(length) <= data.ndim - skipped, (
          f"indices addresses {length} axes from axis {skipped} on, but data has rank {data.ndim}"
      )
      return known(length)

attrs:
  TakeAttrs:
    doc: Options of `take`.
    fields:
      batch_dims:
        type: int
        default: 0
        doc: |
          How many leading axes `data` and `indices` share, so that each batch has indices of its
          own. A negative number counts back from the rank of `indices`.
      axis:
        type: int | None
        default: null
        doc: The axis to pick along. Null flattens `data` first.
      mode:
        type: enum
        choices:
          clip: It is moved to the nearest end of the axis, so a negative index means 0.
          wrap: It is taken modulo the size of the axis.
          fast: A negative index counts from the end, and any other is an error.
        default: clip
        doc: What becomes of an index outside the axis.
    check: |
      assert axis is not None or batch_dims == 0, "batch_dims needs an axis"

  GatherAttrs:
    doc: Options of `gather`.
    fields:
      axis: {type: int | None, default: null, doc: The axis to pick along. A call must give it.}

  GatherNDAttrs:
    doc: Options of `gather_nd`.
    fields:
      batch_dims:
        type: int
        default: 0
        min: 0
        doc: How many leading axes of `data` match the axes of `indices` that follow its first.
      index_rank:
        type: int | None
        default: null
        min: 0
        doc: The length of an index tuple, for when the type of `indices` does not give it.

ops:
  take:
    doc: |
      Pick whole slices along an axis.

      In the shape of the result, `axis` is replaced by the shape of `indices` without its batch
      axes.
    attrs: TakeAttrs
    inputs:
      data: {doc: The tensor to pick from.}
      indices: {dtype: integer, doc: "Positions along `axis`, in any shape."}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      if axis is None:
          extent, shape = prod(data.shape), indices.shape
      else:
          picked = wrap_axis(axis, data.ndim)
          batch = batch_dims + indices.ndim if batch_dims < 0 else batch_dims
          assert 0 <= batch and batch <= min(picked, indices.ndim), (
              f"batch_dims {batch_dims} must give from 0 to {min(picked, indices.ndim)} batch axes"
          )
          extent = data.shape[picked]
          shape = [shared_size(indices.shape[i], data, i) for i in range(batch)]
          shape += data.shape[batch:picked] + indices.shape[batch:] + data.shape[picked + 1:]
      assert extent > 0 or prod(shape) == 0, "data has no elements to take"
      return Tensor(shape, data.dtype)
    elements: |
      found = real_elements(data)
      if found is None or batch_dims != 0 or (axis is not None and data.ndim != 1):
          return None
      picked = value(indices)
      if picked is None:
          return None
      if mode == "clip":
          return [found[min(max(i, 0), len(found) - 1)] for i in picked]
      return [found[i % len(found) if mode == "wrap" else i] for i in picked]
    kernel: Take
    examples:
      - call: take([[1, 2], [3, 4], [5, 6]], [2, 0], axis=0)
        result: [[5, 6], [1, 2]]
      - call: take([10, 20, 30], [-1, 4], mode="wrap")
        result: [30, 20]
      - call: take(float32[1000, 64], int32[n, t], axis=0)
        result: float32[n, t, 64]
      - call: take(float32[n, 50, 4], int64[n, 5], batch_dims=1, axis=1)
        result: float32[n, 5, 4]

  gather:
    doc: |
      Pick single elements along an axis.

      For `axis=1`, `result[i, j, k]` is `data[i, indices[i, j, k], k]`. A negative index counts
      from the end, and one out of range is an error.
    attrs: GatherAttrs
    inputs:
      data: {doc: The tensor to pick from.}
      indices:
        dtype: integer
        doc: Positions along `axis`. On every other axis it has the size of `data`.
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      assert axis is not None, "axis must be given"
      picked = wrap_axis(axis, data.ndim)
      shape = require_rank("indices", indices, data.ndim)
      for i in range(data.ndim):
          if i != picked:
              shape[i] = shared_size(shape[i], data, i)
      assert data.shape[picked] > 0 or prod(shape) == 0, "data has no elements to gather"
      return Tensor(shape, data.dtype)
    kernel: Gather
    examples:
      - call: gather([[1, 2], [3, 4]], [[0, 0], [1, 0]], axis=1)
        result: [[1, 1], [4, 3]]
      - call: gather(float32[2, 2], int32[2, 2], axis=-1)
        result: float32[2, 2]
      - call: gather(float32[n, 100], int64[n, 1], axis=1)
        result: float32[n, 1]
      - call: gather(float32[3], float32[3], axis=0)
        error: indices

  gather_nd:
    doc: |
      Pick elements or slices by tuples of indices.

      The first axis of `indices` runs along a tuple: with two rows, `result[i]` is
      `data[indices[0, i], indices[1, i]]`. Axes of `data` that the tuple does not reach are kept
      whole. A negative index counts from the end, and one out of range is an error.
    attrs: GatherNDAttrs
    inputs:
      data: {doc: The tensor to pick from.}
      indices: {dtype: integer, doc: One row of positions for each axis of `data` addressed.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      assert indices.ndim > batch_dims, (
          f"indices must have a rank above batch_dims, {batch_dims}, not {indices.ndim}"
      )
      length = indices.shape[0]
      if index_rank is not None:
          assert length == index_rank, f"index_rank is {index_rank}, but indices has {length} rows"
          length = index_rank
      kept = batch_dims + tuple_length(length, data, batch_dims)
      batch = [shared_size(indices.shape[1 + i], data, i) for i in range(batch_dims)]
      return Tensor(batch + indices.shape[1 + batch_dims:] + data.shape[kept:], data.dtype)
    kernel: GatherND
    examples:
      - call: gather_nd([[1, 2], [3, 4]], [[1, 0], [0, 1]])
        result: [3, 2]
      - call: gather_nd(float32[n, 5, 6, 7], int64[2, n, k], batch_dims=1)
        result: float32[n, k, 7]
      - call: gather_nd(float32[2, 2], int32[3, 2])
        error: indices addresses 3 axes

  adv_index:
    doc: |
      Index the leading axes of a tensor with one tensor each, as NumPy's `data[i, j]` does.

      The index tensors are broadcast against each other. A negative index counts from the end, and
      one out of range is an error.
    inputs:
      inputs: {tuple: true, doc: "The tensor to pick from, followed by the integer index tensors."}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      assert len(inputs) >= 2, "inputs must hold a tensor and at least one index tensor"
      data, indices = inputs[0], inputs[1:]
      assert len(indices) <= data.ndim, (
          f"there are {len(indices)} index tensors for a tensor of rank {data.ndim}"
      )
      shape = indices[0].shape
      for i, index in enumerate(indices):
          assert index.dtype.kind in ["int", "uint"], (
              f"inputs[{i + 1}] must hold integers, not {index.dtype}"
          )
          shape = broadcast(shape, index.shape)
      return Tensor(shape + data.shape[len(indices):], data.dtype)
    kernel: AdvIndex
    examples:
      - call: adv_index(([[1, 2, 3], [4, 5, 6]], [[1], [0]], [0, -1]))
        result: [[4, 6], [1, 3]]
      - call: adv_index((float32[10, 5, c], int64[n, 1], int64[4]))
        result: float32[n, 4, c]
