groups:
  Corners:
    align_corners:
      type: bool
      default: false
      doc: Whether -1 and 1 are the centres of the outermost elements, or else their outer edges.

  Outside:
    padding_mode:
      type: enum
      choices:
        zeros: Zero.
        border: The nearest edge.
        reflection: The data, mirrored at -1 and 1 as often as needed.
      default: zeros
      doc: What lies outside the data.

attrs:
  GridSampleAttrs:
    doc: Options of onnx.GridSample.
    include: [Corners, Outside]
    fields:
      mode:
        type: enum
        choices:
          linear: Blend the two neighbours along each axis.
          nearest: Take the nearest element, or the even one of two.
          cubic: Blend the four neighbours along each axis.
        default: linear
        doc: How the data is read between its elements.

  GridSample16Attrs:
    doc: Options of onnx.GridSample before opset 20.
    include: [Corners, Outside]
    fields:
      mode:
        type: enum
        choices:
          bilinear: Blend two by two neighbours.
          nearest: Take the nearest element.
          bicubic: Blend four by four neighbours.
        default: bilinear
        doc: How the data is read between its elements.

  AffineGridAttrs:
    doc: Options of onnx.AffineGrid.
    include: [Corners]

functions: |
  def _sampled_type(X: Tensor, grid: Tensor) -> Tensor:
      batch, channels, *extents = require_min_rank("X", X, 3)
      images, *counts, coordinates = shape_at_rank("grid", grid, X.ndim)
      assert coordinates == len(extents), f"grid must have {len(extents)} coordinates, not {coordinates}"
      assert all(extent > 0 for extent in extents), "the spatial axes of X must not be empty"
      return Tensor([unify(batch, images, "the batch sizes"), channels] + counts, X.dtype)

ops:
  onnx.GridSample:
    doc: Read each image at the positions that a grid gives. An axis runs from -1 to 1.
    since: 16
    attrs: GridSampleAttrs
    inputs:
      X: {dtype: basic_22, doc: "`[batch, channels, ...]`."}
      grid: {dtype: floats_22, doc: "`[batch, ..., coordinates]`. The coordinates start with that of the last axis."}
    outputs:
      Y: {doc: "`[batch, channels, ...]`, with the spatial shape of `grid`."}
    rule: return _sampled_type(X, grid)
    kernel: GridSample
    earlier:
      16:
        until: 20
        attrs: GridSample16Attrs
        rule: |
          require_rank("X", X, 4)
          return _sampled_type(X, grid)
        body: |
          name = mode if mode == "nearest" else mode[2:]
          return ops.onnx.GridSample(X, grid, mode=name, padding_mode=padding_mode, align_corners=align_corners)
        downgrade: |
          if X.ndim != 4 or X.dtype == "bfloat16" or grid.dtype == "bfloat16":
              return None
          name = "nearest" if mode == "nearest" else "bi" + mode
          return ops.onnx.GridSample(X, grid, mode=name, padding_mode=padding_mode, align_corners=align_corners)
        examples:
          - call: onnx.GridSample([[[[2.0, 4.0]]]], [[[[0.0, 0.0], [1.0, 0.0]]]], mode="bilinear")
            result: [[[[3.0, 2.0]]]]
          - call: onnx.GridSample([[[[2.0, 4.0]]]], [[[[-0.5, 0.0]]]], mode="bicubic")
            result: [[[[2.0]]]]
    examples:
      - call: onnx.GridSample([[[[2.0, 4.0]]]], [[[[0.0, 0.0], [1.0, 0.0]]]], padding_mode="border")
        result: [[[[3.0, 4.0]]]]
      - call: onnx.GridSample(float32[n, c, h, w], float32[n, 3, 5, 2], mode="cubic")
        result: float32[n, c, 3, 5]
      - call: onnx.GridSample(float32[n, 2, 3, 4, 5], float32[n, 2, 2, k, 3], align_corners=True)
        result: float32[n, 2, 2, 2, k]

  onnx.AffineGrid:
    doc: Make a grid for `GridSample`, by applying affine maps to evenly spaced positions.
    since: 20
    attrs: AffineGridAttrs
    inputs:
      theta: {dtype: all_floats, doc: "`[batch, 2, 3]` for images, or `[batch, 3, 4]` for volumes."}
      size: {dtype: int64, doc: "The shape of the result of sampling, `[batch, channels, ...]`."}
    outputs:
      grid: {doc: "`[batch, ..., coordinates]`."}
    rule: |
      batch, rows, columns = shape_at_rank("theta", theta, 3)
      sizes = listed_in("size", size)
      if sizes is None:
          if not is_known(rows):
              return Tensor(None, theta.dtype)
          sizes = unknown_shape(rows + 2)
      assert len(sizes) in (4, 5), f"size must have 4 or 5 entries, not {len(sizes)}"
      images, channels, *counts = require_sizes("size", sizes)
      require_shape("theta", theta, [images, len(counts), len(counts) + 1])
      return Tensor([unify(batch, images)] + counts + [len(counts)], theta.dtype)
    kernel: AffineGrid
    examples:
      - call: onnx.AffineGrid([[[2.0, 0.0, 0.0], [0.0, 1.0, 5.0]]], int64([1, 1, 1, 2]))
        result: [[[[-1.0, 5.0], [1.0, 5.0]]]]
      - call: onnx.AffineGrid(float32[2, 3, 4], int64([2, 1, 2, 3, 4]), align_corners=True)
        result: float32[2, 2, 3, 4, 3]
