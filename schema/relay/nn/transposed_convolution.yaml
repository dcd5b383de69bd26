functions: |
  def conv_transpose_weight_shape(
      image: list[Dim], kernel_layout: str, groups: int, channels: Dim, kernel_size: list[int]
  ) -> list[Dim]:
      plain = [image[1], per_group("output channels", channels, groups)] + kernel_size
      return stored_weight(plain, kernel_layout, groups, True)

  def conv_transpose_shape(
      image: list[Dim],
      weight: list[Dim],
      kernel_layout: str,
      groups: int,
      channels: Dim | None,
      kernel_size: list[int] | None,
      strides: list[int],
      dilation: list[int],
      padding: list[int],
      output_padding: list[int],
  ) -> list[Dim]:
      plain = plain_weight(weight, kernel_layout, len(strides), groups, True)
      assert image[1] == plain[0], f"data has {image[1]} channels, but weight takes {plain[0]}"
      assert plain[0] % groups == 0, f"{groups} groups do not divide {plain[0]} input channels"
      window = kernel_window(plain, kernel_size)
      shape = [image[0], output_channels(plain[1] * groups, channels)]
      for i, pad in enumerate(total_padding(padding, len(strides))):
          assert image[2 + i] >= 1, "the spatial axes of data must not be empty"
          span = window_span(window[i], dilation[i])
          extent = (image[2 + i] - 1) * strides[i] + span + output_padding[i]
          assert extent >= pad, f"padding cuts {pad} from a result of only {extent}"
          shape.append(extent - pad)
      return shape

groups:
  TransposedWindow1D:
    strides: &strides
      type: list[int]
      length: 1
      min: 1
      default: [1]
      from_int: 1
      doc: Step in the result between the windows of neighbouring input elements.
    output_padding:
      type: list[int]
      length: [1, 2]
      min: 0
      default: [0]
      from_int: 1
      doc: Elements added at the end of the result. A second number is ignored.
    padding:
      type: list[int]
      length: [1, 2]
      default: [0]
      from_int: 1
      doc: >-
        Elements cut from the result, as `[both ends]` or `[left, right]`. A negative number adds
        zeros.
    dilation: &dilation
      type: list[int]
      length: 1
      min: 1
      default: [1]
      from_int: 1
      doc: Step in the result between the elements of one window.

  TransposedWindow2D:
    strides: {<<: *strides, length: 2, default: [1, 1], from_int: 2}
    output_padding: &output_padding
      type: list[int]
      length: 2
      min: 0
      default: [0, 0]
      from_int: 2
      doc: >-
        Elements added at the end of each spatial axis of the result. It picks among the sizes that
        a strided convolution maps to the same size.
    padding:
      type: list[int]
      length: [1, 2, 4]
      default: [0, 0]
      from_int: 1
      doc: >-
        Elements cut from the result, as `[every side]`, `[top and bottom, left and right]` or
        `[top, left, bottom, right]`. A negative number adds zeros.
    dilation: {<<: *dilation, length: 2, default: [1, 1], from_int: 2}

  TransposedWindow3D:
    strides: {<<: *strides, length: 3, default: [1, 1, 1], from_int: 3}
    output_padding: {<<: *output_padding, length: 3, default: [0, 0, 0], from_int: 3}
    padding:
      type: list[int]
      length: [1, 3, 6]
      default: [0, 0, 0]
      from_int: 1
      doc: >-
        Elements cut from the result, as `[every side]`, one number per spatial axis, or
        `[front, top, left, back, bottom, right]`. A negative number adds zeros.
    dilation: {<<: *dilation, length: 3, default: [1, 1, 1], from_int: 3}

  TransposedLayouts1D:
    data_layout: &data_layout
      type: str
      default: NCW
      doc: Order of the data's axes, as for `nn.conv2d`.
    kernel_layout: &kernel_layout
      type: str
      default: IOW
      doc: >-
        Order of the weight's axes: input channels `I`, output channels of one group `O`, and the
        spatial axes. With an axis `G` for the groups, `I` counts one group's channels too.

  TransposedLayouts2D:
    data_layout: {<<: *data_layout, default: NCHW}
    kernel_layout: {<<: *kernel_layout, default: IOHW}

  TransposedLayouts3D:
    data_layout: {<<: *data_layout, default: NCDHW}
    kernel_layout: {<<: *kernel_layout, default: IODHW}

attrs:
  Conv1DTransposeAttrs:
    doc: Options of a transposed convolution over one spatial axis.
    include:
      [ConvChannels, ConvKernel1D, TransposedWindow1D, ConvGroups, TransposedLayouts1D, ConvResult]

  Conv2DTransposeAttrs:
    doc: Options of a transposed convolution over two spatial axes.
    include:
      [ConvChannels, ConvKernel2D, TransposedWindow2D, ConvGroups, TransposedLayouts2D, ConvResult]

  Conv3DTransposeAttrs:
    doc: Options of a transposed convolution over three spatial axes.
    include:
      [ConvChannels, ConvKernel3D, TransposedWindow3D, ConvGroups, TransposedLayouts3D, ConvResult]

families:
  transposed_convolution:
    inputs:
      data: {dtype: number, doc: "The batch to spread out, in `data_layout`."}
      weight: {dtype: number, doc: "The filters, in `kernel_layout`."}
    support_level: 2
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      image = channels_first(data.shape, data_layout, len(strides))
      if not has_type(weight) and channels is not None and kernel_size is not None:
          filters = conv_transpose_weight_shape(image, kernel_layout, groups, channels, kernel_size)
          expect(weight, Tensor(filters, data.dtype))
      shape = conv_transpose_shape(
          image, weight.shape, kernel_layout, groups, channels, kernel_size,
          strides, dilation, padding, output_padding,
      )
      layout = data_layout if out_layout == "" else out_layout
      return Tensor(from_channels_first(shape, layout), result_dtype(data, out_dtype))

ops:
  nn.conv1d_transpose:
    family: transposed_convolution
    doc: |
      Add a copy of the filters to the result for each element of a sequence, scaled by it.

      This is the gradient of `nn.conv1d` with respect to its data.
    attrs: Conv1DTransposeAttrs
    kernel: Conv1dTranspose
    examples:
      - call: nn.conv1d_transpose(float32[n, 8, w], float32[8, 4, 4], strides=[2], padding=[1])
        result: float32[n, 4, 2 * w]
      - call: nn.conv1d_transpose([[[1, 10]]], [[[1, 2, 3]]], strides=[2])
        result: [[[1, 2, 13, 20, 30]]]
      - call: nn.conv1d_transpose([[[1, 10]]], [[[1, 2]]], strides=[3], padding=[-1, -2])
        result: [[[0, 1, 2, 0, 10, 20, 0, 0]]]

  nn.conv2d_transpose:
    family: transposed_convolution
    doc: |
      Add a copy of the filters to the result for each pixel of an image, scaled by it.

      This is the gradient of `nn.conv2d` with respect to its data. With `strides` above 1 it
      enlarges an image, as decoders do.
    attrs: Conv2DTransposeAttrs
    kernel: Conv2dTranspose
    examples:
      - call: >-
          nn.conv2d_transpose(float32[n, 8, h, w], None, channels=4, kernel_size=[3, 3],
          strides=[2, 2], padding=[1, 1], output_padding=[1, 1])
        result: float32[n, 4, 2 * h, 2 * w]
      - call: nn.conv2d_transpose(float32[1, 8, 5, 5], float32[8, 3, 2, 2], groups=2)
        result: float32[1, 6, 6, 6]
      - call: nn.conv2d_transpose([[[[1, 10]]]], [[[[1, 2], [3, 4]]]], strides=[2, 2])
        result: [[[[1, 2, 10, 20], [3, 4, 30, 40]]]]

  nn.conv3d_transpose:
    family: transposed_convolution
    doc: |
      Add a copy of the filters to the result for each element of a volume, scaled by it.

      This is the gradient of `nn.conv3d` with respect to its data.
    attrs: Conv3DTransposeAttrs
    kernel: Conv3dTranspose
    examples:
      - call: nn.conv3d_transpose(float32[n, 8, 4, 4, 4], float32[8, 2, 2, 2, 2], strides=[2, 2, 2])
        result: float32[n, 2, 8, 8, 8]
      - call: nn.conv3d_transpose([[[[[1, 2]]]]], [[[[[1]], [[10]]]]])
        result: [[[[[1, 2]], [[10, 20]]]]]
