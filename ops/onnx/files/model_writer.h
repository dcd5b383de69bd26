// ModelWriter: writes a module as an ONNX file, and holds what its graphs share meanwhile: the
// versions that they import, and the local functions that they call.

#ifndef OPFORGE_OPS_ONNX_FILES_MODEL_WRITER_H_
#define OPFORGE_OPS_ONNX_FILES_MODEL_WRITER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "opforge/files/onnx.h"
#include "opforge/files/output_file.h"
#include "opforge/ir/module.h"
#include "ops/onnx/files/model_reader.h"
#include "ops/onnx/files/tensor_writer.h"
#include "ops/onnx/files/type_writer.h"
#include "ops/onnx/files/wire.h"

namespace opforge::onnx {

class ModelWriter {
 public:
  static absl::Status Write(const Object& program, const OnnxSaveOptions& options,
                            OutputFile& file);

  // The rest is for GraphWriter.

  Arena& arena() { return arena_; }
  TensorWriter& tensors() { return tensors_; }
  TypeWriter& types() { return types_; }
  int64_t opset() const { return module_.versions().find(kSetName)->second; }
  bool subgraphs_have_initializers() const;
  // Whether the model was read at an earlier opset, in which all that is kept as bytes remains.
  bool is_upgraded() const { return is_upgraded_; }

  // The messages point into the names and the elements of `expr`.
  void Keep(Expr expr) { kept_.push_back(std::move(expr)); }

  // Notes that a node of `domain` is written. A version of 0 is the one that the module has.
  void Import(std::string_view domain, int64_t version);

  // Each finishes what `node` says about its op.

  // For a call of an op. If its body is all ONNX, the model gets that as a local function.
  absl::Status UseOp(const Call& call, onnx_NodeProto* node);
  // For a call of a function of the module, or of one that is written out and captures nothing.
  absl::Status UseFunction(const ExprNode& callee, onnx_NodeProto* node);
  // For a node that is kept as `bytes`.
  absl::Status UseVerbatim(std::string_view bytes, onnx_NodeProto* node);

 private:
  explicit ModelWriter(Module module);

  absl::Status WriteModel(const OnnxSaveOptions& options, OutputFile& file);
  void WriteImports();
  absl::Status ListInitializersAsInputs(onnx_GraphProto* graph);

  // In function_writer.cc.

  bool IsAsRead(const std::string& name);
  // Adds the model's own local function of this id, if it has one, and those that it calls.
  void KeepOriginal(const std::string& id);
  // Adds `function` under the domain and the name of `node`, unless an equal one is there. One that
  // differs from another of that name gets an overload, or else a new name.
  absl::Status AddFunction(const Ref<Function>& function, bool overload, onnx_NodeProto* node);

  Module module_;
  Arena arena_;
  TensorWriter tensors_;
  TypeWriter types_;
  std::vector<Expr> kept_;
  onnx_ModelProto* model_ = nullptr;
  int64_t ir_version_ = 0;
  bool is_upgraded_ = false;
  std::map<std::string_view, int64_t> imports_;

  std::map<std::string, const onnx_FunctionProto*> originals_;
  std::optional<ModelReader> reader_;
  absl::flat_hash_map<std::string, bool> is_as_read_;
  // What has been added: the functions in order, their ids, and a calling node for each content.
  std::vector<onnx_FunctionProto*> functions_;
  absl::flat_hash_set<std::string> function_ids_;
  absl::flat_hash_map<std::string, const onnx_FunctionProto*> by_content_;
  absl::flat_hash_map<const ExprNode*, const onnx_NodeProto*> callers_;
  int function_depth_ = 0;
};

// The function that computes `call` from its arguments with ONNX's ops alone, or null.
Ref<Function> OnnxBodyOf(const Call& call);

}  // namespace opforge::onnx

#endif  // OPFORGE_OPS_ONNX_FILES_MODEL_WRITER_H_
