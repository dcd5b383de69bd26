#include "runtime/passes/regions.h"

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "opforge/core/cancel.h"
#include "opforge/ir/op.h"
#include "opforge/passes/dim_scopes.h"
#include "opforge/passes/partition.h"
#include "opforge/passes/scoped_pass.h"
#include "runtime/passes/clusters.h"

namespace opforge {
namespace {

using Id = Topology::Id;
using ScopeId = ScopedGraph::ScopeId;
constexpr Id kNone = ScopedGraph::kNone;

class RegionFinder {
 public:
  RegionFinder(const ScopedGraph& graph, const Effects& effects)
      : graph_(graph), effects_(effects), blocks_(graph), nodes_(graph.size()) {}

  absl::StatusOr<std::vector<Region>> Run(const CallFilter& is_supported) {
    NumberEpochs();
    OPFORGE_RETURN_IF_ERROR(Classify(is_supported));
    std::vector<ClusterEdge> edges;
    for (Id id = 0; id < graph_.size(); ++id) {
      ForEachOperand(id, [&](Id operand) {
        const bool joins =
            nodes_[operand].is_supported && nodes_[id].is_supported && AreNeighbours(operand, id);
        edges.push_back({operand, id, joins});
      });
    }
    const std::vector<Id> leaders = Cluster(graph_.size(), edges);
    OPFORGE_RETURN_IF_ERROR(CheckCancelled());

    std::vector<Region> regions;
    std::vector<Id> index(graph_.size(), kNone);
    for (Id id = 0; id < graph_.size(); ++id) {
      if (!nodes_[id].is_supported) continue;
      if (index[leaders[id]] == kNone) {
        index[leaders[id]] = static_cast<Id>(regions.size());
        regions.emplace_back();
      }
      regions[index[leaders[id]]].members.push_back(id);
    }
    std::vector<bool> leaves(graph_.size());
    ForEachLeaf(graph_.root(), [&](Id result) { leaves[result] = true; });
    for (const ClusterEdge& edge : edges) {
      if (leaders[edge.from] == leaders[edge.to]) continue;
      leaves[edge.from] = true;
      if (nodes_[edge.to].is_supported)
        regions[index[leaders[edge.to]]].inputs.push_back(edge.from);
    }
    for (Region& region : regions) {
      for (const Id member : region.members) {
        if (leaves[member]) region.outputs.push_back(member);
        AddCarriers(member, region.inputs);
      }
      // The inputs of a single call are in order already.
      if (region.members.size() > 1) {
        std::ranges::sort(region.inputs, {},
                          [&](Id id) { return std::pair(blocks_.first_below(id), ~id); });
      }
      absl::flat_hash_set<Id> seen;
      std::erase_if(region.inputs, [&](Id input) { return !seen.insert(input).second; });
    }
    return regions;
  }

 private:
  struct Node {
    bool is_supported = false;
    // The innermost scope whose variables it needs.
    ScopeId home = 0;
    uint32_t epoch = 0;
    bool runs_late = false;
  };

  // A region has its own copy of the constants and tuples that it uses, so they do not count.
  template <typename Visit>
  void ForEachLeaf(Id id, const Visit& visit) const {
    const ExprKind kind = graph_.node(id).kind();
    if (kind == ExprKind::kTuple) {
      for (const Id field : graph_.children(id)) ForEachLeaf(field, visit);
    } else if (kind != ExprKind::kConstant && kind != ExprKind::kOp) {
      visit(id);
    }
  }
  template <typename Visit>
  void ForEachOperand(Id id, const Visit& visit) const {
    if (graph_.node(id).kind() == ExprKind::kTuple) return;
    for (const Id child : graph_.children(id)) ForEachLeaf(child, visit);
  }

  absl::Status Classify(const CallFilter& is_supported) {
    std::vector<bool> is_in_region(graph_.num_scopes());
    for (ScopeId id = 1; id < graph_.num_scopes(); ++id) {
      const auto* function = graph_.node(graph_.scope(id).owner).As<Function>();
      is_in_region[id] = is_in_region[graph_.scope(id).parent] ||
                         (function != nullptr && function->GetAttribute(kRegionAttr) != nullptr);
    }
    for (Id id = 0; id < graph_.size(); ++id) {
      OPFORGE_RETURN_IF_ERROR(CheckCancelled());
      const ExprNode& expr = graph_.node(id);
      Node& node = nodes_[id];
      const ExprKind kind = expr.kind();
      if (kind == ExprKind::kCall || kind == ExprKind::kTupleGetItem) {
        // Of two scopes that both hold a node, the inner one has the higher id.
        node.home = blocks_.block_of(id);
        ForEachOperand(id,
                       [&](Id operand) { node.home = std::max(node.home, nodes_[operand].home); });
      } else if (kind != ExprKind::kGlobalVar && !graph_.IsFreeVar(id)) {
        node.home = graph_.scope_of(id);
      }
      if (kind == ExprKind::kTupleGetItem) {
        // An item that cannot join its call is taken outside, from the whole result.
        const Id tuple = graph_.children(id)[0];
        node.is_supported = nodes_[tuple].is_supported && AreNeighbours(tuple, id);
      }
      const auto* call = expr.As<Call>();
      if (call == nullptr || call->op() == nullptr || is_in_region[graph_.scope_of(id)]) continue;
      // Its region would have to take the function as a parameter, which no target can.
      const auto is_function = [](const Expr& arg) { return HoldsFunction(arg->checked_type()); };
      if (std::ranges::any_of(call->args(), is_function)) continue;
      OPFORGE_ASSIGN_OR_RETURN(node.is_supported, is_supported(*call));
      std::vector<Id> carriers;
      node.is_supported = node.is_supported && AddCarriers(id, carriers);
    }
    return absl::OkStatus();
  }

  // Adds, for each name in a call's attrs, a parameter that has it as a dim, so that a region can
  // be told its size. Returns false if there is none for some name.
  bool AddCarriers(Id id, std::vector<Id>& inputs) {
    const auto* call = graph_.node(id).As<Call>();
    DimNames names;
    if (call != nullptr) CollectDimNames(call->attrs(), names);
    if (names.empty()) return true;
    const Id function = blocks_.function_of(id);
    if (function == kNone) return false;
    const auto [entry, is_new] = carriers_.try_emplace(function);
    const absl::Span<const Id> children = graph_.children(function);
    for (const Id param : children.first(is_new ? children.size() - 1 : 0)) {
      const auto* tensor = graph_.node(param).checked_type()->As<TensorType>();
      for (const Dim& dim : tensor != nullptr ? tensor->shape() : std::span<const Dim>()) {
        if (dim.is_symbolic()) entry->second.try_emplace(dim.name(), param);
      }
    }
    return std::ranges::all_of(names, [&](const std::string& name) {
      const auto found = entry->second.find(name);
      if (found != entry->second.end()) inputs.push_back(found->second);
      return found != entry->second.end();
    });
  }

  // Whether it may run an effect that post-order has passed, in a branch that was not taken. Such a
  // node has an epoch to itself.
  bool RunsEffectLate(Id id) const {
    const absl::Span<const Id> children = graph_.children(id);
    for (size_t i = 0; i < children.size(); ++i) {
      const bool is_tuple = graph_.node(children[i]).kind() == ExprKind::kTuple;
      if (is_tuple && nodes_[children[i]].runs_late) return true;
      if (effects_.Runs(id, i) && !blocks_.IsFirstUse(id, i)) return true;
    }
    return false;
  }

  // Regrouping nodes keeps the order of two effects if the second needs the result of the first. A
  // new epoch begins after any other effect, and no region spans two.
  void NumberEpochs() {
    if (effects_.empty()) return;
    // For each node, the last effect among itself and what it is computed from, plus one.
    std::vector<Id> latest(graph_.size());
    std::vector<bool> ends_epoch(graph_.size());
    Id previous = kNone;
    for (Id id = 0; id < graph_.size(); ++id) {
      const ExprKind kind = graph_.node(id).kind();
      const bool is_lazy = kind == ExprKind::kIf || kind == ExprKind::kFunction;
      for (const Id child : graph_.children(id).first(is_lazy ? 0 : graph_.children(id).size())) {
        latest[id] = std::max(latest[id], latest[child]);
      }
      if (RunsEffectLate(id)) {
        nodes_[id].runs_late = ends_epoch[id] = ends_epoch[id - 1] = true;
        for (const Id child : graph_.children(id)) {
          if (const Id first = blocks_.first_below(child); first > 0) ends_epoch[first - 1] = true;
        }
      }
      if (!effects_.IsOwn(id) && !(is_lazy && effects_.Runs(id))) continue;
      if (previous != kNone && latest[id] != previous + 1) ends_epoch[previous] = true;
      previous = id;
      latest[id] = id + 1;
    }
    for (Id id = 1; id < graph_.size(); ++id) {
      nodes_[id].epoch = nodes_[id - 1].epoch + (ends_epoch[id - 1] ? 1 : 0);
    }
  }

  // Whether the two can be computed in one place.
  bool AreNeighbours(Id a, Id b) const {
    const auto key = [&](Id id) {
      return std::tuple(nodes_[id].home, nodes_[id].epoch, blocks_.block_of(id),
                        blocks_.first_block(id));
    };
    // What is first reached in a branch may never be needed, wherever else it is used.
    return key(a) == key(b) && blocks_.first_block(a) == blocks_.block_of(a);
  }

  const ScopedGraph& graph_;
  const Effects& effects_;
  Blocks blocks_;
  std::vector<Node> nodes_;
  absl::flat_hash_map<Id, absl::flat_hash_map<std::string, Id>> carriers_;
};

}  // namespace

absl::StatusOr<std::vector<Region>> FindRegions(const ScopedGraph& graph, const Effects& effects,
                                                const CallFilter& is_supported) {
  return RegionFinder(graph, effects).Run(is_supported);
}

}  // namespace opforge
