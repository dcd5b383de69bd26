attrs:
  LinearAttentionAttrs:
    doc: Options of onnx.LinearAttention.
    fields:
      q_num_heads: {type: int, min: 1, doc: The heads of `query`. Neighbours may share one state.}
      kv_num_heads: {type: int, min: 1, doc: The heads of `key`.}
      v_num_heads:
        type: int
        default: 0
        min: 0
        since: 29
        doc: The heads of `value` and the state, among which those of `query` and `key` are shared. 0 means as many as `key` has.
      update_rule:
        type: enum
        choices:
          linear: Add the outer product of key and value.
          gated: Let the state decay first.
          delta: Add only `beta` times what the state lacks of the value.
          gated_delta: Both.
        default: gated_delta
        doc: How a token changes the state.
      scale: {type: float, default: 0.0, doc: "The factor of the result. 0 means `1 / sqrt(key size)`."}
      chunk_size: {type: int, default: 64, doc: A hint to runtimes that does not change the result.}
      num_results: {type: int, min: 2, max: 3, default: 2, doc: How many of the results to give.}
    check: |
      assert q_num_heads % kv_num_heads == 0, "q_num_heads must be a multiple of kv_num_heads"
      if v_num_heads > 0:
          assert q_num_heads == kv_num_heads, "v_num_heads needs as many heads of query as of key"
          assert v_num_heads % kv_num_heads == 0, "v_num_heads must be a multiple of kv_num_heads"

  GroupedMatMulAttrs:
    doc: Options of onnx.GroupedMatMul.
    fields:
      transB: {type: bool, default: false, doc: Whether each matrix of `weights` is stored transposed.}

functions: |
  # An input that the update rule either needs or forbids, with one of two widths.
  def _require_per_token(name: str, tensor: Tensor | None, needed: bool, tokens: list[Dim], widths: list[Dim]) -> bool:
      assert (tensor is not None) == needed, f"the update rule {'needs' if needed else 'takes no'} {name}"
      if tensor is not None:
          width = shape_at_rank(name, tensor, 3)[2]
          require_shape(name, tensor, tokens + [width])
          assert width == widths[0] or width == widths[1], f"{name} must have {widths[0]} or {widths[1]} columns, not {width}"
      return True

ops:
  onnx.LinearAttention:
    doc: |
      Keep a matrix for each head, which each token updates by its key and value and then reads by
      its query. The matrices are computed in float32.
    since: 27
    attrs: LinearAttentionAttrs
    inputs:
      query: {dtype: short_floats, doc: "`[batch, tokens, heads * key size]`."}
      key: {dtype: short_floats, doc: "`[batch, tokens, heads * key size]`."}
      value: {dtype: short_floats, doc: "`[batch, tokens, heads * value size]`."}
      past_state: {dtype: short_floats, optional: true, doc: "`[batch, heads, key size, value size]`. The default is zeros."}
      decay:
        dtype: short_floats
        optional: true
        doc: For each token, the logarithm of the share that stays, of each head or of each of its rows.
      beta: {dtype: short_floats, optional: true, doc: "For each token, the rate of the update, of each head or of all."}
    outputs:
      output: {doc: "`[batch, tokens, heads * value size]`."}
      present_state: {doc: The state after the last token.}
      states: {optional: true, since: 29, doc: "The state after each token, `[batch, tokens, ...]`."}
    rule: |
      batch, tokens, width = shape_at_rank("query", query, 3)
      heads = kv_num_heads if v_num_heads == 0 else v_num_heads
      rows, columns = head_size("query", width, q_num_heads), head_size("value", shape_at_rank("value", value, 3)[2], heads)
      assert rows > 0 and columns > 0, "a head must not be empty"
      require_type("key", key, [batch, tokens, kv_num_heads * rows], query.dtype)
      require_type("value", value, [batch, tokens, heads * columns], query.dtype)
      require_dtype("decay", decay, require_dtype("beta", beta, query.dtype))
      _require_per_token("decay", decay, update_rule.startswith("gated"), [batch, tokens], [heads, heads * rows])
      _require_per_token("beta", beta, update_rule.endswith("delta"), [batch, tokens], [heads, 1])
      state = require_shape("past_state", past_state, [batch, heads, rows, columns])
      dtype = query.dtype if past_state is None else past_state.dtype
      output = Tensor([batch, tokens, max(heads, q_num_heads) * columns], query.dtype)
      return [output, Tensor(state, dtype), Tensor([batch, tokens] + state[1:], dtype)][:num_results]
    kernel: LinearAttention
    examples:
      - call: onnx.LinearAttention([[[1.0], [2.0]]], [[[1.0], [1.0]]], [[[3.0], [4.0]]], q_num_heads=1, kv_num_heads=1, update_rule="linear")
        result: ([[[3.0], [14.0]]], [[[[7.0]]]])
      - call: onnx.LinearAttention(float32[b, t, 8], float32[b, t, 4], float32[b, t, 6], None, float32[b, t, 2], float32[b, t, 1], q_num_heads=4, kv_num_heads=2)
        result: (float32[b, t, 12], float32[b, 2, 2, 3])

  onnx.GroupedMatMul:
    doc: Multiply each row by those of several matrices that are chosen for it, as a mixture of experts does.
    since: 29
    attrs: GroupedMatMulAttrs
    inputs:
      input: {dtype: all_floats, doc: "`[rows, k]`."}
      weights: {dtype: all_floats, doc: "`[groups, k, n]`."}
      group_indices: {dtype: index_integers, doc: "The groups of each row, `[rows, choices]`, from 0 up."}
      bias: {dtype: all_floats, optional: true, doc: "What each group adds, `[groups, n]`."}
    outputs:
      output: {doc: "`[rows, choices, n]`."}
    rule: |
      rows, k = shape_at_rank("input", input, 2)
      groups, first, second = shape_at_rank("weights", weights, 3)
      n = first if transB else second
      require_type("weights", weights, [groups, n, k] if transB else [groups, k, n], input.dtype)
      require_type("bias", bias, [groups, n], input.dtype)
      choosers, choices = shape_at_rank("group_indices", group_indices, 2)
      return Tensor([unify(rows, choosers, "the numbers of rows"), choices, n], input.dtype)
    kernel: GroupedMatMul
    examples:
      - call: onnx.GroupedMatMul([[1.0, 2.0]], [[[1.0], [1.0]], [[10.0], [0.0]]], [[1, 0]], [[0.5], [0.0]])
        result: [[[10.0], [3.5]]]
      - call: onnx.GroupedMatMul(float32[2, 4], float32[3, 5, 4], [[2, 0], [1, 2]], transB=True)
        result: float32[2, 2, 5]
