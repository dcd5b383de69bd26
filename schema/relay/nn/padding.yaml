functions: |
  def padded_shape(shape: list[Dim], pad_width: list[list[Dim]], copies: bool) -> list[Dim]:
      assert len(pad_width) == len(shape), (
          f"pad_width must have a pair for each of the {len(shape)} axes, not {len(pad_width)}"
      )
      padded = []
      for extent, pair in zip(shape, pad_width):
          assert len(pair) == 2, f"each entry of pad_width must be a pair, not {pair}"
          added = pair[0] + pair[1]
          assert extent + added >= 0, f"pad_width {pair} removes more than {extent} elements"
          if copies:
              assert added <= 0 or extent >= 1, "an empty axis has no elements to pad with"
          padded.append(extent + added)
      return padded

attrs:
  PadAttrs:
    doc: Options of the pad ops.
    fields:
      pad_width:
        type: list[list[int]]
        doc: >-
          For each axis, how many elements to add before and after it. A negative number removes
          elements.
      pad_mode:
        type: enum
        choices:
          constant: Use `pad_value`.
          edge: Repeat the first or last element.
          reflect: Mirror the data about its first or last element, which is not repeated.
        default: constant
        doc: Where the new elements come from.

  MirrorPadAttrs:
    doc: Options of nn.mirror_pad.
    fields:
      mode:
        type: enum
        choices:
          SYMMETRIC: The first or last element is repeated in the mirror image.
          REFLECT: The first or last element is the mirror, and is not repeated.
        default: SYMMETRIC
        doc: Where the mirror stands.
      pad_width:
        type: list[list[int]]
        min: 0
        doc: For each axis, how many elements to add before and after it.

  DilateAttrs:
    doc: Options of nn.dilate.
    fields:
      strides:
        type: list[int]
        min: 1
        default: [1, 1]
        doc: For each axis, the step in the result between neighbouring elements of the data.
      dilation_value: {type: float, default: 0.0, doc: The value that fills the gaps.}

ops:
  nn.pad:
    doc: Add elements at both ends of each axis, or remove them, as `numpy.pad` adds them.
    attrs: PadAttrs
    inputs:
      data: &data {doc: The tensor to pad.}
      pad_value: &pad_value
        like: data
        doc: One element, which is converted to the data's dtype. Only mode `constant` reads it.
    support_level: 2
    traits: {TOpPattern: injective}
    rule: |
      require_single("pad_value", pad_value)
      return Tensor(padded_shape(data.shape, pad_width, pad_mode != "constant"), data.dtype)
    kernel: Pad
    examples:
      - call: nn.pad(float32[n, h, w], float32[], pad_width=[[0, 0], [1, 1], [2, -1]])
        result: float32[n, h + 2, w + 1]
      - call: nn.pad([[1, 2], [3, 4]], 9, pad_width=[[1, 0], [0, 1]])
        result: [[9, 9, 9], [1, 2, 9], [3, 4, 9]]
      - call: nn.pad([1, 2, 3], 0, pad_width=[[2, 1]], pad_mode="reflect")
        result: [3, 2, 1, 2, 3, 2]

  dyn.nn.pad:
    doc: Pad a tensor as `nn.pad` does, by amounts that are computed at run time.
    attrs: PadAttrs
    unused: [pad_width]
    inputs:
      data: *data
      pad_width:
        dtype: integer
        doc: How many elements to add before and after each axis, as `[rank, 2]`.
      pad_value: *pad_value
    support_level: 2
    traits: {TOpPattern: injective}
    rule: |
      expect(pad_width, Tensor([data.ndim, 2], pad_width.dtype))
      require_single("pad_value", pad_value)
      widths = elements(pad_width)
      if widths is None:
          return Tensor([UNKNOWN] * data.ndim, data.dtype)
      pairs = [widths[2 * i : 2 * i + 2] for i in range(data.ndim)]
      return Tensor(padded_shape(data.shape, pairs, pad_mode != "constant"), data.dtype)
    kernel: DynPad
    examples:
      - call: dyn.nn.pad(float32[2, 7], int64[2, 2], float32[])
        result: float32[None, None]
      - call: dyn.nn.pad([1, 2], [[2, 1]], 0, pad_mode="edge")
        result: [1, 1, 1, 2, 2]

  nn.mirror_pad:
    doc: Extend each axis with its mirror image. Wide padding mirrors again at the far end.
    attrs: MirrorPadAttrs
    inputs:
      data: *data
    support_level: 2
    traits: {TOpPattern: injective}
    rule: return Tensor(padded_shape(data.shape, pad_width, True), data.dtype)
    kernel: MirrorPad
    examples:
      - call: nn.mirror_pad(float32[n, h, w], pad_width=[[0, 0], [1, 1], [1, 1]], mode="REFLECT")
        result: float32[n, h + 2, w + 2]
      - call: nn.mirror_pad([1, 2, 3], pad_width=[[2, 1]])
        result: [2, 1, 1, 2, 3, 3]

  nn.dilate:
    doc: Move the elements of a tensor apart, and fill the gaps with a value.
    attrs: DilateAttrs
    inputs:
      data: {doc: The tensor to spread out.}
    traits: {TOpPattern: injective}
    rule: |
      assert len(strides) == data.ndim, (
          f"strides must have a step for each of the {data.ndim} axes, not {len(strides)}"
      )
      shape = [(extent - 1) * step + 1 for extent, step in zip(data.shape, strides)]
      assert all(extent >= 0 for extent in shape), "an empty axis cannot be dilated"
      return Tensor(shape, data.dtype)
    kernel: Dilate
    examples:
      - call: nn.dilate(float32[n, w], strides=[1, 2])
        result: float32[n, 2 * w - 1]
      - call: nn.dilate([[1, 2], [3, 4]], strides=[2, 2])
        result: [[1, 0, 2], [0, 0, 0], [3, 0, 4]]
