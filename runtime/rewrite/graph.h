// Graph: a program as nodes that know their users, and can be replaced in constant time.
//
// Expressions are immutable, so replacing one would mean rebuilding all that follows it. Here a
// replaced node only points to its successor, and expressions are rebuilt when they are needed. So
// a node's `expr` always has the right kind, op and meaning, but its children may be out of date.
// The true ones are those that `child` gives.

#ifndef OPFORGE_REWRITE_GRAPH_H_
#define OPFORGE_REWRITE_GRAPH_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "opforge/ir/expr.h"
#include "opforge/passes/scopes.h"

namespace opforge::rewrite {

using Id = uint32_t;
inline constexpr Id kNoNode = UINT32_MAX;
using Ids = absl::InlinedVector<Id, 4>;

class Graph {
 public:
  struct Node {
    Expr expr;
    // Those of `expr`, but for the op of a call.
    Ids children;
    // May hold nodes that no longer use it.
    absl::InlinedVector<Id, 2> users;
    // The edges from live nodes. A node without any is dead, and is nobody's user.
    uint32_t uses = 0;
    Id successor = kNoNode;
    // Never below that of a child.
    uint32_t rank = 0;
    ScopedGraph::ScopeId scope = 0;
  };

  // Ids are first given in post-order.
  explicit Graph(const ScopedGraph& program);

  // Ranks the nodes by their distance from the leaves, and returns them in that order. It must come
  // before any change.
  std::vector<Id> RankByDepth();
  // Says that every replacement has the value of what it replaces. If a more exact type then makes
  // a node invalid, as in a branch that is never taken, Refresh hides that type from it.
  void set_keeps_old_types() { keeps_old_types_ = true; }

  Id size() const { return static_cast<Id>(nodes_.size()); }
  const Node& operator[](Id id) const { return nodes_[id]; }
  bool IsLive(Id id) const { return nodes_[id].uses > 0; }

  // The node that has taken the place of `id`, or else itself.
  Id Current(Id id);
  Id child(Id id, size_t index) {
    Id& edge = nodes_[id].children[index];
    return edge = Current(edge);
  }
  size_t num_children(Id id) const { return nodes_[id].children.size(); }
  // The live ones. One that uses it twice may come twice.
  absl::Span<const Id> users(Id id);
  // The same one at a time, for a search that may end early. kNoNode is the end.
  Id user(Id id, size_t index);

  // The current node for an expression that the graph has seen, or kNoNode.
  Id Find(const ExprNode& expr);
  // Adds what is new in `expr`, in post-order, as dead nodes in the place of `near`.
  Id Import(const Expr& expr, Id near);

  // Rebuilds the node's expression over those of its children. Returns whether it changed.
  absl::StatusOr<bool> Refresh(Id id);

  // Gives the users of `from` to `to`, which must not depend on it. `on_release` is told of each
  // node that loses a use and lives on.
  void Replace(Id from, Id to, absl::FunctionRef<void(Id)> on_release);

  // Whether `id` is one of `targets`, or depends on one.
  bool Reaches(Id id, absl::Span<const Id> targets);

  // The whole program as it is now.
  absl::StatusOr<Expr> Finish();

 private:
  Id Add(const Expr& expr, Ids children, uint32_t rank, ScopedGraph::ScopeId scope);
  void Revive(Id id);
  void RaiseUsers(Id id);

  std::deque<Node> nodes_;
  Id root_ = kNoNode;
  bool keeps_old_types_ = false;
  // Every expression that a node has had, since other expressions may still hold it.
  absl::flat_hash_map<const ExprNode*, Id> ids_;
  std::vector<Expr> retired_;
};

// The children of an expression that are nodes of a Graph: all but the op of a call.
inline absl::Span<const Expr> OperandsOf(const ExprNode& expr) {
  const absl::Span<const Expr> all = expr.children();
  return !all.empty() && all[0]->kind() == ExprKind::kOp ? all.subspan(1) : all;
}

// The op that an expression calls, or null.
const Op* OpOf(const ExprNode& expr);

// Whether both are one node, equal constants, or the same item or tuple of such values. kNoNode is
// the same only as itself.
bool IsSameValue(Graph& graph, Id a, Id b);

// What a message calls the node.
std::string Describe(const Graph& graph, Id id);

}  // namespace opforge::rewrite

#endif  // OPFORGE_REWRITE_GRAPH_H_
