# An op set with every type of field, and with names that have changed.

attrs:
  TileAttrs:
    doc: A nested struct.
    fields:
      rows: {type: int, min: 1, default: 1, doc: A bounded number.}
      scale: {type: float, default: 1.0, doc: Any float.}

  EverythingAttrs:
    doc: One field of each type.
    fields:
      integer: {type: int, default: 0, doc: An int.}
      narrow: {type: int32, default: 0, doc: An int32.}
      real: {type: float, default: 0.0, doc: A float.}
      flag: {type: bool, default: false, doc: A bool.}
      text: {type: str, default: plain, doc: A str.}
      blob: {type: bytes, default: "", doc: Bytes.}
      choice: {type: enum, choices: [first, None, "", "5"], default: first, doc: An enum.}
      element: {type: dtype, default: float32, doc: A dtype.}
      extent: {type: dim, default: 1, doc: A dim.}
      table: {type: expr | None, default: null, doc: A tensor.}
      order: {type: index_map | None, default: null, doc: An index map.}
      sections: {type: "int | list[int]", default: 1, doc: A number or a list.}
      tile: {type: TileAttrs | None, default: null, doc: A struct.}
      tiles: {type: "list[TileAttrs]", default: [], doc: Structs.}
      note: {type: str | None, default: some, doc: A string that may be empty or absent.}
      wide: {type: dtype | None, default: int64, doc: A dtype that may be absent.}
      flags: {type: "list[bool]", default: [], doc: Bools.}
      extents: {type: "list[dim]", default: [], doc: Dims.}
      grid: {type: "list[list[float]]", default: [], doc: Nested lists.}
      if: {type: int, default: 0, doc: A field named like a keyword of the text.}

  ShiftAttrs:
    doc: Options of sample.shift.
    former_names: [MoveAttrs]
    fields:
      amount: {type: int, min: 0, default: 1, former_names: [distance], doc: How far.}
      wrap: {type: bool, default: true, doc: A field that older files lack.}

ops:
  sample.everything:
    doc: Returns its input's type.
    attrs: EverythingAttrs
    inputs:
      data: {doc: Any tensor.}
    rule: return Tensor(data.shape, data.dtype)

  sample.shift:
    doc: Returns its input's type.
    attrs: ShiftAttrs
    former_names: [sample.move]
    inputs:
      data: {doc: Any tensor.}
    rule: return Tensor(data.shape, data.dtype)
