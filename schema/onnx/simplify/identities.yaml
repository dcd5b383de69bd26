# Calls that change nothing, and second spellings of one thing.

functions: |
  # Whether every number of one dtype is also one of the other.
  def _fits_in(narrow: DType, wide: DType) -> bool:
      if narrow.bits < 8 or (narrow.kind == "float" and narrow.bits == 8):
          return narrow == "bool" and wide.kind != "string" and wide.bits >= 16
      if narrow.kind == "bool":
          return wide.kind in ("int", "uint") or (wide.kind == "float" and wide.bits >= 16)
      if narrow.kind == wide.kind or (narrow.kind == "uint" and wide.kind == "int"):
          return narrow.bits < wide.bits
      return False

rewrites:
  drop_identity:
    doc: Use the input of an `Identity` directly.
    simplifies: true
    match: return ops.onnx.Identity(x)
    replace: return x
    examples: [{given: {x: "float32[n]"}}]

  drop_dropout:
    doc: Drop a `Dropout` that does not train.
    simplifies: true
    match: |
      dropout = ops.onnx.Dropout(x, optional(ratio), optional(training), **rest)
      return dropout.output
    replace: return x if training is None or _sole_value(training) == 0 else None
    examples:
      - given: {x: "float32[n]", ratio: 0.5}
      - {given: {x: "float32[n]", ratio: 0.5, training: "bool[]"}, applies: false}

  drop_cast:
    doc: Drop a cast to the dtype that a tensor has.
    simplifies: true
    match: return ops.onnx.Cast(x, to=to, **rest)
    replace: |
      # Saturation turns the infinities of an 8-bit float into numbers.
      return x if x.dtype == to and to != "float8_e5m2" else None
    examples:
      - given: {x: "int64[n]", to: int64}
      - {given: {x: "int64[n]", to: int32}, applies: false}

  name_cast_dtype:
    doc: Name the dtype of a `CastLike`, so that its second input is not needed.
    simplifies: true
    match: return ops.onnx.CastLike(x, model, saturate=saturate, round_mode=round_mode)
    replace: return ops.onnx.Cast(x, to=model.dtype, saturate=saturate, round_mode=round_mode)
    examples: [{given: {x: "int32[n]", model: "float32[2]"}}]

  join_casts:
    doc: Skip a cast that loses nothing on the way to another.
    simplifies: true
    match: return ops.onnx.Cast(ops.onnx.Cast(x, to=between), to=to)
    replace: |
      if (
          not _fits_in(x.dtype, between)
          or to == "string"
          or (to.bits <= 8 and to != x.dtype and to != "bool")
      ):
          return None
      return ops.onnx.Cast(x, to=to)
    examples:
      - given: {x: "float16[n]", between: float32, to: float16}
      - given: {x: "bool[n]", between: int64, to: float32}
      - {given: {x: "float32[n]", between: float16, to: float32}, applies: false}
      - {given: {x: "int32[n]", between: uint64, to: float32}, applies: false}

  drop_zero:
    doc: Drop the addition or subtraction of 0, and an `Or` with false.
    simplifies: true
    each: {op: [onnx.Add, onnx.Sub, onnx.Or, onnx.Xor]}
    match: return op(x, zero)
    replace: return x if _is_neutral(zero, 0, x) else None
    examples:
      - given: {op: onnx.Add, x: "float32[n]", zero: 0.0}
      - given: {op: onnx.Sub, x: "int32[n]", zero: [0]}
      - given: {op: onnx.Or, x: "bool[n]", zero: false}
      - given: {op: onnx.Xor, x: "bool[n]", zero: false}
      - {given: {op: onnx.Add, x: "float32[n]", zero: [[0.0]]}, applies: false}

  drop_one:
    doc: Drop a factor, a divisor or an exponent of 1, and an `And` with true.
    simplifies: true
    each: {op: [onnx.Mul, onnx.Div, onnx.Pow, onnx.And]}
    match: return op(x, one)
    replace: return x if _is_neutral(one, 1, x) else None
    examples:
      - given: {op: onnx.Mul, x: "float32[n]", one: 1.0}
      - given: {op: onnx.Div, x: "int32[n]", one: 1}
      - given: {op: onnx.Pow, x: "float32[n]", one: 1.0}
      - given: {op: onnx.And, x: "bool[n]", one: true}

  spell_reciprocal:
    doc: Write `1 / x` as `Reciprocal`.
    simplifies: true
    match: return ops.onnx.Div(one, x)
    replace: |
      return ops.onnx.Reciprocal(x) if x.dtype.kind == "float" and _is_neutral(one, 1, x) else None
    examples:
      - given: {one: 1.0, x: "float32[n]"}
      - {given: {one: 1, x: "int32[n]"}, applies: false}

  cancel_negations:
    doc: Drop two negations in a row.
    simplifies: true
    each: {op: [onnx.Neg, onnx.Not]}
    match: return op(op(x))
    replace: return x
    examples:
      - given: {op: onnx.Neg, x: "float32[n]"}
      - given: {op: onnx.Not, x: "bool[n]"}

  drop_repetition:
    doc: Drop the second call of an op that has nothing left to do.
    simplifies: true
    each: {op: [onnx.Relu, onnx.Abs, onnx.Ceil, onnx.Floor]}
    match: |
      once = op(x)
      return op(once)
    replace: return once
    examples: [{given: {x: "float32[n]"}}]

  drop_lone_operand:
    doc: Drop an op over a list of one tensor.
    simplifies: true
    each: {op: [onnx.Sum, onnx.Mean, onnx.Max, onnx.Min]}
    match: return op([x])
    replace: return x
    examples: [{given: {x: "float32[n]"}}]

  join_offsets:
    doc: Add two constants to an integer at once.
    simplifies: true
    each:
      inner: [onnx.Add, onnx.Add, onnx.Sub, onnx.Sub, onnx.Mul]
      outer: [onnx.Add, onnx.Sub, onnx.Add, onnx.Sub, onnx.Mul]
      between: [onnx.Add, onnx.Sub, onnx.Sub, onnx.Add, onnx.Mul]
    match: return outer(inner(x, a), b)
    replace: |
      if x.dtype.kind != "int" or _sole_value(a) is None or _sole_value(b) is None:
          return None
      return inner(x, between(a, b))
    examples: [{given: {x: "int32[n]", a: 3, b: 5}}]

  clip_instead_of_relu:
    doc: Drop a `Relu` before a `Clip` that raises the negative numbers anyway.
    simplifies: true
    match: return ops.onnx.Clip(ops.onnx.Relu(x), low, optional(high))
    replace: |
      least = _sole_value(low)
      return ops.onnx.Clip(x, low, high) if least is not None and least >= 0 else None
    examples:
      - given: {x: "float32[n]", low: 0.0, high: 0.5}
      - {given: {x: "float32[n]", low: -1.0}, applies: false}

  swap_choices:
    doc: Choose the other way round instead of negating the condition.
    simplifies: true
    match: return ops.onnx.Where(ops.onnx.Not(condition), a, b)
    replace: return ops.onnx.Where(condition, b, a)
    examples: [{given: {condition: "bool[n]", a: "float32[n]", b: 2.0}}]

  take_known_choice:
    doc: Drop a `Where` whose condition is the same everywhere.
    simplifies: true
    match: |
      result = ops.onnx.Where(condition, a, b)
      return result
    replace: |
      flags = elements(condition)
      if flags is None or not is_known(flags) or len(set(flags)) != 1:
          return None
      chosen = a if flags[0] == 1 else b
      return chosen if _has_shape_of(chosen, result) else None
    examples:
      - given: {condition: [false, false], a: 2.0, b: "float32[2]"}
      - {given: {condition: [true, true], a: 2.0, b: "float32[2]"}, applies: false}

  take_known_branch:
    doc: Call the branch of an `If` that its condition is known to choose.
    simplifies: true
    match: return ops.onnx.If(condition, first, second)
    replace: |
      flag = _sole_value(condition)
      if flag is None:
          return None
      return subgraph_results(first() if flag == 1 else second())
    examples:
      - given: {condition: false, first: "lambda: ([1.0, 2.0],)", second: "lambda: ([3.0],)"}
