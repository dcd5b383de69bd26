traits:
  AccelEngine:
    type: enum
    choices:
      matrix: The systolic array.
      vector: The vector unit.
    doc: The part of the accelerator that runs the op.

attrs:
  Tile:
    doc: A block of a matrix product.
    fields:
      rows: {type: int, min: 1, max: 1024, doc: Rows of the result in a block.}
      columns: {type: int, min: 1, max: 1024, doc: Columns of the result in a block.}
      depth: {type: int, min: 1, max: 1024, default: 16, doc: Terms of the sum in a block.}

  Tiling:
    doc: How a matrix product is cut up for the two levels of the accelerator's memory.
    fields:
      outer:
        type: Tile
        default: {rows: 64, columns: 64, depth: 64}
        doc: What the scratchpad holds at a time.
      inner:
        type: Tile
        default: {rows: 8, columns: 8}
        doc: What the array multiplies in one step.
    check: |
      assert outer.rows % inner.rows == 0, "inner.rows must divide outer.rows"
      assert outer.columns % inner.columns == 0, "inner.columns must divide outer.columns"
      assert outer.depth % inner.depth == 0, "inner.depth must divide outer.depth"

  TiledMatmulAttrs:
    doc: Options of accel.tiled_matmul and accel.linear_relu.
    fields:
      tiling: {type: Tiling, default: {}, doc: The blocks in which the product is computed.}

functions: |
  def product_type(a: Tensor, b: Tensor) -> Tensor:
      rows, depth = require_rank("a", a, 2)
      b_depth, columns = require_rank("b", b, 2)
      assert depth == b_depth, f"a has {depth} columns, but b has {b_depth} rows"
      return Tensor([rows, columns], a.dtype)

ops:
  accel.tiled_matmul:
    doc: Multiply two matrices block by block. Blocks at the edges may be partial.
    attrs: TiledMatmulAttrs
    inputs:
      a: {dtype: float32, doc: "Shape `(rows, depth)`."}
      b: {dtype: float32, doc: "Shape `(depth, columns)`."}
    traits: {AccelEngine: matrix, TOpPattern: out_elemwise_fusable}
    rule: |
      return product_type(a, b)
    kernel: TiledMatmul
    examples:
      - call: accel.tiled_matmul(float32[n, 128], float32[128, 256])
        result: float32[n, 256]
      - call: >-
          accel.tiled_matmul([[1.0, 2.0], [3.0, 4.0]], [[1.0], [10.0]],
          tiling=Tiling(inner=Tile(rows=1, columns=1, depth=1)))
        result: [[21.0], [43.0]]
      - call: >-
          accel.tiled_matmul(float32[4, 4], float32[4, 4],
          tiling=Tiling(inner=Tile(rows=7, columns=8)))
        error: inner.rows must divide outer.rows
      - call: accel.tiled_matmul(float32[4, 3], float32[4, 4])
        error: a has 3 columns, but b has 4 rows

  accel.linear_relu:
    doc: A tiled matrix product, then a bias and a ReLU. It is made of other ops, with no C++.
    attrs: TiledMatmulAttrs
    inputs:
      a: {dtype: float32, doc: "Shape `(rows, depth)`."}
      b: {dtype: float32, doc: "Shape `(depth, columns)`."}
      bias: {doc: "Shape `(columns,)`. Its type is inferred when it is not given."}
    traits: {AccelEngine: matrix}
    rule: |
      result = product_type(a, b)
      expect(bias, Tensor([result.shape[1]], a.dtype))
      return result
    body: |
      return ops.nn.relu(ops.add(ops.accel.tiled_matmul(a, b, tiling=tiling), bias))
    examples:
      - call: accel.linear_relu(float32[n, 16], float32[16, 4], None)
        result: float32[n, 4]
      - call: accel.linear_relu([[1.0, 2.0]], [[1.0, -1.0], [1.0, -1.0]], [0.5, 0.5])
        result: [[3.5, 0.0]]
