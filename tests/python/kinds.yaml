# Every kind of field and input, for the tests of the Python binding.
name: kinds

attrs:
  Tile:
    doc: A nested struct.
    fields:
      size: {type: int, min: 1, doc: A required field of a nested struct.}
      unroll: {type: bool, default: false, doc: A field with a default.}

  Everything:
    doc: One field of each type.
    former_names: [OldEverything]
    fields:
      count: {type: int, default: 1, min: -5, max: 5, former_names: [amount], doc: A bounded int.}
      wide: {type: int, default: 0, doc: Any int.}
      narrow: {type: int32, default: 0, doc: An int32.}
      scale: {type: float, default: 0.5, doc: A float.}
      flag: {type: bool, default: false, doc: A bool.}
      label: {type: str, default: "", doc: A string.}
      blob: {type: bytes | None, default: null, doc: Some bytes.}
      mode: {type: enum, choices: [wrap, clip], default: clip, doc: An enum.}
      dtype: {type: dtype, default: float32, doc: A dtype.}
      extent: {type: dim, default: 1, doc: A dim.}
      limit: {type: dim | None, default: null, doc: An optional dim.}
      table: {type: expr | None, default: null, doc: A tensor.}
      mapping: {type: index_map | None, default: null, doc: An index map.}
      pair: {type: "list[int]", length: 2, default: [1, 2], doc: A list of two.}
      grid: {type: "list[list[int]]", default: [], doc: A list of lists.}
      mask: {type: "list[bool]", default: [], doc: A list of bools.}
      sections: {type: "int | list[int]", default: 1, doc: An int or a list.}
      tile: {type: Tile | None, default: null, doc: A struct.}
      tiles: {type: "list[Tile]", default: [], doc: A list of structs.}
      lambda: {type: float, default: 0, doc: A field named by a keyword.}

  Range:
    doc: Two fields that are checked together.
    fields:
      low: {type: int, doc: The start.}
      high: {type: int, default: 10, doc: The end.}
    check: |
      assert low <= high, "low must not exceed high"

ops:
  kinds.everything:
    doc: Takes every kind of field.
    attrs: Everything
    former_names: [kinds.old_everything]
    inputs:
      data: {doc: Any tensor.}
    rule: return Tensor(data.shape, data.dtype)

  kinds.optional:
    doc: Has optional inputs before a required field.
    attrs: Range
    inputs:
      data: {doc: Any tensor.}
      first: {optional: true, doc: May be left out.}
      second: {optional: true, doc: May be left out too.}
    rule: return Tensor([high - low], data.dtype)

  kinds.with.from:
    doc: Is named by keywords, and ignores a field.
    attrs: Range
    unused: [low]
    inputs:
      in: {doc: An input named by a keyword.}
    rule: return Tensor([high], in_.dtype)

  kinds.project:
    doc: Infers the type of its weight.
    inputs:
      data: {doc: A matrix.}
      weight: {doc: A square matrix that fits it.}
    rule: |
      expect(weight, Tensor([data.shape[1], data.shape[1]], data.dtype))
      return Tensor(data.shape, data.dtype)

  kinds.twice:
    doc: Is defined by a body.
    inputs:
      data: {doc: Any tensor.}
    rule: return Tensor(data.shape, data.dtype)
    body: return ops.add(data, data)
