# Checks that many rules share. `name` is the input or field to blame in the message.

functions: |
  def wrap_axes(axes: list[int], ndim: int) -> list[int]:
      wrapped = [wrap_axis(axis, ndim) for axis in axes]
      for axis in wrapped:
          assert wrapped.count(axis) == 1, f"{axes} names axis {axis} more than once"
      return wrapped

  def replace_dim(shape: list[Dim], axis: int, size: Dim) -> list[Dim]:
      result = shape
      result[wrap_axis(axis, len(shape))] = size
      return result

  def require_rank(name: str, tensor: Tensor, ndim: int) -> list[Dim]:
      assert tensor.ndim == ndim, f"{name} must have rank {ndim}, not {tensor.ndim}"
      return tensor.shape

  def require_dtype(name: str, tensor: Tensor, dtype: DType) -> DType:
      assert tensor.dtype == dtype, f"{name} must have dtype {dtype}, not {tensor.dtype}"
      return dtype

  def require_single(name: str, tensor: Tensor) -> DType:
      assert all(size == 1 for size in tensor.shape), (
          f"{name} must hold one element, but has shape {tensor.shape}"
      )
      return tensor.dtype

  def vector_length(name: str, vector: Tensor) -> int:
      length = require_rank(name, vector, 1)[0]
      assert is_known(length), f"the length of {name} must be a number, not {length}"
      return known(length)
