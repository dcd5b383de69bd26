# Ops whose windows are displaced: by learnt offsets, or by every shift within a range.

groups:
  DeformableGroups:
    deformable_groups:
      type: int
      min: 1
      default: 1
      doc: Number of equal parts of the input channels that each have offsets of their own.

attrs:
  DeformableConv2DAttrs:
    doc: Options of nn.deformable_conv2d.
    include:
      - ConvWindow2D
      - DeformableGroups
      - ConvGroups
      - ConvChannels
      - ConvKernel2D
      - ConvLayouts2D
      - ConvResult

  CorrelationAttrs:
    doc: Options of nn.correlation.
    fields:
      kernel_size: {type: int, min: 1, default: 1, doc: Side of the square patches. It is odd.}
      max_displacement:
        type: int
        min: 0
        default: 1
        doc: Largest shift of the second image's patch, in each direction.
      stride1: {type: int, min: 1, default: 1, doc: Step between the patches of the first image.}
      stride2: {type: int, min: 1, default: 1, doc: Step between the shifts that are tried.}
      padding:
        type: list[int]
        length: [1, 2, 4]
        min: 0
        default: [0, 0]
        from_int: 1
        doc: Zeros added around both images, in the forms that `nn.conv2d` takes.
      is_multiply:
        type: bool
        default: true
        doc: Whether to compare elements by their product, rather than their absolute difference.
      layout: {type: str, default: NCHW, doc: Order of the axes of both images and the result.}
    check: |
      assert kernel_size % 2 == 1, f"kernel_size must be odd, not {kernel_size}"

ops:
  nn.deformable_conv2d:
    doc: |
      Convolve an image with windows whose elements are each moved by an offset.

      The data is interpolated bilinearly at the moved positions. A position before the first row
      or column, or a whole pixel past the last, reads as zero.
    attrs: DeformableConv2DAttrs
    inputs:
      data: {dtype: float, doc: "The batch to filter, in `data_layout`."}
      offset:
        doc: >-
          The offsets in pixels, in `data_layout`, at each position of the result. The channels
          hold a (row, column) pair for each deformable group and each element of the window.
      weight: {dtype: float, doc: "One filter per output channel, in `kernel_layout`."}
    support_level: 5
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      image = channels_first(data.shape, data_layout, 2)
      assert image[1] % deformable_groups == 0, (
          f"{deformable_groups} deformable groups do not divide {image[1]} channels"
      )
      if not has_type(weight) and channels is not None and kernel_size is not None:
          filters = conv_weight_shape(image, kernel_layout, groups, channels, kernel_size)
          expect(weight, Tensor(filters, data.dtype))
      shape = conv_shape(
          image, weight.shape, kernel_layout, groups, channels, kernel_size,
          strides, dilation, padding,
      )
      plain = plain_weight(weight.shape, kernel_layout, 2, groups, False)
      taps = prod(kernel_window(plain, kernel_size))
      offsets = replace_dim(shape, 1, 2 * deformable_groups * taps)
      expect(offset, Tensor(from_channels_first(offsets, data_layout), data.dtype))
      layout = data_layout if out_layout == "" else out_layout
      return Tensor(from_channels_first(shape, layout), result_dtype(data, out_dtype))
    kernel: DeformableConv2d
    examples:
      - call: >-
          nn.deformable_conv2d(float32[n, 4, 8, 8], float32[n, 18, 6, 6], float32[16, 4, 3, 3])
        result: float32[n, 16, 6, 6]
      - call: >-
          nn.deformable_conv2d([[[[2.0, 4.0]]]], [[[[0.0, 0.0]], [[0.5, -1.0]]]], [[[[10.0]]]])
        result: [[[[30, 20]]]]

  nn.correlation:
    doc: |
      Compare each patch of one image with the patches around the same place in another.

      The result has one channel per shift, with the rows of the shifts outermost. It holds the
      mean, over the patch and the channels, of the products or absolute differences. Optical flow
      networks use it as their cost volume.
    attrs: CorrelationAttrs
    inputs:
      data1: {dtype: float, doc: The first batch of images.}
      data2: {doc: "The second batch, of the same type."}
    support_level: 2
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      expect(data2, data1)
      image = channels_first(same_shape(data1.shape, data2.shape), layout, 2)
      reach = 2 * max_displacement + kernel_size
      counts = window_counts(image[2:], [reach, reach], [stride1, stride1], [1, 1], padding, False)
      shifts = 2 * (max_displacement // stride2) + 1
      return Tensor(from_channels_first([image[0], shifts * shifts] + counts, layout), data1.dtype)
    kernel: Correlation
    examples:
      - call: >-
          nn.correlation(float32[n, 8, h, w], float32[n, 8, h, w], max_displacement=4,
          padding=[4, 4])
        result: float32[n, 81, h, w]
      - call: nn.correlation(float32[1, 8, None, 6], float32[1, 8, 5, None])
        result: float32[1, 9, 3, 4]
      - call: >-
          nn.correlation([[[[1.0, 2.0]]]], [[[[4.0, 1.0]]]], max_displacement=0, is_multiply=False)
        result: [[[[3, 1]]]]
