ops:
  sin:
    family: float_unary
    doc: The sine of angles in radians.
    kernel: Sin
    examples:
      - call: sin([0.0, 0.5236, 1.5708])
        result: [0.0, 0.5, 1.0]

  cos:
    family: float_unary
    doc: The cosine of angles in radians.
    kernel: Cos
    examples:
      - call: cos([0.0, 1.0472, 3.14159])
        result: [1.0, 0.5, -1.0]

  tan:
    family: float_unary
    doc: The tangent of angles in radians.
    kernel: Tan
    examples:
      - call: tan([0.0, 0.7854])
        result: [0.0, 1.0]

  asin:
    family: float_unary
    doc: The angle from -π/2 to π/2 that has the given sine. Outside [-1, 1] it is NaN.
    kernel: Asin
    examples:
      - call: asin([0.5, -1.0, 2.0])
        result: [0.5236, -1.5708, nan]

  acos:
    family: float_unary
    doc: The angle from 0 to π that has the given cosine. Outside [-1, 1] it is NaN.
    kernel: Acos
    examples:
      - call: acos([1.0, 0.5, -1.0])
        result: [0.0, 1.0472, 3.14159]

  atan:
    family: float_unary
    doc: The angle from -π/2 to π/2 that has the given tangent.
    kernel: Atan
    examples:
      - call: atan([0.0, 1.0, -inf])
        result: [0.0, 0.7854, -1.5708]
