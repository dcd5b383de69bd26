# Functions of one number. ONNX calls the input of some `X` and of others `input`.

attrs:
  IsInfAttrs:
    doc: Options of onnx.IsInf.
    fields:
      detect_negative: {type: bool, default: true, doc: Count negative infinity.}
      detect_positive: {type: bool, default: true, doc: Count positive infinity.}

families:
  function_of_x:
    inputs:
      X: {dtype: floats_13, doc: The values to apply the function to.}
    outputs:
      Y: {doc: "The result, of the same type."}
    rule: return X

  function_of_x_22:
    family: function_of_x
    inputs:
      X: {dtype: floats_22, doc: The values to apply the function to.}

  function_of_input:
    inputs:
      input: {dtype: floats_13, doc: The values to apply the function to.}
    outputs:
      output: {doc: "The result, of the same type."}
    rule: return input

  function_of_input_22:
    family: function_of_input
    inputs:
      input: {dtype: floats_22, doc: The values to apply the function to.}

  classification:
    outputs:
      Y: {doc: The answer for each element.}
    rule: return Tensor(X.shape, "bool")

ops:
  onnx.Abs:
    family: function_of_x
    doc: Take the magnitude of each element.
    inputs:
      X: {dtype: [floats_13, integer], doc: The numbers.}
    elements: return transformed_elements("abs", X)
    kernel: Abs
    examples:
      - call: onnx.Abs([-2, 0, 3])
        result: [2, 0, 3]

  onnx.Neg:
    family: function_of_x
    doc: Change the sign of each element.
    inputs:
      X: {dtype: [floats_13, signed], doc: The numbers.}
    elements: return transformed_elements("neg", X)
    kernel: Neg
    examples:
      - call: onnx.Neg([-2.0, 3.0])
        result: [2.0, -3.0]

  onnx.Sign:
    family: function_of_input
    doc: Give -1, 0 or 1, as each element is negative, zero or positive.
    since: 9
    inputs:
      input: {dtype: [floats_13, integer], doc: The numbers.}
    kernel: Sign
    examples:
      - call: onnx.Sign([-2.5, 0.0, 3.0])
        result: [-1.0, 0.0, 1.0]

  onnx.Floor:
    family: function_of_x
    doc: Round down to a whole number.
    elements: return transformed_elements("floor", X)
    kernel: Floor
    examples:
      - call: onnx.Floor([-1.5, 1.5])
        result: [-2.0, 1.0]

  onnx.Ceil:
    family: function_of_x
    doc: Round up to a whole number.
    elements: return transformed_elements("ceil", X)
    kernel: Ceil
    examples:
      - call: onnx.Ceil([-1.5, 1.5])
        result: [-1.0, 2.0]

  onnx.Round:
    family: function_of_x_22
    doc: Round to the nearest whole number. A half goes to the even one.
    since: 11
    elements: return transformed_elements("round", X)
    kernel: Round
    examples:
      - call: onnx.Round([0.5, 1.5, -2.5, 2.6])
        result: [0.0, 2.0, -2.0, 3.0]

  onnx.Reciprocal:
    family: function_of_x
    doc: Divide 1 by each element.
    elements: return transformed_elements("reciprocal", X)
    kernel: Reciprocal
    examples:
      - call: onnx.Reciprocal([4.0, -0.5])
        result: [0.25, -2.0]

  onnx.Sqrt:
    family: function_of_x
    doc: Take the square root, which is NaN below zero.
    elements: return transformed_elements("sqrt", X)
    kernel: Sqrt
    examples:
      - call: onnx.Sqrt([9.0, 0.25])
        result: [3.0, 0.5]

  onnx.Exp:
    family: function_of_input
    doc: Raise e to the power of each element.
    kernel: Exp
    examples:
      - call: onnx.Exp([0.0, 1.0])
        result: [1.0, 2.7182818]

  onnx.Expm1:
    family: function_of_input
    doc: Compute `exp(x) - 1`, accurately even near zero.
    since: 29
    inputs:
      input: {dtype: all_floats, doc: The numbers.}
    kernel: Expm1
    examples:
      - call: onnx.Expm1([1e-10, 1.0])
        result: [1e-10, 1.7182818]

  onnx.Log:
    family: function_of_input
    doc: Take the natural logarithm.
    kernel: Log
    examples:
      - call: onnx.Log([1.0, 2.0])
        result: [0.0, 0.6931472]

  onnx.Log1p:
    family: function_of_input
    doc: Compute `log(1 + x)`, accurately even near zero.
    since: 29
    inputs:
      input: {dtype: all_floats, doc: The numbers.}
    kernel: Log1p
    examples:
      - call: onnx.Log1p([1e-10, 1.0])
        result: [1e-10, 0.6931472]

  onnx.Erf:
    family: function_of_input
    doc: Apply the error function of Gauss.
    since: 9
    inputs:
      input: {dtype: [floats_13, {dtype: [integer], until: 13}], doc: The numbers.}
    kernel: Erf
    examples:
      - call: onnx.Erf([0.0, 1.0])
        result: [0.0, 0.8427008]

  onnx.IsNaN:
    family: classification
    doc: Test whether each element is NaN.
    since: 9
    inputs:
      X: {dtype: [floats_13, {dtype: [float8s], since: 20}], doc: The numbers.}
    kernel: IsNan
    examples:
      - call: onnx.IsNaN([1.0, nan, inf])
        result: [False, True, False]

  onnx.IsInf:
    family: classification
    doc: Test whether each element is infinite.
    since: 10
    attrs: IsInfAttrs
    inputs:
      X:
        dtype: [float32, float64, {dtype: [float16, bfloat16, float8s], since: 20}]
        doc: The numbers.
    kernel: IsInf
    examples:
      - call: onnx.IsInf([1.0, -inf, inf], detect_negative=False)
        result: [False, False, True]
