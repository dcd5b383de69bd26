#include "opforge/passes/topology.h"

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "opforge/core/cancel.h"

namespace opforge {

Topology::Topology(const ExprNode& root) : Topology({Expr(&root)}) {}

Topology::Topology(absl::Span<const Expr> roots, absl::Span<const Expr> leaves) {
  // Growing from nothing would take most of the time for a small graph, such as that of a body.
  constexpr size_t kFew = 16;
  nodes_.reserve(kFew);
  for (std::vector<Id>* ids : {&starts_, &edges_, &roots_}) ids->reserve(kFew);
  starts_.push_back(0);
  struct Visit {
    const ExprNode* node;
    uint32_t next_child;
    uint32_t num_children;
    bool shared;
  };
  // A node with one reference can only be reached once, so most need no entry here.
  absl::flat_hash_map<const ExprNode*, Id> seen;
  absl::flat_hash_set<const ExprNode*> ends;
  for (const Expr& leaf : leaves) ends.insert(leaf.get());
  absl::InlinedVector<Visit, kFew> path;
  // The ids of the finished children of the nodes on the path, and below them of the roots.
  std::vector<Id>& finished = roots_;
  const auto enter = [&](const ExprNode* node) {
    const bool shared = !node->IsUnique();
    if (const auto found = shared ? seen.find(node) : seen.end(); found != seen.end()) {
      finished.push_back(found->second);
    } else {
      const bool is_leaf = !ends.empty() && ends.contains(node);
      path.push_back(
          {node, 0, is_leaf ? 0 : static_cast<uint32_t>(node->children().size()), shared});
    }
  };
  for (const Expr& root : roots) {
    enter(root.get());
    while (!path.empty()) {
      Visit& visit = path.back();
      const absl::Span<const Expr> children = visit.node->children().first(visit.num_children);
      if (visit.next_child < children.size()) {
        enter(children[visit.next_child++].get());
        continue;
      }
      const auto first = finished.end() - static_cast<ptrdiff_t>(children.size());
      edges_.insert(edges_.end(), first, finished.end());
      finished.erase(first, finished.end());
      finished.push_back(size());
      if (visit.shared) seen.emplace(visit.node, size());
      starts_.push_back(static_cast<uint32_t>(edges_.size()));
      nodes_.push_back(visit.node);
      path.pop_back();
    }
  }
}

absl::StatusOr<Expr> Rebuild(const Topology& graph, Topology::Id id,
                             absl::Span<const Expr> mapped) {
  OPFORGE_RETURN_IF_ERROR(CheckCancelled());
  if (graph.children(id).empty()) return Expr(&graph.node(id));
  absl::InlinedVector<Expr, 8> children;
  for (const Topology::Id child : graph.children(id)) children.push_back(mapped[child]);
  return graph.node(id).WithChildren(children);
}

}  // namespace opforge
