// Saving programs to paths, and loading them whatever their format.
//
//   OPFORGE_RETURN_IF_ERROR(Save(module, "model.json"));
//   OPFORGE_ASSIGN_OR_RETURN(Object object, Load("model.json"));

#ifndef OPFORGE_FILES_FILES_H_
#define OPFORGE_FILES_FILES_H_

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/files/object.h"

namespace opforge {

// Writes JSON if the path ends in ".json", and text otherwise, as WriteFile does.
absl::Status Save(const Object& object, const std::filesystem::path& path);

// Reads opforge's JSON, Relay's JSON or text, which it tells apart by their contents.
absl::StatusOr<Object> Load(const std::filesystem::path& path);

// As Load, for contents that have been read. Errors start with `name`.
absl::StatusOr<Object> LoadContents(std::string_view contents, std::string_view name);

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);

// Replaces the file atomically: after a failure or a crash it holds all of the old contents or all
// of the new. It keeps its permissions, and a symbolic link to it stays one. A device or a pipe,
// which cannot be replaced, is written to.
absl::Status WriteFile(const std::filesystem::path& path, std::string_view contents);

// The errno behind an error, if it came from the operating system.
std::optional<int> ErrnoOf(const absl::Status& status);

}  // namespace opforge

#endif  // OPFORGE_FILES_FILES_H_
