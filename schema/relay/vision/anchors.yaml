attrs:
  MultiBoxPriorAttrs:
    doc: Options of `vision.multibox_prior`. Lengths are fractions of the image.
    fields:
      sizes: {type: "list[float]", default: [1.0], min: 0, doc: Sizes of the boxes at each cell.}
      ratios:
        type: list[float]
        default: [1.0]
        min: 0
        doc: Ratios of width to height. Each but the first adds a box of the first size.
      steps:
        type: list[float]
        default: [-1.0, -1.0]
        length: 2
        doc: Distance between cells, down and across. One that is not positive spreads them evenly.
      offsets:
        type: list[float]
        default: [0.5, 0.5]
        length: 2
        doc: Where in its cell a box is centred, down and across, as a fraction of the cell.
      clip: {type: bool, default: false, doc: Cut the boxes off at the edges of the image.}
    check: |
      assert len(sizes) > 0 and len(ratios) > 0, "sizes and ratios must not be empty"

  MultiBoxTransformLocAttrs:
    doc: Options of `vision.multibox_transform_loc`.
    fields:
      clip: {type: bool, default: true, doc: Cut the boxes off at the edges of the image.}
      threshold: {type: float, default: 0.01, doc: Boxes that score less count as background.}
      variances:
        type: list[float]
        default: [0.1, 0.1, 0.2, 0.2]
        length: 4
        doc: Factors for the predicted changes in x, y, width and height.
      keep_background:
        type: bool
        default: false
        doc: Treat class 0 like any other. Otherwise it is background, and its boxes are dropped.

  ProposalAttrs:
    doc: Options of `vision.proposal`.
    fields:
      scales:
        type: list[float]
        default: [4.0, 8.0, 16.0, 32.0]
        min: 0
        doc: Sizes of the anchors, in multiples of `feature_stride`.
      ratios:
        type: list[float]
        default: [0.5, 1.0, 2.0]
        min: 0
        doc: Ratios of height to width. There is an anchor for each pair of a scale and a ratio.
      feature_stride: {type: int, default: 16, min: 1, doc: Pixels of the image per cell.}
      threshold:
        type: float
        default: 0.7
        min: 0
        doc: The overlap, as intersection over union, above which the worse box is dropped.
      rpn_pre_nms_top_n:
        type: int
        default: 6000
        min: -1
        doc: How many of the best boxes to consider. 0 and -1 mean all.
      rpn_post_nms_top_n: {type: int, default: 300, min: 1, doc: How many boxes to give per image.}
      rpn_min_size: {type: int, default: 16, min: 0, doc: The least width and height of a box.}
      iou_loss:
        type: bool
        default: false
        doc: The predictions move the corners of an anchor, not its centre and size.
    check: |
      assert len(scales) > 0 and len(ratios) > 0, "scales and ratios must not be empty"

  YoloReorgAttrs:
    doc: Options of `vision.yolo_reorg`.
    fields:
      stride: {type: int, default: 1, min: 1, doc: The factor by which height and width shrink.}

ops:
  vision.multibox_prior:
    family: vision
    doc: |
      Lay out the anchor boxes of a single-shot detector over a feature map.

      Each cell gets `len(sizes) + len(ratios) - 1` boxes, each as (left, top, right, bottom).
    attrs: MultiBoxPriorAttrs
    inputs:
      data: {dtype: float, doc: The feature map in NCHW layout. Its elements are not read.}
    rule: |
      cells = prod(require_rank("data", data, 4)[2:])
      return Tensor([1, cells * (len(sizes) + len(ratios) - 1), 4], data.dtype)
    examples:
      - call: vision.multibox_prior(float32[n, 8, 10, 10], sizes=[0.2, 0.4], ratios=[1.0, 2.0])
        result: float32[1, 300, 4]
      - call: vision.multibox_prior(float32[1, 8, h, w])
        result: float32[1, h * w, 4]

  vision.multibox_transform_loc:
    family: vision
    doc: |
      Turn the predictions of a single-shot detector into boxes.

      The result is the boxes, each as (class, score, left, top, right, bottom), and the number of
      valid ones in each image.
    attrs: MultiBoxTransformLocAttrs
    inputs:
      cls_prob: {dtype: float, doc: "Scores, as `[batch, classes, anchors]`."}
      loc_pred: {dtype: float, doc: "Changes to the anchors, as `[batch, 4 * anchors]`."}
      anchor: {dtype: float, doc: "The anchor boxes, as `[1, anchors, 4]`."}
    outputs:
      boxes: {doc: The boxes with their classes and scores.}
      valid_count: {doc: The number of valid boxes in each image.}
    rule: |
      batch, classes, scored = require_rank("cls_prob", cls_prob, 3)
      sets, count, corners = require_rank("anchor", anchor, 3)
      assert count == scored and corners == 4, (
          f"anchor must hold {scored} boxes of 4 values, but has shape {anchor.shape}"
      )
      count = unify(count, scored)
      assert count > 0 and classes > 0, "there must be at least one anchor and one class"
      expect(loc_pred, Tensor([batch, 4 * count], loc_pred.dtype))
      return Tensor([batch, count, 6], cls_prob.dtype), Tensor([batch], "int32")
    examples:
      - call: vision.multibox_transform_loc(float32[n, 21, 50], float32[n, 200], float32[1, 50, 4])
        result: (float32[n, 50, 6], int32[n])
      - call: vision.multibox_transform_loc(float32[1, 21, 50], float32[1, 200], float32[1, 40, 4])
        error: anchor must hold 50 boxes

  vision.proposal:
    family: vision
    doc: |
      Turn the predictions of a region proposal network into its best boxes, as Faster R-CNN does.

      Each row of the result is (image, left, top, right, bottom), as `vision.roi_align` wants.
    attrs: ProposalAttrs
    inputs:
      cls_prob:
        dtype: float
        doc: Background and then object scores, as `[batch, 2 * anchors, height, width]`.
      bbox_pred: {dtype: float, doc: "Corrections, as `[batch, 4 * anchors, height, width]`."}
      im_info: {dtype: float, doc: "The height, width and scale of each image, as `[batch, 3]`."}
    rule: |
      batch, channels, height, width = require_rank("cls_prob", cls_prob, 4)
      anchors = len(scales) * len(ratios)
      assert channels == 2 * anchors, (
          f"cls_prob must have 2 channels for each of {anchors} anchors, but has {channels}"
      )
      expect(bbox_pred, Tensor([batch, 4 * anchors, height, width], cls_prob.dtype))
      expect(im_info, Tensor([batch, 3], im_info.dtype))
      return Tensor([batch * rpn_post_nms_top_n, 5], cls_prob.dtype)
    examples:
      - call: vision.proposal(float32[n, 24, 38, 50], float32[n, 48, 38, 50], float32[n, 3])
        result: float32[300 * n, 5]
      - call: vision.proposal(float32[1, 18, 38, 50], float32[1, 36, 38, 50], float32[1, 3])
        error: each of 12 anchors

  vision.yolo_reorg:
    family: vision
    doc: |
      Trade height and width for channels, in the order of Darknet's `reorg` layer.

      The result has the shape that `nn.space_to_depth` gives, but its elements are in another
      order.
    attrs: YoloReorgAttrs
    inputs:
      data: {doc: "A feature map in NCHW layout, whose channels divide by the square of `stride`."}
    traits: {TOpPattern: injective}
    rule: |
      batch, channels, height, width = require_rank("data", data, 4)
      area = stride * stride
      assert channels % area == 0, f"{channels} channels do not divide by {area}"
      assert height % stride == 0 and width % stride == 0, (
          f"a map of {height} by {width} does not divide by a stride of {stride}"
      )
      return Tensor([batch, channels * area, height // stride, width // stride], data.dtype)
    examples:
      - call: vision.yolo_reorg(float32[n, 64, 26, 26], stride=2)
        result: float32[n, 256, 13, 13]
      - call: vision.yolo_reorg(float32[1, 4, 5, 6], stride=2)
        error: does not divide by a stride of 2
