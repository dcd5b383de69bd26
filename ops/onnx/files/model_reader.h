// ModelReader: what the graphs and local functions of one ONNX file share while they are read.

#ifndef OPFORGE_OPS_ONNX_FILES_MODEL_READER_H_
#define OPFORGE_OPS_ONNX_FILES_MODEL_READER_H_

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "opforge/ir/module.h"
#include "opforge/ir/op.h"
#include "ops/onnx/files/tensor_reader.h"
#include "ops/onnx/files/type_reader.h"
#include "ops/onnx/files/wire.h"

namespace opforge::onnx {

using Attributes = std::vector<const onnx_AttributeProto*>;

// What the nodes of the main graph, or of one call of a local function, are read against.
struct Namespace {
  // The version of each domain.
  absl::flat_hash_map<std::string_view, int64_t> opsets;
  // The values of the function's attributes.
  absl::flat_hash_map<std::string_view, const onnx_AttributeProto*> attributes = {};
  InputSizes sizes = {};
  // The ops found so far, by domain and type. Null for one that no loaded set has.
  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, const Op*> ops = {};
};

// Tells apart the local functions of a model, and the nodes that call them.
std::string FunctionId(const onnx_FunctionProto* function);
std::string FunctionId(const onnx_NodeProto* node);

class ModelReader {
 public:
  // `size` is that of the file, which bounds the work that reading it may take.
  ModelReader(const onnx_ModelProto* model, size_t size, TensorReader tensors, Arena& arena);

  absl::StatusOr<Module> Read(std::span<const std::string> opaque);

  // Whether the function `name` of `module` is just what reading its local function would give.
  bool ReadsAs(const Module& module, const std::string& name);

  // The rest is for GraphReader.

  Arena& arena() { return arena_; }
  TensorReader& tensors() { return tensors_; }
  int64_t ir_version() const { return onnx_ModelProto_ir_version(model_); }
  const Ref<Span>& span() const { return span_; }

  // Counts a node against the limit on how often loops and functions may be read again.
  absl::Status Spend();

  // The op that a loaded set has for the node, or null.
  absl::StatusOr<const Op*> FindOp(const onnx_NodeProto* node, Namespace& names);
  const onnx_FunctionProto* FindFunction(const onnx_NodeProto* node) const;

  // A local function has no types, so the module gets one function for each kind of call. `call`
  // has only the node's op and attributes.
  absl::StatusOr<Expr> Instance(const onnx_NodeProto* call, absl::Span<const Expr> args);

 private:
  absl::StatusOr<Ref<Function>> Instantiate(const onnx_NodeProto* call,
                                            std::span<const Type> types);
  absl::StatusOr<Attrs> Remainder();

  const onnx_ModelProto* model_;
  int64_t nodes_left_;
  TensorReader tensors_;
  Arena& arena_;
  Ref<Span> span_ = Span::Make(nullptr, 0, 0);
  Module::SetVersions versions_;

  std::map<std::string, const onnx_FunctionProto*> local_functions_;
  // The local functions that were called, or that an op of a loaded set stands in for.
  absl::flat_hash_set<std::string> used_;
  absl::flat_hash_set<std::string> being_read_;
  absl::flat_hash_map<std::string, Expr> instances_;
  Module::Functions functions_;
};

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_MODEL_READER_H_
