// The attributes of a node, to and from the fields of an attrs struct.

#ifndef OPFORGE_OPS_ONNX_FILES_ATTRIBUTES_H_
#define OPFORGE_OPS_ONNX_FILES_ATTRIBUTES_H_

#include <span>
#include <string_view>

#include "opforge/core/attrs.h"
#include "opforge/interop/onnx_conventions.h"
#include "opforge/ir/op.h"
#include "ops/onnx/files/tensor_reader.h"
#include "ops/onnx/files/tensor_writer.h"
#include "ops/onnx/files/type_writer.h"
#include "ops/onnx/files/wire.h"

namespace opforge::onnx {

// For anything but a graph. Old files leave the attribute's type out, and are read by its content.
absl::StatusOr<Value> ReadAttribute(const onnx_AttributeProto* attribute, TensorReader& tensors);

// Sets the field of the attribute's name.
absl::Status ReadField(const onnx_AttributeProto* attribute, TensorReader& tensors,
                       AttrsBuilder& fields);

onnx_AttributeProto* AddAttribute(onnx_NodeProto* node, std::string_view name, int32_t type,
                                  Arena& arena);

// Gives `node` an attribute for each field of the call that is not at its default.
absl::Status WriteFields(const Call& call, onnx_NodeProto* node, Arena& arena,
                         TensorWriter& tensors, TypeWriter& types);

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_ATTRIBUTES_H_
