// Which nodes of a graph belong together, for Partition.

#ifndef OPFORGE_PASSES_REGIONS_H_
#define OPFORGE_PASSES_REGIONS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "opforge/passes/blocks.h"
#include "opforge/passes/effects.h"
#include "opforge/passes/traversal.h"

namespace opforge {

struct Region {
  // Its calls, and the items that are taken from their results, in post-order.
  std::vector<Topology::Id> members;
  // The nodes outside it that they use, other than constants, in the order in which they are
  // needed.
  std::vector<Topology::Id> inputs = {};
  std::vector<Topology::Id> outputs = {};
};

// In the order of their first members.
absl::StatusOr<std::vector<Region>> FindRegions(const ScopedGraph& graph, const Effects& effects,
                                                const CallFilter& is_supported);

}  // namespace opforge

#endif  // OPFORGE_PASSES_REGIONS_H_
