functions: |
  def chosen(flag: Dim, x: Real, y: Real, dtype: DType) -> Real:
      if is_known(flag):
          return x if known(flag) != 0 else y
      return UNKNOWN if dtype.kind == "float" else int(y) + flag * (int(x) - int(y))

  def bounded_elements(
      how: str, found: list[Real] | None, bound: Tensor | None
  ) -> list[Real] | None:
      if found is None or bound is None:
          return found
      limit = elements_or_unknown(bound)[0]
      return [combine(how, x, limit, bound.dtype) for x in found]

  def top_types(tensor: Tensor, axis: int, count: Dim) -> tuple[Tensor, Tensor]:
      size = tensor.shape[wrap_axis(axis, tensor.ndim)]
      assert 0 <= count and count <= size, f"cannot take {count} elements from an axis of {size}"
      shape = replace_dim(tensor.shape, axis, count)
      return Tensor(shape, tensor.dtype), Tensor(shape, "int64")

dtypes:
  rankable: [floats, {dtype: [integer], since: 11}, {dtype: [bfloat16], since: 24}]

groups:
  TopKAxis:
    axis:
      type: int
      default: -1
      doc: The axis to choose along. A negative one counts from the end.

attrs:
  Clip6Attrs:
    doc: Options of onnx.Clip, from when its bounds were fields.
    fields:
      min: {type: float, default: -3.4028234663852886e+38, doc: The lower bound.}
      max: {type: float, default: 3.4028234663852886e+38, doc: The upper bound.}

  TopKAttrs:
    doc: Options of onnx.TopK.
    include: [TopKAxis]
    fields:
      largest:
        type: bool
        default: true
        since: 11
        doc: Take the largest elements and not the smallest.
      sorted:
        type: bool
        default: true
        since: 11
        doc: Promise that the most extreme comes first.

  TopK1Attrs:
    doc: Options of onnx.TopK, from when the count was a field.
    include: [TopKAxis]
    fields:
      k: {type: int, min: 1, doc: How many elements to take.}

ops:
  onnx.Where:
    doc: Take each element from `X` where the condition holds, and from `Y` where it does not.
    since: 9
    inputs:
      condition: {dtype: bool, doc: Which to take.}
      X: {dtype: basic_16, like: Y, doc: The elements for true.}
      Y: {dtype: basic_16, like: X, doc: "The elements for false, of the same dtype."}
    outputs:
      output: {doc: "The choices, in the shape to which all three broadcast."}
    rule: return Tensor(broadcast(condition.shape, broadcast_pair(X, Y)), X.dtype)
    elements: |
      flags = real_elements(condition)
      if flags is None:
          return None
      xs, ys = (
          stretch(elements_or_unknown(X), X, result),
          stretch(elements_or_unknown(Y), Y, result),
      )
      return [
          chosen(int(flag), xs[i], ys[i], X.dtype)
          for i, flag in enumerate(stretch(flags, condition, result))
      ]
    kernel: Where
    examples:
      - call: onnx.Where([[True], [False]], [1.0, 2.0], 0.0)
        result: [[1.0, 2.0], [0.0, 0.0]]

  onnx.Clip:
    doc: Raise the elements to at least `min`, and then lower them to at most `max`.
    inputs:
      input: &clipped {dtype: ordered_12, doc: The numbers.}
      min: {dtype: ordered_12, optional: true, like: input, doc: "A scalar, of the same dtype."}
      max: {dtype: ordered_12, optional: true, like: input, doc: "A scalar, of the same dtype."}
    outputs:
      output: {doc: "The result, of the same type."}
    rule: |
      require_dtype("min", min, require_dtype("max", max, input.dtype))
      require_single("min", min)
      require_single("max", max)
      return input
    elements: |
      return bounded_elements("min", bounded_elements("max", real_elements(input), min), max)
    kernel: Clip
    earlier:
      6:
        until: 11
        attrs: Clip6Attrs
        inputs: {input: *clipped}
        rule: return input
        elements: |
          found = real_elements(input)
          if found is None:
              return None
          return [combine_floats("min", combine_floats("max", x, min), max) for x in found]
        body: return ops.onnx.Clip(input, const(min, input.dtype), const(max, input.dtype))
        downgrade: |
          low = [-3.4028234663852886e38] if min is None else value(min)
          high = [3.4028234663852886e38] if max is None else value(max)
          if (
              low is None
              or high is None
              or not (input.dtype == "float32" or input.dtype == "float16")
          ):
              return None
          return ops.onnx.Clip(input, min=low[0], max=high[0])
        examples:
          - call: onnx.Clip([-1.0, 3.0, 9.0], min=0.0, max=6.0)
            result: [0.0, 3.0, 6.0]
    examples:
      - call: onnx.Clip([-1.0, 3.0, 9.0], 0.0, 6.0)
        result: [0.0, 3.0, 6.0]
      - call: onnx.Clip([-1, 3, 9], max=6)
        result: [-1, 3, 6]

  onnx.TopK:
    doc: Take the largest or smallest elements along an axis. Of equal ones, the first comes first.
    attrs: TopKAttrs
    inputs:
      X: &ranked {dtype: rankable, doc: The candidates.}
      K: {dtype: int64, doc: "How many to take, as a vector of one element."}
    outputs:
      Values: {doc: The elements that were taken.}
      Indices: {doc: "Where each was along `axis`, as int64."}
    rule: |
      require_vector("K", K)
      return top_types(X, axis, dim_in("K", K))
    kernel: TopK
    earlier:
      1:
        until: 10
        doc: Take the `k` largest elements along an axis.
        attrs: TopK1Attrs
        inputs: {X: *ranked}
        rule: return top_types(X, axis, k)
        body: return ops.onnx.TopK(X, const([k], "int64"), axis=axis)
        downgrade: |
          count = value(K)
          if count is None or count[0] < 1 or not largest:
              return None
          return ops.onnx.TopK(X, k=count[0], axis=axis)
        examples:
          - call: onnx.TopK([1.0, 7.0, 4.0], k=2)
            result: ([7.0, 4.0], [1, 2])
    examples:
      - call: onnx.TopK([1.0, 7.0, 4.0], int64([2]))
        result: ([7.0, 4.0], [1, 2])
      - call: onnx.TopK(float32[n, 10, 2], int64([3]), axis=1, largest=False)
        result: (float32[n, 3, 2], int64[n, 3, 2])
      - call: onnx.TopK(float32[2], int64([3]))
        error: cannot take 3 elements
