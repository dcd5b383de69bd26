# What the ops on images share. An image has a batch axis N, a channel axis C and `rank` spatial
# axes: W, HW or DHW. Rules work on channels-first shapes and convert at both ends.

functions: |
  def image_layout(rank: int) -> str:
      return "NCW" if rank == 1 else "NCHW" if rank == 2 else "NCDHW"

  def channels_first(shape: list[Dim], layout: str, rank: int) -> list[Dim]:
      plain = image_layout(rank)
      return shape if layout == plain and len(shape) == rank + 2 else relayout(shape, layout, plain)

  def from_channels_first(shape: list[Dim], layout: str) -> list[Dim]:
      rank = len(shape) - 2
      if layout == image_layout(rank):
          return shape
      stored = relayout(shape, image_layout(rank), layout)
      assert all(a == b for a, b in zip(channels_first(stored, layout, rank), shape)), (
          f"the blocks of layout {layout} do not divide {shape}"
      )
      return stored

  def spatial_extents(shape: list[Dim], layout: str, rank: int) -> list[Dim]:
      assert not any(axis in layout for axis in ["d", "h", "w"]), (
          f"layout {layout} must not split a spatial axis into blocks"
      )
      return channels_first(shape, layout, rank)[2:]

  def with_extents(shape: list[Dim], layout: str, extents: list[Dim]) -> list[Dim]:
      return from_channels_first(channels_first(shape, layout, len(extents))[:2] + extents, layout)

  def total_padding(padding: list[int], rank: int) -> list[int]:
      return [
          padding_at(padding, rank, i, False) + padding_at(padding, rank, i, True)
          for i in range(rank)
      ]

  def window_span(size: Dim, dilation: int) -> Dim:
      assert size >= 1, "a window must not be empty"
      return (size - 1) * dilation + 1

  def window_counts(
      extents: list[Dim],
      sizes: list[Dim],
      strides: list[int],
      dilation: list[int],
      padding: list[int],
      ceil_mode: bool,
  ) -> list[Dim]:
      counts = []
      for i, pad in enumerate(total_padding(padding, len(extents))):
          span = window_span(sizes[i], dilation[i])
          room = extents[i] + pad - span + (strides[i] - 1 if ceil_mode else 0)
          assert room >= 0, (
              f"a window that spans {span} does not fit in {extents[i]} with {pad} of padding"
          )
          counts.append(room // strides[i] + 1)
      return counts

  def result_dtype(data: Tensor, out_dtype: DType | None) -> DType:
      if out_dtype is None:
          return data.dtype
      assert out_dtype.kind != "bool", "out_dtype must be a type of numbers, not bool"
      return out_dtype
