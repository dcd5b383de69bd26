// Where the nodes of a graph lie among its lets, functions and branches.
//
// A node may be shared between scopes, and one Var may be bound in several places, as when two
// functions are built over the same `x`. ScopedGraph removes the second difficulty and answers the
// first, for the passes that care about scope.
//
//   OPFORGE_ASSIGN_OR_RETURN(ScopedGraph graph, ScopedGraph::Make(function));
//   graph.scope(graph.scope_of(id)).owner;

#ifndef OPFORGE_PASSES_SCOPES_H_
#define OPFORGE_PASSES_SCOPES_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/passes/topology.h"

namespace opforge {

class ScopedGraph : public Topology {
 public:
  using ScopeId = uint32_t;
  static constexpr Id kNone = UINT32_MAX;

  // Scope 0 is the outermost. Each other one is the body of a Let or a Function, a branch of an If,
  // or the value of a Let if that is a Function. A scope's id is above its parent's.
  struct Scope {
    ScopeId parent = 0;
    // The node that opens it, and which of that node's children it is. kNone for scope 0.
    Id owner = kNone;
    uint32_t child = 0;
    uint32_t depth = 0;
    // An ancestor, chosen so that any ancestor is reached in a logarithmic number of steps.
    ScopeId jump = 0;
  };

  // If `expr` binds a Var twice, or also uses it outside its scope, the graph is that of a copy
  // with the same meaning in which each binding has a Var of its own, under the same name.
  static absl::StatusOr<ScopedGraph> Make(const Expr& expr);

  // The expression that the ids refer to: the one given, or its copy.
  const Expr& expr() const { return expr_; }

  // The innermost scope that holds every use of the node; for a bound Var, its binder's body.
  ScopeId scope_of(Id id) const { return scope_of_[id]; }
  const Scope& scope(ScopeId id) const { return scopes_[id]; }
  ScopeId num_scopes() const { return static_cast<ScopeId>(scopes_.size()); }
  // Whether `inner` is `outer`, or lies in it.
  bool Encloses(ScopeId outer, ScopeId inner) const {
    return Ancestor(inner, scopes_[outer].depth) == outer;
  }

  // The Let or Function that binds a Var, or kNone if it is free or no Var.
  Id binder(Id var) const { return binder_[var]; }
  bool IsFreeVar(Id id) const { return node(id).kind() == ExprKind::kVar && binder_[id] == kNone; }
  // The value of the Let that binds a Var, or kNone if there is no such Let.
  Id value_of(Id var) const {
    const Id let = binder_[var];
    return let != kNone && node(let).kind() == ExprKind::kLet ? children(let)[1] : kNone;
  }

 private:
  explicit ScopedGraph(Expr expr);

  ScopeId Open(ScopeId parent, Id owner, uint32_t child);
  ScopeId Ancestor(ScopeId id, uint32_t depth) const;
  ScopeId CommonScope(ScopeId a, ScopeId b) const;
  // Fills in the scopes, and returns whether each Var is bound at most once and used only there.
  bool Place();

  Expr expr_;
  std::vector<Scope> scopes_;
  std::vector<ScopeId> scope_of_;
  std::vector<Id> binder_;
};

}  // namespace opforge

#endif  // OPFORGE_PASSES_SCOPES_H_
