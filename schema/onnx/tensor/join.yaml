functions: |
  def split_sizes(whole: Dim, sizes: list[Dim], count: int | None) -> list[Dim]:
      assert len(sizes) > 0, "there must be at least one part"
      assert count is None or count == len(sizes), (
          f"there are {len(sizes)} sizes for {count} results"
      )
      assert sum(sizes) == whole, f"the sizes {sizes} do not add up to {whole}"
      return require_sizes("split", sizes)

  def even_sizes(whole: Dim, count: int | None) -> list[Dim]:
      assert count is not None, "without split, num_results must say how many parts there are"
      assert whole % count == 0, f"{whole} does not split into {count} equal parts"
      return [whole // count] * count

  def split_input(whole: Dim, split: Tensor, count: int | None) -> list[Dim]:
      sizes = listed_in("split", split)
      if sizes is None:
          assert count is not None, "split has no fixed length, so num_results must give it"
          return unknown_shape(count)
      return split_sizes(whole, sizes, count)

  def split_elements(whole: Tensor, axis: int, parts: list[Tensor]) -> list[list[Real]] | None:
      found = real_elements(whole)
      if found is None:
          return None
      strides = dense_strides(known(whole.shape))
      pieces: list[list[Real]] = []
      start = 0
      for part in parts:
          pieces.append([found[at] for at in view_positions(known(part.shape), strides, start)])
          start += known(part.shape[axis]) * strides[axis]
      return pieces

groups:
  SplitAxis:
    axis: {type: int, default: 0, doc: The axis to cut. A negative one counts from the end.}
    num_results:
      type: int | None
      min: 1
      default: null
      doc: How many parts there are, if nothing else says so.

attrs:
  ConcatAttrs:
    doc: Options of onnx.Concat.
    fields:
      axis: {type: int, doc: The axis to join along. A negative one counts from the end.}

  SplitAttrs:
    doc: Options of onnx.Split.
    include: [SplitAxis]
    fields:
      num_outputs:
        type: int | None
        min: 1
        default: null
        doc: Instead of `split`, cut this many equal parts, of which the last may be smaller.

  Split13Attrs:
    doc: Options of onnx.Split, from when its equal parts had to fill the axis.
    include: [SplitAxis]

  Split2Attrs:
    doc: Options of onnx.Split, from when its sizes were a field.
    include: [SplitAxis]
    fields:
      split: {type: "list[int] | None", min: 0, default: null, doc: The size of each part.}

ops:
  onnx.Concat:
    doc: Join tensors end to end along an axis.
    attrs: ConcatAttrs
    inputs:
      inputs: {dtype: basic_13, tuple: true, doc: "Tensors of one dtype, whose other sizes agree."}
    outputs:
      concat_result: {doc: The joined tensor.}
    rule: |
      assert len(inputs) > 0, "there must be at least one tensor"
      dtype = inputs[0].dtype
      for part in inputs:
          require_dtype("every tensor", part, dtype)
      ranked = [part for part in inputs if has_rank(part)]
      if len(ranked) == 0:
          return Tensor(None, dtype)
      shape = ranked[0].shape
      at = wrap_axis(axis, len(shape))
      for part in ranked[1:]:
          for i, size in enumerate(require_rank("every tensor", part, len(shape))):
              shape[i] = (
                  shape[i] + size
                  if i == at
                  else unify(shape[i], size, "the sizes of the other axes")
              )
      if len(ranked) < len(inputs):
          shape[at] = UNKNOWN
      return Tensor(shape, dtype)
    elements: |
      if all(real_elements(part) is None for part in inputs):
          return None
      parts = [elements_or_unknown(part) for part in inputs]
      rows = prod(known(result.shape)[:axis])
      joined: list[Real] = []
      for row in range(rows):
          for found in parts:
              width = len(found) // rows
              joined += found[row * width : (row + 1) * width]
      return joined
    kernel: Concat
    examples:
      - call: onnx.Concat(([[1], [2]], [[3, 4], [5, 6]]), axis=1)
        result: [[1, 3, 4], [2, 5, 6]]
      - call: onnx.Concat((float32[b, past, 8], float32[b, seq, 8]), axis=-2)
        result: float32[b, past + seq, 8]

  onnx.Split:
    doc: Cut a tensor into consecutive parts along an axis.
    attrs: SplitAttrs
    inputs:
      input: &whole {dtype: basic_13, doc: The tensor to cut.}
      split: {dtype: int64, optional: true, doc: The size of each part.}
    outputs:
      outputs: {tuple: true, doc: "The parts, in order."}
    rule: |
      whole = input.shape[wrap_axis(axis, input.ndim)]
      if split is not None:
          assert num_outputs is None, "give split or num_outputs, but not both"
          sizes = split_input(whole, split, num_results)
      else:
          assert num_outputs is not None, "give split or num_outputs"
          most = ceil_div(whole, num_outputs)
          last = whole - most * (num_outputs - 1)
          assert last >= 0, (
              f"{whole} does not split into {num_outputs} parts of which only the last is smaller"
          )
          sizes = split_sizes(whole, [most] * (num_outputs - 1) + [last], num_results)
      return [Tensor(replace_dim(input.shape, axis, size), input.dtype) for size in sizes]
    elements: return split_elements(input, axis, result)
    kernel: Split
    earlier:
      2:
        until: 13
        doc: The same, with the sizes as a field. Without them, the parts are equal.
        attrs: Split2Attrs
        inputs: {input: *whole}
        rule: |
          whole = input.shape[wrap_axis(axis, input.ndim)]
          if split is None:
              sizes = even_sizes(whole, num_results)
          else:
              sizes = split_sizes(whole, axes_or_empty(split), num_results)
          return [Tensor(replace_dim(input.shape, axis, size), input.dtype) for size in sizes]
        body: |
          if split is None:
              return ops.onnx.Split(
                  input, axis=axis, num_outputs=num_results, num_results=num_results
              )
          return ops.onnx.Split(input, const(split, "int64"), axis=axis, num_results=num_results)
        downgrade: |
          if split is not None:
              sizes = value(split)
              if sizes is None:
                  return None
              return ops.onnx.Split(input, axis=axis, split=sizes, num_results=num_results)
          if num_outputs is None or not certainly(input.shape[axis] % num_outputs == 0):
              return None
          return ops.onnx.Split(input, axis=axis, num_results=num_outputs)
        examples:
          - call: onnx.Split([1, 2, 3], split=[1, 2])
            result: ([1], [2, 3])
          - call: onnx.Split(float32[n, 6], axis=1, num_results=2)
            result: (float32[n, 3], float32[n, 3])
      13:
        until: 18
        doc: The same, but without `split` the parts are equal.
        attrs: Split13Attrs
        rule: |
          whole = input.shape[wrap_axis(axis, input.ndim)]
          sizes = (
              even_sizes(whole, num_results)
              if split is None
              else split_input(whole, split, num_results)
          )
          return [Tensor(replace_dim(input.shape, axis, size), input.dtype) for size in sizes]
        body: |
          count = num_results if split is None else None
          return ops.onnx.Split(input, split, axis=axis, num_outputs=count, num_results=num_results)
        downgrade: |
          if num_outputs is None:
              return ops.onnx.Split(input, split, axis=axis, num_results=num_results)
          if not certainly(input.shape[axis] % num_outputs == 0):
              return None
          return ops.onnx.Split(input, axis=axis, num_results=num_outputs)
        examples:
          - call: onnx.Split([1, 2, 3], int64([1, 2]))
            result: ([1], [2, 3])
          - call: onnx.Split(float32[n, 6], axis=1, num_results=2)
            result: (float32[n, 3], float32[n, 3])
    examples:
      - call: onnx.Split([1, 2, 3, 4, 5], num_outputs=2)
        result: ([1, 2, 3], [4, 5])
      - call: onnx.Split(float32[n, 12], int64([8, 4]), axis=-1)
        result: (float32[n, 8], float32[n, 4])
      - call: onnx.Split(float32[5], int64([2, 2]))
        error: do not add up to 5
