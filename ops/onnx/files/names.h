// What ops and dtypes are called in ONNX.

#ifndef OPFORGE_OPS_ONNX_FILES_NAMES_H_
#define OPFORGE_OPS_ONNX_FILES_NAMES_H_

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/dtype.h"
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

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_NAMES_H_
