attrs:
  ScanopAttrs:
    doc: Options of cumsum and cumprod.
    fields:
      axis:
        type: int | None
        default: null
        doc: The axis to run along. A negative one counts from the end. Null flattens the tensor.
      dtype:
        type: dtype | None
        default: null
        doc: Element type of the result, to which the input is cast first. Null keeps the input's.
      exclusive:
        type: bool
        default: false
        doc: Leave each element out of its own result, which shifts the results along by one.

families:
  scan:
    attrs: ScanopAttrs
    inputs:
      data: {doc: The tensor to accumulate.}
    support_level: 3
    traits: {TOpPattern: opaque}
    rule: |
      total = dtype_or(dtype, data.dtype)
      if axis is None:
          return Tensor([prod(data.shape)], total)
      wrap_axis(axis, data.ndim)
      return Tensor(data.shape, total)

ops:
  cumsum:
    family: scan
    doc: >-
      Running sums along an axis. Floats are added in float64, so long sums stay accurate. Integers
      wrap around on overflow. To count bools, set `dtype`: left as bools, their sum is their "or".
    kernel: CumSum
    examples:
      - call: cumsum([[1, 2, 3], [4, 5, 6]], axis=1)
        result: [[1, 3, 6], [4, 9, 15]]
      - call: cumsum([True, False, True, True], dtype="int32", exclusive=True)
        result: int32([0, 1, 1, 2])
      - call: cumsum(float32[n, 3])
        result: float32[3 * n]

  cumprod:
    family: scan
    doc: >-
      Running products along an axis. Integers wrap around on overflow, and the product of bools is
      their "and".
    kernel: CumProd
    examples:
      - call: cumprod([2, 3, 4])
        result: [2, 6, 24]
      - call: cumprod([2.0, 3.0, 4.0], exclusive=True)
        result: [1.0, 2.0, 6.0]
