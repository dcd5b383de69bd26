// Passes that remove work: what is computed twice, and what is never used.
//
// Both infer types first, and keep every effect and their order.

#ifndef OPFORGE_PASSES_ELIMINATE_H_
#define OPFORGE_PASSES_ELIMINATE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

// Merges nodes that compute the same from the same operands, in either order if the op is
// commutative, and equal constants of up to 64 KiB. The first one stays, with its span. Nothing
// moves out of a branch or a function unless it is computed outside anyway.
absl::StatusOr<Expr> EliminateCommonSubexpressions(const Expr& expr);
absl::StatusOr<Module> EliminateCommonSubexpressions(const Module& module);

// What two nodes must share, beside their operands, to be merged. It includes the op of a call.
bool SameApartFromOperands(const ExprNode& a, const ExprNode& b);
uint64_t HashApartFromOperands(const ExprNode& node);

// Removes each let whose variable is not used, and each function that a module's `main` cannot
// reach. Parameters stay.
absl::StatusOr<Expr> EliminateDeadCode(const Expr& expr);
absl::StatusOr<Module> EliminateDeadCode(const Module& module);

}  // namespace opforge

#endif  // OPFORGE_PASSES_ELIMINATE_H_
