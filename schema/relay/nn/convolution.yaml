# A weight is read in the plain order (O, I, window...), or (I, O, window...) when transposed.

functions: |
  def weight_layout(rank: int, transposed: bool, grouped: bool) -> str:
      if transposed:
          return (["GIOW", "GIOHW", "GIODHW"] if grouped else ["IOW", "IOHW", "IODHW"])[rank - 1]
      if grouped:
          return ["GOIW", "GOIHW", "GOIDHW"][rank - 1]
      return "OIW" if rank == 1 else "OIHW" if rank == 2 else "OIDHW"

  def per_group(what: str, count: Dim, groups: int) -> Dim:
      assert count % groups == 0, f"{groups} groups do not divide {count} {what}"
      return count // groups

  def plain_weight(
      shape: list[Dim], kernel_layout: str, rank: int, groups: int, transposed: bool
  ) -> list[Dim]:
      if kernel_layout == weight_layout(rank, transposed, False) and len(shape) == rank + 2:
          return shape
      grouped = "G" in kernel_layout
      plain = relayout(shape, kernel_layout, weight_layout(rank, transposed, grouped))
      if not grouped:
          return plain
      assert plain[0] == groups, f"weight has {plain[0]} groups, but groups is {groups}"
      return [plain[1] * groups] + plain[2:]

  def stored_weight(
      plain: list[Dim], kernel_layout: str, groups: int, transposed: bool
  ) -> list[Dim]:
      grouped = "G" in kernel_layout
      shape = plain
      if grouped:
          shape = [groups, per_group("channels", plain[0], groups)] + plain[1:]
      return relayout(shape, weight_layout(len(plain) - 2, transposed, grouped), kernel_layout)

  def conv_weight_shape(
      image: list[Dim], kernel_layout: str, groups: int, channels: Dim, kernel_size: list[int]
  ) -> list[Dim]:
      plain = [channels, per_group("input channels", image[1], groups)] + kernel_size
      return stored_weight(plain, kernel_layout, groups, False)

  def kernel_window(plain: list[Dim], kernel_size: list[int] | None) -> list[Dim]:
      window = plain[2:]
      if kernel_size is None:
          return window
      assert all(actual == size for actual, size in zip(window, kernel_size)), (
          f"kernel_size is {kernel_size}, but the weight's window is {window}"
      )
      return [unify(actual, size) for actual, size in zip(window, kernel_size)]

  def output_channels(count: Dim, channels: Dim | None) -> Dim:
      if channels is None:
          return count
      assert channels == count, f"channels is {channels}, but the weight makes {count}"
      return unify(channels, count)

  def is_depthwise_form(plain: list[Dim], groups: int, channels: Dim | None) -> bool:
      if channels is None or groups == 1:
          return False
      return plain[0] == groups and channels == groups * plain[1]

  def conv_shape(
      image: list[Dim],
      weight: list[Dim],
      kernel_layout: str,
      groups: int,
      channels: Dim | None,
      kernel_size: list[int] | None,
      strides: list[int],
      dilation: list[int],
      padding: list[int],
  ) -> list[Dim]:
      plain = plain_weight(weight, kernel_layout, len(strides), groups, False)
      is_depthwise = is_depthwise_form(plain, groups, channels)
      if certainly(is_depthwise):
          plain = [plain[0] * plain[1], 1] + plain[2:]
      elif channels is not None and not certainly(not is_depthwise):
          # Named sizes leave it open which form the weight has.
          is_plain = image[1] == plain[1] * groups and plain[0] == channels
          assert is_plain or (is_depthwise and image[1] == groups), (
              f"data has {image[1]} channels, but weight takes {plain[1] * groups}"
          )
          plain = [channels, image[1] // groups] + plain[2:]
      assert image[1] == plain[1] * groups, (
          f"data has {image[1]} channels, but weight takes {plain[1] * groups}"
      )
      count = output_channels(plain[0], channels)
      assert count % groups == 0, f"{groups} groups do not divide {count} output channels"
      window = kernel_window(plain, kernel_size)
      return [image[0], count] + window_counts(image[2:], window, strides, dilation, padding, False)

groups:
  ConvWindow1D:
    strides: &strides
      type: list[int]
      length: 1
      min: 1
      default: [1]
      from_int: 1
      doc: Step between windows along each spatial axis.
    padding:
      type: list[int]
      length: [1, 2]
      min: 0
      default: [0, 0]
      from_int: 1
      doc: Zeros added around the data, as `[both ends]` or `[left, right]`.
    dilation: &dilation
      type: list[int]
      length: 1
      min: 1
      default: [1]
      from_int: 1
      doc: Step between the elements that one window reads, along each spatial axis.

  ConvWindow2D:
    strides: {<<: *strides, length: 2, default: [1, 1], from_int: 2}
    padding:
      type: list[int]
      length: [1, 2, 4]
      min: 0
      default: [0, 0]
      from_int: 1
      doc: >-
        Zeros added around the data, as `[every side]`, `[top and bottom, left and right]` or
        `[top, left, bottom, right]`.
    dilation: {<<: *dilation, length: 2, default: [1, 1], from_int: 2}

  ConvWindow3D:
    strides: {<<: *strides, length: 3, default: [1, 1, 1], from_int: 3}
    padding:
      type: list[int]
      length: [1, 3, 6]
      min: 0
      default: [0, 0, 0]
      from_int: 1
      doc: >-
        Zeros added around the data, as `[every side]`, one number per spatial axis, or
        `[front, top, left, back, bottom, right]`.
    dilation: {<<: *dilation, length: 3, default: [1, 1, 1], from_int: 3}

  ConvGroups:
    groups:
      type: int
      min: 1
      default: 1
      doc: >-
        Number of equal parts into which the input and output channels are split. Each part of the
        output sees only the matching part of the input.

  ConvChannels:
    channels:
      type: dim | None
      default: null
      doc: Number of output channels. Null reads it from the weight.

  ConvKernel1D:
    kernel_size: &kernel_size
      type: list[int] | None
      length: 1
      min: 1
      default: null
      from_int: 1
      doc: >-
        Size of the window along each spatial axis. Null reads it from the weight. Together with
        `channels` it gives an untyped weight its type.

  ConvKernel2D:
    kernel_size: {<<: *kernel_size, length: 2, from_int: 2}

  ConvKernel3D:
    kernel_size: {<<: *kernel_size, length: 3, from_int: 3}

  ConvLayouts1D:
    data_layout: &data_layout
      type: str
      default: NCW
      doc: >-
        Order of the data's axes: batch `N`, channels `C`, and the spatial axes among depth `D`,
        height `H` and width `W`. A suffix such as `16c` splits an axis into blocks.
    kernel_layout: &kernel_layout
      type: str
      default: OIW
      doc: >-
        Order of the weight's axes: output channels `O`, input channels of one group `I`, and the
        spatial axes. With an axis `G` for the groups, `O` counts one group's channels too.

  ConvLayouts2D:
    data_layout: {<<: *data_layout, default: NCHW}
    kernel_layout: {<<: *kernel_layout, default: OIHW}

  ConvLayouts3D:
    data_layout: {<<: *data_layout, default: NCDHW}
    kernel_layout: {<<: *kernel_layout, default: OIDHW}

  ConvResult:
    out_layout:
      type: str
      default: ""
      doc: Order of the result's axes. An empty string keeps the data's layout.
    out_dtype:
      type: dtype | None
      default: null
      doc: Element type of the result, to which both inputs are converted. Null keeps the data's.

attrs:
  Conv1DAttrs:
    doc: Options of a convolution over one spatial axis.
    include: [ConvWindow1D, ConvGroups, ConvChannels, ConvKernel1D, ConvLayouts1D, ConvResult]

  Conv2DAttrs:
    doc: Options of a convolution over two spatial axes.
    include: [ConvWindow2D, ConvGroups, ConvChannels, ConvKernel2D, ConvLayouts2D, ConvResult]

  Conv3DAttrs:
    doc: Options of a convolution over three spatial axes.
    include: [ConvWindow3D, ConvGroups, ConvChannels, ConvKernel3D, ConvLayouts3D, ConvResult]

families:
  convolution:
    inputs:
      data: {dtype: number, doc: "The batch to filter, in `data_layout`."}
      weight: {dtype: number, doc: "One filter per output channel, in `kernel_layout`."}
    support_level: 2
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      image = channels_first(data.shape, data_layout, len(strides))
      if not has_type(weight) and channels is not None and kernel_size is not None:
          filters = conv_weight_shape(image, kernel_layout, groups, channels, kernel_size)
          expect(weight, Tensor(filters, data.dtype))
      shape = conv_shape(
          image, weight.shape, kernel_layout, groups, channels, kernel_size,
          strides, dilation, padding,
      )
      layout = data_layout if out_layout == "" else out_layout
      return Tensor(from_channels_first(shape, layout), result_dtype(data, out_dtype))

ops:
  nn.conv1d:
    family: convolution
    doc: |
      Slide filters along a batch of sequences.

      Each result is the sum, over the input channels and the window, of data times weight. The
      filter is not flipped, so this is a cross-correlation.
    attrs: Conv1DAttrs
    kernel: Conv1d
    examples:
      - call: nn.conv1d(float32[n, 8, w], float32[16, 8, 3], strides=[2])
        result: float32[n, 16, (w - 1) // 2]
      - call: nn.conv1d([[[1.0, 2.0, 4.0, 8.0]]], [[[-1.0, 1.0]]])
        result: [[[1, 2, 4]]]

  nn.conv2d:
    family: convolution
    doc: |
      Slide filters over a batch of images.

      Each result is the sum, over the input channels of its group and the window, of data times
      weight. The filter is not flipped, so this is a cross-correlation.

      With as many `groups` as input channels the convolution is depthwise. If `channels` is given,
      its weight may then also have the input channels as `O` and the filters per channel as `I`.
    attrs: Conv2DAttrs
    kernel: Conv2d
    examples:
      - call: >-
          nn.conv2d(float32[n, 3, 224, 224], None, channels=64, kernel_size=[7, 7],
          strides=[2, 2], padding=[3, 3])
        result: float32[n, 64, 112, 112]
      - call: >-
          nn.conv2d(int8[1, h, w, 8], int8[3, 3, 8, 16], data_layout="NHWC", kernel_layout="HWIO",
          out_dtype="int32")
        result: int32[1, h - 2, w - 2, 16]
      - call: >-
          nn.conv2d(float32[1, 2, 8, 8, 16], float32[64, 32, 1, 1], data_layout="NCHW16c")
        result: float32[1, 4, 8, 8, 16]
      - call: nn.conv2d(float32[1, 4, 8, 8], float32[4, 2, 3, 3], groups=4, channels=8)
        result: float32[1, 8, 6, 6]
      - call: nn.conv2d(float32[1, 4, 8, 8], float32[c, 2, 3, 3], groups=4, channels=8)
        result: float32[1, 8, 6, 6]
      - call: nn.conv2d(float32[1, 3, 8, 8], float32[4, 2, 3, 3])
        error: data has 3 channels, but weight takes 2
      - call: nn.conv2d([[[[1, 2, 3], [4, 5, 6], [7, 8, 9]]]], [[[[1, 0], [0, 1]]]])
        result: [[[[6, 8], [12, 14]]]]

  nn.conv3d:
    family: convolution
    doc: Slide filters through a batch of volumes, as `nn.conv2d` does over images.
    attrs: Conv3DAttrs
    kernel: Conv3d
    examples:
      - call: nn.conv3d(float32[n, 4, 16, 32, 32], float32[8, 4, 1, 3, 3], padding=[0, 1, 1])
        result: float32[n, 8, 16, 32, 32]
      - call: nn.conv3d([[[[[1, 2]], [[3, 4]]]]], [[[[[1]], [[10]]]]])
        result: [[[[[31, 42]]]]]
