# How the known elements of small tensors flow through ops. Elements of every dtype travel as Reals,
# and a bool is 0 or 1. Whatever cannot be said exactly is UNKNOWN.

functions: |
  def dense_strides(sizes: list[int]) -> list[int]:
      return [prod(sizes[axis + 1 :]) for axis in range(len(sizes))]

  # The flat position of each element of a strided view, in row-major order.
  def view_positions(sizes: list[int], strides: list[int], start: int = 0) -> list[int]:
      if 0 in sizes:
          return []
      positions = [start]
      for size, stride in zip(sizes, strides):
          positions = [at + i * stride for at in positions for i in range(size)]
      return positions

  def elements_or_unknown(tensor: Tensor) -> list[Real]:
      found = real_elements(tensor)
      if found is not None:
          return found
      unknown: Real = UNKNOWN
      return [unknown] * prod(known(tensor.shape))

  # The elements of `tensor`, broadcast to the shape of `result`.
  def stretch(found: list[Real], tensor: Tensor, result: Tensor) -> list[Real]:
      full = known(result.shape)
      if len(found) == prod(full):
          return found
      sizes = [1] * (len(full) - tensor.ndim) + known(tensor.shape)
      strides = [0 if size == 1 else stride for size, stride in zip(sizes, dense_strides(sizes))]
      return [found[at] for at in view_positions(full, strides)]

  # 1 if a < b, and otherwise 0.
  def less_flag(a: Dim, b: Dim) -> Dim:
      if certainly(a < b):
          return 1
      return 0 if certainly(a >= b) else min(max(b - a, 0), 1)

  def equal_flag(a: Dim, b: Dim) -> Dim:
      return 0 if certainly(a != b) else 1 - less_flag(a, b) - less_flag(b, a)

  # Integer division in ONNX rounds toward zero.
  def truncated_quotient(a: Dim, b: Dim) -> Dim:
      if certainly(b >= 0):
          return a // b if certainly(a >= 0) else max(a, 0) // b - max(-a, 0) // b
      return max(-a, 0) // -b - max(a, 0) // -b if certainly(b < 0) else UNKNOWN

  def combine_integers(how: str, a: Dim, b: Dim) -> Dim:
      if how == "+":
          return a + b
      if how == "-":
          return a - b
      if how == "*":
          return a * b
      if how == "/":
          return truncated_quotient(a, b)
      if how == "mod":
          return a % b
      if how == "fmod":
          return a % b if certainly(a >= 0 and b >= 0) else a - truncated_quotient(a, b) * b
      if how == "min":
          return min(a, b)
      if how == "max":
          return max(a, b)
      if how == "==":
          return equal_flag(a, b)
      if how == "!=":
          return 1 - equal_flag(a, b)
      if how == "<":
          return less_flag(a, b)
      if how == "<=":
          return 1 - less_flag(b, a)
      if how == "**" and is_known(b) and known(b) >= 0:
          return a ** known(b)
      return UNKNOWN

  def combine_floats(how: str, a: Real, b: Real) -> Real:
      if how == "+":
          return a + b
      if how == "-":
          return a - b
      if how == "*":
          return a * b
      if how == "/":
          return a / b
      if how == "**" and is_known(a) and is_known(b):
          return known(a) ** known(b)
      less, same, more = certainly(a < b), certainly(a == b), certainly(a > b)
      if not (less or same or more):
          return UNKNOWN
      if how == "min":
          return a if less else b
      if how == "max":
          return a if more else b
      if how in ("==", "<", "<="):
          return int((less and how != "==") or (same and how != "<"))
      return UNKNOWN

  def combine(how: str, a: Real, b: Real, dtype: DType) -> Real:
      if dtype.kind == "float":
          return combine_floats(how, a, b)
      return combine_integers(how, int(a), int(b))

  # The elements of an elementwise op, which combines its operands from the left.
  def combined_elements(how: str, operands: list[Tensor], result: Tensor) -> list[Real] | None:
      total: list[Real] = []
      for i, operand in enumerate(operands):
          found = real_elements(operand)
          if found is None:
              return None
          full = stretch(found, operand, result)
          total = (
              full if i == 0 else [combine(how, a, b, operand.dtype) for a, b in zip(total, full)]
          )
      return total

  def transform(how: str, x: Real, dtype: DType) -> Real:
      if how == "neg":
          return -x
      if how == "abs":
          return combine("max", x, -x, dtype)
      if how == "not":
          return 1 - int(x)
      if how == "floor":
          return floor(x)
      if how == "ceil":
          return ceil(x)
      if how == "round":
          return round(x)
      if how == "reciprocal":
          return combine_floats("/", 1, x)
      return sqrt(known(x)) if how == "sqrt" and is_known(x) else UNKNOWN

  def transformed_elements(how: str, tensor: Tensor) -> list[Real] | None:
      found = real_elements(tensor)
      if found is None:
          return None
      return [transform(how, x, tensor.dtype) for x in found]
