functions: |
  def gated_type(gate: Tensor, linear: Tensor) -> Tensor:
      return Tensor(same_shape(gate.shape, linear.shape), require_dtype("B", linear, gate.dtype))

dtypes:
  sloped: [floats_16, {dtype: [wide_integers], since: 9}]

attrs:
  LeakyReluAttrs:
    doc: Options of onnx.LeakyRelu.
    fields:
      alpha: {type: float, default: 0.01, doc: The slope below zero.}

  ThresholdedReluAttrs:
    doc: Options of onnx.ThresholdedRelu.
    fields:
      alpha: {type: float, default: 1, doc: The largest value that becomes 0.}

  EluAttrs:
    doc: Options of onnx.Elu and onnx.Celu.
    fields:
      alpha: {type: float, default: 1, doc: Very negative inputs approach `-alpha`.}

  SeluAttrs:
    doc: Options of onnx.Selu.
    fields:
      alpha: {type: float, default: 1.6732631921768188, doc: The `alpha` of onnx.Elu.}
      gamma: {type: float, default: 1.0507010221481323, doc: The factor on the whole result.}

  HardSigmoidAttrs:
    doc: Options of onnx.HardSigmoid.
    fields:
      alpha: {type: float, default: 0.2, doc: The slope of the ramp.}
      beta: {type: float, default: 0.5, doc: The value of the ramp at zero.}

  SwishAttrs:
    doc: Options of onnx.Swish and onnx.SwiGLU.
    fields:
      alpha: {type: float, default: 1, doc: The factor on the argument of the sigmoid.}

  GeluAttrs:
    doc: Options of onnx.Gelu and onnx.GeGLU.
    fields:
      approximate:
        type: enum
        choices:
          none: With the error function.
          tanh: As `(1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) / 2`.
        default: none
        doc: How the normal distribution function is computed.

  ShrinkAttrs:
    doc: Options of onnx.Shrink.
    fields:
      bias: {type: float, default: 0, doc: How far the other elements move toward zero.}
      lambd: {type: float, default: 0.5, doc: Elements within this distance of zero become 0.}

families:
  recent_activation:
    family: function_of_x
    inputs:
      X: {dtype: all_floats, doc: The values to apply the function to.}

  gated_unit:
    inputs:
      A: {dtype: all_floats, doc: The gate.}
      B: {dtype: all_floats, doc: "The values that it lets through, of the same type."}
    outputs:
      Y: {doc: "The result, of the same type."}
    rule: return gated_type(A, B)

ops:
  onnx.Relu:
    family: function_of_x
    doc: Replace negative elements with zero.
    inputs:
      X: {dtype: [floats_13, {dtype: [signed], since: 14}], doc: The numbers.}
    kernel: Relu
    examples:
      - call: onnx.Relu([-1.0, 0.0, 2.0])
        result: [0.0, 0.0, 2.0]

  onnx.LeakyRelu:
    family: function_of_x
    doc: Multiply negative elements by `alpha`.
    attrs: LeakyReluAttrs
    inputs:
      X: {dtype: floats_16, doc: The numbers.}
    kernel: LeakyRelu
    examples:
      - call: onnx.LeakyRelu([-2.0, 3.0], alpha=0.25)
        result: [-0.5, 3.0]

  onnx.PRelu:
    family: function_of_x
    doc: Multiply negative elements by a learned slope.
    inputs:
      X: {dtype: sloped, doc: The numbers.}
      slope: {dtype: sloped, like: X, doc: "The slopes, which broadcast to `X` and have its dtype."}
    rule: return Tensor(broadcast_pair(X, slope), X.dtype)
    body: |
      return ops.onnx.Where(ops.onnx.Less(X, const(0, X.dtype)), ops.onnx.Mul(X, slope), X)
    examples:
      - call: onnx.PRelu([[-2.0, -2.0], [3.0, -4.0]], [0.5, 0.25])
        result: [[-1.0, -0.5], [3.0, -1.0]]

  onnx.ThresholdedRelu:
    family: function_of_x_22
    doc: Keep the elements above `alpha`, and replace the others with zero.
    since: 10
    attrs: ThresholdedReluAttrs
    body: |
      return ops.onnx.Where(ops.onnx.Greater(X, const(alpha, X.dtype)), X, const(0, X.dtype))
    examples:
      - call: onnx.ThresholdedRelu([0.5, 1.0, 1.5])
        result: [0.0, 0.0, 1.5]

  onnx.Elu:
    family: function_of_x_22
    doc: Replace each negative `x` with `alpha * (exp(x) - 1)`.
    attrs: EluAttrs
    kernel: Elu
    body: |
      x = ops.onnx.Cast(X, to=working_dtype(X.dtype))
      curve = ops.onnx.Mul(const(alpha, x.dtype), ops.onnx.Sub(ops.onnx.Exp(x), const(1, x.dtype)))
      return ops.onnx.Where(
          ops.onnx.Less(X, const(0, X.dtype)), ops.onnx.Cast(curve, to=X.dtype), X
      )
    examples:
      - call: onnx.Elu([-1.0, 2.0], alpha=2.0)
        result: [-1.2642411, 2.0]

  onnx.Selu:
    family: function_of_x_22
    doc: Multiply onnx.Elu by `gamma`. The defaults keep a mean of 0 and a variance of 1.
    attrs: SeluAttrs
    kernel: Selu
    body: return ops.onnx.Mul(const(gamma, X.dtype), ops.onnx.Elu(X, alpha=alpha))
    examples:
      - call: onnx.Selu([-1.0, 2.0])
        result: [-1.1113307, 2.101402]

  onnx.Celu:
    family: function_of_x
    doc: Replace each negative `x` with `alpha * (exp(x / alpha) - 1)`, whose slope at zero is 1.
    since: 12
    attrs: EluAttrs
    inputs:
      X: {dtype: [float32, {dtype: [float16, bfloat16, float64], since: 28}], doc: The numbers.}
    body: |
      scale = const(alpha, X.dtype)
      return ops.onnx.Mul(scale, ops.onnx.Elu(ops.onnx.Div(X, scale)))
    examples:
      - call: onnx.Celu([-2.0, 3.0], alpha=2.0)
        result: [-1.2642411, 3.0]

  onnx.Sigmoid:
    family: function_of_x
    doc: Compute `1 / (1 + exp(-x))`.
    kernel: Sigmoid
    examples:
      - call: onnx.Sigmoid([0.0, 1.0])
        result: [0.5, 0.7310586]

  onnx.HardSigmoid:
    family: function_of_x_22
    doc: Compute `alpha * x + beta`, and clip it to between 0 and 1.
    attrs: HardSigmoidAttrs
    kernel: HardSigmoid
    body: |
      ramp = ops.onnx.Add(ops.onnx.Mul(X, const(alpha, X.dtype)), const(beta, X.dtype))
      return ops.onnx.Clip(ramp, const(0, X.dtype), const(1, X.dtype))
    examples:
      - call: onnx.HardSigmoid([-3.0, 1.0, 3.0])
        result: [0.0, 0.7, 1.0]

  onnx.HardSwish:
    family: function_of_x_22
    doc: Multiply each element by a ramp that rises from 0 at -3 to 1 at 3.
    since: 14
    kernel: HardSwish
    body: return ops.onnx.Mul(X, ops.onnx.HardSigmoid(X, alpha=1 / 6))
    examples:
      - call: onnx.HardSwish([-4.0, 1.5, 4.0])
        result: [0.0, 1.125, 4.0]

  onnx.Swish:
    family: recent_activation
    doc: Compute `x * sigmoid(alpha * x)`.
    since: 24
    attrs: SwishAttrs
    body: |
      scaled = X if alpha == 1 else ops.onnx.Mul(const(alpha, X.dtype), X)
      return ops.onnx.Mul(X, ops.onnx.Sigmoid(scaled))
    examples:
      - call: onnx.Swish([0.0, 1.0])
        result: [0.0, 0.7310586]

  onnx.Gelu:
    family: recent_activation
    doc: Multiply each element by the chance that a standard normal variable is below it.
    since: 20
    attrs: GeluAttrs
    kernel: Gelu
    body: |
      # Spelt as exporters do, so that a pattern for their ops matches this op too.
      x = in_dtype(X, working_dtype(X.dtype))
      if approximate == "tanh":
          cubic = ops.onnx.Mul(ops.onnx.Mul(x, ops.onnx.Mul(x, x)), const(0.044715, x.dtype))
          inner = ops.onnx.Mul(ops.onnx.Add(x, cubic), const(0.7978845608028654, x.dtype))
          odd = ops.onnx.Tanh(inner)
      else:
          odd = ops.onnx.Erf(ops.onnx.Div(x, const(sqrt(2.0), x.dtype)))
      doubled = ops.onnx.Mul(x, ops.onnx.Add(odd, const(1, x.dtype)))
      return in_dtype(ops.onnx.Mul(doubled, const(0.5, x.dtype)), X.dtype)
    examples:
      - call: onnx.Gelu([-1.0, 0.0, 1.0])
        result: [-0.1586553, 0.0, 0.8413447]
      - call: onnx.Gelu([1.0], approximate="tanh")
        result: [0.841192]

  onnx.SwiGLU:
    family: gated_unit
    doc: Multiply `B` by onnx.Swish of `A`.
    since: 28
    attrs: SwishAttrs
    body: return ops.onnx.Mul(ops.onnx.Swish(A, alpha=alpha), B)
    examples:
      - call: onnx.SwiGLU([0.0, 1.0], [5.0, 2.0])
        result: [0.0, 1.4621172]

  onnx.GeGLU:
    family: gated_unit
    doc: Multiply `B` by onnx.Gelu of `A`.
    since: 29
    attrs: GeluAttrs
    body: |
      wide = working_dtype(A.dtype)
      gate = ops.onnx.Gelu(ops.onnx.Cast(A, to=wide), approximate=approximate)
      return ops.onnx.Cast(ops.onnx.Mul(gate, ops.onnx.Cast(B, to=wide)), to=A.dtype)
    examples:
      - call: onnx.GeGLU([0.0, 1.0], [5.0, 2.0])
        result: [0.0, 1.6826895]

  onnx.Softplus:
    family: function_of_x_22
    doc: Compute `log(1 + exp(x))`, without overflow.
    body: |
      excess = ops.onnx.Log1p(ops.onnx.Exp(ops.onnx.Neg(ops.onnx.Abs(X))))
      return ops.onnx.Add(ops.onnx.Relu(X), excess)
    examples:
      - call: onnx.Softplus([0.0, 1000.0])
        result: [0.6931472, 1000.0]

  onnx.Mish:
    family: function_of_x_22
    doc: Compute `x * tanh(log(1 + exp(x)))`.
    since: 18
    body: return ops.onnx.Mul(X, ops.onnx.Tanh(ops.onnx.Softplus(X)))
    examples:
      - call: onnx.Mish([0.0, 1.0])
        result: [0.0, 0.8650984]

  onnx.Softsign:
    family: function_of_input_22
    doc: Compute `x / (1 + abs(x))`.
    kernel: Softsign
    body: return ops.onnx.Div(input, ops.onnx.Add(const(1, input.dtype), ops.onnx.Abs(input)))
    examples:
      - call: onnx.Softsign([-1.0, 3.0])
        result: [-0.5, 0.75]

  onnx.Shrink:
    family: function_of_input
    doc: Replace the elements near zero with zero, and move the others toward it.
    since: 9
    attrs: ShrinkAttrs
    inputs:
      input: {dtype: [floats, integer], doc: The numbers.}
    kernel: Shrink
    body: |
      x = ops.onnx.Cast(input, to=working_dtype(input.dtype))
      step = const(bias, x.dtype)
      high = ops.onnx.Where(
          ops.onnx.Greater(x, const(lambd, x.dtype)), ops.onnx.Sub(x, step), const(0, x.dtype)
      )
      moved = ops.onnx.Where(ops.onnx.Less(x, const(-lambd, x.dtype)), ops.onnx.Add(x, step), high)
      return ops.onnx.Cast(moved, to=input.dtype)
    examples:
      - call: onnx.Shrink([-2.0, 1.0, 3.0], lambd=1.5, bias=1.0)
        result: [-1.0, 0.0, 2.0]
