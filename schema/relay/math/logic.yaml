families:
  logical_binary:
    family: binary
    inputs:
      lhs: {dtype: bool, doc: The left operand.}
      rhs: {dtype: bool, doc: "The right operand. The two shapes broadcast, as in NumPy."}

ops:
  logical_and:
    family: logical_binary
    commutative: true
    doc: True where both operands are true.
    kernel: BitwiseAnd
    examples:
      - call: logical_and([True, True, False], [True, False, False])
        result: [True, False, False]

  logical_or:
    family: logical_binary
    commutative: true
    doc: True where at least one operand is true.
    kernel: BitwiseOr
    examples:
      - call: logical_or([True, True, False], [True, False, False])
        result: [True, True, False]

  logical_xor:
    family: logical_binary
    commutative: true
    doc: True where exactly one operand is true.
    kernel: BitwiseXor
    examples:
      - call: logical_xor([True, True, False], [True, False, False])
        result: [False, True, False]

  logical_not:
    family: unary
    doc: True where the input is false.
    inputs:
      data: {dtype: bool, doc: The truth values to invert.}
    support_level: 4
    kernel: BitwiseNot
    examples:
      - call: logical_not([True, False])
        result: [False, True]
