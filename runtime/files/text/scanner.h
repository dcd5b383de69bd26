// Scanner: a place in a text. The parser asks it for whatever may come next, as what makes a token
// depends on where it stands: `%x.0` is one name, or a name and a field.

#ifndef OPFORGE_FILES_TEXT_SCANNER_H_
#define OPFORGE_FILES_TEXT_SCANNER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "opforge/core/errors.h"
#include "opforge/core/limits.h"
#include "opforge/files/text/syntax.h"
#include "opforge/ir/span.h"

namespace opforge::files {

class Scanner {
 public:
  // A place in the text, which ends with a NUL.
  using Place = const char*;

  explicit Scanner(Ref<Source> source);

  // Where the next token starts. This and all that follow skip white space and comments first.
  Place here() {
    while (*at_ == ' ' || *at_ == '\n') ++at_;
    if (*at_ == '/' || absl::ascii_isspace(*at_)) SkipTrivia();
    return at_;
  }
  // Where the token that was just taken ends.
  Place end_of_last() const { return at_; }
  Place end() const { return end_; }
  void MoveTo(Place place) { at_ = place; }
  char Peek() { return *here(); }
  bool AtEnd() { return here() == end_; }
  std::string_view Rest() { return {here(), end_}; }

  bool Take(char c) {
    if (Peek() != c) return false;
    ++at_;
    return true;
  }
  bool Take(std::string_view symbol);
  absl::Status Expect(char c) {
    return Take(c) ? absl::OkStatus() : Expected(std::string{'\'', c, '\''});
  }

  // Empty if no word comes next.
  std::string_view PeekWord() {
    Place end = here();
    if (IsWordStart(*end)) {
      while (IsWordChar(*end)) ++end;
    }
    return {at_, end};
  }
  std::string_view TakeWord();
  bool TakeWord(std::string_view word) {
    if (Peek() != word[0] || PeekWord() != word) return false;
    at_ += word.size();
    return true;
  }

  // Whether a word and '=' come next.
  bool AtKeyword();

  // Null, and nothing is taken, if no number comes next.
  std::optional<Literal> TakeLiteral();
  absl::StatusOr<int64_t> TakeIndex();
  absl::StatusOr<std::string> TakeString();

  // Calls `item` for each entry of a list that ends with `close`. A last comma is allowed.
  template <typename Item>
  absl::Status TakeList(char close, Item item) {
    while (!Take(close)) {
      OPFORGE_RETURN_IF_ERROR(item());
      if (!Take(',') && Peek() != close) return Expected(std::string("',' or '") + close + "'");
    }
    return absl::OkStatus();
  }

  // Calls `parse` one level deeper. Only types and values recurse, and always through this.
  template <typename Parse>
  auto Nested(Parse parse) -> decltype(parse()) {
    if (depth_ > kMaxTypeDepth) return TooDeep();
    ++depth_;
    auto result = parse();
    --depth_;
    return result;
  }

  // Quick as long as places come in the order of the text.
  Ref<Span> SpanAt(Place place);

  // `error` with the place in front, and the line and a caret after it.
  absl::Status At(Place place, const absl::Status& error);
  template <typename T>
  absl::StatusOr<T> At(Place place, absl::StatusOr<T> result) {
    if (!result.ok()) return At(place, result.status());
    return result;
  }

  // While this is set, errors get no place.
  void set_quiet(bool quiet) { quiet_ = quiet; }

  // "expected `what`, found ...", at the next token.
  absl::Status Expected(std::string_view what);

 private:
  void SkipTrivia();
  absl::Status TooDeep();

  Ref<Source> source_;
  Place at_;
  Place end_;
  int depth_ = 0;
  bool quiet_ = false;

  // The line of the last span.
  int32_t line_ = 1;
  Place line_start_;
  Place line_end_;
};

}  // namespace opforge::files

#endif  // OPFORGE_FILES_TEXT_SCANNER_H_
