functions: |
  def encoded(
      indices: Tensor, on_value: Tensor, off_value: Tensor, depth: Dim, axis: int, dtype: DType
  ) -> Tensor:
      require_rank("on_value", on_value, 0)
      require_rank("off_value", off_value, 0)
      position = wrap_axis(axis, indices.ndim + 1)
      return Tensor(indices.shape[:position] + [depth] + indices.shape[position:], dtype)

attrs:
  OneHotAttrs:
    doc: Options of `one_hot`.
    fields:
      depth:
        type: int
        default: 1
        min: 0
        doc: The number of classes, at least 1. Relay writes 0 for `dyn.one_hot`, which ignores it.
      axis: {type: int, default: -1, doc: Position of the axis of classes in the result.}
      dtype:
        type: dtype | None
        default: null
        doc: Element type of the result. Null takes that of `on_value`.

  SequenceMaskAttrs:
    doc: Options of `sequence_mask`.
    fields:
      mask_value: {type: float, default: 0.0, doc: "What padding becomes, in the dtype of `data`."}
      axis:
        type: int
        default: 0
        min: 0
        max: 1
        doc: The axis along which each sequence runs. The other of the first two is the batch.

  TriluAttrs:
    doc: Options of `trilu`.
    fields:
      upper:
        type: bool
        default: true
        doc: Keep the diagonal `k` and what is above it. Otherwise keep it and what is below.

  MatrixSetDiagAttrs:
    doc: Options of `matrix_set_diag`. Diagonal 0 is the main one, and positive ones lie above it.
    fields:
      k1: {type: int, default: 0, doc: The lowest diagonal to replace.}
      k2: {type: int, default: 0, doc: The highest diagonal to replace.}
      super_diag_right_align:
        type: bool
        default: true
        doc: A short diagonal above the main one is read from the end of its row, not the start.
      sub_diag_right_align:
        type: bool
        default: false
        doc: A short diagonal below the main one is read from the end of its row, not the start.
    check: |
      assert k1 <= k2, f"k1, {k1}, must not be above k2, {k2}"

ops:
  one_hot:
    doc: |
      Turn each index into a vector that is `on_value` at that index and `off_value` elsewhere.

      An index that is negative, or not below `depth`, gives only `off_value`.
    attrs: OneHotAttrs
    inputs:
      indices: {dtype: integer, doc: The class of each item.}
      on_value: {like: dtype, doc: "A scalar, converted to the result's dtype."}
      off_value: {like: dtype, doc: "A scalar, converted to the result's dtype."}
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      assert depth >= 1, f"depth must be at least 1, not {depth}"
      return encoded(indices, on_value, off_value, depth, axis, dtype_or(dtype, on_value.dtype))
    kernel: OneHot
    examples:
      - call: one_hot([2, 0, -1], 1, 0, depth=3)
        result: [[0, 0, 1], [1, 0, 0], [0, 0, 0]]
      - call: one_hot(int64[n, t], 1.0, 0.0, depth=10, axis=1, dtype="float16")
        result: float16[n, 10, t]

  sequence_mask:
    doc: Overwrite the padding after the end of each sequence in a batch.
    attrs: SequenceMaskAttrs
    inputs:
      data: {doc: "Padded sequences. The first two axes are time and batch, in either order."}
      valid_length: {dtype: number, doc: "For each sequence, how many steps to keep."}
    traits: {TOpPattern: injective}
    rule: |
      assert data.ndim >= 2, f"data must have rank 2 or more, not {data.ndim}"
      expect(valid_length, Tensor([data.shape[1 - axis]], valid_length.dtype))
      return data
    kernel: SequenceMask
    examples:
      - call: sequence_mask([[1, 2, 3], [4, 5, 6]], [1, 2], mask_value=-1.0, axis=1)
        result: [[1, -1, -1], [4, 5, -1]]
      - call: sequence_mask(float32[t, n, 64], int32[n])
        result: float32[t, n, 64]

  trilu:
    doc: Keep the upper or lower triangle of each matrix, and set the rest to zero.
    attrs: TriluAttrs
    inputs:
      data: {doc: "Matrices, in the last two axes."}
      k:
        dtype: integer
        doc: The diagonal that borders the triangle, as a scalar. 0 is the main one, and 1 is above.
    support_level: 3
    traits: {TOpPattern: elemwise}
    rule: |
      assert data.ndim >= 2, f"data must have rank 2 or more, not {data.ndim}"
      require_rank("k", k, 0)
      return data
    kernel: Trilu
    examples:
      - call: trilu([[1, 2, 3], [4, 5, 6], [7, 8, 9]], 0)
        result: [[1, 2, 3], [0, 5, 6], [0, 0, 9]]
      - call: trilu([[1, 2, 3], [4, 5, 6], [7, 8, 9]], -1, upper=False)
        result: [[0, 0, 0], [4, 0, 0], [7, 8, 0]]
      - call: trilu(float32[n, t, t], int32[])
        result: float32[n, t, t]

  matrix_set_diag:
    doc: Replace one diagonal, or a band of diagonals, of each matrix.
    attrs: MatrixSetDiagAttrs
    inputs:
      input: {doc: "Matrices, in the last two axes."}
      diagonal:
        like: input
        doc: |
          For each matrix, the new diagonal as a vector. For a band, one row per diagonal from `k2`
          down to `k1`, as long as the longest of them.
    traits: {TOpPattern: injective}
    rule: |
      assert input.ndim >= 2, f"input must have rank 2 or more, not {input.ndim}"
      rows, columns = input.shape[-2], input.shape[-1]
      assert (k1 >= 0 or rows + k1 > 0) and (k2 <= 0 or k2 < columns), (
          f"diagonals {k1} to {k2} do not all lie in a matrix of {rows} by {columns}"
      )
      band = [] if k1 == k2 else [k2 - k1 + 1]
      longest = min(rows + min(k2, 0), columns - max(k1, 0))
      expect(diagonal, Tensor(input.shape[:-2] + band + [longest], input.dtype))
      return input
    kernel: MatrixSetDiag
    examples:
      - call: matrix_set_diag([[0, 0, 0], [0, 0, 0]], [1, 2])
        result: [[1, 0, 0], [0, 2, 0]]
      - call: matrix_set_diag([[0, 0, 0], [0, 0, 0], [0, 0, 0]], [[9, 4, 5], [1, 2, 3]], k2=1)
        result: [[1, 4, 0], [0, 2, 5], [0, 0, 3]]
      - call: matrix_set_diag(float32[n, 4, 4], float32[n, 3], k1=-1, k2=-1)
        result: float32[n, 4, 4]
