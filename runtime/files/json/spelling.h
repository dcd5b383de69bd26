// Writes the strings and arrays of opforge's JSON.

#ifndef OPFORGE_FILES_JSON_SPELLING_H_
#define OPFORGE_FILES_JSON_SPELLING_H_

#include <string>
#include <string_view>
#include <utility>

#include "opforge/files/support/encoding.h"

namespace opforge::files {

// A JSON string, or {"str": base64} for text that is not UTF-8.
void AppendString(std::string_view text, std::string& out);

// {"tag": text} and {"tag": base64}.
void AppendTagged(std::string_view tag, std::string_view text, std::string& out);
void AppendTaggedBase64(std::string_view tag, std::string_view bytes, std::string& out);

void AppendFloat(double number, std::string& out);

template <typename Range, typename AppendItem>
void AppendArray(const Range& items, std::string& out, AppendItem append) {
  out += '[';
  bool first = true;
  for (const auto& item : items) {
    if (!std::exchange(first, false)) out += ',';
    append(item);
  }
  out += ']';
}

template <typename Range>
void AppendNumbers(const Range& numbers, std::string& out) {
  AppendArray(numbers, out, [&](auto number) { AppendNumber(number, out); });
}

template <typename Range>
void AppendStrings(const Range& strings, std::string& out) {
  AppendArray(strings, out, [&](std::string_view text) { AppendString(text, out); });
}

}  // namespace opforge::files

#endif  // OPFORGE_FILES_JSON_SPELLING_H_
