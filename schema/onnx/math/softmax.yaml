functions: |
  # The axes from `axis` on were once taken together, as the columns of a matrix.
  def is_last_axis(axis: int, tensor: Tensor) -> bool:
      return axis == -1 or (has_rank(tensor) and axis == tensor.ndim - 1)

attrs:
  SoftmaxAttrs:
    doc: Options of onnx.Softmax, onnx.LogSoftmax and onnx.Hardmax.
    fields:
      axis:
        type: int
        default: -1
        doc: The axis of the scores. A negative one counts from the end.

  Softmax1Attrs:
    doc: Options of onnx.Softmax, onnx.LogSoftmax and onnx.Hardmax before opset 13.
    fields:
      axis: {type: int, default: 1, doc: The first of the axes that hold the scores.}

families:
  softmax:
    attrs: SoftmaxAttrs
    inputs:
      input: {dtype: floats_13, doc: The scores.}
    outputs:
      output: {doc: "The result, of the same type."}
    rule: |
      wrap_axis(axis, input.ndim)
      return input

ops:
  onnx.Softmax:
    family: softmax
    doc: Turn the scores along an axis into probabilities, in proportion to their exponentials.
    kernel: Softmax
    earlier:
      1:
        <<: &over_trailing_axes
          until: 13
          doc: The same, but over all the axes from `axis` on, taken together.
          attrs: Softmax1Attrs
        body: |
          if is_last_axis(axis, input):
              return ops.onnx.Softmax(input)
          rows = ops.onnx.Softmax(ops.onnx.Flatten(input, axis=axis))
          return ops.onnx.Reshape(rows, ops.onnx.Shape(input), allowzero=True)
        downgrade: |
          if not is_last_axis(axis, input):
              return None
          return ops.onnx.Softmax(input, axis=front_axes([axis], input)[0])
        examples:
          - call: onnx.Softmax([[[1.0, 1.0], [1.0, 1.0]]])
            result: [[[0.25, 0.25], [0.25, 0.25]]]
    examples:
      - call: onnx.Softmax([[0.0, 1.0], [2.0, 2.0]])
        result: [[0.2689414, 0.7310586], [0.5, 0.5]]
      - call: onnx.Softmax(float32[n, 3, 4], axis=1)
        result: float32[n, 3, 4]

  onnx.LogSoftmax:
    family: softmax
    doc: Take the logarithm of onnx.Softmax, accurately even where that is tiny.
    kernel: LogSoftmax
    earlier:
      1:
        <<: *over_trailing_axes
        body: |
          if is_last_axis(axis, input):
              return ops.onnx.LogSoftmax(input)
          rows = ops.onnx.LogSoftmax(ops.onnx.Flatten(input, axis=axis))
          return ops.onnx.Reshape(rows, ops.onnx.Shape(input), allowzero=True)
        downgrade: |
          if not is_last_axis(axis, input):
              return None
          return ops.onnx.LogSoftmax(input, axis=front_axes([axis], input)[0])
        examples:
          - call: onnx.LogSoftmax([[[1.0, 1.0], [1.0, 1.0]]])
            result: [[[-1.3862944, -1.3862944], [-1.3862944, -1.3862944]]]
    examples:
      - call: onnx.LogSoftmax([[0.0, 1.0], [2.0, 2.0]])
        result: [[-1.3132617, -0.3132617], [-0.6931472, -0.6931472]]
      - call: onnx.LogSoftmax(float32[n, 3, 4], axis=1)
        result: float32[n, 3, 4]

  onnx.Hardmax:
    family: softmax
    doc: Put 1 at the first of the largest scores along an axis, and 0 elsewhere.
    body: |
      if certainly(input.shape[axis] == 0):
          return input
      scores = input
      if not certainly(input.shape[axis] > 0):
          # An empty axis has no largest score, so it gets one that never wins.
          scores = ops.onnx.Pad(input, const([0, 1], "int64"), const(float("-inf"), input.dtype), const([axis], "int64"))
      best = ops.onnx.ArgMax(scores, axis=axis, keepdims=False)
      depth = ops.onnx.Gather(ops.onnx.Shape(input), const(axis, "int64"))
      return ops.onnx.OneHot(best, depth, const([0, 1], input.dtype), axis=axis)
    earlier:
      1:
        <<: *over_trailing_axes
        body: |
          if is_last_axis(axis, input):
              return ops.onnx.Hardmax(input)
          rows = ops.onnx.Hardmax(ops.onnx.Flatten(input, axis=axis))
          return ops.onnx.Reshape(rows, ops.onnx.Shape(input), allowzero=True)
        downgrade: |
          if not is_last_axis(axis, input):
              return None
          return ops.onnx.Hardmax(input, axis=front_axes([axis], input)[0])
        examples:
          - call: onnx.Hardmax([[[1.0, 1.0], [1.0, 1.0]]])
            result: [[[1.0, 0.0], [0.0, 0.0]]]
    examples:
      - call: onnx.Hardmax([[0.0, 1.0], [2.0, 2.0]])
        result: [[0.0, 1.0], [1.0, 0.0]]
      - call: onnx.Hardmax(float32[n, 3, 4], axis=1)
        result: float32[n, 3, 4]
