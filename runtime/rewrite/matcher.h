// Matcher: finds the patterns of an Index in a Graph.
//
// A call of another form of an op, or of an op with a body, is matched through a view: what its
// upgrade, downgrade or body builds, which is added to the graph as dead nodes.

#ifndef OPFORGE_REWRITE_MATCHER_H_
#define OPFORGE_REWRITE_MATCHER_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "runtime/rewrite/graph.h"
#include "runtime/rewrite/index.h"

namespace opforge::rewrite {

// What each part of a pattern has matched.
struct Match {
  const Rule* rule = nullptr;
  // kNoNode for an input that is left out.
  std::vector<Id> values;
  // For a call: the same node, or else the one in its view that has the pattern's op.
  std::vector<Id> calls;
};

// The reason why the attempt that came furthest has failed.
struct Refusal {
  int progress = -1;
  std::string reason;
};

class Matcher {
 public:
  Matcher(Graph& graph, const Index& index) : graph_(graph), index_(index) {}

  // The searches that may succeed at a node, in order.
  Index::Candidates CandidatesAt(Id id);

  // Whether the node calls the op at which the search starts.
  bool StartsAt(const Search& search, Id id);

  // Gives each way of matching at `id` to `accept`, until that returns true. Returns whether it
  // did. `refusal` may be null.
  bool Find(const Search& search, Id id, absl::FunctionRef<bool(const Match&)> accept,
            Refusal* refusal);

  // Drops the views of a node that has been rebuilt.
  void Forget(Id id) { views_.erase(id); }

 private:
  static constexpr int32_t kBodyView = 0;

  // The view of a call at a version of its set, or through its body. kNoNode if there is none.
  Id View(Id id, int32_t version);
  // The newest forms of the op that a node calls, and of those that it is seen to call in views.
  absl::InlinedVector<std::pair<const Op*, Id>, 2> CallsAt(Id id);

  bool Solve();
  bool Climb();
  bool Bind(Part part, Id id);
  bool BindCall(Part part, Id id);
  bool BindChildren(Part part, Id id, bool swapped);
  bool HasFields(Part part, const Call& call);
  bool IsConstant(Part part, Id id);
  bool IsWhole();
  bool Refuse(Part part, absl::FunctionRef<std::string()> reason);

  Graph& graph_;
  const Index& index_;
  absl::flat_hash_map<Id, absl::InlinedVector<std::pair<int32_t, Id>, 1>> views_;

  // The state of one search.
  const Search* search_ = nullptr;
  const absl::FunctionRef<bool(const Match&)>* accept_ = nullptr;
  Refusal* refusal_ = nullptr;
  Match match_;
  std::vector<bool> is_bound_;
  int num_bound_ = 0;
  size_t num_climbed_ = 0;
  std::vector<std::pair<Part, Id>> goals_;
};

}  // namespace opforge::rewrite

#endif  // OPFORGE_REWRITE_MATCHER_H_
