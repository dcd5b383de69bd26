# These ops are pure. The state of the Threefry generator is a key that goes in as the first input,
# and its successor comes out as the first result.

functions: |
  def random_key() -> Tensor:
      return Tensor([10], "uint64")

  def sample_dtype(out_dtype: DType) -> DType:
      assert out_dtype == "float32" or out_dtype == "float64", (
          f"out_dtype must be float32 or float64, not {out_dtype}"
      )
      return out_dtype

groups:
  Samples:
    out_shape: {type: "list[int]", min: 0, from_int: 1, doc: Shape of the tensor of samples.}
    out_dtype:
      type: dtype | None
      default: null
      doc: Element type of the samples, float32 or float64. Null takes that of the second input.

attrs:
  ThreefryGenerateAttrs:
    doc: Options of `random.threefry_generate`.
    fields:
      out_shape:
        type: list[int]
        min: 0
        from_int: 1
        doc: Shape of the tensor of random numbers.

  UniformAttrs:
    doc: Options of `random.uniform`.
    include: [Samples]

  NormalAttrs:
    doc: Options of `random.normal`.
    include: [Samples]

  MultinomialAttrs:
    doc: Options of `random.multinomial`.
    fields:
      num_samples: {type: int, default: 1, min: 1, doc: The number of draws from each distribution.}

ops:
  random.threefry_generate:
    doc: Draw random 64-bit numbers. The result is the next key and the numbers.
    attrs: ThreefryGenerateAttrs
    inputs:
      key: {doc: "The generator's state, a `uint64[10]`. The same key gives the same numbers."}
    outputs:
      key: {doc: The next key.}
      samples: {doc: The numbers.}
    traits: {TOpPattern: opaque}
    rule: |
      expect(key, random_key())
      return random_key(), Tensor(out_shape, "uint64")
    kernel: ThreefryGenerate
    examples:
      - call: random.threefry_generate(uint64[10], out_shape=[3, 4])
        result: (uint64[10], uint64[3, 4])
      - call: random.threefry_generate(uint64[4], out_shape=[3])
        error: key

  random.threefry_split:
    doc: Derive two independent keys from one, for parts of a program that draw side by side.
    inputs:
      key: {doc: "The generator's state, a `uint64[10]`. Do not draw from it afterwards."}
    outputs:
      first: {doc: One key.}
      second: {doc: The other key.}
    traits: {TOpPattern: opaque}
    rule: |
      expect(key, random_key())
      return random_key(), random_key()
    kernel: ThreefrySplit
    examples:
      - call: random.threefry_split(uint64[10])
        result: (uint64[10], uint64[10])
      - call: random.threefry_split(None)
        result: (uint64[10], uint64[10])

  random.uniform:
    doc: Draw numbers evenly from an interval. The result is the next key and the samples.
    attrs: UniformAttrs
    inputs:
      key: {doc: "The generator's state, a `uint64[10]`. The same key gives the same samples."}
      low:
        like: out_dtype
        doc: The lower end, which is included, as a scalar of the samples' dtype.
      high:
        like: out_dtype
        doc: The upper end, which is not included, as a scalar of the samples' dtype.
    outputs:
      key: {doc: The next key.}
      samples: {doc: The numbers.}
    traits: {TOpPattern: opaque}
    rule: |
      dtype = sample_dtype(low.dtype if out_dtype is None else out_dtype)
      expect(key, random_key())
      expect(low, Tensor([], dtype))
      expect(high, Tensor([], dtype))
      return random_key(), Tensor(out_shape, dtype)
    kernel: Uniform
    examples:
      - call: random.uniform(uint64[10], 0.0, 1.0, out_shape=[2, 3])
        result: (uint64[10], float32[2, 3])
      - call: random.uniform(uint64[10], 0, 9, out_shape=[2])
        error: must be float32 or float64

  random.normal:
    doc: Draw numbers from a normal distribution. The result is the next key and the samples.
    attrs: NormalAttrs
    inputs:
      key: {doc: "The generator's state, a `uint64[10]`. The same key gives the same samples."}
      mean: {like: out_dtype, doc: "The centre, as a scalar of the samples' dtype."}
      scale: {like: out_dtype, doc: "The standard deviation, as a scalar of the samples' dtype."}
    outputs:
      key: {doc: The next key.}
      samples: {doc: The numbers.}
    traits: {TOpPattern: opaque}
    rule: |
      dtype = sample_dtype(mean.dtype if out_dtype is None else out_dtype)
      expect(key, random_key())
      expect(mean, Tensor([], dtype))
      expect(scale, Tensor([], dtype))
      return random_key(), Tensor(out_shape, dtype)
    kernel: Normal
    examples:
      - call: random.normal(uint64[10], float64[], float64[], out_shape=[5], out_dtype="float64")
        result: (uint64[10], float64[5])
      - call: random.normal(uint64[10], float32[2], 1.0, out_shape=[2])
        error: mean

  random.multinomial:
    doc: |
      Draw classes, with replacement, in proportion to their weights. The result is the next key and
      the indices of the classes drawn.
    attrs: MultinomialAttrs
    inputs:
      key: {doc: "The generator's state, a `uint64[10]`. The same key gives the same samples."}
      probs: {dtype: float, doc: "One distribution, or a batch of them, along the last axis."}
    outputs:
      key: {doc: The next key.}
      samples: {doc: The indices of the classes drawn.}
    traits: {TOpPattern: opaque}
    rule: |
      expect(key, random_key())
      assert probs.ndim >= 1, "probs must not be a scalar"
      assert probs.shape[-1] > 0, "probs must have at least one class"
      return random_key(), Tensor(probs.shape[:-1] + [num_samples], "int32")
    kernel: Multinomial
    examples:
      - call: random.multinomial(uint64[10], float32[6])
        result: (uint64[10], int32[1])
      - call: random.multinomial(uint64[10], float32[n, 1000], num_samples=5)
        result: (uint64[10], int32[n, 5])
      - call: random.multinomial(uint64[10], float32[2, 0])
        error: at least one class
