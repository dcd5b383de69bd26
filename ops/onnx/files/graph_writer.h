// GraphWriter: writes one function, and the functions that its calls are given, as ONNX graphs.

#ifndef OPFORGE_OPS_ONNX_FILES_GRAPH_WRITER_H_
#define OPFORGE_OPS_ONNX_FILES_GRAPH_WRITER_H_

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "ops/onnx/files/model_writer.h"
#include "ops/onnx/files/ports.h"

namespace opforge::onnx {

class GraphWriter {
 public:
  enum class Role : uint8_t {
    kMain,
    kSubgraph,
    // The body of a local function, which has no initializers and no types.
    kFunction,
  };

  static absl::StatusOr<onnx_GraphProto*> Write(const Ref<Function>& function, Role role,
                                                ModelWriter& model);

 private:
  using Id = Topology::Id;

  // One graph while it is written.
  struct Target {
    onnx_GraphProto* proto;
    Role role;
    // The names that it has taken, which later graphs beside it may take again.
    std::vector<std::string_view> names = {};
    absl::flat_hash_set<std::string_view> node_names = {};
    // What the file said about values, by their names.
    absl::flat_hash_map<std::string_view, onnx_ValueInfoProto*> declared = {};
    absl::flat_hash_set<std::string_view> outputs = {};
  };

  GraphWriter(const ScopedGraph& graph, Ports ports, ModelWriter& model, bool has_types)
      : graph_(graph),
        ports_(std::move(ports)),
        model_(model),
        arena_(model.arena()),
        has_types_(has_types) {}

  // In graph_writer.cc: graphs, and the names and types of their values.

  absl::StatusOr<onnx_GraphProto*> WriteGraph(Ports::GraphId id, Role role);
  absl::Status WriteInputs(Id function, Target& target);
  // Gives each output its name, and returns those that must be copied to get it.
  std::vector<std::pair<Port*, std::string_view>> WriteOutputs(Ports::GraphId id, Target& target);
  // Takes `wanted` or, if that is empty or taken, a name made from it.
  std::string_view Claim(std::string_view wanted, Target& target);
  void Describe(const Port& port, bool is_initializer, Target& target);

  // In node_writer.cc: single nodes.

  absl::Status WriteNode(Id id, Target& target);
  absl::Status WriteConstant(Id id, Target& target);
  absl::StatusOr<onnx_NodeProto*> StartNode(Id id, Target& target);
  absl::Status WriteOpCall(Id id, onnx_NodeProto* node);
  absl::Status WriteForeignCall(Id id, onnx_NodeProto* node, Target& target);
  absl::Status RestoreCaptures(Id id, Target& target);
  absl::Status WriteSubgraph(Ports::GraphId id, std::string_view name, onnx_NodeProto* node);
  absl::Status AddInput(Id id, bool may_be_several, onnx_NodeProto* node);
  absl::Status WriteCopy(const Port& from, std::string_view to, Target& target);

  const ScopedGraph& graph_;
  Ports ports_;
  ModelWriter& model_;
  Arena& arena_;
  bool has_types_;
  absl::flat_hash_set<std::string_view> taken_;
  int64_t next_suffix_ = 0;
  int depth_ = 0;
};

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_GRAPH_WRITER_H_
