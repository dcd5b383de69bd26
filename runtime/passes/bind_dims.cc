// BindDims, from substitute.h.

#include <deque>

#include "absl/strings/str_join.h"
#include "opforge/core/literals.h"
#include "opforge/core/reflection.h"
#include "opforge/ir/unify.h"
#include "opforge/passes/scopes.h"
#include "opforge/passes/substitute.h"

namespace opforge {
namespace {

using Id = Topology::Id;

// Calls `visit` on the symbolic dims of `attrs`.
void ForEachSymbolicDim(const Attrs& attrs, absl::FunctionRef<void(const Dim&)> visit) {
  if (!attrs) return;
  ForEachDim(StructOf(attrs.type()), const_cast<void*>(attrs.data()), [&](Dim& dim) {
    if (dim.is_symbolic()) visit(dim);
  });
}

absl::Status CheckBindings(const Topology& graph, const DimBindings& bindings) {
  DimNames names;
  for (Id id = 0; id < graph.size(); ++id) {
    const ExprNode& node = graph.node(id);
    if (const auto* call = node.As<Call>()) {
      ForEachSymbolicDim(call->attrs(), [&](const Dim& dim) { dims::CollectNames(dim, names); });
    } else if (const auto* function = node.As<Function>()) {
      CollectDimNames(function->ret_type(), names);
    } else if (node.kind() == ExprKind::kVar) {
      CollectDimNames(node.checked_type(), names);
    }
  }
  for (const auto& [name, dim] : bindings) {
    if (!names.contains(name)) {
      return absl::NotFoundError(absl::StrCat("no dim is named ", StringLiteral(name), " (there ",
                                              names.empty() ? "are no names" : "is ",
                                              absl::StrJoin(names, ", "), ")"));
    }
    if (dims::Less(dim, 0) == Truth::kTrue) return ValueError(name, " cannot be ", dim);
  }
  return absl::OkStatus();
}

// The bindings that hold in each scope, and inside each function.
class ScopedBindings {
 public:
  ScopedBindings(const ScopedGraph& graph, const DimBindings& bindings)
      : graph_(graph),
        distinct_{{bindings}},
        by_scope_(graph.num_scopes(), &distinct_.front()),
        inside_(graph.size()) {
    for (ScopedGraph::ScopeId id = 1; id < graph.num_scopes(); ++id) {
      const ScopedGraph::Scope& scope = graph.scope(id);
      by_scope_[id] = by_scope_[scope.parent];
      const auto* function = graph.node(scope.owner).As<Function>();
      if (function == nullptr) continue;
      if (scope.owner != graph.root()) {
        DimNames own;
        for (const Expr& param : function->params()) CollectDimNames(param->checked_type(), own);
        TypeBindings& inner = distinct_.emplace_back(*by_scope_[id]);
        for (const std::string& name : own) inner.dims.erase(name);
        by_scope_[id] = &inner;
      }
      inside_[scope.owner] = by_scope_[id];
    }
  }

  const TypeBindings& At(Id id) const {
    return inside_[id] != nullptr ? *inside_[id] : *by_scope_[graph_.scope_of(id)];
  }

 private:
  const ScopedGraph& graph_;
  std::deque<TypeBindings> distinct_;
  std::vector<const TypeBindings*> by_scope_;
  std::vector<const TypeBindings*> inside_;
};

absl::StatusOr<Expr> BindNode(const Topology& graph, Id id, absl::Span<const Expr> mapped,
                              const TypeBindings& bindings) {
  const ExprNode& node = graph.node(id);
  std::vector<Expr> children;
  for (const Id child : graph.children(id)) children.push_back(mapped[child]);
  if (const auto* var = node.As<Var>()) {
    OPFORGE_ASSIGN_OR_RETURN(Type type, SubstituteType(var->checked_type(), bindings));
    if (!TypesEqual(type, var->checked_type())) return Var::Make(var->name(), type, var->span());
  } else if (const auto* call = node.As<Call>()) {
    OPFORGE_ASSIGN_OR_RETURN(Attrs attrs, BindDims(call->attrs(), bindings.dims));
    if (attrs != call->attrs()) {
      return Call::Make(children[0], absl::MakeSpan(children).subspan(1), attrs, call->span());
    }
  } else if (const auto* function = node.As<Function>()) {
    FunctionOptions options = function->options();
    OPFORGE_ASSIGN_OR_RETURN(options.ret_type, SubstituteType(options.ret_type, bindings));
    return Function::Make({children.data(), children.size() - 1}, children.back(), options);
  }
  return node.WithChildren(children);
}

}  // namespace

absl::StatusOr<Attrs> BindDims(const Attrs& attrs, const DimBindings& bindings) {
  bool symbolic = false;
  ForEachSymbolicDim(attrs, [&](const Dim&) { symbolic = true; });
  if (!symbolic) return attrs;
  AttrsBuilder builder(attrs);
  absl::Status status;
  for (size_t i = 0; i < attrs.type().fields.size(); ++i) {
    ForEachDim(*attrs.type().fields[i].type, builder.Mutable(i), [&](Dim& dim) {
      const absl::StatusOr<Dim> bound = dims::Substitute(dim, bindings);
      status.Update(bound.status());
      if (bound.ok()) dim = *bound;
    });
  }
  if (!status.ok()) return status;
  return std::move(builder).Finish();
}

absl::StatusOr<Expr> BindDims(const Expr& expr, const DimBindings& bindings) {
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(expr));
  OPFORGE_RETURN_IF_ERROR(CheckBindings(graph, bindings));
  const ScopedBindings scoped(graph, bindings);
  std::vector<Expr> mapped(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    OPFORGE_ASSIGN_OR_RETURN(mapped[id], BindNode(graph, id, mapped, scoped.At(id)));
  }
  return std::move(mapped.back());
}

absl::StatusOr<Module> BindDims(const Module& module, const DimBindings& bindings) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr entry, module.Get("main"));
  OPFORGE_ASSIGN_OR_RETURN(const Expr bound, BindDims(entry, bindings));
  return module.With("main", Ref<Function>(bound->As<Function>()));
}

}  // namespace opforge
