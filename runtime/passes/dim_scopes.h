// Where the names of dims are bound.
//
// A function's parameters bind the names in their types, and the declared type of a let binds those
// that are first seen there. The names of a free variable's type count as bound. Attrs may use any
// name that is bound around their call.
//
// A generated name belongs to the call that made it, and a rebuilt call makes another. So where
// attrs use one, a let is put around their call, which declares the name and keeps it meaningful:
//
//   let %size: int32[_d7, None] = argwhere(%x);  ones(shape=[_d7])

#ifndef OPFORGE_PASSES_DIM_SCOPES_H_
#define OPFORGE_PASSES_DIM_SCOPES_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/type_dims.h"
#include "opforge/ir/expr.h"
#include "opforge/passes/scopes.h"

namespace opforge {

// Adds the names in the `dim` fields of `attrs`, which may be null.
void CollectDimNames(const Attrs& attrs, DimNames& names);

// Adds the names that the node itself spells: in a variable's type, a call's attrs, or a function's
// declared result.
void CollectWrittenNames(const ExprNode& node, DimNames& names);

class DimScopes {
 public:
  // `graph` must outlive this.
  explicit DimScopes(const ScopedGraph& graph);

  // The names in the attrs of node `id` that nothing binds there.
  DimNames Unbound(Topology::Id id) const;

 private:
  bool IsBound(const std::string& name, ScopedGraph::ScopeId scope) const;

  const ScopedGraph& graph_;
  // The scopes within scope `s` are those whose `first_` is from first_[s] up to end_[s].
  std::vector<uint32_t> first_;
  std::vector<uint32_t> end_;
  // For each name, the first_ and end_ of the outermost scopes that bind it.
  std::map<std::string, std::map<uint32_t, uint32_t>> bound_;
  // For each name that is not generated, the first let that declares it.
  std::map<std::string, Topology::Id> declared_;
};

// Puts in the lets that generated names in attrs need. Returns `expr` itself if there are none.
absl::StatusOr<Expr> DeclareGeneratedNames(const Expr& expr);

// Fails if attrs use a name that nothing binds.
absl::Status CheckNamesAreBound(const Expr& expr);

// Whether WithSavedNames may change the graph.
bool SpellsGeneratedNames(const Topology& graph);
// The program as it is saved and compared: the generated names that it spells are declared, and
// numbered in the order in which they appear. Those of free variables stay.
absl::StatusOr<Expr> WithSavedNames(const Expr& expr);
absl::StatusOr<ScopedGraph> GraphWithSavedNames(const Expr& expr);

}  // namespace opforge

#endif  // OPFORGE_PASSES_DIM_SCOPES_H_
