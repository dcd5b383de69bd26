# The default domain of ONNX. A version of the set is an opset, and the oldest one described is 7.
# Bodies call only these ops, so an expanded program can still be saved as an ONNX file.

name: onnx
version: 29
uses: []
onnx_domain: ""

operators:
  add: onnx.Add
  subtract: onnx.Sub
  multiply: onnx.Mul
  divide: onnx.Div
  matmul: onnx.MatMul
  negate: onnx.Neg
