#include "opforge/passes/users.h"

#include <numeric>
#include <utility>

#include "opforge/passes/rebind.h"

namespace opforge {
namespace {

using Id = Topology::Id;

// Calls `visit(user, used)` once for each such pair, from the last user to the first.
template <typename Visit>
void ForEachUse(const Topology& graph, const Visit& visit) {
  // Node 0 has no children, so 0 can stand for no user.
  std::vector<Id> last_user(graph.size());
  for (Id id = graph.size(); id-- > 0;) {
    if (graph.children(id).empty()) continue;
    for (const Id used : graph.children(id).subspan(NumBoundVars(graph.node(id)))) {
      if (std::exchange(last_user[used], id) != id) visit(id, used);
    }
  }
}

}  // namespace

Users::Users(const Topology& graph) : starts_(graph.size() + 1) {
  ForEachUse(graph, [&](Id /*user*/, Id used) { ++starts_[used]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  users_.resize(starts_.back());
  ForEachUse(graph, [&](Id user, Id used) { users_[--starts_[used]] = user; });
}

}  // namespace opforge
