attrs:
  LayoutTransformAttrs:
    doc: Options of `layout_transform`.
    fields:
      src_layout: {type: str, doc: "The layout of `data`, such as `NCHW`."}
      dst_layout: {type: str, doc: "The layout of the result, such as `NHWC` or `NCHW16c`."}

  AutoSchedulerLayoutTransformAttrs:
    doc: Options of `auto_scheduler_layout_transform`.
    fields:
      src_layout: {type: str, doc: "The size and name of each axis of `data`, such as `64i32j`."}
      dst_layout: {type: str, doc: "The size and name of each axis of the result: `8j64i4j`."}

  MetaScheduleLayoutTransformAttrs:
    doc: Options of `meta_schedule_layout_transform`.
    fields:
      index_map:
        type: index_map
        doc: Where each element goes, as a function of its indices in `data`.

families:
  relayout:
    inputs:
      data: {doc: The tensor to rearrange.}
    support_level: 5
    traits: {TOpPattern: injective}

ops:
  layout_transform:
    family: relayout
    doc: |
      Rearrange a tensor from one named layout to another.

      A capital letter names an axis. A number with a small letter is a block of that axis, so
      `NCHW16c` stores channel `i` at `C = i // 16` and `c = i % 16`. Both layouts must have the
      same capital letters. A last block that is not full is padded with zeros.
    attrs: LayoutTransformAttrs
    rule: |
      return Tensor(relayout(data.shape, src_layout, dst_layout), data.dtype)
    kernel: LayoutTransform
    examples:
      - call: layout_transform([[1, 2], [3, 4], [5, 6], [7, 8]], src_layout="CW", dst_layout="CW2c")
        result: [[[1, 3], [2, 4]], [[5, 7], [6, 8]]]
      - call: layout_transform(float32[n, 3, 8, 9], src_layout="NCHW", dst_layout="NHWC")
        result: float32[n, 8, 9, 3]
      - call: layout_transform(int8[1, k, 7, 7, 16], src_layout="NCHW16c", dst_layout="NCHW4c")
        result: int8[1, 4 * k, 7, 7, 4]

  auto_scheduler_layout_transform:
    family: relayout
    doc: |
      Split and reorder the axes of a tensor, by layouts that spell out every size.

      A layout gives a size and a name for each axis. A name that appears several times is split,
      with its most significant part first: from `64i32j` to `8j64i4j`, the element `[i, j]` goes to
      `[j // 4, i, j % 4]`. The sizes of each name must have the same product in both layouts.
    attrs: AutoSchedulerLayoutTransformAttrs
    rule: {cpp: AutoSchedulerLayoutTransform}
    kernel: AutoSchedulerLayoutTransform
    examples:
      - call: >-
          auto_scheduler_layout_transform([[1, 2, 3, 4], [5, 6, 7, 8]],
          src_layout="2i4j", dst_layout="2j2i2j")
        result: [[[1, 2], [5, 6]], [[3, 4], [7, 8]]]
      - call: >-
          auto_scheduler_layout_transform(float32[64, 32],
          src_layout="64i32j", dst_layout="8j64i4j")
        result: float32[8, 64, 4]
      - call: auto_scheduler_layout_transform(float32[4, 6], src_layout="4i6j", dst_layout="6i4j")
        error: axis i has size 4 in src_layout, but 6 in dst_layout
      - call: auto_scheduler_layout_transform(float32[4, 5], src_layout="4i6j", dst_layout="6j4i")
        error: does not match

  meta_schedule_layout_transform:
    family: relayout
    doc: |
      Move each element of a tensor to the place that an index map gives.

      The result is just large enough for the map's values. Places that no element reaches are zero.
      If several elements reach one place, the last in row-major order stays.
    attrs: MetaScheduleLayoutTransformAttrs
    rule: |
      return Tensor(map_shape(index_map, data.shape), data.dtype)
    kernel: MetaScheduleLayoutTransform
    examples:
      - call: >-
          meta_schedule_layout_transform([1, 2, 3, 4, 5],
          index_map="lambda i: (i % 2, i // 2)")
        result: [[1, 3, 5], [2, 4, 0]]
      - call: >-
          meta_schedule_layout_transform(float32[64, 32],
          index_map="lambda i, j: (i // 4, j, i % 4)")
        result: float32[16, 32, 4]
      - call: 'meta_schedule_layout_transform(float32[n, 3], index_map="lambda i, j: (j, i)")'
        result: float32[3, n]
