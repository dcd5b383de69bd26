# Reshapes, transposes and broadcasts.

functions: |
  # `x` in the shape of `model`, if constants can say that at every size. A -1 needs numbers other
  # than 0 beside it, and a 0 copies only the same axis.
  def _reshaped_as(x: Tensor, model: Tensor) -> Tensor | None:
      if certainly(x.shape == model.shape):
          return x
      codes = [-1] * model.ndim
      for axis, size in enumerate(model.shape):
          if certainly(size != 0) and is_known(size):
              codes[axis] = size
          elif axis < x.ndim and certainly(x.shape[axis] == size):
              codes[axis] = 0
      if -1 in codes and (0 in codes or codes.count(-1) > 1):
          return None
      return ops.reshape(x, newshape=codes)

  def _axis_order(axes: list[int] | None, ndim: int) -> list[int]:
      if axes is None or len(axes) == 0:
          return list(reversed(range(ndim)))
      return [wrap_axis(axis, ndim) for axis in axes]

rewrites:
  drop_reshape:
    doc: Drop an op that only changes the shape, if the shape stays.
    simplifies: true
    each: {op: [reshape, squeeze, broadcast_to, tile]}
    match: |
      result = op(x, **rest)
      return result
    replace: return x if certainly(x.shape == result.shape) else None
    examples:
      - given: {op: reshape, x: "float32[n, 4]", rest: {newshape: [-1, 4]}}
      - given: {op: squeeze, x: "float32[2, 4]"}
      - given: {op: broadcast_to, x: "float32[2, 4]", rest: {shape: [2, 4]}}
      - given: {op: tile, x: "float32[n, 4]", rest: {reps: [1]}}

  fix_reshape:
    doc: Give a reshape a constant shape in place of one that another tensor gives.
    simplifies: true
    each: {op: [reshape_like, dyn.reshape]}
    match: |
      result = op(x, model, **rest)
      return result
    replace: return _reshaped_as(x, result)
    examples:
      - given: {op: reshape_like, x: "float32[n, 4]", model: "float32[n, 2, 2]"}
      - given: {op: dyn.reshape, x: "float32[n, 4]", model: [-1, 2]}
      - {given: {op: reshape_like, x: "float32[a, b]", model: "float32[b, a]"}, applies: false}

  join_reshapes:
    doc: Reshape once instead of twice.
    simplifies: true
    each:
      outer: [reshape, reshape, reshape, squeeze, expand_dims, squeeze, expand_dims]
      inner: [reshape, squeeze, expand_dims, reshape, reshape, expand_dims, squeeze]
    match: |
      result = outer(inner(x, **first), **second)
      return result
    replace: return _reshaped_as(x, result)
    examples:
      - given:
          outer: reshape
          inner: reshape
          x: "float32[n, 6]"
          first: {newshape: [-1]}
          second: {newshape: [-1, 2, 3]}
      - given:
          outer: squeeze
          inner: expand_dims
          x: "float32[n, 6]"
          first: {axis: 1}
          second: {axis: [1]}

  drop_transpose:
    doc: Drop a transpose that keeps the axes in order.
    simplifies: true
    match: return ops.transpose(x, axes=axes)
    replace: return x if _axis_order(axes, x.ndim) == list(range(x.ndim)) else None
    examples:
      - given: {x: "float32[n, n]", axes: [0, -1]}
      - {given: {x: "float32[n, n]"}, applies: false}

  join_transposes:
    doc: Transpose once instead of twice.
    simplifies: true
    match: return ops.transpose(ops.transpose(x, axes=first), axes=second)
    replace: |
      inner = _axis_order(first, x.ndim)
      return ops.transpose(x, axes=[inner[axis] for axis in _axis_order(second, x.ndim)])
    examples: [{given: {x: "float32[a, b, c]", first: [1, 0, 2], second: [0, -1, 1]}}]

  drop_layout_transform:
    doc: Drop a change from a layout to itself.
    simplifies: true
    match: return ops.layout_transform(x, src_layout=layout, dst_layout=layout)
    replace: return x
    examples: [{given: {x: "float32[n, 4]", layout: NC}}]
