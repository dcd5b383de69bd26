functions: |
  def require_columns(name: str, first: int, count: int, columns: Dim) -> Dim:
      assert first + count <= columns, (
          f"{name} is {first}, which needs {first + count} values per box, but data has {columns}"
      )
      return columns

  # The batch size and the number of boxes, on which `boxes` and its scores must agree.
  def box_counts(boxes: Tensor, batch: Dim, count: Dim) -> tuple[Dim, Dim]:
      shape = require_rank("boxes", boxes, 3)
      assert shape[2] == 4, f"boxes must have 4 values per box, not {shape[2]}"
      assert shape[0] == batch and shape[1] == count, (
          f"boxes has {shape[0]} sets of {shape[1]} boxes, but scores has {batch} sets of {count}"
      )
      return unify(shape[0], batch), unify(shape[1], count)

attrs:
  GetValidCountsAttrs:
    doc: Options of `vision.get_valid_counts`.
    fields:
      score_threshold:
        type: float | None
        default: null
        doc: Kept for Relay's files. The op reads its input of this name.
      id_index:
        type: int
        default: 0
        min: -1
        doc: Position of the class among a box's values, or -1 if it has none.
      score_index: {type: int, default: 1, min: 0, doc: Position of the score among a box's values.}

  NonMaximumSuppressionAttrs:
    doc: Options of `vision.non_max_suppression`.
    fields:
      force_suppress:
        type: bool
        default: false
        doc: Let a box suppress boxes of other classes too.
      top_k:
        type: int
        default: -1
        min: -1
        doc: How many of the best boxes to consider. 0 and -1 mean all.
      coord_start:
        type: int
        default: 2
        min: 0
        doc: Position of the first of the four coordinates among a box's values.
      score_index: {type: int, default: 1, min: 0, doc: Position of the score among a box's values.}
      id_index:
        type: int
        default: 0
        min: -1
        doc: Position of the class among a box's values, or -1 if it has none.
      return_indices:
        type: bool
        default: true
        doc: Give the indices and the number of the boxes that are kept, not the boxes themselves.
      invalid_to_bottom:
        type: bool
        default: false
        doc: Move the boxes that are kept to the front.

  AllClassNonMaximumSuppressionAttrs:
    doc: Options of `vision.all_class_non_max_suppression`.
    fields:
      output_format:
        type: enum
        choices:
          onnx: Rows of (batch, class, box) for the whole batch, and the number of valid rows.
          tensorflow: Per image, rows of (class, box), their scores, and the number of valid rows.
        default: onnx
        doc: The form of the result.

  RegularNonMaximumSuppressionAttrs:
    doc: Options of `vision.regular_non_max_suppression`.
    fields:
      max_detections_per_class: {type: int32, min: 0, doc: The most boxes to keep of one class.}
      max_detections: {type: int32, min: 0, doc: The most boxes to keep of one image.}
      num_classes: {type: int32, min: 1, doc: "The number of classes, without the background."}
      iou_threshold:
        type: float
        min: 0
        max: 1
        doc: The overlap, as intersection over union, above which the worse box is dropped.
      score_threshold: {type: float, doc: Boxes that score less are dropped at once.}

families:
  vision:
    support_level: 5
    traits: {TOpPattern: opaque}

ops:
  vision.get_valid_counts:
    family: vision
    doc: |
      Move the boxes that score above a threshold, and whose class is not negative, to the front.

      The result is their number in each image, the reordered boxes, and the original index of each.
      The rest of both is filled with -1.
    attrs: GetValidCountsAttrs
    unused: [score_threshold]
    inputs:
      data: {dtype: float, doc: "Boxes, as `[batch, boxes, values]`."}
      score_threshold:
        dtype: number
        like: data
        doc: The score to exceed, as a tensor of one element.
    outputs:
      valid_count: {doc: The number of valid boxes in each image.}
      boxes: {doc: The reordered boxes.}
      indices: {doc: The original index of each box.}
    rule: |
      batch, count, columns = require_rank("data", data, 3)
      require_single("score_threshold", score_threshold)
      require_columns("id_index", id_index, 1, columns)
      require_columns("score_index", score_index, 1, columns)
      return Tensor([batch], "int32"), data, Tensor([batch, count], "int32")
    kernel: GetValidCounts
    examples:
      - call: >-
          vision.get_valid_counts([[[0.0, 0.25], [1.0, 0.75]]], 0.5)
        result: ([1], [[[1.0, 0.75], [-1.0, -1.0]]], [[1, -1]])
      - call: vision.get_valid_counts(float32[n, 100, 6], 0.5)
        result: (int32[n], float32[n, 100, 6], int32[n, 100])
      - call: vision.get_valid_counts(float32[1, 100, 5], 0.5, score_index=5)
        error: needs 6 values per box

  vision.non_max_suppression:
    family: vision
    doc: |
      Go through boxes from the best score down, and drop each that overlaps one already kept.

      With `return_indices`, the result is the indices of the boxes kept, padded with -1, and their
      number in each image. Otherwise it is the boxes, with those dropped set to -1. A box whose
      score is not positive is not compared. If `iou_threshold` is not positive, the valid boxes
      stay as they are.
    attrs: NonMaximumSuppressionAttrs
    inputs:
      data: {dtype: float, doc: "Boxes, as `[batch, boxes, values]`, with the valid ones first."}
      valid_count: {dtype: integer, doc: The number of valid boxes in each image.}
      indices: {doc: "Each box's original index, as `[batch, boxes]`. Read with `return_indices`."}
      max_output_size:
        dtype: integer
        doc: The most boxes to keep of one image, or a negative number for no limit.
      iou_threshold:
        dtype: number
        like: data
        doc: The overlap, as intersection over union, at which the worse box is dropped.
    outputs:
      kept: {doc: "The boxes, or their indices with `return_indices`."}
      count: {optional: true, doc: "With `return_indices`, the number kept in each image."}
    rule: |
      batch, count, columns = require_rank("data", data, 3)
      expect(valid_count, Tensor([batch], valid_count.dtype))
      require_single("max_output_size", max_output_size)
      require_single("iou_threshold", iou_threshold)
      require_columns("coord_start", coord_start, 4, columns)
      require_columns("score_index", score_index, 1, columns)
      require_columns("id_index", id_index, 1, columns)
      if not return_indices:
          return data
      expect(indices, Tensor([batch, count], "int32"))
      return Tensor([batch, count], "int32"), Tensor([batch, 1], "int32")
    kernel: NonMaxSuppression
    examples:
      - call: >-
          vision.non_max_suppression([[[0.0, 0.5, 0.0, 0.0, 2.0, 2.0], [0.0, 0.75, 0.0, 0.0, 2.0, 1.0]]],
          [2], [[7, 8]], -1, 0.5)
        result: ([[8, -1]], [[1]])
      - call: vision.non_max_suppression(float32[n, 5, 6], int32[n], int32[n, 5], -1, 0.5)
        result: (int32[n, 5], int32[n, 1])
      - call: >-
          vision.non_max_suppression(float32[1, 5, 6], int32[1], int32[1, 5], -1, 0.5,
          return_indices=False)
        result: float32[1, 5, 6]
      - call: vision.non_max_suppression(float32[1, 5, 5], int32[1], int32[1, 5], -1, 0.5)
        error: coord_start is 2

  vision.all_class_non_max_suppression:
    family: vision
    doc: |
      Suppress overlapping boxes for each class on its own, as ONNX's `NonMaxSuppression` does.

      The result has room for every pair of a class and a box, and ends with the number of rows
      that are valid. The others are zero.
    attrs: AllClassNonMaximumSuppressionAttrs
    inputs:
      boxes: {dtype: float, doc: "Two opposite corners of each box, as `[batch, boxes, 4]`."}
      scores: {dtype: float, doc: "Scores, as `[batch, classes, boxes]`."}
      max_output_boxes_per_class: {dtype: integer, doc: "The most boxes to keep of one class, if positive."}
      iou_threshold:
        dtype: number
        like: scores
        doc: The overlap, as intersection over union, at which the worse box is dropped.
      score_threshold: {dtype: number, like: scores, doc: The score that a box must exceed.}
    outputs:
      indices: {doc: Which boxes are kept.}
      scores_or_count: {doc: "Their scores in the `tensorflow` format, and else their number."}
      count: {optional: true, doc: "Their number in each image, in the `tensorflow` format."}
    rule: |
      images, classes, scored = require_rank("scores", scores, 3)
      batch, count = box_counts(boxes, images, scored)
      require_single("max_output_boxes_per_class", max_output_boxes_per_class)
      require_single("iou_threshold", iou_threshold)
      require_single("score_threshold", score_threshold)
      pairs = classes * count
      if output_format == "onnx":
          return Tensor([batch * pairs, 3], "int64"), Tensor([1], "int64")
      kept_scores = Tensor([batch, pairs], "float32")
      return Tensor([batch, pairs, 2], "int64"), kept_scores, Tensor([batch], "int64")
    kernel: AllClassNonMaxSuppression
    examples:
      - call: >-
          vision.all_class_non_max_suppression([[[0.0, 0.0, 2.0, 2.0], [0.0, 0.0, 2.0, 1.5]]],
          [[[0.5, 0.75]]], 2, 0.5, 0.1)
        result: (int64([[0, 0, 1], [0, 0, 0]]), int64([1]))
      - call: vision.all_class_non_max_suppression(float32[2, 5, 4], float32[2, 3, 5], 2, 0.5, 0.1)
        result: (int64[30, 3], int64[1])
      - call: >-
          vision.all_class_non_max_suppression(float32[n, k, 4], float32[n, 3, k], 2, 0.5, 0.1,
          output_format="tensorflow")
        result: (int64[n, 3 * k, 2], float32[n, 3 * k], int64[n])

  vision.regular_non_max_suppression:
    family: vision
    doc: |
      Suppress overlapping boxes for each class, then keep the best of all classes, as the detection
      step of TensorFlow Lite does.

      The result is the boxes, classes and scores that are kept, each with room for
      `max_detections`, and their number in each image.
    attrs: RegularNonMaximumSuppressionAttrs
    inputs:
      boxes: {dtype: float, doc: "Two opposite corners of each box, as `[batch, boxes, 4]`."}
      scores:
        dtype: float
        doc: Scores, as `[batch, boxes, classes]`. Any classes for the background come first.
    outputs:
      boxes: {doc: The boxes that are kept.}
      classes: {doc: Their classes.}
      scores: {doc: Their scores.}
      count: {doc: Their number in each image.}
    rule: |
      images, scored, classes = require_rank("scores", scores, 3)
      batch, count = box_counts(boxes, images, scored)
      assert num_classes <= classes, f"num_classes is {num_classes}, but scores has {classes}"
      per_box = Tensor([batch, max_detections], "float32")
      return Tensor(per_box.shape + [4], "float32"), per_box, per_box, Tensor([batch], "int32")
    kernel: RegularNonMaxSuppression
    examples:
      - call: >-
          vision.regular_non_max_suppression([[[0.0, 0.0, 2.0, 2.0]]], [[[0.9, 0.25, 0.5]]],
          max_detections_per_class=1, max_detections=1, num_classes=2, iou_threshold=0.5,
          score_threshold=0.1)
        result: ([[[0.0, 0.0, 2.0, 2.0]]], [[1.0]], [[0.5]], [1])
      - call: >-
          vision.regular_non_max_suppression(float32[n, 100, 4], float32[n, 100, 4],
          max_detections_per_class=5, max_detections=10, num_classes=3, iou_threshold=0.5,
          score_threshold=0.1)
        result: (float32[n, 10, 4], float32[n, 10], float32[n, 10], int32[n])
      - call: >-
          vision.regular_non_max_suppression(float32[1, 100, 4], float32[1, 90, 3],
          max_detections_per_class=5, max_detections=10, num_classes=3, iou_threshold=0.5,
          score_threshold=0.1)
        error: scores has 1 sets of 90
      - call: >-
          vision.regular_non_max_suppression(float32[1, 100, 4], float32[1, 100, 2],
          max_detections_per_class=5, max_detections=10, num_classes=3, iou_threshold=0.5,
          score_threshold=0.1)
        error: num_classes is 3
