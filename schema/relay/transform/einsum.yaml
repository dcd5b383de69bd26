attrs:
  EinsumAttrs:
    doc: Options of `einsum`.
    fields:
      equation:
        type: str
        doc: A letter for each axis of each operand and of the result, such as `ij,jk->ik`.

ops:
  einsum:
    doc: |
      Multiply tensors and sum over axes, as an equation in Einstein's notation says.

      Axes with the same letter move together, and letters that the result lacks are summed over.
      `...` stands for the axes that have no letter, which are broadcast against each other. An axis
      of size 1 is broadcast against the same letter in other operands. Without `->`, the result has
      the axes of `...`, then the letters that appear only once, in ASCII order.
    attrs: EinsumAttrs
    inputs:
      data: {tuple: true, like: data, doc: "The operands, all of one dtype."}
    support_level: 11
    traits: {TOpPattern: injective}
    rule: {cpp: Einsum}
    kernel: Einsum
    examples:
      - call: einsum(([[1, 2], [3, 4]], [[0, 1], [1, 0]]), equation="ij,jk->ik")
        result: [[2, 1], [4, 3]]
      - call: einsum(([[1, 2], [3, 4]],), equation="ii")
        result: 5
      - call: einsum((float32[n, h, t, 64], float32[n, h, s, 64]), equation="...td,...sd->...ts")
        result: float32[n, h, t, s]
      - call: einsum((float32[2, 3], float32[4, 2]), equation="ij,jk->ik")
        error: label j has sizes 3 and 4
