attrs:
  DynExpandDimsAttrs:
    doc: Options of `dyn.expand_dims`.
    fields:
      num_newaxis: {type: int, default: 1, min: 0, doc: How many axes to insert.}

ops:
  dyn.reshape:
    doc: |
      Reshape a tensor as `reshape` does, to a shape that is computed at run time.

      Each entry must give exactly one axis, so the codes -2 and -4 are not allowed. An entry
      that comes from a named size gives that size. Where the size is 0 it is the code 0 unless
      `allowzero` is set, and the result's type says so.
    attrs: ReshapeAttrs
    unused: [newshape]
    inputs:
      data: {doc: The tensor to reshape.}
      newshape: {dtype: integer, doc: "A vector of sizes and of the codes 0, -1 and -3."}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      ndim = vector_length("newshape", newshape)
      codes = elements(newshape)
      if codes is None:
          return Tensor([UNKNOWN] * ndim, data.dtype)
      for code in [known(code) for code in codes if is_known(code)]:
          assert code != -2 and code != -4, f"newshape must not hold -2 or -4, but is {codes}"
          assert code > -4, f"{code} is not a code of newshape, which has 0 and -1 to -4"
      if any(code is UNKNOWN for code in codes):
          return Tensor([code if certainly(code > 0) else UNKNOWN for code in codes], data.dtype)
      entries = codes if allowzero else with_computed_zeros(data.shape, codes)
      return Tensor(reshaped(data.shape, entries, allowzero), data.dtype)
    kernel: DynReshape
    examples:
      - call: dyn.reshape([1, 2, 3, 4, 5, 6], [-1, 2])
        result: [[1, 2], [3, 4], [5, 6]]
      - call: dyn.reshape(float32[2, 3, 4], int64[2])
        result: float32[None, None]
      - call: dyn.reshape(float32[n, 3, 4], [0, -1])
        result: float32[n, 12]

  dyn.expand_dims:
    doc: Insert axes of size 1, at a position that is computed at run time.
    attrs: DynExpandDimsAttrs
    inputs:
      data: {doc: The tensor to give more axes.}
      axis:
        dtype: integer
        doc: Where the new axes go, as a tensor of one element. 0 puts them first and -1 last.
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      require_single("axis", axis)
      position = value(axis)
      if position is None:
          return Tensor([UNKNOWN] * (data.ndim + num_newaxis), data.dtype)
      return Tensor(expanded(data.shape, position[0], num_newaxis), data.dtype)
    kernel: DynExpandDims
    examples:
      - call: dyn.expand_dims([1, 2], 1)
        result: [[1], [2]]
      - call: dyn.expand_dims(float32[2, 3], int64[], num_newaxis=2)
        result: float32[None, None, None, None]

  dyn.squeeze:
    doc: Remove axes of size 1 that are chosen at run time.
    attrs: SqueezeAttrs
    unused: [axis]
    inputs:
      data: {doc: The tensor to remove axes from.}
      axes: {dtype: integer, doc: A vector of the axes to remove.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      count = vector_length("axes", axes)
      assert count <= data.ndim, f"axes has {count} entries, but data has rank {data.ndim}"
      dropped = value(axes)
      if dropped is None:
          return Tensor([UNKNOWN] * (data.ndim - count), data.dtype)
      return Tensor(squeezed(data.shape, dropped), data.dtype)
    kernel: DynSqueeze
    examples:
      - call: dyn.squeeze([[[1], [2]]], [-1])
        result: [[1, 2]]
      - call: dyn.squeeze(float32[1, 3, 1], int64[1])
        result: float32[None, None]

  dyn.broadcast_to:
    doc: Stretch a tensor as `broadcast_to` does, to a shape that is computed at run time.
    attrs: InitOpAttrs
    unused: [shape, dtype]
    inputs:
      data: {doc: The tensor to stretch.}
      shape: {dtype: integer, doc: "The shape of the result, as a vector."}
    support_level: 4
    traits: {TOpPattern: broadcast}
    rule: |
      return Tensor(stretched(data.shape, sizes_from("shape", shape, elements(shape))), data.dtype)
    kernel: DynBroadcastTo
    examples:
      - call: dyn.broadcast_to([1, 2], [2, 2])
        result: [[1, 2], [1, 2]]
      - call: dyn.broadcast_to(float32[4, 1], int64[3])
        result: float32[None, None, None]

  dyn.tile:
    doc: Lay out copies of a tensor as `tile` does, in numbers that are computed at run time.
    attrs: TileAttrs
    unused: [reps]
    inputs:
      data: {doc: The tensor to copy.}
      reps: {dtype: number, doc: "The whole number of copies along each axis, as a vector."}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      counts = elements(reps)
      if counts is None:
          counts = int_value(reps)
      return Tensor(tiled(data.shape, sizes_from("reps", reps, counts)), data.dtype)
    kernel: DynTile
    examples:
      - call: dyn.tile([1, 2], [3])
        result: [1, 2, 1, 2, 1, 2]
      - call: dyn.tile(float32[2, 3, 4], int64[2])
        result: float32[2, None, None]

  dyn.strided_slice:
    doc: Slice the leading axes as `strided_slice` does, with bounds that are computed at run time.
    attrs: StridedSliceAttrs
    unused: [begin, end, strides, axes]
    inputs:
      data: {doc: The tensor to slice.}
      begin: {dtype: integer, doc: "For each leading axis, the first index taken."}
      end: {dtype: integer, doc: "For each leading axis, where to stop, as `slice_mode` says."}
      strides: {dtype: integer, doc: "For each leading axis, the step between indices."}
    support_level: 4
    traits: {TOpPattern: injective}
    rule: |
      count = cut_axes(data.ndim, begin, end, strides)
      first, last, steps = elements(begin), elements(end), value(strides)
      if first is None or last is None or steps is None:
          return Tensor([UNKNOWN] * count + data.shape[count:], data.dtype)
      shape = sliced(data.shape, list(range(count)), first, last, steps, slice_mode == "size")
      return Tensor(shape, data.dtype)
    kernel: DynStridedSlice
    examples:
      - call: dyn.strided_slice([1, 2, 3, 4, 5], [-1], [0], [-2])
        result: [5, 3]
      - call: dyn.strided_slice(float32[3, 4, 5], int32[2], int32[2], int32[2])
        result: float32[None, None, 5]
