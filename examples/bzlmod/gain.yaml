uses: [relay]

ops:
  gain.amplify:
    doc: Double each element.
    inputs:
      signal: {doc: Any numbers.}
    rule: return signal
    body: return ops.add(signal, signal)
    examples:
      - call: gain.amplify([1.0, -2.0])
        result: [2.0, -4.0]
