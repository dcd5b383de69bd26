functions: |
  # How many words of `word` bits hold `count` codes.
  def packed_length(
      count: Dim, bits: int | None, radix: int | None, group_size: int | None, word: int
  ) -> Dim:
      if bits is not None:
          return ceil_div(count * bits, word)
      assert radix is not None and group_size is not None
      largest = radix**group_size - 1
      width = len([bit for bit in range(63) if largest >> bit > 0])
      return ceil_div(ceil_div(count, group_size) * width, word)

groups:
  Packing:
    axis: {type: int, default: -1, doc: The axis of the codes. A negative one counts from the end.}
    bits: {type: int | None, min: 1, max: 8, default: null, doc: The width of a code.}
    radix:
      type: int | None
      min: 2
      max: 256
      default: null
      doc: Instead of `bits`, the base of which codes are digits.
    group_size:
      type: int | None
      min: 1
      max: 62
      default: null
      doc: With `radix`, how many digits make a number, lowest first. It must fit in an int64.

attrs:
  PackAttrs:
    doc: Options of onnx.Pack.
    include: [Packing]
    fields:
      output_type:
        type: dtype
        dtype: [uint8, uint32]
        default: uint8
        doc: The dtype of the words.
    check: &one_spelling |
      assert (radix is None) == (group_size is None) and (bits is None) != (radix is None), (
          "give either bits, or radix and group_size"
      )

  UnpackAttrs:
    doc: Options of onnx.Unpack.
    include: [Packing]
    check: *one_spelling

ops:
  onnx.Pack:
    doc: >-
      Store small codes in a stream of bits, from the lowest bit of the first word up. Each line
      along the axis starts a new word, and the bits left over are zero.
    since: 29
    attrs: PackAttrs
    inputs:
      X: {dtype: uint8, doc: The codes.}
    outputs:
      Y: {doc: The words.}
    rule: |
      count = X.shape[wrap_axis(axis, X.ndim)]
      words = packed_length(count, bits, radix, group_size, output_type.bits)
      return Tensor(replace_dim(X.shape, axis, words), output_type)
    kernel: Pack
    examples:
      - call: onnx.Pack(uint8([1, 2, 3]), bits=4)
        result: uint8([33, 3])
      - call: onnx.Pack(uint8([2, 1, 0, 1]), radix=3, group_size=5, output_type="uint32")
        result: uint32([32])

  onnx.Unpack:
    doc: Read back the codes that onnx.Pack stored.
    since: 29
    attrs: UnpackAttrs
    inputs:
      X: {dtype: [uint8, uint32], doc: The words.}
      count: {dtype: int64, doc: "How many codes each line has, as a scalar."}
    outputs:
      Y: {doc: "The codes, as uint8."}
    rule: |
      codes = require_sizes("count", [dim_in("count", count)])[0]
      words = X.shape[wrap_axis(axis, X.ndim)]
      needed = packed_length(codes, bits, radix, group_size, X.dtype.bits)
      assert words == needed, f"{codes} codes take {needed} words, not {words}"
      return Tensor(replace_dim(X.shape, axis, codes), "uint8")
    kernel: Unpack
    examples:
      - call: onnx.Unpack(uint8([33, 3]), int64(3), bits=4)
        result: uint8([1, 2, 3])
      - call: onnx.Unpack(uint32([32]), int64(4), radix=3, group_size=5)
        result: uint8([2, 1, 0, 1])
