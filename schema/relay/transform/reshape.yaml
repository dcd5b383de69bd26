functions: |
  def dim_for_code(shape: list[Dim], position: int, code: int) -> Dim:
      assert position < len(shape), (
          f"the code {code} in newshape needs axis {position}, but data has rank {len(shape)}"
      )
      return shape[position]

  # The size that an entry states, or None for a code that stands for other sizes.
  def _stated_size(code: Dim, allowzero: bool) -> Dim | None:
      if not is_known(code) or code > 0 or (code == 0 and allowzero):
          return code
      return 0 if code == -100 else None

  def factor_dim(size: Dim, first: Dim, second: Dim) -> list[Dim]:
      outer, inner = _stated_size(first, False), _stated_size(second, False)
      if inner is not None and certainly(first == -1):
          outer = size // inner
      elif outer is not None and certainly(second == -1):
          inner = size // outer
      assert outer is not None and inner is not None, (
          f"the two values after -4 must be positive, or one of them -1, not {first} and {second}"
      )
      assert outer * inner == size, f"{size} does not split into {first} and {second}"
      return [outer, inner]

  # The entries of a shape that is a tensor, in which a named size that is 0 is the code 0. Each
  # that may be becomes that code, or the size that it then gives.
  def with_computed_zeros(shape: list[Dim], entries: list[Dim]) -> list[Dim]:
      fits = certainly(prod(entries) == prod(shape))
      result = []
      position = 0
      for i, entry in enumerate(entries):
          size = entry
          others = entries[:i] + entries[i + 1 :]
          if not is_known(entry) and not certainly(entry > 0):
              if position >= len(shape):
                  assert entry > 0, f"{entry} in newshape would copy an axis that data lacks"
              elif certainly(entry == shape[position]):
                  size = 0
              elif fits and all(certainly(other > 0 or other >= shape[position]) for other in others):
                  # A copy would give elements where data has none.
                  assert entry > 0 or shape[position] == 0, (
                      f"{entry} in newshape would copy the size {shape[position]}"
                  )
              else:
                  assert entry >= 0, f"{entry} in newshape would be read as a code"
                  size = entry + shape[position] * (1 - min(entry, 1))
          result.append(size)
          position += 2 if certainly(entry == -3) else 1
      return result

  def reshaped(shape: list[Dim], newshape: list[Dim], allowzero: bool) -> list[Dim]:
      # Dims that a code carries over stay out of the arithmetic for -1, which is then
      # exact even if they are unknown or zero.
      result = []
      carried = []
      stated = 1
      position = 0
      resume = 0
      free_axis = -1
      for i, item in enumerate(newshape):
          if i < resume:
              continue
          given = _stated_size(item, allowzero)
          if given is not None:
              result.append(given)
              stated *= given
              position += 1
              continue
          code = known(item)
          if code == -1:
              assert free_axis == -1, f"newshape {newshape} has more than one -1"
              free_axis = len(result)
              result.append(1)
              position += 1
          else:
              used = 1
              if code == 0:
                  result.append(dim_for_code(shape, position, code))
              elif code == -2:
                  result += shape[position:]
                  used = len(shape[position:])
              elif code == -3:
                  second = dim_for_code(shape, position + 1, code)
                  result.append(shape[position] * second)
                  used = 2
              else:
                  assert code == -4, f"{code} is not a code of newshape, which has 0 and -1 to -4"
                  assert i + 2 < len(newshape), "the code -4 in newshape needs two values after it"
                  size = dim_for_code(shape, position, code)
                  result += factor_dim(size, newshape[i + 1], newshape[i + 2])
                  resume = i + 3
              carried += list(range(position, position + used))
              position += used

      rest = prod([size for axis, size in enumerate(shape) if axis not in carried])
      if free_axis != -1:
          assert stated != 0, f"the -1 in newshape {newshape} could be any size, beside a size of 0"
          assert rest % stated == 0, (
              f"the {prod(shape)} elements of data do not divide evenly into newshape {newshape}"
          )
          result[free_axis] = rest // stated
      elif not certainly(rest == stated):
          # Any sizes fit beside one that is 0, but a call that needs that of a name is a mistake.
          kept = [shape[axis] for axis in carried]
          is_meant = not certainly(rest != stated) or any(certainly(size == 0) for size in kept)
          assert is_meant and (rest == stated or any(size == 0 for size in kept)), (
              f"data has {prod(shape)} elements, but the shape {result} has {prod(result)}"
          )
      return result

  def axis_range(side: str, begin: int, end: int | None, ndim: int) -> tuple[int, int]:
      first = begin + ndim if begin < 0 else begin
      last = ndim
      if end is not None:
          last = end + ndim if end < 0 else end
      assert 0 <= first and first <= last and last <= ndim, (
          f"{side}_begin and {side}_end give axes {first} to {last}, which a rank of {ndim} lacks"
      )
      return first, last

attrs:
  ReshapeAttrs:
    doc: Options of the ops that give a tensor a new shape.
    fields:
      newshape:
        type: list[dim]
        min: -4
        zero_code: -100
        from_int: 1
        doc: The new shape. Besides sizes it may hold the codes 0 and -1 to -4 of `reshape`.
      allowzero:
        type: bool
        default: false
        doc: Read a 0 in the new shape as the size zero, not as a code.

  ReshapeLikeAttrs:
    doc: Options of `reshape_like`. Negative axes count from the end.
    fields:
      lhs_begin: {type: int, default: 0, doc: The first axis of `data` to replace.}
      lhs_end:
        type: int | None
        default: null
        doc: The axis of `data` after the last one to replace. Null replaces all that follow.
      rhs_begin: {type: int, default: 0, doc: The first axis of `shape_like` to take.}
      rhs_end:
        type: int | None
        default: null
        doc: The axis of `shape_like` after the last one to take. Null takes all that follow.

ops:
  reshape:
    doc: |
      Give a tensor a new shape, keeping its elements in row-major order.

      `newshape` is read from left to right, in step with the axes of `data`:

      | entry | result | axes of `data` passed |
      | --- | --- | --- |
      | above 0, or named | that size, even where a name is 0 | one |
      | 0 | the size of the current axis | one |
      | -1 | whatever size keeps the number of elements; allowed once | one |
      | -2 | the current axis and all that follow | the rest |
      | -3 | the product of the current axis and the next | two |
      | -4, a, b | the current axis split into `a` and `b`, one of which may be -1 | one |
    attrs: ReshapeAttrs
    inputs:
      data: {doc: The tensor to reshape.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      return Tensor(reshaped(data.shape, _given("newshape", newshape), allowzero), data.dtype)
    elements: return real_elements(data)
    kernel: Reshape
    examples:
      - call: reshape([1, 2, 3, 4, 5, 6], newshape=[2, -1])
        result: [[1, 2, 3], [4, 5, 6]]
      - call: reshape(float32[n, 3, 4], newshape=[0, -1])
        result: float32[n, 12]
      - call: reshape(float32[n, 3, 4, 5], newshape=[-3, -2])
        result: float32[3 * n, 4, 5]
      - call: reshape(float32[n, 12], newshape=[0, -4, -1, 4])
        result: float32[n, 3, 4]
      - call: reshape(float32[b, 4, s, 8], newshape=[4 * b, s, -1])
        result: float32[4 * b, s, 8]
      - call: reshape(float32[2, 3], newshape=[7])
        error: data has 6 elements, but the shape [7] has 7

  contrib_reverse_reshape:
    doc: |
      Reshape a tensor, matching `newshape` to its axes from right to left.

      The codes are those of `reshape`, mirrored: a final 0 copies the last axis, and the two
      values of a -4 stand before it.
    attrs: ReshapeAttrs
    inputs:
      data: {doc: The tensor to reshape.}
    traits: {TOpPattern: injective}
    rule: |
      entries = list(reversed(_given("newshape", newshape)))
      mirrored = reshaped(list(reversed(data.shape)), entries, allowzero)
      return Tensor(list(reversed(mirrored)), data.dtype)
    kernel: Reshape
    examples:
      - call: contrib_reverse_reshape([[[1, 2]], [[3, 4]]], newshape=[-1, 0])
        result: [[1, 2], [3, 4]]
      - call: contrib_reverse_reshape(float32[10, 5, k], newshape=[-1, 0])
        result: float32[50, k]

  reshape_like:
    doc: |
      Reshape a tensor to the shape of another, or replace a run of its axes by a run of the
      other's.
    attrs: ReshapeLikeAttrs
    inputs:
      data: {doc: The tensor to reshape.}
      shape_like: {doc: The tensor that supplies the new sizes. Its elements are not read.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      first, last = axis_range("lhs", lhs_begin, lhs_end, data.ndim)
      like_first, like_last = axis_range("rhs", rhs_begin, rhs_end, shape_like.ndim)
      shape = data.shape[:first] + shape_like.shape[like_first:like_last] + data.shape[last:]
      # Unlike ==, two bounds leave it to evaluation whether named sizes divide evenly. Relay
      # takes such calls, so its files may hold them.
      count, wanted = prod(data.shape), prod(shape)
      assert count <= wanted and wanted <= count, (
          f"data has {count} elements, but the shape {shape} has {wanted}"
      )
      return Tensor(shape, data.dtype)
    kernel: ReshapeLike
    examples:
      - call: reshape_like([1, 2, 3, 4], [[0, 0], [0, 0]])
        result: [[1, 2], [3, 4]]
      - call: reshape_like(float32[n, 2, 3], int8[5, 6], lhs_begin=1, rhs_begin=1)
        result: float32[n, 6]
      - call: reshape_like(float32[n, 3, w], float32[8, 8])
        result: float32[8, 8]
      - call: reshape_like(float32[2, 3], float32[4, 2])
        error: data has 6 elements
