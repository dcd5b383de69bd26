attrs:
  DecimateAttrs:
    doc: Options of dsp.decimate.
    fields:
      factor: {type: int, min: 1, default: 2, doc: One sample in this many is kept.}

ops:
  dsp.decimate:
    doc: Lower the sample rate of a signal by dropping samples.
    attrs: DecimateAttrs
    inputs:
      samples: {dtype: float32, doc: "The signal, as a vector."}
    rule: |
      assert samples.ndim == 1, "samples must be a vector"
      return Tensor([ceil_div(samples.shape[0], factor)], samples.dtype)
    kernel: Decimate
    examples:
      - call: dsp.decimate(float32[4 * n], factor=4)
        result: float32[n]
      - call: dsp.decimate([1.0, 2.0, 3.0, 4.0, 5.0])
        result: [1.0, 3.0, 5.0]
