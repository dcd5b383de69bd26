ops:
  sigmoid:
    family: float_unary
    doc: The logistic function `1 / (1 + exp(-x))`, which rises from 0 to 1.
    kernel: Sigmoid
    examples:
      - call: sigmoid([-inf, 0.0, 2.0])
        result: [0.0, 0.5, 0.8808]

  erf:
    family: float_unary
    doc: Gauss's error function, which rises from -1 to 1. The exact form of GELU is built on it.
    kernel: Erf
    examples:
      - call: erf([-1.0, 0.0, 0.5])
        result: [-0.8427, 0.0, 0.5205]

  fast_erf:
    family: float_unary
    doc: An `erf` that a back end may approximate for speed. Evaluation computes `erf` itself.
    kernel: Erf
    examples:
      - call: fast_erf([0.1, 2.0])
        result: [0.11246, 0.99532]
