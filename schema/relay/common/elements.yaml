# What the `elements` code of several ops shares.

functions: |
  # The elements of both operands, side by side, if neither is broadcast along only some axes.
  def _paired(lhs: Tensor, rhs: Tensor, result: Tensor) -> list[tuple[Real, Real]] | None:
      left = real_elements(lhs)
      if left is None:
          return None
      right = real_elements(rhs)
      if right is None:
          return None
      count = prod(known(result.shape))
      left = left * count if len(left) == 1 else left
      right = right * count if len(right) == 1 else right
      if len(left) != count or len(right) != count:
          return None
      return [(a, b) for a, b in zip(left, right)]

  # Dividing an integer by zero is no error here, so the divisor must be known to be positive.
  def _integer_quotient(how: str, a: Dim, b: Dim) -> Dim:
      if not certainly(b > 0) or (how in ("divide", "mod") and not certainly(a >= 0)):
          return UNKNOWN
      return a // b if how in ("divide", "floor_divide") else a % b

  def _combined(how: str, a: Real, b: Real, dtype: DType) -> Real:
      if how == "add":
          return a + b
      if how == "subtract":
          return a - b
      if how == "multiply":
          return a * b
      if dtype.kind == "float":
          return a / b if how == "divide" and not certainly(b == 0) else UNKNOWN * 1.0
      if how == "maximum":
          return max(a, b)
      if how == "minimum":
          return min(a, b)
      return _integer_quotient(how, int(a), int(b))

  def _arithmetic(how: str, lhs: Tensor, rhs: Tensor, result: Tensor) -> list[Real] | None:
      pairs = _paired(lhs, rhs, result)
      if pairs is None:
          return None
      return [_combined(how, a, b, result.dtype) for a, b in pairs]

  # The elements of tensors that are laid end to end.
  def _end_to_end(tensors: list[Tensor]) -> list[Real] | None:
      joined: list[Real] = []
      for tensor in tensors:
          found = real_elements(tensor)
          if found is None:
              if not is_known(tensor.shape):
                  return None
              found = [UNKNOWN * 1.0] * prod(known(tensor.shape))
          joined += found
      return joined
