attrs:
  ClipAttrs:
    doc: Options of clip.
    fields:
      a_min: {type: float, doc: The lowest value to keep. `-inf` or NaN sets no bound.}
      a_max: {type: float, doc: The highest value to keep. `inf` or NaN sets no bound.}
    check: |
      assert not a_min > a_max, f"a_min ({a_min}) must not be above a_max ({a_max})"

ops:
  clip:
    family: number_unary
    doc: >-
      Limit each element to the range from `a_min` to `a_max`. The bounds are first converted to
      the tensor's dtype, as `cast` would. NaN elements stay NaN.
    attrs: ClipAttrs
    kernel: Clip
    examples:
      - call: clip([-2.0, 3.0, 9.0], a_min=0, a_max=6)
        result: [0.0, 3.0, 6.0]
      - call: clip(int8([-100, 100]), a_min=-5, a_max=1000)
        result: [-5, 100]

  where:
    doc: >-
      Take each element from `x` where the condition holds, and from `y` elsewhere. The three
      shapes broadcast, as in NumPy.
    inputs:
      condition: {doc: "Usually bools. In another dtype, everything but zero is true."}
      x: {like: y, doc: The values where the condition is true.}
      y: {like: x, doc: "The values where it is false, of the same dtype as `x`."}
    support_level: 4
    traits: {TOpPattern: broadcast}
    rule: |
      choices = broadcast_operands(x, y)
      return Tensor(broadcast(condition.shape, choices.shape), choices.dtype)
    kernel: Where
    examples:
      - call: where([[True, False], [False, True]], [1, 2], 0)
        result: [[1, 0], [0, 2]]
      - call: where(bool[n, 1], float16[1, m], float16[])
        result: float16[n, m]
