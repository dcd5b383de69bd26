#include "runtime/passes/respell.h"

#include <algorithm>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "opforge/core/cancel.h"
#include "opforge/passes/dim_scopes.h"
#include "opforge/passes/substitute.h"

namespace opforge {
namespace {

using Id = Topology::Id;
using ScopeId = ScopedGraph::ScopeId;

class Substitution final : public Respelling {
 public:
  explicit Substitution(const TypeBindings& bindings) : bindings_(bindings) {}

  absl::StatusOr<Type> Of(const Type& type) override { return SubstituteType(type, bindings_); }
  absl::StatusOr<Attrs> Of(const Attrs& attrs) override { return BindDims(attrs, bindings_.dims); }

 private:
  const TypeBindings& bindings_;
};

// The names that a call of the function can solve for. Any other in its parameters, as in a closure
// that takes `(h + 1) // 2` rows, belongs to the function around it.
DimNames NamesBoundBy(const Function& function) {
  std::vector<Type> types;
  for (const Expr& param : function.params()) types.push_back(param->checked_type());
  TypeBindings solved;
  MatchTypes(types, types, solved).IgnoreError();
  DimNames names;
  for (const auto& [name, dim] : solved.dims) names.insert(name);
  return names;
}

class Replacer {
 public:
  Replacer(const ScopedGraph& graph, const Replacements& replacements)
      : graph_(graph),
        replacements_(replacements),
        distinct_{replacements.names},
        by_scope_(graph.num_scopes(), &distinct_.front()) {
    for (const auto& [name, dim] : replacements.names.dims) dims::CollectNames(dim, incoming_);
    for (const auto& [var, type] : replacements.names.vars) CollectDimNames(type, incoming_);
    for (const auto& [var, value] : replacements.vars) {
      CollectDimNames(value->checked_type(), incoming_);
    }
  }

  absl::StatusOr<Expr> Run() {
    for (ScopeId id = 1; id < graph_.num_scopes(); ++id) OPFORGE_RETURN_IF_ERROR(EnterScope(id));
    std::vector<Expr> mapped(graph_.size());
    for (Id id = 0; id < graph_.size(); ++id) {
      const ExprNode& node = graph_.node(id);
      if (graph_.IsFreeVar(id) && !replacements_.changes_free_vars) {
        const auto found = replacements_.vars.find(&node);
        mapped[id] = found != replacements_.vars.end() ? found->second : Expr(&node);
      } else if (node.kind() == ExprKind::kGlobalVar) {
        mapped[id] = Expr(&node);
      } else {
        const auto inner = inside_.find(id);
        Substitution substitution(inner != inside_.end() ? *inner->second
                                                         : *by_scope_[graph_.scope_of(id)]);
        OPFORGE_ASSIGN_OR_RETURN(mapped[id], Respell(graph_, id, mapped, substitution));
      }
    }
    return std::move(mapped.back());
  }

 private:
  absl::Status EnterScope(ScopeId id) {
    const ScopedGraph::Scope& scope = graph_.scope(id);
    by_scope_[id] = by_scope_[scope.parent];
    const auto* function = graph_.node(scope.owner).As<Function>();
    if (function == nullptr || (replacements_.enters_root && scope.owner == graph_.root())) {
      return absl::OkStatus();
    }
    const DimNames own = NamesBoundBy(*function);
    TypeBindings& inner = distinct_.emplace_back(*by_scope_[id]);
    inside_[scope.owner] = by_scope_[id] = &inner;
    for (const std::string& name : own) inner.dims.erase(name);
    for (const Ref<TypeVar>& param : function->type_params()) {
      std::erase_if(inner.vars, [&](const auto& pair) { return pair.first == param.get(); });
    }
    if (std::ranges::find_first_of(own, incoming_) == own.end()) return absl::OkStatus();
    DimNames taken = incoming_;
    for (const std::string& name : WouldBeCaptured(scope, inner, taken)) {
      if (!own.contains(name)) continue;
      OPFORGE_ASSIGN_OR_RETURN(inner.dims[name],
                               Dim::Named(*taken.insert(UnusedName(name, taken)).first));
      dims::CollectNames(inner.dims[name], incoming_);
    }
    return absl::OkStatus();
  }

  // The names that the replacements bring into a function, unless it shares them already with a
  // variable that it captures. Adds all that it spells to `spelt`.
  DimNames WouldBeCaptured(const ScopedGraph::Scope& function, const TypeBindings& inner,
                           DimNames& spelt) const {
    DimNames brought;
    DimNames shared;
    absl::flat_hash_set<Id> seen;
    for (std::vector<Id> waiting = {function.owner}; !waiting.empty();) {
      const Id id = waiting.back();
      waiting.pop_back();
      const ExprNode& node = graph_.node(id);
      const bool is_captured =
          node.kind() == ExprKind::kVar &&
          (graph_.IsFreeVar(id) || graph_.scope(graph_.scope_of(id)).depth < function.depth);
      DimNames names;
      CollectWrittenNames(node, names);
      const DimBindings& bindings = is_captured ? by_scope_[function.parent]->dims : inner.dims;
      for (const std::string& name : names) {
        if (bindings.contains(name)) dims::CollectNames(bindings.at(name), brought);
        if (is_captured && !bindings.contains(name)) shared.insert(name);
      }
      for (const auto& [var, type] : inner.vars) CollectDimNames(type, brought);
      if (const auto found = replacements_.vars.find(&node); found != replacements_.vars.end()) {
        CollectDimNames(found->second->checked_type(), brought);
      }
      spelt.merge(names);
      for (const Id child : graph_.children(id)) {
        if (seen.insert(child).second) waiting.push_back(child);
      }
    }
    std::erase_if(brought, [&](const std::string& name) { return shared.contains(name); });
    return brought;
  }

  const ScopedGraph& graph_;
  const Replacements& replacements_;
  DimNames incoming_;
  std::deque<TypeBindings> distinct_;
  std::vector<const TypeBindings*> by_scope_;
  // What holds for a function's own declared result.
  absl::flat_hash_map<Id, const TypeBindings*> inside_;
};

}  // namespace

absl::StatusOr<Expr> Respell(const Topology& graph, Id id, absl::Span<const Expr> mapped,
                             Respelling& respelling) {
  OPFORGE_RETURN_IF_ERROR(CheckCancelled());
  const ExprNode& node = graph.node(id);
  const auto children = [&] {
    std::vector<Expr> all;
    for (const Id child : graph.children(id)) all.push_back(mapped[child]);
    return all;
  };
  if (node.kind() == ExprKind::kVar || node.kind() == ExprKind::kGlobalVar) {
    OPFORGE_ASSIGN_OR_RETURN(const Type type, respelling.Of(node.checked_type()));
    if (type == node.checked_type() ||
        (TypesEqual(type, node.checked_type()) && ToString(type) == ToString(node.checked_type())))
      return Expr(&node);
    if (const auto* var = node.As<Var>()) return Var::Make(var->name(), type, node.span());
    return GlobalVar::Make(node.As<GlobalVar>()->name(), type, node.span());
  }
  if (const auto* call = node.As<Call>(); call != nullptr && call->attrs().has_named_dims()) {
    OPFORGE_ASSIGN_OR_RETURN(const Attrs attrs, respelling.Of(call->attrs()));
    if (attrs != call->attrs()) {
      const std::vector<Expr> all = children();
      return Call::Make(all[0], absl::MakeSpan(all).subspan(1), attrs, call->span());
    }
  } else if (const auto* function = node.As<Function>()) {
    FunctionOptions options = function->options();
    OPFORGE_ASSIGN_OR_RETURN(options.ret_type, respelling.Of(options.ret_type));
    if (!TypesEqual(options.ret_type, function->ret_type())) {
      const std::vector<Expr> all = children();
      return Function::Make({all.data(), all.size() - 1}, all.back(), std::move(options));
    }
  }
  return Rebuild(graph, id, mapped);
}

absl::StatusOr<Expr> Replace(const ScopedGraph& graph, const Replacements& replacements) {
  return Replacer(graph, replacements).Run();
}

}  // namespace opforge
