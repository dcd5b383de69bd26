# Lists of tensors. The items share a dtype, and the element type holds what their shapes share.

dtypes:
  movable_16: [basic_16, {dtype: [float8s], since: 19}, compact]

attrs:
  SequenceEmptyAttrs:
    doc: Options of SequenceEmpty.
    fields:
      dtype: {type: dtype | None, default: null, doc: "The dtype of the items, by default `float32`."}

  SplitToSequenceAttrs:
    doc: Options of SplitToSequence.
    fields:
      axis: {type: int, default: 0, doc: The axis to cut.}
      keepdims:
        type: bool
        default: true
        doc: Whether the items keep that axis. They always do if `split` is a vector.

  ConcatFromSequenceAttrs:
    doc: Options of ConcatFromSequence.
    fields:
      axis: {type: int, doc: The axis along which to join.}
      new_axis: {type: bool, default: false, doc: Whether to insert that axis first.}

ops:
  onnx.SequenceEmpty:
    doc: Make a sequence with no items.
    since: 11
    attrs: SequenceEmptyAttrs
    outputs:
      output: {doc: The sequence.}
    rule: return Sequence(Tensor(None, "float32" if dtype is None else dtype))
    kernel: SequenceEmpty
    examples:
      - call: onnx.SequenceEmpty(dtype="int64")
        result: Sequence[int64[...]]

  onnx.SequenceConstruct:
    doc: Make a sequence of some tensors.
    since: 11
    inputs:
      inputs: {tuple: true, dtype: basic, doc: "The items, at least one."}
    outputs:
      output_sequence: {doc: The sequence.}
    rule: |
      assert len(inputs) > 0, "there must be at least one input"
      element = inputs[0]
      for item in inputs[1:]:
          element = join(element, item)
      return Sequence(element)
    kernel: SequenceConstruct
    examples:
      - call: onnx.SequenceConstruct(([1.0], [2.0, 3.0]))
        result: Sequence([1.0], [2.0, 3.0])
      - call: onnx.SequenceConstruct((float32[n, 2], float32[n, 3]))
        result: Sequence[float32[n, None]]

  onnx.SequenceInsert:
    doc: Add a tensor to a sequence.
    since: 11
    inputs:
      input_sequence: {kinds: [sequence], dtype: basic, doc: The sequence.}
      tensor: {dtype: basic, doc: The new item.}
      position:
        dtype: index_integers
        optional: true
        doc: The item before which it goes. A negative one counts from the end. By default it goes last.
    outputs:
      output_sequence: {doc: The longer sequence.}
    rule: |
      require_single("position", position)
      return Sequence(join(input_sequence.element, tensor))
    kernel: SequenceInsert
    examples:
      - call: onnx.SequenceInsert(Sequence([1.0], [2.0]), [3.0], -1)
        result: Sequence([1.0], [3.0], [2.0])

  onnx.SequenceErase:
    doc: Remove one item from a sequence.
    since: 11
    inputs:
      input_sequence: {kinds: [sequence], dtype: basic, doc: The sequence.}
      position:
        dtype: index_integers
        optional: true
        doc: The item to remove, by default the last. A negative one counts from the end.
    outputs:
      output_sequence: {doc: The shorter sequence.}
    rule: |
      require_single("position", position)
      return input_sequence
    kernel: SequenceErase
    examples:
      - call: onnx.SequenceErase(Sequence([1.0], [2.0]), 0)
        result: Sequence([2.0])

  onnx.SequenceAt:
    doc: Take one item of a sequence.
    since: 11
    inputs:
      input_sequence: {kinds: [sequence], dtype: basic, doc: The sequence.}
      position: {dtype: index_integers, doc: Which item. A negative one counts from the end.}
    outputs:
      tensor: {doc: The item.}
    rule: |
      require_single("position", position)
      return input_sequence.element
    kernel: SequenceAt
    examples:
      - call: onnx.SequenceAt(Sequence([1.0], [2.0, 3.0]), -1)
        result: [2.0, 3.0]

  onnx.SequenceLength:
    doc: Count the items of a sequence.
    since: 11
    inputs:
      input_sequence: {kinds: [sequence], dtype: basic, doc: The sequence.}
    outputs:
      length: {doc: An `int64` scalar.}
    rule: return Tensor([], "int64")
    kernel: SequenceLength
    examples:
      - call: onnx.SequenceLength(Sequence([1.0], [2.0, 3.0]))
        result: int64(2)

  onnx.SplitToSequence:
    doc: Cut a tensor along one axis into a sequence.
    since: 11
    attrs: SplitToSequenceAttrs
    inputs:
      input: {dtype: [basic, {dtype: [bfloat16], since: 24}], doc: The tensor to cut.}
      split:
        dtype: index_integers
        optional: true
        doc: >-
          The size of each piece; or one size as a scalar, with a shorter last piece if need be. By
          default each piece has size 1.
    outputs:
      output_sequence: {doc: The pieces.}
    rule: |
      if not has_rank(input):
          return Sequence(input)
      at = wrap_axis(axis, input.ndim)
      shape = input.shape
      size = UNKNOWN
      # ONNX ignores keepdims beside split, but PyTorch's unbind counts on runtimes that do not.
      if not keepdims and (split is None or split.ndim == 0):
          assert split is None or dim_in("split", split) == 1, "only pieces of 1 can lose the axis"
          return Sequence(Tensor(shape[:at] + shape[at + 1 :], input.dtype))
      if split is None:
          size = 1
      elif has_rank(split):
          assert split.ndim <= 1, f"split must be a scalar or a vector, but has shape {split.shape}"
          sizes = elements(split)
          if sizes is not None and split.ndim == 0:
              assert sizes[0] > 0, f"split must be positive, not {sizes[0]}"
              if certainly(shape[at] % sizes[0] == 0):
                  size = sizes[0]
          elif sizes is not None:
              assert all(piece >= 0 for piece in sizes), f"split cannot be {sizes}"
              assert sum(sizes) == shape[at], f"pieces of {sizes} do not make up {shape[at]}"
              if len(sizes) > 0 and all(certainly(piece == sizes[0]) for piece in sizes):
                  size = sizes[0]
      return Sequence(Tensor(replace_dim(shape, at, size), input.dtype))
    kernel: SplitToSequence
    examples:
      - call: onnx.SplitToSequence([1.0, 2.0, 3.0], 2)
        result: Sequence([1.0, 2.0], [3.0])
      - call: onnx.SplitToSequence(float32[n, 6], [3, 3], axis=1)
        result: Sequence[float32[n, 3]]

  onnx.ConcatFromSequence:
    doc: Join the items of a sequence into one tensor.
    since: 11
    attrs: ConcatFromSequenceAttrs
    inputs:
      input_sequence: {kinds: [sequence], dtype: basic, doc: At least one tensor.}
    outputs:
      concat_result: {doc: The joined tensor.}
    rule: |
      item = input_sequence.element
      if not has_rank(item):
          return item
      if not new_axis:
          return Tensor(replace_dim(item.shape, axis, UNKNOWN), item.dtype)
      at = wrap_axis(axis, item.ndim + 1)
      return Tensor(item.shape[:at] + [UNKNOWN] + item.shape[at:], item.dtype)
    kernel: ConcatFromSequence
    examples:
      - call: onnx.ConcatFromSequence(Sequence([1.0, 2.0], [3.0, 4.0]), axis=1, new_axis=True)
        result: [[1.0, 3.0], [2.0, 4.0]]
