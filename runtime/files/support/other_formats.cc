#include "opforge/files/support/other_formats.h"

#include "absl/strings/ascii.h"
#include "opforge/core/errors.h"
#include "opforge/files/support/encoding.h"

namespace opforge::files {

const FileFormat* OtherFormatOf(std::string_view contents) {
  const std::string_view text = absl::StripLeadingAsciiWhitespace(TextOf(contents).value_or(""));
  if (text.starts_with(kJsonStart) || !(IsBinary(contents) || IsJson(text))) return nullptr;
  return FindFileFormat([&](const FileFormat& format) {
    return format.recognizes != nullptr && format.recognizes(contents);
  });
}

absl::Status CheckNoOtherFormat(std::string_view contents, std::string_view wanted) {
  const FileFormat* format = OtherFormatOf(contents);
  if (format == nullptr) return absl::OkStatus();
  return ValueError("this is ", DescriptionOf(*format), ", not ", wanted,
                    format->read != nullptr ? ": read it with load" : "");
}

}  // namespace opforge::files
