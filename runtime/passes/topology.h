// Topology: the distinct nodes of a graph, numbered in post-order.
//
//   const Topology graph(*function);
//   std::vector<int> depth(graph.size());
//   for (Topology::Id id = 0; id < graph.size(); ++id) {
//     for (Topology::Id child : graph.children(id)) depth[id] = std::max(depth[id], depth[child] +
//     1);
//   }
//
// A pass keeps its state in arrays indexed by id, with no recursion and no hash table of its own.
// The graph must outlive the Topology.

#ifndef OPFORGE_PASSES_TOPOLOGY_H_
#define OPFORGE_PASSES_TOPOLOGY_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "opforge/ir/expr.h"

namespace opforge {

class Topology {
 public:
  using Id = uint32_t;

  // Children come before their parents, from left to right. Ops and binding variables are nodes
  // too.
  explicit Topology(const ExprNode& root);
  // One numbering over several graphs, which may share nodes.
  // The nodes in `leaves` count as having no children, so nothing below them is visited.
  explicit Topology(absl::Span<const Expr> roots, absl::Span<const Expr> leaves = {});

  Id size() const { return static_cast<Id>(nodes_.size()); }
  Id root() const { return roots_.back(); }
  absl::Span<const Id> roots() const { return roots_; }
  const ExprNode& node(Id id) const { return *nodes_[id]; }

  // In the order of ExprNode::children.
  absl::Span<const Id> children(Id id) const {
    return {edges_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }

 private:
  std::vector<const ExprNode*> nodes_;
  std::vector<uint32_t> starts_;
  std::vector<Id> edges_;
  std::vector<Id> roots_;
};

// Node `id` over the entries of `mapped` for its children. It is an error if the work has been
// cancelled, so a pass that calls it can be stopped.
absl::StatusOr<Expr> Rebuild(const Topology& graph, Topology::Id id, absl::Span<const Expr> mapped);

}  // namespace opforge

#endif  // OPFORGE_PASSES_TOPOLOGY_H_
