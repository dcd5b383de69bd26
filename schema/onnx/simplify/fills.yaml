# Tensors of a computed shape that hold one value.

functions: |
  def _fills_with_zero(fill: Tensor | None) -> bool:
      return fill is None or _sole_value(fill) == 0

rewrites:
  cast_fill:
    doc: Fill a tensor in the dtype that it is cast to.
    simplifies: true
    match: return ops.onnx.Cast(ops.onnx.ConstantOfShape(sizes, value=fill), to=to)
    replace: |
      number = 0.0 if fill is None else _sole_value(fill)
      if (
          number is None
          or number not in (0, 1)
          or to not in ("bool", "int32", "int64", "float16", "float32")
      ):
          return None
      return ops.onnx.ConstantOfShape(sizes, value=const([number], to))
    examples: [{given: {sizes: "onnx.Shape(float32[n, 2])", fill: [1.0], to: int64}}]

  share_filled_parts:
    doc: Use one slice for all the equal parts of a filled tensor.
    simplifies: true
    match: |
      filled = ops.onnx.ConstantOfShape(sizes, value=fill)
      return ops.onnx.Split(filled, lengths, axis=axis, num_results=count)
    replace: |
      listed = value(lengths)
      if listed is None or len(set(listed)) != 1:
          return None
      return [ops.onnx.Slice(filled, int64s([0]), int64s(listed[:1]), int64s([axis]))] * len(listed)
    examples: [{given: {sizes: "onnx.Shape(float32[4, n])", lengths: "int64([2, 2])"}}]

  drop_zero_state:
    doc: Leave out the first state of a recurrent layer if it is zero.
    simplifies: true
    each: {op: [onnx.RNN, onnx.GRU]}
    match: |
      zeros = ops.onnx.ConstantOfShape(sizes, value=fill)
      return op(x, weights, recurrence, optional(bias), optional(lengths), zeros, **rest)
    replace: |
      return op(x, weights, recurrence, bias, lengths, **rest) if _fills_with_zero(fill) else None
    examples:
      - given: &layer
          op: onnx.RNN
          x: float32[3, 2, 4]
          weights: float32[1, 2, 4]
          recurrence: float32[1, 2, 2]
          sizes: int64([1, 2, 2])
      - {given: {<<: *layer, fill: [1.0]}, applies: false}

  drop_sliced_zero_state:
    doc: The same for a state that is cut from the zeros of all layers.
    simplifies: true
    each: {op: [onnx.RNN, onnx.GRU]}
    match: |
      zeros = ops.onnx.Slice(ops.onnx.ConstantOfShape(sizes, value=fill), starts, ends, axes)
      return op(x, weights, recurrence, optional(bias), optional(lengths), zeros, **rest)
    replace: |
      return op(x, weights, recurrence, bias, lengths, **rest) if _fills_with_zero(fill) else None
    examples: [{given: {<<: *layer, sizes: "int64([3, 2, 2])", starts: [1], ends: [2], axes: [0]}}]

  drop_zero_lstm_state:
    doc: Leave out both first states of an `LSTM` if they are zero.
    simplifies: true
    match: |
      zeros = ops.onnx.ConstantOfShape(sizes, value=fill)
      return ops.onnx.LSTM(
          x, weights, recurrence, optional(bias), optional(lengths), zeros, zeros, **rest
      )
    replace: |
      return (
          ops.onnx.LSTM(x, weights, recurrence, bias, lengths, **rest)
          if _fills_with_zero(fill)
          else None
      )
    examples:
      - given: &lstm
          x: float32[3, 2, 4]
          weights: float32[1, 8, 4]
          recurrence: float32[1, 8, 2]
          sizes: int64([1, 2, 2])

  drop_sliced_zero_lstm_state:
    doc: The same for states that are cut from the zeros of all layers.
    simplifies: true
    match: |
      zeros = ops.onnx.Slice(ops.onnx.ConstantOfShape(sizes, value=fill), starts, ends, axes)
      return ops.onnx.LSTM(
          x, weights, recurrence, optional(bias), optional(lengths), zeros, zeros, **rest
      )
    replace: |
      return (
          ops.onnx.LSTM(x, weights, recurrence, bias, lengths, **rest)
          if _fills_with_zero(fill)
          else None
      )
    examples: [{given: {<<: *lstm, sizes: "int64([3, 2, 2])", starts: [1], ends: [2], axes: [0]}}]
