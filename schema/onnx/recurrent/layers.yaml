groups:
  Recurrence:
    hidden_size: {type: int | None, default: null, min: 1, doc: "The size of the state. If given, it must be that of `R`."}
    direction:
      type: enum
      choices:
        forward: From the first step to the last.
        reverse: From the last step to the first.
        bidirectional: Both, each with weights of its own.
      default: forward
      doc: Which way the layer runs.
    layout:
      type: bool
      default: false
      since: 14
      doc: Whether the batch is the first axis of `X`, the states and the results.
    activation_alpha:
      type: list[float] | None
      default: null
      doc: The `alpha` of each activation that has one, in order.
    activation_beta:
      type: list[float] | None
      default: null
      doc: The `beta` of each activation that has one, in order.
    clip: {type: float | None, default: null, min: 0, doc: The bound on what goes into a gate's activation.}

functions: |
  def _require_activations(names: list[str] | None, each: int, direction: str) -> bool:
      if names is not None and len(names) > 0:
          needed = 2 * each if direction == "bidirectional" else each
          # An RNN lists two by default, whatever its direction.
          assert len(names) == needed or (each == 1 and len(names) == 2), (
              f"there must be {needed} activations, not {len(names)}"
          )
          choices = ["Sigmoid", "Tanh", "Relu", "Softsign", "Softplus", "LeakyRelu", "ThresholdedRelu"]
          choices += ["Elu", "Affine", "ScaledTanh", "HardSigmoid"]
          for name in names:
              assert name.lower() in [choice.lower() for choice in choices], (
                  f"the activation {name!r} is none of {choices}"
              )
      return True

  # The types of all states and of the last one.
  def _recurrent_types(
      X: Tensor,
      W: Tensor,
      R: Tensor,
      B: Tensor | None,
      sequence_lens: Tensor | None,
      initial_h: Tensor | None,
      gates: int,
      hidden_size: int | None,
      direction: str,
      layout: bool,
  ) -> list[Tensor]:
      steps, batch, inputs = shape_at_rank("X", X, 3)
      if layout:
          steps, batch = batch, steps
      directions = 2 if direction == "bidirectional" else 1
      hidden = shape_at_rank("R", R, 3)[2] if hidden_size is None else hidden_size
      state = [batch, directions, hidden] if layout else [directions, batch, hidden]
      require_type("W", W, [directions, gates * hidden, inputs], X.dtype)
      require_type("R", R, [directions, gates * hidden, hidden], X.dtype)
      require_type("B", B, [directions, 2 * gates * hidden], X.dtype)
      require_type("initial_h", initial_h, state, X.dtype)
      require_shape("sequence_lens", sequence_lens, [batch])
      states = [batch, steps, directions, hidden] if layout else [steps] + state
      return [Tensor(states, X.dtype), Tensor(state, X.dtype)]

attrs:
  RNNAttrs:
    doc: Options of onnx.RNN.
    include: [Recurrence]
    fields:
      activations:
        type: list[str]
        default: [Tanh, Tanh]
        doc: |
          The activation of each direction: `Sigmoid`, `Tanh`, `Relu`, `Softsign`, `Softplus`,
          `LeakyRelu`, `ThresholdedRelu`, `Elu` or `HardSigmoid` as the ops of those names, `Affine`
          for `alpha * x + beta`, or `ScaledTanh` for `alpha * tanh(beta * x)`.
      num_results: &two_results {type: int, min: 1, max: 2, default: 2, doc: How many of the results to give.}
    check: _require_activations(activations, 1, direction)

  GRUAttrs:
    doc: Options of onnx.GRU.
    include: [Recurrence]
    fields:
      activations:
        type: list[str] | None
        default: null
        doc: For each direction, that of the gates and that of the candidate, named as for `RNN`. The default is `Sigmoid` and `Tanh`.
      linear_before_reset:
        type: bool
        default: false
        doc: Apply the reset gate to the state's product with its weights, instead of to the state.
      num_results: *two_results
    check: _require_activations(activations, 2, direction)

  LSTMAttrs:
    doc: Options of onnx.LSTM.
    include: [Recurrence]
    fields:
      activations:
        type: list[str] | None
        default: null
        doc: |
          For each direction, that of the gates, that of the candidate and that of the memory, named
          as for `RNN`. The default is `Sigmoid`, `Tanh` and `Tanh`.
      input_forget: {type: bool, default: false, doc: Make the forget gate one minus the input gate.}
      num_results: {type: int, min: 1, max: 3, default: 3, doc: How many of the results to give.}
    check: _require_activations(activations, 3, direction)

ops:
  onnx.RNN:
    doc: Run a simple recurrent layer. Each step makes the state `activation(W x + R h + biases)`.
    attrs: RNNAttrs
    inputs: &inputs
      X: {dtype: floats_22, doc: "`[steps, batch, inputs]`."}
      W: {dtype: floats_22, doc: "The weights of the inputs, `[directions, gates * hidden, inputs]`."}
      R: {dtype: floats_22, doc: "The weights of the state, `[directions, gates * hidden, hidden]`."}
      B: {dtype: floats_22, optional: true, doc: "For each direction, the biases of `W` and then those of `R`."}
      sequence_lens: {dtype: int32, optional: true, doc: The steps of each sequence. Results are zero after them.}
      initial_h: {dtype: floats_22, optional: true, doc: "The first state, `[directions, batch, hidden]`. The default is zeros."}
    outputs: &outputs
      Y: {optional: true, doc: "The state after each step, `[steps, directions, batch, hidden]`."}
      Y_h: {optional: true, doc: The last state.}
    rule: return _recurrent_types(X, W, R, B, sequence_lens, initial_h, 1, hidden_size, direction, layout)[:num_results]
    kernel: Rnn
    examples:
      - call: onnx.RNN([[[1.0]], [[2.0]]], [[[1.0]]], [[[10.0]]], activations=["Relu"], hidden_size=1)
        result: ([[[[1.0]]], [[[12.0]]]], [[[12.0]]])
      - call: onnx.RNN(float32[t, n, 3], float32[2, 4, 3], float32[2, 4, 4], float32[2, 8], hidden_size=4, direction="bidirectional")
        result: (float32[t, 2, n, 4], float32[2, n, 4])

  onnx.GRU:
    doc: |
      Run a layer of gated recurrent units. The weights are those of the update gate, the reset gate
      and the candidate. Each step makes the state `(1 - update) * candidate + update * state`.
    attrs: GRUAttrs
    inputs: *inputs
    outputs: *outputs
    rule: return _recurrent_types(X, W, R, B, sequence_lens, initial_h, 3, hidden_size, direction, layout)[:num_results]
    kernel: Gru
    examples:
      - call: onnx.GRU([[[1.0]]], [[[0.0], [0.0], [2.0]]], [[[0.0], [0.0], [1.0]]], None, None, [[[4.0]]], activations=["Sigmoid", "Relu"], hidden_size=1)
        result: ([[[[4.0]]]], [[[4.0]]])
      - call: onnx.GRU(float32[t, n, 3], float32[1, 6, 3], float32[1, 6, 2], float32[1, 12], hidden_size=2, linear_before_reset=True)
        result: (float32[t, 1, n, 2], float32[1, n, 2])

  onnx.LSTM:
    doc: |
      Run a layer of long short-term memory. The weights are those of the input, output and forget
      gates and of the candidate. Each step makes the memory `forget * memory + input * candidate`,
      and the state `output * activation(memory)`.
    attrs: LSTMAttrs
    inputs:
      <<: *inputs
      initial_c: {dtype: floats_22, optional: true, doc: "The first memory, in the shape of the state. The default is zeros."}
      P: {dtype: floats_22, optional: true, doc: "The weights of the memory in the three gates, `[directions, 3 * hidden]`."}
    outputs:
      <<: *outputs
      Y_c: {optional: true, doc: The last memory.}
    rule: |
      states, last = _recurrent_types(X, W, R, B, sequence_lens, initial_h, 4, hidden_size, direction, layout)
      require_type("initial_c", initial_c, last.shape, X.dtype)
      require_type("P", P, [last.shape[1 if layout else 0], 3 * last.shape[2]], X.dtype)
      return [states, last, last][:num_results]
    kernel: Lstm
    examples:
      - call: onnx.LSTM([[[1.0]]], [[[0.0], [0.0], [0.0], [8.0]]], [[[0.0], [0.0], [0.0], [0.0]]], activations=["Sigmoid", "Relu", "Relu"], hidden_size=1)
        result: ([[[[2.0]]]], [[[2.0]]], [[[4.0]]])
      - call: onnx.LSTM(float32[t, n, 3], float32[2, 8, 3], float32[2, 8, 2], float32[2, 16], P=float32[2, 6], hidden_size=2, direction="bidirectional")
        result: (float32[t, 2, n, 2], float32[2, n, 2], float32[2, n, 2])
      - call: onnx.LSTM(float32[5, 1, 3], float32[1, 8, 4], float32[1, 8, 2], hidden_size=2)
        error: W must have shape [1, 8, 3]
