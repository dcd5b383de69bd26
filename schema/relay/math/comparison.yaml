families:
  comparison:
    family: binary
    rule: return Tensor(broadcast_operands(lhs, rhs).shape, "bool")

ops:
  equal:
    family: comparison
    commutative: true
    doc: Test where `lhs == rhs`. NaN equals nothing, not even itself, and `-0.0` equals `0.0`.
    kernel: Equal
    examples:
      - call: equal([1.0, 2.0, nan], [1.0, 3.0, nan])
        result: [True, False, False]
      - call: equal(int64[n, 1], int64[m])
        result: bool[n, m]

  not_equal:
    family: comparison
    commutative: true
    doc: Test where `lhs != rhs`. This is true wherever either is NaN.
    kernel: NotEqual
    examples:
      - call: not_equal([1, 2, 3], 2)
        result: [True, False, True]

  less:
    family: comparison
    doc: Test where `lhs < rhs`. This is false wherever either is NaN.
    kernel: Less
    examples:
      - call: less([1, 2, 3], 2)
        result: [True, False, False]

  less_equal:
    family: comparison
    doc: Test where `lhs <= rhs`. This is false wherever either is NaN.
    kernel: LessEqual
    examples:
      - call: less_equal([1, 2, 3], 2)
        result: [True, True, False]

  greater:
    family: comparison
    doc: Test where `lhs > rhs`. This is false wherever either is NaN.
    kernel: Greater
    examples:
      - call: greater([1, 2, 3], 2)
        result: [False, False, True]

  greater_equal:
    family: comparison
    doc: Test where `lhs >= rhs`. This is false wherever either is NaN.
    kernel: GreaterEqual
    examples:
      - call: greater_equal([[1], [2]], [1, 2])
        result: [[True, False], [True, True]]
