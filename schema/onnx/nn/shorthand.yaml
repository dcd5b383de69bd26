# Short ways to write what the bodies of many layers need.

dtypes:
  short_floats: [float16, bfloat16, float32]

functions: |
  def int64s(values: list[int]) -> Tensor:
      return const(values, "int64")

  def in_dtype(tensor: Tensor, dtype: DType) -> Tensor:
      return tensor if tensor.dtype == dtype else ops.onnx.Cast(tensor, to=dtype)

  def slice_last_axis(tensor: Tensor, start: int, end: int, step: int = 1) -> Tensor:
      return ops.onnx.Slice(tensor, int64s([start]), int64s([end]), int64s([tensor.ndim - 1]), int64s([step]))

  def reshape_like(tensor: Tensor, model: Tensor) -> Tensor:
      return ops.onnx.Reshape(tensor, ops.onnx.Shape(model), allowzero=True)
