families:
  extreme:
    family: reduction
    rule: |
      axes = nonempty_axes(data.shape, reduced_axes(data.ndim, axis, exclude))
      return Tensor(reduced_shape(data.shape, axes, keepdims), data.dtype)

  extreme_position:
    family: reduction
    attrs: ArgReduceAttrs
    rule: |
      axes = nonempty_axes(data.shape, reduced_axes(data.ndim, axis, exclude))
      count = prod([data.shape[i] for i in axes])
      return Tensor(reduced_shape(data.shape, axes, keepdims), position_dtype(None, count - 1))

ops:
  max:
    family: extreme
    doc: The largest element along some axes, which must not be empty. Any NaN makes it NaN.
    kernel: Max
    examples:
      - call: max([[1, 9, 3], [7, 5, 6]], axis=[0])
        result: [7, 9, 6]
      - call: max(float32[2, 0], axis=[1])
        error: axis 1 is empty

  min:
    family: extreme
    doc: The smallest element along some axes, which must not be empty. Any NaN makes it NaN.
    kernel: Min
    examples:
      - call: min([[4.0, 2.0], [1.0, nan]], axis=[1])
        result: [2.0, nan]

  argmax:
    family: extreme_position
    doc: >-
      The position of the largest element along some axes, which must not be empty, as an int32.
      Several axes count as one, flattened in row-major order. NaN is larger than every number.
    kernel: ArgMax
    examples:
      - call: argmax([[1, 9, 9], [7, 5, 6]], axis=[1])
        result: [1, 0]
      - call: argmax([[1, 9, 9], [7, 5, 6]], select_last_index=True)
        result: 2
      - call: argmax(float32[batch, 1000], axis=[-1])
        result: int32[batch]

  argmin:
    family: extreme_position
    doc: >-
      The position of the smallest element along some axes, which must not be empty, as an int32.
      Several axes count as one, flattened in row-major order. NaN is smaller than every number.
    kernel: ArgMin
    examples:
      - call: argmin([[4.0, 2.0, 3.0], [1.0, 5.0, nan]], axis=[1])
        result: [1, 2]
