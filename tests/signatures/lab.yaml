# An op set with a history, and with every kind of input and result.
name: lab
version: 5
onnx_domain: org.example.lab
operators: {add: lab.plus}

dtypes:
  wide: [float32, float64]
  reals: [wide, {dtype: [float16], since: 3}]

attrs:
  ScaleAttrs:
    doc: Options of `lab.scale`.
    fields:
      factor: {type: float, default: 2.0, doc: "The factor $f$ in $|f x| < \\frac{1}{2}$."}
  Scale1Attrs:
    doc: Options of the first `lab.scale`.
    fields:
      percent: {type: int, default: 200, doc: The factor in hundredths.}
  MixAttrs:
    doc: Options of `lab.mix`.
    fields:
      mode:
        type: enum
        choices: {sum: Add them., product: {doc: Multiply them., since: 2}}
        default: sum
        doc: How the inputs are joined.
      negate: {type: bool, default: false, since: 4, doc: Whether to negate the result.}
      legacy: {type: bool, default: false, until: 3, doc: It never did anything.}
  FillAttrs:
    doc: Options of `lab.fill`.
    fields:
      shape: {type: "list[int]", length: [1, 2], from_int: 2, doc: The shape of the result.}
      dtype: {type: dtype, dtype: reals, default: float32, doc: The dtype of the result.}
  LogAttrs:
    doc: Options of `lab.log`.
    fields:
      quiet: {type: bool, default: false, doc: Whether to write nothing.}

ops:
  lab.plus:
    doc: Add two tensors.
    commutative: true
    inputs:
      a: {like: b, doc: One tensor.}
      b: {like: a, doc: Another of the same type.}
    rule: |
      assert a.dtype == b.dtype, f"the dtypes differ: {a.dtype} and {b.dtype}"
      return Tensor(broadcast(a.shape, b.shape), a.dtype)
    body: return ops.add(a, b)

  lab.scale:
    doc: Multiply by a factor. See also `lab.plus`.
    attrs: ScaleAttrs
    inputs:
      x: {dtype: reals, doc: The values.}
    rule: return x
    body: return ops.multiply(x, const(factor, x.dtype))
    examples:
      - {call: "lab.scale([1.0], factor=3)", result: [3.0]}
    earlier:
      1:
        until: 2
        attrs: Scale1Attrs
        body: return ops.lab.scale(x, factor=percent / 100)
        downgrade: |
          if floor(factor * 100) != factor * 100:
              return None
          return ops.lab.scale(x, percent=floor(factor * 100))
        examples:
          - {call: "lab.scale([1.0], percent=50)", result: [0.5]}
          - {call: "lab.scale(float16[2])", error: must have dtype}
      2:
        until: 4
        doc: Multiply by one more than the factor.
        body: return ops.lab.scale(x, factor=factor + 1)
        downgrade: return ops.lab.scale(x, factor=factor - 1)
        examples:
          - {call: "lab.scale([1.0], factor=3)", result: [4.0]}

  lab.mix:
    doc: Join up to three tensors.
    attrs: MixAttrs
    inputs:
      first: {optional: true, like: main, doc: Joined before `main`.}
      main: {dtype: reals, doc: The values.}
      last: {optional: true, like: main, since: 3, doc: Joined after `main`.}
    rule: |
      if last is not None:
          assert last.ndim <= main.ndim, "last has too many axes"
      return main
    kernel: Mix
    examples:
      - {call: "lab.mix(None, [2.0])", result: [2.0]}
      - {call: "lab.mix(main=[2.0], last=[3.0], mode='product')", result: [6.0]}
      - {call: "lab.mix([1.0], lab.scale([2.0]), negate=True)", result: [-5.0]}
      - {call: "lab.mix(None, float32[...])", result: "float32[...]"}

  lab.strict:
    doc: Give back a vector.
    inputs:
      x: {dtype: float32, doc: The values.}
    rule: |
      assert x.ndim == 1, "x must be a vector"
      return x
    kernel: Same
    earlier:
      1: {until: 3, rule: return x}

  lab.gone:
    doc: Negate.
    until: 3
    inputs:
      x: {doc: The values.}
    rule: return x
    body: return ops.lab.scale(x, factor=-1)

  lab.reversed:
    doc: Subtract the first input from the second, and ignore the third.
    until: 3
    inputs:
      a: {doc: What is taken away.}
      b: {doc: What it is taken from.}
      ignored: {doc: Plays no part.}
    rule: return b
    body: return ops.subtract(b, a)

  lab.lost:
    doc: Do something that nothing else can.
    until: 3
    inputs:
      x: {doc: The values.}
    rule: return x

  lab.fill:
    doc: Repeat a value.
    since: 2
    attrs: FillAttrs
    inputs:
      value: {like: dtype, doc: A scalar.}
    rule: return Tensor(shape, dtype)
    body: return ops.full(value, shape=shape, dtype=dtype)
    examples:
      - {call: "lab.fill(1.5, shape=1)", result: [[1.5]]}
      - {call: "lab.fill(1, shape=1, dtype=int8)", error: "dtype must be one of float16, float32"}

  lab.parts:
    doc: Give back what it is given.
    inputs:
      x: {doc: The first.}
      y: {optional: true, doc: The second.}
      rest: {tuple: true, optional: true, doc: Any more.}
    outputs:
      head: {doc: The first.}
      in: {optional: true, since: 5, doc: The second.}
      tail: {tuple: true, doc: The others.}
    rule: |
      if rest is None:
          return x, y
      return x, y, *rest
    examples:
      - call: lab.parts(int4[2], rest=(string[1], complex64[n]))
        result: (int4[2], None, string[1], complex64[n])

  lab.log:
    doc: Write a tensor down.
    attrs: LogAttrs
    effects: return not quiet
    inputs:
      x: {doc: The values.}
    rule: return x

  lab.apply:
    doc: Call a function twice.
    inputs:
      f: {function: true, doc: The function.}
      x: {doc: Its first argument.}
    rule: return f(f(x))
    body: return f(f(x))
    examples:
      - call: "lab.apply(lambda v=float32[2]: lab.plus(v, topk([1.0, 2.0])[0]), [0.0, 1.0])"
        result: [4.0, 3.0]

  lab.pass:
    doc: Give back a value of any kind.
    inputs:
      x: {kinds: [tensor, sequence, optional], doc: The value.}
    rule: return x
    kernel: Pass
    examples:
      - {call: "lab.pass(Sequence[float32[n]])", result: "Sequence[float32[n]]"}
      - {call: "lab.pass(Sequence([1], [2, 3]))", result: "Sequence([1], [2, 3])"}
      - {call: "lab.pass(Optional[Sequence[int8[2]]]())", result: Optional()}
      - {call: "lab.pass(Optional(['a', 'b']))", result: "Optional(['a', 'b'])"}
      - {call: "lab.pass([1 - 2j])", result: "complex64([1 - 2j])"}
