functions: |
  def resized_shape(shape: list[Dim], layout: str, size: list[Dim]) -> list[Dim]:
      extents = spatial_extents(shape, layout, len(size))
      assert all(extent >= 1 for extent in extents), f"there is nothing to sample in {extents}"
      return with_extents(shape, layout, size)

groups:
  ResizeTarget1D:
    size: &size
      type: list[int] | None
      length: 1
      min: 1
      default: null
      from_int: 1
      doc: Size of each spatial axis of the result. It must be given.
    roi: &roi
      type: list[float] | None
      length: 2
      default: null
      doc: >-
        The region that `tf_crop_and_resize` reads: its start on each spatial axis, then its end on
        each, where 0 is the first element and 1 the last. Null means everything.

  # Relay stores empty lists for dyn.image.resize2d.
  ResizeTarget2D:
    size: {<<: *size, length: [0, 2], from_int: 2}
    roi: {<<: *roi, length: [0, 4]}

  ResizeTarget3D:
    size: {<<: *size, length: 3, from_int: 3}
    roi: {<<: *roi, length: 6}

  Interpolation:
    method:
      type: enum
      choices:
        nearest_neighbor: Copy the element that `rounding_method` picks.
        linear: Interpolate between 2 elements along each axis.
        cubic: Interpolate between 4 elements along each axis.
      default: linear
      doc: How values between elements are found.
    coordinate_transformation_mode:
      type: enum
      choices:
        half_pixel: At `(i + 0.5) * n / m - 0.5`, so that the outer edges coincide.
        align_corners: At `i * (n - 1) / (m - 1)`, so that the first and last elements coincide.
        asymmetric: At `i * n / m`.
        pytorch_half_pixel: As `half_pixel`, but at 0 if `m` is 1.
        tf_half_pixel_for_nn: At `(i + 0.5) * n / m`.
        tf_crop_and_resize: Evenly from the start of `roi` to its end, or in its middle if `m` is 1.
      default: half_pixel
      doc: Where element `i` of a result of `m` elements lies on an axis of `n`.
    rounding_method:
      type: enum
      choices:
        round: The nearest, and away from zero on a tie.
        round_prefer_floor: The nearest, and the lower on a tie.
        round_prefer_ceil: The nearest, and the higher on a tie.
        floor: The one at or below the position.
        ceil: The one at or above the position.
        "": As `round` with `align_corners`, and otherwise as `floor`.
      default: round
      doc: Which element `nearest_neighbor` picks.
    cubic_alpha:
      type: float
      default: -0.5
      doc: Coefficient of the cubic kernel. TensorFlow uses -0.5, and PyTorch -0.75.
    cubic_exclude:
      type: int
      min: 0
      max: 1
      default: 0
      doc: 1 leaves positions outside the data out of a cubic, and 0 reads the edge for them.

  Extrapolation:
    extrapolation_value:
      type: float
      default: 0.0
      doc: The result where a cropped region reaches outside the data.
    out_dtype:
      type: dtype | None
      default: null
      doc: Element type of the result. Null keeps the data's. An integer is rounded toward zero.

attrs:
  Resize1DAttrs:
    doc: Options of resizing a sequence.
    include: [ResizeTarget1D, ImageLayout1D, Interpolation, Extrapolation]

  Resize2DAttrs:
    doc: Options of resizing an image.
    include: [ResizeTarget2D, ImageLayout2D, Interpolation, Extrapolation]

  Resize3DAttrs:
    doc: Options of resizing a volume.
    former_names: [Resize3dAttrs]
    include: [ResizeTarget3D, ImageLayout3D, Interpolation, Extrapolation]

families:
  resize:
    inputs:
      data: &data {dtype: number, doc: "The batch to resize, in `layout`."}
    support_level: 5
    traits: {TOpPattern: injective}
    rule: |
      assert size is not None and len(size) > 0, "size is required"
      return Tensor(resized_shape(data.shape, layout, size), result_dtype(data, out_dtype))

ops:
  image.resize1d:
    family: resize
    doc: Resample a sequence to a given width, as `image.resize2d` does an image.
    attrs: Resize1DAttrs
    kernel: Resize1d
    examples:
      - call: image.resize1d(float32[n, w, 8], size=[100], layout="NWC")
        result: float32[n, 100, 8]
      - call: image.resize1d([[[0.0, 4.0]]], size=[4])
        result: [[[0, 1, 3, 4]]]
      - call: >-
          image.resize1d([[[0.0, 4.0]]], size=[5], coordinate_transformation_mode="align_corners")
        result: [[[0, 1, 2, 3, 4]]]

  image.resize2d:
    family: resize
    doc: |
      Resample an image to a given height and width, with the options of ONNX's `Resize`.

      Positions past an edge read that edge. Shrinking applies no filter against aliasing.
    attrs: Resize2DAttrs
    kernel: Resize2d
    examples:
      - call: image.resize2d(uint8[n, 3, h, w], size=[224, 224], out_dtype="float32")
        result: float32[n, 3, 224, 224]
      - call: image.resize2d(float32[1, 3, 8, 8])
        error: size is required
      - call: >-
          image.resize2d([[[[0.0, 2.0], [4.0, 6.0]]]], size=[3, 3],
          coordinate_transformation_mode="align_corners")
        result: [[[[0, 1, 2], [2, 3, 4], [4, 5, 6]]]]

  image.resize3d:
    family: resize
    doc: Resample a volume to a given depth, height and width, as `image.resize2d` does an image.
    attrs: Resize3DAttrs
    kernel: Resize3d
    examples:
      - call: image.resize3d(float32[n, 1, d, h, w], size=[32, 64, 64], method="cubic")
        result: float32[n, 1, 32, 64, 64]
      - call: image.resize3d([[[[[1, 2]]]]], size=[2, 1, 4], method="nearest_neighbor")
        result: [[[[[1, 1, 2, 2]], [[1, 1, 2, 2]]]]]

  dyn.image.resize2d:
    doc: Resample an image as `image.resize2d` does, to a size that is computed at run time.
    attrs: Resize2DAttrs
    unused: [size, roi]
    inputs:
      data: *data
      size:
        dtype: number
        doc: >-
          The height and width of the result. A fraction is cut off, but still counts in the
          positions that are read.
      roi: {dtype: float, doc: "The region that `tf_crop_and_resize` reads, as four numbers."}
    support_level: 5
    traits: {TOpPattern: injective}
    rule: |
      expect(size, Tensor([2], size.dtype))
      expect(roi, Tensor([4], roi.dtype))
      extents = [UNKNOWN, UNKNOWN]
      given = real_elements(size)
      if given is not None:
          extents = [int(length) for length in given]
          assert min(extents) >= 1, f"size must be at least 1, not {extents}"
      return Tensor(resized_shape(data.shape, layout, extents), result_dtype(data, out_dtype))
    kernel: DynResize2d
    examples:
      - call: dyn.image.resize2d(float32[n, 3, 8, 8], int64[2], float32[4])
        result: float32[n, 3, None, None]
      - call: dyn.image.resize2d([[[[0.0, 4.0]]]], [1, 4], [0.0, 0.0, 1.0, 1.0])
        result: [[[[0, 1, 3, 4]]]]
      - call: dyn.image.resize2d(float32[n, 3, 8, 8], [4.0, 6.0], float32[4])
        result: float32[n, 3, 4, 6]
      - call: dyn.image.resize2d([[[[0.0, 1.0, 2.0, 3.0, 4.0]]]], [1.0, 2.5], [0.0, 0.0, 1.0, 1.0])
        result: [[[[0.5, 2.5]]]]
