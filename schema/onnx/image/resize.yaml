groups:
  OldResizeMode:
    mode:
      type: enum
      choices:
        nearest: Take one element.
        linear: Blend the two neighbours along each axis.
      default: nearest
      doc: How the data is read between its elements.

functions: |
  # Before opset 13, an input that is not used is an empty tensor.
  def _unless_empty(tensor: Tensor | None) -> Tensor | None:
      if tensor is None or (has_rank(tensor) and certainly(prod(tensor.shape) == 0)):
          return None
      return tensor

  # Runtimes take this product in float32, where 10 * 0.7 is 7 although the float is less than 0.7.
  def _scaled_size(size: Dim, scale: float) -> Dim:
      assert scale > 0 and isfinite(scale), f"a scale must be positive, not {scale}"
      if not is_known(size):
          return floor(size * scale) if scale * 1024 % 1 == 0 else UNKNOWN
      whole = ceil(size * scale)
      half_step = 2.0**-24
      for bits in range(1, 23):
          if 2**bits < whole:
              half_step *= 2
      return whole if whole - size * scale <= half_step else whole - 1

  def _scaled_sizes(extents: list[Dim], scales: Tensor) -> list[Dim]:
      require_shape("scales", scales, [len(extents)])
      factors = real_elements(scales)
      if factors is None:
          return unknown_shape(len(extents))
      return [_scaled_size(size, factor) if is_known(factor) else UNKNOWN for size, factor in zip(extents, factors)]

  def _fitted_sizes(extents: list[Dim], sizes: Tensor, policy: str) -> list[Dim]:
      shape_at_rank("sizes", sizes, 1)
      wanted = require_sizes("sizes", counted_dims_in("sizes", sizes, len(extents)))
      if policy == "stretch":
          return wanted
      assert all(extent > 0 for extent in extents), "an empty axis has no aspect ratio"
      fitted: list[Dim] = []
      for extent in extents:
          # The size under the scale of each axis, with a half rounded up.
          choices = [(2 * size * extent + other) // (2 * other) for size, other in zip(wanted, extents)]
          fitted.append(min(choices) if policy == "not_larger" else max(choices))
      return fitted

  def _resized_type(
      X: Tensor,
      roi: Tensor | None,
      scales: Tensor | None,
      sizes: Tensor | None,
      axes: list[int] | None,
      crops: bool,
      policy: str,
  ) -> Tensor:
      shape = X.shape
      chosen = list(range(X.ndim)) if axes is None or len(axes) == 0 else wrap_axes(axes, X.ndim)
      extents = [shape[axis] for axis in chosen]
      if crops:
          assert roi is not None, "tf_crop_and_resize needs roi"
          require_shape("roi", roi, [2 * len(chosen)])
      factors, wanted = _unless_empty(scales), _unless_empty(sizes)
      if wanted is not None and factors is not None and not (has_rank(wanted) and certainly(prod(wanted.shape) > 0)):
          # Only a run shows which of the two is empty.
          extents = unknown_shape(len(extents))
      elif wanted is not None:
          assert factors is None or not has_rank(factors) or prod(factors.shape) == 0, "scales and sizes cannot both be given"
          extents = _fitted_sizes(extents, wanted, policy)
      else:
          assert factors is not None, "either scales or sizes must be given"
          extents = _scaled_sizes(extents, factors)
      for axis, size in zip(chosen, extents):
          shape[axis] = size
      return Tensor(shape, X.dtype)

  def _never_shrinks(scales: Tensor) -> bool:
      factors = value(scales)
      return factors is not None and all(factor >= 1 for factor in factors)

  def _resize_from_start(X: Tensor, scales: Tensor, mode: str, nearest_mode: str = "floor") -> Tensor:
      return ops.onnx.Resize(X, None, scales, mode=mode, coordinate_transformation_mode="asymmetric", nearest_mode=nearest_mode)

attrs:
  ResizeAttrs:
    doc: |
      Options of onnx.Resize. In the formulas, `i` is an index of the result, and an axis has `n`
      elements in the data and `m` in the result.
    fields:
      mode:
        type: enum
        choices:
          nearest: Take one element.
          linear: Blend the two neighbours along each axis.
          cubic: Blend the four neighbours along each axis.
        default: nearest
        doc: How the data is read between its elements.
      coordinate_transformation_mode:
        type: enum
        choices:
          half_pixel: "`(i + 0.5) / scale - 0.5`."
          half_pixel_symmetric: {doc: "The same, but with the centres of data and result aligned.", since: 19}
          pytorch_half_pixel: As `half_pixel`, but 0 if `m` is 1.
          align_corners: "`i * (n - 1) / (m - 1)`."
          asymmetric: "`i / scale`."
          tf_half_pixel_for_nn: {doc: "`(i + 0.5) / scale`.", until: 13}
          tf_crop_and_resize: Evenly from the start to the end that `roi` gives.
        default: half_pixel
        doc: Where in the data each element of the result is read.
      nearest_mode:
        type: enum
        choices:
          round_prefer_floor: The nearest, or the lower of two.
          round_prefer_ceil: The nearest, or the higher of two.
          floor: The one below.
          ceil: The one above.
        default: round_prefer_floor
        doc: Which element `nearest` takes.
      cubic_coeff_a: {type: float, default: -0.75, doc: The slope of the cubic filter at a distance of one element.}
      exclude_outside:
        type: bool
        default: false
        doc: Leave out neighbours that lie outside the data, instead of repeating its edge.
      extrapolation_value: {type: float, default: 0.0, doc: What `tf_crop_and_resize` reads outside the data.}
      antialias:
        type: bool
        default: false
        since: 18
        doc: Where an axis shrinks, widen the linear or cubic filter by as much.
      axes:
        type: list[int] | None
        default: null
        since: 18
        doc: The axes that `roi`, `scales` and `sizes` describe. The default is all.
      keep_aspect_ratio_policy:
        type: enum
        choices:
          stretch: Give each axis its size.
          not_larger: Scale all alike, by as much as fits within the sizes.
          not_smaller: Scale all alike, by as little as covers the sizes.
        default: stretch
        since: 18
        doc: What `sizes` means.

  Resize10Attrs:
    doc: Options of onnx.Upsample, and of onnx.Resize in opset 10.
    include: [OldResizeMode]

  Upsample7Attrs:
    doc: Options of onnx.Upsample before opset 9.
    include: [OldResizeMode]
    fields:
      scales: {type: "list[float]", min: 1, doc: The factor of each axis.}

ops:
  onnx.Resize:
    doc: Scale a tensor along any of its axes. A blend of integers is rounded to the nearest.
    since: 10
    attrs: ResizeAttrs
    inputs:
      X: &data {dtype: basic_13, doc: The tensor to resize.}
      roi: &roi
        dtype: floats
        optional: true
        doc: The starts and then the ends of what `tf_crop_and_resize` reads, where an axis runs from 0 to 1.
      scales: &scales {dtype: float32, optional: true, doc: "The factor of each axis, whose size is then rounded down."}
      sizes: &sizes {dtype: int64, optional: true, doc: "The size of each axis, instead of `scales`."}
    outputs: &resized
      Y: {doc: The resized `X`.}
    rule: |
      crops = coordinate_transformation_mode == "tf_crop_and_resize"
      return _resized_type(X, roi, scales, sizes, axes, crops, keep_aspect_ratio_policy)
    kernel: Resize
    earlier:
      11:
        until: 13
        inputs:
          X: *data
          roi: {<<: *roi, optional: false}
          scales: {<<: *scales, optional: false}
          sizes: *sizes
        kernel: Resize11
        body: |
          mapping, rounding = str(coordinate_transformation_mode), str(nearest_mode)
          if mapping == "tf_half_pixel_for_nn":
              assert mode == "nearest" and rounding == "floor", "later opsets have tf_half_pixel_for_nn only for floor"
              mapping, rounding = "half_pixel", "round_prefer_ceil"
          return ops.onnx.Resize(
              X,
              _unless_empty(roi),
              _unless_empty(scales),
              _unless_empty(sizes),
              mode=mode,
              coordinate_transformation_mode=mapping,
              nearest_mode=rounding,
              cubic_coeff_a=cubic_coeff_a,
              exclude_outside=exclude_outside,
              extrapolation_value=extrapolation_value,
          )
        downgrade: |
          if antialias or axes is not None or keep_aspect_ratio_policy != "stretch":
              return None
          if coordinate_transformation_mode == "half_pixel_symmetric" or X.dtype == "bfloat16":
              return None
          nothing: list[float] = []
          return ops.onnx.Resize(
              X,
              const(nothing, "float32") if roi is None else roi,
              const(nothing, "float32") if scales is None else scales,
              sizes,
              mode=mode,
              coordinate_transformation_mode=coordinate_transformation_mode,
              nearest_mode=nearest_mode,
              cubic_coeff_a=cubic_coeff_a,
              exclude_outside=exclude_outside,
              extrapolation_value=extrapolation_value,
          )
        examples:
          - call: onnx.Resize([[1.0, 3.0]], float32([]), [1.0, 2.0], mode="linear")
            result: [[1.0, 1.5, 2.5, 3.0]]
          - call: onnx.Resize([[1.0, 2.0, 3.0, 4.0]], float32([]), [1.0, 0.5], coordinate_transformation_mode="tf_half_pixel_for_nn", nearest_mode="floor")
            result: [[2.0, 4.0]]
      10:
        until: 11
        doc: |
          Scale a tensor along any of its axes, reading it at `i / scale`. For the nearest element
          that is rounded down where an axis grows, and up where it shrinks.
        attrs: Resize10Attrs
        inputs: &scaled
          X: {<<: *data, dtype: basic}
          scales: {<<: *scales, optional: false}
        rule: return Tensor(_scaled_sizes(X.shape, scales), X.dtype)
        body: |
          if mode == "linear" or _never_shrinks(scales):
              return _resize_from_start(X, scales, mode)
          shrunk = _resize_from_start(X, ops.onnx.Min([scales, const(1.0)]), mode, "ceil")
          return _resize_from_start(shrunk, ops.onnx.Max([scales, const(1.0)]), mode)
        examples:
          - call: onnx.Resize([[1.0, 2.0, 3.0, 4.0]], [2.0, 0.6])
            result: [[1.0, 3.0], [1.0, 3.0]]
    examples:
      - call: onnx.Resize([[1.0, 3.0]], None, [1.0, 2.0], mode="linear")
        result: [[1.0, 1.5, 2.5, 3.0]]
      - call: onnx.Resize([[1.0, 2.0, 3.0]], [0.0, 0.5, 1.0, 1.5], None, int64([1, 3]), mode="linear", coordinate_transformation_mode="tf_crop_and_resize")
        result: [[2.0, 3.0, 0.0]]
      - call: onnx.Resize(float32[n, c, h, w], None, [1.0, 1.0, 2.0, 0.5])
        result: float32[n, c, 2 * h, w // 2]
      - call: onnx.Resize(float32[n, 2, h, w], None, None, int64([5, 7]), axes=[2, 3], mode="cubic")
        result: float32[n, 2, 5, 7]
      - call: onnx.Resize(float32[1, 1, 12, 18], None, None, int64([6, 6]), axes=[2, 3], mode="linear", antialias=True, keep_aspect_ratio_policy="not_larger")
        result: float32[1, 1, 4, 6]
      - call: onnx.Resize(float32[10], None, [0.7])
        result: float32[7]
      - call: onnx.Resize(float32[4], None, [2.0], int64([8]))
        error: cannot both be given

  onnx.Upsample:
    doc: Enlarge a tensor along any of its axes, reading it at `i / scale`. `Resize` has replaced it.
    until: 10
    attrs: Resize10Attrs
    inputs: *scaled
    outputs: *resized
    rule: |
      assert value(scales) is None or _never_shrinks(scales), "scales must be at least 1"
      return Tensor(_scaled_sizes(X.shape, scales), X.dtype)
    body: return _resize_from_start(X, scales, mode)
    earlier:
      7:
        until: 9
        attrs: Upsample7Attrs
        inputs:
          X: {<<: *data, dtype: basic}
        rule: |
          assert len(scales) == X.ndim, f"scales must have {X.ndim} entries, not {len(scales)}"
          return Tensor([_scaled_size(size, scale) for size, scale in zip(X.shape, scales)], X.dtype)
        body: return ops.onnx.Upsample(X, const(scales, "float32"), mode=mode)
        examples:
          - call: onnx.Upsample([[1.0, 3.0]], scales=[1.0, 2.0], mode="linear")
            result: [[1.0, 2.0, 3.0, 3.0]]
    examples:
      - call: onnx.Upsample([[1.0, 3.0]], [1.0, 2.0])
        result: [[1.0, 1.0, 3.0, 3.0]]
