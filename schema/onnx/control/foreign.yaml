# What the file reader needs to carry things that are no op of ONNX.

attrs:
  TypeSpec:
    doc: The type of a tensor, of a sequence of tensors, or of an optional one of those.
    fields:
      dtype: {type: dtype, doc: The type of the elements.}
      shape: {type: "list[dim] | None", default: null, doc: "The shape, or `None` for any rank."}
      sequence: {type: bool, default: false, doc: Whether it is a sequence of such tensors.}
      optional: {type: bool, default: false, doc: Whether the value may be missing.}

  ForeignAttrs:
    doc: >-
      A node of a model whose op no loaded set has. It is carried along as a call of `foreign.onnx`,
      and is written back as it came.
    fields:
      name: {type: str, doc: "Its domain and its op, for messages."}
      node: {type: bytes, doc: "A `NodeProto` with its op and its attributes."}
      captures:
        type: list[bytes]
        default: []
        doc: The names that its subgraphs use from outside. Their values are the last arguments.
      outputs:
        type: list[TypeSpec | None] | None
        default: null
        doc: >-
          The declared type of each output, with `None` for one that is left out. It is `None` as a
          whole if the file does not declare them all.
