ops:
  exp:
    family: float_unary
    doc: Raise e to the power of each element.
    kernel: Exp
    examples:
      - call: exp([-inf, 0.0, 1.0])
        result: [0.0, 1.0, 2.71828]

  fast_exp:
    family: float_unary
    doc: An `exp` that a back end may approximate for speed. Evaluation computes `exp` itself.
    kernel: Exp
    examples:
      - call: fast_exp([-1.0, 2.0])
        result: [0.36788, 7.38906]

  log:
    family: float_unary
    doc: The natural logarithm. Zero gives `-inf`, and a negative number NaN.
    kernel: Log
    examples:
      - call: log([1.0, 10.0, 0.0, -1.0])
        result: [0.0, 2.30259, -inf, nan]

  log2:
    family: float_unary
    doc: The logarithm to base 2. Zero gives `-inf`, and a negative number NaN.
    kernel: Log2
    examples:
      - call: log2([0.5, 8.0])
        result: [-1.0, 3.0]

  log10:
    family: float_unary
    doc: The logarithm to base 10. Zero gives `-inf`, and a negative number NaN.
    kernel: Log10
    examples:
      - call: log10([0.01, 1000.0])
        result: [-2.0, 3.0]

  sqrt:
    family: float_unary
    doc: The square root. A negative number gives NaN.
    kernel: Sqrt
    examples:
      - call: sqrt([9.0, 2.0, -1.0])
        result: [3.0, 1.41421, nan]

  rsqrt:
    family: float_unary
    doc: One over the square root. Zero gives infinity, and a negative number NaN.
    kernel: Rsqrt
    examples:
      - call: rsqrt([4.0, 0.25, 0.0])
        result: [0.5, 2.0, inf]
