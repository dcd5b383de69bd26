# Calls that change nothing, and second spellings of one thing.

functions: |
  # Whether `tensor` is a constant of one element, `number`, that adds no axes to `other`.
  def _is_just(tensor: Tensor, number: float, other: Tensor) -> bool:
      if not is_constant(tensor) or tensor.ndim > other.ndim or known(prod(tensor.shape)) != 1:
          return False
      return value(tensor) == [number]

rewrites:
  drop_copy:
    doc: Use the input of a `copy` directly.
    simplifies: true
    match: return ops.copy(x)
    replace: return x
    examples: [{given: {x: "float32[n]"}}]

  drop_cast:
    doc: Drop a cast to the dtype that a tensor has.
    simplifies: true
    match: return ops.cast(x, dtype=dtype)
    replace: return x if x.dtype == dtype else None
    examples:
      - given: {x: "int32[n]", dtype: int32}
      - {given: {x: "int32[n]", dtype: int8}, applies: false}

  name_cast_dtype:
    doc: Name the dtype of a `cast_like`, so that its second input is not needed.
    simplifies: true
    match: return ops.cast_like(x, model)
    replace: return ops.cast(x, dtype=model.dtype)
    examples: [{given: {x: "int32[n]", model: "float32[2]"}}]

  join_casts:
    doc: Skip a cast to a wider dtype of the same kind on the way to another.
    simplifies: true
    match: return ops.cast(ops.cast(x, dtype=between), dtype=dtype)
    replace: |
      widens = x.dtype.kind == between.kind and 8 <= x.dtype.bits < between.bits
      return ops.cast(x, dtype=dtype) if widens else None
    examples:
      - given: {x: "float16[n]", between: float32, dtype: float16}
      - {given: {x: "float32[n]", between: float16, dtype: float32}, applies: false}

  drop_zero:
    doc: Drop the addition or subtraction of 0.
    simplifies: true
    each: {op: [add, subtract]}
    match: return op(x, zero)
    replace: return x if _is_just(zero, 0, x) else None
    examples:
      - given: {x: "float32[n]", zero: 0.0}
      - {given: {x: "float32[n]", zero: [[0.0]]}, applies: false}

  drop_one:
    doc: Drop a factor, a divisor or an exponent of 1.
    simplifies: true
    each: {op: [multiply, divide, power]}
    match: return op(x, one)
    replace: return x if _is_just(one, 1, x) else None
    examples: [{given: {x: "float32[n]", one: 1.0}}]

  spell_rsqrt:
    doc: Write `1 / sqrt(x)` as `rsqrt`.
    simplifies: true
    match: return ops.divide(one, ops.sqrt(x))
    replace: return ops.rsqrt(x) if _is_just(one, 1, x) else None
    examples: [{given: {one: 1.0, x: [4.0, 0.25]}}]

  cancel_negations:
    doc: Drop two negations in a row.
    simplifies: true
    match: return ops.negative(ops.negative(x))
    replace: return x
    examples: [{given: {x: "float32[n]"}}]

  join_clips:
    doc: Clip once instead of twice.
    simplifies: true
    match: return ops.clip(ops.clip(x, a_min=low, a_max=high), a_min=low2, a_max=high2)
    replace: |
      if not (low <= high2 and low2 <= high and low <= high and low2 <= high2):
          return None
      return ops.clip(x, a_min=max(low, low2), a_max=min(high, high2))
    examples:
      - given: {x: "float32[n]", low: -0.5, high: 0.5, low2: 0.0, high2: 6.0}
      - {given: {x: "float32[n]", low: -0.5, high: 0.5, low2: 1.0, high2: 6.0}, applies: false}

  drop_lone_part:
    doc: Drop the concatenation of one tensor.
    simplifies: true
    match: return ops.concatenate([x], axis=axis)
    replace: return x
    examples: [{given: {x: "float32[n]"}}]

  drop_pad:
    doc: Drop a `nn.pad` that adds nothing.
    simplifies: true
    match: return ops.nn.pad(x, fill, pad_width=widths, pad_mode=mode)
    replace: return x if all(pair == [0, 0] for pair in widths) else None
    examples: [{given: {x: "float32[n]", fill: 1.0, widths: [[0, 0]]}}]

  drop_slice:
    doc: Drop a `strided_slice` that takes everything.
    simplifies: true
    match: |
      result = ops.strided_slice(x, strides=strides, **rest)
      return result
    replace: |
      is_forward = strides is None or all(stride > 0 for stride in strides)
      return x if is_forward and certainly(x.shape == result.shape) else None
    examples: [{given: {x: "float32[3, n]", rest: {begin: [0], end: [9]}}}]
