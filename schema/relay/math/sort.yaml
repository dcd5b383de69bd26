functions: |
  def largest_exact_integer(dtype: DType) -> int:
      if dtype == "float64":
          return 2**53
      if dtype == "float32":
          return 2**24
      if dtype == "float16":
          return 2**11
      if dtype == "bfloat16":
          return 2**8
      if dtype.kind == "float":
          return 8
      if dtype.bits == 64:
          return 9223372036854775807
      return 2 ** (dtype.bits if dtype.kind == "uint" else dtype.bits - 1) - 1

  def position_dtype(dtype: DType | None, last: Dim) -> DType:
      chosen = dtype_or(dtype, "int32")
      assert chosen.kind != "bool", "dtype must be an integer or float type, not bool"
      assert last <= largest_exact_integer(chosen), f"{chosen} cannot hold positions up to {last}"
      return chosen

attrs:
  ArgsortAttrs:
    doc: Options of sort and argsort.
    fields:
      axis: {type: int, default: -1, doc: The axis to sort along. Negative counts from the end.}
      is_ascend: {type: bool, default: true, doc: Put the smallest element first.}
      dtype:
        type: dtype | None
        default: null
        doc: Element type of the positions, which must hold each exactly. Null means int32.

  SearchSortedAttrs:
    doc: Options of searchsorted.
    fields:
      right:
        type: bool
        default: false
        doc: Place a value after the elements that equal it, and not before them.
      dtype:
        type: dtype
        default: int32
        doc: Element type of the positions, which must hold each exactly.

families:
  sorting:
    attrs: ArgsortAttrs
    inputs:
      data: {doc: The tensor to sort.}
    support_level: 6
    traits: {TOpPattern: opaque}

ops:
  sort:
    family: sorting
    doc: Sort the elements along an axis. NaN is larger than every number.
    unused: [dtype]
    rule: |
      wrap_axis(axis, data.ndim)
      return Tensor(data.shape, data.dtype)
    kernel: Sort
    examples:
      - call: sort([3.0, nan, -1.0, inf])
        result: [-1.0, 3.0, inf, nan]
      - call: sort([[1, 6], [5, 2]], axis=0, is_ascend=False)
        result: [[5, 6], [1, 2]]

  argsort:
    family: sorting
    doc: >-
      The positions that would sort the elements along an axis. Equal elements keep their order,
      in either direction. NaN is larger than every number.
    rule: |
      size = data.shape[wrap_axis(axis, data.ndim)]
      return Tensor(data.shape, position_dtype(dtype, size - 1))
    kernel: ArgSort
    examples:
      - call: argsort([30, 10, 30, 20])
        result: [1, 3, 0, 2]
      - call: argsort([30, 10, 30, 20], is_ascend=False, dtype="int64")
        result: int64([0, 2, 3, 1])
      - call: argsort(float32[1000], dtype="int8")
        error: cannot hold positions up to 999

  searchsorted:
    family: sorting
    doc: >-
      Find where each value would go in a sorted sequence, to keep it sorted. NaN is larger than
      every number. If the sequence is not sorted, the positions are in range but mean nothing.
    attrs: SearchSortedAttrs
    inputs:
      sorted_sequence:
        doc: >-
          Ascending along its last axis. A vector serves all the values. With a higher rank, its
          other axes must match those of `values`, and each row serves the matching row.
      values: {like: sorted_sequence, doc: "The values to place, of the same dtype."}
    rule: |
      assert sorted_sequence.ndim >= 1, "sorted_sequence must not be a scalar"
      require_dtype("values", values, sorted_sequence.dtype)
      shape = values.shape
      if sorted_sequence.ndim > 1:
          require_rank("values", values, sorted_sequence.ndim)
          shape = same_shape(sorted_sequence.shape[:-1], shape[:-1]) + shape[-1:]
      return Tensor(shape, position_dtype(dtype, sorted_sequence.shape[-1]))
    kernel: SearchSorted
    examples:
      - call: searchsorted([1, 3, 3, 7], [0, 3, 9])
        result: [0, 1, 4]
      - call: searchsorted([[1, 3, 3], [2, 4, 6]], [[3], [3]], right=True)
        result: [[3], [1]]
