attrs:
  UniqueAttrs:
    doc: Options of `unique`.
    fields:
      sorted:
        type: bool
        default: true
        doc: List the values in ascending order, not in the order in which they first appear.
      return_counts: {type: bool, default: false, doc: Also give how often each value appears.}

ops:
  argwhere:
    doc: |
      List the coordinates of the elements that are not zero, in row-major order.

      The result has one row per such element, so its first size is known only when it runs.
    inputs:
      condition: {doc: The tensor to search. NaN is not zero.}
    traits: {TOpPattern: opaque}
    rule: |
      return Tensor([UNKNOWN, condition.ndim], "int32")
    kernel: Argwhere
    examples:
      - call: argwhere([[0, 5, 0], [7, 0, 9]])
        result: [[0, 1], [1, 0], [1, 2]]
      - call: argwhere(bool[n, 4, 4])
        result: int32[None, 3]

  unique:
    doc: |
      Find the distinct values of a vector.

      The result is a tuple. All but `count` are as long as `data`, and padded after the first
      `count` entries:

      | field | holds | padding |
      | --- | --- | --- |
      | values | the distinct values | 0 |
      | indices | where each of them first appears in `data` | the length of `data` |
      | inverse | for each element of `data`, its position in `values` | none |
      | count | the number of distinct values, as a vector of one element | none |
      | counts | how often each value appears; only with `return_counts` | 0 |

      The two zeros of a float type are one value. So are all NaNs, which sort last.
    attrs: UniqueAttrs
    inputs:
      data: {doc: The vector to search.}
    outputs:
      values: {doc: The distinct values.}
      indices: {doc: Where each of them first appears.}
      inverse: {doc: The position of each element in `values`.}
      count: {doc: The number of distinct values.}
      counts: {optional: true, doc: How often each value appears.}
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      positions = Tensor(require_rank("data", data, 1), "int32")
      fields = [data, positions, positions, Tensor([1], "int32")]
      if return_counts:
          fields.append(positions)
      return fields
    kernel: Unique
    examples:
      - call: unique([7, 3, 7, 5])
        result: ([3, 5, 7, 0], [1, 3, 0, 4], [2, 0, 2, 1], [3])
      - call: unique([7, 3, 7, 5], sorted=False, return_counts=True)
        result: ([7, 3, 5, 0], [0, 1, 3, 4], [0, 1, 0, 2], [3], [2, 1, 1, 0])
      - call: unique(int64[n])
        result: (int64[n], int32[n], int32[n], int32[1])

  unravel_index:
    doc: |
      Turn positions in a flattened tensor into coordinates.

      The result has one row per axis, as `gather_nd` wants. A position outside the tensor is an
      error.
    inputs:
      data: {dtype: integer, doc: Positions in row-major order.}
      shape: {dtype: integer, doc: "The shape of the tensor, as a vector."}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      return Tensor(require_rank("shape", shape, 1) + data.shape, data.dtype)
    kernel: UnravelIndex
    examples:
      - call: unravel_index([1, 5, 11], [3, 4])
        result: [[0, 1, 2], [1, 1, 3]]
      - call: unravel_index(int64[], int64[4])
        result: int64[4]

  invert_permutation:
    doc: |
      Find the permutation that undoes another, so that `result[data[i]]` is `i`.

      An index that is out of range or appears twice is an error.
    inputs:
      data: {dtype: integer, doc: A vector that holds each number from 0 to its length - 1 once.}
    support_level: 1
    traits: {TOpPattern: injective}
    rule: |
      require_rank("data", data, 1)
      return data
    kernel: InvertPermutation
    examples:
      - call: invert_permutation([2, 0, 3, 1])
        result: [1, 3, 0, 2]
      - call: invert_permutation(int64[n])
        result: int64[n]
