#include "opforge/passes/scopes.h"

#include <utility>

#include "opforge/passes/rebind.h"

namespace opforge {

ScopedGraph::ScopedGraph(Expr expr)
    : Topology(*expr),
      expr_(std::move(expr)),
      scopes_(1),
      scope_of_(size(), kNone),
      binder_(size(), kNone) {}

absl::StatusOr<ScopedGraph> ScopedGraph::Make(const Expr& expr) {
  if (!expr) return WrongKindError("the expression is null");
  ScopedGraph graph(expr);
  if (graph.Place()) return graph;
  OPFORGE_ASSIGN_OR_RETURN(Expr copy, GiveEachBindingItsOwnVar(graph));
  graph = ScopedGraph(std::move(copy));
  if (graph.Place()) return graph;
  return absl::InternalError("the variables of a program could not be told apart");
}

ScopedGraph::ScopeId ScopedGraph::Open(ScopeId parent, Id owner, uint32_t child) {
  // Skew-binary jumps: two jumps of equal length merge into one.
  const Scope& up = scopes_[parent];
  const Scope& once = scopes_[up.jump];
  const bool merge = up.depth - once.depth == once.depth - scopes_[once.jump].depth;
  scopes_.push_back({parent, owner, child, up.depth + 1, merge ? once.jump : parent});
  return num_scopes() - 1;
}

ScopedGraph::ScopeId ScopedGraph::Ancestor(ScopeId id, uint32_t depth) const {
  while (scopes_[id].depth > depth) {
    id = scopes_[scopes_[id].jump].depth >= depth ? scopes_[id].jump : scopes_[id].parent;
  }
  return id;
}

ScopedGraph::ScopeId ScopedGraph::CommonScope(ScopeId a, ScopeId b) const {
  a = Ancestor(a, scopes_[b].depth);
  b = Ancestor(b, scopes_[a].depth);
  while (a != b) {
    const bool far = scopes_[a].jump != scopes_[b].jump;
    a = far ? scopes_[a].jump : scopes_[a].parent;
    b = far ? scopes_[b].jump : scopes_[b].parent;
  }
  return a;
}

bool ScopedGraph::Place() {
  scope_of_[root()] = 0;
  // Parents come first in this order, so a node's scope is final when its turn comes.
  for (Id id = size(); id-- > 0;) {
    const ExprNode& parent = node(id);
    const absl::Span<const Id> operands = children(id);
    const size_t num_bound = NumBoundVars(parent);
    for (uint32_t i = 0; i < operands.size(); ++i) {
      const Id child = operands[i];
      if (i < num_bound) {
        if (binder_[child] != kNone || scope_of_[child] != kNone) return false;
        binder_[child] = id;
        continue;
      }
      const bool opens = SeesBoundVars(parent, i) || (parent.kind() == ExprKind::kIf && i > 0);
      const ScopeId use = opens ? Open(scope_of_[id], id, i) : scope_of_[id];
      if (const Id owner = binder_[child]; owner != kNone) {
        if (scopes_[Ancestor(use, scopes_[scope_of_[owner]].depth + 1)].owner != owner)
          return false;
      }
      ScopeId& placed = scope_of_[child];
      if (binder_[child] == kNone) {
        placed = placed == kNone || placed == use ? use : CommonScope(placed, use);
      }
    }
    // A variable belongs to the scope of its binder's body, whether it is used there or not.
    for (size_t i = 0; i < num_bound; ++i) scope_of_[operands[i]] = num_scopes() - 1;
  }
  return true;
}

}  // namespace opforge
