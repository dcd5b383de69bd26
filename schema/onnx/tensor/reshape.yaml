# Ops that keep the elements in their order, and those that report a shape.

functions: |
  # The size that an entry of Reshape's `shape` other than -1 stands for. One that is computed from
  # named sizes may turn out to be 0, and then copies a size as a written 0 does.
  def stated_size(entry: Dim, axis: int, data: Tensor, allowzero: bool) -> Dim:
      assert entry >= 0, f"shape holds {entry}, which is not a size"
      if allowzero or entry is UNKNOWN or certainly(entry > 0):
          return entry
      if not has_rank(data):
          return UNKNOWN
      if axis >= data.ndim:
          assert entry > 0, f"the 0 at index {axis} of shape copies an axis that data lacks"
          return entry
      copied = data.shape[axis]
      if certainly(entry == 0):
          return copied
      return entry if certainly(copied <= entry) else entry + copied * (1 - min(entry, 1))

  # `shape` less the neighbouring sizes whose product is `size`, if it has such.
  def _without(shape: list[Dim], size: Dim) -> list[Dim] | None:
      for count in range(1, len(shape) + 1):
          for start in range(len(shape) - count + 1):
              if certainly(size == prod(shape[start : start + count])):
                  return shape[:start] + shape[start + count :]
          if is_known(size):
              break
      return None

  # The size that gives `stated` as many elements as `shape`. Sizes that both have are left out of
  # the division, which is then exact even if they are 0. `actual` is `stated` after any copying.
  def missing_size(shape: list[Dim], stated: list[Dim], actual: list[Dim]) -> Dim:
      rest = shape
      divisor: Dim = 1
      for size, actual_size in zip(stated, actual):
          fewer = _without(rest, size)
          if fewer is None or len(fewer) < len(rest) - 1:
              assert actual_size > 0, f"the -1 in shape could be any size, beside the sizes {actual}"
          if fewer is None:
              divisor *= size
          else:
              rest = fewer
      assert prod(rest) % divisor == 0 or prod(stated) == 0, (
          f"the shape {shape} does not divide into parts of {stated}"
      )
      return prod(rest) // divisor

  def reshaped(data: Tensor, entries: list[Dim], allowzero: bool) -> list[Dim]:
      free = [axis for axis, entry in enumerate(entries) if certainly(entry == -1)]
      assert len(free) <= 1, f"the shape {entries} has more than one -1"
      sizes = [
          UNKNOWN if axis in free else stated_size(entry, axis, data, allowzero)
          for axis, entry in enumerate(entries)
      ]
      if not has_rank(data):
          return sizes
      open_axes = [axis for axis, entry in enumerate(entries) if entry is UNKNOWN or axis in free]
      # The computed entries that may copy some other size, and the sizes if none of them does.
      copying = [
          axis
          for axis, entry in enumerate(entries)
          if axis not in open_axes and not is_known(entry) and not certainly(entry == sizes[axis])
      ]
      plain = [entries[axis] if axis in copying else size for axis, size in enumerate(sizes)]
      if len(open_axes) == 0:
          if len(copying) == 0 or not certainly(prod(plain) == prod(data.shape)):
              assert prod(sizes) == prod(data.shape), f"cannot reshape {data.shape} to {sizes}"
              return sizes
          # Where such an entry is 0, data has no elements, so another of the sizes must be 0.
          for axis in copying:
              entry, copied = plain[axis], data.shape[axis]
              others = plain[:axis] + plain[axis + 1 :]
              if all(certainly(other > 0 or other >= copied) for other in others):
                  assert entry > 0 or copied == 0, f"cannot reshape {data.shape} to {sizes}"
                  sizes[axis] = entry
          assert all(plain[axis] > 0 for axis in copying) or any(size == 0 for size in sizes), (
              f"cannot reshape {data.shape} to {sizes}"
          )
      elif len(open_axes) == 1:
          at = open_axes[0]
          stated = sizes[:at] + sizes[at + 1 :]
          others = plain[:at] + plain[at + 1 :]
          are_joined = [_without(data.shape, plain[axis]) is not None for axis in copying]
          if len(free) == 1 and all(are_joined):
              # Where one of them copies a size other than 0, data has no elements to fill it.
              factors = [min(1, max(plain[axis], 1 - data.shape[axis])) for axis in copying]
              sizes[at] = missing_size(data.shape, others, stated) * prod(factors)
          elif len(free) == 1 or certainly(prod(stated) > 0):
              sizes[at] = missing_size(data.shape, stated, stated)
      return sizes

  def squeezed_type(data: Tensor, axes: list[Dim] | None) -> Tensor:
      if axes is None:
          return Tensor(None, data.dtype)
      if len(axes) == 0:
          if not all(is_known(size) or certainly(size != 1) for size in data.shape):
              return Tensor(None, data.dtype)
          return Tensor([size for size in data.shape if certainly(size != 1)], data.dtype)
      if not is_known(axes):
          if len(axes) > data.ndim:
              return Tensor(None, data.dtype)
          kept = [size for size in data.shape if certainly(size != 1)]
          if len(kept) + len(axes) == data.ndim:
              return Tensor(kept, data.dtype)
          return Tensor(unknown_shape(data.ndim - len(axes)), data.dtype)
      wrapped = [wrap_axis(axis, data.ndim) for axis in known(axes)]
      for axis in wrapped:
          assert data.shape[axis] == 1, f"axis {axis} has size {data.shape[axis]}, not 1"
      return Tensor(reduced_shape(data.shape, wrapped, False), data.dtype)

  def unsqueezed_type(data: Tensor, axes: list[Dim] | None) -> Tensor:
      if axes is None:
          return Tensor(None, data.dtype)
      ndim = data.ndim + len(axes)
      if not is_known(axes):
          ones = all(certainly(size == 1) for size in data.shape)
          return Tensor([1 if ones else UNKNOWN] * ndim, data.dtype)
      shape = data.shape
      for axis in sorted(wrap_axes(known(axes), ndim)):
          shape.insert(axis, 1)
      return Tensor(shape, data.dtype)

  def shape_part(data: Tensor, start: int, end: int | None) -> list[Dim]:
      return data.shape[start:] if end is None else data.shape[start:end]

attrs:
  ReshapeAttrs:
    doc: Options of onnx.Reshape.
    fields:
      allowzero:
        type: bool
        default: false
        since: 14
        doc: Read a 0 in `shape` as the size 0, and not as the size that `data` has there.

  FlattenAttrs:
    doc: Options of onnx.Flatten.
    fields:
      axis:
        type: int
        default: 1
        doc: >-
          The first axis that goes to the columns, up to the rank. A negative one counts from the
          end.

  Squeeze1Attrs:
    doc: Options of onnx.Squeeze, from when its axes were a field.
    fields:
      axes:
        type: list[int] | None
        default: null
        doc: The axes to remove, or all of size 1 if there are none.

  Unsqueeze1Attrs:
    doc: Options of onnx.Unsqueeze, from when its axes were a field.
    fields:
      axes: {type: "list[int]", doc: Where the new axes are in the result.}

  ShapeAttrs:
    doc: Options of onnx.Shape, which choose axes as a slice does in Python.
    fields:
      start: {type: int, default: 0, since: 15, doc: The first axis to report.}
      end: {type: int | None, default: null, since: 15, doc: The axis to stop before.}

ops:
  onnx.Identity:
    doc: Give the input as it is.
    inputs:
      input:
        dtype: movable_19
        kinds: [tensor, sequence, optional]
        doc: A tensor, from opset 14 a sequence too, and from opset 16 an optional.
    outputs:
      output: {doc: The same value.}
    rule: return input
    elements: return real_elements(input)
    kernel: Identity
    examples:
      - call: onnx.Identity([1.0, 2.0])
        result: [1.0, 2.0]

  onnx.Reshape:
    doc: |
      Give the elements another shape, in the same row-major order.

      An entry of `shape` that is computed from named sizes copies the size of `data` where it is 0,
      and the result's type says so. It is a condition of the call that no such entry is negative.
    attrs: ReshapeAttrs
    inputs:
      data: {dtype: movable_19, doc: The tensor to reshape.}
      shape:
        dtype: int64
        doc: >-
          The new sizes. One may be -1, for whatever size fits, and a 0 copies the size that `data`
          has on that axis.
    outputs:
      reshaped: {doc: The same elements in the new shape.}
    rule: |
      require_vector("shape", shape)
      entries = dims_in(shape)
      if entries is None:
          return Tensor(None, data.dtype)
      return Tensor(reshaped(data, entries, allowzero), data.dtype)
    elements: return real_elements(data)
    kernel: Reshape
    examples:
      - call: onnx.Reshape([1, 2, 3, 4, 5, 6], int64([2, -1]))
        result: [[1, 2, 3], [4, 5, 6]]
      - call: onnx.Reshape(float32[b, s, 32], int64([0, 0, -1, 8]))
        result: float32[b, s, 4, 8]
      - call: onnx.Reshape(float32[2, 3], int64([4, 2]))
        error: cannot reshape

  onnx.Flatten:
    doc: Make a matrix, whose rows run over the axes before `axis` and whose columns over the rest.
    attrs: FlattenAttrs
    inputs:
      input:
        dtype:
          - floats_13
          - {dtype: [integer, bool, string, complex64, complex128], since: 9}
          - {dtype: [float8s], since: 21}
          - compact
        doc: The tensor to flatten.
    outputs:
      output: {doc: The same elements as a matrix.}
    rule: |
      if not has_rank(input):
          return Tensor(unknown_shape(2), input.dtype)
      assert abs(axis) <= input.ndim, f"axis {axis} is out of range for rank {input.ndim}"
      return Tensor([prod(input.shape[:axis]), prod(input.shape[axis:])], input.dtype)
    elements: return real_elements(input)
    kernel: Flatten
    examples:
      - call: onnx.Flatten([[[1, 2], [3, 4]]])
        result: [[1, 2, 3, 4]]
      - call: onnx.Flatten(float32[n, 3, h, 4], axis=2)
        result: float32[3 * n, 4 * h]

  onnx.Squeeze:
    doc: >-
      Remove axes of size 1. Without `axes`, a size that may or may not be 1 leaves the rank
      unknown.
    inputs:
      data: &data {dtype: movable_21, doc: The tensor to reshape.}
      axes:
        dtype: int64
        optional: true
        doc: >-
          The axes to remove, or all of size 1 if there are none. Negative ones count from the end.
    outputs:
      squeezed: {doc: The same elements without those axes.}
    rule: |
      require_vector("axes", axes)
      return squeezed_type(data, axes_input(axes))
    elements: return real_elements(data)
    kernel: Squeeze
    earlier:
      1:
        until: 13
        attrs: Squeeze1Attrs
        inputs: {data: *data}
        rule: return squeezed_type(data, axes_or_empty(axes))
        body: return ops.onnx.Squeeze(data, None if axes is None else const(axes, "int64"))
        downgrade: |
          if not fits_axes_field(axes, False):
              return None
          return ops.onnx.Squeeze(data, axes=axes_field(data, axes))
        examples:
          - call: onnx.Squeeze(float32[n, 1, 3], axes=[1])
            result: float32[n, 3]
    examples:
      - call: onnx.Squeeze([[[1], [2]]])
        result: [1, 2]
      - call: onnx.Squeeze(float32[1, n, 1], int64([-1]))
        result: float32[1, n]
      - call: onnx.Squeeze(float32[2, 3], int64([0]))
        error: has size 2, not 1

  onnx.Unsqueeze:
    doc: Insert axes of size 1.
    inputs:
      data: *data
      axes:
        dtype: int64
        doc: Where the new axes are in the result. Negative ones count from its end.
    outputs:
      expanded: {doc: The same elements with those axes.}
    rule: return unsqueezed_type(data, listed_in("axes", axes))
    elements: return real_elements(data)
    kernel: Unsqueeze
    earlier:
      1:
        until: 13
        attrs: Unsqueeze1Attrs
        inputs: {data: *data}
        rule: return unsqueezed_type(data, axes_or_empty(axes))
        body: return ops.onnx.Unsqueeze(data, const(axes, "int64"))
        downgrade: |
          listed = value(axes)
          if listed is None:
              return None
          return ops.onnx.Unsqueeze(data, axes=front_axes(listed, data, len(listed)))
        examples:
          - call: onnx.Unsqueeze(float32[n, 3], axes=[1])
            result: float32[n, 1, 3]
    examples:
      - call: onnx.Unsqueeze([1, 2], int64([0, -1]))
        result: [[[1], [2]]]

  onnx.Shape:
    doc: Give the size of each axis.
    attrs: ShapeAttrs
    inputs:
      data: {dtype: movable_19, doc: A tensor whose elements do not matter.}
    outputs:
      shape: {doc: A vector of int64.}
    rule: return Tensor([len(shape_part(data, start, end)) if has_rank(data) else UNKNOWN], "int64")
    elements: return shape_part(data, start, end)
    kernel: ShapeOf
    examples:
      - call: onnx.Shape([[1, 2, 3], [4, 5, 6]])
        result: int64([2, 3])
      - call: onnx.Shape(float32[n, 3, h, w], start=-2)
        result: int64[2]

  onnx.Size:
    doc: Count the elements.
    inputs:
      data: {dtype: movable_19, doc: A tensor whose elements do not matter.}
    outputs:
      size: {doc: A scalar of int64.}
    rule: return Tensor([], "int64")
    elements: return [prod(data.shape)] if has_rank(data) else None
    kernel: Size
    examples:
      - call: onnx.Size([[1, 2, 3], [4, 5, 6]])
        result: int64(6)
