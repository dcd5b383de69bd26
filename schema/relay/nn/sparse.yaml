# A sparse matrix is three tensors, as in SciPy's CSR and BSR formats.

functions: |
  def sparse_rows(values: Tensor, indices: Tensor, indptr: Tensor) -> Dim:
      stored = require_rank("sparse_indices", indices, 1)[0]
      assert values.shape[0] == stored, (
          f"sparse_data has {values.shape[0]} entries, but sparse_indices has {stored}"
      )
      bounds = require_rank("sparse_indptr", indptr, 1)[0]
      assert bounds >= 1, "sparse_indptr must not be empty"
      return bounds - 1 if values.ndim == 1 else (bounds - 1) * values.shape[1]

attrs:
  SparseDenseAttrs:
    doc: Options of nn.sparse_dense.
    fields:
      sparse_lhs: {type: bool, default: false, doc: Whether the sparse matrix is the left factor.}

  SparseTransposeAttrs:
    doc: Options of nn.sparse_transpose, which has none.
    fields: {}

  SparseConv2DAttrs:
    doc: Options of nn.sparse_conv2d.
    fields:
      layout:
        type: enum
        choices:
          NHWC: Channels come last. A filter is ordered by row, column, then channel.
          NCHW: Channels come first. A filter is ordered by channel, row, then column.
        default: NHWC
        doc: Order of the axes of the data and the result.
      kernel_size:
        type: list[int]
        length: 2
        min: 1
        max: 255
        default: [1, 1]
        from_int: 2
        doc: Height and width of the window. Both are odd.
    check: |
      assert all(size % 2 == 1 for size in kernel_size), f"kernel_size {kernel_size} must be odd"

families:
  sparse_matrix:
    support_level: 1
    traits: {TOpPattern: out_elemwise_fusable}

ops:
  nn.sparse_dense:
    family: sparse_matrix
    doc: |
      Multiply a dense matrix `D` and a sparse `S`, as `D @ S.T`, or `S @ D.T` with `sparse_lhs`.

      An index outside the matrices is an error.
    attrs: SparseDenseAttrs
    inputs:
      dense_data: {dtype: number, doc: The dense matrix.}
      sparse_data: {doc: "The stored elements, or blocks as `[count, rows, columns]`, row by row."}
      sparse_indices: &indices {dtype: integer, doc: The column of each stored element or block.}
      sparse_indptr: &indptr
        dtype: integer
        doc: Where each row starts among the stored entries, and then where the last one ends.
    rule: |
      count = require_rank("dense_data", dense_data, 2)[0]
      rank = sparse_data.ndim
      assert rank in [1, 3], f"sparse_data must have rank 1 or 3, not {rank}"
      dtype = require_dtype("sparse_data", sparse_data, dense_data.dtype)
      rows = sparse_rows(sparse_data, sparse_indices, sparse_indptr)
      return Tensor([rows, count] if sparse_lhs else [count, rows], dtype)
    kernel: SparseDense
    examples:
      - call: nn.sparse_dense(float32[n, 64], float32[10, 4, 2], int32[10], int32[9])
        result: float32[n, 32]
      - call: nn.sparse_dense([[1, 2, 3]], [10, 100], [2, 0], [0, 1, 2])
        result: [[30, 100]]

  nn.sparse_transpose:
    family: sparse_matrix
    doc: Transpose a square sparse matrix. The result is its elements, columns and row starts.
    attrs: SparseTransposeAttrs
    inputs:
      sparse_data: &elements {doc: "The stored elements, row by row."}
      sparse_indices: *indices
      sparse_indptr: *indptr
    outputs:
      data: {doc: The elements.}
      indices: {doc: The column of each element.}
      indptr: {doc: Where each row starts.}
    rule: |
      require_rank("sparse_data", sparse_data, 1)
      sparse_rows(sparse_data, sparse_indices, sparse_indptr)
      return sparse_data, sparse_indices, sparse_indptr
    kernel: SparseTranspose
    examples:
      - call: nn.sparse_transpose(float32[k], int32[k], int32[n + 1])
        result: (float32[k], int32[k], int32[n + 1])
      - call: nn.sparse_transpose([1.0, 2.0, 3.0], [0, 1, 0], [0, 2, 3])
        result: ([1, 3, 2], [0, 1, 0], [0, 2, 3])

  nn.sparse_add:
    doc: Add a sparse matrix to a dense one of the same shape.
    inputs:
      dense_data: {dtype: number, doc: The dense matrix.}
      sparse_data: *elements
      sparse_indices: *indices
      sparse_indptr: *indptr
    support_level: 1
    traits: {TOpPattern: opaque}
    rule: |
      count = require_rank("dense_data", dense_data, 2)[0]
      require_rank("sparse_data", sparse_data, 1)
      require_dtype("sparse_data", sparse_data, dense_data.dtype)
      rows = sparse_rows(sparse_data, sparse_indices, sparse_indptr)
      assert rows == count, f"the sparse matrix has {rows} rows, but dense_data has {count}"
      return dense_data
    kernel: SparseAdd
    examples:
      - call: nn.sparse_add(float32[3, n], float32[k], int32[k], int32[4])
        result: float32[3, n]
      - call: nn.sparse_add(float32[3, 3], float32[2], int32[2], int32[3])
        error: the sparse matrix has 2 rows
      - call: nn.sparse_add([[1, 2], [3, 4]], [10, 20], [1, 0], [0, 1, 2])
        result: [[1, 12], [23, 4]]

  nn.sparse_conv2d:
    family: sparse_matrix
    doc: |
      Convolve an image with filters that are the rows of a block-sparse matrix.

      The stride is 1, and the image is padded with zeros so that it keeps its size.
    attrs: SparseConv2DAttrs
    inputs:
      dense_data: {dtype: number, doc: "The batch to filter, in `layout`."}
      sparse_data:
        doc: The stored blocks as `[count, rows, columns]`, or `[count, rows]` for one column.
      sparse_indices: *indices
      sparse_indptr: *indptr
    rule: |
      rank = sparse_data.ndim
      assert rank in [2, 3], f"sparse_data must have rank 2 or 3, not {rank}"
      dtype = require_dtype("sparse_data", sparse_data, dense_data.dtype)
      rows = sparse_rows(sparse_data, sparse_indices, sparse_indptr)
      image = replace_dim(channels_first(dense_data.shape, layout, 2), 1, rows)
      return Tensor(from_channels_first(image, layout), dtype)
    kernel: SparseConv2d
    examples:
      - call: nn.sparse_conv2d(float32[n, 14, 14, 64], float32[20, 4, 1], int32[20], int32[9])
        result: float32[n, 14, 14, 32]
      - call: >-
          nn.sparse_conv2d(float32[1, 8, h, w], float32[5, 2], int32[5], int32[3], layout="NCHW",
          kernel_size=[3, 3])
        result: float32[1, 4, h, w]
      - call: nn.sparse_conv2d([[[[1, 2], [3, 4]]]], [[10]], [1], [0, 1])
        result: [[[[20], [40]]]]
