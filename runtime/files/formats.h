// File formats that an op set adds to Load and Save.
//
// A set registers a format from a static initialiser, so loading the set is enough:
//
//   [[maybe_unused]] const bool kRegistered = RegisterFileFormat({
//       .name = "npu",
//       .extension = ".npu",
//       .recognizes = [](std::string_view contents) { return contents.starts_with("NPU1"); },
//       .read = ReadNpu,
//       .write = WriteNpu,
//   });
//
// When no registered format fits, the built-in sets are loaded and theirs are tried too.

#ifndef OPFORGE_FILES_FORMATS_H_
#define OPFORGE_FILES_FORMATS_H_

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"
#include "opforge/core/value.h"
#include "opforge/files/object.h"
#include "opforge/files/output_file.h"

namespace opforge {

class TextDialect;

// The names of opforge's own formats.
inline constexpr std::string_view kJsonFormat = "json";
inline constexpr std::string_view kTextFormat = "text";

struct LoadOptions {
  // Whether weight files are mapped into memory. Otherwise they are copied.
  bool mmap = true;
  // "json", "text" or the name of a registered format. If it is empty, the contents decide.
  std::string format = {};
  // Options that only some format knows. A format refuses those that are not its own.
  Value::Map extra = {};
};

struct SaveOptions {
  // "json", "text" or the name of a registered format. If it is empty, the file's name decides.
  std::string format = {};
  // As in LoadOptions.
  Value::Map extra = {};
};

// A file that is being read.
struct FileContents {
  // These go away after the read, so a reader copies what it keeps.
  std::string_view bytes;
  // Where the file is, as the caller spelt it. It is empty for contents that came from elsewhere.
  std::filesystem::path path = {};
  LoadOptions options = {};
};

using NamedTensors = std::map<std::string, Tensor, std::less<>>;

// Every member but the name may be left out.
struct FileFormat {
  std::string_view name;
  // What messages call such a file, as in "this is an NPU image".
  std::string_view description = {};
  // Save chooses the format for a name that ends with this, in any case. It is lower case.
  std::string_view extension = {};
  // Whether Load should give these contents to `read`. It is asked about binary data and about
  // JSON, but not about other text.
  bool (*recognizes)(std::string_view contents) = nullptr;

  // The caller puts the file's name in front of an error.
  absl::StatusOr<Object> (*read)(const FileContents& file) = nullptr;
  // The caller commits the file.
  absl::Status (*write)(const Object& object, const Value::Map& extra, OutputFile& file) = nullptr;
  // For a format that holds weights and no program.
  absl::StatusOr<NamedTensors> (*read_tensors)(std::string_view contents) = nullptr;
  // For another tool that writes our text format, with its #[metadata] section in this format.
  // `section` has passed `recognizes`, or is empty if the text has none.
  absl::StatusOr<std::unique_ptr<TextDialect>> (*text_dialect)(std::string_view section) = nullptr;
};

// Returns false, and does nothing, if the name is taken. The strings must never go away.
bool RegisterFileFormat(const FileFormat& format);

// The first format that `fits`, or null. The second of these loads no op set.
const FileFormat* FindFileFormat(absl::FunctionRef<bool(const FileFormat&)> fits);
const FileFormat* FindLoadedFileFormat(absl::FunctionRef<bool(const FileFormat&)> fits);

absl::StatusOr<const FileFormat*> GetFileFormat(std::string_view name);

// Fails if `extra` has an option that is not among the `known`.
absl::Status CheckOptions(const Value::Map& extra, std::initializer_list<std::string_view> known);

}  // namespace opforge

#endif  // OPFORGE_FILES_FORMATS_H_
