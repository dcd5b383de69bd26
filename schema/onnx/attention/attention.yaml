functions: |
  def head_size(name: str, width: Dim, heads: int) -> Dim:
      assert width % heads == 0, f"{name} has {width} columns, which cannot be divided among {heads} heads"
      return width // heads

  # The shape of an input as `[batch, heads, tokens, size]`.
  def _shape_by_heads(name: str, tensor: Tensor, heads: int | None) -> list[Dim]:
      if tensor.ndim == 4:
          assert heads is None or tensor.shape[1] == heads, f"{name} has {tensor.shape[1]} heads, not {heads}"
          return tensor.shape
      assert tensor.ndim == 3, f"{name} must be of rank 3 or 4, but has shape {tensor.shape}"
      assert heads is not None, f"{name} is of rank 3, so the number of its heads must be given"
      return [tensor.shape[0], heads, tensor.shape[1], head_size(name, tensor.shape[2], heads)]

  # From `[batch, tokens, heads * size]` to `[batch, tokens, heads, size]`, and back.
  def _unpack_heads(x: Tensor, heads: int) -> Tensor:
      return ops.onnx.Reshape(x, int64s([0, 0, heads, known(x.shape[2]) // heads]))

  def _pack_heads(x: Tensor) -> Tensor:
      return ops.onnx.Reshape(x, int64s([0, 0, known(x.shape[2] * x.shape[3])]))

  def _heads_first(x: Tensor, heads: int | None, past: Tensor | None) -> Tensor:
      if x.ndim == 3 and heads is not None:
          x = ops.onnx.Transpose(_unpack_heads(x, heads), perm=[0, 2, 1, 3])
      return x if past is None else ops.onnx.Concat([past, x], axis=2)

  # Gives each head of `queries` a copy of the head that it shares.
  def _repeat_heads(x: Tensor, queries: Tensor) -> Tensor:
      if certainly(x.shape[1] == queries.shape[1] or x.shape[1] == 1):
          return x
      heads, shared = known(queries.shape[1]), known(x.shape[1])
      return ops.onnx.Gather(x, int64s([head * shared // heads for head in range(heads)]), axis=1)

  def _length_of(x: Tensor, axis: int) -> Tensor:
      return ops.onnx.Gather(ops.onnx.Shape(x), const(axis, "int64"))

  def _positions(x: Tensor) -> Tensor:
      return ops.onnx.Range(const(0, "int64"), _length_of(x, 2), const(1, "int64"))

  # What a mask adds to the scores of all of `keys`.
  def _mask_bias(mask: Tensor, keys: Tensor) -> Tensor:
      never = const(-float("inf"), keys.dtype)
      if mask.dtype == "bool":
          bias = ops.onnx.Where(mask, const(0, keys.dtype), never)
      else:
          bias = in_dtype(mask, keys.dtype)
      if certainly(mask.shape[-1] == keys.shape[2]):
          return bias
      missing = ops.onnx.Sub(_length_of(keys, 2), _length_of(mask, mask.ndim - 1))
      return ops.onnx.Pad(bias, ops.onnx.Mul(missing, int64s([0, 1])), never, int64s([-1]))

  # For each bound that is set, which keys it lets each query see. -1 is no bound.
  def _visible_keys(
      queries: Tensor, keys: Tensor, past: Tensor | None, lengths: Tensor | None, before: int, after: int
  ) -> list[Tensor]:
      visible: list[Tensor] = []
      own = ops.onnx.Unsqueeze(_positions(queries), int64s([1]))
      if lengths is not None:
          ends = ops.onnx.Reshape(lengths, int64s([-1, 1, 1, 1]))
          visible.append(ops.onnx.Less(_positions(keys), ends))
          own = ops.onnx.Add(own, ops.onnx.Sub(ends, _length_of(queries, 2)))
      elif past is not None:
          own = ops.onnx.Add(own, _length_of(past, 2))
      ahead = ops.onnx.Sub(_positions(keys), own)
      if before >= 0:
          visible.append(ops.onnx.GreaterOrEqual(ahead, const(-before, "int64")))
      if after >= 0:
          visible.append(ops.onnx.LessOrEqual(ahead, const(after, "int64")))
      return visible

attrs:
  AttentionAttrs:
    doc: Options of onnx.Attention.
    fields:
      q_num_heads: {type: int | None, default: null, min: 1, doc: "The heads of `Q`, if it is of rank 3."}
      kv_num_heads: {type: int | None, default: null, min: 1, doc: "The heads of `K` and `V`, if they are of rank 3."}
      scale: {type: float | None, default: null, doc: "The factor of the scores. The default is `1 / sqrt(head size)`."}
      softcap: {type: float, default: 0.0, doc: "If positive, a score becomes `softcap * tanh(score / softcap)`."}
      is_causal:
        type: bool
        default: false
        doc: |
          Hide the keys after a query's own position. The first query's position is the length of
          `past_key`, or such that the last one's is the last before `nonpad_kv_seqlen`, or else 0.
      left_window_size: {type: int, default: -1, min: -1, since: 25, doc: "How many keys before its own a query sees, or -1 for all."}
      right_window_size: {type: int, default: -1, min: -1, since: 25, doc: "How many keys after its own a query sees, or -1 for all."}
      softmax_precision:
        type: dtype | None
        dtype: all_floats
        default: null
        doc: The dtype in which the softmax is taken. The default is that of `Q`.
      qk_matmul_output_mode:
        type: int
        default: 0
        min: 0
        max: 3
        doc: "What the fourth result holds: the scores (0), after the cap (1), with the mask (2), or the weights (3)."
      num_results: {type: int, min: 1, max: 4, default: 1, doc: How many of the results to give.}

  RotaryEmbeddingAttrs:
    doc: Options of onnx.RotaryEmbedding.
    fields:
      num_heads: {type: int | None, default: null, min: 0, doc: "The heads of `X`, if it is of rank 3."}
      rotary_embedding_dim: {type: int, default: 0, min: 0, doc: "How many elements of a head are rotated, or 0 for all."}
      interleaved:
        type: bool
        default: false
        doc: Whether a pair is two neighbours, or else one element from each half.

ops:
  onnx.Attention:
    doc: |
      For each query, blend the values by the softmax of its products with the keys. Neighbouring
      heads of queries may share one head of keys and values. A query that sees no key gives zeros.
    since: 23
    attrs: AttentionAttrs
    inputs:
      Q: {dtype: all_floats, doc: "The queries, `[batch, heads, tokens, size]` or `[batch, tokens, heads * size]`."}
      K: {dtype: all_floats, doc: "The keys, in the same form."}
      V: {dtype: all_floats, doc: "A value for each key, in the same form."}
      attn_mask:
        dtype: [all_floats, integer, bool]
        optional: true
        doc: |
          Which keys each query sees, or what to add to the scores. It broadcasts to
          `[batch, heads, queries, keys]`, but keys beyond its last axis are hidden.
      past_key: {dtype: all_floats, optional: true, doc: "Keys that come before `K`, of rank 4."}
      past_value: {dtype: all_floats, optional: true, doc: The values of those.}
      nonpad_kv_seqlen: {dtype: int64, optional: true, since: 24, doc: "For each sample, how many keys are not padding."}
    outputs:
      Y: {doc: "The blended values, in the form of `Q`."}
      present_key: {optional: true, doc: "`past_key` and `K` together, of rank 4."}
      present_value: {optional: true, doc: "`past_value` and `V` together, of rank 4."}
      qk_matmul_output: {optional: true, doc: "One stage of the scores, `[batch, heads, queries, keys]`."}
    rule: |
      assert K.ndim == Q.ndim and V.ndim == Q.ndim, "Q, K and V must have one rank"
      batch, heads, queries, size = _shape_by_heads("Q", Q, q_num_heads)
      key_batch, shared, keys, key_size = _shape_by_heads("K", K, kv_num_heads)
      value_shape = _shape_by_heads("V", V, kv_num_heads)
      assert key_batch == batch and key_size == size, f"K of shape {K.shape} does not fit Q of shape {Q.shape}"
      assert value_shape[:3] == [batch, shared, keys], f"V of shape {V.shape} does not fit K of shape {K.shape}"
      assert heads % shared == 0, f"{heads} heads of queries cannot share {shared} of keys"
      require_dtype("K", K, Q.dtype)
      assert (past_key is None) == (past_value is None), "past_key and past_value must be given together"
      if past_key is not None:
          assert nonpad_kv_seqlen is None, "nonpad_kv_seqlen cannot be given with past_key"
          past = shape_at_rank("past_key", past_key, 4)[2]
          require_type("past_key", past_key, [batch, shared, past, size], Q.dtype)
          require_type("past_value", past_value, [batch, shared, past, value_shape[3]], V.dtype)
          keys = past + keys
      require_shape("nonpad_kv_seqlen", nonpad_kv_seqlen, [batch])
      if attn_mask is not None:
          covered = require_min_rank("attn_mask", attn_mask, 1)[-1]
          assert covered <= keys, f"attn_mask covers {covered} keys, but there are {keys}"
          require_stretches("attn_mask", attn_mask, [batch, heads, queries, covered])
      blended = [batch, heads, queries, value_shape[3]] if Q.ndim == 4 else [batch, queries, heads * value_shape[3]]
      return [
          Tensor(blended, Q.dtype),
          Tensor([batch, shared, keys, size], Q.dtype),
          Tensor([batch, shared, keys, value_shape[3]], V.dtype),
          Tensor([batch, heads, queries, keys], Q.dtype),
      ][:num_results]
    body: |
      dtype = Q.dtype
      queries = _heads_first(Q, q_num_heads, None)
      keys, values = _heads_first(K, kv_num_heads, past_key), _heads_first(V, kv_num_heads, past_value)
      # Each factor takes the root of the scale, so that narrow floats do not overflow.
      factor = 1 / sqrt(max(known(queries.shape[3]), 1)) if scale is None else scale
      root = sqrt(abs(factor))
      scaled = _repeat_heads(ops.onnx.Mul(keys, const(root, dtype)), queries)
      scores = ops.onnx.MatMul(
          ops.onnx.Mul(queries, const(-root if factor < 0 else root, dtype)), ops.onnx.Transpose(scaled, perm=[0, 1, 3, 2])
      )
      capped = scores
      if softcap > 0:
          capped = ops.onnx.Mul(ops.onnx.Tanh(ops.onnx.Div(scores, const(softcap, dtype))), const(softcap, dtype))
      zero, never = const(0, dtype), const(-float("inf"), dtype)
      bias = zero if attn_mask is None else _mask_bias(attn_mask, keys)
      after = 0 if is_causal else right_window_size
      for visible in _visible_keys(queries, keys, past_key, nonpad_kv_seqlen, left_window_size, after):
          bias = ops.onnx.Where(visible, bias, never)
      masked = capped if bias.ndim == 0 else ops.onnx.Add(capped, bias)
      precise = in_dtype(masked, dtype if softmax_precision is None else softmax_precision)
      weights = in_dtype(ops.onnx.Softmax(precise, axis=3), dtype)
      if attn_mask is not None or nonpad_kv_seqlen is not None or left_window_size >= 0:
          blind = ops.onnx.Equal(ops.onnx.ReduceMax(bias, int64s([-1])), never)
          weights = ops.onnx.Where(blind, zero, weights)
      blended = ops.onnx.MatMul(weights, _repeat_heads(in_dtype(values, dtype), queries))
      if Q.ndim == 3:
          blended = _pack_heads(ops.onnx.Transpose(blended, perm=[0, 2, 1, 3]))
      return [blended, keys, values, [scores, capped, masked, weights][qk_matmul_output_mode]][:num_results]
    examples:
      - call: onnx.Attention([[[[0.0], [0.0]]]], [[[[1.0], [2.0]]]], [[[[2.0], [4.0]]]], is_causal=True)
        result: [[[[2.0], [3.0]]]]
      - call: onnx.Attention([[[[0.0], [0.0]]]], [[[[1.0], [2.0]]]], [[[[2.0], [4.0]]]], [[False, False], [False, True]])
        result: [[[[0.0], [4.0]]]]
      - call: onnx.Attention(float32[b, s, 16], float32[b, s, 8], float32[b, s, 6], None, float32[b, 2, p, 4], float32[b, 2, p, 3], q_num_heads=4, kv_num_heads=2, is_causal=True, num_results=3)
        result: (float32[b, s, 12], float32[b, 2, p + s, 4], float32[b, 2, p + s, 3])

  onnx.RotaryEmbedding:
    doc: Rotate pairs of elements of each head, by angles that depend on the token's position.
    since: 23
    attrs: RotaryEmbeddingAttrs
    inputs:
      X: {dtype: short_floats, doc: "`[batch, heads, tokens, size]` or `[batch, tokens, heads * size]`."}
      cos_cache: {dtype: short_floats, doc: "The cosines: `[positions, pairs]`, or without `position_ids` `[batch, tokens, pairs]`."}
      sin_cache: {dtype: short_floats, doc: "The sines, in the same shape."}
      position_ids: {dtype: int64, optional: true, doc: "The position of each token, `[batch, tokens]`."}
    outputs:
      Y: {doc: The rotated `X`.}
    rule: |
      batch, heads, tokens, size = _shape_by_heads("X", X, num_heads if num_heads and X.ndim == 3 else None)
      rotated = size if rotary_embedding_dim == 0 else rotary_embedding_dim
      assert rotated % 2 == 0 and rotated <= size, f"{rotated} elements are not pairs within a head of {size}"
      *places, pairs = require_rank("cos_cache", cos_cache, 3 if position_ids is None else 2)
      assert pairs == rotated // 2, f"cos_cache has {pairs} angles for {rotated // 2} pairs"
      if position_ids is None:
          require_stretches("cos_cache", cos_cache, [batch, tokens, pairs])
      else:
          require_rank("position_ids", position_ids, 2)
          require_stretches("position_ids", position_ids, [batch, tokens])
      require_type("sin_cache", sin_cache, cos_cache.shape, require_dtype("cos_cache", cos_cache, X.dtype))
      return X
    body: |
      x = _unpack_heads(X, num_heads) if X.ndim == 3 and num_heads is not None else X
      cos, sin = [
          ops.onnx.Unsqueeze(cache if position_ids is None else ops.onnx.Gather(cache, position_ids), int64s([5 - X.ndim]))
          for cache in [cos_cache, sin_cache]
      ]
      pairs = known(cos_cache.shape[-1])
      if interleaved:
          first, second = slice_last_axis(x, 0, 2 * pairs, 2), slice_last_axis(x, 1, 2 * pairs, 2)
      else:
          first, second = slice_last_axis(x, 0, pairs), slice_last_axis(x, pairs, 2 * pairs)
      parts = [
          ops.onnx.Sub(ops.onnx.Mul(cos, first), ops.onnx.Mul(sin, second)),
          ops.onnx.Add(ops.onnx.Mul(sin, first), ops.onnx.Mul(cos, second)),
      ]
      if interleaved:
          paired = ops.onnx.Concat([ops.onnx.Unsqueeze(part, int64s([4])) for part in parts], axis=4)
          parts = [ops.onnx.Reshape(paired, int64s([0, 0, 0, 2 * pairs]))]
      if not certainly(x.shape[3] == 2 * pairs):
          parts.append(slice_last_axis(x, 2 * pairs, 2**62))
      whole = ops.onnx.Concat(parts, axis=3)
      return whole if X.ndim == 4 else _pack_heads(whole)
    examples:
      - call: onnx.RotaryEmbedding([[[[1.0, 2.0, 7.0]]]], [[1.0], [0.0]], [[0.0], [1.0]], int64([[1]]), rotary_embedding_dim=2)
        result: [[[[-2.0, 1.0, 7.0]]]]
      - call: onnx.RotaryEmbedding(float32[b, s, 16], float32[b, s, 4], float32[b, s, 4], num_heads=2, interleaved=True)
        result: float32[b, s, 16]
