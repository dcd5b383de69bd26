// GraphReader: turns one ONNX graph, or the body of one local function, into a Function.
//
// A value is the expression that computes it, so most of a graph needs no variable. Lets wrap the
// result for what an expression alone cannot say: a type that only the file declares, a value that
// a subgraph captures, the order of effects, and nodes that nothing uses.

#ifndef OPFORGE_OPS_ONNX_FILES_GRAPH_READER_H_
#define OPFORGE_OPS_ONNX_FILES_GRAPH_READER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "opforge/ir/expr.h"
#include "ops/onnx/files/model_reader.h"
#include "ops/onnx/files/node_order.h"

namespace opforge::onnx {

// Each reader is used once.
class GraphReader {
 public:
  // `outer` is the reader of the enclosing graph, or null.
  GraphReader(ModelReader& model, Namespace& names, GraphReader* outer)
      : model_(model), names_(names), outer_(outer) {}

  absl::StatusOr<Ref<Function>> ReadMain(const onnx_GraphProto* graph,
                                         std::span<const std::string> opaque);
  // `entries` become the function's attributes.
  absl::StatusOr<Ref<Function>> ReadFunction(const onnx_FunctionProto* function,
                                             std::span<const Type> types, Value::Map entries);

 private:
  static constexpr uint32_t kNoNode = UINT32_MAX;

  struct Named {
    Expr expr;
    // Its place in `unused_`.
    uint32_t node = kNoNode;
    // What subgraphs use in its place.
    Expr captured = nullptr;
  };
  struct Declared {
    const onnx_ValueInfoProto* info;
    bool is_output;
  };
  using Args = std::vector<Expr>;

  // In graph_reader.cc: values and whole graphs.

  // Its result is always a tuple. A null type stands for the one that the graph declares.
  absl::StatusOr<Ref<Function>> ReadSubgraph(const onnx_GraphProto* graph,
                                             std::span<const Type> types);
  absl::StatusOr<Ref<Function>> ReadBody(const onnx_GraphProto* graph, Value::Map entries);
  absl::Status ReadInitializers(const onnx_GraphProto* graph, Value::Map* defaults);
  absl::Status ReadNodes(Nodes nodes);
  absl::StatusOr<Ref<Function>> Finish(std::span<const std::string_view> outputs,
                                       Value::Map entries);
  absl::Status AddParam(std::string_view name, Type type);
  absl::Status Define(std::string_view name, Expr expr, uint32_t node);
  // Gives the results of `made` these names.
  absl::Status DefineResults(const Expr& made, std::span<const upb_StringView> names);
  bool IsDefined(std::string_view name) const;
  absl::StatusOr<Expr> Use(std::string_view name, bool from_subgraph = false);
  absl::StatusOr<Type> DeclaredType(std::string_view name) const;
  Ref<Var> Bind(std::string_view name, Type type, Expr value);

  // In node_reader.cc: single nodes.

  absl::StatusOr<Expr> ReadNode(const onnx_NodeProto* node);
  absl::StatusOr<Expr> ReadConstant(const Attributes& attributes, Label& label, Value::Map& notes);
  absl::StatusOr<Expr> ReadCall(const Op& op, const onnx_NodeProto* node,
                                const Attributes& attributes, Args args, const Ref<Span>& span);
  // `core` has only the node's op and attributes.
  absl::StatusOr<Expr> ReadForeign(const onnx_NodeProto* core, Args args,
                                   std::optional<std::vector<Type>> types, const Ref<Span>& span);

  // In subgraph_reader.cc: the functions that If, Loop, Scan and SequenceMap are given.

  // Fills in the `function` inputs among `args`. `graphs` has the subgraph of each, in its place.
  absl::Status ReadSubgraphs(const Op& op, const Attrs& attrs,
                             std::span<const onnx_GraphProto* const> graphs, Args& args);
  absl::Status ReadBranches(std::span<const onnx_GraphProto* const> graphs, Args& args);
  // `count` parameters, from `first_param` on, take the results from `first_result` on next time.
  absl::StatusOr<Ref<Function>> ReadLoopBody(const onnx_GraphProto* graph, std::vector<Type> types,
                                             size_t first_param, size_t first_result, size_t count);

  ModelReader& model_;
  Namespace& names_;
  GraphReader* outer_;

  std::vector<Expr> params_;
  absl::flat_hash_map<std::string_view, Named> values_;
  absl::flat_hash_map<std::string_view, Declared> declared_;
  // Each node and initializer, until something uses it.
  std::vector<Expr> unused_;
  std::vector<std::pair<Ref<Var>, Expr>> lets_;
  // What subgraphs use directly, and must still be computed here.
  std::vector<Expr> pinned_;
};

// The remainder of a tensor, if it says anything.
absl::Status KeepTensorRemainder(const onnx_TensorProto* tensor, Arena& arena, Value::Map& notes);

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_GRAPH_READER_H_
