functions: |
  def expanded(shape: list[Dim], axis: int, count: int) -> list[Dim]:
      position = wrap_axis(axis, len(shape) + 1)
      return shape[:position] + [1] * count + shape[position:]

  def squeezed(shape: list[Dim], axes: list[int]) -> list[Dim]:
      dropped = wrap_axes(axes, len(shape))
      for axis in dropped:
          assert shape[axis] == 1, f"axis {axis} has size {shape[axis]}, not 1"
      return [size for axis, size in enumerate(shape) if axis not in dropped]

attrs:
  ExpandDimsAttrs:
    doc: Options of `expand_dims`.
    fields:
      axis:
        type: int
        doc: Where the new axes go. 0 puts them first and -1 puts them last.
      num_newaxis: {type: int, default: 1, min: 0, doc: How many axes to insert.}

  SqueezeAttrs:
    doc: Options of `squeeze`.
    fields:
      axis:
        type: list[int] | None
        default: null
        from_int: 1
        doc: The axes to remove, each of size 1. Null removes every axis of size 1.

  TransposeAttrs:
    doc: Options of `transpose`.
    fields:
      axes:
        type: list[int] | None
        default: null
        doc: For each axis of the result, the axis of `data` that it is. Null reverses their order.

  ReverseAttrs:
    doc: Options of `reverse`.
    fields:
      axis: {type: int | None, default: null, doc: The axis to reverse. Null reverses every axis.}

  ReverseSequenceAttrs:
    doc: Options of `reverse_sequence`.
    fields:
      seq_axis: {type: int, default: 1, doc: The axis along which each sequence runs.}
      batch_axis: {type: int, default: 0, doc: The axis that numbers the sequences.}

ops:
  expand_dims:
    doc: Insert axes of size 1.
    attrs: ExpandDimsAttrs
    inputs:
      data: {doc: The tensor to give more axes.}
    support_level: 1
    traits: {TOpPattern: broadcast}
    rule: |
      return Tensor(expanded(data.shape, axis, num_newaxis), data.dtype)
    elements: return real_elements(data)
    kernel: ExpandDims
    examples:
      - call: expand_dims([1, 2], axis=-1)
        result: [[1], [2]]
      - call: expand_dims(float32[n, 3], axis=1, num_newaxis=2)
        result: float32[n, 1, 1, 3]

  squeeze:
    doc: Remove axes of size 1.
    attrs: SqueezeAttrs
    inputs:
      data: {doc: The tensor to remove axes from.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      if axis is not None:
          return Tensor(squeezed(data.shape, axis), data.dtype)
      assert all(is_known(size) for size in data.shape), (
          f"axis must be given, as it is not known which sizes of {data.shape} are 1"
      )
      return Tensor([size for size in data.shape if known(size) != 1], data.dtype)
    elements: return real_elements(data)
    kernel: Squeeze
    examples:
      - call: squeeze([[[1], [2]]])
        result: [1, 2]
      - call: squeeze(float32[1, n, 1], axis=[-1])
        result: float32[1, n]
      - call: squeeze(float32[1, n])
        error: axis must be given
      - call: squeeze(float32[1, 3], axis=[1])
        error: axis 1 has size 3

  transpose:
    doc: Put the axes of a tensor in another order.
    attrs: TransposeAttrs
    inputs:
      data: {doc: The tensor whose axes to reorder.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      if axes is None:
          return Tensor(list(reversed(data.shape)), data.dtype)
      assert len(axes) == data.ndim, f"axes {axes} must list all {data.ndim} axes of data"
      return Tensor([data.shape[axis] for axis in wrap_axes(axes, data.ndim)], data.dtype)
    kernel: Transpose
    examples:
      - call: transpose([[1, 2, 3], [4, 5, 6]])
        result: [[1, 4], [2, 5], [3, 6]]
      - call: transpose(float32[n, 3, 8, 9], axes=[0, 2, 3, 1])
        result: float32[n, 8, 9, 3]
      - call: transpose(float32[2, 3], axes=[0, -2])
        error: more than once

  reverse:
    doc: Reverse the order of the elements along an axis.
    attrs: ReverseAttrs
    inputs:
      data: {doc: The tensor to reverse.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      if axis is not None:
          wrap_axis(axis, data.ndim)
      return data
    kernel: Reverse
    examples:
      - call: reverse([[1, 2, 3], [4, 5, 6]], axis=1)
        result: [[3, 2, 1], [6, 5, 4]]
      - call: reverse(float32[n, 4], axis=0)
        result: float32[n, 4]

  reverse_sequence:
    doc: Reverse the first elements of each sequence in a batch, and leave its padding in place.
    attrs: ReverseSequenceAttrs
    inputs:
      data: {doc: A batch of padded sequences.}
      seq_lengths:
        dtype: integer
        doc: |
          For each sequence, how many elements to reverse. A length past the end reverses them
          all, and a negative one none.
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      batch = wrap_axis(batch_axis, data.ndim)
      assert wrap_axis(seq_axis, data.ndim) != batch, f"seq_axis and batch_axis are both {batch}"
      expect(seq_lengths, Tensor([data.shape[batch]], seq_lengths.dtype))
      return data
    kernel: ReverseSequence
    examples:
      - call: reverse_sequence([[1, 2, 3, 0], [4, 5, 0, 0]], [3, 2])
        result: [[3, 2, 1, 0], [5, 4, 0, 0]]
      - call: reverse_sequence(float32[t, n, 8], int64[n], seq_axis=0, batch_axis=1)
        result: float32[t, n, 8]
