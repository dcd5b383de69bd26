ops:
  collapse_sum_like:
    doc: >-
      Sum a tensor down to the shape of another, over the axes that broadcasting that shape would
      add or stretch. This is the gradient of a broadcast. It adds as `sum` does.
    inputs:
      data: {doc: The tensor to sum.}
      collapse_type:
        doc: >-
          Has the type of the result: the dtype of `data`, and a shape that broadcasts to that of
          `data`. Its values do not matter.
    support_level: 10
    traits: {TOpPattern: reduce}
    rule: |
      require_dtype("collapse_type", collapse_type, data.dtype)
      stretched(collapse_type.shape, data.shape)
      return Tensor(collapse_type.shape, data.dtype)
    kernel: CollapseSum
    examples:
      - call: collapse_sum_like([[1, 2, 3], [4, 5, 6]], [0, 0, 0])
        result: [5, 7, 9]
      - call: collapse_sum_like(float32[n, 4, 5], float32[4, 2])
        error: cannot broadcast

  collapse_sum_to:
    doc: >-
      Sum a tensor down to a given shape, over the axes that broadcasting that shape would add or
      stretch. It adds as `sum` does. The result's sizes are unknown unless those of `shape` are known.
    attrs: InitOpAttrs
    unused: [shape, dtype]
    inputs:
      data: {doc: The tensor to sum.}
      shape: {dtype: integer, doc: A vector of sizes that broadcasts to the shape of `data`.}
    support_level: 4
    traits: {TOpPattern: reduce}
    rule: |
      target = sizes_from("shape", shape, elements(shape))
      stretched(target, data.shape)
      return Tensor(target, data.dtype)
    kernel: CollapseSumTo
    examples:
      - call: collapse_sum_to([[1, 2, 3], [4, 5, 6]], [2, 1])
        result: [[6], [15]]
      - call: collapse_sum_to(float32[2, 3, 4], int64[2])
        result: float32[None, None]
