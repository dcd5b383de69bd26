#include "opforge/passes/effects.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "opforge/ir/op.h"
#include "opforge/passes/rebind.h"
#include "opforge/passes/traversal.h"

namespace opforge {
namespace {

using Id = Topology::Id;

// Whether a function that reaches a variable may have effects.
bool MayGetEffects(const ScopedGraph& graph, const FunctionNames* globals) {
  if (graph.expr()->has_effects()) return true;
  if (globals != nullptr) return !globals->empty();
  if (graph.expr()->has_globals()) return true;
  for (Id id = 0; id < graph.size(); ++id) {
    const bool is_input = graph.IsFreeVar(id) || (graph.binder(id) == graph.root() &&
                                                  graph.value_of(id) == ScopedGraph::kNone);
    if (is_input && HoldsFunction(graph.node(id).checked_type())) return true;
  }
  return false;
}

}  // namespace

bool OpHasEffects(const Call& call) {
  const Op* op = call.op();
  return op != nullptr && op->info().may_have_effects &&
         op->HasEffects(call.args(), call.attrs()).value_or(true);
}

bool HoldsFunction(const Type& type) {
  const CompoundType* compound = type ? AsCompound(*type) : nullptr;
  return compound != nullptr &&
         (type->kind() == TypeKind::kFunc || std::ranges::any_of(compound->parts(), HoldsFunction));
}

FunctionNames FunctionsWithEffects(const Module& module) {
  FunctionNames found;
  std::vector<std::string_view> pending;
  for (const auto& [name, function] : module.functions()) {
    if (function->has_effects()) pending.push_back(*found.insert(name).first);
  }
  if (found.empty()) return found;
  std::map<std::string_view, std::vector<std::string_view>> callers;
  for (const auto& [name, function] : module.functions()) {
    for (const std::string_view callee : GlobalsIn(*function)) callers[callee].push_back(name);
  }
  while (!pending.empty()) {
    const std::string_view callee = pending.back();
    pending.pop_back();
    for (const std::string_view caller : callers[callee]) {
      if (found.emplace(caller).second) pending.push_back(caller);
    }
  }
  return found;
}

Effects::Effects(const ScopedGraph& graph, const FunctionNames* globals) : graph_(graph) {
  if (!MayGetEffects(graph, globals)) return;
  const Blocks& blocks = blocks_.emplace(graph);
  nodes_.resize(graph.size());
  std::vector<bool> is_captured(graph.size());
  // A variable stands for effects only if it can be called.
  const auto holds = [&](Id operand, Id user) {
    const ExprNode& node = graph.node(operand);
    if (node.kind() != ExprKind::kVar) return nodes_[operand].holds;
    const Id value = graph.value_of(operand);
    return HoldsFunction(node.checked_type()) && (value >= user || nodes_[value].holds);
  };
  for (Id id = 0; id < graph.size(); ++id) {
    const ExprNode& expr = graph.node(id);
    Node& node = nodes_[id];
    const auto* call = expr.As<Call>();
    node.is_own = call != nullptr && OpHasEffects(*call);
    if (const auto* global = expr.As<GlobalVar>()) {
      node.holds = globals == nullptr || globals->contains(global->name());
    }
    const bool is_function = expr.kind() == ExprKind::kFunction;
    const absl::Span<const Id> operands = graph.children(id);
    for (size_t i = NumBoundVars(expr); i < operands.size(); ++i) {
      const Id operand = operands[i];
      if (!holds(operand, id)) continue;
      node.holds = true;
      node.is_own |= call != nullptr && HoldsFunction(graph.node(operand).checked_type());
      node.runs |= !is_function && Runs(id, i);
      const bool is_computed = !graph.children(operand).empty();
      if (is_computed &&
          blocks.function_of(operand) != (is_function ? id : blocks.function_of(id))) {
        node.captures = is_captured[operand] = true;
      }
      node.captures |= nodes_[operand].captures && !blocks.IsComputedBefore(id, i);
    }
    node.holds |= node.is_own;
    node.runs |= node.is_own || node.captures;
  }
  for (Id id = 0; id < graph.size(); ++id) {
    const absl::Span<const Id> operands = graph.children(id);
    for (size_t i = 0; i < operands.size(); ++i) {
      nodes_[id].anchors |= (is_captured[operands[i]] || nodes_[operands[i]].anchors) &&
                            !blocks.IsComputedBefore(id, i);
    }
    nodes_[id].anchors |= is_captured[id];
  }
}

bool Effects::Runs(Id user, size_t index) const {
  return Runs(graph_.children(user)[index]) && !blocks_->IsComputedBefore(user, index);
}

absl::StatusOr<Expr> After(absl::Span<const Expr> first, Expr value) {
  for (size_t i = first.size(); i-- > 0;) {
    OPFORGE_ASSIGN_OR_RETURN(value,
                             Let::Make(Var::Make("_", first[i]->checked_type()), first[i], value));
  }
  return value;
}

}  // namespace opforge
