// Effects: tells whether a replacement keeps the order of a program's effects.
//
// Effects happen in post-order, so each node stands for the sequence of those at and below it. That
// sequence is summed up as a History. Most programs with effects have them in a chain, each
// depending on the last, and then any replacement that reaches the last keeps them all in order.

#ifndef OPFORGE_REWRITE_EFFECTS_H_
#define OPFORGE_REWRITE_EFFECTS_H_

#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "runtime/rewrite/graph.h"

namespace opforge::rewrite {

class Effects {
 public:
  // The effects that a part of the graph has or depends on.
  struct Region {
    // The nodes below it that have effects at or below them, in post-order.
    Ids inputs;
    // Its own nodes that have effects themselves.
    Ids own;
  };

  // `globals_have_effects` says that a function of the module has some.
  Effects(Graph& graph, bool globals_have_effects)
      : graph_(graph), globals_have_effects_(globals_have_effects) {}

  // Of the nodes that `inside` accepts, from `root` down.
  Region Survey(Id root, absl::FunctionRef<bool(Id)> inside);

  // Whether evaluating either list of nodes, in order, has the same effects in the same order.
  bool InSameOrder(const Ids& a, const Ids& b);

  // Says that `to` has just the effects of `from`, whose place it takes.
  void Inherit(Id from, Id to);

 private:
  // The first `length` steps of a chain. Chain 0 is that of no effects.
  struct History {
    friend bool operator==(History a, History b) = default;

    uint32_t chain = 0;
    uint32_t length = 0;
  };

  History HistoryOf(Id id);
  History NewChain();
  bool HasOwnEffects(Id id) const;
  absl::InlinedVector<History, 4> Steps(const Ids& nodes);

  Graph& graph_;
  bool globals_have_effects_;
  // By node, for those that have been asked for and all before them.
  std::vector<History> histories_;
  std::vector<uint32_t> chain_lengths_ = {0};
};

}  // namespace opforge::rewrite

#endif  // OPFORGE_REWRITE_EFFECTS_H_
