groups:
  Seed:
    seed:
      type: float | None
      default: null
      doc: With a seed, every run of the call draws the same numbers. They differ from other runtimes'.

  NormalLaw:
    mean: {type: float, default: 0.0, doc: The centre.}
    scale: {type: float, default: 1.0, doc: The standard deviation.}

  UniformLaw:
    low: {type: float, default: 0.0, doc: The lower end.}
    high: {type: float, default: 1.0, doc: The upper end.}

  DrawnType:
    shape: {type: "list[int]", min: 0, doc: The shape of the result.}
    dtype: {type: dtype, dtype: floats_22, default: float32, doc: The dtype of the result.}

  DrawnLike:
    dtype: {type: dtype | None, dtype: floats_22, default: null, doc: The dtype of the result. The default is that of `input`.}

attrs:
  RandomNormalAttrs:
    doc: Options of onnx.RandomNormal.
    include: [DrawnType, NormalLaw, Seed]

  RandomUniformAttrs:
    doc: Options of onnx.RandomUniform.
    include: [DrawnType, UniformLaw, Seed]

  RandomNormalLikeAttrs:
    doc: Options of onnx.RandomNormalLike.
    include: [DrawnLike, NormalLaw, Seed]

  RandomUniformLikeAttrs:
    doc: Options of onnx.RandomUniformLike.
    include: [DrawnLike, UniformLaw, Seed]

  BernoulliAttrs:
    doc: Options of onnx.Bernoulli.
    include: [Seed]
    fields:
      dtype:
        type: dtype | None
        dtype: [all_floats, integer, bool]
        default: null
        doc: The dtype of the result. The default is that of `input`.

  MultinomialAttrs:
    doc: Options of onnx.Multinomial.
    include: [Seed]
    fields:
      sample_size: {type: int, default: 1, min: 1, doc: The number of draws from each row.}
      dtype: {type: dtype, dtype: index_integers, default: int32, doc: The dtype of the result.}

families:
  draw:
    effects: true
    outputs:
      output: {doc: The numbers drawn.}
    rule: return Tensor(shape, dtype)

  draw_like:
    family: draw
    inputs:
      input: {dtype: basic_22, doc: A tensor of the result's shape. Its elements are not read.}
    rule: |
      assert dtype is not None or input.dtype.kind == "float", f"dtype must be given for an input of {input.dtype}"
      return Tensor(input.shape, input.dtype if dtype is None else dtype)

ops:
  onnx.RandomNormal:
    family: draw
    doc: Draw numbers from a normal distribution.
    attrs: RandomNormalAttrs
    kernel: RandomNormal
    examples:
      - call: onnx.RandomNormal(shape=[2], mean=3.0, scale=0.0)
        result: [3.0, 3.0]

  onnx.RandomUniform:
    family: draw
    doc: Draw numbers evenly from an interval.
    attrs: RandomUniformAttrs
    kernel: RandomUniform
    examples:
      - call: onnx.RandomUniform(shape=[2], low=3.0, high=3.0, dtype="float64")
        result: float64([3.0, 3.0])

  onnx.RandomNormalLike:
    family: draw_like
    doc: Draw numbers from a normal distribution, in the shape of another tensor.
    attrs: RandomNormalLikeAttrs
    kernel: RandomNormalLike
    examples:
      - call: onnx.RandomNormalLike([1.0, 2.0], mean=3.0, scale=0.0)
        result: [3.0, 3.0]
      - call: onnx.RandomNormalLike(int64[n, t], dtype="float32")
        result: float32[n, t]

  onnx.RandomUniformLike:
    family: draw_like
    doc: Draw numbers evenly from an interval, in the shape of another tensor.
    attrs: RandomUniformLikeAttrs
    kernel: RandomUniformLike
    examples:
      - call: onnx.RandomUniformLike([1.0, 2.0], low=3.0, high=3.0)
        result: [3.0, 3.0]
      - call: onnx.RandomUniformLike(int64[n])
        error: dtype must be given

  onnx.Bernoulli:
    family: draw
    doc: Draw 1 with a given probability, and otherwise 0.
    since: 15
    attrs: BernoulliAttrs
    inputs:
      input: {dtype: floats_22, doc: The probability of each element.}
    rule: return Tensor(input.shape, input.dtype if dtype is None else dtype)
    body: |
      chances = in_dtype(input, working_dtype(input.dtype))
      hits = ops.onnx.Less(ops.onnx.RandomUniformLike(chances, seed=seed), chances)
      return in_dtype(hits, input.dtype if dtype is None else dtype)
    examples:
      - call: onnx.Bernoulli([0.0, 1.0], dtype="int32")
        result: [0, 1]

  onnx.Multinomial:
    family: draw
    doc: Draw classes, with replacement, by the softmax of each row.
    attrs: MultinomialAttrs
    inputs:
      input: {dtype: floats_22, doc: "`[batch, classes]`."}
    rule: |
      batch, classes = shape_at_rank("input", input, 2)
      assert classes > 0, "input must have at least one class"
      return Tensor([batch, sample_size], dtype)
    kernel: Multinomial
    examples:
      - call: onnx.Multinomial([[-200.0, 0.0], [200.0, 0.0]], sample_size=2)
        result: [[1, 1], [0, 0]]
