# Ops that make a tensor from a few numbers, or by the positions of its elements.

functions: |
  def range_length(start: Tensor, limit: Tensor, delta: Tensor) -> Dim:
      first, last, step = real_elements(start), real_elements(limit), real_elements(delta)
      if step is None:
          return UNKNOWN
      assert step[0] != 0, "delta may not be 0"
      if first is None or last is None:
          return UNKNOWN
      if start.dtype.kind == "float":
          return max(ceil((last[0] - first[0]) / step[0]), 0)
      span, stride = int(last[0]) - int(first[0]), int(step[0])
      if certainly(stride >= 0):
          return ceil_div(max(span, 0), stride)
      return ceil_div(max(-span, 0), -stride) if certainly(stride < 0) else UNKNOWN

dtypes:
  countable: [float32, float64, int16, index_integers, {dtype: [float16, bfloat16], since: 27}]
  eye: [floats_22, integer, bool]

attrs:
  ConstantAttrs:
    doc: The value of onnx.Constant, in exactly one of the fields.
    fields:
      value: {type: expr | None, default: null, doc: Any tensor.}
      sparse_value: {type: expr | None, default: null, doc: A tensor that is stored sparsely.}
      value_float: {type: float | None, default: null, since: 12, doc: A scalar of float32.}
      value_floats:
        type: "list[float] | None"
        default: null
        since: 12
        doc: A vector of float32.
      value_int: {type: int | None, default: null, since: 12, doc: A scalar of int64.}
      value_ints: {type: "list[int] | None", default: null, since: 12, doc: A vector of int64.}
      value_string: {type: str | None, default: null, since: 12, doc: A scalar string.}
      value_strings: {type: "list[str] | None", default: null, since: 12, doc: A vector of strings.}

  Constant1Attrs:
    doc: The value of onnx.Constant, from when it had one spelling.
    fields:
      value: {type: expr, doc: Any tensor.}

  ConstantOfShapeAttrs:
    doc: Options of onnx.ConstantOfShape.
    fields:
      value:
        type: expr | None
        default: null
        doc: A tensor of one element, which gives the dtype too. By default a float32 zero.

  RangeAttrs:
    doc: Options of onnx.Range.
    fields:
      stash_type:
        type: dtype
        default: float32
        since: 27
        doc: The least precision in which 16-bit floats are counted. Here it is always float64.

  EyeLikeAttrs:
    doc: Options of onnx.EyeLike.
    fields:
      dtype:
        type: dtype | None
        dtype: eye
        default: null
        doc: "That of the result, or else of `input`."
      k: {type: int, default: 0, doc: How far above the main diagonal the ones are.}

  OneHotAttrs:
    doc: Options of onnx.OneHot.
    fields:
      axis: {type: int, default: -1, doc: Where the new axis is in the result.}

  TriluAttrs:
    doc: Options of onnx.Trilu.
    fields:
      upper:
        type: bool
        default: true
        doc: Keep what is above the diagonal instead of what is below.

ops:
  onnx.Constant:
    doc: Give a fixed tensor. A file's nodes of this op are loaded as constants, and not as calls.
    attrs: ConstantAttrs
    outputs:
      output: {doc: The tensor.}
    rule: |
      given: list[Tensor] = []
      if value is not None:
          given.append(value)
      if sparse_value is not None:
          given.append(sparse_value)
      if value_float is not None:
          given.append(Tensor([], "float32"))
      if value_floats is not None:
          given.append(Tensor([len(value_floats)], "float32"))
      if value_int is not None:
          given.append(Tensor([], "int64"))
      if value_ints is not None:
          given.append(Tensor([len(value_ints)], "int64"))
      if value_string is not None:
          given.append(Tensor([], "string"))
      if value_strings is not None:
          given.append(Tensor([len(value_strings)], "string"))
      assert len(given) == 1, f"exactly one field must give the value, not {len(given)}"
      return given[0]
    kernel: FixedTensor
    earlier:
      1:
        until: 11
        attrs: Constant1Attrs
        rule: return value
        body: return ops.onnx.Constant(value=value)
        examples:
          - call: onnx.Constant(value=[1.5])
            result: [1.5]
    examples:
      - call: onnx.Constant(value_ints=[2, 3])
        result: int64([2, 3])
      - call: onnx.Constant(value=[[1.5]])
        result: [[1.5]]

  onnx.ConstantOfShape:
    doc: Fill a shape with one value.
    since: 9
    attrs: ConstantOfShapeAttrs
    inputs:
      input: {dtype: int64, doc: The sizes. With none the result is a scalar.}
    outputs:
      output: {doc: The filled tensor.}
    rule: |
      require_single("value", value)
      dtype = DType("float32") if value is None else value.dtype
      assert dtype.kind in ("bool", "int", "uint", "float"), f"value may not be {dtype}"
      sizes = listed_in("input", input)
      if sizes is None:
          return Tensor(None, dtype)
      return Tensor(require_sizes("input", sizes), dtype)
    elements: |
      fill: Real = 0 if value is None else elements_or_unknown(value)[0]
      return [fill] * prod(known(result.shape))
    kernel: ConstantOfShape
    examples:
      - call: onnx.ConstantOfShape(int64([2, 1]), value=[7])
        result: [[7], [7]]

  onnx.Range:
    doc: Count from `start` in steps of `delta`, and stop before `limit`.
    since: 11
    attrs: RangeAttrs
    inputs:
      start: {dtype: countable, like: limit, doc: "The first number, as a scalar."}
      limit: {dtype: countable, like: start, doc: "The bound, of the same type."}
      delta: {dtype: countable, like: limit, doc: "The step, of the same type. It may be negative."}
    outputs:
      output: {doc: A vector of the numbers.}
    rule: |
      require_single("start", start)
      require_single("limit", limit)
      require_single("delta", delta)
      dtype = require_dtype("limit", limit, require_dtype("delta", delta, start.dtype))
      return Tensor([range_length(start, limit, delta)], dtype)
    elements: |
      first, step = elements(start), elements(delta)
      if first is None or step is None:
          return None
      return [first[0] + i * step[0] for i in range(known(result.shape[0]))]
    kernel: CountRange
    examples:
      - call: onnx.Range(10, 3, -3)
        result: [10, 7, 4]
      - call: onnx.Range(0.0, 1.0, 0.25)
        result: [0.0, 0.25, 0.5, 0.75]

  onnx.EyeLike:
    doc: Make a matrix with ones on a diagonal and zeros elsewhere.
    since: 9
    attrs: EyeLikeAttrs
    inputs:
      input: {dtype: eye, doc: A matrix whose elements do not matter.}
    outputs:
      output: {doc: A matrix of the same shape.}
    rule: return Tensor(require_rank("input", input, 2), input.dtype if dtype is None else dtype)
    kernel: EyeLike
    examples:
      - call: onnx.EyeLike([[5, 5, 5], [5, 5, 5]], k=1)
        result: [[0, 1, 0], [0, 0, 1]]

  onnx.Trilu:
    doc: Keep a triangle of each matrix, with its diagonal, and set the rest to zero.
    since: 14
    attrs: TriluAttrs
    inputs:
      input: {dtype: basic_13, doc: Matrices in the last two axes.}
      k:
        dtype: int64
        optional: true
        doc: "How far above the main one the diagonal is, as a scalar."
    outputs:
      output: {doc: "The triangles, of the same type."}
    rule: |
      require_single("k", k)
      require_min_rank("input", input, 2)
      return input
    kernel: Trilu
    examples:
      - call: onnx.Trilu([[1, 2], [3, 4]])
        result: [[1, 2], [0, 4]]
      - call: onnx.Trilu([[1, 2], [3, 4]], int64(-1), upper=False)
        result: [[0, 0], [3, 0]]

  onnx.OneHot:
    doc: >-
      Turn each index into a row that is marked at that index. A negative index counts from the end,
      and one out of range marks nothing.
    since: 9
    attrs: OneHotAttrs
    inputs:
      indices: {dtype: [floats, integer], doc: "The classes, which are cast to int64."}
      depth: {dtype: [floats, integer], doc: "The length of a row, as a tensor of one element."}
      values: {dtype: basic_28, doc: "Two elements: that of the other places, and then the mark."}
    outputs:
      output: {doc: "The rows, in the dtype of `values`."}
    rule: |
      require_single("depth", depth)
      assert require_rank("values", values, 1)[0] == 2, (
          f"values must have 2 elements, not {values.shape[0]}"
      )
      found = real_elements(depth)
      classes = UNKNOWN if found is None else int(found[0])
      assert classes > 0, f"depth must be positive, not {classes}"
      shape = indices.shape
      shape.insert(wrap_axis(axis, indices.ndim + 1), classes)
      return Tensor(shape, values.dtype)
    body: |
      at = wrap_axis(axis, indices.ndim + 1)
      zero, one = const(0, "int64"), const(1, "int64")
      count = ops.onnx.Squeeze(ops.onnx.Cast(depth, to="int64"))
      index = ops.onnx.Unsqueeze(ops.onnx.Cast(indices, to="int64"), const([at], "int64"))
      index = ops.onnx.Where(ops.onnx.Less(index, zero), ops.onnx.Add(index, count), index)
      classes = ops.onnx.Reshape(
          ops.onnx.Range(zero, count, one), const([-1] + [1] * (indices.ndim - at), "int64")
      )
      return ops.onnx.Where(
          ops.onnx.Equal(index, classes),
          ops.onnx.Gather(values, one),
          ops.onnx.Gather(values, zero),
      )
    examples:
      - call: onnx.OneHot([0, -1, 5], 3, [0.0, 1.0])
        result: [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.0]]
      - call: onnx.OneHot(int64[b, s], 10, [0.0, 1.0], axis=1)
        result: float32[b, 10, s]
