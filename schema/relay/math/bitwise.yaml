families:
  bitwise_binary:
    family: binary
    inputs:
      lhs: {dtype: [integer, bool], like: rhs, doc: The left operand.}
      rhs:
        dtype: [integer, bool]
        like: lhs
        doc: The right operand, of the same dtype. The two shapes broadcast, as in NumPy.

  shift:
    family: binary
    inputs:
      lhs: {dtype: integer, like: rhs, doc: The values to shift.}
      rhs:
        dtype: integer
        like: lhs
        doc: How many bits to shift by, in the same dtype. The two shapes broadcast, as in NumPy.

ops:
  bitwise_and:
    family: bitwise_binary
    commutative: true
    doc: Keep the bits that are set in both operands.
    kernel: BitwiseAnd
    examples:
      - call: bitwise_and([12, -1], 10)
        result: [8, 10]

  bitwise_or:
    family: bitwise_binary
    commutative: true
    doc: Keep the bits that are set in either operand.
    kernel: BitwiseOr
    examples:
      - call: bitwise_or([12, 1], 10)
        result: [14, 11]

  bitwise_xor:
    family: bitwise_binary
    commutative: true
    doc: Keep the bits that are set in exactly one operand.
    kernel: BitwiseXor
    examples:
      - call: bitwise_xor([12, 10], 10)
        result: [6, 0]

  bitwise_not:
    family: unary
    doc: Flip every bit. For a signed integer `x` that gives `-x - 1`, and for a bool its opposite.
    inputs:
      data: {dtype: [integer, bool], doc: The values whose bits to flip.}
    support_level: 4
    kernel: BitwiseNot
    examples:
      - call: bitwise_not([0, 5, -1])
        result: [-1, -6, 0]

  left_shift:
    family: shift
    doc: >-
      Shift bits to the left, dropping those that leave the dtype. A count that is negative, or not
      below the dtype's width, shifts every bit out and gives 0.
    kernel: LeftShift
    examples:
      - call: left_shift([1, 3, 1], [4, 1, 32])
        result: [16, 6, 0]

  right_shift:
    family: shift
    doc: >-
      Shift bits to the right, keeping the sign of a signed dtype. A count that is negative, or not
      below the dtype's width, shifts every bit out: it gives -1 for a negative value, otherwise 0.
    kernel: RightShift
    examples:
      - call: right_shift([20, -7, -7], [2, 1, 40])
        result: [5, -4, -1]
