ops:
  divide:
    family: number_binary
    doc: >-
      Divide `lhs` by `rhs`. Integer quotients are rounded toward zero, as in C. An integer divided
      by zero is 0, and the most negative integer divided by -1 is itself.
    elements: return _arithmetic("divide", lhs, rhs, result)
    kernel: Divide
    examples:
      - call: divide([7.0, 1.0], [2.0, 0.0])
        result: [3.5, inf]
      - call: divide([7, -7, 7], [2, 2, 0])
        result: [3, -3, 0]

  floor_divide:
    family: number_binary
    doc: >-
      Divide and round down to a whole number, as Python's `//` does. An integer divided by zero
      is 0, and the most negative integer divided by -1 is itself.
    elements: return _arithmetic("floor_divide", lhs, rhs, result)
    kernel: FloorDivide
    examples:
      - call: floor_divide([7, -7, 7], [2, 2, -2])
        result: [3, -4, -4]
      - call: floor_divide([7.5, -7.5], 2.0)
        result: [3.0, -4.0]

  trunc_divide:
    family: number_binary
    doc: >-
      Divide and round toward zero to a whole number. For integers this is `divide`, with the same
      results for a divisor of 0 or -1.
    kernel: TruncDivide
    examples:
      - call: trunc_divide([7.5, -7.5], 2.0)
        result: [3.0, -3.0]

  floor_mod:
    family: number_binary
    doc: >-
      The remainder of `floor_divide`, which has the sign of `rhs`, as with Python's `%`. A divisor
      of zero gives 0 for integers and NaN for floats.
    elements: return _arithmetic("floor_mod", lhs, rhs, result)
    kernel: FloorMod
    examples:
      - call: floor_mod([7, -7, 7, 7], [3, 3, -3, 0])
        result: [1, 2, -2, 0]

  trunc_mod:
    family: number_binary
    doc: >-
      The remainder of `trunc_divide`, which has the sign of `lhs`, as with C's `%` and `fmod`. A
      divisor of zero gives 0 for integers and NaN for floats.
    elements: return _arithmetic("mod", lhs, rhs, result)
    kernel: TruncMod
    examples:
      - call: trunc_mod([7.5, -7.5], 2.0)
        result: [1.5, -1.5]

  mod:
    family: number_binary
    doc: >-
      Another name for `trunc_mod`: the remainder has the sign of `lhs`. For NumPy's `mod`, use
      `floor_mod`.
    elements: return _arithmetic("mod", lhs, rhs, result)
    kernel: TruncMod
    examples:
      - call: mod([7, -7, 7], [3, 3, -3])
        result: [1, -1, 1]
