dtypes:
  droppable: [floats_13, {dtype: [float8s], since: 22}]

functions: |
  def _may_train(training_mode: Tensor | None) -> bool:
      if training_mode is None:
          return False
      flags = int_value(training_mode)
      return flags is None or any(flag != 0 for flag in flags)

  def _undropped(data: Tensor, mask_dtype: DType, count: int) -> list[Tensor]:
      return [data] if count == 1 else [data, ops.onnx.Expand(const(1, mask_dtype), ops.onnx.Shape(data))]

attrs:
  DropoutAttrs:
    doc: Options of onnx.Dropout.
    fields:
      seed: {type: int | None, default: null, doc: "With a seed, every run of the call drops the same elements."}
      num_results: &results {type: int, min: 1, max: 2, default: 1, doc: How many of the results to give.}

  Dropout7Attrs:
    doc: Options of onnx.Dropout before opset 12.
    fields:
      ratio: {type: float, default: 0.5, doc: The share that was dropped in training. It has no effect.}
      num_results: *results

ops:
  onnx.Dropout:
    doc: |
      In training, set elements to zero at random and scale the others so that the mean stays.
      Otherwise give the data as it is.
    attrs: DropoutAttrs
    inputs:
      data: {dtype: droppable, doc: The elements.}
      ratio:
        dtype: [floats_22, {dtype: [float8s], since: 22}]
        optional: true
        doc: The probability of being dropped, from 0 up to but not including 1. The default is 0.5.
      training_mode: {dtype: bool, optional: true, doc: Whether to drop at all. The default is false.}
    outputs:
      output: {doc: What is left of `data`.}
      mask: {optional: true, doc: Which elements were kept.}
    effects: return _may_train(training_mode)
    rule: |
      require_shape("ratio", ratio, [])
      require_shape("training_mode", training_mode, [])
      shares = None if ratio is None else value(ratio)
      if shares is not None and _may_train(training_mode):
          assert 0 <= shares[0] < 1, f"ratio must be at least 0 and below 1, not {shares[0]}"
      return [data, Tensor(data.shape, "bool")][:num_results]
    body: |
      if training_mode is None or not _may_train(training_mode):
          return _undropped(data, "bool", num_results)
      wide = working_dtype(data.dtype)
      x, zero = in_dtype(data, wide), const(0, wide)
      wanted = const(0.5, wide) if ratio is None else in_dtype(ratio, wide)
      share = ops.onnx.Where(training_mode, wanted, zero)
      kept = ops.onnx.GreaterOrEqual(ops.onnx.RandomUniformLike(x, seed=None if seed is None else float(seed)), share)
      scaled = ops.onnx.Where(kept, ops.onnx.Div(x, ops.onnx.Sub(const(1, wide), share)), zero)
      return [in_dtype(scaled, data.dtype), kept][:num_results]
    earlier:
      10:
        <<: &inference
          doc: Give the data as it is. In these opsets a file cannot ask for training.
          attrs: Dropout7Attrs
          inputs:
            data: {dtype: floats, doc: The elements.}
          effects: null
        until: 12
        rule: return [data, Tensor(data.shape, "bool")][:num_results]
        body: return _undropped(data, "bool", num_results)
        examples:
          - call: onnx.Dropout([1.0, 2.0], ratio=0.25, num_results=2)
            result: ([1.0, 2.0], [True, True])
      7:
        <<: *inference
        until: 10
        rule: return [data] * num_results
        body: return _undropped(data, data.dtype, num_results)
        examples:
          - call: onnx.Dropout([1.0, 2.0])
            result: [1.0, 2.0]
    examples:
      - call: onnx.Dropout([1.0, 2.0], 0.75, num_results=2)
        result: ([1.0, 2.0], [True, True])
      - call: onnx.Dropout([1.0, 2.0], 0.0, True)
        result: [1.0, 2.0]
      - call: onnx.Dropout([1.0, 2.0], 1.0, True)
        error: below 1
