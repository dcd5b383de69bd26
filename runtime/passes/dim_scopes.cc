#include "opforge/passes/dim_scopes.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "opforge/core/reflection.h"
#include "opforge/ir/op.h"
#include "opforge/passes/rebind.h"
#include "opforge/passes/substitute.h"
#include "runtime/passes/respell.h"

namespace opforge {
namespace {

using Id = Topology::Id;
using ScopeId = ScopedGraph::ScopeId;

// Orders generated names as they were made.
using Age = std::pair<size_t, std::string>;
Age AgeOf(const std::string& name) { return {name.size(), name}; }

std::vector<std::string> GeneratedAmong(const DimNames& names) {
  std::vector<std::string> generated;
  std::ranges::copy_if(names, std::back_inserter(generated), IsGeneratedName);
  std::ranges::sort(generated, {}, AgeOf);
  return generated;
}

// The node that made each generated name. It is the first to have the name in its type, apart from
// those that follow from attrs that use it.
std::map<std::string, Id> FindOrigins(const Topology& graph) {
  std::map<std::string, Id> origins;
  std::vector<Age> newest_used(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    const ExprNode& node = graph.node(id);
    DimNames names;
    if (const auto* call = node.As<Call>()) CollectDimNames(call->attrs(), names);
    for (const std::string& name : GeneratedAmong(names)) newest_used[id] = AgeOf(name);
    for (const Id child : graph.children(id)) {
      newest_used[id] = std::max(newest_used[id], newest_used[child]);
    }
    if (node.children().empty() || !node.checked_type()) continue;
    names.clear();
    ForEachDim(node.checked_type(), [&](const Dim& dim) {
      if (dims::HasGeneratedName(dim)) dims::CollectNames(dim, names);
    });
    for (const std::string& name : GeneratedAmong(names)) {
      if (newest_used[id] < AgeOf(name)) origins.emplace(name, id);
    }
  }
  return origins;
}

// `user` within a let that declares `name` as the old type of `origin` has it.
absl::StatusOr<Expr> Declare(const std::string& name, const Type& old, const Expr& origin,
                             const Expr& user) {
  OPFORGE_ASSIGN_OR_RETURN(Type declared, MapDims(old, [&](const Dim& dim) {
                             DimNames names;
                             dims::CollectNames(dim, names);
                             return names.contains(name) ? dim : Dim::Unknown();
                           }));
  return Let::Make(Var::Make("size", std::move(declared)), origin, user);
}

bool HasOwnNames(const Type& type) {
  if (!type || !type->has_names()) return false;
  if (type->has_generated_names()) return true;
  const auto* function = type->As<FuncType>();
  const CompoundType* compound = AsCompound(*type);
  return (function != nullptr && !function->result_names().empty()) ||
         (compound != nullptr && std::ranges::any_of(compound->parts(), HasOwnNames));
}

// Gives each generated name the next number, whatever binds it.
class Renumbering final : public Respelling {
 public:
  explicit Renumbering(DimNames fixed) : fixed_(std::move(fixed)) {}

  absl::StatusOr<Type> Of(const Type& type) override {
    if (!HasOwnNames(type)) return type;
    if (type->kind() == TypeKind::kTensor) return Renamed(type);
    const auto* function = type->As<FuncType>();
    std::vector<Type> parts(AsCompound(*type)->parts().begin(), AsCompound(*type)->parts().end());
    if (function != nullptr) {
      // A file can only tell that a name is the result's own by its being generated.
      DimBindings own;
      for (const std::string& name : function->result_names()) own.emplace(name, dims::NewName());
      OPFORGE_ASSIGN_OR_RETURN(parts.back(), MapDims(parts.back(), [&](const Dim& dim) {
                                 return dims::Substitute(dim, own);
                               }));
    }
    for (Type& part : parts) {
      OPFORGE_ASSIGN_OR_RETURN(part, Of(part));
    }
    if (function == nullptr) return MakeContainerType(type->kind(), std::move(parts));
    return FuncType::Make({parts.begin(), parts.end() - 1}, parts.back(),
                          {function->type_params().begin(), function->type_params().end()});
  }

  absl::StatusOr<Attrs> Of(const Attrs& attrs) override {
    DimNames names;
    CollectDimNames(attrs, names);
    Number(names);
    return BindDims(attrs, numbered_);
  }

 private:
  absl::StatusOr<Type> Renamed(const Type& tensor) {
    return MapDims(tensor, [&](const Dim& dim) {
      DimNames names;
      dims::CollectNames(dim, names);
      Number(names);
      return dims::Substitute(dim, numbered_);
    });
  }

  void Number(const DimNames& names) {
    for (const std::string& name : GeneratedAmong(names)) {
      while (!fixed_.contains(name) && !numbered_.contains(name)) {
        const Dim saved = dims::SavedName(next_++);
        if (!fixed_.contains(saved.name())) numbered_.emplace(name, saved);
      }
    }
  }

  DimNames fixed_;
  DimBindings numbered_;
  int64_t next_ = 0;
};

}  // namespace

void CollectDimNames(const Attrs& attrs, DimNames& names) {
  if (!attrs.has_named_dims()) return;
  ForEachDim(StructOf(attrs.type()), const_cast<void*>(attrs.data()),
             [&](const Dim& dim) { dims::CollectNames(dim, names); });
}

void CollectWrittenNames(const ExprNode& node, DimNames& names) {
  if (const auto* call = node.As<Call>()) {
    CollectDimNames(call->attrs(), names);
  } else if (const auto* function = node.As<Function>()) {
    CollectDimNames(function->ret_type(), names);
  } else if (node.kind() == ExprKind::kVar) {
    CollectDimNames(node.checked_type(), names);
  }
}

DimScopes::DimScopes(const ScopedGraph& graph)
    : graph_(graph), first_(graph.num_scopes()), end_(graph.num_scopes()) {
  std::vector<uint32_t> sizes(graph.num_scopes(), 1);
  for (ScopeId id = graph.num_scopes(); id-- > 1;) sizes[graph.scope(id).parent] += sizes[id];
  for (ScopeId id = 0; id < graph.num_scopes(); ++id) {
    if (id > 0) {
      first_[id] = end_[graph.scope(id).parent];
      end_[graph.scope(id).parent] += sizes[id];
    }
    end_[id] = first_[id] + 1;
  }
  const auto bind = [&](const Type& type, ScopeId scope, std::optional<Id> let_var) {
    DimNames names;
    CollectDimNames(type, names);
    for (const std::string& name : names) {
      if (!IsBound(name, scope)) bound_[name].emplace(first_[scope], end_[scope]);
      if (!let_var || IsGeneratedName(name)) continue;
      Id& first = declared_.try_emplace(name, *let_var).first->second;
      first = std::min(first, *let_var);
    }
  };
  for (Id id = 0; id < graph.size(); ++id) {
    if (graph.IsFreeVar(id)) bind(graph.node(id).checked_type(), 0, std::nullopt);
  }
  for (ScopeId id = 1; id < graph.num_scopes(); ++id) {
    const Id owner = graph.scope(id).owner;
    const bool is_let = graph.node(owner).kind() == ExprKind::kLet;
    for (const Id var : graph.children(owner).first(NumBoundVars(graph.node(owner)))) {
      bind(graph.node(var).checked_type(), id, is_let ? std::optional(owner) : std::nullopt);
    }
  }
}

bool DimScopes::IsBound(const std::string& name, ScopeId scope) const {
  const auto found = bound_.find(name);
  if (found == bound_.end()) return false;
  const auto after = found->second.upper_bound(first_[scope]);
  return after != found->second.begin() && first_[scope] < std::prev(after)->second;
}

DimNames DimScopes::Unbound(Id id) const {
  DimNames names;
  if (const auto* call = graph_.node(id).As<Call>()) CollectDimNames(call->attrs(), names);
  // A let binds for the rest of its function's run, so also for what comes after it.
  std::erase_if(names, [&](const std::string& name) {
    return IsBound(name, graph_.scope_of(id)) ||
           (declared_.contains(name) && declared_.at(name) < id);
  });
  return names;
}

absl::StatusOr<Expr> DeclareGeneratedNames(const Expr& expr) {
  if (!expr || !expr->has_dims_in_attrs()) return expr;
  const Topology graph(*expr);
  if (!SpellsGeneratedNames(graph)) return expr;
  // Where a Var is bound twice the scopes are those of a copy, whose calls have made other names.
  // Then any name that a variable has counts as bound.
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph scoped, ScopedGraph::Make(expr));
  const DimScopes scopes(scoped);
  DimNames of_vars;
  for (Id id = 0; id < graph.size() && scoped.expr() != expr; ++id) {
    if (graph.node(id).kind() == ExprKind::kVar) CollectWrittenNames(graph.node(id), of_vars);
  }
  const auto unbound = [&](Id id) {
    if (scoped.expr() == expr) return scopes.Unbound(id);
    DimNames names;
    if (graph.node(id).kind() == ExprKind::kCall) CollectWrittenNames(graph.node(id), names);
    std::erase_if(names, [&](const std::string& name) { return of_vars.contains(name); });
    return names;
  };
  const std::map<std::string, Id> origins = FindOrigins(graph);
  // A call waits for the origins of its names, which may come later in the numbering.
  std::vector<Expr> mapped(graph.size());
  for (std::vector<Id> waiting = {graph.root()}; !waiting.empty();) {
    const Id id = waiting.back();
    const size_t before = waiting.size();
    DimNames names = mapped[id] ? DimNames() : unbound(id);
    std::erase_if(names, [&](const std::string& name) { return !origins.contains(name); });
    const auto need = [&](Id other) {
      if (!mapped[id] && !mapped[other]) waiting.push_back(other);
    };
    std::ranges::for_each(graph.children(id), need);
    for (const std::string& name : names) need(origins.at(name));
    if (waiting.size() > before) continue;
    waiting.pop_back();
    if (mapped[id]) continue;
    OPFORGE_ASSIGN_OR_RETURN(mapped[id], Rebuild(graph, id, mapped));
    for (const std::string& name : GeneratedAmong(names)) {
      const Id origin = origins.at(name);
      OPFORGE_ASSIGN_OR_RETURN(
          mapped[id], Declare(name, graph.node(origin).checked_type(), mapped[origin], mapped[id]));
    }
  }
  return std::move(mapped.back());
}

absl::Status CheckNamesAreBound(const Expr& expr) {
  if (!expr->has_dims_in_attrs()) return absl::OkStatus();
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(expr));
  const DimScopes scopes(graph);
  for (Id id = 0; id < graph.size(); ++id) {
    const DimNames names = scopes.Unbound(id);
    if (names.empty()) continue;
    const std::string& name = *names.begin();
    return AtSpan(
        TypeCheckError(graph.node(id).As<Call>()->op()->name(), ": its attrs use the size ", name,
                       IsGeneratedName(name)
                           ? ", which a call made that is not part of this program; bind that "
                             "call with a let whose variable has its type"
                           : ", which is in the type of no parameter or let around it"),
        graph.node(id).span());
  }
  return absl::OkStatus();
}

bool SpellsGeneratedNames(const Topology& graph) {
  for (Id id = 0; id < graph.size(); ++id) {
    const ExprNode& node = graph.node(id);
    if (const auto* call = node.As<Call>()) {
      if (!call->has_dims_in_attrs()) continue;
      DimNames names;
      CollectDimNames(call->attrs(), names);
      if (std::ranges::any_of(names, IsGeneratedName)) return true;
    } else if (const auto* function = node.As<Function>()) {
      if (HasOwnNames(function->ret_type())) return true;
    } else if (node.children().empty() && HasOwnNames(node.checked_type())) {
      return true;
    }
  }
  return false;
}

absl::StatusOr<Expr> WithSavedNames(const Expr& expr) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr declared, DeclareGeneratedNames(expr));
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(declared));
  DimNames fixed;
  for (Id id = 0; id < graph.size(); ++id) {
    if (graph.IsFreeVar(id)) CollectDimNames(graph.node(id).checked_type(), fixed);
  }
  Renumbering renumbering(std::move(fixed));
  std::vector<Expr> mapped(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    OPFORGE_ASSIGN_OR_RETURN(mapped[id], graph.IsFreeVar(id)
                                             ? Expr(&graph.node(id))
                                             : Respell(graph, id, mapped, renumbering));
  }
  return std::move(mapped.back());
}

absl::StatusOr<ScopedGraph> GraphWithSavedNames(const Expr& expr) {
  OPFORGE_ASSIGN_OR_RETURN(ScopedGraph graph, ScopedGraph::Make(expr));
  if (!SpellsGeneratedNames(graph)) return graph;
  OPFORGE_ASSIGN_OR_RETURN(const Expr saved, WithSavedNames(expr));
  return ScopedGraph::Make(saved);
}

}  // namespace opforge
