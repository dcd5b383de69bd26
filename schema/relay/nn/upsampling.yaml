functions: |
  def scaled_extent(extent: Dim, scale: float) -> Dim:
      assert scale > 0, f"a scale must be above 0, not {scale}"
      return round(extent * scale)

  def upsampled_type(data: Tensor, layout: str, scales: list[float]) -> Tensor:
      extents = spatial_extents(data.shape, layout, len(scales))
      scaled = [scaled_extent(extent, scale) for extent, scale in zip(extents, scales)]
      return Tensor(with_extents(data.shape, layout, scaled), data.dtype)

  def extent_scaled_by(extent: Dim, scale: list[float] | None) -> Dim:
      if scale is None:
          return UNKNOWN
      return scaled_extent(extent, scale[0])

groups:
  DepthScale:
    scale_d: {type: float, min: 0, default: 1.0, doc: Factor of the depth. It is above 0.}

  ImageScales:
    scale_h: {type: float, min: 0, default: 1.0, doc: Factor of the height. It is above 0.}
    scale_w: {type: float, min: 0, default: 1.0, doc: Factor of the width. It is above 0.}

attrs:
  UpSamplingAttrs:
    doc: Options of scaling an image.
    include: [ImageScales, ImageLayout2D]
    fields:
      method:
        type: enum
        choices:
          nearest_neighbor: Copy one pixel.
          bilinear: Interpolate between 2 by 2 pixels.
          bicubic: Interpolate between 4 by 4 pixels.
        default: nearest_neighbor
        doc: How values between pixels are found.
      align_corners:
        type: bool
        default: false
        doc: >-
          Whether the corner pixels of the data and the result coincide. If not, pixel `i` of the
          result lies at `i / scale` in the data.

  UpSampling3DAttrs:
    doc: Options of scaling a volume.
    include: [DepthScale, ImageScales, ImageLayout3D]
    fields:
      method:
        type: enum
        choices:
          nearest_neighbor: Copy one element.
          trilinear: Interpolate between 2 elements along each axis.
          tricubic: Interpolate between 4 elements along each axis.
        default: nearest_neighbor
        doc: How values between elements are found.
      coordinate_transformation_mode:
        type: enum
        choices:
          half_pixel: The outer edges of the data and the result coincide.
          align_corners: Their first and last elements coincide.
          asymmetric: Their first elements coincide, and element `i` lies at `i / scale`.
          pytorch_half_pixel: As `half_pixel`, but a result of one element reads the first.
          tf_half_pixel_for_nn: Element `i` lies at `(i + 0.5) / scale`.
        default: half_pixel
        doc: Where each element of the result lies in the data.

families:
  upsampling:
    support_level: 2
    traits: {TOpPattern: injective}

ops:
  nn.upsampling:
    family: upsampling
    doc: |
      Scale the height and width of an image by factors.

      The new sizes are rounded to the nearest integer, and to the even one on a tie.
      `image.resize2d` takes sizes instead, and has more options.
    attrs: UpSamplingAttrs
    inputs:
      data: &data {dtype: number, doc: "The batch to scale, in `layout`."}
    rule: return upsampled_type(data, layout, [scale_h, scale_w])
    kernel: Upsampling
    examples:
      - call: nn.upsampling(float32[n, 8, h, w], scale_h=2, scale_w=2, method="bilinear")
        result: float32[n, 8, 2 * h, 2 * w]
      - call: nn.upsampling([[[[1, 2]]]], scale_h=2, scale_w=2)
        result: [[[[1, 1, 2, 2], [1, 1, 2, 2]]]]

  nn.upsampling3d:
    family: upsampling
    doc: Scale the depth, height and width of a volume, as `nn.upsampling` scales an image.
    attrs: UpSampling3DAttrs
    inputs:
      data: *data
    rule: return upsampled_type(data, layout, [scale_d, scale_h, scale_w])
    kernel: Upsampling3d
    examples:
      - call: nn.upsampling3d(float32[n, 8, d, 4, 4], scale_d=2, scale_h=1.5, scale_w=1.5)
        result: float32[n, 8, 2 * d, 6, 6]
      - call: nn.upsampling3d([[[[[0.0, 4.0]]]]], scale_w=2, method="trilinear")
        result: [[[[[0, 1, 3, 4]]]]]

  dyn.nn.upsampling:
    family: upsampling
    doc: Scale an image as `nn.upsampling` does, by factors that are computed at run time.
    attrs: UpSamplingAttrs
    unused: [scale_h, scale_w]
    inputs:
      data: *data
      scale_h: &scale_h {dtype: number, doc: "Factor of the height, a scalar."}
      scale_w: &scale_w {dtype: number, doc: "Factor of the width, a scalar."}
    rule: |
      require_single("scale_h", scale_h)
      require_single("scale_w", scale_w)
      h, w = spatial_extents(data.shape, layout, 2)
      extents = [extent_scaled_by(h, value(scale_h)), extent_scaled_by(w, value(scale_w))]
      return Tensor(with_extents(data.shape, layout, extents), data.dtype)
    kernel: DynUpsampling
    examples:
      - call: dyn.nn.upsampling(float32[n, 8, 4, 4], 2.0, float32[])
        result: float32[n, 8, 8, None]
      - call: dyn.nn.upsampling([[[[1, 2]]]], 1.0, 2.0)
        result: [[[[1, 1, 2, 2]]]]

  dyn.nn.upsampling3d:
    family: upsampling
    doc: Scale a volume as `nn.upsampling3d` does, by factors that are computed at run time.
    attrs: UpSampling3DAttrs
    unused: [scale_d, scale_h, scale_w]
    inputs:
      data: *data
      scale_d: {dtype: number, doc: "Factor of the depth, a scalar."}
      scale_h: *scale_h
      scale_w: *scale_w
    rule: |
      require_single("scale_d", scale_d)
      require_single("scale_h", scale_h)
      require_single("scale_w", scale_w)
      d, h, w = spatial_extents(data.shape, layout, 3)
      extents = [
          extent_scaled_by(d, value(scale_d)),
          extent_scaled_by(h, value(scale_h)),
          extent_scaled_by(w, value(scale_w)),
      ]
      return Tensor(with_extents(data.shape, layout, extents), data.dtype)
    kernel: DynUpsampling3d
    examples:
      - call: dyn.nn.upsampling3d(float32[n, 8, 4, 4, 4], float32[], float32[], float32[])
        result: float32[n, 8, None, None, None]
      - call: dyn.nn.upsampling3d([[[[[1, 2]]]]], 2.0, 1.0, 1.0)
        result: [[[[[1, 2]], [[1, 2]]]]]
