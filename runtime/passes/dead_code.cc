// EliminateDeadCode, from eliminate.h.

#include <string_view>
#include <utility>
#include <vector>

#include "opforge/passes/eliminate.h"
#include "opforge/passes/scoped_pass.h"
#include "opforge/passes/traversal.h"

namespace opforge {
namespace {

using Id = Topology::Id;

absl::StatusOr<Expr> DropUnusedLets(const ScopedGraph& graph, const Effects& effects) {
  const NamingLets naming(graph);
  // The uses of a let's variable have higher ids than its value, unless they lie in that value.
  std::vector<bool> is_live(graph.size());
  is_live.back() = true;
  const auto use = [&](Id id) {
    for (; id != ScopedGraph::kNone && !is_live[id]; id = graph.value_of(id)) is_live[id] = true;
  };
  for (Id id = graph.size(); id-- > 0;) {
    if (!is_live[id]) continue;
    const auto* let = graph.node(id).As<Let>();
    const bool is_needed = let == nullptr || effects.Runs(id, 1) || naming.Contains(*let);
    for (const Id child : graph.children(id).subspan(is_needed ? 0 : 2)) use(child);
  }
  std::vector<Expr> mapped(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    if (!is_live[id]) continue;
    if (graph.node(id).kind() == ExprKind::kLet && !is_live[graph.children(id)[0]]) {
      mapped[id] = mapped[graph.children(id)[2]];
      continue;
    }
    OPFORGE_ASSIGN_OR_RETURN(mapped[id], Rebuild(graph, id, mapped));
  }
  return std::move(mapped.back());
}

}  // namespace

absl::StatusOr<Expr> EliminateDeadCode(const Expr& expr) { return RunPass(expr, DropUnusedLets); }

absl::StatusOr<Module> EliminateDeadCode(const Module& module) {
  OPFORGE_ASSIGN_OR_RETURN(Module pruned, RunPass(module, DropUnusedLets));
  if (!pruned.functions().contains("main")) return pruned;
  Module::Functions reached;
  for (std::vector<std::string_view> pending = {"main"}; !pending.empty();) {
    const auto [entry, is_new] = reached.insert(*pruned.functions().find(pending.back()));
    pending.pop_back();
    if (!is_new) continue;
    for (const std::string_view name : GlobalsIn(*entry->second)) pending.push_back(name);
  }
  return pruned.WithFunctions(std::move(reached));
}

}  // namespace opforge
