uses: []

attrs:
  Corner:
    doc: A nested struct.
    fields:
      x: {type: int32, min: 0, default: 0, doc: Across.}
      size: {type: dim, min: 1, default: 1, doc: Its extent.}

  BoxAttrs:
    doc: A struct with a field of most kinds.
    former_names: [OldBoxAttrs]
    fields:
      sides: {type: "list[int]", length: [2, 3], min: 1, doc: Required.}
      scale: {type: float, default: 1.0, former_names: [zoom], doc: Any float.}
      fill: {type: enum, choices: [solid, hatched], default: solid, doc: A choice.}
      dtype: {type: dtype | None, default: null, doc: An optional.}
      corners: {type: "list[Corner]", default: [], doc: Nested structs.}
      label: {type: str, default: "", doc: Text.}
    check: |
      assert len(corners) <= len(sides), "too many corners"

  PaintAttrs:
    doc: A struct whose dtype has no default, and cannot be just any.
    fields:
      dtype: {type: dtype, dtype: float, doc: Required.}

ops:
  shapes.box:
    doc: Make a box.
    attrs: BoxAttrs
    inputs:
      like: {doc: Gives the dtype.}
      mask: {optional: true, doc: Ignored.}
    rule: |
      return Tensor(sides, like.dtype)

  shapes.unit:
    doc: Make a box without sides.
    attrs: BoxAttrs
    unused: [sides]
    inputs:
      like: {doc: Gives the type.}
    rule: |
      return Tensor(like.shape, like.dtype)

  shapes.plain:
    doc: Leave a box unpainted.
    attrs: PaintAttrs
    unused: [dtype]
    inputs:
      like: {doc: Gives the type.}
    rule: |
      return Tensor(like.shape, like.dtype)
