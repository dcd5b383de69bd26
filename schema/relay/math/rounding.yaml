ops:
  floor:
    family: number_unary
    doc: Round down to a whole number, in the same dtype. Integers are unchanged.
    elements: |
      found = real_elements(data)
      if found is None or any(certainly(x <= 0) for x in found):
          return None  # An integer has no negative zero.
      return [floor(x) for x in found]
    kernel: Floor
    examples:
      - call: floor([-1.5, 0.5, 2.0])
        result: [-2.0, 0.0, 2.0]

  ceil:
    family: number_unary
    doc: Round up to a whole number, in the same dtype. Integers are unchanged.
    elements: |
      found = real_elements(data)
      if found is None or any(certainly(x <= 0) for x in found):
          return None  # An integer has no negative zero.
      return [ceil(x) for x in found]
    kernel: Ceil
    examples:
      - call: ceil([-1.5, 0.5, 2.0])
        result: [-1.0, 1.0, 2.0]

  trunc:
    family: number_unary
    doc: Round toward zero to a whole number, in the same dtype. Integers are unchanged.
    kernel: Trunc
    examples:
      - call: trunc([-1.7, 0.5, 1.7])
        result: [-1.0, 0.0, 1.0]

  round:
    family: number_unary
    doc: >-
      Round to the nearest whole number, in the same dtype. Halves go away from zero, as with C's
      `round`; NumPy sends them to the even neighbour. Integers are unchanged.
    kernel: Round
    examples:
      - call: round([-2.5, 0.4, 0.5, 2.5])
        result: [-3.0, 0.0, 1.0, 3.0]
