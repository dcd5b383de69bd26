functions: |
  def top_count(k: int | None, size: Dim) -> Dim:
      if k is None or k < 1:
          return size
      assert k <= size, f"k is {k}, but the axis has only {size} elements"
      return k

attrs:
  TopkAttrs:
    doc: Options of topk and dyn.topk.
    fields:
      k:
        type: int | None
        default: null
        doc: How many elements to keep, at most the size of the axis. Null or below 1 keeps all.
      axis: {type: int, default: -1, doc: The axis to pick along. Negative counts from the end.}
      ret_type:
        type: enum
        choices:
          both: A tuple of the elements and their positions.
          values: The elements.
          indices: Their positions along the axis.
        default: both
        doc: What to return.
      is_ascend: {type: bool, default: false, doc: Pick the smallest elements and not the largest.}
      dtype:
        type: dtype | None
        default: null
        doc: Element type of the positions, which must hold each exactly. Null means int32.

ops:
  topk:
    family: sorting
    doc: >-
      The `k` largest elements along an axis, largest first, and their positions. Among equal
      elements the earlier comes first. NaN is larger than every number.
    attrs: TopkAttrs
    inputs:
      data: {doc: The tensor to pick from.}
    outputs:
      values: {doc: "The elements, or their positions if `ret_type` is `indices`."}
      indices: {optional: true, doc: "Their positions, if `ret_type` is `both`."}
    rule: |
      size = data.shape[wrap_axis(axis, data.ndim)]
      values = Tensor(replace_dim(data.shape, axis, top_count(k, size)), data.dtype)
      if ret_type == "values":
          return values
      indices = Tensor(values.shape, position_dtype(dtype, size - 1))
      if ret_type == "indices":
          return indices
      return values, indices
    kernel: TopK
    examples:
      - call: topk([10, 40, 20, 40], k=3)
        result: ([40, 40, 20], [1, 3, 2])
      - call: topk(float32[batch, 1000], k=5, ret_type="indices", dtype="int64")
        result: int64[batch, 5]
      - call: topk(float32[3], k=4)
        error: only 3 elements

  dyn.topk:
    family: sorting
    doc: >-
      `topk` with `k` given as a tensor. The result's size along the axis is unknown unless `k` is
      a constant.
    attrs: TopkAttrs
    unused: [k]
    inputs:
      data: {doc: The tensor to pick from.}
      k:
        dtype: number
        doc: How many elements to keep, as one number up to the size of the axis. Below 1 keeps all.
    outputs:
      values: {doc: "The elements, or their positions if `ret_type` is `indices`."}
      indices: {optional: true, doc: "Their positions, if `ret_type` is `both`."}
    rule: |
      require_single("k", k)
      size = data.shape[wrap_axis(axis, data.ndim)]
      given = int_value(k)
      count = UNKNOWN if given is None else top_count(given[0], size)
      named = elements(k)
      if named is not None and certainly(named[0] >= 1):
          assert named[0] <= size, f"k is {named[0]}, but the axis has only {size} elements"
          count = named[0]
      values = Tensor(replace_dim(data.shape, axis, count), data.dtype)
      if ret_type == "values":
          return values
      indices = Tensor(values.shape, position_dtype(dtype, size - 1))
      if ret_type == "indices":
          return indices
      return values, indices
    kernel: DynTopK
    examples:
      - call: dyn.topk([3.0, 1.0, 2.0], 2, is_ascend=True, ret_type="values")
        result: [1.0, 2.0]
      - call: dyn.topk(float32[20, 100], int32[1])
        result: (float32[20, None], int32[20, None])
