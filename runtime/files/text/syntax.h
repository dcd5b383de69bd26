// The words and literals on which the printer and the parser must agree.

#ifndef OPFORGE_FILES_TEXT_SYNTAX_H_
#define OPFORGE_FILES_TEXT_SYNTAX_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "opforge/core/tensor.h"
#include "opforge/core/value.h"

namespace opforge::files {

inline constexpr std::string_view kTextVersion = "0.0.5";
inline constexpr std::string_view kMetadataLine = "#[metadata]";
inline constexpr std::string_view kConstantKind = "Constant";
inline constexpr std::string_view kTypeComment = "/* ty=";
// Opens the label of a node.
inline constexpr std::string_view kLabelStart = "#{";

// A module that is cut off between two functions would still parse. These comments, which TVM
// ignores, let the parser notice.
inline constexpr std::string_view kBeginModule = "// begin module";
inline constexpr std::string_view kEndModule = "// end module";
// So would a text that is cut off before its metadata.
inline constexpr std::string_view kMetadataFollows = "// metadata follows";

// In front of a variable that has been declared before, and is bound once more.
inline constexpr std::string_view kAgain = "again";
// In front of the first use of a type variable that nothing has bound.
inline constexpr std::string_view kFree = "free";

// Of a text without its metadata. Lines and columns have 32 bits.
inline constexpr size_t kMaxTextBytes = INT32_MAX;

// The bytes of a name without quotes.
inline constexpr size_t kMaxBareName = 4096;

inline bool IsWordStart(char c) {
  return absl::ascii_isalpha(c) || c == '_' || static_cast<uint8_t>(c) >= 0x80;
}
inline bool IsNameChar(char c) { return IsWordStart(c) || absl::ascii_isdigit(c); }
// Words name ops, fields and types, and may hold dots.
inline bool IsWordChar(char c) { return IsNameChar(c) || c == '.'; }

// Whether `text` can be written without quotes as a variable, or as an op or a key.
bool IsPlainName(std::string_view text);
bool IsPlainWord(std::string_view text);

// Whether the word means something of its own where an op or a type variable could stand.
bool IsReserved(std::string_view word);

// The result is UTF-8, lies on one line, and neither opens nor closes a comment.
void AppendQuoted(std::string_view bytes, std::string& out);

// A number as it is written: "-3", "2i64", "0.5f", "inff16".
struct Literal {
  // Null if `token` is not a number.
  static std::optional<Literal> Split(std::string_view token);

  // As the value of a field: an int64_t or a double, whatever the width.
  absl::StatusOr<Value> ToValue() const;
  // As a constant. Without a suffix it is an int32 if that holds it, else an int64 or a float32.
  absl::StatusOr<Tensor> ToTensor() const;

  std::string_view digits;
  std::optional<DType> dtype;
};

// Whether a constant is written as a literal: it is a scalar of a dtype for which TVM has one.
bool HasLiteral(const Tensor& tensor);
void AppendLiteral(const Tensor& tensor, std::string& out);

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_SYNTAX_H_
