functions: |
  def stretched(shape: list[Dim], target: list[Dim]) -> list[Dim]:
      extra = len(target) - len(shape)
      assert extra >= 0, f"cannot broadcast {shape} to {target}, which has fewer axes"
      for size, wanted in zip(shape, target[extra:]):
          assert size == 1 or size == wanted, f"cannot broadcast {shape} to {target}"
      return target

  def tiled(shape: list[Dim], reps: list[Dim]) -> list[Dim]:
      ndim = max(len(shape), len(reps))
      sizes = [1] * (ndim - len(shape)) + shape
      counts = [1] * (ndim - len(reps)) + reps
      return [size * count for size, count in zip(sizes, counts)]

attrs:
  TileAttrs:
    doc: Options of `tile`.
    fields:
      reps: {type: "list[int]", min: 1, from_int: 1, doc: The number of copies along each axis.}

  RepeatAttrs:
    doc: Options of `repeat`.
    fields:
      repeats: {type: int, min: 1, doc: How many times each element appears in the result.}
      axis:
        type: int | None
        default: null
        doc: The axis to repeat along. Null flattens `data` first.

  MeshgridAttrs:
    doc: Options of `meshgrid`.
    fields:
      indexing:
        type: enum
        choices:
          ij: Each input runs along the axis of its own position, as in a matrix.
          xy: The first two inputs trade axes, as the x and y of a picture do.
        default: ij
        doc: Which axis of the grid each input runs along.

ops:
  broadcast_to:
    doc: |
      Stretch a tensor to a larger shape.

      The shapes are aligned at their last axes. Missing axes and axes of size 1 are repeated; all
      others must match.
    attrs: InitOpAttrs
    unused: [dtype]
    inputs:
      data: {doc: The tensor to stretch.}
    support_level: 4
    traits: {TOpPattern: broadcast}
    rule: |
      return Tensor(stretched(data.shape, given_shape(shape)), data.dtype)
    kernel: BroadcastTo
    examples:
      - call: broadcast_to([[1], [2]], shape=[2, 3])
        result: [[1, 1, 1], [2, 2, 2]]
      - call: broadcast_to(float32[4, 1], shape=[2, 4, 5])
        result: float32[2, 4, 5]
      - call: broadcast_to(float32[n, 1, t], shape=[n, n, t])
        result: float32[n, n, t]
      - call: broadcast_to(float32[3], shape=[2, 4])
        error: cannot broadcast

  broadcast_to_like:
    doc: Stretch a tensor to the shape of another, as `broadcast_to` does.
    inputs:
      data: {doc: The tensor to stretch.}
      broadcast_type: {doc: The tensor whose shape to take. Its elements are not read.}
    traits: {TOpPattern: broadcast}
    rule: |
      return Tensor(stretched(data.shape, broadcast_type.shape), data.dtype)
    kernel: BroadcastToLike
    examples:
      - call: broadcast_to_like([1, 2], [[0, 0], [0, 0]])
        result: [[1, 2], [1, 2]]
      - call: broadcast_to_like(float32[1, 8], float32[n, t, 8])
        result: float32[n, t, 8]

  tile:
    doc: |
      Lay copies of a whole tensor side by side.

      `reps` is aligned with the last axes of `data`, and the shorter of the two is padded with
      leading ones.
    attrs: TileAttrs
    inputs:
      data: {doc: The tensor to copy.}
    support_level: 3
    traits: {TOpPattern: broadcast}
    rule: |
      return Tensor(tiled(data.shape, reps), data.dtype)
    kernel: Tile
    examples:
      - call: tile([1, 2], reps=[2, 2])
        result: [[1, 2, 1, 2], [1, 2, 1, 2]]
      - call: tile(float32[5, n, 3], reps=[2, 1])
        result: float32[5, 2 * n, 3]

  repeat:
    doc: Follow each element along an axis with copies of itself.
    attrs: RepeatAttrs
    inputs:
      data: {doc: The tensor whose elements to repeat.}
    support_level: 3
    traits: {TOpPattern: broadcast}
    rule: |
      if axis is None:
          return Tensor([prod(data.shape) * repeats], data.dtype)
      extent = data.shape[wrap_axis(axis, data.ndim)]
      return Tensor(replace_dim(data.shape, axis, extent * repeats), data.dtype)
    kernel: Repeat
    examples:
      - call: repeat([[1, 2], [3, 4]], repeats=2, axis=1)
        result: [[1, 1, 2, 2], [3, 3, 4, 4]]
      - call: repeat(float32[n, 3], repeats=2)
        result: float32[6 * n]

  meshgrid:
    doc: Turn one vector of coordinates per axis into one grid of coordinates per axis.
    attrs: MeshgridAttrs
    inputs:
      data:
        tuple: true
        like: data
        doc: Vectors of one dtype. A scalar counts as a vector of one element.
    outputs:
      grids: {tuple: true, doc: One grid for each vector.}
    support_level: 3
    traits: {TOpPattern: injective}
    rule: |
      dtype = common_dtype(data)
      for i, vector in enumerate(data):
          assert vector.ndim <= 1, f"data[{i}] must have rank 0 or 1, not {vector.ndim}"
      shape = [prod(vector.shape) for vector in data]
      if indexing == "xy" and len(shape) >= 2:
          shape = [shape[1], shape[0]] + shape[2:]
      return [Tensor(shape, dtype)] * len(data)
    kernel: Meshgrid
    examples:
      - call: meshgrid(([1, 2], [7, 8, 9]))
        result: ([[1, 1, 1], [2, 2, 2]], [[7, 8, 9], [7, 8, 9]])
      - call: meshgrid((float32[w], float32[h]), indexing="xy")
        result: (float32[h, w], float32[h, w])
