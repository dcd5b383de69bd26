# What Python cannot judge: named dims, inputs without types, errors, limits, bodies and C++ rules.
name: language

functions: |
  def pick(sizes: list[int], index: int) -> int:
      return sizes[index]

  def like(weight: Tensor, data: Tensor) -> None:
      expect(weight, Tensor(data.shape, data.dtype))

  def squared(x: Tensor) -> Tensor:
      return ops.multiply(x, x)

attrs:
  CaseAttrs:
    doc: Which part of a rule to run.
    fields:
      case: {type: str, doc: The part.}
      n: {type: int, default: 0, doc: A number for it.}
      scale: {type: float, default: 1, doc: A float for it.}
  WindowAttrs:
    doc: A struct with a check.
    fields:
      sizes: {type: "list[int]", doc: Some sizes.}
      limit: {type: dim, default: 10, doc: Their greatest sum.}
    check: |
      assert sum(sizes) <= limit, f"{sizes} add up to more than {limit}"
      assert sizes[0] > 0
  RareAttrs:
    doc: The kinds of field that few ops have.
    fields:
      table: {type: expr | None, default: null, doc: A constant.}
      mapping: {type: index_map | None, default: null, doc: A map.}
      blob: {type: bytes, default: "", doc: Some bytes.}
      dims: {type: "list[dim]", default: [], doc: Some dims.}
      flags: {type: "list[bool]", default: [], doc: Some bools.}
      window: {type: WindowAttrs | None, default: null, doc: A struct.}

families:
  cases:
    doc: A test.
    attrs: CaseAttrs
    inputs: {x: {doc: Any tensor.}}

ops:
  language.faults:
    family: cases
    rule: |
      size = 1
      if case == "index":
          size = x.ndim + pick([1, 2], n)
      elif case == "divide":
          size = 6 // n
      elif case == "overflow":
          size = n + 2**62 * 4
      elif case == "negate":
          size = -n
      elif case == "known":
          size = known(x.shape[0])
      elif case == "axis":
          size = wrap_axis(n, x.ndim)
      elif case == "round":
          size = round(scale)
      return Tensor([size + n * 0, x.shape[0] - 2], x.dtype)
    examples:
      - call: language.faults(int8[2], case="index", n=2)
        error: "language.faults: index 2 is out of range for a list of 2 (line 2 of pick(), language.yaml:6, from line 3 of the rule, language.yaml:51)"
      - call: language.faults(int8[2], case="divide")
        error: division by zero (line 5 of the rule
      - call: language.faults(int8[2], case="overflow")
        error: an integer overflows 64 bits (line 7 of the rule
      - call: language.faults(int8[2], case="negate", n=-9223372036854775808)
        error: an integer overflows 64 bits (line 9 of the rule
      - call: language.faults(int8[2 * n], case="known")
        error: a dimension must be a number here, but is 2 * n (line 11 of the rule
      - call: language.faults(int8[2, 2], case="axis", n=-3)
        error: "axis -3 is out of range: rank 2 allows -2 to 1"
      - call: language.faults(int8[2], case="round", scale=1e19)
        error: an integer overflows 64 bits (line 15 of the rule
      - call: language.faults(int8[2], case="round", scale=nan)
        error: nan is not a finite number
      - call: language.faults(int8[1], case="")
        error: the shape [1, -1] has a negative dimension (line 16 of the rule
      - call: language.faults(int8[n], case="")
        result: int8[1, n - 2]

  language.limits:
    family: cases
    rule: |
      total = 0
      if case == "list":
          total = len([0] * n)
      elif case == "rank":
          return Tensor([1] * n, x.dtype)
      elif case == "steps":
          for i in range(n):
              for j in range(n):
                  total += 1
      elif case == "memory":
          for i in range(n):
              total += len([i] * 1000)
      elif case == "append":
          items = []
          for i in range(n):
              items.append(i)
              items[i // 2] += 1
          total = len(items)
      elif case == "text":
          total = len(f"{[[[0] * n] * n] * n}")
      elif case == "tuples":
          result = x
          for i in range(n):
              result = result, result
          return result
      return Tensor([total], x.dtype)
    examples:
      - call: language.limits(int8[], case="list", n=1099511627776)
        error: a list of 1099511627776 items is longer than the 4194304 that are allowed
      - call: language.limits(int8[], case="rank", n=65)
        error: rank 65 is above the limit of 64
      - call: language.limits(int8[], case="steps", n=1000000)
        error: it takes more than the 134217728 steps that are allowed
      - call: language.limits(int8[], case="memory", n=1000000)
        error: it needs more than the 268435456 bytes that are allowed
      - call: language.limits(int8[], case="append", n=1000000)
        result: int8[1000000]
      - call: language.limits(int8[], case="text", n=1000)
        error: a text is longer than
      - call: language.limits(int8[], case="tuples", n=100000)
        error: tuples nest more than 256 deep
      - call: language.limits(int8[], case="tuples", n=100)
        error: line 23 of the rule

  language.dims:
    family: cases
    rule: |
      a, b = x.shape
      if case == "scale":
          return Tensor([floor(a * scale), ceil(b / n)], x.dtype)
      if case == "unify":
          return Tensor([unify(a, b, "the sides")], x.dtype)
      if case == "broadcast":
          return Tensor(broadcast([a], [b]), x.dtype)
      if case == "layout":
          return Tensor(relayout(x.shape, "NC", f"NC{n}c"), x.dtype)
      assert a < b and not a >= b + 1, f"{a} is not below {b}"
      return Tensor([2 * a // 2, UNKNOWN], x.dtype)
    examples:
      - {call: 'language.dims(int8[h, w], case="scale", scale=1.5, n=3)', result: "int8[3 * h // 2, (w + 2) // 3]"}
      - {call: 'language.dims(int8[h, None], case="scale", scale=0.1, n=1)', result: "int8[None, None]"}
      - {call: 'language.dims(int8[h, 4], case="unify")', result: "int8[4]"}
      - {call: 'language.dims(int8[None, h], case="unify")', result: "int8[h]"}
      - {call: 'language.dims(int8[3, 4], case="unify")', error: "the sides must be equal, but are 3 and 4"}
      - {call: 'language.dims(int8[h, w], case="broadcast")', result: "int8[min(h, w, 1) * max(h, w)]"}
      - {call: 'language.dims(int8[h, 1], case="broadcast")', result: "int8[h]"}
      - {call: 'language.dims(int8[None, 3], case="broadcast")', result: "int8[3]"}
      - {call: 'language.dims(int8[2, 3], case="broadcast")', error: "shapes [2] and [3] do not broadcast"}
      - {call: 'language.dims(int8[n, 8 * k], case="layout", n=4)', result: "int8[n, 2 * k, 4]"}
      - {call: 'language.dims(int8[n, 8], case="layout")', error: '"NC0c" is not a layout'}
      - {call: 'language.dims(int8[h, w], case="")', result: "int8[h, None]"}
      - {call: 'language.dims(int8[h + 1, h], case="")', error: h + 1 is not below h}

  language.weights:
    doc: A test.
    inputs:
      data: {doc: Any tensor.}
      weight: {dtype: [float, int8], doc: Like the data.}
      extras: {tuple: true, optional: true, doc: Each is like the data.}
    rule: |
      if has_type(weight):
          assert weight.ndim <= 2, "weight has too many dimensions"
      like(weight, data)
      if extras is not None:
          for extra in extras:
              like(extra, weight)
          return extras
      return weight
    examples:
      - {call: "language.weights(int8[n, 2], None)", result: "int8[n, 2]"}
      - {call: "language.weights(int8[3, None], int8[None, 2])", result: "int8[3, 2]"}
      - {call: "language.weights(int8[], int8[1, 1, 1])", error: too many dimensions}
      - {call: "language.weights(int8[2], None, (None, int8[2]))", result: "(int8[2], int8[2])"}
      - {call: "language.weights(int8[2], int8[3])", error: "weight must have type int8[2], not int8[3]"}
      - {call: "language.weights(int8[2], int8[2], (int8[],))", error: "extras[0] must have type int8[2]"}
      - {call: "language.weights(bool[2], None)", error: "weight must have a float dtype or int8, not bool"}
      - {call: "language.weights((int8[],), int8[])", error: data must be a tensor}
      - {call: "language.weights(int8[], int8[], int8[])", error: extras must be a tuple of tensors}

  language.first:
    doc: A test.
    inputs: {data: {tuple: any, doc: A tensor or a tuple.}}
    rule: |
      if isinstance(data, Tensor):
          return data
      return Tensor([len(data)] + data[0].shape, data[0].dtype), data
    examples:
      - {call: "language.first(int8[2])", result: "int8[2]"}
      - {call: "language.first((int8[3], (bool[],)))", result: "(int8[2, 3], (int8[3], (bool[],)))"}
      - {call: "language.first(((bool[],),))", error: "data[0] must be a tensor"}

  language.values:
    doc: A test.
    inputs: {sizes: {doc: Sizes of any dtype.}}
    rule: |
      if value(sizes) is None:
          return Tensor([UNKNOWN] * known(sizes.shape[0]), "bool")
      return Tensor([size * 2 for size in value(sizes)] + [size // 1 for size in value(sizes)], "bool")
    examples:
      - {call: "language.values(int64[2])", result: "bool[None, None]"}
      - {call: "language.values(uint8([2, 3]))", result: "bool[4, 6, 2, 3]"}
      - {call: "language.values(float16([1.5]))", result: "bool[3, 1]"}
      - {call: "language.values([0.25])", error: 0.5 is not an integer}
      - {call: "language.values(int64([9007199254740993]))", error: read it with int_value()}

  language.rare:
    doc: A test.
    attrs: RareAttrs
    inputs: {x: {doc: Any tensor.}}
    rule: |
      shape = map_shape(mapping, x.shape) if mapping is not None else dims
      if table is not None:
          shape += int_value(table) or []
      if window is not None:
          shape += window.sizes + [window.limit]
      return Tensor(shape + [len(blob) + sum(flags)], x.dtype)
    examples:
      - {call: 'language.rare(int8[8], mapping="lambda i: (i // 4, i % 4)")', result: "int8[2, 4, 0]"}
      - {call: 'language.rare(int8[n], dims=[n, 2], table=[5], blob=b"\xff\x00")', result: "int8[n, 2, 5, 2]"}
      - {call: "language.rare(int8[], flags=[True, False], window={'sizes': [3], 'limit': n})", result: "int8[3, n, 1]"}
      - {call: "language.rare(int8[], window={'sizes': [5, 6]})", error: "[5, 6] add up to more than 10"}
      - {call: "language.rare(int8[], window={'sizes': [0]})", error: "'sizes[0] > 0' does not hold"}
      - {call: "language.rare(int8[], window={'sizes': []})", error: "(line 2 of the check, language.yaml:28)"}

  language.composed:
    family: cases
    rule: |
      return (x, x) if case == "pair" else x
    body: |
      if case == "pair":
          return squared(x), x
      if case == "swap":
          left, right = ops.split(x, indices_or_sections=2, axis=-1)
          return ops.concatenate([right, left], axis=x.ndim - 1)
      if case == "power":
          result = x
          for _ in range(n - 1):
              result = ops.multiply(result, x)
          return result
      if case == "table":
          return ops.take(const([[n, 1], [2, 3]], x.dtype), x, mode=case.replace("table", "clip"))
      if case == "wrong":
          return ops.reshape(x, [n])
      return ops.add(x, const(scale, x.dtype))
    examples:
      - {call: 'language.composed([2, 3], case="pair")', result: "([4, 9], [2, 3])"}
      - {call: 'language.composed([1, 2, 3, 4], case="swap")', result: [3, 4, 1, 2]}
      - {call: 'language.composed([2, 3], case="power", n=3)', result: [8, 27]}
      - {call: 'language.composed([0, 9], case="table", n=7)', result: [7, 3]}
      - {call: 'language.composed(float16([1]), case="", scale=0.5)', result: [1.5]}
      - {call: 'language.composed([1], case="", scale=0.5)', error: a constant of dtype int32 cannot hold 0.5}
      - {call: 'language.composed(uint8([1]), case="", scale=-1)', error: a constant of dtype uint8 cannot hold -1.0}
      - {call: 'language.composed([1], case="wrong", n=2)', error: line 14 of the body}

  language.native:
    doc: A test.
    attrs: WindowAttrs
    inputs:
      first: {dtype: integer, doc: A tensor.}
      parts: {tuple: true, doc: A tuple.}
      anything: {tuple: any, doc: Either.}
      last: {optional: true, doc: A tensor or nothing.}
    rule: {cpp: Native}
    examples:
      - {call: "language.native(int8[n], (bool[], bool[]), int8[], sizes=[3])", result: "(int8[n, 2, 3, 0], int8[])"}
      - {call: "language.native(int8[n], (), (), bool[1], sizes=[3])", result: "(int8[n, 0, 3, 1], ())"}
      - {call: "language.native(int8[], (), (), sizes=[3])", error: "language.native: first must be a vector"}
      - {call: "language.native(bool[1], (), (), sizes=[3])", error: first must have an integer dtype}
