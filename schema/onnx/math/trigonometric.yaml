# Circular and hyperbolic functions. Angles are in radians.

ops:
  onnx.Sin:
    family: function_of_input_22
    doc: Take the sine.
    kernel: Sin
    examples:
      - call: onnx.Sin([0.0, 1.0])
        result: [0.0, 0.841471]

  onnx.Cos:
    family: function_of_input_22
    doc: Take the cosine.
    kernel: Cos
    examples:
      - call: onnx.Cos([0.0, 1.0])
        result: [1.0, 0.5403023]

  onnx.Tan:
    family: function_of_input_22
    doc: Take the tangent.
    kernel: Tan
    examples:
      - call: onnx.Tan([0.0, 1.0])
        result: [0.0, 1.5574077]

  onnx.Asin:
    family: function_of_input_22
    doc: Find the angle, within a right angle of zero, that has each sine.
    kernel: Asin
    examples:
      - call: onnx.Asin([0.0, 0.5])
        result: [0.0, 0.5235988]

  onnx.Acos:
    family: function_of_input_22
    doc: Find the angle from 0 to pi that has each cosine.
    kernel: Acos
    examples:
      - call: onnx.Acos([1.0, 0.5])
        result: [0.0, 1.0471976]

  onnx.Atan:
    family: function_of_input_22
    doc: Find the angle, within a right angle of zero, that has each tangent.
    kernel: Atan
    examples:
      - call: onnx.Atan([0.0, 1.0])
        result: [0.0, 0.7853982]

  onnx.Sinh:
    family: function_of_input_22
    doc: Take the hyperbolic sine.
    since: 9
    kernel: Sinh
    examples:
      - call: onnx.Sinh([0.0, 1.0])
        result: [0.0, 1.1752012]

  onnx.Cosh:
    family: function_of_input_22
    doc: Take the hyperbolic cosine.
    since: 9
    kernel: Cosh
    examples:
      - call: onnx.Cosh([0.0, 1.0])
        result: [1.0, 1.5430806]

  onnx.Tanh:
    family: function_of_input
    doc: Take the hyperbolic tangent.
    kernel: Tanh
    examples:
      - call: onnx.Tanh([0.0, 1.0])
        result: [0.0, 0.7615942]

  onnx.Asinh:
    family: function_of_input_22
    doc: Invert the hyperbolic sine.
    since: 9
    kernel: Asinh
    examples:
      - call: onnx.Asinh([0.0, 1.0])
        result: [0.0, 0.8813736]

  onnx.Acosh:
    family: function_of_input_22
    doc: Invert the hyperbolic cosine, which gives NaN below 1.
    since: 9
    kernel: Acosh
    examples:
      - call: onnx.Acosh([1.0, 2.0])
        result: [0.0, 1.3169579]

  onnx.Atanh:
    family: function_of_input_22
    doc: Invert the hyperbolic tangent, which gives NaN outside -1 to 1.
    since: 9
    kernel: Atanh
    examples:
      - call: onnx.Atanh([0.0, 0.5])
        result: [0.0, 0.5493061]
