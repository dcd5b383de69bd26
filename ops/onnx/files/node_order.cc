#include "ops/onnx/files/node_order.h"

#include <cstdint>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "opforge/core/literals.h"

namespace opforge::onnx {
namespace {

std::vector<std::string_view> NeededNames(const onnx_NodeProto* node) {
  std::vector<std::string_view> names = CapturedNames(SubgraphsOf(node));
  for (const upb_StringView input : All(node, onnx_NodeProto_input)) names.push_back(View(input));
  return names;
}

}  // namespace

std::vector<const onnx_GraphProto*> SubgraphsOf(const onnx_NodeProto* node) {
  std::vector<const onnx_GraphProto*> graphs;
  for (const auto* attribute : All(node, onnx_NodeProto_attribute)) {
    if (const onnx_GraphProto* graph = onnx_AttributeProto_g(attribute)) graphs.push_back(graph);
    for (const auto* graph : All(attribute, onnx_AttributeProto_graphs)) graphs.push_back(graph);
  }
  return graphs;
}

std::vector<std::string_view> CapturedNames(std::span<const onnx_GraphProto* const> graphs) {
  std::vector<std::string_view> captured;
  absl::flat_hash_set<std::string_view> listed;
  for (const onnx_GraphProto* graph : graphs) {
    absl::flat_hash_set<std::string_view> own = {""};
    for (const auto* input : All(graph, onnx_GraphProto_input)) {
      own.insert(View(onnx_ValueInfoProto_name(input)));
    }
    for (const auto* tensor : All(graph, onnx_GraphProto_initializer)) {
      own.insert(View(onnx_TensorProto_name(tensor)));
    }
    for (const auto* sparse : All(graph, onnx_GraphProto_sparse_initializer)) {
      if (const auto* values = onnx_SparseTensorProto_values(sparse)) {
        own.insert(View(onnx_TensorProto_name(values)));
      }
    }
    for (const auto* node : All(graph, onnx_GraphProto_node)) {
      for (const upb_StringView output : All(node, onnx_NodeProto_output)) own.insert(View(output));
    }
    const auto use = [&](std::string_view name) {
      if (!own.contains(name) && listed.insert(name).second) captured.push_back(name);
    };
    for (const auto* node : All(graph, onnx_GraphProto_node)) {
      for (const std::string_view name : NeededNames(node)) use(name);
    }
    for (const auto* output : All(graph, onnx_GraphProto_output)) {
      use(View(onnx_ValueInfoProto_name(output)));
    }
  }
  return captured;
}

absl::StatusOr<std::vector<const onnx_NodeProto*>> SortNodes(Nodes nodes) {
  absl::flat_hash_map<std::string_view, size_t> producers;
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const upb_StringView output : All(nodes[i], onnx_NodeProto_output)) {
      if (output.size != 0) producers.emplace(View(output), i);
    }
  }
  enum class State : uint8_t { kWaiting, kOpen, kPlaced };
  std::vector<State> states(nodes.size());
  std::vector<const onnx_NodeProto*> sorted;
  // Each open node, with the names that it has yet to look for.
  std::vector<std::pair<size_t, std::vector<std::string_view>>> stack;
  const auto open = [&](size_t index) {
    if (states[index] != State::kWaiting) return;
    states[index] = State::kOpen;
    stack.emplace_back(index, NeededNames(nodes[index]));
  };
  for (size_t first = 0; first < nodes.size(); ++first) {
    for (open(first); !stack.empty();) {
      auto& [index, names] = stack.back();
      if (names.empty()) {
        states[index] = State::kPlaced;
        sorted.push_back(nodes[index]);
        stack.pop_back();
        continue;
      }
      const auto producer = producers.find(names.back());
      names.pop_back();
      if (producer == producers.end()) continue;
      if (states[producer->second] == State::kOpen) {
        return ValueError("the value ", StringLiteral(producer->first), " depends on itself");
      }
      open(producer->second);
    }
  }
  return sorted;
}

}  // namespace opforge::onnx
