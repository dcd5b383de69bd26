groups:
  RegionScale:
    spatial_scale: {type: float, default: 1.0, doc: The factor that turns the coordinates of `rois` into those of `X`.}

  RegionBins:
    output_height: {type: int, default: 1, min: 1, doc: The number of rows of bins.}
    output_width: {type: int, default: 1, min: 1, doc: The number of columns of bins.}
    sampling_ratio:
      type: int
      default: 0
      min: 0
      doc: The samples of a bin along each axis. 0 takes about one for each element.
    mode:
      type: enum
      choices:
        avg: Their mean.
        max: The largest of the four weighted terms of any of them.
      default: avg
      doc: How the samples of a bin are combined.

functions: |
  def _require_one_or_none(name: str, tensor: Tensor | None) -> bool:
      if tensor is not None and has_rank(tensor):
          assert prod(tensor.shape) <= 1, f"{name} must have one element, but has shape {tensor.shape}"
      return True

attrs:
  MaxRoiPoolAttrs:
    doc: Options of onnx.MaxRoiPool.
    include: [RegionScale]
    fields:
      pooled_shape: {type: "list[int]", length: 2, min: 1, doc: The number of rows and of columns of bins.}

  RoiAlignAttrs:
    doc: Options of onnx.RoiAlign.
    include: [RegionBins, RegionScale]
    fields:
      coordinate_transformation_mode:
        type: enum
        choices:
          half_pixel: At the corner of an element.
          output_half_pixel: At its centre. A region is then at least one element wide.
        default: half_pixel
        doc: Where a whole coordinate lies.

  RoiAlign10Attrs:
    doc: Options of onnx.RoiAlign before opset 16, when a whole coordinate lay at an element's centre.
    include: [RegionBins, RegionScale]

  NonMaxSuppressionAttrs:
    doc: Options of onnx.NonMaxSuppression.
    fields:
      center_point_box:
        type: bool
        default: false
        doc: Whether a box is its centre, width and height, or else two opposite corners.

ops:
  onnx.MaxRoiPool:
    doc: |
      Scale regions of a feature map to one size, by taking the largest element in each of a grid of
      bins. The bins are rounded outwards to whole elements, and an empty one gives 0.
    attrs: MaxRoiPoolAttrs
    inputs:
      X: &maps {dtype: floats_22, doc: "`[batch, channels, height, width]`."}
      rois: {dtype: floats_22, doc: "A row of image, left, top, right and bottom for each region."}
    outputs: &bins
      Y: {doc: "`[regions, channels, rows, columns]`."}
    rule: |
      regions = shape_at_rank("rois", rois, 2)[0]
      require_type("rois", rois, [regions, 5], X.dtype)
      return Tensor([regions, shape_at_rank("X", X, 4)[1]] + pooled_shape, X.dtype)
    kernel: MaxRoiPool
    examples:
      - call: onnx.MaxRoiPool([[[[1.0, 5.0, 2.0], [4.0, 3.0, 9.0]]]], [[0.0, 0.0, 0.0, 1.0, 1.0]], pooled_shape=[1, 2])
        result: [[[[4.0, 5.0]]]]

  onnx.RoiAlign:
    doc: Scale regions of a feature map to one size, by taking bilinear samples in a grid of bins.
    since: 10
    attrs: RoiAlignAttrs
    inputs:
      X: *maps
      rois: {dtype: floats_22, doc: "A row of left, top, right and bottom for each region."}
      batch_indices: {dtype: int64, doc: The image of each region.}
    outputs: *bins
    rule: |
      regions = unify(shape_at_rank("rois", rois, 2)[0], shape_at_rank("batch_indices", batch_indices, 1)[0], "the numbers of regions")
      require_type("rois", rois, [regions, 4], X.dtype)
      return Tensor([regions, shape_at_rank("X", X, 4)[1], output_height, output_width], X.dtype)
    kernel: RoiAlign
    earlier:
      10:
        until: 16
        attrs: RoiAlign10Attrs
        body: |
          return ops.onnx.RoiAlign(
              X,
              rois,
              batch_indices,
              output_height=output_height,
              output_width=output_width,
              sampling_ratio=sampling_ratio,
              mode=mode,
              spatial_scale=spatial_scale,
              coordinate_transformation_mode="output_half_pixel",
          )
        examples:
          - call: onnx.RoiAlign([[[[0.0, 2.0], [4.0, 6.0]]]], [[0.0, 0.0, 1.0, 1.0]], int64([0]))
            result: [[[[3.0]]]]
    examples:
      - call: onnx.RoiAlign([[[[0.0, 2.0], [4.0, 6.0]]]], [[0.0, 0.0, 2.0, 2.0]], int64([0]), output_width=2)
        result: [[[[2.0, 4.0]]]]
      - call: onnx.RoiAlign(float32[n, c, 6, 7], [[0.5, 1.0, 9.0, 8.5]], int64([0]), output_height=2, output_width=3, spatial_scale=0.5, mode="max")
        result: float32[1, c, 2, 3]

  onnx.NonMaxSuppression:
    doc: |
      For each class, go through the boxes from the best score down, and drop each that overlaps one
      that was kept.
    since: 10
    attrs: NonMaxSuppressionAttrs
    inputs:
      boxes: {dtype: float32, doc: "`[batch, boxes, 4]`."}
      scores: {dtype: float32, doc: "`[batch, classes, boxes]`."}
      max_output_boxes_per_class: {dtype: int64, optional: true, doc: The most boxes to keep of one class. The default is 0.}
      iou_threshold:
        dtype: float32
        optional: true
        doc: The overlap, as intersection over union, above which a box is dropped. The default is 0.
      score_threshold: {dtype: float32, optional: true, doc: The score that a box must exceed.}
    outputs:
      selected_indices: {doc: "A row of image, class and box for each that is kept."}
    rule: |
      batch, classes, count = shape_at_rank("scores", scores, 3)
      require_shape("boxes", boxes, [batch, count, 4])
      _require_one_or_none("max_output_boxes_per_class", max_output_boxes_per_class)
      _require_one_or_none("iou_threshold", iou_threshold)
      _require_one_or_none("score_threshold", score_threshold)
      return Tensor([UNKNOWN, 3], "int64")
    kernel: NonMaxSuppression
    examples:
      - call: onnx.NonMaxSuppression([[[0.0, 0.0, 2.0, 2.0], [0.0, 0.0, 2.0, 1.5], [5.0, 5.0, 6.0, 6.0]]], [[[0.8, 0.9, 0.1]]], int64([3]), [0.5])
        result: int64([[0, 0, 1], [0, 0, 2]])
      - call: onnx.NonMaxSuppression(float32[n, k, 4], float32[n, 3, k], int64([2]), [0.25], [0.0])
        result: int64[None, 3]
