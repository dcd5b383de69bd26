#include "opforge/passes/scoped_pass.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "opforge/core/cancel.h"
#include "opforge/ir/unify.h"
#include "opforge/passes/dim_scopes.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/rebind.h"
#include "opforge/passes/traversal.h"

namespace opforge {

absl::StatusOr<Expr> RunPass(const Expr& expr, ScopedPass pass, const FunctionNames* globals) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr typed, InferType(expr));
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(typed));
  OPFORGE_RETURN_IF_ERROR(CheckCancelled());
  OPFORGE_ASSIGN_OR_RETURN(const Expr result, pass(graph, Effects(graph, globals)));
  return DeclareGeneratedNames(result);
}

absl::StatusOr<Module> RunPass(const Module& module, ScopedPass pass) {
  OPFORGE_ASSIGN_OR_RETURN(const Module typed, InferType(module));
  const FunctionNames globals = FunctionsWithEffects(typed);
  OPFORGE_ASSIGN_OR_RETURN(Module result, MapFunctions(typed, [&](const Expr& function) {
                             return RunPass(function, pass, &globals);
                           }));
  // Callers learn of a result type that has become more exact.
  const auto has_globals = [](const auto& entry) { return entry.second->has_globals(); };
  return std::ranges::any_of(result.functions(), has_globals) ? InferType(result) : result;
}

absl::StatusOr<Expr> WithEquivalentChildren(const ExprNode& node, absl::Span<const Expr> children) {
  OPFORGE_RETURN_IF_ERROR(CheckCancelled());
  absl::StatusOr<Expr> rebuilt = node.WithChildren(children);
  if (!IsTypeCheckError(rebuilt.status())) return rebuilt;
  std::vector<Expr> hidden(children.begin(), children.end());
  for (size_t i = NumBoundVars(node); i < hidden.size(); ++i) {
    const Expr& old = node.children()[i];
    if (hidden[i] == old) continue;
    const Ref<Var> var = Var::Make("value", old->checked_type());
    const absl::StatusOr<Ref<Let>> let = Let::Make(var, hidden[i], var);
    if (!let.ok()) return rebuilt;
    hidden[i] = *let;
  }
  return node.WithChildren(hidden);
}

absl::StatusOr<Expr> RebuildEquivalent(const Topology& graph, Topology::Id id,
                                       absl::Span<const Expr> mapped) {
  if (graph.children(id).empty()) return Expr(&graph.node(id));
  absl::InlinedVector<Expr, 8> children;
  for (const Topology::Id child : graph.children(id)) children.push_back(mapped[child]);
  return WithEquivalentChildren(graph.node(id), children);
}

NamingLets::NamingLets(const Topology& graph) {
  bool has_lets = false;
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    has_lets = has_lets || graph.node(id).kind() == ExprKind::kLet;
  }
  for (Topology::Id id = 0; has_lets && id < graph.size(); ++id) {
    if (const auto* call = graph.node(id).As<Call>()) CollectDimNames(call->attrs(), names_);
  }
  const auto* function = graph.node(graph.root()).As<Function>();
  if (names_.empty() || function == nullptr) return;
  for (const Expr& param : function->params()) {
    const auto* tensor = param->checked_type()->As<TensorType>();
    if (tensor == nullptr) continue;
    for (const Dim& dim : tensor->shape()) {
      if (dim.is_symbolic()) names_.erase(std::string(dim.name()));
    }
  }
}

bool NamingLets::Contains(const Let& let) const {
  if (names_.empty()) return false;
  DimNames declared;
  CollectDimNames(let.var().checked_type(), declared);
  return std::ranges::any_of(declared,
                             [&](const std::string& name) { return names_.contains(name); });
}

}  // namespace opforge
