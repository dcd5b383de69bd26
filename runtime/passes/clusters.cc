// Most of the work is done in linear time, by levels. The edges that it leaves are tried one by
// one, while the clusters are kept in order as Pearce and Kelly keep a graph that gains edges.

#include "runtime/passes/clusters.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "opforge/core/cancel.h"

namespace opforge {
namespace {

using Vertex = uint32_t;

class Clustering {
 public:
  explicit Clustering(Vertex size) : leaders_(size), clusters_(size) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  std::vector<Vertex> Run(absl::Span<const ClusterEdge> edges) && {
    JoinLevels(edges);
    std::vector<ClusterEdge> open;
    for (const ClusterEdge& edge : edges) {
      const Vertex from = Find(edge.from);
      const Vertex to = Find(edge.to);
      if (from == to) continue;
      clusters_[from].next[kForward].push_back(to);
      clusters_[to].next[kBackward].push_back(from);
      if (edge.joins) open.push_back({from, to, true});
    }
    Order();
    DropBypasses(open);
    // Joining two clusters can open the way for an edge that went around one of them.
    for (size_t before = SIZE_MAX; open.size() < before;) {
      before = open.size();
      std::ranges::stable_sort(open, {}, [&](const ClusterEdge& edge) {
        return std::pair(clusters_[Find(edge.to)].order, ~clusters_[Find(edge.from)].order);
      });
      std::pair<Vertex, Vertex> refused;
      std::erase_if(open, [&](const ClusterEdge& edge) {
        const std::pair ends(Find(edge.from), Find(edge.to));
        if (ends.first == ends.second) return true;
        // The caller asks about cancellation again, and drops the result.
        if (ends != refused && CheckCancelled().ok() && Join(ends.first, ends.second)) return true;
        refused = ends;
        return false;
      });
    }
    for (Vertex vertex = 0; vertex < leaders_.size(); ++vertex) leaders_[vertex] = Find(vertex);
    return std::move(leaders_);
  }

 private:
  static constexpr int kForward = 0;
  static constexpr int kBackward = 1;

  struct State {
    // Vertices of the clusters after it, and of those before it.
    std::vector<Vertex> next[2];
    uint32_t order = 0;
    // The last search that reached it, and from which side.
    uint64_t visit = 0;
  };

  // One side of the search for a path between two clusters.
  struct Search {
    std::vector<Vertex> found;
    size_t current = 0;
    size_t edge = 0;
  };

  Vertex Find(Vertex vertex) {
    while (leaders_[vertex] != vertex) vertex = leaders_[vertex] = leaders_[leaders_[vertex]];
    return vertex;
  }

  // A level counts the edges that do not join, on the path to a vertex that has most. No path
  // leaves a level and comes back.
  void JoinLevels(absl::Span<const ClusterEdge> edges) {
    std::vector<uint32_t> levels(leaders_.size());
    for (const ClusterEdge& edge : edges) {
      levels[edge.to] = std::max(levels[edge.to], levels[edge.from] + (edge.joins ? 0 : 1));
    }
    for (const ClusterEdge& edge : edges) {
      if (edge.joins && levels[edge.from] == levels[edge.to]) {
        const Vertex to = Find(edge.to);
        const Vertex from = Find(edge.from);
        leaders_[std::min(from, to)] = std::max(from, to);
      }
    }
  }

  // In post-order, which puts a cluster just before the first one that needs it.
  void Order() {
    uint32_t count = 0;
    std::vector<std::pair<Vertex, size_t>> path;
    for (auto start = static_cast<Vertex>(leaders_.size()); start-- > 0;) {
      if (leaders_[start] != start || std::exchange(clusters_[start].visit, 1) == 1) continue;
      for (path.emplace_back(start, 0); !path.empty();) {
        State& cluster = clusters_[path.back().first];
        if (path.back().second == cluster.next[kBackward].size()) {
          cluster.order = count++;
          path.pop_back();
        } else if (const Vertex before = cluster.next[kBackward][path.back().second++];
                   std::exchange(clusters_[before].visit, 1) != 1) {
          path.emplace_back(before, 0);
        }
      }
    }
  }

  // Drops edges that go around a cluster that nothing can join, as skip connections do. A search
  // would refuse each only after walking all that it skips. This looks along one path to each
  // cluster, that with most such barriers. Those paths make a forest, which answers at once.
  void DropBypasses(std::vector<ClusterEdge>& open) const {
    struct Branch {
      Vertex parent = 0;
      uint32_t barriers = 0;
      // It and those after it in the forest have `size` places from `place` on.
      uint32_t place = 0;
      uint32_t size = 1;
      uint32_t taken = 1;
      bool is_barrier = true;
    };
    if (open.empty()) return;
    // The last is the parent of those that have no other.
    const auto root = static_cast<Vertex>(leaders_.size());
    std::vector<Branch> forest(leaders_.size() + 1);
    for (const ClusterEdge& edge : open) {
      forest[edge.from].is_barrier = forest[edge.to].is_barrier = false;
    }
    std::vector<Vertex> sorted;
    for (Vertex vertex = 0; vertex < root; ++vertex) {
      if (leaders_[vertex] == vertex) sorted.push_back(vertex);
    }
    std::ranges::sort(sorted, {}, [&](Vertex vertex) { return clusters_[vertex].order; });
    for (const Vertex vertex : sorted) {
      const std::vector<Vertex>& before = clusters_[vertex].next[kBackward];
      const auto barriers = [&](Vertex other) { return forest[other].barriers; };
      Branch& branch = forest[vertex];
      branch.parent = before.empty() ? root : std::ranges::max(before, {}, barriers);
      branch.barriers = barriers(branch.parent) + (branch.is_barrier ? 1 : 0);
    }
    for (size_t i = sorted.size(); i-- > 0;) {
      forest[forest[sorted[i]].parent].size += forest[sorted[i]].size;
    }
    for (const Vertex vertex : sorted) {
      Branch& parent = forest[forest[vertex].parent];
      forest[vertex].place = parent.place + parent.taken;
      parent.taken += forest[vertex].size;
    }
    std::erase_if(open, [&](const ClusterEdge& edge) {
      const Branch& from = forest[edge.from];
      const Branch& to = forest[edge.to];
      return from.place < to.place && to.place < from.place + from.size &&
             from.barriers < to.barriers;
    });
  }

  // Follows one more edge. Returns false if that meets the other side.
  bool Step(int side, Search& search, Vertex from, Vertex to) {
    if (search.current == search.found.size()) return true;
    std::vector<Vertex>& edges = clusters_[search.found[search.current]].next[side];
    if (search.edge == edges.size()) {
      ++search.current;
      search.edge = 0;
      return true;
    }
    const Vertex next = Find(edges[search.edge]);
    if (next == search.found[search.current]) {
      edges[search.edge] = edges.back();
      edges.pop_back();
      return true;
    }
    ++search.edge;
    State& cluster = clusters_[next];
    const bool is_direct = search.current == 0 && (next == from || next == to);
    if (is_direct || cluster.visit == visit_ + side || cluster.order < clusters_[from].order ||
        cluster.order > clusters_[to].order) {
      return true;
    }
    if (cluster.visit == visit_ + (1 - side)) return false;
    cluster.visit = visit_ + side;
    search.found.push_back(next);
    return true;
  }

  // Merges the two unless a path leads from one to the other through a third.
  bool Join(Vertex from, Vertex to) {
    visit_ += 2;
    clusters_[from].visit = visit_ + kForward;
    clusters_[to].visit = visit_ + kBackward;
    Search after = {{from}};
    Search before = {{to}};
    const auto is_over = [](const Search& search) { return search.current == search.found.size(); };
    const auto is_empty = [&](const Search& search) {
      return is_over(search) && search.found.size() == 1;
    };
    // Both sides go in step, so a cluster with many edges costs no more than the other does.
    while (!is_empty(after) && !is_empty(before) && !(is_over(after) && is_over(before))) {
      if (!Step(kForward, after, from, to) || !Step(kBackward, before, from, to)) return false;
    }
    if (is_empty(before)) {
      clusters_[to].order = clusters_[from].order;
    } else if (!is_empty(after)) {
      Reorder(std::move(before.found), std::move(after.found));
    }
    for (const int side : {kForward, kBackward}) {
      std::vector<Vertex>& kept = clusters_[to].next[side];
      std::vector<Vertex> more = std::move(clusters_[from].next[side]);
      if (kept.size() < more.size()) kept.swap(more);
      kept.insert(kept.end(), more.begin(), more.end());
    }
    leaders_[from] = to;
    return true;
  }

  // Deals their places out again, so that all of `first` come before all of `second`.
  void Reorder(std::vector<Vertex> first, std::vector<Vertex> second) {
    const auto order_of = [&](Vertex vertex) { return clusters_[vertex].order; };
    std::ranges::sort(first, {}, order_of);
    std::ranges::sort(second, {}, order_of);
    first.insert(first.end(), second.begin(), second.end());
    std::vector<uint32_t> places(first.size());
    std::ranges::transform(first, places.begin(), order_of);
    std::ranges::sort(places);
    for (size_t i = 0; i < first.size(); ++i) clusters_[first[i]].order = places[i];
  }

  std::vector<Vertex> leaders_;
  std::vector<State> clusters_;
  uint64_t visit_ = 0;
};

}  // namespace

std::vector<uint32_t> Cluster(uint32_t size, absl::Span<const ClusterEdge> edges) {
  return Clustering(size).Run(edges);
}

}  // namespace opforge
