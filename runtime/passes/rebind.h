// Which nodes bind variables, and how to copy a graph so that no Var is bound twice.

#ifndef OPFORGE_PASSES_REBIND_H_
#define OPFORGE_PASSES_REBIND_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/passes/topology.h"

namespace opforge {

// How many of the node's first children are variables that it binds.
inline size_t NumBoundVars(const ExprNode& node) {
  if (const auto* function = node.As<Function>()) return function->params().size();
  return node.kind() == ExprKind::kLet ? 1 : 0;
}

// Whether those variables are in scope in child `index`, which is not one of them.
inline bool SeesBoundVars(const ExprNode& node, size_t index) {
  const auto* let = node.As<Let>();
  if (let == nullptr) return node.kind() == ExprKind::kFunction;
  return index == 2 || let->value()->kind() == ExprKind::kFunction;
}

// A node stays shared wherever its variables mean the same. Free variables are kept. Graphs whose
// copy would be vastly larger than they are themselves are refused.
absl::StatusOr<Expr> GiveEachBindingItsOwnVar(const Topology& graph);

}  // namespace opforge

#endif  // OPFORGE_PASSES_REBIND_H_
