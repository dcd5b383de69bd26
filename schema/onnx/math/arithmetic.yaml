dtypes:
  arithmetic: [floats_13, wide_integers, {dtype: [narrow_integers], since: 14}]
  ordered_12: [floats_13, {dtype: [integer], since: 12}]

functions: |
  def broadcast_pair(a: Tensor, b: Tensor) -> list[Dim]:
      assert a.dtype == b.dtype, f"the operands must have one dtype, not {a.dtype} and {b.dtype}"
      return broadcast(a.shape, b.shape)

  def broadcast_all(operands: list[Tensor]) -> Tensor:
      assert len(operands) > 0, "there must be at least one operand"
      total = operands[0]
      for operand in operands[1:]:
          total = Tensor(broadcast_pair(total, operand), total.dtype)
      return total

  def match_all(operands: list[Tensor]) -> Tensor:
      total = broadcast_all(operands)
      for operand in operands:
          total = Tensor(same_shape(total.shape, operand.shape), total.dtype)
      return total

attrs:
  ModAttrs:
    doc: Options of onnx.Mod.
    fields:
      fmod:
        type: bool
        default: false
        doc: Give the remainder the sign of `A`, as C does, instead of the sign of `B`.

families:
  arithmetic:
    inputs:
      A: {dtype: arithmetic, like: B, doc: The left operand.}
      B: {dtype: arithmetic, like: A, doc: "The right operand, of the same dtype."}
    outputs:
      C: {doc: "The result, in the shape to which both operands broadcast."}
    rule: return Tensor(broadcast_pair(A, B), A.dtype)

  variadic:
    inputs:
      data_0: {dtype: floats_13, tuple: true, doc: Tensors of one dtype whose shapes broadcast.}
    rule: return broadcast_all(data_0)

  variadic_extreme:
    family: variadic
    inputs:
      data_0: {dtype: ordered_12, tuple: true, doc: Tensors of one dtype whose shapes broadcast.}

ops:
  onnx.Add:
    family: arithmetic
    doc: Add two tensors. Integers wrap around on overflow.
    commutative: true
    elements: return combined_elements("+", [A, B], result)
    kernel: Add
    examples:
      - call: onnx.Add([[1, 2], [3, 4]], [10, 20])
        result: [[11, 22], [13, 24]]
      - call: onnx.Add(float32[n, 1, 4], float32[3, 1])
        result: float32[n, 3, 4]
      - call: onnx.Add(float32[2], int32[2])
        error: must have one dtype

  onnx.Sub:
    family: arithmetic
    doc: Subtract `B` from `A`. Integers wrap around on overflow.
    elements: return combined_elements("-", [A, B], result)
    kernel: Sub
    examples:
      - call: onnx.Sub([5.0, 1.0], 1.5)
        result: [3.5, -0.5]

  onnx.Mul:
    family: arithmetic
    doc: Multiply two tensors, element by element. Integers wrap around on overflow.
    commutative: true
    elements: return combined_elements("*", [A, B], result)
    kernel: Mul
    examples:
      - call: onnx.Mul([[1], [2]], [3, 4])
        result: [[3, 4], [6, 8]]

  onnx.Div:
    family: arithmetic
    doc: Divide `A` by `B`. A quotient of integers is rounded toward zero, and is 0 if `B` is.
    elements: return combined_elements("/", [A, B], result)
    kernel: Div
    examples:
      - call: onnx.Div([7, -7], [2, 2])
        result: [3, -3]

  onnx.Mod:
    family: arithmetic
    doc: Take the remainder of dividing `A` by `B`.
    since: 10
    attrs: ModAttrs
    inputs:
      A: {dtype: [floats_13, integer], like: B, doc: The dividend.}
      B: {dtype: [floats_13, integer], like: A, doc: "The divisor, of the same dtype."}
    elements: return combined_elements("fmod" if fmod else "mod", [A, B], result)
    kernel: Mod
    earlier:
      10:
        until: 28
        doc: Take the remainder of dividing `A` by `B`. Floats need `fmod`.
        rule: |
          assert fmod or A.dtype.kind != "float", (
              "the remainder of floats needs fmod=1 before opset 28"
          )
          return Tensor(broadcast_pair(A, B), A.dtype)
        kernel: Mod
        body: return ops.onnx.Mod(A, B, fmod=fmod)
        downgrade: |
          if A.dtype.kind == "float" and not fmod:
              return None
          return ops.onnx.Mod(A, B, fmod=fmod)
        examples:
          - call: onnx.Mod([7, -7], [3, 3])
            result: [1, 2]
          - call: onnx.Mod([7.5], [2.0])
            error: needs fmod=1
    examples:
      - call: onnx.Mod([7, -7], [3, 3])
        result: [1, 2]
      - call: onnx.Mod([7.5, -7.5], 2.0, fmod=True)
        result: [1.5, -1.5]

  onnx.Pow:
    doc: Raise `X` to the power `Y`. An integer result is rounded toward zero.
    inputs:
      X: {dtype: [floats_13, {dtype: [index_integers], since: 12}], like: Y, doc: The base.}
      Y:
        dtype: [floats, {dtype: [integer], since: 12}, {dtype: [bfloat16], since: 15}]
        like: X
        doc: The exponent, whose dtype may differ.
    outputs:
      Z: {doc: "The powers, in the dtype of `X` and the shape to which both broadcast."}
    rule: return Tensor(broadcast(X.shape, Y.shape), X.dtype)
    elements: |
      return combined_elements("**", [X, Y], result) if X.dtype.kind == Y.dtype.kind else None
    kernel: Pow
    earlier:
      7:
        until: 12
        doc: Raise `X` to the power `Y`, which has the same dtype.
        rule: return Tensor(broadcast_pair(X, Y), X.dtype)
        body: return ops.onnx.Pow(X, Y)
        downgrade: |
          if X.dtype != Y.dtype or X.dtype.kind != "float":
              return None
          return ops.onnx.Pow(X, Y)
        examples:
          - call: onnx.Pow([4.0, 3.0], [0.5, 2.0])
            result: [2.0, 9.0]
    examples:
      - call: onnx.Pow([4.0, 2.0, 3.0], [0.5, -1.0, 2.0])
        result: [2.0, 0.5, 9.0]
      - call: onnx.Pow([1.5, -2.0], 3)
        result: [3.375, -8.0]

  onnx.Max:
    family: variadic_extreme
    doc: Take the largest of several tensors at each position. If one is NaN, so is the result.
    outputs:
      max: {doc: The largest elements.}
    elements: return combined_elements("max", data_0, result)
    kernel: Max
    earlier:
      6:
        <<: &without_broadcast
          until: 8
          doc: The same, but all the tensors have one shape.
          rule: return match_all(data_0)
        body: return ops.onnx.Max(data_0)
        examples:
          - call: onnx.Max(([1.0, 5.0], [4.0, 2.0]))
            result: [4.0, 5.0]
    examples:
      - call: onnx.Max(([1.0, 5.0], [4.0, 2.0], 4.5))
        result: [4.5, 5.0]

  onnx.Min:
    family: variadic_extreme
    doc: Take the smallest of several tensors at each position. If one is NaN, so is the result.
    outputs:
      min: {doc: The smallest elements.}
    elements: return combined_elements("min", data_0, result)
    kernel: Min
    earlier:
      6:
        <<: *without_broadcast
        body: return ops.onnx.Min(data_0)
        examples:
          - call: onnx.Min(([1.0, 5.0], [4.0, 2.0]))
            result: [1.0, 2.0]
    examples:
      - call: onnx.Min(([[1], [5]], [4, 2]))
        result: [[1, 1], [4, 2]]

  onnx.Sum:
    family: variadic
    doc: Add several tensors, from the first to the last.
    outputs:
      sum: {doc: The sums.}
    body: |
      total = data_0[0]
      for operand in data_0[1:]:
          total = ops.onnx.Add(total, operand)
      return total
    earlier:
      6:
        <<: *without_broadcast
        body: return ops.onnx.Sum(data_0)
        examples:
          - call: onnx.Sum(([1.0, 5.0], [4.0, 2.0]))
            result: [5.0, 7.0]
    examples:
      - call: onnx.Sum(([1.0, 5.0], [4.0, 2.0], 10.0))
        result: [15.0, 17.0]

  onnx.Mean:
    family: variadic
    doc: Average several tensors at each position.
    outputs:
      mean: {doc: The averages.}
    body: return ops.onnx.Div(ops.onnx.Sum(data_0), const(len(data_0), data_0[0].dtype))
    earlier:
      6:
        <<: *without_broadcast
        body: return ops.onnx.Mean(data_0)
        examples:
          - call: onnx.Mean(([1.0, 5.0], [4.0, 2.0]))
            result: [2.5, 3.5]
    examples:
      - call: onnx.Mean(([1.0, 5.0], 2.0))
        result: [1.5, 3.5]
