rewrites:
  cancel:
    doc: An op that undoes itself.
    simplifies: true
    each: {op: [toy.neg, toy.flip]}
    match: return op(op(x))
    replace: return x
    examples:
      - given: {x: "float32[n, 3]"}
      - given: {op: toy.neg, x: "float16[2]"}
  swap_abs:
    doc: Two lists of ops go in step.
    each: {outer: [toy.cos, toy.abs], inner: [toy.abs, toy.neg]}
    match: return outer(inner(x))
    replace: return outer(x)
    examples: [{given: {x: "float32[4]"}}]
  square:
    doc: A name that is used twice.
    match: return ops.toy.mul(x, x)
    replace: return ops.toy.square(x)
    examples: [{given: {x: "float32[4]"}}]
  times_one:
    doc: A constant takes the dtype of what it is compared with.
    match: return ops.toy.mul(x, const(1))
    replace: return x
    examples: [{given: {x: "float64[4]"}}, {given: {x: "int8[4]"}}]
  times_zero:
    doc: It drops an operand.
    match: return ops.toy.add(ops.toy.mul(x, const(0)), y)
    replace: return y if certainly(x == y) else None
    examples:
      - given: {x: "int32[n]", y: "int32[n]"}
      - {given: {x: "int32[2, 2]", y: "int32[2]"}, applies: false}
  add_negated:
    doc: It changes the order of its operands.
    match: return ops.toy.add(ops.toy.neg(a), b)
    replace: return ops.toy.sub(b, a)
    examples: [{given: {a: "float32[n]", b: 2.0}}]
  constant_last:
    doc: It matches its own result, in the other order.
    match: return ops.toy.add(c, x)
    replace: return ops.toy.add(x, c) if is_constant(c) and not is_constant(x) else None
  merge_scales:
    doc: Fields are bound, or at their defaults.
    match: return ops.toy.scale(ops.toy.scale(x, factor=a), factor=b)
    replace: return ops.toy.scale(x, factor=a * b)
    examples: [{given: {x: "float32[3]", a: 2, b: 0.5}}]
  merge_like_scales:
    doc: The other fields are passed on, and must be the same.
    match: return ops.toy.scale(ops.toy.scale(x, factor=a, **rest), factor=b, **rest)
    replace: return ops.toy.scale(x, factor=a * b, **rest)
    examples: [{given: {x: "float32[3]", a: 2, b: 3, rest: {mode: fast}}}]
  fast_double:
    doc: Fields are literals.
    match: return ops.toy.scale(x, factor=2, mode="fast")
    replace: return ops.toy.add(x, x)
    examples: [{given: {x: "float32[3]"}}]
  add_bias:
    doc: One optional input may be there, and the other must not.
    match: return ops.toy.add(ops.toy.affine(x, optional(gain)), bias)
    replace: return ops.toy.affine(x, gain, bias) if certainly(bias == x) else None
    examples:
      - given: {x: "float32[3]", bias: "float32[3]"}
      - given: {x: "float32[3]", gain: 2.0, bias: "float32[3]"}
  max_of_negated:
    doc: A tuple of patterns.
    match: return ops.toy.max([ops.toy.neg(x), x])
    replace: return ops.toy.abs(x)
    examples: [{given: {x: "float32[5]"}}]
  max_of_one:
    doc: A tuple that is bound whole.
    match: return ops.toy.max(items)
    replace: return items[0] if len(items) == 1 else None
    examples:
      - given: {items: "(float32[2],)"}
      - {given: {items: "(float32[2], float32[2])"}, applies: false}
  sine_only:
    doc: An output of a call.
    match: return ops.toy.sincos(x).sine
    replace: return ops.toy.sin(x)
    examples: [{given: {x: "float32[2]"}}]
  split_sincos:
    doc: A call that gives a tuple.
    match: return ops.toy.sincos(x)
    replace: return ops.toy.sin(x), ops.toy.cos(x)
    examples: [{given: {x: "float32[2]"}}]
  join_sincos:
    doc: Two results side by side.
    match: return ops.toy.sin(x), ops.toy.cos(x)
    replace: return ops.toy.sincos(x)
    examples: [{given: {x: "float32[n]"}}]
  fuse_add_abs:
    doc: Two results, one inside the other.
    match: |
      total = ops.toy.add(a, b)
      return ops.toy.mul(ops.toy.abs(total), gain), total
    replace: |
      if not certainly(a == b):
          return None
      fused = ops.toy.add_abs(a, b, gain)
      return fused.size, fused.total
    examples: [{given: {a: "float32[n]", b: "float32[n]", gain: 0.5}}]
  fuse_gap:
    doc: It matches toy.distance too, through its body.
    match: return ops.toy.abs(ops.toy.sub(a, b))
    replace: return ops.toy.gap(a, b)
    examples: [{given: {a: "float32[n]", b: "float32[n]"}}]
  fuse_distance:
    doc: It builds an op whose body is its pattern.
    match: return ops.toy.abs(ops.toy.sub(a, b))
    replace: return ops.toy.distance(a, b)
    examples: [{given: {a: "float32[n]", b: "float32[n]"}}]
  sine_less:
    doc: It reaches through the body of toy.difference, and below it.
    match: return ops.toy.add(ops.toy.sin(a), ops.toy.neg(b))
    replace: return ops.subtract(ops.sin(a), b)
  constant_one:
    doc: A call without inputs.
    match: return ops.toy.one()
    replace: return const(1.0)
    examples: [{given: {}}]
  lower_abs:
    doc: It would cover only a part of the body of toy.distance.
    match: return ops.toy.abs(x)
    replace: return ops.abs(x)
  negate_sum:
    doc: It matches, and builds, an op that has an earlier form.
    match: return ops.toy.sum(ops.toy.neg(x), axes, keepdims=1)
    replace: return ops.toy.neg(ops.toy.sum(x, axes, keepdims=1))
    examples: [{given: {x: "float32[n, 3]", axes: [1]}}]
  send_to_post:
    doc: One call with effects for another.
    match: return ops.toy.send(x)
    replace: return ops.toy.post(x)
    examples: [{given: {x: "float32[2]"}}]
  drop_send:
    doc: It would lose an effect.
    match: return ops.toy.send(x)
    replace: return x
    examples: [{given: {x: "float32[2]"}, applies: false}]
  ping: {doc: D., match: return ops.toy.ping(x), replace: return ops.toy.pong(x)}
  pong: {doc: D., match: return ops.toy.pong(x), replace: return ops.toy.ping(x)}
  grow:
    doc: It doubles the program for ever.
    match: return ops.toy.ping(x)
    replace: return ops.toy.add(ops.toy.ping(x), ops.toy.ping(ops.toy.neg(x)))
  retype:
    doc: Its replacement has another type.
    match: return ops.toy.cos(x)
    replace: return ops.cast(x, dtype="int8")
  by_rank:
    doc: It reads a rank, and may fail.
    match: return ops.toy.sin(x)
    replace: return x if known(x.shape[0]) == 0 else None
