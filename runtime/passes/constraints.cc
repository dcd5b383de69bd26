#include "opforge/passes/constraints.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "opforge/core/cancel.h"
#include "opforge/ir/known.h"
#include "opforge/ir/op.h"
#include "opforge/ir/unify.h"
#include "opforge/passes/infer_type.h"
#include "opforge/passes/scopes.h"

namespace opforge {
namespace {

using Conditions = std::vector<Condition>;

DimNames NamesIn(const Dim& dim) {
  DimNames names;
  dims::CollectNames(dim, names);
  return names;
}

// Says that two types have equal dims.
void RequireEqual(const Type& a, const Type& b, Conditions& conditions) {
  if (!a || !b || a == b || a->kind() != b->kind() || a->kind() == TypeKind::kFunc) return;
  if (const auto* tensor = a->As<TensorType>()) {
    for (int i = 0; i < tensor->rank(); ++i) {
      const Comparison same =
          Comparison::Equal(b->As<TensorType>()->shape()[i], tensor->shape()[i]);
      if (same.value.is_symbolic()) conditions.push_back({same});
    }
  } else if (a->kind() == TypeKind::kTuple) {
    for (size_t i = 0; i < AsCompound(*a)->parts().size(); ++i) {
      RequireEqual(AsCompound(*a)->parts()[i], AsCompound(*b)->parts()[i], conditions);
    }
  }
}

class Collector {
 public:
  explicit Collector(const Module* module) : module_(module) {}

  // Works through the functions that `root` calls before those that call them.
  absl::StatusOr<Conditions> Run(const Expr& root) {
    OPFORGE_ASSIGN_OR_RETURN(const ExprNode* first, Enter(root));
    for (std::vector<const ExprNode*> waiting = {first}; !waiting.empty();) {
      OPFORGE_RETURN_IF_ERROR(CheckCancelled());
      Routine& routine = routines_[waiting.back()];
      if (routine.is_done) {
        waiting.pop_back();
      } else if (routine.steps.empty()) {
        routine.steps = AlwaysEvaluated(*waiting.back());
        for (const ExprNode* node : routine.steps) {
          OPFORGE_ASSIGN_OR_RETURN(const Function* callee, CalleeOf(*node));
          if (callee != nullptr && routines_[callee].steps.empty()) waiting.push_back(callee);
        }
      } else {
        OPFORGE_ASSIGN_OR_RETURN(routine.conditions, Collect(*waiting.back(), routine.steps));
        routine.is_done = true;
      }
    }
    return routines_[first].conditions;
  }

 private:
  struct Routine {
    std::vector<const ExprNode*> steps;
    // Still empty for a recursive call.
    Conditions conditions;
    bool is_done = false;
  };

  // Notes what the variables of its lets stand for, and returns the node to work on.
  absl::StatusOr<const ExprNode*> Enter(const Expr& expr) {
    if (!expr->has_binders()) return expr.get();
    OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(expr));
    for (Topology::Id id = 0; id < graph.size(); ++id) {
      if (const auto* let = graph.node(id).As<Let>()) values_[&let->var()] = let->value().get();
    }
    return entered_.emplace_back(graph.expr()).get();
  }

  // In the order of evaluation.
  static std::vector<const ExprNode*> AlwaysEvaluated(const ExprNode& root) {
    const auto* function = root.As<Function>();
    std::vector<const ExprNode*> order;
    absl::flat_hash_set<const ExprNode*> seen;
    std::vector<std::pair<const ExprNode*, size_t>> path = {
        {function != nullptr ? function->body().get() : &root, 0}};
    while (!path.empty()) {
      auto& [node, next] = path.back();
      size_t count = node->kind() == ExprKind::kIf ? 1 : node->children().size();
      if (node->kind() == ExprKind::kFunction) count = 0;
      if (next == count) {
        order.push_back(node);
        path.pop_back();
      } else if (const ExprNode* child = node->children()[next++].get();
                 seen.insert(child).second) {
        path.emplace_back(child, 0);
      }
    }
    return order;
  }

  // Null unless the node is a call of a function that is known.
  absl::StatusOr<const Function*> CalleeOf(const ExprNode& node) {
    const ExprNode* callee = node.kind() == ExprKind::kCall ? node.children()[0].get() : nullptr;
    while (values_.contains(callee)) callee = values_.at(callee);
    const auto* global = callee != nullptr ? callee->As<GlobalVar>() : nullptr;
    if (global != nullptr && module_ != nullptr) {
      if (!globals_.contains(global->name())) {
        OPFORGE_ASSIGN_OR_RETURN(const ExprNode* function,
                                 Enter(module_->functions().at(global->name())));
        globals_[global->name()] = function;
      }
      callee = globals_.at(global->name());
    }
    return callee != nullptr ? callee->As<Function>() : nullptr;
  }

  absl::StatusOr<Conditions> Collect(const ExprNode& root,
                                     absl::Span<const ExprNode* const> steps) {
    Conditions conditions;
    // A name that a declared type is the first to use stands for the size that it is given.
    DimNames seen;
    DimBindings aliases;
    const auto declare = [&](const Type& declared, const Type& actual) {
      TypeBindings bindings;
      CollectDimNames(actual, seen);
      if (!MatchTypes({declared}, {actual}, bindings).ok()) return;
      for (auto& [name, dim] : bindings.dims) {
        if (!seen.insert(name).second || dim.is_unknown()) continue;
        aliases.emplace(name, dims::Substitute(dim, aliases).value_or(dim));
      }
      RequireEqual(declared, actual, conditions);
    };
    const auto* function = root.As<Function>();
    for (const Expr& param : function != nullptr ? function->params() : absl::Span<const Expr>()) {
      CollectDimNames(param->checked_type(), seen);
    }
    for (const ExprNode* node : steps) {
      if (node->kind() == ExprKind::kVar && !values_.contains(node)) {
        CollectDimNames(node->checked_type(), seen);
      }
    }
    for (const ExprNode* node : steps) {
      OPFORGE_RETURN_IF_ERROR(CheckCancelled());
      std::ranges::copy(OwnConditions(*node), std::back_inserter(conditions));
      if (const auto* let = node->As<Let>()) {
        declare(let->var().checked_type(), let->value()->checked_type());
      } else if (const auto* call = node->As<Call>(); call != nullptr && call->op() == nullptr) {
        OPFORGE_RETURN_IF_ERROR(CollectCall(*call, conditions));
      }
    }
    if (function != nullptr) declare(function->ret_type(), function->body()->checked_type());
    return SimplifyConditions(Substituted(conditions, aliases));
  }

  absl::Status CollectCall(const Call& call, Conditions& conditions) {
    OPFORGE_ASSIGN_OR_RETURN(const Function* callee, CalleeOf(call));
    const FuncType& type = *(callee ? callee : call.callee().get())->checked_type()->As<FuncType>();
    std::vector<Type> args;
    for (const Expr& arg : call.args()) args.push_back(arg->checked_type());
    OPFORGE_ASSIGN_OR_RETURN(const TypeBindings bindings, BindCall(type, args));
    for (size_t i = 0; i < args.size(); ++i) {
      RequireEqual(SubstituteType(type.arg_types()[i], bindings).value_or(nullptr), args[i],
                   conditions);
    }
    if (callee == nullptr) return absl::OkStatus();
    Conditions inner = routines_[callee].conditions;
    // A size that the callee makes has no name out here.
    std::erase_if(inner, [&](const Condition& condition) {
      return std::ranges::any_of(condition.alternatives, [&](const Comparison& comparison) {
        return std::ranges::any_of(NamesIn(comparison.value), [&](const std::string& name) {
          return IsGeneratedName(name) && !bindings.dims.contains(name);
        });
      });
    });
    std::ranges::move(Substituted(std::move(inner), bindings.dims), std::back_inserter(conditions));
    return absl::OkStatus();
  }

  static Conditions Substituted(Conditions conditions, const DimBindings& bindings) {
    if (bindings.empty()) return conditions;
    for (Condition& condition : conditions) {
      for (Comparison& comparison : condition.alternatives) {
        comparison.value = dims::Substitute(comparison.value, bindings).value_or(Dim::Unknown());
      }
    }
    return conditions;
  }

  const Module* module_;
  std::vector<Expr> entered_;
  absl::flat_hash_map<const ExprNode*, const ExprNode*> values_;
  absl::flat_hash_map<std::string, const ExprNode*> globals_;
  absl::node_hash_map<const ExprNode*, Routine> routines_;
};

Conditions OfParameters(const Function& function) {
  DimNames alone;
  for (const Expr& param : function.params()) {
    ForEachDim(param->checked_type(), [&](const Dim& dim) { alone.emplace(dim.name()); });
  }
  Conditions conditions;
  for (const Expr& param : function.params()) {
    const auto* tensor = param->checked_type()->As<TensorType>();
    for (int i = 0; tensor != nullptr && i < tensor->rank(); ++i) {
      const Dim& dim = tensor->shape()[i];
      if (!dim.is_symbolic() || !dim.name().empty() ||
          !std::ranges::includes(alone, NamesIn(dim))) {
        continue;
      }
      conditions.push_back(
          Condition::Describing(absl::StrCat(param->As<Var>()->name(), ".shape[", i, "]"), dim));
    }
  }
  return conditions;
}

absl::StatusOr<Conditions> OfTyped(const Expr& expr, const Module* module) {
  const auto* function = expr->As<Function>();
  Conditions conditions = function != nullptr ? OfParameters(*function) : Conditions();
  OPFORGE_ASSIGN_OR_RETURN(const Conditions inner, Collector(module).Run(expr));
  conditions.insert(conditions.end(), inner.begin(), inner.end());
  return conditions;
}

}  // namespace

absl::StatusOr<std::vector<Condition>> Constraints(const Expr& expr) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr typed, InferType(expr));
  return OfTyped(typed, nullptr);
}

absl::StatusOr<std::vector<Condition>> Constraints(const Module& module) {
  OPFORGE_ASSIGN_OR_RETURN(const Module typed, InferType(module));
  OPFORGE_ASSIGN_OR_RETURN(const Expr entry, typed.Get("main"));
  return OfTyped(entry, &typed);
}

}  // namespace opforge
