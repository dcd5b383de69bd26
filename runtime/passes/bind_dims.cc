// BindDims, from substitute.h.

#include "absl/strings/str_join.h"
#include "opforge/core/literals.h"
#include "opforge/core/reflection.h"
#include "opforge/ir/unify.h"
#include "opforge/passes/dim_scopes.h"
#include "opforge/passes/substitute.h"
#include "runtime/passes/respell.h"

namespace opforge {
namespace {

using Id = Topology::Id;

absl::Status CheckBindings(const Topology& graph, const DimBindings& bindings) {
  DimNames names;
  for (Id id = 0; id < graph.size(); ++id) CollectWrittenNames(graph.node(id), names);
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

}  // namespace

absl::StatusOr<Attrs> BindDims(const Attrs& attrs, const DimBindings& bindings) {
  if (!attrs.has_named_dims()) return attrs;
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
  OPFORGE_ASSIGN_OR_RETURN(const Expr declared, DeclareGeneratedNames(expr));
  OPFORGE_ASSIGN_OR_RETURN(const ScopedGraph graph, ScopedGraph::Make(declared));
  OPFORGE_RETURN_IF_ERROR(CheckBindings(graph, bindings));
  return Replace(graph, {.names = {bindings}, .enters_root = true, .changes_free_vars = true});
}

absl::StatusOr<Module> BindDims(const Module& module, const DimBindings& bindings) {
  OPFORGE_ASSIGN_OR_RETURN(const Expr entry, module.Get("main"));
  OPFORGE_ASSIGN_OR_RETURN(const Expr bound, BindDims(entry, bindings));
  return module.With("main", Ref<Function>(bound->As<Function>()));
}

}  // namespace opforge
