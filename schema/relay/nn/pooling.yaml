functions: |
  def pooled_extents(shape: list[Dim], layout: str, out_layout: str, rank: int) -> list[Dim]:
      assert out_layout == "" or out_layout == layout, (
          f"out_layout must be empty or {layout}, not {out_layout}"
      )
      return spatial_extents(shape, layout, rank)

  def pool_shape(
      shape: list[Dim],
      layout: str,
      out_layout: str,
      pool_size: list[int],
      strides: list[int],
      dilation: list[int],
      padding: list[int],
      ceil_mode: bool,
  ) -> list[Dim]:
      extents = pooled_extents(shape, layout, out_layout, len(pool_size))
      gaps = dilation if len(dilation) > 0 else [1] * len(pool_size)
      counts = window_counts(extents, pool_size, strides, gaps, padding, ceil_mode)
      return with_extents(shape, layout, counts)

groups:
  PoolWindow1D:
    pool_size: &pool_size
      type: list[int]
      length: 1
      min: 1
      from_int: 1
      doc: Number of elements in a window along each spatial axis.
    strides: &strides
      type: list[int]
      length: 1
      min: 1
      default: [1]
      from_int: 1
      doc: Step between windows along each spatial axis.
    dilation: &dilation
      type: list[int]
      length: 1
      min: 1
      default: [1]
      from_int: 1
      doc: Step between the elements of one window along each spatial axis.
    padding:
      type: list[int]
      length: [1, 2]
      min: 0
      default: [0]
      from_int: 1
      doc: How far windows may reach past the data, as `[both ends]` or `[left, right]`.

  PoolWindow2D:
    pool_size: {<<: *pool_size, length: 2, from_int: 2}
    strides: {<<: *strides, length: 2, default: [1, 1], from_int: 2}
    # Relay leaves the list empty on the gradients of pooling.
    dilation:
      <<: *dilation
      length: [0, 2]
      default: [1, 1]
      from_int: 2
      doc: Step between the elements of one window along each spatial axis. Empty means ones.
    padding:
      type: list[int]
      length: [1, 2, 4]
      min: 0
      default: [0, 0]
      from_int: 1
      doc: >-
        How far windows may reach past the data, as `[every side]`,
        `[top and bottom, left and right]` or `[top, left, bottom, right]`.

  PoolWindow3D:
    pool_size: {<<: *pool_size, length: 3, from_int: 3}
    strides: {<<: *strides, length: 3, default: [1, 1, 1], from_int: 3}
    dilation: {<<: *dilation, length: 3, default: [1, 1, 1], from_int: 3}
    padding:
      type: list[int]
      length: [1, 3, 6]
      min: 0
      default: [0, 0, 0]
      from_int: 1
      doc: >-
        How far windows may reach past the data, as `[every side]`, one number per spatial axis, or
        `[front, top, left, back, bottom, right]`.

  ImageLayout1D:
    layout: &layout
      type: str
      default: NCW
      doc: >-
        Order of the axes of the data and the result: batch `N`, channels `C`, and the spatial axes
        among depth `D`, height `H` and width `W`. A suffix such as `16c` may split `N` or `C`.

  ImageLayout2D:
    layout: {<<: *layout, default: NCHW}

  ImageLayout3D:
    layout: {<<: *layout, default: NCDHW}

  PoolResult:
    out_layout:
      type: str
      default: ""
      doc: Empty, or equal to `layout`. It tells a layout pass to leave this call as it is.

  PoolRounding:
    ceil_mode:
      type: bool
      default: false
      doc: Whether to keep a last window that reaches past the padding.

  PoolCounting:
    count_include_pad:
      type: bool
      default: false
      doc: Whether padding counts as zeros in the mean, rather than being left out.

attrs:
  MaxPool1DAttrs:
    doc: Options of max pooling over one spatial axis.
    include: [PoolWindow1D, ImageLayout1D, PoolResult, PoolRounding]

  MaxPool2DAttrs:
    doc: Options of max pooling over two spatial axes.
    include: [PoolWindow2D, ImageLayout2D, PoolResult, PoolRounding]

  MaxPool3DAttrs:
    doc: Options of max pooling over three spatial axes.
    include: [PoolWindow3D, ImageLayout3D, PoolResult, PoolRounding]

  AvgPool1DAttrs:
    doc: Options of average pooling over one spatial axis.
    include: [PoolWindow1D, ImageLayout1D, PoolResult, PoolRounding, PoolCounting]

  AvgPool2DAttrs:
    doc: Options of average pooling over two spatial axes.
    include: [PoolWindow2D, ImageLayout2D, PoolResult, PoolRounding, PoolCounting]

  AvgPool3DAttrs:
    doc: Options of average pooling over three spatial axes.
    include: [PoolWindow3D, ImageLayout3D, PoolResult, PoolRounding, PoolCounting]

families:
  pooling:
    inputs:
      data: {dtype: number, doc: "The batch to pool, in `layout`."}
    support_level: 2
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      shape = pool_shape(
          data.shape, layout, out_layout, pool_size, strides, dilation, padding, ceil_mode
      )
      return Tensor(shape, data.dtype)

ops:
  nn.max_pool1d:
    family: pooling
    doc: Take the largest element of each window of a sequence, as `nn.max_pool2d` does of an image.
    attrs: MaxPool1DAttrs
    kernel: MaxPool1d
    examples:
      - call: nn.max_pool1d(float32[n, 8, 2 * k], pool_size=[2], strides=[2])
        result: float32[n, 8, k]
      - call: nn.max_pool1d([[[1, 3, 2, 5, 4]]], pool_size=[2], strides=[2], ceil_mode=True)
        result: [[[3, 5, 4]]]

  nn.max_pool2d:
    family: pooling
    doc: |
      Take the largest element of each window of an image, channel by channel.

      Padding is never the largest, and a NaN always is. A window that holds only padding gives the
      lowest finite value of the dtype.
    attrs: MaxPool2DAttrs
    kernel: MaxPool2d
    examples:
      - call: >-
          nn.max_pool2d(float32[n, 64, 112, 112], pool_size=[3, 3], strides=[2, 2], padding=[1, 1])
        result: float32[n, 64, 56, 56]
      - call: nn.max_pool2d(float32[1, 2, h, w, 8], pool_size=[3, 3], layout="NCHW8c")
        result: float32[1, 2, h - 2, w - 2, 8]
      - call: nn.max_pool2d([[[[1, 2, 5, 0], [3, 4, 1, 2]]]], pool_size=[2, 2], strides=[2, 2])
        result: [[[[4, 5]]]]

  nn.max_pool3d:
    family: pooling
    doc: Take the largest element of each window of a volume, as `nn.max_pool2d` does of an image.
    attrs: MaxPool3DAttrs
    kernel: MaxPool3d
    examples:
      - call: nn.max_pool3d(float32[n, 4, 8, 8, 8], pool_size=[1, 2, 2], strides=[1, 2, 2])
        result: float32[n, 4, 8, 4, 4]
      - call: nn.max_pool3d([[[[[1, 8]], [[3, 4]]]]], pool_size=[2, 1, 1])
        result: [[[[[3, 8]]]]]

  nn.avg_pool1d:
    family: pooling
    doc: Take the mean of each window of a sequence, as `nn.avg_pool2d` does of an image.
    attrs: AvgPool1DAttrs
    kernel: AvgPool1d
    examples:
      - call: nn.avg_pool1d(float32[n, w, 8], pool_size=[3], dilation=[2], layout="NWC")
        result: float32[n, w - 4, 8]
      - call: nn.avg_pool1d([[[2.0, 4.0]]], pool_size=[2], padding=[1])
        result: [[[2, 3, 4]]]
      - call: nn.avg_pool1d([[[2.0, 4.0]]], pool_size=[2], padding=[1], count_include_pad=True)
        result: [[[1, 3, 2]]]

  nn.avg_pool2d:
    family: pooling
    doc: |
      Take the mean of each window of an image, channel by channel.

      A mean of integers is rounded toward zero. A window that holds only padding gives zero.
    attrs: AvgPool2DAttrs
    kernel: AvgPool2d
    examples:
      - call: nn.avg_pool2d(float32[n, 8, 7, 7], pool_size=[2, 2], strides=[2, 2], ceil_mode=True)
        result: float32[n, 8, 4, 4]
      - call: nn.avg_pool2d(float32[1, 1, 1, 1], pool_size=[7, 7])
        error: a window that spans 7 does not fit in 1
      - call: nn.avg_pool2d([[[[1.0, 2.0, 6.0], [3.0, 4.0, 8.0]]]], pool_size=[2, 2])
        result: [[[[2.5, 5]]]]

  nn.avg_pool3d:
    family: pooling
    doc: Take the mean of each window of a volume, as `nn.avg_pool2d` does of an image.
    attrs: AvgPool3DAttrs
    kernel: AvgPool3d
    examples:
      - call: nn.avg_pool3d(float32[n, 4, 8, 8, 8], pool_size=[2, 2, 2], strides=[2, 2, 2])
        result: float32[n, 4, 4, 4, 4]
      - call: nn.avg_pool3d([[[[[1.0, 8.0]], [[3.0, 4.0]]]]], pool_size=[2, 1, 1])
        result: [[[[[2, 6]]]]]
