groups:
  SignalDType:
    output_datatype:
      type: dtype
      dtype: [all_floats, integer]
      default: float32
      doc: The dtype of the result.

  Periodic:
    periodic:
      type: bool
      default: true
      doc: Leave off the last point of a symmetric window that is one longer, so that it tiles.

attrs:
  WindowAttrs:
    doc: Options of the window functions.
    include: [SignalDType, Periodic]

  HammingWindowAttrs:
    doc: Options of onnx.HammingWindow.
    include: [SignalDType, Periodic]
    fields:
      alpha: {type: float, default: 0.54, doc: The constant term.}
      beta: {type: float, default: 0.46, doc: The factor on the cosine.}

  MelWeightMatrixAttrs:
    doc: Options of onnx.MelWeightMatrix.
    include: [SignalDType]

families:
  window_function:
    since: 17
    attrs: WindowAttrs
    inputs:
      size: {dtype: index_integers, doc: "The number of points, as a scalar."}
    outputs:
      output: {doc: A weight for each point.}
    rule: return Tensor(require_sizes("size", [dim_in("size", size)]), output_datatype)

ops:
  onnx.HammingWindow:
    family: window_function
    doc: Sample `alpha - beta * cos(t)` over one turn.
    attrs: HammingWindowAttrs
    body: |
      count, one = ops.onnx.Squeeze(ops.onnx.Cast(size, to="float64")), const(1, "float64")
      step = ops.onnx.Div(
          const(6.283185307179586, "float64"), count if periodic else ops.onnx.Sub(count, one)
      )
      wave = ops.onnx.Cos(ops.onnx.Mul(ops.onnx.Range(const(0, "float64"), count, one), step))
      weights = ops.onnx.Sub(const(alpha, "float64"), ops.onnx.Mul(const(beta, "float64"), wave))
      return ops.onnx.Cast(weights, to=output_datatype)
    earlier:
      17:
        until: 29
        doc: Sample `(25 - 21 * cos(t)) / 46` over one turn.
        attrs: WindowAttrs
        body: |
          return ops.onnx.HammingWindow(
              size, output_datatype=output_datatype, periodic=periodic, alpha=25 / 46, beta=21 / 46
          )
        examples:
          - call: onnx.HammingWindow(2)
            result: [0.0869565, 1.0]
    examples:
      - call: onnx.HammingWindow(3, periodic=False)
        result: [0.08, 1.0, 0.08]

  onnx.HannWindow:
    family: window_function
    doc: Sample `(1 - cos(t)) / 2` over one turn.
    body: |
      return ops.onnx.HammingWindow(
          size, output_datatype=output_datatype, periodic=periodic, alpha=0.5, beta=0.5
      )
    examples:
      - call: onnx.HannWindow(4)
        result: [0.0, 0.5, 1.0, 0.5]

  onnx.BlackmanWindow:
    family: window_function
    doc: Sample `0.42 - 0.5 * cos(t) + 0.08 * cos(2 * t)` over one turn.
    body: |
      # With h for the Hann window, that is h * (0.36 + 0.64 * h).
      hann = ops.onnx.HannWindow(size, output_datatype="float64", periodic=periodic)
      factor = ops.onnx.Add(const(0.36, "float64"), ops.onnx.Mul(const(0.64, "float64"), hann))
      return ops.onnx.Cast(ops.onnx.Mul(hann, factor), to=output_datatype)
    examples:
      - call: onnx.BlackmanWindow(4)
        result: [0.0, 0.34, 1.0, 0.34]

  onnx.MelWeightMatrix:
    doc: >-
      Make the matrix that turns a one-sided spectrum into bands on the mel scale. Each column is a
      triangle of height 1, whose corners are rounded down to frequencies of the spectrum.
    since: 17
    attrs: MelWeightMatrixAttrs
    inputs:
      num_mel_bins: {dtype: index_integers, doc: "The number of bands. Like the rest, a scalar."}
      dft_length: {dtype: index_integers, doc: The samples from which the spectrum was taken.}
      sample_rate: {dtype: index_integers, doc: Samples in a second.}
      lower_edge_hertz: {dtype: all_floats, doc: Where the first band starts.}
      upper_edge_hertz: {dtype: all_floats, doc: The frequency that the bands stay below.}
    outputs:
      output: {doc: "`[dft_length // 2 + 1, num_mel_bins]`."}
    rule: |
      require_dtype(
          "dft_length", dft_length, require_dtype("sample_rate", sample_rate, num_mel_bins.dtype)
      )
      require_dtype("upper_edge_hertz", upper_edge_hertz, lower_edge_hertz.dtype)
      for scalar in [sample_rate, lower_edge_hertz, upper_edge_hertz]:
          require_single("each input", scalar)
      length, bands = require_sizes(
          "an input", [dim_in("dft_length", dft_length), dim_in("num_mel_bins", num_mel_bins)]
      )
      return Tensor([length // 2 + 1, bands], output_datatype)
    body: |
      given = [num_mel_bins, dft_length, sample_rate, lower_edge_hertz, upper_edge_hertz]
      bands, length, rate, lower, upper = [
          ops.onnx.Squeeze(ops.onnx.Cast(x, to="float64")) for x in given
      ]
      zero, one, two, knee = [const(number, "float64") for number in [0, 1, 2, 700]]
      # A mel is proportional to log(1 + hertz / 700), so even steps in it are even ratios here.
      low, high = ops.onnx.Add(knee, lower), ops.onnx.Add(knee, upper)
      corners: list[Tensor] = []
      for offset in [zero, one, two]:
          part = ops.onnx.Div(
              ops.onnx.Add(ops.onnx.Range(zero, bands, one), offset), ops.onnx.Add(bands, two)
          )
          hertz = ops.onnx.Sub(ops.onnx.Mul(low, ops.onnx.Pow(ops.onnx.Div(high, low), part)), knee)
          corners.append(
              ops.onnx.Floor(ops.onnx.Div(ops.onnx.Mul(ops.onnx.Add(length, one), hertz), rate))
          )
      left, peak, right = corners
      count = ops.onnx.Add(ops.onnx.Floor(ops.onnx.Div(length, two)), one)
      row = ops.onnx.Unsqueeze(ops.onnx.Range(zero, count, one), const([1], "int64"))
      foot = ops.onnx.Where(ops.onnx.Less(row, peak), left, right)
      slope = ops.onnx.Sub(
          one, ops.onnx.Abs(ops.onnx.Div(ops.onnx.Sub(row, peak), ops.onnx.Sub(foot, peak)))
      )
      return ops.onnx.Cast(
          ops.onnx.Where(ops.onnx.Equal(row, peak), one, ops.onnx.Relu(slope)), to=output_datatype
      )
    examples:
      - call: onnx.MelWeightMatrix(2, 8, 8000, 0.0, 4000.0)
        result: [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]]
