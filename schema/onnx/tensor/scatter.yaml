# Ops that give a copy of a tensor with some elements replaced.

functions: |
  def scattered_type(data: Tensor, indices: Tensor, updates: Tensor, axis: int) -> Tensor:
      same_shape(require_indices_fit(data, indices, axis), updates.shape)
      return Tensor(data.shape, require_dtype("updates", updates, data.dtype))

  def require_averageable(dtype: DType) -> DType:
      assert dtype.kind in ("int", "uint", "float"), f"there is no mean of {dtype}"
      return dtype

groups:
  ScatterAxis:
    axis: {type: int, default: 0, doc: The axis to index. A negative one counts from the end.}

  ScatterReduction:
    reduction:
      type: enum
      choices:
        none: The update replaces it. No two updates may go to one place.
        add: Their sum.
        mul: Their product.
        # These two came with opset 18, but PyTorch writes them from 16 and runtimes take them.
        max: The largest.
        min: The smallest.
        mean: {doc: "Their mean, which for integers is rounded down.", since: 29}
      default: none
      since: 16
      doc: What becomes of an element and the updates that go to it.

attrs:
  ScatterAttrs:
    doc: Options of onnx.Scatter.
    include: [ScatterAxis]

  ScatterElementsAttrs:
    doc: Options of onnx.ScatterElements.
    include: [ScatterAxis, ScatterReduction]

  ScatterNDAttrs:
    doc: Options of onnx.ScatterND.
    include: [ScatterReduction]

  TensorScatterAttrs:
    doc: Options of onnx.TensorScatter.
    fields:
      axis: {type: int, default: -2, doc: "The axis of the steps, which is not the first."}
      mode:
        type: enum
        choices: {linear: It is an error., circular: It continues at the start.}
        default: linear
        doc: What happens when an update passes the end of the cache.

dtypes:
  cacheable: [basic_13, float8s, int4, uint4, float4_e2m1fn, float8_e8m0fnu]

ops:
  onnx.ScatterElements:
    doc: Write each update at its own position, but with its index along one axis.
    since: 11
    attrs: ScatterElementsAttrs
    inputs:
      data: {dtype: basic_13, doc: The tensor to start from.}
      indices: &indices
        dtype: index_integers
        doc: Of the same rank, and no larger on the other axes. Negative ones count from the end.
      updates:
        dtype: basic_13
        like: data
        doc: "In the shape of `indices`, and the dtype of `data`."
    outputs: &updated
      output: {doc: "`data` with the updates."}
    rule: |
      if reduction == "mean":
          require_averageable(data.dtype)
      return scattered_type(data, indices, updates, axis)
    kernel: ScatterElements
    examples:
      - call: onnx.ScatterElements([[1, 2, 3]], [[2, 0]], [[8, 9]], axis=1)
        result: [[9, 2, 8]]
      - call: onnx.ScatterElements([1.0, 2.0], [0, 0], [3.0, 8.0], reduction="add")
        result: [12.0, 2.0]

  onnx.Scatter:
    doc: The name that onnx.ScatterElements had at first.
    since: 9
    until: 11
    attrs: ScatterAttrs
    inputs:
      data: {dtype: basic, doc: The tensor to start from.}
      indices: *indices
      updates:
        dtype: basic
        like: data
        doc: "In the shape of `indices`, and the dtype of `data`."
    outputs: *updated
    rule: return scattered_type(data, indices, updates, axis)
    body: return ops.onnx.ScatterElements(data, indices, updates, axis=axis)
    examples:
      - call: onnx.Scatter([[1, 2, 3]], [[2, 0]], [[8, 9]], axis=1)
        result: [[9, 2, 8]]

  onnx.ScatterND:
    doc: Write to the element or slice that each tuple of indices leads to.
    since: 11
    attrs: ScatterNDAttrs
    inputs:
      data: {dtype: basic_13, doc: The tensor to start from.}
      indices:
        dtype: tuple_indices
        doc: The tuples, along the last axis. A negative index counts from the end.
      updates:
        dtype: basic_13
        like: data
        doc: An element or slice for each tuple, in the dtype of `data`.
    outputs: *updated
    rule: |
      require_dtype("updates", updates, data.dtype)
      if reduction == "mean":
          require_averageable(data.dtype)
      require_min_rank("data", data, 1)
      if has_rank(indices) and has_rank(updates):
          *points, length = require_min_rank("indices", indices, 1)
          assert length <= data.ndim, f"tuples of {length} cannot index data of rank {data.ndim}"
          if is_known(length):
              same_shape(points + data.shape[known(length) :], updates.shape)
      return data
    elements: |
      found, tuples = real_elements(data), value(indices)
      if found is None or tuples is None or reduction != "none":
          return None
      news, sizes = elements_or_unknown(updates), known(data.shape)
      length, strides = known(indices.shape[-1]), dense_strides(sizes)
      run = prod(sizes[length:])
      for i in range(prod(known(indices.shape[:-1]))):
          start = sum(
              wrap_index(tuples[i * length + axis], sizes[axis]) * strides[axis]
              for axis in range(length)
          )
          found[start : start + run] = news[i * run : (i + 1) * run]
      return found
    kernel: ScatterNd
    examples:
      - call: onnx.ScatterND([[1, 2], [3, 4]], int64([[1]]), [[8, 9]])
        result: [[1, 2], [8, 9]]
      - call: onnx.ScatterND([[1.0, 2.0]], int64([[0, 1], [0, 1]]), [3.0, 7.0], reduction="mean")
        result: [[1.0, 4.0]]

  onnx.TensorScatter:
    doc: >-
      Write a few steps into a cache, at a position of its own for each item of the batch. A cache
      that nothing else can see is changed in place.
    since: 24
    attrs: TensorScatterAttrs
    inputs:
      past_cache: {dtype: cacheable, doc: "The cache, whose first axis is the batch."}
      update: {dtype: cacheable, doc: "The new steps: the same type, but no longer along `axis`."}
      write_indices:
        dtype: int64
        optional: true
        doc: "Where each item's steps start, or else 0."
    outputs:
      present_cache: {aliases: past_cache, doc: The cache with the new steps.}
    rule: |
      require_dtype("update", update, past_cache.dtype)
      at = wrap_axis(axis, past_cache.ndim)
      assert at > 0, "axis may not be that of the batch"
      steps, room = require_rank("update", update, past_cache.ndim)[at], past_cache.shape[at]
      assert steps <= room, f"an update of {steps} steps does not fit a cache of {room}"
      same_shape(past_cache.shape, replace_dim(update.shape, at, room))
      if write_indices is not None:
          unify(
              past_cache.shape[0],
              require_rank("write_indices", write_indices, 1)[0],
              "the batch sizes",
          )
      return past_cache
    kernel: TensorScatter
    examples:
      - call: >-
          onnx.TensorScatter([[0, 0, 0], [0, 0, 0]], [[1, 2], [3, 4]], int64([0, 2]), axis=1,
          mode="circular")
        result: [[1, 2, 0], [4, 0, 3]]
      - call: onnx.TensorScatter(float32[b, 4, 16, 8], float32[b, 4, 1, 8])
        result: float32[b, 4, 16, 8]
