attrs:
  DFTAttrs:
    doc: Options of dft.
    fields:
      inverse:
        type: bool
        default: false
        doc: Compute the inverse transform, which also divides by the length.

  StftAttrs:
    doc: Options of stft.
    fields:
      n_fft:
        type: int
        default: -1
        min: -1
        doc: Samples in each frame. -1 takes the length of the window.
      hop_length:
        type: int
        default: -1
        min: -1
        doc: Samples from the start of one frame to the next. -1 takes `n_fft // 4`.
      win_length:
        type: int
        default: -1
        min: -1
        doc: >-
          Length of the window, at most `n_fft`. A shorter window is centred in the frame, between
          zeros. -1 takes `n_fft`.
      normalized: {type: bool, default: false, doc: Divide the result by the root of `n_fft`.}
      onesided:
        type: bool
        default: true
        doc: Keep only the first `n_fft // 2 + 1` frequencies. The others mirror them.
    check: |
      assert n_fft != 0, "n_fft must be positive or -1, not 0"
      assert hop_length != 0, "hop_length must be positive or -1, not 0"
      assert win_length != 0, "win_length must be positive or -1, not 0"
      assert n_fft == -1 or win_length <= n_fft, (
          f"win_length ({win_length}) must not be above n_fft ({n_fft})"
      )

ops:
  dft:
    doc: >-
      The discrete Fourier transform along the last axis, as NumPy's `fft` and `ifft` define it.
      The result is a tuple of its real and imaginary parts.
    attrs: DFTAttrs
    inputs:
      re_data: {dtype: float, doc: The real parts.}
      im_data: {dtype: float, like: re_data, doc: "The imaginary parts, of the same type."}
    outputs:
      real: {doc: The real parts.}
      imag: {doc: The imaginary parts.}
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      assert re_data.ndim >= 1, "re_data must not be a scalar"
      require_dtype("im_data", im_data, re_data.dtype)
      part = Tensor(same_shape(re_data.shape, im_data.shape), re_data.dtype)
      return part, part
    kernel: Dft
    examples:
      - call: dft([1.0, 2.0, 3.0, 4.0], [0.0, 0.0, 0.0, 0.0])
        result: ([10.0, -2.0, -2.0, -2.0], [0.0, 2.0, 0.0, -2.0])
      - call: dft([3.0, -1.0], [0.0, 2.0], inverse=True)
        result: ([1.0, 2.0], [1.0, -1.0])

  stft:
    doc: >-
      The short-time Fourier transform: cut a signal into frames, multiply each by a window, and
      transform it. It follows `torch.stft` with `center=False`. The result has the shape
      `[frequencies, frames, 2]`, after the batch axis if there is one, and its last axis holds the
      real and the imaginary part.
    attrs: StftAttrs
    inputs:
      data: {dtype: float, doc: "A signal of at least `n_fft` samples, or a batch of them."}
      window: {dtype: number, like: data, doc: A vector of `win_length` weights.}
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      assert data.ndim in [1, 2], f"data must have rank 1 or 2, not {data.ndim}"
      weights = require_rank("window", window, 1)[0]
      frame = weights if n_fft == -1 else n_fft
      length = frame if win_length == -1 else win_length
      assert weights == length, f"window must have {length} elements, not {weights}"
      assert frame >= 1, "window must not be empty"
      hop = frame // 4 if hop_length == -1 else hop_length
      assert hop >= 1, f"hop_length must be given for frames of only {frame} samples"
      samples = data.shape[-1]
      assert samples >= frame, f"a frame of {frame} samples does not fit in {samples}"
      frequencies = frame // 2 + 1 if onesided else frame
      return Tensor(data.shape[:-1] + [frequencies, (samples - frame) // hop + 1, 2], data.dtype)
    kernel: Stft
    examples:
      - call: stft([1.0, 2.0, 3.0, 5.0], [1.0, 1.0], n_fft=2, hop_length=2)
        result: [[[3.0, 0.0], [8.0, 0.0]], [[-1.0, 0.0], [-2.0, 0.0]]]
      - call: stft(float32[batch, 16000], float32[400], n_fft=512, hop_length=160, win_length=400)
        result: float32[batch, 257, 97, 2]
      - call: stft(float32[8], float32[16])
        error: does not fit
