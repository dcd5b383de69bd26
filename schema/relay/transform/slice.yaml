functions: |
  def slice_length(extent: Dim, begin: Dim | None, end: Dim | None, stride: int) -> Dim:
      assert stride != 0, "strides must not hold a zero"
      far: Dim = 2**60 if stride > 0 else -(2**60)
      first = slice_start(extent, -far if begin is None else begin, stride)
      return slice_count(extent, first, far if end is None else end, stride)

  def entry(values: list[Dim] | None, position: int) -> Dim | None:
      if values is None or position >= len(values):
          return None
      return values[position]

  def sliced(
      shape: list[Dim],
      axes: list[int],
      begin: list[Dim] | None,
      end: list[Dim] | None,
      strides: list[int] | None,
      by_size: bool,
  ) -> list[Dim]:
      for bounds in [begin, end, strides]:
          assert entry(bounds, len(axes)) is None, (
              f"begin, end and strides may have one entry for each of {len(axes)} axes, and no more"
          )
      result = shape
      for i, axis in enumerate(axes):
          first, last, stride = entry(begin, i), entry(end, i), entry(strides, i)
          if by_size:
              result[axis] = slice_length(shape[axis], first, None, 1)
              if last is not None and not certainly(last < 0):
                  rest = result[axis]
                  # A negative size takes the rest.
                  negative: Dim = 0 if certainly(last >= 0) else min(max(-last, 0), 1)
                  result[axis] = min(max(last, 0) + rest * negative, rest)
          else:
              step = 1 if stride is None else known(stride)
              result[axis] = slice_length(shape[axis], first, last, step)
      return result

  # How many leading axes the inputs `begin`, `end` and `strides` cut.
  def cut_axes(ndim: int, begin: Tensor, end: Tensor, strides: Tensor) -> int:
      count = max(vector_length("begin", begin), vector_length("end", end))
      count = max(count, vector_length("strides", strides))
      assert count <= ndim, f"begin, end or strides has {count} entries, but data has rank {ndim}"
      return count

attrs:
  StridedSliceAttrs:
    doc: Options of `strided_slice`. Where a list has no entry for an axis, its default holds.
    fields:
      begin:
        type: list[dim] | None
        default: null
        from_int: 1
        doc: For each axis, the first index taken. The default is the end that the stride leaves.
      end:
        type: list[dim] | None
        default: null
        from_int: 1
        doc: For each axis, where the slice stops, as `slice_mode` says. The default takes the rest.
      strides:
        type: list[int] | None
        default: null
        from_int: 1
        doc: For each axis, the step between indices, by default 1. A negative step goes backwards.
      slice_mode:
        type: enum
        choices:
          end: "`end` is the index at which to stop, which is not included."
          size: "`end` is how many elements to take, or negative for all. `strides` is ignored."
        default: end
        doc: What `end` means.
      axes:
        type: list[int] | None
        default: null
        from_int: 1
        doc: The axes that the other lists describe. Null means the leading axes, in order.
    check: |
      if strides is not None:
          assert 0 not in strides, "strides must not hold a zero"
      if axes is not None:
          for bounds in [begin, end, strides]:
              assert bounds is None or len(bounds) == len(axes), (
                  f"begin, end and strides must have one entry for each of the axes {axes}"
              )

  SliceLikeAttrs:
    doc: Options of `slice_like`.
    fields:
      axes:
        type: list[int] | None
        default: null
        from_int: 1
        doc: |
          The axes to cut. Negative ones count from the end of `data`. Null cuts every leading axis
          that both tensors have.
    check: |
      assert axes is None or len(axes) > 0, "axes must not be empty"

  SlidingWindowAttrs:
    doc: Options of `sliding_window`.
    fields:
      axis: {type: int, doc: The first axis that the window covers. It covers all later ones too.}
      window_shape: {type: "list[int]", min: 1, doc: Size of the window on each axis it covers.}
      strides: {type: "list[int]", min: 1, doc: Step between windows on each axis it covers.}
    check: |
      assert len(window_shape) == len(strides), (
          f"window_shape {window_shape} and strides {strides} must have the same length"
      )

ops:
  strided_slice:
    doc: |
      Take a regularly spaced part of each axis, as Python's `data[begin:end:stride]` does.

      Negative indices count from the end, and indices outside the axis are moved to its nearest
      end, so a slice may be empty but is never out of range.
    attrs: StridedSliceAttrs
    inputs:
      data: {doc: The tensor to slice.}
    support_level: 4
    traits: {TOpPattern: injective}
    rule: |
      for bounds in [begin, end]:
          if bounds is not None:
              _given("begin and end", bounds)
      cut = list(range(data.ndim)) if axes is None else wrap_axes(axes, data.ndim)
      return Tensor(sliced(data.shape, cut, begin, end, strides, slice_mode == "size"), data.dtype)
    elements: |
      found = real_elements(data)
      if found is None or data.ndim != 1:
          return None
      first, stride = entry(begin, 0), entry(strides, 0)
      step = 1 if stride is None or slice_mode == "size" else known(stride)
      if first is not None and not is_known(first):
          return None
      ahead = found[::step] if first is None else found[known(first)::step]
      return ahead[: known(result.shape[0])]
    kernel: StridedSlice
    examples:
      - call: strided_slice([[1, 2, 3], [4, 5, 6]], begin=[0, -1], end=[2, -9], strides=[1, -2])
        result: [[3, 1], [6, 4]]
      - call: strided_slice([1, 2, 3, 4, 5], begin=[1], end=[3], slice_mode="size")
        result: [2, 3, 4]
      - call: strided_slice(float32[n, 10], begin=[2], end=[-2], axes=[1])
        result: float32[n, 6]
      - call: strided_slice(float32[n], begin=[1], end=[-1])
        result: float32[max(n - 2, 0)]
      - call: strided_slice(float32[n, 512], begin=[0], end=[n], axes=[1])
        result: float32[n, min(n, 512)]
      - call: strided_slice(float32[100], begin=[0], end=[9223372036854775807], strides=[1])
        result: float32[100]

  strided_set:
    doc: Replace a slice of a tensor, as Python's `data[begin:end:stride] = v` does on a copy.
    inputs:
      data: {doc: The tensor to start from.}
      v: {like: data, doc: "The new elements, with the shape of the slice and the dtype of `data`."}
      begin: {dtype: integer, doc: "For each leading axis, the first index replaced."}
      end: {dtype: integer, doc: "For each leading axis, the index at which to stop."}
      strides: {dtype: integer, doc: "For each leading axis, the step between indices."}
    support_level: 4
    traits: {TOpPattern: injective}
    rule: |
      count = cut_axes(data.ndim, begin, end, strides)
      first, last, steps = elements(begin), elements(end), value(strides)
      shape = [UNKNOWN] * count + data.shape[count:]
      if first is not None and last is not None and steps is not None:
          shape = sliced(data.shape, list(range(count)), first, last, steps, False)
      expect(v, Tensor(shape, data.dtype))
      return data
    kernel: StridedSet
    examples:
      - call: strided_set([0, 0, 0, 0, 0], [7, 8], [1], [5], [2])
        result: [0, 7, 0, 8, 0]
      - call: strided_set(float32[n, 4], float32[2, 4], int32[1], int32[1], int32[1])
        result: float32[n, 4]

  slice_like:
    doc: Cut a tensor down to the sizes of another, keeping the start of each axis.
    attrs: SliceLikeAttrs
    inputs:
      data: {doc: The tensor to cut.}
      shape_like: {doc: The tensor that supplies the sizes. Its elements are not read.}
    traits: {TOpPattern: injective}
    rule: |
      shared = list(range(min(data.ndim, shape_like.ndim)))
      shape = data.shape
      for axis in shared if axes is None else [wrap_axis(axis, data.ndim) for axis in axes]:
          assert axis in shared, f"shape_like has rank {shape_like.ndim}, so it has no axis {axis}"
          size = shape_like.shape[axis]
          assert size <= shape[axis], (
              f"shape_like has size {size} on axis {axis}, but data has only {shape[axis]}"
          )
          shape[axis] = size
      return Tensor(shape, data.dtype)
    kernel: SliceLike
    examples:
      - call: slice_like([[1, 2, 3], [4, 5, 6]], [[0, 0]])
        result: [[1, 2]]
      - call: slice_like(float32[8, 512], int32[n, t], axes=[1])
        result: float32[8, t]
      - call: slice_like(float32[4], float32[2], axes=[0, -1])
        result: float32[2]
      - call: slice_like(float32[2], float32[3])
        error: data has only 2

  sliding_window:
    doc: |
      Collect every position of a window that slides over the last axes of a tensor.

      The result has the axes before `axis`, then the number of positions on each covered axis,
      then `window_shape`. Windows that would stick out are left out.
    attrs: SlidingWindowAttrs
    inputs:
      data: {doc: The tensor to slide over.}
    traits: {TOpPattern: opaque}
    rule: |
      first = wrap_axis(axis, data.ndim)
      assert len(window_shape) == data.ndim - first, (
          f"window_shape {window_shape} must cover the last {data.ndim - first} axes of data"
      )
      counts = []
      for extent, size, stride in zip(data.shape[first:], window_shape, strides):
          assert size <= extent, f"a window of {size} does not fit in {extent}"
          counts.append((extent - size) // stride + 1)
      return Tensor(data.shape[:first] + counts + window_shape, data.dtype)
    kernel: SlidingWindow
    examples:
      - call: sliding_window([1, 2, 3, 4, 5], axis=0, window_shape=[3], strides=[2])
        result: [[1, 2, 3], [3, 4, 5]]
      - call: sliding_window(float32[n, 8, 8], axis=1, window_shape=[3, 2], strides=[1, 2])
        result: float32[n, 6, 4, 3, 2]
