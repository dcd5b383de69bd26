attrs:
  NLLLossAttrs:
    doc: Options of nn.nll_loss.
    fields:
      reduction:
        type: enum
        choices:
          none: Keep one loss per target.
          mean: Divide the sum of the losses by the sum of the targets' weights.
          sum: Add the losses.
        default: mean
        doc: How the losses are combined.
      ignore_index: {type: int, default: -100, doc: A target whose loss and weight count as zero.}

families:
  cross_entropy:
    traits: {TOpPattern: opaque}
    rule: |
      expect(targets, Tensor(require_rank("predictions", predictions, 2), predictions.dtype))
      return Tensor([], predictions.dtype)

ops:
  nn.cross_entropy:
    family: cross_entropy
    doc: Compute `-sum(targets * log(predictions))` for each row, and take the mean of the rows.
    inputs:
      predictions: {dtype: float, doc: "Probabilities, as `[batch, classes]`."}
      targets: &targets {doc: "The true probabilities, of the same type."}
    body: return ops.nn.cross_entropy_with_logits(ops.log(predictions), targets)
    examples:
      - call: nn.cross_entropy(float32[n, 10], float32[n, 10])
        result: float32[]
      - call: nn.cross_entropy([[0.5, 0.5]], [[0.0, 1.0]])
        result: 0.69315

  nn.cross_entropy_with_logits:
    family: cross_entropy
    doc: |
      Compute `-sum(targets * predictions)` for each row, and take the mean of the rows.

      Despite the name it applies no softmax: give it the result of `nn.log_softmax`.
    inputs:
      predictions: {dtype: float, doc: "Logarithms of probabilities, as `[batch, classes]`."}
      targets: *targets
    body: return ops.negative(ops.mean(ops.sum(ops.multiply(predictions, targets), axis=[1])))
    examples:
      - call: nn.cross_entropy_with_logits(float32[n, 10], None)
        result: float32[]
      - call: nn.cross_entropy_with_logits(float32[10], float32[10])
        error: predictions must have rank 2
      - call: nn.cross_entropy_with_logits([[-1.0, -2.0], [-3.0, -4.0]], [[1.0, 0.0], [0.0, 1.0]])
        result: 2.5

  nn.nll_loss:
    doc: |
      Compute the negative log likelihood, `-predictions[n, t] * weights[t]` for each target `t`.

      A target that is neither a class nor `ignore_index` is an error.
    attrs: NLLLossAttrs
    inputs:
      predictions:
        dtype: float
        doc: Logarithms of probabilities, as `[batch, classes, ...]` or `[classes]`.
      targets: {dtype: integer, doc: "The true classes, shaped like `predictions` less that axis."}
      weights: {like: predictions, doc: One weight per class.}
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      assert predictions.ndim >= 1, "predictions must not be a scalar"
      classes = min(1, predictions.ndim - 1)
      expect(weights, channel_vector(predictions, classes))
      shape = predictions.shape[:classes] + predictions.shape[classes + 1 :]
      expect(targets, Tensor(shape, targets.dtype))
      return Tensor(shape if reduction == "none" else [], predictions.dtype)
    kernel: NllLoss
    examples:
      - call: nn.nll_loss(float32[n, 21, h, w], int64[n, h, w], None, reduction="none")
        result: float32[n, h, w]
      - call: nn.nll_loss([[-1.0, -2.0], [-3.0, -4.0]], [0, 1], [1.0, 3.0])
        result: 3.25
