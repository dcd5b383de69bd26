#include "runtime/rewrite/effects.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "opforge/ir/op.h"

namespace opforge::rewrite {

bool Effects::HasOwnEffects(Id id) const {
  const auto may_hold_some = [&](const ExprNode& expr) {
    return expr.has_effects() || (globals_have_effects_ && expr.has_globals());
  };
  const ExprNode& expr = *graph_[id].expr;
  // What lets and branches hold is not looked into.
  if (expr.kind() == ExprKind::kLet || expr.kind() == ExprKind::kIf) return may_hold_some(expr);
  const auto* call = expr.As<Call>();
  if (call == nullptr) return false;
  for (const Expr& operand : OperandsOf(expr)) {
    const bool is_function = operand->checked_type()->kind() == TypeKind::kFunc;
    const bool is_known = operand->As<Function>() != nullptr || operand->As<GlobalVar>() != nullptr;
    if (is_function && (!is_known || may_hold_some(*operand))) return true;
  }
  return call->op() != nullptr &&
         call->op()->HasEffects(call->args(), call->attrs()).value_or(true);
}

Effects::History Effects::NewChain() {
  chain_lengths_.push_back(1);
  return {static_cast<uint32_t>(chain_lengths_.size() - 1), 1};
}

Effects::History Effects::HistoryOf(Id id) {
  // A node is added after its children, whose successors inherit what they have.
  while (histories_.size() <= id) {
    const auto next = static_cast<Id>(histories_.size());
    History history;
    bool is_mixed = false;
    for (const Id child : graph_[next].children) {
      const History below = histories_[child];
      if (below.chain == 0) continue;
      is_mixed = is_mixed || (history.chain != 0 && history.chain != below.chain);
      history = {below.chain, std::max(history.length, below.length)};
    }
    if (graph_[next].expr->kind() == ExprKind::kFunction) {
      history = {};
    } else if (is_mixed) {
      history = NewChain();
    } else if (HasOwnEffects(next)) {
      const bool extends = history.chain != 0 && chain_lengths_[history.chain] == history.length;
      history = extends ? History{history.chain, ++chain_lengths_[history.chain]} : NewChain();
    }
    histories_.push_back(history);
  }
  return histories_[id];
}

void Effects::Inherit(Id from, Id to) {
  const History history = HistoryOf(from);
  // No edge may point to a later node before its own node has a history.
  HistoryOf(graph_.size() - 1);
  if (!graph_.IsLive(to)) histories_[to] = history;
}

Effects::Region Effects::Survey(Id root, absl::FunctionRef<bool(Id)> inside) {
  Region region;
  absl::flat_hash_set<Id> seen;
  for (Ids pending = {root}; !pending.empty();) {
    const Id id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second) continue;
    if (!inside(id)) {
      if (HistoryOf(id).chain != 0) region.inputs.push_back(id);
      continue;
    }
    if (HasOwnEffects(id)) region.own.push_back(id);
    for (size_t i = graph_.num_children(id); i-- > 0;) pending.push_back(graph_.child(id, i));
  }
  return region;
}

// The histories of the nodes, without those that add nothing to the ones before them.
absl::InlinedVector<Effects::History, 4> Effects::Steps(const Ids& nodes) {
  absl::InlinedVector<History, 4> steps;
  for (const Id id : nodes) {
    const History next = HistoryOf(id);
    const auto covers = [&](History h) { return h.chain == next.chain && h.length >= next.length; };
    if (std::ranges::any_of(steps, covers)) continue;
    if (!steps.empty() && steps.back().chain == next.chain) steps.pop_back();
    steps.push_back(next);
  }
  return steps;
}

bool Effects::InSameOrder(const Ids& a, const Ids& b) { return Steps(a) == Steps(b); }

}  // namespace opforge::rewrite
