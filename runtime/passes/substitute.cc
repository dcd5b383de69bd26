// FreeVars and Substitute. BindDims is in bind_dims.cc.

#include "opforge/passes/substitute.h"

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "opforge/passes/scopes.h"

namespace opforge {
namespace {

using Id = Topology::Id;
using Replacements = absl::flat_hash_map<const ExprNode*, Expr>;

absl::StatusOr<Expr> ReplaceFree(const Expr& expr, const Replacements& replacements) {
  // A binder in `expr` would capture any of these that it binds, so it gets a new variable.
  absl::flat_hash_set<const ExprNode*> incoming;
  if (expr->has_binders()) {
    std::vector<Expr> roots;
    for (const auto& [var, replacement] : replacements) roots.push_back(replacement);
    const Topology nodes(roots);
    for (Id id = 0; id < nodes.size(); ++id) {
      if (nodes.node(id).kind() == ExprKind::kVar) incoming.insert(&nodes.node(id));
    }
  }
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(expr));
  std::vector<Expr> mapped(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const Var* var = graph.node(id).As<Var>();
    if (graph.IsFreeVar(id) && replacements.contains(var)) {
      mapped[id] = replacements.at(var);
    } else if (var != nullptr && !graph.IsFreeVar(id) && incoming.contains(var)) {
      mapped[id] = Var::Make(var->name(), var->checked_type(), var->span());
    } else {
      OPFORGE_ASSIGN_OR_RETURN(mapped[id], Rebuild(graph, id, mapped));
    }
  }
  return std::move(mapped.back());
}

}  // namespace

absl::StatusOr<std::vector<Ref<Var>>> FreeVars(const Expr& expr) {
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(expr));
  std::vector<Ref<Var>> free;
  for (Id id = 0; id < graph.size(); ++id) {
    if (graph.IsFreeVar(id)) free.emplace_back(graph.node(id).As<Var>());
  }
  return free;
}

absl::StatusOr<Expr> Substitute(const Expr& expr,
                                absl::Span<const std::pair<Ref<Var>, Expr>> replacements) {
  if (!expr) return WrongKindError("the expression is null");
  Replacements by_var;
  for (const auto& [var, replacement] : replacements) {
    if (!var || !replacement) return WrongKindError("a replacement is null");
    if (!by_var.emplace(var.get(), replacement).second) {
      return ValueError(var->name(), " is replaced twice");
    }
  }
  const auto* function = expr->As<Function>();
  if (function == nullptr) return ReplaceFree(expr, by_var);

  OPFORGE_ASSIGN_OR_RETURN(const Expr body, ReplaceFree(function->body(), by_var));
  absl::flat_hash_set<const ExprNode*> listed;
  for (const Expr& param : function->params()) {
    if (!by_var.contains(param.get())) listed.insert(param.get());
  }
  std::vector<Expr> params;
  for (const Expr& param : function->params()) {
    const auto found = by_var.find(param.get());
    if (found == by_var.end()) {
      params.push_back(param);
    } else if (found->second->kind() == ExprKind::kVar &&
               listed.insert(found->second.get()).second) {
      params.push_back(found->second);
    }
  }
  if (body == function->body() && absl::MakeConstSpan(params) == function->params()) return expr;
  return Function::Make(params, body, function->options());
}

}  // namespace opforge
