// Reducer: finds what can stand for a node of a Graph without any rewrite. That is a constant if
// its value is known, or else another node that has the same operands or the same known elements.
//
// It builds no call, and reads a node's operands from the graph. So it can go over a whole program
// before anything is rebuilt, and what it removes is never checked again.

#ifndef OPFORGE_REWRITE_REDUCER_H_
#define OPFORGE_REWRITE_REDUCER_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "opforge/eval/datum.h"
#include "opforge/ir/op.h"
#include "opforge/passes/blocks.h"
#include "opforge/passes/effects.h"
#include "runtime/rewrite/graph.h"

namespace opforge::rewrite {

// The bytes by which folding may still make the constants of a program grow.
class Allowance {
 public:
  explicit Allowance(int64_t constant_bytes);

  bool Covers(int64_t growth) const;
  void Spend(int64_t growth) { left_ -= growth; }

 private:
  int64_t left_;
};

class Reducer {
 public:
  // `graph` was made from `program`, and ranks its nodes by depth.
  Reducer(Graph& graph, const ScopedGraph& program, const opforge::Effects& effects,
          Allowance& allowance);

  // What to replace a live node by, or kNoNode. Of two equal nodes the one of lower rank stays.
  absl::StatusOr<Id> Reduce(Id id);

 private:
  // What two nodes must have in common to be merged.
  struct Key {
    enum class By : uint8_t { kOperands, kElements };

    friend bool operator==(const Key& a, const Key& b) { return a.Equals(b); }
    template <typename H>
    friend H AbslHashValue(H state, const Key& key) {
      return H::combine(std::move(state), key.hash, key.operands, key.block);
    }
    bool Equals(const Key& other) const;

    By by;
    // The graph keeps it alive.
    const ExprNode* node;
    uint64_t hash;
    ScopedGraph::ScopeId block = 0;
    Ids operands = {};
  };

  Id MergeConstant(Id id);
  Id MergeByOperands(Id id);
  Id MergeByElements(Id id);
  Id Merge(Id id, Key key);
  bool IsAtHand(Id id);
  Id Unwrap(Id id);
  absl::StatusOr<Id> Compute(Id id, const Call& call);
  std::optional<Datum> ConstantAt(Id id, int64_t& freed_bytes, bool is_freed);
  Id AddConstant(const Tensor& data, const Ref<Span>& span, Id near);
  bool UndoesQuantization(Id id, const Call& call);
  bool MayDropOperands(Id id) const;

  Graph& graph_;
  const ScopedGraph& program_;
  const opforge::Effects& effects_;
  Allowance& allowance_;
  const GenericOpMap dequantizes_;
  // Only for a program that has more than one.
  std::optional<Blocks> blocks_;
  std::vector<ScopedGraph::ScopeId> block_of_scope_;
  absl::flat_hash_map<Key, Id> seen_;
};

}  // namespace opforge::rewrite

#endif  // OPFORGE_REWRITE_REDUCER_H_
