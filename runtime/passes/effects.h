// Effects: what a pass must know in order to keep each effect, and their order.
//
// ExprNode::has_effects is set on all that follows from a call with effects, and misses calls of
// functions by name. This tells where effects really happen:
//
//   %0 = draw();  add(%0, shape_of(%0))
//
// The first operand of `add` runs the draw, and cannot be dropped. That of `shape_of` only reads
// it.

#ifndef OPFORGE_PASSES_EFFECTS_H_
#define OPFORGE_PASSES_EFFECTS_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "opforge/ir/expr.h"
#include "opforge/ir/module.h"
#include "opforge/passes/blocks.h"

namespace opforge {

// Whether this very call of an op has effects, whatever its operands have.
bool OpHasEffects(const Call& call);

bool HoldsFunction(const Type& type);

// The functions of a module that have effects, or call one that has.
using FunctionNames = std::set<std::string, std::less<>>;
FunctionNames FunctionsWithEffects(const Module& module);

class Effects {
 public:
  using Id = Topology::Id;

  // The graph must be typed, and outlive it. `globals` is null outside a module, where any function
  // that is not at hand may have effects.
  Effects(const ScopedGraph& graph, const FunctionNames* globals);

  // Whether there are none at all.
  bool empty() const { return nodes_.empty(); }

  // Whether the node is a call with effects of its own, or of a function that may have them.
  bool IsOwn(Id id) const { return !empty() && nodes_[id].is_own; }
  // Whether it is such a call, or holds one anywhere below it.
  bool Holds(Id id) const { return !empty() && nodes_[id].holds; }

  // Whether computing this operand of `user` may run an effect. If not, that use can be dropped.
  bool Runs(Id user, size_t index) const;
  // The same for all its operands, and the node itself.
  bool Runs(Id id) const { return !empty() && nodes_[id].runs; }

  // Whether a function in the node captures a value with effects. Such a value is computed once,
  // where the function is made, but only as long as something outside the function uses it too.
  bool Captures(Id id) const { return !empty() && nodes_[id].captures; }
  // Whether the node holds a use of such a value from outside the function.
  bool Anchors(Id id) const { return !empty() && nodes_[id].anchors; }

 private:
  struct Node {
    bool holds = false;
    bool is_own = false;
    bool runs = false;
    bool captures = false;
    bool anchors = false;
  };

  const ScopedGraph& graph_;
  std::optional<Blocks> blocks_;
  std::vector<Node> nodes_;
};

// `value`, after each of `first` has been computed by a let whose variable is not used.
absl::StatusOr<Expr> After(absl::Span<const Expr> first, Expr value);

}  // namespace opforge

#endif  // OPFORGE_PASSES_EFFECTS_H_
