// Visiting and rewriting graphs. Nothing here recurses, and each shared node is handled once.
//
//   // Drops every `copy`.
//   absl::StatusOr<Expr> result = Rewrite(expr, [&](const Expr& node) -> absl::StatusOr<Expr> {
//     const auto* call = node->As<Call>();
//     return call != nullptr && call->callee() == copy ? call->args()[0] : node;
//   });

#ifndef OPFORGE_PASSES_TRAVERSAL_H_
#define OPFORGE_PASSES_TRAVERSAL_H_

#include <functional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"

namespace opforge {

// Each distinct node, after its children. Ops and binding variables are included.
std::vector<Expr> PostOrder(const Expr& expr);

// The name of each GlobalVar node in `expr`. They are valid while it lives.
std::vector<std::string_view> GlobalsIn(const ExprNode& expr);

// Gets a node whose children have been rewritten, and returns it or its replacement.
using Rewriter = absl::FunctionRef<absl::StatusOr<Expr>(const Expr& node)>;

// Rewrites from the leaves up. What was shared stays shared, a node that does not change keeps its
// identity, and rebuilt nodes are checked as new ones are.
absl::StatusOr<Expr> Rewrite(const Expr& expr, Rewriter rewrite);
absl::StatusOr<Module> Rewrite(const Module& module, Rewriter rewrite);

// Picks calls out for a pass, such as those that it must leave alone. An empty one picks none.
using CallFilter = std::function<absl::StatusOr<bool>(const Call& call)>;

// The module with each function replaced by what `pass` makes of it, which must be a function.
absl::StatusOr<Module> MapFunctions(const Module& module, Rewriter pass);

}  // namespace opforge

#endif  // OPFORGE_PASSES_TRAVERSAL_H_
