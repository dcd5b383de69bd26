groups:
  RegionPooling:
    pooled_size:
      type: list[int]
      length: 2
      min: 1
      from_int: 2
      doc: Height and width of each result.
    spatial_scale:
      type: float
      min: 0
      doc: The factor that turns the coordinates of `rois` into those of `data`.

attrs:
  ROIAlignAttrs:
    doc: Options of `vision.roi_align`.
    include: [RegionPooling]
    fields:
      sample_ratio:
        type: int
        default: -1
        min: -1
        doc: Samples per bin along each axis. 0 and -1 take about one per cell of `data`.
      layout: &layout
        type: enum
        choices:
          NCHW: Channels come before height and width.
          NHWC: Channels come last.
        default: NCHW
        doc: Layout of `data` and of the result.
      mode:
        type: enum
        choices:
          avg: Their mean.
          max: The largest of them.
        default: avg
        doc: How the samples of a bin are combined.

  ROIPoolAttrs:
    doc: Options of `vision.roi_pool`.
    include: [RegionPooling]
    fields:
      layout: *layout

families:
  region_pooling:
    inputs:
      data: {dtype: float, doc: A batch of feature maps.}
      rois: {dtype: float, doc: "One row of (image, left, top, right, bottom) per region."}
    support_level: 5
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      require_rank("data", data, 4)
      regions, columns = require_rank("rois", rois, 2)
      assert columns == 5, f"rois must have 5 values per region, not {columns}"
      if layout == "NCHW":
          return Tensor([regions, data.shape[1]] + pooled_size, data.dtype)
      return Tensor([regions] + pooled_size + [data.shape[3]], data.dtype)

ops:
  vision.roi_align:
    family: region_pooling
    doc: |
      Scale regions of a feature map to one size, by sampling a grid of bins with bilinear
      interpolation, as Mask R-CNN does.
    attrs: ROIAlignAttrs
    kernel: RoiAlign
    examples:
      - call: >-
          vision.roi_align([[[[0.0, 2.0], [4.0, 6.0]]]], [[0.0, 0.0, 0.0, 1.0, 1.0]],
          pooled_size=[1, 2], spatial_scale=1.0)
        result: [[[[2.5, 3.5]]]]
      - call: >-
          vision.roi_align(float32[2, 16, 32, 32], float32[r, 5], pooled_size=[7, 7],
          spatial_scale=0.25)
        result: float32[r, 16, 7, 7]
      - call: >-
          vision.roi_align(float32[2, 32, 32, 16], float32[9, 5], pooled_size=[7, 7],
          spatial_scale=0.25, layout="NHWC")
        result: float32[9, 7, 7, 16]

  vision.roi_pool:
    family: region_pooling
    doc: |
      Scale regions of a feature map to one size, by taking the largest value in each of a grid of
      bins that are rounded to whole cells, as Fast R-CNN does.
    attrs: ROIPoolAttrs
    kernel: RoiPool
    examples:
      - call: >-
          vision.roi_pool([[[[0.0, 2.0], [4.0, 1.0]]]], [[0.0, 0.0, 0.0, 1.0, 1.0]],
          pooled_size=[1, 2], spatial_scale=1.0)
        result: [[[[4.0, 2.0]]]]
      - call: >-
          vision.roi_pool(float32[2, 16, 32, 32], float32[r, 5],
          pooled_size=[7, 7], spatial_scale=1.0)
        result: float32[r, 16, 7, 7]
      - call: >-
          vision.roi_pool(float32[2, 16, 32, 32], float32[9, 4],
          pooled_size=[7, 7], spatial_scale=1.0)
        error: 5 values per region
