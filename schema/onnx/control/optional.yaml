# Values that may be missing.

dtypes:
  optional_contents:
    - basic_28
    - dtype: [float8s, int4, uint4, int2, uint2, float4_e2m1fn, float6_e2m3fn, float6_e3m2fn, float8_e8m0fnu]
      since: 28

attrs:
  OptionalAttrs:
    doc: Options of Optional.
    fields:
      type: {type: TypeSpec | None, default: null, doc: "Without an input, the type of what is missing."}

ops:
  onnx.Optional:
    doc: Make an optional that holds the input or, without one, that is empty.
    since: 15
    attrs: OptionalAttrs
    inputs:
      input: {kinds: [tensor, sequence], dtype: optional_contents, optional: true, doc: The value.}
    outputs:
      output: {doc: The optional.}
    rule: |
      if input is not None:
          return Optional(input)
      assert type is not None, "without an input, type must be given"
      assert not type.optional, "an optional cannot hold another"
      shape = type.shape
      tensor = Tensor(None if shape is None else shape, type.dtype)
      return Optional(Sequence(tensor) if type.sequence else tensor)
    kernel: MakeOptional
    examples:
      - call: onnx.Optional([1.0])
        result: Optional([1.0])
      - call: onnx.Optional(type=TypeSpec(dtype="int8", shape=[2]))
        result: Optional[int8[2]]

  onnx.OptionalHasElement:
    doc: Tell whether there is a value. A plain tensor or sequence is one, and no input is none.
    since: 15
    inputs:
      input:
        kinds: [tensor, sequence, optional]
        dtype: optional_contents
        optional: true
        doc: What to ask about.
    outputs:
      output: {doc: A `bool` scalar.}
    rule: return Tensor([], "bool")
    elements: |
      if input is None:
          return [0]
      return None if is_optional(input) else [1]
    kernel: OptionalHasElement
    earlier:
      15:
        until: 18
        doc: Tell whether an optional holds a value.
        inputs:
          input: {kinds: [optional], dtype: optional_contents, doc: What to ask about.}
        elements: null
        body: return ops.onnx.OptionalHasElement(input)
        examples:
          - call: onnx.OptionalHasElement(Optional([1.0]))
            result: true
    examples:
      - call: onnx.OptionalHasElement(Optional[float32[2]]())
        result: false

  onnx.OptionalGetElement:
    doc: Take the value out of an optional, which must not be empty. Anything else is passed on.
    since: 15
    inputs:
      input: {kinds: [tensor, sequence, optional], dtype: optional_contents, doc: The optional.}
    outputs:
      output: {doc: Its value.}
    rule: return input.element if is_optional(input) else input
    kernel: OptionalGetElement
    examples:
      - call: onnx.OptionalGetElement(Optional([1.0]))
        result: [1.0]
