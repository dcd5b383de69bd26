// Grouping the vertices of an acyclic graph so that the graph of the groups is acyclic too.

#ifndef OPFORGE_PASSES_CLUSTERS_H_
#define OPFORGE_PASSES_CLUSTERS_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace opforge {

struct ClusterEdge {
  uint32_t from;
  uint32_t to;
  // Whether its ends should be in one cluster.
  bool joins;
};

// For each of `size` vertices, a vertex that stands for its cluster. Each edge goes from a lower
// vertex to a higher one, and they are sorted by `to`. Clusters are connected by edges that join,
// and any such edge that is left between two of them would close a cycle.
std::vector<uint32_t> Cluster(uint32_t size, absl::Span<const ClusterEdge> edges);

}  // namespace opforge

#endif  // OPFORGE_PASSES_CLUSTERS_H_
