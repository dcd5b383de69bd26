// What the passes that move and drop nodes have in common.

#ifndef OPFORGE_PASSES_SCOPED_PASS_H_
#define OPFORGE_PASSES_SCOPED_PASS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/core/dim_math.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/passes/effects.h"
#include "opforge/passes/scopes.h"

namespace opforge {

using ScopedPass =
    absl::FunctionRef<absl::StatusOr<Expr>(const ScopedGraph& graph, const Effects& effects)>;

// Infers types, and runs `pass` on the expression or on each function.
absl::StatusOr<Expr> RunPass(const Expr& expr, ScopedPass pass,
                             const FunctionNames* globals = nullptr);
absl::StatusOr<Module> RunPass(const Module& module, ScopedPass pass);

// As node.WithChildren, for children that have the same values as before but may have more exact
// types. Should that make the node invalid, as in a branch that is never taken, they are given
// their old types back.
absl::StatusOr<Expr> WithEquivalentChildren(const ExprNode& node, absl::Span<const Expr> children);
absl::StatusOr<Expr> RebuildEquivalent(const Topology& graph, Topology::Id id,
                                       absl::Span<const Expr> mapped);

// The declared type of a let can be what gives a name its size. If attrs use that name, the let
// must stay, and its type must be checked against the real value.
class NamingLets {
 public:
  explicit NamingLets(const Topology& graph);
  bool Contains(const Let& let) const;

 private:
  // Those that attrs use, and that are no dim of the outermost function's parameters.
  DimNames names_;
};

}  // namespace opforge

#endif  // OPFORGE_PASSES_SCOPED_PASS_H_
