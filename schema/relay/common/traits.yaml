name: relay
uses: []

# `@` takes a stack of matrices on the left, but only one matrix on the right.
operators:
  add: add
  subtract: subtract
  multiply: multiply
  divide: divide
  matmul: nn.matmul
  negate: negative
  dims: from_dims

traits:
  TOpPattern:
    type: enum
    choices:
      elemwise: Each output element depends on the input elements at the same position.
      broadcast: Like `elemwise`, but inputs may be repeated along axes, which keep their order.
      injective: Each output element is read from a position that follows from its own.
      reduce: Many input elements are combined into one, in any order.
      out_elemwise_fusable: A heavy computation whose result may feed fused elementwise ops.
      opaque: Nothing is known about how the op reads its inputs, so it is never fused.
    doc: How results depend on inputs, which tells a compiler what the op can be fused with.
