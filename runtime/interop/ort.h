// Values, types and attributes between ONNX Runtime's C interface and ours.

#ifndef OPFORGE_INTEROP_ORT_H_
#define OPFORGE_INTEROP_ORT_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "onnxruntime_c_api.h"
#include "opforge/core/attrs.h"
#include "opforge/core/tensor.h"
#include "opforge/ir/op.h"

namespace opforge::ort {

// One copy of ONNX Runtime. A process may hold several.
class Api {
 public:
  explicit Api(const OrtApi* api) : api_(api) {}
  const OrtApi* operator->() const { return api_; }

  // Takes over the status.
  absl::Status Check(OrtStatus* status) const;
  OrtStatus* Report(const absl::Status& status) const;

  absl::StatusOr<Type> TypeOf(const OrtValue* value) const;
  // The tensor borrows the value's memory, unless its elements must be unpacked or are strings.
  absl::StatusOr<Tensor> Read(const OrtValue* value) const;
  // Whether a tensor of `dtype` can lie in a value's own memory.
  static bool CanShare(DType dtype) { return BitsOf(dtype) >= 8 && dtype != DType::kString; }
  // Copies the elements into a value of the same type.
  absl::Status Write(const Tensor& tensor, OrtValue* value) const;

  // The type in `info`. A dim that is no number becomes a name, of which `texts` keeps the text.
  absl::StatusOr<Type> Read(const OrtTensorTypeAndShapeInfo* info,
                            std::vector<std::string>& texts) const;
  absl::Status Write(const TensorType& type, std::span<const std::string> texts,
                     OrtTensorTypeAndShapeInfo* info) const;

  // The node's attributes as the op's struct, or null if it has none.
  absl::StatusOr<Attrs> AttrsOf(const Op& op, const OrtKernelInfo* node) const;
  absl::StatusOr<Attrs> AttrsOf(const Op& op, const OrtShapeInferContext* node) const;

 private:
  // Null if the node lacks it.
  absl::StatusOr<std::optional<Value>> Attribute(const Field& field,
                                                 const OrtKernelInfo* node) const;
  absl::StatusOr<std::optional<Value>> Attribute(const Field& field,
                                                 const OrtShapeInferContext* node) const;
  absl::StatusOr<Value> Own(OrtValue* value) const;

  const OrtApi* api_;
};

}  // namespace opforge::ort

#endif  // OPFORGE_INTEROP_ORT_H_
