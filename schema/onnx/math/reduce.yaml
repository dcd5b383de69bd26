functions: |
  def reduced_axes(ndim: int, axes: list[int], noop: bool) -> list[int]:
      if len(axes) == 0 and not noop:
          return list(range(ndim))
      return [wrap_axis(axis, ndim) for axis in axes]

  def reduced_shape(shape: list[Dim], axes: list[int], keepdims: bool) -> list[Dim]:
      if keepdims:
          return [1 if axis in axes else size for axis, size in enumerate(shape)]
      return [size for axis, size in enumerate(shape) if axis not in axes]

  def reduced_type(data: Tensor, axes: list[Dim] | None, keepdims: bool, noop: bool) -> Tensor:
      if axes is not None and len(axes) == 0 and not (keepdims or noop):
          return Tensor([], data.dtype)
      if axes is not None and is_known(axes):
          wrapped = reduced_axes(data.ndim, known(axes), noop)
          return Tensor(reduced_shape(data.shape, wrapped, keepdims), data.dtype)
      # An axis may be listed twice, so only a list of one tells how many are reduced.
      if keepdims:
          every = axes is not None and len(axes) == 1 and data.ndim == 1
          return Tensor(
              [1 if every or certainly(size == 1) else UNKNOWN for size in data.shape], data.dtype
          )
      if axes is None or len(axes) > min(data.ndim, 1):
          return Tensor(None, data.dtype)
      return Tensor(unknown_shape(data.ndim - len(axes)), data.dtype)

  def axes_input(axes: Tensor | None) -> list[Dim] | None:
      return [] if axes is None else listed_in("axes", axes)

  def axes_or_empty(axes: list[int] | None) -> list[Dim]:
      return [] if axes is None else [axis for axis in axes]

  def reduced_elements(
      how: str, data: Tensor, axes: list[Dim] | None, noop: bool
  ) -> list[Real] | None:
      found = real_elements(data)
      if found is None or axes is None:
          return None
      # The rounding of a sum or product of floats depends on the order.
      if data.dtype.kind == "float" and how in ("+", "*"):
          return None
      sizes = known(data.shape)
      wrapped = reduced_axes(data.ndim, known(axes), noop)
      kept = [1 if axis in wrapped else size for axis, size in enumerate(sizes)]
      gone = [size if axis in wrapped else 1 for axis, size in enumerate(sizes)]
      offsets = view_positions(gone, dense_strides(sizes))
      if len(offsets) == 0:
          empty: Real = 1 if how == "*" else 0 if how == "+" else UNKNOWN
          return [empty] * prod(kept)
      totals: list[Real] = []
      for start in view_positions(kept, dense_strides(sizes)):
          total = found[start]
          for offset in offsets[1:]:
              total = combine(how, total, found[start + offset], data.dtype)
          totals.append(total)
      return totals

  # Whether the field `axes` of earlier opsets can say what the input does, and what it then is.
  def fits_axes_field(axes: Tensor | None, noop: bool) -> bool:
      listed = axes_input(axes)
      return listed is not None and is_known(listed) and not (noop and len(listed) == 0)

  def axes_field(data: Tensor, axes: Tensor | None) -> list[int] | None:
      listed = axes_input(axes)
      return None if listed is None or len(listed) == 0 else front_axes(known(listed), data)

dtypes:
  summable: [floats_13, wide_integers]
  log_summable: [floats_13, {dtype: [wide_integers], until: 28}]
  comparable: [summable, {dtype: [byte_integers], since: 12}, {dtype: [bool], since: 20}]

groups:
  KeepDims:
    keepdims: {type: bool, default: true, doc: Keep each reduced axis with a size of 1.}

attrs:
  ReduceAttrs:
    doc: Options of the reductions.
    include: [KeepDims]
    fields:
      noop_with_empty_axes:
        type: bool
        default: false
        doc: If no axes are listed, reduce none of them instead of all.

  Reduce1Attrs:
    doc: Options of the reductions, from when their axes were a field.
    include: [KeepDims]
    fields:
      axes:
        type: list[int] | None
        default: null
        doc: The axes to reduce, or all if there are none. Negative ones count from the end.

  ArgReduceAttrs:
    doc: Options of onnx.ArgMax and onnx.ArgMin.
    include: [KeepDims]
    fields:
      axis: {type: int, default: 0, doc: The axis to search. A negative one counts from the end.}
      select_last_index:
        type: bool
        default: false
        since: 12
        doc: Of several equal elements, give the last instead of the first.

families:
  reduction:
    attrs: ReduceAttrs
    inputs:
      data: &summable {dtype: summable, doc: The tensor to reduce.}
      axes: &axes
        dtype: int64
        optional: true
        doc: The axes to reduce, or all if there are none. Negative ones count from the end.
    outputs:
      reduced: {doc: One element for each position on the other axes.}
    rule: return reduced_type(data, axes_input(axes), keepdims, noop_with_empty_axes)

  extreme_reduction:
    family: reduction
    inputs:
      data: &comparable {dtype: comparable, doc: The tensor to reduce.}
      axes: *axes

  log_reduction:
    family: reduction
    inputs:
      data: &log_summable {dtype: log_summable, doc: The tensor to reduce.}
      axes: *axes

  arg_reduction:
    attrs: ArgReduceAttrs
    inputs:
      data: {dtype: [floats_13, integer], doc: The tensor to search.}
    outputs:
      reduced: {doc: "The indices along `axis`, as int64."}
    rule: |
      at = wrap_axis(axis, data.ndim)
      shape = reduced_shape(data.shape, [at], keepdims)
      assert data.shape[at] > 0 or prod(shape) == 0, f"axis {at} is empty"
      return Tensor(shape, "int64")

ops:
  onnx.ReduceSum:
    family: reduction
    doc: Add up the elements along some axes. The sum of none is 0.
    elements: return reduced_elements("+", data, axes_input(axes), noop_with_empty_axes)
    kernel: ReduceSum
    earlier:
      1:
        <<: &axes_as_field
          until: 18
          doc: The same, with the axes as a field.
          attrs: Reduce1Attrs
          inputs: {data: *summable}
          rule: return reduced_type(data, axes_or_empty(axes), keepdims, False)
        until: 13
        elements: return reduced_elements("+", data, axes_or_empty(axes), False)
        body: |
          return ops.onnx.ReduceSum(
              data, None if axes is None else const(axes, "int64"), keepdims=keepdims
          )
        downgrade: |
          if not fits_axes_field(axes, noop_with_empty_axes):
              return None
          return ops.onnx.ReduceSum(data, axes=axes_field(data, axes), keepdims=keepdims)
        examples:
          - call: onnx.ReduceSum(float32[n, 3, 4], axes=[1])
            result: float32[n, 1, 4]
    examples:
      - call: onnx.ReduceSum([[3.0, 4.0], [1.0, -1.0]], int64([1]), keepdims=False)
        result: [7.0, 0.0]
      - call: onnx.ReduceSum(float32[n, 3, h, w], int64([2, -1]))
        result: float32[n, 3, 1, 1]
      - call: onnx.ReduceSum(float32[n, 3], noop_with_empty_axes=True)
        result: float32[n, 3]
      - call: onnx.ReduceSum(float32[2, 3], int64([2]))
        error: out of range

  onnx.ReduceProd:
    family: reduction
    doc: Multiply the elements along some axes. The product of none is 1.
    elements: return reduced_elements("*", data, axes_input(axes), noop_with_empty_axes)
    kernel: ReduceProd
    earlier:
      1:
        <<: *axes_as_field
        elements: return reduced_elements("*", data, axes_or_empty(axes), False)
        body: |
          return ops.onnx.ReduceProd(
              data, None if axes is None else const(axes, "int64"), keepdims=keepdims
          )
        downgrade: |
          if not fits_axes_field(axes, noop_with_empty_axes):
              return None
          return ops.onnx.ReduceProd(data, axes=axes_field(data, axes), keepdims=keepdims)
        examples:
          - call: onnx.ReduceProd(float32[n, 3, 4], axes=[1])
            result: float32[n, 1, 4]
    examples:
      - call: onnx.ReduceProd([[3.0, 4.0], [1.0, -1.0]], int64([1]), keepdims=False)
        result: [12.0, -1.0]

  onnx.ReduceMean:
    family: reduction
    doc: Average the elements along some axes. A mean of integers is rounded toward zero.
    kernel: ReduceMean
    earlier:
      1:
        <<: *axes_as_field
        body: |
          return ops.onnx.ReduceMean(
              data, None if axes is None else const(axes, "int64"), keepdims=keepdims
          )
        downgrade: |
          if not fits_axes_field(axes, noop_with_empty_axes):
              return None
          return ops.onnx.ReduceMean(data, axes=axes_field(data, axes), keepdims=keepdims)
        examples:
          - call: onnx.ReduceMean(float32[n, 3, 4], axes=[1])
            result: float32[n, 1, 4]
    examples:
      - call: onnx.ReduceMean([[3.0, 4.0], [1.0, -1.0]], int64([1]), keepdims=False)
        result: [3.5, 0.0]

  onnx.ReduceMax:
    family: extreme_reduction
    doc: Take the largest element along some axes. Of none, that is the lowest value of the dtype.
    elements: return reduced_elements("max", data, axes_input(axes), noop_with_empty_axes)
    kernel: ReduceMax
    earlier:
      1:
        <<: *axes_as_field
        inputs: {data: *comparable}
        elements: return reduced_elements("max", data, axes_or_empty(axes), False)
        body: |
          return ops.onnx.ReduceMax(
              data, None if axes is None else const(axes, "int64"), keepdims=keepdims
          )
        downgrade: |
          if not fits_axes_field(axes, noop_with_empty_axes):
              return None
          return ops.onnx.ReduceMax(data, axes=axes_field(data, axes), keepdims=keepdims)
        examples:
          - call: onnx.ReduceMax(float32[n, 3, 4], axes=[1])
            result: float32[n, 1, 4]
    examples:
      - call: onnx.ReduceMax([[3.0, 4.0], [1.0, -1.0]], int64([1]), keepdims=False)
        result: [4.0, 1.0]

  onnx.ReduceMin:
    family: extreme_reduction
    doc: Take the smallest element along some axes. Of none, that is the highest value of the dtype.
    elements: return reduced_elements("min", data, axes_input(axes), noop_with_empty_axes)
    kernel: ReduceMin
    earlier:
      1:
        <<: *axes_as_field
        inputs: {data: *comparable}
        elements: return reduced_elements("min", data, axes_or_empty(axes), False)
        body: |
          return ops.onnx.ReduceMin(
              data, None if axes is None else const(axes, "int64"), keepdims=keepdims
          )
        downgrade: |
          if not fits_axes_field(axes, noop_with_empty_axes):
              return None
          return ops.onnx.ReduceMin(data, axes=axes_field(data, axes), keepdims=keepdims)
        examples:
          - call: onnx.ReduceMin(float32[n, 3, 4], axes=[1])
            result: float32[n, 1, 4]
    examples:
      - call: onnx.ReduceMin([[3.0, 4.0], [1.0, -1.0]], int64([1]), keepdims=False)
        result: [3.0, -1.0]

  onnx.ReduceL1:
    family: reduction
    doc: Add up the magnitudes of the elements along some axes.
    body: |
      return ops.onnx.ReduceSum(
          ops.onnx.Abs(data), axes, keepdims=keepdims, noop_with_empty_axes=noop_with_empty_axes
      )
    earlier:
      1:
        <<: *axes_as_field
        body: |
          return ops.onnx.ReduceL1(
              data, None if axes is None else const(axes, "int64"), keepdims=keepdims
          )
        downgrade: |
          if not fits_axes_field(axes, noop_with_empty_axes):
              return None
          return ops.onnx.ReduceL1(data, axes=axes_field(data, axes), keepdims=keepdims)
        examples:
          - call: onnx.ReduceL1(float32[n, 3, 4], axes=[1])
            result: float32[n, 1, 4]
    examples:
      - call: onnx.ReduceL1([[3.0, 4.0], [1.0, -1.0]], int64([1]), keepdims=False)
        result: [7.0, 2.0]

  onnx.ReduceSumSquare:
    family: reduction
    doc: Add up the squares of the elements along some axes.
    body: |
      squares = ops.onnx.Mul(data, data)
      return ops.onnx.ReduceSum(
          squares, axes, keepdims=keepdims, noop_with_empty_axes=noop_with_empty_axes
      )
    earlier:
      1:
        <<: *axes_as_field
        body: |
          return ops.onnx.ReduceSumSquare(
              data, None if axes is None else const(axes, "int64"), keepdims=keepdims
          )
        downgrade: |
          if not fits_axes_field(axes, noop_with_empty_axes):
              return None
          return ops.onnx.ReduceSumSquare(data, axes=axes_field(data, axes), keepdims=keepdims)
        examples:
          - call: onnx.ReduceSumSquare(float32[n, 3, 4], axes=[1])
            result: float32[n, 1, 4]
    examples:
      - call: onnx.ReduceSumSquare([[3.0, 4.0], [1.0, -1.0]], int64([1]), keepdims=False)
        result: [25.0, 2.0]

  onnx.ReduceL2:
    family: reduction
    doc: Take the Euclidean length of the elements along some axes.
    body: |
      wide = ops.onnx.Cast(data, to=working_dtype(data.dtype))
      total = ops.onnx.ReduceSumSquare(
          wide, axes, keepdims=keepdims, noop_with_empty_axes=noop_with_empty_axes
      )
      return ops.onnx.Cast(ops.onnx.Sqrt(total), to=data.dtype)
    earlier:
      1:
        <<: *axes_as_field
        body: |
          return ops.onnx.ReduceL2(
              data, None if axes is None else const(axes, "int64"), keepdims=keepdims
          )
        downgrade: |
          if not fits_axes_field(axes, noop_with_empty_axes):
              return None
          return ops.onnx.ReduceL2(data, axes=axes_field(data, axes), keepdims=keepdims)
        examples:
          - call: onnx.ReduceL2(float32[n, 3, 4], axes=[1])
            result: float32[n, 1, 4]
    examples:
      - call: onnx.ReduceL2([[3.0, 4.0], [1.0, 0.0]], int64([1]), keepdims=False)
        result: [5.0, 1.0]

  onnx.ReduceLogSum:
    family: log_reduction
    doc: Take the logarithm of the sum along some axes.
    body: |
      wide = ops.onnx.Cast(data, to=working_dtype(data.dtype))
      total = ops.onnx.ReduceSum(
          wide, axes, keepdims=keepdims, noop_with_empty_axes=noop_with_empty_axes
      )
      return ops.onnx.Cast(ops.onnx.Log(total), to=data.dtype)
    earlier:
      1:
        <<: *axes_as_field
        inputs: {data: *log_summable}
        body: |
          return ops.onnx.ReduceLogSum(
              data, None if axes is None else const(axes, "int64"), keepdims=keepdims
          )
        downgrade: |
          if not fits_axes_field(axes, noop_with_empty_axes):
              return None
          return ops.onnx.ReduceLogSum(data, axes=axes_field(data, axes), keepdims=keepdims)
        examples:
          - call: onnx.ReduceLogSum(float32[n, 3, 4], axes=[1])
            result: float32[n, 1, 4]
    examples:
      - call: onnx.ReduceLogSum([[3.0, 4.0], [1.0, 0.0]], int64([1]), keepdims=False)
        result: [1.9459101, 0.0]

  onnx.ReduceLogSumExp:
    family: log_reduction
    doc: Take the logarithm of the sum of exponentials along some axes, without overflow.
    body: |
      wide = ops.onnx.Cast(data, to=working_dtype(data.dtype))
      noop = noop_with_empty_axes
      peak = ops.onnx.ReduceMax(wide, axes, noop_with_empty_axes=noop)
      shift = ops.onnx.Where(ops.onnx.IsInf(peak), const(0, wide.dtype), peak)
      total = ops.onnx.ReduceSum(
          ops.onnx.Exp(ops.onnx.Sub(wide, shift)), axes, noop_with_empty_axes=noop
      )
      logs = ops.onnx.Add(ops.onnx.Log(total), shift)
      if not keepdims:
          logs = ops.onnx.ReduceSum(logs, axes, keepdims=False, noop_with_empty_axes=noop)
      return ops.onnx.Cast(logs, to=data.dtype)
    earlier:
      1:
        <<: *axes_as_field
        inputs: {data: *log_summable}
        body: |
          return ops.onnx.ReduceLogSumExp(
              data, None if axes is None else const(axes, "int64"), keepdims=keepdims
          )
        downgrade: |
          if not fits_axes_field(axes, noop_with_empty_axes):
              return None
          return ops.onnx.ReduceLogSumExp(data, axes=axes_field(data, axes), keepdims=keepdims)
        examples:
          - call: onnx.ReduceLogSumExp(float32[n, 3, 4], axes=[1])
            result: float32[n, 1, 4]
    examples:
      - call: onnx.ReduceLogSumExp([[3.0, 4.0], [1.0, -1.0]], int64([1]), keepdims=False)
        result: [4.3132617, 1.126928]

  onnx.ArgMax:
    family: arg_reduction
    doc: Find where the largest element along an axis is.
    kernel: ArgMax
    examples:
      - call: onnx.ArgMax([[1, 7, 7], [5, 2, 2]], axis=1, keepdims=False)
        result: [1, 0]
      - call: onnx.ArgMax([[1, 7, 7], [5, 2, 2]], axis=-1, select_last_index=True)
        result: [[2], [0]]

  onnx.ArgMin:
    family: arg_reduction
    doc: Find where the smallest element along an axis is.
    kernel: ArgMin
    examples:
      - call: onnx.ArgMin([[1, 7, 7], [5, 2, 2]], axis=1, keepdims=False)
        result: [0, 1]
      - call: onnx.ArgMin([[1, 7, 7], [5, 2, 2]], axis=-1, select_last_index=True)
        result: [[0], [2]]
