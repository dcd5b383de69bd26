// How the ops, fields and tensors of any set look in ONNX, for its files and for its runtime.

#ifndef OPFORGE_INTEROP_ONNX_CONVENTIONS_H_
#define OPFORGE_INTEROP_ONNX_CONVENTIONS_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/dtype.h"
#include "opforge/core/tensor.h"
#include "opforge/core/value.h"
#include "opforge/ir/op.h"

namespace opforge::onnx {

// The set's `onnx_domain`, or else its name.
std::string_view DomainOf(const OpSetDescriptor& op_set);

// The op's name without that of its set in front: "rms_norm" for "llm.rms_norm". The op must come
// from a schema.
std::string_view OpTypeOf(const Op& op);

// The codes of TensorProto.DataType.
int32_t CodeOf(DType dtype);
absl::StatusOr<DType> DTypeOfCode(int64_t code);

// The field that holds how many outputs a node has. It is no attribute.
inline constexpr std::string_view kNumResultsField = "num_results";

// The double that is written as the float is, so that 0.01f equals a default of 0.01. It converts
// back to the same float.
double AsWritten(float number);

// Sets a field from an attribute, in which a dtype is its code, a bool a number and bytes a string.
absl::Status SetField(std::string_view name, Value value, AttrsBuilder& fields);

// Elements of fewer than 8 bits follow each other from the low end of each byte.
int64_t PackedSize(int64_t count, DType dtype);
void Pack(const Tensor& tensor, void* packed);
absl::StatusOr<Tensor> Unpack(const void* packed, Ref<TensorType> type);

}  // namespace opforge::onnx

#endif  // OPFORGE_INTEROP_ONNX_CONVENTIONS_H_
