functions: |
  def common_dtype(tensors: list[Tensor]) -> DType:
      assert len(tensors) > 0, "data must hold at least one tensor"
      for i, tensor in enumerate(tensors):
          assert tensor.dtype == tensors[0].dtype, (
              f"data[{i}] has dtype {tensor.dtype}, but data[0] has {tensors[0].dtype}"
          )
      return tensors[0].dtype

  # The shape that all tensors share, leaving out the axis `free`, if they have it.
  def common_shape(tensors: list[Tensor], free: int) -> list[Dim]:
      shape = tensors[0].shape
      for i, tensor in enumerate(tensors):
          assert tensor.ndim == len(shape), (
              f"data[{i}] has rank {tensor.ndim}, but data[0] has rank {len(shape)}"
          )
          for axis, size in enumerate(tensor.shape):
              if axis != free:
                  assert size == shape[axis], (
                      f"data[{i}] has size {size} on axis {axis}, but others have {shape[axis]}"
                  )
                  shape[axis] = unify(shape[axis], size)
      return shape

  def concatenated(tensors: list[Tensor], axis: int) -> Tensor:
      dtype = common_dtype(tensors)
      joined = wrap_axis(axis, tensors[0].ndim)
      shape = common_shape(tensors, joined)
      shape[joined] = sum([tensor.shape[joined] for tensor in tensors])
      return Tensor(shape, dtype)

attrs:
  ConcatenateAttrs:
    doc: Options of the ops that join tensors end to end.
    fields:
      axis: {type: int, default: 0, doc: The axis to join along.}

  StackAttrs:
    doc: Options of `stack`.
    fields:
      axis: {type: int, default: 0, doc: Position of the new axis in the result.}

  SplitAttrs:
    doc: Options of `split`.
    fields:
      indices_or_sections:
        type: int | list[int]
        min: 0
        doc: The number of equal parts, or the positions at which to cut, in ascending order.
      axis: {type: int, default: 0, doc: The axis to cut.}
    check: |
      if isinstance(indices_or_sections, int):
          assert indices_or_sections > 0, "indices_or_sections must give at least 1 part"
      else:
          assert indices_or_sections == sorted(indices_or_sections), (
              f"indices_or_sections must be in ascending order, not {indices_or_sections}"
          )

ops:
  concatenate:
    doc: Join tensors end to end along an axis that they already have.
    attrs: ConcatenateAttrs
    inputs:
      data:
        tuple: true
        like: data
        doc: Tensors of one dtype, whose shapes differ only along `axis`.
    support_level: 1
    traits: {TOpPattern: injective}
    rule: |
      return concatenated(data, axis)
    elements: return _end_to_end(data) if wrap_axis(axis, result.ndim) == 0 else None
    kernel: Concatenate
    examples:
      - call: concatenate(([[1, 2], [3, 4]], [[5], [6]]), axis=1)
        result: [[1, 2, 5], [3, 4, 6]]
      - call: concatenate((float32[n, None], float32[2, 8]))
        result: float32[n + 2, 8]
      - call: concatenate((float32[2, 3], float32[2, 4]))
        error: data[1] has size 4 on axis 1

  stack:
    doc: Join tensors along a new axis.
    attrs: StackAttrs
    inputs:
      data: {tuple: true, like: data, doc: Tensors of one shape and dtype.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      dtype = common_dtype(data)
      shape = common_shape(data, -1)
      position = wrap_axis(axis, len(shape) + 1)
      return Tensor(shape[:position] + [len(data)] + shape[position:], dtype)
    elements: return _end_to_end(data) if wrap_axis(axis, result.ndim) == 0 else None
    kernel: Stack
    examples:
      - call: stack(([1, 2, 3], [4, 5, 6]), axis=1)
        result: [[1, 4], [2, 5], [3, 6]]
      - call: stack((float32[n, 4], float32[n, 4], float32[n, 4]))
        result: float32[3, n, 4]

  split:
    doc: Cut a tensor along an axis into a tuple of parts.
    attrs: SplitAttrs
    inputs:
      data: {doc: The tensor to cut.}
    outputs:
      parts: {tuple: true, doc: The parts in order.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      extent = data.shape[wrap_axis(axis, data.ndim)]
      if isinstance(indices_or_sections, int):
          parts = indices_or_sections
          assert extent % parts == 0, f"a size of {extent} does not divide into {parts} equal parts"
          return [Tensor(replace_dim(data.shape, axis, extent // parts), data.dtype)] * parts
      starts = [0] + indices_or_sections
      assert starts[-1] <= extent, f"cannot cut at {starts[-1]}, as the axis has size {extent}"
      sizes = [end - start for start, end in zip(starts[:-1], starts[1:])] + [extent - starts[-1]]
      return [Tensor(replace_dim(data.shape, axis, size), data.dtype) for size in sizes]
    elements: |
      found = real_elements(data)
      if found is None or data.ndim != 1:
          return None
      ends = [0]
      for part in result:
          ends.append(ends[-1] + known(part.shape[0]))
      return [found[start:end] for start, end in zip(ends[:-1], ends[1:])]
    kernel: Split
    examples:
      - call: split([1, 2, 3, 4, 5, 6], indices_or_sections=[1, 4])
        result: ([1], [2, 3, 4], [5, 6])
      - call: split(float32[n, 2 * k], indices_or_sections=2, axis=1)
        result: (float32[n, k], float32[n, k])
      - call: split(float32[7], indices_or_sections=2)
        error: does not divide into 2 equal parts
