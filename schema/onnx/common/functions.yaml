# What many rules and bodies share. `name` is the input or field to blame in a message.

functions: |
  def wrap_axes(axes: list[int], ndim: int) -> list[int]:
      wrapped = [wrap_axis(axis, ndim) for axis in axes]
      assert len(set(wrapped)) == len(wrapped), f"the axes {axes} repeat one"
      return wrapped

  def replace_dim(shape: list[Dim], axis: int, size: Dim) -> list[Dim]:
      at = wrap_axis(axis, len(shape))
      return shape[:at] + [size] + shape[at + 1 :]

  def require_rank(name: str, tensor: Tensor, ndim: int) -> list[Dim]:
      assert tensor.ndim == ndim, f"{name} must be of rank {ndim}, but has shape {tensor.shape}"
      return tensor.shape

  def require_min_rank(name: str, tensor: Tensor, ndim: int) -> list[Dim]:
      assert tensor.ndim >= ndim, (
          f"{name} must be of rank {ndim} or more, but has shape {tensor.shape}"
      )
      return tensor.shape

  def require_dtype(name: str, tensor: Tensor | None, dtype: DType) -> DType:
      if tensor is not None:
          assert tensor.dtype == dtype, f"{name} must be {dtype}, not {tensor.dtype}"
      return dtype

  # ONNX asks for a scalar, but runtimes take any tensor of one element.
  def require_single(name: str, tensor: Tensor | None) -> bool:
      if tensor is not None and has_rank(tensor):
          for size in tensor.shape:
              assert size == 1, f"{name} must have one element, but has shape {tensor.shape}"
      return True

  # Checks that `tensor` broadcasts to `shape` without making it larger.
  def require_stretches(name: str, tensor: Tensor, shape: list[Dim]) -> list[Dim]:
      assert tensor.ndim <= len(shape), (
          f"{name} of shape {tensor.shape} does not broadcast to {shape}"
      )
      for size, full in zip(reversed(tensor.shape), reversed(shape)):
          assert size == 1 or size == full, (
              f"{name} of shape {tensor.shape} does not broadcast to {shape}"
          )
      return shape

  # The elements of an integer input, with UNKNOWN for those that are not known. None if not even
  # their number is.
  def dims_in(tensor: Tensor) -> list[Dim] | None:
      found = elements(tensor)
      if found is not None:
          return found
      if not has_rank(tensor):
          return None
      count = prod(tensor.shape)
      return [UNKNOWN] * count if is_known(count) else None

  # The same for an input that must have `count` elements.
  def counted_dims_in(name: str, tensor: Tensor, count: int) -> list[Dim]:
      if has_rank(tensor):
          assert prod(tensor.shape) == count, (
              f"{name} must have {count} elements, but has shape {tensor.shape}"
          )
      found = elements(tensor)
      return [UNKNOWN] * count if found is None else found

  def dim_in(name: str, tensor: Tensor) -> Dim:
      return counted_dims_in(name, tensor, 1)[0]

  def unknown_shape(ndim: int) -> list[Dim]:
      return [UNKNOWN] * ndim

  # dims_in, for a list of sizes or axes. Runtimes take a scalar for a list of one.
  def listed_in(name: str, tensor: Tensor) -> list[Dim] | None:
      if has_rank(tensor):
          assert tensor.ndim <= 1, f"{name} must be a vector, but has shape {tensor.shape}"
      return dims_in(tensor)

  def require_vector(name: str, tensor: Tensor | None) -> bool:
      if tensor is not None and has_rank(tensor):
          require_rank(name, tensor, 1)
      return True

  # The dtype in which a body of several steps computes, so that it rounds only once.
  def working_dtype(dtype: DType) -> DType:
      return (
          dtype
          if dtype.kind == "float" and dtype.bits >= 32
          else DType("float32" if dtype.kind == "float" else "float64")
      )

  # Opsets before 11 have no negative axes, so a downgrade counts them from the front if it can.
  def front_axes(axes: list[int], tensor: Tensor, added: int = 0) -> list[int]:
      if not has_rank(tensor):
          return axes
      return [wrap_axis(axis, tensor.ndim + added) for axis in axes]

  def require_sizes(name: str, sizes: list[Dim]) -> list[Dim]:
      for size in sizes:
          assert size >= 0, f"{name} holds {size}, which is negative"
      return sizes
