#include "opforge/files/onnx.h"

#include <utility>

#include "opforge/files/files.h"
#include "opforge/files/formats.h"
#include "ops/onnx/files/model_reader.h"
#include "ops/onnx/files/model_writer.h"

namespace opforge {
namespace onnx {
namespace {

// The format has no magic number. Writers start with ir_version or, failing that, another of the
// model's fields, whose tags no text starts with.
bool IsModel(std::string_view contents) {
  constexpr std::string_view kTags = "\x08\x12\x1a\x3a";
  return contents.size() > 1 && kTags.find(contents[0]) != std::string_view::npos;
}

// Null if the option is not given.
template <typename T>
absl::StatusOr<const T*> Option(const Value::Map& extra, const char* name, const char* kind) {
  const auto found = extra.find(name);
  if (found == extra.end() || found->second.is_none()) return nullptr;
  if (const T* value = found->second.As<T>()) return value;
  return WrongKindError(name, " must be ", kind, ", not ", found->second.ToString());
}

absl::StatusOr<Object> ReadModel(const FileContents& file) {
  OPFORGE_RETURN_IF_ERROR(CheckOptions(file.options.extra, {"opaque"}));
  OPFORGE_ASSIGN_OR_RETURN(const Value::List* dims,
                           Option<Value::List>(file.options.extra, "opaque", "a list of str"));
  std::vector<std::string> opaque;
  for (const Value& dim : dims != nullptr ? std::span(*dims) : std::span<const Value>()) {
    if (!dim.As<std::string>()) return WrongKindError("opaque must be a list of str");
    opaque.push_back(*dim.As<std::string>());
  }
  if (file.bytes.starts_with("version https://git-lfs")) {
    return ValueError("it is a pointer of Git LFS, not the model: run `git lfs pull`");
  }
  Arena arena;
  OPFORGE_ASSIGN_OR_RETURN(const onnx_ModelProto* model, arena.Decode<onnx_ModelProto>(file.bytes));
  return ModelReader(model, file.bytes.size(), TensorReader(file.path, file.options.mmap), arena)
      .Read(opaque);
}

absl::Status WriteModel(const Object& program, const Value::Map& extra, OutputFile& file) {
  OPFORGE_RETURN_IF_ERROR(CheckOptions(extra, {"external_data", "opset"}));
  OPFORGE_ASSIGN_OR_RETURN(const bool* external, Option<bool>(extra, "external_data", "a bool"));
  OPFORGE_ASSIGN_OR_RETURN(const int64_t* opset, Option<int64_t>(extra, "opset", "an integer"));
  OnnxSaveOptions options;
  if (external != nullptr) options.external_data = *external;
  if (opset != nullptr) options.opset = *opset;
  return ModelWriter::Write(program, options, file);
}

[[maybe_unused]] const bool kRegistered = RegisterFileFormat({
    .name = kSetName,
    .description = "an ONNX model",
    .extension = ".onnx",
    .recognizes = IsModel,
    .read = ReadModel,
    .write = WriteModel,
});

LoadOptions AsGeneral(const OnnxLoadOptions& options) {
  return {.mmap = options.mmap,
          .format = std::string(kSetName),
          .extra = {{"opaque", Value::List(options.opaque.begin(), options.opaque.end())}}};
}

absl::StatusOr<Module> AsModule(absl::StatusOr<Object> object) {
  if (!object.ok()) return std::move(object).status();
  return std::get<Module>(*std::move(object));
}

}  // namespace
}  // namespace onnx

absl::StatusOr<Module> LoadOnnx(const std::filesystem::path& path, const OnnxLoadOptions& options) {
  return onnx::AsModule(Load(path, onnx::AsGeneral(options)));
}

absl::StatusOr<Module> FromOnnx(std::string_view bytes, const OnnxLoadOptions& options) {
  return onnx::AsModule(LoadContents(bytes, "", onnx::AsGeneral(options)));
}

absl::Status SaveOnnx(const Object& program, const std::filesystem::path& path,
                      const OnnxSaveOptions& options) {
  SaveOptions general = {.format = std::string(onnx::kSetName)};
  if (options.external_data) general.extra["external_data"] = *options.external_data;
  if (options.opset) general.extra["opset"] = *options.opset;
  return Save(program, path, general);
}

}  // namespace opforge
