// Tells the files of registered formats from opforge's own.

#ifndef OPFORGE_FILES_SUPPORT_OTHER_FORMATS_H_
#define OPFORGE_FILES_SUPPORT_OTHER_FORMATS_H_

#include <string_view>

#include "absl/status/status.h"
#include "opforge/files/formats.h"

namespace opforge::files {

// How our JSON starts, unless a tool has reformatted it.
inline constexpr std::string_view kJsonStart = R"({"format":"opforge",)";

// Null unless a registered format recognises `contents`.
const FileFormat* OtherFormatOf(std::string_view contents);

inline std::string_view DescriptionOf(const FileFormat& format) {
  return format.description.empty() ? format.name : format.description;
}

// Fails if `contents`, which could not be read as `wanted`, are in a registered format.
absl::Status CheckNoOtherFormat(std::string_view contents, std::string_view wanted);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_OTHER_FORMATS_H_
