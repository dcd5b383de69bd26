functions: |
  def matrix_sides(shape: list[Dim], transposed: bool) -> tuple[Dim, Dim]:
      if transposed:
          return shape[-1], shape[-2]
      return shape[-2], shape[-1]

  def product_columns(
      depth: Dim, matrix: list[Dim], transposed: bool, units: Dim | None
  ) -> Dim:
      rows, columns = matrix_sides(matrix, transposed)
      assert depth == rows, f"cannot multiply rows of length {depth} by columns of length {rows}"
      if units is None:
          return columns
      assert units == columns, f"units is {units}, but the matrix makes {columns}"
      return unify(units, columns)

  def dense_shape(data: Tensor, weight: Tensor, units: Dim | None) -> list[Dim]:
      assert data.ndim >= 1, "data must not be a scalar"
      matrix = require_rank("weight", weight, 2)
      return data.shape[:-1] + [product_columns(data.shape[-1], matrix, True, units)]

  def batch_matmul_shape(
      tensor_a: Tensor, tensor_b: Tensor, transpose_a: bool, transpose_b: bool
  ) -> list[Dim]:
      left = require_rank("tensor_a", tensor_a, 3)
      right = require_rank("tensor_b", tensor_b, 3)
      rows, depth = matrix_sides(left, transpose_a)
      columns = product_columns(depth, right, transpose_b, None)
      return broadcast(left[:1], right[:1]) + [rows, columns]

groups:
  ProductUnits:
    units:
      type: dim | None
      default: null
      doc: >-
        Size of the result's last axis. Null reads it from the second input; otherwise it gives
        that input its type if it has none.

  ProductResult:
    out_dtype:
      type: dtype | None
      default: null
      doc: >-
        Element type of the result, to which both inputs are converted. Null keeps the first
        input's.

  ProductTransposes:
    transpose_a: {type: bool, default: false, doc: Whether to swap the last two axes of `tensor_a`.}
    transpose_b: {type: bool, default: false, doc: Whether to swap the last two axes of `tensor_b`.}

attrs:
  DenseAttrs:
    doc: Options of a fully connected layer.
    include: [ProductUnits, ProductResult]

  MatmulAttrs:
    doc: Options of nn.matmul.
    include: [ProductUnits, ProductResult, ProductTransposes]

  BatchMatmulAttrs:
    doc: Options of a product of two batches of matrices.
    include: [ProductResult, ProductTransposes]

ops:
  nn.dense:
    doc: Multiply the last axis of `data` by the transpose of `weight`, as a linear layer does.
    attrs: DenseAttrs
    inputs:
      data: {dtype: number, doc: "Vectors of `k` features, with any leading axes."}
      weight: {dtype: number, doc: "One row of `k` weights per unit."}
    support_level: 1
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      if not has_type(weight) and units is not None and data.ndim >= 1:
          expect(weight, Tensor([units, data.shape[-1]], data.dtype))
      return Tensor(dense_shape(data, weight, units), result_dtype(data, out_dtype))
    kernel: Dense
    examples:
      - call: nn.dense(float32[batch, seq, 512], None, units=10)
        result: float32[batch, seq, 10]
      - call: nn.dense(uint8[4, 16], int8[8, 16], out_dtype="int32")
        result: int32[4, 8]
      - call: nn.dense(float32[2, 3], float32[4, 5])
        error: cannot multiply rows of length 3 by columns of length 5
      - call: nn.dense([[1, 2]], [[1, 0], [0, 1], [10, 10]])
        result: [[1, 2, 30]]

  nn.matmul:
    doc: Multiply a matrix, or each of a stack of them, by one matrix.
    attrs: MatmulAttrs
    inputs:
      tensor_a: {dtype: number, doc: "The left factor, `[..., m, k]` unless transposed, or `[k]`."}
      tensor_b: {dtype: number, doc: "The right factor, `[k, n]` unless transposed."}
    support_level: 1
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      least = 2 if transpose_a else 1
      assert tensor_a.ndim >= least, f"tensor_a must have rank {least} or more, not {tensor_a.ndim}"
      left = tensor_a.shape
      if transpose_a:
          left = left[:-2] + [left[-1], left[-2]]
      if not has_type(tensor_b) and units is not None:
          sides = [units, left[-1]] if transpose_b else [left[-1], units]
          expect(tensor_b, Tensor(sides, tensor_a.dtype))
      columns = product_columns(left[-1], require_rank("tensor_b", tensor_b, 2), transpose_b, units)
      return Tensor(left[:-1] + [columns], result_dtype(tensor_a, out_dtype))
    kernel: Matmul
    examples:
      - call: nn.matmul(float32[b, 5, m], float32[5, 2], transpose_a=True)
        result: float32[b, m, 2]
      - call: nn.matmul([[1, 2], [3, 4]], [[1, 10], [0, 1]])
        result: [[1, 12], [3, 34]]

  nn.batch_matmul:
    doc: Multiply two batches of matrices pair by pair. A batch of one is used for every pair.
    attrs: BatchMatmulAttrs
    inputs:
      tensor_a: {dtype: number, doc: "The left factors, `[batch, m, k]` unless transposed."}
      tensor_b: {dtype: number, doc: "The right factors, `[batch, k, n]` unless transposed."}
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      shape = batch_matmul_shape(tensor_a, tensor_b, transpose_a, transpose_b)
      return Tensor(shape, result_dtype(tensor_a, out_dtype))
    kernel: BatchMatmul
    examples:
      - call: nn.batch_matmul(float32[b, seq, 64], float32[b, seq, 64], transpose_b=True)
        result: float32[b, seq, seq]
      - call: nn.batch_matmul([[[1, 2]], [[3, 4]]], [[[10], [1]]])
        result: [[[12]], [[34]]]
