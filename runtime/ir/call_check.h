// Checking a call as it is made: its operands, its op's rule, and the elements of its result.

#ifndef OPFORGE_IR_CALL_CHECK_H_
#define OPFORGE_IR_CALL_CHECK_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/known.h"
#include "opforge/ir/op.h"

namespace opforge {

// It is an error if one is null or an op.
absl::Status CheckOperands(absl::Span<const Expr> operands);

// Appends the types of `exprs`, and returns whether they all have one.
template <typename List>
bool AppendTypes(absl::Span<const Expr> exprs, List& types) {
  for (const Expr& expr : exprs) {
    if (!expr->checked_type()) return false;
    types.push_back(expr->checked_type());
  }
  return true;
}

// What making a call finds out.
struct CheckedCall {
  Type type = nullptr;
  Ref<Knowledge> knowledge = nullptr;
};

// The arguments that a call of `op` holds. `filled` stores them if some are null.
absl::StatusOr<absl::Span<const Expr>> SettleOmitted(const Op& op, absl::Span<const Expr> args,
                                                     std::vector<Expr>& filled);

// `attrs` becomes what the call holds.
absl::Status CheckCall(const Expr& callee, absl::Span<const Expr> args, Attrs& attrs,
                       CheckedCall& checked);

}  // namespace opforge

#endif  // OPFORGE_IR_CALL_CHECK_H_
