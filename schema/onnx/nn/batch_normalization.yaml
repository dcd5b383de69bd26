groups:
  Momentum:
    momentum: {type: float, default: 0.9, doc: The share of the old statistics in the new running ones.}

functions: |
  def _statistics_shape(X: Tensor, spatial: bool) -> list[Dim]:
      if len(require_min_rank("X", X, 1)) == 1:
          return [1]
      return X.shape[1:2] if spatial else X.shape[1:]

  def _old_batch_norm_types(X: Tensor, parameters: list[Tensor], spatial: bool, count: int) -> list[Tensor]:
      assert count in (1, 5), f"there must be 1 result or all 5, not {count}"
      shape = _statistics_shape(X, spatial)
      for name, parameter in zip(["scale", "B", "mean", "var"], parameters):
          require_type(name, parameter, shape, X.dtype)
      return [X] + [Tensor(shape, X.dtype)] * (count - 1)

  def _old_batch_norm(X: Tensor, parameters: list[Tensor], epsilon: float, momentum: float, count: int) -> list[Tensor]:
      scale, B, mean, var = parameters
      if count == 1:
          return [ops.onnx.BatchNormalization(X, scale, B, mean, var, epsilon=epsilon, momentum=momentum)]
      # Without momentum, the running statistics are those of the batch.
      running, own = [
          ops.onnx.BatchNormalization(X, scale, B, mean, var, epsilon=epsilon, momentum=kept, training_mode=True, num_results=3)
          for kept in [momentum, 0.0]
      ]
      return [running[0], running[1], running[2], own[1], own[2]][:count]

attrs:
  BatchNormalizationAttrs:
    doc: Options of onnx.BatchNormalization.
    include: [Epsilon, Momentum]
    fields:
      training_mode:
        type: bool
        default: false
        doc: Normalize by the statistics of the batch, and update the running ones.
      num_results: {type: int, min: 1, max: 3, default: 1, doc: "How many results to give: 3 in training, or else 1."}
    check: |
      assert num_results == (3 if training_mode else 1), "there are 3 results in training, and otherwise 1"

  BatchNormalization9Attrs:
    doc: Options of onnx.BatchNormalization before opset 14.
    include: [Epsilon, Momentum]
    fields:
      num_results: &old_results
        type: int
        min: 1
        max: 5
        default: 1
        doc: How many of the results to give. More than one means training.

  BatchNormalization7Attrs:
    doc: Options of onnx.BatchNormalization before opset 9.
    include: [Epsilon, Momentum]
    fields:
      spatial:
        type: bool
        default: true
        doc: Whether there are statistics for each channel, or else for each element of a sample.
      num_results: *old_results

ops:
  onnx.BatchNormalization:
    doc: Normalize each channel by a mean and a variance, then scale and shift it.
    attrs: BatchNormalizationAttrs
    inputs:
      X: &data {dtype: all_floats, doc: "`[batch, channels, ...]`. A vector has one channel."}
      scale: &scale {dtype: all_floats, doc: A factor for each channel.}
      B: &offset {dtype: all_floats, doc: An offset for each channel.}
      input_mean: &mean {dtype: all_floats, doc: The running mean of each channel.}
      input_var: &variance {dtype: all_floats, doc: The running variance of each channel.}
    outputs:
      Y: &normalized {doc: The normalized `X`.}
      running_mean: &new_mean {optional: true, doc: The new running mean.}
      running_var: &new_variance {optional: true, doc: "The new running variance, of the population."}
    rule: |
      shape = _statistics_shape(X, True)
      require_shape("scale", scale, shape)
      require_type("B", B, shape, scale.dtype)
      require_shape("input_mean", input_mean, shape)
      statistic = Tensor(shape, require_type("input_var", input_var, shape, input_mean.dtype))
      return [X, statistic, statistic][:num_results]
    kernel: BatchNormalization
    earlier:
      9:
        until: 14
        attrs: BatchNormalization9Attrs
        inputs: &old_inputs
          X: {<<: *data, dtype: floats}
          scale: {<<: *scale, dtype: floats}
          B: {<<: *offset, dtype: floats}
          mean: {<<: *mean, dtype: floats}
          var: {<<: *variance, dtype: floats}
        outputs: &old_outputs
          Y: *normalized
          mean: *new_mean
          var: *new_variance
          saved_mean: {optional: true, doc: The mean of the batch.}
          saved_var: {optional: true, doc: The variance of the batch.}
        rule: return _old_batch_norm_types(X, [scale, B, mean, var], True, num_results)
        body: return _old_batch_norm(X, [scale, B, mean, var], epsilon, momentum, num_results)
        downgrade: &downgrade |
          if training_mode or X.dtype == "bfloat16" or scale.dtype != X.dtype or input_mean.dtype != X.dtype:
              return None
          return ops.onnx.BatchNormalization(X, scale, B, input_mean, input_var, epsilon=epsilon, momentum=momentum)
        examples:
          - call: onnx.BatchNormalization([[1.0], [5.0]], [2.0], [10.0], [1.0], [4.0], epsilon=0.0)
            result: [[10.0], [14.0]]
      7:
        until: 9
        attrs: BatchNormalization7Attrs
        inputs: *old_inputs
        outputs: *old_outputs
        rule: return _old_batch_norm_types(X, [scale, B, mean, var], spatial, num_results)
        body: |
          if spatial:
              return _old_batch_norm(X, [scale, B, mean, var], epsilon, momentum, num_results)
          flat = [ops.onnx.Reshape(parameter, int64s([-1])) for parameter in [scale, B, mean, var]]
          results = _old_batch_norm(ops.onnx.Flatten(X), flat, epsilon, momentum, num_results)
          return [reshape_like(one, X if i == 0 else mean) for i, one in enumerate(results)]
        downgrade: *downgrade
        examples:
          - call: onnx.BatchNormalization([[[1.0, 5.0]]], [[1.0, 2.0]], [[0.0, 0.0]], [[0.0, 1.0]], [[1.0, 4.0]], epsilon=0.0, spatial=False)
            result: [[[1.0, 4.0]]]
    examples:
      - call: onnx.BatchNormalization([[1.0], [5.0]], [2.0], [10.0], [1.0], [4.0], epsilon=0.0)
        result: [[10.0], [14.0]]
      - call: onnx.BatchNormalization([[1.0], [5.0]], [1.0], [0.0], [1.0], [2.0], epsilon=0.0, momentum=0.5, training_mode=True, num_results=3)
        result: ([[-1.0], [1.0]], [2.0], [3.0])
      - call: onnx.BatchNormalization(float32[n, 2, h, w], [1.0, 2.0], [0.0, 1.0], [0.5, 0.0], [1.0, 4.0])
        result: float32[n, 2, h, w]
