// Facts: conditions that are known to hold, and what follows from them.
//
//   Facts facts = *Facts().With({Comparison::AtMost(seq, 512)});
//   facts.Simplify(*dims::Min(seq, 512));  // seq
//   facts.Less(seq, 1000);                 // Truth::kTrue
//
// A Facts is immutable and cheap to copy. It holds a bounded number of conditions and forgets the
// oldest, so its answers are always right, but may be undecided where more could be proved.

#ifndef OPFORGE_CORE_FACTS_H_
#define OPFORGE_CORE_FACTS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "opforge/core/condition.h"
#include "opforge/core/dim.h"
#include "opforge/core/ref.h"

namespace opforge {

class Facts {
 public:
  // Knows only that sizes are not negative.
  Facts() = default;

  bool empty() const { return !node_; }

  // These facts and `condition`, or nullopt if they contradict each other. An equation between two
  // names keeps the left one.
  std::optional<Facts> With(const Condition& condition) const;
  // What the call of With that made these facts added, simplified. With returns the facts
  // themselves if it adds nothing.
  std::span<const Condition> added() const;

  // What is known where both are.
  static Facts Both(const Facts& a, const Facts& b);

  // A dim that is equal to `dim` wherever the facts hold, and as short as they can make it.
  Dim Simplify(const Dim& dim) const;

  Truth Equal(const Dim& a, const Dim& b) const;
  Truth Less(const Dim& a, const Dim& b) const;

  struct Broadcasting {
    // Empty if the two certainly do not broadcast.
    std::optional<Dim> dim;
    // What they need in order to, beyond these facts.
    std::vector<Condition> conditions = {};
  };
  Broadcasting Broadcast(const Dim& a, const Dim& b) const;

  // Both are by identity.
  uint64_t Hash() const { return reinterpret_cast<uintptr_t>(node_.get()); }
  friend bool operator==(const Facts& a, const Facts& b) { return a.node_ == b.node_; }

 private:
  friend class FactSet;
  struct Node : RefCounted {
    static void Destroy(const Node* node);
  };

  Ref<Node> node_;
};

// The same conditions in their shortest form: each once, and none that the others imply.
std::vector<Condition> SimplifyConditions(std::span<const Condition> conditions);

}  // namespace opforge

#endif  // OPFORGE_CORE_FACTS_H_
