// Which values the nodes of an ONNX graph need, and an order in which they can be built.

#ifndef OPFORGE_OPS_ONNX_FILES_NODE_ORDER_H_
#define OPFORGE_OPS_ONNX_FILES_NODE_ORDER_H_

#include <span>
#include <string_view>
#include <vector>

#include "ops/onnx/files/wire.h"

namespace opforge::onnx {

using Nodes = std::span<const onnx_NodeProto* const>;

// The subgraphs in the attributes of `node`.
std::vector<const onnx_GraphProto*> SubgraphsOf(const onnx_NodeProto* node);

// The names that `graphs` use without defining them, each once.
std::vector<std::string_view> CapturedNames(std::span<const onnx_GraphProto* const> graphs);

// The nodes, each after those whose outputs it uses. Sorted nodes keep their order.
absl::StatusOr<std::vector<const onnx_NodeProto*>> SortNodes(Nodes nodes);

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_NODE_ORDER_H_
