groups:
  CropSize:
    crop_size:
      type: list[int] | None
      length: 2
      min: 1
      default: null
      from_int: 2
      doc: Height and width of each crop in the result. It must be given.

  CropMethod:
    method:
      type: enum
      choices:
        bilinear: Interpolate between 2 by 2 pixels.
        nearest_neighbor: Copy the nearest pixel.
      default: bilinear
      doc: How values between pixels are found.

attrs:
  CropAndResizeAttrs:
    doc: Options of image.crop_and_resize.
    include: [CropSize, ImageLayout2D, CropMethod, Extrapolation]

  AffineGridAttrs:
    doc: Options of image.affine_grid.
    fields:
      target_shape:
        type: list[int]
        length: 2
        min: 2
        from_int: 2
        doc: Height and width of the grid.

  GridSampleAttrs:
    doc: Options of image.grid_sample.
    fields:
      method:
        type: enum
        choices:
          bilinear: Interpolate between 2 elements along each axis.
          nearest: Copy the nearest element, and the even one on a tie.
          bicubic: Interpolate between 4 elements along each axis.
        default: bilinear
        doc: How values between elements are found.
      layout:
        type: str
        default: NCHW
        doc: Order of the axes of the data and the result. A volume needs one such as `NCDHW`.
      padding_mode:
        type: enum
        choices:
          zeros: Zero.
          border: The nearest element of the edge.
          reflection: The data, mirrored at its edges.
        default: zeros
        doc: What lies outside the data.
      align_corners:
        type: bool
        default: true
        doc: Whether -1 and 1 are the centres of the first and last elements, or their outer edges.

ops:
  image.crop_and_resize:
    doc: |
      Cut boxes out of a batch of images, and resize each to the same size.

      A box whose end lies before its start is flipped. An index outside the batch is an error.
    attrs: CropAndResizeAttrs
    inputs:
      data: {dtype: number, doc: "The images, in `layout`."}
      boxes:
        dtype: float
        doc: A row `[top, left, bottom, right]` per box, with 0 the first pixel and 1 the last.
      box_indices: {dtype: integer, doc: The image from which each box is cut.}
    support_level: 5
    traits: {TOpPattern: injective}
    rule: |
      assert crop_size is not None, "crop_size is required"
      count, corners = require_rank("boxes", boxes, 2)
      assert corners == 4, f"a box must have 4 coordinates, not {corners}"
      expect(box_indices, Tensor([count], box_indices.dtype))
      image = channels_first(resized_shape(data.shape, layout, crop_size), layout, 2)
      shape = from_channels_first(replace_dim(image, 0, count), layout)
      return Tensor(shape, result_dtype(data, out_dtype))
    kernel: CropAndResize
    examples:
      - call: >-
          image.crop_and_resize(float32[2, 256, 50, 50], float32[k, 4], int32[k],
          crop_size=[14, 14])
        result: float32[k, 256, 14, 14]
      - call: >-
          image.crop_and_resize([[[[0.0, 2.0], [4.0, 6.0]]]], [[1.0, 0.5, 1.0, 1.5]], [0],
          crop_size=[1, 3], extrapolation_value=-1)
        result: [[[[5, 6, -1]]]]

  image.affine_grid:
    doc: |
      Make the grid with which `image.grid_sample` applies affine maps to images.

      Each matrix is applied to `(x, y, 1)`, where `x` and `y` run evenly from -1 to 1.
    attrs: AffineGridAttrs
    inputs:
      data: {dtype: float, doc: "The matrices, as `[batch, 2, 3]`."}
    support_level: 5
    traits: {TOpPattern: injective}
    rule: |
      batch, rows, columns = require_rank("data", data, 3)
      assert rows == 2 and columns == 3, f"the matrices must be 2 by 3, not {rows} by {columns}"
      return Tensor([batch, 2] + target_shape, data.dtype)
    kernel: AffineGrid
    examples:
      - call: image.affine_grid(float32[n, 2, 3], target_shape=[16, 32])
        result: float32[n, 2, 16, 32]
      - call: image.affine_grid([[[1.0, 0.0, 0.5], [0.0, 2.0, 0.0]]], target_shape=[2, 2])
        result: [[[[-0.5, 1.5], [-0.5, 1.5]], [[-2, -2], [2, 2]]]]

  image.grid_sample:
    doc: |
      Read an image or a volume at the positions that a grid lists.

      Coordinates run from -1 to 1 across the data. A coordinate that is not finite gives NaN.
    attrs: GridSampleAttrs
    inputs:
      data: {dtype: float, doc: "The images or volumes, in `layout`."}
      grid:
        dtype: float
        doc: >-
          The positions, as `[batch, 2, height, width]` with `x` before `y`, or for volumes as
          `[batch, 3, depth, height, width]` with `z` last.
    support_level: 5
    traits: {TOpPattern: injective}
    rule: |
      assert grid.ndim in [4, 5], f"grid must have rank 4 or 5, not {grid.ndim}"
      rank = grid.ndim - 2
      assert grid.shape[1] == rank, f"grid must hold {rank} coordinates, not {grid.shape[1]}"
      image = channels_first(resized_shape(data.shape, layout, grid.shape[2:]), layout, rank)
      assert image[0] == grid.shape[0], (
          f"data has a batch of {image[0]}, but grid has one of {grid.shape[0]}"
      )
      return Tensor(from_channels_first(image, layout), data.dtype)
    kernel: GridSample
    examples:
      - call: image.grid_sample(float32[n, 3, 32, 32], float32[n, 2, h, w])
        result: float32[n, 3, h, w]
      - call: image.grid_sample(float32[1, 3, 8, 8, 8], float32[1, 3, 2, 4, 4], layout="NCDHW")
        result: float32[1, 3, 2, 4, 4]
      - call: >-
          image.grid_sample([[[[1.0, 2.0], [3.0, 4.0]]]], [[[[0.0, 1.0, 5.0]], [[0.0, -1.0, 0.0]]]])
        result: [[[[2.5, 2, 0]]]]
