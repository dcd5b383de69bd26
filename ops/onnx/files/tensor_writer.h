// Writing the tensors of an ONNX file, and then the file itself around them.

#ifndef OPFORGE_OPS_ONNX_FILES_TENSOR_WRITER_H_
#define OPFORGE_OPS_ONNX_FILES_TENSOR_WRITER_H_

#include <optional>
#include <string_view>
#include <vector>

#include "opforge/core/tensor.h"
#include "opforge/files/output_file.h"
#include "ops/onnx/files/wire.h"

namespace opforge::onnx {

class TensorWriter {
 public:
  explicit TensorWriter(Arena& arena) : arena_(arena) {}

  // Gives `proto` the type and the elements of `tensor`, which are not copied.
  void Write(const Tensor& tensor, onnx_TensorProto* proto);
  // Lists the elements that are not all zero bits. `values` is the message that will hold them.
  absl::Status Write(const Tensor& tensor, onnx_TensorProto* values, onnx_SparseTensorProto* proto);

  // Writes `model` to `file`. Large tensors go to a weight file if `external` says so or, when it
  // does not say, if the model would be too large for protobuf otherwise.
  absl::Status Finish(onnx_ModelProto* model, std::optional<bool> external, OutputFile& file);

 private:
  absl::Status MoveOut(OutputFile& file);

  Arena& arena_;
  std::vector<Tensor> kept_;
  std::vector<onnx_TensorProto*> large_;
};

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_TENSOR_WRITER_H_
