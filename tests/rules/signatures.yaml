# Unknown ranks, sequences, functions, outputs and versions, as rules and bodies see them.
name: signatures
version: 2

functions: |
  def _twice(f: Function, x: Tensor) -> Tensor:
      return f(f(x))

attrs:
  CountAttrs:
    doc: D.
    fields:
      count: {type: int, default: 1, doc: D.}
      flag: {type: bool, default: false, doc: D.}

ops:
  signatures.asks_rank:
    doc: D.
    inputs: {x: {doc: D.}}
    rule: |
      return Tensor([x.ndim] if has_rank(x) else None, "int8"), Tensor([2], x.dtype)
    examples:
      - call: signatures.asks_rank(float32[4, 5, 6])
        result: (int8[3], float32[2])
      - call: signatures.asks_rank(float32[...])
        result: (int8[...], float32[2])

  signatures.reads_ranks:
    doc: D.
    inputs: {a: {doc: D.}, b: {doc: D.}, c: {doc: D.}}
    rule: |
      assert a.ndim == 3 and b.ndim == 1 and c.ndim == 0, "wrong ranks"
      assert a.dtype == b.dtype, "wrong dtypes"
      return Tensor([7] * known(b.shape[0]), "bool"), a
    examples:
      - call: signatures.reads_ranks(int8[1, 2, 3], int8[2], int8[])
        result: (bool[7, 7], int8[1, 2, 3])
      - call: signatures.reads_ranks(int8[...], int8[...], int8[...])
        result: (bool[...], int8[...])
      - call: signatures.reads_ranks(int8[...], int8[2, 2], int8[])
        error: wrong ranks
      - call: signatures.reads_ranks(int8[...], int16[2], int8[])
        error: no rank that was tried for an unknown one fits

  signatures.wrap:
    doc: D.
    inputs: {x: {kinds: [tensor, sequence, optional], dtype: float, doc: D.}}
    rule: |
      if is_optional(x):
          return x.element
      return Optional(x) if is_sequence(x) else Sequence(x)
    examples:
      - {call: "signatures.wrap(float32[n])", result: "Sequence[float32[n]]"}
      - {call: "signatures.wrap(Sequence[float32[n]])", result: "Optional[Sequence[float32[n]]]"}
      - {call: "signatures.wrap(Optional[float32[...]])", result: "float32[...]"}
      - {call: "signatures.wrap(Sequence[int8[n]])", error: "x must have a float dtype, not int8"}
      - {call: "signatures.wrap((float32[n],))", error: x must be a tensor or a sequence or an}

  signatures.either:
    doc: D.
    inputs: {a: {doc: D.}, b: {doc: D.}}
    rule: return join(a, b)
    examples:
      - {call: "signatures.either(int8[n, 2], int8[n, 3])", result: "int8[n, None]"}
      - {call: "signatures.either(int8[2], int8[2, 2])", result: "int8[...]"}
      - {call: "signatures.either(int8[2], bool[2])", error: "no type holds both int8[2] and bool[2]"}
      - {call: "signatures.either(Sequence[int8[2]], int8[2])", error: a must be a tensor}

  signatures.apply_twice:
    doc: D.
    inputs: {x: {doc: D.}, f: {function: true, doc: D.}}
    rule: |
      assert len(f.params) == 1, f"f takes {len(f.params)} arguments"
      return f(*[f(x)])
    body: return _twice(f, x)
    examples:
      - call: "signatures.apply_twice([1, 2], lambda v=int32[n]: concatenate((v, v)))"
        result: [1, 2, 1, 2, 1, 2, 1, 2]
      - call: "signatures.apply_twice(int8[2], lambda a=int8[2], b=int8[2]: a)"
        error: f takes 2 arguments
      - {call: "signatures.apply_twice(int8[2], int8[2])", error: f must be a function}

  signatures.outputs:
    doc: D.
    attrs: CountAttrs
    inputs: {x: {doc: D.}, skipped: {optional: true, doc: D.}, last: {optional: true, doc: D.}}
    outputs:
      first: {doc: D.}
      second: {optional: true, doc: D.}
      third: {optional: true, doc: D.}
    rule: return [x, x if flag else None, last, x][:count]
    body: return [x, ops.negative(x) if flag else None, last, x][:count]
    examples:
      - {call: "signatures.outputs(int8[2], count=3)", result: "int8[2]"}
      - {call: "signatures.outputs([1], count=3, flag=True)", result: "([1], [-1])"}
      - {call: "signatures.outputs([1], last=[5], count=3)", result: "([1], None, [5])"}
      - {call: "signatures.outputs(int8[2], count=0)", error: nothing for the output first}
      - {call: "signatures.outputs(int8[2], count=4)", error: "4 results, but has only 3 outputs"}

  signatures.spliced:
    doc: D.
    attrs: CountAttrs
    inputs: {x: {doc: D.}}
    outputs: {head: {doc: D.}, rest: {tuple: true, doc: D.}}
    rule: return x, [x] * count
    body: return x, [ops.negative(x)] * count
    examples:
      - {call: "signatures.spliced([1], count=2)", result: "([1], [-1], [-1])"}
      - {call: "signatures.spliced([1], count=0)", result: "([1],)"}

  signatures.reads_outputs:
    doc: D.
    attrs: CountAttrs
    inputs: {x: {doc: D.}}
    rule: return x
    body: |
      third = ops.signatures.outputs(x, None, last=ops.add(x, x), count=count, flag=1).third
      alone = ops.signatures.outputs(x).first
      return ops.add(ops.signatures.spliced(third, count=2).rest[1], alone)
    examples:
      - {call: "signatures.reads_outputs([4], count=3)", result: [-4]}
      - {call: "signatures.reads_outputs([4], count=2)", error: leaves out its output third}

  signatures.asks:
    doc: D.
    inputs: {x: {doc: D.}}
    rule: |
      size = x.shape[0]
      return Tensor([1 * certainly(size + 1 > 0), 1 * certainly(size > 2), 1 * is_constant(x)], "int8")
    examples:
      - {call: "signatures.asks(int8[n])", result: "int8[1, 0, 0]"}
      - {call: "signatures.asks([1, 2, 3])", result: "int8[1, 1, 1]"}

  signatures.native:
    doc: D.
    inputs:
      x: {doc: D.}
      items: {tuple: true, kinds: [tensor, sequence], doc: D.}
      f: {function: true, doc: D.}
    rule: {cpp: Native}
    examples:
      - call: "signatures.native(int8[2], (Sequence[int8[3]],), lambda v=bool[]: v)"
        result: (int8[2], Sequence[int8[3]], bool[])
      - call: "signatures.native(int8[...], (int8[3],), lambda v=bool[]: v)"
        result: (int8[...], int8[...], bool[...])
