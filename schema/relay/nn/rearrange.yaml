functions: |
  def block_margins(
      data: Tensor, block_shape: list[int], name: str, pairs: list[list[int]]
  ) -> list[int]:
      assert data.ndim > len(block_shape), (
          f"data must have a batch axis and {len(block_shape)} more, but has rank {data.ndim}"
      )
      assert len(pairs) == len(block_shape) and all(len(pair) == 2 for pair in pairs), (
          f"{name} must have a pair for each of the {len(block_shape)} entries of block_shape"
      )
      return [sum(pair) for pair in pairs]

  def whole_blocks(what: str, count: Dim, block: int) -> Dim:
      assert count % block == 0, f"{what} is {count}, which does not divide into blocks of {block}"
      return count // block

groups:
  BlockShape:
    block_shape:
      type: list[int]
      min: 1
      default: [1, 1]
      doc: Size of a block along each spatial axis. Those axes follow the batch axis.

attrs:
  SubPixelAttrs:
    doc: Options of the ops that trade channels for pixels.
    fields:
      block_size: {type: int, min: 1, default: 1, doc: Side of the square blocks of pixels.}
      layout: {type: str, default: NCHW, doc: Order of the axes of the data and the result.}
      mode:
        type: enum
        choices:
          DCR: Channels are ordered by the pixel's row, its column, then the result's channel.
          CRD: Channels are ordered by the result's channel, the pixel's row, then its column.
          CDR: Another spelling of `CRD`.
          "": No order, which is what Relay stores for `nn.space_to_depth`.
        default: DCR
        doc: Which channel goes to which pixel of a block.

  SpaceToBatchNDAttrs:
    doc: Options of nn.space_to_batch_nd.
    include: [BlockShape]
    fields:
      paddings:
        type: list[list[int]]
        min: 0
        doc: For each spatial axis, how many elements to add before and after it first.
      pad_value: {type: float, default: 0.0, doc: The value of the added elements.}

  BatchToSpaceNDAttrs:
    doc: Options of nn.batch_to_space_nd.
    include: [BlockShape]
    fields:
      crops:
        type: list[list[int]]
        min: 0
        doc: For each spatial axis of the result, how many elements to cut from its start and end.

  FIFOBufferAttrs:
    doc: Options of nn.fifo_buffer.
    fields:
      axis: {type: int, default: 0, doc: The axis along which the buffer moves.}

ops:
  nn.batch_flatten:
    doc: Merge every axis but the first into one.
    inputs:
      data: {doc: A batch of tensors.}
    support_level: 2
    traits: {TOpPattern: injective}
    rule: |
      assert data.ndim >= 1, "data must not be a scalar"
      return Tensor([data.shape[0], prod(data.shape[1:])], data.dtype)
    kernel: BatchFlatten
    examples:
      - call: nn.batch_flatten(float32[n, 3, h, w])
        result: float32[n, 3 * h * w]
      - call: nn.batch_flatten([[[1, 2], [3, 4]]])
        result: [[1, 2, 3, 4]]

  nn.depth_to_space:
    doc: Spread the channels of each pixel over a square block of pixels (pixel shuffle).
    attrs: SubPixelAttrs
    inputs:
      data: {doc: "A batch of images, whose channels divide by `block_size` squared."}
    support_level: 5
    traits: {TOpPattern: injective}
    rule: |
      assert mode != "", "mode must be DCR or CRD"
      n, c, h, w = channels_first(data.shape, layout, 2)
      depth = whole_blocks("the number of channels", c, block_size * block_size)
      shape = [n, depth, h * block_size, w * block_size]
      return Tensor(from_channels_first(shape, layout), data.dtype)
    kernel: DepthToSpace
    examples:
      - call: nn.depth_to_space(float32[n, 12, h, w], block_size=2)
        result: float32[n, 3, 2 * h, 2 * w]
      - call: nn.depth_to_space(float32[1, 3, 2, 2], block_size=2)
        error: does not divide into blocks of 4
      - call: nn.depth_to_space([[[[1]], [[2]], [[3]], [[4]]]], block_size=2)
        result: [[[[1, 2], [3, 4]]]]

  nn.space_to_depth:
    doc: Fold square blocks of pixels into channels. It undoes `nn.depth_to_space` in mode `DCR`.
    attrs: SubPixelAttrs
    unused: [mode]
    inputs:
      data: {doc: "A batch of images, whose height and width divide by `block_size`."}
    support_level: 5
    traits: {TOpPattern: injective}
    rule: |
      n, c, h, w = channels_first(data.shape, layout, 2)
      rows = whole_blocks("the height", h, block_size)
      columns = whole_blocks("the width", w, block_size)
      shape = [n, c * block_size * block_size, rows, columns]
      return Tensor(from_channels_first(shape, layout), data.dtype)
    kernel: SpaceToDepth
    examples:
      - call: nn.space_to_depth(float32[n, 2 * h, 2 * w, 3], block_size=2, layout="NHWC")
        result: float32[n, h, w, 12]
      - call: nn.space_to_depth([[[[1, 2], [3, 4]]]], block_size=2)
        result: [[[[1]], [[2]], [[3]], [[4]]]]

  nn.space_to_batch_nd:
    doc: |
      Pad the spatial axes, cut them into blocks, and make a batch for each position in a block.

      The new batches follow each other in the order of those positions. A plain convolution
      between this op and `nn.batch_to_space_nd` acts as a dilated one.
    attrs: SpaceToBatchNDAttrs
    inputs:
      data: {doc: "A tensor of shape `[batch, spatial..., rest...]`."}
    support_level: 5
    traits: {TOpPattern: injective}
    rule: |
      shape = data.shape
      for i, added in enumerate(block_margins(data, block_shape, "paddings", paddings)):
          shape[1 + i] = whole_blocks("a padded axis", shape[1 + i] + added, block_shape[i])
      shape[0] *= prod(block_shape)
      return Tensor(shape, data.dtype)
    kernel: SpaceToBatchNd
    examples:
      - call: >-
          nn.space_to_batch_nd(float32[n, 4, 5, 3], block_shape=[2, 2], paddings=[[0, 0], [0, 1]])
        result: float32[4 * n, 2, 3, 3]
      - call: nn.space_to_batch_nd([[1, 2, 3, 4, 5]], block_shape=[2], paddings=[[0, 1]])
        result: [[1, 3, 5], [2, 4, 0]]

  nn.batch_to_space_nd:
    doc: Interleave batches into spatial blocks, and crop. It undoes `nn.space_to_batch_nd`.
    attrs: BatchToSpaceNDAttrs
    inputs:
      data: {doc: "A tensor of shape `[batch, spatial..., rest...]`."}
    support_level: 5
    traits: {TOpPattern: injective}
    rule: |
      shape = data.shape
      for i, cut in enumerate(block_margins(data, block_shape, "crops", crops)):
          extent = shape[1 + i] * block_shape[i]
          assert extent >= cut, f"crops cut {cut} from an axis of only {extent}"
          shape[1 + i] = extent - cut
      shape[0] = whole_blocks("the batch size", shape[0], prod(block_shape))
      return Tensor(shape, data.dtype)
    kernel: BatchToSpaceNd
    examples:
      - call: >-
          nn.batch_to_space_nd(float32[4 * n, 2, 3, 3], block_shape=[2, 2], crops=[[0, 0], [0, 1]])
        result: float32[n, 4, 5, 3]
      - call: nn.batch_to_space_nd([[1, 3, 5], [2, 4, 0]], block_shape=[2], crops=[[0, 1]])
        result: [[1, 2, 3, 4, 5]]

  nn.fifo_buffer:
    doc: |
      Push data onto the end of a buffer, and drop as much from its start.

      A streaming model keeps its most recent frames this way.
    attrs: FIFOBufferAttrs
    inputs:
      data: {doc: "The new elements, shaped like `buffer` but no longer along `axis`."}
      buffer: {doc: "The elements so far, oldest first."}
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      along = wrap_axis(axis, buffer.ndim)
      pushed = require_rank("data", data, buffer.ndim)[along]
      assert pushed <= buffer.shape[along], (
          f"{pushed} elements do not fit in a buffer of {buffer.shape[along]}"
      )
      expect(data, Tensor(replace_dim(buffer.shape, along, pushed), buffer.dtype))
      return buffer
    body: |
      along = wrap_axis(axis, buffer.ndim)
      joined = ops.concatenate([buffer, data], axis=along)
      first, last = data.shape[along], joined.shape[along]
      return ops.strided_slice(joined, begin=[first], end=[last], strides=[1], axes=[along])
    examples:
      - call: nn.fifo_buffer(float32[n, 2, 40], float32[n, 16, 40], axis=1)
        result: float32[n, 16, 40]
      - call: nn.fifo_buffer(float32[5], float32[4])
        error: 5 elements do not fit in a buffer of 4
      - call: nn.fifo_buffer([8, 9], [1, 2, 3, 4, 5])
        result: [3, 4, 5, 8, 9]
