# Ops that reorder or repeat elements.

functions: |
  def permutation(perm: list[int] | None, ndim: int) -> list[int]:
      if perm is None:
          return list(reversed(range(ndim)))
      assert sorted(perm) == list(range(ndim)), (
          f"perm {perm} does not order the axes of rank {ndim}"
      )
      return perm

groups:
  Blocks:
    blocksize: {type: int, min: 1, doc: The height and width of a block.}

attrs:
  TransposeAttrs:
    doc: Options of onnx.Transpose.
    fields:
      perm:
        type: list[int] | None
        min: 0
        default: null
        doc: For each axis of the result, which axis of `data` it is. By default they are reversed.

  DepthToSpaceAttrs:
    doc: Options of onnx.DepthToSpace.
    include: [Blocks]
    fields:
      mode: &block_order
        type: enum
        choices:
          DCR: The place within the block varies slowest.
          CRD: The place within the block varies fastest.
        default: DCR
        since: 11
        doc: The order of the channels that hold a block.

  SpaceToDepthAttrs:
    doc: Options of onnx.SpaceToDepth.
    include: [Blocks]
    fields:
      mode: {<<: *block_order, since: 28}

  ReverseSequenceAttrs:
    doc: Options of onnx.ReverseSequence.
    fields:
      batch_axis: {type: int, min: 0, max: 1, default: 1, doc: The axis that tells sequences apart.}
      time_axis: {type: int, min: 0, max: 1, default: 0, doc: The axis along which each runs.}
    check: |
      assert batch_axis != time_axis, "batch_axis and time_axis must differ"

ops:
  onnx.Transpose:
    doc: Reorder the axes.
    attrs: TransposeAttrs
    inputs:
      data: {dtype: movable_21, doc: The tensor to transpose.}
    outputs:
      transposed: {doc: The tensor with its axes in the new order.}
    rule: |
      if perm is not None and not has_rank(data):
          return Tensor(unknown_shape(len(permutation(perm, len(perm)))), data.dtype)
      return Tensor([data.shape[axis] for axis in permutation(perm, data.ndim)], data.dtype)
    elements: |
      found = real_elements(data)
      if found is None:
          return None
      strides = dense_strides(known(data.shape))
      moved = [strides[axis] for axis in permutation(perm, data.ndim)]
      return [found[at] for at in view_positions(known(result.shape), moved)]
    kernel: Transpose
    examples:
      - call: onnx.Transpose([[1, 2, 3], [4, 5, 6]])
        result: [[1, 4], [2, 5], [3, 6]]
      - call: onnx.Transpose(float32[b, s, 4, 8], perm=[0, 2, 1, 3])
        result: float32[b, 4, s, 8]
      - call: onnx.Transpose(float32[2, 3], perm=[0, 0])
        error: does not order the axes

  onnx.Expand:
    doc: Broadcast a tensor against a shape. Where that shape has a 1, the tensor keeps its size.
    since: 8
    inputs:
      input: {dtype: basic_13, doc: The tensor to repeat.}
      shape: {dtype: int64, doc: The sizes to broadcast against.}
    outputs:
      output: {doc: The tensor in the shape to which both broadcast.}
    rule: |
      sizes = listed_in("shape", shape)
      if sizes is None:
          return Tensor(None, input.dtype)
      return Tensor(broadcast(input.shape, require_sizes("shape", sizes)), input.dtype)
    elements: |
      found = real_elements(input)
      return None if found is None else stretch(found, input, result)
    kernel: Expand
    examples:
      - call: onnx.Expand([[1], [2]], int64([1, 3]))
        result: [[1, 1, 1], [2, 2, 2]]
      - call: onnx.Expand(float32[n, 1], int64([2, 1, 4]))
        result: float32[2, n, 4]

  onnx.Tile:
    doc: Lay copies of a tensor side by side along each axis.
    inputs:
      input: {dtype: basic_13, doc: The tensor to repeat.}
      repeats: {dtype: int64, doc: The number of copies along each axis.}
    outputs:
      output: {doc: The copies.}
    rule: |
      require_vector("repeats", repeats)
      counts = require_sizes("repeats", counted_dims_in("repeats", repeats, input.ndim))
      return Tensor([size * count for size, count in zip(input.shape, counts)], input.dtype)
    elements: |
      found, counts = real_elements(input), value(repeats)
      if found is None or counts is None:
          return None
      shape = known(input.shape)
      sizes = [size for count, extent in zip(counts, shape) for size in [count, extent]]
      strides = [stride for step in dense_strides(shape) for stride in [0, step]]
      return [found[at] for at in view_positions(sizes, strides)]
    kernel: Tile
    examples:
      - call: onnx.Tile([[1, 2]], int64([2, 2]))
        result: [[1, 2, 1, 2], [1, 2, 1, 2]]
      - call: onnx.Tile(float32[n, 3], int64([4, 1]))
        result: float32[4 * n, 3]

  onnx.DepthToSpace:
    doc: Spread groups of channels out into square blocks of pixels.
    attrs: DepthToSpaceAttrs
    inputs:
      input: {dtype: basic_13, doc: "`[batch, channels, height, width]`."}
    outputs:
      output: {doc: Larger images with fewer channels.}
    rule: |
      batch, channels, height, width = require_rank("input", input, 4)
      area = blocksize * blocksize
      assert channels % area == 0, f"{channels} channels do not fill blocks of {area}"
      return Tensor([batch, channels // area, height * blocksize, width * blocksize], input.dtype)
    kernel: DepthToSpace
    examples:
      - call: onnx.DepthToSpace([[[[1]], [[2]], [[3]], [[4]]]], blocksize=2)
        result: [[[[1, 2], [3, 4]]]]
      - call: onnx.DepthToSpace(float32[n, 12, h, w], blocksize=2, mode="CRD")
        result: float32[n, 3, 2 * h, 2 * w]

  onnx.SpaceToDepth:
    doc: Fold square blocks of pixels into channels, which undoes onnx.DepthToSpace.
    attrs: SpaceToDepthAttrs
    inputs:
      input: {dtype: basic_13, doc: "`[batch, channels, height, width]`."}
    outputs:
      output: {doc: Smaller images with more channels.}
    rule: |
      batch, channels, height, width = require_rank("input", input, 4)
      for size in [height, width]:
          assert size % blocksize == 0, f"blocks of {blocksize} do not fill {size} pixels"
      return Tensor(
          [batch, channels * blocksize * blocksize, height // blocksize, width // blocksize],
          input.dtype,
      )
    kernel: SpaceToDepth
    examples:
      - call: onnx.SpaceToDepth([[[[1, 2], [3, 4]]]], blocksize=2)
        result: [[[[1]], [[2]], [[3]], [[4]]]]
      - call: onnx.SpaceToDepth(float32[n, 3, 2 * h, 4], blocksize=2)
        result: float32[n, 12, h, 2]

  onnx.ReverseSequence:
    doc: Reverse the start of each sequence of a batch, and leave the padding after it in place.
    since: 10
    attrs: ReverseSequenceAttrs
    inputs:
      input: {dtype: basic_28, doc: "The sequences, of rank 2 or more."}
      sequence_lens: {dtype: int64, doc: How many steps of each to reverse.}
    outputs:
      Y: {doc: "The result, of the same type."}
    rule: |
      batch = require_min_rank("input", input, 2)[batch_axis]
      unify(
          batch,
          require_rank("sequence_lens", sequence_lens, 1)[0],
          "the numbers of sequences and lengths",
      )
      return input
    body: |
      shape, zero, one = ops.onnx.Shape(input), const(0, "int64"), const(1, "int64")
      step, item = [
          ops.onnx.Unsqueeze(
              ops.onnx.Range(zero, ops.onnx.Gather(shape, const(axis, "int64")), one),
              int64s([1 - axis, 2]),
          )
          for axis in [time_axis, batch_axis]
      ]
      length = ops.onnx.Unsqueeze(sequence_lens, int64s([time_axis, 2]))
      source = ops.onnx.Where(
          ops.onnx.Less(step, length), ops.onnx.Sub(ops.onnx.Sub(length, one), step), step
      )
      item = ops.onnx.Expand(item, ops.onnx.Shape(source))
      pair = [source, item] if time_axis == 0 else [item, source]
      return ops.onnx.GatherND(input, ops.onnx.Concat(pair, axis=2))
    examples:
      - call: onnx.ReverseSequence([[1, 2, 3], [4, 5, 6]], int64([2, 3]), batch_axis=0, time_axis=1)
        result: [[2, 1, 3], [6, 5, 4]]
