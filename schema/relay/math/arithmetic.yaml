ops:
  add:
    family: binary
    commutative: true
    doc: Add two tensors. Integers wrap around on overflow, and the sum of bools is their "or".
    support_level: 1
    elements: return _arithmetic("add", lhs, rhs, result)
    kernel: Add
    examples:
      - call: add([[1, 2], [3, 4]], [10, 20])
        result: [[11, 22], [13, 24]]
      - call: add(float32[n, 1, 4], float32[3, 1])
        result: float32[n, 3, 4]
      - call: add(float32[2], int32[2])
        error: must have one dtype

  subtract:
    family: number_binary
    doc: Subtract `rhs` from `lhs`. Integers wrap around on overflow.
    elements: return _arithmetic("subtract", lhs, rhs, result)
    kernel: Subtract
    examples:
      - call: subtract([5.0, 1.0], 1.5)
        result: [3.5, -0.5]
      - call: subtract(uint8([3, 0]), uint8([1, 1]))
        result: [2, 255]

  multiply:
    family: binary
    commutative: true
    doc: >-
      Multiply two tensors, element by element. Integers wrap around on overflow, and the product
      of bools is their "and".
    support_level: 1
    elements: return _arithmetic("multiply", lhs, rhs, result)
    kernel: Multiply
    examples:
      - call: multiply([[1], [2]], [3, 4])
        result: [[3, 4], [6, 8]]

  power:
    family: number_binary
    doc: >-
      Raise `lhs` to the power `rhs`. A negative float to a fractional power is NaN. Integers wrap
      around on overflow, and a negative power of an integer other than 1 and -1 is 0.
    support_level: 4
    kernel: Power
    examples:
      - call: power([4.0, 2.0, -3.0], [0.5, -1.0, 2.0])
        result: [2.0, 0.5, 9.0]
      - call: power([2, 2, -1], [10, -1, -3])
        result: [1024, 0, -1]

  maximum:
    family: binary
    doc: Take the larger of each pair of elements. If either is NaN, so is the result.
    elements: return _arithmetic("maximum", lhs, rhs, result)
    kernel: Maximum
    examples:
      - call: maximum([-1.0, 2.0, nan], 0.0)
        result: [0.0, 2.0, nan]

  minimum:
    family: binary
    doc: Take the smaller of each pair of elements. If either is NaN, so is the result.
    elements: return _arithmetic("minimum", lhs, rhs, result)
    kernel: Minimum
    examples:
      - call: minimum([1, 5, 9], [4, 4, 4])
        result: [1, 4, 4]
