// Blocks: the parts of a program that run as a whole.
//
// A block is the outermost scope, the body of a Function or a branch of an If, and goes by the id
// of that scope. A Let opens a scope but no block, since its body always runs. Evaluation reaches
// the nodes of a block in post-order, and computes a shared node where it first reaches it.

#ifndef OPFORGE_PASSES_BLOCKS_H_
#define OPFORGE_PASSES_BLOCKS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "opforge/passes/scopes.h"

namespace opforge {

class Blocks {
 public:
  using Id = Topology::Id;
  using ScopeId = ScopedGraph::ScopeId;

  // The graph must outlive it.
  explicit Blocks(const ScopedGraph& graph);

  // The innermost block that holds every use of the node.
  ScopeId block_of(Id id) const { return blocks_[graph_.scope_of(id)]; }
  // The block of its first use, in which it is sure to be computed.
  ScopeId first_block(Id id) const { return places_[id].block; }
  // The innermost Function that holds every use of the node, or ScopedGraph::kNone.
  Id function_of(Id id) const { return functions_[graph_.scope_of(id)]; }

  // The block that is the body of a Function.
  ScopeId opened_by(Id function) const { return places_[function].opened; }

  // The nodes that are first reached through `id` have the ids from this one up to `id`.
  Id first_below(Id id) const { return places_[id].first_below; }

  // Whether this operand of `user` is the first use of that node.
  bool IsFirstUse(Id user, size_t index) const;
  // Whether the operand is sure to have its value already, wherever `user` is computed.
  bool IsComputedBefore(Id user, size_t index) const;

 private:
  struct Place {
    Id first_user = ScopedGraph::kNone;
    uint32_t index = 0;
    Id first_below = 0;
    ScopeId block = 0;
    // The block that the node opens. For an If, the next one is its second branch.
    ScopeId opened = 0;
  };

  // The block of an operand, if `user` is computed in the block `outer`.
  ScopeId BlockOfOperand(Id user, size_t index, ScopeId outer) const;

  const ScopedGraph& graph_;
  // By scope.
  std::vector<ScopeId> blocks_;
  std::vector<Id> functions_;
  // By node.
  std::vector<Place> places_;
};

}  // namespace opforge

#endif  // OPFORGE_PASSES_BLOCKS_H_
