ops:
  abs:
    family: number_unary
    doc: The magnitude of each element. The most negative integer has none in its dtype, and stays.
    kernel: Abs
    examples:
      - call: abs([-1.5, 0.0, 2.0])
        result: [1.5, 0.0, 2.0]
      - call: abs(int8([-127, -128]))
        result: [127, -128]

  negative:
    family: number_unary
    doc: Change the sign of each element. Unsigned integers and the most negative one wrap around.
    elements: |
      found = real_elements(data)
      return None if found is None else [-x for x in found]
    kernel: Negative
    examples:
      - call: negative([1, 0, -2])
        result: [-1, 0, 2]

  sign:
    family: number_unary
    doc: Give -1 for a negative element, 1 for a positive one and 0 for zero. NaN stays NaN.
    kernel: Sign
    examples:
      - call: sign([-2.5, 0.0, 0.1])
        result: [-1.0, 0.0, 1.0]
