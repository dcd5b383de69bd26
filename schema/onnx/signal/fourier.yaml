# A complex signal has its real and imaginary parts along a last axis of size 2, and a real one has
# a last axis of size 1.

functions: |
  def require_signal(signal: Tensor, real: bool, complex: bool) -> list[Dim]:
      parts = require_min_rank("the signal", signal, 2)[-1]
      assert (real and parts == 1) or (complex and parts == 2), (
          f"the last axis has size {parts}, but this transform takes "
          + (
              "1 or 2"
              if real and complex
              else "1, for a real signal"
              if real
              else "2, for a spectrum"
          )
      )
      return signal.shape

  def dft_type(
      signal: Tensor, length: Tensor | None, axis: Dim, inverse: bool, onesided: bool
  ) -> Tensor:
      to_real = onesided and inverse
      shape = require_signal(signal, not to_real, to_real or not onesided)
      shape[-1] = 1 if to_real else 2
      if not is_known(axis):
          if length is not None or onesided:
              shape[:-1] = unknown_shape(signal.ndim - 1)
          return Tensor(shape, signal.dtype)
      at = wrap_axis(known(axis), signal.ndim)
      assert at < signal.ndim - 1, (
          "the last axis holds the parts of a number, and cannot be transformed"
      )
      size = 2 * (shape[at] - 1) if to_real else shape[at]
      if length is not None:
          size = dim_in("dft_length", length)
      assert size > 0, f"cannot transform {size} samples"
      shape[at] = size // 2 + 1 if onesided and not inverse else size
      return Tensor(shape, signal.dtype)

groups:
  Direction:
    inverse:
      type: bool
      default: false
      doc: "Go from the spectrum to the signal, dividing by the length."
    onesided:
      type: bool
      default: false
      doc: The signal is real, so its spectrum has only the first `length // 2 + 1` frequencies.

attrs:
  DFTAttrs:
    doc: Options of onnx.DFT.
    include: [Direction]

  DFT17Attrs:
    doc: Options of onnx.DFT, from when its axis was a field.
    include: [Direction]
    fields:
      axis: {type: int, default: 1, doc: The axis to transform.}

  STFTAttrs:
    doc: Options of onnx.STFT.
    fields:
      onesided:
        type: bool
        default: true
        doc: Give only the first `frame_length // 2 + 1` frequencies, for a real signal.

ops:
  onnx.DFT:
    doc: Take the discrete Fourier transform along an axis.
    since: 17
    attrs: DFTAttrs
    inputs:
      input: &signal
        dtype: all_floats
        doc: The last axis has size 1 for real numbers, or 2 for real and imaginary parts.
      dft_length: &length
        dtype: index_integers
        optional: true
        doc: The number of samples, to which the signal is cut or padded with zeros.
      axis:
        dtype: int64
        optional: true
        doc: "The axis to transform, as a scalar. By default -2."
    outputs:
      output: {doc: "Complex numbers, or real ones from a one-sided spectrum."}
    rule: |
      return dft_type(
          input, dft_length, -2 if axis is None else dim_in("axis", axis), inverse, onesided
      )
    kernel: Dft
    earlier:
      17:
        until: 20
        attrs: DFT17Attrs
        inputs: {input: *signal, dft_length: *length}
        rule: return dft_type(input, dft_length, axis, inverse, onesided)
        body: |
          return ops.onnx.DFT(
              input, dft_length, const(axis, "int64"), inverse=inverse, onesided=onesided
          )
        downgrade: |
          along = [-2] if axis is None else value(axis)
          if along is None:
              return None
          return ops.onnx.DFT(input, dft_length, axis=along[0], inverse=inverse, onesided=onesided)
        examples:
          - call: onnx.DFT(float32[b, 8, 3, 1], onesided=True)
            result: float32[b, 5, 3, 2]
    examples:
      - call: onnx.DFT([[[1.0], [2.0], [3.0], [4.0]]], onesided=True)
        result: [[[10.0, 0.0], [-2.0, 2.0], [-2.0, 0.0]]]
      - call: onnx.DFT(float32[b, 5, 3, 2], 8, int64(1), inverse=True)
        result: float32[b, 8, 3, 2]

  onnx.STFT:
    doc: Take the Fourier transform of each of a signal's overlapping frames.
    since: 17
    attrs: STFTAttrs
    inputs:
      signal:
        dtype: all_floats
        doc: "`[batch, samples, 1]`, or `[batch, samples, 2]` if complex."
      frame_step:
        dtype: index_integers
        doc: "The samples from one frame to the next, as a scalar."
      window: {dtype: all_floats, optional: true, doc: A weight for each sample of a frame.}
      frame_length:
        dtype: index_integers
        optional: true
        like: frame_step
        doc: The samples in a frame. By default those of `window`, or else of the signal.
    outputs:
      output: {doc: "`[batch, frames, frequencies, 2]`."}
    rule: |
      require_dtype("window", window, signal.dtype)
      require_dtype("frame_length", frame_length, frame_step.dtype)
      # Runtimes take a real signal without its last axis too.
      if signal.ndim != 2:
          require_rank("signal", signal, 3)
          require_signal(signal, True, not onesided)
      batch, samples = signal.shape[:2]
      length = samples if frame_length is None else dim_in("frame_length", frame_length)
      if window is not None:
          width = require_rank("window", window, 1)[0]
          length = (
              width
              if frame_length is None
              else unify(width, length, "the lengths of window and frame")
          )
      step = dim_in("frame_step", frame_step)
      assert step > 0, f"frame_step must be positive, not {step}"
      assert 0 < length and length <= samples, (
          f"cannot take frames of {length} from {samples} samples"
      )
      return Tensor(
          [batch, (samples - length) // step + 1, length // 2 + 1 if onesided else length, 2],
          signal.dtype,
      )
    body: |
      zero, one, last = const(0, "int64"), const(1, "int64"), const([-1], "int64")
      parts = signal if signal.ndim == 3 else ops.onnx.Unsqueeze(signal, last)
      samples = ops.onnx.Gather(ops.onnx.Shape(signal), one)
      length = samples if window is None else ops.onnx.Size(window)
      if frame_length is not None:
          length = ops.onnx.Squeeze(ops.onnx.Cast(frame_length, to="int64"))
      step = ops.onnx.Squeeze(ops.onnx.Cast(frame_step, to="int64"))
      starts = ops.onnx.Range(zero, ops.onnx.Add(ops.onnx.Sub(samples, length), one), step)
      positions = ops.onnx.Add(ops.onnx.Unsqueeze(starts, last), ops.onnx.Range(zero, length, one))
      frames = ops.onnx.Gather(parts, positions, axis=1)
      if window is not None:
          frames = ops.onnx.Mul(frames, ops.onnx.Unsqueeze(window, last))
      return ops.onnx.DFT(frames, onesided=onesided)
    examples:
      - call: onnx.STFT([[[1.0], [2.0], [4.0]]], 1, [1.0, 1.0])
        result: [[[[3.0, 0.0], [-1.0, 0.0]], [[6.0, 0.0], [-2.0, 0.0]]]]
      - call: onnx.STFT(float32[b, 4 * t + 8, 1], 4, frame_length=8)
        result: float32[b, t + 1, 5, 2]
