functions: |
  def adaptive_pool_type(
      data: Tensor, layout: str, out_layout: str, output_size: list[int] | None, rank: int
  ) -> Tensor:
      extents = pooled_extents(data.shape, layout, out_layout, rank)
      if output_size is None or len(output_size) == 0:
          return data
      assert all(extent >= 1 for extent in extents), f"there is nothing to pool in {extents}"
      sizes = output_size * rank if len(output_size) == 1 else output_size
      return Tensor(with_extents(data.shape, layout, sizes), data.dtype)

groups:
  AdaptiveSize1D:
    output_size: &output_size
      type: list[int] | None
      length: [0, 1]
      min: 1
      default: []
      from_int: 1
      doc: >-
        Size of each spatial axis of the result. One number serves for every axis, and null or an
        empty list keeps the data's sizes.

  AdaptiveSize2D:
    output_size: {<<: *output_size, length: [0, 1, 2]}

  AdaptiveSize3D:
    output_size: {<<: *output_size, length: [0, 1, 3]}

attrs:
  AdaptivePool1DAttrs:
    doc: Options of pooling to a given width.
    include: [AdaptiveSize1D, ImageLayout1D, PoolResult]

  AdaptivePool2DAttrs:
    doc: Options of pooling to a given height and width.
    include: [AdaptiveSize2D, ImageLayout2D, PoolResult]

  AdaptivePool3DAttrs:
    doc: Options of pooling to a given depth, height and width.
    include: [AdaptiveSize3D, ImageLayout3D, PoolResult]

  GlobalPool2DAttrs:
    doc: Options of pooling over a whole image.
    include: [ImageLayout2D, PoolResult]

families:
  adaptive_pool1d: &adaptive_pool
    attrs: AdaptivePool1DAttrs
    inputs:
      data: {dtype: number, doc: "The batch to pool, in `layout`."}
    traits: {TOpPattern: out_elemwise_fusable}
    rule: return adaptive_pool_type(data, layout, out_layout, output_size, 1)

  adaptive_pool2d:
    <<: *adaptive_pool
    attrs: AdaptivePool2DAttrs
    rule: return adaptive_pool_type(data, layout, out_layout, output_size, 2)

  adaptive_pool3d:
    <<: *adaptive_pool
    attrs: AdaptivePool3DAttrs
    rule: return adaptive_pool_type(data, layout, out_layout, output_size, 3)

  global_pool2d:
    <<: *adaptive_pool
    attrs: GlobalPool2DAttrs
    support_level: 2
    rule: return adaptive_pool_type(data, layout, out_layout, [1], 2)

ops:
  nn.adaptive_max_pool1d:
    family: adaptive_pool1d
    doc: Max-pool a sequence to a given width, with the windows of `nn.adaptive_max_pool2d`.
    kernel: AdaptiveMaxPool1d
    examples:
      - call: nn.adaptive_max_pool1d(float32[n, 8, w], output_size=[4])
        result: float32[n, 8, 4]
      - call: nn.adaptive_max_pool1d([[[1, 2, 7, 4, 5]]], output_size=[2])
        result: [[[7, 7]]]

  nn.adaptive_max_pool2d:
    family: adaptive_pool2d
    doc: |
      Max-pool an image to a given size, whatever its own size.

      Where an axis of `n` elements becomes `m`, window `i` starts at `floor(i * n / m)` and ends
      before `ceil((i + 1) * n / m)`, so neighbouring windows may share an element.
    kernel: AdaptiveMaxPool2d
    examples:
      - call: nn.adaptive_max_pool2d(float32[n, 8, h, w], output_size=[7])
        result: float32[n, 8, 7, 7]
      - call: nn.adaptive_max_pool2d([[[[1, 2, 5, 0], [3, 4, 1, 2]]]], output_size=[1, 2])
        result: [[[[4, 5]]]]

  nn.adaptive_max_pool3d:
    family: adaptive_pool3d
    doc: Max-pool a volume to a given size, with the windows of `nn.adaptive_max_pool2d`.
    kernel: AdaptiveMaxPool3d
    examples:
      - call: nn.adaptive_max_pool3d(float32[n, d, h, w, 8], output_size=[2, 4, 4], layout="NDHWC")
        result: float32[n, 2, 4, 4, 8]
      - call: nn.adaptive_max_pool3d([[[[[1, 8]], [[3, 4]]]]], output_size=[1, 1, 2])
        result: [[[[[3, 8]]]]]

  nn.adaptive_avg_pool1d:
    family: adaptive_pool1d
    doc: Average a sequence down to a given width, with the windows of `nn.adaptive_max_pool2d`.
    kernel: AdaptiveAvgPool1d
    examples:
      - call: nn.adaptive_avg_pool1d(float32[n, w, 8], output_size=[1], layout="NWC")
        result: float32[n, 1, 8]
      - call: nn.adaptive_avg_pool1d(float32[n, 8, w], output_size=None)
        result: float32[n, 8, w]
      - call: nn.adaptive_avg_pool1d([[[1.0, 2.0, 3.0, 4.0, 5.0]]], output_size=[2])
        result: [[[2, 4]]]

  nn.adaptive_avg_pool2d:
    family: adaptive_pool2d
    doc: Average an image down to a given size, with the windows of `nn.adaptive_max_pool2d`.
    kernel: AdaptiveAvgPool2d
    examples:
      - call: nn.adaptive_avg_pool2d(float32[n, 512, h, w], output_size=[7, 7])
        result: float32[n, 512, 7, 7]
      - call: nn.adaptive_avg_pool2d([[[[1.0, 2.0], [3.0, 6.0]]]], output_size=[1, 2])
        result: [[[[2, 4]]]]

  nn.adaptive_avg_pool3d:
    family: adaptive_pool3d
    doc: Average a volume down to a given size, with the windows of `nn.adaptive_max_pool2d`.
    kernel: AdaptiveAvgPool3d
    examples:
      - call: nn.adaptive_avg_pool3d(float32[n, 8, d, h, w], output_size=[1])
        result: float32[n, 8, 1, 1, 1]
      - call: nn.adaptive_avg_pool3d([[[[[1.0, 8.0]], [[3.0, 4.0]]]]], output_size=[1])
        result: [[[[[4]]]]]

  nn.global_max_pool2d:
    family: global_pool2d
    doc: Take the largest element of each channel of an image. Height and width become 1.
    kernel: GlobalMaxPool2d
    examples:
      - call: nn.global_max_pool2d(float32[n, h, w, 8], layout="NHWC")
        result: float32[n, 1, 1, 8]
      - call: nn.global_max_pool2d([[[[1, 4], [3, 2]]]])
        result: [[[[4]]]]

  nn.global_avg_pool2d:
    family: global_pool2d
    doc: Take the mean of each channel of an image. Height and width become 1.
    kernel: GlobalAvgPool2d
    examples:
      - call: nn.global_avg_pool2d(float32[n, 512, 7, 7])
        result: float32[n, 512, 1, 1]
      - call: nn.global_avg_pool2d(float32[1, 8, 0, 7])
        error: nothing to pool
      - call: nn.global_avg_pool2d([[[[1.0, 4.0], [3.0, 2.0]]]])
        result: [[[[2.5]]]]
