functions: |
  # The shape of a list of coordinates into a tensor whose own shape is the vector `dense_shape`.
  def coordinate_shape(indices: Tensor, name: str, dense_shape: Tensor) -> list[Dim]:
      count, length = require_rank("sparse_indices", indices, 2)
      ndim = require_rank(name, dense_shape, 1)[0]
      assert length == ndim, f"sparse_indices addresses {length} axes, but {name} has {ndim}"
      return [count, unify(length, ndim)]

ops:
  sparse_fill_empty_rows:
    doc: |
      Give every empty row of a sparse tensor one entry, at the start of the row.

      The result is the new coordinates, the new values, and for each row a 1 if it was empty. All
      three are int64.
    inputs:
      sparse_indices: {dtype: integer, doc: "One row of coordinates per entry, in row-major order."}
      sparse_values: {dtype: integer, doc: One value per entry.}
      dense_shape: {dtype: integer, doc: "The shape of the whole tensor, as a vector."}
      default_value:
        dtype: integer
        like: sparse_values
        doc: The value of new entries, as a tensor of one element.
    outputs:
      indices: {doc: The new coordinates.}
      values: {doc: The new values.}
      empty_rows: {doc: A 1 for each row that was empty.}
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      count, ndim = coordinate_shape(sparse_indices, "dense_shape", dense_shape)
      assert ndim >= 1, "dense_shape must not be empty"
      expect(sparse_values, Tensor([count], sparse_values.dtype))
      require_single("default_value", default_value)
      sizes = value(dense_shape)
      rows = UNKNOWN if sizes is None else sizes[0]
      return Tensor([UNKNOWN, ndim], "int64"), Tensor([UNKNOWN], "int64"), Tensor([rows], "int64")
    examples:
      - call: sparse_fill_empty_rows(int64[4, 2], int64[4], int64[2], int64[1])
        result: (int64[None, 2], int64[None], int64[None])
      - call: sparse_fill_empty_rows(int32[n, 2], int32[n], [5, 6], [0])
        result: (int64[None, 2], int64[None], int64[5])
      - call: sparse_fill_empty_rows(int64[4, 2], int64[4], int64[3], int64[1])
        error: dense_shape has 3

  sparse_reshape:
    doc: |
      Find the coordinates that the entries of a sparse tensor have after a reshape.

      The result is the new coordinates, and the new shape with its -1 filled in.
    inputs:
      sparse_indices: {dtype: integer, doc: One row of coordinates per entry.}
      prev_shape: {dtype: integer, doc: "The present shape, as a vector."}
      new_shape: {dtype: integer, doc: "The wanted shape, as a vector. One size may be -1."}
    outputs:
      indices: {doc: The new coordinates.}
      shape: {doc: The new shape.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      count = coordinate_shape(sparse_indices, "prev_shape", prev_shape)[0]
      ndim = require_rank("new_shape", new_shape, 1)[0]
      return Tensor([count, ndim], sparse_indices.dtype), new_shape
    examples:
      - call: sparse_reshape(int64[n, 3], int64[3], int64[2])
        result: (int64[n, 2], int64[2])
      - call: sparse_reshape(int64[5, 3], int64[2], int64[2])
        error: prev_shape has 2
