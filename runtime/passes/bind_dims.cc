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

// A named dim is a size, so it must not turn into a code.
absl::StatusOr<Dim> BindField(const Field& field, const Dim& dim, const DimBindings& bindings) {
  OPFORGE_ASSIGN_OR_RETURN(Dim bound, dims::Substitute(dim, bindings));
  if (field.bounds == nullptr || field.bounds->zero_code == 0 || !dim.is_symbolic() ||
      !bound.is_number() || bound.number() > 0) {
    return bound;
  }
  if (bound.number() == 0) return field.bounds->zero_code;
  return ValueError(field.name, ": the size ", dim, " cannot be ", bound);
}

}  // namespace

absl::StatusOr<Attrs> BindDims(const Attrs& attrs, const DimBindings& bindings) {
  if (!attrs.has_named_dims()) return attrs;
  AttrsBuilder builder(attrs);
  absl::Status status;
  // The builder holds a copy, which is its to change.
  void* data = static_cast<char*>(builder.Mutable(0)) - attrs.type().fields[0].offset;
  ForEachDim(attrs.type(), data, [&](const Field& field, Dim& dim) {
    const absl::StatusOr<Dim> bound = BindField(field, dim, bindings);
    status.Update(bound.status());
    if (bound.ok()) dim = *bound;
  });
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
