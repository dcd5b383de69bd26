# One op with a C++ kernel, which model.py calls beside the norms of ../llm/llm.yaml.

name: logits
uses: []

attrs:
  CapAttrs:
    doc: Options of `logits.soft_cap`.
    fields:
      limit: {type: float, min: 1e-6, default: 30, doc: What no result exceeds in size.}

ops:
  logits.soft_cap:
    doc: Compute `limit * tanh(x / limit)`, which leaves small numbers nearly as they are.
    attrs: CapAttrs
    inputs:
      x: {dtype: float32, doc: The scores.}
    rule: return x
    kernel: SoftCap
    examples:
      - call: logits.soft_cap([0.0, 1000.0, -1000.0], limit=2)
        result: [0.0, 2.0, -2.0]
