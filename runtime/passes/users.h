// Users: for each node of a graph, the nodes that use it.
//
//   const Topology graph(*function);
//   const Users users(graph);
//   if (users.of(id).size() == 1) ...

#ifndef OPFORGE_PASSES_USERS_H_
#define OPFORGE_PASSES_USERS_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "opforge/passes/topology.h"

namespace opforge {

class Users {
 public:
  using Id = Topology::Id;

  explicit Users(const Topology& graph);

  // Each once, in post-order. The users of an op are its calls. Binding a variable is no use of it.
  absl::Span<const Id> of(Id id) const {
    return {users_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<Id> users_;
};

}  // namespace opforge

#endif  // OPFORGE_PASSES_USERS_H_
