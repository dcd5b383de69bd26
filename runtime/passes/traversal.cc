#include "opforge/passes/traversal.h"

#include <utility>

#include "opforge/passes/topology.h"

namespace opforge {

std::vector<Expr> PostOrder(const Expr& expr) {
  std::vector<Expr> order;
  if (!expr) return order;
  const Topology graph(*expr);
  order.reserve(graph.size());
  for (Topology::Id id = 0; id < graph.size(); ++id) order.emplace_back(&graph.node(id));
  return order;
}

std::vector<std::string_view> GlobalsIn(const ExprNode& expr) {
  std::vector<std::string_view> names;
  if (!expr.has_globals()) return names;
  const Topology graph(expr);
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    if (const auto* global = graph.node(id).As<GlobalVar>()) names.push_back(global->name());
  }
  return names;
}

absl::StatusOr<Expr> Rewrite(const Expr& expr, Rewriter rewrite) {
  if (!expr) return WrongKindError("the expression is null");
  const Topology graph(*expr);
  std::vector<Expr> mapped(graph.size());
  for (Topology::Id id = 0; id < graph.size(); ++id) {
    OPFORGE_ASSIGN_OR_RETURN(const Expr rebuilt, Rebuild(graph, id, mapped));
    OPFORGE_ASSIGN_OR_RETURN(mapped[id], rewrite(rebuilt));
    if (!mapped[id]) return WrongKindError("a rewriter must return an expression");
  }
  return std::move(mapped.back());
}

absl::StatusOr<Module> Rewrite(const Module& module, Rewriter rewrite) {
  return MapFunctions(module, [&](const Expr& function) { return Rewrite(function, rewrite); });
}

absl::StatusOr<Module> MapFunctions(const Module& module, Rewriter pass) {
  Module::Functions functions;
  for (const auto& [name, function] : module.functions()) {
    OPFORGE_ASSIGN_OR_RETURN(const Expr result, pass(function));
    const Function* changed = result ? result->As<Function>() : nullptr;
    if (changed == nullptr) return WrongKindError("@", name, " must stay a function");
    functions.emplace_hint(functions.end(), name, changed);
  }
  return module.WithFunctions(std::move(functions));
}

}  // namespace opforge
