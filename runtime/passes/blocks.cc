#include "opforge/passes/blocks.h"

namespace opforge {

Blocks::Blocks(const ScopedGraph& graph)
    : graph_(graph), blocks_{0}, functions_{ScopedGraph::kNone}, places_(graph.size()) {
  for (ScopeId id = 1; id < graph.num_scopes(); ++id) {
    const ScopedGraph::Scope& scope = graph.scope(id);
    const ExprKind kind = graph.node(scope.owner).kind();
    blocks_.push_back(kind == ExprKind::kLet ? blocks_[scope.parent] : id);
    functions_.push_back(kind == ExprKind::kFunction ? scope.owner : functions_[scope.parent]);
    if (kind != ExprKind::kLet && places_[scope.owner].opened == 0)
      places_[scope.owner].opened = id;
  }
  for (Id id = graph.size(); id-- > 0;) {
    // An operand that is new takes the next ids, and one that is not has a smaller one.
    Id next = places_[id].first_below;
    const absl::Span<const Id> operands = graph.children(id);
    for (uint32_t i = 0; i < operands.size(); ++i) {
      if (operands[i] < next) continue;
      Place& place = places_[operands[i]];
      place = {id, i, next, BlockOfOperand(id, i, places_[id].block), place.opened};
      next = operands[i] + 1;
    }
  }
}

Blocks::ScopeId Blocks::BlockOfOperand(Id user, size_t index, ScopeId outer) const {
  const ScopeId opened = places_[user].opened;
  if (opened == 0) return outer;
  if (graph_.node(user).kind() == ExprKind::kFunction) return opened;
  return index == 0 ? outer : opened + static_cast<ScopeId>(index) - 1;
}

bool Blocks::IsFirstUse(Id user, size_t index) const {
  const Place& place = places_[graph_.children(user)[index]];
  return place.first_user == user && place.index == index;
}

bool Blocks::IsComputedBefore(Id user, size_t index) const {
  return !IsFirstUse(user, index) && graph_.Encloses(first_block(graph_.children(user)[index]),
                                                     BlockOfOperand(user, index, block_of(user)));
}

}  // namespace opforge
