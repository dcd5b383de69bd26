# What the simplifying rewrites share. Each of them must be right at every size that the original
# accepts, 0 included, so they ask `certainly` and never assume.

traits:
  dequantizes:
    type: bool
    doc: The op turns quantized numbers into real ones, so `simplify` does not fold it.

functions: |
  # The element of a constant that has only one.
  def _sole_value(tensor: Tensor) -> float | None:
      if not is_constant(tensor) or not certainly(prod(tensor.shape) == 1):
          return None
      found = value(tensor)
      return None if found is None else float(found[0])

  # Whether that element is `number`, as well as its dtype can hold it.
  def _holds(tensor: Tensor, number: float) -> bool:
      found = _sole_value(tensor)
      tolerance = 1e-6 if tensor.dtype.bits >= 32 else 1e-3
      return found is not None and abs(found - number) <= tolerance * abs(number)

  # Whether it is exactly `number`, and adds no axes to `other`.
  def _is_neutral(tensor: Tensor, number: float, other: Tensor) -> bool:
      found = _sole_value(tensor)
      return found is not None and found == number and tensor.ndim <= other.ndim

  def _has_shape_of(a: Tensor, b: Tensor) -> bool:
      return certainly(a.shape == b.shape)

  # The elements of a constant that varies only along one axis of `whole`, one for each position.
  def _along_axis(tensor: Tensor, whole: Tensor, axis: int) -> list[float] | None:
      if not is_constant(tensor) or tensor.dtype.kind != "float" or tensor.ndim > whole.ndim:
          return None
      count = whole.shape[axis]
      if not is_known(count) or count > 65536:
          return None
      sizes = [1] * (whole.ndim - tensor.ndim) + known(tensor.shape)
      if prod(sizes) != sizes[axis] or sizes[axis] not in (1, count):
          return None
      found = value(tensor)
      if found is None or not all(isfinite(float(one)) for one in found):
          return None
      return [float(one) for one in found] * (1 if len(found) == count else count)
