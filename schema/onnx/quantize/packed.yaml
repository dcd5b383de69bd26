functions: |
  # The elements and the bytes of a block.
  def _block_layout(format: str) -> tuple[int, int]:
      layouts = [
          ("q1_0", 128, 18), ("q2_0", 64, 18), ("q4_0", 32, 18), ("q4_1", 32, 20),
          ("q5_0", 32, 22), ("q5_1", 32, 24), ("q8_0", 32, 34), ("q8_1", 32, 36),
          ("q2_k", 256, 84), ("q3_k", 256, 110), ("q4_k", 256, 144), ("q5_k", 256, 176),
          ("q6_k", 256, 210), ("q8_k", 256, 292), ("iq4_nl", 32, 18), ("iq4_xs", 256, 136),
          ("tq1_0", 256, 54), ("tq2_0", 256, 66), ("mxfp4", 32, 17), ("nvfp4", 64, 36),
          ("iq1_s", 256, 50), ("iq1_m", 256, 56), ("iq2_xxs", 256, 66), ("iq2_xs", 256, 74),
          ("iq2_s", 256, 82), ("iq3_xxs", 256, 98), ("iq3_s", 256, 110),
      ]
      return [(count, size) for name, count, size in layouts if format == "gguf:" + name][0]

attrs:
  DequantizePackedAttrs:
    doc: Options of onnx.DequantizePacked.
    fields:
      format:
        type: enum
        choices:
          "gguf:q1_0": "One bit, a sign."
          "gguf:q2_0": "Two bits and a scale."
          "gguf:q4_0": "Four bits and a scale."
          "gguf:q4_1": "Four bits, a scale and an offset."
          "gguf:q5_0": "Five bits and a scale."
          "gguf:q5_1": "Five bits, a scale and an offset."
          "gguf:q8_0": "Eight bits and a scale."
          "gguf:q8_1": "Eight bits, a scale and an unused sum."
          "gguf:q2_k": "Two bits, with a scale and an offset for every 16."
          "gguf:q3_k": "Three bits, with a scale for every 16."
          "gguf:q4_k": "Four bits, with a scale and an offset for every 32."
          "gguf:q5_k": "Five bits, with a scale and an offset for every 32."
          "gguf:q6_k": "Six bits, with a scale for every 16."
          "gguf:q8_k": "Eight bits and a float32 scale."
          "gguf:iq4_nl": "Four bits for unevenly spaced values, and a scale."
          "gguf:iq4_xs": "The same values, with a scale for every 32."
          "gguf:tq1_0": "Three values, five to a byte."
          "gguf:tq2_0": "Three values, in two bits."
          "gguf:mxfp4": "Four-bit floats and a power of two."
          "gguf:nvfp4": "Four-bit floats, with a float8 scale for every 16."
          "gguf:iq1_s": "Indices into a codebook. It is typed, but cannot be run."
          "gguf:iq1_m": "Indices into a codebook. It is typed, but cannot be run."
          "gguf:iq2_xxs": "Indices into a codebook. It is typed, but cannot be run."
          "gguf:iq2_xs": "Indices into a codebook. It is typed, but cannot be run."
          "gguf:iq2_s": "Indices into a codebook. It is typed, but cannot be run."
          "gguf:iq3_xxs": "Indices into a codebook. It is typed, but cannot be run."
          "gguf:iq3_s": "Indices into a codebook. It is typed, but cannot be run."
        doc: How a block stores its elements, by its name in GGUF files.
      shape: {type: "list[int]", min: 0, doc: The shape of the result. Whole blocks fill its last axis.}
      output_dtype: {type: dtype, dtype: all_floats, default: float32, doc: The dtype of the result.}

ops:
  onnx.DequantizePacked:
    doc: Decode weights that are packed into blocks, as GGUF files keep them.
    since: 29
    attrs: DequantizePackedAttrs
    inputs:
      x: {dtype: uint8, doc: "The bytes of the blocks, as a vector."}
    outputs:
      y: {doc: "The elements, which are computed in float32."}
    rule: |
      count, size = _block_layout(format)
      assert len(shape) >= 1 and shape[-1] % count == 0, f"blocks of {count} must fill the last axis of {shape}"
      require_shape("x", x, [prod(shape) // count * size])
      return Tensor(shape, output_dtype)
    kernel: DequantizePacked
    examples:
      - call: onnx.DequantizePacked(uint8([128, 1, 2, 15, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 32]), format="gguf:mxfp4", shape=[32])
        result: [1.0, 2.0, -12.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 2.0]
      - call: onnx.DequantizePacked(uint8[36], format="gguf:q4_0", shape=[2, 32], output_dtype="float16")
        result: float16[2, 32]
      - call: onnx.DequantizePacked(uint8[36], format="gguf:q8_0", shape=[32])
        error: x must have shape [34]
