groups:
  PoolWindow:
    kernel_shape: {type: "list[int]", min: 1, doc: The size of a window along each spatial axis.}

  PoolNorm:
    p: {type: int, default: 2, min: 1, doc: The order of the norm.}

functions: |
  def pooled_shape_of(
      X: Tensor,
      kernel_shape: list[int],
      strides: list[int] | None,
      dilations: list[int] | None,
      pads: list[int] | None,
      auto_pad: str,
      ceil_mode: bool,
  ) -> list[Dim]:
      assert len(kernel_shape) >= 1, "kernel_shape must not be empty"
      shape = shape_at_rank("X", X, len(kernel_shape) + 2)
      return shape[:2] + window_counts(
          shape[2:], kernel_shape, strides, dilations, pads, auto_pad, ceil_mode, is_pool=True
      )

  def _spatial_axes(X: Tensor) -> Tensor:
      return int64s(list(range(2, X.ndim)))

attrs:
  MaxPoolAttrs:
    doc: Options of onnx.MaxPool.
    include: [PoolWindow, WindowSteps, AutoPadding]
    fields:
      dilations: &dilations
        type: list[int] | None
        default: null
        min: 1
        since: 10
        doc: The distance between the elements of a window along each spatial axis. The default is 1.
      ceil_mode: &ceil_mode
        type: bool
        default: false
        since: 10
        doc: Keep a last window that overhangs the padding, unless it would start in it.
      storage_order:
        type: bool
        default: false
        since: 8
        doc: Let the first spatial axis vary fastest in `Indices`, instead of the last.
      num_results: {type: int, min: 1, max: 2, default: 1, doc: How many of the results to give.}

  AveragePoolAttrs:
    doc: Options of onnx.AveragePool.
    include: [PoolWindow, WindowSteps, AutoPadding]
    fields:
      dilations: {<<: *dilations, since: 19}
      ceil_mode: *ceil_mode
      count_include_pad: {type: bool, default: false, doc: Count the padding as elements that are zero.}

  LpPoolAttrs:
    doc: Options of onnx.LpPool.
    include: [PoolWindow, PoolNorm, WindowSteps, AutoPadding]
    fields:
      dilations: {<<: *dilations, since: 18}
      ceil_mode: {<<: *ceil_mode, since: 18}

  GlobalLpPoolAttrs:
    doc: Options of onnx.GlobalLpPool.
    include: [PoolNorm]

  MaxUnpoolAttrs:
    doc: Options of onnx.MaxUnpool, which are those of the pooling that it undoes.
    include: [PoolWindow, WindowSteps]

families:
  window_pool:
    inputs: &image
      X: {dtype: floats_22, doc: "`[batch, channels, ...]`."}
    outputs:
      Y: &windows {doc: One element for each channel and place of the window.}
    rule: return Tensor(pooled_shape_of(X, kernel_shape, strides, dilations, pads, auto_pad, ceil_mode), X.dtype)

  global_pool:
    inputs: *image
    outputs:
      Y: {doc: "Like `X`, with a size of 1 on each spatial axis."}
    rule: return Tensor(require_min_rank("X", X, 3)[:2] + [1] * (X.ndim - 2), X.dtype)

ops:
  onnx.MaxPool:
    doc: Take the largest element of each window. Padding takes no part.
    attrs: MaxPoolAttrs
    inputs:
      X: {dtype: [floats_22, {dtype: [byte_integers], since: 12}], doc: "`[batch, channels, ...]`."}
    outputs:
      Y: *windows
      Indices: {optional: true, since: 8, doc: "Where each of them first lies in the flattened `X`."}
    rule: |
      shape = pooled_shape_of(X, kernel_shape, strides, dilations, pads, auto_pad, ceil_mode)
      return [Tensor(shape, X.dtype), Tensor(shape, "int64")][:num_results]
    kernel: MaxPool
    examples:
      - call: onnx.MaxPool([[[1.0, 4.0, 3.0, 2.0, 5.0]]], kernel_shape=[2], strides=[2], ceil_mode=True, num_results=2)
        result: ([[[4.0, 3.0, 5.0]]], int64([[[1, 2, 4]]]))
      - call: onnx.MaxPool(float32[n, c, h, w], kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1])
        result: float32[n, c, (h + 1) // 2, (w + 1) // 2]
      - call: onnx.MaxPool(float32[n, 2, h, w], kernel_shape=[2, 2], storage_order=True, num_results=2)
        result: (float32[n, 2, h - 1, w - 1], int64[n, 2, h - 1, w - 1])
      - call: onnx.MaxPool([[[3.0, 4.0]]], kernel_shape=[3], strides=[2])
        result: [[[4.0]]]
      - call: onnx.MaxPool(float32[1, 1, 2], kernel_shape=[3])
        result: float32[1, 1, 0]
      - call: onnx.MaxPool(float32[1, 1, 2], kernel_shape=[4])
        error: does not fit

  onnx.AveragePool:
    family: window_pool
    doc: Take the mean of each window.
    attrs: AveragePoolAttrs
    kernel: AveragePool
    examples:
      - call: onnx.AveragePool([[[2.0, 4.0]]], kernel_shape=[2], pads=[1, 1])
        result: [[[2.0, 3.0, 4.0]]]
      - call: onnx.AveragePool([[[2.0, 4.0]]], kernel_shape=[2], pads=[1, 1], count_include_pad=True)
        result: [[[1.0, 3.0, 2.0]]]
      - call: onnx.AveragePool(float32[n, c, h, w], kernel_shape=[2, 2], strides=[2, 2], ceil_mode=True)
        result: float32[n, c, (h + 1) // 2, (w + 1) // 2]

  onnx.LpPool:
    family: window_pool
    doc: Take the p-norm of each window.
    attrs: LpPoolAttrs
    kernel: LpPool
    examples:
      - call: onnx.LpPool([[[3.0, -4.0, 0.0]]], kernel_shape=[2])
        result: [[[5.0, 4.0]]]
      - call: onnx.LpPool(float32[n, c, t], kernel_shape=[3], p=3, auto_pad="SAME_UPPER")
        result: float32[n, c, t]

  onnx.GlobalMaxPool:
    family: global_pool
    doc: Take the largest element of each channel.
    body: return ops.onnx.ReduceMax(X, _spatial_axes(X))
    examples:
      - call: onnx.GlobalMaxPool([[[1.0, 3.0], [4.0, 2.0]]])
        result: [[[3.0], [4.0]]]
      - call: onnx.GlobalMaxPool(float32[n, c, h, w])
        result: float32[n, c, 1, 1]

  onnx.GlobalAveragePool:
    family: global_pool
    doc: Take the mean of each channel.
    body: return ops.onnx.ReduceMean(X, _spatial_axes(X))
    examples:
      - call: onnx.GlobalAveragePool([[[1.0, 3.0], [4.0, 2.0]]])
        result: [[[2.0], [3.0]]]
      - call: onnx.GlobalAveragePool(float32[n, c, h, w])
        result: float32[n, c, 1, 1]

  onnx.GlobalLpPool:
    family: global_pool
    doc: Take the p-norm of each channel.
    attrs: GlobalLpPoolAttrs
    body: |
      wide = working_dtype(X.dtype)
      powers = ops.onnx.Pow(ops.onnx.Abs(in_dtype(X, wide)), const(p, wide))
      return in_dtype(ops.onnx.Pow(ops.onnx.ReduceSum(powers, _spatial_axes(X)), const(1 / p, wide)), X.dtype)
    examples:
      - call: onnx.GlobalLpPool([[[3.0, -4.0]]])
        result: [[[5.0]]]

  onnx.MaxUnpool:
    doc: Put the results of `MaxPool` back where they came from, among zeros.
    since: 9
    attrs: MaxUnpoolAttrs
    inputs:
      X: {dtype: floats_22, doc: The pooled elements.}
      I: {dtype: int64, doc: "The place of each in the flattened result. A negative one counts from the end. Of two with one place, the last stays."}
      output_shape: {dtype: int64, optional: true, doc: "The whole shape of the result, if the windows do not give it."}
    outputs:
      output: {doc: The elements in their places.}
    rule: |
      shape = require_shape("I", I, shape_at_rank("X", X, len(kernel_shape) + 2))
      if output_shape is not None:
          return Tensor(require_sizes("output_shape", counted_dims_in("output_shape", output_shape, len(shape))), X.dtype)
      return Tensor(shape[:2] + covered_extents(shape[2:], kernel_shape, strides, None, pads), X.dtype)
    body: |
      if output_shape is None:
          shape = int64s(known(X.shape[:2] + covered_extents(X.shape[2:], kernel_shape, strides, None, pads)))
      else:
          shape = output_shape
      flat = int64s([-1])
      zeros = ops.onnx.Expand(const(0, X.dtype), ops.onnx.ReduceProd(shape))
      filled = ops.onnx.ScatterElements(zeros, ops.onnx.Reshape(I, flat), ops.onnx.Reshape(X, flat))
      return ops.onnx.Reshape(filled, shape, allowzero=True)
    examples:
      - call: onnx.MaxUnpool([[[4.0, 3.0]]], int64([[[1, 2]]]), kernel_shape=[2], strides=[2])
        result: [[[0.0, 4.0, 3.0, 0.0]]]
      - call: onnx.MaxUnpool([[[4.0, 3.0]]], int64([[[1, 2]]]), int64([1, 1, 5]), kernel_shape=[2], strides=[2])
        result: [[[0.0, 4.0, 3.0, 0.0, 0.0]]]
