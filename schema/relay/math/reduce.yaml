functions: |
  def reduced_axes(ndim: int, axis: list[int] | None, exclude: bool) -> list[int]:
      if axis is None or len(axis) == 0:
          return list(range(ndim))
      listed = wrap_axes(axis, ndim)
      return [i for i in range(ndim) if (i in listed) != exclude]

  def reduced_shape(shape: list[Dim], axes: list[int], keepdims: bool) -> list[Dim]:
      if keepdims:
          return [1 if i in axes else size for i, size in enumerate(shape)]
      return [size for i, size in enumerate(shape) if i not in axes]

  def nonempty_axes(shape: list[Dim], axes: list[int]) -> list[int]:
      for axis in axes:
          assert shape[axis] > 0, f"axis {axis} is empty, so it has no largest or smallest element"
      return axes

groups:
  ReducedAxes:
    axis:
      type: list[int] | None
      default: null
      from_int: 1
      doc: >-
        The axes to reduce, each at most once. Negative ones count from the end. Null or an empty
        list reduces every axis, whatever `exclude` says.
    keepdims:
      type: bool
      default: false
      doc: Keep each reduced axis with size 1, so that the result broadcasts against the input.

attrs:
  ReduceAttrs:
    doc: Options of the ops that combine the elements along some axes.
    include: [ReducedAxes]
    fields:
      exclude: &exclude
        type: bool
        default: false
        doc: Reduce the axes that `axis` does not list.

  ArgReduceAttrs:
    doc: Options of argmax and argmin.
    include: [ReducedAxes]
    fields:
      select_last_index:
        type: bool
        default: false
        doc: Among equal extremes, give the last position and not the first.
      exclude: *exclude

  VarianceAttrs:
    doc: Options of variance.
    include: [ReducedAxes]
    fields:
      exclude: *exclude
      unbiased:
        type: bool
        default: false
        doc: Divide by one less than the number of elements, as an estimate from a sample does.

families:
  reduction:
    attrs: ReduceAttrs
    inputs:
      data: {doc: The tensor to reduce.}
    support_level: 4
    traits: {TOpPattern: reduce}
    rule: |
      axes = reduced_axes(data.ndim, axis, exclude)
      return Tensor(reduced_shape(data.shape, axes, keepdims), data.dtype)

  logical_reduction:
    family: reduction
    inputs:
      data: {dtype: bool, doc: The truth values to reduce.}

ops:
  sum:
    family: reduction
    doc: >-
      Add up the elements along some axes. The sum of none is 0. Floats are added in float64, so
      long sums stay accurate. Integers keep their dtype and wrap around on overflow, and the sum
      of bools is their "or".
    kernel: Sum
    examples:
      - call: sum([[1, 2, 3], [4, 5, 6]], axis=[1])
        result: [6, 15]
      - call: sum(float32[n, 3, h, w], axis=[1], exclude=True, keepdims=True)
        result: float32[1, 3, 1, 1]
      - call: sum(float32[2, 3], axis=[1, -1])
        error: more than once

  prod:
    family: reduction
    doc: >-
      Multiply the elements along some axes. The product of none is 1. Integers keep their dtype
      and wrap around on overflow, and the product of bools is their "and".
    elements: |
      found = elements(data)
      return None if found is None else [prod(found)]
    kernel: Prod
    examples:
      - call: prod([[1, 2, 3], [4, 5, 6]], axis=[0])
        result: [4, 10, 18]

  mean:
    family: reduction
    doc: >-
      Average the elements along some axes. Integers are added in 64 bits, and their mean is
      rounded toward zero. The mean of no elements is NaN, or 0 for integers.
    inputs:
      data: {dtype: number, doc: The tensor to average.}
    kernel: Mean
    examples:
      - call: mean([[1.0, 2.0], [4.0, 8.0]], axis=[-1], keepdims=True)
        result: [[1.5], [6.0]]

  variance:
    family: reduction
    doc: >-
      Average the squared distance from `mean` along some axes. Integers are computed in float64,
      and the result converted as `cast` would. With no elements to divide by, floats give NaN or
      infinity.
    attrs: VarianceAttrs
    inputs:
      data: {dtype: number, doc: The samples.}
      mean:
        dtype: number
        like: data
        doc: >-
          The centre to measure from, with the rank and dtype of `data` and a shape that broadcasts
          to it. Usually `mean` over the same axes, with `keepdims`.
    rule: |
      require_dtype("mean", mean, data.dtype)
      stretched(require_rank("mean", mean, data.ndim), data.shape)
      axes = reduced_axes(data.ndim, axis, exclude)
      return Tensor(reduced_shape(data.shape, axes, keepdims), data.dtype)
    kernel: Variance
    examples:
      - call: variance([[1.0, 3.0], [0.0, 6.0]], [[2.0], [3.0]], axis=[1])
        result: [1.0, 9.0]
      - call: variance([1.0, 2.0, 3.0], [2.0], unbiased=True)
        result: 1.0
      - call: variance(float32[4, 3], float32[4], axis=[1])
        error: mean must have rank 2

  all:
    family: logical_reduction
    doc: Test whether every element along some axes is true. With no elements, that is true.
    kernel: Prod
    examples:
      - call: all([[True, True], [True, False]], axis=[1])
        result: [True, False]

  any:
    family: logical_reduction
    doc: Test whether some element along some axes is true. With no elements, that is false.
    kernel: Sum
    examples:
      - call: any([[False, False], [True, False]], axis=[1])
        result: [False, True]
