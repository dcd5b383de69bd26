ops:
  sinh:
    family: float_unary
    doc: The hyperbolic sine, `(exp(x) - exp(-x)) / 2`.
    kernel: Sinh
    examples:
      - call: sinh([-1.0, 0.0, 2.0])
        result: [-1.1752, 0.0, 3.62686]

  cosh:
    family: float_unary
    doc: The hyperbolic cosine, `(exp(x) + exp(-x)) / 2`.
    kernel: Cosh
    examples:
      - call: cosh([-1.0, 0.0, 2.0])
        result: [1.54308, 1.0, 3.7622]

  tanh:
    family: float_unary
    doc: The hyperbolic tangent, which rises from -1 to 1.
    kernel: Tanh
    examples:
      - call: tanh([-inf, 0.0, 1.0])
        result: [-1.0, 0.0, 0.76159]

  fast_tanh:
    family: float_unary
    doc: A `tanh` that a back end may approximate for speed. Evaluation computes `tanh` itself.
    kernel: Tanh
    examples:
      - call: fast_tanh([-0.5, 2.0])
        result: [-0.46212, 0.96403]

  asinh:
    family: float_unary
    doc: The inverse of `sinh`.
    kernel: Asinh
    examples:
      - call: asinh([-1.0, 0.0, 2.0])
        result: [-0.88137, 0.0, 1.44364]

  acosh:
    family: float_unary
    doc: The non-negative inverse of `cosh`. Below 1 it is NaN.
    kernel: Acosh
    examples:
      - call: acosh([1.0, 2.0, 0.0])
        result: [0.0, 1.31696, nan]

  atanh:
    family: float_unary
    doc: The inverse of `tanh`. It is infinite at -1 and 1, and NaN beyond them.
    kernel: Atanh
    examples:
      - call: atanh([0.5, 1.0, 2.0])
        result: [0.54931, inf, nan]
