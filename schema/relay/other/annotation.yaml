attrs:
  CastHintAttrs:
    doc: Options of `annotation.cast_hint`.
    fields:
      dtype: {type: dtype, doc: The element type that a quantizer should convert to.}

  CompilerAttrs:
    doc: Options of the marks around a region that another compiler handles.
    fields:
      compiler: {type: str, doc: The name of the compiler.}

  WithFuncIdAttrs:
    doc: Options of `annotation.with_funcid`.
    fields:
      fid: {type: int, default: -1, min: -1, doc: "The number of the function, or -1 for none."}

  SimulatedQuantizeAttrs:
    doc: Options of `relay.op.annotation.simulated_quantize`.
    fields:
      kind:
        type: int
        min: 0
        max: 3
        doc: |
          What the tensor is, which selects the quantizer's number of bits: 0 for one to leave as it
          is, 1 for an input, 2 for a weight and 3 for an activation.
      sign: {type: bool, default: true, doc: Whether the quantized type is signed.}
      rounding:
        type: enum
        choices:
          round: To the nearest whole number.
          floor: Downwards.
          ceil: Upwards.
        default: round
        doc: How scaled values become whole numbers.

families:
  annotation:
    inputs:
      data: {tuple: any, doc: The tensor or tuple to mark.}
    traits: {TOpPattern: opaque}
    rule: |
      return data
    body: |
      return data

ops:
  annotation.stop_fusion:
    family: annotation
    doc: Pass a value on unchanged, and ask a compiler not to fuse the ops on either side of it.
    examples:
      - call: annotation.stop_fusion([1, 2])
        result: [1, 2]
      - call: annotation.stop_fusion(float32[n, 3])
        result: float32[n, 3]

  annotation.checkpoint:
    family: annotation
    doc: |
      Pass a value on unchanged, and mark it as one to keep for the backward pass, which computes
      the values between checkpoints again.
    examples:
      - call: annotation.checkpoint([1, 2])
        result: [1, 2]
      - call: annotation.checkpoint((float32[n], int32[2]))
        result: (float32[n], int32[2])

  annotation.cast_hint:
    family: annotation
    doc: Pass a value on unchanged, and tell a quantizer which dtype it should have from here on.
    attrs: CastHintAttrs
    examples:
      - call: annotation.cast_hint([1.5, 2.5], dtype="int8")
        result: [1.5, 2.5]
      - call: annotation.cast_hint(float32[n, 3], dtype="int8")
        result: float32[n, 3]

  annotation.compiler_begin:
    family: annotation
    doc: Pass a value on unchanged, and mark it as an input of a region for another compiler.
    attrs: CompilerAttrs
    examples:
      - call: annotation.compiler_begin([1, 2], compiler="npu")
        result: [1, 2]
      - call: annotation.compiler_begin(float32[n, 3], compiler="npu")
        result: float32[n, 3]

  annotation.compiler_end:
    family: annotation
    doc: Pass a value on unchanged, and mark it as an output of a region for another compiler.
    attrs: CompilerAttrs
    examples:
      - call: annotation.compiler_end([1, 2], compiler="npu")
        result: [1, 2]
      - call: annotation.compiler_end(float32[n, 3], compiler="npu")
        result: float32[n, 3]
      - call: annotation.compiler_end((float32[n], int8[]), compiler="npu")
        result: (float32[n], int8[])

  annotation.with_funcid:
    doc: |
      Pass a value on unchanged, tagged with a number. A partial evaluator tags functions in this
      way to count how often it has unrolled each.
    attrs: WithFuncIdAttrs
    inputs:
      func: {tuple: any, doc: The value to tag.}
    rule: |
      return func
    body: |
      return func
    examples:
      - call: annotation.with_funcid([1, 2], fid=3)
        result: [1, 2]
      - call: annotation.with_funcid((float32[n], int8[]))
        result: (float32[n], int8[])

  relay.op.annotation.simulated_quantize:
    doc: |
      Show what quantization does to values, while they stay floats.

      Each value is divided by `dom_scale`, clipped, rounded and multiplied by `dom_scale` again.
      With `kind=0` it is left as it is. The three scalars may be untyped until calibration sets
      them.
    attrs: SimulatedQuantizeAttrs
    inputs:
      data: {dtype: float, doc: The values to quantize. Not a scalar.}
      dom_scale: {doc: "The distance between quantized values, as a float32 scalar."}
      clip_min: {doc: "The smallest quantized value, as a float32 scalar."}
      clip_max: {doc: "The largest quantized value, as a float32 scalar."}
    support_level: 11
    traits: {TOpPattern: elemwise}
    rule: |
      assert data.ndim >= 1, "data must not be a scalar"
      expect(dom_scale, Tensor([], "float32"))
      expect(clip_min, Tensor([], "float32"))
      expect(clip_max, Tensor([], "float32"))
      return data
    body: |
      if kind == 0:
          return data
      steps = ops.divide(ops.cast(data, dtype="float32"), dom_scale)
      steps = ops.maximum(ops.minimum(steps, clip_max), clip_min)
      if rounding == "round":
          steps = ops.round(steps)
      elif rounding == "floor":
          steps = ops.floor(steps)
      else:
          steps = ops.ceil(steps)
      return ops.cast_like(ops.multiply(steps, dom_scale), data)
    examples:
      - call: relay.op.annotation.simulated_quantize([0.3, -0.6, 9.0], 0.5, -4.0, 3.0, kind=1)
        result: [0.5, -0.5, 1.5]
      - call: >-
          relay.op.annotation.simulated_quantize([0.3, -0.6], 0.5, -4.0, 3.0, kind=2,
          rounding="floor")
        result: [0.0, -1.0]
      - call: relay.op.annotation.simulated_quantize(float32[n, 8], None, None, None, kind=3)
        result: float32[n, 8]
      - call: relay.op.annotation.simulated_quantize(float32[], 0.5, -4.0, 3.0, kind=1)
        error: must not be a scalar
