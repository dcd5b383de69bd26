attrs:
  Dilation2DAttrs:
    doc: Options of image.dilation2d.
    fields:
      strides:
        type: list[int]
        length: [2, 4]
        min: 1
        default: [1, 1]
        from_int: 2
        doc: Step between windows, down and across. Four ones, as TensorFlow writes it, work too.
      padding:
        type: list[int]
        length: [1, 2, 4]
        min: 0
        default: [0, 0]
        from_int: 1
        doc: Zeros added around the data, in the forms that `nn.conv2d` takes.
      dilations:
        type: list[int]
        length: [2, 4]
        min: 1
        default: [1, 1]
        from_int: 2
        doc: Step between the elements that one window reads, in the same forms.
      data_layout: {type: str, default: NCHW, doc: Order of the axes of the data and the result.}
      kernel_layout:
        type: str
        default: IHW
        doc: "Order of the weight's axes: channels `I`, height `H` and width `W`."
      out_dtype:
        type: dtype | None
        default: null
        doc: Element type of the result, to which both inputs are converted. Null keeps the data's.
    check: |
      for steps in [strides, dilations]:
          assert len(steps) == 2 or max(steps) == 1, (
              f"strides and dilations take two steps or four ones, not {steps}"
          )

ops:
  image.dilation2d:
    doc: |
      Grow the bright parts of an image (greyscale dilation), channel by channel.

      Each result is the largest sum of an element of the window and the matching weight.
    attrs: Dilation2DAttrs
    inputs:
      data: {dtype: number, doc: "The images, in `data_layout`."}
      weight: {dtype: number, doc: "One structuring element per channel, in `kernel_layout`."}
    support_level: 2
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      image = channels_first(data.shape, data_layout, 2)
      element = relayout(weight.shape, kernel_layout, "IHW")
      assert image[1] == element[0], f"data has {image[1]} channels, but weight has {element[0]}"
      counts = window_counts(image[2:], element[1:], strides, dilations, padding, False)
      shape = from_channels_first([image[0], unify(image[1], element[0])] + counts, data_layout)
      return Tensor(shape, result_dtype(data, out_dtype))
    kernel: Dilation2d
    examples:
      - call: image.dilation2d(float32[n, 3, h, w], float32[3, 3, 3], padding=[1, 1])
        result: float32[n, 3, h, w]
      - call: image.dilation2d(float32[1, 3, 8, 8], float32[3, 3, 3], strides=[1, 2, 2, 1])
        error: two steps or four ones
      - call: image.dilation2d([[[[1, 5]]]], [[[1]]], strides=[1, 1, 1, 1])
        result: [[[[2, 6]]]]
      - call: image.dilation2d([[[[1, 5, 2, 0]]]], [[[0, 1]]])
        result: [[[[6, 5, 2]]]]
