attrs:
  CumulativeAttrs:
    doc: Options of onnx.CumSum and onnx.CumProd.
    fields:
      exclusive: {type: bool, default: false, doc: Leave each element out of its own total.}
      reverse: {type: bool, default: false, doc: Start from the end of the axis.}

  LogCumSumExpAttrs:
    doc: Options of onnx.LogCumSumExp.
    fields:
      axis: {type: int, default: 0, doc: The axis to run along. A negative one counts from the end.}

families:
  cumulative:
    attrs: CumulativeAttrs
    inputs:
      x:
        dtype: [float32, float64, wide_integers, {dtype: [float16, bfloat16], since: 14}]
        doc: The numbers.
      axis:
        dtype: index_integers
        doc: The axis to run along, as a scalar. A negative one counts from the end.
    outputs:
      y: {doc: "The running totals, of the same type."}
    rule: |
      along = dim_in("axis", axis)
      wrap_axis(known(along) if is_known(along) else 0, x.ndim)
      return x

ops:
  onnx.CumSum:
    family: cumulative
    doc: Keep a running sum along an axis.
    since: 11
    kernel: CumSum
    examples:
      - call: onnx.CumSum([1.0, 2.0, 3.0], 0)
        result: [1.0, 3.0, 6.0]
      - call: onnx.CumSum([[1, 2, 3]], -1, exclusive=True, reverse=True)
        result: [[5, 3, 0]]

  onnx.CumProd:
    family: cumulative
    doc: Keep a running product along an axis.
    since: 26
    kernel: CumProd
    examples:
      - call: onnx.CumProd([[2.0, 3.0, 4.0]], 1)
        result: [[2.0, 6.0, 24.0]]

  onnx.LogCumSumExp:
    family: recent_activation
    doc: Take the logarithm of a running sum of exponentials, without overflow.
    since: 29
    attrs: LogCumSumExpAttrs
    rule: |
      wrap_axis(axis, X.ndim)
      return X
    kernel: LogCumSumExp
    examples:
      - call: onnx.LogCumSumExp([0.0, 0.0, 1000.0])
        result: [0.0, 0.6931472, 1000.0]
