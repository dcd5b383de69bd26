name: stateful
uses: [relay]

ops:
  stateful.append:
    doc: Writes a row into a cache.
    inputs:
      cache: {dtype: float32, doc: The rows so far.}
      row: {dtype: float32, doc: The new row.}
      position: {dtype: int32, doc: Where it goes.}
    outputs:
      updated: {aliases: cache, doc: The cache with the row in it.}
      total: {doc: The sum of the row.}
    rule: |
      assert len(cache.shape) == 2 and row.shape == [cache.shape[1]]
      return cache, Tensor([], "float32")
    kernel: Append

  stateful.noise:
    doc: Adds a random number to each element.
    inputs:
      data: {dtype: float32, doc: The elements.}
    effects: true
    rule: return data
    kernel: Noise

  stateful.both:
    doc: Doubles its input, but its kernel only passes it on, which shows which of them ran.
    inputs:
      data: {dtype: float32, doc: The elements.}
    rule: return data
    kernel: PassOn
    body: return ops.add(data, data)

  stateful.unfold:
    doc: Applies a function again and again, and collects each value.
    inputs:
      step: {function: true, doc: Gives the next value.}
      start: {dtype: float32, doc: The first value.}
      count: {dtype: int32, optional: true, doc: How many to collect. The default is 1.}
      before: {dtype: float32, kinds: [sequence], optional: true, doc: Values to put first.}
    rule: return Sequence(Tensor(None, step(start).dtype))
    kernel: Unfold

  stateful.reversed_difference:
    doc: Subtracts the first input from the second, and ignores the third.
    inputs:
      a: {dtype: float32, doc: What is taken away.}
      b: {dtype: float32, doc: What it is taken from.}
      ignored: {dtype: float32, doc: Plays no part.}
    rule: return b
    body: return ops.subtract(b, a)
