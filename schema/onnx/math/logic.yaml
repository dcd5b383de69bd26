# Comparisons, and operations on truth values and bits.

dtypes:
  equatable:
    - bool
    - index_integers
    - {dtype: [floats, narrow_integers, uint32, uint64], since: 11}
    - {dtype: [bfloat16], since: 13}
    - {dtype: [string], since: 19}
  ordered_9: [floats_13, {dtype: [integer], since: 9}]
  shiftable: [unsigned, {dtype: [signed], since: 28}]

attrs:
  BitShiftAttrs:
    doc: Options of onnx.BitShift.
    fields:
      direction:
        type: enum
        choices: {LEFT: Toward the high bits., RIGHT: "Toward the low bits, keeping the sign."}
        doc: Which way the bits move.

families:
  predicate:
    outputs:
      C: {doc: "The answers, in the shape to which both operands broadcast."}
    rule: return Tensor(broadcast_pair(A, B), "bool")

  strict_comparison:
    family: predicate
    inputs:
      A: {dtype: ordered_9, like: B, doc: The left operand.}
      B: {dtype: ordered_9, like: A, doc: "The right operand, of the same dtype."}

  loose_comparison:
    family: predicate
    since: 12
    inputs:
      A: {dtype: [floats_16, integer], like: B, doc: The left operand.}
      B: {dtype: [floats_16, integer], like: A, doc: "The right operand, of the same dtype."}

  connective:
    family: predicate
    commutative: true
    inputs:
      A: {dtype: bool, doc: Truth values.}
      B: {dtype: bool, doc: More truth values.}

  bitwise:
    family: arithmetic
    since: 18
    commutative: true
    inputs:
      A: {dtype: integer, like: B, doc: Integers.}
      B: {dtype: integer, like: A, doc: Integers of the same dtype.}

ops:
  onnx.Equal:
    family: predicate
    doc: Test whether elements are equal. NaN equals nothing.
    commutative: true
    inputs:
      A: {dtype: equatable, like: B, doc: The left operand.}
      B: {dtype: equatable, like: A, doc: "The right operand, of the same dtype."}
    elements: return combined_elements("==", [A, B], result)
    kernel: Equal
    examples:
      - call: onnx.Equal([1, 2, 3], 2)
        result: [False, True, False]

  onnx.Less:
    family: strict_comparison
    doc: Test whether `A < B`.
    elements: return combined_elements("<", [A, B], result)
    kernel: Less
    examples:
      - call: onnx.Less([1.0, 2.0, 3.0], 2.0)
        result: [True, False, False]

  onnx.Greater:
    family: strict_comparison
    doc: Test whether `A > B`.
    elements: return combined_elements("<", [B, A], result)
    kernel: Greater
    examples:
      - call: onnx.Greater([1.0, 2.0, 3.0], 2.0)
        result: [False, False, True]

  onnx.LessOrEqual:
    family: loose_comparison
    doc: Test whether `A <= B`.
    elements: return combined_elements("<=", [A, B], result)
    kernel: LessOrEqual
    examples:
      - call: onnx.LessOrEqual([1, 2, 3], 2)
        result: [True, True, False]

  onnx.GreaterOrEqual:
    family: loose_comparison
    doc: Test whether `A >= B`.
    elements: return combined_elements("<=", [B, A], result)
    kernel: GreaterOrEqual
    examples:
      - call: onnx.GreaterOrEqual([1, 2, 3], 2)
        result: [False, True, True]

  onnx.And:
    family: connective
    doc: Test whether both are true.
    elements: return combined_elements("min", [A, B], result)
    kernel: And
    examples:
      - call: onnx.And([[True], [False]], [True, False])
        result: [[True, False], [False, False]]

  onnx.Or:
    family: connective
    doc: Test whether either is true.
    elements: return combined_elements("max", [A, B], result)
    kernel: Or
    examples:
      - call: onnx.Or([[True], [False]], [True, False])
        result: [[True, True], [True, False]]

  onnx.Xor:
    family: connective
    doc: Test whether exactly one is true.
    elements: return combined_elements("!=", [A, B], result)
    kernel: Xor
    examples:
      - call: onnx.Xor([[True], [False]], [True, False])
        result: [[False, True], [True, False]]

  onnx.Not:
    family: function_of_x
    doc: Negate truth values.
    inputs:
      X: {dtype: bool, doc: The truth values.}
    elements: return transformed_elements("not", X)
    kernel: Not
    examples:
      - call: onnx.Not([True, False])
        result: [False, True]

  onnx.BitwiseAnd:
    family: bitwise
    doc: Keep the bits that both integers have.
    kernel: And
    examples:
      - call: onnx.BitwiseAnd([12, -1], 10)
        result: [8, 10]

  onnx.BitwiseOr:
    family: bitwise
    doc: Keep the bits that either integer has.
    kernel: Or
    examples:
      - call: onnx.BitwiseOr([12, -1], 10)
        result: [14, -1]

  onnx.BitwiseXor:
    family: bitwise
    doc: Keep the bits in which two integers differ.
    kernel: Xor
    examples:
      - call: onnx.BitwiseXor([12, -1], 10)
        result: [6, -11]

  onnx.BitwiseNot:
    family: function_of_x
    doc: Flip every bit.
    since: 18
    inputs:
      X: {dtype: integer, doc: The integers.}
    kernel: Not
    examples:
      - call: onnx.BitwiseNot(uint8([0, 15]))
        result: [255, 240]

  onnx.BitShift:
    doc: >-
      Shift the bits of integers. A count that is negative, or at least the width of the dtype,
      shifts them all out.
    since: 11
    attrs: BitShiftAttrs
    inputs:
      X: {dtype: shiftable, like: Y, doc: The integers to shift.}
      Y: {dtype: shiftable, like: X, doc: "By how many bits, in the same dtype."}
    outputs:
      Z: {doc: "The result, in the shape to which both operands broadcast."}
    rule: return Tensor(broadcast_pair(X, Y), X.dtype)
    kernel: BitShift
    examples:
      - call: onnx.BitShift(uint8([1, 129]), uint8([3, 1]), direction="LEFT")
        result: [8, 2]
      - call: onnx.BitShift(uint32([16, 5]), uint32([2]), direction="RIGHT")
        result: [4, 1]
