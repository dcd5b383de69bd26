#include "opforge/core/literals.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "simdutf.h"

namespace opforge {

std::string FloatLiteral(double value) {
  if (std::isnan(value)) return "nan";
  char digits[32];
  std::string text(digits, std::to_chars(digits, std::end(digits), value).ptr);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

std::string StringLiteral(std::string_view text) {
  return absl::StrCat("\"", IsUtf8(text) ? absl::Utf8SafeCEscape(text) : absl::CEscape(text), "\"");
}

bool IsUtf8(std::string_view text) { return simdutf::validate_utf8(text.data(), text.size()); }

bool IsNameCharacter(char character) {
  return absl::ascii_isalnum(character) || character == '_' || !absl::ascii_isascii(character);
}

bool IsIdentifier(std::string_view text) {
  return !text.empty() && !absl::ascii_isdigit(text[0]) &&
         std::ranges::all_of(text, IsNameCharacter) && IsUtf8(text);
}

}  // namespace opforge
