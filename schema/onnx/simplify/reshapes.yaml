# Reshapes, transposes and broadcasts.

functions: |
  # Reshape's codes for taking `given` to `wanted` at every size, or None if there are none. A 0
  # copies only the same axis. A -1 is ambiguous beside a size that may be 0, so there it may only
  # stay where it was, at `open_axis`.
  def _constant_target(given: list[Dim], wanted: list[Dim], open_axis: int) -> list[int] | None:
      codes: list[int] = []
      for axis, size in enumerate(wanted):
          if is_known(size) and size > 0:
              codes.append(size)
          else:
              codes.append(0 if axis < len(given) and certainly(size == given[axis]) else -1)
      if codes.count(-1) > 1:
          return None
      if -1 in codes and codes.index(-1) != open_axis:
          if not all(code != 0 or certainly(size > 0) for code, size in zip(codes, wanted)):
              return None
      return codes

  def _open_axis(target: Tensor) -> int:
      entries = elements(target)
      if entries is not None:
          for axis, entry in enumerate(entries):
              if certainly(entry == -1):
                  return axis
      return -1

  # Where `longer` has the axes of size 1 that `shorter` lacks, if that is all the difference.
  def _added_axes(shorter: list[Dim], longer: list[Dim]) -> list[int] | None:
      added: list[int] = []
      for axis, size in enumerate(longer):
          at = axis - len(added)
          if at < len(shorter) and certainly(size == shorter[at]):
              continue
          if not certainly(size == 1):
              return None
          added.append(axis)
      return added if len(longer) - len(added) == len(shorter) else None

  # `x` in the shape of `model`, by at most one call that has no computed input.
  def _in_shape_of(x: Tensor, model: Tensor, open_axis: int = -1) -> Tensor | None:
      added = _added_axes(x.shape, model.shape)
      if added is not None:
          return ops.onnx.Unsqueeze(x, int64s(added)) if len(added) > 0 else x
      removed = _added_axes(model.shape, x.shape)
      if removed is not None:
          return ops.onnx.Squeeze(x, int64s(removed))
      codes = _constant_target(x.shape, model.shape, open_axis)
      return None if codes is None else ops.onnx.Reshape(x, int64s(codes))

  # `result`, which is a Reshape of `between` to `target`, made from `x` instead.
  def _reshape_directly(
      x: Tensor, between: Tensor, target: Tensor, allowzero: bool, result: Tensor
  ) -> Tensor | None:
      plain = _in_shape_of(x, result, _open_axis(target))
      entries = elements(target)
      if plain is not None or entries is None:
          return plain
      copies_alike = [
          certainly(entry != 0)
          or (axis < min(x.ndim, between.ndim) and certainly(x.shape[axis] == between.shape[axis]))
          for axis, entry in enumerate(entries)
      ]
      if allowzero or all(copies_alike):
          return ops.onnx.Reshape(x, target, allowzero=allowzero)
      if certainly(entries == result.shape):
          return ops.onnx.Reshape(x, target, allowzero=True)
      return None

  # Whether `a` and `b` broadcast to the shape of `result` by themselves.
  def _broadcast_fills(a: Tensor, b: Tensor, result: Tensor) -> bool:
      for back in range(1, result.ndim + 1):
          size = result.shape[-back]
          if not any(back <= one.ndim and certainly(one.shape[-back] == size) for one in [a, b]):
              return False
      return True

rewrites:
  drop_reshape:
    doc: >-
      Drop a `Reshape` that keeps the shape, or give it a constant target in place of a computed
      one.
    simplifies: true
    match: |
      result = ops.onnx.Reshape(x, target, **rest)
      return result
    replace: |
      if _has_shape_of(x, result):
          return x
      return None if is_constant(target) else _in_shape_of(x, result, _open_axis(target))
    examples:
      - given: {x: "float32[n, 4]", target: "int64([0, -1])"}
      - given: {x: "float32[b, s, 6]", target: "onnx.Shape(float32[b, s, 2, 3])"}
      - given: {x: "float32[b, s, 6]", target: "onnx.Shape(float32[b * s, 6])"}
      - doc: A -1 beside `b` could be any size when `b` is 0.
        given: {x: "float32[b, s, 6]", target: "onnx.Shape(float32[b, 6 * s])"}
        applies: false

  drop_flatten:
    doc: Drop a `Flatten` of a matrix.
    simplifies: true
    match: return ops.onnx.Flatten(x, axis=axis)
    replace: return x if x.ndim == 2 and axis in (1, -1) else None
    examples: [{given: {x: "float32[n, 4]", axis: 1}}]

  drop_repeat:
    doc: Drop an `Expand` or a `Tile` that repeats nothing.
    simplifies: true
    each: {op: [onnx.Expand, onnx.Tile]}
    match: |
      result = op(x, sizes)
      return result
    replace: return x if _has_shape_of(x, result) else None
    examples:
      - given: {x: "float32[n, 4]", sizes: "int64([1, 1])"}
      - {given: {x: "float32[n, 1]", sizes: "int64([1, 2])"}, applies: false}

  join_reshapes:
    doc: Reshape once instead of twice.
    simplifies: true
    match: |
      between = ops.onnx.Reshape(x, first, **rest)
      result = ops.onnx.Reshape(between, target, allowzero=allowzero)
      return result
    replace: return _reshape_directly(x, between, target, allowzero, result)
    examples:
      - given: {x: "float32[n, 6]", first: "int64([-1])", target: "int64([-1, 2, 3])"}
      - given: {x: "float32[a, b]", first: "int64([-1])", target: "onnx.Shape(float32[b, a])"}

  join_axes_and_reshape:
    doc: Skip a change of axes of size 1 before a `Reshape`.
    simplifies: true
    each: {op: [onnx.Squeeze, onnx.Unsqueeze]}
    match: |
      between = op(x, axes)
      result = ops.onnx.Reshape(between, target, allowzero=allowzero)
      return result
    replace: return _reshape_directly(x, between, target, allowzero, result)
    examples: [{given: {x: "float32[n, 1, 6]", axes: "int64([1])", target: "int64([0, 2, 3])"}}]

  join_flatten_and_reshape:
    doc: Skip a `Flatten` before a `Reshape`.
    simplifies: true
    match: |
      between = ops.onnx.Flatten(x, **rest)
      result = ops.onnx.Reshape(between, target, allowzero=allowzero)
      return result
    replace: return _reshape_directly(x, between, target, allowzero, result)
    examples: [{given: {x: "float32[n, 3, 2]", target: "int64([0, 2, 3])"}}]

  join_reshape_and_axes:
    doc: Let a `Reshape` add or remove the axes of size 1 itself.
    simplifies: true
    each: {op: [onnx.Squeeze, onnx.Unsqueeze]}
    match: |
      result = op(ops.onnx.Reshape(x, target, **rest), axes)
      return result
    replace: return _in_shape_of(x, result)
    examples: [{given: {x: "float32[n, 6]", target: "int64([0, 1, 2, 3])", axes: "int64([1])"}}]

  join_reshape_and_flatten:
    doc: Let a `Reshape` give the matrix itself.
    simplifies: true
    match: |
      result = ops.onnx.Flatten(ops.onnx.Reshape(x, target, **rest), axis=axis)
      return result
    replace: return _in_shape_of(x, result)
    examples: [{given: {x: "float32[n, 6]", target: "int64([0, 2, 3])", axis: 1}}]

  join_axes:
    doc: Add or remove axes of size 1 in one step.
    simplifies: true
    each:
      outer: [onnx.Unsqueeze, onnx.Unsqueeze, onnx.Squeeze, onnx.Squeeze]
      inner: [onnx.Unsqueeze, onnx.Squeeze, onnx.Unsqueeze, onnx.Squeeze]
    match: |
      result = outer(inner(x, first), second)
      return result
    replace: return _in_shape_of(x, result)
    examples: [{given: {x: "float32[n, 1, 1, m]", first: "int64([1])", second: "int64([1])"}}]

  keep_reduced_axes:
    doc: Let a reduction keep the axes that an `Unsqueeze` puts back.
    simplifies: true
    each: {op: [onnx.ReduceSum, onnx.ReduceMean, onnx.ReduceMax, onnx.ReduceL2]}
    match: return ops.onnx.Unsqueeze(op(x, axes, keepdims=False), axes)
    replace: return op(x, axes) if certainly(prod(axes.shape) > 0) else None
    examples: [{given: {x: "float32[n, 3, 2]", axes: "int64([-1, 1])"}}]

  drop_transpose:
    doc: Drop a `Transpose` that keeps the axes in order.
    simplifies: true
    match: return ops.onnx.Transpose(x, perm=perm)
    replace: return x if permutation(perm, x.ndim) == list(range(x.ndim)) else None
    examples:
      - given: {x: "float32[n, n]", perm: [0, 1]}
      - {given: {x: "float32[n, n]"}, applies: false}

  join_transposes:
    doc: Transpose once instead of twice.
    simplifies: true
    match: return ops.onnx.Transpose(ops.onnx.Transpose(x, perm=first), perm=second)
    replace: |
      order = [permutation(first, x.ndim)[axis] for axis in permutation(second, x.ndim)]
      return x if order == sorted(order) else ops.onnx.Transpose(x, perm=order)
    examples: [{given: {x: "float32[a, b, c]", first: [1, 0, 2], second: [0, 2, 1]}}]

  cancel_transposes_around:
    doc: Drop a transpose before an elementwise function and its inverse after it.
    simplifies: true
    each: {op: [onnx.Relu, onnx.Sigmoid, onnx.Tanh]}
    match: return ops.onnx.Transpose(op(ops.onnx.Transpose(x, perm=first)), perm=second)
    replace: |
      order = [permutation(first, x.ndim)[axis] for axis in permutation(second, x.ndim)]
      return op(x) if order == sorted(order) else None
    examples: [{given: {x: "float32[a, b, c]", first: [1, 2, 0], second: [2, 0, 1]}}]

  broadcast_implicitly:
    doc: Drop an `Expand` that the op after it would do anyway.
    simplifies: true
    each: {op: [onnx.Add, onnx.Mul, onnx.And, onnx.Or, onnx.Equal]}
    match: |
      result = op(ops.onnx.Expand(x, sizes), y)
      return result
    replace: return op(x, y) if _broadcast_fills(x, y, result) else None
    examples:
      - given: {op: onnx.Add, x: "float32[n, 1]", sizes: "int64([1, 3])", y: "float32[3]"}
      - given: {op: onnx.And, x: "bool[n, 1]", sizes: "int64([1, 3])", y: "bool[n, 3]"}
      - given: {op: onnx.Mul, x: "float32[n, 1]", sizes: "int64([1, 3])", y: "float32[1]"}
        applies: false

  choose_before_expand:
    doc: Turn a mask into numbers before it is expanded, which the op that adds it may then do.
    simplifies: true
    match: return ops.onnx.Where(ops.onnx.Expand(mask, sizes), a, b)
    replace: |
      if a.ndim > 0 or b.ndim > 0 or a.dtype not in ("float16", "float32", "float64"):
          return None
      return ops.onnx.Expand(ops.onnx.Where(mask, a, b), sizes)
    examples: [{given: {mask: "bool[n, 1]", sizes: "int64([1, 3])", a: 0.0, b: -9.0}}]
