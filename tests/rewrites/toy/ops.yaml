name: toy
version: 3

attrs:
  ScaleAttrs:
    doc: D.
    fields:
      factor: {type: float, default: 1, doc: D.}
      mode: {type: enum, choices: [exact, fast], default: exact, doc: D.}
  SumAttrs:
    doc: D.
    fields:
      keepdims: {type: bool, default: false, doc: D.}
  Sum1Attrs:
    doc: D.
    fields:
      axes: {type: "list[int]", doc: D.}
      keepdims: {type: bool, default: false, doc: D.}

families:
  unary:
    doc: D.
    inputs: {x: {dtype: float, doc: D.}}
    rule: return x
  binary:
    doc: D.
    inputs: {a: {doc: D.}, b: {like: a, doc: D.}}
    rule: return Tensor(broadcast(a.shape, b.shape), a.dtype)

ops:
  toy.neg: {family: unary, body: return ops.negative(x)}
  toy.abs: {family: unary, body: return ops.abs(x)}
  toy.sin: {family: unary, body: return ops.sin(x)}
  toy.cos: {family: unary, body: return ops.cos(x)}
  toy.add: {family: binary, commutative: true, body: "return ops.add(a, b)"}
  toy.mul: {family: binary, commutative: true, body: "return ops.multiply(a, b)"}
  toy.sub: {family: binary, body: "return ops.subtract(a, b)"}
  toy.square: {family: unary, since: 3, body: "return ops.multiply(x, x)"}
  toy.scale:
    family: unary
    attrs: ScaleAttrs
    body: return ops.multiply(x, const(factor, x.dtype))
  toy.affine:
    doc: D.
    inputs: {x: {doc: D.}, gain: {optional: true, doc: D.}, bias: {optional: true, doc: D.}}
    rule: return x
    body: |
      scaled = x if gain is None else ops.multiply(x, gain)
      return scaled if bias is None else ops.add(scaled, bias)
  toy.max:
    doc: D.
    commutative: true
    inputs: {items: {tuple: true, doc: D.}}
    rule: return items[0]
    body: |
      most = items[0]
      for item in items[1:]:
          most = ops.maximum(most, item)
      return most
  toy.sincos:
    family: unary
    outputs: {sine: {doc: D.}, cosine: {doc: D.}}
    rule: return x, x
    body: return ops.sin(x), ops.cos(x)
  toy.add_abs:
    doc: D.
    inputs: {a: {doc: D.}, b: {doc: D.}, gain: {doc: D.}}
    outputs: {size: {doc: D.}, total: {doc: D.}}
    rule: return a, a
    body: |
      total = ops.add(a, b)
      return ops.multiply(ops.abs(total), gain), total
  # Its body is in the ops of this set, so patterns see through it.
  toy.distance:
    family: binary
    body: return ops.toy.abs(ops.toy.sub(a, b))
  toy.difference:
    doc: Its body opens a tuple.
    inputs: {pair: {tuple: true, doc: D.}}
    rule: return pair[0]
    body: return ops.toy.add(pair[0], ops.toy.neg(pair[1]))
  toy.one: {doc: D., rule: 'return Tensor([], "float32")', body: return const(1.0)}
  toy.gap: {family: binary, body: "return ops.abs(ops.subtract(a, b))"}
  toy.sum:
    doc: D.
    attrs: SumAttrs
    inputs: {x: {doc: D.}, axes: {dtype: int32, doc: D.}}
    rule: |
      named = value(axes)
      assert named is not None, "axes must be a constant"
      gone = [wrap_axis(axis, x.ndim) for axis in named]
      kept = [1 if i in gone else d for i, d in enumerate(x.shape) if keepdims or i not in gone]
      return Tensor(kept, x.dtype)
    body: return ops.sum(x, axis=value(axes), keepdims=keepdims)
    earlier:
      1:
        until: 2
        attrs: Sum1Attrs
        inputs: {x: {doc: D.}}
        rule: |
          gone = [wrap_axis(axis, x.ndim) for axis in axes]
          kept = [1 if i in gone else d for i, d in enumerate(x.shape) if keepdims or i not in gone]
          return Tensor(kept, x.dtype)
        body: return ops.toy.sum(x, const(axes), keepdims=keepdims)
        downgrade: |
          named = value(axes)
          return None if named is None else ops.toy.sum(x, axes=named, keepdims=keepdims)
  toy.flip:
    family: unary
    body: return ops.negative(x)
    earlier:
      1:
        until: 2
        doc: It used to drop the sign first.
        body: return ops.toy.flip(ops.toy.abs(x))
  toy.send: {family: unary, effects: true}
  toy.post: {family: unary, effects: true}
  toy.ping: {family: unary}
  toy.pong: {family: unary}
