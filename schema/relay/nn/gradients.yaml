functions: |
  def forward_layouts(
      data_layout: str, kernel_layout: str, out_layout: str
  ) -> tuple[str, str, str]:
      if "N" in kernel_layout:
          return kernel_layout, "OIHW" if out_layout == "" else out_layout, data_layout
      return data_layout, kernel_layout, data_layout if out_layout == "" else out_layout

families:
  pool_gradient:
    inputs:
      out_grad: {dtype: float, doc: The gradient of the pooled result.}
      data: {dtype: float, doc: The input of the pooling.}
    support_level: 2
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      shape = pool_shape(
          data.shape, layout, out_layout, pool_size, strides, dilation, padding, ceil_mode
      )
      expect(out_grad, Tensor(shape, data.dtype))
      return data

ops:
  nn.conv2d_backward_weight:
    doc: |
      Compute the gradient of `nn.conv2d` with respect to its weight.

      Give it the attrs of the convolution, with `kernel_size`. Relay's way to name the layouts
      works too: where `kernel_layout` has a batch axis it describes `data`, `data_layout` describes
      `grad`, and `out_layout` the result.
    attrs: Conv2DAttrs
    inputs:
      grad: {dtype: number, doc: The gradient of the convolution's result.}
      data: {dtype: number, doc: The input of the convolution.}
    support_level: 2
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      assert kernel_size is not None, "kernel_size is required"
      image_order, weight_order, grad_order = forward_layouts(
          data_layout, kernel_layout, out_layout
      )
      image = channels_first(data.shape, image_order, 2)
      given = channels_first(grad.shape, grad_order, 2)
      count = output_channels(given[1], channels)
      filters = conv_weight_shape(image, weight_order, groups, count, kernel_size)
      forward = conv_shape(
          image, filters, weight_order, groups, count, kernel_size, strides, dilation, padding
      )
      assert all(a == b for a, b in zip(given, forward)), (
          f"grad is {given} in NCHW order, but the convolution gives {forward}"
      )
      return Tensor(filters, result_dtype(grad, out_dtype))
    kernel: Conv2dBackwardWeight
    examples:
      - call: >-
          nn.conv2d_backward_weight(float32[n, 16, 15, 15], float32[n, 3, 32, 32],
          kernel_size=[3, 3], strides=[2, 2])
        result: float32[16, 3, 3, 3]
      - call: >-
          nn.conv2d_backward_weight(float32[2, 6, 6, 8], float32[2, 8, 8, 4], kernel_size=[3, 3],
          groups=2, data_layout="NHWC", kernel_layout="NHWC", out_layout="OHWI")
        result: float32[8, 3, 3, 2]
      - call: nn.conv2d_backward_weight(float32[1, 1, 2, 2], float32[1, 1, 4, 4])
        error: kernel_size is required
      - call: nn.conv2d_backward_weight([[[[1, 10]]]], [[[[1, 2, 3]]]], kernel_size=[1, 2])
        result: [[[[21, 32]]]]

  nn.max_pool2d_grad:
    family: pool_gradient
    doc: |
      Compute the gradient of `nn.max_pool2d` with respect to its data.

      Each window passes its gradient to its largest element, the first of them if several tie.
    attrs: MaxPool2DAttrs
    kernel: MaxPool2dGrad
    examples:
      - call: >-
          nn.max_pool2d_grad(float32[n, 8, 4, 4], float32[n, 8, 8, 8], pool_size=[2, 2],
          strides=[2, 2])
        result: float32[n, 8, 8, 8]
      - call: nn.max_pool2d_grad(float32[1, 1, 4, 4], float32[1, 1, 4, 4], pool_size=[2, 2])
        error: out_grad
      - call: nn.max_pool2d_grad([[[[1.0, 10.0]]]], [[[[3.0, 5.0, 4.0]]]], pool_size=[1, 2])
        result: [[[[0, 11, 0]]]]
      - call: nn.max_pool2d_grad([[[[7.0]]]], [[[[3.0, 5.0]]]], pool_size=[1, 2], dilation=[])
        result: [[[[0, 7]]]]

  nn.avg_pool2d_grad:
    family: pool_gradient
    doc: |
      Compute the gradient of `nn.avg_pool2d` with respect to its data.

      Each window shares its gradient equally among the elements that it counted.
    attrs: AvgPool2DAttrs
    kernel: AvgPool2dGrad
    examples:
      - call: >-
          nn.avg_pool2d_grad(float32[n, 6, 6, 3], float32[n, 8, 8, 3], pool_size=[3, 3],
          layout="NHWC")
        result: float32[n, 8, 8, 3]
      - call: nn.avg_pool2d_grad(float32[1, 1, 4, 4], float32[1, 1, 4, 4], pool_size=[2, 2])
        error: out_grad
      - call: nn.avg_pool2d_grad([[[[2.0, 10.0]]]], [[[[0.0, 0.0, 0.0]]]], pool_size=[1, 2])
        result: [[[[1, 6, 5]]]]
