#include "opforge/files/json/spelling.h"

#include <cmath>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "opforge/core/literals.h"

namespace opforge::files {

void AppendTaggedBase64(std::string_view tag, std::string_view bytes, std::string& out) {
  absl::StrAppend(&out, "{\"", tag, "\":\"");
  AppendBase64(bytes, out);
  out += "\"}";
}

void AppendString(std::string_view text, std::string& out) {
  if (!IsUtf8(text)) return AppendTaggedBase64("str", text, out);
  out += '"';
  for (const char c : text) {
    if (static_cast<uint8_t>(c) < ' ') {
      absl::StrAppend(&out, "\\u", absl::Hex(c, absl::kZeroPad4));
      continue;
    }
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  out += '"';
}

void AppendTagged(std::string_view tag, std::string_view text, std::string& out) {
  absl::StrAppend(&out, "{\"", tag, "\":");
  AppendString(text, out);
  out += '}';
}

// Tools that reformat JSON turn 1.0 into 1 and -0.0 into 0, so only a fraction goes untagged.
void AppendFloat(double number, std::string& out) {
  if (std::isfinite(number) && number != std::floor(number)) return AppendNumber(number, out);
  out += R"({"float":")";
  AppendExactFloat(number, out);
  out += "\"}";
}

}  // namespace opforge::files
