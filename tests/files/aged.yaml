# An op set at its second version. testdata/version_2.json was saved with its first.

version: 2

attrs:
  ScaleAttrs:
    doc: Options of aged.scale.
    fields:
      factor: {type: int, default: 1, doc: What to multiply by.}

  # The first version called this one ScaleAttrs.
  Scale1Attrs:
    doc: Options of aged.scale in version 1.
    fields:
      doublings: {type: int, min: 0, max: 8, default: 1, doc: How often to double.}

families:
  unary:
    inputs:
      data: {dtype: [int32], doc: Any integers.}
    rule: return data

ops:
  aged.scale:
    family: unary
    doc: Multiplies by a number.
    attrs: ScaleAttrs
    since: 2
    body: return ops.multiply(data, const(factor, "int32"))
    earlier:
      1:
        until: 2
        attrs: Scale1Attrs
        body: return ops.aged.scale(data, factor=2**doublings)

  aged.fresh:
    family: unary
    doc: Came with the second version.
    since: 2
    body: return ops.negative(data)

  aged.gone:
    family: unary
    doc: Ended with the first version, and nothing takes its place.
    until: 2

  aged.log:
    doc: Has an effect, and inputs that may be left out.
    effects: true
    inputs:
      first: {optional: true, doc: Any tensor.}
      second: {doc: Any tensor.}
    rule: return second
