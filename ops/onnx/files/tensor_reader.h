// Reading the tensors of an ONNX file: inline, sparse, or in external data.

#ifndef OPFORGE_OPS_ONNX_FILES_TENSOR_READER_H_
#define OPFORGE_OPS_ONNX_FILES_TENSOR_READER_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "opforge/core/tensor.h"
#include "opforge/files/input_file.h"
#include "ops/onnx/files/wire.h"

namespace opforge::onnx {

absl::StatusOr<Ref<TensorType>> TypeOf(const onnx_TensorProto* proto);

class TensorReader {
 public:
  // External data is looked for beside the model at `path`, and refused if that is empty.
  TensorReader(std::filesystem::path path, bool mmap) : path_(std::move(path)), mmap_(mmap) {}

  // Inline elements are copied, and only once however often they are read.
  absl::StatusOr<Tensor> Read(const onnx_TensorProto* proto);
  absl::StatusOr<Tensor> Read(const onnx_SparseTensorProto* proto);

  // Moves the external data in the attributes of `node`, and in its subgraphs, into the message,
  // which can then be kept as bytes.
  absl::Status Embed(const onnx_NodeProto* node, Arena& arena);

  bool has_external_data() const { return !files_.empty(); }

 private:
  absl::StatusOr<Tensor> Convert(const onnx_TensorProto* proto);
  absl::Status Embed(const onnx_TensorProto* proto, Arena& arena);
  absl::Status Embed(const onnx_GraphProto* graph, Arena& arena);
  // `stored` is the type of the elements as they lie in the file.
  absl::StatusOr<Tensor> ReadExternal(const onnx_TensorProto* proto, Ref<TensorType> stored);
  absl::StatusOr<const InputFile*> Open(const std::string& location);

  std::filesystem::path path_;
  bool mmap_;
  std::map<std::string, InputFile> files_;
  absl::flat_hash_map<const void*, Tensor> read_;
  int64_t sparse_bytes_ = 0;
};

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_TENSOR_READER_H_
