groups:
  Filters:
    group:
      type: int
      default: 1
      min: 1
      doc: Into how many independent groups the channels and the filters are divided.
    kernel_shape:
      type: list[int] | None
      default: null
      min: 1
      doc: The spatial shape of the filters. If given, it must be that of the weights.

functions: |
  def _filter_shape(name: str, weight: Tensor, kernel_shape: list[int] | None) -> list[Dim]:
      shape = require_min_rank(name, weight, 3)
      if kernel_shape is None or len(kernel_shape) == 0:
          return shape
      return require_shape(name, weight, shape[:2] + kernel_shape)

  def convolved_shape(
      data: Tensor,
      weight: Tensor,
      group: int,
      kernel_shape: list[int] | None,
      strides: list[int] | None,
      dilations: list[int] | None,
      pads: list[int] | None,
      auto_pad: str,
  ) -> list[Dim]:
      filters, depth, *sizes = _filter_shape("the weights", weight, kernel_shape)
      batch, channels, *extents = shape_at_rank("the data", data, weight.ndim)
      assert channels == depth * group, (
          f"the data has {channels} channels, but the weights take {depth} in each of {group} groups"
      )
      assert filters % group == 0, f"{filters} filters cannot be divided into {group} groups"
      return [batch, filters] + window_counts(extents, sizes, strides, dilations, pads, auto_pad)

attrs:
  ConvAttrs:
    doc: Options of the convolutions.
    include: [Filters, WindowSteps, Dilations, AutoPadding]

  ConvTransposeAttrs:
    doc: Options of onnx.ConvTranspose. The windows slide over its result, and padding crops it.
    include: [Filters, WindowSteps, Dilations, AutoPadding]
    fields:
      output_padding:
        type: list[int] | None
        default: null
        min: 0
        doc: How many more elements the result has at the end of each spatial axis.
      output_shape:
        type: list[int] | None
        default: null
        min: 0
        doc: |
          The spatial shape of the result, from which the padding then follows. An odd element is
          cropped at the start, or with `SAME_UPPER` at the end.

  DeformConvAttrs:
    doc: Options of onnx.DeformConv.
    include: [Filters, WindowSteps, Dilations]
    fields:
      offset_group:
        type: int
        default: 1
        min: 1
        doc: How many groups of channels have offsets of their own.

  Col2ImAttrs:
    doc: Options of onnx.Col2Im, which say how the blocks lie in the image.
    include: [WindowSteps, Dilations]

  CausalConvWithStateAttrs:
    doc: Options of onnx.CausalConvWithState.
    fields:
      activation:
        type: enum
        choices:
          none: Nothing.
          silu: "`x * sigmoid(x)`."
          swish: The same as `silu`.
        default: none
        doc: What is applied to the result.
      dilation: {type: int, default: 1, min: 1, since: 29, doc: The distance between a filter's taps.}

ops:
  onnx.Conv:
    doc: Slide filters over the spatial axes, and sum their products with what lies under them.
    attrs: ConvAttrs
    inputs:
      X: &data {dtype: floats_22, doc: "`[batch, channels, ...]`."}
      W: &weights {dtype: floats_22, doc: "`[filters, channels // group, ...]`."}
      B: &bias {dtype: floats_22, optional: true, doc: What to add to each channel of the result.}
    outputs: &filtered
      Y: {doc: "`[batch, filters, ...]`, with one element for each place of the window."}
    rule: |
      shape = convolved_shape(X, W, group, kernel_shape, strides, dilations, pads, auto_pad)
      require_type("B", B, [shape[1]], X.dtype)
      return Tensor(shape, require_dtype("W", W, X.dtype))
    kernel: Conv
    examples:
      - call: onnx.Conv([[[1.0, 2.0, 3.0]]], [[[1.0, -1.0]]], [10.0], pads=[1, 0])
        result: [[[9.0, 9.0, 9.0]]]
      - call: onnx.Conv([[[1.0, 2.0, 3.0]]], [[[1.0, 1.0]]], auto_pad="SAME_LOWER")
        result: [[[1.0, 3.0, 5.0]]]
      - call: onnx.Conv(float32[n, 3, h, w], float32[8, 3, 3, 3], strides=[2, 2], pads=[1, 1, 1, 1])
        result: float32[n, 8, (h + 1) // 2, (w + 1) // 2]
      - call: onnx.Conv(float32[n, 4, t], float32[6, 2, 3], float32[6], group=2, dilations=[2])
        result: float32[n, 6, t - 4]
      - call: onnx.Conv(float32[n, 2, h, w], float32[2, 2, 2, 3], strides=[1, 2], auto_pad="SAME_UPPER")
        result: float32[n, 2, h, (w + 1) // 2]
      - call: onnx.Conv(float32[1, 4, 9], float32[8, 3, 3])
        error: the data has 4 channels

  onnx.ConvTranspose:
    doc: |
      Add a copy of the filters, scaled by each element, to the result. This is the gradient of
      `Conv` with respect to its data, and is used to enlarge feature maps.
    attrs: ConvTransposeAttrs
    inputs:
      X: *data
      W: {dtype: floats_22, doc: "`[channels, result's channels // group, ...]`."}
      B: *bias
    outputs:
      Y: {doc: The sum of the copies.}
    rule: |
      depth, filters, *sizes = _filter_shape("W", W, kernel_shape)
      batch, channels, *counts = shape_at_rank("X", X, W.ndim)
      assert channels == depth, f"X has {channels} channels, but W takes {depth}"
      assert depth % group == 0, f"{depth} channels cannot be divided into {group} groups"
      require_type("B", B, [filters * group], X.dtype)
      sized = output_shape is not None and len(output_shape) > 0
      extents = covered_extents(counts, sizes, strides, dilations, None if sized else pads, auto_pad, output_padding)
      if output_shape is not None and sized:
          # Some exporters write the batch and the channels too.
          assert len(output_shape) in (len(sizes), W.ndim), (
              f"output_shape must have {len(sizes)} entries, not {len(output_shape)}"
          )
          extents = [size for size in output_shape[-len(sizes) :]]
      return Tensor([batch, filters * group] + extents, require_dtype("W", W, X.dtype))
    kernel: ConvTranspose
    examples:
      - call: onnx.ConvTranspose([[[1.0, 2.0]]], [[[1.0, 10.0]]], [0.5], strides=[2], output_padding=[1])
        result: [[[1.5, 10.5, 2.5, 20.5, 0.5]]]
      - call: onnx.ConvTranspose([[[1.0, 2.0]]], [[[1.0, 10.0]]], strides=[2], output_shape=[3])
        result: [[[10.0, 2.0, 20.0]]]
      - call: onnx.ConvTranspose(float32[n, 4, h, w], float32[4, 3, 4, 4], strides=[2, 2], pads=[1, 1, 1, 1], group=2)
        result: float32[n, 6, 2 * h, 2 * w]
      - call: onnx.ConvTranspose(float32[n, 2, t], float32[2, 2, 3], strides=[2], auto_pad="SAME_UPPER")
        result: float32[n, 2, 2 * t]

  onnx.DeformConv:
    doc: |
      Convolve with windows in which each element is moved by an offset of its own. The data is
      read with linear interpolation, and is zero outside.
    since: 19
    attrs: DeformConvAttrs
    inputs:
      X: *data
      W: *weights
      offset:
        dtype: floats_22
        doc: |
          Like the result, but with a channel for each group of offsets, element of a window and
          spatial axis.
      B: *bias
      mask:
        dtype: floats_22
        optional: true
        doc: Factors of what is read, with a channel for each group of offsets and element of a window.
    outputs: *filtered
    rule: |
      batch, filters, *counts = convolved_shape(X, W, group, kernel_shape, strides, dilations, pads, "NOTSET")
      assert W.shape[1] * group % offset_group == 0, (
          f"the channels cannot be divided into {offset_group} groups of offsets"
      )
      taps = offset_group * prod(W.shape[2:])
      require_type("offset", offset, [batch, taps * len(counts)] + counts, X.dtype)
      require_type("mask", mask, [batch, taps] + counts, X.dtype)
      require_type("B", B, [filters], X.dtype)
      return Tensor([batch, filters] + counts, require_dtype("W", W, X.dtype))
    kernel: DeformConv
    examples:
      - call: onnx.DeformConv([[[[2.0, 4.0]]]], [[[[1.0]]]], [[[[0.0, 0.0]], [[-0.5, -0.5]]]], [10.0])
        result: [[[[11.0, 13.0]]]]
      - call: onnx.DeformConv(float32[n, 2, 4, 5], float32[3, 2, 2, 2], float32[n, 8, 3, 4], None, float32[n, 4, 3, 4])
        result: float32[n, 3, 3, 4]

  onnx.Col2Im:
    doc: Put blocks that were cut from an image back in their places, and add them where they overlap.
    since: 18
    attrs: Col2ImAttrs
    inputs:
      input: {dtype: basic_13, doc: "`[batch, channels * elements of a block, blocks]`."}
      image_shape: {dtype: int64, doc: The spatial shape of the result.}
      block_shape: {dtype: int64, doc: "The spatial shape of a block, without its dilation."}
    outputs:
      output: {doc: "`[batch, channels, ...]`."}
    rule: |
      batch, rows, blocks = shape_at_rank("input", input, 3)
      extents = listed_in("image_shape", image_shape)
      if extents is None:
          return Tensor(None, input.dtype)
      assert len(extents) >= 1, "image_shape must not be empty"
      shape_at_rank("block_shape", block_shape, 1)
      sizes = counted_dims_in("block_shape", block_shape, len(extents))
      counts = window_counts(require_sizes("image_shape", extents), sizes, strides, dilations, pads)
      assert blocks == prod(counts), f"input has {blocks} blocks, but the image has {prod(counts)}"
      assert rows % prod(sizes) == 0, f"blocks of {prod(sizes)} elements do not fill {rows} rows"
      return Tensor([batch, rows // prod(sizes)] + extents, input.dtype)
    kernel: Col2Im
    examples:
      - call: onnx.Col2Im([[[1.0, 2.0], [10.0, 20.0]]], int64([1, 3]), int64([1, 2]))
        result: [[[[1.0, 12.0, 20.0]]]]
      - call: onnx.Col2Im(float32[n, 12, 4], int64([4, 4]), int64([2, 2]), strides=[2, 2])
        result: float32[n, 3, 4, 4]

  onnx.CausalConvWithState:
    doc: |
      Filter each channel of a sequence by its own past, so that the sequence can be given in
      pieces.
    since: 27
    attrs: CausalConvWithStateAttrs
    inputs:
      input: {dtype: short_floats, doc: "`[batch, channels, length]`."}
      weight: {dtype: short_floats, doc: "`[channels, 1, taps]`."}
      bias: {dtype: short_floats, optional: true, doc: What to add to each channel.}
      past_state:
        dtype: short_floats
        optional: true
        doc: The `(taps - 1) * dilation` steps before `input`. The default is zeros.
    outputs:
      output: {doc: "The filtered steps, in the shape of `input`."}
      present_state: {doc: The `past_state` of the next piece.}
    rule: |
      batch, channels, length = shape_at_rank("input", input, 3)
      taps = shape_at_rank("weight", weight, 3)[2]
      assert taps >= 1, "weight must have at least one tap"
      state = [batch, channels, (taps - 1) * dilation]
      require_type("weight", weight, [channels, 1, taps], input.dtype)
      require_type("bias", bias, [channels], input.dtype)
      require_type("past_state", past_state, state, input.dtype)
      return Tensor([batch, channels, length], input.dtype), Tensor(state, input.dtype)
    body: |
      channels, history = known(weight.shape[0]), (known(weight.shape[2]) - 1) * dilation
      if past_state is None:
          steps = ops.onnx.Pad(input, int64s([0, 0, history, 0, 0, 0]))
      else:
          steps = ops.onnx.Concat([past_state, input], axis=2)
      state = slice_last_axis(steps, -history, 2**62 if history > 0 else 0)
      if certainly(prod(input.shape) == 0):
          return input, state
      wide = working_dtype(input.dtype)
      offsets = None if bias is None else in_dtype(bias, wide)
      sums = ops.onnx.Conv(in_dtype(steps, wide), in_dtype(weight, wide), offsets, group=channels, dilations=[dilation])
      if activation != "none":
          sums = ops.onnx.Mul(sums, ops.onnx.Sigmoid(sums))
      return in_dtype(sums, input.dtype), state
    examples:
      - call: onnx.CausalConvWithState([[[1.0, 2.0]]], [[[10.0, 1.0]]], None, [[[5.0]]])
        result: ([[[51.0, 12.0]]], [[[2.0]]])
      - call: onnx.CausalConvWithState(float32[n, 4, t], float32[4, 1, 3], float32[4], activation="silu", dilation=2)
        result: (float32[n, 4, t], float32[n, 4, 4])
