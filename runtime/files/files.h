// Saving programs to paths, and loading them whatever their format.
//
//   OPFORGE_RETURN_IF_ERROR(Save(module, "model.json"));
//   OPFORGE_ASSIGN_OR_RETURN(Object object, Load("model.json"));

#ifndef OPFORGE_FILES_FILES_H_
#define OPFORGE_FILES_FILES_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/files/formats.h"
#include "opforge/files/object.h"
#include "opforge/files/system.h"

namespace opforge {

// Writes JSON if the path ends in ".json", an op set's format if it ends as that format's files do,
// and text otherwise. Large tensors go to a weight file beside it. The save is atomic as a whole,
// as "opforge/files/output_file.h" describes.
absl::Status Save(const Object& object, const std::filesystem::path& path,
                  const SaveOptions& options = {});

// Reads opforge's JSON, text or an op set's format, which it tells apart by their contents.
absl::StatusOr<Object> Load(const std::filesystem::path& path, const LoadOptions& options = {});

// As Load, for contents that have been read, and so can have no weight file. Errors start with
// `name`, unless that is empty.
absl::StatusOr<Object> LoadContents(std::string_view contents, std::string_view name,
                                    const LoadOptions& options = {});

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);

// Writes an OutputFile in one piece.
absl::Status WriteFile(const std::filesystem::path& path, std::string_view contents);

}  // namespace opforge

#endif  // OPFORGE_FILES_FILES_H_
