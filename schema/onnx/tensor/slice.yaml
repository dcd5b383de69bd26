# Ops that cut a tensor's edges off, or add to them.

functions: |
  # Unlike Python's, a backward slice from before the axis holds its first element.
  def _first_position(extent: Dim, start: Dim, step: int) -> Dim:
      first = slice_start(extent, start, step)
      return first if step > 0 or certainly(start >= -1) else min(max(first, 0), extent - 1)

  def slice_length(extent: Dim, start: Dim, end: Dim, step: Dim) -> Dim:
      assert step != 0, "a step may not be 0"
      if not is_known(step):
          return UNKNOWN
      stride = known(step)
      # Exporters also write the largest int32 for the end of an axis.
      last: Dim = 2**60 if stride > 0 and certainly(end == 2**31 - 1) else end
      return slice_count(extent, _first_position(extent, start, stride), last, stride)

  # The `count` axes that an input names, or else the leading ones. None if they are not known.
  def chosen_axes(axes: Tensor | None, count: int, ndim: int) -> list[int] | None:
      if axes is None:
          assert count <= ndim, f"there are entries for {count} axes, but data has rank {ndim}"
          return list(range(count))
      listed = counted_dims_in("axes", axes, count)
      return wrap_axes(known(listed), ndim) if is_known(listed) else None

  def slice_steps(steps: Tensor | None, count: int) -> list[Dim]:
      one: Dim = 1
      return [one] * count if steps is None else counted_dims_in("steps", steps, count)

  def sliced_shape(
      data: Tensor, axes: list[int], starts: list[Dim], ends: list[Dim], steps: list[Dim]
  ) -> list[Dim]:
      shape = data.shape
      for i, axis in enumerate(axes):
          shape[axis] = slice_length(shape[axis], starts[i], ends[i], steps[i])
      return shape

  def sliced_elements(
      data: Tensor, axes: list[int], starts: list[Dim], steps: list[int], result: Tensor
  ) -> list[Real] | None:
      found = real_elements(data)
      if found is None:
          return None
      sizes = known(result.shape)
      strides = dense_strides(known(data.shape))
      first = 0
      for i, axis in enumerate(axes):
          first += known(_first_position(data.shape[axis], starts[i], steps[i])) * strides[axis]
          strides[axis] *= steps[i] if sizes[axis] > 1 else 0
      return [found[at] for at in view_positions(sizes, strides, first)]

  def field_axes(axes: list[int] | None, count: int, ndim: int) -> list[int]:
      return wrap_axes(list(range(count)) if axes is None else axes, ndim)

  def padded_shape(data: Tensor, axes: list[int], pads: list[Dim], needs_source: bool) -> list[Dim]:
      assert len(pads) == 2 * len(axes), f"pads must have {2 * len(axes)} entries, not {len(pads)}"
      shape = data.shape
      for i, axis in enumerate(axes):
          before, after = pads[i], pads[i + len(axes)]
          size = shape[axis] + before + after
          assert size >= 0, f"pads remove more than the {shape[axis]} elements of axis {axis}"
          if needs_source:
              assert size == 0 or shape[axis] + min(before, 0) + min(after, 0) > 0, (
                  f"axis {axis} has no elements to pad with"
              )
          shape[axis] = size
      return shape

attrs:
  Slice1Attrs:
    doc: Options of onnx.Slice, from when its bounds were fields.
    fields:
      starts: {type: "list[int]", doc: The first index on each axis.}
      ends: {type: "list[int]", doc: The index to stop before on each axis.}
      axes:
        type: "list[int] | None"
        default: null
        doc: The axes to cut. By default the leading ones.
    check: |
      assert len(ends) == len(starts) and (axes is None or len(axes) == len(starts)), (
          "starts, ends and axes must have one length"
      )

  PadAttrs:
    doc: Options of onnx.Pad.
    include: [PadMode]

  Pad2Attrs:
    doc: Options of onnx.Pad, from when its amounts were a field.
    include: [PadMode]
    fields:
      pads: {type: "list[int]", doc: "How much to add before each axis, and then after each."}
      value: {type: float, default: 0, doc: The constant to pad with.}

  CenterCropPadAttrs:
    doc: Options of onnx.CenterCropPad.
    fields:
      axes:
        type: "list[int] | None"
        default: null
        doc: The axes that `shape` is for. By default all.

groups:
  PadMode:
    mode:
      type: enum
      choices:
        constant: One value.
        reflect: The elements in mirrored order, without repeating the one at the edge.
        edge: Copies of the element at the edge.
        wrap: {doc: The elements from the other end., since: 19}
      default: constant
      doc: What the new elements are.

ops:
  onnx.Slice:
    doc: >-
      Take evenly spaced elements along some axes. A negative index or axis counts from the end, and
      an index beyond an end stands for that end.
    inputs:
      data: &sliced {dtype: basic_13, doc: The tensor to cut.}
      starts: {dtype: index_integers, doc: The first index on each axis.}
      ends: {dtype: index_integers, like: starts, doc: The index to stop before on each axis.}
      axes:
        dtype: index_integers
        optional: true
        like: starts
        doc: The axes to cut. By default the leading ones.
      steps:
        dtype: index_integers
        optional: true
        like: starts
        doc: The step on each axis, which may be negative. By default 1.
    outputs:
      output: {doc: The elements that were taken.}
    rule: |
      require_dtype(
          "ends", ends, require_dtype("axes", axes, require_dtype("steps", steps, starts.dtype))
      )
      for bounds in [starts, ends, axes, steps]:
          require_vector("each of starts, ends, axes and steps", bounds)
      firsts = dims_in(starts)
      if firsts is None:
          return Tensor(unknown_shape(data.ndim), data.dtype)
      count = len(firsts)
      lasts, strides = counted_dims_in("ends", ends, count), slice_steps(steps, count)
      cut = chosen_axes(axes, count, data.ndim)
      if cut is None:
          return Tensor(unknown_shape(data.ndim), data.dtype)
      return Tensor(sliced_shape(data, cut, firsts, lasts, strides), data.dtype)
    elements: |
      firsts = elements(starts)
      if firsts is None:
          return None
      cut = chosen_axes(axes, len(firsts), data.ndim)
      if cut is None:
          return None
      return sliced_elements(data, cut, firsts, known(slice_steps(steps, len(firsts))), result)
    kernel: Slice
    earlier:
      1:
        until: 10
        doc: The same, with the bounds as fields and every step 1.
        attrs: Slice1Attrs
        inputs: {data: *sliced}
        rule: |
          cut = field_axes(axes, len(starts), data.ndim)
          shape = sliced_shape(
              data, cut, axes_or_empty(starts), axes_or_empty(ends), slice_steps(None, len(cut))
          )
          return Tensor(shape, data.dtype)
        elements: |
          cut = field_axes(axes, len(starts), data.ndim)
          return sliced_elements(data, cut, axes_or_empty(starts), [1] * len(cut), result)
        body: |
          cut = None if axes is None else const(axes, "int64")
          return ops.onnx.Slice(data, const(starts, "int64"), const(ends, "int64"), cut)
        downgrade: |
          firsts, lasts = value(starts), value(ends)
          if firsts is None or lasts is None or not fits_axes_field(axes, False):
              return None
          if not all(certainly(step == 1) for step in slice_steps(steps, len(firsts))):
              return None
          return ops.onnx.Slice(data, starts=firsts, ends=lasts, axes=axes_field(data, axes))
        examples:
          - call: onnx.Slice([[1, 2, 3], [4, 5, 6]], starts=[1], ends=[100], axes=[1])
            result: [[2, 3], [5, 6]]
    examples:
      - call: onnx.Slice([[1, 2, 3], [4, 5, 6]], [1, 0], [2, -1])
        result: [[4, 5]]
      - call: onnx.Slice([1, 2, 3, 4, 5], [-1], [-100], [0], [-2])
        result: [5, 3, 1]
      - call: onnx.Slice(float32[b, s, 8], [0], [512], [1])
        result: float32[b, min(s, 512), 8]

  onnx.Pad:
    doc: Add elements at the ends of axes. A negative amount removes elements, before any are added.
    attrs: PadAttrs
    inputs:
      data: {dtype: paddable, doc: The tensor to pad.}
      pads: {dtype: int64, doc: "How much to add before each axis, and then after each."}
      constant_value:
        dtype: paddable
        optional: true
        like: data
        doc: The scalar to pad with, of the same dtype. By default zero.
      axes:
        dtype: index_integers
        optional: true
        since: 18
        doc: The axes that `pads` is for. By default all.
    outputs:
      output: {doc: The padded tensor.}
    rule: |
      require_dtype("constant_value", constant_value, data.dtype)
      require_single("constant_value", constant_value)
      cut: list[int] = list(range(data.ndim))
      if axes is not None:
          listed = listed_in("axes", axes)
          if listed is None or not is_known(listed):
              return Tensor(unknown_shape(data.ndim), data.dtype)
          cut = wrap_axes(known(listed), data.ndim)
      amounts = counted_dims_in("pads", pads, 2 * len(cut))
      return Tensor(padded_shape(data, cut, amounts, mode != "constant"), data.dtype)
    elements: |
      found, amounts = real_elements(data), value(pads)
      if found is None or amounts is None or data.ndim != 1 or mode != "constant":
          return None
      fill: Real = 0 if constant_value is None else elements_or_unknown(constant_value)[0]
      sources = [at - amounts[0] for at in range(known(result.shape[0]))]
      return [found[at] if 0 <= at and at < len(found) else fill for at in sources]
    kernel: Pad
    earlier:
      2:
        until: 11
        attrs: Pad2Attrs
        inputs:
          data: {dtype: floats, doc: The tensor to pad.}
        rule: |
          return Tensor(
              padded_shape(data, list(range(data.ndim)), axes_or_empty(pads), mode != "constant"),
              data.dtype,
          )
        elements: null
        body: return ops.onnx.Pad(data, const(pads, "int64"), const(value, data.dtype), mode=mode)
        downgrade: |
          amounts = value(pads)
          fill = [0.0] if constant_value is None else value(constant_value)
          if amounts is None or fill is None or axes is not None or mode == "wrap":
              return None
          if not (
              data.dtype == "float32"
              or data.dtype == "float16"
              or (data.dtype == "float64" and fill[0] == 0)
          ):
              return None
          return ops.onnx.Pad(data, pads=amounts, value=fill[0], mode=mode)
        examples:
          - call: onnx.Pad([[1.0, 2.0]], pads=[0, 1, 0, 0], value=9.0)
            result: [[9.0, 1.0, 2.0]]
    examples:
      - call: onnx.Pad([1, 2, 3], int64([2, -1]), 9)
        result: [9, 9, 1, 2]
      - call: onnx.Pad([1.0, 2.0, 3.0], int64([2, 1]), mode="reflect")
        result: [3.0, 2.0, 1.0, 2.0, 3.0, 2.0]
      - call: onnx.Pad(float32[n, 3, h, w], int64([1, 0, 1, 2]), axes=[2, 3])
        result: float32[n, 3, h + 2, w + 2]

  onnx.CenterCropPad:
    doc: >-
      Bring axes to given sizes, by cropping both ends or padding them with zeros. Of an odd
      difference, the far end takes the larger part.
    since: 18
    attrs: CenterCropPadAttrs
    inputs:
      input_data: {dtype: basic_13, doc: The tensor to fit.}
      shape: {dtype: index_integers, doc: The new size of each of the axes.}
    outputs:
      output_data: {doc: The tensor in its new shape.}
    rule: |
      cut = field_axes(axes, input_data.ndim, input_data.ndim)
      require_vector("shape", shape)
      sizes = input_data.shape
      for axis, size in zip(cut, require_sizes("shape", counted_dims_in("shape", shape, len(cut)))):
          sizes[axis] = size
      return Tensor(sizes, input_data.dtype)
    body: |
      cut = const(field_axes(axes, input_data.ndim, input_data.ndim), "int64")
      growth = ops.onnx.Sub(
          ops.onnx.Cast(shape, to="int64"), ops.onnx.Gather(ops.onnx.Shape(input_data), cut)
      )
      before = ops.onnx.Div(growth, const(2, "int64"))
      return ops.onnx.Pad(
          input_data, ops.onnx.Concat([before, ops.onnx.Sub(growth, before)], axis=0), None, cut
      )
    examples:
      - call: onnx.CenterCropPad([[1, 2, 3, 4, 5]], [2, 2])
        result: [[2, 3], [0, 0]]
      - call: onnx.CenterCropPad(float32[n, h, w], [4, 5], axes=[1, 2])
        result: float32[n, 4, 5]

dtypes:
  paddable:
    - floats_13
    - integer
    - {dtype: [bool, string, complex64, complex128], since: 13}
    - {dtype: [float8s], since: 21}
    - compact
