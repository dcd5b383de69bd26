# What the ops with sliding windows share. Their data is `[batch, channels, ...]`, with one or more
# spatial axes at the end.

groups:
  WindowSteps:
    strides:
      type: list[int] | None
      default: null
      min: 1
      doc: How far the window moves along each spatial axis. The default is 1.
    pads:
      type: list[int] | None
      default: null
      min: 0
      doc: The padding before each spatial axis, followed by that after each. The default is none.

  AutoPadding:
    auto_pad:
      type: enum
      choices:
        NOTSET: Use `pads`.
        SAME_UPPER: Pad so that the size changes only by the stride. An odd element goes at the end.
        SAME_LOWER: The same, but an odd element goes at the start.
        VALID: Do not pad.
      default: NOTSET
      doc: How the padding is chosen. Unless this is `NOTSET`, `pads` may hold only zeros.

  Dilations:
    dilations:
      type: list[int] | None
      default: null
      min: 1
      doc: The distance between the elements of a window along each spatial axis. The default is 1.

functions: |
  # The shape of an input whose rank follows from the rest of the call.
  def shape_at_rank(name: str, tensor: Tensor, ndim: int) -> list[Dim]:
      return require_rank(name, tensor, ndim) if has_rank(tensor) else unknown_shape(ndim)

  def require_shape(name: str, tensor: Tensor | None, shape: list[Dim]) -> list[Dim]:
      if tensor is not None and has_rank(tensor):
          assert tensor.ndim == len(shape), f"{name} must have shape {shape}, not {tensor.shape}"
          for size, wanted in zip(tensor.shape, shape):
              assert size == wanted, f"{name} must have shape {shape}, not {tensor.shape}"
      return shape

  def require_type(name: str, tensor: Tensor | None, shape: list[Dim], dtype: DType) -> DType:
      require_shape(name, tensor, shape)
      return require_dtype(name, tensor, dtype)

  def _per_axis(name: str, values: list[int] | None, count: int, default: int) -> list[int]:
      if values is None or len(values) == 0:
          return [default] * count
      assert len(values) == count, f"{name} must have {count} entries, not {len(values)}"
      return values

  def _total_pads(pads: list[int] | None, rank: int, auto_pad: str) -> list[int]:
      sides = _per_axis("pads", pads, 2 * rank, 0)
      assert auto_pad == "NOTSET" or sum(sides) == 0, f"pads cannot be given with auto_pad {auto_pad}"
      return [sides[i] + sides[rank + i] for i in range(rank)]

  def _window_spans(sizes: list[Dim], dilations: list[int] | None) -> list[Dim]:
      assert all(size >= 1 for size in sizes), f"a window must not be empty, but has shape {sizes}"
      gaps = _per_axis("dilations", dilations, len(sizes), 1)
      return [(size - 1) * gap + 1 for size, gap in zip(sizes, gaps)]

  # How many windows of `sizes` there are along each spatial axis.
  def window_counts(
      extents: list[Dim],
      sizes: list[Dim],
      strides: list[int] | None,
      dilations: list[int] | None,
      pads: list[int] | None,
      auto_pad: str = "NOTSET",
      ceil_mode: bool = False,
      is_pool: bool = False,
  ) -> list[Dim]:
      rank = len(extents)
      totals = _total_pads(pads, rank, auto_pad)
      befores = _per_axis("pads", pads, 2 * rank, 0)
      steps = _per_axis("strides", strides, rank, 1)
      counts: list[Dim] = []
      for i, span in enumerate(_window_spans(sizes, dilations)):
          same = auto_pad.startswith("SAME")
          # The last place in the padded axis at which a window may start.
          last = extents[i] + (span - 1 if same else totals[i]) - span
          if ceil_mode and not same:
              # A window may then overhang, but must start before the padding at the end.
              last = extents[i] + min(totals[i] - span + steps[i], befores[i]) - 1
          count = last // steps[i] + 1
          fits = same or last >= 0
          if is_pool and not same and certainly(span > totals[i] + 1):
              # The window may be larger than the padded data. As in ONNX Runtime, there is still
              # one if it overhangs by less than a step, and none if by less than two.
              begun = count if ceil_mode else (last - 1) // steps[i] + 2
              fits = extents[i] >= 1 and begun >= 0
              if not ceil_mode:
                  least = 1 if certainly(span <= totals[i] + steps[i]) else min(begun, 1)
                  count = max(count, least)
          assert fits, (
              f"a window that spans {span} does not fit in {extents[i]} with {totals[i]} of padding"
          )
          counts.append(count)
      return counts

  # The way back: the extents that `counts` windows cover, with `added` more elements at the end.
  def covered_extents(
      counts: list[Dim],
      sizes: list[Dim],
      strides: list[int] | None,
      dilations: list[int] | None,
      pads: list[int] | None,
      auto_pad: str = "NOTSET",
      added: list[int] | None = None,
  ) -> list[Dim]:
      rank = len(counts)
      totals = _total_pads(pads, rank, auto_pad)
      steps = _per_axis("strides", strides, rank, 1)
      extra = _per_axis("output_padding", added, rank, 0)
      extents: list[Dim] = []
      for i, span in enumerate(_window_spans(sizes, dilations)):
          last = min(span + extra[i], steps[i]) if auto_pad.startswith("SAME") else span + extra[i]
          extents.append((counts[i] - 1) * steps[i] + last - totals[i])
          assert extents[i] >= 0, f"{totals[i]} of padding is more than the windows cover"
      return extents
