functions: |
  def loss_type(scores: Tensor, labels: Tensor, weights: Tensor | None, reduced: bool) -> Tensor:
      samples, classes, *rest = require_min_rank("the scores", scores, 2)
      shape = same_shape([samples] + rest, require_rank("the labels", labels, scores.ndim - 1))
      if weights is not None:
          unify(
              classes,
              require_rank("the weights", weights, 1)[0],
              "the numbers of classes and weights",
          )
      return Tensor([] if reduced else shape, require_dtype("the weights", weights, scores.dtype))

groups:
  Loss:
    ignore_index:
      type: int | None
      default: null
      doc: A label whose samples have no loss and no weight.
    reduction:
      type: enum
      choices:
        none: Give the loss of each sample.
        sum: Add them up.
        mean: Divide their sum by the sum of their weights.
      default: mean
      doc: What becomes of the losses.

attrs:
  NegativeLogLikelihoodLossAttrs:
    doc: Options of onnx.NegativeLogLikelihoodLoss.
    include: [Loss]

  SoftmaxCrossEntropyLossAttrs:
    doc: Options of onnx.SoftmaxCrossEntropyLoss.
    include: [Loss]
    fields:
      num_results: {type: int, min: 1, max: 2, default: 1, doc: How many of the results to give.}

ops:
  onnx.NegativeLogLikelihoodLoss:
    doc: Take the negated log-probability of each sample's class, times that class's weight.
    since: 12
    attrs: NegativeLogLikelihoodLossAttrs
    inputs:
      input: {dtype: floats_22, doc: "Log-probabilities, `[samples, classes, ...]`."}
      target: {dtype: index_integers, doc: "The right classes, `[samples, ...]`."}
      weight: {dtype: floats_22, optional: true, doc: "`[classes]`. By default each is 1."}
    outputs:
      loss: {doc: "A scalar, or without reduction the shape of `target`."}
    rule: return loss_type(input, target, weight, reduction != "none")
    body: |
      zero, classes = const(0, input.dtype), const([1], "int64")
      labels = ops.onnx.Cast(target, to="int64")
      ignored = const(False, "bool")
      if ignore_index is not None:
          ignored = ops.onnx.Equal(labels, const(ignore_index, "int64"))
          labels = ops.onnx.Where(ignored, const(0, "int64"), labels)
      picked = ops.onnx.GatherElements(input, ops.onnx.Unsqueeze(labels, classes), axis=1)
      if weight is None:
          weights = ops.onnx.Expand(const(1, input.dtype), ops.onnx.Shape(labels))
      else:
          weights = ops.onnx.Gather(weight, labels)
      losses = ops.onnx.Neg(ops.onnx.Mul(ops.onnx.Squeeze(picked, classes), weights))
      losses = ops.onnx.Where(ignored, zero, losses)
      if reduction == "none":
          return losses
      total = ops.onnx.ReduceSum(losses, keepdims=False)
      if reduction == "sum":
          return total
      return ops.onnx.Div(
          total, ops.onnx.ReduceSum(ops.onnx.Where(ignored, zero, weights), keepdims=False)
      )
    examples:
      - call: onnx.NegativeLogLikelihoodLoss([[-1.0, -2.0], [-3.0, -4.0]], [0, 1], [1.0, 3.0])
        result: 3.25
      - call: >-
          onnx.NegativeLogLikelihoodLoss([[-1.0, -2.0], [-3.0, -4.0]], [1, 9], ignore_index=9,
          reduction="none")
        result: [2.0, 0.0]

  onnx.SoftmaxCrossEntropyLoss:
    doc: Apply onnx.LogSoftmax to the scores, and then onnx.NegativeLogLikelihoodLoss.
    since: 12
    attrs: SoftmaxCrossEntropyLossAttrs
    inputs:
      scores: {dtype: floats_13, doc: "`[samples, classes, ...]`."}
      labels: {dtype: index_integers, doc: "The right classes, `[samples, ...]`."}
      weights: {dtype: floats_13, optional: true, doc: "`[classes]`. By default each is 1."}
    outputs:
      output: {doc: "The loss: a scalar, or without reduction the shape of `labels`."}
      log_prob: {optional: true, doc: "The log-probabilities, in the shape of `scores`."}
    rule: |
      loss = loss_type(scores, labels, weights, reduction != "none")
      if num_results == 1:
          return loss
      return loss, scores
    body: |
      logs = ops.onnx.LogSoftmax(scores, axis=1)
      loss = ops.onnx.NegativeLogLikelihoodLoss(
          logs, labels, weights, ignore_index=ignore_index, reduction=reduction
      )
      if num_results == 1:
          return loss
      return loss, logs
    examples:
      - call: onnx.SoftmaxCrossEntropyLoss([[0.0, 0.0], [5.0, 5.0]], [0, 1])
        result: 0.6931472
      - call: onnx.SoftmaxCrossEntropyLoss([[1.0, 1.0]], [1], reduction="none", num_results=2)
        result: ([0.6931472], [[-0.6931472, -0.6931472]])
