// Ports: a function seen as ONNX sees it, as graphs of nodes that are joined by single values.
//
// Tuples, their items and lets make no node. They only say which values go where.

#ifndef OPFORGE_OPS_ONNX_FILES_PORTS_H_
#define OPFORGE_OPS_ONNX_FILES_PORTS_H_

#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "opforge/passes/scopes.h"

namespace opforge::onnx {

// One value of an ONNX graph.
struct Port {
  // The node or the parameter that gives it.
  Topology::Id source;
  // Null if it is not known.
  Type type;
  // The name that its label asks for, and the one that it got.
  std::string_view wanted = {};
  std::string_view name = {};
  // Whether its label says that the file gave it no name, which is right while nothing uses it.
  bool is_nameless = false;
  bool is_used = false;
};

class Ports {
 public:
  using Id = Topology::Id;
  // A function's body or a branch of an If: that node, and which of its children this is.
  using GraphId = std::pair<Id, uint32_t>;

  // `graph` must outlive the result.
  static absl::StatusOr<Ports> Make(const ScopedGraph& graph);

  // The values of a node, with tuples flattened. Null is one that is left out.
  std::span<Port* const> of(Id id) const { return ports_[Resolve(id)]; }

  // What a let, or the variable of one, stands for. Any other node stands for itself.
  Id Resolve(Id id) const;

  // The calls, branches and constants of a graph, each after those that it uses.
  std::span<const Id> nodes(GraphId graph) const;
  GraphId graph_of(Id id) const { return graphs_[graph_->scope_of(id)]; }

 private:
  using List = absl::InlinedVector<Port*, 2>;

  explicit Ports(const ScopedGraph& graph) : graph_(&graph) {}

  absl::Status Add(Id id);
  void AddResults(Id id, const Type& type);
  void AddLabel(Id id);
  void AddItem(Id id);
  void Use(Id id);

  const ScopedGraph* graph_;
  std::deque<Port> storage_;
  std::vector<List> ports_;
  mutable std::vector<Id> resolved_;
  std::vector<GraphId> graphs_;
  absl::flat_hash_map<GraphId, std::vector<Id>> nodes_;
};

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_PORTS_H_
