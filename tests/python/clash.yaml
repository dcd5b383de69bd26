# A set that cannot be loaded beside kinds.yaml.
name: clash

attrs:
  Harmless:
    doc: A struct that must not stay registered.
    fields:
      size: {type: int, default: 1, doc: A field.}

ops:
  clash.harmless:
    doc: An op that must not stay registered.
    attrs: Harmless
    inputs:
      data: {doc: Any tensor.}
    rule: return Tensor(data.shape, data.dtype)

  kinds.twice:
    doc: Takes a name that the other set has.
    inputs:
      data: {doc: Any tensor.}
    rule: return Tensor(data.shape, data.dtype)
