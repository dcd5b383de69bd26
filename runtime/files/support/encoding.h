// How bytes, numbers and whole files are spelt, in every format.

#ifndef OPFORGE_FILES_SUPPORT_ENCODING_H_
#define OPFORGE_FILES_SUPPORT_ENCODING_H_

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/status/statusor.h"
#include "opforge/core/tensor.h"

namespace opforge::files {

// Fails, naming the cause, if `contents` is an archive or compressed.
absl::Status CheckUncompressed(std::string_view contents);

// `contents` without a byte-order mark, or an error that says what it is instead of UTF-8 text.
absl::StatusOr<std::string_view> TextOf(std::string_view contents);

// Whether `contents` starts with a byte that no text has, or has one soon after.
bool IsBinary(std::string_view contents);

// Tells JSON from the text format by how it starts.
bool IsJson(std::string_view text);

// The start of a file's own text, quoted so that any bytes are safe in a message.
std::string Quoted(std::string_view text);

constexpr size_t Base64Size(size_t bytes) { return (bytes + 2) / 3 * 4; }
void AppendBase64(std::string_view bytes, std::string& out);

// The bytes, as a uint8 vector so that a tensor can use them without a copy.
absl::StatusOr<Tensor> DecodeBase64(std::string_view text);

// The tensor of `type` whose elements are `bytes`, an aligned part of `buffer`. It is an error
// unless they fill it exactly.
absl::StatusOr<Tensor> TensorWithin(const Tensor& buffer, std::string_view bytes,
                                    Ref<TensorType> type);

// The number that is the whole of `text`, if T can hold it.
template <typename T>
std::optional<T> ReadNumber(std::string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// The shortest text that reads back as the same number.
template <typename T>
void AppendNumber(T number, std::string& out) {
  char buffer[32];
  out.append(buffer, std::to_chars(buffer, buffer + sizeof(buffer), number).ptr - buffer);
}

// As AppendNumber and ReadNumber, but a NaN other than the usual one keeps its bits by being spelt
// "nan(0x7ff8000000000001)".
void AppendExactFloat(double number, std::string& out);
std::optional<double> ReadExactFloat(std::string_view text);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_SUPPORT_ENCODING_H_
