families:
  classification:
    family: unary
    support_level: 3
    rule: return Tensor(data.shape, "bool")

ops:
  isnan:
    family: classification
    doc: Test which elements are NaN. Integers and bools never are.
    kernel: IsNan
    examples:
      - call: isnan([1.0, inf, nan])
        result: [False, False, True]

  isinf:
    family: classification
    doc: Test which elements are infinite, of either sign. Integers and bools never are.
    kernel: IsInf
    examples:
      - call: isinf([1.0, -inf, nan])
        result: [False, True, False]

  isfinite:
    family: classification
    doc: Test which elements are neither infinite nor NaN. Integers and bools are always finite.
    kernel: IsFinite
    examples:
      - call: isfinite([1.0, inf, nan])
        result: [True, False, False]
