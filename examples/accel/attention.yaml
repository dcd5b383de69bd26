name: accel

attrs:
  AttentionAttrs:
    doc: Options of accel.attention.
    fields:
      scale:
        type: float | None
        default: null
        min: 0
        doc: Factor of the scores. Null means one over the square root of the head size.
      causal:
        type: bool
        default: false
        doc: Whether a query sees only the keys at or before its own position.

ops:
  accel.attention:
    doc: |
      Scaled dot-product attention as one fused op: `softmax(scale * query @ key.T) @ values`.

      Several query heads may share a key head. A query that sees no key gives zeros.
    attrs: AttentionAttrs
    inputs:
      query: {dtype: float32, doc: "Shape `(batch, heads, queries, head_size)`."}
      key: {dtype: float32, doc: "Shape `(batch, key_heads, keys, head_size)`."}
      values: {dtype: float32, doc: "Shape `(batch, key_heads, keys, value_size)`."}
      mask:
        dtype: bool
        optional: true
        doc: Shape `(queries, keys)`. A query sees only the keys where it is true.
    traits: {TOpPattern: out_elemwise_fusable}
    rule: |
      batch, heads, queries, head_size = require_rank("query", query, 4)
      require_rank("key", key, 4)
      require_rank("values", values, 4)
      key_batch, key_heads, keys = same_shape(key.shape[:3], values.shape[:3])
      unify(head_size, key.shape[3])
      assert key_heads >= 1, "key must have a head"
      assert heads % key_heads == 0, f"{heads} heads cannot share {key_heads} key heads"
      if mask is not None:
          same_shape(mask.shape, [queries, keys])
      return Tensor([unify(batch, key_batch), heads, queries, values.shape[3]], query.dtype)
    kernel: Attention
    examples:
      - call: accel.attention(float32[n, 8, q, 64], float32[n, 2, k, 64], float32[n, 2, k, 32])
        result: float32[n, 8, q, 32]
      - doc: Equal scores average the values that a query sees.
        call: >-
          accel.attention([[[[0.0], [0.0]]]], [[[[1.0], [2.0]]]], [[[[10.0], [20.0]]]], causal=True)
        result: [[[[10.0], [15.0]]]]
      - call: >-
          accel.attention([[[[1.0], [1.0]]]], [[[[0.0], [1.0]]]], [[[[0.0], [1.0]]]],
          [[True, True], [False, False]])
        result: [[[[0.73106], [0.0]]]]
      - call: accel.attention(float32[1, 8, 4, 16], float32[1, 3, 4, 16], float32[1, 3, 4, 16])
        error: 8 heads cannot share 3 key heads
