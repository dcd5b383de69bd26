# Slices, joins and padding, of data and of shapes.

functions: |
  def _has_unit_steps(steps: Tensor | None) -> bool:
      if steps is None:
          return True
      found = value(steps)
      return found is not None and all(step == 1 for step in found)

  # The starts, ends, axes and steps of a Slice, if they are constants.
  def _slice_fields(
      x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor | None, steps: Tensor | None
  ) -> list[list[int]] | None:
      firsts, lasts = int_value(starts), int_value(ends)
      if firsts is None or lasts is None:
          return None
      cut, strides = chosen_axes(axes, len(firsts), x.ndim), slice_steps(steps, len(firsts))
      if cut is None or not is_known(strides):
          return None
      return [firsts, lasts, cut, strides]

rewrites:
  drop_slice:
    doc: Drop a `Slice` that takes everything.
    simplifies: true
    match: |
      result = ops.onnx.Slice(x, starts, ends, optional(axes), optional(steps))
      return result
    replace: return x if _has_shape_of(x, result) and _has_unit_steps(steps) else None
    examples:
      - given: {x: "float32[n, 3]", starts: "int64([0])", ends: "int64([9223372036854775807])"}
      - given: {x: "float32[3]", starts: [-1], ends: [-4], axes: [0], steps: [-1]}
        applies: false

  join_slices:
    doc: Cut different axes in one `Slice`.
    simplifies: true
    match: |
      part = ops.onnx.Slice(x, starts, ends, optional(axes), optional(steps))
      return ops.onnx.Slice(part, starts2, ends2, optional(axes2), optional(steps2))
    replace: |
      first = _slice_fields(x, starts, ends, axes, steps)
      second = _slice_fields(x, starts2, ends2, axes2, steps2)
      if first is None or second is None or any(axis in first[2] for axis in second[2]):
          return None
      both = [int64s(a + b) for a, b in zip(first, second)]
      return ops.onnx.Slice(x, both[0], both[1], both[2], both[3])
    examples:
      - given: {x: "float32[n, 5]", starts: [1], ends: [4], starts2: [0], ends2: [-1], axes2: [1]}
      - given: {x: "float32[n, 5]", starts: [1], ends: [4], starts2: [0], ends2: [-1]}
        applies: false

  split_halves:
    doc: Turn two slices that share out one axis into a `Split`.
    simplifies: true
    match: |
      front = ops.onnx.Slice(x, starts, middle, axes, optional(steps))
      back = ops.onnx.Slice(x, middle, ends, axes, optional(steps))
      return front, back
    replace: |
      fields = _slice_fields(x, starts, middle, axes, steps)
      if fields is None or fields[0] != [0] or fields[3] != [1]:
          return None
      axis = fields[2][0]
      sizes = [front.shape[axis], back.shape[axis]]
      if not is_known(sizes) or 0 in sizes or not certainly(sum(sizes) == x.shape[axis]):
          return None
      if x.dtype not in ("float16", "float32", "float64", "int32", "int64"):
          return None
      return ops.onnx.Split(x, int64s(sizes), axis=axis, num_results=2)
    examples:
      - given: {x: "float32[n, 6]", starts: [0], middle: [2], ends: [99], axes: [-1]}
      - given: {x: "float32[n, 6]", starts: [0], middle: [2], ends: [5], axes: [-1]}
        applies: false

  drop_empty_parts:
    doc: Leave the empty tensors out of a `Concat`, and drop one that is left with a single part.
    simplifies: true
    match: return ops.onnx.Concat(parts, axis=axis)
    replace: |
      kept = [part for part in parts if not certainly(part.shape[axis] == 0)]
      if len(kept) <= 1:
          return (kept + parts)[0]
      return ops.onnx.Concat(kept, axis=axis) if len(kept) < len(parts) else None
    examples:
      - given: {parts: "(float32[n, 0], float32[n, 2])", axis: 1}
      - given: {parts: "(float32[2], float32[0], float32[n])", axis: 0}
      - {given: {parts: "(float32[0, 2], float32[0, 3])", axis: 1}, applies: false}

  join_leading_concat:
    doc: Join the parts of an inner `Concat` and what follows them in one call.
    simplifies: true
    match: return ops.onnx.Concat([ops.onnx.Concat(parts, axis=inner), last], axis=axis)
    replace: |
      if wrap_axis(inner, last.ndim) != wrap_axis(axis, last.ndim) or len(parts) >= 64:
          return None
      return ops.onnx.Concat(parts + [last], axis=axis)
    examples: [{given: {parts: "(float32[n], float32[2])", inner: 0, last: "float32[3]", axis: -1}}]

  join_trailing_concat:
    doc: Join the parts of an inner `Concat` and what comes before them in one call.
    simplifies: true
    match: return ops.onnx.Concat([first, ops.onnx.Concat(parts, axis=inner)], axis=axis)
    replace: |
      if wrap_axis(inner, first.ndim) != wrap_axis(axis, first.ndim) or len(parts) >= 64:
          return None
      return ops.onnx.Concat([first] + parts, axis=axis)
    examples: [{given: {parts: "(float32[n], float32[2])", inner: 0, first: "float32[3]", axis: 0}}]

  drop_split:
    doc: Drop a `Split` into one part.
    simplifies: true
    match: |
      parts = ops.onnx.Split(x, optional(sizes), **rest)
      first = parts[0]
      return first
    replace: return x if _has_shape_of(x, first) else None
    examples: [{given: {x: "float32[n, 3]", sizes: "int64([3])", rest: {axis: 1}}}]

  drop_pad:
    doc: Drop a `Pad` that adds nothing.
    simplifies: true
    match: return ops.onnx.Pad(x, pads, optional(fill), optional(axes), **rest)
    replace: |
      amounts = value(pads)
      return x if amounts is not None and all(amount == 0 for amount in amounts) else None
    examples:
      - given: {x: "float32[n]", pads: "int64([0, 0])"}
      - {given: {x: "float32[4]", pads: "int64([1, -1])"}, applies: false}

  gather_with_axes:
    doc: Give the new axes to the constant indices of a `Gather` from a vector, not to its result.
    simplifies: true
    match: return ops.onnx.Unsqueeze(ops.onnx.Gather(x, indices, **rest), axes)
    replace: |
      if x.ndim != 1 or not is_constant(indices) or not is_constant(axes):
          return None
      return ops.onnx.Gather(x, ops.onnx.Unsqueeze(indices, axes))
    examples: [{given: {x: "int64[4]", indices: -1, axes: "int64([0])"}}]

  gather_one:
    doc: Pick one element of a vector with a `Gather`, instead of a `Slice` and a `Squeeze`.
    simplifies: true
    match: |
      result = ops.onnx.Squeeze(
          ops.onnx.Slice(x, starts, ends, optional(axes), optional(steps)), optional(gone)
      )
      return result
    replace: |
      if x.ndim != 1 or result.ndim != 0 or not is_known(x.shape):
          return None
      fields = _slice_fields(x, starts, ends, axes, steps)
      if fields is None or fields[3] != [1]:
          return None
      return ops.onnx.Gather(x, const(known(slice_start(x.shape[0], fields[0][0], 1)), "int64"))
    examples: [{given: {x: "int64[4]", starts: [-2], ends: [-1]}}]

  gather_reordering:
    doc: |
      Reorder a short vector with one `Gather`. PyTorch takes four calls to bring the amounts of a
      padding into ONNX's order.
    simplifies: true
    match: |
      pairs = ops.onnx.Reshape(x, first)
      flipped = ops.onnx.Slice(pairs, starts, ends, axes, steps)
      return ops.onnx.Reshape(ops.onnx.Transpose(flipped, perm=perm), second)
    replace: |
      if is_constant(x) or x.ndim != 1 or not is_known(x.shape) or known(x.shape[0]) > 64:
          return None
      if not all(is_constant(one) for one in [first, starts, ends, axes, steps, second]):
          return None
      places = ops.onnx.Reshape(int64s(list(range(known(x.shape[0])))), first)
      moved = ops.onnx.Transpose(ops.onnx.Slice(places, starts, ends, axes, steps), perm=perm)
      return ops.onnx.Gather(x, ops.onnx.Reshape(moved, second))
    examples:
      - given:
          x: int64[6]
          first: int64([-1, 2])
          starts: [-1]
          ends: [-99]
          axes: [0]
          steps: [-1]
          second: int64([-1])

  slice_shape:
    doc: Let `Shape` report only the axes that are taken from it.
    simplifies: true
    match: |
      return ops.onnx.Slice(ops.onnx.Shape(x), starts, ends, optional(axes), optional(steps))
    replace: |
      firsts, lasts = int_value(starts), int_value(ends)
      if firsts is None or lasts is None or len(firsts) != 1 or not _has_unit_steps(steps):
          return None
      first = known(slice_start(x.ndim, firsts[0], 1))
      return ops.onnx.Shape(x, start=first, end=first + len(x.shape[firsts[0] : lasts[0]]))
    examples:
      - given: {x: "float32[a, b, c]", starts: [-2], ends: [99]}
      - given: {x: "float32[a, b, c]", starts: [-9], ends: [-1]}

  gather_shape:
    doc: Let `Shape` report the one axis that is gathered from it.
    simplifies: true
    match: return ops.onnx.Gather(ops.onnx.Shape(x), indices)
    replace: |
      picks = value(indices) if certainly(indices.shape == [1]) else None
      if picks is None or not -x.ndim <= picks[0] < x.ndim:
          return None
      axis = wrap_axis(picks[0], x.ndim)
      return ops.onnx.Shape(x, start=axis, end=axis + 1)
    examples: [{given: {x: "float32[a, b, c]", indices: [-1]}}]
