# What the elementwise ops share. They differ in the dtypes that they take and give.

functions: |
  def broadcast_operands(lhs: Tensor, rhs: Tensor) -> Tensor:
      assert lhs.dtype == rhs.dtype, (
          f"the operands must have one dtype, not {lhs.dtype} and {rhs.dtype}"
      )
      return Tensor(broadcast(lhs.shape, rhs.shape), lhs.dtype)

families:
  unary:
    inputs:
      data: {doc: A tensor of any dtype.}
    traits: {TOpPattern: elemwise}
    rule: return Tensor(data.shape, data.dtype)

  number_unary:
    family: unary
    inputs:
      data: {dtype: number, doc: Integers or floats.}
    support_level: 3

  float_unary:
    family: unary
    inputs:
      data: {dtype: float, doc: The values to apply the function to.}
    support_level: 1

  binary:
    inputs:
      lhs: {like: rhs, doc: The left operand.}
      rhs:
        like: lhs
        doc: The right operand, of the same dtype. The two shapes broadcast, as in NumPy.
    traits: {TOpPattern: broadcast}
    support_level: 4
    rule: return broadcast_operands(lhs, rhs)

  number_binary:
    family: binary
    inputs:
      lhs: {dtype: number, like: rhs, doc: The left operand.}
      rhs:
        dtype: number
        like: lhs
        doc: The right operand, of the same dtype. The two shapes broadcast, as in NumPy.
    support_level: 1
