// Replacing variables, named dims and type parameters in a graph, without capture.

#ifndef OPFORGE_PASSES_RESPELL_H_
#define OPFORGE_PASSES_RESPELL_H_

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/ir/unify.h"
#include "opforge/passes/scopes.h"

namespace opforge {

// What becomes of the types and attrs that a node spells.
class Respelling {
 public:
  virtual absl::StatusOr<Type> Of(const Type& type) = 0;
  virtual absl::StatusOr<Attrs> Of(const Attrs& attrs) = 0;

 protected:
  ~Respelling() = default;
};

// Node `id` over the entries of `mapped` for its children, with its own types and attrs changed.
absl::StatusOr<Expr> Respell(const Topology& graph, Topology::Id id, absl::Span<const Expr> mapped,
                             Respelling& respelling);

struct Replacements {
  // For free variables.
  absl::flat_hash_map<const ExprNode*, Expr> vars = {};
  TypeBindings names = {};
  // Whether the graph is a function whose parameters' names are among `names`, not hidden by it.
  bool enters_root = false;
  // Whether `names` also apply to the types of free variables.
  bool changes_free_vars = false;
};

// A nested function keeps the names that its parameters bind, and renames one that would capture a
// name of a replacement.
absl::StatusOr<Expr> Replace(const ScopedGraph& graph, const Replacements& replacements);

}  // namespace opforge

#endif  // OPFORGE_PASSES_RESPELL_H_
