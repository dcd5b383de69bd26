// What generated builder functions are made of.
//
//   inline absl::StatusOr<Expr> Take(const Expr& data, const Expr& indices, TakeAttrs attrs = {}) {
//     return BuildCall(opforge_op_set_relay, "take", {data, indices}, std::move(attrs));
//   }

#ifndef OPFORGE_IR_BUILDER_H_
#define OPFORGE_IR_BUILDER_H_

#include <cstddef>
#include <string_view>
#include <utility>

#include "absl/types/span.h"
#include "opforge/core/attrs.h"
#include "opforge/core/descriptor.h"
#include "opforge/core/errors.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/op.h"

namespace opforge {

// The op that `op_set`, or else a set that it uses, names for an operator. Null if there is none.
const char* OperatorIn(const OpSetDescriptor* op_set, const char* Operators::* member);

// A tensor of this shape whose elements are `dims`, made by the set's op for that.
absl::StatusOr<Expr> BuildDims(const OpSetDescriptor* op_set, absl::Span<const Dim> dims,
                               absl::Span<const int64_t> shape, DType dtype);

// Calls the op `name` of `op_set`, which is registered first if its static initialiser has not run.
// Null arguments stand for optional inputs that are left out. `fields` is used up; it is
// null for an op without attrs.
absl::StatusOr<Expr> BuildCallFromFields(const OpSetDescriptor& op_set, std::string_view name,
                                         absl::Span<const Expr> args, AttrsBuilder* fields);

inline absl::StatusOr<Expr> BuildCall(const OpSetDescriptor& op_set, std::string_view name,
                                      absl::Span<const Expr> args) {
  return BuildCallFromFields(op_set, name, args, nullptr);
}

template <AttrsStruct T>
absl::StatusOr<Expr> BuildCall(const OpSetDescriptor& op_set, std::string_view name,
                               absl::Span<const Expr> args, T attrs) {
  AttrsBuilder fields(std::move(attrs));
  return BuildCallFromFields(op_set, name, args, &fields);
}

// The result of `call` that its op's `outputs` has at `index`. Null if the call leaves it out.
absl::StatusOr<Expr> OutputOf(const Call& call, size_t index);

}  // namespace opforge

#endif  // OPFORGE_IR_BUILDER_H_
