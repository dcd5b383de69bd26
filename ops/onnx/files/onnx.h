// ONNX files. Linking the ONNX op set also makes Load and Save of "opforge/files/files.h" know
// them.
//
//   OPFORGE_ASSIGN_OR_RETURN(Module model, LoadOnnx("model.onnx"));
//   OPFORGE_RETURN_IF_ERROR(SaveOnnx(model, "typed.onnx"));
//
// Loading checks every node, and saving writes every type that is known.

#ifndef OPFORGE_OPS_ONNX_FILES_ONNX_H_
#define OPFORGE_OPS_ONNX_FILES_ONNX_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/files/object.h"
#include "opforge/ir/module.h"

namespace opforge {

struct OnnxLoadOptions {
  // Whether external data is mapped into memory. Otherwise it is copied.
  bool mmap = true;
  // Dims of the inputs, as the file spells them, that are names although they read as expressions.
  std::vector<std::string> opaque = {};
};

// The graph becomes the function `main`.
absl::StatusOr<Module> LoadOnnx(const std::filesystem::path& path,
                                const OnnxLoadOptions& options = {});
// For a model that has no external data.
absl::StatusOr<Module> FromOnnx(std::string_view bytes, const OnnxLoadOptions& options = {});

struct OnnxSaveOptions {
  // Whether large tensors go in a file beside the model. By default they do if the model had such a
  // file when it was loaded, or would pass 2 GB without one.
  std::optional<bool> external_data = {};
  // The least opset to write. By default it is the model's own, or the least that its calls need.
  std::optional<int64_t> opset = {};
};

// `program` is a module with a `main`, a function, or an expression over free variables.
absl::Status SaveOnnx(const Object& program, const std::filesystem::path& path,
                      const OnnxSaveOptions& options = {});

}  // namespace opforge

#endif  // OPFORGE_OPS_ONNX_FILES_ONNX_H_
