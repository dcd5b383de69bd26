functions: |
  # A vector is a matrix of one row on the left, or of one column on the right, and loses that axis.
  def matmul_shape(a: Tensor, b: Tensor) -> list[Dim]:
      assert a.ndim > 0 and b.ndim > 0, "a factor may not be a scalar"
      inner = b.shape[-2] if b.ndim > 1 else b.shape[0]
      assert a.shape[-1] == inner, (
          f"cannot multiply {a.shape} by {b.shape}: {a.shape[-1]} is not {inner}"
      )
      columns = b.shape[-1:] if b.ndim > 1 else []
      return broadcast(a.shape[:-2], b.shape[:-2]) + a.shape[-2:-1] + columns

  def gemm_type(a: Tensor, b: Tensor, c: Tensor | None, flip_a: bool, flip_b: bool) -> Tensor:
      require_dtype("B", b, require_dtype("C", c, a.dtype))
      left, right = a.shape, require_rank("B", b, 2)
      if flip_a and a.ndim > 1:
          left = left[:-2] + [left[-1], left[-2]]
      if flip_b:
          right.reverse()
      shape = matmul_shape(Tensor(left, a.dtype), Tensor(right, a.dtype))
      return Tensor(shape if c is None else require_stretches("C", c, shape), a.dtype)

dtypes:
  multipliable: [floats_13, {dtype: [wide_integers], since: 9}]

attrs:
  GemmAttrs:
    doc: Options of onnx.Gemm.
    fields:
      alpha: {type: float, default: 1, doc: The factor on the product.}
      beta: {type: float, default: 1, doc: "The factor on `C`, which is not read if this is 0."}
      transA: {type: bool, default: false, doc: Swap the last two axes of `A` first.}
      transB: {type: bool, default: false, doc: Transpose `B` first.}

  EinsumAttrs:
    doc: Options of onnx.Einsum.
    fields:
      equation:
        type: str
        doc: The letters of the axes of each operand and of the result, as in `bij,bjk->bik`.

ops:
  onnx.MatMul:
    doc: >-
      Multiply the matrices in the last two axes, and broadcast the axes before them. A vector
      counts as a row on the left and as a column on the right.
    inputs:
      A: {dtype: multipliable, doc: "`[..., m, k]`, or `[k]`."}
      B: {dtype: multipliable, doc: "`[..., k, n]`, or `[k]`, of the same dtype."}
    outputs:
      Y: {doc: "`[..., m, n]`, without the axis that a vector lacks."}
    rule: return Tensor(matmul_shape(A, B), require_dtype("B", B, A.dtype))
    kernel: MatMul
    examples:
      - call: onnx.MatMul([[1.0, 2.0], [3.0, 4.0]], [1.0, 10.0])
        result: [21.0, 43.0]
      - call: onnx.MatMul(float32[b, 1, m, 8], float32[4, 8, n])
        result: float32[b, 4, m, n]
      - call: onnx.MatMul(float32[2, 3], float32[4, 2])
        error: 3 is not 4

  onnx.Gemm:
    doc: Compute `alpha * A @ B + beta * C`, with either factor transposed.
    attrs: GemmAttrs
    inputs:
      A: &left {dtype: multipliable, doc: "Rows of `k` elements, once it is transposed."}
      B: &right {dtype: multipliable, doc: "`[k, n]`, once it is transposed."}
      C: {dtype: multipliable, optional: true, like: A, doc: A term that broadcasts to the product.}
    outputs:
      Y: {doc: A row of `n` elements for each row of `A`.}
    rule: return gemm_type(A, B, C, transA, transB)
    kernel: Gemm
    earlier:
      7:
        <<: &of_a_matrix
          rule: |
            require_rank("A", A, 2)
            return gemm_type(A, B, C, transA, transB)
          body: return ops.onnx.Gemm(A, B, C, alpha=alpha, beta=beta, transA=transA, transB=transB)
          examples:
            - call: onnx.Gemm([[1.0, 2.0]], [[3.0, 4.0], [5.0, 6.0]], [100.0], transB=True)
              result: [[111.0, 117.0]]
            - call: onnx.Gemm(float32[k, m], float32[k, n], float32[n], transA=True, alpha=0.5)
              result: float32[m, n]
        until: 11
        doc: The same, but `A` is a matrix and `C` is required.
        inputs:
          A: *left
          B: *right
          C: {dtype: multipliable, like: A, doc: A term that broadcasts to the product.}
        downgrade: |
          if not has_rank(A) or A.ndim != 2:
              return None
          term = const(0, A.dtype) if C is None else C
          return ops.onnx.Gemm(A, B, term, alpha=alpha, beta=beta, transA=transA, transB=transB)
      11:
        <<: *of_a_matrix
        until: 29
        doc: The same, but `A` is a matrix.
        kernel: Gemm
        downgrade: |
          if not has_rank(A) or A.ndim != 2:
              return None
          return ops.onnx.Gemm(A, B, C, alpha=alpha, beta=beta, transA=transA, transB=transB)
    examples:
      - call: onnx.Gemm([[1.0, 2.0]], [[3.0], [4.0]], [1.0], alpha=2.0, beta=10.0)
        result: [[32.0]]
      - call: onnx.Gemm(float32[b, s, 8], float32[4, 8], transB=True)
        result: float32[b, s, 4]

  onnx.Einsum:
    doc: |
      Sum products of tensors, as an equation in Einstein's notation says.

      Axes that share a letter are stepped through together, and a letter that the result lacks is
      summed over. `...` stands for the remaining axes, which broadcast. Without `->`, the result
      has those axes and then the letters that occur once, in ASCII order.
    since: 12
    attrs: EinsumAttrs
    inputs:
      Inputs:
        dtype: [floats, integer, {dtype: [bfloat16], since: 28}]
        tuple: true
        doc: The operands, of one dtype.
    outputs:
      Output: {doc: The sums.}
    rule: {cpp: Einsum}
    kernel: Einsum
    examples:
      - call: onnx.Einsum(([1.0, 2.0], [3.0, 4.0]), equation="i,j->ij")
        result: [[3.0, 4.0], [6.0, 8.0]]
      - call: onnx.Einsum((float32[b, q, 8], float32[b, k, 8]), equation="...qd,...kd->...qk")
        result: float32[b, q, k]

  onnx.Det:
    doc: Take the determinant of each square matrix.
    since: 11
    inputs:
      X: {dtype: floats_22, doc: "`[..., n, n]`."}
    outputs:
      Y: {doc: One number for each matrix.}
    rule: |
      *batch, rows, columns = require_min_rank("X", X, 2)
      assert rows == columns, f"the matrices must be square, not {rows} by {columns}"
      return Tensor(batch, X.dtype)
    kernel: Det
    examples:
      - call: onnx.Det([[1.0, 2.0], [3.0, 4.0]])
        result: -2.0
      - call: onnx.Det(float32[n, 3, 3])
        result: float32[n]
