// The op that carries a node of a domain that no loaded set has.
//
// Its attrs hold the node's bytes and the types that the file declares for its outputs. It counts
// as having effects, since nothing is known about it, and running it is an error that names its
// domain.

#ifndef OPFORGE_OPS_ONNX_FILES_FOREIGN_H_
#define OPFORGE_OPS_ONNX_FILES_FOREIGN_H_

#include "onnx/control/foreign.decl.h"
#include "opforge/core/type.h"
#include "opforge/ir/op.h"

namespace opforge::onnx {

const Ref<Op>& ForeignOp();

// Between a type and the struct that holds one in a field. The type must be that of a tensor, a
// sequence or an optional.
TypeSpec SpecOf(const TypeNode& type);
absl::StatusOr<Type> TypeOf(const TypeSpec& spec);

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_FOREIGN_H_
