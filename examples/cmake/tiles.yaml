uses: []

attrs:
  CutAttrs:
    doc: Options of tiles.cut.
    fields:
      size: {type: int, min: 1, default: 8, doc: Height and width of a tile.}

ops:
  tiles.cut:
    doc: Cut a matrix into square tiles, padding those at the edges.
    attrs: CutAttrs
    inputs:
      matrix: {doc: The matrix to cut.}
    rule: |
      assert matrix.ndim == 2, f"matrix must have 2 dimensions, not {matrix.ndim}"
      counts = [ceil_div(extent, size) for extent in matrix.shape]
      return Tensor(counts + [size, size], matrix.dtype)
    examples:
      - call: tiles.cut(int8[20, 8 * n])
        result: int8[3, n, 8, 8]
